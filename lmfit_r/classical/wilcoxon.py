"""Wilcoxon's signed rank and rank sum tests, with Hodges and Lehmann's estimate."""

from dataclasses import dataclass
from functools import lru_cache
from math import comb, copysign, exp, inf, isfinite, log, nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, single_number
from lmfit_r.base.arrays import Array, run_lengths
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import signif
from lmfit_r.classical.alternatives import (
    normal_p_value,
    p_value_from_tails,
    side_of,
    sided_limits,
    tail_area,
)
from lmfit_r.classical.arithmetic import (
    EPSILON,
    divide,
    median,
    rank_with_ties,
    tie_term,
    uniroot,
)
from lmfit_r.classical.samples import read_formula, read_samples
from lmfit_r.core.caller import Caller
from lmfit_r.results.htest import HTest

_ADVICE = "Use `exact=False`: at this size the normal approximation is very close."


@lru_cache(maxsize=64)
def _signed_rank_cdf(count: int) -> Array:
    """The null distribution function of the signed rank statistic of `count` values."""
    limits.check(count, limits.EXACT_SIGNED_RANKS, f"an exact test of {count:,}", _ADVICE)
    ways = np.zeros(count * (count + 1) // 2 + 1)  # The number of sets of ranks with each sum.
    ways[0] = 1
    for rank in range(1, count + 1):
        end = rank * (rank + 1) // 2 + 1
        ways[rank:end] += ways[: end - rank].copy()
    # Not 0.5**count: the last bit decides that R prints 1/64 as 0.01563.
    cdf = (ways * exp(-count * log(2))).cumsum()
    # The upper half is taken from the lower by symmetry, which keeps it from passing 1.
    half = (len(cdf) + 1) // 2
    upper_half = 1 - cdf[: len(cdf) - half - 1][::-1]
    return np.concatenate([cdf[:half], upper_half, [1.0]])[: len(cdf)]


@lru_cache(maxsize=64)
def _rank_sum_cdf(fewer: int, more: int) -> Array:
    """The null distribution function of the rank sum statistic, for two sizes of sample.

    The counts of its values are the coefficients of the Gaussian binomial, a polynomial in q.
    They are worked out in whole numbers, since large terms cancel.
    """
    what = f"an exact test of {fewer:,} by {more:,} values has {fewer * more:,} pairs"
    limits.check(fewer * more, limits.EXACT_RANK_PAIRS, what, _ADVICE)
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
        return divide(excess, sqrt(max(self.variance, 0)))


def _signed_rank_statistic(values: Array) -> RankSum:
    """V, the sum of the ranks by size of the positive values. Zeroes are left out."""
    x = values[values != 0]
    n = len(x)
    ranks, ties = rank_with_ties(np.abs(x))
    mean = n * (n + 1) / 4
    variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
    return RankSum(float(ranks @ (x > 0)), mean, variance, ties > 0, zeroes=n < len(values))


def _rank_sum_statistic(x: Array, sorted_y: Array) -> RankSum:
    """W, the number of pairs in which the value of `x` is the larger. A tie counts as a half."""
    m, n = len(x), len(sorted_y)
    ties = tie_term(run_lengths(np.sort(np.concatenate([x, sorted_y]))))
    pairs: float = int(sorted_y.searchsorted(x).sum())
    if ties:
        pairs = (pairs + int(sorted_y.searchsorted(x, "right").sum())) / 2
    variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
    return RankSum(pairs, m * n / 2, variance, ties > 0)


class _Location(NamedTuple):
    """Hodges and Lehmann's estimate, with its limits and the level that they achieve."""

    estimate: float
    limits: tuple[float, float]
    level: float


class Wilcoxon:
    """The test of one sample, or of two if there is a `y`."""

    def __init__(self, x: Array, y: Array | None, mu: float = 0, digits: float = inf) -> None:
        if not len(x) or (y is not None and not len(y)):
            raise DataError("not enough observations: a sample has none that are not missing")
        self.mu = mu
        self.digits = digits
        self.x: Array = x if y is None else np.sort(x)
        self.y: Array | None = None if y is None else np.sort(y)
        self.observed = self.statistic_at(mu)

    def _rounded(self, values: Array) -> Array:
        return values if self.digits == inf else signif(values, int(self.digits))

    def statistic_at(self, shift: float) -> RankSum:
        """The statistic once `shift` is taken from `x`."""
        x = self._rounded(self.x - shift)
        if self.y is None:
            return _signed_rank_statistic(x)
        return _rank_sum_statistic(x, self._rounded(self.y))

    def _is_small(self) -> bool:
        """Whether R's default is the exact test."""
        if self.y is None:
            return int(np.count_nonzero(self.x != self.mu)) < 50
        return max(len(self.x), len(self.y)) < 50

    def is_exact(self, exact: bool | None, conf_int: bool = False) -> bool:
        """Whether the exact distribution is used. Warns if it is wanted but doesn't apply."""
        if exact is None:
            exact = self._is_small()
        if not exact:
            return False
        obstacles = []
        if self.observed.ties:
            obstacles.append("ties")
        if self.observed.zeroes:
            obstacles.append("zeroes")
        for obstacle in obstacles:
            warn(f"cannot compute exact p-value with {obstacle}")
            if conf_int:
                noun = "interval" if self.y is None else "intervals"  # R's two wordings.
                warn(f"cannot compute exact confidence {noun} with {obstacle}")
        return not obstacles

    def _cdf(self) -> Array:
        if self.y is None:
            return _signed_rank_cdf(len(self.x))
        return _rank_sum_cdf(*sorted((len(self.x), len(self.y))))

    def p_value(self, side: str, exact: bool, correct: bool) -> float:
        """The p-value, exact or by the normal approximation. The distribution is symmetric."""
        if not exact:
            return normal_p_value(self.observed.z(side, correct), side)
        cdf = self._cdf()
        value = int(self.observed.value)
        return p_value_from_tails(side, cdf[value], cdf[-1 - value])

    def method(self, exact: bool, correct: bool) -> str:
        """R's name for the test."""
        name = "Wilcoxon signed rank" if self.y is None else "Wilcoxon rank sum"
        if exact:
            return f"{name} exact test"
        if correct:
            return f"{name} test with continuity correction"
        return f"{name} test"

    def exact_location(self, side: str, level: float) -> _Location:
        """The location, from all averages within one sample or all differences between two."""
        if self.y is None:
            shifts = np.add.outer(self.x, self.x)[np.tri(len(self.x), dtype=bool)] / 2
        else:
            shifts = np.subtract.outer(self.x, self.y).ravel()
        shifts.sort()
        cdf = self._cdf()
        area = tail_area(level, side)
        place = max(int(cdf.searchsorted(area - 10 * EPSILON)), 1) - 1
        if cdf[place] - area > area / 2:  # The sample is too small for so small a tail.
            alpha = cdf[place] * (2 if side == "two.sided" else 1)
            # R words and rounds this differently for one sample and for two.
            if self.y is None:
                warn("requested conf.level not achievable")
                level = 1 - float(signif(alpha, 2))
            else:
                warn("Requested conf.level not achievable")
                level = 1 - float(alpha)
        lower, upper = shifts[place], shifts[-1 - place]
        return _Location(median(shifts), sided_limits(side, lower, upper), level)

    def _range_of_shifts(self) -> tuple[float, float]:
        """The least and the greatest location that the data can suggest."""
        if self.y is None:
            low, high = float(self.x.min()), float(self.x.max())
        else:
            low, high = float(self.x[0] - self.y[-1]), float(self.x[-1] - self.y[0])
        if not isfinite(high - low):
            raise DataError("the confidence interval needs finite values")
        return low, high

    def normal_location(
        self, side: str, level: float, correct: bool, tolerance: float
    ) -> _Location:
        """The location by the normal approximation: the shifts at which z has given values."""
        no_limits = sided_limits(side, nan, nan)
        if self.y is None:
            # R takes `mu` away and adds it back, and the rounding in that can make ties.
            self.x = self.x[self.x != self.mu] - self.mu + self.mu
            if not len(self.x):
                return _Location(nan, no_limits, 0.0)
        low, high = self._range_of_shifts()

        def z(shift: float, corrected: bool = correct) -> float:
            return self.statistic_at(shift).z(side, corrected)

        z_low, z_high = z(low), z(high)  # z falls as the shift grows.
        if not isfinite(z_low + z_high):
            problem = "cannot compute confidence interval when all observations are"
            if self.y is not None:
                raise DataError(f"{problem} tied")
            warn(f"{problem} zero or tied")
            return _Location((low + high) / 2, no_limits, 0.0)

        def shift_at(target: float) -> float:
            if z_low <= target:
                return low
            if z_high >= target:
                return high
            ends = z_low - target, z_high - target
            return uniroot(lambda shift: z(shift) - target, low, high, tolerance, ends)

        area = tail_area(level, side)
        if self.y is None:
            area, level = _achievable_level(side, level, z_low, z_high)
        if level > 0:
            critical = -float(special.ndtri(area))
            lower = -inf if side == "less" else shift_at(critical)
            upper = inf if side == "greater" else shift_at(-critical)
        else:
            lower = upper = median(self.x)
        estimate = uniroot(lambda shift: z(shift, corrected=False), low, high, tolerance)
        return _Location(estimate, sided_limits(side, lower, upper), level)

    def name_of_estimate(self, estimate: float, exact: bool) -> str:
        """R's name for the estimate of location."""
        if self.y is not None:
            return "difference in location"
        if not exact and (self.x == estimate).all():
            return "midrange"
        return "(pseudo)median"


def _achievable_level(side: str, level: float, z_low: float, z_high: float) -> tuple[float, float]:
    """The tail area and the level of the widest interval that z can give within the data's range.

    R doubles the area until the z at the ends of that range, `z_low` and `z_high`, reach it.
    """
    furthest = {"two.sided": min(z_low, -z_high), "greater": z_low, "less": -z_high}[side]
    # R tries the upper limit of "less" at half the area, though it then uses the whole.
    tails_tried = 1 if side == "greater" else 2
    alpha = 1 - level
    while alpha < 1 and furthest < -special.ndtri(alpha / tails_tried):
        alpha *= 2
    if alpha > 1 - level:
        warn("requested conf.level not achievable")
        level = 1 - min(alpha, 1)
    return alpha / 2 if side == "two.sided" else alpha, level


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(wilcox_test([1.1, 2.2, 3.3, 4.4], [0.5, 1.5, 2.5]).statistic)
        W
        9
    """
    caller = Caller(wilcox_test)
    side = side_of(alternative)
    mu = single_number(mu, "mu")
    check_level(conf_level, "conf_level")
    parsed_formula = read_formula(caller, x, y, formula, data, subset, na_action)
    given = read_samples(caller, x, y, parsed_formula, paired)
    digits = digits_rank if digits_rank == inf else single_number(digits_rank, "digits_rank")
    test = Wilcoxon(given.x, given.y, mu, digits)
    exact = test.is_exact(exact, conf_int)
    p_value = test.p_value(side, exact, correct)
    estimate = confidence_limits = None
    if conf_int:
        if exact:
            location = test.exact_location(side, conf_level)
        else:
            location = test.normal_location(
                side, conf_level, correct, single_number(tol_root, "tol_root")
            )
        estimate = {test.name_of_estimate(location.estimate, exact): location.estimate}
        confidence_limits, conf_level = location.limits, location.level
    one_sample = given.y is None
    tested = "location" if one_sample and not given.paired else "location shift"
    return HTest(
        test.method(exact, correct),
        given.name,
        {"V" if one_sample else "W": test.observed.value},
        p_value,
        alternative=side,
        estimate=estimate,
        null_value={tested: mu},
        conf_int=confidence_limits,
        conf_level=conf_level,
    )
