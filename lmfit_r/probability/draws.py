"""R's `runif`, `rnorm` and the rest, on plain arrays: recycling, and the edges of each law.

As in R, a draw whose parameters are invalid is NA, and neither it nor one whose value is certain
uses up any of the stream.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import inf, isfinite

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.probability import continuous_draws as continuous
from lmfit_r.probability import count_draws as counts
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.runs import Method, in_turn
from lmfit_r.probability.stream import Draw, Stream


class Law(NamedTuple):
    """How to draw from one distribution. Each function takes the law's parameters."""

    valid: Callable[..., Any]
    certain: Callable[..., tuple[Any, Any]]  # Where the value is certain, and what it is there.
    draw: Callable[..., Array]  # Takes the stream and the number of draws first.


def _binomials(stream: Stream, n: int, size: Array, prob: Array) -> Array:
    limits.check(size.max(), limits.BINOMIAL_TRIALS, "`size` is too large to draw R's numbers")
    return counts.binomials(stream, n, size, prob)


def _logistic(stream: Stream, n: int, location: Array, scale: Array) -> Array:
    u = stream.uniforms(n)
    return np.asarray(location + scale * np.log(u / (1 - u)))


def _noncentral_chi_squared(df: float, ncp: float) -> Method:
    """A chi-squared on twice a Poisson count's degrees of freedom, and then the central one."""

    def variate(draw: Draw) -> float:
        count = counts.poisson(ncp / 2).variate(draw) if ncp else 0
        shapes = (shape for shape in (count, df / 2) if shape)
        return 2.0 * sum(continuous.gamma(a).variate(draw) if a < inf else inf for a in shapes)

    return Method(variate)


_NORMAL = Law(
    lambda mean, sd: (mean == mean) & (sd >= 0) & (sd < inf),
    lambda mean, sd: ((sd == 0) | ~isfinite(mean), mean),
    lambda stream, n, mean, sd: mean + sd * stream.normals(n),
)
LAWS = {
    "runif": Law(
        lambda low, high: isfinite(low) & isfinite(high) & (low <= high),
        lambda low, high: (low == high, low),
        lambda stream, n, low, high: low + (high - low) * stream.uniforms(n),
    ),
    "rnorm": _NORMAL,
    "rlnorm": Law(
        _NORMAL.valid,
        lambda mean, sd: (_NORMAL.certain(mean, sd)[0], np.exp(mean)),
        lambda stream, n, mean, sd: np.exp(_NORMAL.draw(stream, n, mean, sd)),
    ),
    "rlogis": Law(
        lambda location, scale: (location == location) & isfinite(scale),
        _NORMAL.certain,
        _logistic,
    ),
    "rexp": Law(
        lambda rate: 1 / rate >= 0 * (1 / rate),
        lambda rate: (np.isinf(rate), 0),
        lambda stream, n, rate: 1 / rate * in_turn(stream, n, lambda: continuous.EXPONENTIAL),
    ),
    "rgamma": Law(
        lambda shape, scale: (np.minimum(shape, scale) >= 0) | (shape * scale == 0),
        lambda shape, scale: (
            (shape == 0) | (scale == 0) | (shape + scale == inf),
            np.where((shape == 0) | (scale == 0), 0, inf),
        ),
        lambda stream, n, shape, scale: scale * in_turn(stream, n, continuous.gamma, shape),
    ),
    "rchisq": Law(
        lambda df: (df >= 0) & (df < inf),
        lambda df: (df == 0, 0),
        lambda stream, n, df: 2 * in_turn(stream, n, continuous.gamma, df / 2),
    ),
    "noncentral rchisq": Law(
        lambda df, ncp: (df >= 0) & (ncp >= 0) & (ncp < inf),
        lambda df, ncp: (np.False_, 0),
        lambda stream, n, df, ncp: in_turn(stream, n, _noncentral_chi_squared, df, ncp),
    ),
    "rt": Law(
        lambda df: df > 0,
        lambda df: (np.False_, 0),
        lambda stream, n, df: in_turn(stream, n, continuous.student, df),
    ),
    "rf": Law(
        lambda df1, df2: (df1 > 0) & (df2 > 0),
        lambda df1, df2: (np.False_, 0),
        lambda stream, n, df1, df2: in_turn(stream, n, continuous.fisher, df1, df2),
    ),
    "rbinom": Law(
        lambda size, prob: (size >= 0) & (size % 1 == 0) & (prob >= 0) & (prob <= 1),
        lambda size, prob: ((size == 0) | (prob == 0) | (prob == 1), size * prob),
        _binomials,
    ),
    "rpois": Law(
        lambda mean: (mean >= 0) & (mean < inf),
        lambda mean: (mean == 0, 0),
        lambda stream, n, mean: counts.poissons(stream, n, mean),
    ),
}


def check_count(n: float, argument: str = "n") -> int:
    """A number of draws, rounded down as in R."""
    if not n >= 0:
        raise DataError(f"`{argument}` must be a count of 0 or more, not {n:g}")
    limits.check(n, limits.DRAWS, f"`{argument}` asks for too many draws")
    return int(n)


def recycled_to(values: Array, n: int) -> Array:
    """A parameter with one value or `n`. An empty one is NA."""
    if not len(values):
        return np.full(1, np.nan)
    return values if len(values) in (1, n) else np.tile(values, -(-n // len(values)))[:n]


@lru_cache(maxsize=256)
def _is_free(name: str, *numbers: float) -> bool:
    """Whether these parameters leave the value to chance. Simulations ask again and again."""
    law, parameters = LAWS[name], np.array(numbers)
    return bool(law.valid(*parameters) and not law.certain(*parameters)[0])


@np.errstate(all="ignore")
def draws(name: str, n: int, *parameters: Array) -> Array:
    """`n` floats from the law that R's function `name` draws from."""
    if not n:
        return np.empty(0)
    law, numbers = LAWS[name], [values.item() for values in parameters if len(values) == 1]
    if len(numbers) == len(parameters) and _is_free(name, *numbers):
        with current_stream() as stream:
            return law.draw(stream, n, *parameters)
    parameters = tuple(recycled_to(values, n) for values in parameters)
    valid, (certain, value) = law.valid(*parameters), law.certain(*parameters)
    free = valid & ~certain
    if free.all():
        with current_stream() as stream:
            return law.draw(stream, n, *parameters)
    result = np.full(n, np.where(valid, value, np.nan))
    if free.any():
        own = (values if len(values) == 1 else values[free] for values in parameters)
        with current_stream() as stream:
            result[free] = law.draw(stream, int(np.count_nonzero(free)), *own)
    if not valid.all():
        warn(f"NAs produced: some parameters of `{name.split()[-1]}()` are missing or out of range")
    return result
