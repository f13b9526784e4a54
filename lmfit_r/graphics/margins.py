"""Adding to the edges of a plot: axes, text in the margins, a box and grid lines."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas, coordinates, lettering, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.titles import font_style
from lmfit_r.values.vectors import strings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE_HEIGHT = 12  # Points, for one of R's lines of a margin.
# For each edge: its place as a share of the plot or the page, and the direction out of it.
_OUTWARDS = {"bottom": (0, -1), "left": (0, -1), "top": (1, 1), "right": (1, 1)}


def _is_horizontal(edge: str) -> bool:
    return edge in ("bottom", "top")


def _tick_labels(labels: Any, count: int) -> list[str]:
    names = lettering.typed_names(strings(coordinates.vector_argument(labels, "labels")), labels)
    if len(names) != count:
        raise LmfitError(f"`at` has {count} places, but `labels` has {len(names)} names")
    return names


def axis(
    side: int,
    at: Any = None,
    labels: Any = True,
    tick: bool = True,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Add an axis to the current plot, which is usually drawn with `xaxt="n"` or `axes=False`.

    Args:
        side: 1 below, 2 left, 3 above or 4 right.
        at: The places of the ticks. The default is round numbers.
        labels: A name for each tick; or whether to show their numbers.
        tick: Whether to draw the line and its ticks.
        ax: The Axes to add to.
        style: `las`, `cex_axis`, `col` for the line, and `col_axis` for the labels.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([3, 1, 2], xaxt="n")
        >>> ax = axis(1, at=[1, 2, 3], labels=["low", "middle", "high"])
    """
    pars = GraphicalParameters("axis", style, ("las", "cex_axis", "col", "col_axis"))
    edge = panel_setup.edge_of(side)
    panel = canvas.current_panel(ax, "axis")
    # A second set of axes over the first, so that, as in R, any ticks that are there stay.
    added = panel.secondary_xaxis(edge) if _is_horizontal(edge) else panel.secondary_yaxis(edge)
    is_named = not isinstance(labels, bool | np.bool_)
    if at is not None:
        (positions,) = coordinates.recycled_positions({"at": at}, pars)
        names = _tick_labels(labels, len(positions)) if is_named else [f"{x:g}" for x in positions]
        canvas.label_ticks(added, "x" if _is_horizontal(edge) else "y", positions, names)
    elif is_named:
        raise LmfitError("`labels` needs `at`, to say where they go")
    colour = tuple(pars.colours()[0])
    added.spines[edge].set(visible=tick, color=colour)
    added.tick_params(
        **{edge: tick, f"label{edge}": is_named or bool(labels)},
        color=colour,
        labelcolor=tuple(pars.colours("col_axis")[0]),
        labelsize=10 * pars.get("cex_axis", 1),
    )
    if _is_horizontal(edge) and pars.get("las") in (2, 3):
        panel_setup.turn_x_labels(added)
    return panel


def _margin_anchor(edge: str, along: float, coordinate_system: str) -> dict[str, Any]:
    """matplotlib's keywords for a point on an edge, `along` it in this coordinate system."""
    place, _ = _OUTWARDS[edge]
    if _is_horizontal(edge):
        return {"xy": (along, place), "xycoords": (coordinate_system, "axes fraction")}
    return {"xy": (place, along), "xycoords": ("axes fraction", coordinate_system)}


def _write_in_margin(
    panel: Any, label: str, edge: str, line: float, anchor: dict[str, Any], keywords: dict[str, Any]
) -> None:
    _, direction = _OUTWARDS[edge]
    distance = direction * (line + 0.3) * _LINE_HEIGHT
    panel.annotate(
        label,
        **anchor,
        xytext=(0, distance) if _is_horizontal(edge) else (distance, 0),
        textcoords="offset points",
        rotation=0 if _is_horizontal(edge) else 90,
        rotation_mode="anchor",
        va="bottom" if edge in ("top", "left") else "top",
        annotation_clip=False,
        **keywords,
    )


def mtext(
    text: Any,
    side: int = 3,
    line: float = 0,
    outer: bool = False,
    at: Any = None,
    adj: float = 0.5,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Write in a margin of the current plot.

    Args:
        text: The text, or one for each of `at`.
        side: 1 below, 2 left, 3 above or 4 right.
        line: How many lines out from the plot.
        outer: Write in the middle of that side of the whole page.
        at: Where along the side, in the plot's units.
        adj: 0 to begin the text at the start of the side, or at `at`; 1 to end it at the end.
        ax: The Axes to add to.
        style: `col`, `cex` and `font`.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([3, 1, 2])
        >>> mtext("n = 3", adj=1).texts[0].get_text()
        'n = 3'
    """
    pars = GraphicalParameters("mtext", style, ("col", "cex", "font"))
    edge = panel_setup.edge_of(side)
    labels = lettering.typed_names(strings(coordinates.vector_argument(text, "text")), text)
    panel = canvas.current_panel(ax, "mtext")
    keywords = {
        "color": tuple(pars.colours()[0]),
        "fontsize": 11 * pars.numbers("cex")[0],
        **font_style(pars.numbers("font")[0]),
    }
    if outer:
        _write_on_page(panel.figure, lettering.join_labels(labels), edge, keywords)
        return panel
    positions: Array = np.array([adj])
    if at is not None:
        (positions,) = coordinates.recycled_positions({"at": at}, pars)
    keywords["ha"] = ("left", "center", "right")[round(2 * min(max(adj, 0), 1))]
    for place in range(max(len(labels), len(positions))):
        label = labels[place % len(labels)]
        along = positions[place % len(positions)]
        anchor = _margin_anchor(edge, along, "axes fraction" if at is None else "data")
        _write_in_margin(panel, label, edge, line, anchor, keywords | lettering.setting(label))
    return panel


def _write_on_page(figure: Any, label: str, edge: str, keywords: dict[str, Any]) -> None:
    """Write on a side of the page, with those of matplotlib's labels that its layout allows for."""
    writers = {"top": figure.suptitle, "bottom": figure.supxlabel, "left": figure.supylabel}
    if edge not in writers:
        raise LmfitError("with `outer=True`, `side` must be 1, 2 or 3")
    writers[edge](label, **keywords, **lettering.setting(label))


def box(*, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a box round the current plot.

    Args:
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`.

    Returns:
        The Axes.

    Example:
        >>> ax = hist(data("cars").dist)
        >>> box().spines["top"].get_visible()
        True
    """
    line = GraphicalParameters("box", style, ("col", "lty", "lwd")).line()
    panel = canvas.current_panel(ax, "box")
    panel.spines[:].set(visible=True, **line | {"linewidth": 0.75 * line["linewidth"]})
    return panel


def grid(*, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw faint lines across the current plot at its ticks.

    Args:
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`.

    Returns:
        The Axes.

    Example:
        >>> ax = plot([3, 1, 2])
        >>> ax = grid()
    """
    pars = GraphicalParameters("grid", style, ("col", "lty", "lwd"))
    panel = canvas.current_panel(ax, "grid")
    panel.grid(True, **pars.line(col="lightgray", lty="dotted"))
    return panel
