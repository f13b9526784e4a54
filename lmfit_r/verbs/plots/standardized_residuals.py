"""The residual plot of a fit that has no leverages, and so none of R's other diagnostic plots."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasResiduals
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_residuals(fitted: Array, residuals: Array, ax: Any, style: dict[str, Any]) -> "Axes":
    """Draw standardised residuals against fitted values."""
    pars = GraphicalParameters("plot", style, panel_setup.ADJUSTABLE)
    pars.check()
    (ax,) = canvas.panels(ax)
    canvas.draw_point_cloud(ax, fitted, residuals)
    ax.axhline(0, **canvas.GUIDE)
    canvas.label_axes(ax, "Fitted values", "Standardized residuals")
    panel_setup.restyle(ax, pars)
    return ax


def plot_residuals(model: HasResiduals, *, ax: Any = None, **style: Any) -> "Axes":
    """The standardised residuals against the fitted values."""
    weights = 1 if model.case_weights is None else model.case_weights
    residuals = (model.response - model.mu) * np.sqrt(weights / model.dispersion)
    return draw_residuals(model.mu, residuals, ax, style)
