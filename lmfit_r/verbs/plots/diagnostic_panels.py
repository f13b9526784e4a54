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

# The intercept and slope of the line that residuals scatter about.
ZERO_LINE = (0.0, 0.0)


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
    """The six diagnostic panels of one fit. They share its leverages and residuals."""

    def __init__(self, model: HasIndependentRows) -> None:
        self.model = model
        self.influence = Influence(model)
        self.generalized = self.influence.generalized
        self.rows = self.influence.rows
        self.labels: pd.Index = model.frame.rows.labels[self.rows]
        self.predicted = model.eta[self.rows]
        if self.generalized:
            self.predicted_label = "Predicted values"
            self.standardized_label = "Std. Pearson resid."
        else:
            self.predicted_label = "Fitted values"
            self.standardized_label = "Standardized residuals"

    @np.errstate(all="ignore")
    def panel(self, number: int) -> Panel:
        """The plot that R gives this number."""
        makers = {
            1: self.residuals_against_fitted,
            2: self.normal_quantiles,
            3: self.scale_location,
            4: self.cooks_distances,
            5: self.residuals_against_leverage,
            6: self.distances_against_leverage,
        }
        return makers[number]()

    @cached_property
    def standardized(self) -> Array:
        """Standardised (Pearson) residuals, NaN where the leverage is one."""
        fitted_exactly = self.influence.hat == 1
        if fitted_exactly.any():
            warn(f"not plotting {np.count_nonzero(fitted_exactly):,} rows with leverage one")
        return np.where(fitted_exactly, np.nan, self.influence.standardized("pearson"))

    def _smooth(self, x: Array, y: Array) -> tuple[Array, Array]:
        """A lowess guide through the finite points.

        A glm's residuals are skewed by nature, so its smooth does not resist outliers.
        """
        finite = np.isfinite(x) & np.isfinite(y)
        robust_steps = 0 if self.generalized else 3
        return guide_smooth(x[finite], y[finite], robust_steps)

    def residuals_against_fitted(self) -> Panel:
        """Plot 1, which shows a bend in the mean."""
        if self.generalized:
            kind, y_label = "pearson", "Pearson Residuals"
        else:
            kind, y_label = "response", "Residuals"
        residuals = self.model.residuals_of(kind)[self.rows]
        return Panel(
            title="Residuals vs Fitted",
            x_label=self.predicted_label,
            y_label=y_label,
            x=self.predicted,
            y=residuals,
            extremity=np.abs(residuals),
            smooth=self._smooth(self.predicted, residuals),
            line=ZERO_LINE,
        )

    def normal_quantiles(self) -> Panel:
        """Plot 2, a Q-Q plot. For a glm it is a half-normal plot of the deviance residuals."""
        half_normal = self.generalized
        if half_normal:
            residuals = np.abs(self.influence.standardized("deviance"))
            y_label = "|Std. Deviance resid.|"
        else:
            residuals = self.standardized
            y_label = self.standardized_label
        return Panel(
            title="Q-Q Residuals",
            x_label="Theoretical Quantiles",
            y_label=y_label,
            x=normal_scores(residuals, half_normal),
            y=residuals,
            extremity=np.abs(residuals),
            line=quartile_line(residuals, half_normal),
        )

    def scale_location(self) -> Panel:
        """Plot 3, which shows a variance that changes with the mean."""
        spread = np.sqrt(np.abs(self.standardized))
        return Panel(
            title="Scale-Location",
            x_label=self.predicted_label,
            y_label=f"√|{self.standardized_label}|",
            x=self.predicted,
            y=spread,
            extremity=spread,
            smooth=self._smooth(self.predicted, spread),
        )

    def cooks_distances(self) -> Panel:
        """Plot 4, with a bar for each row."""
        distances = self.influence.cooks_distance()
        return Panel(
            title="Cook's distance",
            x_label="Obs. number",
            y_label="Cook's distance",
            x=np.arange(1, len(distances) + 1),
            y=distances,
            extremity=distances,
        )

    def residuals_against_leverage(self) -> Panel:
        """Plot 5, with the contours of Cook's distance at 0.5 and 1."""
        hat = self.influence.hat
        if np.ptp(hat) < 1e-10 * hat.mean() and self.model.design.levels:
            return self._residuals_by_cell()
        leverages = np.where(hat < 1, hat, np.nan)
        grid = np.linspace(0.001, 1, 200) * min(np.nanmax(leverages) * 1.05, 1)
        contours = {
            distance: (grid, np.sqrt(distance * self.model.rank * (1 - grid) / grid))
            for distance in (0.5, 1.0)
        }
        return Panel(
            title="Residuals vs Leverage",
            x_label="Leverage",
            y_label=self.standardized_label,
            x=leverages,
            y=self.standardized,
            extremity=self.influence.cooks_distance(),
            smooth=self._smooth(leverages, self.standardized),
            line=ZERO_LINE,
            contours=contours,
        )

    def _residuals_by_cell(self) -> Panel:
        """Plot 5 of a balanced design, in which the leverages say nothing."""
        first_factor, first_levels = next(iter(self.model.design.levels.items()))
        positions = self._cell_positions()
        return Panel(
            title="Constant Leverage: Residuals vs Factor Levels",
            x_label=f"Factor level combinations, by {first_factor}",
            y_label=self.standardized_label,
            x=positions,
            y=self.standardized,
            extremity=np.abs(self.standardized),
            smooth=self._smooth(positions, self.standardized),
            line=ZERO_LINE,
            groups=tuple(first_levels),
        )

    def _cell_positions(self) -> Array:
        """Where each row's cell lies along the x axis.

        The first factor's levels stand at 0, 1, 2... Each later factor spreads its levels over
        the room that one level of the factor before it has.
        """
        values = self.model.frame.values
        (first_factor, _), *later_factors = self.model.design.levels.items()
        positions = codes_of(values[first_factor])[self.rows].astype(float)
        room = 0.8
        for factor, levels in later_factors:
            room /= len(levels)
            centred_codes = codes_of(values[factor])[self.rows] - (len(levels) - 1) / 2
            positions += room * centred_codes
        return positions

    def distances_against_leverage(self) -> Panel:
        """Plot 6, with a ray for each size of standardised residual."""
        hat = self.influence.hat
        distances = self.influence.cooks_distance()
        leverage_ratios = np.where(hat < 1, hat / (1 - hat), np.nan)
        largest = np.nanmax(np.abs(self.standardized))
        step = 0.5 if largest < 3 else np.ceil(largest / 6)
        sizes = np.arange(step, largest + step, step).tolist()
        grid = np.linspace(0, np.nanmax(leverage_ratios) * 1.05, 200)
        return Panel(
            title="Cook's dist vs Leverage",
            x_label="Leverage h / (1 - h)",
            y_label="Cook's distance",
            x=leverage_ratios,
            y=distances,
            extremity=distances,
            smooth=self._smooth(leverage_ratios, distances),
            contours={size: (grid, size**2 * grid / self.model.rank) for size in sizes},
        )
