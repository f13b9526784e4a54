"""What the plots with a panel for each term share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.core.abilities import Regression
from lmfit_r.design.columns import codes_of
from lmfit_r.graphics import canvas, lettering, panel_setup
from lmfit_r.graphics.canvas import COLOURS
from lmfit_r.graphics.coordinates import check_rows
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import update_formula
from lmfit_r.values.vectors import array_of, length
from lmfit_r.verbs.plots.diagnostic_panels import Panel
from lmfit_r.verbs.plots.diagnostic_plots import draw_panel


def chosen_terms(model: Regression, terms: str | Sequence[str] | None) -> list[int]:
    """The places of the terms named in a list or in a formula such as "~ . - x"."""
    labels = model.design.terms.labels
    if isinstance(terms, str) and "~" in terms:
        terms = update_formula(
            model.design.terms.formula, parse_formula(terms), model.design.terms.syntax
        ).labels
    wanted = labels if terms is None else several(terms)
    refuse_positions(wanted, labels, "term")
    places = {frozenset(label.split(":")): place for place, label in enumerate(labels)}
    for label in wanted:
        if frozenset(label.split(":")) not in places:
            known = suggestion(label, labels) or f"; it has {listed(labels)}"
            raise ModelError(f"`{label}` is not a term of the model{known}")
    return [places[frozenset(label.split(":"))] for label in wanted]


def main_effects(model: Regression, terms: str | Sequence[str] | None) -> list[int]:
    """Those of the chosen terms that have one variable."""
    return [at for at in chosen_terms(model, terms) if len(model.design.terms.terms[at]) == 1]


@dataclass(frozen=True, eq=False)
class TermAxis:
    """What a term is plotted against: numbers, or the codes of `groups`."""

    label: str
    values: Array
    groups: tuple[str, ...] = ()


def term_axis(model: Regression, term: int, underlying: bool = False) -> TermAxis:
    """What to plot a main effect against.

    That is the term itself, such as `log(hp)`, unless `underlying` asks for `hp`. A basis such as
    `poly(hp, 2)` has several columns, so it gets `hp` too, or else its part of the prediction.
    """
    label = model.design.terms.labels[term]
    variable = model.frame.values[label]
    if label in model.design.levels:
        return TermAxis(label, codes_of(variable).astype(float), tuple(model.design.levels[label]))
    values = array_of(variable).reshape(model.frame.count, -1)
    is_basis = values.shape[1] > 1
    if underlying or is_basis:
        column = _underlying_column(model, label)
        if column is not None:
            return column
    if not is_basis:
        return TermAxis(label, values[:, 0])
    columns = np.array(model.design.coded[term].columns)
    estimates = model.design_estimates
    part = model.matrix.select(columns).times(estimates.padded(estimates.values, 0.0)[columns])
    return TermAxis(f"Linear part of {label}", part)


def _underlying_column(model: Regression, label: str) -> TermAxis | None:
    """The fitted rows of the one numeric column that a variable is made from, if there is one."""
    inputs, rows = model.frame.memory.inputs, model.frame.rows
    names = [
        name
        for name in model.design.terms.variables[label].names()
        if name in inputs and length(inputs[name]) == len(rows.source)
    ]
    if len(names) != 1:
        return None
    column = inputs[names[0]]
    if not isinstance(column, np.ndarray):
        return None
    if rows.positions is not None:
        column = column[rows.positions]
    return TermAxis(names[0], column)


def _draw_boxes(ax: Any, panel: Panel, pars: GraphicalParameters) -> None:
    samples = [panel.y[panel.x == code] for code in range(len(panel.groups))]
    line = {"color": pars.line(col=COLOURS[0])["color"]}
    ax.boxplot(
        samples,
        positions=range(len(samples)),
        widths=0.6,
        manage_ticks=False,
        medianprops={"color": COLOURS[1], "linewidth": 2},
        **dict.fromkeys(("boxprops", "whiskerprops", "capprops"), line),
    )
    canvas.label_categories(ax, panel.groups)
    canvas.label_axes(ax, panel.x_label, panel.y_label)
    panel_setup.restyle(ax, pars)


def open_panels(
    verb: str, model: Regression, count: int, ax: Any, style: Mapping[str, Any]
) -> tuple[list[Any], GraphicalParameters]:
    """The axes for `count` panels, and the checked graphical parameters."""
    if not count:
        raise ModelError(f"the model has no term for `{verb}` to draw")
    limits.check(count, limits.PANELS, f"`{verb}` would draw {count} plots", "Pick some `terms`.")
    pars = GraphicalParameters(verb, style, (*MARKS, *panel_setup.ADJUSTABLE))
    pars.check()
    check_rows(pars, model.frame.rows.labels)
    return canvas.panels(ax, count, 4.4 if count <= 2 else 3.6), pars


def draw_term_panel(
    ax: Any, model: Regression, panel: Panel, pars: GraphicalParameters, named: int = 0
) -> None:
    """Points with any smooth, or boxes for groups. The `named` most extreme get their labels."""
    if panel.groups:
        _draw_boxes(ax, panel, pars)
    else:
        draw_panel(ax, 1, replace(panel, line=None), model.frame.rows.labels, named, pars)
    if panel.line:
        canvas.draw_straight_line(ax, *panel.line, color="0.25", linestyle="--", linewidth=1.2)


def fitted_line(x: Array, y: Array, weights: Array | None = None) -> tuple[float, float]:
    """The intercept and slope of the least-squares line."""
    x_mean, y_mean = np.average(x, weights=weights), np.average(y, weights=weights)
    variance = np.average((x - x_mean) ** 2, weights=weights)
    covariance = np.average((x - x_mean) * (y - y_mean), weights=weights)
    slope = covariance / variance if variance else 0.0
    return float(y_mean - slope * x_mean), float(slope)


def add_title(axes: list[Any], main: str) -> Any:
    """Put any title over the panels, and return their one Axes or an array of them."""
    main = lettering.author_label(str(main or ""))
    if main and len(axes) == 1:
        axes[0].set_title(main, **lettering.setting(main))
    elif main:
        axes[0].figure.suptitle(main, **lettering.setting(main))
    return canvas.one_or_array(axes)
