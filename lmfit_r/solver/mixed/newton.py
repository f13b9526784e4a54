"""Newton's method, for criteria in which a variance may end at zero.

The criteria depend on `Lambda` only through `Lambda Lambda'`, so the signs of `theta` are free and
no bounds are needed: a variance at zero is an ordinary minimum. A false one is a saddle, which the
Hessian shows. scipy's trust-region methods cost more for each step than a small model's whole fit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from lmfit_r.base.arrays import Array

_MOST_STEPS = 300
_LONGEST_STEP = 2.0
_CONVERGED = 1e-8  # The fall in the criterion that the last step may promise.
_NEARLY_CONVERGED = 1e-4  # The same, where rounding errors hide any further fall.
_FLAT = 1e-7


class Point(Protocol):
    """A criterion at one value of its parameters."""

    @property
    def value(self) -> float:
        """The criterion."""

    @property
    def gradient(self) -> Array:
        """Its first derivatives."""

    @property
    def curvature(self) -> Array:
        """Its Hessian, or an approximation."""


PointT = TypeVar("PointT", bound=Point)


@dataclass(frozen=True, eq=False)
class Minimum(Generic[PointT]):
    """Where the search ended."""

    parameters: Array
    point: PointT
    converged: bool


def _newton_step(gradient: Array, hessian: Array, scale: Array) -> tuple[Array, float]:
    """A step downhill, and the fall in the criterion that it promises."""
    curvatures, directions = np.linalg.eigh(hessian * scale * scale[:, None])
    slopes = (gradient * scale) @ directions
    moves = -slopes / np.maximum(np.abs(curvatures), _FLAT)
    promised = -(slopes @ moves) / 2
    if curvatures[0] < -10 * _FLAT and abs(moves[0]) < 0.1:
        # Near a saddle the slope is too small to lead away from it.
        moves[0] = np.copysign(0.1, moves[0])
        promised -= curvatures[0] * moves[0] ** 2 / 2
    step = directions @ moves
    longest = np.abs(step).max()
    if longest > _LONGEST_STEP:
        step *= _LONGEST_STEP / longest
    return step * scale, float(promised)


def _try_point(evaluate: Callable[[Array], PointT], parameters: Array) -> PointT | None:
    """The criterion, or None where rounding errors leave it undefined."""
    try:
        point = evaluate(parameters)
    except np.linalg.LinAlgError:
        return None
    return point if np.isfinite(point.value) else None


def _search_line(
    evaluate: Callable[[Array], PointT], start: Array, value: float, step: Array, promised: float
) -> tuple[Array, PointT] | None:
    """A multiple of the step that lowers the criterion, and the point there."""
    noise = 1e-13 * abs(value) + 1e-12
    for _ in range(3 if promised < _CONVERGED else 25):
        point = _try_point(evaluate, start + step)
        if point is not None and point.value <= value + noise:
            break
        step = step / 3
    else:
        return None
    # Far from the optimum the criterion is like a logarithm, for which Newton's steps are short.
    if promised > 1 and value - point.value > 1.2 * promised:
        for _ in range(10):
            further = _try_point(evaluate, start + 2 * step)
            if further is None or further.value >= point.value:
                break
            step, point = 2 * step, further
    return step, point


def _secant_update(hessian: Array, step: Array, gradient_change: Array) -> Array:
    """The symmetric change of rank one that makes a Hessian explain the last step."""
    miss = gradient_change - hessian @ step
    overlap = miss @ step
    if abs(overlap) <= 1e-3 * np.linalg.norm(miss) * np.linalg.norm(step):
        return np.zeros_like(hessian)
    return np.outer(miss, miss) / overlap


@np.errstate(all="ignore")
def minimise(
    evaluate: Callable[[Array], PointT], start: Array, exact_curvature: bool
) -> Minimum[PointT]:
    """Minimise a criterion. Unless its curvature is exact, the steps taken correct it."""
    parameters, point = start, evaluate(start)
    correction = np.zeros((len(start), len(start)))
    for _ in range(_MOST_STEPS):
        scale = np.maximum(np.abs(parameters), 1.0)
        step, promised = _newton_step(point.gradient, point.curvature + correction, scale)
        if promised < _CONVERGED**2:
            return Minimum(parameters, point, True)
        found = _search_line(evaluate, parameters, point.value, step, promised)
        if found is None:
            if not correction.any():
                return Minimum(parameters, point, promised < _NEARLY_CONVERGED)
            correction[:] = 0.0
            continue
        previous = point
        step, point = found
        parameters = parameters + step
        if promised < _CONVERGED:
            return Minimum(parameters, point, True)
        if previous.value - point.value < _CONVERGED**1.5 and promised < _NEARLY_CONVERGED:
            return Minimum(parameters, point, True)
        # A long step says little about the curvature at its end.
        if not exact_curvature and np.abs(step / scale).max() < 0.3:
            change = point.gradient - previous.gradient
            correction += _secant_update(point.curvature + correction, step, change)
    return Minimum(parameters, point, False)
