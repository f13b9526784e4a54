"""R's `pretty`: round numbers that cover a range."""

from __future__ import annotations

from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import coordinates

_BIAS = 1.5  # Towards the larger of two units.
_BIAS_TO_FIVE = 0.5 + 1.5 * _BIAS
_SLACK = 1e-10


def _unit(step: float) -> float:
    """1, 2, 5 or 10 times a power of ten, whichever is nearest after the biases."""
    unit = base = 10.0 ** np.floor(np.log10(step))
    for factor, bias in ((2, _BIAS), (5, _BIAS_TO_FIVE), (10, _BIAS)):
        if factor * base - step < bias * (step - unit):
            unit = factor * base
    return unit


def round_numbers(low: float, high: float, count: int, least: int) -> Array:
    """The ends of about `count` equal intervals, and of `least` at least."""
    size = max(abs(low), abs(high))
    if high - low > 4 * size * max(count, 1) * np.finfo(float).eps:
        step = (high - low) / max(count, 1)
    else:  # The values are all alike, so R makes up a range from their size.
        extent = 9 + size / 10 if size > 10 else size
        step = 0.75 * (extent or 1) / max(least, 1)
    unit = _unit(step)
    first = int(np.floor(low / unit + _SLACK))
    last = int(np.ceil(high / unit - _SLACK))
    # Any intervals that are lacking are shared between the ends. An odd one goes towards zero.
    lacking = max(least - (last - first), 0)
    downward = (lacking + 1) // 2 if first >= 0 else lacking // 2
    first -= downward
    last += lacking - downward
    ends = np.linspace(min(first * unit, low), max(last * unit, high), last - first + 1)
    return np.where(np.abs(ends) < 1e-14 * unit, 0.0, ends)


def pretty(x: Any, n: int = 5, min_n: int | None = None) -> Array:
    """Equally spaced round numbers that cover some values.

    Args:
        x: The values. Those that aren't finite are ignored.
        n: About how many intervals.
        min_n: The fewest intervals. The default is a third of `n`.

    Returns:
        The ends of the intervals.

    Example:
        >>> pretty([3, 97]).tolist()
        [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]
    """
    least = int(n) // 3 if min_n is None else int(min_n)
    if not 0 <= least <= n:
        raise LmfitError("`n` and `min_n` can't be negative, and `min_n` can't exceed `n`")
    limits.check(n, limits.BINS, "`n` is too large")
    values = coordinates.numeric_argument(x, "x")
    values = values[np.isfinite(values)]
    return round_numbers(values.min(), values.max(), int(n), least) if len(values) else values
