"""Arithmetic that several tests share. scipy.stats' wrappers alone take longer than R's tests."""

from collections.abc import Callable
from math import copysign, inf, isfinite

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError

EPSILON = 2.0**-52
ROOT_TOLERANCE = EPSILON**0.25


def moments(x: Array) -> tuple[float, float]:
    """The mean, and the sum of squares about it."""
    total = float(np.add.reduce(x))
    if not isfinite(total):
        raise DataError("the data hold infinite values; correct them, or use a test of ranks")
    mean = total / len(x)
    centred = x - mean
    drift = float(np.add.reduce(centred)) / len(x)
    return mean + drift, max(float(centred @ centred) - len(x) * drift * drift, 0.0)


def ratio(top: float, bottom: float) -> float:
    """Division as R does it, with Inf or NaN where the divisor is zero."""
    return top / bottom if bottom else top * inf


def sided(side: str, lower: float, upper: float) -> float:
    """The p-value of an alternative, from the two tail areas."""
    if side != "two.sided":
        return float(lower if side == "less" else upper)
    return float(min(2 * min(lower, upper), 1.0))


def normal_p(z: float, side: str) -> float:
    """The p-value of a standard normal statistic."""
    return sided(side, special.ndtr(z), special.ndtr(-z))


def t_p(t: float, df: float, side: str) -> float:
    """The p-value of a t statistic."""
    if side == "two.sided":
        return 2 * float(special.stdtr(df, -abs(t)))
    return float(special.stdtr(df, t if side == "less" else -t))


def tail_area(level: float, side: str) -> float:
    """What a confidence interval leaves beyond each of its limits."""
    return (1 - level) / (2 if side == "two.sided" else 1)


def interval(
    side: str, lower: float, upper: float, least: float = -inf, most: float = inf
) -> tuple[float, float]:
    """Confidence limits within the parameter's range, open on the side of the alternative."""
    return (
        least if side == "less" else max(lower, least),
        most if side == "greater" else min(upper, most),
    )


def runs(ordered: Array) -> Array:
    """The lengths of the runs of equal values."""
    edges = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = edges.nonzero()[0]
    return starts[1:] - starts[:-1]


def tie_term(lengths: Array) -> float:
    """The sum of t^3 - t over runs of t ties, by which they shrink the variance of ranks."""
    tied = lengths[lengths > 1].astype(float)
    return float(tied @ (tied * tied - 1))


def ranks(x: Array) -> tuple[Array, float]:
    """Ranks, with ties given their average, and the `tie_term`."""
    order = x.argsort()
    lengths = runs(x.take(order))
    result = np.empty(len(x))
    if len(lengths) == len(x):
        result[order] = np.arange(1.0, len(x) + 1)
        return result, 0.0
    result[order] = (lengths.cumsum() - (lengths - 1) / 2).repeat(lengths)
    return result, tie_term(lengths)


def median(x: Array) -> float:
    """The median, without `np.median`'s overhead."""
    half = len(x) // 2
    parted = np.partition(x, half)
    return float(parted[half] if len(x) % 2 else (parted[:half].max() + parted[half]) / 2)


def root(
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
    last, best = low, high
    f_last, f_best = ends or (f(low), f(high))
    if f_last == 0 or f_best == 0:
        return low if f_last == 0 else high
    if not f_last * copysign(1, f_best) < 0:
        raise DataError("no value in the possible range solves this")
    other, f_other = last, f_last  # The zero lies between `best` and `other`.
    for _ in range(1000):
        stride = best - last
        if abs(f_other) < abs(f_best):
            last, best, other = best, other, best
            f_last, f_best, f_other = f_best, f_other, f_best
        least, span = 2 * EPSILON * abs(best) + tolerance / 2, other - best
        step = span / 2
        if abs(step) <= least or f_best == 0:
            break
        if abs(stride) >= least and abs(f_last) > abs(f_best):
            s = f_best / f_last
            if last == other:  # The secant; otherwise an inverse parabola.
                p, q = span * s, 1 - s
            else:
                q, r = f_last / f_other, f_best / f_other
                p = s * (span * q * (q - r) - (best - last) * (r - 1))
                q = (q - 1) * (r - 1) * (s - 1)
            p, q = abs(p), -q if p > 0 else q
            if p < 0.75 * span * q - abs(least * q) / 2 and p < abs(stride * q / 2):
                step = p / q
        last, f_last = best, f_best
        best += step if abs(step) >= least else least if step > 0 else -least
        f_best = f(best)
        if f_best != 0 and (f_best > 0) == (f_other > 0):
            other, f_other = last, f_last
    return best
