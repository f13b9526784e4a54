"""`emmip`: marginal means joined by lines, which show an interaction by not being parallel."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError, listed
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import GroupStyle
from lmfit_r.verbs.marginal.grid import GridOptions, MarginalModel, RefGrid
from lmfit_r.verbs.marginal.inference import Inference
from lmfit_r.verbs.marginal.interval_plot import label_texts, limit_names, split_into_panels
from lmfit_r.verbs.marginal.results import Means
from lmfit_r.verbs.marginal.specs import read_plot_specs
from lmfit_r.verbs.marginal.tables import MeansTable

_MOST_MARKED = 12  # A number with more values than this is drawn as a curve, without markers.


def _means_to_draw(
    source: object, wanted: list[list[str]], options: dict[str, Any]
) -> tuple[Means, list[list[str]]]:
    """The means by all the predictors in `wanted`, and those under the means' own names."""
    grid_options = GridOptions(**{x: options.pop(x) for x in vars(GridOptions()) if x in options})
    if isinstance(source, Means):
        grid_options.check_none_given()
    if isinstance(source, Means) and not isinstance(source, RefGrid):
        names = source._combinations.variables([x for part in wanted for x in part], "formula")
        if unnamed := [name for name in source._combinations.labels if name not in names]:
            raise ModelError(f"the means also vary by {listed(unnamed)}; put that in the formula")
        return source, wanted

    if isinstance(source, RefGrid):
        marginal_model = source._marginal_model
        inference = Inference(response=source._inference.response)
    else:
        marginal_model = MarginalModel(source, "emmip", grid_options)
        inference = Inference()
    points = marginal_model.points
    traces, x, by = ([points.named(name) for name in part] for part in wanted)
    named = [*traces, *x, *by]
    if len(set(named)) < len(named):
        raise ArgumentError("each predictor may stand only once in the formula")
    # A nested factor's levels mean nothing without those of the factors that hold it.
    x += [name for name in dict.fromkeys(points.outer_factors(named)) if name not in named]
    means = marginal_model.means([*traces, *x, *by], options.pop("weights", None))
    return Means(means, inference), [traces, x, by]


def _headings(table: MeansTable, names: list[str]) -> list[str]:
    """The columns of some predictors. One called `df` or `rate` is headed `df.` or `rate.`."""
    labels = label_texts(table)
    return [name if name in labels else f"{name}." for name in names]


def _row_labels(labels: pd.DataFrame, names: list[str]) -> pd.Series:
    """Each row's labels for some predictors, as one text."""
    return pd.Series([" ".join(row) for row in labels[names].to_numpy()], labels.index)


def _plotted_numbers(table: MeansTable, traces: list[str], x: list[str]) -> MeansTable:
    """The table under the names that R's `plotit = FALSE` gives its columns."""
    layout = table._layout
    renamed = {layout.estimate: "yvar", **dict(zip(limit_names(table), ("LCL", "UCL")))}
    columns = {renamed.get(str(name), str(name)): np.asarray(table[name]) for name in table}
    labels = label_texts(table)
    columns["tvar"] = np.array([trace or "1" for trace in _row_labels(labels, traces)], dtype="O")
    columns["xvar"] = columns[x[0]] if len(x) == 1 else _row_labels(labels, x).to_numpy("O")
    along_x = np.argsort(pd.factorize(columns["xvar"])[0], kind="stable")
    columns = {name: column[along_x] for name, column in columns.items()}
    return MeansTable.of(columns, replace(layout, estimate="yvar", by=()))


def _draw_trace(ax: Any, x: Array, numbers: Array, style: GroupStyle, is_curve: bool) -> Any:
    """One line. `numbers` has a row of means, and perhaps rows of lower and upper limits."""
    means, *ends = numbers
    if ends and is_curve:
        ax.fill_between(x, *ends, color=style.colour, alpha=0.15, linewidth=0)
    elif ends:
        ax.vlines(x, *ends, color=style.colour, alpha=0.6, linewidth=2)
    symbol = {"color": style.colour} if is_curve else style.symbol(6)
    return ax.plot(x, means, ls=style.dashes, **symbol)[0]


def _draw_lines(
    table: MeansTable, traces: list[str], x: list[str], ax: Any, parameters: GraphicalParameters
) -> Any:
    """A line for each trace, in a panel for each group, with limits if the table has them."""
    labels = label_texts(table)
    x_columns = _headings(table, x)
    trace_codes, trace_names = pd.factorize(_row_labels(labels, _headings(table, traces)))
    count = len(trace_names)
    limits.check(count, limits.GROUPS_DRAWN, f"there are {count:,} lines to draw")
    x_codes, x_names = pd.factorize(_row_labels(labels, x_columns))
    is_number = len(x) == 1 and table[x_columns[0]].dtype.kind in "fiu" and len(x_names) > 2
    is_curve = is_number and len(x_names) > _MOST_MARKED
    places = np.asarray(table[x_columns[0]] if is_number else x_codes, float)
    columns = [name for name in (table._layout.estimate, *limit_names(table)) if name in table]
    numbers = pd.DataFrame(table)[columns].to_numpy(float)
    if len(columns) > 1 and not is_curve:
        # The traces stand a little apart, so that their intervals don't hide each other.
        spacing = np.diff(np.unique(places)).min(initial=np.ptp(places) or 1)
        places = places + 0.2 * spacing * (trace_codes - (count - 1) / 2) / count

    panels = split_into_panels(table)
    axes = canvas.panels(ax, len(panels))
    lines = {}
    for panel, (title, rows) in zip(axes, panels.items()):
        if ax is None and panel is not axes[0]:
            panel.sharey(axes[0])
        in_panel = rows.index.to_numpy()
        in_panel = in_panel[np.argsort(places[in_panel])]
        for code in np.unique(trace_codes[in_panel]):
            on_line = in_panel[trace_codes[in_panel] == code]
            style = GroupStyle.of(code)
            line = _draw_trace(panel, places[on_line], numbers[on_line].T, style, is_curve)
            lines[str(trace_names[code])] = line
        if not is_number:
            canvas.label_categories(panel, list(x_names))
        canvas.label_axes(panel, ":".join(x), table._layout.estimate, title)
        panel_setup.restyle(panel, parameters)
    if traces:
        canvas.add_legend(axes[-1], list(lines.values()), list(lines), ":".join(traces))
    return canvas.one_or_array(axes)


def emmip(
    object: HasDesign | HasStrata | HasSeveralResponses | Means,
    formula: str,
    type: str | None = None,
    CIs: bool = False,
    *,
    level: float = 0.95,
    plotit: bool = True,
    ax: Any = None,
    **options: Any,
) -> Any:
    """An interaction plot of marginal means.

    Args:
        object: A fit, its `ref_grid`, or the result of `emmeans`.
        formula: "trace ~ x", for a line for each `trace` along `x`; "~ x", for one line; or
            "trace ~ x | group", for a panel for each `group`.
        type: "response" draws the means back-transformed.
        CIs: Add confidence intervals.
        level: Their level.
        plotit: False returns the numbers, and draws nothing.
        ax: matplotlib's Axes to draw on, one for each panel.
        options: Those of `emmeans` that choose the means, such as `at` and `weights`; and `xlab`,
            `ylab`, `main`, `xlim` and `ylim`.

    Returns:
        The Axes; or, without `plotit`, a table whose column `yvar` holds the means.

    Example:
        >>> fit = lm("breaks ~ wool * tension", data("warpbreaks"))
        >>> emmip(fit, "wool ~ tension", CIs=True).get_xlabel()
        'tension'
    """
    means, (traces, x, by) = _means_to_draw(object, read_plot_specs(formula), options)
    parameters = GraphicalParameters("emmip", options, panel_setup.ADJUSTABLE)
    table = means.summary((CIs, False), level, by=by, type=type)
    if not plotit:
        return _plotted_numbers(table, _headings(table, traces), _headings(table, x))
    return _draw_lines(table, traces, x, ax, parameters)
