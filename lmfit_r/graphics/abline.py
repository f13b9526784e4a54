"""Straight lines on a plot."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas
from lmfit_r.graphics.coordinates import axis_positions, numeric_argument, vector_argument
from lmfit_r.graphics.date_lines import line_on
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters
from lmfit_r.values.vectors import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _draw_sloping_line(ax: Any, a: float, b: float, untf: bool, style: dict[str, Any]) -> None:
    """On a log axis the line is straight in the logarithms, as in R, unless `untf`."""
    if ax.get_xscale() == ax.get_yscale() == "linear":
        canvas.draw_straight_line(ax, a, b, **style)
        return
    log_x, log_y = ax.get_xscale() == "log", ax.get_yscale() == "log"
    left, right = ax.get_xlim()
    x = np.geomspace(left, right, 101) if log_x else np.linspace(left, right, 101)
    y = a + b * (np.log10(x) if log_x and not untf else x)
    ax.plot(x, 10**y if log_y and not untf else y, **style)


def _split_keywords(given: dict[str, Any]) -> tuple[GraphicalParameters, dict[str, Any]]:
    """R's parameters, and those of matplotlib's lines."""
    canvas.pyplot()
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    for_matplotlib = {
        name: value for name, value in given.items() if hasattr(Line2D, f"set_{name}")
    }
    pars = GraphicalParameters(
        "abline", {name: given[name] for name in given if name not in for_matplotlib}, MARKS
    )
    pars.check()
    return pars, normalize_kwargs(for_matplotlib, Line2D)


def _line_positions(given: Any, name: str) -> Array:
    """Where the horizontal or the vertical lines go, if any were asked for."""
    if given is None:
        return np.empty(0)
    return axis_positions(vector_argument(given, name), name, dates=True)


def abline(
    a: Any = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    reg: Any = None,
    coef: Any = None,
    untf: bool = False,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Add straight lines to the current plot.

    Args:
        a: A fit with one predictor, an intercept, or an intercept and a slope.
        b: The slope.
        h: The heights of horizontal lines.
        v: The places of vertical lines.
        reg: A fit, by R's other name.
        coef: An intercept and a slope.
        untf: On a log axis, draw the curve of a line in the original units.
        ax: The Axes to add to.
        style: `col`, `lty` and `lwd`, recycled over the lines, or matplotlib's keywords.

    Returns:
        The Axes.

    Example:
        >>> ax = plot("mpg ~ wt", data=data("mtcars"))
        >>> ax = abline(lm("mpg ~ wt", data("mtcars")), col="red", lty=2)
    """
    if a is None:
        a = coef if reg is None else reg
    fit = a if isinstance(a, Fitted) else None
    if fit is not None:
        a, b = fit.straight_line()
    elif b is None and np.size(a) == 2:
        a, b = np.ravel(a)
    if (a is None) != (b is None) or np.size(a) != 1 or np.asarray(b).size != 1:
        raise LmfitError("`abline` takes a fit, or both an intercept and a slope")
    pars, for_matplotlib = _split_keywords(style)
    horizontals, verticals = _line_positions(h, "h"), _line_positions(v, "v")
    panel = canvas.current_panel(ax, "abline", blank=True)
    # As in R, the colours and types are recycled over the lines in the order in which they come.
    styles = (pars.line(number) | for_matplotlib for number in itertools.count())
    if fit is not None:
        a, b = line_on(panel, fit)
    if b is not None:
        intercept, slope = numeric_argument(a, "a")[0], numeric_argument(b, "b")[0]
        _draw_sloping_line(panel, intercept, slope, untf, next(styles))
    for height in horizontals:
        panel.axhline(height, **next(styles))
    for position in verticals:
        panel.axvline(position, **next(styles))
    return panel
