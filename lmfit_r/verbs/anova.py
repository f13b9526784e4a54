"""Sequential analysis of variance and of deviance, within one fit and between several."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import (
    HasFamily,
    HasFrame,
    HasLikelihood,
    HasSubmodels,
    Model,
    require,
    unavailable,
)
from lmfit_r.core.decomposition import Decomposition
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import formula_line, formula_lines, response_lines
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.language.deparse import unquoted
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    CHISQ,
    DEVIANCE,
    DF,
    F_RATIO,
    PR_CHI,
    PR_CHISQ,
    PR_F,
    RES_DF,
    RESID_DEV,
    RESID_DF,
    RSS,
    SUM_OF_SQ,
    AnovaTable,
    heading,
)
from lmfit_r.verbs.criteria import check_same_rows, response_values

TESTS = ("F", "Chisq", "LRT", "Rao", "Cp")

# How much worse than a smaller model a larger may seem to fit, when it truly fits as well.
_OPTIMISER_ERROR = 1e-6


@np.errstate(all="ignore")
def _test_columns(
    test: str | None,
    df: Array,
    change: Array,
    resid: Labelled,
    reference: HasSubmodels,
    known: tuple[float, float] | None,
) -> dict[str, Array]:
    """The columns of a test of each drop in deviance, scaled by the largest model."""
    scale, error_df = known or (reference.deviance_scale, reference.deviance_scale_df)
    if test == "Cp":
        used = reference.frame.count - resid.values[:, 0]
        return {"Cp": resid.values[:, 1] + 2 * scale * used}
    statistic = change / scale * np.sign(df)
    statistic = np.where((df == 0) | (statistic < 0), NA, statistic)
    if test != "F":
        return {PR_CHI: chisq_tail(statistic, np.abs(df))} if test else {}
    if error_df == np.inf:
        warn("using F test with a fixed dispersion is inappropriate")
    f_values = statistic / np.abs(df)
    return {F_RATIO: f_values, PR_F: f_tail(f_values, np.abs(df), error_df)}


def _drops(values: Array) -> Array:
    return np.append(NA, -np.diff(values))


def deviance_table(model: HasSubmodels, test: str | None, known: float | None) -> Labelled:
    """The deviance as each term is added in turn."""
    labels, assign = model.design.terms.labels, model.design.assign
    nested = [np.flatnonzero(assign <= last) for last in range(len(labels) + 1)]
    fits = [model.null_fit(), *map(model.submodel, nested[1:-1]), (model.deviance, model.rank)]
    steps = [(model.n - rank, deviance) for deviance, rank in fits[: len(nested)]]
    resid = Labelled(["NULL", *labels], [RESID_DF, RESID_DEV], np.array(steps, dtype=float))
    df, change = _drops(resid[RESID_DF]), _drops(resid[RESID_DEV])
    change[1:] = np.maximum(change[1:], 0)
    columns = {DF: df, DEVIANCE: change, **dict(zip(resid.columns, resid.values.T))}
    if test == "Rao":
        score = require(model, GeneralizedLinear, 'test="Rao"').score_statistic
        change = columns["Rao"] = np.array([NA, *starmap(score, pairwise(nested))])
    tests = _test_columns(test, df, change, resid, model, (known, np.inf) if known else None)
    return Labelled.of(resid.rows, columns | tests)


def _same_response(first: HasFrame, other: HasFrame) -> bool:
    """Whether two fits have the same responses, in any order."""
    if isinstance(first, InPartitions) and isinstance(other, InPartitions):
        return first.frame.has_response_of(other.frame)
    ours, theirs = response_values(first), response_values(other)
    if np.array_equal(ours, theirs):
        return True
    return np.array_equal(np.sort(ours, axis=0), np.sort(theirs, axis=0))


def check_comparable(models: Sequence[HasLikelihood]) -> None:
    """Refuse fits that differ in their rows or their response, or that the models won't compare."""
    first, *others = models
    for other in others:
        first.check_comparable(other)
        other.check_comparable(first)
    check_same_rows(models)
    for other in others:
        if not (isinstance(first, HasFrame) and isinstance(other, HasFrame)):
            continue
        if not _same_response(first, other):
            raise ModelError(
                f"the models have different responses (`{first.response_label}` and "
                f"`{other.response_label}` differ in value), and can't be compared"
            )


def likelihood_ratios(models: Sequence[HasLikelihood]) -> Labelled:
    """Each fit's likelihood-ratio test against the one before it, with lmtest's columns.

    There is no p-value where two fits have equally many parameters, or the larger fits worse.
    """
    log_likelihoods, parameters = np.array([model.log_likelihood for model in models]).T
    df = np.append(NA, np.diff(parameters))
    gains = np.append(NA, 2 * np.diff(log_likelihoods))
    testable = (df != 0) & (gains * np.sign(df) > -_OPTIMISER_ERROR)
    columns = {
        heading("#Df", "parameters"): parameters,
        heading("LogLik", "logLik"): log_likelihoods,
        DF: df,
        CHISQ: np.abs(gains),
        PR_CHISQ: np.where(testable, chisq_tail(np.abs(gains), np.abs(df)), NA),
    }
    return Labelled.of(range(1, len(models) + 1), columns)


def comparison_table(
    models: Sequence[HasSubmodels], test: str | None, known: float | None
) -> Labelled:
    """Each model against the one before it."""
    linear = isinstance(models[0], LeastSquares)
    names = [RES_DF, RSS, SUM_OF_SQ] if linear else [RESID_DF, RESID_DEV, DEVIANCE]
    values = np.array([(model.df_residual, model.deviance) for model in models], dtype=float)
    resid = Labelled(range(1, len(models) + 1), names[:2], values)
    df, change = _drops(values[:, 0]), _drops(values[:, 1])
    largest = min(models, key=lambda model: model.df_residual)
    columns = {DF: df, names[2]: change}
    if test == "Rao":
        change = columns["Rao"] = np.array([NA, *starmap(_score, pairwise(models))])
    # Between fits, R takes a given dispersion as known only if it is 1.
    given = (known, np.inf if known == 1 else largest.df_residual) if known else None
    return resid.with_columns(columns | _test_columns(test, df, change, resid, largest, given))


def _score(before: HasSubmodels, after: HasSubmodels) -> float:
    """Rao's statistic between two fits: negative if the larger comes first."""
    first, second = (require(fit, GeneralizedLinear, 'test="Rao"') for fit in (before, after))
    if second.df_residual < first.df_residual:
        return second.score_statistic(first)
    return -first.score_statistic(second)


def _deviance_heading(model: HasSubmodels) -> list[str]:
    """The lines above the analysis of deviance of one fit."""
    description = model.kind
    if isinstance(model, HasFamily):
        description = f"{model.family.family}, link: {model.family.link}"
    response = unquoted(model.design.terms.variables[model.response_label])
    return [
        "Analysis of Deviance Table", "",
        f"Model: {description}", "",
        f"Response: {response}", "",
        "Terms added sequentially (first to last)", "", "",
    ]  # fmt: skip


def comparison_heading(models: Sequence[Model], title: str) -> list[str]:
    """The lines above a comparison of fits: a title, and each one's formula."""
    lines = [title, ""]
    for number, model in enumerate(models, 1):
        label = f"Model {number:{len(str(len(models)))}}: "
        if isinstance(model, HasFrame):
            lines += formula_lines(model.request.terms, label)
        else:
            lines.append(label + model.kind)
    return lines


def _chosen_test(
    model: HasSubmodels, test: str | bool | None, dispersion: float | None
) -> str | None:
    """The test to show. The default is chi-squared where the dispersion is known, and else F."""
    if test is None:
        if isinstance(model, HasFamily) and not model.family.declares_dispersion:
            return None
        return "Chisq" if dispersion or model.deviance_scale_df == np.inf else "F"
    if not test:
        return None
    chosen = choose("test", test, TESTS)
    if chosen in ("F", "Cp") and not isinstance(model, LeastSquares | GeneralizedLinear):
        raise unavailable(model, f'test="{chosen}"', "a sum of squares or a glm")
    return chosen


def _compare(
    models: Sequence[HasLikelihood], test: str | bool | None, dispersion: float | None
) -> AnovaTable:
    """Several fits, by their deviances where those can be tested, and else by their likelihoods."""
    check_comparable(models)
    first = models[0]
    if isinstance(first, LeastSquares | GeneralizedLinear):
        fits = [require(model, HasSubmodels, "anova") for model in models]
        source = comparison_table(fits, _chosen_test(first, test, dispersion), dispersion)
        measure = "Variance" if isinstance(first, LeastSquares) else "Deviance"
        title = f"Analysis of {measure} Table"
    else:
        if test:
            choose("test", test, ("Chisq", "LRT"))
        source = likelihood_ratios(models)
        title = "Likelihood ratio test"
    result = AnovaTable.of(source, comparison_heading(models, title))
    result._terms = {
        number: formula_line(model.request.terms)
        for number, model in enumerate(models, 1)
        if isinstance(model, HasFrame)
    }
    return result


def _variance_table(model: LeastSquares) -> AnovaTable:
    """The sequential analysis of variance."""
    if model.deviance < 1e-10 * (model.solution.effects @ model.solution.effects):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    lines = ["Analysis of Variance Table", "", *response_lines(model.design.terms)]
    return AnovaTable.of(Decomposition.of(model).table(), lines)


def anova(
    object: HasLikelihood,
    *others: HasLikelihood,
    test: str | bool | None = None,
    dispersion: float | None = None,
) -> AnovaTable:
    """The sequential analysis of variance or deviance of one fit, or a comparison of several."""
    if dispersion is not None and not (isinstance(object, GeneralizedLinear) and dispersion > 0):
        raise LmfitError("`dispersion` is a positive number, for the analysis of deviance of a glm")
    if others:
        models = [require(fit, HasLikelihood, "anova") for fit in (object, *others)]
        return _compare(models, test, dispersion)
    model = require(object, HasSubmodels, "anova")
    chosen = _chosen_test(model, test, dispersion)
    if isinstance(model, LeastSquares):
        return _variance_table(model)
    return AnovaTable.of(deviance_table(model, chosen, dispersion), _deviance_heading(model))
