"""How a fitted curve and its summary print."""

from dataclasses import replace

import numpy as np

from lmfit_r.base.numbers import format_number
from lmfit_r.core.headings import deleted_rows, formula_lines
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.coefficient_table import coefficient_grid
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, vector_grid
from lmfit_r.models.nonlinear.model import NonlinearModel
from lmfit_r.models.summary import Summary, correlation_section, format_significant
from lmfit_r.results.pandas_types import Table, Vector, square, vector


def _convergence_lines(fit: NonlinearModel, digits: int) -> list[str]:
    """How the search ended. The numbers are of our own search, which goes on longer than R's."""
    search = fit.search
    tolerance = f"Achieved convergence tolerance: {format_number(search.relative_offset, digits)}"
    if not fit.converged:
        iterations = f"Number of iterations till stop: {search.iterations} "
        return ["", iterations, tolerance, f"Reason stopped: {search.ending.value}"]
    if fit.settings.has_bounds:
        # This is R's name for our rule: the next step would hardly lower the sum of squares.
        return ["", 'Algorithm "port", convergence message: relative convergence (4)']
    return ["", f"Number of iterations to convergence: {search.iterations} ", tolerance]


def fit_listing(fit: NonlinearModel, style: Style) -> Listing:
    """The formula, the estimates and the residual sum of squares."""
    digits = style.fewer(3)
    data = fit.request.words.get("data")
    head = [
        "Nonlinear regression model",
        "  model: " + " ".join(formula_lines(fit.request.terms)),
        f"   data: {'parent.frame()' if data is None else deparse(data)}",
    ]
    is_weighted = fit.case_weights is not None and np.ptp(fit.case_weights) > 0
    title = "weighted residual sum-of-squares" if is_weighted else "residual sum-of-squares"
    foot = [f" {title}: {format_number(fit.deviance, digits)}", *_convergence_lines(fit, digits)]
    grid = vector_grid(fit.parameters.names, fit.search.parameters.tolist(), digits)
    return [Section(head, grid, foot, caption="Parameters")]


class NlsSummary(Summary):
    """The summary of a fitted curve."""

    _fit: NonlinearModel
    _fields = ("coefficients", "parameters", "correlation", "sigma", "df", "cov_unscaled")

    def _listing(self, style: Style) -> Listing:
        fit, digits = self._fit, style.fewer(3)
        head = ["", *formula_lines(fit.request.terms, "Formula: "), "", "Parameters:"]
        grid, legend = coefficient_grid(self._table, digits, style)
        sigma = format_significant(self.sigma, digits, style)
        error = f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"
        *sections, last = [
            Section(head, grid, [*legend, "", error], caption="Parameters"),
            *correlation_section(fit.parameters.names, self._correlation, "Parameter Estimates"),
        ]
        foot = [*last.foot, *_convergence_lines(fit, digits), *deleted_rows(fit.frame.rows), ""]
        return [*sections, replace(last, foot=foot)]

    @property
    def parameters(self) -> Table:
        """Another of R's names for `coefficients`."""
        return self.coefficients

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return float(np.sqrt(self._fit.dispersion))

    @property
    def df(self) -> Vector:
        """The number of parameters, and the residual degrees of freedom."""
        return vector(np.array([self._fit.rank, self._fit.df_residual]), range(2), named=False)

    @property
    def cov_unscaled(self) -> Table:
        """The covariance of the estimates, over the square of `sigma`."""
        estimates = self._fit.estimates
        return square(estimates.names, estimates.covariance / self._fit.dispersion)
