"""Type II and type III tests: each term after the others."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.inference.hypotheses import wald_statistic
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.probability.tails import chisq_tail, f_tail


def check_aliasing(model: Model, allowed: bool) -> None:
    """Refuse a model with aliased coefficients, and name them."""
    if model.rank < model.matrix.width and not allowed:
        aliased = [name for name in model.design.names if name not in model.kept_names]
        raise ModelError(f"the model has aliased coefficients: {listed(aliased)}")


def _contests(model: Model, third: bool, intercept: bool) -> Iterator[tuple[str, Array, Array]]:
    """Each term's label, and masks of its columns and of those of the terms set aside with it."""
    terms, assign = model.design.terms, model.design.assign
    if third and intercept and terms.intercept:
        yield "(Intercept)", assign == 0, np.zeros(len(assign), dtype=bool)
    for place, (label, term) in enumerate(zip(terms.labels, terms.terms), 1):
        higher = [False, *(not third and set(term) < set(other) for other in terms.terms)]
        yield label, assign == place, np.array(higher)[assign]


def _rises(model: Model, third: bool) -> tuple[list[str], Array, Array]:
    """How far the deviance and the residual degrees of freedom rise without each term."""
    linear = isinstance(model, LinearModel)

    @cache
    def fit(columns: tuple[int, ...]) -> tuple[float, int]:
        if len(columns) == model.matrix.width:
            return model.deviance, model.rank
        return model.submodel(np.array(columns, dtype=np.intp))

    usable = np.ones(model.matrix.width, dtype=bool)
    if third and linear:
        usable = np.isin(np.arange(model.matrix.width), model.solution.kept)
    labels, rises = [], []
    for label, own, higher in _contests(model, third, intercept=linear):
        larger, smaller = (
            fit(tuple(np.flatnonzero(usable & ~out))) for out in (higher, higher | own)
        )
        df = larger[1] - smaller[1]
        labels.append(label)
        rises.append((smaller[0] - larger[0] if df else NA, df))
    deviances, df = np.array(rises).reshape(-1, 2).T
    return labels, deviances, df


@np.errstate(all="ignore")
def squares_table(model: Model, third: bool) -> Labelled:
    """F tests against the residual sum of squares, which for a glm is Pearson's."""
    labels, rises, df = _rises(model, third)
    pearson = model.residuals("pearson")
    error, error_df = pearson @ pearson, model.df_residual
    if not error_df:
        raise ModelError("the model has no residual degrees of freedom to test against")
    values = rises / df / (error / error_df)
    name = "F values" if third and not isinstance(model, LinearModel) else "F value"
    columns = {"Sum Sq": [*rises, error], "Df": [*df, error_df], name: [*values, NA]}
    tests = {"Pr(>F)": [*f_tail(values, df, error_df), NA]}
    return Labelled.of([*labels, "Residuals"], columns | tests)


def likelihood_table(model: Model, third: bool) -> Labelled:
    """Likelihood-ratio tests."""
    labels, rises, df = _rises(model, third)
    values = rises / model.dispersion
    return Labelled.of(labels, {"LR Chisq": values, "Df": df, "Pr(>Chisq)": chisq_tail(values, df)})


@np.errstate(all="ignore")
def wald_table(model: Model, third: bool, covariance: Array, chisq: bool) -> Labelled:
    """Wald tests with some covariance of the estimates, as F or as chi-squared."""

    def statistic(mask: Array) -> float:
        own = mask[model.solution.kept]
        return wald_statistic(model.estimates[own], covariance[np.ix_(own, own)])

    labels, rows = [], []
    for label, own, higher in _contests(model, third, intercept=True):
        count = np.count_nonzero(own[model.solution.kept])
        labels.append(label)
        rows.append((count, statistic(own | higher) - statistic(higher) if count else NA))
    df, values = np.array(rows).reshape(-1, 2).T
    if chisq:
        return Labelled.of(
            labels, {"Df": df, "Chisq": values, "Pr(>Chisq)": chisq_tail(values, df)}
        )
    tails = f_tail(values / df, df, model.df_residual)
    columns = {"Df": [*df, model.df_residual], "F": [*(values / df), NA], "Pr(>F)": [*tails, NA]}
    return Labelled.of([*labels, "Residuals"], columns)
