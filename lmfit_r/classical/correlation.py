"""Tests of correlation: Pearson's, Kendall's and Spearman's."""

from functools import lru_cache
from math import atanh, copysign, exp, factorial, inf, sqrt, tanh
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.arithmetic import (
    interval,
    normal_p,
    ranks,
    ratio,
    runs,
    sided,
    t_p,
    tail_area,
)
from lmfit_r.classical.inputs import formula_of, side_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import as_numbers, complete, paired_values, words
from lmfit_r.language.deparse import deparse
from lmfit_r.results.htest import HTest

_TIES = "Cannot compute exact p-value with ties"
_CONSTANT = "the standard deviation is zero"
_MOST_FOR_SERIES = 1290

# A statistic by its name, its p-value, and the estimate.
Outcome = tuple[dict[str, float], float, float]


def _correlation(x: Array, y: Array) -> float:
    """Pearson's; NA, with R's warning, if a variable is constant."""
    if any(own[0] == own[-1] and own.min() == own.max() for own in (x, y)):
        warn(_CONSTANT)
        return NA
    totals = float(x.sum()), float(y.sum())
    if not abs(totals[0]) + abs(totals[1]) < inf:
        raise DataError('the data hold infinite values; correct them, or use method="spearman"')
    x, y = x - totals[0] / len(x), y - totals[1] / len(y)
    r = float(x @ y / (sqrt(x @ x) * sqrt(y @ y)))
    return copysign(1, r) if abs(r) > 1 - 3e-16 else r


def _t_of(r: float, df: int) -> float:
    return r if r != r else ratio(sqrt(df) * r, sqrt(max(1 - r * r, 0)))


def _pearson(x: Array, y: Array, name: str, side: str, level: float) -> HTest:
    r, df, found = _correlation(x, y), len(x) - 2, None
    t = _t_of(r, df)
    if df > 1 and abs(r) < 1:
        reach = -special.ndtri(tail_area(level, side)) / sqrt(df - 1)
        found = interval(side, tanh(atanh(r) - reach), tanh(atanh(r) + reach), -1.0, 1.0)
    elif df > 1:
        found = interval(side, r, r, -1.0, 1.0)
    return HTest(
        "Pearson's product-moment correlation",
        name,
        {"t": t},
        t_p(t, df, side),
        {"df": df},
        alternative=side,
        estimate={"cor": r},
        null_value={"correlation": 0},
        conf_int=found,
        conf_level=level,
    )


@lru_cache(maxsize=64)
def _concordance_cdf(count: int) -> Array:
    """Of the number of concordant pairs, which is that of a permutation's inversions."""
    limits.check(count, limits.EXACT_KENDALL, f"an exact test of {count:,}", "Use `exact=False`.")
    chances = np.ones(1)
    for size in range(2, count + 1):
        chances = np.convolve(chances, np.full(size, 1 / size))
    return chances.cumsum()


def _kendall_score(x: Array, y: Array, scale: float) -> int:
    """Concordant less discordant pairs."""
    if len(x) > 300:
        from scipy.stats import kendalltau

        return round(kendalltau(x, y, method="asymptotic").statistic * scale)
    rising = x[:, None] > x
    return int(np.count_nonzero(rising & (y[:, None] > y))) - int(
        np.count_nonzero(rising & (y[:, None] < y))
    )


def _kendall(x: Array, y: Array, side: str, exact: bool | None, continuity: bool) -> Outcome:
    n = len(x)
    pairs, ties = n * (n - 1), [runs(np.sort(own)).astype(float) for own in (x, y)]
    twos = [float(t @ (t - 1)) for t in ties]
    scale = sqrt((pairs - twos[0]) * (pairs - twos[1])) / 2
    if not scale:
        warn(_CONSTANT)
        return {"T": NA}, NA, NA
    score = _kendall_score(x, y, scale)
    if n < 50 if exact is None else exact:
        if not any(twos):
            cdf, concordant = _concordance_cdf(n), (pairs // 2 + score) // 2
            p_value = sided(side, cdf[concordant], cdf[-1 - concordant])
            return {"T": concordant}, p_value, score / scale
        warn(_TIES)
    threes = [float(t * (t - 1) @ (t - 2)) for t in ties]
    variance = (pairs * (2 * n + 5) - 2 * sum(threes) - 9 * sum(twos)) / 18
    variance += twos[0] * twos[1] / (2 * pairs)
    variance += threes[0] * threes[1] / (9 * pairs * max(n - 2, 1))
    z = (score - (copysign(1, score) if continuity and score else 0)) / sqrt(variance)
    return {"z": z}, normal_p(z, side), score / scale


@lru_cache(maxsize=8)
def _spearman_cdf(count: int) -> Array:
    """Of the sum of squared differences of ranks, built up over the sets of ranks used so far."""
    ways = np.zeros((2**count, (count**3 - count) // 3 + 1))
    ways[0, 0] = 1
    for used in range(2**count):
        for rank in range(count):
            if not used >> rank & 1:
                gap = (rank - used.bit_count()) ** 2
                ways[used | 1 << rank, gap:] += ways[used, : ways.shape[1] - gap]
    return ways[-1].cumsum() / factorial(count)


def _edgeworth(s: int, n: int, upper: bool) -> float:
    """P(S >= s) or P(S < s), by the series of Best and Roberts (1975)."""
    if s <= 0 or s > (n**3 - n) // 3:
        return float(upper == (s <= 0))
    x = (6 * (s - 1) / (n**3 - n) - 1) * sqrt(n - 1)
    b, y = 1 / n, x * x
    inner = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
    series = 0.2274 + b * (0.2531 + 0.1745 * b)
    series += y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * inner)
    term = x * b * series * exp(-y / 2)
    return min(max(special.ndtr(-x) + term if upper else special.ndtr(x) - term, 0.0), 1.0)


def _spearman(x: Array, y: Array, side: str, exact: bool | None, continuity: bool) -> Outcome:
    (first, x_ties), (second, y_ties), n = ranks(x), ranks(y), len(x)
    rho, middle = _correlation(first, second), (n**3 - n) / 6
    if rho != rho:
        return {"S": NA}, NA, NA
    tied = x_ties or y_ties
    s = middle * (1 - rho) if tied else float((first - second) @ (first - second))
    exact = exact is None or exact
    if exact and tied:
        warn(_TIES)
    if tied or not exact or n > _MOST_FOR_SERIES:
        t = _t_of(1 - s / (middle + bool(continuity)), n - 2)
        return {"S": s}, t_p(t, n - 2, side), rho
    whole = round(s)
    if n < 10:
        cdf = _spearman_cdf(n)
        negative, positive = cdf[-1 - whole], cdf[whole]
    else:
        negative, positive = _edgeworth(whole, n, True), _edgeworth(whole + 2, n, False)
    if side == "two.sided":
        negative = positive = negative if s > middle else positive
    return {"S": s}, sided(side, negative, positive), rho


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
        An `HTest`.

    Example:
        >>> print(cor_test("~ speed + dist", data=data("cars")).estimate)
              cor
        0.8068949
    """
    caller, side = Caller(cor_test), side_of(alternative)
    method = choose("method", method, ("pearson", "kendall", "spearman"))
    check_level(conf_level, "conf_level")
    written = formula_of(caller, x, y, formula, data, subset, na_action)
    if written is None:
        values = paired_values({"x": x, "y": y})
        names = [words(caller, "x", x), words(caller, "y", y)]
    else:
        variables = written.variables()
        if written.response is not None or len(variables) != 2:
            raise written.misshapen("`~ x + y`")
        values, names = written.values(variables), list(map(deparse, variables))
    first, second = complete(*map(as_numbers, values, names))
    name = " and ".join(names)
    if len(first) < (3 if method == "pearson" else 2):
        raise DataError(f"not enough observations: {len(first)} of the pairs are complete")
    if method == "pearson":
        return _pearson(first, second, name, side, conf_level)
    test, letter = (_kendall, "tau") if method == "kendall" else (_spearman, "rho")
    statistic, p_value, estimate = test(first, second, side, exact, continuity)
    return HTest(
        f"{method.title()}'s rank correlation {letter}",
        name,
        statistic,
        p_value,
        alternative=side,
        estimate={letter: estimate},
        null_value={letter: 0},
    )
