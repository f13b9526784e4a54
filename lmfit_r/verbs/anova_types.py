"""`Anova`: type II and type III tests, of each term after the others."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasDesign, HasSubmodels, require, unavailable
from lmfit_r.core.estimates import Estimates, wald_statistic
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import response_lines
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import (
    CHISQ,
    DF,
    F_RATIO,
    F_VALUE,
    F_VALUES,
    LR_CHISQ,
    PR_CHISQ,
    PR_F,
    SUM_SQ,
    AnovaTable,
)
from lmfit_r.verbs.robust.given import estimates_with


def _contests(model: HasDesign, third: bool, intercept: bool) -> Iterator[tuple[str, Array, Array]]:
    """Each term's label, and masks of its columns and of those of the terms set aside with it."""
    terms, assign = model.design.terms, model.design.assign
    if third and intercept and terms.intercept:
        yield "(Intercept)", assign == 0, np.zeros(len(assign), dtype=bool)
    for place, (label, term) in enumerate(zip(terms.labels, terms.terms), 1):
        higher = [False, *(not third and set(term) < set(other) for other in terms.terms)]
        yield label, assign == place, np.array(higher)[assign]


def _rises(model: HasSubmodels, third: bool) -> tuple[list[str], Array, Array]:
    """How far the deviance and the residual degrees of freedom rise without each term."""
    linear = isinstance(model, LeastSquares)

    @cache
    def fit(columns: tuple[int, ...]) -> tuple[float, int]:
        if len(columns) == model.matrix.width:
            return model.deviance, model.rank
        return model.submodel(np.array(columns, dtype=np.intp))

    usable = np.ones(model.matrix.width, dtype=bool)
    if third and linear:
        usable = np.isin(np.arange(model.matrix.width), model.estimates.kept)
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
def squares_table(model: LeastSquares | GeneralizedLinear, third: bool) -> Labelled:
    """F tests against the residual sum of squares, which for a glm is Pearson's."""
    labels, rises, df = _rises(model, third)
    error, error_df = model.pearson_squares, model.df_residual
    if not error_df:
        raise ModelError("the model has no residual degrees of freedom to test against")
    values = rises / df / (error / error_df)
    name = F_VALUES if third and isinstance(model, GeneralizedLinear) else F_VALUE
    columns = {SUM_SQ: [*rises, error], DF: [*df, error_df], name: [*values, NA]}
    tests = {PR_F: [*f_tail(values, df, error_df), NA]}
    return Labelled.of([*labels, "Residuals"], columns | tests)


def likelihood_table(model: HasSubmodels, third: bool) -> Labelled:
    """Likelihood-ratio tests."""
    labels, rises, df = _rises(model, third)
    values = rises / model.deviance_scale
    return Labelled.of(labels, {LR_CHISQ: values, DF: df, PR_CHISQ: chisq_tail(values, df)})


@np.errstate(all="ignore")
def wald_table(model: HasDesign, third: bool, estimates: Estimates, chisq: bool) -> Labelled:
    """Wald tests of the estimates that multiply the design, as F or as chi-squared."""

    def statistic(mask: Array) -> float:
        own = mask[estimates.kept]
        return wald_statistic(estimates.values[own], estimates.covariance[np.ix_(own, own)])

    labels, rows = [], []
    for label, own, higher in _contests(model, third, intercept=True):
        count = np.count_nonzero(own[estimates.kept])
        labels.append(label)
        rows.append((count, statistic(own | higher) - statistic(higher) if count else NA))
    df, values = np.array(rows).reshape(-1, 2).T
    if chisq:
        return Labelled.of(labels, {DF: df, CHISQ: values, PR_CHISQ: chisq_tail(values, df)})
    tails = f_tail(values / df, df, model.df_residual)
    columns = {DF: [*df, model.df_residual], F_RATIO: [*(values / df), NA], PR_F: [*tails, NA]}
    return Labelled.of([*labels, "Residuals"], columns)


def Anova(
    mod: HasDesign,
    type: int | str = 2,
    *,
    test_statistic: str | None = None,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool | None = None,
) -> AnovaTable:
    """Tests of each term after the others, as in the car package.

    Args:
        mod: A fit.
        type: 2 or "II" adjusts for the terms that don't contain it; 3 or "III", for all.
        test_statistic: For a glm, "LR" (the default), "Wald" or "F". For `lmer`, "Chisq" (the
            default) or "F", which is by Kenward and Roger's method.
        test: Short for `test_statistic`.
        vcov: A covariance matrix, or a function such as `vcovHC`, for Wald tests.
        white_adjust: True or "hc0" to "hc4", for Wald tests with that robust covariance.
        singular_ok: Allow aliased coefficients. The default is to allow them in type 2 only.

    Returns:
        A table of tests.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> print(Anova(fit), signif_stars=False)
        Anova Table (Type II tests)
        Response: mpg
                   Sum Sq Df F value   Pr(>F)
        wt        252.627  1  37.561 1.12e-06
        hp         83.274  1  12.381 0.001451
        Residuals 195.048 29
    """
    model = require(mod, HasDesign, "Anova")
    kind = {"2": "II", "3": "III"}.get(str(type), type)
    if kind not in ("II", "III"):
        raise LmfitError(f'`type` must be 2, 3, "II" or "III", not {type!r}')
    model.estimates.check_aliasing(kind == "II" if singular_ok is None else singular_ok)
    if not model.design.terms.terms and isinstance(model, LeastSquares):
        kind = "III"  # As in car: there is only the intercept to test.
    third = kind == "III"
    offered = model.term_tests
    statistic = choose("test_statistic", test_statistic or test or offered[0], offered)
    title = "Analysis of Deviance Table"
    notes: list[str] = []
    supplied = vcov is not None or white_adjust
    if isinstance(model, HasRandomEffects) and not supplied:
        return model.test_each_term(third, statistic)
    if isinstance(model, HasRandomEffects) and statistic == "F":
        raise unavailable(model, "vcov=", "chi-squared tests, since F has its own covariance")
    if statistic == "LR" and not supplied:
        result = likelihood_table(require(model, HasSubmodels, "Anova"), third)
    elif statistic == "F" and not supplied and isinstance(model, LeastSquares):
        result = squares_table(model, third)
        title = "Anova Table"
    elif statistic == "F" and not supplied and isinstance(model, GeneralizedLinear):
        result = squares_table(model, third)
        notes = ["Error estimate based on Pearson residuals ", ""]
    else:
        estimates = model.design_part(estimates_with(model, vcov, white_adjust))
        chisq = statistic != "F" or isinstance(model, GeneralizedLinear)
        result = wald_table(model, third, estimates, chisq)
    lines = [f"{title} (Type {kind} tests)", "", *response_lines(model.design.terms), *notes]
    return AnovaTable.of(result, lines)
