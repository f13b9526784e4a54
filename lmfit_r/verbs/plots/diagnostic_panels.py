"""The numbers behind R's six diagnostic plots."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.core.abilities import HasIndependentRows
from lmfit_r.design.columns import codes_of
from lmfit_r.graphics.qq import normal_scores, quartile_line
from lmfit_r.graphics.smoothing import guide_smooth
from lmfit_r.verbs.diagnostics.influence import Influence


@dataclass(frozen=True, eq=False)
class Panel:
    """The points of one plot, with `extremity` ranking them for labels."""

    title: str
    x_label: str
    y_label: str
    x: Array
    y: Array
    extremity: Array
    smooth: tuple[Array, Array] | None = None
    line: tuple[float, float] | None = None  # Intercept and slope.
    contours: dict[float, tuple[Array, Array]] = field(default_factory=dict)
    groups: tuple[str, ...] = ()  # Names for 0, 1, 2... along the x axis.


class Diagnostics:
    """The panels of one fit."""

    def __init__(self, model: HasIndependentRows) -> None:
        self.model, self.influence = model, Influence(model)
        self.generalized, self.rows = self.influence.generalized, self.influence.rows
        self.labels: pd.Index = model.frame.rows.labels[self.rows]
        self.predicted = model.eta[self.rows]
        self.predicted_label = "Predicted values" if self.generalized else "Fitted values"
        self.standard_label = (
            "Std. Pearson resid." if self.generalized else "Standardized residuals"
        )

    @cached_property
    def standard(self) -> Array:
        """Standardised (Pearson) residuals, NaN where the leverage is one."""
        exact = self.influence.hat == 1
        if exact.any():
            warn(f"not plotting {np.count_nonzero(exact):,} rows with leverage one")
        return np.where(exact, np.nan, self.influence.standardized("pearson"))

    def _smooth(self, x: Array, y: Array) -> tuple[Array, Array]:
        finite = np.isfinite(x) & np.isfinite(y)
        return guide_smooth(x[finite], y[finite], 0 if self.generalized else 3)

    def residuals(self) -> Panel:
        """Plot 1."""
        y = self.model.residuals_of("pearson" if self.generalized else "response")[self.rows]
        names = self.predicted_label, "Pearson Residuals" if self.generalized else "Residuals"
        smooth = self._smooth(self.predicted, y)
        return Panel("Residuals vs Fitted", *names, self.predicted, y, np.abs(y), smooth, (0, 0))

    def quantiles(self) -> Panel:
        """Plot 2: for a glm, a half-normal plot of the deviance residuals."""
        half = self.generalized
        y = np.abs(self.influence.standardized("deviance")) if half else self.standard
        names = "Theoretical Quantiles", "|Std. Deviance resid.|" if half else self.standard_label
        line = quartile_line(y, half)
        return Panel("Q-Q Residuals", *names, normal_scores(y, half), y, np.abs(y), line=line)

    def spread(self) -> Panel:
        """Plot 3."""
        x, y = self.predicted, np.sqrt(np.abs(self.standard))
        names = self.predicted_label, f"√|{self.standard_label}|"
        return Panel("Scale-Location", *names, x, y, y, self._smooth(x, y))

    def distances(self) -> Panel:
        """Plot 4."""
        y = self.influence.cooks_distance()
        return Panel(
            "Cook's distance", "Obs. number", "Cook's distance", np.arange(1, len(y) + 1), y, y
        )

    def _by_cell(self) -> Panel:
        """Plot 5 of a balanced design, in which the leverages say nothing."""
        levels, x, width = self.model.design.levels, np.zeros(len(self.standard)), 1.0
        for place, (label, own) in enumerate(levels.items()):
            width /= len(own) if place else 1
            codes = codes_of(self.model.frame.values[label])[self.rows]
            x += width * (codes - (len(own) - 1) / 2 * bool(place)) * (0.8 if place else 1)
        first = next(iter(levels))
        groups = tuple(levels[first])
        names = f"Factor level combinations, by {first}", self.standard_label
        y, title = self.standard, "Constant Leverage: Residuals vs Factor Levels"
        return Panel(title, *names, x, y, np.abs(y), self._smooth(x, y), (0, 0), groups=groups)

    def leverage(self) -> Panel:
        """Plot 5, with the contours of Cook's distance at 0.5 and 1."""
        hat, y = self.influence.hat, self.standard
        if np.ptp(hat) < 1e-10 * hat.mean() and self.model.design.levels:
            return self._by_cell()
        x = np.where(hat < 1, hat, np.nan)
        grid = np.linspace(0.001, 1, 200) * min(np.nanmax(x) * 1.05, 1)
        contours = {d: (grid, np.sqrt(d * self.model.rank * (1 - grid) / grid)) for d in (0.5, 1.0)}
        cook, smooth = self.influence.cooks_distance(), self._smooth(x, y)
        names = "Leverage", self.standard_label
        return Panel("Residuals vs Leverage", *names, x, y, cook, smooth, (0, 0), contours)

    def distance_by_leverage(self) -> Panel:
        """Plot 6, with a ray for each size of standardised residual."""
        hat, y = self.influence.hat, self.influence.cooks_distance()
        x = np.where(hat < 1, hat / (1 - hat), np.nan)
        largest = np.nanmax(np.abs(self.standard))
        step = 0.5 if largest < 3 else np.ceil(largest / 6)
        ends = np.linspace(0, np.nanmax(x) * 1.05, 200)
        sizes = np.arange(step, largest + step, step).tolist()
        rays = {size: (ends, size**2 * ends / self.model.rank) for size in sizes}
        names = "Cook's dist vs Leverage", "Leverage h / (1 - h)", "Cook's distance"
        return Panel(*names, x, y, y, self._smooth(x, y), contours=rays)

    @np.errstate(all="ignore")
    def panel(self, number: int) -> Panel:
        """The plot that R gives this number."""
        makers = self.residuals, self.quantiles, self.spread, self.distances, self.leverage
        return (*makers, self.distance_by_leverage)[number - 1]()
