"""Plots. Each draws on `ax`, or on a new figure, and returns the axes that it drew on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.api.hypotheses import wald_estimates
from lmfit_r.api.reports import named_fits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.errors import DataError, LmfitError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.caller import Caller
from lmfit_r.graphics import canvas
from lmfit_r.inference.coefficients import wald_intervals
from lmfit_r.inference.curves import trace
from lmfit_r.inference.diagnostics import Diagnostics
from lmfit_r.render.figures import diagnostics, estimates
from lmfit_r.render.headings import formula_line
from lmfit_r.results.experiments import Comparisons
from lmfit_r.results.fits import model_of
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import Value, length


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
