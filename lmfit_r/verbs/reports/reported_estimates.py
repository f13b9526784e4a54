"""The numbers and the names that all tables of coefficients share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.abilities import HasDesign, HasEstimates
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.foreign_fits import ForeignFit
from lmfit_r.solver.matrix import from_dense
from lmfit_r.verbs.explanations.separation import separated_places
from lmfit_r.verbs.robust.given import describe_covariance, estimates_with


class Flaw(Enum):
    """Why a coefficient has no standard error, interval or test that is worth showing."""

    ALIASED = "aliased"  # Its column was left out, and R shows NA.
    NOT_ESTIMABLE = "not estimable"  # It was kept, but takes up the effect of an aliased column.
    SEPARATED = "separated"


_FLAW_NOTES = {
    Flaw.NOT_ESTIMABLE: (
        "† Not estimable: it is confounded with other terms, so its value depends on which "
        "aliased column was left out."
    ),
    Flaw.SEPARATED: "‡ No finite estimate (NE), because the data show separation.",
}


@dataclass(frozen=True)
class Coefficient:
    """One estimate, as a table shows it."""

    estimate: float
    std_error: float
    statistic: float
    p_value: float
    conf_low: float
    conf_high: float
    flaw: Flaw | None = None

    def marked(self, estimate_text: str) -> str:
        """The one cell that a flawed coefficient gets."""
        if self.flaw is Flaw.NOT_ESTIMABLE:
            return f"{estimate_text}†"
        if self.flaw is Flaw.SEPARATED:
            return "NE‡"
        return "NA"


def flaw_notes(shown: Iterable[Coefficient]) -> list[str]:
    """The notes that explain the marks on the coefficients that a table shows."""
    flaws = {coefficient.flaw for coefficient in shown}
    return [note for flaw, note in _FLAW_NOTES.items() if flaw in flaws]


def uses_profile(fit: HasEstimates, ci_method: str, vcov: Any) -> bool:
    """Whether the intervals come from the profile likelihood. For least squares, all are by t."""
    wanted = choose("ci_method", str(ci_method).lower(), ("profile", "wald")) == "profile"
    if wanted and vcov is not None:
        raise LmfitError('a profile interval takes no account of `vcov`; use `ci_method="wald"`')
    return wanted and fit.has_profile_limits


def covariance_name(fit: HasEstimates, vcov: Any) -> str:
    """What the standard errors are, if they are not the usual ones."""
    if vcov is None:
        return fit.covariance_name if isinstance(fit, ForeignFit) else ""
    return describe_covariance(vcov)


def _not_estimable(fit: HasEstimates) -> Array:
    """The places of the estimates that would change if another aliased column were left out."""
    if not isinstance(fit, HasDesign) or fit.estimates.null_space is None:
        return np.array([], dtype=int)
    # The null space of a model of categories covers all its estimates, in all its equations.
    of_design = fit.estimates if isinstance(fit, HasCategories) else fit.design_estimates
    flawed = np.flatnonzero(of_design.not_estimable(from_dense(np.eye(len(of_design.names)))))
    if list(of_design.names) == list(fit.estimates.names):
        return flawed
    return np.flatnonzero(np.isin(fit.estimates.names, np.take(of_design.names, flawed)))


def find_flaws(fit: HasEstimates) -> dict[int, Flaw]:
    """The flawed estimates, by their places in `estimates.names`."""
    aliased = set(range(len(fit.estimates.names))).difference(fit.estimates.kept.tolist())
    flaws = dict.fromkeys(_not_estimable(fit).tolist(), Flaw.NOT_ESTIMABLE)
    flaws |= dict.fromkeys(separated_places(fit).tolist(), Flaw.SEPARATED)
    return flaws | dict.fromkeys(sorted(aliased), Flaw.ALIASED)


@np.errstate(over="ignore", invalid="ignore")
def report_coefficients(
    fit: HasEstimates,
    vcov: Any,
    level: float,
    exponentiate: bool,
    profile: bool,
    wanted: Collection[int] | None = None,
) -> list[Coefficient]:
    """A coefficient for each of `estimates.names`. Only the places `wanted` are profiled."""
    estimates = estimates_with(fit, vcov)
    pointwise = estimates.pointwise()
    flaws = find_flaws(fit)
    # The columns are the estimate, its standard error, the statistic and the p-value.
    tests = pointwise.tests(estimates.kept_names).values
    if profile:
        places = range(len(estimates.names)) if wanted is None else wanted
        limits = fit.confidence_limits(level, [place for place in places if place not in flaws])
    else:
        limits = pointwise.limits(level)
    if exponentiate:
        tests[:, 0] = np.exp(pointwise.values)
        tests[:, 1] *= tests[:, 0]  # The delta method.
        limits = np.exp(limits)
    rows = estimates.padded(np.column_stack([tests, limits])).tolist()
    return [
        Coefficient(estimate, std_error, statistic, p_value, low, high, flaws.get(place))
        for place, (estimate, std_error, statistic, p_value, low, high) in enumerate(rows)
    ]
