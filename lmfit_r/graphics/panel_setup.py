"""Starting a panel: its scales, limits and titles."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.graphics import canvas, lettering
from lmfit_r.graphics.coordinates import axis_positions
from lmfit_r.graphics.graphical_parameters import FRAME, GraphicalParameters
from lmfit_r.values.vectors import Times, Value

_MARGIN = 0.04  # R widens each axis by this share of its range, at both ends.
_EDGES = {1: "bottom", 2: "left", 3: "top", 4: "right"}
# What can be changed in a plot that chooses its own scales.
ADJUSTABLE = tuple(name for name in FRAME if name not in ("log", "ann"))


def _inner_range(pars: GraphicalParameters, side: str, values: Array | None) -> Array:
    """The limits that were given, or else the range of what can be shown."""
    name = f"{side}lim"
    logarithmic = side in pars.log_axes()
    if values is None or name in pars:
        ends = axis_positions(pars.value(name, None), name, dates=True)
        if len(ends) != 2 or not np.isfinite(ends).all() or (logarithmic and ends.min() <= 0):
            kind = "positive" if logarithmic else "finite"
            raise LmfitError(f"`{name}` must be two {kind} numbers, such as (1, 10)")
        return ends
    shown = values[np.isfinite(values)]
    if logarithmic and (lost := int((shown <= 0).sum())):
        noun = "value" if lost == 1 else "values"
        warn(f"{lost} {side} {noun} <= 0 omitted from logarithmic plot")
        shown = shown[shown > 0]
    if not len(shown):
        raise DataError(f"there are no finite {side} values to plot")
    return np.array([shown.min(), shown.max()])


def axis_limits(pars: GraphicalParameters, side: str, values: Array | None) -> tuple[float, float]:
    """An axis's ends, 4% beyond the limits as in R."""
    logarithmic = side in pars.log_axes()
    ends = _inner_range(pars, side, values)
    low, high = np.log10(ends) if logarithmic else ends
    if low == high:  # R gives a single value 40% of its size on each side.
        room = 0.4 * abs(low) or 1
        low, high = low - room, high + room
    margin = 0 if pars.get(f"{side}axs") == "i" else _MARGIN * (high - low)
    low, high = low - margin, high + margin
    return (10**low, 10**high) if logarithmic else (low, high)


def set_date_axis(axis: Any, value: Value) -> None:
    """Show dates as dates."""
    if isinstance(value, Times) and value.dates:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        axis.axis_date(value.zone)
        locator = AutoDateLocator(value.zone, minticks=3, maxticks=8)
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator, value.zone))


def add_titles(
    ax: Any, pars: GraphicalParameters, xlab: str = "", ylab: str = "", main: str = ""
) -> None:
    """Write the titles that were given, or these defaults, and leave the others as they are."""
    xlab, ylab, main = pars.label("xlab", xlab), pars.label("ylab", ylab), pars.label("main", main)
    size = 11 * pars.get("cex_lab", 1)
    if "sub" in pars:  # matplotlib has no subtitle, so it is a second line of the x label.
        xlab = lettering.join_labels([xlab or lettering.drawn(ax.xaxis.label), pars.label("sub")])
    if xlab or "xlab" in pars:
        ax.set_xlabel(xlab, fontsize=size, **lettering.setting(xlab))
    if ylab or "ylab" in pars:
        ax.set_ylabel(ylab, fontsize=size, **lettering.setting(ylab))
    if main or "main" in pars:
        ax.set_title(main, fontsize=12 * pars.get("cex_main", 1), **lettering.setting(main))


def turn_x_labels(ax: Any) -> None:
    """Set the labels of the x axis upright, as `las=2` does."""
    ax.tick_params("x", labelrotation=90)
    for label in ax.get_xticklabels():
        label.set(ha="center", rotation_mode="default")


def style_axes(ax: Any, pars: GraphicalParameters) -> None:
    """Apply the parameters of the ticks, the box and the shape."""
    for side, edge in (("x", "bottom"), ("y", "left")):
        if not pars.get("axes", True) or pars.get(f"{side}axt") == "n":
            ax.tick_params(side, which="both", **{edge: False, f"label{edge}": False})
        if not pars.get("frame_plot", pars.get("axes", True)):
            ax.spines[edge].set_visible(False)
    if pars.get("bty") == "o" or pars.get("frame_plot"):
        ax.spines[:].set_visible(True)
    if pars.get("las") in (2, 3):
        turn_x_labels(ax)
    if pars.get("cex_axis"):
        ax.tick_params(labelsize=10 * pars.get("cex_axis"))
    if pars.get("asp"):
        ax.set_aspect(pars.get("asp"))
    if pars.get("pty") == "s":
        ax.set_box_aspect(1)


def restyle(ax: Any, pars: GraphicalParameters) -> None:
    """Apply the limits, titles and ticks that were given to a finished plot."""
    for side in "xy":
        if f"{side}lim" in pars:
            ax.set(**{f"{side}lim": axis_limits(pars, side, None)})
    add_titles(ax, pars)
    style_axes(ax, pars)


def new_panel(
    ax: Any,
    pars: GraphicalParameters,
    x: Value,
    y: Value,
    xlab: str = "",
    ylab: str = "",
    main: str = "",
) -> Any:
    """A new panel with room for these values, and with these titles unless others were given."""
    variables = {"x": x, "y": y}
    # Whatever can be refused is refused first, so that a mistake uses up no panel.
    ends = {
        side: axis_limits(pars, side, axis_positions(value, side))
        for side, value in variables.items()
    }
    pars.check()
    (ax,) = canvas.panels(ax)
    for side, value in variables.items():
        set_date_axis(getattr(ax, f"{side}axis"), value)
        ax.set(**{f"{side}lim": ends[side]})
        if side in pars.log_axes():
            canvas.set_log_axis(ax, side)
    add_titles(ax, pars, xlab, ylab, main)
    style_axes(ax, pars)
    return ax


def label_groups(
    ax: Any, pars: GraphicalParameters, side: str, at: Array, names: list[str]
) -> None:
    """Name the places of groups along an axis."""
    ends = ax.axis()
    canvas.label_ticks(ax, side, at, names)
    ax.axis(ends)
    style_axes(ax, pars)


def inner_limits(ax: Any) -> Array:
    """The x limits without their margins."""
    logarithmic = ax.get_xscale() == "log"
    ends = np.log10(ax.get_xlim()) if logarithmic else np.array(ax.get_xlim())
    ends += np.diff(ends) * _MARGIN / (1 + 2 * _MARGIN) * [1, -1]
    return 10**ends if logarithmic else ends


def edge_of(side: int) -> str:
    """matplotlib's name for the side of a plot that R gives by number."""
    if side not in _EDGES:
        raise LmfitError("`side` must be 1 (below), 2 (left), 3 (above) or 4 (right)")
    return _EDGES[side]
