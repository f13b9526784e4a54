"""Drawing fitted curves and intervals."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, DASHES, GUIDE, LITERAL, MARKERS
from lmfit_r.inference.curves import Curve, Tracing
from lmfit_r.values.convert import to_python
from lmfit_r.values.vectors import Times, Value, strings, with_array


def _look(place: int) -> tuple[str, str, Any]:
    return COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)], DASHES[place % len(DASHES)]


def _draw_curve(ax: Any, curve: Curve, along: Value, place: int) -> Any:
    colour, marker, dashes = _look(place)
    x, grid = curve.data[0], curve.x
    if isinstance(along, Times) and along.dates:
        from matplotlib.dates import ConciseDateFormatter, date2num

        x, grid = (date2num(np.asarray(to_python(with_array(along, own)))) for own in (x, grid))
        ax.xaxis_date()
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    cloud = canvas.points(ax, x, curve.data[1], colour, marker)
    ax.fill_between(grid, *curve.limits.T, color=colour, alpha=0.16, linewidth=0, zorder=1)
    crowded = len(x) > 5000
    outline = [canvas.halo()] if crowded else []
    style = {"linestyle": dashes, "linewidth": 2.2, "path_effects": outline}
    return cloud, ax.plot(grid, curve.mean, color=colour, zorder=3, **style)[0]


def _draw_means(ax: Any, curve: Curve, place: int, count: int) -> Any:
    colour, marker, dashes = _look(place)
    room = min(0.5 / count, 0.16)
    shift = (place - (count - 1) / 2) * room
    jitter = np.random.default_rng(place).uniform(-0.35, 0.35, len(curve.data[0])) * room
    cloud = canvas.points(ax, curve.data[0] + shift + jitter, curve.data[1], colour, marker)
    cloud.set_alpha(0.35)
    ax.vlines(curve.x + shift, *curve.limits.T, color=colour, linewidth=2, zorder=3)
    style = {"linestyle": dashes, "linewidth": 2, "markersize": 9, "markeredgecolor": "white"}
    return ax.plot(curve.x + shift, curve.mean, color=colour, marker=marker, zorder=4, **style)[0]


def _shown(value: Value) -> str:
    return format_number(value[0], 4) if isinstance(value, np.ndarray) else strings(value)[0]


def draw_tracing(ax: Any, tracing: Tracing, level: float) -> None:
    """The data with the fitted curves or means, and a note of what is held fixed."""
    curves = tracing.curves
    if tracing.levels is None:
        handles = [_draw_curve(ax, own, tracing.along, place) for place, own in enumerate(curves)]
    else:
        handles = [_draw_means(ax, own, place, len(curves)) for place, own in enumerate(curves)]
        canvas.name_ticks(ax, tracing.levels)
    if tracing.by:
        canvas.legend(ax, handles, [str(curve.name) for curve in curves], tracing.by)
    canvas.label(ax, tracing.x, tracing.y)
    what = "band" if tracing.levels is None else "interval"
    note = f"Fitted means with {format_number(100 * level)}% confidence {what}s"
    if tracing.held:
        note += ", at " + ", ".join(f"{x} = {_shown(own)}" for x, own in tracing.held.items())
    ax.set_title(textwrap.fill(note, 72), fontsize=10, color="0.3", loc="left", **LITERAL)


def draw_intervals(ax: Any, tables: Mapping[str, Labelled], null: float) -> None:
    """Estimates with their limits (the first three columns), a row each, from one table or more."""
    rows: Sequence[str] = list(dict.fromkeys(row for own in tables.values() for row in own.rows))
    places, handles = {row: place for place, row in enumerate(rows)}, []
    for place, table in enumerate(tables.values()):
        colour, marker, _ = _look(place)
        shift = (place - (len(tables) - 1) / 2) * min(0.6 / len(tables), 0.22)
        y: Array = np.array([places[row] for row in table.rows]) + shift
        ax.hlines(y, table.values[:, 1], table.values[:, 2], color=colour, linewidth=2)
        handles += ax.plot(table.values[:, 0], y, marker, color=colour, markersize=7, zorder=3)
    ax.axvline(null, **GUIDE)
    ax.set_yticks(range(len(rows)), rows, **LITERAL)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    if len(tables) > 1:
        canvas.legend(ax, handles, list(tables))


def height_for(rows: int) -> float:
    """Inches for a plot of this many intervals."""
    return float(np.clip(1.5 + 0.3 * rows, 2.6, 30))
