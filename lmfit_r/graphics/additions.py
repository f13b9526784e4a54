"""Adding points, lines, segments, arrows, text and titles to a plot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, frames, lettering, marks
from lmfit_r.graphics.coordinates import Points
from lmfit_r.graphics.parameters import MARKS, GraphicalParameters, recycle
from lmfit_r.results.cross_tables import Counts
from lmfit_r.values.vectors import (
    Factor,
    length,
    missing,
    strings,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDES = {1: (0, -1), 2: (-1, 0), 3: (0, 1), 4: (1, 0)}
_ACROSS, _UP = ("left", "center", "right"), ("bottom", "center", "top")


def _add(function: str, kind: str, points: Points, pars: GraphicalParameters, ax: Any) -> Any:
    x, y = coordinates.point_positions(points)
    panel = canvas.current_panel(ax, function)
    marks.draw_series(panel, x, y, pars, kind)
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
    pars = GraphicalParameters("lines", style, (*MARKS, "type"))
    found = coordinates.read_points(x, y, data, subset, pars, Caller(lines))
    return _add("lines", "h" if y is None and isinstance(x, Counts) else "l", found, pars, ax)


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
    pars = GraphicalParameters("points", style, (*MARKS, "type"))
    found = coordinates.read_points(x, y, data, subset, pars, Caller(points))
    return _add("points", "h" if y is None and isinstance(x, Counts) else "p", found, pars, ax)


def _recycled(things: dict[str, Any], pars: GraphicalParameters) -> list[Array]:
    values = coordinates.matched_vectors(things, pars)
    parts = [coordinates.axis_positions(own, name, dates=True) for name, own in zip(things, values)]
    count = max(map(len, parts))
    if count and not all(map(len, parts)):
        raise DataError("some coordinates have no values, and others have")
    return [recycle(part, count) for part in parts]


def _ends(x0: Any, y0: Any, x1: Any, y1: Any, pars: GraphicalParameters) -> list[Array]:
    if x1 is None and y1 is None:
        raise LmfitError("one of `x1` and `y1` must be given")
    far = {"x1": x0 if x1 is None else x1, "y1": y0 if y1 is None else y1}
    return _recycled({"x0": x0, "y0": y0, **far}, pars)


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
    left, low, right, high = _ends(x0, y0, x1, y1, pars)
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
    ends, panel = np.column_stack(_ends(x0, y0, x1, y1, pars)), canvas.current_panel(ax, "arrows")
    limits.check(len(ends), limits.BINS, f"there are {len(ends):,} arrows")
    from matplotlib.patches import ArrowStyle, FancyArrowPatch

    edge = 72 * length * np.exp(1j * np.radians(min(angle, 89.9)))
    heads = ("-", "<-", "->", "<->")[code if length else 0]
    shape = ArrowStyle(heads, head_length=edge.real, head_width=edge.imag)
    for place in np.flatnonzero(np.isfinite(ends).all(axis=1)):
        start, end = ends[place].reshape(2, 2)
        line = pars.line(int(place))
        panel.add_patch(FancyArrowPatch(start, end, arrowstyle=shape, shrinkA=0, shrinkB=0, **line))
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
    corners, panel = (
        np.column_stack(coordinates.point_positions(found)),
        canvas.current_panel(ax, "polygon"),
    )
    known = np.isfinite(corners).all(axis=1)
    shapes = np.split(corners[known], np.flatnonzero(np.diff(np.cumsum(~known)[known])) + 1)
    fills = recycle(pars.colours("col", "transparent"), len(shapes))
    edges = recycle(pars.colours("border"), len(shapes))
    for place, shape in enumerate(shapes):
        line = pars.line(place) | {"color": None, "fc": fills[place], "ec": edges[place]}
        panel.fill(*shape.T, zorder=2, **line)
    return panel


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
    if side not in _SIDES:
        raise LmfitError("`side` must be 1 (below), 2 (left), 3 (above) or 4 (right)")
    (at,), panel = _recycled({"x": x}, pars), canvas.current_panel(ax, "rug")
    ends = (0, ticksize) if side < 3 else (1 - ticksize, 1)
    if side % 2:
        panel.vlines(at, *ends, transform=panel.get_xaxis_transform(), **pars.line())
    else:
        panel.hlines(at, *ends, transform=panel.get_yaxis_transform(), **pars.line())
    return panel


def _alignment(pars: GraphicalParameters, place: int) -> dict[str, Any]:
    """Where a label sits beside its point."""
    if "pos" in pars:
        side = recycle(pars.numbers("pos"), place + 1)[place]
        if side not in _SIDES:
            raise LmfitError("`pos` must be 1 (below), 2 (left), 3 (above) or 4 (right)")
        across, up = _SIDES[side]
        gap = 10 * pars.get("offset", 0.5)
        return {"xytext": (gap * across, gap * up), "ha": _ACROSS[1 - across], "va": _UP[1 - up]}
    shares = np.append(pars.numbers("adj", 0.5), 0.5)[:2]
    across, up = np.rint(2 * np.clip(shares, 0, 1)).astype(int)
    return {"xytext": (0, 0), "ha": _ACROSS[across], "va": _UP[up]}


def text(
    x: Any,
    y: Any = None,
    labels: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Write labels at points of the current plot.

    Args:
        x: The x values, a formula, or a table of two columns.
        y: The y values.
        labels: The text, which is never read as mathematics. The default is 1, 2, 3...
        data: The formula's data.
        subset: The rows to use, as in `lm`.
        ax: The Axes to add to.
        style: `col`, `cex`, `pos` (1 below, 2 left, 3 above, 4 right), `offset`, `adj`, `srt`
            and `font`.

    Returns:
        The Axes.

    Example:
        >>> cars = data("mtcars")
        >>> ax = plot(cars.wt, cars.mpg)
        >>> ax = text(cars.wt, cars.mpg, cars.index, pos=4, cex=0.6)
    """
    if labels is None and y is not None and not coordinates.is_table(y):
        second = coordinates.vector_argument(y, "y")
        if coordinates.is_table(x) or (isinstance(second, Factor) and second.text):
            y, labels = None, y
    known = ("col", "cex", "pos", "offset", "adj", "srt", "font", "labels")
    pars = GraphicalParameters("text", style | {"labels": labels}, known)
    if y is None or coordinates.is_formula(x):
        found = coordinates.read_points(x, y, data, subset, pars, Caller(text))
        across, up = coordinates.point_positions(found)
    else:
        coordinates.check_no_data(data, subset)
        across, up = _recycled({"x": x, "y": y}, pars)
    panel = canvas.current_panel(ax, "text")
    if not len(across):
        return panel
    value = pars.value("labels", np.arange(1, len(across) + 1))
    count = max(len(across), length(value))
    limits.check(count, limits.BINS, f"there are {count:,} labels")
    names = lettering.typed_names(strings(value), labels)
    parts = across, up, np.array(names, dtype=object), missing(value), pars.colours()
    rows = zip(
        *(recycle(part, count) for part in (*parts, pars.numbers("cex"), pars.numbers("font")))
    )
    for place, (left, height, words, absent, colour, size, font) in enumerate(rows):
        if not absent and np.isfinite(left + height):
            panel.annotate(
                words, (left, height), textcoords="offset points", color=tuple(colour),
                fontsize=10 * size, rotation=pars.get("srt", 0), in_layout=False,
                weight="bold" if font in (2, 4) else "normal",
                style="italic" if font in (3, 4) else "normal",
                **_alignment(pars, place), **lettering.setting(words),
            )  # fmt: skip
    return panel


def title(
    main: Any = None,
    sub: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    *,
    outer: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Add titles to the current plot.

    Args:
        main: The title above it.
        sub: The line below it.
        xlab: The name of the x axis.
        ylab: The name of the y axis.
        outer: Put `main` above the whole page.
        ax: The Axes to add to.
        style: `cex_main` and `cex_lab`.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([2, 1, 3])
        >>> title("Three points").get_title()
        'Three points'
    """
    titles = {"main": main, "sub": sub, "xlab": xlab, "ylab": ylab}
    pars = GraphicalParameters("title", titles | style, (*titles, "cex_main", "cex_lab"))
    panel = canvas.current_panel(ax, "title")
    if outer and "main" in pars:
        heading = pars.label("main")
        panel.figure.suptitle(heading, **lettering.setting(heading))
        del pars.given["main"]
    frames.add_titles(panel, pars)
    return panel
