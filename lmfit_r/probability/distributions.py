"""The table of distributions, over `scipy.special`: importing `scipy.stats` takes 0.4 s."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import inf
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability import incomplete, studentized_range
from lmfit_r.probability.incomplete import log_beta_kernel, log_binomial, log_poisson
from lmfit_r.probability.law import Law, is_count, log_complement, patched

_LOG_ROOT_2_PI = 0.9189385332046728
_NORMAL_DF = 1e20  # Beyond this t is normal, and F is chi-squared, to double precision.


def _signed(x: Array, lower: bool) -> Array:
    return x if lower else -x


def _located(
    log_density: Callable[..., Array],
    tail: Callable[..., Array],
    log_tail: Callable[..., Array],
    inverse: Callable[..., Array],
    inverse_of_log: Callable[..., Array],
) -> Law:
    """A symmetric law with a centre and a scale, from the functions of its standard form."""

    def support(centre: Array, scale: Array) -> tuple[Array, Array]:
        point = (scale == 0) | np.isinf(centre)
        return np.where(point, centre, -inf), np.where(point, centre, inf)

    return Law(
        lambda centre, scale: scale >= 0,
        support,
        lambda x, centre, scale: log_density((x - centre) / scale) - np.log(scale),
        lambda x, lower, centre, scale: tail(_signed((x - centre) / scale, lower)),
        lambda x, lower, centre, scale: log_tail(_signed((x - centre) / scale, lower)),
        exact_inverse=lambda p, lower, log, centre, scale: (
            centre + scale * _signed((inverse_of_log if log else inverse)(p), lower)
        ),
        ends=lambda centre, scale: (-inf, inf),
    )


NORMAL: Any = _located(
    lambda z: -z * z / 2 - _LOG_ROOT_2_PI,
    special.ndtr,
    special.log_ndtr,
    special.ndtri,
    special.ndtri_exp,
)
LOGISTIC = replace(
    _located(
        lambda z: special.log_expit(z) + special.log_expit(-z),
        special.expit,
        special.log_expit,
        special.logit,
        lambda log_p: log_p - log_complement(log_p),
    ),
    valid=lambda location, scale: scale > 0,
)
LOG_NORMAL = Law(
    NORMAL.valid,
    lambda *own: tuple(map(np.exp, NORMAL.support(*own))),
    lambda x, *own: np.where(x > 0, NORMAL.log_density(np.log(x), *own) - np.log(x), -inf),
    lambda x, *own: NORMAL.tail(np.log(x), *own),
    lambda x, *own: NORMAL.far_tail(np.log(x), *own),
    exact_inverse=lambda *own: np.exp(NORMAL.exact_inverse(*own)),
    ends=lambda *own: (0.0, inf),
)


def _lower_chance(p: Array, lower: bool, log: bool) -> Array:
    if log:
        return np.exp(p) if lower else -np.expm1(p)
    return p if lower else 1 - p


UNIFORM = Law(
    lambda low, high: (low <= high) & np.isfinite(high - low),
    lambda low, high: (low, high),
    lambda x, low, high: -np.log(high - low),
    lambda x, lower, low, high: (x - low if lower else high - x) / (high - low),
    exact_inverse=lambda p, lower, log, low, high: (
        low + _lower_chance(p, lower, log) * (high - low)
    ),
)


def _exponential_quantile(p: Array, lower: bool, log: bool, rate: Array) -> Array:
    if log:
        return np.asarray(-(log_complement(p) if lower else p) / rate)
    return np.asarray(-(np.log1p(-p) if lower else np.log(p)) / rate)


EXPONENTIAL = Law(
    lambda rate: rate >= 0,
    lambda rate: (0.0, np.where(rate == inf, 0, inf)),
    lambda x, rate: np.log(rate) - rate * x,
    lambda x, lower, rate: -np.expm1(-rate * x) if lower else np.exp(-rate * x),
    lambda x, lower, rate: np.log(rate * x) if lower else -rate * x,
    exact_inverse=_exponential_quantile,
    mass_at_zero=lambda rate: 0.0,
)
GAMMA: Any = Law(
    lambda shape, scale: (shape >= 0) & (scale > 0),
    lambda shape, scale: (0.0, np.where(shape == 0, 0, inf)),
    lambda x, shape, scale: log_poisson(shape - 1, x / scale) - np.log(scale),
    lambda x, lower, shape, scale: incomplete.gamma_tail(x / scale, lower, shape),
    lambda x, lower, shape, scale: incomplete.far_gamma_tail(x / scale, lower, shape),
    lambda p, lower, shape, scale: (
        scale * (special.gammaincinv if lower else special.gammainccinv)(shape, p)
    ),
    ends=lambda shape, scale: (0.0, inf),
    # With a shape of 0 all the mass is at 0, but R still says that P(X <= 0) is 0.
    mass_at_zero=lambda shape, scale: 0.0,
)
CHI_SQUARED: Any = Law(
    lambda df: df >= 0,
    lambda df: GAMMA.support(df, 2),
    lambda x, df: GAMMA.log_density(x, df / 2, 2),
    lambda x, lower, df: GAMMA.tail(x, lower, df / 2, 2),
    lambda x, lower, df: GAMMA.far_tail(x, lower, df / 2, 2),
    lambda p, lower, df: GAMMA.inverse(p, lower, df / 2, 2),
    ends=lambda df: (0.0, inf),
    mass_at_zero=lambda df: 0.0,
)
BETA = Law(
    lambda a, b: (a >= 0) & (b >= 0) & (a / b >= 0),
    lambda a, b: ((a / b == inf) * 1.0, (a / b > 0) * 1.0),
    incomplete.log_beta_density,
    lambda x, *own: incomplete.beta_tail(x, 1 - x, *own),
    lambda x, *own: incomplete.far_beta_tail(x, 1 - x, *own),
    lambda p, lower, a, b: (
        special.betaincinv(a, b, p) if lower else 1 - special.betaincinv(b, a, p)
    ),
    ends=lambda a, b: (0.0, 1.0),
)


def _log_t_density(x: Array, df: Array) -> Array:
    normal, df = df == inf, np.minimum(df, _NORMAL_DF)
    ratio = np.abs(x) / np.sqrt(df)
    spread = np.where(ratio > 1e100, 2 * np.log(np.abs(x)) - np.log(df), np.log1p(ratio * ratio))
    height = log_poisson(df / 2, df / 2) - log_poisson((df - 1) / 2, df / 2) - _LOG_ROOT_2_PI
    return height - np.where(normal, x * x, (df + 1) * spread) / 2


def _far_t_tail(x: Array, lower: bool, df: Array) -> Array:
    square = x * x
    beta = df / (df + square), square / (df + square), True, df / 2, np.full(1, 0.5)
    # Mills' ratio serves where the beta's argument underflows, or is too near 1.
    mills = _log_t_density(x, df) + np.log(np.abs(x)) + np.log(1 / df + 1 / square)
    logs = np.where(square > 1e20 * df, mills, incomplete.far_beta_tail(*beta) - np.log(2))
    logs = np.where(df > 1e9 * square, mills + np.log1p((3 / square - 1) / square), logs)
    return np.where(df >= _NORMAL_DF, special.log_ndtr(-np.abs(x)), logs)


def _t_tail(x: Array, lower: bool, df: Array) -> Array:
    x = _signed(x, lower)
    tail = special.stdtr(np.minimum(df, _NORMAL_DF), x)
    patched(tail, df > 1e15, special.ndtr, x)
    # scipy squares x, which overflows long before the heaviest tails are spent.
    return patched(tail, x < -1e100, lambda x, df: np.exp(_far_t_tail(x, True, df)), x, df)


STUDENT = Law(
    lambda df: df > 0,
    lambda df: (-inf, inf),
    _log_t_density,
    _t_tail,
    _far_t_tail,
    lambda p, lower, df: np.where(p == 0.5, 0, _signed(special.stdtrit(df, p), lower)),
)


def f_as_beta(x: Array, df1: Array, df2: Array) -> tuple[Array, Array, Array, Array]:
    """The beta variable that F stands for, one less it, and its two shapes."""
    odds = x * (df1 / df2)
    return (
        np.where(odds < 1, odds / (1 + odds), 1 / (1 + 1 / odds)),
        1 / (1 + odds),
        df1 / 2,
        df2 / 2,
    )


def _f_tail(of_beta: Callable[..., Array], of_gamma: Callable[..., Array]) -> Callable[..., Array]:
    def tail(x: Array, lower: bool, df1: Array, df2: Array) -> Array:
        share, rest, a, b = f_as_beta(x, df1, df2)
        result = of_beta(share, rest, lower, a, b)
        patched(result, df2 >= _NORMAL_DF, lambda x, a: of_gamma(x * a, lower, a), x, a)
        return patched(result, df1 >= _NORMAL_DF, lambda x, b: of_gamma(b / x, not lower, b), x, b)

    return tail


def _log_f_density(x: Array, df1: Array, df2: Array) -> Array:
    beta = f_as_beta(x, np.minimum(df1, _NORMAL_DF), np.minimum(df2, _NORMAL_DF))
    kernel = log_beta_kernel(*beta)
    for df, other, point in ((df1, df2, x), (df2, df1, 1 / x)):
        limit = lambda x, a: log_poisson(a, a * x) + np.log(a)  # noqa: E731
        patched(kernel, other == inf, limit, point, df / 2)
    return np.where(x > 0, kernel - np.log(x), special.xlogy(df1 - 2, 0))


def _f_inverse(p: Array, lower: bool, df1: Array, df2: Array) -> Array:
    if not lower:
        return 1 / _f_inverse(p, True, df2, df1)
    share = special.betaincinv(df1 / 2, df2 / 2, p)
    return np.asarray(share / (1 - share) * df2 / df1)


FISHER = Law(
    lambda df1, df2: (df1 > 0) & (df2 > 0) & (np.minimum(df1, df2) < inf),
    lambda df1, df2: (0.0, inf),
    _log_f_density,
    _f_tail(incomplete.beta_tail, incomplete.gamma_tail),
    _f_tail(incomplete.far_beta_tail, incomplete.far_gamma_tail),
    _f_inverse,
)


def _binomial_tail(of_beta: Callable[..., Array]) -> Callable[..., Array]:
    def tail(k: Array, lower: bool, n: Array, p: Array) -> Array:
        p = np.broadcast_to(p, k.shape)
        return of_beta(p, 1 - p, not lower, k + 1, np.rint(n) - k)

    return tail


BINOMIAL = Law(
    lambda n, p: is_count(n) & (p >= 0) & (p <= 1),
    lambda n, p: (np.rint(n) * (p == 1), np.rint(n) * (p > 0)),
    lambda k, n, p: log_binomial(k, np.rint(n) - k, p, 1 - p),
    _binomial_tail(incomplete.beta_tail),
    _binomial_tail(incomplete.far_beta_tail),
    discrete=True,
    ends=lambda n, p: (0.0, np.rint(n)),
)
POISSON = Law(
    lambda mean: mean >= 0,
    lambda mean: (np.where(mean == inf, inf, 0), np.where(mean == 0, 0, inf)),
    log_poisson,
    lambda k, lower, mean: incomplete.gamma_tail(mean, not lower, k + 1),
    lambda k, lower, mean: incomplete.far_gamma_tail(mean, not lower, k + 1),
    discrete=True,
)


def _log_hypergeometric(x: Array, *counts: Any) -> Array:
    m, n, k = map(np.rint, counts)
    p, q = k / (m + n), (m + n - k) / (m + n)
    both = log_binomial(x, m - x, p, q) + log_binomial(k - x, n - k + x, p, q)
    return np.asarray(both - log_binomial(k, m + n - k, p, q))


def _log_hypergeometric_tail(x: float, lower: bool, *counts: float) -> float:
    """The masses are summed away from the mean, for as long as they matter."""
    m, n, k = np.rint(counts)
    mean = k * m / (m + n)
    reach, downward = 10 * np.sqrt(min(mean, m - mean, k - mean)) // 1 + 50, x + 0.5 < mean
    ends = (max(0, k - n, x - reach), x) if downward else (x + 1, min(m, k, x + reach))
    total = np.logaddexp.reduce(_log_hypergeometric(np.arange(ends[0], ends[1] + 1), m, n, k))
    return float(total if downward == lower else log_complement(total))


def each(function: Callable[..., float]) -> Callable[..., Array]:
    """A function of single numbers, made to take arrays."""
    return lambda *arrays: np.array([function(*one) for one in np.broadcast(*arrays)], float)


HYPERGEOMETRIC = Law(
    lambda m, n, k: (m >= 0) & (n >= 0) & (k >= 0) & (k <= m + n) & (m + n < inf),
    lambda m, n, k: (np.maximum(0, np.rint(k) - np.rint(n)), np.rint(np.minimum(m, k))),
    _log_hypergeometric,
    lambda *own: np.exp(each(_log_hypergeometric_tail)(*own)),
    each(_log_hypergeometric_tail),
    discrete=True,
)


def _tukey_tail(q: Array, lower: bool, *parameters: Array) -> Array:
    rows = np.column_stack(np.broadcast_arrays(q, *parameters)[1:])
    below = np.empty(len(q))
    for means, df, ranges in np.unique(rows, axis=0):
        own = (rows == (means, df, ranges)).all(axis=1)
        below[own] = studentized_range.probability(q[own], means, df, ranges)
    return below if lower else 1 - below


TUKEY = Law(
    lambda means, df, ranges: (means >= 2) & (means < inf) & (df >= 2) & (ranges >= 1),
    lambda *own: (0.0, inf),
    NotImplemented,  # R has no `dtukey`.
    _tukey_tail,
)
