"""Binomial and Poisson variates by the methods that R's help names; numpy's differ in detail.

Small means are found by inversion, from one uniform each. Large ones use algorithm BTPE of
Kachitvichyanukul and Schmeiser (1988), and PD of Ahrens and Dieter (1982).
"""

from functools import lru_cache
from math import copysign, exp, factorial, floor, log, pi, sqrt

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.continuous_draws import exponential, normal, polynomial
from lmfit_r.probability.runs import Block, Method, in_turn, later
from lmfit_r.probability.stream import Draw, Stream

_LARGE_BINOMIAL, _LARGE_POISSON = 30, 10
_FEW = 30  # Up to here a Python loop beats numpy's calls.
_MOST = 200  # Past any count by inversion that a uniform of 32 bits can reach.
_NEAR = 20  # Up to this far from the mode, BTPE works out a probability exactly.
_A = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)


@lru_cache(maxsize=256)
def _cumulative(first: float, over_k: float, less: float) -> Array:
    ratios = np.maximum(over_k / np.arange(1, _MOST + 1) - less, 0)
    return np.append(first, ratios).cumprod().cumsum()


def _inverted(uniforms: Array, first: Array, over_k: Array, less: Array) -> Array:
    """Counts by inversion, where P(0) is `first` and P(k) / P(k - 1) is `over_k / k - less`."""
    if first.size == 1:
        sums = _cumulative(first.item(), over_k.item(), less.item())
        return sums.searchsorted(uniforms, "right").astype(float)
    counts = np.zeros(len(uniforms))
    rows, k = np.arange(len(uniforms)), 0
    while len(going := (uniforms >= first).nonzero()[0]):
        k += 1
        rows, uniforms = rows[going], (uniforms - first)[going]
        first, over_k, less = (v if v.size == 1 else v[going] for v in (first, over_k, less))
        counts[rows] = k
        first = first * (over_k / k - less)
        if k > _MOST:
            break
    return counts


def _by_inversion(first: float, over_k: float, less: float) -> Method:
    """The same, for one count."""

    def variate(draw: Draw) -> float:
        u, mass, k = draw(), first, 0
        while u >= mass and k <= _MOST:
            u, k = u - mass, k + 1
            mass *= over_k / k - less
        return k

    return Method(variate)


def _stirling(x: float) -> float:
    """What Stirling's formula lacks of log(x!)."""
    return polynomial((140, -99, 132, -462, 13860), 1 / (x * x)) / x / 166320


@lru_cache(maxsize=1024)
def _beside_mode(y: int, n: float, p: float, mode: int) -> float:
    """P(y) / P(mode)."""
    odds, ratio = p / (1 - p), 1.0
    for i in range(min(y, mode) + 1, max(y, mode) + 1):
        step = odds * (n + 1) / i - odds
        ratio = ratio * step if y > mode else ratio / step
        if not ratio:
            break
    return ratio


def _under_binomial(v: float, y: int, n: float, p: float, mode: int) -> bool:
    """BTPE's last step: whether `v` is at most P(y) / P(mode)."""
    q, k = 1 - p, abs(y - mode)
    variance = n * p * q
    if k <= _NEAR or k >= variance / 2 - 1:
        return v <= _beside_mode(y, n, p, mode)
    margin = k / variance * ((k * (k / 3 + 0.625) + 1 / 6) / variance + 0.5)
    wrapped = (2**31 - k * k) % 2**32 - 2**31  # R's integers overflow here, at sizes near 1e9.
    middle, height = wrapped / (2 * variance), log(v)
    if abs(height - middle) > margin:
        return height < middle
    x, f, z, w = y + 1, mode + 1, n + 1 - mode, n - y + 1
    bound = (mode + 0.5) * log(f / x) + (n - mode + 0.5) * log(z / w)
    return height <= bound + (y - mode) * log(w * p / (x * q)) + sum(map(_stirling, (f, z, x, w)))


def _large_binomial(n: float, p: float) -> Method:
    """BTPE: a triangle, two parallelograms and two exponential tails over the histogram."""
    q, peak = 1 - p, n * p + p
    mode = int(peak)
    triangle = int(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right, c = middle - triangle, middle + triangle, 0.134 + 20.5 / (15.3 + mode)
    slopes = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = (a * (1 + a / 2) for a in slopes)
    body = triangle * (1 + 2 * c)
    with_left = body + c / left_rate
    whole = with_left + c / right_rate

    def variate(draw: Draw) -> float:
        while True:
            u, v = draw() * whole, draw()
            if u <= triangle:
                return int(middle - triangle * v + u)
            if u <= body:
                x = left + (u - triangle) / c
                y, v = int(x), v * c + 1 - abs(middle - x) / triangle
                if not 0 < v <= 1:
                    continue
            elif u <= with_left:
                y, v = int(left + log(v) / left_rate), v * (u - body) * left_rate
            else:
                y, v = int(right - log(v) / right_rate), v * (u - with_left) * right_rate
            if 0 <= y <= n and _under_binomial(v, y, n, p, mode):
                return y

    def shortcut(block: Block) -> tuple[Array, Array]:
        u, v = block.uniforms * whole, later(block.uniforms, 1)
        inner, tails = u <= triangle, (u > body).nonzero()[0]
        x = np.where(inner, middle - triangle * v + u, left + (u - triangle) / c)
        u, own, v = u[tails], v[tails], v * c + 1 - np.abs(middle - x) / triangle
        low = u <= with_left
        x[tails] = np.where(low, left + np.log(own) / left_rate, right - np.log(own) / right_rate)
        v[tails] = own * np.where(low, (u - body) * left_rate, (u - with_left) * right_rate)
        y = np.floor(x)
        ratios = [_beside_mode(mode + k, n, p, mode) for k in range(-_NEAR, _NEAR + 1)]
        under = v <= np.take(ratios, (y - (mode - _NEAR)).astype(np.intp), mode="clip")
        settled = inner | ((np.abs(y - mode) <= _NEAR) & (v > 0))
        return np.where(inner | (under & (v <= 1)), y, np.nan), 2 * settled

    return Method(variate, shortcut)


@lru_cache(maxsize=256)
def _binomial(n: float, p: float) -> Method:
    if n * p >= _LARGE_BINOMIAL:
        return _large_binomial(n, p)
    odds = p / (1 - p)
    return _by_inversion((1 - p) ** n, odds * (n + 1), odds)


def binomials(stream: Stream, count: int, size: Array, prob: Array) -> Array:
    """R's `rbinom`, as floats, for a positive `size` and a `prob` strictly between 0 and 1."""
    p = np.minimum(prob, 1 - prob)
    if count > _FEW and (size * p < _LARGE_BINOMIAL).all():
        odds = p / (1 - p)
        rarer = _inverted(stream.uniforms(count), (1 - p) ** size, odds * (size + 1), odds)
    else:
        rarer = in_turn(stream, count, _binomial, size, p)
    return np.where(prob > 0.5, size - rarer, rarer)


def _poisson_and_normal(k: int, mean: float) -> tuple[float, float, float, float]:
    """PD's procedure F: P(k) as `py * exp(px)`, and its normal likeness as `fy * exp(fx)`."""
    gap, s = mean - k, sqrt(mean)
    if k < 10:
        px, py = -mean, mean**k / factorial(k)
    else:
        delta, v = 1 / (12 * k), gap / k
        delta -= 4.8 * delta**3
        px = k * v * v * polynomial(_A, v) if abs(v) <= 0.25 else k * log(1 + v) - gap
        px, py = px - delta, 1 / sqrt(2 * pi * k)
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    series = (c3, b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3)
    square = ((0.5 - gap) / s) ** 2
    return px, py, -square / 2, polynomial(series, square) / (sqrt(2 * pi) * s)


def _large_poisson(mean: float) -> Method:
    """PD: a normal, rounded down and mostly kept; else a double exponential."""
    s, sure = sqrt(mean), floor(mean - 1.1484)

    def variate(draw: Draw) -> float:
        k = floor(mean + s * normal(draw))
        if k >= sure:
            return k
        if k >= 0:
            u = draw()
            if 6 * mean * mean * u >= (mean - k) ** 3:
                return k
            px, py, fx, fy = _poisson_and_normal(k, mean)
            if fy - u * fy <= py * exp(px - fx):
                return k
        while True:
            e, u = exponential(draw), 2 * draw() - 1
            if (t := 1.8 + copysign(e, u)) > -0.6744:
                k = floor(mean + s * t)
                px, py, fx, fy = _poisson_and_normal(k, mean)
                if 0.1069 / mean * abs(u) <= py * exp(px + e) - fy * exp(fx + e):
                    return k

    def shortcut(block: Block) -> tuple[Array, Array]:
        k = np.floor(mean + s * block.normals)
        gap = mean - k
        squeezed = (k >= 0) & (6 * mean * mean * later(block.uniforms, 2) >= gap * gap * gap)
        return k, np.where(k >= sure, 2, 3 * squeezed)

    return Method(variate, shortcut)


@lru_cache(maxsize=256)
def poisson(mean: float) -> Method:
    """What draws one Poisson count of this positive mean."""
    return _large_poisson(mean) if mean >= _LARGE_POISSON else _by_inversion(exp(-mean), mean, 0)


def poissons(stream: Stream, count: int, mean: Array) -> Array:
    """R's `rpois`, as floats, for a positive mean."""
    if count > _FEW and (mean < _LARGE_POISSON).all():
        return _inverted(stream.uniforms(count), np.exp(-mean), mean, np.zeros(1))
    return in_turn(stream, count, poisson, mean)
