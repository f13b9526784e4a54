"""M-estimation by iteratively reweighted least squares (Huber, 1981, chapter 7)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import erf, exp, pi, sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution, solve

RANK_TOLERANCE = 1e-7
# The median size of a standard normal, and its reciprocal. MASS rounds each in its own way, and its
# printed digits depend on that.
_NORMAL_MEDIAN_SIZE, _MAD_FACTOR = 0.6745, 1.4826


@dataclass(frozen=True)
class ReweightingRule:
    """How the rows are reweighted, and when to stop."""

    psi: Callable[..., Array]
    huber_scale: float | None  # The constant of Huber's proposal 2, or None to use the MAD.
    most_iterations: int
    tolerance: float


@dataclass(frozen=True, eq=False)
class MEstimate:
    """The end of the iterations. The residuals are times the roots of any prior weights."""

    coefficients: Array
    residuals: Array
    weights: Array
    scale: float
    iterations: int
    converged: bool


def _median_size(residuals: Array) -> float:
    """The median absolute residual. `np.median` would take longer than a small fit's solve."""
    sizes, count = np.abs(residuals), len(residuals)
    sizes.partition(count // 2)
    upper = sizes[count // 2]
    return float(upper if count % 2 else (upper + sizes[: count // 2].max()) / 2)


def _huber_scale(residuals: Array, scale: float, k: float, df: int) -> float:
    """One step toward Huber's proposal 2: the spread of the residuals when clipped at `k`."""
    inside = erf(k / sqrt(2))
    normal_value = inside + k**2 * (1 - inside) - 2 * k * exp(-(k**2) / 2) / sqrt(2 * pi)
    return sqrt(np.minimum(residuals**2, (k * scale) ** 2).sum() / (df * normal_value))


def m_estimate(
    matrix: ModelMatrix,
    y: Array,
    prior_weights: Array | None,
    start: Solution,
    rule: ReweightingRule,
) -> MEstimate:
    """Reweight from a least-squares start until the residuals stop changing, by MASS's rule."""
    root_weights = None if prior_weights is None else np.sqrt(prior_weights)

    def residuals_at(coefficients: Array) -> Array:
        residuals = y - matrix.times(coefficients)
        return residuals if root_weights is None else residuals * root_weights

    coefficients, weights = start.estimates, np.ones(len(y))
    residuals = residuals_at(coefficients)
    scale = _MAD_FACTOR * _median_size(residuals)
    for iteration in range(1, rule.most_iterations + 1):
        if rule.huber_scale is None:
            scale = _median_size(residuals) / _NORMAL_MEDIAN_SIZE
        else:
            scale = _huber_scale(residuals, scale, rule.huber_scale, len(y) - matrix.width)
        if not scale:  # Most rows are fitted exactly, and the rest can't move the fit.
            return MEstimate(coefficients, residuals, weights, scale, iteration - 1, True)
        weights = rule.psi(residuals / scale)
        combined = weights if prior_weights is None else weights * prior_weights
        solution = solve(root_of(matrix, y, combined, RANK_TOLERANCE), RANK_TOLERANCE)
        if solution.rank < matrix.width:
            raise ModelError(
                "every row that bears on some coefficient got a weight of zero; use `psi_huber`"
            )
        previous, coefficients = residuals, solution.estimates
        residuals = residuals_at(coefficients)
        change = residuals - previous
        if change @ change <= rule.tolerance**2 * (previous @ previous):
            return MEstimate(coefficients, residuals, weights, scale, iteration, True)
    return MEstimate(coefficients, residuals, weights, scale, rule.most_iterations, False)


@np.errstate(all="ignore")
def effective_variance(estimate: MEstimate, psi: Callable[..., Array]) -> float:
    """What multiplies the inverse of X'X in the covariance, with Huber's small-sample factor."""
    count, width = len(estimate.residuals), len(estimate.coefficients)
    scaled = estimate.residuals / estimate.scale
    clipped = estimate.residuals * psi(scaled)
    slopes = psi(scaled, deriv=1)
    mean_slope = slopes.mean()
    correction = 1 + width * slopes.var(ddof=1) / (count * mean_slope**2)
    return float(clipped @ clipped / (count - width) * (correction / mean_slope) ** 2)
