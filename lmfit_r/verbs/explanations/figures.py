"""Combinations of a fit's estimates, in words, on the scale that a reader thinks in."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import Regression
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.solve.matrix import from_dense
from lmfit_r.verbs.explanations.predictors import spelt
from lmfit_r.verbs.explanations.separation import runaway
from lmfit_r.verbs.naming import (
    digits_to_resolve,
    exposure,
    logged_response,
    plain_name,
    ratio_name,
    success,
)

_LINK_WORDS = {
    "cloglog": "complementary log-log",
    "inverse": "reciprocal",
    "sqrt": "square root",
    "1/mu^2": "inverse square",
}


def _outcome(model: Regression) -> str:
    """What a prediction is, once it is back on the scale of the data."""
    if model.outcome == "binary":
        return f"probability of {success(model)}"
    if logged := logged_response(model):
        return f"geometric mean of {logged[0]}"
    name, per = plain_name(model, model.response_label), exposure(model)
    return f"rate of {name} per unit of {per}" if per else f"mean {name}"


class Figures:
    """Puts a row of the model matrix into words: as a prediction, or as a change in one."""

    def __init__(self, model: Regression, estimates: Estimates, level: float, digits: int) -> None:
        self.model, self.estimates, self.level, self.digits = model, estimates, level, digits
        self.outcome, self.link = _outcome(model), model.link.name
        self.logged = logged_response(model)
        self.ratio = ratio_name(model) if self.link in ("log", "logit") else None
        self.runaway = runaway(model)
        wald = "" if isinstance(model, LeastSquares) or estimates.df_method else "Wald "
        self._interval = f"{format_number(100 * level)}% {wald}CI"

    @property
    def multiplies(self) -> bool:
        """Whether changes are told as ratios or percentages."""
        return bool(self.ratio or self.logged)

    @property
    def on_link_scale(self) -> bool:
        """Whether changes can be told only on the scale of the link."""
        return self.link != "identity" and not self.ratio

    def obstacle(self, row: Array) -> str | None:
        """Why a row has no number worth giving, if it has none."""
        if not np.isfinite(row).all():
            return "can't be computed, since the formula has no value there"
        if self.estimates.not_estimable(from_dense(row[None]))[0]:
            return "can't be estimated from these data (an aliased column or an empty cell)"
        if self.runaway is not None and abs(row @ self.runaway) > 1e-3:
            return "has no trustworthy estimate, because of the separation"
        return None

    def _each(self, row: Array) -> Pointwise:
        return self.estimates.at(from_dense(row[None] * (self.logged[1] if self.logged else 1)))

    def _linear(self, row: Array) -> Array:
        each = self._each(row)
        return np.r_[each.values, each.limits(self.level)[0]]

    def _spelt(self, values: Array, percent: bool = False, kind: str = "") -> tuple[str, str]:
        """A value and its interval, with the digits that it takes to tell its ends apart."""
        needed = digits_to_resolve(values[0], 10 * abs(values[2] - values[1]), min(self.digits, 3))
        digits = max(self.digits, min(needed, self.digits + 6))
        value, low, high = (
            f"{'+' * int(x > 0)}{spelt(x, digits)}%" if percent else spelt(x, digits)
            for x in values
        )
        interval = f"{self._interval} {low} to {high}"
        return value, f"({kind}{'no interval' if np.isnan(values).any() else interval})"

    @np.errstate(all="ignore")
    def _means(self, row: Array) -> Array:
        if self.logged:
            return np.exp(self._linear(row))
        each, link = self._each(row), self.model.link
        return np.r_[
            link.mean(each.values), np.sort(each.back_transformed_limits(link, self.level)[0])
        ]

    def prediction(self, row: Array, kind: str = "estimated") -> str:
        """ "the estimated mean y is 3 (95% CI 1 to 5)"."""
        if obstacle := self.obstacle(row):
            return f"the {self.outcome} {obstacle}"
        return f"the {kind} {self.outcome} is {' '.join(self._spelt(self._means(row)))}"

    def plain(self, row: Array) -> str:
        """A combination as it stands, on the scale of the coefficients."""
        return " ".join(self._spelt(self._linear(row / (self.logged[1] if self.logged else 1))))

    @np.errstate(over="ignore")
    def change(self, row: Array) -> str:
        """ "a difference of 3 in mean y (95% CI 1 to 5)", or the same as a ratio or percentage."""
        values = self._linear(row)
        if self.ratio:
            value, interval = self._spelt(np.exp(values), kind=f"{self.ratio}; ")
            what = f"odds of {success(self.model)}" if self.link == "logit" else self.outcome
            return f"{value} times the {what} {interval}"
        value, interval = self._spelt(
            100 * np.expm1(values) if self.logged else values, bool(self.logged)
        )
        what = self.outcome if self.outcome.startswith("mean ") else f"the {self.outcome}"
        if self.on_link_scale:
            what = f"the {_LINK_WORDS.get(self.link, self.link)} of {what}"
        return f"a difference of {value} in {what} {interval}"

    @np.errstate(over="ignore")
    def modification(self, row: Array) -> str:
        """What an interaction does to a difference or a ratio."""
        if self.multiplies:
            return f"is multiplied by {' '.join(self._spelt(np.exp(self._linear(row))))}"
        return f"changes by {self.plain(row)}"

    def journey(self, start: Array, row: Array) -> str:
        """A change on the scale of the link, as the means before and after."""
        if self.obstacle(start) or self.obstacle(start + row):
            return ""
        ends = np.array([self._each(own).values[0] for own in (start, start + row)])
        link = self.model.link
        if not link.allows(ends) or (self.link == "inverse" and ends.min() <= 0):
            return ""
        means = link.mean(ends)
        digits = max(self.digits, digits_to_resolve(means[0], np.ptp(means), 2))
        before, after = (spelt(mean, digits) for mean in means)
        return f" From typical values, that takes the {self.outcome} from {before} to {after}."
