"""The errors' relative standard deviations, for `varIdent`, `varPower` and fixed weights.

All three have one form: the log of a row's standard deviation is its stratum's coefficient times
a multiplier. That is 1 for `varIdent`, and otherwise the log of the covariate's size.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.design.frame import Frame
from lmfit_r.language.deparse import deparse
from lmfit_r.models.correlated.correlations import numeric_covariate
from lmfit_r.models.correlated.structures import VarianceStructure
from lmfit_r.values.crossing import cross_occurring
from lmfit_r.values.vectors import as_factor


@dataclass(frozen=True, eq=False)
class VarianceFunction:
    """A variance structure on the rows of a fit. Its parameters are the free coefficients."""

    structure: VarianceStructure
    names: list[str]  # Of the strata.
    strata: Array  # Of the rows.
    multipliers: Array
    given: Array  # Each stratum's fixed coefficient, or its starting value.
    is_free: Array

    @property
    def is_by_ratio(self) -> bool:
        """Whether the coefficients are the logs of ratios, and not powers."""
        return self.structure.function == "varIdent"

    @property
    def title(self) -> str:
        """R's words for it."""
        if self.is_by_ratio:
            return "Different standard deviations per stratum"
        if self.structure.function == "varFixed":
            return "fixed weights"
        if self.structure.form.groups:
            return "Power of variance covariate, different strata"
        return "Power of variance covariate"

    def coefficients(self, parameters: Array) -> Array:
        """The coefficient of every stratum."""
        coefficients = self.given.copy()
        coefficients[self.is_free] = parameters
        return coefficients

    def as_shown(self, coefficients: Array) -> Array:
        """Coefficients as R shows them: ratios or powers."""
        return np.exp(coefficients) if self.is_by_ratio else coefficients

    def log_std_devs(self, parameters: Array) -> Array:
        """The log of each row's relative standard deviation."""
        return self.coefficients(parameters)[self.strata] * self.multipliers

    def gradient(self, by_log_std_dev: Array) -> Array:
        """A function's slopes in the parameters, from its slopes in `log_std_devs`."""
        sums = np.bincount(self.strata, by_log_std_dev * self.multipliers, len(self.names))
        return sums[self.is_free]

    def start(self, residuals: Array) -> Array:
        """Parameters from which to start the search."""
        if self.structure.value or not self.is_by_ratio:
            return self.given[self.is_free]
        mean_squares = np.bincount(self.strata, residuals**2) / np.bincount(self.strata)
        # A stratum that is fitted exactly must not start at a variance of zero.
        log_std_devs = np.log(mean_squares + mean_squares.mean() / 100) / 2
        return (log_std_devs - log_std_devs[0])[self.is_free]

    def with_fitted_values(self, fitted: Array) -> "VarianceFunction":
        """The same function, with the fitted values as its covariate."""
        if np.abs(fitted).min() <= 1e-14 * np.abs(fitted).max():
            raise DataError("a fitted value is zero, so the variance can't be a power of it")
        return replace(self, multipliers=np.log(np.abs(fitted)))

    def take(self, rows: Array) -> "VarianceFunction":
        """The same function on the rows in another order."""
        return replace(self, strata=self.strata[rows], multipliers=self.multipliers[rows])


def _by_stratum(given: float | dict[str, float] | None, names: list[str]) -> dict[str, float]:
    """The numbers of `value` or `fixed` under their strata. One number is for every stratum."""
    if given is None:
        return {}
    if not isinstance(given, dict):
        return dict.fromkeys(names, given)
    unknown = [name for name in given if name not in names]
    if unknown:
        raise DataError(f"the variances have no stratum {listed(unknown)}, only {listed(names)}")
    return given


def _strata(structure: VarianceStructure, frame: Frame, groups: Array) -> tuple[list[str], Array]:
    """The names of the strata, and each row's.

    As in nlme, they are in the order in which they appear once the rows are sorted by the
    correlation's `groups`, and any that the structure names come last.
    """
    factors = [as_factor(frame.values[deparse(node)]) for node in structure.form.groups]
    if not factors:
        return ["power"], np.zeros(frame.count, np.intp)
    crossed = cross_occurring(factors, "*")
    codes = pd.unique(crossed.codes[np.argsort(groups, kind="stable")])
    what = f"`{structure}` has {len(codes):,} strata"
    limits.check(len(codes), limits.VARIANCE_PARAMETERS, what, "Is that an ID column?")
    code_of = {crossed.levels[code]: code for code in codes.tolist()}
    names = list(code_of)
    named = _by_stratum(structure.value, names) | _by_stratum(structure.fixed, names)
    names = [name for name in names if name not in named] + list(named)
    places = np.zeros(len(crossed.levels), np.intp)
    places[[code_of[name] for name in names]] = np.arange(len(names))
    return names, places[crossed.codes]


def _multipliers(structure: VarianceStructure, frame: Frame) -> Array:
    """Each row's multiplier. Those of fitted values are zero until there is a fit."""
    form = structure.form
    if structure.function == "varIdent" or form.covariate is None:
        return np.ones(frame.count)
    if form.uses_fitted_values:
        return np.zeros(frame.count)
    label = deparse(form.covariate)
    covariate = numeric_covariate(frame, label, "the variance covariate")
    if not covariate.all():
        raise DataError(
            f"`{label}` is zero in {frame.rows.name(covariate == 0)}, so the variance can't be "
            "a power of it"
        )
    return np.log(np.abs(covariate))


def variance_function_on(
    structure: VarianceStructure, frame: Frame, groups: Array
) -> VarianceFunction | None:
    """A structure on the rows of a frame; None for `varIdent` with only one stratum."""
    names, strata = _strata(structure, frame, groups)
    fixed = _by_stratum(structure.fixed, names)
    given = _by_stratum(structure.value, names) | fixed
    is_free = np.array([name not in fixed for name in names])
    if structure.function != "varIdent":
        coefficients = np.array([given.get(name, 0.0) for name in names])
    elif len(names) == 1:
        return None
    elif names[0] in given:
        raise DataError("leave one stratum out of `value` and `fixed`, for the others to multiply")
    else:
        coefficients = np.log([given.get(name, 1.0) for name in names])
        is_free[0] = False
    multipliers = _multipliers(structure, frame)
    return VarianceFunction(structure, names, strata, multipliers, coefficients, is_free)
