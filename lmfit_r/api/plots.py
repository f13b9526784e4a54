"""Plots. Each draws on `ax`, or on a new figure, and returns the axes that it drew on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.api.caller import Caller
from lmfit_r.api.hypotheses import wald_estimates
from lmfit_r.api.reports import named_fits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.formula.convert import to_value
from lmfit_r.formula.operators import vector as as_numbers
from lmfit_r.formula.values import Value, length
from lmfit_r.inference.coefficients import wald_intervals
from lmfit_r.inference.curves import trace
from lmfit_r.inference.diagnostics import Diagnostics, normal_scores, quartile_line
from lmfit_r.inference.table import Labelled
from lmfit_r.render.figures import canvas, diagnostics, estimates
from lmfit_r.render.headings import formula_line
from lmfit_r.results.experiments import Comparisons
from lmfit_r.results.fits import Fit, model_of


def _returned(axes: list[Any]) -> Any:
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def _plot_comparisons(result: Comparisons, ax: Any) -> Any:
    tables = result._tables
    height = estimates.height_for(max(len(table.rows) for table in tables.values()))
    axes = canvas.panels(ax, len(tables), height)
    title = f"{format_number(100 * result.conf_level)}% family-wise confidence level"
    for own, (term, table) in zip(axes, tables.items()):
        estimates.draw_intervals(own, {term: table}, 0)
        canvas.label(own, f"Differences in mean levels of {term}", "", title)
    return _returned(axes)


def plot(
    x: Any,
    which: int | Sequence[int] = (1, 2, 3, 5),
    *,
    id_n: int = 3,
    main: str = "",
    ax: Any = None,
) -> Any:
    """R's diagnostic plots of a fit, or the intervals of `TukeyHSD`.

    Args:
        which: 1 residuals against fitted values, 2 Q-Q, 3 scale-location, 4 Cook's distances,
            5 residuals against leverage, 6 Cook's distances against leverage.
        id_n: How many extreme points to name.
        main: A title for the whole figure.
        ax: One Axes for each plot. Several plots return an array of Axes.
    """
    if isinstance(x, Comparisons):
        return _plot_comparisons(x, ax)
    model, numbers = model_of(x, "plot"), np.ravel(which).tolist()
    if not numbers or not set(numbers) <= set(range(1, 7)):
        raise LmfitError(f"`which` takes R's numbers from 1 to 6, not {which!r}")
    if not model.df_residual or not model.deviance or not model.rank:
        raise ModelError("the model has no residuals, or no coefficients, to diagnose")
    source, axes = Diagnostics(model), canvas.panels(ax, len(numbers))
    for own, number in zip(axes, map(int, numbers)):
        diagnostics.draw_panel(own, number, source.panel(number), source.labels, id_n)
    if main:
        axes[0].figure.suptitle(main, **canvas.LITERAL)
    if ax is None:
        line = f"{model.request.function}({formula_line(model)})"
        caption = line if len(line) <= 75 else f"{line[:72]}..."
        axes[0].figure.supxlabel(caption, fontsize=10, color="0.35", **canvas.LITERAL)
    return _returned(axes)


def _single(name: str, thing: object) -> Value:
    value = to_value(thing, name)
    if value is None or length(value) != 1:
        raise DataError(f"`at` needs one value for `{name}`")
    return value


def plot_fit(
    fit: Any,
    x: str | None = None,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    ax: Any = None,
) -> Any:
    """The data with the fitted line, curves or group means, and their confidence limits.

    Args:
        x: The predictor along the axis. The default is the first numeric one.
        by: The predictor that makes groups. The default is the first other factor.
        at: Values for the other predictors. The defaults, stated above the plot, are the mean
            of a number and the first level of a factor.
    """
    check_level(level)
    values = {name: _single(name, thing) for name, thing in (at or {}).items()}
    tracing = trace(model_of(fit, "plot_fit"), x, by, values, level)
    (ax,) = canvas.panels(ax)
    estimates.draw_tracing(ax, tracing, level)
    return ax


def _line_of(fit: Fit) -> tuple[float, float]:
    model = fit._model
    intercept, values = model.design.terms.intercept, model.solution.coefficients.tolist()
    straight = getattr(getattr(model, "family", None), "link", "identity") == "identity"
    if len(values) - intercept > 1 or model.offset is not None or not straight:
        raise ModelError("this fit is not one straight line; `plot_fit` draws it")
    values = [*([] if intercept else [0.0]), *values, 0.0, 0.0]
    return values[0], values[1]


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
    if isinstance(a, Fit):
        a, b = _line_of(a)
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


def _sample(y: Any) -> Array:
    value = to_value(y, "y")
    if value is None or np.isnan(as_numbers(value)).all():
        raise DataError("a Q-Q plot takes numbers, such as `resid(fit)`")
    return as_numbers(value)


def qqnorm(y: Any, *, main: str = "Normal Q-Q Plot", ax: Any = None) -> Any:
    """A normal Q-Q plot of some numbers."""
    values = _sample(y)
    (ax,) = canvas.panels(ax)
    canvas.points(ax, normal_scores(values), values)
    canvas.label(ax, "Theoretical Quantiles", "Sample Quantiles", main)
    return ax


def qqline(y: Any, *, ax: Any = None, **style: Any) -> Any:
    """Add the line through the quartiles to a Q-Q plot: `ax`, or the current one."""
    return abline(*quartile_line(_sample(y)), ax=ax, **style)


def coefplot(
    *fits: Any,
    level: float = 0.95,
    intercept: bool = False,
    vcov: Any = None,
    exponentiate: bool = False,
    ax: Any = None,
) -> Any:
    """The coefficients of one or more fits, with Wald intervals.

    Fits are given as in `modelsummary`. `intercept` includes it, `vcov` is as in `coeftest`, and
    `exponentiate` gives odds or rate ratios on a log axis.
    """
    check_level(level)
    tables = {}
    for name, fit in named_fits(fits, "coefplot", Caller(coefplot)).items():
        names, values, errors, df = wald_estimates(fit, vcov)
        first = int(names[:1] == ["(Intercept)"] and len(names) > 1 and not intercept)
        numbers = np.column_stack([values, wald_intervals(values, errors, df, level)])[first:]
        tables[name] = Labelled(
            names[first:], (), np.exp(np.clip(numbers, -99, 99)) if exponentiate else numbers
        )
    rows = len({row for table in tables.values() for row in table.rows})
    (ax,) = canvas.panels(ax, 1, estimates.height_for(rows * (len(tables) + 1) // 2))
    estimates.draw_intervals(ax, tables, float(exponentiate))
    if exponentiate:
        canvas.ratio_axis(ax)
    what = "Ratio" if exponentiate else "Estimate"
    canvas.label(ax, f"{what}, with {format_number(100 * level)}% confidence interval", "")
    return ax
