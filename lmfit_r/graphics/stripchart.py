"""Strip charts: every value of each group, as a point."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.boxplot import read_groups
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.values.vectors import strings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STACK_STEP = 0.04  # The distance between tied points, as a share of that between two groups.


def _offsets(values: Array, method: str, jitter: float) -> Array:
    """How far each value is drawn from its group's line."""
    if method == "jitter":
        # R draws these from its random stream, so what is simulated afterwards depends on them.
        with current_stream() as stream:
            return jitter * (2 * stream.uniforms(len(values)) - 1)
    if method == "stack":
        return _STACK_STEP * pd.Series(values).groupby(values).cumcount().to_numpy()
    return np.zeros(len(values))


def stripchart(
    x: Any,
    data: Any = None,
    *,
    method: str = "overplot",
    jitter: float = 0.1,
    vertical: bool = False,
    group_names: Any = None,
    at: Any = None,
    add: bool = False,
    subset: Any = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot every value of each group along a line. For small samples it shows more than boxes.

    Args:
        x: A formula such as "y ~ g", a vector, or a table, list or dict of them.
        data: The formula's data.
        method: What is done about ties: "overplot", "jitter" or "stack".
        jitter: How far a point may be moved at random. As in R, this uses the random stream.
        vertical: Whether the values go up the page.
        group_names: The groups' names.
        at: The groups' places; by default 1, 2, 3...
        add: Draw on the current plot.
        subset: The rows to use, as in `lm`.
        ax: The Axes to draw on.
        style: R's graphical parameters. `col`, `pch` and `cex` go by group.

    Returns:
        The Axes.

    Example:
        >>> stripchart("weight ~ group", data("PlantGrowth"), vertical=True).get_ylabel()
        'weight'
    """
    pars = GraphicalParameters("stripchart", style, (*MARKS, *FRAME))
    method = choose("method", method, ("overplot", "jitter", "stack"))
    groups, _, label = read_groups(stripchart, (x,), data, subset, pars)
    samples = [coordinates.axis_positions(value, name) for name, value in groups]
    if coordinates.is_formula(x):
        samples = [sample[~np.isnan(sample)] for sample in samples]
    names = [name for name, _ in groups]
    if group_names is not None:
        names = strings(coordinates.vector_argument(group_names, "group_names"))
        names = lettering.typed_names(names, group_names)
    lines = (
        np.arange(1.0, len(groups) + 1) if at is None else coordinates.numeric_argument(at, "at")
    )
    if not len(lines) == len(names) == len(groups):
        raise LmfitError("`at` and `group_names` need a value for each group")

    if add:
        panel = canvas.current_panel(ax, "stripchart")
    else:
        room, values = np.concatenate([lines - 0.5, lines + 0.5]), np.concatenate(samples)
        if vertical:
            panel = panel_setup.new_panel(ax, pars, room, values, ylab=label)
        else:
            panel = panel_setup.new_panel(ax, pars, values, room, xlab=label)
        panel_setup.label_groups(panel, pars, "x" if vertical else "y", lines, names)
    for place, (line, sample) in enumerate(zip(lines, samples)):
        beside = line + _offsets(sample, method, jitter)
        across, up = (beside, sample) if vertical else (sample, beside)
        marks.draw_symbols(panel, across, up, pars.for_series(place, {"pch": 0}))
    return panel
