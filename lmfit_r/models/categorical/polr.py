"""`polr`: regression for ordered categories, as the MASS package fits it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, chosen_places
from lmfit_r.base.numbers import NA
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.categorical.comparison import compare_fits
from lmfit_r.models.categorical.ordinal_model import OrdinalModel
from lmfit_r.models.categorical.printing import PolrSummary, polr_listing
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.pandas_types import Table, Vector, vector
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.plots.probability_plot import plot_probabilities
from lmfit_r.verbs.tidy import tidy_coefficients


class Polr(OrdinalModel):
    """What `polr` returns."""

    _fields = (
        "coefficients", "zeta", "deviance", "fitted_values", "lev", "terms", "df_residual", "edf",
        "n", "call", "method", "convergence", "lp", "Hessian", "model", "xlevels", "na_action",
    )  # fmt: skip

    def summary(self, correlation: bool = False, *, digits: int | None = None) -> PolrSummary:  # type: ignore[override]
        """The tables of the slopes and the cut points."""
        return PolrSummary(self, correlation, digits)

    def get_coef(self, complete: bool | None = None) -> Vector:  # type: ignore[override]
        """The slopes; if `complete`, with an NA for each aliased one."""
        if not complete:
            return self.coefficients
        slopes = self.design.names[1:]
        return vector(self.estimates.padded(self.estimates.values)[: len(slopes)], slopes)

    def confint(  # type: ignore[override]
        self, parm: Any = None, level: float = 0.95
    ) -> Table | Vector:
        """Profile-likelihood limits of the slopes. As in R, those of a lone slope are a vector."""
        check_level(level)
        names = self.estimates.kept_names[: self.slope_count]
        wanted = self.estimates.kept[chosen_places(parm, names)]
        limits = interval_table(names, self.confidence_limits(level, wanted), parm, level)
        if len(limits) == 1:
            return vector(limits.to_numpy()[0], limits.columns)
        return limits

    def tidy(  # type: ignore[override]
        self,
        conf_int: bool = False,
        conf_level: float = 0.95,
        exponentiate: bool = False,
        *,
        p_values: bool = False,
    ) -> pd.DataFrame:
        """A row for each slope and cut point. As in broom, only slopes get limits and p-values."""
        check_level(conf_level, "conf_level")
        names = self.estimates.kept_names
        tests = self.estimates.pointwise().tests(names).values[:, :3]
        limits = None
        if conf_int:
            limits = self.confidence_limits(conf_level)
            limits[self.slope_count :] = NA
        rows = tidy_coefficients(names, tests, limits, exponentiate)
        if p_values:
            rows["p.value"] = self._likelihood_ratio_p_values()
        rows["coef.type"] = np.where(rows.index < self.slope_count, "coefficient", "scale")
        return rows

    def _likelihood_ratio_p_values(self) -> list[float]:
        """For each estimate that is a slope, the test of the model without its column."""
        kept = self.decomposition.kept
        rises = [self.submodel(kept[kept != column])[0] - self.deviance for column in kept[1:]]
        return [*chisq_tail(np.maximum(rises, 0), 1), *(NA for _ in self.cut_points)]

    def fit_statistics(self) -> dict[str, float]:
        return {"edf": self.rank, **super().fit_statistics()}

    anova = compare_fits  # type: ignore[assignment]
    plot = plot_probabilities  # type: ignore[assignment]

    def _listing(self, style: Style) -> Listing:
        return polr_listing(self, style)


def polr(
    formula: str,
    data: Any = None,
    weights: Any = None,
    start: Any = None,
    *,
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    Hess: bool | None = None,
    method: str | None = None,
    maxit: int | None = None,
    env: Mapping[str, Any] | None = None,
) -> Polr:
    """Fit a regression for ordered categories: by default, the proportional-odds model.

    Args:
        formula: Its response is a factor with three or more levels, from lowest to highest. It may
            have an `offset()`.
        data, subset, na_action, contrasts, env: As in `lm`.
        weights: The number of cases that each row stands for.
        start: The coefficients and then the cut points from which to start. It is never needed.
        Hess: Accepted as in R. The standard errors are always available.
        method: "logistic" (the default), "probit", "loglog", "cloglog" or "cauchit".
        maxit: The most iterations. The default is 100.

    Returns:
        The fit. A positive coefficient favours the higher categories. The cut points are `zeta`.

    Example:
        >>> fit = polr("Sat ~ Infl", data("housing"), weights="Freq")
        >>> print(np.exp(coef(fit)), digits=3)
        InflMedium   InflHigh
              1.76       3.49
    """
    arguments = {
        "weights": weights,
        "start": start,
        "subset": subset,
        "na_action": na_action,
        "contrasts": contrasts,
        "Hess": Hess,
        "method": method,
        "maxit": maxit,
        "env": env,
    }
    return Polr.from_request(*new_request("polr", formula, data, arguments, Caller(polr)))
