"""Straight lines on a plot."""

from typing import Any

import numpy as np

from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics import canvas
from lmfit_r.values.vectors import Fitted


def abline(
    a: Any = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Add straight lines to `ax`, or to the current plot.

    `a` is a fit with one predictor, or an intercept with the slope `b`. `h` and `v` are the places
    of horizontal and vertical lines. Other keywords are matplotlib's, or `col`, `lty` and `lwd`.
    """
    if isinstance(a, Fitted):
        a, b = a.straight_line()
    elif b is None and np.size(a) == 2:
        a, b = np.ravel(a)
    if (a is None) != (b is None):
        raise LmfitError("`abline` takes a fit, or both an intercept and a slope")
    ax = ax or canvas.pyplot().gca()
    style = canvas.line_style(style)
    if b is not None:
        canvas.straight_line(ax, a, b, **style)
    for places, draw in ((h, ax.axhline), (v, ax.axvline)):
        for place in np.ravel([] if places is None else places):
            draw(place, **style)
    return ax
