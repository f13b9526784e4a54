"""Tests of correlation: Pearson's, Kendall's and Spearman's."""

from functools import lru_cache
from math import atanh, copysign, exp, factorial, inf, isfinite, isnan, sqrt, tanh
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array, run_lengths, sum_of_squares
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.alternatives import (
    normal_p_value,
    p_value_from_tails,
    side_of,
    sided_limits,
    t_p_value,
    tail_area,
)
from lmfit_r.classical.arithmetic import divide, rank_with_ties
from lmfit_r.classical.samples import read_formula
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, argument_text, as_numbers, complete_rows, paired_values
from lmfit_r.language.deparse import deparse
from lmfit_r.results.htest import HTest

_TIES_WARNING = "Cannot compute exact p-value with ties"
_CONSTANT_WARNING = "the standard deviation is zero"
_MOST_FOR_SERIES = 1290  # Beyond this many pairs R tests Spearman's rho by t.
_MOST_FOR_ALL_PAIRS = 300  # Beyond this, sorting is quicker than comparing every pair.


class _RankTest(NamedTuple):
    """The outcome of Kendall's or Spearman's test."""

    statistic: dict[str, float]  # One number, under R's name for it.
    p_value: float
    estimate: float


def _is_constant(x: Array) -> bool:
    return bool(x[0] == x[-1] and x.min() == x.max())


def _correlation(x: Array, y: Array) -> float:
    """Pearson's correlation. If a variable is constant it is NA, with R's warning."""
    if _is_constant(x) or _is_constant(y):
        warn(_CONSTANT_WARNING)
        return NA
    x_total, y_total = float(x.sum()), float(y.sum())
    if not isfinite(abs(x_total) + abs(y_total)):
        raise DataError('the data hold infinite values; correct them, or use method="spearman"')
    x = x - x_total / len(x)
    y = y - y_total / len(y)
    lengths = sqrt(sum_of_squares(x)) * sqrt(sum_of_squares(y))
    if not 0 < lengths < inf:  # The squares were out of range, but units don't matter.
        return _correlation(x / np.abs(x).max(), y / np.abs(y).max())
    r = float(x @ y) / lengths
    if abs(r) > 1 - 3e-16:  # A perfect correlation, but for rounding.
        return copysign(1, r)
    return r


def _t_statistic(r: float, df: int) -> float:
    """The t statistic of a correlation."""
    if isnan(r):
        return r
    return divide(sqrt(df) * r, sqrt(max(1 - r * r, 0)))


def _fisher_limits(r: float, count: int, side: str, level: float) -> tuple[float, float] | None:
    """Confidence limits for a correlation by Fisher's z, which needs four pairs or more."""
    if count < 4:
        return None
    if not abs(r) < 1:
        return sided_limits(side, r, r, -1.0, 1.0)
    margin = -special.ndtri(tail_area(level, side)) / sqrt(count - 3)
    return sided_limits(side, tanh(atanh(r) - margin), tanh(atanh(r) + margin), -1.0, 1.0)


def _pearson(x: Array, y: Array, name: str, side: str, level: float) -> HTest:
    r = _correlation(x, y)
    df = len(x) - 2
    t = _t_statistic(r, df)
    return HTest(
        "Pearson's product-moment correlation",
        name,
        {"t": t},
        t_p_value(t, df, side),
        {"df": df},
        alternative=side,
        estimate={"cor": r},
        null_value={"correlation": 0},
        conf_int=_fisher_limits(r, len(x), side, level),
        conf_level=level,
    )


@lru_cache(maxsize=64)
def _concordance_cdf(count: int) -> Array:
    """The null distribution function of the number of concordant pairs among `count` points.

    It is that of a permutation's inversions, which are a sum of independent uniform counts.
    """
    limits.check(count, limits.EXACT_KENDALL, f"an exact test of {count:,}", "Use `exact=False`.")
    probabilities = np.ones(1)
    for size in range(2, count + 1):
        probabilities = np.convolve(probabilities, np.full(size, 1 / size))
    return probabilities.cumsum()


def _kendall_score(x: Array, y: Array, denominator: float) -> int:
    """The number of concordant pairs less that of discordant ones. Over `denominator` it is tau."""
    if len(x) > _MOST_FOR_ALL_PAIRS:
        from scipy.stats import kendalltau

        return round(kendalltau(x, y, method="asymptotic").statistic * denominator)
    x_rises = x[:, None] > x
    concordant = np.count_nonzero(x_rises & (y[:, None] > y))
    discordant = np.count_nonzero(x_rises & (y[:, None] < y))
    return int(concordant) - int(discordant)


def _kendall_variance(n: int, x_ties: Array, y_ties: Array) -> float:
    """The null variance of Kendall's score, given the lengths of each variable's runs of ties."""
    pairs = n * (n - 1)
    x_pairs, y_pairs = (float(ties @ (ties - 1)) for ties in (x_ties, y_ties))
    x_triples, y_triples = (float(ties * (ties - 1) @ (ties - 2)) for ties in (x_ties, y_ties))
    variance = (pairs * (2 * n + 5) - 2 * (x_triples + y_triples) - 9 * (x_pairs + y_pairs)) / 18
    variance += x_pairs * y_pairs / (2 * pairs)
    return variance + x_triples * y_triples / (9 * pairs * max(n - 2, 1))


def _kendall(x: Array, y: Array, side: str, exact: bool | None, continuity: bool) -> _RankTest:
    n = len(x)
    x_ties = run_lengths(np.sort(x)).astype(float)
    y_ties = run_lengths(np.sort(y)).astype(float)
    untied_in_x = float(n * n - x_ties @ x_ties)  # These count each pair in both orders.
    untied_in_y = float(n * n - y_ties @ y_ties)
    denominator = sqrt(untied_in_x * untied_in_y) / 2
    if denominator == 0:
        warn(_CONSTANT_WARNING)
        return _RankTest({"T": NA}, NA, NA)
    score = _kendall_score(x, y, denominator)
    tau = score / denominator
    if exact is None:
        exact = n < 50
    has_ties = len(x_ties) < n or len(y_ties) < n
    if exact and not has_ties:
        cdf = _concordance_cdf(n)
        concordant = (n * (n - 1) // 2 + score) // 2
        return _RankTest(
            {"T": concordant}, p_value_from_tails(side, cdf[concordant], cdf[-1 - concordant]), tau
        )
    if exact:
        warn(_TIES_WARNING)
    if continuity and score:
        score -= 1 if score > 0 else -1
    z = score / sqrt(_kendall_variance(n, x_ties, y_ties))
    return _RankTest({"z": z}, normal_p_value(z, side), tau)


@lru_cache(maxsize=8)
def _spearman_cdf(count: int) -> Array:
    """The null distribution function of S, the sum of the squared differences of ranks.

    Ranks are dealt to the positions one by one. `ways[used, s]` counts the ways to deal the set of
    ranks whose bits are in `used` so that the sum so far is `s`.
    """
    ways = np.zeros((2**count, (count**3 - count) // 3 + 1))
    ways[0, 0] = 1
    for used in range(2**count):
        position = used.bit_count()
        for rank in range(count):
            bit = 1 << rank
            if not used & bit:
                square = (rank - position) ** 2
                ways[used | bit, square:] += ways[used, : ways.shape[1] - square]
    return ways[-1].cumsum() / factorial(count)


def _edgeworth_tail(s: int, n: int, upper: bool) -> float:
    """P(S >= s) if `upper`, and otherwise P(S < s), by the series of Best and Roberts (1975)."""
    if s <= 0:
        return 1.0 if upper else 0.0
    if s > (n**3 - n) // 3:
        return 0.0 if upper else 1.0
    x = (6 * (s - 1) / (n**3 - n) - 1) * sqrt(n - 1)
    b = 1 / n
    y = x * x
    inner = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
    series = 0.2274 + b * (0.2531 + 0.1745 * b)
    series += y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * inner)
    correction = x * b * series * exp(-y / 2)
    tail = special.ndtr(-x) + correction if upper else special.ndtr(x) - correction
    return min(max(tail, 0.0), 1.0)


def _exact_spearman_p_value(s: int, n: int, side: str) -> float:
    """The p-value that R calls exact, though from ten pairs up it comes from a series."""
    # A large S means a negative correlation.
    if n < 10:
        cdf = _spearman_cdf(n)
        p_less, p_greater = cdf[-1 - s], cdf[s]
    else:
        p_less = _edgeworth_tail(s, n, upper=True)
        p_greater = _edgeworth_tail(s + 2, n, upper=False)  # S is always even.
    if side == "two.sided":  # R doubles the tail that S lies in, which need not be the smaller.
        tail = p_less if s > (n**3 - n) / 6 else p_greater
        return float(min(2 * tail, 1.0))
    return p_value_from_tails(side, p_less, p_greater)


def _spearman(x: Array, y: Array, side: str, exact: bool | None, continuity: bool) -> _RankTest:
    n = len(x)
    x_ranks, x_ties = rank_with_ties(x)
    y_ranks, y_ties = rank_with_ties(y)
    rho = _correlation(x_ranks, y_ranks)
    if isnan(rho):
        return _RankTest({"S": NA}, NA, NA)
    expected_s = (n**3 - n) / 6
    has_ties = x_ties > 0 or y_ties > 0
    differences = x_ranks - y_ranks
    s = expected_s * (1 - rho) if has_ties else float(differences @ differences)
    if exact is None:
        exact = True
    if exact and has_ties:
        warn(_TIES_WARNING)
    if exact and not has_ties and n <= _MOST_FOR_SERIES:
        return _RankTest({"S": s}, _exact_spearman_p_value(round(s), n, side), rho)
    if continuity:
        expected_s += 1
    t = _t_statistic(1 - s / expected_s, n - 2)
    return _RankTest({"S": s}, t_p_value(t, n - 2, side), rho)


def _read_pair(caller: Caller, x: Any, y: Any, formula: Formula | None) -> tuple[Array, Array, str]:
    """The complete pairs in two vectors or in `~ x + y`, and R's name for the data."""
    if formula is None:
        values = paired_values({"x": x, "y": y})
        names = [argument_text(caller, "x", x), argument_text(caller, "y", y)]
    else:
        variables = formula.variables()
        if formula.response is not None or len(variables) != 2:
            raise formula.misshapen("`~ x + y`")
        values = formula.values(variables)
        names = [deparse(variable) for variable in variables]
    first, second = complete_rows(*map(as_numbers, values, names))
    return first, second, " and ".join(names)


def cor_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """Test whether two variables are correlated. Incomplete pairs are left out.

    Args:
        x: Numbers, or a formula "~ x + y".
        y: The numbers that go with them.
        alternative: "two.sided", "less" or "greater".
        method: "pearson", "kendall" or "spearman".
        exact: An exact p-value for ranks without ties. For Kendall's the default is under 50 pairs.
        conf_level: The level of the interval for Pearson's correlation.
        continuity: Apply a continuity correction to an approximate test of ranks.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(cor_test("~ speed + dist", data=data("cars")).estimate)
              cor
        0.8068949
    """
    caller = Caller(cor_test)
    side = side_of(alternative)
    method = choose("method", method, ("pearson", "kendall", "spearman"))
    check_level(conf_level, "conf_level")
    parsed_formula = read_formula(caller, x, y, formula, data, subset, na_action)
    first, second, name = _read_pair(caller, x, y, parsed_formula)
    if len(first) < (3 if method == "pearson" else 2):
        raise DataError(f"not enough observations: {len(first)} of the pairs are complete")
    if method == "pearson":
        return _pearson(first, second, name, side, conf_level)
    if method == "kendall":
        letter = "tau"
        test = _kendall(first, second, side, exact, continuity)
    else:
        letter = "rho"
        test = _spearman(first, second, side, exact, continuity)
    return HTest(
        f"{method.title()}'s rank correlation {letter}",
        name,
        test.statistic,
        test.p_value,
        alternative=side,
        estimate={letter: test.estimate},
        null_value={letter: 0},
    )
