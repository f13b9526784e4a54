"""The plot of a model of several categories: each one's probability along a predictor."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.replay import NewRows
from lmfit_r.graphics import canvas
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.solver.matrix import from_dense
from lmfit_r.values.vectors import Value, with_array
from lmfit_r.verbs.naming import plain_name
from lmfit_r.verbs.plots.drawn_curves import PLOT_PARAMETERS, describe_tracing, draw_tracing
from lmfit_r.verbs.plots.tracing import (
    POINTS_ON_A_CURVE,
    Curve,
    Tracing,
    choose_roles,
    held_values,
    single_value,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@np.errstate(all="ignore")
def _curves(model: HasCategories, places: Array, new: NewRows, level: float) -> list[Curve]:
    """A curve for each category. Its limits are found on the logit scale, to stay in range."""
    offset = np.zeros(new.matrix.rows) if new.offset is None else new.offset
    probabilities, gradients = model.probabilities_with_gradients(new.matrix.dense(), offset)
    no_points = (np.empty(0), np.empty(0))
    curves = []
    for category, means, gradient in zip(model.categories, probabilities, gradients):
        std_errors = model.estimates.at(from_dense(gradient)).std_errors
        known = np.where(np.isnan(std_errors), np.nan, means)
        logits = Pointwise(special.logit(known), std_errors / (known * (1 - known)), np.inf)
        band = new.rows.pad(special.expit(logits.limits(level)))[0]
        curves.append(Curve(category, no_points, places, new.rows.pad(known)[0], band))
    return curves


def _trace_probabilities(
    model: HasCategories, x: str | None, at: Mapping[str, Value], level: float
) -> Tracing:
    grid = ReferenceGrid(model)
    given = {grid.named(name): value for name, value in at.items()}
    x, _ = choose_roles(grid, x, None, given)
    held = held_values(grid, given, [x])
    levels = None
    if grid.has_levels(x):
        factor, along = grid.groups(x)
        levels = list(factor.levels)
        places = np.arange(len(levels), dtype=float)
    else:
        places = np.linspace(*grid.span(x), POINTS_ON_A_CURVE)
        along = with_array(grid.values[x], places)
    curves = _curves(model, places, grid.rows(held | {x: along}), level)
    if all(np.isnan(curve.mean).all() for curve in curves):
        raise ModelError(
            f"the fit has no estimate along `{x}` with the other predictors held still. "
            "Drop the aliased term, or choose other values with `at=`"
        )
    outcome = plain_name(model, model.response_label)
    return Tracing(x, "Probability", outcome, along, levels, curves, held, "probabilities")


def plot_probabilities(
    fit: HasCategories,
    x: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    ax: "Axes | None" = None,
    **style: Any,
) -> "Axes":
    """Each category's probability along the predictor `x`. The arguments are as in `plot_fit`."""
    check_level(level)
    count = len(fit.categories)
    limits.check(count, limits.GROUPS_DRAWN, f"the outcome has {count:,} categories to draw")
    parameters = GraphicalParameters("plot", style, PLOT_PARAMETERS)
    values = {name: single_value(name, thing) for name, thing in (at or {}).items()}
    tracing = _trace_probabilities(fit, x, values, level)
    parameters.check()
    (axes,) = canvas.panels(ax)
    note = describe_tracing(tracing, level, "confidence", weighted=False)
    draw_tracing(axes, tracing, note, parameters)
    return axes
