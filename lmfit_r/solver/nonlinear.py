"""Nonlinear least squares, by Gauss-Newton steps with halving (Bates and Watts, 1988, chapter 2).

scipy's `least_squares` takes several times as long as R on a small problem, and stops on rules that
depend on the units. So it is kept for the starts from which plain steps fail.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from math import inf, isfinite, sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import EPSILON
from lmfit_r.solver.triangle import Solution, solve, solve_columns, triangular_factor

# The relative offset is the length of the next step, in units of the residuals' length.
TOLERANCE = 1e-8
# Rounding can hide the last gains. A search that stalls is accepted within R's own tolerance.
_TOLERANCE_IF_STALLED = 1e-5
_MOST_HALVINGS = 12
RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class CurveProblem:
    """A response, and a curve to fit to it within any bounds on the parameters."""

    # For some parameters and a block of rows: a new matrix of the derivatives, then the values.
    linearise: Callable[[Array, slice], Array]
    blocks: Sequence[slice]
    response: Array
    root_weights: Array | None = None
    bounds: tuple[Array, Array] | None = None

    def weighted_columns(self, parameters: Array, block: slice = slice(None)) -> Array:
        """The derivatives, with the residuals last, each row times the root of its weight."""
        columns = self.linearise(parameters, block)
        np.subtract(self.response[block], columns[:, -1], out=columns[:, -1])
        if self.root_weights is not None:
            columns *= self.root_weights[block, None]
        return columns

    def root(self, parameters: Array) -> Array:
        """A triangle with the cross-products of those columns, found a block of rows at a time."""
        roots = [triangular_factor(self.weighted_columns(parameters, rows)) for rows in self.blocks]
        return roots[0] if len(roots) == 1 else triangular_factor(np.vstack(roots))

    def holding(self, position: int, value: float, count: int) -> "CurveProblem":
        """The same problem, with one of its `count` parameters held at a value."""
        lower, upper = np.array(self.bounds or np.full((2, count), [[-inf], [inf]]))
        lower[position] = upper[position] = value
        return replace(self, bounds=(lower, upper))


class Ending(Enum):
    """How a search ended."""

    CONVERGED = "converged"
    SINGULAR = "singular gradient"
    STALLED = "no step lowered the sum of squares"
    OUT_OF_ITERATIONS = "too many iterations"


@dataclass(frozen=True, eq=False)
class CurveSearch:
    """Where a search ended. `root` is the triangle of the weighted derivatives and residuals."""

    parameters: Array
    root: Array
    rss: float
    iterations: int
    relative_offset: float
    ending: Ending


def _sum_of_squares(root: Array) -> float:
    """The residual sum of squares: infinite if any value or derivative was not finite."""
    residuals = root[:, -1]
    rss = float(residuals @ residuals)
    return rss if isfinite(rss) else inf


def _step(problem: CurveProblem, parameters: Array, root: Array) -> tuple[Array, Solution, bool]:
    """The Gauss-Newton step, its regression, and whether the derivatives are collinear."""
    if problem.bounds is None:
        regression = solve(root, RANK_TOLERANCE)
        return regression.coefficients, regression, regression.rank < len(parameters)
    # A parameter stays at its bound for as long as the downhill direction leads outside.
    lower, upper = problem.bounds
    downhill = root[:, -1] @ root[:, :-1]
    blocked = np.where(downhill < 0, parameters <= lower, parameters >= upper)
    free = np.flatnonzero(~blocked)
    regression = solve_columns(root, free, RANK_TOLERANCE)
    step = np.zeros(len(parameters))
    step[free] = regression.coefficients
    return step, regression, regression.rank < len(free)


def _rounding_noise(problem: CurveProblem) -> float:
    """The length that the residuals of an exact fit have from rounding alone."""
    response = problem.response
    if problem.root_weights is not None:
        response = response * problem.root_weights
    return 4 * EPSILON * sqrt(response @ response)


def _halve_until_lower(
    problem: CurveProblem, parameters: Array, step: Array, ceiling: float
) -> tuple[Array, Array, float] | None:
    """The parameters, triangle and sum of squares of the first step to come under `ceiling`."""
    for _ in range(_MOST_HALVINGS):
        trial = parameters + step
        if problem.bounds is not None:
            trial = trial.clip(*problem.bounds)
        root = problem.root(trial)
        rss = _sum_of_squares(root)
        if rss < ceiling:
            return trial, root, rss
        step = step / 2
    return None


def gauss_newton(
    problem: CurveProblem,
    start: Array,
    most_iterations: int,
    tolerance: float = TOLERANCE,
    start_root: Array | None = None,
) -> CurveSearch:
    """Take Gauss-Newton steps until the next would change nothing that matters."""
    parameters = start
    root = problem.root(start) if start_root is None else start_root
    rss = _sum_of_squares(root)
    noise = _rounding_noise(problem)
    iteration, offset = 0, inf
    ending = Ending.STALLED
    while rss < inf:
        step, regression, is_singular = _step(problem, parameters, root)
        step_length = sqrt(regression.effects @ regression.effects)
        offset = step_length / sqrt(regression.rss) if regression.rss else 0.0
        if is_singular:
            ending = Ending.SINGULAR
            break
        if step_length <= tolerance * sqrt(regression.rss) + noise:
            ending = Ending.CONVERGED
            break
        better = None
        if iteration < most_iterations:
            # The sum of squares is itself rounded, so a step needn't lower it by less than that.
            better = _halve_until_lower(problem, parameters, step, rss + noise * sqrt(rss))
        if better is None:
            if step_length <= _TOLERANCE_IF_STALLED * sqrt(regression.rss) + 1000 * noise:
                ending = Ending.CONVERGED
            elif iteration == most_iterations:
                ending = Ending.OUT_OF_ITERATIONS
            break
        parameters, root, rss = better
        iteration += 1
    return CurveSearch(parameters, root, rss, iteration, offset, ending)


def _trust_region_ends(
    problem: CurveProblem, start: Array, most_iterations: int
) -> Iterator[tuple[Array, int]]:
    """Where scipy's searches end, and their iterations. Each scaling mends some poor starts."""
    from scipy.optimize import least_squares

    lower, upper = problem.bounds or np.full((2, len(start)), [[-inf], [inf]])
    free = lower < upper

    def with_held(values: Array) -> Array:
        parameters = start.copy()
        parameters[free] = values
        return parameters

    def residuals(values: Array) -> Array:
        columns = problem.weighted_columns(with_held(values))
        # scipy retreats from residuals that aren't finite, but can't from such derivatives.
        return columns[:, -1] if np.isfinite(columns).all() else np.full(len(columns), inf)

    def jacobian(values: Array) -> Array:
        return -problem.weighted_columns(with_held(values))[:, :-1][:, free]

    for scale in ("jac", np.where(start == 0, 1, np.abs(start))[free]):
        try:
            search = least_squares(
                residuals,
                start[free],
                jacobian,
                bounds=(lower[free], upper[free]),
                x_scale=scale,
                ftol=1e-14,
                xtol=1e-14,
                gtol=None,
                max_nfev=20 * most_iterations,
            )
        except (ValueError, np.linalg.LinAlgError):  # The curve overflowed on the way.
            continue
        yield with_held(search.x), search.njev


@np.errstate(all="ignore")
def fit_curve(
    problem: CurveProblem,
    start: Array,
    start_root: Array,
    most_iterations: int,
    tolerance: float = TOLERANCE,
) -> CurveSearch:
    """The least-squares parameters; or, if no search converges, the lowest point that any found."""
    best = gauss_newton(problem, start, most_iterations, tolerance, start_root)
    if best.ending is Ending.CONVERGED:
        return best
    for end, iterations in _trust_region_ends(problem, start, most_iterations):
        fit = gauss_newton(problem, end, most_iterations)
        fit = replace(fit, iterations=fit.iterations + iterations)
        # A minimum that is worse than a point already seen is only a local one.
        if fit.ending is Ending.CONVERGED and fit.rss <= best.rss * (1 + 1e-6):
            return fit
        if fit.rss < best.rss:
            best = fit
    return best
