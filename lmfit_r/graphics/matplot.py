"""The columns of a matrix, each as points or a line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Times, Value, length

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# R's defaults, which the columns take in turn.
_IN_TURN = {"col": [1, 2, 3, 4, 5, 6], "lty": [1, 2, 3, 4, 5], "pch": list("1234567890")}


def _columns(thing: Any, name: str) -> list[Value]:
    if coordinates.is_table(thing):
        return [column for _, column in coordinates.named_columns(thing)]
    return [coordinates.vector_argument(thing, name)]


def _column_pairs(x: Any, y: Any) -> list[tuple[Value, Value]]:
    """Columns across and up. A single column goes with each of the other's."""
    match_rows({"x": x, "y": y})
    up = _columns(x, "x") if y is None else _columns(y, "y")
    if not up:
        raise DataError("there are no columns to plot")
    across = [np.arange(1.0, length(up[0]) + 1)] if y is None else _columns(x, "x")
    if len(across) != len(up) and min(len(across), len(up)) != 1:
        raise DataError("`x` and `y` must have as many columns, or one of them just one")
    if len({length(column) for column in (*across, *up)}) > 1:
        raise DataError("`x` and `y` must have as many rows")
    count = max(len(across), len(up))
    return [(across[at % len(across)], up[at % len(up)]) for at in range(count)]


def _draw_columns(
    panel: Any, pairs: list[tuple[Value, Value]], pars: GraphicalParameters, kind: str
) -> Any:
    for place, (x, y) in enumerate(pairs):
        at = coordinates.axis_positions(x, "x"), coordinates.axis_positions(y, "y")
        marks.draw_series(panel, *at, pars.for_series(place, _IN_TURN), kind)
    return panel


def _all_values(columns: Sequence[Value], side: str) -> Value:
    """All that an axis must have room for. One column of dates stays so, to get a date axis."""
    first = columns[0]
    if isinstance(first, Times) and all(column is first for column in columns):
        return first
    return np.concatenate([coordinates.axis_positions(column, side) for column in columns])


def matplot(x: Any, y: Any = None, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Plot each column of a matrix, with a colour, a line type and a digit of its own.

    Args:
        x: A vector or a matrix for the x axis. Alone, it is `y`.
        y: A matrix, a table or a vector.
        ax: The Axes to draw on.
        style: R's graphical parameters. `col`, `lty`, `lwd` and `pch` go by column.

    Returns:
        The Axes.

    Example:
        >>> len(matplot(cbind(a=[1, 2, 3], b=[2, 2, 1]), type="l").lines)
        2
    """
    pars = GraphicalParameters("matplot", style, (*MARKS, *FRAME, "type"))
    pairs = _column_pairs(x, y)
    caller = Caller(matplot)
    if y is None:
        xlab, ylab = "", coordinates.argument_label(caller, "x", x)
    else:
        xlab = coordinates.argument_label(caller, "x", x)
        ylab = coordinates.argument_label(caller, "y", y)
    across, up = zip(*pairs)
    panel = panel_setup.new_panel(
        ax, pars, _all_values(across, "x"), _all_values(up, "y"), xlab, ylab
    )
    return _draw_columns(panel, pairs, pars, "p")


def matlines(x: Any, y: Any = None, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Add a line for each column of a matrix, such as a prediction and its limits.

    Args:
        x: A vector or a matrix for the x axis. Alone, it is `y`.
        y: A matrix, a table or a vector.
        ax: The Axes to add to.
        style: `col`, `lty`, `lwd` and `pch`, by column, and `type`.

    Returns:
        The Axes.

    Example:
        >>> cars = data("cars")
        >>> limits = predict(lm("dist ~ speed", cars), interval="confidence")
        >>> ax = plot(cars)
        >>> ax = matlines(cars.speed, limits, lty=[1, 2, 2], col="black")
    """
    pars = GraphicalParameters("matlines", style, (*MARKS, "type"))
    pairs = _column_pairs(x, y)
    return _draw_columns(canvas.current_panel(ax, "matlines"), pairs, pars, "l")
