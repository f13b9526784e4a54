"""The likelihood of a negative binomial's shape, theta, and its maximum for given means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import EPSILON

_SMALL_STEP = EPSILON**0.25  # Newton's method stops here, as `theta.ml` in MASS does.
_LARGEST_SUMMED = 5_000
_SEARCH_RANGE = (1e-8, 1e4)  # Above this, rounding errors swamp the score.


@dataclass(frozen=True)
class Theta:
    """An estimate of the shape. `trouble` says, in MASS's words, why it can't be trusted."""

    value: float
    std_error: float
    trouble: str | None


class WeightedCounts:
    """A response of counts with its prior weights.

    Counts repeat, so the costly gamma functions are taken once for each distinct count.
    """

    def __init__(self, y: Array, weights: Array) -> None:
        self.y = y
        self.weights = weights
        self.total = float(weights.sum())
        # The first is always 0, if only with no weight, since the others are measured from it.
        self.distinct, places = np.unique(np.append(0.0, y), return_inverse=True)
        self.frequencies = np.bincount(places[1:], weights)

    def log_likelihood(self, mu: Array, theta: float) -> float:
        """The negative binomial log-likelihood at these means."""
        ways = (
            special.gammaln(self.distinct + theta)
            - special.gammaln(theta)
            - special.gammaln(self.distinct + 1)
        )
        by_row = self.y * np.log(mu / (mu + theta)) - theta * np.log1p(mu / theta)
        return float(self.frequencies @ ways + self.weights @ by_row)

    @cached_property
    def _weight_above(self) -> tuple[Array, Array] | None:
        """The numbers 0, 1, 2... and the weight of the counts above each, if all are small."""
        if self.distinct[-1] > _LARGEST_SUMMED or (self.distinct % 1).any():
            return None
        by_count = np.bincount(self.distinct.astype(np.intp), self.frequencies)
        above = np.cumsum(by_count[::-1])[::-1][1:]
        return np.arange(len(above), dtype=float), above

    def _gamma_derivatives(self, theta: float) -> tuple[float, float]:
        """The score and the information from the terms `log gamma(y + theta) / gamma(theta)`."""
        if self._weight_above is not None:
            # That ratio is theta (theta + 1) ... (theta + y - 1), which needs no special function.
            numbers, above = self._weight_above
            reciprocals = 1 / (numbers + theta)
            return above.dot(reciprocals), above.dot(reciprocals * reciprocals)
        shifted = self.distinct + theta
        digammas = special.digamma(shifted)
        trigammas = special.polygamma(1, shifted)
        return self.frequencies @ (digammas - digammas[0]), self.frequencies @ (
            trigammas[0] - trigammas
        )

    def _score_and_information(self, mu: Array, theta: float) -> tuple[float, float]:
        """The first derivative of the log-likelihood in theta, and minus the second."""
        score, information = self._gamma_derivatives(theta)
        spread = mu + theta
        shortfall = (mu - self.y) / spread
        ratios = mu / theta
        score += self.weights @ (shortfall - np.log1p(ratios))
        information += self.weights @ ((shortfall - ratios) / spread)
        return score, information

    @np.errstate(all="ignore")
    def estimate_theta(self, mu: Array, limit: int) -> Theta:
        """The maximum-likelihood estimate, by Newton's method from a moment estimate.

        The start and the stopping rule are MASS's, since its `Call:` line shows ten digits.
        """
        theta: float = self.total / self.weights.dot((self.y / mu - 1) ** 2)
        information = np.nan
        trouble: str | None = "iteration limit reached"
        for steps_taken in range(1, limit):
            theta = abs(theta)
            score, information = self._score_and_information(mu, theta)
            step = score / information
            theta += step
            if abs(step) <= _SMALL_STEP and steps_taken < limit - 1:
                trouble = None
                break
        if trouble and (root := self._bracketed_root(mu)):
            theta, trouble = root, None
            information = self._score_and_information(mu, theta)[1]
        return Theta(float(theta), float(np.sqrt(1 / information)), trouble)

    def _bracketed_root(self, mu: Array) -> float | None:
        """The maximum by Brent's method, or None if the likelihood rises with theta for ever.

        On very skewed counts Newton's method overshoots and runs off, and MASS then reports a
        huge theta where the true one is tiny.
        """
        from scipy.optimize import brentq

        def score(log_theta: float) -> float:
            return self._score_and_information(mu, np.exp(log_theta))[0]

        low, high = np.log(_SEARCH_RANGE)
        if not score(low) > 0 > score(high):
            return None
        return float(np.exp(brentq(score, low, high)))
