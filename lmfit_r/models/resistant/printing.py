"""How a fit from `rlm` and its summary print."""

from lmfit_r.base.arrays import quantiles
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_numbers, rounded
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.core.least_squares_fit import QUARTILES
from lmfit_r.listings.layout import Grid, Listing, Section, grid_lines
from lmfit_r.listings.vectors import Style, vector_grid
from lmfit_r.models.resistant.model import ResistantModel
from lmfit_r.models.summary import QUARTILE_NAMES, Summary, correlation_section, format_significant


def fit_listing(fit: ResistantModel, style: Style) -> Listing:
    """The call, how the iterations ended, the estimates and the scale."""
    iterations = fit.estimate.iterations
    ending = f"Converged in {iterations} iterations"
    if not fit.converged:
        ending = f"Ran {iterations} iterations without convergence"
    head = ["Call:", *call_lines(fit.request), ending, "", "Coefficients:"]
    grid = vector_grid(fit.design.names, fit.estimate.coefficients.tolist(), style.fewer(0))
    foot = [
        "",
        f"Degrees of freedom: {fit.n} total; {fit.df_residual} residual",
        *deleted_rows(fit.frame.rows),
        f"Scale estimate: {format_significant(fit.s, 3, style)} ",
    ]
    return [Section(head, grid, foot, caption="Coefficients")]


class RlmSummary(Summary):
    """The summary of a fit from `rlm`."""

    _fit: ResistantModel
    _fields = ("coefficients", "correlation", "sigma")

    def __init__(self, fit: ResistantModel, correlation: bool) -> None:
        super().__init__(fit, correlation)
        numbers = self._table.values[:, :3]
        self._table = Labelled(self._table.rows, ["Value", "Std. Error", "t value"], numbers)

    @property
    def sigma(self) -> float:
        """The robust estimate of the errors' standard deviation."""
        return self._fit.s

    def _residual_grid(self, digits: int) -> Grid:
        """The quartiles of the residuals; or, with five degrees of freedom or fewer, all."""
        fit, residuals = self._fit, self._fit.estimate.residuals
        if fit.df_residual > 5:
            return vector_grid(QUARTILE_NAMES, quantiles(residuals, QUARTILES).tolist(), digits)
        return vector_grid(fit.frame.rows.labels, residuals.tolist(), digits)

    def _coefficient_grid(self, digits: int) -> Grid:
        """MASS rounds the whole table to a number of decimals, and sets it to the left."""
        names, count = list(self._table.rows), len(self._table.rows)
        cells = format_numbers(rounded(self._table.values.T.ravel().tolist(), digits), 7)
        columns = [cells[first : first + count] for first in range(0, len(cells), count)]
        return Grid(names, self._table.columns, columns, left=True)

    def _decimals(self, most: int) -> int:
        """The decimals of the correlations. MASS leaves off the zeros with which all end."""
        values = [] if self._correlation is None else self._correlation.ravel().tolist()
        shown = rounded(values, most)
        return next(count for count in range(most + 1) if rounded(values, count) == shown)

    def _listing(self, style: Style) -> Listing:
        fit, digits = self._fit, style.fewer(3)
        residuals = grid_lines(self._residual_grid(digits), style.width)
        head = ["", *call_lines(fit.request, "Call: "), "Residuals:", *residuals]
        sigma = format_significant(fit.s, digits, style)
        foot = ["", f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"]
        foot += deleted_rows(fit.frame.rows)
        grid = self._coefficient_grid(digits)
        return [
            Section([*head, "", "Coefficients:"], grid, foot, caption="Coefficients"),
            *correlation_section(
                fit.design.names, self._correlation, decimals=self._decimals(digits)
            ),
        ]
