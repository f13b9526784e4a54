"""Fisher's exact test, with the conditional estimate of a 2 by 2 table's odds ratio."""

from collections.abc import Callable
from math import inf, isqrt, log
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.classical.alternatives import side_of, tail_area
from lmfit_r.classical.arithmetic import EPSILON, uniroot
from lmfit_r.classical.fisher_network import exact_p_value
from lmfit_r.classical.monte_carlo import monte_carlo_p_value
from lmfit_r.classical.observed_counts import ObservedCounts, read_counts, two_way_table
from lmfit_r.classical.samples import read_formula
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_METHOD = "Fisher's Exact Test for Count Data"


class _NoncentralHypergeometric:
    """The distribution of a 2 by 2 table's first cell, given its margins and an odds ratio.

    Its values are counted from the least that the margins allow, and so run from 0 to `most`.
    """

    def __init__(self, table: Array) -> None:
        (a, b), (c, d) = table.tolist()
        self.observed = min(a, d)
        self.most = min(a, d) + min(b, c)
        what = f"an exact test among {self.most + 1:,} tables"
        limits.check(self.most, limits.GENERATED_VALUES, what, "Use `chisq_test`.")
        moved = np.arange(-self.observed, self.most - self.observed, dtype=float)
        # How the log probability falls from each value to the next, for an odds ratio of 1.
        self._falls = np.log((a + 1 + moved) * (d + 1 + moved) / ((b - moved) * (c - moved)))
        # By Hoeffding's inequality, further from the mode than this a probability underflows.
        self._reach = 20 * isqrt(self.most) + 40

    def _weights(self, odds: float) -> tuple[int, Array]:
        """Numbers in proportion to the probabilities near the mode, and the value of the first."""
        if odds == 0:
            return 0, np.ones(1)
        if odds == inf:
            return self.most, np.ones(1)
        log_odds = log(odds)
        mode = int(self._falls.searchsorted(log_odds))
        start = max(mode - self._reach, 0)
        rises = log_odds - self._falls[start : mode + self._reach]
        log_weights = np.zeros(len(rises) + 1)
        np.add.accumulate(rises, out=log_weights[1:])
        return start, np.exp(log_weights - log_weights[mode - start])

    def mean(self, odds: float) -> float:
        start, weights = self._weights(odds)
        return start + float(weights @ np.arange(len(weights)) / np.add.reduce(weights))

    def tail(self, odds: float, upper: bool) -> float:
        """The probability of the observed value and of those beyond it."""
        start, weights = self._weights(odds)
        place = self.observed - start
        beyond = weights[max(place, 0) :] if upper else weights[: max(place + 1, 0)]
        return float(np.add.reduce(beyond) / np.add.reduce(weights))

    def p_value(self, odds: float, side: str) -> float:
        """A tail; or for two sides, the probability of all values no likelier than the observed."""
        if side != "two.sided":
            return self.tail(odds, upper=side == "greater")
        start, weights = self._weights(odds)
        place = self.observed - start
        if not 0 <= place < len(weights):
            return 0.0
        no_likelier = weights <= weights[place] * (1 + 1e-7)  # With R's allowance for rounding.
        return float(weights[no_likelier].sum() / weights.sum())

    def estimate(self) -> float:
        """The conditional estimate: the odds ratio at which the mean is the observed value."""
        if self.observed == 0:
            return 0.0
        if self.observed == self.most:
            return inf
        return _solve_for_odds(lambda odds: self.mean(odds) - self.observed)

    def limits(self, side: str, level: float) -> tuple[float, float]:
        """The odds ratios at which each tail has the area that the interval leaves out."""
        area = tail_area(level, side)
        lower, upper = 0.0, inf
        if side != "less" and self.observed > 0:
            lower = _solve_for_odds(lambda odds: self.tail(odds, upper=True) - area)
        if side != "greater" and self.observed < self.most:
            upper = _solve_for_odds(lambda odds: area - self.tail(odds, upper=False))
        return lower, upper


def _solve_for_odds(rising: Callable[[float], float]) -> float:
    """The odds ratio at which a rising function is zero.

    R seeks a ratio above 1 by way of its inverse, and its printed digits depend on that.
    """
    at_one = rising(1.0)
    if abs(at_one) < 1e-13:
        return 1.0
    if at_one > 0:
        return uniroot(rising, 0.0, 1.0, ends=(rising(0.0), at_one))
    ends = rising(1 / EPSILON), at_one
    return 1 / uniroot(lambda inverse: rising(1 / inverse), EPSILON, 1.0, ends=ends)


def _whole_counts(counts: ObservedCounts) -> Array:
    """A two-way table as integers. As in R, other numbers are rounded with a warning."""
    observed = two_way_table(counts)
    limits.check(observed.max(), 2**31 - 1, "a count is too large", "Use `chisq_test`.")
    table = np.rint(observed).astype(np.int64)
    if np.abs(table - observed).max() > 1e-7:
        warn("'x' has been rounded to integer")
    return table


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(fisher_test([[3, 1], [1, 3]]).estimate)
        odds ratio
          6.408309
    """
    caller = Caller(fisher_test)
    side = side_of(alternative)
    check_level(conf_level, "conf_level")
    counts = read_counts(caller, x, y, read_formula(caller, x, y, None, data, subset, None))
    table = _whole_counts(counts)
    if table.shape != (2, 2):
        table = table[table.any(axis=1)][:, table.any(axis=0)]  # Without empty rows and columns.
        if simulate_p_value:
            p_value, how = monte_carlo_p_value(
                two_way_table(ObservedCounts(table, counts.name)), None, B
            )
            return HTest(_METHOD + how, counts.name, None, p_value, alternative="two.sided")
        if hybrid:
            raise LmfitError("`hybrid` is not supported; leave it out for the exact p-value")
        effort = min(max(single_number(workspace, "workspace") / 200_000, 1), 10)
        return HTest(
            _METHOD, counts.name, None, exact_p_value(table, effort), alternative="two.sided"
        )
    if single_number(or_, "or_") < 0:
        raise LmfitError("`or_` is an odds ratio, and can't be negative")
    first_cell = _NoncentralHypergeometric(table)
    return HTest(
        _METHOD,
        counts.name,
        None,
        first_cell.p_value(or_, side),
        alternative=side,
        estimate={"odds ratio": first_cell.estimate()},
        null_value={"odds ratio": or_},
        conf_int=first_cell.limits(side, conf_level) if conf_int else None,
        conf_level=conf_level,
    )
