"""What the summaries of all fits share."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, rounded
from lmfit_r.core.abilities import HasEstimates, HasFrame, HasIndependentRows
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.headings import Expression, call_lines
from lmfit_r.listings.coefficient_table import coefficient_grid
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.pandas_types import Table, Vector, square, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.verbs.extractors import covariance_table
from lmfit_r.verbs.robust.given import covariance_note, estimates_with
from lmfit_r.verbs.tidy import glance, tidy_coefficients

QUARTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")


def format_significant(value: float, digits: int, style: Style) -> str:
    """A number to `digits` significant digits, as R's `format(signif(x))` writes it."""
    if isfinite(value):
        value = float(f"{value:.{digits - 1}e}")
    return format_number(value, style.digits)


def correlation_section(
    names: Sequence[str], values: Array | None, of: str = "Coefficients", decimals: int = 2
) -> Listing:
    """The lower triangle of the estimates' correlations, if there are any to show."""
    if values is None or len(names) < 2:
        return []
    size = len(names)
    # Adding zero turns -0.00 into 0.00.
    shown = np.reshape(rounded(values.ravel().tolist(), decimals), (size, size)) + 0.0
    width = decimals + (3 if (shown < 0).any() else 2)
    columns = [
        [
            f"{shown[row, column]:{width}.{decimals}f}" if row > column else ""
            for row in range(1, size)
        ]
        for column in range(size - 1)
    ]
    grid = Grid(names[1:], names[:-1], columns, left=True)
    return [Section(["", f"Correlation of {of}:"], grid)]


def _coefficient_section(
    estimates: Estimates, table: Labelled, style: Style, head: list[str], foot: list[str]
) -> Section:
    """The coefficient table, with a row of NA for each aliased column."""
    if not estimates.names:
        return Section([*head, "", "No Coefficients"], None, foot, caption="No Coefficients")
    title = "Coefficients:"
    aliased = len(estimates.names) - len(estimates.kept)
    if aliased:
        title += f" ({aliased} not defined because of singularities)"
        table = Labelled(estimates.names, table.columns, estimates.padded(table.values))
    grid, legend = coefficient_grid(table, style.fewer(3), style)
    return Section([*head, "", title], grid, [*legend, *foot], caption=title.removesuffix(":"))


class Summary(Printed, Fields):
    """The coefficient table of a fit."""

    _fields: ClassVar[Sequence[str]] = ("coefficients", "aliased", "correlation")

    def __init__(
        self,
        fit: HasEstimates,
        correlation: bool,
        estimates: Estimates | None = None,
        vcov: Any = None,
    ) -> None:
        self._fit = fit
        self._estimates = estimates or estimates_with(fit, vcov)
        self._notes = [] if vcov is None else [covariance_note(vcov)]
        self._table = self._estimates.pointwise().tests(self._estimates.kept_names)
        self._correlation = self._estimates.correlation if correlation else None

    def _around(self, style: Style) -> tuple[list[str], list[str]]:
        """The lines above and below the table."""
        if not isinstance(self._fit, HasFrame):
            return [], []
        return ["", "Call:", *call_lines(self._fit.request)], []

    def _listing(self, style: Style) -> Listing:
        head, foot = self._around(style)
        main = _coefficient_section(self._estimates, self._table, style, head, self._notes + foot)
        names = list(self._table.rows)
        *others, last = main, *correlation_section(names, self._correlation)
        return [*others, replace(last, foot=[*last.foot, ""])]

    @property
    def coefficients(self) -> Table:
        """Estimate, standard error, statistic and p-value of each coefficient not aliased."""
        return table(self._table)

    @property
    def coef(self) -> Table:
        """Short for `coefficients`."""
        return self.coefficients

    @property
    def aliased(self) -> pd.Series:
        """Whether each coefficient is aliased."""
        names, kept = self._estimates.names, self._estimates.kept
        return pd.Series(~np.isin(np.arange(len(names)), kept), list(names))

    @property
    def correlation(self) -> Table | None:
        """The correlations of the estimates, if they were asked for."""
        values = self._correlation
        return None if values is None else square(self._estimates.kept_names, values)

    def get_coef(self, complete: bool | None = None) -> Table:
        """The coefficient table."""
        return self.coefficients

    def vcov(self, complete: bool | None = None) -> Table:
        """The covariance behind the table."""
        return covariance_table(self._estimates, complete is None or complete)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient. With a given dispersion or `vcov`, the limits are Wald's."""
        check_level(conf_level, "conf_level")
        estimates = self._estimates
        if not conf_int:
            limits = None
        elif estimates is self._fit.estimates:
            limits = estimates.padded(self._fit.confidence_limits(conf_level))
        else:
            limits = estimates.padded(estimates.pointwise().limits(conf_level))
        tests = estimates.padded(self._table.values)
        return tidy_coefficients(estimates.names, tests, limits, exponentiate)

    def glance(self) -> pd.DataFrame:
        """One row of statistics for the whole fit."""
        return glance(self._fit)


class RegressionSummary(Summary):
    """The summary of a fit that ends in a least-squares problem."""

    _fit: HasIndependentRows
    _fields: ClassVar[Sequence[str]] = (*Summary._fields, "call", "df", "cov_unscaled")

    @property
    def call(self) -> Expression:
        """The call of the fit."""
        return self._fit.call

    @property
    def df(self) -> Vector:
        """The rank, the residual degrees of freedom and the number of columns."""
        fit = self._fit
        return vector(np.array([fit.rank, fit.df_residual, fit.matrix.width]), range(3), False)

    @property
    def cov_unscaled(self) -> Table:
        """The inverse of X'WX."""
        return square(self._estimates.kept_names, self._fit.solution.unscaled_covariance)
