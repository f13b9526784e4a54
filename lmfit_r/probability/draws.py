"""R's `runif`, `rnorm` and the rest, on plain arrays: recycling, and the edges of each family.

As in R, a draw whose parameters are invalid is NA, and neither it nor one whose value is certain
uses up any of the stream.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy import inf, isfinite

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.probability import beta_draws, continuous_draws, count_draws, hypergeometric_draws
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.discrete import HYPERGEOMETRIC
from lmfit_r.probability.elementwise import all_true, any_true, recycled_to
from lmfit_r.probability.lookahead import Source, draw_short_run
from lmfit_r.probability.runs import Method, draw_run, draw_variates
from lmfit_r.probability.stream import NextUniform, Stream

# Draws that are ready to be made, as often as they are wanted.
Plan: TypeAlias = Callable[[], Array]


@dataclass(frozen=True, kw_only=True)
class Sampler:
    """How to draw from one family. Each field is a function of the family's parameters.

    Attributes:
        valid: Whether the parameters define a distribution.
        is_certain: Whether that distribution has only one value.
        certain_value: That value.
        standardise: The location, the scale, and then the other parameters, which are the shapes.
        draw: Draws of location 0 and scale 1. It takes the stream, how many, and the shapes.
    """

    valid: Callable[..., Any]
    is_certain: Callable[..., Any] = lambda *parameters: np.False_
    certain_value: Callable[..., Any] = lambda *parameters: 0.0
    standardise: Callable[..., tuple[Any, ...]] = lambda *parameters: (0, 1, *parameters)
    draw: Callable[..., Array]


def _rescale(values: Array, location: Array | float, scale: Array | float) -> Array:
    """`location + scale * values`, in place, and without the steps that would change nothing."""
    if isinstance(scale, np.ndarray) or scale != 1:
        values *= scale
    if isinstance(location, np.ndarray) or location != 0:
        values += location
    return values


@np.errstate(over="ignore")
def _log_normals(stream: Stream, n: int, meanlog: Array, sdlog: Array) -> Array:
    return np.exp(_rescale(stream.normals(n), meanlog, sdlog))


def _logistics(stream: Stream, n: int) -> Array:
    u = stream.uniforms(n)
    return np.log(u / (1 - u))


def _cauchys(stream: Stream, n: int) -> Array:
    return np.tan(np.pi * stream.uniforms(n))


@np.errstate(over="ignore")
def _weibulls(stream: Stream, n: int, shape: Array, scale: Array) -> Array:
    return scale * (-np.log(stream.uniforms(n))) ** (1 / shape)


def _is_certain_beta(a: Array, b: Array) -> Array:
    return (a + b == inf) | ((a == 0) != (b == 0))


def _certain_beta(a: Array, b: Array) -> Array:
    """With one shape nothing beside the other the mass is at an end, and with both huge, at 1/2."""
    return np.where(a == b, 0.5, np.where(a > b, 1.0, 0.0))


def _hypergeometrics(stream: Stream, count: int, m: Array, n: Array, k: Array) -> Array:
    what = "the urn is too large to draw R's numbers"
    limits.check(float(np.max(m + n)), limits.BINOMIAL_TRIALS, what)
    return draw_run(stream, count, hypergeometric_draws.hypergeometric, m, n, k)


def _exponentials(stream: Stream, n: int) -> Array:
    return draw_variates(stream, n, continuous_draws.EXPONENTIAL)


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
    largest = size.max() if size.ndim else size
    limits.check(float(largest), limits.BINOMIAL_TRIALS, "`size` is too large to draw R's numbers")
    return count_draws.binomials(stream, n, size, prob)


def _in_runs(method_for: Callable[..., Method]) -> Callable[..., Array]:
    """A sampler's `draw`, from the function that gives a method for each set of parameters."""
    return lambda stream, n, *parameters: draw_run(stream, n, method_for, *parameters)


def _is_location_and_scale(mean: Array, sd: Array) -> Array:
    """Only NaN is not at most Inf. On single numbers, comparisons are quicker than `np.isnan`."""
    return (sd >= 0) & (sd < inf) & (mean <= inf)


def _is_point(location: Array, scale: Array) -> Array:
    return (scale == 0) | (abs(location) == inf)


SAMPLERS = {
    "runif": Sampler(
        valid=lambda low, high: (low > -inf) & (low <= high) & (high < inf),
        is_certain=lambda low, high: low == high,
        certain_value=lambda low, high: low,
        standardise=lambda low, high: (low, high - low),
        draw=Stream.uniforms,
    ),
    "rnorm": Sampler(
        valid=_is_location_and_scale,
        is_certain=_is_point,
        certain_value=lambda mean, sd: mean,
        standardise=lambda mean, sd: (mean, sd),
        draw=Stream.normals,
    ),
    "rlnorm": Sampler(
        valid=_is_location_and_scale,
        is_certain=_is_point,
        certain_value=lambda meanlog, sdlog: np.exp(meanlog),
        draw=_log_normals,
    ),
    "rlogis": Sampler(
        valid=lambda location, scale: ~np.isnan(location) & isfinite(scale),
        is_certain=_is_point,
        certain_value=lambda location, scale: location,
        standardise=lambda location, scale: (location, scale),
        draw=_logistics,
    ),
    "rcauchy": Sampler(
        valid=_is_location_and_scale,
        is_certain=_is_point,
        certain_value=lambda location, scale: location,
        standardise=lambda location, scale: (location, scale),
        draw=_cauchys,
    ),
    "rweibull": Sampler(
        valid=lambda shape, scale: (
            (scale == 0) | ((shape > 0) & (scale > 0) & (shape + scale < inf))
        ),
        is_certain=lambda shape, scale: scale == 0,
        draw=_weibulls,
    ),
    "rbeta": Sampler(
        valid=lambda a, b: (a >= 0) & (b >= 0),
        is_certain=_is_certain_beta,
        certain_value=_certain_beta,
        draw=_in_runs(beta_draws.beta),
    ),
    "rexp": Sampler(
        valid=lambda rate: (rate > 0) | (rate == -inf),  # R asks only that 1 / rate be 0 or more.
        is_certain=lambda rate: abs(rate) == inf,
        standardise=lambda rate: (0, 1 / rate),
        draw=_exponentials,
    ),
    "rgamma": Sampler(
        # R gives 0 if either parameter is 0, even when the other is negative.
        valid=lambda shape, scale: (np.minimum(shape, scale) >= 0) | (shape * scale == 0),
        is_certain=lambda shape, scale: (shape == 0) | (scale == 0) | (shape + scale == inf),
        certain_value=lambda shape, scale: np.where((shape == 0) | (scale == 0), 0, inf),
        standardise=lambda shape, scale: (0, scale, shape),
        draw=_in_runs(continuous_draws.gamma),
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
    "rt": Sampler(valid=lambda df: df > 0, draw=_in_runs(continuous_draws.student_t)),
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
    "rgeom": Sampler(
        valid=lambda prob: (prob > 0) & (prob <= 1),
        draw=_in_runs(count_draws.geometric),
    ),
    "rnbinom": Sampler(  # The scale is that of the gamma distribution of the Poissons' means.
        valid=lambda size, scale: (size > 0) & (scale >= 0) & (scale < inf),
        is_certain=lambda size, scale: scale == 0,
        draw=_in_runs(count_draws.negative_binomial),
    ),
    "rhyper": Sampler(
        valid=lambda m, n, k: HYPERGEOMETRIC.valid(np.rint(m), np.rint(n), np.rint(k)),
        draw=_hypergeometrics,
    ),
}


def check_count(n: float, argument: str = "n") -> int:
    """A number of draws, rounded down as in R."""
    if not n >= 0:
        raise DataError(f"`{argument}` must be a count of 0 or more, not {n:g}")
    if n > limits.DRAWS:
        limits.check(n, limits.DRAWS, f"`{argument}` asks for too many draws")
    return int(n)


def draw(name: str, n: int, parameters: tuple[Array | float, ...]) -> Array:
    """`n` floats from the family that R's function `name` draws from."""
    return plan_draws(name, n, parameters)()


@np.errstate(all="ignore")
def plan_draws(name: str, n: int, parameters: tuple[Array | float, ...]) -> Plan:
    """What makes those draws. The parameters are checked now, so a loop need do that only once."""
    if n == 0:
        return lambda: np.empty(0)
    sampler = SAMPLERS[name]
    recycled = [_one_or_n(values, n) for values in parameters]
    if not all_true(sampler.valid(*recycled)) or any_true(sampler.is_certain(*recycled)):
        return partial(_draw_some_by_chance, name, n, recycled)
    location, scale, *shapes = sampler.standardise(*recycled)
    if np.ndarray in map(type, [location, scale, *shapes]):
        return partial(_draw_all_by_chance, name, n, recycled)
    source = _standard_source(name, *shapes)
    if location == 0 and scale == 1:
        return lambda: draw_short_run(current_stream(), source, n)
    return lambda: _rescale(draw_short_run(current_stream(), source, n), location, scale)


@lru_cache(maxsize=256)
def _standard_source(name: str, *shapes: np.float64) -> Source:
    """It is kept, so that calls with any location and scale share what is drawn ahead."""
    sampler = SAMPLERS[name]
    if not shapes:
        return sampler.draw
    return lambda stream, n: sampler.draw(stream, n, *shapes)


def _one_or_n(parameter: Array | float, n: int) -> Any:
    """A parameter as a single numpy float, or as a vector with a value for each draw."""
    if not isinstance(parameter, np.ndarray):
        return np.float64(parameter)
    values = recycled_to(parameter, n)
    return values[0] if len(values) == 1 else values


@np.errstate(all="ignore")
def _draw_all_by_chance(name: str, n: int, parameters: list[Array]) -> Array:
    """Draws whose parameters may differ, but are all valid and allow more than one value."""
    sampler = SAMPLERS[name]
    location, scale, *shapes = sampler.standardise(*parameters)
    if np.ndarray in map(type, shapes):
        with current_stream() as stream:
            values = sampler.draw(stream, n, *shapes)
    else:
        values = draw_short_run(current_stream(), _standard_source(name, *shapes), n)
    return _rescale(values, location, scale)


@np.errstate(all="ignore")
def _draw_some_by_chance(name: str, n: int, parameters: list[Array]) -> Array:
    """Draws of which some are invalid or certain."""
    sampler = SAMPLERS[name]
    valid = sampler.valid(*parameters)
    by_chance = valid & ~sampler.is_certain(*parameters)
    result = np.full(n, np.where(valid, sampler.certain_value(*parameters), np.nan))
    if by_chance.any():
        selected = [values if values.ndim == 0 else values[by_chance] for values in parameters]
        result[by_chance] = _draw_all_by_chance(name, int(np.count_nonzero(by_chance)), selected)
    if not valid.all():
        warn(f"NAs produced: some parameters of `{name.split()[-1]}()` are missing or out of range")
    return result
