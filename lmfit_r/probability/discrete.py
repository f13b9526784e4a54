"""The distributions of counts."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy import inf

from lmfit_r.base.arrays import Array
from lmfit_r.probability import incomplete
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import (
    is_count,
    log_complement,
    replace_where,
    vectorise,
    where,
)
from lmfit_r.probability.incomplete import log_binomial, log_poisson


def _binomial_support(size: Array, prob: Array) -> tuple[Array, Array]:
    size = np.rint(size)
    return where(prob == 1, size, 0.0), where(prob > 0, size, 0.0)


def _binomial_tail_from(beta_tail: Callable[..., Array]) -> Callable[..., Array]:
    """A binomial tail is the opposite tail of a beta distribution, at the chance of success."""

    def tail(k: Array, lower: bool, size: Array, prob: Array) -> Array:
        prob = prob + 0 * k  # One for each count.
        return beta_tail(prob, 1 - prob, not lower, k + 1, np.rint(size) - k)

    return tail


BINOMIAL = Distribution(
    valid=lambda size, prob: is_count(size) & (prob >= 0) & (prob <= 1),
    support=_binomial_support,
    log_density=lambda k, size, prob: log_binomial(k, np.rint(size) - k, prob, 1 - prob),
    tail=_binomial_tail_from(incomplete.beta_tail),
    far_log_tail=_binomial_tail_from(incomplete.far_beta_tail),
    extreme_quantiles=lambda size, prob: (0.0, np.rint(size)),
    discrete=True,
)
POISSON = Distribution(
    valid=lambda mean: mean >= 0,
    support=lambda mean: (where(mean == inf, inf, 0), where(mean == 0, 0, inf)),
    log_density=log_poisson,
    tail=lambda k, lower, mean: incomplete.gamma_tail(mean, not lower, k + 1),
    far_log_tail=lambda k, lower, mean: incomplete.far_gamma_tail(mean, not lower, k + 1),
    discrete=True,
)


def _negative_binomial_tail_from(
    beta_tail: Callable[..., Array], gamma_tail: Callable[..., Array]
) -> Callable[..., Array]:
    """A negative binomial tail is the same tail of a beta, at the chance of success."""

    def tail(k: Array, lower: bool, size: Array, p: Array, q: Array) -> Array:
        def as_poisson(k: Array, size: Array, q: Array) -> Array:
            return gamma_tail(-(size + k / 2) * np.log1p(-q), not lower, k + 1)

        result = beta_tail(p + 0 * k, q + 0 * k, lower, size, k + 1)  # A chance for each count.
        # scipy 1.11 loses the beta's digits at huge sizes, where this limit has them all.
        is_nearly_poisson = (size > 1e6 * (k + 1)) & (q < 1e-6)
        return replace_where(result, is_nearly_poisson, as_poisson, k, size, q)

    return tail


# The chances of success and of failure are both given, so that a tiny one keeps its digits.
NEGATIVE_BINOMIAL = Distribution(
    valid=lambda size, p, q: (size >= 0) & (size < inf) & (p > 0) & (q >= 0),
    support=lambda size, p, q: (0.0, where((size == 0) | (q == 0), 0.0, inf)),
    log_density=lambda k, size, p, q: log_binomial(size, k, p, q) - np.log1p(k / size),
    tail=_negative_binomial_tail_from(incomplete.beta_tail, incomplete.gamma_tail),
    far_log_tail=_negative_binomial_tail_from(incomplete.far_beta_tail, incomplete.far_gamma_tail),
    discrete=True,
)


def _is_urn(white: Array, black: Array, drawn: Array) -> Array:
    total = white + black
    return (white >= 0) & (black >= 0) & (drawn >= 0) & (drawn <= total) & (total < inf)


def _hypergeometric_support(white: Array, black: Array, drawn: Array) -> tuple[Array, Array]:
    return np.maximum(0, np.rint(drawn) - np.rint(black)), np.rint(np.minimum(white, drawn))


def _hypergeometric_log_mass(x: Array, white: Array, black: Array, drawn: Array) -> Array:
    """As a ratio of binomial masses, which keeps its digits however full the urn (Loader, 2000)."""
    white, black, drawn = np.rint(white), np.rint(black), np.rint(drawn)
    total = white + black
    p, q = drawn / total, (total - drawn) / total
    of_white = log_binomial(x, white - x, p, q)
    of_black = log_binomial(drawn - x, black - drawn + x, p, q)
    return of_white + of_black - log_binomial(drawn, total - drawn, p, q)


@vectorise
@lru_cache(maxsize=1024)  # Counts repeat, and so do the steps of a search for quantiles.
def _hypergeometric_log_tail(x: float, lower: bool, *urn: float) -> float:
    """The masses are summed away from the mean, for as long as they matter."""
    white, black, drawn = np.rint(urn)
    mean = drawn * white / (white + black)
    most_terms = 10 * np.sqrt(min(mean, white - mean, drawn - mean)) // 1 + 50
    is_below_mean = x + 0.5 < mean
    if is_below_mean:
        counts = np.arange(max(0, drawn - black, x - most_terms), x + 1)
    else:
        counts = np.arange(x + 1, min(white, drawn, x + most_terms) + 1)
    log_sum = np.logaddexp.reduce(_hypergeometric_log_mass(counts, white, black, drawn))
    return float(log_sum if is_below_mean == lower else log_complement(log_sum))


HYPERGEOMETRIC = Distribution(
    valid=_is_urn,
    support=_hypergeometric_support,
    log_density=_hypergeometric_log_mass,
    tail=lambda x, lower, *urn: np.exp(_hypergeometric_log_tail(x, lower, *urn)),
    far_log_tail=_hypergeometric_log_tail,
    discrete=True,
)
