"""Fisher's exact test, with the conditional estimate of a 2 by 2 table's odds ratio."""

from collections.abc import Callable
from math import inf, isqrt, log
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.classical.arithmetic import EPSILON, root, tail_area
from lmfit_r.classical.counts import Counts, counts_of, two_way
from lmfit_r.classical.inputs import formula_of, side_of, single
from lmfit_r.classical.network import exact_p
from lmfit_r.classical.simulation import simulated
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_METHOD = "Fisher's Exact Test for Count Data"


class _FirstCell:
    """The noncentral hypergeometric distribution of a 2 by 2 table's first cell.

    Values are counted from the least that the margins allow.
    """

    def __init__(self, table: Array) -> None:
        (a, b), (c, d) = table.tolist()
        self.observed, self.most = min(a, d), min(a, d) + min(b, c)
        what = f"an exact test among {self.most + 1:,} tables"
        limits.check(self.most, limits.GENERATED_VALUES, what, "Use `chisq_test`.")
        moved = np.arange(-self.observed, self.most - self.observed, dtype=float)
        # How the log probability falls from each value to the next, for an odds ratio of 1.
        self._falls = np.log((a + 1 + moved) * (d + 1 + moved) / ((b - moved) * (c - moved)))
        # By Hoeffding's inequality, further from the mode than this a probability underflows.
        self._reach = 20 * isqrt(self.most) + 40

    def _density(self, odds: float) -> tuple[int, Array]:
        """The first value that matters, and numbers in proportion to the probabilities from it."""
        if odds in (0, inf):
            return self.most if odds else 0, np.ones(1)
        tilt = log(odds)
        mode = int(self._falls.searchsorted(tilt))
        start = max(mode - self._reach, 0)
        rises = tilt - self._falls[start : mode + self._reach]
        logs = np.zeros(len(rises) + 1)
        np.add.accumulate(rises, out=logs[1:])
        return start, np.exp(logs - logs[mode - start])

    def mean(self, odds: float) -> float:
        start, weights = self._density(odds)
        return start + float(weights @ np.arange(len(weights)) / np.add.reduce(weights))

    def tail(self, odds: float, upper: bool) -> float:
        """The probability of the observed value and of those beyond it."""
        start, weights = self._density(odds)
        place = self.observed - start
        part = weights[max(place, 0) :] if upper else weights[: max(place + 1, 0)]
        return float(np.add.reduce(part) / np.add.reduce(weights))

    def p_value(self, odds: float, side: str) -> float:
        if side != "two.sided":
            return self.tail(odds, side == "greater")
        start, weights = self._density(odds)
        if not 0 <= self.observed - start < len(weights):
            return 0.0
        no_likelier = weights <= weights[self.observed - start] * (1 + 1e-7)
        return float(weights[no_likelier].sum() / weights.sum())

    def estimate(self) -> float:
        if self.observed in (0, self.most):
            return inf if self.observed else 0.0
        return _odds_where(lambda odds: self.mean(odds) - self.observed)

    def limits(self, side: str, level: float) -> tuple[float, float]:
        area, lower, upper = tail_area(level, side), 0.0, inf
        if side != "less" and self.observed > 0:
            lower = _odds_where(lambda odds: self.tail(odds, True) - area)
        if side != "greater" and self.observed < self.most:
            upper = _odds_where(lambda odds: area - self.tail(odds, False))
        return lower, upper


def _odds_where(rising: Callable[[float], float]) -> float:
    """The odds ratio at which a function is zero. For R's digits, one over 1 is found inverted."""
    at_one = rising(1.0)
    if abs(at_one) < 1e-13:
        return 1.0
    if at_one > 0:
        return root(rising, 0.0, 1.0, ends=(rising(0.0), at_one))
    ends = rising(1 / EPSILON), at_one
    return 1 / root(lambda inverse: rising(1 / inverse), EPSILON, 1.0, ends=ends)


def fisher_test(
    x: Any,
    y: Any = None,
    workspace: float = 200_000,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
    hybrid: bool = False,
    data: Any = None,
    subset: Any = None,
) -> HTest:
    """Fisher's exact test of independence in a table of any shape.

    Args:
        x: A table of counts, a vector of categories, or a formula "~ a + b".
        y: The categories to cross with those of `x`.
        workspace: Raise it to allow a larger table more time, up to tenfold.
        or_: The odds ratio of a 2 by 2 table under the null hypothesis: R's `or`.
        alternative: "two.sided", "less" or "greater", for a 2 by 2 table.
        conf_int: Give the confidence interval of a 2 by 2 table's odds ratio.
        conf_level: The level of that interval.
        simulate_p_value: Find a larger table's p-value by Monte Carlo. After `set_seed` it is R's.
        B: The number of its replicates.
        hybrid: R's approximation for larger tables, which is refused.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        An `HTest`.

    Example:
        >>> print(fisher_test([[3, 1], [1, 3]]).estimate)
        odds ratio
          6.408309
    """
    caller, side = Caller(fisher_test), side_of(alternative)
    check_level(conf_level, "conf_level")
    counts = counts_of(caller, x, y, formula_of(caller, x, y, None, data, subset, None))
    observed = two_way(counts)
    limits.check(observed.max(), 2**31 - 1, "a count is too large", "Use `chisq_test`.")
    table = np.rint(observed).astype(np.int64)
    if np.abs(table - observed).max() > 1e-7:
        warn("'x' has been rounded to integer")
    if table.shape != (2, 2):
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        if simulate_p_value:
            p_value, how = simulated(two_way(Counts(table, counts.name)), None, B)
            return HTest(_METHOD + how, counts.name, None, p_value, alternative="two.sided")
        if hybrid:
            raise LmfitError("`hybrid` is not supported; leave it out for the exact p-value")
        effort = min(max(single(workspace, "workspace") / 200_000, 1), 10)
        return HTest(_METHOD, counts.name, None, exact_p(table, effort), alternative="two.sided")
    if single(or_, "or_") < 0:
        raise LmfitError("`or_` is an odds ratio, and can't be negative")
    cell = _FirstCell(table)
    return HTest(
        _METHOD,
        counts.name,
        None,
        cell.p_value(or_, side),
        alternative=side,
        estimate={"odds ratio": cell.estimate()},
        null_value={"odds ratio": or_},
        conf_int=cell.limits(side, conf_level) if conf_int else None,
        conf_level=conf_level,
    )
