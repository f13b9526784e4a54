"""`plot_fit`: a fit traced along one predictor, by groups, with the rest held still."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasRows, able
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.replay import like_fitted
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import LITERAL
from lmfit_r.graphics.intervals import group_look
from lmfit_r.values.clocks import moments
from lmfit_r.values.convert import to_value
from lmfit_r.values.times import seconds
from lmfit_r.values.vectors import Times, Value, array_of, length, strings, take, with_array

_POINTS_ON_A_CURVE = 200
_MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Curve:
    """One group's data, and its fitted means with their confidence limits."""

    name: str | None
    data: tuple[Array, Array]
    x: Array
    mean: Array
    limits: Array


@dataclass(frozen=True, eq=False)
class Tracing:
    """Curves along `x`. Where `x` is a factor, its `levels` stand at 0, 1, 2..."""

    x: str
    y: str
    by: str | None
    along: Value
    levels: list[str] | None
    curves: list[Curve]
    held: dict[str, Value]


def _roles(
    grid: ReferenceGrid, x: str | None, by: str | None, held: Mapping[str, Value]
) -> tuple[str, str | None]:
    """What goes along the axis (a number, if there is one), and what makes the groups."""
    x, by = x and grid.named(x), by and grid.named(by)
    spare = [name for name in grid.free if name not in (x, by) and name not in held]
    if x is None:
        if not spare:
            raise ModelError("the model has no predictor left to plot against")
        x = min(spare, key=lambda name: grid.is_categorical(name) or grid.distinct(name) <= 2)
    grouping = (n for n in spare if n != x and (grid.is_categorical(n) or grid.distinct(n) == 2))
    by = by or next((name for name in grouping if grid.distinct(name) <= _MOST_GROUPS), None)
    if by and (by == x or grid.distinct(by) > _MOST_GROUPS):
        raise ModelError(f"`by` must be another predictor with at most {_MOST_GROUPS} values")
    return x, by


def _predicted(grid: ReferenceGrid, inputs: dict[str, Value], level: float) -> tuple[Array, Array]:
    new, link = grid.rows(inputs), grid.model.family.functions
    eta = grid.model.estimates.at(new.matrix, new.offset)
    return new.rows.pad(eta.through(link).values)[0], new.rows.pad(eta.limits_through(link, level))[
        0
    ]


def trace(
    model: HasRows, x: str | None, by: str | None, at: Mapping[str, Value], level: float
) -> Tracing:
    """The curves of `plot_fit`."""
    inputs = ReferenceGrid(model)
    given = {inputs.named(name): value for name, value in at.items()}
    x, by = _roles(inputs, x, by, given)
    held = {
        name: like_fitted(name, given[name], value) if name in given else inputs.typical(name)
        for name, value in inputs.values.items()
        if name not in (x, by)
    }
    coded, along = inputs.groups(x) if inputs.is_categorical(x) else (None, inputs.values[x])
    places = array_of(coded or along)
    groups: list[tuple[str | None, Array | slice, dict[str, Value]]] = [(None, slice(None), held)]
    if by:
        grouping, values = inputs.groups(by)
        groups = [
            (name, grouping.codes == code, held | {by: take(values, np.array([code]))})
            for code, name in enumerate(grouping.levels)
        ]
    curves = []
    for name, rows, fixed in groups:
        own = places[rows]
        if coded:
            grid = np.arange(len(coded.levels), dtype=float)
        else:
            grid = np.linspace(np.nanmin(own), np.nanmax(own), _POINTS_ON_A_CURVE)
        means = _predicted(inputs, fixed | {x: along if coded else with_array(along, grid)}, level)
        curves.append(Curve(name, (own, model.response[rows]), grid, *means))
    return Tracing(
        x, model.response_label, by, along, list(coded.levels) if coded else None, curves, held
    )


def _draw_curve(ax: Any, curve: Curve, along: Value, place: int) -> Any:
    colour, marker, dashes = group_look(place)
    x, grid = curve.data[0], curve.x
    if isinstance(along, Times) and along.dates:
        from matplotlib.dates import ConciseDateFormatter, date2num

        x, grid = (date2num(moments(seconds(replace(along, values=own)))) for own in (x, grid))
        ax.xaxis_date(along.zone)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator(), along.zone))
    cloud = canvas.points(ax, x, curve.data[1], colour, marker)
    ax.fill_between(grid, *curve.limits.T, color=colour, alpha=0.16, linewidth=0, zorder=1)
    crowded = len(x) > 5000
    outline = [canvas.halo()] if crowded else []
    style = {"linestyle": dashes, "linewidth": 2.2, "path_effects": outline}
    return cloud, ax.plot(grid, curve.mean, color=colour, zorder=3, **style)[0]


def _draw_means(ax: Any, curve: Curve, place: int, count: int) -> Any:
    colour, marker, dashes = group_look(place)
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


def _single(name: str, thing: object) -> Value:
    value = to_value(thing, name)
    if value is None or length(value) != 1:
        raise DataError(f"`at` needs one value for `{name}`")
    return value


def plot_fit(
    fit: HasRows,
    x: str | None = None,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    ax: Any = None,
) -> Any:
    """The data with the fitted line, curves or group means, and their confidence limits.

    Args:
        x: The predictor along the axis. The default is the first numeric one.
        by: The predictor that makes groups. The default is the first other factor.
        at: Values for the other predictors. The defaults, stated above the plot, are the mean
            of a number and the first level of a factor.
    """
    check_level(level)
    values = {name: _single(name, thing) for name, thing in (at or {}).items()}
    model, note = able(fit, HasRows, "plot_fit").drawn()
    tracing = trace(model, x, by, values, level)
    (ax,) = canvas.panels(ax)
    draw_tracing(ax, tracing, level)
    canvas.footnote(ax, note)
    return ax
