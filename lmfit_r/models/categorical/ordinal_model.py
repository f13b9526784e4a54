"""The numbers of a model of ordered categories: its slopes, its cut points and their limits."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import null_space

from lmfit_r.base.arguments import choose, float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError, LmfitError, ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates, NullSpace
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request
from lmfit_r.models.categorical.base import CategoricalModel
from lmfit_r.models.categorical.outcome import ordered_outcome
from lmfit_r.models.profiles import Refit, trace_limits
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.categorical.basis import orthonormal_basis
from lmfit_r.solver.categorical.cumulative import CumulativeLikelihood
from lmfit_r.solver.categorical.latent import LATENT_DISTRIBUTIONS, LatentDistribution
from lmfit_r.solver.categorical.newton import inverse_root, maximise
from lmfit_r.solver.exponential_families import Link, Outcome
from lmfit_r.solver.matrix import ModelMatrix

# The last Newton step is allowed for, so a profile's deviances are much more exact than this.
_PROFILE_TOLERANCE = 1e-4


class OrdinalModel(CategoricalModel):
    """The link of the chance of a category or any below is its cut point, minus the predictor."""

    kind = "polr"
    plural_name = "ordinal regression models"
    extra_arguments = ("start", "Hess", "method", "maxit")
    shows_aliased = False
    has_profile_limits = True
    offset_sign = -1.0

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        if not design.terms.intercept:
            raise FormulaError("the cut points of `polr` are its intercepts; remove `- 1` or `+ 0`")
        method = request.arguments.get("method", "logistic")
        self.method = choose("method", method, LATENT_DISTRIBUTIONS)
        self.response_factor = ordered_outcome(request, frame)
        super().__init__(request, frame, design)

    @property
    def distribution(self) -> LatentDistribution:
        """The distribution of the hidden variable's errors."""
        return LATENT_DISTRIBUTIONS[self.method]

    @property
    def link(self) -> Link:
        return self.distribution.link

    @property
    def outcome(self) -> Outcome:
        return "ordinal"

    @property
    def likelihood_name(self) -> str:
        return f"{self.method} polr"

    @property
    def row_weights(self) -> Array:
        return np.ones(self.frame.count) if self.case_weights is None else self.case_weights

    @cached_property
    def n(self) -> int:
        """As in R, the sum of the weights."""
        return self.likelihood_rows

    @property
    def wald_df(self) -> float:
        return self.df_residual

    def likelihood_on(self, matrix: ModelMatrix) -> CumulativeLikelihood:
        weights = self.row_weights
        # A row whose category was left out has no weight, so any code will do for it.
        codes = np.maximum(self.response_factor.codes, 0).astype(np.intp)
        basis = orthonormal_basis(matrix, weights)
        return CumulativeLikelihood(basis, codes, weights, self.total_offset, self.distribution)

    def _parameter_count(self) -> int:
        return self.matrix.width - 1 + len(self.cut_points)

    def _names_and_kept(self) -> tuple[Sequence[str], Array]:
        slopes = self.design.names[1:]
        cuts = len(slopes) + np.arange(len(self.cut_points))
        return [*slopes, *self.cut_points], np.concatenate([self.decomposition.kept[1:] - 1, cuts])

    def _start(self, likelihood: Any) -> Array:
        given = self.request.arguments.get("start")
        if given is None:
            return likelihood.start()
        start = float_array(given, "start").ravel()
        if len(start) != len(self.to_estimates) or not np.isfinite(start).all():
            raise LmfitError(
                f"`start` needs {len(self.to_estimates)} numbers: the coefficients, and then the "
                "cut points. It can also be left out"
            )
        parameters = np.linalg.solve(self.to_estimates, start)
        with np.errstate(all="ignore"):
            is_usable = np.isfinite(likelihood.derivatives(parameters).deviance)
        if not is_usable:
            raise ModelError("`start` gives some row no probability; leave it out")
        return parameters

    def refit(self, request: Request, frame: Frame, design: Design) -> Any:
        """The model with another design, which the call's `start` would not suit."""
        arguments = {name: value for name, value in request.arguments.items() if name != "start"}
        return type(self)(replace(request, arguments=arguments), frame, design)

    @property
    def cut_points(self) -> Sequence[str]:
        """The names of the cut points, such as `Low|Medium`."""
        return ["|".join(pair) for pair in pairwise(self.response_factor.levels)]

    @property
    def slope_count(self) -> int:
        """The number of slopes that are not aliased. They come first among the estimates."""
        return self.decomposition.rank - 1

    @property
    def coefficients(self) -> Vector:
        """The slopes. As in R, the cut points and any aliased columns are left out."""
        estimates, count = self.estimates, self.slope_count
        return vector(estimates.values[:count], estimates.kept_names[:count])

    @property
    def zeta(self) -> Vector:
        """The cut points."""
        return vector(self.estimates.values[self.slope_count :], self.cut_points)

    @property
    def lp(self) -> Vector:
        """The linear predictor of each row used, with no cut point."""
        centre = self.estimates.values[self.slope_count :].mean()
        return vector(self.eta + centre, self.frame.rows.labels)

    def design_part(self, estimates: Estimates) -> Estimates:
        """The mean of the hidden variable, which as in emmeans is 0 at the mean cut point."""
        kept = self.decomposition.kept
        rows = -self.equations.mean(axis=0)[kept]
        part = replace(estimates, null_space=None).combined(rows, self.design.names)
        unknown = None if estimates.null_space is None else NullSpace(self.decomposition)
        return replace(part, kept=kept, null_space=unknown)

    @property
    def equations(self) -> Array:
        slopes, cuts = self.matrix.width - 1, len(self.cut_points)
        equations = np.zeros((cuts, slopes + 1, slopes + cuts))
        equations[:, 1:, :slopes] = -np.eye(slopes)
        equations[:, 0, slopes:] = np.eye(cuts)
        return equations

    def probabilities(self, predictors: Array) -> Array:
        infinite = np.full((1, predictors.shape[1]), np.inf)
        edges = np.concatenate([-infinite, predictors, infinite])
        return self.distribution.between(edges[:-1], edges[1:])

    def probability_slopes(self, predictors: Array) -> Array:
        # Raising a cut point moves probability from the category above it to the one below.
        cuts = len(predictors)
        signs = np.eye(cuts + 1, cuts) - np.eye(cuts + 1, cuts, -1)
        return signs[:, :, None] * self.distribution.density(predictors)

    def _refit_holding(
        self, likelihood: CumulativeLikelihood, free: Array, place: int, value: float, start: Array
    ) -> Refit:
        """The best fit in which one slope has a given value, from parameters near to it."""
        held = self.to_estimates[place]
        # The others follow the held slope as their covariances say. If that leaves the cut points
        # out of order, the slope moves alone.
        for direction in (self._parameter_covariance @ held, held):
            moved = start + direction * (value - held @ start) / (held @ direction)
            maximum = maximise(likelihood, moved, free=free, tolerance=_PROFILE_TOLERANCE)
            # Under separation the likelihood is flat in one direction, and only rounding decides
            # the sign of its curvature there.
            if maximum.converged or (maximum.is_stationary and self.runaway is not None):
                return maximum.deviance, maximum.parameters
        raise self._cannot_profile("a fit along the profile didn't converge")

    @cached_property
    def _parameter_covariance(self) -> Array:
        root = inverse_root(self.maximum.information)
        return root @ root.T

    def _cannot_profile(self, cause: str) -> ModelError:
        return ModelError(
            f"the likelihood can't be profiled, since {cause}. For Wald intervals, use "
            '`confint_default`, or `ci_method="wald"` in a table'
        )

    def confidence_limits(self, level: float, wanted: Collection[int] | None = None) -> Array:
        """Profile limits for the slopes that are finite, and Wald limits for the cut points."""
        estimates = self.estimates
        limits = estimates.pointwise().limits(level)
        limits[: self.slope_count] = NA
        places = np.flatnonzero(~self.is_infinite[: self.slope_count])
        if wanted is not None:
            places = places[np.isin(estimates.kept[places], list(wanted))]
        if not len(places):
            return limits
        if not self.converged:
            raise self._cannot_profile("the model didn't converge")
        likelihood = self.likelihood_on(self.matrix)
        free = {place: null_space(self.to_estimates[[place]]) for place in places.tolist()}

        def refit(held: Array, values: Array, starts: list[Any]) -> list[Refit]:
            refits = []
            for place, value, start in zip(held.tolist(), values, starts):
                nearby = self.maximum.parameters if start is None else start
                refits.append(self._refit_holding(likelihood, free[place], place, value, nearby))
            return refits

        limits[places] = trace_limits(estimates.pointwise(), self.deviance, refit, places, level)
        return limits
