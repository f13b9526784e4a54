"""Arithmetic that several tests share. scipy.stats' wrappers alone take longer than R's tests."""

from collections.abc import Callable
from math import copysign, inf, isfinite

import numpy as np

from lmfit_r.base.arrays import Array, quick_sum, run_lengths, sum_of_squares
from lmfit_r.base.errors import DataError

EPSILON = 2.0**-52
ROOT_TOLERANCE = EPSILON**0.25  # The default of R's `uniroot`.
_MOST_STEPS = 1000


def mean_and_squares(x: Array) -> tuple[float, float]:
    """The mean, and the sum of squares about it."""
    total = quick_sum(x)
    if not isfinite(total):
        raise DataError("the data hold infinite values; correct them, or use a test of ranks")
    mean = total / len(x)
    deviations = x - mean
    # The deviations would average zero but for rounding, so their mean corrects both results.
    correction = quick_sum(deviations) / len(x)
    squares = sum_of_squares(deviations) - len(x) * correction * correction
    if not isfinite(squares):
        raise DataError("the data are too large to square; divide them by a power of ten")
    return mean + correction, max(squares, 0.0)


def divide(numerator: float, denominator: float) -> float:
    """Division as R does it: by zero it gives Inf or NaN, where Python raises an error."""
    if denominator == 0:
        return numerator * inf
    return numerator / denominator


def tie_term(lengths: Array) -> float:
    """The sum of t^3 - t over runs of t ties, by which they shrink the variance of ranks."""
    tied = lengths[lengths > 1].astype(float)
    return float(tied @ (tied * tied - 1))


def rank_with_ties(x: Array) -> tuple[Array, float]:
    """The ranks of the values, with ties given their average, and the `tie_term` of those ties."""
    order = x.argsort()
    lengths = run_lengths(x.take(order))
    result = np.empty(len(x))
    if len(lengths) == len(x):
        result[order] = np.arange(1.0, len(x) + 1)
        return result, 0.0
    result[order] = (lengths.cumsum() - (lengths - 1) / 2).repeat(lengths)
    return result, tie_term(lengths)


def median(x: Array) -> float:
    """The median. `np.median` takes several times as long on a small sample."""
    half = len(x) // 2
    partitioned = np.partition(x, half)
    if len(x) % 2:
        return float(partitioned[half])
    return float((partitioned[:half].max() + partitioned[half]) / 2)


def _interpolation_step(
    points: tuple[float, float, float], values: tuple[float, float, float]
) -> tuple[float, float]:
    """Brent's step from the best point, as a fraction p / q in which p is not negative.

    It follows the secant if only two points are distinct, and otherwise an inverse parabola.
    """
    last, best, other = points
    f_last, f_best, f_other = values
    s = f_best / f_last
    if last == other:
        p = (other - best) * s
        q = 1 - s
    else:
        q = f_last / f_other
        r = f_best / f_other
        p = s * ((other - best) * q * (q - r) - (best - last) * (r - 1))
        q = (q - 1) * (r - 1) * (s - 1)
    if p > 0:
        return p, -q
    return abs(p), q


def uniroot(
    f: Callable[[float], float],
    low: float,
    high: float,
    tolerance: float = ROOT_TOLERANCE,
    ends: tuple[float, float] | None = None,
) -> float:
    """A zero of `f` by Brent's (1973) method. `ends` are its values at `low` and `high`.

    R prints seven digits of roots that it finds to four, so the steps must be the same as
    `uniroot`'s. Those of scipy's `brentq` are not.
    """
    # `best` is the estimate so far and `last` the one before it.
    last, best = low, high
    f_last, f_best = ends or (f(low), f(high))
    if f_last == 0:
        return low
    if f_best == 0:
        return high
    if not f_last * copysign(1, f_best) < 0:
        raise DataError("no value in the possible range solves this")
    other, f_other = last, f_last  # The zero lies between `best` and `other`.
    for _ in range(_MOST_STEPS):
        last_step = best - last
        if abs(f_other) < abs(f_best):
            last, f_last = best, f_best
            best, f_best = other, f_other
            other, f_other = last, f_last
        least_step = 2 * EPSILON * abs(best) + tolerance / 2
        span = other - best
        step = span / 2  # Bisection, unless interpolation promises better.
        if abs(step) <= least_step or f_best == 0:
            break
        if abs(last_step) >= least_step and abs(f_last) > abs(f_best):
            p, q = _interpolation_step((last, best, other), (f_last, f_best, f_other))
            stays_inside = p < 0.75 * span * q - abs(least_step * q) / 2
            shrinks_quickly = p < abs(last_step * q / 2)
            if stays_inside and shrinks_quickly:
                step = p / q
        if abs(step) < least_step:
            step = least_step if step > 0 else -least_step
        last, f_last = best, f_best
        best += step
        f_best = f(best)
        if f_best != 0 and (f_best > 0) == (f_other > 0):
            other, f_other = last, f_last
    return best
