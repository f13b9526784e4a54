"""The short summary of Faraway's books."""

from dataclasses import replace

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, nearest
from lmfit_r.core.abilities import Model, require, unavailable
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.listings.coefficient_table import coefficient_grid
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.lm import summary_lm
from lmfit_r.models.summary import Summary
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed


def _linear_lines(fit: LeastSquares) -> tuple[list[str], list[str]]:
    """The lines above and below the table of a linear model."""
    above = []
    if aliased := len(fit.design.names) - fit.rank:
        above = ["", f"Coefficients: ({aliased} not defined because of singularities)"]
    r_squared = format_number(nearest(fit.explained_variance().r_squared, 2))
    statistics = f"Residual SE = {fit.dispersion**0.5:.5f}, R-Squared = {r_squared}"
    return above, [f"n = {fit.n}, p = {fit.rank}, {statistics}"]


def _deviance_lines(fit: GeneralizedLinear) -> list[str]:
    """The lines below the table of a glm."""
    lines = []
    if fit.dispersion != 1:
        lines.append(f"Dispersion parameter = {fit.dispersion:.5f}")
    lines.append(f"n = {fit.n} p = {fit.rank}")
    lines.append(
        f"Deviance = {fit.deviance:.5f} Null Deviance = {fit.null_deviance:.5f} "
        f"(Difference = {fit.null_deviance - fit.deviance:.5f}) "
    )
    return lines


class ShortSummary(Printed):
    """What `sumary` returns: the coefficient table, and a line or two on the fit."""

    def __init__(self, coefficients: Table, above: list[str], below: list[str]) -> None:
        self.coefficients = coefficients
        self._above = above
        self._below = below

    def _listing(self, style: Style) -> Listing:
        tests = self.coefficients
        table = Labelled(tests.index, list(tests.columns), tests.to_numpy())
        grid, _ = coefficient_grid(table, style.fewer(2), replace(style, show_signif_stars=False))
        return [Section(self._above, grid, ["", *self._below])]


def sumary(object: LeastSquares | GeneralizedLinear) -> ShortSummary:
    """A short summary of a fit, as in Faraway's books, whose spelling this is.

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
    if isinstance(object, LeastSquares):
        return ShortSummary(summary_lm(object).coefficients, *_linear_lines(object))
    if not isinstance(object, GeneralizedLinear):
        raise unavailable(require(object, Model, "sumary"), "sumary", "a fit from `lm` or `glm`")
    return ShortSummary(Summary(object, False).coefficients, [], _deviance_lines(object))
