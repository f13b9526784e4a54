"""Plots of a mixed model's residuals and of its random effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.estimates import Pointwise
from lmfit_r.graphics import canvas
from lmfit_r.graphics.interval_plots import height_for
from lmfit_r.graphics.qq import normal_scores, quartile_line
from lmfit_r.graphics.smoothing import guide_smooth
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.verbs.plots.diagnostic_panels import Panel
from lmfit_r.verbs.plots.diagnostic_plots import draw_diagnostics

_MOST_NAMED_LEVELS = 60


def _residual_panel(model: MixedModel, number: int, used: Array) -> Panel:
    fitted, residuals = model.mu[used], model.residuals_of("pearson")[used]
    scaled = residuals / model.dispersion**0.5
    robust_steps = 3 if model.has_sigma else 0
    if number == 1:
        labels = "Residuals vs Fitted", "Fitted values", "Pearson residuals"
        smooth = guide_smooth(fitted, residuals, robust_steps)
        return Panel(*labels, fitted, residuals, np.abs(residuals), smooth, (0, 0))
    if number == 2:
        labels = "Q-Q Residuals", "Theoretical Quantiles", "Scaled residuals"
        line = quartile_line(scaled)
        return Panel(*labels, normal_scores(scaled), scaled, np.abs(scaled), line=line)
    sizes = np.sqrt(np.abs(scaled))
    labels = "Scale-Location", "Fitted values", "√|Scaled residuals|"
    return Panel(*labels, fitted, sizes, sizes, guide_smooth(fitted, sizes, robust_steps))


def plot(
    model: MixedModel,
    which: int | Sequence[int] = 1,
    *,
    id_n: int = 3,
    main: str = "",
    ax: Any = None,
    **style: Any,
) -> Any:
    """The Pearson residuals against the fitted values, both with each group's own effects.

    Args:
        which: 1 for that plot, 2 for a Q-Q plot, 3 for scale-location, or several of them.
        id_n, main, ax, style: As for a linear model.
    """
    numbers = np.ravel(which).tolist()
    if not numbers or not set(numbers) <= {1, 2, 3}:
        raise LmfitError(
            f"for a mixed model `which` takes 1, 2 or 3, not {which!r}; "
            "`plot(ranef(fit))` draws the random effects"
        )
    used = (
        np.ones(model.frame.count, bool) if model.case_weights is None else model.case_weights > 0
    )
    panels = [(int(number), _residual_panel(model, number, used)) for number in numbers]
    return draw_diagnostics(model, panels, model.frame.rows.labels[used], id_n, main, ax, style)


@dataclass(frozen=True, eq=False)
class EffectPanel:
    """One effect in each level of a grouping factor, with its conditional standard deviation."""

    group: str
    name: str
    levels: list[str]
    modes: Array
    sd: Array


def _draw_effects(ax: Any, panel: EffectPanel, order: Array, level: float) -> None:
    ranks = np.arange(len(order))
    shown = np.unique(np.linspace(0, len(order) - 1, limits.GROUPS_DRAWN).round().astype(int))
    modes = panel.modes[order][shown]
    ends = Pointwise(modes, panel.sd[order][shown], np.inf).limits(level)
    few = len(order) <= _MOST_NAMED_LEVELS
    ax.hlines(shown, *ends.T, color=canvas.COLOURS[0], linewidth=1.6 if few else 0.4, alpha=0.7)
    ax.plot(modes, shown, "o", color=canvas.COLOURS[0], markersize=5 if few else 1.5)
    ax.axvline(0, **canvas.GUIDE)
    if few:
        ax.set_yticks(ranks, [panel.levels[place] for place in order], **canvas.LITERAL)
    across = f"{panel.name}, with {format_number(100 * level)}% interval"
    canvas.label_axes(ax, across, panel.group if few else f"{panel.group}, ranked")
    if len(shown) < len(order):
        canvas.add_footnote(ax, f"{len(shown):,} of {len(order):,} levels, evenly by rank")


def plot_effects(panels: Sequence[EffectPanel], level: float, ax: Any) -> Any:
    """A caterpillar plot of each effect. A factor's levels go in the order of its first effect."""
    check_level(level)
    tallest = min(max(len(panel.levels) for panel in panels), _MOST_NAMED_LEVELS)
    axes = canvas.panels(ax, len(panels), height_for(2 * tallest // 3))
    orders: dict[str, Array] = {}
    for panel_axes, panel in zip(axes, panels):
        order = orders.setdefault(panel.group, np.argsort(panel.modes, kind="stable"))
        _draw_effects(panel_axes, panel, order, level)
    return canvas.one_or_array(axes)
