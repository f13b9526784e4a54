"""`plot_fit`: a fit traced along one predictor, by groups, with the rest held still."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import Regression, require
from lmfit_r.core.curves import HasCurve
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.model_inputs import ModelInputs, repeat_single_values
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.replay import like_fitted, variables_from_inputs
from lmfit_r.graphics import canvas, frames, lettering
from lmfit_r.graphics.canvas import LITERAL
from lmfit_r.graphics.intervals import GROUP_PARAMETERS, GroupStyle
from lmfit_r.graphics.parameters import GraphicalParameters
from lmfit_r.language.deparse import unquoted
from lmfit_r.values.clocks import to_timestamps
from lmfit_r.values.convert import to_value
from lmfit_r.values.times import seconds
from lmfit_r.values.vectors import Times, Value, array_of, length, strings, take, with_array
from lmfit_r.verbs.naming import exposure, success

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS_ON_A_CURVE = 200
_MOST_GROUPS = 12
_INTERVALS = ("confidence", "prediction", "none")
PLOT_PARAMETERS = (*GROUP_PARAMETERS, *frames.ADJUSTABLE, "log")


@dataclass(frozen=True, eq=False)
class Curve:
    """One group's data, and its fitted means with their limits."""

    name: str | None
    data: tuple[Array, Array]
    x: Array
    mean: Array
    limits: Array


@dataclass(frozen=True, eq=False)
class Tracing:
    """Curves along `x`. Where `x` is a factor, its `levels` stand at 0, 1, 2..."""

    x: str
    y: str
    by: str | None
    along: Value
    levels: list[str] | None
    curves: list[Curve]
    held: dict[str, Value]
    what: str  # What the curves are: means, rates or probabilities.


def typical_value(grid: ModelInputs, name: str) -> Value:
    first = np.zeros(1, np.intp)
    return take(grid.levels(name), first) if grid.has_levels(name) else grid.mean(name)


def _outcome(model: Regression | HasCurve) -> tuple[str, str, Array]:
    """The label of the y axis, what the curves are, and the height of each row."""
    name = unquoted(model.request.terms.variables[model.response_label])
    if isinstance(model, HasCurve):
        return name, "means", model.response
    if model.outcome == "binary":
        return f"Probability of {success(model)}", "probabilities", model.response
    if per := exposure(model):
        rates = model.response / np.exp(np.asarray(model.total_offset))
        return f"{name} per unit of {per}", "rates", rates
    return name, "means", model.response


def choose_roles(
    grid: ModelInputs, x: str | None, by: str | None, held: Mapping[str, Value]
) -> tuple[str, str | None]:
    """What goes along the axis (a number, if there is one), and what makes the groups."""
    x, by = x and grid.named(x), by and grid.named(by)
    spare = [name for name in grid.free if name not in (x, by) and name not in held]
    if x is None:
        if not spare:
            raise ModelError("the model has no predictor left to plot against")
        x = min(spare, key=lambda name: grid.has_levels(name))
    grouping = (n for n in spare if n != x and grid.has_levels(n))
    by = by or next((name for name in grouping if grid.distinct(name) <= _MOST_GROUPS), None)
    if by and (by == x or grid.distinct(by) > _MOST_GROUPS):
        raise ModelError(f"`by` must be another predictor with at most {_MOST_GROUPS} values")
    return x, by


def _widened(means: Pointwise, variance: float) -> Pointwise:
    """The means with the errors of a new response, whose variance about its mean is given."""
    return replace(means, std_errors=np.sqrt(means.std_errors**2 + variance))


def _regression_band(
    model: Regression, grid: ReferenceGrid, level: float, interval: str, inputs: dict[str, Value]
) -> tuple[Array, Array]:
    """The means at some inputs, and their limits, which are found on the scale of the link."""
    new = grid.rows(inputs)
    eta = model.design_estimates.at(new.matrix, None if exposure(model) else new.offset)
    if interval == "prediction":
        eta = _widened(eta, model.estimates.scale)
    means = eta.back_transformed(model.link).values
    limits = eta.back_transformed_limits(model.link, level)
    return new.rows.pad(means)[0], new.rows.pad(limits)[0]


def _curve_band(
    model: HasCurve, level: float, interval: str, inputs: dict[str, Value]
) -> tuple[Array, Array]:
    """The means at some inputs, and their limits."""
    values, rows = variables_from_inputs(
        model.frame, model.predictors, *repeat_single_values(inputs)
    )
    means = model.pointwise_at(values, len(rows.labels))
    if interval == "prediction":
        means = _widened(means, model.dispersion)
    return rows.pad(means.values)[0], rows.pad(means.limits(level))[0]


def _inputs_and_band(
    model: Regression | HasCurve, level: float, interval: str
) -> tuple[ModelInputs, Callable[[dict[str, Value]], tuple[Array, Array]]]:
    """The model's inputs, and the function that gives its means and limits at other values."""
    if isinstance(model, HasCurve):
        inputs = ModelInputs(model.frame, model.predictors)
        return inputs, partial(_curve_band, model, level, interval)
    grid = grid_of(model)
    return grid, partial(_regression_band, model, grid, level, interval)


def trace(
    model: Regression | HasCurve,
    x: str | None,
    by: str | None,
    at: Mapping[str, Value],
    level: float,
    interval: str,
) -> Tracing:
    """The curves of `plot_fit`."""
    inputs, band = _inputs_and_band(model, level, interval)
    given = {inputs.named(name): value for name, value in at.items()}
    x, by = choose_roles(inputs, x, by, given)
    held = {
        name: like_fitted(name, given[name], value)
        if name in given
        else typical_value(inputs, name)
        for name, value in inputs.values.items()
        if name not in (x, by)
    }
    coded, along = inputs.groups(x) if inputs.has_levels(x) else (None, inputs.values[x])
    places = array_of(coded or along)
    groups: list[tuple[str | None, Array | slice, dict[str, Value]]] = [(None, slice(None), held)]
    if by:
        grouping, values = inputs.groups(by)
        groups = [
            (name, grouping.codes == code, held | {by: take(values, np.array([code]))})
            for code, name in enumerate(grouping.levels)
        ]
    curves, (y, what, heights) = [], _outcome(model)
    for name, rows, fixed in groups:
        own = places[rows]
        if coded:
            grid = np.arange(len(coded.levels), dtype=float)
        else:
            grid = np.linspace(np.nanmin(own), np.nanmax(own), POINTS_ON_A_CURVE)
        points = fixed | {x: along if coded else with_array(along, grid)}
        means, limits = band(points)
        if interval == "none":
            limits = np.full_like(limits, np.nan)
        curves.append(Curve(name, (own, heights[rows]), grid, means, limits))
    if all(np.isnan(curve.mean).all() for curve in curves):
        raise ModelError(
            f"the fit has no estimate along `{x}` with the other predictors held still: a "
            "predictor is aliased with another, or a term has no value there. "
            "Drop the aliased term, or choose other values with `at=`"
        )
    # A rate is the same at any exposure.
    stated = {name: own for name, own in held.items() if name in inputs.free or what != "rates"}
    return Tracing(x, y, by, along, list(coded.levels) if coded else None, curves, stated, what)


def _cloud(ax: Any, x: Array, y: Array, style: GroupStyle) -> Any:
    cloud = canvas.draw_point_cloud(ax, x, y, style.colour, style.marker)
    cloud.set_sizes(cloud.get_sizes() * style.size**2)
    if style.hollow:
        cloud.set(facecolor="none", edgecolor=style.colour, linewidth=0.9)
    return cloud


def _draw_curve(ax: Any, curve: Curve, along: Value, style: GroupStyle) -> Any:
    x, grid = curve.data[0], curve.x
    if isinstance(along, Times) and along.dates:
        from matplotlib.dates import ConciseDateFormatter, date2num

        x, grid = (
            date2num(to_timestamps(seconds(replace(along, values=own)))) for own in (x, grid)
        )
        ax.xaxis_date(along.zone)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator(), along.zone))
    cloud = _cloud(ax, x, curve.data[1], style)
    ax.fill_between(grid, *curve.limits.T, color=style.colour, alpha=0.16, linewidth=0, zorder=1)
    crowded = len(x) > 5000
    outline = [canvas.halo()] if crowded else []
    line = {"linestyle": style.dashes, "linewidth": 2.2 * style.width, "path_effects": outline}
    return cloud, ax.plot(grid, curve.mean, color=style.colour, zorder=3, **line)[0]


def _draw_means(ax: Any, curve: Curve, place: int, count: int, style: GroupStyle) -> Any:
    room = min(0.5 / count, 0.16)
    shift = (place - (count - 1) / 2) * room
    jitter = np.random.default_rng(place).uniform(-0.35, 0.35, len(curve.data[0])) * room
    _cloud(ax, curve.data[0] + shift + jitter, curve.data[1], style).set_alpha(0.35)
    width = 2 * style.width
    ax.vlines(curve.x + shift, *curve.limits.T, color=style.colour, linewidth=width, zorder=3)
    line = {"linestyle": style.dashes, "linewidth": width, **style.symbol(9)}
    edge = style.colour if style.hollow else "white"
    return ax.plot(curve.x + shift, curve.mean, markeredgecolor=edge, zorder=4, **line)[0]


def _shown(value: Value) -> str:
    return format_number(value[0], 4) if isinstance(value, np.ndarray) else strings(value)[0]


def describe_tracing(tracing: Tracing, level: float, interval: str, weighted: bool) -> str:
    """What is drawn, and what is held fixed."""
    note, form = f"Fitted {tracing.what}", "bands" if tracing.levels is None else "intervals"
    if interval != "none":
        note += f" with {format_number(100 * level)}% {interval} {form}"
    if interval == "prediction" and weighted:
        note += " for a row of weight 1"
    if tracing.held:
        note += ", at " + ", ".join(f"{x} = {_shown(own)}" for x, own in tracing.held.items())
    return note


def draw_tracing(ax: Any, tracing: Tracing, note: str, pars: GraphicalParameters) -> None:
    """The data with the fitted curves or means, under a note."""
    handles = []
    for place, curve in enumerate(tracing.curves):
        style = GroupStyle.of(place, pars)
        if tracing.levels is None:
            handles.append(_draw_curve(ax, curve, tracing.along, style))
        else:
            handles.append(_draw_means(ax, curve, place, len(tracing.curves), style))
    if tracing.levels is not None:
        canvas.label_categories(ax, tracing.levels)
    if tracing.by:
        canvas.add_legend(ax, handles, [str(curve.name) for curve in tracing.curves], tracing.by)
    ax.set(**{f"{side}scale": "log" for side in pars.log_axes()})
    canvas.label_axes(ax, tracing.x, tracing.y)
    frames.restyle(ax, pars)
    for side in pars.log_axes():
        canvas.set_log_axis(ax, side)
    lines = textwrap.wrap(note, max(24, int(13.5 * canvas.panel_inches(ax))))
    small = {"fontsize": 10, "color": "0.3", **LITERAL}
    if "main" in pars:  # A panel's titles share one height, so the note can't be one.
        ax.annotate("\n".join(lines), (0, 1), (0, 6), "axes fraction", "offset points", **small)
        size, pad = ax.title.get_fontsize(), 12 * len(lines) + 12
        main = lettering.drawn(ax.title)
        ax.set_title(main, pad=pad, fontsize=size, **lettering.setting(main))
    else:
        ax.set_title("\n".join(lines), loc="left", **small)


def single_value(name: str, thing: object) -> Value:
    value = to_value(thing, name)
    if value is None or length(value) != 1:
        raise DataError(f"`at` needs one value for `{name}`")
    return value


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
        at: Values for the other predictors. The defaults, stated above the plot, are the mean
            of a number, and the first level of a factor or of a number with two values.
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
    interval, pars = (
        choose("interval", interval, _INTERVALS),
        GraphicalParameters("plot_fit", style, PLOT_PARAMETERS),
    )
    values = {name: single_value(name, thing) for name, thing in (at or {}).items()}
    model: Regression | HasCurve
    if isinstance(fit, HasCurve):
        model, sampled = fit, ""
    else:
        model, sampled = require(fit, Regression, "plot_fit").for_plotting()
    if interval == "prediction":
        if not isinstance(fit, LeastSquares | HasCurve):
            raise ModelError(
                f'a {fit.kind} has no prediction interval; use `interval="confidence"`'
            )
        if model.case_weights is not None:
            warn("assuming constant prediction variance even though the fit is weighted")
    tracing = trace(model, x, by, values, level, interval)
    if "x" in pars.log_axes() and (tracing.levels or isinstance(tracing.along, Times)):
        raise ModelError(f"`{tracing.x}` is not a plain number, so its axis can't be logarithmic")
    pars.check()
    (ax,) = canvas.panels(ax)
    note = describe_tracing(tracing, level, interval, model.case_weights is not None)
    draw_tracing(ax, tracing, note, pars)
    canvas.add_footnote(ax, sampled)
    return ax
