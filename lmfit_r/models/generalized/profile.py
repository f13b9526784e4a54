"""Profile-likelihood intervals for a generalised linear model.

R traces the signed root of the deviance on a coarse grid and reads the limits off a spline through
it. Its printed digits depend on that grid, so this uses the same one.
"""

from typing import TYPE_CHECKING

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import tails
from lmfit_r.probability.tails import t_quantile
from lmfit_r.solve.interpolation import interpolating_spline

if TYPE_CHECKING:
    from lmfit_r.models.generalized.fit import Glm

_STEPS_TO_REACH = 5
_MOST_STEPS = 9


def _trace(model: "Glm", place: int, reach: float) -> tuple[Array, Array]:
    """Values of one coefficient, and the signed root of the rise in deviance at each."""
    held, estimate = model.holding(place), model.estimates.values[place]
    stride = reach / _STEPS_TO_REACH * model.estimates.each().errors[place]
    points = [(estimate, 0.0)]
    for sign in (-1, 1):
        start = None
        for step in range(1, _MOST_STEPS + 1):
            value = estimate + sign * step * stride
            deviance, start = held(value, start)
            rise = (deviance - model.deviance) / model.dispersion
            if rise < -1e-3:
                raise ModelError("profiling found a better fit, so the model had not converged")
            points.append((value, sign * np.sqrt(max(rise, 0))))
            if abs(points[-1][1]) >= reach:
                break
    values, roots = np.array(sorted(points)).T
    return values, roots


def profile_interval(model: "Glm", place: int, level: float) -> Array:
    """The limits for the coefficient at `place` among those estimated; NA where never reached."""
    if not model.dispersion > 0:
        raise ModelError("the dispersion can't be estimated, so there is no likelihood to profile")
    df = np.inf if model.family.fixed_dispersion else model.frame.count - model.matrix.width
    values, roots = _trace(model, place, t_quantile(1 - (1 - level) / 8, df))
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    smooth = interpolating_spline(values, roots, grid)
    order = np.argsort(smooth)
    return np.interp(t_quantile(tails(level), np.inf), smooth[order], grid[order], NA, NA)
