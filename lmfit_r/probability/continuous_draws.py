"""Exponential and gamma variates by the methods that R's help names; numpy uses others.

They are Ahrens and Dieter's: algorithm SA (1972) for the exponential, GS (1974) for a gamma shape
under 1, and GD (1982) for the rest. Single letters are those of the papers.
"""

from functools import lru_cache
from itertools import accumulate
from math import exp, expm1, factorial, frexp, inf, log, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.elementwise import polynomial
from lmfit_r.probability.runs import (
    AtEachPlace,
    Method,
    StreamBlock,
    add_lengths,
    shifted,
    until_accepted,
)
from lmfit_r.probability.stream import NextUniform

_LOG_2 = log(2)
# SA's table: the partial sums of log(2)^k / k!, which rise to 1.
_PARTIAL_SUMS = (*accumulate(_LOG_2**k / factorial(k) for k in range(1, 16)), 1.0)
# GD's constants: the least t that can be accepted, and the coefficients of its two series.
_LEAST_T = -0.71874483771719
_Q = (2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669)
_A = (0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333)
# GD's double exponential is tried in numpy only while so many places are unfinished.
_FEW_UNFINISHED = 50


def normal(next_uniform: NextUniform) -> float:
    """One standard normal."""
    return float(special.ndtri((int(next_uniform() * 2.0**27) + next_uniform()) * 2.0**-27))


def exponential(next_uniform: NextUniform) -> float:
    """One standard exponential, by algorithm SA."""
    # The uniform's leading zero bits each add log(2), and the bits after them are a new uniform.
    fraction, power = frexp(next_uniform())
    rest = 2 * fraction - 1
    if rest == 0:
        rest = 1.0
        power -= 1
    if rest <= _LOG_2:
        return rest - power * _LOG_2
    least = next_uniform()
    term = 0
    while rest > _PARTIAL_SUMS[term]:
        least = min(least, next_uniform())
        term += 1
    return (least - power) * _LOG_2


def _exponentials_at(block: StreamBlock, starts: Array) -> tuple[Array, Array]:
    """The exponential that starts at each of these places, and the words that it takes."""
    uniforms = block.uniforms
    fractions, powers = np.frexp(uniforms.take(starts, mode="clip"))
    rest = 2 * fractions - 1
    values = rest - powers * _LOG_2
    lengths = (rest > 0).astype(np.intp)
    unfinished = (rest > _LOG_2).nonzero()[0]
    least = uniforms.take(starts.take(unfinished) + 1, mode="clip")
    term = 1
    while len(unfinished):
        least = np.minimum(least, uniforms.take(starts.take(unfinished) + (term + 1), mode="clip"))
        values[unfinished] = (least - powers.take(unfinished)) * _LOG_2
        lengths[unfinished] = term + 2
        going_on = (rest.take(unfinished) > _PARTIAL_SUMS[term]).nonzero()[0]
        unfinished, least = unfinished.take(going_on), least.take(going_on)
        term += 1
    return values, lengths


def _exponentials(block: StreamBlock) -> AtEachPlace:
    return _exponentials_at(block, np.arange(len(block.uniforms)))


EXPONENTIAL = Method(exponential, _exponentials, words=1.75)


def _small_gamma(shape: float) -> Method:
    """Algorithm GS: rejection from a power of x below 1, and from an exponential above."""
    b = 1 + shape * exp(-1)

    def variate(next_uniform: NextUniform) -> float:
        while True:
            p = b * next_uniform()
            if p >= 1:
                x = -log((b - p) / shape)
                threshold = (1 - shape) * log(x)
            else:
                x = threshold = exp(log(p) / shape)
            if exponential(next_uniform) >= threshold:
                return x

    def vectorised(block: StreamBlock) -> AtEachPlace:
        p = b * block.uniforms
        x = np.exp(np.log(p) / shape)
        thresholds = x.copy()
        above = (p >= 1).nonzero()[0]
        x[above] = -np.log((b - p.take(above)) / shape)
        thresholds[above] = (1 - shape) * np.log(x.take(above))
        e, words = _exponentials(block)
        words = shifted(words, 1)
        words += np.sign(words)  # One more for `p`, unless the place is left undone.
        return until_accepted(x, words, rejected=shifted(e, 1) < thresholds)

    return Method(variate, vectorised)


class _LargeGamma:
    """Algorithm GD: the variate is (s + t / 2)^2, where t is nearly a standard normal.

    A normal t is tried first, and is mostly kept. Failing that, t is drawn by rejection from a
    double exponential.
    """

    def __init__(self, shape: float) -> None:
        self.s_squared = shape - 0.5
        self.s = s = sqrt(self.s_squared)
        self.squeeze = 5.656854 - 12 * s
        self.q0 = polynomial(_Q, 1 / shape) / shape
        # These are the double exponential's.
        self.needs_many_tries = shape <= 3.686  # With R's centre, most of them then fail.
        if self.needs_many_tries:
            self.centre = 0.463 + s + 0.178 * s * s
            self.spread = 1.235
            self.height = 0.195 / s - 0.079 + 0.16 * s
        elif shape <= 13.022:
            self.centre = 1.654 + 0.0076 * s * s
            self.spread = 1.68 / s + 0.275
            self.height = 0.062 / s + 0.024
        else:
            self.centre = 1.77
            self.spread = 0.75
            self.height = 0.1515 / s

    def _log_ratio_by_series(self, t: Any, v: Any) -> Any:
        return self.q0 + 0.5 * t * t * polynomial(_A, v) * v

    def _log_ratio_directly(self, t: Any, log_1_plus_v: Any) -> Any:
        return self.q0 - self.s * t + 0.25 * t * t + 2 * self.s_squared * log_1_plus_v

    def _log_ratio(self, t: float) -> float:
        """The log of the true density of t over the normal density."""
        v = t / (2 * self.s)
        if abs(v) <= 0.25:
            return self._log_ratio_by_series(t, v)
        return self._log_ratio_directly(t, log(1 + v))

    def _log_ratios(self, t: Array) -> Array:
        """The same for an array."""
        v = t / (2 * self.s)
        ratios: Array = self._log_ratio_directly(t, np.log(1 + v))
        near = (np.abs(v) <= 0.25).nonzero()[0]
        ratios[near] = self._log_ratio_by_series(t.take(near), v.take(near))
        return ratios

    def variate(self, next_uniform: NextUniform) -> float:
        t = normal(next_uniform)
        x = self.s + 0.5 * t
        if t >= 0:
            return x * x
        u = next_uniform()
        if self.squeeze * u <= t * t * t or (x > 0 and log(1 - u) <= self._log_ratio(t)):
            return x * x
        while True:
            e = exponential(next_uniform)
            u = 2 * next_uniform() - 1
            t = self.centre - self.spread * e if u < 0 else self.centre + self.spread * e
            if t < _LEAST_T:
                continue
            q = self._log_ratio(t)
            if q > 0 and self.height * abs(u) <= expm1(q) * exp(e - 0.5 * t * t):
                return (self.s + 0.5 * t) ** 2

    def _tries_at(self, block: StreamBlock, places: Array) -> tuple[Array, Array, Array]:
        """The t of the double exponential's try at each place, its words, and whether it fails."""
        e, words = _exponentials_at(block, places)
        u = 2 * block.uniforms.take(places + words, mode="clip") - 1
        t = self.centre + self.spread * np.copysign(e, u)
        q = self._log_ratios(t)
        hopeful = ((t >= _LEAST_T) & (q > 0)).nonzero()[0]
        e, u, q, t_squared = (each.take(hopeful) for each in (e, u, q, t * t))
        rejected = np.ones(len(t), bool)
        rejected[hopeful] = self.height * np.abs(u) > np.expm1(q) * np.exp(e - 0.5 * t_squared)
        words += np.sign(words)  # One more for `u`, unless the place is left undone.
        return t, words, rejected & (words > 0)

    def _past_rejections(self, block: StreamBlock, places: Array) -> Array:
        """Where the first try that doesn't fail is, from each of these places."""
        everywhere = np.arange(len(block.uniforms))
        _, words, rejected = self._tries_at(block, everywhere)
        following = everywhere + words * rejected
        for _ in range(2):  # Leap over four tries at a time.
            following = following.take(following, mode="clip")
        while not np.array_equal(places, further := following.take(places, mode="clip")):
            places = further
        return places

    def vectorised(self, block: StreamBlock) -> AtEachPlace:
        t, u = block.normals, shifted(block.uniforms, 2)
        values = (self.s + 0.5 * t) ** 2
        lengths = (t < 0) + 2
        doubtful = (self.squeeze * u > t * t * t).nonzero()[0]  # Never so where t >= 0.
        accepted = np.log(1 - u.take(doubtful)) <= self._log_ratios(t.take(doubtful))
        starts = doubtful[~accepted]
        lengths[starts] = 0
        places = starts + 3
        if self.needs_many_tries:
            places = self._past_rejections(block, places)
        while len(starts) > _FEW_UNFINISHED:
            t, words, rejected = self._tries_at(block, places)
            ends = places + words
            accepted = (words > 0) & ~rejected
            finished = starts[accepted]
            values[finished] = (self.s + 0.5 * t[accepted]) ** 2
            lengths[finished] = ends[accepted] - finished
            going_on = rejected & (ends < len(values))
            starts, places = starts[going_on], ends[going_on]
        return values, lengths


@lru_cache(maxsize=256)
def gamma(shape: float) -> Method:
    """The method for gamma variates of this positive shape and of scale 1."""
    if shape < 1:
        return _small_gamma(shape)
    algorithm = _LargeGamma(shape)
    return Method(algorithm.variate, algorithm.vectorised, words=min(2.6 + 2.5 / shape, 3.6))


def _divide(numerator: float, denominator: float) -> float:
    """A gamma variate of a tiny shape can be exactly 0, by which Python refuses to divide."""
    return numerator / denominator if denominator else numerator * inf


def _mean_square(df: float) -> Method:
    """The method for a chi-squared variate over its degrees of freedom."""
    if df == inf:
        return Method(lambda next_uniform: 1.0)
    half_chi_squared = gamma(df / 2)

    def vectorised(block: StreamBlock) -> AtEachPlace:
        halves, lengths = half_chi_squared.at_each_place(block)
        return 2 * halves / df, lengths

    draw_half = half_chi_squared.variate
    return Method(
        lambda next_uniform: 2 * draw_half(next_uniform) / df, vectorised, half_chi_squared.words
    )


@lru_cache(maxsize=256)
def student_t(df: float) -> Method:
    """The method for t variates: a normal, and then its chi-squared."""
    if df == inf:
        return Method(normal)
    mean_square = _mean_square(df)

    def variate(next_uniform: NextUniform) -> float:
        z = normal(next_uniform)
        return _divide(z, sqrt(mean_square.variate(next_uniform)))

    def vectorised(block: StreamBlock) -> AtEachPlace:
        variances, lengths = mean_square.at_each_place(block)
        variances, lengths = shifted(variances, 2), shifted(lengths, 2)  # A normal takes two words.
        return block.normals / np.sqrt(variances), lengths + 2 * np.sign(lengths)

    return Method(variate, vectorised, words=2 + mean_square.words)


@lru_cache(maxsize=256)
def fisher(df1: float, df2: float) -> Method:
    """The method for F variates: the numerator, and then the denominator."""
    first, second = _mean_square(df1), _mean_square(df2)

    def variate(next_uniform: NextUniform) -> float:
        numerator = first.variate(next_uniform)
        return _divide(numerator, second.variate(next_uniform))

    def vectorised(block: StreamBlock) -> AtEachPlace:
        numerators, lengths = first.at_each_place(block)
        ends = np.arange(len(lengths)) + lengths
        denominators, more = (each.take(ends, mode="clip") for each in second.at_each_place(block))
        return numerators / denominators, add_lengths(lengths, more)

    if inf in (df1, df2):
        return Method(variate)
    return Method(variate, vectorised, first.words + second.words)
