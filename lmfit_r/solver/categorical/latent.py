"""The distributions that the hidden variable behind an ordered outcome may have."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.solver.exponential_families import LINKS, Link

# Beyond this on either side, the exponentials of the extreme-value distributions would overflow.
_FAR = 700.0


@dataclass(frozen=True)
class LatentDistribution:
    """A distribution's two tails and its density. Those of `Link` are cut off too early to use."""

    link: Link
    below: Callable[[Array], Array]
    above: Callable[[Array], Array]
    density: Callable[[Array], Array]
    log_density_slope: Callable[[Array], Array]

    def between(self, lower: Array, upper: Array) -> Array:
        """The probability of each interval. Far to the right, the upper tail keeps its digits."""
        probabilities = self.below(upper) - self.below(lower)
        imprecise = (probabilities < 1e-3) & (lower > 0)
        if imprecise.any():
            probabilities[imprecise] = self.above(lower[imprecise]) - self.above(upper[imprecise])
        return probabilities


def _exp(z: Array) -> Array:
    return np.exp(np.minimum(z, _FAR))


def _logistic_density(z: Array) -> Array:
    odds = np.exp(-np.abs(z))
    return odds / (1 + odds) ** 2


def _minimum_density(z: Array) -> Array:
    """The density of the extreme-value distribution of minima."""
    hazard = _exp(z)
    return hazard * np.exp(-hazard)


# `glm` doesn't offer this link, so it is not among `LINKS`.
_LOGLOG = Link(
    "loglog",
    lambda mu: -np.log(-np.log(mu)),
    lambda eta: np.exp(-_exp(-eta)),
    lambda eta, mu: _minimum_density(-eta),
)

# By the names that `polr` gives its methods.
LATENT_DISTRIBUTIONS = {
    "logistic": LatentDistribution(
        LINKS["logit"],
        below=lambda z: 1 / (1 + _exp(-z)),
        above=lambda z: 1 / (1 + _exp(z)),
        density=_logistic_density,
        log_density_slope=lambda z: -np.tanh(z / 2),
    ),
    "probit": LatentDistribution(
        LINKS["probit"],
        below=special.ndtr,
        above=lambda z: special.ndtr(-z),
        density=lambda z: np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi),
        log_density_slope=np.negative,
    ),
    "loglog": LatentDistribution(
        _LOGLOG,
        below=lambda z: np.exp(-_exp(-z)),
        above=lambda z: -np.expm1(-_exp(-z)),
        density=lambda z: _minimum_density(-z),
        log_density_slope=lambda z: _exp(-z) - 1,
    ),
    "cloglog": LatentDistribution(
        LINKS["cloglog"],
        below=lambda z: -np.expm1(-_exp(z)),
        above=lambda z: np.exp(-_exp(z)),
        density=_minimum_density,
        log_density_slope=lambda z: 1 - _exp(z),
    ),
    "cauchit": LatentDistribution(
        LINKS["cauchit"],
        below=lambda z: np.arctan2(1, -z) / np.pi,
        above=lambda z: np.arctan2(1, z) / np.pi,
        density=lambda z: 1 / (np.pi * (1 + z**2)),
        log_density_slope=lambda z: -2 * z / (1 + z**2),
    ),
}
