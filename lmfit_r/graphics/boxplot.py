"""Box plots, with R's hinges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, five_numbers
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, frames, lettering, marks
from lmfit_r.graphics.coordinates import Named
from lmfit_r.graphics.parameters import FRAME, MARKS, GraphicalParameters, recycle
from lmfit_r.graphics.records import PlotNumbers
from lmfit_r.values.operators import crossed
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
    samples = [own[~np.isnan(own)] for own in samples]
    counts = np.array([len(own) for own in samples])
    if not counts.any():
        raise DataError("there are no values to plot")
    fives, outliers = zip(*(_box(own, reach) for own in samples))
    stats = np.column_stack(fives)
    notch = 1.58 * (stats[3] - stats[1]) / np.sqrt(np.maximum(counts, 1))
    return Boxes({
        "stats": stats, "n": counts, "conf": stats[2] + np.outer([-1, 1], notch),
        "out": np.concatenate(outliers),
        "group": np.repeat(np.arange(1, len(groups) + 1), [len(own) for own in outliers]),
        "names": [name for name, _ in groups],
    })  # fmt: skip


def split(values: Value, by: list[Named]) -> list[Named]:
    """The values at each combination of levels, the first factor's changing fastest."""
    factors = [as_factor(own) for _, own in by]
    count = int(np.prod([float(len(own.levels)) for own in factors]))
    limits.check(count, limits.GROUPS_DRAWN, f"there are {count:,} groups", "Is one numeric?")
    groups = crossed(factors, ".")
    rows: Any = pd.Series(groups.codes).groupby(groups.codes).indices
    none = np.empty(0, dtype=np.intp)
    return [(name, take(values, rows.get(code, none))) for code, name in enumerate(groups.levels)]


def _draw_box(
    ax: Any, boxes: Boxes, place: int, at: float, half: float, pars: GraphicalParameters
) -> None:
    low, first, median, third, high = np.asarray(boxes.stats)[:, place]
    turn = slice(None, None, -1 if pars.get("horizontal") else 1)
    edge, fill = (
        tuple(recycle(pars.colours(*own), place + 1)[place])
        for own in (("border", "black"), ("col", "lightgray"))
    )
    notched = pars.get("notch")
    below, above = np.asarray(boxes.conf)[:, place] if notched else (median, median)
    waist, width = half / 2 if notched else half, pars.widths()[0] * 0.8
    side, heights = np.array([half, half, waist, half, half]), [first, below, median, above, third]
    outline = np.r_[at - side, at + side[::-1]], np.r_[heights, heights[::-1]]
    ax.fill(*outline[turn], facecolor=fill, edgecolor=edge, linewidth=width)
    line = {"color": edge, "linewidth": width, "solid_capstyle": "butt"}
    ax.plot(*([at - waist, at + waist], [median] * 2)[turn], **line | {"linewidth": 3 * width})
    for hinge, end in ((first, low), (third, high)):
        ax.plot(*([at, at], [hinge, end])[turn], linestyle=pars.dashes(2)[0], **line)
        ax.plot(*([at - half / 2, at + half / 2], [end, end])[turn], **line)
    outliers = np.asarray(boxes.out)[np.asarray(boxes.group) == place + 1]
    if len(outliers) and pars.get("outline", True):
        own = GraphicalParameters(
            "boxplot", pars.given | {"col": edge}, pars.given.keys() | {"col"}
        )
        across, up = (np.full(len(outliers), at), outliers)[turn]
        marks.draw_symbols(ax, across, up, own)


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
    shown: list[Any] = [
        boxes.stats,
        boxes.out if pars.get("outline", True) else [],
        boxes.conf if pars.get("notch") else [],
    ]
    along, heights = np.r_[at - 0.5, at + 0.5], np.concatenate([np.ravel(own) for own in shown])
    if add:
        ax = canvas.current_panel(ax, "boxplot")
    elif pars.get("horizontal"):
        # As in R, `ylim` stays with the values.
        pars.given |= {"xlim": pars.get("ylim", None), "ylim": pars.get("xlim", None)}
        pars.given = {name: own for name, own in pars.given.items() if own is not None}
        ax = frames.new_panel(ax, pars, heights, along, ylab, xlab)
    else:
        ax = frames.new_panel(ax, pars, along, heights, xlab, ylab)
    if not add:
        named = len(counts) if any(boxes.names) else 0
        frames.label_groups(
            ax, pars, "y" if pars.get("horizontal") else "x", at[:named], boxes.names[:named]
        )
    for place in np.flatnonzero(counts):
        _draw_box(ax, boxes, int(place), at[place], halves[place], pars)
    return ax


def _given_groups(things: tuple[Any, ...]) -> list[Named]:
    first = things[0]
    if len(things) == 1 and coordinates.is_table(first):
        return coordinates.named_columns(first)
    if len(things) == 1 and isinstance(first, list | tuple) and len(first) and np.ndim(first[0]):
        things = tuple(first)
    names = [str(place + 1) for place in range(len(things))] if len(things) > 1 else [""]
    return [(name, coordinates.vector_argument(thing, "x")) for name, thing in zip(names, things)]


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
    """Box plots, at 1, 2, 3... on the axis.

    Args:
        x: A formula such as "y ~ g" or "y ~ a * b", a vector, or a table, list or dict of them.
        more: More vectors, or a formula's data.
        data: The formula's data.
        subset: The rows to use, as in `lm`.
        names: The boxes' names.
        range: How many box lengths a whisker may reach. With 0 it goes to the extremes.
        plot: Whether to draw.
        add: Draw on the current plot.
        ax: The Axes to draw on.
        style: R's graphical parameters, and `border`, `horizontal`, `notch`, `varwidth`,
            `outline`, `boxwex` and `at`.

    Returns:
        The Axes, or with `plot=False` the `stats`, `n`, `conf`, `out`, `group` and `names`.

    Example:
        >>> boxplot("mpg ~ cyl", data=data("mtcars"), plot=False).out.tolist()
        [10.4, 10.4]
    """
    pars, xlab, ylab = GraphicalParameters("boxplot", style, STYLE), "", ""
    if not range >= 0:
        raise LmfitError("`range` can't be negative")
    if coordinates.is_formula(x):
        table = coordinates.formula_data(more[0] if more else None, data)
        response, by = coordinates.formula_variables(x, table, subset, pars, Caller(boxplot))
        if response is None or not by or len(more) > 1:
            raise LmfitError('`boxplot` takes a formula such as "y ~ group", and its data')
        groups, xlab, ylab = split(response[1], by), " : ".join(own for own, _ in by), response[0]
    else:
        coordinates.check_no_data(data, subset)
        groups = _given_groups((x, *more))
    if names is not None:
        labels = lettering.typed_names(strings(coordinates.vector_argument(names, "names")), names)
        if len(labels) != len(groups):
            raise LmfitError(f"`names` has {len(labels)} names for {len(groups)} boxes")
        groups = [(label, value) for label, (_, value) in zip(labels, groups)]
    boxes = box_numbers(groups, range)
    return draw_boxes(ax, boxes, pars, xlab, ylab, add) if plot else boxes
