"""`residualPlots`: residuals against each predictor, with tests of curvature."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, HasSubmodels, require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters
from lmfit_r.graphics.panel_setup import ADJUSTABLE
from lmfit_r.graphics.smoothing import guide_smooth
from lmfit_r.listings.coefficient_table import statistics_grid
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.probability.tails import chisq_tail, t_tail
from lmfit_r.results.anova_table import AnovaTable, heading
from lmfit_r.solver.matrix import from_dense
from lmfit_r.verbs.diagnostics.influence import Influence
from lmfit_r.verbs.plots.diagnostic_panels import ZERO_LINE, Panel
from lmfit_r.verbs.plots.term_panels import (
    TermAxis,
    add_title,
    draw_term_panel,
    main_effects,
    open_panels,
    term_axis,
)

_COLUMNS = [heading("Test stat", "statistic"), heading("Pr(>|Test stat|)", "p.value")]
_TYPES = ("pearson", "deviance", "working", "response", "rstudent", "rstandard")


@np.errstate(all="ignore")
def _test_curvature(fit: HasIndependentRows, x: Array, normal: bool = False) -> tuple[float, float]:
    """The test of adding the square of `x`: t for least squares, else the drop in deviance."""
    model = require(fit, HasSubmodels, "residualPlots")
    wider = model.widened(from_dense(x[:, None] ** 2))
    deviance, rank = wider.submodel(np.arange(wider.matrix.width))
    if rank == model.rank or model.df_residual < 2:
        return NA, NA
    drop, df = max(model.deviance - deviance, 0.0), model.df_residual - 1
    if not isinstance(model, LeastSquares):
        return drop, float(chisq_tail(drop, 1))
    # The drop in the sum of squares gives the size of t, and the residuals give its sign.
    size = np.sqrt(np.divide(drop * df, deviance))
    weights = 1 if model.case_weights is None else model.case_weights
    statistic = np.copysign(size, (model.raw_residuals * weights) @ x**2)
    return statistic, 2 * t_tail(size, np.inf if normal else df)


def _listing(source: Labelled, style: Style) -> Listing:
    grid, legend = statistics_grid(source, style.fewer(2), style, False, (0,), missing="")
    return [Section((), grid, legend)]


def _residuals(model: HasIndependentRows, kind: str) -> Array:
    """The residuals of this kind. A row that has no standardised one is drawn at zero."""
    if kind not in ("rstudent", "rstandard"):
        return model.residuals_of(kind)
    influence = Influence(model)
    if kind == "rstudent":
        scaled = influence.studentized()
    else:
        scaled = influence.standardized("deviance")
    residuals = np.zeros(model.frame.count)
    residuals[influence.rows] = np.nan_to_num(scaled)
    return residuals


def _curve(model: HasIndependentRows, x: Array, y: Array) -> tuple[Array, Array] | None:
    """The least-squares parabola; for a glm, a smooth."""
    if len(np.unique(x)) < 3:
        return None
    if isinstance(model, HasFamily):
        return guide_smooth(x, y, 0)
    return np.polynomial.Polynomial.fit(x, y, 2).linspace()


def residualPlots(
    model: HasIndependentRows,
    terms: str | Sequence[str] | None = None,
    *,
    fitted: bool = True,
    type: str = "pearson",
    quadratic: bool = True,
    plot: bool = True,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> AnovaTable:
    """Plot the residuals against each predictor and the fitted values, and test for curvature.

    Args:
        model: A fit.
        terms: The terms to draw, by name or as a formula such as "~ . - x". "~ 1" is none.
        fitted: Add the plot against fitted values, and for a linear model Tukey's test.
        type: "pearson", "deviance", "working", "response", "rstudent" or "rstandard".
        quadratic: Draw the parabola that fits the points; for a glm, a smooth.
        plot: If False, only test.
        main: A title.
        ax: One Axes for each plot.
        style: R's graphical parameters, such as `col` and `pch`.

    Returns:
        For each numeric term, the test of adding its square. Other terms have NA.

    Example:
        >>> residualPlots(glm("carb ~ wt + hp", poisson, data("mtcars")))
           Test stat Pr(>|Test stat|)
        wt    0.0099           0.9209
        hp    0.0128           0.9100
    """
    fit = require(model, HasIndependentRows, "residualPlots")
    kind = choose("type", type, _TYPES)
    linear = isinstance(fit, LeastSquares)
    # Unknown keywords are refused even when nothing is drawn.
    GraphicalParameters("residualPlots", style, (*MARKS, *ADJUSTABLE))
    if linear and fit.case_weights is not None and np.ptp(fit.case_weights):
        warn("these are the t tests of the weighted fit with each square added; car's differ")

    predictors, tests = [], {}
    for term in main_effects(fit, terms):
        x = term_axis(fit, term)
        predictors.append(x)
        label = fit.design.terms.labels[term]
        if x.groups or len(fit.design.coded[term].columns) != 1:
            tests[label] = (NA, NA)
        else:
            tests[label] = _test_curvature(fit, x.values)
    if fitted:
        predictors.append(TermAxis("Fitted values" if linear else "Linear Predictor", fit.eta))
    if fitted and linear:
        tests["Tukey test"] = _test_curvature(fit, fit.eta, normal=True)

    if plot:
        axes, pars = open_panels("residualPlots", fit, len(predictors), ax, style)
        y, y_label = _residuals(fit, kind), f"{kind.capitalize()} residuals"
        for panel_axes, x in zip(axes, predictors):
            curve = _curve(fit, x.values, y) if quadratic and not x.groups else None
            panel = Panel(
                "", x.label, y_label, x.values, y, y, smooth=curve, line=ZERO_LINE, groups=x.groups
            )
            draw_term_panel(panel_axes, fit, panel, pars)
        add_title(axes, main)
    values = np.reshape(list(tests.values()), (-1, 2))
    return AnovaTable.of(Labelled(list(tests), _COLUMNS, values), (), _listing)
