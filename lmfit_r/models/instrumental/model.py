"""The numbers of two-stage least squares."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError, ModelError, listed
from lmfit_r.core.abilities import HasCall, HasSandwich
from lmfit_r.design.columns import Design, build_design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.scope import Scope
from lmfit_r.models.fit import Fit
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows


class TwoStageModel(Fit, HasSandwich, HasCall):
    """A linear model with instruments.

    The first stage fits each endogenous column to the instruments. The second fits the response to
    those fitted columns, but the residuals are from the original ones.
    """

    kind = "ivreg"
    instead = "`summary(fit, diagnostics=True)` checks the instruments, and `Anova` tests the terms"
    tol = 1e-7
    term_tests = ("Chisq", "F")
    hypothesis_test = "Chisq"
    _fields = (
        "coefficients", "residuals", "fitted_values", "sigma", "df_residual", "rank", "call",
        "na_action", "terms", "model",
    )  # fmt: skip

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        self.response = numeric_response(*response_of(request, frame))
        super().__init__(request, frame, design)
        self.working_weights = self.case_weights
        instruments = build_design(request.terms.parts[0], frame.values, request.contrasts)
        self.instruments = frame.matrix(instruments)
        self.first_stages = self._first_stages(instruments.names)
        self.projected = self._project(self.first_stages)
        self.solution = self.regress(self.target, self.projected)
        self._check_identified()

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            needs_rows()
        if len(request.terms.parts) != 1:
            raise FormulaError(
                "write `y ~ predictors | instruments`, with each exogenous predictor on both sides "
                "of the one bar, as in `y ~ x + age | z + age`"
            )
        return cls(request, *prepare(request, scope, strict=False))

    @property
    def target(self) -> Array:
        """The response less any offset."""
        return self.response if self.total_offset is None else self.response - self.total_offset

    def regress(self, response: Array, matrix: ModelMatrix) -> Solution:
        """A least-squares fit with this model's weights."""
        return least_squares(matrix, response, self.case_weights, self.tol)

    def total_squares(self, values: Array, centred: bool) -> float:
        """The weighted sum of squares of some values, about their mean or about zero."""
        if centred:
            values = values - np.average(values, weights=self.case_weights)
        weighted = values if self.case_weights is None else values * self.case_weights
        return float(weighted @ values)

    def column(self, position: int) -> Array:
        """One column of the model matrix."""
        return self.matrix.select(np.array([position])).times(np.ones(1))

    def _first_stages(self, instrument_names: Collection[str]) -> dict[int, Solution]:
        """The fit of each endogenous column, by its position."""
        fits = {}
        for position, name in enumerate(self.design.names):
            if name in instrument_names:
                continue
            fit = self.regress(self.column(position), self.instruments)
            # An exogenous column may go by another name among the instruments, as `b:a` for `a:b`.
            if fit.rss > self.tol**2 * (fit.effects @ fit.effects):
                fits[position] = fit
        return fits

    def _project(self, first_stages: dict[int, Solution]) -> ModelMatrix:
        """The model matrix with each endogenous column replaced by its fitted values."""
        return self.matrix.with_replaced(
            {at: self.instruments.times(fit.coefficients) for at, fit in first_stages.items()}
        )

    def _check_identified(self) -> None:
        """Refuse too few instruments. R would drop a predictor, and so fit another model."""
        if (
            self.rank == self.matrix.width
            or self.rank == self.regress(self.target, self.matrix).rank
        ):
            return
        endogenous = listed(f"`{self.design.names[position]}`" for position in self.first_stages)
        raise ModelError(
            f"there are too few instruments for {endogenous}. Each needs one of its own, and a "
            "predictor that is exogenous must be repeated after the bar"
        )

    @cached_property
    def mu(self) -> Array:
        means = self.matrix.times(self.solution.coefficients)
        return means if self.total_offset is None else means + self.total_offset

    @cached_property
    def rss(self) -> float:
        """The weighted sum of the squared residuals."""
        residuals = self.residuals_of("pearson")
        return float(residuals @ residuals)

    @property
    def dispersion(self) -> float:
        return self.rss / self.df_residual if self.df_residual else np.nan

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return float(np.sqrt(self.dispersion))

    @cached_property
    def kept_matrix(self) -> ModelMatrix:
        """The columns of the second stage, from which the scores are made."""
        return self.projected.select(self.solution.kept)

    def leverages(self) -> Array:
        """How far each fitted value moves with its own response, for HC2 to HC5.

        As in the AER package, the weights count here only through the second stage's columns.
        """
        second_stage, projected = self.solution, self.projected
        if self.case_weights is not None:
            second_stage = least_squares(self.projected, self.target, None, self.tol)
            unweighted = {
                position: least_squares(self.instruments, self.column(position), None, self.tol)
                for position in self.first_stages
            }
            projected = self._project(unweighted)
        covariance = second_stage.padded(second_stage.unscaled_covariance, 0.0)
        hat = np.empty(self.frame.count)
        for rows, block in self.matrix.products(covariance):
            hat[rows] = np.einsum("ij,ij->i", block, projected.dense(rows)[:, second_stage.kept])
        return hat

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        """As in R, the limits are from the normal distribution, though the tests use t."""
        return replace(self.estimates.pointwise(), df=np.inf).limits(level)
