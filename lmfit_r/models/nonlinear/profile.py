"""Profile limits for the parameters of a curve (Bates and Watts, 1988, section 6.1).

A limit is the value of one parameter at which the best fit of the others has a t statistic equal to
the critical value. R reads it off a spline through a few refits; we solve for it.
"""

from math import sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates
from lmfit_r.solver.nonlinear import CurveProblem, Ending, gauss_newton

_MOST_REFITS = 60
_MOST_ITERATIONS = 50
_FARTHEST = 1e4  # In standard errors. A profile that is still too low there has levelled off.
# The sum of squares is level at its minimum, so its error is the square of this.
_REFIT_TOLERANCE = 1e-5
_STATISTIC_TOLERANCE = 1e-6


class Profile:
    """The t statistic as one parameter moves from its estimate, down (`sign` -1) or up (1)."""

    def __init__(
        self, problem: CurveProblem, estimates: Estimates, rss: float, position: int, sign: int
    ) -> None:
        self.problem = problem
        self.estimates = estimates
        self.rss = rss
        self.position = position
        # One standard error in this parameter, and what the others would do in a linear model.
        covariances = estimates.covariance[position]
        self.direction = sign * covariances / sqrt(covariances[position])

    def _refit(self, guess: Array) -> tuple[Array, float] | None:
        """The best fit with this parameter as in `guess`, and its statistic; None on failure."""
        held = self.problem.holding(self.position, guess[self.position], len(guess))
        assert held.bounds is not None
        fit = gauss_newton(held, guess.clip(*held.bounds), _MOST_ITERATIONS, _REFIT_TOLERANCE)
        if fit.ending is not Ending.CONVERGED:
            return None
        rise = (fit.rss - self.rss) / self.estimates.scale
        if rise < -1e-3:
            raise ModelError(
                "profiling found a better fit, so this one is only a local minimum. Fit again with "
                f"`start={dict(zip(self.estimates.names, fit.parameters.round(4).tolist()))}`"
            )
        return fit.parameters, sqrt(max(rise, 0))

    def _room(self) -> float:
        """How many standard errors the parameter can move before it meets a bound."""
        if self.problem.bounds is None:
            return _FARTHEST
        step = self.direction[self.position]
        lower, upper = self.problem.bounds
        bound = (upper if step > 0 else lower)[self.position]
        return min((bound - self.estimates.values[self.position]) / step, _FARTHEST)

    @np.errstate(all="ignore")
    def limit(self, critical: float) -> float:
        """The value at which the statistic is `critical`; NA if it never gets there.

        It takes secant steps, each refit starting on the line through the last two. They are kept
        short, since a long one can jump over a pole onto another branch of the curve.
        """
        parameters, direction = self.estimates.values, self.direction
        distance, statistic = 0.0, 0.0
        room, step = self._room(), min(critical, 1.0)
        for _ in range(_MOST_REFITS):
            step = min(step, room - distance)
            if not step:
                break
            found = self._refit(parameters + step * direction)
            slope = np.nan if found is None else (found[1] - statistic) / step
            if found is None or not 0 < slope < np.inf or abs(found[1] - statistic) > 2 * critical:
                step /= 4
                continue
            direction = (found[0] - parameters) / step
            parameters, statistic = found
            distance += step
            step = (critical - statistic) / slope
            if abs(critical - statistic) < _STATISTIC_TOLERANCE:
                return float(parameters[self.position] + step * direction[self.position])
            step = min(step, 2 * distance)
        return NA
