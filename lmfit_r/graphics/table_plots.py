"""`plot` of a table of counts: spikes for one way, and a mosaic for two."""

from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import DataError
from lmfit_r.graphics import coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters, recycle
from lmfit_r.results.cross_tables import Cells, cells_of

_GAP = 0.02


def _draw_spikes(cells: Cells, name: str, pars: GraphicalParameters, ax: Any) -> Any:
    x = coordinates.level_positions(cells.levels[0])
    y = cells.values.astype(float)
    pars = pars.with_defaults(lwd=2)
    panel = panel_setup.new_panel(ax, pars, x, np.append(y, 0), cells.names[0], name)
    panel_setup.label_groups(panel, pars, "x", x, list(cells.levels[0]))
    marks.draw_series(panel, x, y, pars, "h")
    return panel


def _draw_mosaic(cells: Cells, name: str, pars: GraphicalParameters, ax: Any) -> Any:
    """A column for each row of the table, cut from the top down; areas are as the counts."""
    counts = cells.values.astype(float)
    limits.check(counts.size, limits.BINS, f"there are {counts.size:,} tiles")
    if not (counts >= 0).all() or not counts.any():
        raise DataError("a mosaic needs counts that are not negative, missing or all zero")
    totals = counts.sum(axis=1, keepdims=True)
    widths = totals / totals.sum()
    heights = counts / np.where(totals > 0, totals, 1)
    middles = np.cumsum(widths + _GAP, axis=0) - widths / 2
    bases = -np.cumsum(heights + _GAP, axis=1)
    across, up = np.array([_GAP, 1 + _GAP * len(counts)]), np.array([bases.min(), -_GAP])
    panel = panel_setup.new_panel(ax, pars, across, up, cells.names[0], cells.names[1], name)
    first = np.flatnonzero(totals)[0]  # The levels are named beside the first column with any area.
    panel_setup.label_groups(panel, pars, "x", middles.ravel(), list(cells.levels[0]))
    panel_setup.label_groups(panel, pars, "y", (bases + heights / 2)[first], list(cells.levels[1]))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    tiles = [part.ravel() for part in np.broadcast_arrays(middles, widths, bases, heights)]
    fills = recycle(pars.colours("col", "grey"), counts.shape[1])
    marks.draw_rectangles(panel, np.column_stack(tiles), fills, pars)
    return panel


def draw_table(x: Any, name: str, pars: GraphicalParameters, ax: Any) -> Any:
    """Draw a table that the caller wrote as `name`."""
    cells = cells_of(x)
    if cells.values.ndim > 2:
        raise DataError("`plot` takes a table of one or two ways; pick them with `margin_table`")
    if cells.values.ndim == 1:
        return _draw_spikes(cells, name, pars, ax)
    return _draw_mosaic(cells, name, pars, ax)
