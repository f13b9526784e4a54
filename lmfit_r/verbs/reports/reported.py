"""The numbers and the names that tables of coefficients share."""

from collections.abc import Collection
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.verbs.robust.given import estimates_with

FIELDS = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")


def profiles(fit: HasEstimates, ci_method: str, vcov: Any) -> bool:
    """Whether the intervals come from the profile likelihood. For least squares, all are by t."""
    wanted = choose("ci_method", str(ci_method).lower(), ("profile", "wald")) == "profile"
    if wanted and vcov is not None:
        raise LmfitError('a profile interval takes no account of `vcov`; use `ci_method="wald"`')
    return wanted and type(fit).confidence_limits is not HasEstimates.confidence_limits


def covariance_name(vcov: Any) -> str:
    """What the standard errors are, if they are not the usual ones."""
    kind = vcov if isinstance(vcov, str) else getattr(vcov, "__name__", "supplied")
    return "" if vcov is None else kind.replace("<lambda>", "supplied")


@np.errstate(over="ignore")
def reported(
    fit: HasEstimates,
    vcov: Any,
    level: float,
    exponentiate: bool,
    profile: bool,
    wanted: Collection[int] | None = None,
) -> Array:
    """The `FIELDS` of each estimated coefficient. Only those `wanted` are profiled."""
    estimates = estimates_with(fit, vcov)
    each = estimates.pointwise()
    tests = each.tests(estimates.kept_names).values
    limits = fit.confidence_limits(level, wanted) if profile else each.limits(level)
    if exponentiate:
        tests[:, 0], limits = np.exp(each.values), np.exp(limits)
        tests[:, 1] *= tests[:, 0]  # The delta method.
    return np.c_[tests, limits]
