"""Q-Q plots: normal, half-normal, and of two samples."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import single_number
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import marks, panel_setup
from lmfit_r.graphics.abline import abline
from lmfit_r.graphics.coordinates import (
    argument_label,
    matched_vectors,
    numeric_argument,
    paired_vectors,
)
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.graphics.titles import text
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.convert import to_value
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import strings

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def ppoints(n: Any) -> RowArray:
    """The probabilities at which a Q-Q plot takes a distribution's quantiles.

    Args:
        n: How many, or a vector of that length.

    Returns:
        An array that rises evenly from just over 0 to just under 1.

    Example:
        >>> ppoints(3)
        [1] 0.1923077 0.5000000 0.8076923
    """
    count = np.size(n) if np.size(n) != 1 else int(single_number(numeric_argument(n, "n")[0], "n"))
    limits.check(count, limits.DRAWS, "`n` is too large")
    offset = 3 / 8 if count <= 10 else 1 / 2
    return RowArray.of((np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset), None)


def _normal_quantiles(shares: Array, half: bool) -> Array:
    return special.ndtri((shares + 1) / 2 if half else shares)


def normal_scores(values: Array, half: bool = False) -> Array:
    """Each value's quantile of the normal, or half-normal, distribution, as in R's `qqnorm`."""
    present = np.flatnonzero(~np.isnan(values))
    shares = np.asarray(ppoints(len(present)))
    scores = np.full(len(values), np.nan)
    scores[present[np.argsort(values[present], kind="stable")]] = _normal_quantiles(shares, half)
    return scores


def quartile_line(values: Array, half: bool = False) -> tuple[float, float]:
    """The intercept and slope of R's `qqline`."""
    shares = np.array([0.25, 0.75])
    x = _normal_quantiles(shares, half)
    y = quantiles(values[~np.isnan(values)], shares)
    slope = (y[1] - y[0]) / (x[1] - x[0])
    return y[0] - slope * x[0], slope


def _sample(y: Any) -> Array:
    value = to_value(y, "y")
    if value is None or np.isnan(flat_numbers(value)).all():
        raise DataError("a Q-Q plot takes numbers, such as `resid(fit)`")
    return flat_numbers(value)


def qqnorm(y: Any, *, datax: bool = False, ax: Axes | None = None, **style: Any) -> Axes:
    """A normal Q-Q plot of some numbers.

    Args:
        y: The numbers.
        datax: Put the data on the x axis.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `main`, `col` and `pch`.

    Returns:
        The Axes.

    Example:
        >>> qqnorm(data("mtcars").mpg).get_title()
        'Normal Q-Q Plot'
    """
    pars = GraphicalParameters("qqnorm", style, (*MARKS, *FRAME, "type"))
    values = _sample(y)
    matched_vectors({"y": y}, pars)
    across, up = normal_scores(values), values
    xlab, ylab = "Theoretical Quantiles", "Sample Quantiles"
    if datax:  # As in R, `ylab` and `ylim` stay with the data.
        across, up = up, across
        xlab, ylab = ylab, xlab
        swapped = {"xlab": "ylab", "ylab": "xlab", "xlim": "ylim", "ylim": "xlim"}
        pars = pars.replace(**{name: pars.given.get(other) for name, other in swapped.items()})
    panel = panel_setup.new_panel(ax, pars, across, up, xlab, ylab, "Normal Q-Q Plot")
    marks.draw_series(panel, across, up, pars)
    return panel


def qqline(y: Any, *, datax: bool = False, ax: Axes | None = None, **style: Any) -> Axes:
    """Add the line through the quartiles to a Q-Q plot.

    Args:
        y: The numbers.
        datax: Whether the data are on the x axis.
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`, or matplotlib's keywords.

    Returns:
        The Axes.

    Example:
        >>> ax = qqnorm(data("mtcars").mpg)
        >>> ax = qqline(data("mtcars").mpg, col=2)
    """
    intercept, slope = quartile_line(_sample(y))
    if datax:
        intercept, slope = -intercept / slope, 1 / slope
    return abline(intercept, slope, ax=ax, **style)


def _evenly_spaced_quantiles(values: Array, count: int) -> Array:
    """Sorted values, interpolated to `count` of them if there are more."""
    ordered = np.sort(values[~np.isnan(values)])
    ranks = np.arange(len(ordered))
    return np.interp(np.linspace(0, ranks[-1], count), ranks, ordered)


def qqplot(x: Any, y: Any, *, ax: Axes | None = None, **style: Any) -> Axes:
    """The quantiles of one sample against those of another.

    Args:
        x: Numbers, or a distribution's quantiles, such as `qt(ppoints(50), 5)`.
        y: Other numbers, of any length.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `main`, `col` and `pch`.

    Returns:
        The Axes.

    Example:
        >>> ax = qqplot([1, 2, 3, 4, 5, 6, 7], [2, 9, 4])
        >>> ax.collections[0].get_offsets().tolist()
        [[1.0, 2.0], [4.0, 4.0], [7.0, 9.0]]
    """
    pars = GraphicalParameters("qqplot", style, (*MARKS, *FRAME, "type"))
    caller = Caller(qqplot)
    samples = _sample(x), _sample(y)
    count = min(int(np.sum(~np.isnan(sample))) for sample in samples)
    across, up = (_evenly_spaced_quantiles(sample, count) for sample in samples)
    xlab, ylab = argument_label(caller, "x", x), argument_label(caller, "y", y)
    panel = panel_setup.new_panel(ax, pars, across, up, xlab, ylab)
    marks.draw_series(panel, across, up, pars)
    return panel


def halfnorm(
    x: Any, nlab: int = 2, labs: Any = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """The faraway package's half-normal plot, for finding large leverages or distances.

    Args:
        x: The numbers, whose signs are dropped.
        nlab: How many of the largest to name.
        labs: A name for each number. The default is its position, counting from 1.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `ylab` and `main`.

    Returns:
        The Axes.

    Example:
        >>> ax = halfnorm(cooks_distance(lm("dist ~ speed", data("cars"))))
        >>> [label.get_text() for label in ax.texts]
        ['23', '49']
    """
    pars = GraphicalParameters("halfnorm", style, (*MARKS, *FRAME))
    sizes = np.abs(_sample(x))
    if labs is None:
        labs = np.arange(1, len(sizes) + 1)
    names = np.array(strings(paired_vectors({"x": x, "labs": labs})[1]), dtype=object)
    count = np.count_nonzero(~np.isnan(sizes))
    order = np.argsort(sizes, kind="stable")[:count]
    scores = np.full(len(sizes), np.nan)
    scores[order] = special.ndtri((count + np.arange(1, count + 1)) / (2 * count + 1))
    largest = order[max(count - nlab, 0) :]
    panel = panel_setup.new_panel(
        ax, pars, scores, np.append(sizes, 0), "Half-normal quantiles", "Sorted Data"
    )
    # The largest are shown by their names, in place of symbols.
    if len(largest):
        text(scores[largest], sizes[largest], names[largest], ax=panel)
    scores[largest] = np.nan
    marks.draw_series(panel, scores, sizes, pars)
    return panel
