"""`Anova`: type II and type III tests, of each term after the others."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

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
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.core.several_responses import HasSeveralResponses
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
from lmfit_r.verbs.multivariate.term_tests import MultivariateTests
from lmfit_r.verbs.robust.given import estimates_with


class _TestedTerm(NamedTuple):
    """A term to test, with masks over the model's columns."""

    label: str
    columns: Array
    set_aside: Array  # Of the terms that contain it, which a type II test leaves out of both fits.


def _tested_terms(model: HasDesign, type_iii: bool, with_intercept: bool) -> Iterator[_TestedTerm]:
    """The rows of the table. Only a type III table can have one for the intercept."""
    terms = model.design.terms
    assign = model.design.assign
    no_columns = np.zeros(len(assign), dtype=bool)
    if type_iii and with_intercept and terms.intercept:
        yield _TestedTerm("(Intercept)", assign == 0, no_columns)
    for number, (label, term) in enumerate(zip(terms.labels, terms.terms), 1):
        set_aside = no_columns
        if not type_iii:
            contains_it = [set(term) < set(other) for other in terms.terms]
            set_aside = np.array([False, *contains_it])[assign]  # The intercept is term 0.
        yield _TestedTerm(label, assign == number, set_aside)


def _deviance_increases(model: HasSubmodels, type_iii: bool) -> tuple[list[str], Array, Array]:
    """Each term's label, and how far the deviance and its degrees of freedom rise without it."""
    is_linear = isinstance(model, LeastSquares)
    usable = np.ones(model.matrix.width, dtype=bool)
    if type_iii and is_linear:
        # An aliased column must not stand in for the term that is dropped.
        usable = np.isin(np.arange(model.matrix.width), model.estimates.kept)

    @cache
    def fit_on(columns: tuple[int, ...]) -> tuple[float, int]:
        if len(columns) == model.matrix.width:
            return model.deviance, model.rank
        return model.submodel(np.array(columns, dtype=np.intp))

    labels = []
    increases = []
    df = []
    for term in _tested_terms(model, type_iii, with_intercept=is_linear):
        with_term = usable & ~term.set_aside
        deviance_with, rank_with = fit_on(tuple(np.flatnonzero(with_term)))
        deviance_without, rank_without = fit_on(tuple(np.flatnonzero(with_term & ~term.columns)))
        labels.append(term.label)
        df.append(rank_with - rank_without)
        increases.append(deviance_without - deviance_with if df[-1] else NA)
    return labels, np.array(increases, dtype=float), np.array(df, dtype=float)


@np.errstate(all="ignore")
def _f_table(model: LeastSquares | GeneralizedLinear, type_iii: bool) -> Labelled:
    """F tests against the residual sum of squares, which for a glm is Pearson's."""
    labels, squares, df = _deviance_increases(model, type_iii)
    residual_squares = model.pearson_squares
    residual_df = model.df_residual
    if not residual_df:
        raise ModelError("the model has no residual degrees of freedom to test against")
    f_values = squares / df / (residual_squares / residual_df)
    # car heads this column "F values" in one case.
    f_heading = F_VALUES if type_iii and isinstance(model, GeneralizedLinear) else F_VALUE
    columns = {
        SUM_SQ: [*squares, residual_squares],
        DF: [*df, residual_df],
        f_heading: [*f_values, NA],
        PR_F: [*f_tail(f_values, df, residual_df), NA],
    }
    return Labelled.of([*labels, "Residuals"], columns)


def _likelihood_ratio_table(model: HasSubmodels, type_iii: bool) -> Labelled:
    labels, increases, df = _deviance_increases(model, type_iii)
    statistics = increases / model.deviance_scale
    return Labelled.of(labels, {LR_CHISQ: statistics, DF: df, PR_CHISQ: chisq_tail(statistics, df)})


@np.errstate(all="ignore")
def _wald_table(model: HasDesign, type_iii: bool, estimates: Estimates, as_f: bool) -> Labelled:
    """Wald tests of the estimates that multiply the design, as F or as chi-squared."""

    def statistic_of(columns: Array) -> float:
        tested = columns[estimates.kept]
        covariance = estimates.covariance[np.ix_(tested, tested)]
        return wald_statistic(estimates.values[tested], covariance)

    labels = []
    counts = []
    statistics = []
    for label, columns, set_aside in _tested_terms(model, type_iii, with_intercept=True):
        labels.append(label)
        counts.append(np.count_nonzero(columns[estimates.kept]))
        if counts[-1]:
            statistics.append(statistic_of(columns | set_aside) - statistic_of(set_aside))
        else:
            statistics.append(NA)
    df = np.array(counts, dtype=float)
    chi_squared = np.array(statistics, dtype=float)
    if not as_f:
        p_values = chisq_tail(chi_squared, df)
        return Labelled.of(labels, {DF: df, CHISQ: chi_squared, PR_CHISQ: p_values})
    f_values = chi_squared / df
    f_columns = {
        DF: [*df, model.df_residual],
        F_RATIO: [*f_values, NA],
        PR_F: [*f_tail(f_values, df, model.df_residual), NA],
    }
    return Labelled.of([*labels, "Residuals"], f_columns)


def _test_terms(
    model: HasDesign, kind: str, test: str | None, vcov: Any, white_adjust: bool | str
) -> AnovaTable:
    """The table of type `kind` for one response, by the test that suits the model and the call."""
    if not model.design.terms.terms and isinstance(model, LeastSquares):
        kind = "III"  # As in car: there is only the intercept to test.
    type_iii = kind == "III"
    offered = model.term_tests
    statistic = choose("test_statistic", test or offered[0], offered)
    title = "Analysis of Deviance Table"
    notes: list[str] = []
    has_covariance = vcov is not None or bool(white_adjust)
    if isinstance(model, HasRandomEffects) and not has_covariance:
        return model.test_each_term(type_iii, statistic)
    if isinstance(model, HasRandomEffects) and statistic == "F":
        raise unavailable(model, "vcov=", "chi-squared tests, since F has its own covariance")
    if statistic == "LR" and not has_covariance:
        result = _likelihood_ratio_table(require(model, HasSubmodels, "Anova"), type_iii)
    elif statistic == "F" and not has_covariance and isinstance(model, LeastSquares):
        result = _f_table(model, type_iii)
        title = "Anova Table"
    elif statistic == "F" and not has_covariance and isinstance(model, GeneralizedLinear):
        result = _f_table(model, type_iii)
        notes = ["Error estimate based on Pearson residuals ", ""]
    else:
        estimates = model.design_part(estimates_with(model, vcov, white_adjust))
        as_f = statistic == "F" and not isinstance(model, GeneralizedLinear)
        result = _wald_table(model, type_iii, estimates, as_f)
    lines = [f"{title} (Type {kind} tests)", "", *response_lines(model.design.terms), *notes]
    return AnovaTable.of(result, lines)


def Anova(
    mod: HasDesign | HasSeveralResponses,
    type: int | str = 2,
    *,
    test_statistic: str | None = None,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool | None = None,
    idata: Any = None,
    idesign: str | None = None,
) -> AnovaTable | Any:
    """Test each term after allowing for the others: type II or type III tests.

    Unlike those of `anova`, these tests don't depend on the order of the terms. Type III tests of a
    model with interactions are meaningful only if its factors have sum contrasts. `joint_tests`
    gives them for any contrasts. This is the function of R's car package.

    Args:
        mod: A fit.
        type: 2 or "II" tests each term after all the others, except the interactions that contain
            it. 3 or "III" tests it after those too.
        test_statistic: For a glm, "LR" (the default), "Wald" or "F". For `lmer`, "Chisq" (the
            default) or "F", which is by Kenward and Roger's method. For several responses, "Pillai"
            (the default), "Wilks", "Hotelling-Lawley" or "Roy".
        test: Short for `test_statistic`.
        vcov: A covariance matrix, or a function such as `vcovHC`, for Wald tests.
        white_adjust: True or "hc0" to "hc4", for Wald tests with that robust covariance.
        singular_ok: Allow aliased coefficients. The default is to allow them in type 2 only.
        idata, idesign: For repeated measures in several columns: a table with a row for each
            response, and the formula of its factors, such as "~ time".

    Returns:
        A table of tests. For repeated measures, its `summary` has the corrected F tests.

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
    kind = {"2": "II", "3": "III"}.get(str(type), str(type))
    if kind not in ("II", "III"):
        raise LmfitError(f'`type` must be 2, 3, "II" or "III", not {type!r}')
    test = test_statistic or test
    if isinstance(mod, HasSeveralResponses) or idata is not None or idesign is not None:
        responses = require(mod, HasSeveralResponses, "Anova")
        if vcov is not None or white_adjust:
            raise unavailable(responses, "vcov=", "a single response")
        return MultivariateTests(responses.multivariate_fit(), kind, test, idesign, idata)
    model = require(mod, HasDesign, "Anova")
    model.estimates.check_aliasing(kind == "II" if singular_ok is None else singular_ok)
    return _test_terms(model, kind, test, vcov, white_adjust)
