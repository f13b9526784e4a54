"""Sequential analysis of variance and of deviance, within one fit and between several."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import (
    HasEstimates,
    HasFamily,
    HasLikelihood,
    HasSandwich,
    HasSubmodels,
    Model,
    require,
    unavailable,
)
from lmfit_r.core.decomposition import Decomposition
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import response_lines
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.language.deparse import deparse_without_backticks
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    DEVIANCE,
    DF,
    F_RATIO,
    PR_CHI,
    PR_F,
    RES_DF,
    RESID_DEV,
    RESID_DF,
    RSS,
    SUM_OF_SQ,
    AnovaTable,
)
from lmfit_r.verbs.comparison import (
    check_comparable,
    check_same_observations,
    comparison_result,
    likelihood_ratios,
    wald_comparison,
)
from lmfit_r.verbs.robust.given import covariance_note, estimates_with
from lmfit_r.verbs.robust.sequential_tests import sequential_table

TESTS = ("F", "Chisq", "LRT", "Rao", "Cp")


@dataclass(frozen=True)
class _Dispersion:
    """What a change in deviance is divided by. Its `df` are infinite if it is known."""

    value: float
    df: float

    @classmethod
    def of(cls, model: HasSubmodels) -> "_Dispersion":
        return cls(model.deviance_scale, model.deviance_scale_df)


def _decreases(values: Array) -> Array:
    """How much less each value is than the one before it. The first gets NA."""
    return np.append(NA, -np.diff(values))


def _mallows_cp(deviances: Array, residual_df: Array, rows: int, dispersion: _Dispersion) -> Array:
    return deviances + 2 * dispersion.value * (rows - residual_df)


@np.errstate(all="ignore")
def _test_columns(
    test: str, changes: Array, df: Array, dispersion: _Dispersion
) -> dict[str, Array]:
    """The columns of an F or a chi-squared test of each change in deviance.

    Where a model is smaller than the one before it, both its change and its `df` are negative.
    """
    statistics = changes / dispersion.value * np.sign(df)
    statistics = np.where((df == 0) | (statistics < 0), NA, statistics)
    if test != "F":
        return {PR_CHI: chisq_tail(statistics, np.abs(df))}
    if dispersion.df == np.inf:
        warn("using F test with a fixed dispersion is inappropriate")
    f_values = statistics / np.abs(df)
    return {F_RATIO: f_values, PR_F: f_tail(f_values, np.abs(df), dispersion.df)}


def _sequential_deviances(model: HasSubmodels, nested: list[Array]) -> tuple[Array, Array]:
    """The deviances and residual df of the fits on some nested sets of columns."""
    fits = [model.null_fit()]
    fits += [model.submodel(columns) for columns in nested[1:-1]]
    if len(nested) > 1:
        fits.append((model.deviance, model.rank))
    deviances, ranks = np.array(fits, dtype=float).T
    return deviances, model.n - ranks


def _deviance_table(model: HasSubmodels, test: str | None, known: float | None) -> Labelled:
    """The deviance as each term is added in turn. `known` is a dispersion that the user gave."""
    labels = model.design.terms.labels
    nested = [np.flatnonzero(model.design.assign <= last) for last in range(len(labels) + 1)]
    deviances, residual_df = _sequential_deviances(model, nested)
    df = _decreases(residual_df)
    changes = _decreases(deviances)
    changes[1:] = np.maximum(changes[1:], 0)
    columns = {DF: df, DEVIANCE: changes, RESID_DF: residual_df, RESID_DEV: deviances}
    if test == "Rao":
        score_statistic = require(model, GeneralizedLinear, 'test="Rao"').score_statistic
        changes = np.array([NA, *starmap(score_statistic, pairwise(nested))])
        columns["Rao"] = changes
    dispersion = _Dispersion(known, np.inf) if known else _Dispersion.of(model)
    if test == "Cp":
        columns["Cp"] = _mallows_cp(deviances, residual_df, model.frame.count, dispersion)
    elif test:
        columns |= _test_columns(test, changes, df, dispersion)
    return Labelled.of(["NULL", *labels], columns)


def _deviance_comparison(
    models: Sequence[HasSubmodels], test: str | None, known: float | None
) -> Labelled:
    """Each model against the one before it, with the dispersion of the largest."""
    residual_df = np.array([model.df_residual for model in models], dtype=float)
    deviances = np.array([model.deviance for model in models], dtype=float)
    df = _decreases(residual_df)
    changes = _decreases(deviances)
    if isinstance(models[0], LeastSquares):
        columns = {RES_DF: residual_df, RSS: deviances, DF: df, SUM_OF_SQ: changes}
    else:
        columns = {RESID_DF: residual_df, RESID_DEV: deviances, DF: df, DEVIANCE: changes}
    if test == "Rao":
        changes = np.array([NA, *starmap(_signed_score_statistic, pairwise(models))])
        columns["Rao"] = changes
    largest = min(models, key=lambda model: model.df_residual)
    if known:
        # Between fits, R takes a given dispersion as known only if it is 1.
        dispersion = _Dispersion(known, np.inf if known == 1 else largest.df_residual)
    else:
        dispersion = _Dispersion.of(largest)
    if test == "Cp":
        columns["Cp"] = _mallows_cp(deviances, residual_df, largest.frame.count, dispersion)
    elif test:
        columns |= _test_columns(test, changes, df, dispersion)
    return Labelled.of(range(1, len(models) + 1), columns)


def _signed_score_statistic(before: HasSubmodels, after: HasSubmodels) -> float:
    """Rao's statistic between two fits: negative if the larger comes first."""
    first = require(before, GeneralizedLinear, 'test="Rao"')
    second = require(after, GeneralizedLinear, 'test="Rao"')
    if second.df_residual < first.df_residual:
        return second.score_statistic(first)
    return -first.score_statistic(second)


def _deviance_heading(model: HasSubmodels) -> list[str]:
    """The lines above the analysis of deviance of one fit."""
    description = model.kind
    if isinstance(model, HasFamily):
        description = f"{model.family.family}, link: {model.family.link}"
    response = deparse_without_backticks(model.design.terms.variables[model.response_label])
    return [
        "Analysis of Deviance Table", "",
        f"Model: {description}", "",
        f"Response: {response}", "",
        "Terms added sequentially (first to last)", "", "",
    ]  # fmt: skip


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
    if not isinstance(first, LeastSquares | GeneralizedLinear):
        if test:
            choose("test", test, ("Chisq", "LRT"))
        return comparison_result(models, likelihood_ratios(models), "Likelihood ratio test")
    fits = [require(model, HasSubmodels, "anova") for model in models]
    tests = _deviance_comparison(fits, _chosen_test(first, test, dispersion), dispersion)
    measure = "Variance" if isinstance(first, LeastSquares) else "Deviance"
    return comparison_result(models, tests, f"Analysis of {measure} Table")


def _variance_table(model: LeastSquares) -> AnovaTable:
    """The sequential analysis of variance."""
    if model.deviance < 1e-10 * (model.solution.effects @ model.solution.effects):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    lines = ["Analysis of Variance Table", "", *response_lines(model.design.terms)]
    return AnovaTable.of(Decomposition.of(model).table(), lines)


def _wald_anova(fits: Sequence[Model], vcov: Any, test: str | bool | None) -> AnovaTable:
    """Wald tests with a given covariance: of one fit's terms in turn, or between several fits."""
    models = [require(fit, HasEstimates, "anova") for fit in fits]
    usual_test = "Chisq" if models[0].estimates.df == np.inf else "F"
    test = choose("test", usual_test if test is None else test, ("F", "Chisq"))
    note = covariance_note(vcov)
    if len(models) > 1:
        check_same_observations(models)
        return comparison_result(models, wald_comparison(models, vcov, test), "Wald test", [note])
    model = require(models[0], HasSandwich, "anova(vcov=)")
    title = "Wald tests of terms added sequentially (first to last)"
    lines = [title, "", *response_lines(model.design.terms), note]
    return AnovaTable.of(sequential_table(model, estimates_with(model, vcov), test), lines)


def anova(
    object: HasLikelihood,
    *others: HasLikelihood,
    test: str | bool | None = None,
    dispersion: float | None = None,
    vcov: Any = None,
) -> AnovaTable:
    """The sequential analysis of variance or deviance of one fit, or a comparison of several."""
    if vcov is not None:
        if dispersion is not None:
            raise LmfitError("give `dispersion` or `vcov`, not both")
        return _wald_anova([object, *others], vcov, test)
    if dispersion is not None and not (isinstance(object, GeneralizedLinear) and dispersion > 0):
        raise LmfitError("`dispersion` is a positive number, for the analysis of deviance of a glm")
    if others:
        models = [require(fit, HasLikelihood, "anova") for fit in (object, *others)]
        return _compare(models, test, dispersion)
    model = require(object, HasSubmodels, "anova")
    chosen = _chosen_test(model, test, dispersion)
    if isinstance(model, LeastSquares):
        return _variance_table(model)
    return AnovaTable.of(_deviance_table(model, chosen, dispersion), _deviance_heading(model))
