"""Exponential and gamma variates by the methods that R's help names; numpy uses others.

Ahrens and Dieter: algorithm SA (1972) for the exponential, GS (1974) for a gamma shape under 1,
and GD (1982) for the rest. Each takes as many uniforms as it needs, so they go one at a time.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from math import exp, expm1, factorial, frexp, log, sqrt
from typing import TypeAlias

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import Draw, Stream

Variate: TypeAlias = Callable[[Draw], float]

_LOG_2 = log(2)
_SERIES = (*accumulate(_LOG_2**k / factorial(k) for k in range(1, 16)), 1.0)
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


def _large_gamma(shape: float) -> Variate:
    square = shape - 0.5
    s = sqrt(square)
    squeeze = 5.656854 - 12 * s

    def log_ratio(t: float) -> float:
        base, v = polynomial(_Q, 1 / shape) / shape, t / (2 * s)
        if abs(v) <= 0.25:
            return base + 0.5 * t * t * polynomial(_A, v) * v
        return base - s * t + 0.25 * t * t + 2 * square * log(1 + v)

    def variate(draw: Draw) -> float:
        t = normal(draw)
        x = s + 0.5 * t
        if t >= 0 or squeeze * (u := draw()) <= t * t * t:
            return x * x
        if x > 0 and log(1 - u) <= log_ratio(t):
            return x * x
        centre, spread, height = _laplace_hat(shape, s)
        while True:
            e, u = exponential(draw), 2 * draw() - 1
            t = centre - spread * e if u < 0 else centre + spread * e
            if t < -0.71874483771719 or (q := log_ratio(t)) <= 0:
                continue
            if height * abs(u) <= expm1(q) * exp(e - 0.5 * t * t):
                return (s + 0.5 * t) ** 2

    return variate


@lru_cache(maxsize=256)
def gamma(shape: float) -> Variate:
    """What draws one gamma variate of this positive shape and of scale 1."""
    return _small_gamma(shape) if shape < 1 else _large_gamma(shape)


def student(df: float) -> Variate:
    """What draws one t variate: a normal, and then its chi-squared."""
    if df == np.inf:
        return normal
    half = gamma(df / 2)

    def variate(draw: Draw) -> float:
        top, bottom = normal(draw), sqrt(2 * half(draw) / df)
        return top / bottom if bottom else top * np.inf

    return variate


def fisher(df1: float, df2: float) -> Variate:
    """What draws one F variate."""

    def variate(draw: Draw) -> float:
        top, bottom = (1.0 if df == np.inf else 2 * gamma(df / 2)(draw) / df for df in (df1, df2))
        return top / bottom if bottom else top * np.inf

    return variate


def in_turn(stream: Stream, count: int, law: Callable[..., Variate], *parameters: Array) -> Array:
    """`count` variates of a law. Each parameter has one value, or one for each variate."""
    with stream.one_by_one(4 * count) as draw:
        if all(values.size == 1 for values in parameters):
            variate = law(*(values.item() for values in parameters))
            return np.array([variate(draw) for _ in range(count)], float)
        columns = (np.broadcast_to(values, count).tolist() for values in parameters)
        return np.array([variate(draw) for variate in map(law, *columns)], float)
