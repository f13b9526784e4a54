"""`plot_fit`: a fit traced along one predictor, over the data."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.errors import ModelError, warn
from lmfit_r.core.abilities import Regression, require
from lmfit_r.core.curves import HasCurve
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.graphics import canvas
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.values.vectors import Times
from lmfit_r.verbs.explanations.excess_variation import excess_dispersion
from lmfit_r.verbs.plots.drawn_curves import PLOT_PARAMETERS, describe_tracing, draw_tracing
from lmfit_r.verbs.plots.tracing import single_value, trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INTERVALS = ("confidence", "prediction", "none")


def _cautions(fit: Regression | HasCurve, interval: str) -> list[str]:
    """What a reader must know of the whole fit, so as not to misread its curves."""
    if isinstance(fit, HasCurve):
        return []
    cautions = []
    if isinstance(fit, HasRandomEffects):
        cautions.append("The fit is drawn for a typical group, whose random effects are zero")
    if not fit.converged:
        cautions.append("The fit did not converge")
    elif interval != "none" and excess_dispersion(fit):
        cautions.append("The data are overdispersed, so the limits are too narrow")
    return cautions


def plot_fit(
    fit: Regression | HasCurve,
    x: str | None = None,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    interval: str = "confidence",
    ax: Any = None,
    **style: Any,
) -> "Axes":
    """The data with the fitted line, curves or group means, and their limits.

    A binomial fit is drawn as probabilities. With a log link and an offset, such as
    `offset(log(years))`, both the data and the curves are rates.

    Args:
        fit: A fit, such as one from `lm`, `glm`, `nls` or `loess`.
        x: The predictor along the axis. The default is the first numeric one.
        by: The predictor that makes groups. The default is the first other factor.
        at: Values for the other predictors. By default a number is at its mean, and the curves
            are averaged over a factor or a number with two values. The plot says which.
        level: The level of the limits.
        interval: "confidence" for the means, "prediction" for a new row of a linear model, or
            "none".
        ax: The matplotlib axes to draw on.
        style: R's graphical parameters, such as `main`, `ylim` and `log`. `col`, `pch`, `cex`,
            `lty` and `lwd` have a value for each group.

    Returns:
        The matplotlib axes.

    Example:
        >>> ax = plot_fit(lm("dist ~ speed", data("cars")), interval="prediction")
        >>> ax.get_title("left")
        'Fitted means with 95% prediction bands'
    """
    check_level(level)
    interval = choose("interval", interval, _INTERVALS)
    pars = GraphicalParameters("plot_fit", style, PLOT_PARAMETERS)
    values = {name: single_value(name, value) for name, value in (at or {}).items()}
    model: Regression | HasCurve
    if isinstance(fit, HasCurve):
        model, footnote = fit, ""
    else:
        model, footnote = require(fit, Regression, "plot_fit").for_plotting()
    if interval == "prediction":
        if not isinstance(fit, LeastSquares | HasCurve):
            raise ModelError(
                f'a {fit.kind} has no prediction interval; use `interval="confidence"`'
            )
        if model.case_weights is not None:
            warn("assuming constant prediction variance even though the fit is weighted")
    tracing = trace(model, x, by, values, level, interval)
    if "x" in pars.log_axes() and (tracing.levels or isinstance(tracing.x_values, Times)):
        raise ModelError(f"`{tracing.x}` is not a plain number, so its axis can't be logarithmic")
    pars.check()
    (ax,) = canvas.panels(ax)
    note = describe_tracing(tracing, level, interval, model.case_weights is not None)
    draw_tracing(ax, tracing, ". ".join([note, *_cautions(fit, interval)]), pars)
    canvas.add_footnote(ax, footnote)
    return ax
