"""R's `runif`, `rnorm` and the rest, on plain arrays: recycling, and the edges of each family.

As in R, a draw whose parameters are invalid is NA, and neither it nor one whose value is certain
uses up any of the stream.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import inf, isfinite

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.probability import continuous_draws, count_draws
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.elementwise import recycled_to
from lmfit_r.probability.runs import Method, draw_run
from lmfit_r.probability.stream import NextUniform, Stream


@dataclass(frozen=True, kw_only=True)
class Sampler:
    """How to draw from one family. Each field is a function of the family's parameters.

    Attributes:
        valid: Whether the parameters define a distribution.
        is_certain: Whether that distribution has only one value.
        certain_value: That value.
        draw: Draws where the value is left to chance. It first takes the stream and how many.
    """

    valid: Callable[..., Any]
    is_certain: Callable[..., Any] = lambda *parameters: np.False_
    certain_value: Callable[..., Any] = lambda *parameters: 0.0
    draw: Callable[..., Array]


def _uniforms(stream: Stream, n: int, low: Array, high: Array) -> Array:
    return low + (high - low) * stream.uniforms(n)


def _normals(stream: Stream, n: int, mean: Array, sd: Array) -> Array:
    return mean + sd * stream.normals(n)


def _log_normals(stream: Stream, n: int, meanlog: Array, sdlog: Array) -> Array:
    return np.exp(_normals(stream, n, meanlog, sdlog))


def _logistics(stream: Stream, n: int, location: Array, scale: Array) -> Array:
    u = stream.uniforms(n)
    return location + scale * np.log(u / (1 - u))


def _exponentials(stream: Stream, n: int, rate: Array) -> Array:
    return 1 / rate * draw_run(stream, n, lambda: continuous_draws.EXPONENTIAL)


def _gammas(stream: Stream, n: int, shape: Array, scale: Array) -> Array:
    return scale * draw_run(stream, n, continuous_draws.gamma, shape)


def _chi_squareds(stream: Stream, n: int, df: Array) -> Array:
    return 2 * draw_run(stream, n, continuous_draws.gamma, df / 2)


def _noncentral_chi_squared(df: float, ncp: float) -> Method:
    """A chi-squared on twice a Poisson count's degrees of freedom, and then the central one."""

    def chi_squared(shape: float, next_uniform: NextUniform) -> float:
        if shape in (0, inf):
            return shape
        return 2 * continuous_draws.gamma(shape).variate(next_uniform)

    def variate(next_uniform: NextUniform) -> float:
        count = count_draws.poisson(ncp / 2).variate(next_uniform) if ncp > 0 else 0
        return chi_squared(count, next_uniform) + chi_squared(df / 2, next_uniform)

    return Method(variate)


def _binomials(stream: Stream, n: int, size: Array, prob: Array) -> Array:
    limits.check(size.max(), limits.BINOMIAL_TRIALS, "`size` is too large to draw R's numbers")
    return count_draws.binomials(stream, n, size, prob)


def _in_runs(method_for: Callable[..., Method]) -> Callable[..., Array]:
    """A sampler's `draw`, from the function that gives a method for each set of parameters."""
    return lambda stream, n, *parameters: draw_run(stream, n, method_for, *parameters)


def _is_normal(mean: Array, sd: Array) -> Array:
    return ~np.isnan(mean) & (sd >= 0) & (sd < inf)


def _is_point(location: Array, scale: Array) -> Array:
    return (scale == 0) | ~isfinite(location)


SAMPLERS = {
    "runif": Sampler(
        valid=lambda low, high: isfinite(low) & isfinite(high) & (low <= high),
        is_certain=lambda low, high: low == high,
        certain_value=lambda low, high: low,
        draw=_uniforms,
    ),
    "rnorm": Sampler(
        valid=_is_normal,
        is_certain=_is_point,
        certain_value=lambda mean, sd: mean,
        draw=_normals,
    ),
    "rlnorm": Sampler(
        valid=_is_normal,
        is_certain=_is_point,
        certain_value=lambda meanlog, sdlog: np.exp(meanlog),
        draw=_log_normals,
    ),
    "rlogis": Sampler(
        valid=lambda location, scale: ~np.isnan(location) & isfinite(scale),
        is_certain=_is_point,
        certain_value=lambda location, scale: location,
        draw=_logistics,
    ),
    "rexp": Sampler(
        valid=lambda rate: (rate > 0) | (rate == -inf),  # R asks only that 1 / rate be 0 or more.
        is_certain=np.isinf,
        draw=_exponentials,
    ),
    "rgamma": Sampler(
        # R gives 0 if either parameter is 0, even when the other is negative.
        valid=lambda shape, scale: (np.minimum(shape, scale) >= 0) | (shape * scale == 0),
        is_certain=lambda shape, scale: (shape == 0) | (scale == 0) | (shape + scale == inf),
        certain_value=lambda shape, scale: np.where((shape == 0) | (scale == 0), 0, inf),
        draw=_gammas,
    ),
    "rchisq": Sampler(
        valid=lambda df: (df >= 0) & (df < inf),
        is_certain=lambda df: df == 0,
        draw=_chi_squareds,
    ),
    "noncentral rchisq": Sampler(
        valid=lambda df, ncp: (df >= 0) & (ncp >= 0) & (ncp < inf),
        draw=_in_runs(_noncentral_chi_squared),
    ),
    "rt": Sampler(valid=lambda df: df > 0, draw=_in_runs(continuous_draws.student)),
    "rf": Sampler(
        valid=lambda df1, df2: (df1 > 0) & (df2 > 0),
        draw=_in_runs(continuous_draws.fisher),
    ),
    "rbinom": Sampler(
        valid=lambda size, prob: (size >= 0) & (size % 1 == 0) & (prob >= 0) & (prob <= 1),
        is_certain=lambda size, prob: (size == 0) | (prob == 0) | (prob == 1),
        certain_value=lambda size, prob: size * prob,
        draw=_binomials,
    ),
    "rpois": Sampler(
        valid=lambda mean: (mean >= 0) & (mean < inf),
        is_certain=lambda mean: mean == 0,
        draw=count_draws.poissons,
    ),
}


def check_count(n: float, argument: str = "n") -> int:
    """A number of draws, rounded down as in R."""
    if not n >= 0:
        raise DataError(f"`{argument}` must be a count of 0 or more, not {n:g}")
    limits.check(n, limits.DRAWS, f"`{argument}` asks for too many draws")
    return int(n)


@lru_cache(maxsize=256)
def _is_left_to_chance(name: str, *numbers: float) -> bool:
    """Whether these parameters are valid, and allow several values. Loops ask again and again."""
    sampler, parameters = SAMPLERS[name], np.array(numbers)
    return bool(sampler.valid(*parameters) and not sampler.is_certain(*parameters))


@np.errstate(all="ignore")
def draw(name: str, n: int, *parameters: Array) -> Array:
    """`n` floats from the family that R's function `name` draws from."""
    if n == 0:
        return np.empty(0)
    sampler = SAMPLERS[name]
    numbers = [values.item() for values in parameters if len(values) == 1]
    if len(numbers) == len(parameters) and _is_left_to_chance(name, *numbers):
        with current_stream() as stream:
            return sampler.draw(stream, n, *parameters)
    parameters = tuple(recycled_to(values, n) for values in parameters)
    valid = sampler.valid(*parameters)
    by_chance = valid & ~sampler.is_certain(*parameters)
    if by_chance.all():
        with current_stream() as stream:
            return sampler.draw(stream, n, *parameters)
    result = np.full(n, np.where(valid, sampler.certain_value(*parameters), np.nan))
    if by_chance.any():
        selected = (values if len(values) == 1 else values[by_chance] for values in parameters)
        with current_stream() as stream:
            result[by_chance] = sampler.draw(stream, int(np.count_nonzero(by_chance)), *selected)
    if not valid.all():
        warn(f"NAs produced: some parameters of `{name.split()[-1]}()` are missing or out of range")
    return result
