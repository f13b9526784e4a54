"""The summary of a fit from `ivreg`."""

from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arrays import quantiles
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_c, format_number
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.headings import call_lines
from lmfit_r.core.least_squares_fit import QUARTILES
from lmfit_r.listings.coefficient_table import coefficient_grid, format_p_values, statistics_grid
from lmfit_r.listings.layout import Listing, Section, grid_lines
from lmfit_r.listings.vectors import Style, vector_grid
from lmfit_r.models.instrumental.diagnostics import instrument_tests
from lmfit_r.models.instrumental.model import TwoStageModel
from lmfit_r.models.summary import QUARTILE_NAMES, Summary, format_significant
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.verbs.robust.given import estimates_with


class IvregSummary(Summary):
    """The summary of a fit from `ivreg`."""

    _fit: TwoStageModel
    _fields = ("coefficients", "diagnostics", "sigma", "r_squared", "adj_r_squared", "waldtest")

    def __init__(self, fit: TwoStageModel, vcov: Any, df: float | None, diagnostics: bool) -> None:
        estimates = estimates_with(fit, vcov)
        if df is not None:
            if not df >= 0:
                raise LmfitError(f"`df` must be a positive number, not {df!r}")
            estimates = replace(estimates, df=df or np.inf)  # As in R, 0 also asks for z tests.
        super().__init__(fit, False, estimates)
        self._diagnostics = instrument_tests(fit, vcov) if diagnostics else None

    @property
    def diagnostics(self) -> Table | Any:
        """The tests of the instruments, or None if they weren't asked for."""
        return None if self._diagnostics is None else table(self._diagnostics)

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._fit.sigma

    @property
    def r_squared(self) -> float:
        """One less the share of the response's variation that is left. It can be negative."""
        fit = self._fit
        return 1 - fit.rss / fit.total_squares(fit.target, centred=fit.design.terms.intercept)

    @property
    def adj_r_squared(self) -> float:
        """R-squared, adjusted for the degrees of freedom."""
        fit = self._fit
        rows = fit.n - fit.design.terms.intercept
        return 1 - (1 - self.r_squared) * float(np.divide(rows, fit.df_residual))

    @property
    def waldtest(self) -> Vector:
        """The test of all coefficients but the intercept: its statistic, p-value and two df."""
        return vector(np.array(self._wald_test()), range(4), named=False)

    def _wald_test(self) -> list[float]:
        estimates, first = self._estimates, int(self._fit.design.terms.intercept)
        count, df = len(estimates.values) - first, estimates.df
        if not count or not df:
            return [NA, NA, count, df]
        statistic = wald_statistic(estimates.values[first:], estimates.covariance[first:, first:])
        if df == np.inf:
            return [statistic, float(chisq_tail(statistic, count)), count, df]
        return [statistic / count, float(f_tail(statistic / count, count, df)), count, df]

    def _head(self, style: Style) -> list[str]:
        fit, digits = self._fit, style.fewer(3)
        residuals = fit.residuals_of("pearson")
        if len(residuals) > 5:
            quartiles = quantiles(residuals, QUARTILES).tolist()
            grid = vector_grid(QUARTILE_NAMES, quartiles, digits)
        else:
            grid = vector_grid(fit.frame.rows.labels, residuals.tolist(), digits)
        lines = ["", "Call:", *call_lines(fit.request), "", "Residuals:"]
        return [*lines, *grid_lines(grid, style.width), "", "Coefficients:"]

    def _foot(self, style: Style) -> list[str]:
        digits = style.fewer(3)
        statistic, p_value, count, df = self._wald_test()
        sigma = format_significant(self.sigma, digits, style)
        degrees = f"{count}" if df == np.inf else f"{count} and {format_number(df)}"
        return [
            "",
            f"Residual standard error: {sigma} on {format_number(df)} degrees of freedom",
            f"Multiple R-Squared: {format_c(self.r_squared, digits)},\t"
            f"Adjusted R-squared: {format_c(self.adj_r_squared, digits)} ",
            f"Wald test: {format_c(statistic, digits)} on {degrees} DF,  "
            f"p-value: {format_p_values([p_value], digits)[0]} ",
            "",
        ]

    def _listing(self, style: Style) -> Listing:
        digits = style.fewer(3)
        grid, legend = coefficient_grid(self._table, digits, style)
        coefficients = Section(self._head(style), grid, caption="Coefficients")
        if self._diagnostics is None:
            return [replace(coefficients, foot=[*legend, *self._foot(style)])]
        # The printer knows p-values by R's usual heading, which this table doesn't have.
        tests = self._diagnostics
        renamed = Labelled(tests.rows, [*tests.columns[:3], "Pr(>F)"], tests.values)
        grid, legend = statistics_grid(renamed, digits, style, estimates=False, statistics=[2])
        grid = replace(grid, headers=[*tests.columns, *grid.headers[4:]])
        foot = [*legend, *self._foot(style)]
        return [coefficients, Section(["", "Diagnostic tests:"], grid, foot, "Diagnostic tests")]
