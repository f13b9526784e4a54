"""Profile-likelihood intervals for a generalised linear model.

R traces the signed root of the deviance on a coarse grid and reads the limits off a spline through
it. Its printed digits depend on that grid, so this uses the same one.
"""

from itertools import compress
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.base.progress import Progress
from lmfit_r.core.estimates import tails
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.probability.tails import t_quantile
from lmfit_r.solve.batched import irls_stack
from lmfit_r.solve.interpolation import interpolating_spline

_STEPS_TO_REACH = 5  # The steps that it would take to reach the end, if the profile were straight.
_MOST_STEPS = 9
_STACKED_ELEMENTS = 2**17

# The deviance of a fit with one coefficient held, and the linear predictor at which it ended.
Refit = tuple[float, Any]
# A coefficient's values, each with the signed root of the rise in deviance there.
Profile = list[tuple[float, float]]


def _refit_together(
    model: GeneralizedLinear, places: Array, values: Array, starts: list[Any]
) -> dict[int, Refit]:
    """Those refits, by their position, that the batched solver can do safely."""
    stack = model.reweighting
    if stack is None:
        return {}
    problem = model.problem
    constraints = np.c_[model.solution.inverse[places], values]
    etas = np.array([model.eta if start is None else start for start in starts])
    solutions, safe = irls_stack(problem, stack, np.ones((len(places), 1)), etas, constraints)
    etas = solutions[safe] @ stack.basis
    if problem.offset is not None:
        etas += problem.offset
    unit_deviances = model.family.distribution.unit_deviance(problem.y, model.link.mean(etas))
    return dict(zip(np.flatnonzero(safe).tolist(), zip(unit_deviances @ problem.weights, etas)))


def _refit(
    model: GeneralizedLinear, places: Array, values: Array, starts: list[Any]
) -> list[Refit]:
    """The fit with each coefficient in turn held at its value."""
    try:
        together = _refit_together(model, places, values, starts)
        return [
            together.get(position) or model.refit_holding(place, value, start)
            for position, (place, value, start) in enumerate(zip(places, values, starts))
        ]
    except ModelError as error:
        raise ModelError(
            f"the likelihood can't be profiled ({error}). The usual causes are a group whose "
            "outcomes are all alike, or a fit at the edge of its link's range. For Wald "
            'intervals, use `confint_default`, or `ci_method="wald"` in a table'
        ) from None


def _trace_profiles(model: GeneralizedLinear, wanted: Array, reach: float) -> list[Profile]:
    """The profile of each wanted coefficient, out to where the signed root passes `reach`."""
    estimates = model.estimates.pointwise()
    profiles = {place: [(estimates.values[place], 0.0)] for place in wanted.tolist()}
    # One chain of refits goes down from each estimate, and another goes up.
    places = wanted.repeat(2)
    signs = np.tile([-1, 1], len(wanted))
    starts: list[Any] = [None] * len(places)
    for step in range(1, _MOST_STEPS + 1):
        strides = reach / _STEPS_TO_REACH * estimates.std_errors[places]
        values = estimates.values[places] + signs * step * strides
        deviances, ends = zip(*_refit(model, places, values, starts))
        rises = (np.array(deviances) - model.deviance) / model.dispersion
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


def profile_limits(model: GeneralizedLinear, places: Array, level: float) -> Array:
    """The limits for the coefficients at `places` among those estimated; NA where never reached."""
    if not model.dispersion > 0:
        raise ModelError("the dispersion can't be estimated, so there is no likelihood to profile")
    df = np.inf if model.family.fixed_dispersion else model.frame.count - model.matrix.width
    # R traces the profile as far as an interval that misses a quarter as often.
    reach = t_quantile(1 - (1 - level) / 8, df)
    batch = max(_STACKED_ELEMENTS // model.frame.count, 1)
    limits = []
    with Progress("confint", len(places)) as progress:
        for start in range(0, len(places), batch):
            profiles = _trace_profiles(model, places[start : start + batch], reach)
            limits += [_read_limits(profile, level) for profile in profiles]
            progress.advance(len(profiles))
    return np.reshape(limits, (-1, 2))
