"""Wilcoxon's signed rank and rank sum tests, with Hodges and Lehmann's estimate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import comb, copysign, exp, inf, isfinite, log, nan, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import signif
from lmfit_r.classical.arithmetic import (
    EPSILON,
    interval,
    median,
    normal_p,
    ranks,
    ratio,
    root,
    runs,
    sided,
    tail_area,
    tie_term,
)
from lmfit_r.classical.inputs import formula_of, samples_of, side_of, single
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_APPROXIMATE = "Use `exact=False`: at this size the normal approximation is very close."


@lru_cache(maxsize=64)
def _signed_rank_cdf(count: int) -> Array:
    limits.check(count, limits.EXACT_SIGNED_RANKS, f"an exact test of {count:,}", _APPROXIMATE)
    chances = np.zeros(count * (count + 1) // 2 + 1)
    chances[0] = 1
    for rank in range(1, count + 1):
        end = rank * (rank + 1) // 2 + 1
        chances[rank:end] += chances[: end - rank].copy()
    # Not 0.5**count: the last bit decides that R prints 1/64 as 0.01563.
    cdf = (chances * exp(-count * log(2))).cumsum()
    half = (len(cdf) + 1) // 2
    return np.concatenate([cdf[:half], 1 - cdf[: len(cdf) - half - 1][::-1], [1.0]])[: len(cdf)]


@lru_cache(maxsize=64)
def _rank_sum_cdf(fewer: int, more: int) -> Array:
    """From the Gaussian binomial coefficient, in whole numbers since its terms cancel."""
    what = f"an exact test of {fewer:,} by {more:,} values has {fewer * more:,} pairs"
    limits.check(fewer * more, limits.EXACT_RANK_PAIRS, what, _APPROXIMATE)
    total = comb(fewer + more, fewer)
    ways = np.zeros(fewer * more + fewer + 1, dtype=np.int64 if total < 2**62 else object)
    ways[0] = 1
    for step in range(1, fewer + 1):  # Times (1 - q^(more + step)), over (1 - q^step).
        part = ways[: step * (more + 1)]
        part[more + step :] -= part[: max(len(part) - more - step, 0)].copy()
        part[:] = part.reshape(-1, step).cumsum(axis=0).ravel()
    return (ways[: fewer * more + 1].cumsum() / total).astype(float)


@dataclass
class RankSum:
    """A statistic, with its mean and variance under the null hypothesis."""

    value: float
    mean: float
    variance: float
    ties: bool
    zeroes: bool = False

    def z(self, side: str, correct: bool) -> float:
        """The standardised statistic, with the continuity correction if `correct`."""
        excess = self.value - self.mean
        if correct and side != "two.sided":
            excess -= 0.5 if side == "greater" else -0.5
        elif correct and excess:
            excess -= copysign(0.5, excess)
        return ratio(excess, sqrt(max(self.variance, 0)))


class Wilcoxon:
    """The test of one sample, or of two if there is a `y`."""

    def __init__(self, x: Array, y: Array | None, mu: float = 0, digits: float = inf) -> None:
        if not len(x) or (y is not None and not len(y)):
            raise DataError("not enough observations: a sample has none that are not missing")
        self.mu, self.digits = mu, digits
        self.x: Array = x if y is None else np.sort(x)
        self.y: Array | None = None if y is None else np.sort(y)
        self.observed = self.shifted(mu)

    def _rounded(self, values: Array) -> Array:
        return values if self.digits == inf else signif(values, int(self.digits))

    def shifted(self, shift: float) -> RankSum:
        """The statistic once `shift` is taken from `x`."""
        x = self._rounded(self.x - shift)
        if self.y is None:
            x = x[x != 0]
            (own, ties), n = ranks(np.abs(x)), len(x)
            variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
            return RankSum(
                float(own @ (x > 0)), n * (n + 1) / 4, variance, ties > 0, n < len(self.x)
            )
        y = self._rounded(self.y)
        m, n = len(x), len(y)
        ties = tie_term(runs(np.sort(np.concatenate([x, y]))))
        below = int(y.searchsorted(x).sum())
        value = (below + int(y.searchsorted(x, "right").sum())) / 2 if ties else below
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        return RankSum(value, m * n / 2, variance, ties > 0)

    def is_exact(self, exact: bool | None, conf_int: bool = False) -> bool:
        """Whether the exact distribution applies. Warns if it is wanted but doesn't."""
        if exact is None and self.y is None:
            exact = int(np.count_nonzero(self.x != self.mu)) < 50
        elif exact is None and self.y is not None:
            exact = max(len(self.x), len(self.y)) < 50
        flaws = [flaw for flaw in ("ties", "zeroes") if exact and getattr(self.observed, flaw)]
        for flaw in flaws:
            warn(f"cannot compute exact p-value with {flaw}")
            if conf_int:
                plural = "" if self.y is None else "s"
                warn(f"cannot compute exact confidence interval{plural} with {flaw}")
        return bool(exact) and not flaws

    def _cdf(self) -> Array:
        if self.y is None:
            return _signed_rank_cdf(len(self.x))
        return _rank_sum_cdf(*sorted((len(self.x), len(self.y))))

    def p_value(self, side: str, exact: bool, correct: bool) -> float:
        """By the exact distribution, which is symmetric, or by the normal approximation."""
        if not exact:
            return normal_p(self.observed.z(side, correct), side)
        cdf, value = self._cdf(), int(self.observed.value)
        return sided(side, cdf[value], cdf[-1 - value])

    def method(self, exact: bool, correct: bool) -> str:
        """R's name for the test."""
        kind = "exact test" if exact else "test with continuity correction" if correct else "test"
        return f"Wilcoxon {'signed rank' if self.y is None else 'rank sum'} {kind}"

    def exact_location(self, side: str, level: float) -> tuple[float, tuple[float, float], float]:
        """The estimate, the limits and their level, from Walsh averages or differences."""
        if self.y is None:
            shifts = np.add.outer(self.x, self.x)[np.tri(len(self.x), dtype=bool)] / 2
        else:
            shifts = np.subtract.outer(self.x, self.y).ravel()
        shifts.sort()
        cdf, area = self._cdf(), tail_area(level, side)
        place = max(int(cdf.searchsorted(area - 10 * EPSILON)), 1) - 1
        if cdf[place] - area > area / 2:
            warn(f"{'requested' if self.y is None else 'Requested'} conf.level not achievable")
            missed = cdf[place] * (2 if side == "two.sided" else 1)
            level = 1 - float(signif(missed, 2) if self.y is None else missed)
        return median(shifts), interval(side, shifts[place], shifts[-1 - place]), level

    def normal_location(
        self, side: str, level: float, correct: bool, tolerance: float
    ) -> tuple[float, tuple[float, float], float]:
        """The estimate, the limits and their level: the shifts at which z has a given value."""
        if self.y is None:
            self.x = (
                self.x[self.x != self.mu] - self.mu + self.mu
            )  # R's rounding, which makes ties.
            if not len(self.x):
                return nan, interval(side, nan, nan), 0.0
            low, high = float(self.x.min()), float(self.x.max())
        else:
            low, high = float(self.x[0] - self.y[-1]), float(self.x[-1] - self.y[0])
        if not isfinite(high - low):
            raise DataError("the confidence interval needs finite values")

        def z(shift: float, corrected: bool = correct) -> float:
            return self.shifted(shift).z(side, corrected)

        first, last = z(low), z(high)
        if not isfinite(first + last):
            problem = "cannot compute confidence interval when all observations are"
            if self.y is not None:
                raise DataError(f"{problem} tied")
            warn(f"{problem} zero or tied")
            return (low + high) / 2, interval(side, nan, nan), 0.0

        def shift_at(target: float) -> float:
            if first <= target or last >= target:
                return low if first <= target else high
            ends = first - target, last - target
            return root(lambda shift: z(shift) - target, low, high, tolerance, ends)

        area = tail_area(level, side)
        if self.y is None:
            area, level = _achievable(side, level, first, last)
        found = _limits(side, area, shift_at) if level > 0 else (median(self.x),) * 2
        estimate = root(lambda shift: z(shift, False), low, high, tolerance)
        return estimate, interval(side, *found), level


def _limits(side: str, area: float, shift_at: Callable[[float], float]) -> tuple[float, float]:
    z = float(special.ndtri(area))
    return -inf if side == "less" else shift_at(-z), inf if side == "greater" else shift_at(z)


def _achievable(side: str, level: float, first: float, last: float) -> tuple[float, float]:
    """The tail area, doubled until z reaches it within the data's range, and the level."""
    reach = {"two.sided": min(first, -last), "greater": first, "less": -last}[side]
    tails, alpha = 2 if side == "two.sided" else 1, 1 - level
    # R tries the upper limit of "less" at half the area, though it then uses the whole.
    while alpha < 1 and reach < -special.ndtri(alpha / (1 if side == "greater" else 2)):
        alpha *= 2
    if alpha > 1 - level:
        warn("requested conf.level not achievable")
        level = 1 - min(alpha, 1)
    return alpha / tails, level


def wilcox_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    tol_root: float = 1e-4,
    digits_rank: float = inf,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """Wilcoxon's signed rank test of one sample or of pairs, or the Mann-Whitney test of two.

    Args:
        x: Numbers, or a formula: "y ~ group", "y ~ 1" or "Pair(before, after) ~ 1".
        y: A second sample.
        alternative: "two.sided", "less" or "greater".
        mu: The location, or the shift, under the null hypothesis.
        paired: Whether `x` and `y` are measurements of the same subjects.
        exact: Use the exact distribution, given no ties. The default is under 50 values a sample.
        correct: Apply the continuity correction to the normal approximation.
        conf_int: Add the Hodges-Lehmann estimate and its confidence interval.
        conf_level: The level of that interval.
        tol_root: The accuracy of approximate limits.
        digits_rank: Round to this many significant digits before ranking.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`.

    Example:
        >>> print(wilcox_test([1.1, 2.2, 3.3, 4.4], [0.5, 1.5, 2.5]).statistic)
        W
        9
    """
    caller = Caller(wilcox_test)
    side, mu = side_of(alternative), single(mu, "mu")
    check_level(conf_level, "conf_level")
    written = formula_of(caller, x, y, formula, data, subset, na_action)
    given = samples_of(caller, x, y, written, paired)
    digits = digits_rank if digits_rank == inf else single(digits_rank, "digits_rank")
    test, one = Wilcoxon(given.x, given.y, mu, digits), given.y is None
    exact = test.is_exact(exact, conf_int)
    p_value, estimate, found = test.p_value(side, exact, correct), None, None
    if conf_int:
        location, found, conf_level = (
            test.exact_location(side, conf_level)
            if exact
            else test.normal_location(side, conf_level, correct, single(tol_root, "tol_root"))
        )
        label = "midrange" if not exact and (test.x == location).all() else "(pseudo)median"
        estimate = {label if one else "difference in location": location}
    return HTest(
        test.method(exact, correct),
        given.name,
        {"V" if one else "W": test.observed.value},
        p_value,
        alternative=side,
        estimate=estimate,
        null_value={"location" if one and not given.paired else "location shift": mu},
        conf_int=found,
        conf_level=conf_level,
    )
