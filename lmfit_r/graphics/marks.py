"""Drawing R's symbols, and lines of each `type`."""

from functools import cache
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.graphics import canvas
from lmfit_r.graphics.graphical_parameters import GraphicalParameters, recycle

# R's symbols 0 to 25, each as the matplotlib markers that are laid over one another.
_SHAPES = (
    "s", "o", "^", "+", "x", "D", "v", "sx", "+x", "D+", "o+", "^v", "s+", "ox", "s^",
    "s", "o", "^", "D", "o", "o", "o", "s", "D", "^", "v",
)  # fmt: skip
_SOLID = range(15, 21)  # These are all of the colour `col`.
_FILLED = range(21, 26)  # These have an edge of `col` and an inside of `bg`.
# How much larger or smaller than the rest R draws some symbols.
_SCALES: dict[int | str, float] = {3: 1.3, 8: 1.3, 9: 1.3, 18: 0.7, 20: 0.65, ".": 0.2}
_SIZE = 5.5  # Points, for `cex=1`.


@cache
def marker(symbol: int | str) -> Any:
    """matplotlib's marker for one of R's symbols, or for a character."""
    from matplotlib.markers import MarkerStyle
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    if isinstance(symbol, str):
        if symbol.strip() in ("", "."):
            return "s" if symbol == "." else "none"
        outline = TextPath((0, 0), symbol.replace("$", r"\$"), usetex=False)
        return Path(outline.vertices - outline.get_extents().get_points().mean(0), outline.codes)
    if len(_SHAPES[symbol]) == 1 and symbol not in (3, 4):
        return _SHAPES[symbol]
    parts = map(MarkerStyle, _SHAPES[symbol])
    return Path.make_compound_path(*(p.get_path().transformed(p.get_transform()) for p in parts))


def symbol_size(symbol: int | str) -> float:
    """A symbol's width in points."""
    return _SIZE * _SCALES.get(symbol, 1.4 if isinstance(symbol, str) else 1.0)


def symbol_colours(symbol: int | str, colour: Any, background: Any) -> tuple[Any, Any]:
    """The colours of a symbol's inside and of its edge."""
    if isinstance(symbol, str):
        return colour, "none"
    if symbol in _SOLID:
        return colour, colour
    if symbol in _FILLED:
        return background, colour
    return "none", colour


def _rows_to_draw(ax: Any, x: Array, y: Array) -> Array:
    """The rows to draw: all that have a place, or of very many, enough to look the same."""
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= canvas.MOST_POINTS:
        return rows
    shares = (ax.transScale + ax.transLimits).transform(np.column_stack([x[rows], y[rows]]))
    inside = (np.abs(shares - 0.5) < 0.52).all(axis=1)
    return rows[inside][canvas.thin_points(*shares[inside].T)]


def _for_rows(values: Array, rows: Array) -> Array:
    """A recycled parameter's values at some rows. A single value stays single, which is quicker."""
    return values if len(values) == 1 else values[rows % len(values)]


def draw_symbols(ax: Any, x: Array, y: Array, pars: GraphicalParameters) -> None:
    """A symbol at each point."""
    rows = _rows_to_draw(ax, x, y)
    codes, symbols = pars.symbols()
    colours, backgrounds = pars.colours(), pars.colours("bg", "transparent")
    sizes, widths = pars.numbers("cex"), pars.widths()
    # One call of `scatter` can draw only one kind of symbol.
    for code, symbol in enumerate(symbols):
        chosen = rows[codes[rows % len(codes)] == code]
        inside, edge = symbol_colours(
            symbol, _for_rows(colours, chosen), _for_rows(backgrounds, chosen)
        )
        ax.scatter(
            x[chosen],
            y[chosen],
            s=(symbol_size(symbol) * _for_rows(sizes, chosen)) ** 2,
            marker=marker(symbol),
            facecolors=inside,
            edgecolors=edge,
            linewidths=0.8 * _for_rows(widths, chosen),
            rasterized=len(chosen) > 5000,
            zorder=2,
        )


def draw_segments(
    ax: Any, x0: Array, y0: Array, x1: Array, y1: Array, pars: GraphicalParameters
) -> None:
    """Separate straight lines, each with its own colour, type and width."""
    from matplotlib.collections import LineCollection

    ends: Any = np.stack(np.broadcast_arrays(x0, y0, x1, y1), axis=1).reshape(-1, 2, 2)
    dashes, widths = pars.dashes(), pars.widths()
    if len(dashes) > 1:
        dashes = [dashes[place % len(dashes)] for place in range(len(ends))]
        widths = recycle(widths, len(ends))
    # A collection has no blank style, so a blank line is a solid one of no width.
    widths = np.where([dash == "none" for dash in dashes], 0.0, widths)
    styles = ["-" if dash == "none" else dash for dash in dashes]
    lines = LineCollection(ends, colors=pars.colours(), linestyles=styles, linewidths=widths)
    ax.add_collection(lines)


def draw_series(ax: Any, x: Array, y: Array, pars: GraphicalParameters, default: str = "p") -> None:
    """Points, lines, steps or spikes, as `type` asks. A missing value breaks a line."""
    kind = pars.plot_type(default)
    if ax.get_xscale() == "log":
        x = np.where(x > 0, x, np.nan)
    if ax.get_yscale() == "log":
        y = np.where(y > 0, y, np.nan)
    if kind in "lbcosS":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(kind, "default")
        ax.plot(x, y, drawstyle=steps, **pars.line())
    if kind == "h":
        floor = min(ax.get_ylim()) if ax.get_yscale() == "log" else 0.0
        draw_segments(ax, x, np.array([floor]), x, y, pars)
    if kind in "pbo":
        draw_symbols(ax, x, y, pars)


def draw_rectangles(
    ax: Any, boxes: Array, fills: Array, pars: GraphicalParameters, sideways: bool = False
) -> None:
    """Rectangles from rows of centre, width, base and height."""
    at, width, base, height = boxes.T
    edges = pars.colours("border")
    style = {"color": fills, "edgecolor": edges, "linewidth": 0.7 * pars.widths()[0]}
    draw = ax.barh if sideways else ax.bar
    draw(at, height, width, base, **style)


def legend_key(pars: GraphicalParameters, line: bool, point: bool) -> Any:
    """A legend's sample of one line, one symbol, or both."""
    from matplotlib.lines import Line2D

    style = pars.line()
    codes, symbols = pars.symbols()
    if not line:
        style["linestyle"] = "none"
    if point and codes[0] >= 0:
        symbol = symbols[codes[0]]
        background = tuple(pars.colours("bg", "transparent")[0])
        inside, edge = symbol_colours(symbol, style["color"], background)
        width = symbol_size(symbol) * pars.numbers("cex")[0]
        style |= {"marker": marker(symbol), "ms": width, "mfc": inside, "mec": edge, "mew": 0.9}
    return Line2D([], [], **style)
