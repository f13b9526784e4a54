"""Newton's method on a likelihood whose exact derivatives are cheap.

scipy's optimisers take several times as long on such problems, and can't tell a maximum from a
likelihood that rises for ever.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from lmfit_r.base.arrays import Array

MOST_ITERATIONS = 100
_TOLERANCE = 1e-10  # The fall in deviance that a further step promises, for rows of weight 1.
_MOST_HALVINGS = 60
_ROUNDING = 1e-13  # The relative error of a deviance.
_NEGLIGIBLE_STEP = 1e-4
# One standard error away from a true maximum, the deviance is about 1 higher.
_NO_RISE = 0.01


@dataclass(frozen=True, eq=False)
class Derivatives:
    """A deviance, with the score and the observed information of its log-likelihood."""

    deviance: float
    score: Array
    information: Array


class SmoothLikelihood(Protocol):
    """What Newton's method needs."""

    mean_weight: float

    def derivatives(self, parameters: Array) -> Derivatives:
        """The derivatives at some parameters. The deviance is infinite if they are not allowed."""


@dataclass(frozen=True, eq=False)
class Maximum:
    """Where the iterations ended."""

    parameters: Array
    deviance: float
    information: Array
    converged: bool
    is_stationary: bool  # The score is zero, whether or not the curvature shows a maximum.
    last_step: Array


def inverse_root(information: Array) -> Array:
    """A matrix `F` for which `F @ F.T` is the inverse of the information.

    Where the log-likelihood is flat or curves upward, as a Cauchy one may, the size of the
    curvature is used, so that a Newton step still goes uphill.
    """
    curvatures, directions = np.linalg.eigh(information)
    sizes = np.abs(curvatures)
    return directions / np.sqrt(np.maximum(sizes, 1e-16 * sizes.max(initial=1e-100)))


def _newton_step(point: Derivatives, free: Array | None) -> tuple[Array, bool]:
    """The step to the top of the quadratic approximation, and whether that has a top."""
    score, information = point.score, point.information
    if free is not None:
        score, information = free.T @ score, free.T @ information @ free
    if not len(score):
        return score, True
    _, step, failure = lapack.dposv(information, score)
    if failure:
        root = inverse_root(information)
        step = root @ (root.T @ score)
    return step if free is None else free @ step, not failure


@np.errstate(all="ignore")
def maximise(
    likelihood: SmoothLikelihood,
    start: Array,
    most_iterations: int = MOST_ITERATIONS,
    free: Array | None = None,
    tolerance: float = _TOLERANCE,
) -> Maximum:
    """Climb from `start`. With `free`, move only along the columns of that matrix."""
    parameters = start
    point = likelihood.derivatives(parameters)
    for _ in range(most_iterations):
        if not np.isfinite(point.deviance):
            break
        step, has_top = _newton_step(point, free)
        promised_fall = float(point.score @ step)
        if promised_fall < tolerance * likelihood.mean_weight:
            # So small a step keeps its promise, and needs no further pass over the rows.
            deviance = max(point.deviance - promised_fall, 0.0)
            return Maximum(parameters + step, deviance, point.information, has_top, True, step)
        for _ in range(_MOST_HALVINGS):
            trial = likelihood.derivatives(parameters + step)
            if trial.deviance <= point.deviance * (1 + _ROUNDING):
                break
            step = step / 2
        else:
            break
        parameters, point = parameters + step, trial
    no_step = np.zeros(len(start))
    return Maximum(parameters, point.deviance, point.information, False, False, no_step)


@np.errstate(all="ignore")
def is_separated(likelihood: SmoothLikelihood, maximum: Maximum) -> bool:
    """Whether the likelihood goes on rising for ever in the direction of the last step."""
    step = maximum.last_step
    if np.abs(step).max(initial=0) < _NEGLIGIBLE_STEP:
        return False
    std_errors_moved = np.sqrt(abs(step @ maximum.information @ step) / likelihood.mean_weight)
    far_off = likelihood.derivatives(maximum.parameters + step / max(std_errors_moved, 1e-6))
    return far_off.deviance < maximum.deviance + _NO_RISE * likelihood.mean_weight
