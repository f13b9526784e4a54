"""Beta variates by Cheng's (1978) algorithms BB and BC, which R's help names.

Both draw the odds `w / b` of the variate by rejection from a log-logistic distribution. Single
letters and rounded constants are those of the paper.
"""

import sys
from functools import lru_cache
from math import exp, log, sqrt

from lmfit_r.probability.runs import Method, Variate
from lmfit_r.probability.stream import NextUniform

_LOG_4 = 1.3862944
_ONE_PLUS_LOG_5 = 2.609438
_LARGEST = sys.float_info.max


def _times_exp(a: float, v: float) -> float:
    """`a * exp(v)`, or the largest double if that would overflow."""
    return min(a * exp(v), _LARGEST) if v < log(_LARGEST) else _LARGEST


def _algorithm_bb(a: float, b: float) -> Variate:
    """What draws `w`, for shapes with 1 < a <= b."""
    alpha = a + b
    beta = sqrt((alpha - 2) / (2 * a * b - alpha))
    gamma = a + 1 / beta

    def variate(next_uniform: NextUniform) -> float:
        while True:
            u1, u2 = next_uniform(), next_uniform()
            v = beta * log(u1 / (1 - u1))
            w = _times_exp(a, v)
            z = u1 * u1 * u2
            r = gamma * v - _LOG_4
            s = a + r - w
            if s + _ONE_PLUS_LOG_5 >= 5 * z:
                return w
            t = log(z)
            if s > t or r + alpha * log(alpha / (b + w)) >= t:
                return w

    return variate


def _algorithm_bc(a: float, b: float) -> Variate:
    """What draws `w`, for shapes with b <= 1 and b <= a."""
    alpha = a + b
    beta = 1 / b
    delta = 1 + a - b
    k1 = delta * (0.0138889 + 0.0416667 * b) / (a * beta - 0.777778)
    k2 = 0.25 + (0.5 + 0.25 / delta) * b

    def variate(next_uniform: NextUniform) -> float:
        while True:
            u1, u2 = next_uniform(), next_uniform()
            z = u1 * u1 * u2
            is_rejected = 0.25 * u2 + z - u1 * u2 >= k1 if u1 < 0.5 else z >= k2
            if is_rejected:
                continue
            v = beta * log(u1 / (1 - u1))
            w = _times_exp(a, v)
            if u1 >= 0.5 and z <= 0.25:
                return w
            if alpha * (log(alpha) - log(b + w) + v) - _LOG_4 >= log(z):
                return w

    return variate


@lru_cache(maxsize=256)
def beta(shape1: float, shape2: float) -> Method:
    """The method for beta variates whose shapes are finite, and both positive or both 0."""
    smaller, larger = sorted((shape1, shape2))
    if larger == 0:
        return Method(lambda next_uniform: 0.0 if next_uniform() < 0.5 else 1.0)
    if smaller > 1:
        b, draw_w = larger, _algorithm_bb(smaller, larger)
        is_swapped = shape1 > shape2
    else:
        b, draw_w = smaller, _algorithm_bc(larger, smaller)
        is_swapped = shape1 <= shape2

    def variate(next_uniform: NextUniform) -> float:
        w = draw_w(next_uniform)
        return (b if is_swapped else w) / (b + w)

    return Method(variate)
