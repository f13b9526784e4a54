"""`gls`: a linear model with correlated or unequally variable errors, as nlme fits it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lmfit_r.base.errors import ArgumentError
from lmfit_r.core.abilities import HasLikelihood, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.correlated import anova_tables, parameter_intervals
from lmfit_r.models.correlated.model import GlsModel
from lmfit_r.models.correlated.printing import GlsSummary, fit_listing
from lmfit_r.models.correlated.structures import (
    CorrelationStructure,
    VarianceStructure,
    variance_structure,
)
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.verbs.intervals import confint, confint_default
from lmfit_r.verbs.plots.standardized_residuals import draw_residuals

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Gls(GlsModel):
    """What `gls` returns."""

    intervals = parameter_intervals.intervals

    def summary(self, *, vcov: Any = None) -> GlsSummary:  # type: ignore[override]
        """The criteria, the errors' structure and the coefficient table."""
        return GlsSummary(self, vcov)

    def confint(self, parm: Any = None, level: float = 0.95, *, vcov: Any = None) -> Table:
        """As in R, these limits are by the normal distribution. `intervals` has those by t."""
        if vcov is None:
            return confint_default(self, parm, level)
        return confint(self, parm, level, vcov=vcov)

    def anova(  # type: ignore[override]
        self,
        *others: HasLikelihood,
        test: bool | None = True,
        type: str = "sequential",
        Terms: str | Sequence[str] | None = None,
        dispersion: None = None,
    ) -> AnovaTable:
        """F tests of the terms, "sequential" or "marginal"; or likelihood-ratio tests of fits."""
        if dispersion is not None or isinstance(test, str):
            raise ArgumentError("the `anova` of a gls takes no `dispersion`, and no name of a test")
        if not others and Terms is not None:
            return anova_tables.joint_table(self, Terms)
        if not others:
            return anova_tables.term_table(self, type)
        if Terms is not None or type != "sequential":
            raise ArgumentError("`type` and `Terms` are for the `anova` of one fit")
        fits = [require(fit, HasLikelihood, "anova") for fit in (self, *others)]
        caller = Caller(Gls.anova)
        numbered = [f"MODEL{place + 1}" for place in range(len(fits))]
        names = [deparse(caller.words(at, fit, numbered[at])) for at, fit in enumerate(fits)]
        if len(set(names)) < len(names):
            names = numbered
        return anova_tables.comparison_table(fits, names, test is not False)

    def plot(self, *, ax: Any = None, **style: Any) -> "Axes":  # type: ignore[override]
        """The standardised residuals against the fitted values."""
        return draw_residuals(self.mu, self.residuals_of("pearson"), ax, style)

    def _listing(self, style: Style) -> Listing:
        return fit_listing(self, style)


def gls(
    model: str,
    data: Any = None,
    correlation: CorrelationStructure | None = None,
    weights: VarianceStructure | str | None = None,
    subset: Any = None,
    method: str | None = None,
    na_action: str | None = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Gls:
    """Fit a linear model whose errors are correlated, or differ in variance.

    Args:
        model: The formula, as in `lm`.
        data, subset, na_action, contrasts, env: As in `lm`.
        correlation: `corAR1(...)` or `corCompSymm(...)`.
        weights: `varIdent(...)`, `varPower(...)` or `varFixed("~ v")`, which may be just "~ v".
        method: "REML" (the default), or "ML", which is needed to compare fits with other terms.

    Returns:
        The fit.

    Example:
        >>> series = corAR1(form="~ Year")
        >>> round(coef(gls("Employed ~ GNP + Population", data("longley"), series)), 3)
        (Intercept)         GNP  Population
            101.858       0.072      -0.549
    """
    variance_structure(weights)  # A vector of weights is refused before it is taken for lm's.
    arguments = {
        "correlation": correlation,
        "weights": weights,
        "subset": subset,
        "method": method,
        "na_action": na_action,
        "contrasts": contrasts,
        "env": env,
    }
    return Gls.from_request(*new_request("gls", model, data, arguments, Caller(gls)))
