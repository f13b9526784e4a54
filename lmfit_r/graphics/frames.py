"""Starting a panel: its scales, limits and titles."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.graphics import canvas, lettering
from lmfit_r.graphics.coordinates import places
from lmfit_r.graphics.parameters import FRAME, Look
from lmfit_r.values.vectors import Times, Value

_MARGIN = 0.04
# What can be changed in a plot that chooses its own scales.
ADJUSTABLE = tuple(name for name in FRAME if name not in ("log", "ann"))


def _ends(look: Look, side: str, values: Array | None) -> Array:
    """The limits that were given, or else the range of what can be shown."""
    name, logarithmic = f"{side}lim", side in look.logs()
    if values is None or name in look:
        ends = places(look.value(name, None), name, dates=True)
        if len(ends) != 2 or not np.isfinite(ends).all() or (logarithmic and ends.min() <= 0):
            kind = "positive" if logarithmic else "finite"
            raise LmfitError(f"`{name}` must be two {kind} numbers, such as (1, 10)")
        return ends
    shown = values[np.isfinite(values)]
    if logarithmic and (lost := int((shown <= 0).sum())):
        warn(f"{lost} {side} value{'s' * (lost > 1)} <= 0 omitted from logarithmic plot")
        shown = shown[shown > 0]
    if not len(shown):
        raise DataError(f"there are no finite {side} values to plot")
    return np.array([shown.min(), shown.max()])


def limits(look: Look, side: str, values: Array | None) -> tuple[float, float]:
    """An axis's ends, 4% beyond the limits as in R."""
    logarithmic, ends = side in look.logs(), _ends(look, side, values)
    low, high = np.log10(ends) if logarithmic else ends
    if low == high:
        low, high = low - (0.4 * abs(low) or 1), high + (0.4 * abs(low) or 1)
    margin = 0 if look.get(f"{side}axs") == "i" else _MARGIN * (high - low)
    low, high = low - margin, high + margin
    return (10**low, 10**high) if logarithmic else (low, high)


def date_axis(axis: Any, value: Value) -> None:
    """Show dates as dates."""
    if isinstance(value, Times) and value.dates:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        axis.axis_date(value.zone)
        locator = AutoDateLocator(value.zone, minticks=3, maxticks=8)
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator, value.zone))


def entitle(ax: Any, look: Look, xlab: str = "", ylab: str = "", main: str = "") -> None:
    """Write the titles that were given, or these defaults, and leave the others as they are."""
    size, xlab = 11 * look.get("cex_lab", 1), look.words("xlab", xlab)
    if "sub" in look:
        xlab = lettering.joined([xlab or lettering.drawn(ax.xaxis.label), look.words("sub")])
    if xlab or "xlab" in look:
        ax.set_xlabel(xlab, fontsize=size, **lettering.setting(xlab))
    if (ylab := look.words("ylab", ylab)) or "ylab" in look:
        ax.set_ylabel(ylab, fontsize=size, **lettering.setting(ylab))
    if (main := look.words("main", main)) or "main" in look:
        ax.set_title(main, fontsize=12 * look.get("cex_main", 1), **lettering.setting(main))


def trim(ax: Any, look: Look) -> None:
    """Apply the parameters of the ticks, the box and the shape."""
    for side, edge in (("x", "bottom"), ("y", "left")):
        if not look.get("axes", True) or look.get(f"{side}axt") == "n":
            ax.tick_params(side, which="both", **{edge: False, f"label{edge}": False})
        if not look.get("frame_plot", look.get("axes", True)):
            ax.spines[edge].set_visible(False)
    if look.get("bty") == "o" or look.get("frame_plot"):
        ax.spines[:].set_visible(True)
    if look.get("las") in (2, 3):
        ax.tick_params("x", labelrotation=90)
        for label in ax.get_xticklabels():
            label.set(ha="center", rotation_mode="default")
    if look.get("cex_axis"):
        ax.tick_params(labelsize=10 * look.get("cex_axis"))
    if look.get("asp"):
        ax.set_aspect(look.get("asp"))
    if look.get("pty") == "s":
        ax.set_box_aspect(1)


def adjust(ax: Any, look: Look) -> None:
    """Apply the limits, titles and ticks that were given to a finished plot."""
    for side in "xy":
        if f"{side}lim" in look:
            ax.set(**{f"{side}lim": limits(look, side, None)})
    entitle(ax, look)
    trim(ax, look)


def start(
    ax: Any, look: Look, x: Value, y: Value, xlab: str = "", ylab: str = "", main: str = ""
) -> Any:
    """A new panel with room for these values, and with these titles unless others were given."""
    ends = {side: limits(look, side, places(own, side)) for side, own in (("x", x), ("y", y))}
    look.check()
    (ax,) = canvas.panels(ax)
    for side, value in (("x", x), ("y", y)):
        date_axis(getattr(ax, f"{side}axis"), value)
        ax.set(**{f"{side}lim": ends[side]})
        if side in look.logs():
            canvas.ratio_axis(ax, side)
    entitle(ax, look, xlab, ylab, main)
    trim(ax, look)
    return ax


def name_axis(ax: Any, look: Look, side: str, at: Array, names: list[str]) -> None:
    """Name the places of groups along an axis."""
    ends = ax.axis()
    canvas.name_places(ax, side, at, names)
    ax.axis(ends)
    trim(ax, look)


def inner_limits(ax: Any) -> Array:
    """The x limits without their margins."""
    logarithmic = ax.get_xscale() == "log"
    ends = np.log10(ax.get_xlim()) if logarithmic else np.array(ax.get_xlim())
    ends += np.diff(ends) * _MARGIN / (1 + 2 * _MARGIN) * [1, -1]
    return 10**ends if logarithmic else ends
