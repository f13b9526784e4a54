"""`boxcox`: the profile likelihood of powers of the response."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares import LeastSquares, fit_or_formula
from lmfit_r.design.same_rows import still_holds
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, GUIDE, panels
from lmfit_r.probability.tails import t_quantile
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Record
from lmfit_r.solve.interpolation import interpolating_spline
from lmfit_r.solve.least_squares import least_squares
from lmfit_r.solve.matrix import row_blocks
from lmfit_r.values.convert import as_table
from lmfit_r.values.kinds import Several


class BoxCox(Record):
    """The profile log-likelihood `y` at the powers `x`."""

    _fields = ("x", "y")
    x: Vector
    y: Vector


def _powers(logs: Array, powers: Array) -> Array:
    """The Box-Cox transforms of a response, from its logs: a row for each power."""
    divisors = np.where(np.abs(powers) < 1e-12, 1e-12, powers)[:, None]
    return np.expm1(divisors * logs) / divisors


def box_cox(model: LeastSquares, powers: Array) -> Array:
    """The profile log-likelihood of each power of the response, up to a constant."""
    if model.response.min() <= 0:
        raise DataError(
            f"Box-Cox needs a positive response; see {model.frame.rows.name(model.response <= 0)}"
        )
    weights = np.ones(len(model.response)) if model.case_weights is None else model.case_weights
    logs = np.log(model.response)
    logs -= logs[weights > 0].mean()
    totals, effects = np.zeros(len(powers)), np.zeros((len(powers), model.rank))
    matrix, inverse = model.kept_matrix, model.solution.inverse
    sparse = matrix.sparse() if matrix.mostly_zeros else None
    for rows in row_blocks(len(logs), len(powers) + len(matrix.strips)):
        values = _powers(logs[rows], powers)
        weighted = values if model.case_weights is None else values * weights[rows]
        totals += np.einsum("ij,ij->i", weighted, values)
        effects += weighted @ (matrix.dense(rows) @ inverse if sparse is None else sparse[rows])
    effects = effects if sparse is None else effects @ inverse
    squares = totals - (effects**2).sum(axis=1)
    # Where that subtraction has lost too many digits, the power is fitted in full.
    for place in np.flatnonzero(squares < 1e-6 * totals):
        values = _powers(logs, powers[[place]])[0]
        squares[place] = least_squares(model.kept_matrix, values, model.case_weights, model.tol).rss
    return -model.n / 2 * np.log(squares)


def draw_box_cox(ax: Any, powers: Array, heights: Array, cutoff: float) -> None:
    """The profile, its peak, and the powers whose likelihood is above `cutoff`."""
    ax.plot(powers, heights, color=COLOURS[0], linewidth=2)
    ax.axhline(cutoff, **GUIDE)
    ax.text(powers.min(), cutoff, "95%", va="bottom", color="0.3")
    above = heights >= cutoff
    edges = np.flatnonzero(above[1:] != above[:-1])
    shares = (cutoff - heights[edges]) / np.diff(heights)[edges]
    crossings = powers[edges] + shares * np.diff(powers)[edges]
    for power in (*crossings, powers[heights.argmax()]):
        ax.axvline(power, **GUIDE)
    canvas.label_axes(ax, "λ", "log-likelihood", "Box-Cox profile")


def boxcox(
    object: LeastSquares | str,
    lambda_: Several[float] | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    data: Any = None,
    ax: Any = None,
) -> BoxCox:
    """The Box-Cox profile log-likelihood `y` at the powers `x`, as in the MASS package.

    Args:
        object: A fit from `lm`, or a formula.
        lambda_: The powers. The default is -2 to 2 in steps of 0.1.
        plotit: Draw the profile and its 95% interval, on `ax` if one is given.
        interp: Interpolate to 100 powers. The default is to do so for a plot.
        data: The formula's data.
        ax: The Axes to draw on.

    Returns:
        A record of `x` and `y`.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> boxcox(fit, [0, 0.5, 1], plotit=False).y
        [1] -56.44525 -47.91427 -56.63671
    """
    model = fit_or_formula("boxcox", object, data, Caller(boxcox))[0]
    beside_fit = data is not None and not isinstance(object, str)  # R would fit again, on these.
    if beside_fit and not still_holds(as_table(data), model.frame.schema.memory):
        raise DataError(
            "`data` is not the table that was fitted; write `boxcox(update(fit, data=...))`"
        )
    powers = np.arange(-20, 21) / 10 if lambda_ is None else np.array(lambda_, dtype=float, ndmin=1)
    heights = box_cox(model, powers)
    if (plotit and len(powers) < 100 if interp is None else interp) and len(powers) > 1:
        grid, order = np.linspace(powers.min(), powers.max(), 100), np.argsort(powers)
        powers, heights = grid, interpolating_spline(powers[order], heights[order], grid)
    if plotit:
        cutoff = heights.max() - t_quantile(0.975, np.inf) ** 2 / 2
        draw_box_cox(panels(ax)[0], powers, heights, cutoff)
    places = range(len(powers))
    return BoxCox({"x": vector(powers, places, named=False), "y": vector(heights, places, False)})
