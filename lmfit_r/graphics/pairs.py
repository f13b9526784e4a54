"""Scatter plot matrices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.colours import PALETTE
from lmfit_r.graphics.coordinates import Named
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters
from lmfit_r.graphics.smoothing import guide_smooth
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import (
    Factor,
    Times,
    Value,
    as_factor,
    strings,
)

_STYLE = (*MARKS, "main", "labels", "cex_labels", "cex_main", "cex_axis", "gap", "panel")


def _place_ticks(ax: Any, row: int, column: int, count: int, pars: GraphicalParameters) -> None:
    """Ticks on the outer edges only, on alternate sides as in R."""
    sides = {
        "bottom": row == count - 1 and column % 2 == 0,
        "top": row == 0 and column % 2 == 1,
        "left": column == 0 and row % 2 == 1,
        "right": column == count - 1 and row % 2 == 0,
    }
    labels = {f"label{side}": shown for side, shown in sides.items()}
    ax.tick_params(**sides, **labels, labelsize=8 * pars.get("cex_axis", 1))
    ax.locator_params(nbins=3)
    # Hidden ticks take most of the time of a large matrix.
    if not sides["bottom"] and not sides["top"]:
        ax.set_xticks([])
    if not sides["left"] and not sides["right"]:
        ax.set_yticks([])


def _as_plain_numbers(value: Value) -> Array:
    """A variable as R's `pairs` shows it: text and factors by their codes, dates as numbers."""
    if isinstance(value, Times):
        return value.values
    return coordinates.axis_positions(as_factor(value) if isinstance(value, Factor) else value, "x")


def _square_of_panels(count: int) -> Array:
    side = min(4.5 + 0.7 * count, 14)
    figure = canvas.new_figure(side, side)
    figure.get_layout_engine().set(w_pad=0.02, h_pad=0.02, wspace=0, hspace=0)
    return figure.subplots(count, count)


def _add_smooth(panel: Any, x: Array, y: Array) -> None:
    """What R's `panel.smooth` adds to the points: their `lowess`, in red."""
    known = np.isfinite(x) & np.isfinite(y)
    panel.plot(*guide_smooth(x[known], y[known]), color=PALETTE[1], linewidth=1.1)


def draw_pairs(variables: list[Named], pars: GraphicalParameters, ax: Any = None) -> Array:
    """Each variable against each other, on a page of their own."""
    count = len(variables)
    if count < 2:
        raise DataError("`pairs` needs two columns or more")
    limits.check(count**2, limits.PANELS, f"{count} columns need {count**2:,} panels", "Pick some.")
    values = [_as_plain_numbers(value) for _, value in variables]
    names = strings(pars.value("labels", [name for name, _ in variables]))
    names = lettering.typed_names(names, pars.get("labels"))
    ends = [panel_setup.axis_limits(pars, "x", column) for column in values]
    pars.check()
    choose("panel", pars.get("panel", "smooth"), ["smooth"])
    pars = pars.with_defaults(cex=min(1, 1.5 / count**0.5))
    if ax is None:
        ax = _square_of_panels(count)
    axes = np.array(canvas.panels(ax, count**2), dtype=object).reshape(count, count)
    for (row, column), panel in np.ndenumerate(axes):
        panel.axis((*ends[column], *ends[row]))
        _place_ticks(panel, row, column, count, pars)
        if row != column:
            marks.draw_symbols(panel, values[column], values[row], pars)
            if "panel" in pars:
                _add_smooth(panel, values[column], values[row])
            continue
        size = pars.get("cex_labels", 1) * min(13, 750 / count / max(1, *map(len, names)))
        middle = {"ha": "center", "va": "center", "transform": panel.transAxes}
        name = names[row % len(names)]
        panel.text(0.5, 0.5, name, fontsize=size, **middle, **lettering.setting(name))
    if "main" in pars:
        size = 13 * pars.get("cex_main", 1)
        main = pars.label("main")
        axes[0, 0].figure.suptitle(main, fontsize=size, **lettering.setting(main))
    return axes


def pairs_plot(
    caller: Caller, x: Any, data: Any = None, *, subset: Any = None, ax: Any = None, **style: Any
) -> Array:
    """`pairs` of a table, a matrix or a formula."""
    pars = GraphicalParameters("pairs", style, _STYLE)
    names = pars.given.pop("labels", None)  # These go by column, so `subset` must not pick them.
    if coordinates.is_formula(x):
        response, variables = coordinates.formula_variables(x, data, subset, pars, caller)
        variables = [response, *variables] if response else variables
    elif coordinates.is_table(x):
        coordinates.check_no_data(data, subset)
        match_rows({**(x if isinstance(x, Mapping) else {"x": x}), **pars.given})
        variables = coordinates.named_columns(x)
        if isinstance(x, np.ndarray) and not hasattr(x, "columns"):
            variables = [(f"var {name}", value) for name, value in variables]
    else:
        raise DataError('`pairs` takes a table, a matrix, or a formula such as "~ a + b + c"')
    if names is not None:
        pars.given["labels"] = names
    return draw_pairs(variables, pars, ax)
