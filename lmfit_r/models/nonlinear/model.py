"""The numbers of a nonlinear fit: its search, its estimates and its predictions."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasDeviance, HasEstimates, HasLikelihood
from lmfit_r.core.estimates import Estimates, Pointwise, tails
from lmfit_r.core.least_squares_fit import normal_log_likelihood
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.derivatives import DifferentiableExpression
from lmfit_r.language.parse import sides
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.models.fitted_curve import FittedCurve, check_curve_request
from lmfit_r.models.nonlinear import failures, self_starting, specification
from lmfit_r.models.nonlinear.parameters import Parameters
from lmfit_r.models.nonlinear.profile import Profile
from lmfit_r.probability.tails import t_quantile
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.nonlinear import RANK_TOLERANCE, CurveProblem, Ending, fit_curve
from lmfit_r.solver.triangle import solve
from lmfit_r.values.vectors import Value


class NonlinearModel(FittedCurve, HasEstimates, HasLikelihood, HasDeviance):
    """A curve with its least-squares parameters."""

    has_profile_limits = True
    kind = "nls"
    instead = "`plot_fit` draws the curve, and `anova` compares two fits"
    likelihood_name = "least squares"  # So that it can be tested against a linear model.
    extra_arguments = ("start", "control", "algorithm", "lower", "upper")
    hypothesis_test = "Chisq"
    residual_types = ("response", "pearson")
    default_residuals = "response"
    names_rows = names_new_rows = False
    _fields = (
        "coefficients", "residuals", "fitted_values", "df_residual", "converged", "iter", "call",
        "na_action", "model",
    )  # fmt: skip

    def __init__(self, request: Request, frame: Frame, start: Mapping[str, Any]) -> None:
        self.request = request
        self.frame = frame
        self.response = numeric_response(*response_of(request, frame))
        self.case_weights = frame.weights
        self.settings = specification.search_settings(request.arguments)
        written = sides(request.terms.formula)[1]
        self.curve = self_starting.write_out_curves(written)
        self._learnt: dict[str, dict[str, Any]] = {}  # What `mean(x)` and its kin found.
        if "start" not in request.arguments and written.function in self_starting.CURVES:
            start = dict(zip(start, self._own_start(written)))
        levels = specification.index_levels(written, frame, start)
        self.parameters = Parameters.starting_at(start, levels)
        self._fit()

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        check_curve_request(request)
        start = specification.given_start(request, scope)
        request = specification.with_curve_variables(request, scope, start)
        return cls(request, specification.curve_frame(request, scope), start)

    @np.errstate(all="ignore")
    def _own_start(self, call: Node) -> list[float]:
        """The start that a self-starting curve finds for itself."""
        argument = self_starting.curve_arguments(call)["input"]
        scope = self._scope(self.frame.values, self._learnt)
        x = DifferentiableExpression(argument, {}, scope, self.frame.count).values(np.empty(0))
        return self_starting.starting_values(call.function, x, self.response)

    def _fit(self) -> None:
        names, start = self.parameters.names, self.parameters.start
        if self.n < len(names):
            raise DataError(f"{self.n} rows are too few for a curve with {len(names)} parameters")
        problem = self._problem()
        root = failures.checked_start_root(problem, start, names, self.frame.rows)
        self.search = fit_curve(
            problem, start, root, self.settings.most_iterations, self.settings.tolerance
        )
        self.converged = self.search.ending is Ending.CONVERGED
        if not self.converged:
            failure = failures.describe_failure(self.search, start, names)
            if not self.settings.warn_only:
                raise ModelError(failure)
            warn(failure)

    def _scope(self, values: Mapping[str, Value], learnt: dict[str, dict[str, Any]]) -> Scope:
        """The fit's constants and functions, with these values of its variables."""
        memory = self.frame.memory
        inputs = dict(memory.inputs)
        for label, node in self.predictors.items():
            inputs[node.value if node.kind == "name" else label] = values[label]
        return Scope(None, {}, memory=replace(memory, inputs=inputs, states=learnt))

    @np.errstate(all="ignore")
    def _problem(self) -> CurveProblem:
        """The fit's problem. It is made anew for each use, since its functions can't be pickled."""
        scope = self._scope(self.frame.values, self._learnt)
        positions = self.parameters.positions
        expression = DifferentiableExpression(self.curve, positions, scope, self.frame.count)
        root_weights = None if self.case_weights is None else np.sqrt(self.case_weights)
        bounds = None
        if self.settings.has_bounds:
            arguments = self.request.arguments
            bounds = self.parameters.bounds(arguments.get("lower"), arguments.get("upper"))
        return CurveProblem(
            expression.linearise, expression.blocks, self.response, root_weights, bounds
        )

    def _expression_at(self, values: Mapping[str, Value], count: int) -> DifferentiableExpression:
        scope = self._scope(values, copy.deepcopy(self._learnt))
        return DifferentiableExpression(self.curve, self.parameters.positions, scope, count)

    @property
    def predictors(self) -> dict[str, Node]:
        return dict(self.request.extras.row_variables)

    @np.errstate(all="ignore")
    def means_at(self, values: Mapping[str, Value], count: int) -> Array:
        return self._expression_at(values, count).values(self.search.parameters)

    @np.errstate(all="ignore")
    def pointwise_at(self, values: Mapping[str, Value], count: int) -> Pointwise:
        """The means, with standard errors by the delta method."""
        columns = self._expression_at(values, count).linearise(self.search.parameters)
        root = self.estimates.root(np.arange(len(self.parameters.names)))
        std_errors = np.linalg.norm(columns[:, :-1] @ root, axis=1)
        return Pointwise(columns[:, -1], std_errors, self.df_residual)

    @cached_property
    def mu(self) -> Array:
        return self.means_at(self.frame.values, self.frame.count)

    def residuals_of(self, kind: str) -> Array:
        """For a curve, R's Pearson residuals are also divided by the residual standard error."""
        residuals = super().residuals_of(kind)
        return residuals / np.sqrt(self.dispersion) if kind == "pearson" else residuals

    @cached_property
    def n(self) -> int:
        weights = self.case_weights
        return self.frame.count if weights is None else int(np.count_nonzero(weights))

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.n - len(self.parameters.names)

    def get_df_residual(self) -> int:  # type: ignore[override]
        """The residual degrees of freedom."""
        return self.df_residual

    @property
    def deviance(self) -> float:
        return self.search.rss

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual if self.df_residual else np.nan

    @property
    def iter(self) -> int:
        """The number of iterations of the search."""
        return self.search.iterations

    @property
    def coefficients(self) -> Vector:
        # Not by way of `estimates`: a loop of fits should not pay for their covariances.
        return vector(self.search.parameters, self.parameters.names)

    @cached_property
    def estimates(self) -> Estimates:
        """The parameters, with the covariance of the linear model that touches the curve there."""
        names, values = self.parameters.names, self.search.parameters
        tangent = solve(self.search.root, RANK_TOLERANCE)
        if tangent.rank < len(names):  # Only at a bound, or in a fit that hasn't converged.
            return Estimates.of(names, values, np.full((len(names),) * 2, NA), self.df_residual)
        linear = Estimates.from_solution(names, tangent, self.dispersion, self.df_residual)
        return replace(linear, values=values)

    @property
    def log_likelihood(self) -> tuple[float, int]:
        weights = self.case_weights
        log_weights = 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())
        return normal_log_likelihood(self.deviance, self.n, log_weights), self.rank + 1

    def fit_statistics(self) -> dict[str, float]:
        likelihood = super().fit_statistics()
        return {
            "sigma": float(np.sqrt(self.dispersion)),
            "isConv": self.converged,
            "finTol": self.search.relative_offset,
            **{name: likelihood[name] for name in ("logLik", "AIC", "BIC")},
            "deviance": self.deviance,
            "df.residual": self.df_residual,
            "nobs": self.n,
        }

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        """Profile limits. One that the profile never reaches is NA."""
        if not self.converged or not self.estimates.pointwise().std_errors.min() > 0:
            raise ModelError("profile limits need a fit that has converged, with some scatter left")
        problem, critical = self._problem(), float(t_quantile(tails(level), self.df_residual)[1])
        limits = np.full((self.rank, 2), NA)
        for position in range(self.rank) if wanted is None else wanted:
            for side, sign in enumerate((-1, 1)):
                profile = Profile(problem, self.estimates, self.deviance, position, sign)
                limits[position, side] = profile.limit(critical)
        return limits
