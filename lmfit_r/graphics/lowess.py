"""`lowess`: a robust smooth of a scatter plot."""

from __future__ import annotations

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import coordinates
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.records import PlotNumbers
from lmfit_r.graphics.smoothing import robust_smooth
from lmfit_r.values.convert import to_python
from lmfit_r.values.vectors import (
    Times,
    take,
)


class Smooth(PlotNumbers):
    """What `lowess` returns."""

    x: Array
    y: Array


def lowess(
    x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> Smooth:
    """Cleveland's robust smooth of a scatter plot. `lines` draws it.

    Args:
        x: The x values, a table of two columns, or a formula such as "y ~ x".
        y: The y values.
        f: The share of the points that shapes each part of the smooth.
        iter: How many times outliers are weighted down.
        delta: Points this close are interpolated between. The default is 1% of the range of `x`.

    Returns:
        The sorted `x`, and the smooth `y` there.

    Example:
        >>> lowess([1, 2, 3, 4, 5, 6], [2, 4, 3, 7, 6, 9], f=1).y.round(3).tolist()
        [2.128, 3.295, 4.506, 5.636, 7.128, 8.595]
    """
    if not f > 0 or not iter >= 0 or not (delta is None or delta >= 0):
        raise LmfitError("`f` must be positive, and `iter` and `delta` can't be negative")
    if np.isinf(f) or np.isinf(iter):
        raise LmfitError("`f` and `iter` must be finite")
    points = coordinates.read_points(
        x, y, None, None, GraphicalParameters("lowess", {}, ()), Caller(lowess)
    )
    across, up = coordinates.point_positions(points)
    if isinstance(points.x, Times):
        across = points.x.values
    if not len(up) or not (np.isfinite(across).all() and np.isfinite(up).all()):
        raise DataError("`lowess` needs finite values; drop the incomplete rows first")
    order = np.argsort(across, kind="stable")
    smooth = robust_smooth(across[order], up[order], f, int(iter), delta)
    result = Smooth({"x": across[order], "y": smooth})
    if isinstance(points.x, Times) and points.x.dates:  # They print as numbers, as in R.
        vars(result)["x"] = to_python(take(points.x, order))
    return result
