"""`nls`: a curve fitted by nonlinear least squares."""

from collections.abc import Mapping
from typing import Any

from lmfit_r.base.arguments import check_level, chosen_places
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.control import Control
from lmfit_r.core.estimates import tails
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.nonlinear.comparison import compare_curves
from lmfit_r.models.nonlinear.model import NonlinearModel
from lmfit_r.models.nonlinear.printing import NlsSummary, fit_listing
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table, Vector, table, vector


class Nls(NonlinearModel):
    """What `nls` returns."""

    def confint(self, parm: Any = None, level: float = 0.95) -> Table | Vector:  # type: ignore[override]
        """Profile intervals. As in R, those of one parameter are a vector."""
        check_level(level)
        names = self.parameters.names
        places = chosen_places(parm, names, "parameter")
        limits = self.confidence_limits(level, places)[places]
        # For a curve R writes these headings with one decimal at most, and without a space.
        headings = [f"{format_number(round(100 * tail, 1))}%" for tail in tails(level).tolist()]
        if len(places) == 1:
            return vector(limits[0], headings)
        return table(Labelled([names[place] for place in places], headings, limits))

    def summary(self, correlation: bool = False) -> NlsSummary:  # type: ignore[override]
        """The table of parameters, and the residual standard error."""
        return NlsSummary(self, correlation)

    def anova(self, *others: Any, test: Any = None, dispersion: None = None) -> AnovaTable:  # type: ignore[override]
        """F tests between curves, or between a curve and a linear model."""
        return compare_curves([self, *others], test, dispersion)

    def _listing(self, style: Style) -> Listing:
        return fit_listing(self, style)


def nls(
    formula: str,
    data: Any = None,
    start: Any = None,
    control: Mapping[str, Any] | None = None,
    algorithm: str | None = None,
    trace: bool = False,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    *,
    lower: Any = None,
    upper: Any = None,
    env: Mapping[str, Any] | None = None,
) -> Nls:
    """Fit a curve by nonlinear least squares.

    Args:
        formula: The response and the curve, in R's arithmetic: `"y ~ a * exp(b * x)"`. A parameter
            may be indexed by a factor, as in `a[group]`. These curves need no `start`:
            `SSmicmen(x, Vm, K)`, `SSasymp(x, Asym, R0, lrc)`, `SSasympOrig(x, Asym, lrc)`,
            `SSasympOff(x, Asym, lrc, c0)`, `SSbiexp(x, A1, lrc1, A2, lrc2)`,
            `SSlogis(x, Asym, xmid, scal)`, `SSfpl(x, A, B, xmid, scal)`,
            `SSgompertz(x, Asym, b2, b3)` and `SSweibull(x, Asym, Drop, lrc, pwr)`.
        data, subset, weights, na_action, env: As in `lm`.
        start: A dict of starting values, or a fit's `coef`. An indexed parameter takes a list in
            the order of the levels, or a dict or a Series by level.
        control: A dict. "maxiter" is the most iterations of each search (50). With "warnOnly", a
            fit that hasn't converged is returned with a warning, instead of being refused.
        algorithm: "default", or "port", which R requires for bounds.
        trace: Ignored, since our steps are not R's.
        lower, upper: Bounds on the parameters: a dict by name, or a list in the order of `start`.

    Returns:
        The fit.

    Example:
        >>> fit = nls("rate ~ Vm * conc / (K + conc)", data("Puromycin"), {"Vm": 200, "K": 0.05})
        >>> coef(fit).round(2)
            Vm      K
        190.81   0.06
    """
    arguments = {
        "start": start,
        "control": control,
        "algorithm": algorithm,
        "subset": subset,
        "weights": weights,
        "na_action": na_action,
        "lower": lower,
        "upper": upper,
        "env": env,
    }
    request, scope = new_request("nls", formula, data, arguments, Caller(nls), "expression")
    return Nls.from_request(request, scope)


def nls_control(
    maxiter: int | None = None,
    tol: float | None = None,
    minFactor: float | None = None,
    *,
    warnOnly: bool | None = None,
    scaleOffset: float | None = None,
) -> Control:
    """The `control` of `nls`, as R writes it. A dict does as well.

    Args:
        maxiter, warnOnly: As in `nls`.
        tol: The relative offset at which the search stops. Ours is 1e-8, and R's is 1e-5.
        minFactor, scaleOffset: They decide when R's search gives up, and don't affect ours.

    Returns:
        The settings.

    Example:
        >>> nls_control(maxiter=200)
        nls.control(maxiter = 200)
    """
    return Control(
        "nls.control",
        maxiter=maxiter,
        tol=tol,
        minFactor=minFactor,
        warnOnly=warnOnly,
        scaleOffset=scaleOffset,
    )
