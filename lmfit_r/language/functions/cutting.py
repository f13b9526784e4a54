"""`cut`: numbers made into a factor of intervals."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import special
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import (
    Factor,
    Value,
    flag,
    length,
    merge_levels,
    strings,
    whole,
)


def _cut_points(x: Array, breaks: Value) -> Array:
    """The ends of the intervals. Given only their number, R widens the range by a thousandth."""
    if length(breaks) != 1:
        points = np.sort(flat_numbers(breaks))
        if np.any(points[1:] == points[:-1]):
            raise DataError("`breaks` are not unique")
        return points[~np.isnan(points)]
    count = whole(breaks, "breaks", 2, limits.LEVELS)
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    margin = ((high - low) or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, count + 1)
    return np.r_[low - margin, np.linspace(low, high, count + 1)[1:-1], high + margin]


def _interval_labels(points: Array, digits: int, right: bool, closed_end: bool) -> list[str]:
    """Labels such as `(1,2]`, with as many more digits as it takes to tell the ends apart."""
    for shown in range(digits, max(digits, 12) + 1):
        ends = [f"{p + 0:.{shown}g}" if np.isfinite(p) else special(p) for p in points]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(points))]
    if (ends[0], ends[-1]) == ("-Inf", "Inf"):
        ends[-1] = " Inf"  # R pads it to the width of the other.
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed_end and right:
        labels[0] = "[" + labels[0][1:]
    elif closed_end:
        labels[-1] = labels[-1][:-1] + "]"
    return labels


def make_cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Value | None = None,
    ordered_result: Value | bool = False,
    *,
    state: dict,
) -> Value:
    """R's `cut`."""
    values = flat_numbers(x)
    if "points" not in state:
        state["points"] = _cut_points(values, breaks)
    points, count = state["points"], len(state["points"]) - 1
    closed_right, closed_end = flag(right, "right"), flag(include_lowest, "include.lowest")
    codes = np.searchsorted(points, values, side="left" if closed_right else "right") - 1
    if closed_end and closed_right:
        codes[values == points[0]] = 0
    elif closed_end:
        codes[values == points[-1]] = count - 1
    codes[codes >= count] = -1
    digits = 3 if dig_lab is None else whole(dig_lab, "dig.lab", 1, 22)
    names = _interval_labels(points, digits, closed_right, closed_end)
    if labels is not None:
        names = strings(labels)
        if names == ["FALSE"]:
            return np.where(codes < 0, np.nan, codes + 1.0)
        if len(names) != count:
            raise DataError(f"there are {len(names)} labels for {count} intervals")
    return merge_levels(Factor(codes, names, flag(ordered_result, "ordered_result")), names)


TABLE: dict[str, Callable[..., Value]] = {"cut": make_cut}
