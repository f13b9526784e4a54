"""Exponential and gamma variates by the methods that R's help names; numpy uses others.

Ahrens and Dieter: algorithm SA (1972) for the exponential, GS (1974) for a gamma shape under 1,
and GD (1982) for the rest.
"""

from functools import lru_cache
from itertools import accumulate
from math import exp, expm1, factorial, frexp, log, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.runs import Block, Method, Variate, later
from lmfit_r.probability.stream import Draw

_LOG_2 = log(2)
_SERIES = (*accumulate(_LOG_2**k / factorial(k) for k in range(1, 16)), 1.0)
_LEAST_T = -0.71874483771719
_TRIES = 12  # Few variates need more of GD's double exponential.
_Q = (2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669)
_A = (0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333)


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule, from the highest power."""
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def normal(draw: Draw) -> float:
    """One standard normal."""
    return float(special.ndtri((int(draw() * 2.0**27) + draw()) * 2.0**-27))


def exponential(draw: Draw) -> float:
    """One standard exponential."""
    fraction, power = frexp(draw())
    rest = 2 * fraction - 1
    if not rest:
        rest, power = 1.0, power - 1
    if rest <= _LOG_2:
        return rest - power * _LOG_2
    least, term = draw(), 0
    while rest > _SERIES[term]:
        least, term = min(least, draw()), term + 1
    return (least - power) * _LOG_2


def _exponentials(block: Block, starts: Array) -> tuple[Array, Array]:
    """The same from each of these places, with the number of words that it takes."""
    u = block.uniforms
    fractions, powers = np.frexp(u.take(starts, mode="clip"))
    rest = 2 * fractions - 1
    values, lengths = rest - powers * _LOG_2, (rest > 0).astype(np.intp)
    places = (rest > _LOG_2).nonzero()[0]
    least, term = u.take(starts.take(places) + 1, mode="clip"), 1
    while len(places):
        least = np.minimum(least, u.take(starts.take(places) + (term + 1), mode="clip"))
        values[places], lengths[places] = (least - powers.take(places)) * _LOG_2, term + 2
        going = (rest.take(places) > _SERIES[term]).nonzero()[0]
        places, least, term = places.take(going), least.take(going), term + 1
    return values, lengths


EXPONENTIAL = Method(
    exponential, lambda block: _exponentials(block, np.arange(len(block.uniforms)))
)


def _small_gamma(shape: float) -> Variate:
    bound = 1 + shape * exp(-1)

    def variate(draw: Draw) -> float:
        while True:
            p = bound * draw()
            if p >= 1:
                x = -log((bound - p) / shape)
                if exponential(draw) >= (1 - shape) * log(x):
                    return x
            elif exponential(draw) >= (x := exp(log(p) / shape)):
                return x

    return variate


def _laplace_hat(shape: float, s: float) -> tuple[float, float, float]:
    """The centre, the spread and the height of GD's double exponential."""
    if shape <= 3.686:
        return 0.463 + s + 0.178 * s * s, 1.235, 0.195 / s - 0.079 + 0.16 * s
    if shape <= 13.022:
        return 1.654 + 0.0076 * s * s, 1.68 / s + 0.275, 0.062 / s + 0.024
    return 1.77, 0.75, 0.1515 / s


def _large_gamma(shape: float) -> Method:
    square = shape - 0.5
    s = sqrt(square)
    squeeze = 5.656854 - 12 * s
    base = polynomial(_Q, 1 / shape) / shape
    centre, spread, height = _laplace_hat(shape, s)

    def near(t: Any, v: Any) -> Any:
        return base + 0.5 * t * t * polynomial(_A, v) * v

    def far(t: Any, logs: Any) -> Any:
        return base - s * t + 0.25 * t * t + 2 * square * logs

    def log_ratio(t: float) -> Any:
        v = t / (2 * s)
        return near(t, v) if abs(v) <= 0.25 else far(t, log(1 + v))

    def log_ratios(t: Array) -> Array:
        v = t / (2 * s)
        return np.where(np.abs(v) <= 0.25, near(t, v), far(t, np.log(1 + v)))

    def variate(draw: Draw) -> float:
        t = normal(draw)
        x = s + 0.5 * t
        if t >= 0 or squeeze * (u := draw()) <= t * t * t:
            return x * x
        if x > 0 and log(1 - u) <= log_ratio(t):
            return x * x
        while True:
            e, u = exponential(draw), 2 * draw() - 1
            t = centre - spread * e if u < 0 else centre + spread * e
            if t < _LEAST_T or (q := log_ratio(t)) <= 0:
                continue
            if height * abs(u) <= expm1(q) * exp(e - 0.5 * t * t):
                return (s + 0.5 * t) ** 2

    def shortcut(block: Block) -> tuple[Array, Array]:
        t, u = block.normals, later(block.uniforms, 2)
        values, lengths = (s + 0.5 * t) ** 2, 2 + (t < 0)
        doubtful = (squeeze * u > t * t * t).nonzero()[0]  # Never so where t >= 0.
        starts = doubtful[~(np.log(1 - u.take(doubtful)) <= log_ratios(t.take(doubtful)))]
        lengths[starts], places = 0, starts + 3
        for _ in range(_TRIES):
            e, used = _exponentials(block, places)
            u = 2 * block.uniforms.take(places + used, mode="clip") - 1
            t, places = centre + spread * np.copysign(e, u), places + used + 1
            bound = np.expm1(log_ratios(t)) * np.exp(e - 0.5 * t * t)
            kept = (used > 0) & (t >= _LEAST_T) & (bound > 0) & (height * np.abs(u) <= bound)
            done, going = starts[kept], ~kept & (used > 0)
            values[done], lengths[done] = (s + 0.5 * t[kept]) ** 2, places[kept] - done
            starts, places = starts[going], places[going]
        return values, lengths

    return Method(variate, shortcut)


@lru_cache(maxsize=256)
def gamma(shape: float) -> Method:
    """What draws one gamma variate of this positive shape and of scale 1."""
    return Method(_small_gamma(shape)) if shape < 1 else _large_gamma(shape)


def student(df: float) -> Method:
    """What draws one t variate: a normal, and then its chi-squared."""
    if df == np.inf:
        return Method(normal)
    half, halves = gamma(df / 2)

    def variate(draw: Draw) -> float:
        top, bottom = normal(draw), sqrt(2 * half(draw) / df)
        return top / bottom if bottom else top * np.inf

    if halves is None:
        return Method(variate)

    def shortcut(block: Block) -> tuple[Array, Array]:
        values, lengths = (later(own, 2) for own in halves(block))
        return block.normals / np.sqrt(2 * values / df), (lengths + 2) * (lengths > 0)

    return Method(variate, shortcut)


def fisher(df1: float, df2: float) -> Method:
    """What draws one F variate."""

    def mean_square(df: float, draw: Draw) -> float:
        return 1.0 if df == np.inf else 2 * gamma(df / 2).variate(draw) / df

    def variate(draw: Draw) -> float:
        top, bottom = mean_square(df1, draw), mean_square(df2, draw)
        return top / bottom if bottom else top * np.inf

    return Method(variate)
