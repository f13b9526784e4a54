"""The distribution of the studentised range, for Tukey's intervals.

scipy's integrates anew for every point, which is far too slow for a table of comparisons.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array

_WIDEST = 16.0  # No range of normal variables is wider, to double precision.
_KNOTS_PER_UNIT = 64
_INFINITE_DF = 25_000  # Beyond this R takes the standard deviation as known.


def normal_nodes() -> tuple[Array, Array]:
    """The nodes and weights of the trapezoid rule for a mean over a standard normal variable."""
    step = 0.125
    z = np.arange(-8, 8.01, step)
    return z, np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * step


@lru_cache(maxsize=16)
def scale_nodes(df: float) -> tuple[Array, Array]:
    """The same for a mean over the estimated standard deviation, with steps even in its log."""
    if df > _INFINITE_DF:
        return np.ones(1), np.ones(1)
    spread = 1 / np.sqrt(2 * df)
    logs = np.arange(-9 * spread - 28 / df, 9 * spread, min(spread / 2, 0.04))
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    return np.exp(logs), weights / weights.sum()


@lru_cache(maxsize=1)
def _chances_within() -> Array:
    """P(z - w < Z < z), with a row for each width w and a column for each normal node z."""
    z, _ = normal_nodes()
    widths = np.arange(0, _WIDEST + 0.001, 1 / _KNOTS_PER_UNIT)
    return special.ndtr(z) - special.ndtr(z - widths[:, None])


@lru_cache(maxsize=16)
def _range_cubics(means: float) -> Array:
    """Piecewise cubics for P(range of `means` normal variables <= w), good to about 1e-9."""
    _, weights = normal_nodes()
    values = means * (_chances_within() ** (means - 1) @ weights)
    # The slopes need two more values at each end. About 0 the function is even or odd.
    extended = np.r_[np.cos(np.pi * (means - 1)) * values[2:0:-1], values, 1.0, 1.0]
    slopes = (8 * (extended[3:-1] - extended[1:-3]) - (extended[4:] - extended[:-4])) / 12
    rise = np.diff(values)
    left, right = slopes[:-1], slopes[1:]
    return np.array([values[:-1], left, 3 * rise - 2 * left - right, left + right - 2 * rise])


def _range_probability(widths: Array, means: float) -> Array:
    """P(range of `means` standard normal variables <= each width)."""
    place = np.clip(np.nan_to_num(widths) * _KNOTS_PER_UNIT, 0, _KNOTS_PER_UNIT * _WIDEST - 1e-9)
    piece = place.astype(np.intp)
    a, b, c, d = _range_cubics(means)[:, piece]
    t = place - piece
    return np.where(np.isnan(widths), widths, a + t * (b + t * (c + t * d)))


def probability(q: Array, means: float, df: float, ranges: float = 1) -> Array:
    """R's `ptukey`."""
    scales, weights = scale_nodes(df)
    chunks = np.array_split(q, len(q) // 2000 + 1)  # Each point has hundreds of nodes.
    parts = [
        _range_probability(chunk[:, None] * scales, means) ** ranges @ weights for chunk in chunks
    ]
    return np.where(np.isnan(q), q, np.clip(np.concatenate(parts), 0, 1))


@lru_cache(maxsize=64)
def quantile(p: float, means: float, df: float) -> float:
    """R's `qtukey`: bracketed on a grid, then found by the secant method."""
    grid = np.geomspace(1e-3, 1e4, 48)
    excesses = probability(grid, means, df) - p
    above = int(np.clip(np.searchsorted(excesses, 0), 1, len(grid) - 1))
    low, high = grid[above - 1], grid[above]
    previous, previous_excess = low, excesses[above - 1]
    q, excess = high, excesses[above]
    for _ in range(50):
        if abs(q - previous) < 1e-10 * q or excess == previous_excess:
            break
        secant = q - excess * (q - previous) / (excess - previous_excess)
        previous, previous_excess = q, excess
        q = float(np.clip(secant, low, high))
        excess = probability(np.array([q]), means, df)[0] - p
    return q
