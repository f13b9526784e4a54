"""`plot` of a fit: R's diagnostic plots."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.abilities import HasFrame, HasIndependentRows, require
from lmfit_r.core.headings import formula_line
from lmfit_r.graphics import canvas, lettering, marks, panel_setup
from lmfit_r.graphics.canvas import COLOURS, GUIDE, LITERAL
from lmfit_r.graphics.coordinates import check_rows
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters, recycle
from lmfit_r.listings.vectors import row_names
from lmfit_r.verbs.plots.diagnostic_panels import Diagnostics, Panel

_GAP = 0.018
_LINE_HEIGHT = 0.055  # Of a label, as a share of the plot's height.


def _clearest_place(at: Array, width: float, points: Array, taken: list[Array]) -> tuple[int, int]:
    """Where a point's label covers least: its side (-1 or 1), and how many lines up or down.

    Positions and sizes are shares of the plot. `taken` holds the centre and the half-sizes of each
    label that is already placed.
    """

    def cost(choice: tuple[int, int]) -> float:
        side, lines = choice
        centre = at + np.array([side * (width / 2 + _GAP), lines * _LINE_HEIGHT])
        reach = np.array([width, _LINE_HEIGHT]) / 2
        covered = (np.abs(points - centre) < reach + 0.005).all(axis=1).sum()
        clashes = sum((np.abs(box[:2] - centre) < reach + box[2:]).all() for box in taken)
        outside = (np.abs(centre - 0.5) + reach > 0.51).any()
        return min(covered, 20) + 50 * (clashes + outside) + 0.3 * abs(lines)

    inward = -1 if at[0] > 0.5 else 1
    return min(product((inward, -inward), (0, 1, -1, 2, -2, -3)), key=cost)


def _label_extremes(ax: Any, panel: Panel, labels: pd.Index, count: int) -> None:
    """Name the most extreme points, clear of the other points and of one another."""
    ranked = np.argsort(-np.nan_to_num(panel.extremity, nan=-np.inf), kind="stable")[:count]
    ranked = ranked[np.isfinite(panel.y[ranked])]
    limits = np.reshape(ax.axis(), (2, 2))
    shares = (np.column_stack([panel.x, panel.y]) - limits[:, 0]) / np.ptp(limits, axis=1)
    points = shares[canvas.thin_points(panel.x, panel.y)]
    taken: list[Array] = []
    for row, name in zip(ranked, row_names(labels[ranked])):
        width = 0.017 * len(name) * max(1, 3.6 / canvas.panel_inches(ax))
        side, lines = _clearest_place(shares[row], width, points, taken)
        x, y = shares[row] + [side * _GAP, lines * _LINE_HEIGHT]
        taken.append(np.array([x + side * width / 2, y, width / 2, _LINE_HEIGHT / 2.01]))
        leader = {"arrowstyle": "-", "color": "0.5", "linewidth": 0.6, "relpos": (side < 0, 0.5)}
        ax.annotate(
            name,
            (panel.x[row], panel.y[row]),
            xytext=(x, y),
            textcoords="axes fraction",
            arrowprops=leader | {"shrinkA": 0, "patchA": None} if lines else None,
            **{"ha": "right" if side < 0 else "left", "va": "center", "fontsize": 9, **LITERAL},
        )


def _draw_contours(ax: Any, panel: Panel, mirrored: bool) -> str:
    """Draw the panel's contours, and return a note for the axis on any that are in view."""
    limits, meaning = ax.axis(), ""
    for level, (x, height) in panel.contours.items():
        curves = [height, -height] if mirrored else [height]
        for y in curves:
            ax.plot(x, y, color="0.55", linestyle="--", linewidth=0.9, zorder=1)
            inside = np.flatnonzero((y > limits[2]) & (y < 0.96 * limits[3]) & (x <= limits[1]))
            if len(inside):
                last = inside[-1]
                ax.text(x[last], y[last], f" {level:g}", fontsize=8, color="0.4", va="center")
                meaning = "Cook's distance" if mirrored else "|std. residual|"
    ax.axis(limits)
    return f"   (dashed: {meaning})" if meaning else ""


def draw_panel(
    ax: Any, number: int, panel: Panel, labels: pd.Index, count: int, pars: GraphicalParameters
) -> None:
    """One of R's six plots, with `count` points named."""
    if number == 4:
        shown = canvas.thin_points(panel.x, panel.y)
        colour = recycle(pars.colours("col", COLOURS[0]), len(panel.x))[shown]
        ax.vlines(panel.x[shown], 0, panel.y[shown], color=colour, linewidth=1.2 * pars.widths())
    elif any(pars.get(name) is not None for name in ("col", "bg", "pch", "cex")):
        ax.update_datalim(np.column_stack([panel.x, panel.y]))
        ax.autoscale_view()
        marks.draw_symbols(ax, panel.x, panel.y, pars)
    else:
        canvas.draw_point_cloud(ax, panel.x, panel.y)
    if panel.smooth:
        ax.plot(
            *panel.smooth,
            color=COLOURS[1],
            lw=1.45 * pars.widths()[0],
            ls=pars.dashes()[0],
            zorder=3,
        )
    ax.margins(y=0.09)
    if number in (3, 4, 6):
        ax.set_ylim(bottom=0)
    note = ""
    if panel.contours:
        ax.set_xlim(left=0)
        note = _draw_contours(ax, panel, mirrored=number == 5)
    if panel.groups:
        canvas.label_categories(ax, panel.groups)
    if panel.line:
        canvas.draw_straight_line(ax, *panel.line, **GUIDE)
    canvas.label_axes(ax, panel.x_label + note, panel.y_label, panel.title)
    panel_setup.restyle(ax, pars)
    _label_extremes(ax, panel, labels, count)


def plot(
    x: HasIndependentRows,
    which: int | Sequence[int] = (1, 2, 3, 5),
    *,
    id_n: int = 3,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> Any:
    """R's diagnostic plots of a fit.

    Args:
        which: 1 residuals against fitted values, 2 Q-Q, 3 scale-location, 4 Cook's distances,
            5 residuals against leverage, 6 Cook's distances against leverage.
        id_n: How many extreme points to name.
        main: A title for the whole figure.
        ax: One Axes for each plot. Several plots return an array of Axes.
        style: R's graphical parameters, such as `col`, `pch` and `ylim`.
    """
    model, note = require(x, HasIndependentRows, "plot").for_plotting()
    numbers = np.ravel(which).tolist()
    if not numbers or not set(numbers) <= set(range(1, 7)):
        raise LmfitError(f"`which` takes R's numbers from 1 to 6, not {which!r}")
    if not model.df_residual or not model.residuals_of("deviance").any() or not model.rank:
        raise ModelError("the model has no residuals, or no coefficients, to diagnose")
    diagnostics = Diagnostics(model)
    panels = [(int(number), diagnostics.panel(int(number))) for number in numbers]
    return draw_diagnostics(model, panels, diagnostics.labels, id_n, main, ax, style, note)


def draw_diagnostics(
    model: HasFrame,
    panels: Sequence[tuple[int, Panel]],
    labels: pd.Index,
    id_n: int,
    main: str,
    ax: Any,
    style: dict[str, Any],
    note: str = "",
) -> Any:
    """Draw some of a fit's panels, each with its number among R's six, under the fit's formula."""
    pars = GraphicalParameters("plot", style, (*MARKS, *panel_setup.ADJUSTABLE))
    pars.check()
    check_rows(pars, labels)
    main = lettering.author_label(str(main or ""))
    shared = ax is None and canvas.has_grid()  # The page may hold other plots.
    axes = canvas.panels(ax, len(panels))
    for panel_axes, (number, panel) in zip(axes, panels):
        draw_panel(panel_axes, number, panel, labels, id_n, pars)
        if main and shared:
            title = lettering.join_labels([main, panel_axes.get_title()])
            panel_axes.set_title(title, **lettering.setting(title))
        canvas.add_footnote(panel_axes, note)
    if main and not shared:
        axes[0].figure.suptitle(main, **lettering.setting(main))
    if ax is None and not shared:
        line = f"{model.kind}({formula_line(model.request.terms)})"
        caption = line if len(line) <= 75 else f"{line[:72]}..."
        axes[0].figure.supxlabel(caption, fontsize=10, color="0.35", **canvas.LITERAL)
    return canvas.one_or_array(axes)
