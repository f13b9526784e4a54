"""Marginal means of a model of several categories, in each of the modes of the emmeans package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.core.abilities import HasDesign, unavailable
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.reference_grid import all_combinations
from lmfit_r.values.vectors import Factor, Value, length
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.points import OVERALL, GridPoints
from lmfit_r.verbs.marginal.scales import Scale, Transformation
from lmfit_r.verbs.naming import plain_name

# The first of each is the default.
_ORDINAL_MODES = ("latent", "linear.predictor", "cum.prob", "exc.prob", "prob", "mean.class")
_NOMINAL_MODES = ("prob", "latent")


@dataclass(frozen=True, eq=False)
class Mode:
    """What is averaged: sums of the probabilities, or of the linear predictors."""

    heading: str
    of_probabilities: bool
    multipliers: Array  # A row for each sum.
    # The sums are labelled as if they were the levels of one more predictor.
    factor_name: str = ""
    levels: Sequence[str] = ()
    scale: Scale | None = None


def _scale(name: str, heading: str) -> Scale:
    return Scale((Transformation(name),), name, name, heading)


def _choose_mode(model: HasCategories, given: str | None) -> Mode | None:
    """One of the modes of the emmeans package. None stands for the hidden variable's mean."""
    is_ordinal = model.outcome == "ordinal"
    offered = _ORDINAL_MODES if is_ordinal else _NOMINAL_MODES
    name = offered[0] if given is None else choose("mode", given.replace("_", "."), offered)
    count = len(model.categories)
    response = plain_name(model, model.response_label)
    at_or_below = np.tri(count - 1, count)
    if name == "prob":
        return Mode("prob", True, np.eye(count), response, model.categories)
    if name == "cum.prob":
        return Mode("cumprob", True, at_or_below, "cut", model.cut_points)
    if name == "exc.prob":
        return Mode("exc.prob", True, 1 - at_or_below, "cut", model.cut_points)
    if name == "mean.class":
        return Mode("mean.class", True, np.arange(1.0, count + 1)[None])
    if name == "linear.predictor":
        scale = _scale(model.link.name, "cumprob")
        return Mode("emmean", False, np.eye(count - 1), "cut", model.cut_points, scale)
    if is_ordinal:
        return None
    centred_logits = (np.eye(count) - 1 / count)[:, 1:]
    return Mode("emmean", False, centred_logits, response, model.categories, _scale("clr", "e^y"))


class CategoryPoints(GridPoints):
    """The points of a model of several categories, with the labels of a mode as one more factor."""

    model: HasCategories

    def __init__(
        self,
        model: HasCategories,
        mode: Mode | None,
        at: Mapping[str, Any] | None,
        cov_reduce: Callable[[Any], Any] | bool,
        cov_keep: str | Sequence[str] | None,
    ) -> None:
        self.mode = mode
        self.mode_factor = "" if mode is None else mode.factor_name
        super().__init__(model, at, cov_reduce, cov_keep)
        if self.mode_factor in self.values:
            raise ModelError(f"this `mode` has a column `{self.mode_factor}`; rename the predictor")
        if self.mode_factor in self.given:
            raise ModelError(f"`at` is for predictors, and can't set `{self.mode_factor}`")

    def named(self, name: str) -> str:
        """The predictor that a name stands for, or the name of the mode's own factor."""
        response = plain_name(self.model, self.model.response_label)
        if name == self.model.response_label:
            name = response
        if name == self.mode_factor:
            return name
        if name == response:
            raise ModelError(f'for the probability of each level of `{name}`, add `mode="prob"`')
        return super().named(name)

    def _linearised(self, mode: Mode, rows: Array, offset: Array) -> tuple[Array, Array]:
        """The mode's sums at some rows of the design, as gradients and constants.

        By the delta method, a probability is treated as linear in the estimates near their values.
        """
        model = self.model
        size = len(rows) * len(model.categories) * len(model.estimates.names)
        limits.check(size, limits.GENERATED_VALUES, f"the means need {size:,} numbers")
        if mode.of_probabilities:
            probabilities, gradients = model.probabilities_with_gradients(rows, offset)
            constants = probabilities - gradients @ model.estimates.padded(
                model.estimates.values, 0.0
            )
        else:
            gradients = rows @ model.equations
            constants = np.tile(model.offset_sign * offset, (len(gradients), 1))
        multipliers = mode.multipliers
        return np.tensordot(multipliers, gradients, 1), multipliers @ constants

    def back_transformed_means(
        self, names: list[str], estimates: Estimates, weights: object, offset: float | None = None
    ) -> Combinations:
        raise unavailable(self.model, "regrid=", "one mean for each row")

    def means(
        self,
        names: list[str],
        estimates: Estimates,
        weights: object,
        shift: Mapping[str, float] | None = None,
        offset: float | None = None,
    ) -> Combinations:
        """The means for each combination of `names`, from the estimates of the whole model."""
        if self.mode is None:
            return super().means(names, self.model.design_part(estimates), weights, shift, offset)
        if shift:
            raise unavailable(self.model, "emtrends", "one linear predictor")
        if self.nests or self.nuisance:
            raise unavailable(self.model, "mode=", "a grid with no nested or nuisance factors")
        return self._means_in_mode(self.mode, names, estimates, weights, offset)

    def _means_in_mode(
        self,
        mode: Mode,
        names: list[str],
        estimates: Estimates,
        weights: object,
        offset: float | None,
    ) -> Combinations:
        """Probabilities are found at every point of the grid, and then averaged."""
        chosen = {name: self.values[name] for name in names if name != mode.factor_name}
        rest = {name: self.values[name] for name in self.varying_besides(chosen)}
        shares = self.grid.shares(chosen, rest, self._read_weights(weights, list(rest)))
        points = self.grid.averaged(chosen | rest, self.values)
        offsets = points.offset if offset is None else np.full(len(points.rows), float(offset))
        gradients, constants = self._linearised(mode, points.rows, offsets)

        # The chosen predictors vary fastest among the points, so they make the later axis.
        shape = (len(mode.multipliers), prod(map(length, rest.values())), len(shares))
        rows = np.einsum("mp,spme->sme", np.nan_to_num(shares), gradients.reshape(*shape, -1))
        constants = np.einsum("mp,spm->sm", shares, constants.reshape(shape))
        labels: dict[str, Value] = dict(chosen)
        averaged_over = list(rest)
        if mode.factor_name in names:
            labels[mode.factor_name] = Factor(np.arange(len(mode.levels)), mode.levels)
        elif mode.factor_name:
            rows, constants = _mean_over_levels(rows), constants.mean(axis=0)
            averaged_over = self._with_own_factor(averaged_over)
            if mode.heading == "prob":
                _warn_of_equal_shares(mode, names)
        means = Combinations(
            labels=all_combinations(labels) or OVERALL,
            rows=rows.reshape(-1, rows.shape[-1]),
            offset=constants.ravel(),
            estimates=estimates,
            heading=mode.heading,
            scale=mode.scale,
            averaged_over=tuple(averaged_over),
        )
        if not names:
            return means
        return replace(means, labels={name: means.labels[name] for name in names}).sorted_by(names)

    def _with_own_factor(self, predictors: list[str]) -> list[str]:
        """R lists the response of an ordinal model before the predictors, and any other after."""
        if self.model.outcome == "ordinal" and self.mode_factor != "cut":
            return [self.mode_factor, *predictors]
        return [*predictors, self.mode_factor]


def _mean_over_levels(rows: Array) -> Array:
    """The mean along the first axis. The slopes of all the probabilities cancel exactly."""
    means = rows.mean(axis=0)
    return np.where(np.abs(means) < 1e-13 * np.abs(rows).max(), 0.0, means)


def _warn_of_equal_shares(mode: Mode, names: list[str]) -> None:
    count = len(mode.levels)
    by = f" | {' * '.join(names)}" if names else ""
    warn(
        f"the mean of the probabilities of all {count} categories is always 1/{count}. "
        f'For each one, write "~ {mode.factor_name}{by}"'
    )


def points_in_mode(
    model: HasDesign,
    mode: str | None,
    at: Mapping[str, Any] | None,
    cov_reduce: Callable[[Any], Any] | bool,
    cov_keep: str | Sequence[str] | None,
) -> GridPoints:
    """The points of any model. Only a model of several categories has modes."""
    if isinstance(model, HasCategories):
        return CategoryPoints(model, _choose_mode(model, mode), at, cov_reduce, cov_keep)
    if mode is not None:
        raise LmfitError("`mode` is for a fit from `polr` or `multinom`")
    return GridPoints(model, at, cov_reduce, cov_keep)
