"""Links, and the exponential families of generalised linear models."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import EPSILON
from lmfit_r.solver.theta import WeightedCounts

# What sort of thing a response is. "binary" includes proportions of successes.
Outcome = Literal["continuous", "binary", "count", "ordinal", "nominal"]


@dataclass(frozen=True)
class Link:
    """A link, its inverse, and the slope of the inverse (from the predictor and the mean).

    As in R, means are kept `EPSILON` away from the ends of their range, and slopes from zero.
    """

    name: str
    link: Callable[[Array], Array]
    mean: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]
    allows: Callable[[Array], bool] = lambda eta: True  # Whether these predictors are valid.

    def __reduce__(self) -> tuple[object, ...]:
        return _link_named, (self.name,)  # Lambdas can't be pickled.


def _logistic(eta: Array) -> Array:
    """The inverse of the logit, which R cuts off beyond 30 on either side."""
    odds = np.exp(eta)
    if np.count_nonzero(np.abs(eta) > 30):
        odds = np.where(eta < -30, EPSILON, np.where(eta > 30, 1 / EPSILON, odds))
    return np.divide(odds, 1 + odds, out=odds)


def _logistic_slope(eta: Array, mu: Array) -> Array:
    if not np.count_nonzero(eta > 8):  # Beyond, `1 - mu` has lost too many digits.
        return np.maximum(mu * (1 - mu), EPSILON)
    return np.where(np.abs(eta) > 30, EPSILON, mu / (1 + np.exp(eta)))


def _probability(values: Array) -> Array:
    """Probabilities kept just inside 0 and 1."""
    return np.clip(values, EPSILON, 1 - EPSILON)


def _positive(values: Array) -> bool:
    """Whether all are positive and finite."""
    return bool(values.min() > 0 and values.max() < np.inf)


_LINKS = (
    Link("identity", lambda mu: mu, lambda eta: eta, lambda eta, mu: np.ones_like(eta)),
    Link("log", np.log, lambda eta: np.maximum(np.exp(eta), EPSILON), lambda eta, mu: mu),
    Link("logit", lambda mu: np.log(mu / (1 - mu)), _logistic, _logistic_slope),
    Link(
        "probit",
        special.ndtri,
        lambda eta: _probability(special.ndtr(eta)),
        lambda eta, mu: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), EPSILON),
    ),
    Link(
        "cauchit",
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: _probability(np.arctan2(1, -eta) / np.pi),
        lambda eta, mu: np.maximum(1 / (np.pi * (1 + eta**2)), EPSILON),
    ),
    Link(
        "cloglog",
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _probability(-np.expm1(-np.exp(eta))),
        lambda eta, mu: np.maximum(np.exp(eta - np.exp(np.minimum(eta, 700))), EPSILON),
    ),
    Link("sqrt", np.sqrt, np.square, lambda eta, mu: 2 * eta, _positive),
    Link(
        "inverse",
        np.reciprocal,
        np.reciprocal,
        lambda eta, mu: -(mu**2),
        lambda eta: _positive(np.abs(eta)),
    ),
    Link(
        "1/mu^2",
        lambda mu: 1 / mu**2,
        lambda eta: 1 / np.sqrt(eta),
        lambda eta, mu: -(mu**3) / 2,
        _positive,
    ),
)
LINKS = {link.name: link for link in _LINKS}


def _link_named(name: str) -> Link:
    return LINKS[name]


@dataclass(frozen=True)
class ExponentialFamily:
    """What fitting needs to know of a distribution."""

    name: str
    links: tuple[str, ...]  # The first is the default.
    variance: Callable[[Array], Array]
    unit_deviance: Callable[[Array, Array], Array]
    # From the response, the means, the prior weights, the trials and the deviance.
    log_likelihood: Callable[[Array, Array, Array, Array, float], float]
    start: Callable[[Array, Array], Array] = lambda y, sizes: y  # The means that IRLS starts from.
    allows: Callable[[Array], bool] = _positive  # Whether these means are valid.
    support: Callable[[Array], Array] = lambda y: y > 0  # Which responses are possible.
    support_words: str = "be positive"  # Completes "the response must".
    outcome: Outcome = "continuous"
    is_proportion: bool = False  # Under `quasi`, a mean can be one without any trials.
    has_dispersion: bool = True  # Whether the likelihood has a dispersion among its parameters.
    mean_name: str = "response"  # The emmeans package's heading for a mean.
    theta: float | None = None  # The shape of a negative binomial.

    def __reduce__(self) -> tuple[object, ...]:
        if self.theta is not None:
            return negative_binomial_distribution, (self.theta,)
        return _distribution_named, (self.name,)


def _y_log_ratio(y: Array, mu: Array) -> Array:
    """`y log(y / mu)`, which is 0 at y = 0."""
    return y * np.log((y + (y == 0)) / mu)  # Adding the mask is quicker than `np.where`.


def _binomial_deviance(y: Array, mu: Array) -> Array:
    failures = 1 - y
    if not y @ failures:  # Only 0s and 1s.
        return -2 * np.log(np.abs(failures - mu))
    return 2 * (_y_log_ratio(y, mu) + _y_log_ratio(failures, 1 - mu))


def _gaussian_likelihood(y: Array, mu: Array, weights: Array, _: Array, deviance: float) -> float:
    return (np.log(weights).sum() - len(y) * (np.log(2 * np.pi * deviance / len(y)) + 1)) / 2


def _binomial_likelihood(
    y: Array, mu: Array, weights: Array, sizes: Array, deviance: float
) -> float:
    # As in R, where no row has several trials the weights are taken to count them.
    size = sizes if sizes.max() > 1 else weights
    if (size == 1).all() and not (y * (1 - y)).any():
        return -deviance / 2
    trials, successes = np.rint(size), np.rint(size * y)
    failures = trials - successes
    ways = (
        special.gammaln(trials + 1) - special.gammaln(successes + 1) - special.gammaln(failures + 1)
    )
    by_row = ways + successes * np.log(mu) + failures * np.log1p(-mu)
    return np.where(size > 0, weights / size, 0) @ by_row


def _poisson_likelihood(y: Array, mu: Array, weights: Array, *_: object) -> float:
    if (np.abs(y - np.rint(y)) > 1e-7 * np.maximum(y, 1)).any():
        return -np.inf
    return weights @ (y * np.log(mu) - mu - special.gammaln(y + 1))


def _gamma_likelihood(y: Array, mu: Array, weights: Array, _: Array, deviance: float) -> float:
    # R takes the dispersion to be the mean deviance, which is not quite its maximum likelihood.
    shape = weights.sum() / np.float64(deviance)
    scaled = shape * y / mu
    return weights @ (shape * np.log(scaled) - scaled - np.log(y) - special.gammaln(shape))


def _inverse_gaussian_likelihood(
    y: Array, mu: Array, weights: Array, _: Array, deviance: float
) -> float:
    total = weights.sum()
    return -(total * (1 + np.log(2 * np.pi * deviance / total)) + 3 * weights @ np.log(y)) / 2


_DISTRIBUTIONS = (
    ExponentialFamily(
        "gaussian",
        ("identity", "log", "inverse"),
        np.ones_like,
        lambda y, mu: (y - mu) ** 2,
        _gaussian_likelihood,
        allows=lambda mu: True,
        support=np.isfinite,
    ),
    ExponentialFamily(
        "binomial",
        ("logit", "probit", "cloglog", "cauchit", "log"),
        lambda mu: mu * (1 - mu),
        _binomial_deviance,
        _binomial_likelihood,
        start=lambda y, sizes: (sizes * y + 0.5) / (sizes + 1),
        allows=lambda mu: bool(mu.min() > 0 and mu.max() < 1),
        support=lambda y: (y >= 0) & (y <= 1),
        support_words="lie between 0 and 1",
        outcome="binary",
        is_proportion=True,
        has_dispersion=False,
        mean_name="prob",
    ),
    ExponentialFamily(
        "poisson",
        ("log", "identity", "sqrt"),
        lambda mu: mu,
        lambda y, mu: 2 * (_y_log_ratio(y, mu) - (y - mu)),
        _poisson_likelihood,
        start=lambda y, sizes: y + 0.1,
        support=lambda y: y >= 0,
        support_words="not be negative",
        outcome="count",
        has_dispersion=False,
        mean_name="rate",
    ),
    ExponentialFamily(
        "Gamma",
        ("inverse", "identity", "log"),
        np.square,
        lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
        _gamma_likelihood,
    ),
    ExponentialFamily(
        "inverse.gaussian",
        ("1/mu^2", "inverse", "identity", "log"),
        lambda mu: mu**3,
        lambda y, mu: (y - mu) ** 2 / (y * mu**2),
        _inverse_gaussian_likelihood,
        allows=lambda mu: True,
    ),
)
DISTRIBUTIONS = {distribution.name: distribution for distribution in _DISTRIBUTIONS}
FAMILY_NAMES = (*DISTRIBUTIONS, "quasibinomial", "quasipoisson", "quasi")


def negative_binomial_distribution(theta: float) -> ExponentialFamily:
    """The negative binomial of a given shape, whose variance is `mu + mu^2 / theta`."""

    def unit_deviance(y: Array, mu: Array) -> Array:
        # MASS takes the logarithm of 1 for any count under 1.
        saturated = y * np.log(np.maximum(y, 1) / mu)
        return 2 * (saturated - (y + theta) * np.log1p((y - mu) / (mu + theta)))

    def log_likelihood(y: Array, mu: Array, weights: Array, *_: object) -> float:
        return WeightedCounts(y, weights).log_likelihood(mu, theta)

    return ExponentialFamily(
        name="negative binomial",
        links=("log", "identity", "sqrt"),
        variance=lambda mu: mu + mu * mu / theta,
        unit_deviance=unit_deviance,
        log_likelihood=log_likelihood,
        start=lambda y, sizes: np.where(y == 0, 1 / 6, y),
        support=lambda y: y >= 0,
        support_words="not be negative",
        outcome="count",
        has_dispersion=False,
        theta=theta,
    )


def _gamma_deviance_with_zeros(y: Array, mu: Array) -> Array:
    """The gamma's deviance, made finite at y = 0 as R makes it."""
    return np.maximum(2 * ((y - mu) / mu - np.log(np.where(y == 0, 1, y) / mu)), 0)


_ZERO_OR_MORE: dict[str, Any] = {
    "start": lambda y, sizes: np.where(y == 0, 0.1, y),
    "support": lambda y: y >= 0,
    "support_words": "not be negative",
}
# The variances of `quasi`: those of the distributions, with other starting values.
_VARIANCES = (
    replace(DISTRIBUTIONS["gaussian"], name="constant"),
    replace(
        DISTRIBUTIONS["binomial"],
        name="mu(1-mu)",
        start=lambda y, _: np.clip(y, 0.001, 0.999),
        outcome="continuous",
        mean_name="response",
    ),
    replace(DISTRIBUTIONS["poisson"], name="mu", mean_name="response", **_ZERO_OR_MORE),
    replace(
        DISTRIBUTIONS["Gamma"],
        name="mu^2",
        unit_deviance=_gamma_deviance_with_zeros,
        **_ZERO_OR_MORE,
    ),
    replace(DISTRIBUTIONS["inverse.gaussian"], name="mu^3", allows=_positive),
)
VARIANCES = {distribution.name: distribution for distribution in _VARIANCES}


def _distribution_named(name: str) -> ExponentialFamily:
    return (DISTRIBUTIONS | VARIANCES)[name]


def _of_each(function: Callable[[Array], Array], values: Any) -> Any:
    """A function of vectors, applied to a copy of some numbers of any shape."""
    numbers = np.array(values, dtype=float)
    with np.errstate(all="ignore"):
        results = function(numbers.ravel())
    return results.reshape(numbers.shape) if numbers.ndim else float(results[0])


@dataclass(frozen=True)
class Family:
    """A distribution and a link, under R's name for the family."""

    family: str
    distribution: ExponentialFamily
    functions: Link
    fixed_dispersion: bool = False  # Whether the dispersion is 1, rather than estimated.
    has_likelihood: bool = True  # A quasi family has only a link and a variance.
    # MASS's negative binomial doesn't tell R whether its dispersion is fixed. So `anova` has no
    # default test for it, and `rstudent` takes the dispersion to be estimated.
    declares_dispersion: bool = True

    @property
    def link(self) -> str:
        """The name of the link."""
        return self.functions.name

    @property
    def is_normal(self) -> bool:
        """Whether the likelihood is the normal one, so that the deviance is a sum of squares."""
        return self.distribution is DISTRIBUTIONS["gaussian"]

    @property
    def is_linear(self) -> bool:
        """Whether one step of least squares fits it."""
        return self.link == "identity" and self.distribution.variance is np.ones_like

    @cached_property
    def always_valid(self) -> bool:
        """Whether the link itself keeps the means inside the family's range."""
        if self.link == "log":  # A mean that overflows shows as a deviance that is NaN.
            return self.distribution.allows is _positive
        return self.link in ("logit", "probit", "cauchit", "cloglog")

    @property
    def quiet_range(self) -> tuple[float, float]:
        """The fitted means that R doesn't call "numerically 0 or 1". It checks two families."""
        edge = 10 * EPSILON
        ranges = {"binomial": (edge, 1 - edge), "poisson": (edge, np.inf)}
        return ranges.get(self.family, (-np.inf, np.inf))

    def linkfun(self, mu: Any) -> Any:
        """The linear predictors of these means: a number for a number, and otherwise an array."""
        return _of_each(self.functions.link, mu)

    def linkinv(self, eta: Any) -> Any:
        """The means at these linear predictors: a number for a number, and otherwise an array."""
        return _of_each(self.functions.mean, eta)

    def __repr__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"


GAUSSIAN = Family("gaussian", DISTRIBUTIONS["gaussian"], LINKS["identity"])
