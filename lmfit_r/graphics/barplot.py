"""Bar plots of vectors and tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.colours import greys
from lmfit_r.graphics.graphical_parameters import FRAME, GraphicalParameters, recycle
from lmfit_r.listings.vectors import (
    row_names,
)
from lmfit_r.values.matching import labels_of, match_rows
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    numbers,
    strings,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLE = (*FRAME, "col", "border", "lwd", "cex_names")


def read_heights(height: Any) -> tuple[Array, list[str], list[str]]:
    """A vector or a matrix, with the names of its bars or columns and of its rows."""
    if isinstance(height, Mapping):
        height = pd.Series(height)
    value = coordinates.vector_argument(height, "height")
    if isinstance(value, Factor):
        raise DataError("`height` must be numbers; to draw counts, write `barplot(table(x))`")
    labels = labels_of(height)
    rows = []
    if labels is not None and not isinstance(labels, pd.RangeIndex):
        rows = row_names(list(labels))
    if isinstance(value, Matrix):
        return value.values, list(value.names or []), rows
    return numbers(value), rows, rows


def _label_bars(
    ax: Any, pars: GraphicalParameters, side: str, middles: Array, names: list[str]
) -> None:
    """Name each bar or, if there are fewer names than bars, the middle of each group."""
    if len(names) not in (0, len(middles)):
        middles = middles.reshape(len(names), -1).mean(axis=1)
    panel_setup.label_groups(ax, pars, side, middles[: len(names)], names)
    ax.tick_params(side, length=0, labelsize=10 * pars.get("cex_names", 1))
    ax.spines["bottom" if side == "x" else "left"].set_visible(False)


def _fills(heights: Array, pars: GraphicalParameters) -> Array:
    """The bars' colours. By default each row of a matrix has a grey of its own."""
    if heights.ndim == 2 and "col" not in pars:
        return greys(len(heights))
    return pars.colours("col", "grey")


def draw_bars(
    ax: Any,
    heights: Array,
    names: list[str],
    pars: GraphicalParameters,
    *,
    beside: bool = False,
    horiz: bool = False,
    width: Any = 1,
    space: Any = None,
    add: bool = False,
) -> tuple[Any, Array]:
    """Draw bars where R does. Returns the panel and the bars' colours."""
    middles, widths = _middles(heights, beside, width, space)
    stacked = heights.ndim == 2 and not beside
    tops = np.cumsum(heights, axis=0) if stacked else heights
    bases = tops - heights
    floor = 0.0
    if ("x" if horiz else "y") in pars.log_axes():
        if (tops <= 0).any():
            raise DataError("bars on a log axis must have positive heights")
        floor = 0.9 * np.nanmin(tops)
        bases = np.maximum(bases, floor)
    fills = _fills(heights, pars)
    if add:
        ax = canvas.current_panel(ax, "barplot")
    else:
        along = np.concatenate([middles - widths / 2, middles + widths / 2])
        up = np.append(tops, floor)
        ax = (
            panel_setup.new_panel(ax, pars, up, along)
            if horiz
            else panel_setup.new_panel(ax, pars, along, up)
        )
        _label_bars(ax, pars, "y" if horiz else "x", middles, names)
    if stacked:
        middles, widths = middles.repeat(len(heights)), widths.repeat(len(heights))
        fills = recycle(fills, len(heights))
    boxes = np.column_stack([middles, widths, bases.ravel("F"), (tops - bases).ravel("F")])
    marks.draw_rectangles(ax, boxes, fills, pars, horiz)
    return ax, fills


def add_key(ax: Any, fills: Array, names: list[str]) -> None:
    """Say what the bars' colours stand for."""
    from matplotlib.patches import Patch

    keys = [Patch(facecolor=fill, edgecolor="black", linewidth=0.7) for fill in fills]
    canvas.add_legend(ax, keys, names, handlelength=1)


def _middles(heights: Array, beside: bool, width: Any, space: Any) -> tuple[Array, Array]:
    """The bars' centres and widths."""
    grouped = heights.ndim == 2 and beside
    count = heights.size if grouped else heights.shape[-1]
    limits.check(heights.size, limits.BINS, f"there are {heights.size:,} bars")
    if space is None:
        space = (0, 1) if grouped else 0.2
    widths = coordinates.numeric_argument(width, "width")
    gaps = coordinates.numeric_argument(space, "space")
    if grouped and len(gaps) == 2:
        within, between = gaps
        gaps = np.where(np.arange(count) % len(heights) == 0, between, within)
    gaps = recycle(gaps, count) * widths.mean()
    widths = recycle(widths, count)
    return np.cumsum(gaps + widths) - widths / 2, widths


@overload
def barplot(height: Any, *, plot: Literal[False], **options: Any) -> Array: ...
@overload
def barplot(height: Any, *, plot: Literal[True] = ..., **options: Any) -> Axes: ...
def barplot(
    height: Any,
    *,
    width: Any = 1,
    space: Any = None,
    names_arg: Any = None,
    legend_text: Any = None,
    legend: Any = None,
    beside: bool = False,
    horiz: bool = False,
    plot: bool = True,
    add: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes | Array:
    """Bars for a vector, or stacks or groups of bars for the columns of a table.

    Args:
        height: A vector, a dict, a table of counts or a matrix.
        width: The bars' widths.
        space: The gap before each bar, in widths; with `beside`, within and between groups.
        names_arg: The names under the bars or groups. The default is the data's.
        legend_text: Names for a legend, or True for those of the rows.
        legend: Short for `legend_text`.
        beside: Put a column's bars side by side.
        horiz: Lay the bars on their sides.
        plot: Whether to draw.
        add: Draw on the current plot.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `col`, `border` and `ylim`.

    Returns:
        The Axes, or with `plot=False` the bars' centres.

    Example:
        >>> barplot([3, 1, 2], plot=False).round(1).tolist()
        [0.7, 1.9, 3.1]
    """
    pars = GraphicalParameters("barplot", style, STYLE)
    heights, names, rows = read_heights(height)
    by_bar = {name: pars.given.get(name) for name in ("col", "border")}
    if heights.ndim == 1:
        match_rows({"height": height, "width": width, "names_arg": names_arg, **by_bar})
    if not heights.size:
        raise DataError("`height` has no values")
    middles = _middles(heights, beside, width, space)[0]
    if not plot:
        return middles.reshape(heights.shape, order="F") if beside else middles
    if names_arg is not None:
        names = strings(coordinates.vector_argument(names_arg, "names_arg"))
        names = lettering.typed_names(names, names_arg)
        if len(names) not in (len(middles), heights.shape[-1]):
            raise LmfitError(f"`names_arg` has {len(names)} names for {heights.shape[-1]} bars")
    panel, fills = draw_bars(
        ax, heights, names, pars, beside=beside, horiz=horiz, width=width, space=space, add=add
    )
    key = legend if legend_text is None else legend_text
    if key is not None and key is not False:
        labels = rows if key is True else strings(coordinates.vector_argument(key, "legend_text"))
        fills = recycle(fills, len(labels))
        # The key reads downwards, so it is reversed where a matrix's rows are drawn upwards.
        if heights.ndim == 2 and beside == horiz:
            fills, labels = fills[::-1], labels[::-1]
        add_key(panel, fills, labels)
    return panel
