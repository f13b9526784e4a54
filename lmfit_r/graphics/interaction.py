"""Interaction plots."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.values.vectors import (
    Factor,
    as_factor,
    numbers,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CHARACTERS = "1234567890abcdefghijklmnopqrstuvwxyz"


def _cell_summaries(
    x: Factor, trace: Factor, y: Array, fun: Callable[[Array], Any] | None
) -> Array:
    """A row of summaries for each trace. A missing value makes its cell missing, as in R."""
    cells = np.full((len(trace.levels), len(x.levels)), np.nan)
    groups: Any = pd.Series(y).groupby([trace.codes, x.codes])
    for (row, column), values in groups:
        if row >= 0 and column >= 0:
            cells[row, column] = (fun or np.mean)(values.to_numpy())
    return cells


def _name_traces(panel: Any, traces: list[tuple[str, GraphicalParameters]], title: str) -> None:
    """Add the legend: each trace's line and symbol beside its level."""
    keys = []
    for _, pars in traces:
        plot_type = pars.plot_type("l")
        keys.append(marks.legend_key(pars, line=plot_type != "p", point=plot_type in "pbo"))
    canvas.add_legend(panel, keys, [level for level, _ in traces], title)


def interaction_plot(
    x_factor: Any,
    trace_factor: Any,
    response: Any,
    fun: Callable[[Array], Any] | None = None,
    *,
    legend: bool = True,
    trace_label: str | None = None,
    fixed: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """The mean response at each level of one factor, with a line for each level of another.

    Args:
        x_factor: The factor along the axis.
        trace_factor: The factor that makes the lines.
        response: The numbers.
        fun: The summary of a cell. The default is the mean.
        legend: Whether to name the lines.
        trace_label: The legend's title.
        fixed: Keep the legend in the levels' order, not that of the lines' right ends.
        ax: The Axes to draw on.
        style: R's graphical parameters. `col`, `lty`, `lwd` and `pch` go by line.

    Returns:
        The Axes.

    Example:
        >>> cars = data("mtcars")
        >>> interaction_plot(cars.cyl, cars.am, cars.mpg).get_ylabel()
        'mean of  cars$mpg'
    """
    caller = Caller(interaction_plot)
    pars = GraphicalParameters("interaction_plot", style, (*MARKS, *FRAME, "type"))
    things = {"x_factor": x_factor, "trace_factor": trace_factor, "response": response}
    labels = {
        name: coordinates.argument_label(caller, name, thing) for name, thing in things.items()
    }
    along, by, values = coordinates.paired_vectors(things)
    x, trace = as_factor(along), as_factor(by)
    most = max(len(x.levels), len(trace.levels))
    limits.check(most, limits.GROUPS_DRAWN, f"a factor has {most:,} levels", "Is it numeric?")
    cells = _cell_summaries(x, trace, numbers(values), fun)
    at = np.arange(1.0, len(x.levels) + 1)
    summary = "mean" if fun is None else coordinates.argument_label(caller, "fun", fun)
    ylab = f"{summary} of  {labels['response']}"  # R has two spaces here.
    panel = panel_setup.new_panel(ax, pars, at, cells.ravel(), labels["x_factor"], ylab)
    panel_setup.label_groups(panel, pars, "x", at, list(x.levels))

    defaults = {"lty": np.arange(len(cells), 0, -1), "pch": list(_CHARACTERS)}
    traces = [(level, pars.for_series(place, defaults)) for place, level in enumerate(trace.levels)]
    for heights, (_, trace_pars) in zip(cells, traces):
        marks.draw_series(panel, at, heights, trace_pars, "l")
    if legend:
        if not fixed:
            traces = [traces[place] for place in np.argsort(-cells[:, -1], kind="stable")]
        title = (
            labels["trace_factor"]
            if trace_label is None
            else lettering.author_label(str(trace_label))
        )
        _name_traces(panel, traces, title)
    return panel
