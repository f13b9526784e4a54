"""`plot` of data: it chooses the kind of plot as R does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import barplot, boxplot, canvas, coordinates, frames, marks
from lmfit_r.graphics.coordinates import Named, Points
from lmfit_r.graphics.curve import draw_curve
from lmfit_r.graphics.pairs import draw_pairs, pairs_plot
from lmfit_r.graphics.parameters import FRAME, MARKS, Look, cycled
from lmfit_r.graphics.tables import draw_table
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.values.vectors import (
    Factor,
    Value,
    as_factor,
)

_STYLE = (*MARKS, *FRAME, "type")


def _counts(value: Factor, look: Look, ax: Any) -> Any:
    factor = as_factor(value)
    counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(factor.levels))
    return barplot.draw_bars(ax, counts.astype(float), list(factor.levels), look)[0]


def _shares(points: Points, look: Look, ax: Any) -> Any:
    """R's spine plot: a stack of shares for each level, as wide as the level is common."""
    x, y = as_factor(points.x), as_factor(points.y)
    limits.check(len(x.levels) * len(y.levels), limits.BINS, "there are too many pairs of levels")
    counts, present = np.zeros((len(y.levels), len(x.levels))), (x.codes >= 0) & (y.codes >= 0)
    np.add.at(counts, (y.codes[present], x.codes[present]), 1)
    totals = counts.sum(axis=0)
    look.given = {"xlab": points.xlab, "ylab": points.ylab} | look.given
    shares = counts[::-1] / np.maximum(totals, 1)
    panel, fills = barplot.draw_bars(ax, shares, list(x.levels), look, width=totals, space=0.05)
    barplot.add_key(panel, cycled(fills, len(y.levels))[::-1], list(y.levels))
    return panel


def _draw(points: Points, look: Look, ax: Any) -> Any:
    if isinstance(points.x, Factor):
        if isinstance(points.y, Factor):
            return _shares(points, look, ax)
        boxes = boxplot.box_numbers(boxplot.split(points.y, [(points.xlab, points.x)]))
        return boxplot.draw_boxes(ax, boxes, look, points.xlab, points.ylab)
    levels = as_factor(points.y) if isinstance(points.y, Factor) else None
    points = points if levels is None else replace(points, y=levels)
    x, y = coordinates.placed(points)
    panel = frames.start(ax, look, points.x, points.y, points.xlab, points.ylab)
    if levels is not None:
        frames.name_axis(panel, look, "y", np.arange(len(levels.levels)) + 1, list(levels.levels))
    marks.draw(panel, x, y, look)
    return panel


def _of_one(name: str, value: Value, look: Look, ax: Any) -> Any:
    if isinstance(value, Factor):
        return _counts(value, look, ax)
    return _draw(coordinates.against_index(name, value), look, ax)


def _of_formula(response: Named | None, others: list[Named], look: Look, ax: Any) -> Any:
    """The response against each other variable in turn."""
    if response is None and len(others) > 2:
        return draw_pairs(others, look, ax)
    if response is None:
        response, others = others[-1], others[:-1]
    if not others:
        return _of_one(*response, look, ax)
    limits.check(len(others), limits.PANELS, f"the formula asks for {len(others):,} plots")
    axes = [ax] if len(others) == 1 else canvas.panels(ax, len(others))
    pairs = (Points(value, response[1], name, response[0]) for name, value in others)
    looks = (Look("plot", look.given, look.given) for _ in others)
    return canvas.returned(list(map(_draw, pairs, looks, axes)))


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
        ends: dict[str, Any] = dict(zip(("from_", "to"), () if y is None else (y, *more)))
        return draw_curve(caller, x, ax=ax, **ends, **style)
    if more:
        raise LmfitError('after `x` and `y`, `plot` takes keywords, as in `type="l"`')
    look = Look("plot", style, (*_STYLE, *boxplot.STYLE))
    if coordinates.is_formula(x):
        table = coordinates.formula_data(y, data)
        return _of_formula(*coordinates.formula_variables(x, table, subset, look, caller), look, ax)
    if y is None and isinstance(x, Counts | CrossTable):
        coordinates.check_no_data(data, subset)
        return draw_table(x, coordinates.words(caller, "x", x), look, ax)
    if (
        y is None
        and coordinates.is_table(x)
        and not isinstance(x, np.ndarray | Mapping)
        and x.shape[1] > 2
    ):
        return pairs_plot(caller, x, data, subset=subset, ax=ax, **style)
    found = coordinates.read_points(x, y, data, subset, look, caller)
    if found.alone:
        return _of_one(found.ylab, found.y, look, ax)
    return _draw(found, look, ax)
