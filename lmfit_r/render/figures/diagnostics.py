"""Drawing the diagnostic plots and the Box-Cox profile."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.graphics import canvas
from lmfit_r.graphics.canvas import COLOURS, GUIDE, LITERAL
from lmfit_r.inference.diagnostics import Panel
from lmfit_r.listings.vectors import row_names

_GAP = 0.018
_LINE_HEIGHT = 0.055  # Of a label, as a share of the plot's height.


def _clearest(at: Array, width: float, points: Array, taken: list[Array]) -> tuple[int, int]:
    """The side, and the lines up or down, where a label covers least. In shares of the plot."""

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
    points = shares[canvas.thinned(panel.x, panel.y)]
    taken: list[Array] = []
    for row, name in zip(ranked, row_names(labels[ranked])):
        width = 0.017 * len(name)
        side, lines = _clearest(shares[row], width, points, taken)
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
    """Draw those in view, and say what they are."""
    limits, meaning = ax.axis(), ""
    for level, (x, height) in panel.contours.items():
        for y in (height, -height)[: 1 + mirrored]:
            ax.plot(x, y, color="0.55", linestyle="--", linewidth=0.9, zorder=1)
            inside = np.flatnonzero((y > limits[2]) & (y < 0.96 * limits[3]) & (x <= limits[1]))
            if len(inside):
                last = inside[-1]
                ax.text(x[last], y[last], f" {level:g}", fontsize=8, color="0.4", va="center")
                meaning = "Cook's distance" if mirrored else "|std. residual|"
    ax.axis(limits)
    return meaning and f"   (dashed: {meaning})"


def draw_panel(ax: Any, number: int, panel: Panel, labels: pd.Index, count: int) -> None:
    """One of R's six plots, with `count` points named."""
    if number == 4:
        shown = canvas.thinned(panel.x, panel.y)
        ax.vlines(panel.x[shown], 0, panel.y[shown], color=COLOURS[0], linewidth=1.3)
    else:
        canvas.points(ax, panel.x, panel.y)
    if panel.smooth:
        ax.plot(*panel.smooth, color=COLOURS[1], linewidth=1.6, zorder=3)
    ax.margins(y=0.09)
    if number in (3, 4, 6):
        ax.set_ylim(bottom=0)
    note = ""
    if panel.contours:
        ax.set_xlim(left=0)
        note = _draw_contours(ax, panel, mirrored=number == 5)
    if panel.groups:
        canvas.name_ticks(ax, panel.groups)
    if panel.line:
        canvas.straight_line(ax, *panel.line, **GUIDE)
    canvas.label(ax, panel.x_label + note, panel.y_label, panel.title)
    _label_extremes(ax, panel, labels, count)


def draw_box_cox(ax: Any, powers: Array, heights: Array, cutoff: float) -> None:
    """The profile, its peak, and the powers whose likelihood is above `cutoff`."""
    ax.plot(powers, heights, color=COLOURS[0], linewidth=2)
    ax.axhline(cutoff, **GUIDE)
    ax.text(powers.min(), cutoff, "95%", va="bottom", color="0.3")
    above = heights >= cutoff
    edges = np.flatnonzero(above[1:] != above[:-1])
    shares = (cutoff - heights[edges]) / np.diff(heights)[edges]
    crossings = powers[edges] + shares * np.diff(powers)[edges]
    for power in (*crossings, powers[heights.argmax()]):
        ax.axvline(power, **GUIDE)
    canvas.label(ax, "λ", "log-likelihood", "Box-Cox profile")
