"""What every figure shares: its axes, colours, labels and clouds of points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
GUIDE: dict[str, Any] = {"color": "0.45", "linestyle": ":", "linewidth": 1.1, "zorder": 1}
# Users' text stays text: `$` never starts mathematics.
LITERAL = {"parse_math": False, "usetex": False}
_MOST_POINTS = 20_000
_CELLS = 300


class MissingExtra(LmfitError, ImportError):
    """matplotlib is not installed."""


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


def panels(ax: Any, count: int = 1, height: float = 4.4) -> list[Any]:
    """The caller's axes, or new ones, two to a row."""
    if ax is not None:
        given = list(np.ravel(ax))
        if len(given) < count:
            raise LmfitError(f"{count} plots need {count} axes, but `ax` has {len(given)}")
        return given[:count]
    columns, rows = min(count, 2), (count + 1) // 2
    size = (6.8, height) if count == 1 else (10.4, 0.88 * height * rows)
    figure = pyplot().figure(figsize=size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for own in axes:
        own.spines[["top", "right"]].set_visible(False)
    return axes


def label(ax: Any, x: str, y: str, title: str = "") -> None:
    """Name the axes and the plot."""
    ax.set_xlabel(x, fontsize=11, **LITERAL)
    ax.set_ylabel(y, fontsize=11, **LITERAL)
    if title:
        ax.set_title(title, fontsize=12, **LITERAL)


def name_ticks(ax: Any, names: Sequence[str]) -> None:
    """Name the places 0, 1, 2... of the x axis, slanted or thinned if they would collide."""
    crowded = len(names) * max(map(len, names)) > 60
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    step = len(names) // 40 + 1
    ax.set_xticks(range(0, len(names), step), names[::step], **slant, **LITERAL)
    ax.set_xlim(-0.5, len(names) - 0.5)


def legend(ax: Any, handles: list[Any], names: Sequence[str], title: str = "") -> None:
    """A legend beside the plot, where it hides no point."""
    # matplotlib drops an entry whose name starts with `_`, so the names go in afterwards.
    place = {"loc": "upper left", "bbox_to_anchor": (1.0, 1.0), "handlelength": 3}
    box = ax.legend(handles, ["-"] * len(names), frameon=False, **place)
    for text, name in zip(box.get_texts(), names):
        text.set(text=name, **LITERAL)
    box.set_title(title)
    box.get_title().set(**LITERAL)


def thinned(x: Array, y: Array) -> Array | slice:
    """Of very many points: a fixed random sample, plus one from each patch of the page in use."""
    if len(x) <= _MOST_POINTS:
        return slice(None)
    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    across, up = (
        ((own - own.min()) / (np.ptp(own) or 1) * (_CELLS - 1)).astype(np.intp)
        for own in (x[finite].astype(float), y[finite])
    )
    patches = np.full(_CELLS**2, -1)
    patches[across * _CELLS + up] = finite
    sample = np.random.default_rng(0).choice(finite, min(_MOST_POINTS, len(finite)), replace=False)
    return np.union1d(sample, patches[patches >= 0])


def points(ax: Any, x: Array, y: Array, colour: str = COLOURS[0], marker: str = "o") -> Any:
    """A cloud of points, smaller and fainter the more there are."""
    size, alpha = (26, 0.65) if len(x) <= 300 else (11, 0.4) if len(x) <= 5000 else (6, 0.35)
    shown = thinned(x, y)
    style = {"s": size, "alpha": alpha, "linewidths": 0, "rasterized": len(x) > 5000}
    return ax.scatter(x[shown], y[shown], color=colour, marker=marker, zorder=2, **style)


def line_style(given: dict[str, Any]) -> dict[str, Any]:
    """matplotlib's keywords for a line, which may have been given by R's names."""
    names = {"col": "color", "c": "color", "lty": "linestyle", "lwd": "linewidth"}
    style = {"color": COLOURS[1]} | {names.get(name, name): own for name, own in given.items()}
    dashes = {1: "-", 2: "--", 3: ":", 4: "-.", "dotdash": "-.", "longdash": "--"}
    return style | {"linestyle": dashes[given["lty"]]} if given.get("lty") in dashes else style


def straight_line(ax: Any, intercept: float, slope: float, **style: Any) -> None:
    """A line across the whole plot, which leaves its limits as they are."""
    limits, x = ax.axis(), float(np.mean(ax.get_xlim()))
    empty = not ax.has_data()
    ax.axline((x, intercept + slope * x), slope=slope, **style)
    if not empty:
        ax.axis(limits)


def halo() -> Any:
    """A white edge that keeps a line visible over points of its own colour."""
    from matplotlib.patheffects import withStroke

    return withStroke(linewidth=4.5, foreground="white")


def ratio_axis(ax: Any) -> None:
    """A logarithmic x axis with plain numbers."""
    from matplotlib.ticker import LogLocator, NullFormatter

    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
