"""The continuous distributions, over `scipy.special`: importing `scipy.stats` takes 0.4 s."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy import inf
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability import incomplete, studentized_range
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import log_complement, replace_where, where
from lmfit_r.probability.incomplete import log_beta_kernel, log_poisson

_LOG_ROOT_2_PI = 0.9189385332046728
_NORMAL_DF = 1e20  # Beyond this t is normal, and F is chi-squared, to double precision.
_LEAST_DF = 1e-9


def _finite_df(df: Array) -> Array:
    """Degrees of freedom that scipy can take, and that give the same answer."""
    return where(df > _NORMAL_DF, np.float64(_NORMAL_DF), df)


def _to_lower_side(x: Array, lower: bool) -> Array:
    """By symmetry, the upper tail at `x` is the lower tail at `-x`."""
    return x if lower else -x


def _location_scale_family(
    *,
    log_density: Callable[[Array], Array],
    cdf: Callable[[Array], Array],
    log_cdf: Callable[[Array], Array],
    quantile: Callable[[Array], Array],
    quantile_of_log: Callable[[Array], Array],
) -> Distribution:
    """A symmetric family with a location and a scale, from the functions of its standard form."""

    def support(location: Array, scale: Array) -> tuple[Array, Array]:
        is_point = (scale == 0) | (abs(location) == inf)
        return where(is_point, location, -inf), where(is_point, location, inf)

    def scaled_log_density(x: Array, location: Array, scale: Array) -> Array:
        return log_density((x - location) / scale) - np.log(scale)

    def tail(x: Array, lower: bool, location: Array, scale: Array) -> Array:
        return cdf(_to_lower_side((x - location) / scale, lower))

    def log_tail(x: Array, lower: bool, location: Array, scale: Array) -> Array:
        return log_cdf(_to_lower_side((x - location) / scale, lower))

    def inverse(p: Array, lower: bool, log: bool, location: Array, scale: Array) -> Array:
        standard = quantile_of_log(p) if log else quantile(p)
        return location + scale * _to_lower_side(standard, lower)

    return Distribution(
        valid=lambda location, scale: scale >= 0,
        support=support,
        log_density=scaled_log_density,
        tail=tail,
        far_log_tail=log_tail,
        exact_inverse=inverse,
        extreme_quantiles=lambda location, scale: (-inf, inf),
    )


NORMAL = _location_scale_family(
    log_density=lambda z: -z * z / 2 - _LOG_ROOT_2_PI,
    cdf=special.ndtr,
    log_cdf=special.log_ndtr,
    quantile=special.ndtri,
    quantile_of_log=special.ndtri_exp,
)
LOGISTIC = replace(
    _location_scale_family(
        log_density=lambda z: special.log_expit(z) + special.log_expit(-z),
        cdf=special.expit,
        log_cdf=special.log_expit,
        quantile=special.logit,
        quantile_of_log=lambda log_p: log_p - log_complement(log_p),
    ),
    valid=lambda location, scale: scale > 0,
)


def _cauchy_cdf(z: Array) -> Array:
    return np.arctan2(1, -z) / np.pi  # This keeps its digits far into the lower tail.


def _cauchy_quantile(below: Array, above: Array) -> Array:
    """The quantile with these two tails, from the smaller of them."""
    z = where(below < above, -1 / np.tan(np.pi * below), 1 / np.tan(np.pi * above))
    return where(below == above, 0.0, z)


CAUCHY = replace(
    _location_scale_family(
        log_density=lambda z: -np.log(np.pi) - np.log1p(z * z),
        cdf=_cauchy_cdf,
        log_cdf=lambda z: np.log(_cauchy_cdf(z)),
        quantile=lambda p: _cauchy_quantile(p, 1 - p),
        quantile_of_log=lambda log_p: _cauchy_quantile(np.exp(log_p), -np.expm1(log_p)),
    ),
    valid=lambda location, scale: scale > 0,
)


def _log_normal_support(meanlog: Array, sdlog: Array) -> tuple[Array, Array]:
    low, high = NORMAL.support(meanlog, sdlog)
    return np.exp(low), np.exp(high)


def _log_normal_log_density(x: Array, meanlog: Array, sdlog: Array) -> Array:
    return where(x > 0, NORMAL.log_density(np.log(x), meanlog, sdlog) - np.log(x), -inf)


def _log_normal_log_tail(x: Array, lower: bool, meanlog: Array, sdlog: Array) -> Array:
    return special.log_ndtr(_to_lower_side((np.log(x) - meanlog) / sdlog, lower))


def _log_normal_quantile(p: Array, lower: bool, log: bool, meanlog: Array, sdlog: Array) -> Array:
    return np.exp(NORMAL.quantile(p, meanlog, sdlog, lower=lower, log=log))


LOG_NORMAL = Distribution(
    valid=NORMAL.valid,
    support=_log_normal_support,
    log_density=_log_normal_log_density,
    tail=lambda x, lower, meanlog, sdlog: NORMAL.tail(np.log(x), lower, meanlog, sdlog),
    far_log_tail=_log_normal_log_tail,
    exact_inverse=_log_normal_quantile,
    extreme_quantiles=lambda meanlog, sdlog: (0.0, inf),
)


def _lower_tail(p: Array, lower: bool, log: bool) -> Array:
    """P(X <= x), from a probability in any of the forms that a q function takes."""
    if log:
        return np.exp(p) if lower else -np.expm1(p)
    return p if lower else 1 - p


def _uniform_quantile(p: Array, lower: bool, log: bool, low: Array, high: Array) -> Array:
    return low + _lower_tail(p, lower, log) * (high - low)


UNIFORM = Distribution(
    valid=lambda low, high: (low <= high) & (high - low < inf),
    support=lambda low, high: (low, high),
    log_density=lambda x, low, high: 0 * x - np.log(high - low),  # One for each point.
    tail=lambda x, lower, low, high: (x - low if lower else high - x) / (high - low),
    exact_inverse=_uniform_quantile,
)


def _log_upper_tail(p: Array, lower: bool, log: bool) -> Array:
    """log(P(X > x)), from a probability in any of the forms that a q function takes."""
    if log:
        return log_complement(p) if lower else p
    return np.log1p(-p) if lower else np.log(p)


EXPONENTIAL = Distribution(
    valid=lambda rate: rate >= 0,
    support=lambda rate: (0.0, where(rate == inf, 0, inf)),
    log_density=lambda x, rate: np.log(rate) - rate * x,
    tail=lambda x, lower, rate: -np.expm1(-rate * x) if lower else np.exp(-rate * x),
    far_log_tail=lambda x, lower, rate: np.log(rate * x) if lower else -rate * x,
    exact_inverse=lambda p, lower, log, rate: -_log_upper_tail(p, lower, log) / rate,
    mass_at_zero=lambda rate: 0.0,
)


def _weibull_log_density(x: Array, shape: Array, scale: Array) -> Array:
    return np.log(shape / scale) + special.xlogy(shape - 1, x / scale) - (x / scale) ** shape


def _weibull_far_log_tail(x: Array, lower: bool, shape: Array, scale: Array) -> Array:
    return shape * np.log(x / scale) if lower else -((x / scale) ** shape)


WEIBULL = Distribution(
    valid=lambda shape, scale: (shape > 0) & (scale > 0),
    support=lambda shape, scale: (0.0, inf),
    log_density=_weibull_log_density,
    tail=lambda x, lower, shape, scale: EXPONENTIAL.tail((x / scale) ** shape, lower, 1.0),
    far_log_tail=_weibull_far_log_tail,
    exact_inverse=lambda p, lower, log, shape, scale: (
        scale * (-_log_upper_tail(p, lower, log)) ** (1 / shape)
    ),
)


def _gamma_inverse(p: Array, lower: bool, shape: Array, scale: Array | float) -> Array:
    standard = special.gammaincinv(shape, p) if lower else special.gammainccinv(shape, p)
    return scale * standard


GAMMA = Distribution(
    valid=lambda shape, scale: (shape >= 0) & (scale > 0),
    support=lambda shape, scale: (0.0, where(shape == 0, 0, inf)),
    log_density=lambda x, shape, scale: log_poisson(shape - 1, x / scale) - np.log(scale),
    tail=lambda x, lower, shape, scale: incomplete.gamma_tail(x / scale, lower, shape),
    far_log_tail=lambda x, lower, shape, scale: incomplete.far_gamma_tail(x / scale, lower, shape),
    inverse=_gamma_inverse,
    extreme_quantiles=lambda shape, scale: (0.0, inf),
    # With a shape of 0 all the mass is at 0, but R still says that P(X <= 0) is 0.
    mass_at_zero=lambda shape, scale: 0.0,
)
CHI_SQUARED = Distribution(
    valid=lambda df: df >= 0,
    support=lambda df: GAMMA.support(df / 2, 2),
    log_density=lambda x, df: GAMMA.log_density(x, df / 2, 2),
    tail=lambda x, lower, df: incomplete.gamma_tail(x / 2, lower, df / 2),
    far_log_tail=lambda x, lower, df: incomplete.far_gamma_tail(x / 2, lower, df / 2),
    inverse=lambda p, lower, df: _gamma_inverse(p, lower, df / 2, 2),
    extreme_quantiles=lambda df: (0.0, inf),
    mass_at_zero=lambda df: 0.0,
)


def _beta_support(a: Array, b: Array) -> tuple[Array, Array]:
    """From 0 to 1, unless one shape is nothing beside the other, which leaves a single point."""
    return where(a / b == inf, 1.0, 0.0), where(a / b > 0, 1.0, 0.0)


def _beta_inverse(p: Array, lower: bool, a: Array, b: Array) -> Array:
    return special.betaincinv(a, b, p) if lower else 1 - special.betaincinv(b, a, p)


BETA = Distribution(
    valid=lambda a, b: (a >= 0) & (b >= 0) & (a / b >= 0),
    support=_beta_support,
    log_density=incomplete.log_beta_density,
    tail=lambda x, lower, a, b: incomplete.beta_tail(x, 1 - x, lower, a, b),
    far_log_tail=lambda x, lower, a, b: incomplete.far_beta_tail(x, 1 - x, lower, a, b),
    inverse=_beta_inverse,
    extreme_quantiles=lambda a, b: (0.0, 1.0),
)


def _t_log_density(x: Array, df: Array) -> Array:
    is_normal = df == inf
    df = _finite_df(df)
    ratio = abs(x) / np.sqrt(df)
    # This is log(1 + x^2 / df), also where the square would overflow.
    log_base = where(ratio > 1e100, 2 * np.log(abs(x)) - np.log(df), np.log1p(ratio * ratio))
    log_peak = log_poisson(df / 2, df / 2) - log_poisson((df - 1) / 2, df / 2) - _LOG_ROOT_2_PI
    return log_peak - where(is_normal, x * x, (df + 1) * log_base) / 2


def _t_far_log_tail(x: Array, lower: bool, df: Array) -> Array:
    """The log of the tail beyond `x`. A tiny tail is the one away from 0, whatever `lower` says."""
    square = x * x
    beta_point, beta_complement = df / (df + square), square / (df + square)
    both_tails = incomplete.far_beta_tail(
        beta_point, beta_complement, True, df / 2, np.full(1, 0.5)
    )
    # Mills' ratio serves where the beta's argument underflows, or is too near 1.
    mills = _t_log_density(x, df) + np.log(abs(x)) + np.log(1 / df + 1 / square)
    logs = where(square > 1e20 * df, mills, both_tails - np.log(2))
    logs = where(df > 1e9 * square, mills + np.log1p((3 / square - 1) / square), logs)
    return where(df >= _NORMAL_DF, special.log_ndtr(-abs(x)), logs)


def _t_far_tail(x: Array, df: Array) -> Array:
    return np.exp(_t_far_log_tail(x, True, df))


def _t_tail(x: Array, lower: bool, df: Array) -> Array:
    x = _to_lower_side(x, lower)
    tail = special.stdtr(_finite_df(df), x)
    tail = replace_where(tail, df > 1e15, special.ndtr, x)
    # scipy squares x, which overflows long before the heaviest tails are spent.
    return replace_where(tail, x < -1e100, _t_far_tail, x, df)


def _t_inverse(p: Array, lower: bool, df: Array) -> Array:
    # scipy 1.11 ends the whole process at a tiny `df`. The caller mends a wrong quantile.
    df = where(df < _LEAST_DF, _LEAST_DF, df)
    return where(p == 0.5, 0.0, _to_lower_side(special.stdtrit(df, p), lower))


STUDENT = Distribution(
    valid=lambda df: df > 0,
    support=lambda df: (-inf, inf),
    log_density=_t_log_density,
    tail=_t_tail,
    far_log_tail=_t_far_log_tail,
    inverse=_t_inverse,
)


def _f_as_beta(x: Array, df1: Array, df2: Array) -> tuple[Array, Array]:
    """The beta variable that F stands for, and 1 less it, each with all its digits."""
    odds = x * (df1 / df2)
    return where(odds < 1, odds / (1 + odds), 1 / (1 + 1 / odds)), 1 / (1 + odds)


def _f_tail_from(
    beta_tail: Callable[..., Array], gamma_tail: Callable[..., Array]
) -> Callable[..., Array]:
    """The tail of F from a beta's, or from a gamma's where either df is as good as infinite."""

    def tail(x: Array, lower: bool, df1: Array, df2: Array) -> Array:
        def numerator_alone(x: Array, shape: Array) -> Array:
            return gamma_tail(x * shape, lower, shape)

        def denominator_alone(x: Array, shape: Array) -> Array:
            return gamma_tail(shape / x, not lower, shape)

        result = beta_tail(*_f_as_beta(x, df1, df2), lower, df1 / 2, df2 / 2)
        result = replace_where(result, df2 >= _NORMAL_DF, numerator_alone, x, df1 / 2)
        return replace_where(result, df1 >= _NORMAL_DF, denominator_alone, x, df2 / 2)

    return tail


def _log_gamma_kernel(x: Array, shape: Array) -> Array:
    """The log of `x` times the density of a gamma variable whose mean is 1."""
    return log_poisson(shape, shape * x) + np.log(shape)


def _f_log_density(x: Array, df1: Array, df2: Array) -> Array:
    finite1, finite2 = _finite_df(df1), _finite_df(df2)
    kernel = log_beta_kernel(*_f_as_beta(x, finite1, finite2), finite1 / 2, finite2 / 2)
    kernel = replace_where(kernel, df2 == inf, _log_gamma_kernel, x, df1 / 2)
    kernel = replace_where(kernel, df1 == inf, _log_gamma_kernel, 1 / x, df2 / 2)
    # At 0 the density is infinite, 1 or 0, as `df1` is under, at or over 2.
    return where(x > 0, kernel - np.log(x), special.xlogy(df1 - 2, 0))


def _f_inverse(p: Array, lower: bool, df1: Array, df2: Array) -> Array:
    if not lower:
        return 1 / _f_inverse(p, True, df2, df1)
    beta = special.betaincinv(df1 / 2, df2 / 2, p)
    return beta / (1 - beta) * df2 / df1


FISHER = Distribution(
    valid=lambda df1, df2: (df1 > 0) & (df2 > 0) & ((df1 < inf) | (df2 < inf)),
    support=lambda df1, df2: (0.0, inf),
    log_density=_f_log_density,
    tail=_f_tail_from(incomplete.beta_tail, incomplete.gamma_tail),
    far_log_tail=_f_tail_from(incomplete.far_beta_tail, incomplete.far_gamma_tail),
    inverse=_f_inverse,
)


def _tukey_tail(q: Array, lower: bool, *parameters: Array) -> Array:
    """Points that share their parameters are integrated together."""
    q = np.atleast_1d(q)
    parameter_rows = np.column_stack(np.broadcast_arrays(q, *parameters)[1:])
    below = np.empty(len(q))
    for means, df, ranges in np.unique(parameter_rows, axis=0):
        sharing = (parameter_rows == (means, df, ranges)).all(axis=1)
        below[sharing] = studentized_range.probability(q[sharing], means, df, ranges)
    return below if lower else 1 - below


TUKEY = Distribution(
    valid=lambda means, df, ranges: (means >= 2) & (means < inf) & (df >= 2) & (ranges >= 1),
    support=lambda means, df, ranges: (0.0, inf),
    log_density=NotImplemented,  # R has no `dtukey`.
    tail=_tukey_tail,
)
