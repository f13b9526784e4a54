"""The gamma and beta families' masses and tails, where scipy's underflow or lose digits.

The masses are in Loader's (2000) saddle-point form, which is accurate for counts of any size.
The far tails are the continued fractions of DLMF 8.9 and 8.17, kept in logarithms.
Throughout, `a` and `b` are shapes, and `y` is 1 - `x`, known as accurately as `x` is.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.elementwise import any_true, replace_where, where

_MOST_TERMS = 2000
_HUGE_SHAPE = 1e5  # Beyond this scipy 1.11 cuts its continued fraction short.


def log_poisson(k: Any, mean: Any) -> Array:
    """log(mean^k exp(-mean) / k!), for any real `k` above -1."""
    direct = special.xlogy(k, mean) - mean - special.gammaln(k + 1)
    terms_cancel = (k > 30) & (mean > k / 4) & (mean < 4 * k)
    if not any_true(terms_cancel):
        return direct
    excess = (mean - k) / k
    inverse_square = 1 / (k * k)
    series = 1 / 360 - (1 / 1260 - inverse_square / 1680) * inverse_square
    stirling_error = (1 / 12 - series * inverse_square) / k
    saddle_point = k * (np.log1p(excess) - excess) - stirling_error - np.log(2 * np.pi * k) / 2
    return where(terms_cancel, saddle_point, direct)


def log_binomial(successes: Any, failures: Any, p: Any, q: Any) -> Array:
    """The log of the binomial mass, for real counts. `q` is 1 - `p`, known as accurately."""
    n = successes + failures
    return log_poisson(successes, n * p) + log_poisson(failures, n * q) - log_poisson(n, n)


def log_beta_kernel(x: Array, y: Array, a: Array, b: Array) -> Array:
    """log(x^a y^b / B(a, b))."""
    return log_binomial(a, b, x, y) + np.log(a / (a + b) * b)


def log_beta_density(x: Array, a: Array, b: Array) -> Array:
    """The log of the beta density."""
    direct = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)
    saddle_point = np.log(a + b - 1) + log_binomial(a - 1, b - 1, x, 1 - x)
    return where((a > 2) & (b > 2), saddle_point, direct)


def _continued_fraction(first: Array, term: Callable[[int], tuple[Any, Any]]) -> Array:
    """`first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `term(i)` is (ai, bi)."""
    value = numerator_ratio = first
    denominator_ratio = np.zeros_like(first)
    for i in range(1, _MOST_TERMS):
        a, b = term(i)
        numerator_ratio = b + a / numerator_ratio
        denominator_ratio = 1 / (b + a * denominator_ratio)
        change = numerator_ratio * denominator_ratio
        value = value * change
        # An even term can be tiny long before the end, so only the odd ones are judged.
        if i % 2 == 1 and not (abs(change - 1) > 1e-14).any():
            break
    return value


def gamma_tail(x: Array, lower: bool, a: Array) -> Array:
    """A tail of the gamma distribution of scale 1."""
    return special.gammainc(a, x) if lower else special.gammaincc(a, x)


def far_gamma_tail(x: Array, lower: bool, a: Array) -> Array:
    """The log of a tail of the gamma distribution of scale 1, if that tail is tiny."""

    def lower_term(i: int) -> tuple[Array, Array]:
        m = i // 2
        return (-(a + m) * x if i % 2 == 1 else m * x), a + i

    def upper_term(i: int) -> tuple[Array, Array]:
        return i * (a - i), x + 2 * i + 1 - a

    if lower:
        fraction = _continued_fraction(a + np.zeros_like(x), lower_term)
    else:
        fraction = _continued_fraction(x + 1 - a, upper_term)
    return log_poisson(a, x) + np.log(a / fraction)


@cache
def _legendre_rule() -> tuple[Array, Array]:
    """Gauss's nodes between 0 and 1, as a column, and their weights."""
    nodes, weights = special.roots_legendre(32)
    return (nodes[:, None] + 1) / 2, weights / 2


def _beta_area_below(x: Array, y: Array, a: Array, b: Array, width: Array) -> Array:
    """The area under the beta density from `x - width` to `x`."""
    nodes, weights = _legendre_rule()
    x, y = x - nodes * width, y + nodes * width
    return weights @ np.exp(log_beta_kernel(x, y, a, b) - np.log(x * y)) * width


def _huge_beta_tail(x: Array, y: Array, a: Array, b: Array) -> Array:
    """The lower tail of a nearly normal beta, by integrating away from the mean."""
    x, y, a, b = np.atleast_1d(x, y, a, b)
    below_mean = x < a / (a + b)
    # Points above the mean are reflected, so that the small tail is always the lower one.
    x, y = where(below_mean, x, y), where(below_mean, y, x)
    a, b = where(below_mean, a, b), where(below_mean, b, a)
    sd = np.sqrt(a * b / (a + b)) / (a + b)
    z = (a * y - b * x) / (a + b) / sd
    width = sd * (np.sqrt(z * z + 90) - z)  # Over this the density falls by a factor of exp(45).
    small_tail = replace_where(np.zeros(len(x)), z < 45, _beta_area_below, x, y, a, b, width)
    return where(below_mean, small_tail, 1 - small_tail)


def beta_tail(x: Array, y: Array, lower: bool, a: Array, b: Array) -> Array:
    """A tail of the beta distribution at `x`."""
    if not lower:
        return beta_tail(y, x, True, b, a)
    is_huge = (a > _HUGE_SHAPE) & (b > _HUGE_SHAPE) & (a + b < 1e20)
    tail = replace_where(special.betainc(a, b, x), is_huge, _huge_beta_tail, x, y, a, b)
    return replace_where(tail, y < 1e-4, _beta_tail_near_one, tail, x, y, a, b)


def _beta_tail_near_one(tail: Array, x: Array, y: Array, a: Array, b: Array) -> Array:
    """The lower tail, mended for the digits of `y` that `x` has lost by being near 1."""
    upper_tail = special.betainc(b, a, y)
    lost_area = np.exp(log_beta_kernel(x, y, a, b)) * ((1 - x - y) / (x * y))
    return where(upper_tail < 0.999, 1 - upper_tail, tail + np.nan_to_num(lost_area))


def far_beta_tail(x: Array, y: Array, lower: bool, a: Array, b: Array) -> Array:
    """The log of a tail of the beta distribution at `x`, if that tail is tiny."""
    if not lower:
        return far_beta_tail(y, x, True, b, a)

    def term(i: int) -> tuple[Array, float]:
        m = i // 2
        numerator = -(a + m) * (a + b + m) if i % 2 == 1 else m * (b - m)
        return numerator * x / ((a + i - 1) * (a + i)), 1.0

    fraction = _continued_fraction(np.ones_like(x), term)
    return log_beta_kernel(x, y, a, b) - np.log(a * fraction)
