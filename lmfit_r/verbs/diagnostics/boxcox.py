"""`boxcox`: the profile likelihood of powers of the response."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, fit_or_formula
from lmfit_r.design.same_rows import still_holds
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, GUIDE, panels
from lmfit_r.probability.tails import t_quantile
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Record
from lmfit_r.solver.interpolation import interpolating_spline
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import row_blocks
from lmfit_r.values.frames import as_table
from lmfit_r.values.kinds import Several

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DEFAULT_POWERS = np.arange(-20, 21) / 10
_INTERPOLATED_POINTS = 100


class BoxCox(Record):
    """The profile log-likelihood `y` at the powers `x`."""

    _fields = ("x", "y")
    x: Vector
    y: Vector


def _transform(logs: Array, powers: Array) -> Array:
    """The Box-Cox transforms of a response, from its logs: a row for each power."""
    # A tiny power gives the logarithm, which is the limit at zero.
    powers = np.where(np.abs(powers) < 1e-12, 1e-12, powers)[:, None]
    return np.expm1(powers * logs) / powers


def _total_and_explained(model: LeastSquares, logs: Array, powers: Array) -> tuple[Array, Array]:
    """The total and the explained sum of squares of every transform, in one pass over the rows."""
    matrix = model.kept_matrix
    inverse = model.solution.inverse
    sparse = matrix.sparse() if matrix.mostly_zeros else None
    totals = np.zeros(len(powers))
    products = np.zeros((len(powers), model.rank))
    for rows in row_blocks(len(logs), len(powers) + len(matrix.strips)):
        transforms = _transform(logs[rows], powers)
        weighted = transforms
        if model.case_weights is not None:
            weighted = transforms * model.case_weights[rows]
        totals += np.einsum("ij,ij->i", weighted, transforms)
        if sparse is None:
            products += weighted @ (matrix.dense(rows) @ inverse)
        else:
            products += weighted @ sparse[rows]
    # Sparse columns are made orthonormal only now, since that would have filled in their zeros.
    effects = products if sparse is None else products @ inverse
    return totals, (effects**2).sum(axis=1)


def profile_likelihood(model: LeastSquares, powers: Array) -> Array:
    """The profile log-likelihood of each power of the response, up to a constant."""
    if model.response.min() <= 0:
        raise DataError(
            f"Box-Cox needs a positive response; see {model.frame.rows.name(model.response <= 0)}"
        )
    # Dividing the response by its geometric mean makes the Jacobian the same for every power.
    logs = np.log(model.response)
    counted = logs if model.case_weights is None else logs[model.case_weights > 0]
    logs -= counted.mean()
    totals, explained = _total_and_explained(model, logs, powers)
    rss = totals - explained
    # Where that subtraction has lost too many digits, the power is fitted in full.
    for place in np.flatnonzero(rss < 1e-6 * totals):
        (response,) = _transform(logs, powers[[place]])
        rss[place] = least_squares(model.kept_matrix, response, model.case_weights, model.tol).rss
    return -model.n / 2 * np.log(rss)


def _interpolate(powers: Array, profile: Array) -> tuple[Array, Array]:
    """The profile at evenly spaced powers, by a spline."""
    grid = np.linspace(powers.min(), powers.max(), _INTERPOLATED_POINTS)
    order = np.argsort(powers)
    return grid, interpolating_spline(powers[order], profile[order], grid)


def _draw_profile(ax: "Axes", powers: Array, profile: Array) -> None:
    """The profile, its peak, and the ends of the 95% interval for the power."""
    cutoff = profile.max() - t_quantile(0.975, np.inf) ** 2 / 2
    ax.plot(powers, profile, color=COLOURS[0], linewidth=2)
    ax.axhline(cutoff, **GUIDE)
    ax.text(powers.min(), cutoff, "95%", va="bottom", color="0.3")
    inside = profile >= cutoff
    crossed = np.flatnonzero(inside[1:] != inside[:-1])
    fractions = (cutoff - profile[crossed]) / np.diff(profile)[crossed]
    ends = powers[crossed] + fractions * np.diff(powers)[crossed]
    for power in (*ends, powers[profile.argmax()]):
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
    """Find the power of the response that suits a linear model best, by Box and Cox's method.

    The response must be positive. Choose a round power inside the interval that the plot marks. A
    power of 1 leaves the response as it is, and 0 stands for the logarithm.

    Args:
        object: A fit from `lm`, or a formula.
        lambda_: The powers. The default is -2 to 2 in steps of 0.1.
        plotit: Draw the profile and its 95% interval, on `ax` if one is given.
        interp: Interpolate to 100 powers. The default is to do so for a plot.
        data: The formula's data.
        ax: The Axes to draw on.

    Returns:
        A result whose field `x` holds the powers, and `y` the log-likelihood at each.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> boxcox(fit, [0, 0.5, 1], plotit=False).y
        [1] -56.44525 -47.91427 -56.63671
    """
    model, _ = fit_or_formula("boxcox", object, data, Caller(boxcox))
    has_fit_and_data = data is not None and not isinstance(object, str)  # R would fit again.
    if has_fit_and_data and not still_holds(as_table(data), model.frame.schema.memory):
        raise DataError(
            "`data` is not the table that was fitted; write `boxcox(update(fit, data=...))`"
        )
    powers = np.array(_DEFAULT_POWERS if lambda_ is None else lambda_, dtype=float, ndmin=1)
    profile = profile_likelihood(model, powers)
    if interp is None:
        interp = plotit and len(powers) < _INTERPOLATED_POINTS
    if interp and len(powers) > 1:
        powers, profile = _interpolate(powers, profile)
    if plotit:
        (panel,) = panels(ax)
        _draw_profile(panel, powers, profile)
    places = range(len(powers))
    return BoxCox(
        {"x": vector(powers, places, named=False), "y": vector(profile, places, named=False)}
    )
