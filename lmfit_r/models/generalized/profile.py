"""Profile-likelihood intervals for a generalised linear model.

R traces the signed root of the deviance on a coarse grid and reads the limits off a spline through
it. Its printed digits depend on that grid, so this uses the same one.
"""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.base.progress import Progress
from lmfit_r.core.estimates import tails
from lmfit_r.probability.tails import t_quantile
from lmfit_r.solve.batched import irls_stack
from lmfit_r.solve.interpolation import interpolating_spline

if TYPE_CHECKING:
    from lmfit_r.models.generalized.fit import Glm

_STEPS_TO_REACH = 5
_MOST_STEPS = 9
_STACKED_ELEMENTS = 2**17


def _refits(
    model: "Glm", places: Array, values: Array, starts: list[Any]
) -> list[tuple[float, Any]]:
    """The deviance with each coefficient held at its value, and where that fit ended."""
    found: list[Any] = [None] * len(places)
    if stack := model.stack:
        problem, held = model.problem, np.c_[model.solution.inverse[places], values]
        etas = np.array([model.eta if start is None else start for start in starts])
        solutions, safe = irls_stack(problem, stack, np.ones((len(places), 1)), etas, held)
        etas = solutions[safe] @ stack.basis + (0 if problem.offset is None else problem.offset)
        each = model.family.distribution.unit_deviance(problem.y, model.family.functions.mean(etas))
        for at, deviance, eta in zip(np.flatnonzero(safe), each @ problem.weights, etas):
            found[at] = deviance, eta
    chains = zip(found, places, values, starts)
    return [own or model.holding(place)(value, start) for own, place, value, start in chains]


def _traces(model: "Glm", places: Array, reach: float) -> list[list[tuple[float, float]]]:
    """For each coefficient, its values with the signed root of the rise in deviance at each."""
    each = model.estimates.pointwise()
    points = {place: [(each.values[place], 0.0)] for place in places.tolist()}
    # A chain goes down from each estimate, and another goes up.
    own, signs = places.repeat(2), np.tile([-1, 1], len(places))
    starts: list[Any] = [None] * len(own)
    for step in range(1, _MOST_STEPS + 1):
        values = each.values[own] + signs * step * (reach / _STEPS_TO_REACH * each.std_errors[own])
        try:
            deviances, ends = zip(*_refits(model, own, values, starts))
        except ModelError as error:
            raise ModelError(
                f"the likelihood can't be profiled ({error}). The usual causes are a group whose "
                "outcomes are all alike, or a fit at the edge of its link's range. For Wald "
                'intervals, use `confint_default`, or `ci_method="wald"` in a table'
            ) from None
        rises = (np.array(deviances) - model.deviance) / model.dispersion
        if rises.min() < -1e-3:
            raise ModelError("profiling found a better fit, so the model had not converged")
        roots = np.sqrt(np.maximum(rises, 0))
        for place, value, root in zip(own.tolist(), values, signs * roots):
            points[place].append((value, root))
        going = roots < reach
        own, signs, starts = own[going], signs[going], list(compress(ends, going))
        if not len(own):
            break
    return list(points.values())


def _read_off(points: list[tuple[float, float]], level: float) -> Array:
    values, roots = np.array(sorted(points)).T
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    smooth = interpolating_spline(values, roots, grid)
    order = np.argsort(smooth)
    return np.interp(t_quantile(tails(level), np.inf), smooth[order], grid[order], NA, NA)


def profile_limits(model: "Glm", places: Array, level: float) -> Array:
    """The limits for the coefficients at `places` among those estimated; NA where never reached."""
    if not model.dispersion > 0:
        raise ModelError("the dispersion can't be estimated, so there is no likelihood to profile")
    df = np.inf if model.family.fixed_dispersion else model.frame.count - model.matrix.width
    reach, limits = t_quantile(1 - (1 - level) / 8, df), []
    together = max(_STACKED_ELEMENTS // model.frame.count, 1)
    with Progress("confint", len(places)) as progress:
        for at in range(0, len(places), together):
            traces = _traces(model, places[at : at + together], reach)
            limits += [_read_off(points, level) for points in traces]
            progress.advance(len(traces))
    return np.reshape(limits, (-1, 2))
