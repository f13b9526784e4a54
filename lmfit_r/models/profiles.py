"""Profile-likelihood intervals, for `glm` and `polr`.

R traces the signed root of the deviance on a coarse grid and reads the limits off a spline through
it. Its printed digits depend on that grid, so this uses the same one.
"""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Pointwise, tails
from lmfit_r.probability.tails import t_quantile
from lmfit_r.solver.interpolation import interpolating_spline

_STEPS_TO_REACH = 5  # The steps that it would take to reach the end, if the profile were straight.
_MOST_STEPS = 9

# The deviance of a fit with one coefficient held, and the state from which the next can start.
Refit = tuple[float, Any]
# It holds each coefficient in turn at its value. A start of None stands for the model's own fit.
Refitter = Callable[[Array, Array, list[Any]], list[Refit]]
# A coefficient's values, each with the signed root of the rise in deviance there.
Profile = list[tuple[float, float]]


def _trace_profiles(
    estimates: Pointwise, deviance: float, refit: Refitter, wanted: Array, reach: float
) -> list[Profile]:
    """The profile of each wanted coefficient, out to where the signed root passes `reach`."""
    profiles = {place: [(estimates.values[place], 0.0)] for place in wanted.tolist()}
    # One chain of refits goes down from each estimate, and another goes up.
    places = wanted.repeat(2)
    signs = np.tile([-1, 1], len(wanted))
    starts: list[Any] = [None] * len(places)
    for step in range(1, _MOST_STEPS + 1):
        strides = reach / _STEPS_TO_REACH * estimates.std_errors[places]
        values = estimates.values[places] + signs * step * strides
        deviances, ends = zip(*refit(places, values, starts))
        rises = np.array(deviances) - deviance
        if rises.min() < -1e-3:
            raise ModelError("profiling found a better fit, so the model had not converged")
        roots = np.sqrt(np.maximum(rises, 0))
        for place, value, root in zip(places.tolist(), values, signs * roots):
            profiles[place].append((value, root))
        going = roots < reach
        if not going.any():
            break
        places, signs = places[going], signs[going]
        starts = list(compress(ends, going))
    return list(profiles.values())


def _read_limits(profile: Profile, level: float) -> Array:
    """The two values at which a spline through a profile meets the normal quantiles."""
    values, roots = np.array(sorted(profile)).T
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    smooth = interpolating_spline(values, roots, grid)
    order = np.argsort(smooth)
    return np.interp(t_quantile(tails(level), np.inf), smooth[order], grid[order], NA, NA)


def trace_limits(
    estimates: Pointwise, deviance: float, refit: Refitter, places: Array, level: float
) -> Array:
    """The limits of the estimates at `places`; NA where never reached.

    The deviances must already be divided by any dispersion.
    """
    # R traces the profile as far as an interval that misses a quarter as often.
    reach = t_quantile(1 - (1 - level) / 8, float(np.max(estimates.df)))
    profiles = _trace_profiles(estimates, deviance, refit, places, reach)
    return np.array([_read_limits(profile, level) for profile in profiles])
