"""What the fits of `nls` and `loess` share: predictions along the curve, and a residual plot."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasCall
from lmfit_r.core.curves import HasCurve
from lmfit_r.core.estimates import Pointwise
from lmfit_r.design.replay import variables_from_table
from lmfit_r.design.request import Request
from lmfit_r.models.fit import Fit
from lmfit_r.results.pandas_types import table, vector
from lmfit_r.values.dask_rows import PartitionedTable, needs_rows
from lmfit_r.verbs.plots.standardized_residuals import plot_residuals
from lmfit_r.verbs.prediction import INTERVALS, Prediction


def check_curve_request(request: Request) -> None:
    """Refuse what `update` allows for any model, but a curve has no use for."""
    if isinstance(request.data, PartitionedTable):
        needs_rows()
    for name in ("offset", "contrasts"):
        if name in request.arguments:
            raise LmfitError(f"`{request.function}` has no argument `{name}`")


class FittedCurve(Fit, HasCurve, HasCall):
    """A fit whose mean is a curve."""

    names_new_rows: ClassVar[bool]  # Whether R prints the row labels of predictions for new data.

    def predict(  # type: ignore[override]
        self,
        newdata: Any = None,
        se_fit: bool = False,
        *,
        interval: str = "none",
        level: float = 0.95,
        type: str | None = None,
    ) -> Any:
        """The curve at new data or at the fitted rows, with standard errors or limits if wanted."""
        interval = choose("interval", interval, INTERVALS)
        choose("type", type or "response", ["response"])
        check_level(level)
        values, rows = self.frame.values, self.frame.rows
        if newdata is not None:
            values, rows = variables_from_table(self.frame, self.predictors, newdata)
        named = self.names_new_rows and newdata is not None
        count = len(rows.labels)
        if not se_fit and interval == "none":
            means = self.mu if newdata is None else self.means_at(values, count)
            return vector(*rows.pad(means), named)

        curve = self.pointwise_at(values, count)
        fit: Any = vector(*rows.pad(curve.values), named)
        if interval != "none":
            limits = self._limits(curve, interval, level, is_new=newdata is not None)
            numbers, labels = rows.pad(np.column_stack([curve.values, limits]))
            fit = table(Labelled(labels, ["fit", "lwr", "upr"], numbers))
        if not se_fit:
            return fit
        return Prediction(
            {
                "fit": fit,
                "se.fit": vector(*rows.pad(curve.std_errors), named),
                "residual.scale": float(np.sqrt(self.dispersion)),
                "df": curve.df,
            }
        )

    @np.errstate(divide="ignore")
    def _limits(self, curve: Pointwise, interval: str, level: float, is_new: bool) -> Array:
        """The limits for the mean, or for one more response."""
        if interval == "confidence":
            return curve.limits(level)
        variance: Array | float = self.dispersion
        if self.case_weights is not None and is_new:
            warn("assuming constant prediction variance even though the fit is weighted")
        elif self.case_weights is not None:
            variance = self.dispersion / self.case_weights
        return replace(curve, std_errors=np.sqrt(curve.std_errors**2 + variance)).limits(level)

    plot = plot_residuals  # type: ignore[assignment]
