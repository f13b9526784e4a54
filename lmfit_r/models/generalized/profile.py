"""The refits behind the profile-likelihood intervals of a generalised linear model."""

from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.progress import Progress
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.models.profiles import Refit, trace_limits
from lmfit_r.solver.batched import irls_stack

_STACKED_ELEMENTS = 2**17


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


def profile_limits(model: GeneralizedLinear, places: Array, level: float) -> Array:
    """The limits for the coefficients at `places` among those estimated; NA where never reached."""
    if not model.dispersion > 0:
        raise ModelError("the dispersion can't be estimated, so there is no likelihood to profile")
    df = np.inf if model.family.fixed_dispersion else model.frame.count - model.matrix.width
    estimates = replace(model.estimates.pointwise(), df=df)
    scaled_deviance = model.deviance / model.dispersion

    def refit(held: Array, values: Array, starts: list[Any]) -> list[Refit]:
        refits = _refit(model, held, values, starts)
        return [(deviance / model.dispersion, eta) for deviance, eta in refits]

    batch_size = max(_STACKED_ELEMENTS // model.frame.count, 1)
    limits = np.empty((len(places), 2))
    with Progress("confint", len(places)) as progress:
        for start in range(0, len(places), batch_size):
            batch = slice(start, start + batch_size)
            limits[batch] = trace_limits(estimates, scaled_deviance, refit, places[batch], level)
            progress.advance(len(places[batch]))
    return limits
