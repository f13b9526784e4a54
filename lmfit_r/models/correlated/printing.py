"""How a fit from `gls` and its summary print."""

from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.abbreviation import abbreviate
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers, rounded
from lmfit_r.core.least_squares_fit import QUARTILES
from lmfit_r.language.deparse import deparse, deparse_lines
from lmfit_r.listings.layout import Grid, Listing, Section, grid_lines
from lmfit_r.listings.vectors import Style, vector_grid, zap_small
from lmfit_r.models.correlated.model import GlsModel
from lmfit_r.models.summary import Summary
from lmfit_r.results.pandas_types import Table


def number_cells(values: Array, style: Style) -> list[str]:
    """A column of one of nlme's tables, which keep the digits of their largest number."""
    return format_numbers(zap_small(values.tolist(), style.digits), style.fewer(0))


def p_value_cells(values: Array, style: Style) -> list[str]:
    """nlme's p-values, which have at most four decimals."""
    return format_numbers(rounded(values.tolist(), 4), style.digits)


def _heading(fit: GlsModel) -> list[str]:
    method = "REML" if fit.method == "REML" else "maximum likelihood"
    words = fit.request.words
    lines = [
        f"Generalized least squares fit by {method}",
        f"  Model: {' '.join(deparse_lines(words['formula']))} ",
        f"  Data: {' '.join(deparse_lines(words['data'])) if 'data' in words else 'NULL'} ",
    ]
    if "subset" in words:
        lines.append(f"  Subset: {deparse(words['subset'])} ")
    return lines


def _structure_sections(fit: GlsModel, style: Style) -> Listing:
    """The formula and the estimates of each structure."""
    sections = []
    correlation, variance = fit.correlation, fit.variance
    if correlation is not None:
        title = f"Correlation Structure: {correlation.title}"
        formula = f" Formula: {deparse(correlation.structure.form.written)} "
        value = float(correlation.correlation_at(fit.best.correlation_parameter))
        grid = vector_grid([correlation.parameter_name], [value], style.fewer(0))
        sections.append(Section([title, formula, " Parameter estimate(s):"], grid, caption=title))
    if variance is not None:
        formula = f" Formula: {deparse(variance.structure.form.written)} "
        head = ["Variance function:", f" Structure: {variance.title}", formula]
        if variance.structure.function == "varFixed":
            return [*sections, Section(head)]
        values = variance.as_shown(variance.coefficients(fit.best.variance_parameters))
        grid = vector_grid(variance.names, values.tolist(), style.fewer(0))
        sections.append(Section([*head, " Parameter estimates:"], grid, caption=variance.title))
    return sections


def _sigma_line(fit: GlsModel, style: Style) -> str:
    return f"Residual standard error: {format_number(fit.sigma, style.digits)} "


def _df_line(fit: GlsModel) -> str:
    return f"Degrees of freedom: {fit.n} total; {fit.df_residual} residual"


def fit_listing(fit: GlsModel, style: Style) -> Listing:
    """The model, its likelihood, the coefficients and the structures."""
    name = "Log-restricted-likelihood" if fit.method == "REML" else "Log-likelihood"
    likelihood = f"  {name}: {format_number(fit.log_likelihood[0], style.digits)}"
    grid = vector_grid(fit.design.names, fit.estimates.values.tolist(), style.fewer(0))
    return [
        Section([*_heading(fit), likelihood, "", "Coefficients:"], grid, [""], "Coefficients"),
        *_structure_sections(fit, style),
        Section([_df_line(fit), _sigma_line(fit, style)]),
    ]


class GlsSummary(Summary):
    """The summary of a fit from `gls`."""

    _fit: GlsModel
    _fields = ("coefficients", "tTable", "correlation", "sigma", "AIC", "BIC", "logLik")

    def __init__(self, fit: GlsModel, vcov: Any = None) -> None:
        super().__init__(fit, correlation=True, vcov=vcov)
        columns = ["Value", "Std.Error", "t-value", "p-value"]
        self._table = Labelled(self._table.rows, columns, self._table.values)
        statistics = fit.fit_statistics()
        self.sigma = fit.sigma
        self.AIC = statistics["AIC"]
        self.BIC = statistics["BIC"]
        self.logLik = statistics["logLik"]

    @property
    def tTable(self) -> Table:
        """nlme's name for `coefficients`."""
        return self.coefficients

    def _criteria_lines(self, style: Style) -> list[str]:
        criteria = (self.AIC, self.BIC, self.logLik)
        cells = [[format_number(value, style.fewer(0))] for value in criteria]
        return grid_lines(Grid([" "], ["AIC", "BIC", "logLik"], cells), style.width)

    def _coefficient_section(self, style: Style) -> Section:
        *numbers, p_values = self._table.values.T
        cells = [number_cells(column, style) for column in numbers]
        cells.append(p_value_cells(p_values, style))
        grid = Grid(list(self._table.rows), self._table.columns, cells)
        return Section(["", "Coefficients:"], grid, self._notes, "Coefficients")

    def _correlation_sections(self, style: Style) -> Listing:
        """The lower triangle of the coefficients' correlations, if there are several."""
        names = list(self._table.rows)
        if len(names) < 2:
            return []
        rows, columns = np.tril_indices(len(names), -1)
        values = rounded(self._estimates.correlation[rows, columns].tolist(), 3)
        cells = [[""] * (len(names) - 1) for _ in names[1:]]
        for row, column, cell in zip(rows, columns, format_numbers(values, style.digits)):
            cells[column][row - 1] = cell
        grid = Grid(names[1:], abbreviate(names, 6)[:-1], cells, left=True)
        return [Section(["", " Correlation: "], grid, caption="Correlation")]

    def _listing(self, style: Style) -> Listing:
        fit = self._fit
        structures = _structure_sections(fit, style)
        if structures:
            structures[0] = replace(structures[0], head=["", *structures[0].head])
        quartiles = quantiles(fit.residuals_of("pearson"), QUARTILES).tolist()
        residuals = vector_grid(["Min", "Q1", "Med", "Q3", "Max"], quartiles, style.fewer(0))
        foot = ["", _sigma_line(fit, style), _df_line(fit)]
        return [
            Section([*_heading(fit), *self._criteria_lines(style)]),
            *structures,
            self._coefficient_section(style),
            *self._correlation_sections(style),
            Section(["", "Standardized residuals:"], residuals, foot, "Standardized residuals"),
        ]
