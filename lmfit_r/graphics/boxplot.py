"""Box plots, with R's hinges."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, five_numbers
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, lettering, marks, panel_setup
from lmfit_r.graphics.coordinates import Named
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters, recycle
from lmfit_r.graphics.records import PlotNumbers
from lmfit_r.values.crossing import cross_factors
from lmfit_r.values.vectors import (
    Value,
    as_factor,
    strings,
    take,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLE = (*FRAME, *MARKS, "border", "horizontal", "notch", "varwidth", "outline", "boxwex", "at")


class Boxes(PlotNumbers):
    """What `boxplot(plot=False)` returns. `stats` and `conf` have a column for each box."""

    stats: Array
    n: Array
    conf: Array
    out: Array
    group: Array
    names: list[str]


def _box(values: Array, reach: float) -> tuple[Array, Array]:
    """The whiskers' ends, Tukey's hinges and the median; and the values beyond the whiskers."""
    if not len(values):
        return np.full(5, NA), values
    five = five_numbers(np.sort(values))
    fence = reach * (five[3] - five[1]) if reach else np.inf
    outside = (values < five[1] - fence) | (values > five[3] + fence)
    five[[0, 4]] = values[~outside].min(), values[~outside].max()
    return five, values[outside]


def box_numbers(groups: list[Named], reach: float = 1.5) -> Boxes:
    """What R's `boxplot` returns."""
    samples = [coordinates.axis_positions(value, name) for name, value in groups]
    samples = [sample[~np.isnan(sample)] for sample in samples]
    counts = np.array([len(sample) for sample in samples])
    if not counts.any():
        raise DataError("there are no values to plot")
    summaries, outliers = zip(*(_box(sample, reach) for sample in samples))
    stats = np.column_stack(summaries)
    # Notches that don't overlap are roughly a test of two medians at 5%.
    notch = 1.58 * (stats[3] - stats[1]) / np.sqrt(np.maximum(counts, 1))
    return Boxes(
        {
            "stats": stats,
            "n": counts,
            "conf": stats[2] + np.outer([-1, 1], notch),
            "out": np.concatenate(outliers),
            "group": np.repeat(np.arange(1, len(groups) + 1), list(map(len, outliers))),
            "names": [name for name, _ in groups],
        }
    )


def split(values: Value, by: list[Named]) -> list[Named]:
    """The values at each combination of levels, the first factor's changing fastest."""
    factors = [as_factor(value) for _, value in by]
    count = int(np.prod([float(len(factor.levels)) for factor in factors]))
    limits.check(count, limits.GROUPS_DRAWN, f"there are {count:,} groups", "Is one numeric?")
    groups = cross_factors(factors, ".")
    rows: Any = pd.Series(groups.codes).groupby(groups.codes).indices
    none = np.empty(0, dtype=np.intp)
    return [(name, take(values, rows.get(code, none))) for code, name in enumerate(groups.levels)]


def _draw_box(
    ax: Any, boxes: Boxes, place: int, at: float, half: float, pars: GraphicalParameters
) -> None:
    """Draw one of the boxes, centred on `at` and reaching `half` to each side."""

    def oriented(along: Any, values: Any) -> tuple[Any, Any]:
        return (values, along) if pars.get("horizontal") else (along, values)

    low, lower_hinge, median, upper_hinge, high = np.asarray(boxes.stats)[:, place]
    edge = tuple(recycle(pars.colours("border", "black"), place + 1)[place])
    fill = tuple(recycle(pars.colours("col", "lightgray"), place + 1)[place])
    width = pars.widths()[0] * 0.8
    # A plain box is drawn as one whose notch has no size.
    notch_low, notch_high, waist = median, median, half
    if pars.get("notch"):
        notch_low, notch_high = np.asarray(boxes.conf)[:, place]
        waist = half / 2
    side = np.array([half, half, waist, half, half])
    heights = [lower_hinge, notch_low, median, notch_high, upper_hinge]
    outline = oriented(np.concatenate([at - side, at + side[::-1]]), heights + heights[::-1])
    ax.fill(*outline, facecolor=fill, edgecolor=edge, linewidth=width)

    line = {"color": edge, "linewidth": width, "solid_capstyle": "butt"}
    ax.plot(
        *oriented([at - waist, at + waist], [median, median]), **line | {"linewidth": 3 * width}
    )
    for hinge, end in ((lower_hinge, low), (upper_hinge, high)):
        ax.plot(*oriented([at, at], [hinge, end]), linestyle=pars.dashes(2)[0], **line)
        ax.plot(*oriented([at - half / 2, at + half / 2], [end, end]), **line)

    outliers = np.asarray(boxes.out)[np.asarray(boxes.group) == place + 1]
    if len(outliers) and pars.get("outline", True):
        across, up = oriented(np.full(len(outliers), at), outliers)
        marks.draw_symbols(ax, across, up, pars.replace(col=edge))


def _panel_for_boxes(
    ax: Any, boxes: Boxes, at: Array, pars: GraphicalParameters, xlab: str, ylab: str
) -> Any:
    """A new panel with room for all that is shown of the boxes, and with their names."""
    values = np.ravel(boxes.stats)
    if pars.get("outline", True):
        values = np.append(values, boxes.out)
    if pars.get("notch"):
        values = np.append(values, boxes.conf)
    along = np.concatenate([at - 0.5, at + 0.5])
    if pars.get("horizontal"):
        # As in R, `ylim` stays with the values.
        pars = pars.replace(xlim=pars.get("ylim"), ylim=pars.get("xlim"))
        ax = panel_setup.new_panel(ax, pars, values, along, ylab, xlab)
    else:
        ax = panel_setup.new_panel(ax, pars, along, values, xlab, ylab)
    names = boxes.names if any(boxes.names) else []
    panel_setup.label_groups(
        ax, pars, "y" if pars.get("horizontal") else "x", at[: len(names)], names
    )
    return ax


def draw_boxes(
    ax: Any, boxes: Boxes, pars: GraphicalParameters, xlab: str, ylab: str, add: bool = False
) -> Any:
    """Boxes at 1, 2, 3..."""
    counts = np.asarray(boxes.n)
    at = pars.numbers("at", np.arange(1, len(counts) + 1))
    if len(at) != len(counts):
        raise LmfitError(f"`at` needs a place for each of the {len(counts)} boxes")
    halves = np.sqrt(counts / counts.max()) if pars.get("varwidth") else np.ones(len(counts))
    halves *= pars.get("boxwex", 0.8 if len(counts) > 1 else 0.4) / 2
    if add:
        ax = canvas.current_panel(ax, "boxplot")
    else:
        ax = _panel_for_boxes(ax, boxes, at, pars, xlab, ylab)
    for place in np.flatnonzero(counts):
        _draw_box(ax, boxes, int(place), at[place], halves[place], pars)
    return ax


def _given_groups(things: tuple[Any, ...]) -> list[Named]:
    """The samples in one table, in one list of vectors, or in several vectors."""
    first = things[0]
    if len(things) == 1 and coordinates.is_table(first):
        return coordinates.named_columns(first)
    if len(things) == 1 and isinstance(first, list | tuple) and len(first) and np.ndim(first[0]):
        things = tuple(first)
    names = [str(place + 1) for place in range(len(things))] if len(things) > 1 else [""]
    return [(name, coordinates.vector_argument(thing, "x")) for name, thing in zip(names, things)]


def read_groups(
    function: Callable[..., Any],
    things: tuple[Any, ...],
    data: Any,
    subset: Any,
    pars: GraphicalParameters,
) -> tuple[list[Named], str, str]:
    """The samples that `function` is to compare, then the labels for groups and values."""
    formula, *more = things
    if not coordinates.is_formula(formula):
        coordinates.check_no_data(data, subset)
        return _given_groups(things), "", ""
    table = coordinates.formula_data(more[0] if more else None, data)
    response, by = coordinates.formula_variables(formula, table, subset, pars, Caller(function))
    if response is None or not by or len(more) > 1:
        raise LmfitError(f'`{function.__name__}` takes a formula such as "y ~ group", and its data')
    ylab, values = response
    return split(values, by), " : ".join(name for name, _ in by), ylab


@overload
def boxplot(x: Any, *more: Any, plot: Literal[False], **options: Any) -> Boxes: ...
@overload
def boxplot(x: Any, *more: Any, plot: Literal[True] = ..., **options: Any) -> Axes: ...
def boxplot(
    x: Any,
    *more: Any,
    data: Any = None,
    subset: Any = None,
    names: Any = None,
    range: float = 1.5,
    plot: bool = True,
    add: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes | Boxes:
    """A box plot of each group: its median, its quartiles and any outlying values.

    Args:
        x: A formula such as "y ~ g" or "y ~ a * b", a vector, or a table, list or dict of them.
        more: More vectors, or a formula's data.
        data: The formula's data.
        subset: The rows to use, as in `lm`.
        names: The boxes' names.
        range: How many box lengths a whisker may reach. With 0 it goes to the extremes.
        plot: Whether to draw.
        add: Draw on the current plot.
        ax: The Axes to draw on. The boxes stand at 1, 2, 3 and so on.
        style: R's graphical parameters, and `border`, `horizontal`, `notch`, `varwidth`,
            `outline`, `boxwex` and `at`.

    Returns:
        The Axes, or with `plot=False` the `stats`, `n`, `conf`, `out`, `group` and `names`.

    Example:
        >>> boxplot("mpg ~ cyl", data=data("mtcars"), plot=False).out.tolist()
        [10.4, 10.4]
    """
    pars = GraphicalParameters("boxplot", style, STYLE)
    if not range >= 0:
        raise LmfitError("`range` can't be negative")
    groups, xlab, ylab = read_groups(boxplot, (x, *more), data, subset, pars)
    if names is not None:
        labels = lettering.typed_names(strings(coordinates.vector_argument(names, "names")), names)
        if len(labels) != len(groups):
            raise LmfitError(f"`names` has {len(labels)} names for {len(groups)} boxes")
        groups = [(label, value) for label, (_, value) in zip(labels, groups)]
    boxes = box_numbers(groups, range)
    return draw_boxes(ax, boxes, pars, xlab, ylab, add) if plot else boxes
