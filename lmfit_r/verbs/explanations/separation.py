"""Separation: estimates that have no finite value, though the fit may seem to have converged."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasDesign, HasIndependentRows
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.partitioned import add_results
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.verbs.robust.heteroskedastic import scores_of

_UNBOUNDED_LINKS = ("logit", "probit", "cauchit", "cloglog", "log")
_MOVING = 0.02  # On the scale of the link. A separated row moves by about 1 under a logit or a log.
_EDGE = 1e-6


def _score(fit: HasIndependentRows) -> Array:
    return fit.matrix.group_sums(np.zeros(fit.matrix.rows, np.intp), 1, scores_of(fit))[0]


def runaway(model: HasDesign) -> Array | None:
    """The direction in which the coefficients run off for ever, if they do.

    At a maximum, one more Newton step goes nowhere. Under separation it still moves some rows,
    and each of those towards the 0 or 1 that was observed.
    """
    if isinstance(model, HasCategories):
        return model.runaway
    if isinstance(model, HasRandomEffects):
        # What separates the outcomes without the random effects does so whatever they are.
        without_groups = model.glm_without_groups
        return None if without_groups is None else runaway(without_groups)
    if not isinstance(model, GeneralizedLinear) or model.family.is_normal:
        return None
    if model.link.name not in _UNBOUNDED_LINKS:
        return None
    solution, converged = model.solution, model.converged
    score = model.reduced(_score, add_results, "Reading")[solution.kept]
    step = model.estimates.padded(solution.inverse @ (solution.inverse.T @ score), 0.0)

    def counts(fit: HasIndependentRows) -> Array:
        moves = fit.matrix.times(step) * (np.asarray(fit.working_weights) > 0)
        moving = np.abs(moves) > _MOVING
        target = np.where(moves < 0, 0, 1 if fit.outcome == "binary" else np.inf)
        # A fit that was cut short moves too, but from far off.
        near = converged or (np.abs(fit.mu - target)[moving] < _EDGE).any()
        return np.array([moving.sum(), (fit.response != target)[moving].sum(), near])

    moving, astray, near = model.reduced(counts, add_results, "Reading")
    return step if moving and near and not astray else None
