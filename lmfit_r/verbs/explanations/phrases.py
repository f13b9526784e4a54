"""Combinations of a fit's estimates, in words, on the scale that a reader thinks in."""

from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import Regression
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.solver.matrix import from_dense
from lmfit_r.verbs.explanations.clusters import Clusters
from lmfit_r.verbs.explanations.separation import find_separation
from lmfit_r.verbs.explanations.wording import format_in_prose
from lmfit_r.verbs.naming import (
    digits_to_resolve,
    exposure,
    logged_response,
    models_probability,
    plain_name,
    ratio_name,
    success,
    zero_if_negligible,
)
from lmfit_r.verbs.standardisation import on_link_scale

_LINK_WORDS = {
    "cloglog": "complementary log-log",
    "inverse": "reciprocal",
    "sqrt": "square root",
    "1/mu^2": "inverse square",
}


def _name_of_mean(model: Regression) -> str:
    """What a prediction is, once it is back on the scale of the data."""
    if models_probability(model):
        return f"probability of {success(model)}"
    if logged := logged_response(model):
        unlogged_name, _ = logged
        return f"geometric mean of {unlogged_name}"
    name = plain_name(model, model.response_label)
    if per := exposure(model):
        return f"rate of {name} per unit of {per}"
    return f"mean {name}"


def _format_percentage(value: float, digits: int) -> str:
    sign = "+" if value > 0 else ""
    return f"{sign}{format_in_prose(value, digits)}%"


class EstimatePhrases:
    """Puts a row of the model matrix into words: as a prediction, or as a change in one."""

    def __init__(
        self,
        model: Regression,
        estimates: Estimates,
        level: float,
        digits: int,
        clusters: Clusters | None,
    ) -> None:
        self.model = model
        self.clusters = clusters
        self.estimates = estimates
        self._model_estimates = model.design_estimates
        self.level = level
        self.digits = digits
        self.mean_name = _name_of_mean(model)
        self.link_name = model.link.name
        self.ratio_name = ratio_name(model) if self.link_name in ("log", "logit") else None
        self.separation = find_separation(model)

        logged = logged_response(model)
        self.is_logged_response = logged is not None
        self._to_natural_log = 1.0  # It is log(10) for a response such as `log10(y)`.
        if logged is not None:
            _, self._to_natural_log = logged

        is_exact = isinstance(model, LeastSquares) or estimates.df_method is not None
        self._interval_name = f"{format_number(100 * level)}% {'CI' if is_exact else 'Wald CI'}"

    @property
    def on_link_scale(self) -> bool:
        """Whether changes can be told only on the scale of the link, as with a probit."""
        return self.link_name != "identity" and not self.ratio_name

    @property
    def comparison_name(self) -> str:
        """What the comparison of two predictions is called."""
        if self.ratio_name:
            return self.ratio_name
        return "ratio of geometric means" if self.is_logged_response else "difference"

    def why_unknown(self, row: Array) -> str | None:
        """Why a row has no number worth giving, if it has none."""
        if not np.isfinite(row).all():
            return "can't be computed, since the formula has no value there"
        if self.estimates.not_estimable(from_dense(row[None]))[0]:
            return "can't be estimated from these data (an aliased column or an empty cell)"
        if self.separation is not None and self.separation.affects(row):
            return "has no trustworthy estimate, because of the separation"
        return None

    def _combination(self, row: Array) -> Pointwise:
        """The row times the coefficients, with its standard error if it has a sound one."""
        matrix = from_dense(row[None])
        combination = self.estimates.at(matrix)
        # A sandwich sees no variance in what the fit matches exactly, such as a lone row's level.
        has_vanished = (
            self.estimates.factor is None
            and combination.std_errors[0] ** 2 < 1e-10 * self._model_estimates.variances(matrix)[0]
        )
        if has_vanished or (self.clusters and not self.clusters.support_interval(row)):
            return replace(combination, std_errors=np.full(1, np.nan))
        return combination

    def _with_limits(self, row: Array) -> Array:
        """The row times the coefficients, followed by its lower and upper limits."""
        combination = self._combination(row)
        estimate = zero_if_negligible(combination.values[0], combination.std_errors[0])
        return np.r_[estimate, combination.limits(self.level)[0]]

    @np.errstate(over="ignore")
    def _exponentiated(self, row: Array) -> Array:
        """The estimate and its limits, with a log link, a logit or a logged response undone."""
        return np.exp(self._with_limits(row * self._to_natural_log))

    @np.errstate(all="ignore")
    def _mean_with_limits(self, row: Array) -> Array:
        """The prediction on the scale of the data, followed by its limits."""
        if self.is_logged_response:
            return self._exponentiated(row)
        if self.link_name == "identity":
            return self._with_limits(row)
        link = self.model.link
        combination = self._combination(row)
        limits = np.sort(combination.back_transformed_limits(link, self.level)[0])
        return np.r_[link.mean(combination.values), limits]

    def _format(self, numbers: Array, as_percentage: bool = False) -> tuple[str, str]:
        """An estimate and its interval, with the digits that it takes to tell the limits apart."""
        estimate, lower, upper = numbers
        needed = digits_to_resolve(estimate, 10 * abs(upper - lower), min(self.digits, 3))
        digits = max(self.digits, min(needed, self.digits + 6))
        write = _format_percentage if as_percentage else format_in_prose
        if np.isnan(numbers).any():
            reason = ": it rests on too few clusters" if self.clusters else ""
            return write(estimate, digits), f"no interval{reason}"
        interval = f"{self._interval_name} {write(lower, digits)} to {write(upper, digits)}"
        return write(estimate, digits), interval

    def with_interval(self, numbers: Array) -> str:
        """An estimate and its two limits, as in "3 (95% CI 1 to 5)"."""
        estimate, interval = self._format(numbers)
        return f"{estimate} ({interval})"

    def prediction(self, row: Array, kind: str = "estimated") -> str:
        """A clause such as "the estimated mean y is 3 (95% CI 1 to 5)"."""
        if reason := self.why_unknown(row):
            return f"the {self.mean_name} {reason}"
        return f"the {kind} {self.mean_name} is {self.with_interval(self._mean_with_limits(row))}"

    @np.errstate(all="ignore")
    def standardised(self, mean: float, gradient: Array) -> str:
        """A clause that gives a standardised mean, from its gradient in the coefficients."""
        link = self.model.link
        means = np.array([mean])
        # On the scale of the link, the gradient is a weighted average of the model's rows.
        if reason := self.why_unknown(gradient / link.slope(link.link(means), means)):
            return f"the average {self.mean_name} {reason}"
        average = on_link_scale(replace(self._combination(gradient), values=means), link)
        limits = np.sort(average.back_transformed_limits(link, self.level)[0])
        return f"the standardised {self.mean_name} is {self.with_interval(np.r_[mean, limits])}"

    def untransformed(self, row: Array) -> str:
        """A combination with its interval, on the scale of the coefficients."""
        return self.with_interval(self._with_limits(row))

    def comparison(self, row: Array) -> str:
        """A phrase such as "a difference of 3 in mean y (95% CI 1 to 5)", or a ratio."""
        if self.ratio_name:
            ratio, interval = self._format(self._exponentiated(row))
            is_odds = self.link_name == "logit"
            quantity = f"odds of {success(self.model)}" if is_odds else self.mean_name
            return f"{ratio} times the {quantity} ({self.ratio_name}; {interval})"
        numbers = self._with_limits(row * self._to_natural_log)
        if self.is_logged_response:
            with np.errstate(over="ignore"):
                numbers = 100 * np.expm1(numbers)
        difference, interval = self._format(numbers, as_percentage=self.is_logged_response)
        quantity = self.mean_name
        if not quantity.startswith("mean "):
            quantity = f"the {quantity}"
        if self.on_link_scale:
            quantity = f"the {_LINK_WORDS.get(self.link_name, self.link_name)} of {quantity}"
        return f"a difference of {difference} in {quantity} ({interval})"

    def modification(self, row: Array) -> str:
        """What an interaction does to a difference or a ratio."""
        if self.ratio_name or self.is_logged_response:
            return f"is multiplied by {self.with_interval(self._exponentiated(row))}"
        return f"changes by {self.untransformed(row)}"

    def before_and_after(self, start: Array, difference: Array) -> str:
        """A sentence with the means on each side of a change, or "" if either has no value."""
        rows = [start, start + difference]
        if any(self.why_unknown(row) for row in rows):
            return ""
        predictors = np.array([self._combination(row).values[0] for row in rows])
        link = self.model.link
        if not link.allows(predictors) or (link.name == "inverse" and predictors.min() <= 0):
            return ""
        means = link.mean(predictors)
        digits = max(self.digits, digits_to_resolve(means[0], np.ptp(means), 2))
        before, after = (format_in_prose(mean, digits) for mean in means)
        return f" From typical values, that takes the {self.mean_name} from {before} to {after}."
