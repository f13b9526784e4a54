"""`lm`: the linear model, and its summary."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmfit_r.base.errors import warn
from lmfit_r.base.numbers import format_c
from lmfit_r.core.abilities import Model, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import deleted_rows
from lmfit_r.core.least_squares_fit import ExplainedVariance, LeastSquares
from lmfit_r.core.partitioned import partitioned_kind
from lmfit_r.design.request import Request
from lmfit_r.language.scope import Scope
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import grid_lines
from lmfit_r.listings.vectors import Style, vector_grid, zap_small
from lmfit_r.models.fit import REGRESSION_FIELDS, Fit
from lmfit_r.models.multivariate import Mlm
from lmfit_r.models.summary import QUARTILE_NAMES, RegressionSummary, format_significant
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.values.dask_rows import PartitionedTable
from lmfit_r.verbs.extractors import sigma
from lmfit_r.verbs.robust.sequential_tests import joint_statistic


def _residual_lines(model: LeastSquares, style: Style) -> list[str]:
    """The residuals' quartiles. As in R, with five degrees of freedom or fewer all are listed."""
    digits = style.fewer(3)
    title = "Weighted Residuals:" if model.unevenly_weighted else "Residuals:"
    if not model.df_residual:
        return [title, f"ALL {model.rank} residuals are 0: no residual degrees of freedom!"]
    if model.df_residual > 5:
        quartiles = model.residual_quartiles.tolist()
        grid = vector_grid(QUARTILE_NAMES, zap_small(quartiles, digits + 1), digits)
    else:
        labels, residuals = model.few_residuals()
        grid = vector_grid(labels, residuals.tolist(), digits)
    return [title, *grid_lines(grid, style.width)]


class LmSummary(RegressionSummary):
    """The summary of a least-squares fit."""

    _fit: LeastSquares
    _fields = (
        *RegressionSummary._fields,
        "residuals",
        "sigma",
        "r_squared",
        "adj_r_squared",
        "fstatistic",
    )

    def __init__(self, fit: LeastSquares, correlation: bool, vcov: Any = None) -> None:
        super().__init__(fit, correlation, vcov=vcov)
        if fit.dispersion < 1e-30 * (fit.solution.effects @ fit.solution.effects) / fit.n:
            warn("essentially perfect fit: summary may be unreliable")
        if vcov is not None and self._explained.f_df:
            self._explained = self._with_wald_test(self._explained)

    @cached_property
    def _explained(self) -> ExplainedVariance:
        """R-squared and the F test, which a loop that wants only the coefficients never reads."""
        return self._fit.explained_variance()

    def _with_wald_test(self, explained: ExplainedVariance) -> ExplainedVariance:
        """The same, with an overall F test that uses the covariance of the table."""
        slopes = np.arange(self._fit.rank - explained.f_df, self._fit.rank)
        f_statistic = joint_statistic(self._fit, self._estimates, slopes) / explained.f_df
        p_value = float(f_tail(f_statistic, explained.f_df, self._fit.df_residual))
        return replace(explained, f_statistic=f_statistic, p_value=p_value)

    def _around(self, style: Style) -> tuple[list[str], list[str]]:
        model, explained = self._fit, self._explained
        digits = style.fewer(3)
        sigma = format_significant(self.sigma, digits, style)
        foot = ["", f"Residual standard error: {sigma} on {model.df_residual} degrees of freedom"]
        foot += deleted_rows(model.frame.rows)
        if explained.f_statistic is not None:
            p_value = format_p_values([explained.p_value], digits)[0]
            test_name = "Wald F-statistic" if self._notes else "F-statistic"
            f_statistic = format_c(explained.f_statistic, digits)
            foot += [
                f"Multiple R-squared:  {format_c(explained.r_squared, digits)},\t"
                f"Adjusted R-squared:  {format_c(explained.adj_r_squared, digits)} ",
                f"{test_name}: {f_statistic} on {explained.f_df} and "
                f"{model.df_residual} DF,  p-value: {p_value}",
            ]
        return [*super()._around(style)[0], "", *_residual_lines(model, style)], foot

    @property
    def residuals(self) -> Vector:
        """The residuals, times the square roots of any weights."""
        return vector(self._fit.residuals_of("pearson"), self._fit.frame.rows.labels)

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return sigma(self._fit)

    @property
    def r_squared(self) -> float:
        """The share of the total sum of squares that the model accounts for."""
        return self._explained.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R-squared, adjusted for the degrees of freedom."""
        return self._explained.adj_r_squared

    @property
    def fstatistic(self) -> Vector | Any:
        """The overall F statistic and its degrees of freedom; None without a predictor."""
        explained = self._explained
        if explained.f_statistic is None:
            return None
        values = np.array([explained.f_statistic, explained.f_df, self._fit.df_residual])
        return vector(values, ["value", "numdf", "dendf"])

    @property
    def resid(self) -> Vector:
        """Short for `residuals`."""
        return self.residuals

    def get_resid(self, type: None = None) -> Vector:
        """The field `residuals`."""
        return self.residuals


def summary_lm(object: LeastSquares, correlation: bool = False) -> LmSummary:
    """The regression summary of a fit, even one from `aov`.

    Args:
        object: A fit from `lm` or `aov`.
        correlation: Add the correlations of the estimates.

    Returns:
        The summary.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> coef(summary_lm(fit))
                    Estimate Std. Error   t value     Pr(>|t|)
        (Intercept)    5.032  0.1971284 25.526514 1.936575e-20
        grouptrt1     -0.371  0.2787816 -1.330791 1.943879e-01
        grouptrt2      0.494  0.2787816  1.771996 8.768168e-02
    """
    return LmSummary(require(object, LeastSquares, "summary_lm"), correlation)


class Lm(Fit, LeastSquares):
    """What `lm` returns."""

    kind = "lm"
    cluster_correction = "HC1"
    _fields = REGRESSION_FIELDS

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            return partitioned_kind(cls).from_request(request, scope, strict)
        return Mlm.or_single(cls, request, scope, strict)

    def summary(self, correlation: bool = False, *, vcov: Any = None) -> LmSummary:
        """The coefficient table and the fit statistics."""
        return LmSummary(self, correlation, vcov)


def lm(
    formula: str | LeastSquares,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Lm:
    """Fit a linear model by least squares.

    Give the fit to `summary` for its coefficients and tests, to `plot` to check it, and to
    `predict` for new rows. Text and categories are taken as factors. Rows with a missing value are
    left out.

    Args:
        formula: The model in R's notation, as a string: `"y ~ x + group"`.
        data: The table that holds the variables: a pandas, Polars, Arrow or Dask table, or a dict
            of columns. A name that it lacks is looked for among your own variables.
        subset: The rows to use. Give a condition in a string, such as `"age > 18"`; or a boolean
            mask, an Index of labels, or a slice.
        weights: For weighted least squares: a column's name, an expression such as `"1/x"`, or a
            vector.
        na_action: What to do with incomplete rows. "na.omit", the default, leaves them out.
            "na.exclude" also gives them NA as their residuals and fitted values. "na.fail" stops
            with an error.
        contrasts: How to code some factors, as a dict such as `{"group": "contr.sum"}`. A matrix
            may stand in place of the name.
        offset: A term whose coefficient is fixed at 1, given in the same ways as `weights`.
        tol: A column gets no estimate if the earlier columns explain all but this share of its
            length. The default is 1e-7.
        env: A dict of your own functions, and of any other values, for the formula to use.

    Returns:
        The fit. With several responses, as in `cbind(y1, y2) ~ x`, it is an `Mlm`.

    Example:
        >>> cars = data("cars")
        >>> lm("dist ~ speed", cars)
        Call:
        lm(formula = dist ~ speed, data = cars)
        Coefficients:
        (Intercept)        speed
            -17.579        3.932
    """
    caller = Caller(lm)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "tol": tol, "env": env}
    if isinstance(formula, Model):
        return Lm.renamed(formula, [data, *given.values()], caller)
    return Lm.from_request(*new_request("lm", formula, data, given, caller))
