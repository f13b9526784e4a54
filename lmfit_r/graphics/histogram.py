"""Histograms, with R's breaks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.numbers import format_number, signif
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, GraphicalParameters
from lmfit_r.graphics.pretty import round_numbers
from lmfit_r.graphics.records import PlotNumbers
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import (
    Style,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLE = (*FRAME, "col", "border", "lwd", "labels")


class Histogram(PlotNumbers):
    """What `hist(plot=False)` returns: `breaks`, `counts`, `density`, `mids`, `xname`..."""

    breaks: Array
    counts: Array
    density: Array
    mids: Array
    xname: str
    equidist: bool

    def _listing(self, style: Style) -> Listing:
        return [*super()._listing(style), Section(['attr(,"class")', '[1] "histogram"'])]

    def plot(
        self, freq: bool | None = None, *, add: bool = False, ax: Axes | None = None, **style: Any
    ) -> Axes:
        """Draw it, as `hist` would."""
        pars = GraphicalParameters("hist", style, _STYLE)
        if freq and not self.equidist:
            warn("the areas in the plot are wrong, since the bars' widths differ; use `freq=False`")
        if freq is None:
            freq = self.equidist
        heights = self.counts if freq else self.density
        if add:
            panel = canvas.current_panel(ax, "hist")
        else:
            ylab = "Frequency" if freq else "Density"
            main = f"Histogram of {self.xname}"
            panel = panel_setup.new_panel(
                ax, pars, self.breaks, np.append(heights, 0), self.xname, ylab, main
            )
        boxes = np.column_stack([self.mids, np.diff(self.breaks), np.zeros(len(heights)), heights])
        marks.draw_rectangles(panel, boxes, pars.colours("col", "lightgray"), pars)
        if pars.get("labels"):
            for middle, height in zip(self.mids, heights):
                label = format_number(round(height, 3))
                panel.text(middle, height, label, ha="center", va="bottom", fontsize=9)
        return panel


def _scott(x: Array) -> float:
    """The number of bars by Scott's rule."""
    width = 3.5 * x.std(ddof=1) * len(x) ** (-1 / 3) if len(x) > 1 else 0
    return max(1, np.ceil(np.ptp(x) / width)) if width > 0 else 1


def _freedman_diaconis(x: Array) -> float:
    """The number of bars from the quartiles or, if they are equal, from quantiles farther out."""
    rounded = signif(x, 5)
    for tail in 0.5 ** np.arange(2, 10):
        spread = np.ptp(quantiles(rounded, [tail, 1 - tail]))
        if spread > 0:
            return np.ceil(np.ptp(x) / (spread / (1 - 2 * tail) * len(x) ** (-1 / 3)))
    return _scott(x)


_RULES: dict[str, Callable[[Array], float]] = {
    "sturges": lambda x: np.ceil(np.log2(len(x)) + 1),
    "scott": _scott,
    "fd": _freedman_diaconis,
    "freedman-diaconis": _freedman_diaconis,
}


def _breaks(x: Array, given: Any) -> Array:
    """The ends of the bars, from a rule, a suggested number of bars, or the ends themselves."""
    if isinstance(given, str):
        given = _RULES[choose("breaks", given.lower(), _RULES)]
    if callable(given) and not hasattr(given, "__len__"):
        given = given(x)
    breaks = np.sort(coordinates.numeric_argument(given, "breaks"))
    if not len(breaks) or not np.isfinite(breaks).all() or (len(breaks) == 1 and breaks[0] < 1):
        raise LmfitError("`breaks` must be a number of bars, their finite ends, or a rule's name")
    if not np.diff(breaks).all():
        raise LmfitError("`breaks` has a value twice")
    count = int(breaks[0]) if len(breaks) == 1 else len(breaks) - 1
    limits.check(count, limits.BINS, f"`breaks` asks for {count:,} bars")
    return round_numbers(x.min(), x.max(), count, 1) if len(breaks) == 1 else breaks


def _counts(x: Array, breaks: Array, right: bool, include_lowest: bool) -> Array:
    """The count in each bar. As in R, a value within rounding error of a break is on it."""
    widths = np.diff(breaks)
    if len(breaks) > 5:
        scale = np.median(widths)
    elif len(breaks) > 3:
        scale = widths.min()
    else:
        scale = np.ptp(x)
    allowance = 1e-7 * scale
    shifts = np.full(len(breaks), allowance if right else -allowance)
    if include_lowest:
        shifts[0 if right else -1] *= -1
    # numpy closes its bins on the left, and the last on both sides.
    edges = breaks + shifts
    counts = np.histogram(-x, -edges[::-1])[0][::-1] if right else np.histogram(x, edges)[0]
    if counts.sum() < len(x):
        raise DataError(
            f"some `x` not counted: `breaks` must span its range, {x.min():g} to {x.max():g}"
        )
    return counts


@overload
def hist(x: Any, breaks: Any = ..., *, plot: Literal[False], **options: Any) -> Histogram: ...
@overload
def hist(x: Any, breaks: Any = ..., *, plot: Literal[True] = ..., **options: Any) -> Axes: ...
def hist(
    x: Any,
    breaks: Any = "Sturges",
    *,
    freq: bool | None = None,
    probability: bool | None = None,
    prob: bool | None = None,
    right: bool = True,
    include_lowest: bool = True,
    nclass: int | None = None,
    plot: bool = True,
    add: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes | Histogram:
    """A histogram, with R's breaks.

    Args:
        x: The numbers. Those that aren't finite are left out.
        breaks: The bars' ends, about how many bars, "Sturges", "Scott", "FD", or a function.
        freq: Whether to show counts, and not densities. By default it does if the bars are equally
            wide.
        probability: The opposite of `freq`.
        prob: Short for `probability`.
        right: Whether a value on a boundary counts in the bar to its left.
        include_lowest: Whether the outermost open end is closed.
        nclass: About how many bars.
        plot: Whether to draw.
        add: Draw on the current plot.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `col`, `border`, `main` and `labels=True`.

    Returns:
        The Axes, or with `plot=False` the `breaks`, `counts`, `density` and `mids`.

    Example:
        >>> hist(data("mtcars").mpg, plot=False).counts.tolist()
        [6, 12, 8, 2, 4]
    """
    name = coordinates.argument_label(Caller(hist), "x", x)
    values = coordinates.numeric_argument(x, "x")
    values = values[np.isfinite(values)]
    if not len(values):
        raise DataError(f"`{name}` has no finite values")
    ends = _breaks(values, breaks if nclass is None else nclass)
    counts = _counts(values, ends, right, include_lowest)
    widths = np.diff(ends)
    result = Histogram(
        {
            "breaks": ends,
            "counts": counts,
            "density": counts / (len(values) * widths),
            "mids": (ends[1:] + ends[:-1]) / 2,
            "xname": name,
            "equidist": bool(np.ptp(widths) < 1e-7 * np.ptp(ends)),
        }
    )
    if not plot:
        GraphicalParameters("hist", style, _STYLE)  # This refuses unknown keywords.
        return result
    if probability is None:
        probability = prob
    if probability is not None:
        if freq is not None and bool(freq) == bool(probability):
            raise LmfitError("`probability` is the opposite of `freq`; give one of them")
        freq = not probability
    return result.plot(freq, add=add, ax=ax, **style)
