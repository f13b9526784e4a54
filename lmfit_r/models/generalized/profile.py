"""Profile-likelihood intervals for a generalised linear model.

R traces the signed root of the deviance on a coarse grid and reads the limits off a spline through
it. Its printed digits depend on that grid, so this uses the same one.
"""

from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasRows
from lmfit_r.core.estimates import tails
from lmfit_r.probability.tails import t_quantile
from lmfit_r.solve.interpolation import interpolating_spline
from lmfit_r.solve.irls import Problem, irls

_STEPS_TO_REACH = 5
_MOST_STEPS = 9


def _trace(model: HasRows, problem: Problem, place: int, reach: float) -> tuple[Array, Array]:
    """Values of one coefficient, and the signed root of the rise in deviance at each."""
    matrix, estimate = model.kept_matrix, model.estimates.values[place]
    others = matrix.select(np.delete(np.arange(model.rank), place))
    column = matrix.times(np.arange(model.rank) == place)
    stride = reach / _STEPS_TO_REACH * model.estimates.each().errors[place]
    base = 0.0 if model.total_offset is None else model.total_offset
    deviance = problem.deviance(model.mu)
    points = [(estimate, 0.0)]
    for sign in (-1, 1):
        eta = model.eta
        for step in range(1, _MOST_STEPS + 1):
            value = estimate + sign * step * stride
            result = irls(replace(problem, offset=base + value * column), others, eta=eta)
            rise, eta = (result.deviance - deviance) / model.dispersion, result.eta
            if rise < -1e-3:
                raise ModelError("profiling found a better fit, so the model had not converged")
            points.append((value, sign * np.sqrt(max(rise, 0))))
            if abs(points[-1][1]) >= reach:
                break
    values, roots = np.array(sorted(points)).T
    return values, roots


def profile_interval(model: HasRows, problem: Problem, place: int, level: float) -> Array:
    """The limits for the coefficient at `place` among those estimated; NA where never reached."""
    if not model.dispersion > 0:
        raise ModelError("the dispersion can't be estimated, so there is no likelihood to profile")
    df = np.inf if model.family.fixed_dispersion else model.frame.count - model.matrix.width
    values, roots = _trace(model, problem, place, t_quantile(1 - (1 - level) / 8, df))
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    smooth = interpolating_spline(values, roots, grid)
    order = np.argsort(smooth)
    return np.interp(t_quantile(tails(level), np.inf), smooth[order], grid[order], NA, NA)
