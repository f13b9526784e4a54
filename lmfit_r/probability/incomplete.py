"""The gamma and beta families' masses and tails, where scipy's underflow or lose digits.

The masses are in Loader's (2000) saddle-point form, which is accurate for counts of any size.
The far tails are the continued fractions of DLMF 8.9 and 8.17, kept in logarithms.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.law import patched

_MOST_TERMS = 2000
_HUGE_SHAPE = 1e5  # Beyond this scipy 1.11 cuts its continued fraction short.


def log_poisson(k: Any, mean: Any) -> Array:
    """log(mean^k exp(-mean) / k!), for any real `k` above -1."""
    direct = special.xlogy(k, mean) - mean - special.gammaln(k + 1)
    near = (k > 30) & (mean > k / 4) & (mean < 4 * k)
    if not np.any(near):
        return np.asarray(direct)
    excess, square = (mean - k) / k, 1 / (k * k)
    stirling = (1 / 12 - (1 / 360 - (1 / 1260 - square / 1680) * square) * square) / k
    saddle = k * (np.log1p(excess) - excess) - stirling - np.log(2 * np.pi * k) / 2
    return np.where(near, saddle, direct)


def log_binomial(hits: Any, misses: Any, p: Any, q: Any) -> Array:
    """The log of the binomial mass, for real counts. `q` is 1 - `p`, known as accurately."""
    n = hits + misses
    return np.asarray(log_poisson(hits, n * p) + log_poisson(misses, n * q) - log_poisson(n, n))


def log_beta_kernel(x: Any, y: Any, a: Any, b: Any) -> Array:
    """log(x^a y^b / B(a, b)), where `y` is 1 - `x`."""
    return np.asarray(log_binomial(a, b, x, y) + np.log(a / (a + b) * b))


def log_beta_density(x: Array, a: Array, b: Array) -> Array:
    """The log of the beta density."""
    direct = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)
    saddle = np.log(a + b - 1) + log_binomial(a - 1, b - 1, x, 1 - x)
    return np.where((a > 2) & (b > 2), saddle, direct)


def _fraction(first: Array, term: Callable[[int], tuple[Any, Any]]) -> Array:
    """`first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `term(i)` is (ai, bi)."""
    value, above, below = first, first, np.zeros_like(first)
    for i in range(1, _MOST_TERMS):
        a, b = term(i)
        above, below = b + a / above, 1 / (b + a * below)
        value = value * (above * below)
        if i % 2 and not (np.abs(above * below - 1) > 1e-14).any():
            break
    return value


def gamma_tail(x: Array, lower: bool, a: Array) -> Array:
    """A tail of the gamma distribution of scale 1."""
    return np.asarray((special.gammainc if lower else special.gammaincc)(a, x))


def far_gamma_tail(x: Array, lower: bool, a: Array) -> Array:
    """The log of such a tail, if it is tiny."""
    if lower:
        fraction = _fraction(
            a + 0 * x, lambda i: (-(a + i // 2) * x if i % 2 else i // 2 * x, a + i)
        )
    else:
        fraction = _fraction(x + 1 - a, lambda i: (i * (a - i), x + 2 * i + 1 - a))
    return np.asarray(log_poisson(a, x) + np.log(a / fraction))


@cache
def _legendre() -> tuple[Array, Array]:
    nodes, weights = special.roots_legendre(32)
    return (nodes[:, None] + 1) / 2, weights / 2


def _huge_beta_tail(x: Array, y: Array, a: Array, b: Array) -> Array:
    """The lower tail of a nearly normal beta, by integrating away from the mean."""
    low = x < a / (a + b)
    x, y, a, b = (np.where(low, *pair) for pair in ((x, y), (y, x), (a, b), (b, a)))
    sd = np.sqrt(a * b / (a + b)) / (a + b)
    z = (a * y - b * x) / (a + b) / sd

    def area(x: Array, y: Array, a: Array, b: Array, width: Array) -> Array:
        nodes, weights = _legendre()
        x, y = x - nodes * width, y + nodes * width
        return np.asarray(weights @ np.exp(log_beta_kernel(x, y, a, b) - np.log(x * y)) * width)

    small = patched(np.zeros(len(x)), z < 45, area, x, y, a, b, sd * (np.sqrt(z * z + 90) - z))
    return np.where(low, small, 1 - small)


def beta_tail(x: Array, y: Array, lower: bool, a: Array, b: Array) -> Array:
    """A tail of the beta distribution at `x`, where `y` is 1 - `x`, known as accurately."""
    if not lower:
        x, y, a, b = y, x, b, a
    tail = np.asarray(special.betainc(a, b, x))
    patched(tail, (np.minimum(a, b) > _HUGE_SHAPE) & (a + b < 1e20), _huge_beta_tail, x, y, a, b)
    if not (y < 1e-4).any():
        return tail
    # Here `x` has lost digits of `y`: use the other tail if it is small, or allow for the loss.
    other = special.betainc(b, a, y)
    lost = np.exp(log_beta_kernel(x, y, a, b)) * ((1 - x - y) / (x * y))
    return np.where(y < 1e-4, np.where(other < 0.999, 1 - other, tail + np.nan_to_num(lost)), tail)


def far_beta_tail(x: Array, y: Array, lower: bool, a: Array, b: Array) -> Array:
    """The log of such a tail, if it is tiny."""
    if not lower:
        x, y, a, b = y, x, b, a

    def term(i: int) -> tuple[Array, float]:
        m = i // 2
        top = -(a + m) * (a + b + m) if i % 2 else m * (b - m)
        return top * x / ((a + i - 1) * (a + i)), 1.0

    return np.asarray(log_beta_kernel(x, y, a, b) - np.log(a * _fraction(np.ones_like(x), term)))
