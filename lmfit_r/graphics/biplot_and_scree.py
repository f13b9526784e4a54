"""The scree plot and the biplot of principal components."""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.listings.vectors import row_names

_MOST_LABELLED_ROWS = 300  # More labels than these would only hide each other, so points are drawn.
_ARROW_COLOUR = canvas.COLOURS[1]


def draw_scree(
    sdev: Array, npcs: int = 10, type: str = "barplot", ax: Any = None, **style: Any
) -> Any:
    """The variances of the first components, as bars or as a line."""
    pars = GraphicalParameters("screeplot", style, panel_setup.ADJUSTABLE)
    kind = choose("type", type, ("barplot", "lines"))
    if npcs < 1:
        raise LmfitError(f"`npcs` must be at least 1, not {npcs!r}")
    pars.check()
    (ax,) = canvas.panels(ax)
    variances = sdev[:npcs] ** 2
    places = np.arange(len(variances))
    if kind == "barplot":
        ax.bar(places, variances, color="0.75", edgecolor="black", linewidth=0.8)
    else:
        ax.plot(places, variances, marker="o", color=canvas.COLOURS[0])
    canvas.label_categories(ax, [str(place + 1) for place in places])
    canvas.label_axes(ax, "Component", "Variances")
    panel_setup.restyle(ax, pars)
    return ax


def _draw_rows(ax: Any, rows: Labelled, size: float) -> None:
    if len(rows.values) > _MOST_LABELLED_ROWS:
        canvas.draw_point_cloud(ax, *rows.values.T)
        return
    for name, (x, y) in zip(row_names(rows.rows), rows.values):
        ax.text(x, y, name, ha="center", va="center", fontsize=size, clip_on=True, **canvas.LITERAL)


def _draw_arrows(ax: Any, arrows: Labelled, shrinkage: float, size: float) -> None:
    """The arrows, shrunk to the scale of the rows, with their own scales at the top and right."""
    head = {"arrowstyle": "->", "color": _ARROW_COLOUR}
    lettering = {"ha": "center", "va": "center", "color": _ARROW_COLOUR, "fontsize": size}
    for name, end in zip(arrows.rows, arrows.values * shrinkage):
        # As in R, the label marks the value, and the arrow stops short to leave room for it.
        ax.annotate("", 0.8 * end, (0, 0), arrowprops=head)
        ax.text(*end, name, **lettering, **canvas.LITERAL)
    conversions = (lambda place: place / shrinkage, lambda value: value * shrinkage)
    for axis in (
        ax.secondary_xaxis("top", functions=conversions),
        ax.secondary_yaxis("right", functions=conversions),
    ):
        axis.tick_params(colors=_ARROW_COLOUR)


def draw_biplot(rows: Labelled, arrows: Labelled, ax: Any = None, **style: Any) -> Any:
    """The rows and the variables in one square panel."""
    pars = GraphicalParameters("biplot", style, (*panel_setup.ADJUSTABLE, "cex"))
    pars.check()
    (ax,) = canvas.panels(ax, height=6.4)
    reach, size = np.abs(rows.values).max(), 9 * float(np.mean(style.get("cex", 1)))
    ax.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-1.15 * reach, 1.15 * reach), aspect="equal")
    _draw_rows(ax, rows, size)
    _draw_arrows(ax, arrows, reach / np.abs(arrows.values).max(), 1.15 * size)
    canvas.label_axes(ax, *rows.columns)
    panel_setup.restyle(ax, pars)
    return ax
