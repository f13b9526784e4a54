"""Plots of one term's part in a fit: `avPlots`, `crPlots` and `termplot`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, Regression, require
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.canvas import COLOURS
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.smoothing import guide_smooth
from lmfit_r.verbs.plots.diagnostic_panels import Panel
from lmfit_r.verbs.plots.term_panels import (
    TermAxis,
    add_title,
    chosen_terms,
    draw_term_panel,
    fitted_line,
    main_effects,
    open_panels,
    term_axis,
)
from lmfit_r.verbs.prediction import term_contributions

Terms = str | Sequence[str] | None


def _ranks_by_size(values: Array) -> Array:
    return np.argsort(np.argsort(np.abs(values)))


def _added_variable(model: HasIndependentRows, place: int) -> Panel:
    """The added-variable plot of one column of the design.

    For least squares, both axes follow from the fit itself, with no further regression. A glm
    gets Wang's plot, whose heights are the residuals of the model without the column.
    """
    inverse = model.solution.unscaled_covariance
    x = model.kept_matrix.times(inverse[place] / inverse[place, place])
    if isinstance(model, GeneralizedLinear):
        y = model.submodel_residuals(np.delete(model.solution.kept, place))
        intercept, slope = fitted_line(x, y, model.case_weights)
        residuals = y - intercept - slope * x
    else:
        intercept, slope = 0.0, float(model.solution.estimates[place])
        residuals = model.residuals_of("working")
        y = residuals + slope * x
    # The points to name are those far from the line, and those with most pull on it.
    extremity = np.maximum(_ranks_by_size(residuals), _ranks_by_size(x - x.mean()))
    return Panel(
        title="",
        x_label=f"{model.estimates.kept_names[place]} | others",
        y_label=f"{model.response_label} | others",
        x=x,
        y=y,
        extremity=extremity.astype(float),
        line=(intercept, slope),
    )


def avPlots(
    model: HasIndependentRows,
    terms: Terms = None,
    intercept: bool = False,
    *,
    id: bool | int = True,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> Any:
    """Added-variable plots: the response against each column, both adjusted for the others.

    Args:
        model: A fit. For a linear model, the slope of each line is that column's coefficient.
        terms: The terms to draw, by name or as a formula such as "~ . - x".
        intercept: Draw the intercept's plot too.
        id: How many points to name for each of residual and leverage: 2 if True.
        main: A title.
        ax: One Axes for each plot.
        style: R's graphical parameters, such as `col` and `pch`.

    Returns:
        The Axes, or an array of them for several plots.

    Example:
        >>> avPlots(lm("mpg ~ wt + hp", data("mtcars")), "wt").get_xlabel()
        'wt | others'
    """
    fit = require(model, HasIndependentRows, "avPlots")
    if not isinstance(id, int) or id < 0:
        raise LmfitError(f"`id` is True, False or a number of points, not {id!r}")
    extremes = 2 if id is True else id
    # The terms count from 0 here, which leaves -1 for the intercept.
    term_of_column = fit.design.assign[fit.solution.kept] - 1
    wanted = chosen_terms(fit, terms)
    if intercept:
        wanted = [-1, *wanted]
    places = [place for term in wanted for place in np.flatnonzero(term_of_column == term).tolist()]
    axes, pars = open_panels("avPlots", fit, len(places), ax, style)
    for panel_axes, place in zip(axes, places):
        panel = _added_variable(fit, place)
        named = np.count_nonzero(panel.extremity >= len(panel.x) - extremes)
        draw_term_panel(panel_axes, fit, panel, pars, int(named))
    return add_title(axes, main)


def crPlots(
    model: Regression,
    terms: Terms = None,
    *,
    line: bool = True,
    smooth: bool = True,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> Any:
    """Component-plus-residual plots, in which a bend shows that a term needs another form.

    Args:
        model: A fit without interactions. A factor gets boxes.
        terms: The terms to draw, by name or as a formula such as "~ . - x".
        line: Draw the least-squares line, dashed.
        smooth: Draw a lowess smooth.
        main: A title.
        ax: One Axes for each plot.
        style: R's graphical parameters, such as `col` and `pch`.

    Returns:
        The Axes, or an array of them for several plots.

    Example:
        >>> crPlots(lm("mpg ~ wt + hp", data("mtcars")), "wt").get_ylabel()
        'Component+Residual(mpg)'
    """
    fit = require(model, Regression, "crPlots")
    if any(len(term) > 1 for term in fit.design.terms.terms):
        raise ModelError("C+R plots are not available for models with interactions; use `avPlots`")
    wanted = chosen_terms(fit, terms)
    axes, pars = open_panels("crPlots", fit, len(wanted), ax, style)
    heights = term_contributions(fit, fit.matrix, wanted)[0].T + fit.residuals_of("working")
    for panel_axes, term, y in zip(axes, wanted, heights):
        x = term_axis(fit, term)
        curve = guide_smooth(x.values, y, _robust_steps(fit)) if smooth and not x.groups else None
        straight = fitted_line(x.values, y) if line and not x.groups else None
        y_label = f"Component+Residual({fit.response_label})"
        panel = Panel(
            "", x.label, y_label, x.values, y, y, smooth=curve, line=straight, groups=x.groups
        )
        draw_term_panel(panel_axes, fit, panel, pars)
    return add_title(axes, main)


def _robust_steps(model: Regression) -> int:
    """How often a smooth discounts outliers. A glm's residuals are skewed by nature, so never."""
    return 0 if isinstance(model, HasFamily) else 3


def _trace(ax: Any, x: TermAxis, y: Array, **style: Any) -> None:
    """A curve through a term's values, or a level line for each of its groups."""
    places, first = np.unique(x.values, return_index=True)
    if x.groups:
        ax.hlines(y[first], places - 0.35, places + 0.35, **style)
    else:
        ax.plot(places, y[first], **style)


def _draw_term(
    ax: Any, x: TermAxis, y: Array, std_errors: Array | None, pars: GraphicalParameters
) -> None:
    _trace(ax, x, y, **pars.line(col=COLOURS[1]) | {"linewidth": 1.6 * pars.widths()[0]})
    if std_errors is not None:
        for side in (y - 2 * std_errors, y + 2 * std_errors):
            _trace(ax, x, side, color=COLOURS[4], linestyle="--", linewidth=1.1)
    if x.groups:
        canvas.label_categories(ax, x.groups)


def termplot(
    model: Regression,
    *,
    terms: Terms = None,
    partial_resid: bool = False,
    se: bool = False,
    rug: bool = False,
    smooth: bool = False,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> Any:
    """Each term's centred part of the prediction against its variable, on a common scale.

    Args:
        model: A fit. Interactions are not drawn.
        terms: The terms to draw, by name or as a formula such as "~ . - x".
        partial_resid: Add the partial residuals.
        se: Add dashed lines at two standard errors.
        rug: Mark the data's values along the bottom.
        smooth: Add a lowess smooth of the partial residuals.
        main: A title.
        ax: One Axes for each plot.
        style: R's graphical parameters. `col`, `lty` and `lwd` are for the term's line.

    Returns:
        The Axes, or an array of them for several plots.

    Example:
        >>> termplot(lm("mpg ~ log(hp)", data("mtcars")), se=True).get_ylabel()
        'Partial for log(hp)'
    """
    fit = require(model, Regression, "termplot")
    if any(len(term) > 1 for term in fit.design.terms.terms):
        warn("the model has interactions, which `termplot` leaves out; `plot_fit` shows them")
    wanted = main_effects(fit, terms)
    axes, pars = open_panels("termplot", fit, len(wanted), ax, style)
    parts, variances, _ = term_contributions(fit, fit.matrix, wanted, se)
    for panel_axes, term, y, variance in zip(axes, wanted, parts.T, variances.T):
        x = term_axis(fit, term, underlying=True)
        partial = y + fit.residuals_of("working")
        if partial_resid:
            canvas.draw_point_cloud(panel_axes, x.values, partial, "0.45")
        if smooth and not x.groups:
            curve = guide_smooth(x.values, partial, _robust_steps(fit))
            panel_axes.plot(*curve, color=COLOURS[0], ls="-.")
        if rug and not x.groups:
            marks = x.values[canvas.thin_points(x.values, y)]
            panel_axes.vlines(
                marks, 0, 0.03, "black", lw=0.6, transform=panel_axes.get_xaxis_transform()
            )
        _draw_term(panel_axes, x, y, np.sqrt(variance) if se else None, pars)
        canvas.label_axes(panel_axes, x.label, f"Partial for {fit.design.terms.labels[term]}")
    limits = np.array([panel_axes.get_ylim() for panel_axes in axes])
    for panel_axes in axes:
        panel_axes.set_ylim(limits.min(), limits.max())
        panel_setup.restyle(panel_axes, pars)
    return add_title(axes, main)
