"""Legends, in R's positions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas, coordinates, lettering, marks
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters, recycle
from lmfit_r.values.vectors import (
    strings,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POSITIONS = {
    "topleft": "upper left", "top": "upper center", "topright": "upper right",
    "left": "center left", "center": "center", "right": "center right",
    "bottomleft": "lower left", "bottom": "lower center", "bottomright": "lower right",
}  # fmt: skip
_STYLE = (
    *MARKS, "fill", "border", "bty", "title", "horiz", "ncol", "inset", "pt_bg", "pt_cex",
    "text_col", "xjust", "yjust",
)  # fmt: skip


def _keys(pars: GraphicalParameters, count: int) -> list[Any]:
    """What stands before each name. Here `bg` is the box's colour and `cex` the text's size."""
    from matplotlib.patches import Patch

    of_symbols = pars.replace(bg=pars.get("pt_bg"), cex=pars.get("pt_cex", pars.get("cex")))
    has_line = "lty" in pars or "lwd" in pars
    keys = [
        marks.legend_key(of_symbols.for_series(place), has_line, "pch" in pars)
        for place in range(count)
    ]
    if "fill" not in pars:
        return keys
    fills, edges = recycle(pars.colours("fill"), count), recycle(pars.colours("border"), count)
    # matplotlib draws the parts of a tuple over one another.
    return [(Patch(fc=fill, ec=edge, lw=0.7), key) for fill, edge, key in zip(fills, edges, keys)]


def _location(ax: Any, x: Any, y: Any, pars: GraphicalParameters) -> dict[str, Any]:
    """matplotlib's keywords for where the legend goes: a named place, or a corner's coordinates."""
    if isinstance(x, str) and y is None:
        across, up = recycle(pars.numbers("inset", 0), 2)
        room = (across, up, 1 - 2 * across, 1 - 2 * up)
        return {"loc": _POSITIONS[choose("x", x, _POSITIONS)], "bbox_to_anchor": room}
    left = coordinates.axis_positions(coordinates.vector_argument(x, "x"), "x", dates=True).min()
    top = coordinates.axis_positions(coordinates.vector_argument(y, "y"), "y", dates=True).max()
    row = {1: "upper", 0: "lower"}.get(pars.get("yjust", 1), "center")
    column = {0: "left", 1: "right"}.get(pars.get("xjust", 0), "center")
    return {
        "loc": "center" if row == column else f"{row} {column}",
        "bbox_to_anchor": (left, top),
        "bbox_transform": ax.transData,
        "borderaxespad": 0,
    }


def legend(
    x: Any, y: Any = None, legend: Any = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Add a legend to the current plot.

    Args:
        x: "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom" or
            "bottomright"; or the x of the top left corner.
        y: The y of that corner. After a named position, the names may come here.
        legend: The names.
        ax: The Axes to add to.
        style: `col`, `pch`, `lty`, `lwd`, `fill`, `border`, `pt_bg`, `pt_cex` and `text_col` have a
            value for each name. `title`, `cex`, `bty`, `bg`, `horiz`, `ncol`, `inset`, `xjust` and
            `yjust` shape the box.

    Returns:
        The Axes.

    Example:
        >>> ax = plot("mpg ~ wt", data=data("mtcars"), col="am + 1")
        >>> ax = legend("topright", ["automatic", "manual"], col=[1, 2], pch=1)
    """
    pars = GraphicalParameters("legend", style, _STYLE)
    if legend is None and isinstance(x, str):
        y, legend = None, y
    if legend is None or (y is None and not isinstance(x, str)):
        raise LmfitError('`legend` takes a place and names, as in `legend("topleft", ["a", "b"])`')
    names = lettering.typed_names(strings(coordinates.vector_argument(legend, "legend")), legend)
    panel = canvas.current_panel(ax, "legend")
    limits.check(len(names), limits.GROUPS_DRAWN, f"the legend has {len(names):,} names")
    keys = _keys(pars, len(names))
    location = _location(panel, x, y, pars)
    size = 10 * pars.numbers("cex")[0]
    if (earlier := panel.get_legend()) is not None:  # matplotlib would replace it.
        panel.add_artist(earlier)
    box = canvas.add_legend(
        panel,
        keys,
        names,
        pars.label("title"),
        **location,
        frameon=pars.given.get("bty") != "n",
        fancybox=False,
        edgecolor="0.3",
        facecolor=tuple(pars.colours("bg", "white")[0]),
        fontsize=size,
        title_fontsize=size,
        handlelength=2.5 if "lty" in pars or "lwd" in pars else 1,
        ncols=len(names) if pars.get("horiz") else pars.get("ncol", 1),
    )
    for label, colour in zip(box.get_texts(), recycle(pars.colours("text_col"), len(names))):
        label.set_color(tuple(colour))
    return panel
