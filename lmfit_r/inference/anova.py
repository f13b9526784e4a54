"""Sequential analysis of variance and of deviance, within one fit and between several."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.probability.tails import chisq_tail, f_tail

TESTS = ("F", "Chisq", "LRT", "Rao", "Cp")


def term_sums(model: LinearModel) -> tuple[list[str], Array, Array]:
    """The terms that add to the fit, with their degrees of freedom and sums of squares."""
    labels = model.design.terms.labels
    assign = model.design.assign[model.solution.kept]
    df = np.bincount(assign, minlength=len(labels) + 1)[1:]
    sums = np.bincount(assign, model.solution.effects**2, len(labels) + 1)[1:]
    return [label for label, own in zip(labels, df) if own], df[df > 0], sums[df > 0]


@np.errstate(all="ignore")
def variance_table(model: LinearModel) -> Labelled:
    """Each term's sum of squares after the terms before it."""
    labels, df, sums = term_sums(model)
    f_values = sums / df / model.dispersion
    columns = {
        "Df": [*df, model.df_residual],
        "Sum Sq": [*sums, model.deviance],
        "Mean Sq": [*(sums / df), model.dispersion],
        "F value": [*f_values, NA],
        "Pr(>F)": [*f_tail(f_values, df, model.df_residual), NA],
    }
    return Labelled.of([*labels, "Residuals"], columns)


def warn_if_perfect(model: LinearModel) -> None:
    """R's warning for F tests against rounding error."""
    if model.deviance < 1e-10 * (model.solution.effects @ model.solution.effects):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")


def is_balanced(model: LinearModel) -> bool:
    """Whether the columns are orthogonal, as `print(aov)` judges it."""
    sizes = np.abs(model.solution.triangle)
    return bool(sizes.sum() - sizes.trace() <= np.sqrt(np.finfo(float).eps) * sizes.trace())


@np.errstate(all="ignore")
def _test_columns(
    test: str | None, df: Array, change: Array, resid: Labelled, reference: Model
) -> dict[str, Array]:
    """The columns of a test of each drop in deviance, scaled by the largest model."""
    scale = reference.dispersion
    if test == "Cp":
        used = reference.frame.count - resid.values[:, 0]
        return {"Cp": resid.values[:, 1] + 2 * scale * used}
    statistic = change / scale * np.sign(df)
    statistic = np.where((df == 0) | (statistic < 0), NA, statistic)
    if test != "F":
        return {"Pr(>Chi)": chisq_tail(statistic, np.abs(df))} if test else {}
    if reference.fixed_dispersion:
        warn("using F test with a fixed dispersion is inappropriate")
    f_values = statistic / np.abs(df)
    return {"F": f_values, "Pr(>F)": f_tail(f_values, np.abs(df), reference.test_df)}


def default_test(model: Model) -> str:
    """R's default: F, unless the dispersion is known."""
    return "Chisq" if model.fixed_dispersion else "F"


def _drops(values: Array) -> Array:
    return np.append(NA, -np.diff(values))


def deviance_table(model: GeneralizedModel, test: str | None) -> Labelled:
    """The deviance as each term is added in turn."""
    labels, assign = model.design.terms.labels, model.design.assign
    steps = [(model.df_null, model.null_deviance)]
    for last in range(1, len(labels)):
        deviance, rank = model.submodel(np.flatnonzero(assign <= last))
        steps.append((model.nobs - rank, deviance))
    if labels:
        steps.append((model.df_residual, model.deviance))
    resid = Labelled(["NULL", *labels], ["Resid. Df", "Resid. Dev"], np.array(steps, dtype=float))
    df, change = _drops(resid["Resid. Df"]), _drops(resid["Resid. Dev"])
    change[1:] = np.maximum(change[1:], 0)
    columns = {"Df": df, "Deviance": change, **dict(zip(resid.columns, resid.values.T))}
    if test == "Rao":
        nested = [np.flatnonzero(assign <= last) for last in range(len(labels) + 1)]
        scores = [model.score(model.subfit(small), large) for small, large in pairwise(nested)]
        change = columns["Rao"] = np.array([NA, *scores])
    tests = _test_columns(test, df, change, resid, model)
    return Labelled.of(resid.rows, columns | tests)


def _same_rows(first: Model, other: Model) -> bool:
    """Whether two fits have the same observations, in any order and under any labels."""
    mine, theirs = first.frame.rows, other.frame.rows
    if len(first.y) != len(other.y) or first.nobs != other.nobs:
        return False
    if mine.source.equals(theirs.source):
        return mine.labels.equals(theirs.labels) or bool(mine.labels.isin(theirs.labels).all())
    return np.array_equal(np.sort(first.y), np.sort(other.y))


def check_same_rows(models: Sequence[Model]) -> None:
    """Refuse to compare fits on different rows."""
    for number, model in enumerate(models[1:], 2):
        if not _same_rows(models[0], model):
            raise ModelError(
                f"model 1 and model {number} were fitted to different rows ({models[0].nobs:,} and "
                f"{model.nobs:,} of them); drop the incomplete rows first, and refit both"
            )


def _check_comparable(models: Sequence[Model]) -> None:
    first = models[0]
    kinds = {model.family.family if isinstance(model, GeneralizedModel) else "" for model in models}
    if len(kinds) > 1:
        raise ModelError("the models are of different kinds or families, and can't be compared")
    check_same_rows(models)
    for model in models[1:]:
        if not (
            np.array_equal(first.y, model.y) or np.array_equal(np.sort(first.y), np.sort(model.y))
        ):
            raise ModelError(
                f"the models have different responses (`{first.response_label}` and "
                f"`{model.response_label}` differ in value), and can't be compared"
            )


def _score(before: Model, after: Model) -> float:
    if not isinstance(before, GeneralizedModel) or not isinstance(after, GeneralizedModel):
        raise ModelError("Rao's score test is for glm fits")
    if after.df_residual < before.df_residual:
        return after.score(before.result)
    return -before.score(after.result)


def comparison_table(models: Sequence[Model], test: str | None) -> Labelled:
    """Each model against the one before it."""
    _check_comparable(models)
    linear = isinstance(models[0], LinearModel)
    names = ["Res.Df", "RSS", "Sum of Sq"] if linear else ["Resid. Df", "Resid. Dev", "Deviance"]
    values = np.array([(model.df_residual, model.deviance) for model in models], dtype=float)
    resid = Labelled(range(1, len(models) + 1), names[:2], values)
    df, change = _drops(values[:, 0]), _drops(values[:, 1])
    largest = min(models, key=lambda model: model.df_residual)
    columns = {"Df": df, names[2]: change}
    if test == "Rao":
        change = columns["Rao"] = np.array([NA, *starmap(_score, pairwise(models))])
    return resid.with_columns(columns | _test_columns(test, df, change, resid, largest))
