"""P-values and critical values for a family of estimates, by the emmeans package's methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.base.numbers import format_number
from lmfit_r.classical.adjustment import METHODS, adjust_p_values
from lmfit_r.probability import studentized_range
from lmfit_r.probability.largest_t import LargestT
from lmfit_r.probability.tails import f_tail, t_quantile, t_tail

ADJUSTMENTS = ("tukey", "dunnettx", "sidak", "scheffe", "mvt", *METHODS)
CROSS_ADJUSTMENTS = ("sidak", *METHODS)  # These need nothing but the p-values.


def adjustment_named(name: object) -> str:
    """The method that a name or its start stands for, whatever its case."""
    if isinstance(name, str) and name not in ADJUSTMENTS:
        name = name.upper() if name.upper() in ("BH", "BY") else name.lower()
    return choose("adjust", name, ADJUSTMENTS)


def adjust_across_groups(p_values: Array, method: str) -> Array:
    """A matrix of p-values with a row for each group, adjusted again within each column."""
    adjusted = p_values.copy()
    for column in adjusted.T:
        known = ~np.isnan(column)
        if method == "sidak":
            # For this method alone, emmeans counts the tests that can't be estimated too.
            column[known] = 1 - (1 - column[known]) ** len(column)
        elif known.any():
            column[known] = adjust_p_values(column[known], method)
    return adjusted


def suitable_adjustment(method: str, all_pairs: bool, side: int) -> str:
    """The method that was asked for, or, as in emmeans, Sidak's where that doesn't apply."""
    if method == "tukey" and not all_pairs:
        reason = "is only appropriate for one set of pairwise comparisons"
    elif side and method in ("tukey", "scheffe", "dunnettx"):
        reason = "is not appropriate for one-sided inferences"
    else:
        return method
    warn(f'adjust="{method}" was changed to "sidak", because "{method}" {reason}')
    return "sidak"


@dataclass(frozen=True, eq=False)
class TestFamily:
    """Estimates that are tested together. `side` is -1, 0 or 1: left, both or right."""

    method: str
    rows: Array  # Of the model matrix, with those that can't be estimated.
    df: Array  # Of each test that can be made.
    side: int
    covariance: Callable[[], Array]

    @property
    def count(self) -> int:
        """The number of tests that can be made."""
        return len(self.df)

    @cached_property
    def size(self) -> float:
        """What the method counts: means for Tukey's, the rank for Scheffe's, or else tests."""
        if self.method == "scheffe":
            lengths = np.abs(self.rows).max(axis=0)
            return int(np.linalg.matrix_rank(self.rows / np.where(lengths, lengths, 1), 1e-9))
        return self._mean_count if self.method == "tukey" else max(self.count, 1)

    @property
    def _mean_count(self) -> float:
        """The number of means that would have this many pairs. It need not be whole."""
        return (1 + (1 + 8 * max(self.count, 1)) ** 0.5) / 2

    @cached_property
    def _by_df(self) -> list[tuple[float, Array]]:
        """Each distinct value of the degrees of freedom, with a mask of the tests that have it."""
        return [(df, self.df == df) for df in set(self.df.tolist())]

    def _largest_t(self, df: float) -> LargestT:
        return LargestT(self.covariance(), df, not self.side)

    def p_values(self, statistics: Array) -> Array:
        """The adjusted p-value of each t statistic."""
        extreme = self.side * statistics if self.side else np.abs(statistics)
        found = np.empty(len(extreme))
        for df, has_df in self._by_df:
            found[has_df] = self._tail(extreme[has_df], df)
        return adjust_p_values(found, self.method) if self.method in METHODS else found

    def critical_values(self, level: float) -> Array:
        """How many standard errors the simultaneous limits lie from each estimate."""
        found = np.empty(self.count)
        for df, has_df in self._by_df:
            found[has_df] = self._critical_value(level, df)
        return found

    @np.errstate(all="ignore")
    def _tail(self, extreme: Array, df: float) -> Array:
        """The p-values of tests with the same df, before any method of `p_adjust` is applied."""
        unadjusted = t_tail(extreme, df) * (1 if self.side else 2)
        if self.method == "scheffe":
            return f_tail(extreme**2 / self.size, self.size, df)
        if self.count == 1 or self.method in METHODS:
            return unadjusted
        if self.method == "mvt":
            return self._largest_t(df).tail(extreme)
        sidak = -np.expm1(self.count * np.log1p(-unadjusted))
        if self.method == "sidak":
            return sidak
        tukey = 1 - studentized_range.probability(extreme * 2**0.5, self._mean_count, df)
        if df < 2:  # As in R, whose studentised range needs two degrees of freedom.
            tukey *= np.nan
        if self.method == "tukey":
            return tukey
        # Dunnett's distribution lies between those of all pairs and of independent tests.
        return tukey + (sidak - tukey) / self.count

    def _critical_value(self, level: float, df: float) -> float:
        """The critical value for limits with the same degrees of freedom."""
        sides = 1 if self.side else 2
        if self.method == "none" or (self.count == 1 and self.method != "scheffe"):
            return float(-t_quantile((1 - level) / sides, df))
        if self.method == "sidak":
            return float(-t_quantile((1 - level ** (1 / self.count)) / sides, df))
        if self.method == "mvt":
            return self._largest_t(df).quantile(level)
        if self.method == "scheffe":
            if df == np.inf:
                return float(special.chdtri(self.size, 1 - level) ** 0.5)
            return float((self.size * special.fdtri(self.size, df, level)) ** 0.5)
        bonferroni = float(-t_quantile((1 - level) / sides / self.count, df))
        if self.method in METHODS:  # The stepwise methods have no limits of their own.
            return bonferroni
        if df < 2:
            return np.nan
        if self.method == "tukey":
            return studentized_range.quantile(level, self._mean_count, df) / 2**0.5
        from scipy.optimize import brentq  # Slow to import.

        return brentq(lambda q: self._tail(np.array([q]), df)[0] - (1 - level), 0, bonferroni + 1)


def describe_adjustment(families: Sequence[TestFamily], limits: bool) -> str:
    """The words for the adjustment of these families' limits, or of their tests."""
    method = families[0].method
    sizes = {family.size for family in families}
    has_gaps = any(family.count < len(family.rows) for family in families)
    sizes_vary = len(sizes) > 1 or (has_gaps and len(families) > 1)
    size = format_number(round(max(sizes), 2))
    if method == "tukey":
        if sizes_vary:
            return "tukey method for varying family sizes"
        return f"tukey method for comparing a family of {size} estimates"
    if method == "scheffe":
        if sizes_vary:
            return "scheffe method with varying rank"
        return f"scheffe method with rank {'(varies)' if has_gaps else size}"
    if limits and method in METHODS:
        method = "bonferroni"
    if sizes_vary:
        size = "varying numbers of"
    return f"{method} method for {size} {'estimates' if limits else 'tests'}"
