"""`plot` of data: it chooses the kind of plot as R does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import barplot, boxplot, canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.coordinates import Named, Points
from lmfit_r.graphics.curve import draw_curve
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters, recycle
from lmfit_r.graphics.pairs import draw_pairs, pairs_plot
from lmfit_r.graphics.table_plots import draw_table
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.values.vectors import (
    Factor,
    Value,
    as_factor,
)

_STYLE = (*MARKS, *FRAME, "type")


def _draw_counts(value: Factor, pars: GraphicalParameters, ax: Any) -> Any:
    factor = as_factor(value)
    counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(factor.levels))
    return barplot.draw_bars(ax, counts.astype(float), list(factor.levels), pars)[0]


def _draw_spine_plot(points: Points, pars: GraphicalParameters, ax: Any) -> Any:
    """R's spine plot: a stack of shares for each level, as wide as the level is common."""
    x, y = as_factor(points.x), as_factor(points.y)
    limits.check(len(x.levels) * len(y.levels), limits.BINS, "there are too many pairs of levels")
    counts = np.zeros((len(y.levels), len(x.levels)))
    present = (x.codes >= 0) & (y.codes >= 0)
    np.add.at(counts, (y.codes[present], x.codes[present]), 1)
    totals = counts.sum(axis=0)
    pars = pars.with_defaults(xlab=points.xlab, ylab=points.ylab)
    shares = counts[::-1] / np.maximum(totals, 1)
    panel, fills = barplot.draw_bars(ax, shares, list(x.levels), pars, width=totals, space=0.05)
    barplot.add_key(panel, recycle(fills, len(y.levels))[::-1], list(y.levels))
    return panel


def _draw_pair(points: Points, pars: GraphicalParameters, ax: Any) -> Any:
    """One variable against another: shares for two factors, boxes for one, or else points."""
    if isinstance(points.x, Factor):
        if isinstance(points.y, Factor):
            return _draw_spine_plot(points, pars, ax)
        boxes = boxplot.box_numbers(boxplot.split(points.y, [(points.xlab, points.x)]))
        return boxplot.draw_boxes(ax, boxes, pars, points.xlab, points.ylab)
    if isinstance(points.y, Factor):
        points = replace(points, y=as_factor(points.y))
    x, y = coordinates.point_positions(points)
    panel = panel_setup.new_panel(ax, pars, points.x, points.y, points.xlab, points.ylab)
    if isinstance(points.y, Factor):
        levels = list(points.y.levels)
        panel_setup.label_groups(panel, pars, "y", np.arange(len(levels)) + 1, levels)
    marks.draw_series(panel, x, y, pars)
    return panel


def _draw_variable(name: str, value: Value, pars: GraphicalParameters, ax: Any) -> Any:
    if isinstance(value, Factor):
        return _draw_counts(value, pars, ax)
    return _draw_pair(coordinates.against_index(name, value), pars, ax)


def _draw_formula(
    response: Named | None, others: list[Named], pars: GraphicalParameters, ax: Any
) -> Any:
    """The response against each other variable in turn."""
    if response is None and len(others) > 2:
        return draw_pairs(others, pars, ax)
    if response is None:
        response, others = others[-1], others[:-1]
    if not others:
        return _draw_variable(*response, pars, ax)
    limits.check(len(others), limits.PANELS, f"the formula asks for {len(others):,} plots")
    axes = [ax] if len(others) == 1 else canvas.panels(ax, len(others))
    ylab, y = response
    return canvas.one_or_array(
        [
            _draw_pair(Points(x, y, xlab, ylab), pars, panel)
            for (xlab, x), panel in zip(others, axes)
        ]
    )


def plot_data(
    caller: Caller,
    x: Any,
    y: Any = None,
    *more: Any,
    data: Any = None,
    subset: Any = None,
    ax: Any = None,
    **style: Any,
) -> Any:
    """`plot` of vectors, a formula, a table or a function."""
    if callable(x) and not hasattr(x, "__len__"):
        ends: dict[str, Any] = {}
        if y is not None:
            ends = dict(zip(("from_", "to"), (y, *more)))
        return draw_curve(caller, x, ax=ax, **ends, **style)
    if more:
        raise LmfitError('after `x` and `y`, `plot` takes keywords, as in `type="l"`')
    pars = GraphicalParameters("plot", style, (*_STYLE, *boxplot.STYLE))
    if coordinates.is_formula(x):
        table = coordinates.formula_data(y, data)
        return _draw_formula(
            *coordinates.formula_variables(x, table, subset, pars, caller), pars, ax
        )
    if y is None and isinstance(x, Counts | CrossTable):
        coordinates.check_no_data(data, subset)
        return draw_table(x, coordinates.argument_label(caller, "x", x), pars, ax)
    is_frame = coordinates.is_table(x) and not isinstance(x, np.ndarray | Mapping)
    if y is None and is_frame and x.shape[1] > 2:
        return pairs_plot(caller, x, data, subset=subset, ax=ax, **style)
    found = coordinates.read_points(x, y, data, subset, pars, caller)
    if found.alone:
        return _draw_variable(found.ylab, found.y, pars, ax)
    return _draw_pair(found, pars, ax)
