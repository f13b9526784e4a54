"""`multinom`: regression for unordered categories, as the nnet package fits it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.frame import Rows
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.categorical.comparison import compare_fits
from lmfit_r.models.categorical.nominal_model import NominalModel
from lmfit_r.models.categorical.printing import CategoryTables, MultinomSummary, multinom_listing
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.plots.probability_plot import plot_probabilities
from lmfit_r.verbs.tidy import tidy


class Multinom(NominalModel):
    """What `multinom` returns."""

    _fields = (
        "coefficients", "deviance", "fitted_values", "residuals", "lev", "terms", "edf", "call",
        "convergence", "Hessian", "model", "xlevels", "na_action", "AIC",
    )  # fmt: skip

    def summary(  # type: ignore[override]
        self, correlation: bool = False, *, digits: int | None = None, Wald_ratios: bool = False
    ) -> MultinomSummary:
        """The coefficients and their standard errors; with `Wald_ratios`, also their ratios."""
        return MultinomSummary(self, correlation, digits, Wald_ratios)

    @property
    def AIC(self) -> float:  # type: ignore[override]
        """Akaike's criterion, which R keeps as a field of this fit."""
        return self.information_criterion(2)

    def get_coef(self) -> Table | Vector:  # type: ignore[override]
        """The coefficients, with a row for each category but the baseline."""
        return self.coefficients

    def confint(  # type: ignore[override]
        self, parm: Any = None, level: float = 0.95
    ) -> CategoryTables | Table:
        """Wald limits: a table for each category but the baseline."""
        check_level(level)
        columns = self.design.names
        limits = self.estimates.padded(self.confidence_limits(level)).reshape(-1, len(columns), 2)
        tables = [interval_table(columns, part, parm, level) for part in limits]
        if self.is_binomial:
            return tables[0]
        return CategoryTables(dict(zip(self.categories[1:], tables)))

    def _probability_table(self, labels: pd.Index, probabilities: Array) -> Table:
        if self.is_binomial:  # R keeps only the second category's column.
            return table(Labelled(labels, ["[,1]"], probabilities[:, 1:]))
        return super()._probability_table(labels, probabilities)

    def _predicted_probabilities(self, rows: Rows, probabilities: Array) -> Table | Vector:
        if self.is_binomial:
            return vector(*rows.pad(probabilities[:, 1]))
        return super()._predicted_probabilities(rows, probabilities)

    def _response_residuals(self) -> Array:
        counts = self.observed_counts()
        shares = counts / np.where(counts.any(axis=0), counts.sum(axis=0), 1)
        return shares.T - self._probabilities_of(self.matrix, self.total_offset)

    @property
    def residuals(self) -> Table:
        """Each category's observed share of each row used, minus its probability."""
        return self._probability_table(self.frame.rows.labels, self._response_residuals())

    def get_resid(self, type: str | None = None) -> Table:  # type: ignore[override]
        """The residuals, with a row of NA for each incomplete row under `na.exclude`."""
        choose("type", type or "response", ("response",))
        padded, labels = self.frame.rows.pad(self._response_residuals())
        return self._probability_table(labels, padded)

    def tidy(  # type: ignore[override]
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient of each category, with its Wald test."""
        rows = tidy(self, conf_int, conf_level, exponentiate)
        columns, others = list(self.design.names), list(self.categories[1:])
        rows["term"] = columns * len(others)
        rows.insert(0, "y.level", np.repeat(others, len(columns)))
        return rows

    def fit_statistics(self) -> dict[str, float]:
        criterion = self.information_criterion(2)
        return {"edf": self.rank, "deviance": self.deviance, "AIC": criterion, "nobs": self.n}

    anova = compare_fits  # type: ignore[assignment]
    plot = plot_probabilities  # type: ignore[assignment]

    def _listing(self, style: Style) -> Listing:
        return multinom_listing(self, style)


def multinom(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    *,
    Hess: bool | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    env: Mapping[str, Any] | None = None,
) -> Multinom:
    """Fit a multinomial logistic regression, for categories that have no order.

    Args:
        formula: Its response holds the categories, of which the first is the baseline; `relevel`
            picks another. Or it is `cbind()` of a column of counts for each category.
        data, subset, na_action, contrasts, env: As in `lm`.
        weights: The number of cases that each row stands for.
        Hess, trace: Accepted as in R. The standard errors are always available, and the
            iterations are never printed.
        maxit: The most iterations. The default is 100.

    Returns:
        The fit. Its coefficients are log odds of each category against the baseline.

    Example:
        >>> fit = multinom("Sat ~ Cont", data("housing"), weights="Freq")
        >>> print(coef(fit), digits=3)
               (Intercept) ContHigh
        Medium     -0.3866    0.257
        High        0.0411    0.217
    """
    arguments = {
        "weights": weights,
        "subset": subset,
        "na_action": na_action,
        "contrasts": contrasts,
        "Hess": Hess,
        "maxit": maxit,
        "trace": trace,
        "env": env,
    }
    request, scope = new_request("multinom", formula, data, arguments, Caller(multinom))
    return Multinom.from_request(request, scope)
