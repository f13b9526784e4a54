"""Adding points, lines, segments, arrows and shapes to a plot."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters, recycle
from lmfit_r.results.cross_tables import Counts

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _add_series(
    function: Callable[..., Any],
    plot_type: str,
    x: Any,
    y: Any,
    data: Any,
    subset: Any,
    ax: Any,
    style: dict[str, Any],
) -> Any:
    """What `lines` and `points` do. They differ only in the default `plot_type`."""
    pars = GraphicalParameters(function.__name__, style, (*MARKS, "type"))
    found = coordinates.read_points(x, y, data, subset, pars, Caller(function))
    if y is None and isinstance(x, Counts):
        plot_type = "h"
    across, up = coordinates.point_positions(found)
    panel = canvas.current_panel(ax, function.__name__)
    marks.draw_series(panel, across, up, pars, plot_type)
    return panel


def lines(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Join points on the current plot, in the order given.

    Args:
        x: The x values, a formula, a table of two columns, or what `lowess` or `density` returned.
        y: The y values.
        data: The formula's data.
        subset: The rows to use, as in `lm`.
        ax: The Axes to add to.
        style: `col`, `lty`, `lwd`, `type`, `pch`, `cex` and `bg`.

    Returns:
        The Axes.

    Example:
        >>> cars = data("mtcars")
        >>> ax = plot(cars.wt, cars.mpg)
        >>> ax = lines(lowess(cars.wt, cars.mpg), col="blue")
    """
    return _add_series(lines, "l", x, y, data, subset, ax, style)


def points(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Add points to the current plot.

    Args:
        x: The x values, a formula, or a table of two columns.
        y: The y values.
        data: The formula's data.
        subset: The rows to use, as in `lm`.
        ax: The Axes to add to.
        style: `col`, `pch`, `cex`, `bg`, `type`, `lty` and `lwd`.

    Returns:
        The Axes.

    Example:
        >>> ax = plot("mpg ~ wt", data=data("mtcars"))
        >>> ax = points("mpg ~ wt", data=data("mtcars"), subset="am == 1", pch=19)
    """
    return _add_series(points, "p", x, y, data, subset, ax, style)


def _segment_ends(x0: Any, y0: Any, x1: Any, y1: Any, pars: GraphicalParameters) -> list[Array]:
    if x1 is None and y1 is None:
        raise LmfitError("one of `x1` and `y1` must be given")
    far = {"x1": x0 if x1 is None else x1, "y1": y0 if y1 is None else y1}
    return coordinates.recycled_positions({"x0": x0, "y0": y0, **far}, pars)


def segments(
    x0: Any, y0: Any, x1: Any = None, y1: Any = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Add straight lines between pairs of points to the current plot.

    Args:
        x0: Where they start, across.
        y0: Where they start, up.
        x1: Where they end, across. The default is `x0`.
        y1: Where they end, up. The default is `y0`.
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`, recycled.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([1, 2, 3], [2, 1, 3])
        >>> ax = segments([1, 2, 3], [2, 1, 3], y1=2, lty=2)
    """
    pars = GraphicalParameters("segments", style, MARKS)
    left, low, right, high = _segment_ends(x0, y0, x1, y1, pars)
    panel = canvas.current_panel(ax, "segments")
    marks.draw_segments(panel, left, low, right, high, pars)
    return panel


def arrows(
    x0: Any,
    y0: Any,
    x1: Any = None,
    y1: Any = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Add arrows, or with `angle=90, code=3` error bars, to the current plot.

    Args:
        x0: Where they start, across.
        y0: Where they start, up.
        x1: Where they end, across. The default is `x0`.
        y1: Where they end, up. The default is `y0`.
        length: The length of a head's edges, in inches.
        angle: The degrees between the shaft and a head's edges.
        code: 1 for a head at the start, 2 at the end, 3 at both, 0 at neither.
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`, recycled.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([1, 2], [2, 3], ylim=(0, 5))
        >>> ax = arrows([1, 2], [1, 2], y1=[3, 4], angle=90, code=3, length=0.05)
    """
    pars = GraphicalParameters("arrows", style, MARKS)
    if code not in range(4):
        raise LmfitError(f"`code` must be 0, 1, 2 or 3, not {code!r}")
    ends = np.column_stack(_segment_ends(x0, y0, x1, y1, pars))
    panel = canvas.current_panel(ax, "arrows")
    limits.check(len(ends), limits.BINS, f"there are {len(ends):,} arrows")
    from matplotlib.patches import ArrowStyle, FancyArrowPatch

    # matplotlib measures a head in points, along the shaft (which can't be 0) and across it.
    edge, radians = 72 * length, np.radians(min(angle, 89.9))
    heads = ("-", "<-", "->", "<->")[code] if length else "-"
    shape = ArrowStyle(heads, head_length=edge * np.cos(radians), head_width=edge * np.sin(radians))
    for place in np.flatnonzero(np.isfinite(ends).all(axis=1)):
        start, end = ends[place].reshape(2, 2)
        line = pars.line(int(place))
        panel.add_patch(FancyArrowPatch(start, end, arrowstyle=shape, shrinkA=0, shrinkB=0, **line))
    return panel


def _split_at_gaps(corners: Array) -> list[Array]:
    """The runs of corners between those that are missing."""
    known = np.isfinite(corners).all(axis=1)
    gaps_before = np.cumsum(~known)[known]
    return np.split(corners[known], np.flatnonzero(np.diff(gaps_before)) + 1)


def _draw_polygons(panel: Any, shapes: list[Array], pars: GraphicalParameters) -> Any:
    fills = recycle(pars.colours("col", "transparent"), len(shapes))
    edges = recycle(pars.colours("border"), len(shapes))
    for place, shape in enumerate(shapes):
        line = pars.line(place) | {"color": None, "fc": fills[place], "ec": edges[place]}
        panel.fill(*shape.T, zorder=2, **line)
    return panel


def polygon(x: Any, y: Any = None, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Add a closed shape to the current plot, such as a band or the area under a curve.

    Args:
        x: The corners' x values, or a table of two columns. A missing value starts a new shape.
        y: Their y values.
        ax: The Axes to add to.
        style: `col` for the inside, `border`, `lty` and `lwd`, recycled over the shapes.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([1, 2, 3], [2, 1, 3])
        >>> ax = polygon([1, 2, 3], [2, 1, 3], col="grey")
    """
    pars = GraphicalParameters("polygon", style, ("col", "border", "lty", "lwd"))
    found = coordinates.read_points(x, y, None, None, pars, Caller(polygon))
    corners = np.column_stack(coordinates.point_positions(found))
    return _draw_polygons(canvas.current_panel(ax, "polygon"), _split_at_gaps(corners), pars)


def rect(
    xleft: Any, ybottom: Any, xright: Any, ytop: Any, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Add rectangles to the current plot.

    Args:
        xleft: Their left sides.
        ybottom: Their bottoms.
        xright: Their right sides.
        ytop: Their tops.
        ax: The Axes to add to.
        style: `col` for the inside, `border`, `lty` and `lwd`, recycled.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([1, 2, 3], [2, 1, 3])
        >>> ax = rect(1, 1, 2, 2, col=rgb(0, 0, 1, 0.2))
    """
    pars = GraphicalParameters("rect", style, ("col", "border", "lty", "lwd"))
    sides = {"xleft": xleft, "ybottom": ybottom, "xright": xright, "ytop": ytop}
    rectangles = np.column_stack(coordinates.recycled_positions(sides, pars))
    limits.check(len(rectangles), limits.BINS, f"there are {len(rectangles):,} rectangles")
    shapes = [
        np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        for left, bottom, right, top in rectangles
    ]
    return _draw_polygons(canvas.current_panel(ax, "rect"), shapes, pars)


def rug(
    x: Any, ticksize: float = 0.03, side: int = 1, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Mark each value along an edge of the current plot.

    Args:
        x: The values.
        ticksize: The marks' length, as a share of the plot.
        side: 1 below, 2 left, 3 above or 4 right.
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`.

    Returns:
        The Axes.

    Example:
        >>> ax = hist(data("cars").dist)
        >>> ax = rug(data("cars").dist)
    """
    pars = GraphicalParameters("rug", {"lwd": 0.5} | style, ("col", "lty", "lwd"))
    edge = panel_setup.edge_of(side)
    (at,) = coordinates.recycled_positions({"x": x}, pars)
    panel = canvas.current_panel(ax, "rug")
    ends = (0, ticksize) if edge in ("bottom", "left") else (1 - ticksize, 1)
    if edge in ("bottom", "top"):
        panel.vlines(at, *ends, transform=panel.get_xaxis_transform(), **pars.line())
    else:
        panel.hlines(at, *ends, transform=panel.get_yaxis_transform(), **pars.line())
    return panel
