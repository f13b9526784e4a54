"""What every figure shares: its axes, colours, labels and clouds of points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, MissingExtra
from lmfit_r.graphics.lettering import setting
from lmfit_r.graphics.pages import device

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
GUIDE: dict[str, Any] = {"color": "0.45", "linestyle": ":", "linewidth": 1.1, "zorder": 1}
# For names from the data, in which `$` never starts mathematics.
LITERAL = {"parse_math": False, "usetex": False}
MOST_POINTS = 20_000
_PATCHES = 300  # To thin points, each side of a plot is cut into this many patches.
_LETTERS_TO_AN_INCH = 12
_MOST_TICK_LABELS = 40
# The sizes of figures, in inches.
_WIDTH, _DOUBLE_WIDTH, _HEIGHT = 6.8, 10.4, 4.4


def pyplot() -> Any:
    """`matplotlib.pyplot`, or a message with the command that installs it."""
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise MissingExtra(
            'plots need matplotlib: run `pip install ".[plot]"` in the lmfit_r checkout, '
            "or `pip install matplotlib`"
        ) from error
    return plt


def new_figure(width: float, height: float) -> Any:
    """A figure that `plt.show()` and a notebook will show. matplotlib warns of too many."""
    return pyplot().figure(figsize=(width, height), layout="constrained")


def _single_size(height: float) -> tuple[float, float]:
    """The size of a figure of one panel: the one that the user or Quarto has set, or else ours."""
    chosen = list(pyplot().rcParams["figure.figsize"])
    if chosen == list(pyplot().rcParamsDefault["figure.figsize"]):
        return _WIDTH, height
    # A plot that needs more height than usual, such as a long list of intervals, still gets it.
    return chosen[0], chosen[1] * max(1, height / _HEIGHT)


def _is_open(figure: Any) -> bool:
    # A closed figure's number goes to the next new one, so `fignum_exists` can't tell.
    from matplotlib._pylab_helpers import Gcf

    return figure.canvas.manager in Gcf.get_all_fig_managers()


def _add_panel(figure: Any, rows: int, columns: int, place: int) -> Any:
    ax = figure.add_subplot(rows, columns, place + 1)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _next_panel() -> Any:
    """The next panel of `par`'s grid. A page that is full, shown or closed is left as it is."""
    rows, columns = device.shape
    if device.page is None or device.used == rows * columns or not _is_open(device.page):
        width = _WIDTH if columns == 1 else max(_DOUBLE_WIDTH, 2.4 * columns)
        row_height = np.clip(8 / rows, 2.2, 4.2)
        device.page = new_figure(width, rows * row_height)
        device.used = 0
    place = device.used
    device.used += 1
    if device.by_column:  # matplotlib counts its panels by row.
        column, row = divmod(place, rows)
        place = row * columns + column
    return _add_panel(device.page, rows, columns, place)


def has_grid() -> bool:
    """Whether `par` has divided the page."""
    return device.shape != (1, 1)


def _panels_of_new_figure(count: int, height: float) -> list[Any]:
    if count == 1:
        return [_add_panel(new_figure(*_single_size(height)), 1, 1, 0)]
    rows = (count + 1) // 2
    figure = new_figure(_DOUBLE_WIDTH, 0.88 * height * rows)
    return [_add_panel(figure, rows, 2, place) for place in range(count)]


def _check_axes(axes: list[Any], given: object) -> None:
    if not all(hasattr(panel, "get_xlim") for panel in axes):
        raise LmfitError(f"`ax` must be matplotlib's Axes, but its type is {type(given).__name__}")


def panels(ax: Any, count: int = 1, height: float = _HEIGHT) -> list[Any]:
    """The Axes for `count` plots: the caller's, the next of `par`'s grid, or a new figure's."""
    if ax is not None:
        axes = list(np.ravel(ax))[:count]
        _check_axes(axes, ax)
        if len(axes) < count:
            raise LmfitError(f"{count} plots need {count} axes, but `ax` has {len(axes)}")
    elif has_grid():
        axes = [_next_panel() for _ in range(count)]
    else:
        axes = _panels_of_new_figure(count, height)
    device.last = axes[-1]
    if _is_open(axes[-1].figure):
        pyplot().sca(axes[-1])
    return axes


def current_panel(ax: Any, function: str, blank: bool = False) -> Any:
    """The panel to add to, with its limits fixed. With `blank`, an empty one if there is none."""
    plt = pyplot()
    if ax is None:
        if not plt.get_fignums():
            if device.last is not None and "inline" in plt.get_backend():
                # The notebook showed and closed it with the last cell: show it again with this.
                # Only a figure that pyplot takes for new is queued in matplotlib 3.8.
                plt.figure(FigureClass=lambda *_, **__: device.last.figure)
            elif not blank:
                raise LmfitError(
                    f"`{function}` adds to a plot, and there is none; call `plot` first"
                )
        ax = plt.gca()
    _check_axes([ax], ax)
    if ax.has_data():
        ax.axis(ax.axis())
    return ax


def one_or_array(axes: list[Any]) -> Any:
    """One panel as itself, and several as an array."""
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def label_axes(ax: Any, x: str, y: str, title: str = "") -> None:
    """Name the axes and the plot."""
    ax.set_xlabel(x, fontsize=11, **LITERAL)
    ax.set_ylabel(y, fontsize=11, **LITERAL)
    if title:
        ax.set_title(title, fontsize=12, **setting(title))


def panel_inches(ax: Any) -> float:
    """About how wide a panel is."""
    return ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi


def label_ticks(ax: Any, side: str, places: Any, names: Sequence[str]) -> None:
    """Name places on the "x" or "y" axis, slanted or thinned if they would collide."""
    letters_needed = len(names) * max(map(len, names), default=0)
    slant = {}
    if side == "x" and letters_needed > _LETTERS_TO_AN_INCH * panel_inches(ax):
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    step = len(names) // _MOST_TICK_LABELS + 1
    axis = getattr(ax, f"{side}axis")
    axis.set_ticks(places[::step], names[::step], **slant, **LITERAL)
    for tick, name in zip(axis.majorTicks, names[::step]):
        tick.label1.set(**setting(name))


def label_categories(ax: Any, names: Sequence[str]) -> None:
    """Name the places 0, 1, 2... of the x axis."""
    label_ticks(ax, "x", range(len(names)), names)
    ax.set_xlim(-0.5, len(names) - 0.5)


def add_legend(
    ax: Any, handles: list[Any], names: Sequence[str], title: str = "", **style: Any
) -> Any:
    """A legend; by default beside the plot, where it hides no point."""
    # matplotlib drops an entry whose name starts with `_`, so the names go in afterwards.
    place = {"loc": "upper left", "bbox_to_anchor": (1.0, 1.0), "handlelength": 3}
    box = ax.legend(handles, ["-"] * len(names), **place | {"frameon": False} | style)
    for text, name in zip(box.get_texts(), names):
        text.set(text=name, **setting(name))
    box.set_title(title)
    box.get_title().set(**setting(title))
    return box


def _patch_numbers(values: Array) -> Array:
    """Which of the equal patches of their range each value falls in."""
    shares = (values - values.min()) / (np.ptp(values) or 1)
    return (shares * (_PATCHES - 1)).astype(np.intp)


def thin_points(x: Array, y: Array) -> Array | slice:
    """The rows to draw, so that a cloud of millions is quick and still looks the same.

    They are a fixed random sample, and one from each patch that has any, which keeps the outliers.
    """
    if len(x) <= MOST_POINTS:
        return slice(None)
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    patch = _patch_numbers(x[finite].astype(float)) * _PATCHES + _patch_numbers(y[finite])
    row_in_patch = np.full(_PATCHES**2, -1)
    row_in_patch[patch] = finite
    sample = np.random.default_rng(0).choice(finite, min(MOST_POINTS, len(finite)), replace=False)
    return np.union1d(sample, row_in_patch[row_in_patch >= 0])


def draw_point_cloud(
    ax: Any, x: Array, y: Array, colour: str = COLOURS[0], marker: str = "o"
) -> Any:
    """A cloud of points, smaller and fainter the more there are."""
    if len(x) <= 300:
        size, alpha = 26, 0.65
    elif len(x) <= 5000:
        size, alpha = 11, 0.4
    else:
        size, alpha = 6, 0.35
    shown = thin_points(x, y)
    style = {"s": size, "alpha": alpha, "linewidths": 0, "rasterized": len(x) > 5000}
    return ax.scatter(x[shown], y[shown], color=colour, marker=marker, zorder=2, **style)


def draw_straight_line(ax: Any, intercept: float, slope: float, **style: Any) -> None:
    """A line across the whole plot, which leaves its limits as they are."""
    limits = ax.axis()
    x = float(np.mean(ax.get_xlim()))
    empty = not ax.has_data()
    ax.axline((x, intercept + slope * x), slope=slope, **style)
    if not empty:
        ax.axis(limits)


def halo() -> Any:
    """A white edge that keeps a line visible over points of its own colour."""
    from matplotlib.patheffects import withStroke

    return withStroke(linewidth=4.5, foreground="white")


def set_log_axis(ax: Any, side: str = "x") -> None:
    """A logarithmic axis with plain numbers."""
    from matplotlib.ticker import AutoLocator, LogLocator, NullFormatter

    ax.set(**{f"{side}scale": "log"})
    axis = getattr(ax, f"{side}axis")
    low, high = sorted(axis.get_view_interval())
    steps = LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,))
    axis.set_major_locator(steps if high > 5 * low else AutoLocator())
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def add_footnote(ax: Any, note: str) -> None:
    """A remark, if there is one, in the lower right corner of a plot."""
    if note:
        place = {"ha": "right", "va": "bottom", "transform": ax.transAxes}
        ax.text(0.99, 0.01, note, fontsize=8, color="0.35", **place, **LITERAL)
