"""Beta variates by Cheng's (1978) algorithms BB and BC, which R's help names.

Both draw the odds `w / b` of the variate by rejection from a log-logistic distribution. Single
letters and rounded constants are those of the paper.
"""

import sys
from functools import lru_cache
from math import exp, log, sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.runs import AtEachPlace, Method, StreamBlock, shifted, until_accepted
from lmfit_r.probability.stream import NextUniform

_LOG_4 = 1.3862944
_ONE_PLUS_LOG_5 = 2.609438
_LARGEST = sys.float_info.max
_LOG_LARGEST = log(_LARGEST)
# A try's verdict multiplies a logarithm by the shapes. Beyond this, the last bit of numpy's
# logarithm, which is not always the C library's, could tip it.
_HUGE_SHAPE = 1e4


def _times_exp(a: float, v: float) -> float:
    """`a * exp(v)`, or the largest double if that would overflow."""
    return min(a * exp(v), _LARGEST) if v < _LOG_LARGEST else _LARGEST


def _tries(block: StreamBlock, a: float, beta: float) -> tuple[Array, Array, Array, Array, Array]:
    """The `u1`, `u2`, `v`, `w` and `z` of a try from each place, which both algorithms share."""
    u1, u2 = block.uniforms, shifted(block.uniforms, 1)
    v = beta * np.log(u1 / (1 - u1))
    w = np.where(v < _LOG_LARGEST, np.minimum(a * np.exp(v), _LARGEST), _LARGEST)
    return u1, u2, v, w, u1 * u1 * u2


def _algorithm_bb(a: float, b: float) -> Method:
    """The method for `w`, for shapes with 1 < a <= b."""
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

    def vectorised(block: StreamBlock) -> AtEachPlace:
        _, _, v, w, z = _tries(block, a, beta)
        r = gamma * v - _LOG_4
        s = a + r - w
        t = np.log(z)
        squeezed = (s + _ONE_PLUS_LOG_5 >= 5 * z) | (s > t)
        accepted = squeezed | (r + alpha * np.log(alpha / (b + w)) >= t)
        return until_accepted(w, np.full(len(w), 2), rejected=~accepted)

    return Method(variate, vectorised, words=2.6)


def _algorithm_bc(a: float, b: float) -> Method:
    """The method for `w`, for shapes with b <= 1 and b <= a."""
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

    def vectorised(block: StreamBlock) -> AtEachPlace:
        u1, u2, v, w, z = _tries(block, a, beta)
        is_rejected = np.where(u1 < 0.5, 0.25 * u2 + z - u1 * u2 >= k1, z >= k2)
        squeezed = (u1 >= 0.5) & (z <= 0.25)
        is_under = alpha * (log(alpha) - np.log(b + w) + v) - _LOG_4 >= np.log(z)
        return until_accepted(w, np.full(len(w), 2), rejected=is_rejected | ~(squeezed | is_under))

    return Method(variate, vectorised)


@lru_cache(maxsize=256)
def beta(shape1: float, shape2: float) -> Method:
    """The method for beta variates whose shapes are finite, and both positive or both 0."""
    smaller, larger = sorted((shape1, shape2))
    if larger == 0:
        return Method(lambda next_uniform: 0.0 if next_uniform() < 0.5 else 1.0)
    if smaller > 1:
        b, algorithm = larger, _algorithm_bb(smaller, larger)
        is_swapped = shape1 > shape2
    else:
        b, algorithm = smaller, _algorithm_bc(larger, smaller)
        is_swapped = shape1 <= shape2

    def variate(next_uniform: NextUniform) -> float:
        w = algorithm.variate(next_uniform)
        return (b if is_swapped else w) / (b + w)

    def vectorised(block: StreamBlock) -> AtEachPlace:
        w, lengths = algorithm.at_each_place(block)
        return (b if is_swapped else w) / (b + w), lengths

    if larger > _HUGE_SHAPE:
        return Method(variate)
    return Method(variate, vectorised, algorithm.words)
