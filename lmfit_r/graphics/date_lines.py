"""A line that was fitted on dates or timestamps, in the numbers of a date axis."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.values import times
from lmfit_r.values.vectors import Fitted, Times, Value, array_of


def _is_dated(axis: Any, value: Value | None) -> bool:
    return isinstance(value, Times) and value.dates and axis.have_units()


def _on_axis(axis: Any, value: Any, numbers: Array) -> Array:
    """By the axis' own converter, since matplotlib counts days and pandas counts periods."""
    if not _is_dated(axis, value):
        return numbers
    stamps = times.to_pandas(Times(numbers, value.unit, True, value.zone))
    return np.array([axis.convert_units(stamp.to_pydatetime()) for stamp in stamps], dtype=float)


def line_on(ax: Any, fit: Fitted) -> tuple[float, float]:
    """The intercept and the slope of a fit in the coordinates of `ax`."""
    intercept, slope = fit.straight_line()
    x, y = fit._line_variables()
    if not (_is_dated(ax.xaxis, x) or _is_dated(ax.yaxis, y)):
        return intercept, slope
    values = array_of(x) if isinstance(x, Times | np.ndarray) else np.arange(2.0)
    ends = np.array([values.min(), values.max()])
    left, right = _on_axis(ax.xaxis, x, ends)
    first, last = _on_axis(ax.yaxis, y, intercept + slope * ends)
    slope = 0.0 if left == right else float((last - first) / (right - left))
    return float(first - slope * left), slope
