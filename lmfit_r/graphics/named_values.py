"""Charts of a few named values: the dot chart and the pie."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.barplot import read_heights
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters, recycle
from lmfit_r.values.vectors import strings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIE_COLOURS = ("white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk")


def _values_and_names(x: Any, labels: Any) -> tuple[Array, list[str]]:
    """The values, with the labels that were given, or else with any names that they have."""
    values, names, _ = read_heights(x)
    if values.ndim != 1:
        raise DataError("`x` must be a vector, or a table of one way")
    limits.check(len(values), limits.GROUPS_DRAWN, f"there are {len(values):,} values")
    if labels is not None:
        given = coordinates.paired_vectors({"x": x, "labels": labels})[1]
        names = lettering.typed_names(strings(given), labels)
    return values, names


def dotchart(x: Any, labels: Any = None, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Cleveland's dot chart: each value on a line of its own, from the bottom up.

    Args:
        x: A vector, a dict, or a table of one way.
        labels: A name for each value. The default is the data's.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `xlab`, `col` and `pch`.

    Returns:
        The Axes.

    Example:
        >>> ax = dotchart({"low": 1, "high": 4})
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['low', 'high']
    """
    pars = GraphicalParameters("dotchart", style, (*MARKS, *FRAME))
    values, names = _values_and_names(x, labels)
    rows = np.arange(1.0, len(values) + 1)
    panel = panel_setup.new_panel(ax, pars, values, np.array([0.5, len(values) + 0.5]))
    panel_setup.label_groups(panel, pars, "y", rows[: len(names)], names)
    panel.tick_params("y", length=0, labelsize=10 * pars.numbers("cex")[0])
    panel.hlines(rows, *panel.get_xlim(), **canvas.GUIDE | {"color": "0.75"})
    marks.draw_symbols(panel, values, rows, pars)
    return panel


def pie(
    x: Any, labels: Any = None, *, clockwise: bool = False, ax: Axes | None = None, **style: Any
) -> Axes:
    """A pie chart. Bars or dots show the same values more exactly.

    Args:
        x: A vector, a dict, or a table of one way.
        labels: A name for each slice. The default is the data's, or else 1, 2, 3...
        clockwise: Whether to go clockwise from the top, not anticlockwise from the right.
        ax: The Axes to draw on.
        style: `col`, `border` and `main`.

    Returns:
        The Axes.

    Example:
        >>> [label.get_text() for label in pie(table(data("mtcars").cyl)).texts]
        ['4', '6', '8']
    """
    pars = GraphicalParameters("pie", style, ("col", "border", "main", "cex_main"))
    values, names = _values_and_names(x, labels)
    if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise DataError("a pie needs values that are not negative, missing or all zero")
    fills = recycle(pars.colours("col", list(_PIE_COLOURS)), len(values))
    edge = pars.colours("border")[0]
    (panel,) = canvas.panels(ax)
    panel.pie(
        values,
        labels=names or [str(number) for number in range(1, len(values) + 1)],
        colors=fills,
        counterclock=not clockwise,
        startangle=90 if clockwise else 0,
        wedgeprops={"edgecolor": edge, "linewidth": 0.8},
    )
    for label, name in zip(panel.texts, names):
        label.set(**lettering.setting(name))
    panel_setup.add_titles(panel, pars)
    return panel
