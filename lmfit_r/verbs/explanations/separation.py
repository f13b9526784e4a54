"""Separation: estimates that have no finite value, though the fit may seem to have converged."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import listed
from lmfit_r.core.abilities import HasDesign, HasEstimates, HasIndependentRows
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.partitioned import InPartitions, add_results
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.verbs.robust.heteroskedastic import scores_of

_UNBOUNDED_LINKS = ("logit", "probit", "cauchit", "cloglog", "log")
_MOVING = 0.02  # On the scale of the link. A separated row moves by about 1 under a logit or a log.
_EDGE = 1e-6  # A mean that is this close to 0 or 1 has all but reached it.


@dataclass(frozen=True, eq=False)
class Separation:
    """What separation does to a fit's estimates. Each array has a row for each of their names.

    Besides those that run off, some estimates are left open. If two groups both have only
    failures, any odds ratio between them fits as well as another, though the fit reports 1.
    """

    step: Array  # The direction in which the estimates run off.
    # A factor of the covariance, in two parts: what only separated rows inform, and the rest.
    open_factor: Array
    known_factor: Array

    def leaves_open(self, rows: Array) -> Array:
        """For each row's combination, whether most of its variance is due to the separation."""
        open_variances = ((rows @ self.open_factor) ** 2).sum(axis=1)
        return open_variances > ((rows @ self.known_factor) ** 2).sum(axis=1)

    def affects(self, row: Array) -> bool:
        """Whether a change in the linear predictor has no finite estimate."""
        return bool(abs(row @ self.step) > 1e-3 or self.leaves_open(row[None])[0])


def _score(fit: HasIndependentRows) -> Array:
    return fit.matrix.group_sums(np.zeros(fit.matrix.rows, np.intp), 1, scores_of(fit))[0]


def _direction_of_divergence(model: GeneralizedLinear) -> Array | None:
    """The direction in which a glm's coefficients run off for ever, if they do.

    At a maximum, one more Newton step goes nowhere. Under separation it still moves some rows,
    and each of those towards the 0 or 1 that was observed.
    """
    if model.family.is_normal or model.link.name not in _UNBOUNDED_LINKS:
        return None
    solution, converged = model.solution, model.converged
    score = model.reduced(_score, add_results, "Reading")[solution.kept]
    step = model.estimates.padded(solution.inverse @ (solution.inverse.T @ score), 0.0)

    def count_moving_rows(fit: HasIndependentRows) -> Array:
        """Count the rows that the step moves, and those that it moves away from their response.

        The third number says whether the fit has converged, or some moving row is near its limit.
        """
        moves = fit.matrix.times(step) * (np.asarray(fit.working_weights) > 0)
        is_moving = np.abs(moves) > _MOVING
        upper_limit = 1 if fit.outcome == "binary" else np.inf
        limit = np.where(moves < 0, 0, upper_limit)  # Where each row's mean is heading.
        # A fit that was cut short moves too, but from far off.
        is_near = converged or (np.abs(fit.mu - limit)[is_moving] < _EDGE).any()
        return np.array([is_moving.sum(), (fit.response != limit)[is_moving].sum(), is_near])

    moving, moving_away, near_limit = model.reduced(count_moving_rows, add_results, "Reading")
    if moving and near_limit and not moving_away:
        return step
    return None


def _split_covariance(model: GeneralizedLinear, step: Array) -> tuple[Array, Array]:
    """A factor of the covariance in two parts: from the separated rows, and from the others."""
    factor = model.estimates.padded(model.solution.inverse, 0.0)

    def separated_information(fit: HasIndependentRows) -> Array:
        is_moving = np.abs(fit.matrix.times(step)) > _MOVING
        weights = np.asarray(fit.working_weights) * is_moving
        information = np.zeros((factor.shape[1], factor.shape[1]))
        for rows, block in fit.matrix.products(factor):
            information += block.T @ (block * weights[rows, None])
        return information

    # In this basis all the rows' information is the identity, so each eigenvalue is the separated
    # rows' share of it. That is nearly 0, unless the other rows say nothing.
    information = model.reduced(separated_information, add_results, "Reading")
    shares, directions = np.linalg.eigh(information)
    return factor @ directions[:, shares > 0.5], factor @ directions[:, shares <= 0.5]


def find_separation(model: HasDesign) -> Separation | None:
    """The separation that a fit's data show, if any."""
    if isinstance(model, HasCategories) and model.runaway is not None:
        unsplit = np.empty((len(model.runaway), 0))
        return Separation(model.runaway, unsplit, unsplit)
    if isinstance(model, HasRandomEffects):
        # What separates the outcomes without the random effects does so whatever they are.
        without_groups = model.glm_without_groups
        return None if without_groups is None else find_separation(without_groups)
    if (
        isinstance(model, GeneralizedLinear)
        and (step := _direction_of_divergence(model)) is not None
    ):
        return Separation(step, *_split_covariance(model, step))
    return None


def separated_places(fit: HasEstimates) -> Array:
    """The places of the estimates that separation leaves with no finite value."""
    separation = find_separation(fit) if isinstance(fit, HasDesign) else None
    if separation is None:
        return np.array([], dtype=int)
    estimates = fit.estimates
    pointwise = estimates.pointwise()
    moves = np.abs(separation.step[estimates.kept])
    # Both limits are free of the variables' units. The second is for an estimate of exactly 0.
    moving = (moves > 1e-3 * np.abs(pointwise.values)) & (moves > 1e-10 * pointwise.std_errors)
    is_open = separation.leaves_open(np.eye(len(estimates.names))[estimates.kept])
    return estimates.kept[moving | is_open]


def separation_note(fit: HasEstimates) -> str:
    """A caution for an exported table of means or effects, or "" if there is no separation."""
    if isinstance(fit, InPartitions):
        return ""  # Looking would cost every call several passes over the data.
    names = [fit.estimates.names[place] for place in separated_places(fit).tolist()]
    if not names:
        return ""
    return (
        f"The data show separation, so there is no finite estimate of {listed(names)}. "
        "Errors, limits and tests that involve the separated rows can't be trusted."
    )
