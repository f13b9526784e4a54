"""Drawing a traced fit: its data, its curves or means, and the note that says what they are."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.graphics import canvas, lettering, panel_setup
from lmfit_r.graphics.canvas import LITERAL
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import GROUP_PARAMETERS, GroupStyle
from lmfit_r.values.clocks import to_timestamps
from lmfit_r.values.times import seconds
from lmfit_r.values.vectors import Times, Value, strings
from lmfit_r.verbs.explanations.wording import join_with_and
from lmfit_r.verbs.plots.tracing import Curve, Tracing

PLOT_PARAMETERS = (*GROUP_PARAMETERS, *panel_setup.ADJUSTABLE, "log")

_CROWDED = 5000  # Over this many points, a curve needs an outline to be seen.


def _draw_points(ax: Any, x: Array, y: Array, style: GroupStyle) -> Any:
    cloud = canvas.draw_point_cloud(ax, x, y, style.colour, style.marker)
    cloud.set_sizes(cloud.get_sizes() * style.size**2)
    if style.hollow:
        cloud.set(facecolor="none", edgecolor=style.colour, linewidth=0.9)
    return cloud


def _on_date_axis(ax: Any, curve: Curve, dates: Times) -> Curve:
    """Give the plot an axis of dates, and return the curve in that axis's units."""
    from matplotlib.dates import ConciseDateFormatter, date2num

    def convert(numbers: Array) -> Array:
        return date2num(to_timestamps(seconds(replace(dates, values=numbers))))

    ax.xaxis_date(dates.zone)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator(), dates.zone))
    x, y = curve.data
    return replace(curve, data=(convert(x), y), x=convert(curve.x))


def _draw_curve(ax: Any, curve: Curve, x_values: Value, style: GroupStyle) -> Any:
    """Draw a group's points, band and curve. Returns its entry for the legend."""
    if isinstance(x_values, Times) and x_values.dates:
        curve = _on_date_axis(ax, curve, x_values)
    cloud = _draw_points(ax, *curve.data, style)
    ax.fill_between(curve.x, *curve.limits.T, color=style.colour, alpha=0.16, linewidth=0, zorder=1)
    (line,) = ax.plot(
        curve.x,
        curve.mean,
        color=style.colour,
        linestyle=style.dashes,
        linewidth=2.2 * style.width,
        path_effects=[canvas.halo()] if len(curve.data[0]) > _CROWDED else [],
        zorder=3,
    )
    return cloud, line


def _draw_means(ax: Any, curve: Curve, group: int, group_count: int, style: GroupStyle) -> Any:
    """Draw a group's points, intervals and means, beside those of the other groups."""
    spacing = min(0.5 / group_count, 0.16)
    shift = (group - (group_count - 1) / 2) * spacing
    x, y = curve.data
    jitter = np.random.default_rng(group).uniform(-0.35, 0.35, len(x)) * spacing
    _draw_points(ax, x + shift + jitter, y, style).set_alpha(0.35)
    width = 2 * style.width
    ax.vlines(curve.x + shift, *curve.limits.T, color=style.colour, linewidth=width, zorder=3)
    (line,) = ax.plot(
        curve.x + shift,
        curve.mean,
        linestyle=style.dashes,
        linewidth=width,
        markeredgecolor=style.colour if style.hollow else "white",
        zorder=4,
        **style.symbol(9),
    )
    return line


def _format_held(value: Value) -> str:
    return format_number(value[0], 4) if isinstance(value, np.ndarray) else strings(value)[0]


def describe_tracing(tracing: Tracing, level: float, interval: str, weighted: bool) -> str:
    """The note over the plot: what is drawn, and what is held fixed."""
    note = f"Fitted {tracing.quantity}"
    if interval != "none":
        form = "bands" if tracing.levels is None else "intervals"
        note += f" with {format_number(100 * level)}% {interval} {form}"
    if interval == "prediction" and weighted:
        note += " for a row of weight 1"
    if tracing.held:
        settings = [f"{name} = {_format_held(value)}" for name, value in tracing.held.items()]
        note += f", at {', '.join(settings)}"
    if tracing.averaged:
        note += f", averaged over {join_with_and(tracing.averaged)}"
    if tracing.selecting:
        note += f". The points are the rows with that {join_with_and(tracing.selecting)}"
    if tracing.levels and any(np.isnan(curve.mean).any() for curve in tracing.curves):
        note += ". A mean that can't be estimated is left out"
    return note


def _write_note(ax: Any, note: str, has_title: bool) -> None:
    """Put a note in small type over the plot, and under any title."""
    lines = textwrap.wrap(note, max(24, int(13.5 * canvas.panel_inches(ax))))
    text = "\n".join(lines)
    small = {"fontsize": 10, "color": "0.3", **LITERAL}
    if not has_title:
        ax.set_title(text, loc="left", **small)
        return
    # A panel's titles share one height, so beside a main title the note can't be one.
    ax.annotate(text, (0, 1), (0, 6), "axes fraction", "offset points", **small)
    title = lettering.drawn(ax.title)
    size = ax.title.get_fontsize()
    ax.set_title(title, pad=12 * len(lines) + 12, fontsize=size, **lettering.setting(title))


def draw_tracing(ax: Any, tracing: Tracing, note: str, pars: GraphicalParameters) -> None:
    """The data with the fitted curves or means, under a note."""
    handles = []
    for group, curve in enumerate(tracing.curves):
        style = GroupStyle.of(group, pars)
        if tracing.levels is None:
            handles.append(_draw_curve(ax, curve, tracing.x_values, style))
        else:
            handles.append(_draw_means(ax, curve, group, len(tracing.curves), style))
    if tracing.levels is not None:
        canvas.label_categories(ax, tracing.levels)
    if tracing.by:
        canvas.add_legend(ax, handles, [str(curve.name) for curve in tracing.curves], tracing.by)
    ax.set(**{f"{side}scale": "log" for side in pars.log_axes()})
    canvas.label_axes(ax, tracing.x, tracing.y)
    panel_setup.restyle(ax, pars)
    for side in pars.log_axes():
        canvas.set_log_axis(ax, side)
    _write_note(ax, note, has_title="main" in pars)
