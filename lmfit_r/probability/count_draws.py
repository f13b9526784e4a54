"""Random counts by the methods that R's help names; numpy's differ in detail.

Binomials and Poissons with small means are found by inversion, from one uniform each. Large ones
use algorithm BTPE of Kachitvichyanukul and Schmeiser (1988), and PD of Ahrens and Dieter (1982).
Single letters are those of the papers. The other counts are made from these two.
"""

from fractions import Fraction
from functools import lru_cache, partial
from math import copysign, exp, factorial, floor, frexp, inf, log, nan, pi, sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.continuous_draws import EXPONENTIAL, exponential, gamma, normal
from lmfit_r.probability.elementwise import any_true, polynomial, where
from lmfit_r.probability.runs import (
    AtEachPlace,
    Method,
    StreamBlock,
    add_lengths,
    draw_run,
    shifted,
    until_accepted,
)
from lmfit_r.probability.stream import NextUniform, Stream

# From these means up, R leaves inversion for the other algorithms.
_LARGE_BINOMIAL = 30
_LARGE_POISSON = 10
_NO_OFFSET = np.zeros(())
_FEW = 30  # Up to here a Python loop beats numpy's calls.
_MOST_BY_INVERSION = 200  # This is past any count that a uniform of 32 bits can reach.
_NEAR_MODE = 20  # Up to this far from the mode, BTPE works out a probability exactly.
_ALWAYS_KEPT = 1.1484  # PD keeps any count that is no further than this below its mean.
# The coefficients of PD's series.
_A = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)

# For inversion, both distributions are given by their mass at 0, and by the two numbers that make
# P(k) / P(k - 1) equal to `numerator / k - offset`.


@lru_cache(maxsize=256)
def _cumulative_masses(mass: float, numerator: float, offset: float) -> Array:
    ratios = np.maximum(numerator / np.arange(1, _MOST_BY_INVERSION + 1) - offset, 0)
    return np.append(mass, ratios).cumprod().cumsum()


def _invert_all(uniforms: Array, mass: Array, numerator: Array, offset: Array) -> Array:
    """The count for each uniform, by inversion."""
    if mass.ndim == 0:
        cumulative = _cumulative_masses(float(mass), float(numerator), float(offset))
        return cumulative.searchsorted(uniforms, "right").astype(float)
    counts = np.zeros(len(uniforms))
    rows = np.arange(len(uniforms))
    for k in range(1, _MOST_BY_INVERSION + 2):
        larger = (uniforms >= mass).nonzero()[0]
        if len(larger) == 0:
            break
        rows, uniforms = rows[larger], (uniforms - mass)[larger]
        mass, numerator, offset = (
            values if values.ndim == 0 else values[larger] for values in (mass, numerator, offset)
        )
        counts[rows] = k
        mass = mass * (numerator / k - offset)
    return counts


def _suits_numpy(count: int, *parameters: Array) -> bool:
    """Whether `_invert_all` is quicker than a loop in Python."""
    return count > _FEW or np.ndarray not in map(type, parameters)


def _invert_one(mass: float, numerator: float, offset: float, next_uniform: NextUniform) -> float:
    """One count, by inversion."""
    u = next_uniform()
    k = 0
    while u >= mass and k <= _MOST_BY_INVERSION:
        u -= mass
        k += 1
        mass *= numerator / k - offset
    return k


def _stirling_error(x: float) -> float:
    """What Stirling's formula lacks of log(x!)."""
    return polynomial((140, -99, 132, -462, 13860), 1 / (x * x)) / x / 166320


@lru_cache(maxsize=1024)
def _ratio_to_mode(y: int, n: float, p: float, mode: int) -> float:
    """P(y) / P(mode), for the binomial distribution."""
    odds = p / (1 - p)
    ratio = 1.0
    for i in range(min(y, mode) + 1, max(y, mode) + 1):
        step = odds * (n + 1) / i - odds
        ratio = ratio * step if y > mode else ratio / step
        if ratio == 0:
            break
    return ratio


def _is_under_binomial(v: float, y: int, n: float, p: float, mode: int) -> bool:
    """BTPE's last step: whether `v` is at most P(y) / P(mode)."""
    q = 1 - p
    k = abs(y - mode)
    variance = n * p * q
    if k <= _NEAR_MODE or k >= variance / 2 - 1:
        return v <= _ratio_to_mode(y, n, p, mode)
    # The normal approximation settles it, unless `v` is within its margin of error.
    margin = k / variance * ((k * (k / 3 + 0.625) + 1 / 6) / variance + 0.5)
    minus_k_squared = (2**31 - k * k) % 2**32 - 2**31  # R's integers overflow at sizes near 1e9.
    approximation = minus_k_squared / (2 * variance)
    log_v = log(v)
    if abs(log_v - approximation) > margin:
        return log_v < approximation
    x, f, z, w = y + 1, mode + 1, n + 1 - mode, n - y + 1
    log_ratio = (mode + 0.5) * log(f / x) + (n - mode + 0.5) * log(z / w)
    log_ratio += (y - mode) * log(w * p / (x * q))
    return log_v <= log_ratio + sum(map(_stirling_error, (f, z, x, w)))


def _large_binomial(n: float, p: float) -> Method:
    """BTPE: rejection from a triangle, two parallelograms and two exponential tails."""
    q = 1 - p
    peak = n * p + p
    mode = int(peak)
    middle = mode + 0.5
    half_width = int(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right = middle - half_width, middle + half_width
    c = 0.134 + 20.5 / (15.3 + mode)
    left_slope = (peak - left) / (peak - left * p)
    right_slope = (right - peak) / (right * q)
    left_rate = left_slope * (1 + left_slope / 2)
    right_rate = right_slope * (1 + right_slope / 2)
    # These areas are cumulative.
    triangle = half_width
    body = triangle * (1 + 2 * c)
    with_left_tail = body + c / left_rate
    whole = with_left_tail + c / right_rate

    def variate(next_uniform: NextUniform) -> float:
        while True:
            u = next_uniform() * whole
            v = next_uniform()
            if u <= triangle:
                return int(middle - half_width * v + u)
            if u <= body:
                x = left + (u - triangle) / c
                v = v * c + 1 - abs(middle - x) / half_width
                if not 0 < v <= 1:
                    continue
            elif u <= with_left_tail:
                x = left + log(v) / left_rate
                v = v * (u - body) * left_rate
            else:
                x = right - log(v) / right_rate
                v = v * (u - with_left_tail) * right_rate
            y = int(x)
            if 0 <= y <= n and _is_under_binomial(v, y, n, p, mode):
                return y

    def in_tails(u: Array, v: Array) -> tuple[Array, Array]:
        is_left = u <= with_left_tail
        x = np.where(is_left, left + np.log(v) / left_rate, right - np.log(v) / right_rate)
        return x, v * np.where(is_left, (u - body) * left_rate, (u - with_left_tail) * right_rate)

    def vectorised(block: StreamBlock) -> AtEachPlace:
        u, second = block.uniforms * whole, shifted(block.uniforms, 1)
        in_triangle = u <= triangle
        x = np.where(in_triangle, middle - half_width * second + u, left + (u - triangle) / c)
        v = second * c + 1 - np.abs(middle - x) / half_width
        tails = (u > body).nonzero()[0]
        x[tails], v[tails] = in_tails(u[tails], second[tails])
        y = np.floor(x)
        near = range(mode - _NEAR_MODE, mode + _NEAR_MODE + 1)
        ratios = [_ratio_to_mode(count, n, p, mode) for count in near]
        is_under = v <= np.take(ratios, (y - near.start).astype(np.intp), mode="clip")
        accepted = in_triangle | (is_under & (v <= 1))
        settled = in_triangle | ((np.abs(y - mode) <= _NEAR_MODE) & (v > 0))
        return until_accepted(y, 2 * settled, rejected=~accepted)

    return Method(variate, vectorised)


@lru_cache(maxsize=256)
def _binomial(n: float, p: float) -> Method:
    if n * p >= _LARGE_BINOMIAL:
        return _large_binomial(n, p)
    odds = p / (1 - p)
    return Method(partial(_invert_one, (1 - p) ** n, odds * (n + 1), odds))


def binomials(stream: Stream, count: int, size: Array, prob: Array) -> Array:
    """R's `rbinom`, as floats, for a positive `size` and a `prob` strictly between 0 and 1."""
    p = where(prob > 0.5, 1 - prob, prob)  # R counts the rarer of successes and failures.
    if not any_true(size * p >= _LARGE_BINOMIAL) and _suits_numpy(count, size, p):
        odds = p / (1 - p)
        rarer = _invert_all(stream.uniforms(count), (1 - p) ** size, odds * (size + 1), odds)
    else:
        rarer = draw_run(stream, count, _binomial, size, p)
    return where(prob > 0.5, size - rarer, rarer)


def _poisson_and_normal_masses(k: int, mean: float) -> tuple[float, float, float, float]:
    """PD's procedure F: P(k) as `py * exp(px)`, and its normal approximation as `fy * exp(fx)`."""
    gap = mean - k
    s = sqrt(mean)
    if k < 10:
        px = -mean
        py = mean**k / factorial(k)
    else:
        delta = 1 / (12 * k)
        delta -= 4.8 * delta**3
        v = gap / k
        px = k * v * v * polynomial(_A, v) if abs(v) <= 0.25 else k * log(1 + v) - gap
        px -= delta
        py = 1 / sqrt(2 * pi * k)
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    series = (c3, b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3)
    z_squared = ((0.5 - gap) / s) ** 2
    return px, py, -z_squared / 2, polynomial(series, z_squared) / (sqrt(2 * pi) * s)


def _large_poisson(mean: float, next_uniform: NextUniform) -> float:
    """PD: a normal, rounded down and mostly kept; else rejection from a double exponential."""
    s = sqrt(mean)
    k = floor(mean + s * normal(next_uniform))
    if k >= floor(mean - _ALWAYS_KEPT):
        return k
    if k >= 0:
        u = next_uniform()
        if 6 * mean * mean * u >= (mean - k) ** 3:
            return k
        px, py, fx, fy = _poisson_and_normal_masses(k, mean)
        if fy - u * fy <= py * exp(px - fx):
            return k
    while True:
        e = exponential(next_uniform)
        u = 2 * next_uniform() - 1
        t = 1.8 + copysign(e, u)
        if t > -0.6744:
            k = floor(mean + s * t)
            px, py, fx, fy = _poisson_and_normal_masses(k, mean)
            if 0.1069 / mean * abs(u) <= py * exp(px + e) - fy * exp(fx + e):
                return k


def _large_poissons(mean: Array | float, normals: Array, uniforms: Array) -> tuple[Array, Array]:
    """PD's counts from these normals and the uniforms after them, where it needs nothing more."""
    k = np.floor(mean + np.sqrt(mean) * normals)
    gap = mean - k
    squeezed = (k >= 0) & (6 * mean * mean * uniforms >= gap * gap * gap)
    return k, np.where(k >= np.floor(mean - _ALWAYS_KEPT), 2, 3 * squeezed)


def _one_poisson(mean: float, next_uniform: NextUniform) -> float:
    """One Poisson count. A mean that was itself drawn may be 0, or may have overflowed."""
    if mean == 0:
        return 0
    if mean < _LARGE_POISSON:
        return _invert_one(exp(-mean), mean, 0, next_uniform)
    return _large_poisson(mean, next_uniform) if mean < inf else nan


def poisson(mean: float) -> Method:
    """The method for Poisson counts of this positive mean."""

    def vectorised(block: StreamBlock) -> AtEachPlace:
        return _large_poissons(mean, block.normals, shifted(block.uniforms, 2))

    return Method(partial(_one_poisson, mean), vectorised if mean >= _LARGE_POISSON else None)


def poissons(stream: Stream, count: int, mean: Array) -> Array:
    """R's `rpois`, as floats, for a positive mean."""
    if not any_true(mean >= _LARGE_POISSON) and _suits_numpy(count, mean):
        return _invert_all(stream.uniforms(count), np.exp(-mean), mean, _NO_OFFSET)
    return draw_run(stream, count, poisson, mean)


def _poisson_mixture(standard: Method, scale: float) -> Method:
    """The method for Poisson counts whose means are `scale` times the variates of another."""

    def variate(next_uniform: NextUniform) -> float:
        return _one_poisson(scale * standard.variate(next_uniform), next_uniform)

    def vectorised(block: StreamBlock) -> AtEachPlace:
        means, first_lengths = standard.at_each_place(block)
        means = scale * means
        ends = np.arange(len(means)) + first_lengths
        counts, lengths = np.zeros(len(means)), np.zeros(len(means), np.intp)
        small = ((means > 0) & (means < _LARGE_POISSON)).nonzero()[0]
        uniforms = block.uniforms.take(ends[small], mode="clip")
        counts[small] = _invert_all(uniforms, np.exp(-means[small]), means[small], _NO_OFFSET)
        lengths[small] = 1
        large = ((means >= _LARGE_POISSON) & (means < inf)).nonzero()[0]
        normals = block.normals.take(ends[large], mode="clip")
        uniforms = block.uniforms.take(ends[large] + 2, mode="clip")
        counts[large], lengths[large] = _large_poissons(means[large], normals, uniforms)
        return counts, add_lengths(first_lengths, lengths)

    return Method(variate, vectorised, standard.words + 2)


def geometric(prob: float) -> Method:
    """The method for geometric counts, which R draws as Poissons with exponential means."""
    return _poisson_mixture(EXPONENTIAL, (1 - prob) / prob)


def negative_binomial(size: float, scale: float) -> Method:
    """The method for negative binomial counts: Poissons whose means are gamma variates."""
    return _poisson_mixture(gamma(size), scale)


def _one_binomial(size: int, prob: float, next_uniform: NextUniform) -> int:
    if size == 0 or prob == 0:
        return 0
    if prob == 1:
        return size
    if prob > 0.5:  # R counts the rarer of successes and failures.
        return size - int(_binomial(size, 1 - prob).variate(next_uniform))
    return int(_binomial(size, prob).variate(next_uniform))


def _with_64_bits(number: Fraction) -> Fraction:
    """A number rounded as in the extended precision that R adds in."""
    scale = Fraction(2) ** (64 - frexp(number)[1])
    return round(number * scale) / scale


@lru_cache(maxsize=16)  # The exact arithmetic is slow beside a loop's few draws.
def _chances_in_turn(prob: tuple[float, ...]) -> tuple[float, ...]:
    """The chance of each category but the last, given that it is none of those before.

    R's rounding is followed, since the last bit can tip a chance over one half, and the binomial
    is then drawn from its other end.
    """
    shares = [Fraction(share) for share in prob]
    remaining = Fraction(0)
    for share in shares:
        remaining = _with_64_bits(remaining + share)
    chances = []
    for share in shares[:-1]:
        chances.append(float(share / max(remaining, share)) if share else 0.0)
        remaining = _with_64_bits(remaining - share)
    return tuple(chances)


def multinomials(stream: Stream, count: int, size: int, prob: Array) -> Array:
    """R's `rmultinom`, with a column for each draw. Each count is binomial, given those before."""
    chances = _chances_in_turn(tuple((prob / prob.cumsum()[-1]).tolist()))
    counts = []
    with stream.one_by_one(2 * count * len(prob)) as next_uniform:
        for _ in range(count):
            left = size
            for chance in chances:
                drawn = _one_binomial(left, chance, next_uniform)
                counts.append(drawn)
                left -= drawn
            counts.append(left)
    return np.array(counts, np.int64).reshape(count, len(prob)).T.copy()
