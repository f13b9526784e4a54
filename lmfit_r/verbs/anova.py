"""Sequential analysis of variance and of deviance, within one fit and between several."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasIndependentRows, HasSubmodels, require
from lmfit_r.core.decomposition import Decomposition
from lmfit_r.core.headings import formula_line, formula_lines, response_lines
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.language.deparse import unquoted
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
from lmfit_r.verbs.criteria import check_same_rows

TESTS = ("F", "Chisq", "LRT", "Rao", "Cp")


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
    scale, error_df = known or (reference.dispersion, reference.estimates.df)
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
        change = columns["Rao"] = np.array([NA, *starmap(model.score, pairwise(nested))])
    tests = _test_columns(test, df, change, resid, model, (known, np.inf) if known else None)
    return Labelled.of(resid.rows, columns | tests)


def _same_response(first: HasSubmodels, other: HasSubmodels) -> bool:
    if isinstance(first, InPartitions) and isinstance(other, InPartitions):
        return first.frame.has_response_of(other.frame)
    if not (isinstance(first, HasIndependentRows) and isinstance(other, HasIndependentRows)):
        return True
    mine, theirs = first.response, other.response
    return np.array_equal(mine, theirs) or np.array_equal(np.sort(mine), np.sort(theirs))


def check_comparable(models: Sequence[HasSubmodels]) -> None:
    """Refuse fits that differ in kind, rows or response."""
    first = models[0]
    kinds = {(isinstance(model, LeastSquares), model.family.family) for model in models}
    if len(kinds) > 1:
        raise ModelError("the models are of different kinds or families, and can't be compared")
    check_same_rows(models)
    for model in models[1:]:
        if not _same_response(first, model):
            raise ModelError(
                f"the models have different responses (`{first.response_label}` and "
                f"`{model.response_label}` differ in value), and can't be compared"
            )


def comparison_table(
    models: Sequence[HasSubmodels], test: str | None, known: float | None
) -> Labelled:
    """Each model against the one before it."""
    check_comparable(models)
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
    return after.score(before) if after.df_residual < before.df_residual else -before.score(after)


def _deviance_heading(model: HasSubmodels) -> list[str]:
    """Above the analysis of deviance of one fit."""
    family = f"Model: {model.family.family}, link: {model.family.link}"
    name = f"Response: {unquoted(model.design.terms.variables[model.response_label])}"
    order = "Terms added sequentially (first to last)"
    return ["Analysis of Deviance Table", "", family, "", name, "", order, "", ""]


def comparison_heading(models: Sequence[HasSubmodels]) -> list[str]:
    """Above a comparison of fits."""
    what = "Deviance" if not isinstance(models[0], LeastSquares) else "Variance"
    lines = [f"Analysis of {what} Table", ""]
    for number, model in enumerate(models, 1):
        lines += formula_lines(model.design.terms, f"Model {number:{len(str(len(models)))}}: ")
    return lines


def anova(
    object: HasSubmodels,
    *others: HasSubmodels,
    test: str | bool | None = None,
    dispersion: float | None = None,
) -> AnovaTable:
    """The sequential analysis of variance or deviance of one fit, or a comparison of several."""
    first, *_ = models = [require(fit, HasSubmodels, "anova") for fit in (object, *others)]
    if dispersion is not None and (isinstance(first, LeastSquares) or not dispersion > 0):
        raise LmfitError("`dispersion` is a positive number, for the analysis of deviance of a glm")
    usual = "Chisq" if dispersion or first.estimates.df == np.inf else "F"
    chosen = choose("test", test, TESTS) if test else usual if test is None else None
    if others:
        result = AnovaTable.of(
            comparison_table(models, chosen, dispersion), comparison_heading(models)
        )
        result._terms = {at: formula_line(model.design.terms) for at, model in enumerate(models, 1)}
        return result
    if not isinstance(first, LeastSquares):
        return AnovaTable.of(deviance_table(first, chosen, dispersion), _deviance_heading(first))
    if first.deviance < 1e-10 * (first.solution.effects @ first.solution.effects):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    heading = ["Analysis of Variance Table", "", *response_lines(first.design.terms)]
    return AnovaTable.of(Decomposition.of(first).table(), heading)
