"""The short summary of Faraway's books."""

from dataclasses import replace
from typing import Any

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, nearest
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.listings.coefficients import coefficient_grid
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.lm import LeastSquares, summary_lm
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed


class ShortSummary(Printed):
    """What `sumary` returns: the coefficient table, and a line or two on the fit."""

    def __init__(self, summary: Any) -> None:
        self._summary = summary
        self.coefficients: Table = summary.coefficients

    def _around(self) -> tuple[list[str], list[str]]:
        own = self._summary
        rank, residual, width = map(int, own.df)
        count = rank + residual
        if hasattr(own, "r_squared"):
            note = f"Coefficients: ({width - rank} not defined because of singularities)"
            r_squared = format_number(nearest(own.r_squared, 2))
            fit = f"Residual SE = {own.sigma:.5f}, R-Squared = {r_squared}"
            return ["", note] if width > rank else [], [f"n = {count}, p = {rank}, {fit}"]
        scale = [] if own.dispersion == 1 else [f"Dispersion parameter = {own.dispersion:.5f}"]
        deviances = (
            f"Deviance = {own.deviance:.5f} Null Deviance = {own.null_deviance:.5f} "
            f"(Difference = {own.null_deviance - own.deviance:.5f}) "
        )
        return [], [*scale, f"n = {count} p = {rank}", deviances]

    def _listing(self, style: Style) -> Listing:
        own = self.coefficients
        table = Labelled(own.index, list(own.columns), own.to_numpy())
        grid, _ = coefficient_grid(table, style.fewer(2), replace(style, show_signif_stars=False))
        above, below = self._around()
        return [Section(above, grid, ["", *below])]


def sumary(object: HasIndependentRows) -> ShortSummary:
    """The faraway package's short summary.

    Args:
        object: A fit from `lm` or `glm`.

    Returns:
        A `ShortSummary`, with the table as its `coefficients`.

    Example:
        >>> sumary(lm("mpg ~ wt", data("mtcars")))
                    Estimate Std. Error t value  Pr(>|t|)
        (Intercept)  37.2851     1.8776  19.858 < 2.2e-16
        wt           -5.3445     0.5591  -9.559 1.294e-10
        n = 32, p = 2, Residual SE = 3.04588, R-Squared = 0.75
    """
    fit: Any = require(object, HasIndependentRows, "sumary")
    return ShortSummary(summary_lm(fit) if isinstance(fit, LeastSquares) else fit.summary())
