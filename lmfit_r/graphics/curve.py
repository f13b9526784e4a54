"""Curves of R expressions and Python functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas, coordinates, marks, panel_setup
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS, GraphicalParameters
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node, call

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _heights(expr: Any, x: Array, xname: str, env: Any, caller: Caller) -> tuple[Array, str]:
    """The curve at `x`, and its name."""
    if callable(expr):
        function = getattr(expr, "__name__", "")
        name = f"{function}({xname})" if function.isidentifier() else f"f({xname})"
        heights = coordinates.numeric_argument(expr(x.copy()), name)
    elif isinstance(expr, str):
        node = parse(expr)
        if node.kind == "name" and node.value != xname:
            node = call(node.value, [("", Node("name", xname))])
        if xname not in node.names():
            raise LmfitError(f"`expr` must be a function, or an expression in `{xname}`")
        name = deparse(node)
        heights = coordinates.axis_positions(
            evaluate(node, Scope(pd.DataFrame({xname: x}), caller, env)), name
        )
    else:
        raise LmfitError('`expr` must be a function, or R in a string, as in `curve("x^2", 0, 1)`')
    if len(heights) != len(x):
        raise DataError(f"`{name}` must give a value for each of the {len(x)} values of `{xname}`")
    return heights, name


def _span(panel: Any, pars: GraphicalParameters) -> Array:
    """The default range: `xlim`, or that of the plot added to, or 0 to 1."""
    if "xlim" in pars or panel is None:
        return pars.numbers("xlim", (0, 1))
    return panel_setup.inner_limits(panel)


@np.errstate(all="ignore")
def draw_curve(
    caller: Caller,
    expr: Any,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    xname: str = "x",
    env: Any = None,
    ax: Any = None,
    **style: Any,
) -> Any:
    """What `curve` does, for whichever function the user called."""
    pars = GraphicalParameters("curve", style, (*MARKS, *FRAME, "type"))
    limits.check(n, limits.CURVE_POINTS, "`n` is too large")
    panel = canvas.current_panel(ax, "curve") if add else None
    span = _span(panel, pars)
    first = span[0] if from_ is None else from_
    last = span[-1] if to is None else to
    logarithmic = "x" in pars.log_axes() if panel is None else panel.get_xscale() == "log"
    if n < 2 or not np.isfinite([first, last]).all() or (logarithmic and min(first, last) <= 0):
        raise LmfitError(
            "`from_` and `to` must be finite (and positive on a log axis), and `n` over 1"
        )
    x = np.geomspace(first, last, int(n)) if logarithmic else np.linspace(first, last, int(n))
    y, name = _heights(expr, x, xname, env, caller)
    if panel is None:
        panel = panel_setup.new_panel(ax, pars, x, y, xname, name)
    marks.draw_series(panel, x, y, pars, "l")
    return panel


def curve(
    expr: str | Callable[[Array], Any],
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    *,
    xname: str = "x",
    env: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw a function of `x`.

    Args:
        expr: An R expression in a string, which may use your variables; or a Python function
            that takes an array.
        from_: Where to start. The default is from `xlim`, the plot added to, or 0.
        to: Where to stop. The default is from `xlim`, the plot added to, or 1.
        n: How many points.
        add: Draw on the current plot.
        xname: The variable's name in `expr`.
        env: Your own functions for `expr`, by name.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `col`, `lty` and `ylab`.

    Returns:
        The Axes.

    Example:
        >>> curve("1 / (1 + exp(-x))", -4, 4).get_ylabel()
        '1/(1 + exp(-x))'
    """
    return draw_curve(Caller(curve), expr, from_, to, n, add, xname, env, ax, **style)
