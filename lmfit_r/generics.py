"""R's generic functions. Each calls the method of its name, and has overloads for editors."""

from collections.abc import Callable, Sequence
from inspect import getattr_static, isfunction, signature
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.abilities import (
    HasDesign,
    HasEstimates,
    HasLikelihood,
    HasResiduals,
    HasSandwich,
    Model,
)
from lmfit_r.core.caller import Caller
from lmfit_r.core.decomposition import Split
from lmfit_r.core.foreign_fits import ForeignFit, adopt
from lmfit_r.describe.summaries import FrameSummary, TableSummary, VectorSummary, summarise
from lmfit_r.graphics.pairs import pairs_plot
from lmfit_r.graphics.scatter import plot_data
from lmfit_r.models.aov import Aov
from lmfit_r.models.by_group import LmList, LmListSummary
from lmfit_r.models.categorical.multinom import Multinom
from lmfit_r.models.categorical.polr import Polr
from lmfit_r.models.categorical.printing import CategoryTables, MultinomSummary, PolrSummary
from lmfit_r.models.components.analysis import ComponentsSummary, PrincipalComponents
from lmfit_r.models.correlated.fit import Gls
from lmfit_r.models.correlated.printing import GlsSummary
from lmfit_r.models.fit import Fit
from lmfit_r.models.fitted_curve import FittedCurve
from lmfit_r.models.generalized.fit import Glm
from lmfit_r.models.generalized.summary import GlmSummary
from lmfit_r.models.instrumental.fit import Ivreg
from lmfit_r.models.instrumental.summary import IvregSummary
from lmfit_r.models.lm import Lm, LmSummary
from lmfit_r.models.local.fit import Loess
from lmfit_r.models.local.printing import LoessSummary
from lmfit_r.models.manova import Manova, ManovaTable
from lmfit_r.models.mixed.effects import GroupTables
from lmfit_r.models.mixed.fit import MixedFit
from lmfit_r.models.mixed.summary import MixedSummary
from lmfit_r.models.multivariate import Maov, Mlm
from lmfit_r.models.nonlinear.fit import Nls
from lmfit_r.models.nonlinear.printing import NlsSummary
from lmfit_r.models.resistant.fit import Rlm
from lmfit_r.models.resistant.printing import RlmSummary
from lmfit_r.models.ridge import PenaltyChoices, RidgeFit
from lmfit_r.models.strata import AovList
from lmfit_r.models.summary import Summary
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.results.named_results import NamedResults
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.table_lists import TableList
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.coeftest import CoefTest
from lmfit_r.verbs.diagnostics.influence_measures import InfluenceMeasures
from lmfit_r.verbs.marginal.results import Means, MeansList
from lmfit_r.verbs.marginal.simultaneous import Glht, GlhtIntervals, GlhtSummary, Procedure
from lmfit_r.verbs.marginal.tables import MeansTable
from lmfit_r.verbs.multivariate.anova_summary import MultivariateSummary
from lmfit_r.verbs.multivariate.repeated_measures import RepeatedMeasures
from lmfit_r.verbs.multivariate.term_tests import MultivariateTests
from lmfit_r.verbs.prediction import Prediction
from lmfit_r.verbs.resampling.results import Bootstrap
from lmfit_r.verbs.selection.subset_results import Subsets, SubsetsSummary
from lmfit_r.verbs.tidy import tidy as tidy_estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _method(thing: object, name: str) -> Callable[..., Any]:
    """The method behind a generic. It comes from the class, as a field may share its name."""
    method = getattr(type(thing), name, None) if isinstance(thing, Printed) else None
    if not isfunction(method):
        verb, kind = name.removeprefix("get_"), type(thing).__name__
        raise ModelError(f"`{verb}` takes a fit, or a result that has it, not a {kind}")
    return method


def _call_with_covariance(
    method_owner: object, name: str, args: Sequence[Any], keywords: dict[str, Any]
) -> Any:
    """Call a method that takes `vcov=` for some kinds of fit. For the others, say what does."""
    method = _method(method_owner, name)
    lacks_argument = "vcov" in keywords and "vcov" not in signature(method).parameters
    if lacks_argument and isinstance(method_owner, Model):
        refusal = f"`{name}(vcov=)` is not available for this {method_owner.kind}"
        if isinstance(method_owner, HasSandwich):
            refusal += "; use `coeftest`, `coefci` or `Anova`"
        raise ModelError(refusal)
    return method(*args, **keywords)


@overload
def summary(object: LmList, pool: bool | None = None) -> LmListSummary: ...
@overload
def summary(
    object: Bootstrap, parm: Any = None, high_moments: bool = False, extremes: bool = False
) -> Table: ...
@overload
def summary(
    object: MixedFit, correlation: bool | None = None, *, ddf: str | None = None
) -> MixedSummary: ...
@overload
def summary(object: Lm, correlation: bool = False, *, vcov: Any = None) -> LmSummary: ...
@overload
def summary(
    object: Glm, correlation: bool = False, *, dispersion: float | None = None, vcov: Any = None
) -> GlmSummary: ...
@overload
def summary(
    object: Means, infer: bool | Sequence[bool] | None = None, **options: Any
) -> MeansTable: ...
@overload
def summary(object: MeansList, **options: Any) -> MeansList: ...
@overload
def summary(object: Glht, test: Procedure | None = None) -> GlhtSummary: ...
@overload
def summary(object: Nls, correlation: bool = False) -> NlsSummary: ...
@overload
def summary(
    object: Polr, correlation: bool = False, *, digits: int | None = None
) -> PolrSummary: ...
@overload
def summary(
    object: Multinom,
    correlation: bool = False,
    *,
    digits: int | None = None,
    Wald_ratios: bool = False,
) -> MultinomSummary: ...
@overload
def summary(object: Gls, *, vcov: Any = None) -> GlsSummary: ...
@overload
def summary(object: Rlm, correlation: bool = False) -> RlmSummary: ...
@overload
def summary(  # type: ignore[overload-overlap]
    object: Ivreg, vcov: Any = None, df: float | None = None, diagnostics: bool = False
) -> IvregSummary: ...
@overload
def summary(
    object: MultivariateTests,
    test_statistic: str | Sequence[str] | None = None,
    univariate: bool | None = None,
    multivariate: bool | None = None,
) -> MultivariateSummary | RepeatedMeasures: ...
@overload
def summary(object: Loess) -> LoessSummary: ...  # type: ignore[overload-overlap]
@overload
def summary(object: RidgeFit) -> PenaltyChoices: ...  # type: ignore[overload-overlap]
@overload
def summary(object: PrincipalComponents) -> ComponentsSummary: ...
@overload
def summary(object: Subsets) -> SubsetsSummary: ...
@overload
def summary(
    object: Aov, *, intercept: bool = False, split: Split | None = None, expand_split: bool = True
) -> AnovaTable: ...
@overload
def summary(  # type: ignore[overload-overlap]
    object: Manova, test: str = "Pillai", intercept: bool = False, tol: float = 1e-7
) -> ManovaTable: ...
@overload
def summary(  # type: ignore[overload-overlap]
    object: AovList | Maov, *, split: Split | None = None, expand_split: bool = True
) -> NamedResults[AnovaTable]: ...
@overload
def summary(object: Mlm, correlation: bool = False) -> NamedResults[LmSummary]: ...  # type: ignore[overload-overlap]
@overload
def summary(object: InfluenceMeasures) -> Table: ...
@overload
def summary(object: Fit, correlation: bool = False, *, vcov: Any = None) -> Summary | Table: ...
@overload
def summary(object: Counts | CrossTable) -> TableSummary: ...  # type: ignore[overload-overlap]
@overload
def summary(
    object: pd.DataFrame, maxsum: int | None = None, digits: int | None = None
) -> FrameSummary: ...
@overload
def summary(
    object: pd.Series | pd.Categorical | Array | Sequence[Any],
    maxsum: int | None = None,
    digits: int | None = None,
) -> VectorSummary: ...
def summary(object: Any, *args: Any, **keywords: Any) -> Any:
    """Summarise a fit or a table of data.

    For a regression, this is the table of coefficients with their tests, and statistics such as
    R-squared. For a fit from `aov`, it is the analysis of variance. For data, it is the quartiles
    and mean of each number and the counts of each factor. Most of the arguments below are for one
    kind of fit, and you will rarely need any but the first.

    Args:
        object: A fit, a result, or data.
        correlation: Add the correlations of the estimates.
        dispersion: A known dispersion, for a glm.
        vcov: For Wald tests: "HC0" to "HC5", "~cluster", a function such as `vcovHC`, or a matrix.
        ddf: For `lmer`: "Satterthwaite" (the default), "Kenward-Roger", or "lme4" for no p-values.
        intercept, split, expand_split: For `aov`, as in `summary_aov`.
        test, tol: For `manova`: the test, and the tolerance for the rank of the residuals. For
            `glht`, `test` is `adjusted()` or `univariate()`.
        infer, options: For marginal means: whether to show limits and tests, as a pair; and
            `level`, `adjust`, `by`, `type`, `null`, `side` and `delta`.
        vcov, df, diagnostics: For `ivreg`: another covariance, as in `coeftest`; the degrees of
            freedom of the tests; and whether to test the instruments.
        test_statistic, univariate, multivariate: For `Anova` of several responses: which
            multivariate tests to show, by default all four; whether to show the univariate tests of
            repeated measures; and whether to show the multivariate tests.
        pool: For `lmList`: use one residual standard error for all groups.
        parm, high_moments, extremes: For a bootstrap: the statistics wanted, by name, and whether
            to add skewness and kurtosis, or the range.
        maxsum: The most counts shown for a factor.
        digits: The significant digits of a description of data, or for `polr` and `multinom`.
        Wald_ratios: For `multinom`: also show each coefficient over its standard error.

    Returns:
        The summary. Its numbers are in fields with R's names, such as `.r_squared`, and `coef` of
        it gives the table of coefficients.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> show(summary(fit).r_squared)
        [1] 0.6510794
    """
    is_container = isinstance(object, pd.Series | pd.DataFrame | np.ndarray)
    is_data = is_container or not isinstance(object, Printed)
    if is_data and not hasattr(type(object), "summary"):
        return summarise(object, *args, **keywords)
    return _call_with_covariance(object, "summary", (object, *args), keywords)


@overload
def coef(object: MixedFit) -> GroupTables: ...  # type: ignore[overload-overlap]
@overload
def coef(object: Multinom) -> Table | Any: ...  # type: ignore[overload-overlap]
@overload
def coef(object: LmList) -> Table: ...
@overload
def coef(object: LmListSummary) -> TableList: ...
@overload
def coef(object: Subsets, id: int) -> Vector: ...
@overload
def coef(object: Subsets, id: Sequence[int] | Array) -> list[Vector]: ...
@overload
def coef(object: RidgeFit) -> Vector | Any: ...
@overload
def coef(object: Glht) -> Vector: ...
@overload
def coef(object: Summary) -> Table: ...
@overload
def coef(object: Mlm, complete: bool | None = None) -> Table: ...
@overload
def coef(object: AovList) -> NamedResults[Vector]: ...
@overload
def coef(object: HasEstimates, complete: bool | None = None) -> Vector: ...
def coef(object: Any, *args: Any, **keywords: Any) -> Any:
    """A fit's estimates, or a summary's coefficient table.

    Args:
        object: A fit, a summary, or a result that has coefficients.
        id: For `regsubsets`, a model's number, from 1.
        complete: Keep an NA for each aliased coefficient. It is the default, except for `aov`.

    Returns:
        A named vector; of a summary, a table; of a mixed model, a table for each grouping factor.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> coef(fit)
        (Intercept)          wt          hp
        37.22727012 -3.87783074 -0.03177295
    """
    return _method(object, "get_coef")(object, *args, **keywords)


@overload
def vcov(object: Bootstrap) -> Table: ...
@overload
def vcov(object: Means | Glht) -> Table: ...
@overload
def vcov(object: Subsets, id: int) -> Table: ...
@overload
def vcov(object: HasEstimates | Mlm | Summary, complete: bool | None = None) -> Table: ...
def vcov(object: Any, *args: Any, **keywords: Any) -> Table:
    """The covariance matrix of the estimates. Its diagonal holds the squared standard errors.

    Args:
        object, complete, id: As in `coef`.

    Returns:
        A square table.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> vcov(fit)
                    (Intercept)      speed
        (Intercept)   45.676514 -2.6588234
        speed         -2.658823  0.1726509
    """
    return _method(object, "vcov")(object, *args, **keywords)


@overload
def fitted(object: HasResiduals | LmList) -> Vector: ...
@overload
def fitted(object: Mlm | Polr | Multinom) -> Table: ...
def fitted(object: Any) -> Any:
    """The model's estimate of the mean response, for each row that it was fitted to.

    Args:
        object: A fit.

    Returns:
        A number for each row, under the data's row labels. Data without labels give an array.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(fitted(fit), 3)
                1         2         3
        -1.849460 -1.849460  9.947766
    """
    return _method(object, "get_fitted")(object)


@overload
def resid(object: HasResiduals, type: Literal["partial"]) -> Table: ...  # type: ignore[overload-overlap]
@overload
def resid(object: HasResiduals | LmSummary | LmList, type: str | None = None) -> Vector: ...
@overload
def resid(object: Mlm, type: str | None = None) -> Table: ...
def resid(object: Any, type: str | None = None) -> Any:
    """The residuals of a fit. For a linear model, they are the responses less the fitted values.

    Args:
        object: A fit.
        type: "working" (the default for lm), "deviance" (the default for glm), "pearson",
            "response", or "partial", which gives a column for each term. For `gls`: "response" (the
            default), "pearson" or "normalized".

    Returns:
        A number for each row, under the data's row labels. Data without labels give an array.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(resid(fit), 3)
                1         2         3
         3.849460 11.849460 -5.947766
    """
    return _method(object, "get_resid")(object, type)


# R's longer names for the same functions.
coefficients = coef
fitted_values = fitted
residuals = resid


def nobs(object: HasDesign | Mlm | AovList | HasLikelihood | CoefTest) -> int:
    """The number of rows used, not counting those of zero weight.

    Args:
        object: A fit.

    Returns:
        An int.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(nobs(fit))
        [1] 32
    """
    return _method(object, "nobs")(object)


def df_residual(object: HasDesign | Mlm | CoefTest) -> int:
    """The residual degrees of freedom: the number of rows less the number of coefficients.

    Args:
        object: A fit.

    Returns:
        An int.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(df_residual(fit))
        [1] 29
    """
    return _method(object, "get_df_residual")(object)


def anova(
    object: HasLikelihood | Mlm,
    *others: HasLikelihood | Mlm,
    test: str | bool | None = None,
    dispersion: float | None = None,
    vcov: Any = None,
    **options: Any,
) -> AnovaTable:
    """Test the terms of one fit in turn, or compare nested fits.

    With one fit, each term is tested after those before it in the formula (type I tests), so their
    order can matter. `Anova` tests each term after the others. With several fits, from the smallest
    to the largest, a small p-value says that a fit is better than the one before it.

    Args:
        object, others: One fit, or several that were fitted to the same rows.
        test: "F", "Chisq", "LRT", "Rao", "Cp" or False. The default is "F", or "Chisq" for a
            binomial or Poisson fit. The table of one linear model always has F tests. For
            several responses it is "Pillai" (the default), "Wilks", "Hotelling-Lawley", "Roy" or
            "Spherical".
        dispersion: A known dispersion, for a glm.
        vcov: For Wald tests: "HC0" to "HC5", "~cluster", a function such as `vcovHC`, or a matrix.
        options: For one fit from `lmer`: `type`, which is 1, 2 or 3 (the default), and `ddf`, as in
            `summary`. For several, `refit=False` compares them by REML. For several responses:
            `M`, `X` and `idata`, as in `mauchly_test`. For one fit from `gls`: `type`, which is
            "sequential" (the default) or "marginal", or `Terms` to test together.

    Returns:
        A table of tests.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> print(anova(fit), signif_stars=False)
        Analysis of Variance Table
        Response: weight
                  Df  Sum Sq Mean Sq F value  Pr(>F)
        group      2  3.7663  1.8832  4.8461 0.01591
        Residuals 27 10.4921  0.3886
    """
    # With a mixed model in any place, the comparison is lme4's.
    leader = next((fit for fit in others if isinstance(fit, MixedFit)), object)
    options |= {"test": test, "dispersion": dispersion}
    if vcov is not None:
        options["vcov"] = vcov
    return _call_with_covariance(leader, "anova", (object, *others), options)


@overload
def confint(
    object: LmList, parm: str | Several[str] | None = None, level: float = 0.95
) -> TableList: ...
@overload
def confint(
    object: Bootstrap,
    parm: str | Several[str] | None = None,
    level: float | Sequence[float] = 0.95,
    type: str = "bca",
) -> Table: ...
@overload
def confint(
    object: MixedFit,
    parm: str | Several[str] | None = None,
    level: float = 0.95,
    method: str = "profile",
    *,
    signames: bool = True,
) -> Table: ...
@overload
def confint(object: Multinom, parm: Any = None, level: float = 0.95) -> CategoryTables | Any: ...  # type: ignore[overload-overlap]
@overload
def confint(object: Means, *, level: float | None = None, **options: Any) -> MeansTable: ...
@overload
def confint(object: MeansList, **options: Any) -> MeansList: ...
@overload
def confint(
    object: Glht | GlhtSummary, *, level: float = 0.95, calpha: float | Procedure | None = None
) -> GlhtIntervals: ...
@overload
def confint(object: Glm, parm: str, level: float = 0.95) -> Vector: ...  # type: ignore[overload-overlap]
@overload
def confint(
    object: HasEstimates | Mlm | CoefTest,
    parm: str | Several[str] | None = None,
    level: float = 0.95,
    *,
    vcov: Any = None,
) -> Table: ...
def confint(object: Any, *args: Any, **keywords: Any) -> Any:
    """Confidence intervals for the coefficients of a fit.

    A linear model's are from the t distribution. A glm's are from the profile likelihood, and are
    on the scale of the link, so take `np.exp` of a logistic model's for odds ratios. It also gives
    intervals for marginal means and for a bootstrap.

    Args:
        object: A fit, or a result that has intervals.
        parm: The coefficients wanted, by name. A number is refused, since R counts from 1.
        level: The confidence level.
        vcov: For Wald intervals with another covariance, as in `summary`.
        type: For a bootstrap: "bca", "norm", "basic" or "perc".
        method, signames: For a mixed model: "profile" or "Wald"; and False to spell out the names
            `.sig01` and so on. `parm="beta_"` picks its fixed effects, and "theta_" the others.
        options: For marginal means, as in `summary`.
        calpha: For `glht`: a critical value, or `univariate()` for limits that are not adjusted.

    Returns:
        A table of lower and upper limits. As in R, one coefficient of a glm gives a vector.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> confint(fit)
                         2.5 %    97.5 %
        (Intercept) -31.167850 -3.990340
        speed         3.096964  4.767853
    """
    return _call_with_covariance(object, "confint", (object, *args), keywords)


@overload
def predict(object: Polr | Multinom, newdata: Any = None, *, type: str = "class") -> Any: ...
@overload
def predict(  # type: ignore[overload-overlap]
    object: MixedFit,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    re_form: str | float | None = None,
    allow_new_levels: bool = False,
    random_only: bool = False,
    type: str | None = None,
) -> Vector | Any: ...
@overload
def predict(object: LmList, newdata: Any = None) -> Vector: ...
@overload
def predict(object: Means, type: str | None = None) -> Vector: ...
@overload
def predict(
    object: HasDesign,
    newdata: Any = None,
    *,
    se_fit: Literal[True],
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: Any = None,
    weights: Any = None,
) -> Prediction: ...
@overload
def predict(  # type: ignore[overload-overlap]
    object: HasDesign,
    newdata: Any = None,
    se_fit: Literal[False] = False,
    *,
    type: Literal["terms"],
    terms: Any = None,
) -> Table: ...
@overload
def predict(  # type: ignore[overload-overlap]
    object: HasDesign,
    newdata: Any = None,
    se_fit: Literal[False] = False,
    *,
    interval: Literal["none"] = "none",
    type: str | None = None,
) -> Vector: ...
@overload
def predict(
    object: HasDesign,
    newdata: Any = None,
    se_fit: Literal[False] = False,
    *,
    interval: str,
    level: float = 0.95,
    weights: Any = None,
) -> Table: ...
@overload
def predict(
    object: HasDesign,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: Any = None,
    weights: Any = None,
) -> Vector | Table | Prediction: ...
@overload
def predict(object: Mlm, newdata: Any = None) -> Table: ...
@overload
def predict(object: RidgeFit | PrincipalComponents, newdata: Any = None) -> Table | Any: ...
@overload
def predict(
    object: FittedCurve,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    se: bool = False,
    interval: str = "none",
    level: float = 0.95,
) -> Vector | Any: ...
def predict(object: Any, *args: Any, **keywords: Any) -> Any:
    """Predict the response for new rows, or for the rows that were fitted.

    As in R, a glm predicts on the scale of its link, such as the log odds. Write `type="response"`
    to get probabilities or counts.

    Args:
        object: A fit.
        newdata: A table or a dict of columns, with the predictors under the names that the formula
            uses. A row with a missing value gives NA.
        se_fit: Whether to give standard errors too. The result then has the fields `fit`, `se_fit`,
            `df` and `residual_scale`.
        interval: For a linear model: "confidence" adds limits for the mean response, and
            "prediction" adds wider limits for one new observation. The default is "none".
        level: The coverage of the interval.
        type: "response" or "terms"; for a glm, "link" (the default), "response" or "terms".
            For `polr` and `multinom`, "class" (the default) or "probs".
        se: R's name for `se_fit`, for a loess fit.
        terms: The terms wanted with `type="terms"`.
        weights: The weights of future responses, for prediction intervals.
        re_form: The random effects of a mixed model to include: all by default, "~0" for none, or
            some of them, as in "~ (1 | g)".
        allow_new_levels: Give random effects of zero to groups that a mixed model has not seen.
        random_only: Leave out a mixed model's fixed effects.

    Returns:
        A vector of predictions. With `interval`, a table with the columns `fit`, `lwr` and `upr`.
        With `type="terms"`, a table with a column for each term.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> predict(fit, {"speed": [10, 20]}, interval="confidence")
               fit      lwr      upr
        1 21.74499 15.46192 28.02807
        2 61.06908 55.24729 66.89088
    """
    return _method(object, "predict")(object, *args, **keywords)


def _has_method(thing: object, name: str) -> bool:
    """Whether one of our results has its own method; pandas' `plot` is not one."""
    return isinstance(thing, Printed) and isfunction(getattr_static(type(thing), name, None))


@overload
def plot(x: HasResiduals, which: int, **keywords: Any) -> "Axes": ...
@overload
def plot(x: HasResiduals, which: Sequence[int] = ..., **keywords: Any) -> "Axes | Array": ...
@overload
def plot(x: Bootstrap, index: int | str = 1, **keywords: Any) -> Array: ...  # type: ignore[overload-overlap]
@overload
def plot(x: pd.DataFrame, **keywords: Any) -> "Axes | Array": ...
@overload
def plot(x: object, y: object = None, *args: Any, **keywords: Any) -> "Axes": ...
def plot(x: Any, y: Any = None, *args: Any, **keywords: Any) -> Any:  # type: ignore[misc]
    """Plot data, a fit's diagnostics, or a result such as `density` or `TukeyHSD`.

    Args:
        x: A vector; a formula such as "y ~ x", which gives boxes for a factor; a table; a
            function; a fit; or a result.
        y, which: The y values, or a formula's data; for a fit, the plots wanted.
        index: For a bootstrap, the statistic: its name, or its number from 1.
        args: For a function, the end of its range; `y` is the start.
        keywords: `ax`, and R's graphical parameters, such as `col`, `pch`, `type`, `main` and
            `xlim`. A formula takes `data` and `subset`. A fit takes `id_n`, the number of points
            to name, and `which`: 1 residuals against fitted values, 2 Q-Q, 3 scale-location,
            4 Cook's distances, 5 residuals against leverage, 6 Cook's distances against leverage.

    Returns:
        The Axes, or an array of them for several plots.

    Example:
        >>> plot("mpg ~ log(hp)", data=data("mtcars"), col="factor(cyl)").get_xlabel()
        'log(hp)'
    """
    if _has_method(x, "plot"):
        if y is not None:
            args = (y, *args)
        return x.plot(*args, **keywords)
    return plot_data(Caller(plot), x, y, *args, **keywords)


@overload
def pairs(x: Means | MeansList, reverse: bool = False, **options: Any) -> Means: ...
@overload
def pairs(x: str | pd.DataFrame | Array, *args: Any, **keywords: Any) -> Array: ...
@overload
def pairs(x: object, *args: Any, **keywords: Any) -> Any: ...
def pairs(x: Any, *args: Any, **keywords: Any) -> Any:
    """A scatter plot of each pair of variables, or a result's own pairwise comparisons.

    Args:
        x: A table, a matrix, a formula such as "~ a + b + c", or a result that has pairs.
        args: A formula's data.
        keywords: `data`, `subset`, `ax`, `labels`, `main`, `col`, `pch`, `cex` and `bg`.
        reverse, options: For marginal means: subtract the other way round; and as in `contrast`.

    Returns:
        A square array of Axes, or the result's comparisons.

    Example:
        >>> pairs("~ mpg + wt + hp", data=data("mtcars")).shape
        (3, 3)
    """
    if _has_method(x, "pairs"):
        return x.pairs(*args, **keywords)
    return pairs_plot(Caller(pairs), x, *args, **keywords)


def tidy(x: Printed | Any, *args: Any, **keywords: Any) -> pd.DataFrame:
    """The numbers of a fit or a test, as a plain DataFrame with a row for each estimate.

    Use it when you want to compute with the results, and not only to read them.

    Args:
        x: A fit or a result; or a fit from statsmodels, lifelines, pyfixest or linearmodels.
        args, keywords: `conf_int` adds the limits of `confint`, at `conf_level`. `exponentiate`
            gives odds ratios or rate ratios. `vcov` is as in `summary`.

    Returns:
        A DataFrame with the columns of R's broom package. For a fit, they are `term`, `estimate`,
        `std.error`, `statistic` and `p.value`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> show(tidy(fit).iloc[:, :3])
                 term   estimate std.error
        1 (Intercept) -17.579095 6.7584402
        2       speed   3.932409 0.4155128
    """
    if isinstance(foreign := adopt(x), ForeignFit):
        return tidy_estimates(foreign, *args, **keywords)
    return _call_with_covariance(x, "tidy", (x, *args), keywords)


def glance(x: Printed) -> pd.DataFrame:
    """A fit's overall statistics, such as R-squared and AIC, as a DataFrame of one row.

    Args:
        x: A fit, its summary, or a test.

    Returns:
        A DataFrame, with broom's columns.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(glance(fit)["r.squared"].item())
        [1] 0.8267855
    """
    return _method(x, "glance")(x)
