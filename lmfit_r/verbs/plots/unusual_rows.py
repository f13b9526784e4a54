"""car's plots that also name the most unusual rows: `qqPlot` and `influencePlot`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import numbers_of
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.describe.random_numbers import rnorm
from lmfit_r.describe.selecting import names_of
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, GUIDE
from lmfit_r.graphics.coordinates import argument_label
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters
from lmfit_r.graphics.panel_setup import ADJUSTABLE
from lmfit_r.graphics.qq import ppoints
from lmfit_r.listings.vectors import row_names
from lmfit_r.probability.tails import t_quantile
from lmfit_r.results.drawn_numbers import row_numbers
from lmfit_r.results.pandas_types import CountedVector
from lmfit_r.verbs.diagnostics.influence import Influence
from lmfit_r.verbs.diagnostics.requirements import check_imperfect, check_unweighted
from lmfit_r.verbs.plots.diagnostic_panels import Panel
from lmfit_r.verbs.plots.diagnostic_plots import draw_panel

_ROWS_NAMED = 2
_QQ_PANEL = 2  # The number of the Q-Q plot among a fit's diagnostic plots.
_SIMULATED_FITS = 100
_LARGEST_BUBBLE = 900  # Square points.


def _largest(values: Array) -> Array:
    """The positions of the values to name, the largest first. Missing ones come last."""
    return np.argsort(-values, kind="stable")[:_ROWS_NAMED]


def _quartile_line(scores: Array, ordered: Array) -> tuple[float, float]:
    """The intercept and the slope of the line through the quartiles."""
    across, up = (quantiles(values, np.array([0.25, 0.75])) for values in (scores, ordered))
    slope = (up[1] - up[0]) / (across[1] - across[0])
    return up[0] - slope * across[0], slope


def _normal_band(scores: Array, line: tuple[float, float], level: float) -> Array:
    """Limits about the line, from the standard errors of a normal sample's order statistics."""
    chances = special.ndtr(scores)
    density = np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)
    std_errors = line[1] / density * np.sqrt(chances * (1 - chances) / len(scores))
    margin = special.ndtri((1 + level) / 2) * std_errors
    return line[0] + line[1] * scores + np.array([-margin, margin])


def _simulated_band(fit: LeastSquares, level: float) -> Array:
    """Limits for each ordered studentized residual, from refits to normal errors."""
    count = fit.n * _SIMULATED_FITS
    limits.check(
        count, limits.GENERATED_VALUES, "the envelope needs too many draws; use `plot(fit, 2)`"
    )
    errors = np.asarray(rnorm(count)).reshape(_SIMULATED_FITS, fit.n)
    orthonormal = fit.kept_matrix.dense() @ fit.solution.inverse
    residuals = errors - errors @ orthonormal @ orthonormal.T
    adjusted = residuals / np.sqrt(1 - fit.leverages())
    rss_without_row = (residuals**2).sum(axis=1, keepdims=True) - adjusted**2
    studentized = adjusted / np.sqrt(rss_without_row / (fit.df_residual - 1))
    return np.quantile(np.sort(studentized), [(1 - level) / 2, (1 + level) / 2], axis=0)


def _studentized_residuals(fit: LeastSquares) -> Array:
    check_unweighted(fit, "`qqPlot`")
    check_imperfect(fit)
    residuals = Influence(fit).studentized()
    if fit.df_residual < 2 or np.isnan(residuals).any():
        raise ModelError("`qqPlot` needs a studentized residual for every row")
    return residuals


def _numbers_of_rows(named: Array, numbers: Array, labels: pd.Index | None) -> Any:
    """Some rows' numbers, under their labels unless those are just the same numbers."""
    if labels is None or row_names(labels) == [str(number) for number in numbers]:
        return row_numbers(numbers[named], numbers[-1])
    return CountedVector(numbers[named], labels[named])


@np.errstate(all="ignore")
def qqPlot(x: Any, *, envelope: float = 0.95, ax: Any = None, **style: Any) -> Any:
    """A Q-Q plot with a band in which each point should lie, as in car.

    A vector is compared with the normal distribution. A fit's studentized residuals are compared
    with t. Their band is simulated, so this draws random numbers, as R does.

    Args:
        x: Numbers, or a fit from `lm`.
        envelope: The band's confidence level at each point.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `ylab` and `main`.

    Returns:
        The positions, from 1, of the two values furthest from the mean, which the plot names.

    Example:
        >>> qqPlot(lm("mpg ~ wt + hp", data("mtcars")))
        Chrysler Imperial    Toyota Corolla
                       17                20
    """
    check_level(envelope)
    pars = GraphicalParameters("qqPlot", style, (*MARKS, *ADJUSTABLE))
    pars.check()
    fit = require(x, LeastSquares, "qqPlot") if np.ndim(x) == 0 else None
    values = numbers_of(x, "x") if fit is None else _studentized_residuals(fit)
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    if len(order) < 3 or np.isinf(values).any():
        raise DataError("`qqPlot` needs at least 3 values, and none that is infinite")

    chances = np.asarray(ppoints(len(order)))
    scores = special.ndtri(chances) if fit is None else t_quantile(chances, fit.df_residual - 1)
    line = _quartile_line(scores, values[order])
    distances = np.abs(values - np.nanmean(values))
    numbers = np.arange(1, len(values) + 1)
    if fit is None:
        band = _normal_band(scores, line, envelope)
        titles = "Normal quantiles", argument_label(Caller(qqPlot), "x", x)
        labels, named = names_of(x), _largest(distances)
    else:
        band = _simulated_band(fit, envelope)
        titles = "t quantiles", "Studentized residuals"
        labels, named = fit.frame.rows.labels, np.sort(_largest(distances))
        if fit.frame.rows.complete is not None:
            numbers = fit.frame.rows.complete + 1  # As in car, incomplete rows are counted too.

    (axes,) = canvas.panels(ax)
    axes.fill_between(scores, *band, color=COLOURS[0], alpha=0.15, linewidth=0)
    panel = Panel("", *titles, scores, values[order], distances[order], line=line)
    point_names = pd.Index(order + 1) if labels is None else labels[order]
    draw_panel(axes, _QQ_PANEL, panel, point_names, _ROWS_NAMED, pars)
    return _numbers_of_rows(named, numbers, labels)


@np.errstate(all="ignore")
def influencePlot(model: HasIndependentRows, *, ax: Any = None, **style: Any) -> pd.DataFrame:
    """Studentized residuals against leverages, in circles whose areas are Cook's distances.

    Lines mark residuals of 0 and ±2, and leverages of twice and three times the average.

    Args:
        model: A fit.
        ax: The Axes to draw on.
        style: R's graphical parameters, such as `main`.

    Returns:
        A frame of the rows that the plot names: the two largest by each of the three measures.
        Among equal leverages, as in a balanced design, R may name other rows.

    Example:
        >>> list(influencePlot(lm("dist ~ speed", data("cars"))).index)
        [1, 2, 23, 49]
    """
    fit = require(model, HasIndependentRows, "influencePlot")
    pars = GraphicalParameters("influencePlot", style, ADJUSTABLE)
    pars.check()
    influence = Influence(fit)
    residuals, hat, cook = influence.studentized(), influence.hat, influence.cooks_distance()
    named = np.unique([_largest(values) for values in (np.abs(residuals), hat, cook)])
    labels = fit.frame.rows.labels[influence.rows]

    (axes,) = canvas.panels(ax)
    shown = canvas.thin_points(hat, residuals)
    areas = _LARGEST_BUBBLE * cook / np.nanmax(cook)
    axes.scatter(hat[shown], residuals[shown], areas[shown], color=COLOURS[0], alpha=0.3)
    for residual in (-2, 0, 2):
        axes.axhline(residual, **GUIDE)
    for leverage in (2 * hat.mean(), 3 * hat.mean()):
        if leverage < hat.max():
            axes.axvline(leverage, **GUIDE)
    is_named = np.isin(np.arange(len(hat)), named).astype(float)
    panel = Panel("", "Leverage", "Studentized residuals", hat, residuals, is_named)
    draw_panel(axes, _QQ_PANEL, panel, labels, len(named), pars)
    measures = {"StudRes": residuals, "Hat": hat, "CookD": cook}
    return pd.DataFrame(measures, index=labels).iloc[named]
