"""`intervals`: limits for a `gls` fit's coefficients, and for the parameters of its errors."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri, ndtri

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import require
from lmfit_r.core.estimates import tails
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.correlated.model import GlsModel
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Record

_COLUMNS = ["lower", "est.", "upper"]
_TITLES = {
    "coef": "Coefficients",
    "corStruct": "Correlation structure",
    "varStruct": "Variance function",
    "sigma": "Residual standard error",
}


class GlsIntervals(Record):
    """What `intervals` returns: `coef`, `corStruct`, `varStruct` and `sigma`, where they apply."""

    def __init__(self, parts: dict[str, Table | Vector], level: float) -> None:
        super().__init__(parts)
        self._level = level

    def _listing(self, style: Style) -> Listing:
        listing = [
            Section([f"Approximate {format_number(100 * self._level)}% confidence intervals"])
        ]
        for name, part in self._parts.items():
            section = part._listing(style)[0]
            title = _TITLES[name]
            listing.append(Section(["", f" {title}:"], section.grid, section.foot, title))
        return listing


def _limits_table(names: Sequence[str], limits: Array) -> Table:
    return table(Labelled(names, _COLUMNS, limits))


def _error_intervals(fit: GlsModel, level: float) -> dict[str, Table | Vector]:
    """Normal limits on the parameters' unbounded scales, transformed back."""
    best = fit.best
    if not len(best.parameters):
        # With nothing else estimated, the sum of squares has a chi-squared distribution.
        df = best.likelihood.df
        lower, upper = fit.sigma * np.sqrt(df / chdtri(df, tails(level)))
        return {"sigma": vector(np.array([lower, fit.sigma, upper]), _COLUMNS)}

    estimates = np.append(best.parameters, best.log_sigma)
    margins = ndtri((1 + level) / 2) * np.sqrt(fit.uncertainty.covariance.diagonal())
    limits = np.column_stack([estimates - margins, estimates, estimates + margins])
    parts: dict[str, Table | Vector] = {}
    correlation, variance = fit.correlation, fit.variance
    if correlation is not None and best.likelihood.estimates_correlation:
        correlations = correlation.correlation_at(limits[:1])
        parts["corStruct"] = _limits_table([correlation.parameter_name], correlations)
        limits = limits[1:]
    if variance is not None and variance.is_free.any():
        names = [name for name, is_free in zip(variance.names, variance.is_free) if is_free]
        parts["varStruct"] = _limits_table(names, variance.as_shown(limits[:-1]))
    parts["sigma"] = vector(np.exp(limits[-1]), _COLUMNS)
    return parts


@np.errstate(over="ignore")
def intervals(object: GlsModel, level: float = 0.95, which: str = "all") -> GlsIntervals:
    """Confidence intervals for all the parameters of a fit from `gls`.

    Args:
        object: A fit from `gls`.
        level: The confidence level.
        which: "all", "coef" for the coefficients, or "var-cov" for the errors' parameters.

    Returns:
        The limits, in the fields `coef`, `corStruct`, `varStruct` and `sigma`. The coefficients'
        are by t, whereas those of `confint` are by the normal distribution, as in R.

    Example:
        >>> intervals(gls("dist ~ speed", data("cars")), which="coef").coef
                         lower       est.     upper
        (Intercept) -31.167850 -17.579095 -3.990340
        speed         3.096964   3.932409  4.767853
    """
    fit = require(object, GlsModel, "intervals")
    check_level(level)
    which = choose("which", which, ("all", "var-cov", "coef"))
    parts: dict[str, Table | Vector] = {}
    if which != "var-cov":
        lower, upper = fit.confidence_limits(level).T
        limits = np.column_stack([lower, fit.estimates.values, upper])
        parts["coef"] = _limits_table(fit.design.names, limits)
    if which != "coef":
        parts |= _error_intervals(fit, level)
    return GlsIntervals(parts, level)
