"""The distribution of the studentised range, for Tukey's intervals."""

from functools import lru_cache

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array

_WIDEST = 16.0  # No range of normal variables is wider, to double precision.
_INFINITE_DF = 25_000  # Beyond this R takes the standard deviation as known.


@lru_cache(maxsize=1)
def _nodes() -> tuple[Array, Array]:
    """A grid of normal values with their weights, and the chance of lying just under each."""
    z, widths = np.arange(-8, 8.01, 0.125), np.arange(0, _WIDEST + 0.001, 1 / 64)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * 0.125
    return density, special.ndtr(z) - special.ndtr(z - widths[:, None])


@lru_cache(maxsize=16)
def _range_cubics(means: float) -> Array:
    """Piecewise cubics for P(range of `means` normal variables <= w), good to about 1e-9."""
    density, within = _nodes()
    values = means * (within ** (means - 1) @ density)
    wider = np.r_[np.cos(np.pi * (means - 1)) * values[2:0:-1], values, 1.0, 1.0]
    slopes = (8 * (wider[3:-1] - wider[1:-3]) - (wider[4:] - wider[:-4])) / 12
    rise = np.diff(values)
    first, last = slopes[:-1], slopes[1:]
    return np.array([values[:-1], first, 3 * rise - 2 * first - last, first + last - 2 * rise])


def _range_probability(widths: Array, means: float) -> Array:
    place = np.clip(np.nan_to_num(widths) * 64, 0, 64 * _WIDEST - 1e-9)
    piece = place.astype(np.intp)
    a, b, c, d = _range_cubics(means)[:, piece]
    t = place - piece
    return np.where(np.isnan(widths), widths, a + t * (b + t * (c + t * d)))


@lru_cache(maxsize=16)
def scale_nodes(df: float) -> tuple[Array, Array]:
    """The trapezoid rule in the log of the estimated standard deviation."""
    if df > _INFINITE_DF:
        return np.ones(1), np.ones(1)
    spread = 1 / np.sqrt(2 * df)
    logs = np.arange(-9 * spread - 28 / df, 9 * spread, min(spread / 2, 0.04))
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    return np.exp(logs), weights / weights.sum()


def probability(q: Array, means: float, df: float, ranges: float = 1) -> Array:
    """R's `ptukey`."""
    scales, weights = scale_nodes(df)
    chunks = np.array_split(q, len(q) // 2000 + 1)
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
    (before, now), (excess_before, excess) = (
        grid[above - 1 : above + 1],
        excesses[above - 1 : above + 1],
    )
    for _ in range(50):
        if abs(now - before) < 1e-10 * now or excess == excess_before:
            break
        following = now - excess * (now - before) / (excess - excess_before)
        before, excess_before = now, excess
        now = float(np.clip(following, grid[above - 1], grid[above]))
        excess = probability(np.array([now]), means, df)[0] - p
    return now
