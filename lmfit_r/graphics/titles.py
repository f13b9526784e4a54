"""Adding text and titles to a plot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, lettering, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters, recycle
from lmfit_r.values.vectors import (
    Factor,
    length,
    missing,
    strings,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# For each `pos`: the direction from the point to its label, and the label's alignment.
_POSITIONS = {
    1: ((0, -1), "center", "top"),
    2: ((-1, 0), "right", "center"),
    3: ((0, 1), "center", "bottom"),
    4: ((1, 0), "left", "center"),
}
_ACROSS = ("left", "center", "right")
_UP = ("bottom", "center", "top")


def _alignment(pars: GraphicalParameters, place: int) -> dict[str, Any]:
    """Where a label sits beside its point."""
    if "pos" in pars:
        side = recycle(pars.numbers("pos"), place + 1)[place]
        if side not in _POSITIONS:
            raise LmfitError("`pos` must be 1 (below), 2 (left), 3 (above) or 4 (right)")
        (across, up), horizontal, vertical = _POSITIONS[side]
        gap = 10 * pars.get("offset", 0.5)
        return {"xytext": (gap * across, gap * up), "ha": horizontal, "va": vertical}
    # `adj` is a share of the label's width and height, but matplotlib knows only 0, 1/2 and 1.
    shares = np.append(pars.numbers("adj", 0.5), 0.5)[:2]
    across, up = np.rint(2 * np.clip(shares, 0, 1)).astype(int)
    return {"xytext": (0, 0), "ha": _ACROSS[across], "va": _UP[up]}


def font_style(font: float) -> dict[str, str]:
    """matplotlib's keywords for R's `font`: 1 plain, 2 bold, 3 italic and 4 both."""
    return {
        "weight": "bold" if font in (2, 4) else "normal",
        "style": "italic" if font in (3, 4) else "normal",
    }


def _write_labels(panel: Any, x: Array, y: Array, pars: GraphicalParameters) -> None:
    """Write a label at each point. The points and the labels are recycled against each other."""
    labels = pars.value("labels", np.arange(1, len(x) + 1))
    count = max(len(x), length(labels))
    limits.check(count, limits.BINS, f"there are {count:,} labels")
    names = lettering.typed_names(strings(labels), pars.given.get("labels"))
    x, y = recycle(x, count), recycle(y, count)
    colours = recycle(pars.colours(), count)
    sizes = recycle(pars.numbers("cex"), count)
    fonts = recycle(pars.numbers("font"), count)
    shown = np.isfinite(x + y) & ~recycle(missing(labels), count)
    for place in np.flatnonzero(shown).tolist():
        name = names[place % len(names)]
        panel.annotate(
            name,
            (x[place], y[place]),
            textcoords="offset points",
            color=tuple(colours[place]),
            fontsize=10 * sizes[place],
            rotation=pars.get("srt", 0),
            in_layout=False,
            **font_style(fonts[place]),
            **_alignment(pars, place),
            **lettering.setting(name),
        )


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
        across, up = coordinates.recycled_positions({"x": x, "y": y}, pars)
    panel = canvas.current_panel(ax, "text")
    if len(across):
        _write_labels(panel, across, up, pars)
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
        pars = pars.replace(main=None)
    panel_setup.add_titles(panel, pars)
    return panel
