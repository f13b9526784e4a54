"""Drawing estimates with their limits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, DASHES, GUIDE, LITERAL, MARKERS


def group_look(place: int) -> tuple[str, str, Any]:
    """The colour, marker and dashes of a group."""
    return COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)], DASHES[place % len(DASHES)]


def draw_intervals(ax: Any, tables: Mapping[str, Labelled], null: float | None) -> None:
    """Estimates with their limits (the first three columns), a row each, from one table or more."""
    rows: Sequence[str] = list(dict.fromkeys(row for own in tables.values() for row in own.rows))
    places, handles = {row: place for place, row in enumerate(rows)}, []
    for place, table in enumerate(tables.values()):
        colour, marker, _ = group_look(place)
        shift = (place - (len(tables) - 1) / 2) * min(0.6 / len(tables), 0.22)
        y: Array = np.array([places[row] for row in table.rows]) + shift
        ax.hlines(y, table.values[:, 1], table.values[:, 2], color=colour, linewidth=2)
        handles += ax.plot(table.values[:, 0], y, marker, color=colour, markersize=7, zorder=3)
    if null is not None:
        ax.axvline(null, **GUIDE)
    ax.set_yticks(range(len(rows)), rows, **LITERAL)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    if len(tables) > 1:
        canvas.legend(ax, handles, list(tables))


def height_for(rows: int) -> float:
    """Inches for a plot of this many intervals."""
    return float(np.clip(1.5 + 0.3 * rows, 2.6, 30))
