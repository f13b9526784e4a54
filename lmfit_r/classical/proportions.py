"""Tests of proportions: the score test, its trend, and the exact binomial test."""

from bisect import bisect_left
from math import ceil, exp, floor, lgamma, log, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import format_number
from lmfit_r.classical.arithmetic import interval, normal_p, tail_area
from lmfit_r.classical.counts import counts_in, for_each, warn_if_sparse
from lmfit_r.classical.inputs import side_of, single
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import as_numbers, complete, numbers_of, paired_values, words
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest


def _successes(caller: Caller, x: Any, n: Any) -> tuple[Array, Array, str]:
    """The successes, the trials, and R's name for the data."""
    name = words(caller, "x", x)
    if n is None:
        counts = counts_in(x, name).values
        if counts.shape[-1] != 2 or (counts.ndim == 1 and not hasattr(x, "axes")):
            raise DataError("give `n`, or a table with two columns: successes and failures")
        return counts[..., 0].reshape(-1), counts.sum(axis=-1).reshape(-1), name
    if getattr(x, "ndim", 1) > 1:
        raise DataError("`x` is a table of successes and failures, so there can be no `n`")
    successes, trials = map(as_numbers, paired_values({"x": x, "n": for_each(x, n, "n")}), "xn")
    return successes, trials, f"{name} out of {words(caller, 'n', n)}"


def _check_counts(successes: Array, trials: Array) -> None:
    if not len(trials) or not 0 < trials.min() <= trials.max() < np.inf:
        raise DataError("the numbers of trials must be positive")
    if successes.min() < 0 or (successes > trials).any():
        raise DataError("the successes must lie between 0 and the number of trials")


def _wilson(share: float, trials: float, z: float) -> float:
    """The lower limit for a negative `z`, the upper for a positive one."""
    if not 0 < share < 1 and (share > 0) == (z > 0):
        return float(share > 0)
    spread = sqrt(max(share * (1 - share) / trials + z * z / (4 * trials * trials), 0))
    return (share + z * z / (2 * trials) + z * spread) / (1 + z * z / trials)


def _proportions(values: Array) -> dict[str, float]:
    names = ["p"] if len(values) == 1 else (f"prop {place + 1}" for place in range(len(values)))
    return dict(zip(names, values.tolist()))


def prop_test(
    x: Any,
    n: Any = None,
    p: Any = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> HTest:
    """Test whether proportions are equal, or have given values, by the chi-squared approximation.

    Args:
        x: The numbers of successes, or a table with two columns: successes and failures.
        n: The numbers of trials.
        p: The probabilities under the null hypothesis. For one group the default is 0.5.
        alternative: "two.sided", "less" or "greater", for one proportion or for comparing two.
        conf_level: The level of the interval, which for one proportion is Wilson's.
        correct: Apply Yates' continuity correction to one group or two.

    Returns:
        An `HTest`.

    Example:
        >>> print(prop_test([30, 29], [74, 115]).estimate)
           prop 1    prop 2
        0.4054054 0.2521739
    """
    caller, side = Caller(prop_test), side_of(alternative)
    check_level(conf_level, "conf_level")
    *counts, name = _successes(caller, x, n)
    given = None if p is None else numbers_of(for_each(x, p, "p"), "p")
    if given is not None and (len(given) != len(counts[0]) or not np.all(abs(given - 0.5) < 0.5)):
        raise DataError("`p` must hold a probability between 0 and 1 for each group")
    successes, trials, *null = complete(*counts, *([] if given is None else [given]))
    _check_counts(successes, trials)
    count, shares = len(trials), successes / trials
    if null or count == 1:
        null = null or [np.array([0.5])]
        shown = "0.5" if p is None else words(caller, "p", p)
        name += f", null probabilit{'y' if count == 1 else 'ies'} {shown}"
    side = side if count == 1 or (count == 2 and not null) else "two.sided"
    chance = null[0] if null else successes.sum() / trials.sum()
    yates, found, gap = 0.5 if correct and count <= 2 else 0.0, None, 0.0
    z = -float(special.ndtri(tail_area(conf_level, side)))
    if count == 1:
        share, size, gap = float(shares[0]), float(trials[0]), float(shares[0] - chance[0])
        yates = min(yates, abs(float(successes[0] - size * chance[0])))
        lower, upper = (_wilson(share + sign * yates / size, size, sign * z) for sign in (-1, 1))
        found = interval(side, lower, upper, least=0.0, most=1.0)
    elif count == 2 and not null:
        gap, inverse = float(shares[0] - shares[1]), float((1 / trials).sum())
        yates = min(yates, abs(gap) / inverse)
        reach = z * sqrt(shares @ ((1 - shares) / trials)) + yates * inverse
        found = interval(side, gap - reach, gap + reach, -1.0, 1.0)
    expected = trials * chance, trials * (1 - chance)
    warn_if_sparse(np.minimum(*expected))
    with np.errstate(all="ignore"):
        squares = (np.abs(successes - expected[0]) - yates) ** 2
        statistic = float((squares / expected[0] + squares / expected[1]).sum())
    df = count if null else count - 1
    tested = "given proportions" if null else "equality of proportions"
    method = "1-sample proportions test" if count == 1 else f"{count}-sample test for {tested}"
    one_sided = side != "two.sided"
    return HTest(
        f"{method} {'with' if yates else 'without'} continuity correction",
        name,
        {"X-squared": statistic},
        normal_p(np.sign(gap) * sqrt(statistic), side) if one_sided else chisq_tail(statistic, df),
        {"df": df},
        alternative=side,
        estimate=_proportions(shares),
        null_value=_proportions(null[0]) if null else None,
        conf_int=found,
        conf_level=conf_level,
    )


def prop_trend_test(x: Any, n: Any, score: Any = None) -> HTest:
    """The Cochran-Armitage test for a linear trend in proportions.

    Args:
        x: The numbers of successes.
        n: The numbers of trials.
        score: Each group's place on the scale. The default is 1, 2, 3...

    Returns:
        An `HTest`.

    Example:
        >>> print(prop_trend_test([15, 10, 5], [30, 30, 30]).statistic)
        X-squared
              7.5
    """
    successes, trials, name = _successes(Caller(prop_trend_test), x, n)
    score = for_each(x, score, "score")
    scores = np.arange(1.0, len(trials) + 1) if score is None else numbers_of(score, "score")
    if len(scores) != len(trials) or not np.isfinite(scores + successes + trials).all():
        raise DataError("`x`, `n` and `score` must each hold a number for every group")
    _check_counts(successes, trials)
    chance, centred = successes.sum() / trials.sum(), scores - scores @ trials / trials.sum()
    variance = float(chance * (1 - chance) * (trials @ centred**2))
    if not variance:
        raise DataError("a trend needs scores that differ, and both successes and failures")
    statistic = float(successes @ centred) ** 2 / variance
    name += " ,\n using scores: " + " ".join(map(format_number, scores.tolist()))
    method = "Chi-squared Test for Trend in Proportions"
    return HTest(method, name, {"X-squared": statistic}, chisq_tail(statistic, 1), {"df": 1})


def _at_least(x: int, n: int, p: float) -> float:
    if x == n and p:
        return exp(n * log(p))  # Not p**n: the last bit decides that R prints 1/64 as 0.01563.
    return float(special.betainc(x, n - x + 1, p)) if 0 < x <= n else float(x <= 0)


def _two_sided(x: int, n: int, p: float) -> float:
    """The probability of the outcomes that are no likelier than `x`."""
    if p in (0, 1) or x == n * p:
        return float(x == n * p)
    tilt = log(p / (1 - p))

    def log_chance(k: int) -> float:
        return k * tilt - (lgamma(k + 1) + lgamma(n - k + 1))

    bound, low = log_chance(x) + 1e-7, x < n * p
    far = range(ceil(n * p), n + 1) if low else range(floor(n * p), -1, -1)
    count = len(far) - bisect_left(far, True, key=lambda k: log_chance(k) <= bound)
    below, above = (x, n - count + 1) if low else (count - 1, x)
    return min(_at_least(n - below, n, 1 - p) + _at_least(above, n, p), 1.0)


def binom_test(
    x: Any, n: Any = None, p: float = 0.5, alternative: str = "two.sided", conf_level: float = 0.95
) -> HTest:
    """The exact test of a probability of success, with Clopper and Pearson's interval.

    Args:
        x: The number of successes, or the numbers of successes and of failures.
        n: The number of trials.
        p: The probability under the null hypothesis.
        alternative: "two.sided", "less" or "greater".
        conf_level: The level of the confidence interval.

    Returns:
        An `HTest`.

    Example:
        >>> round(binom_test(39, 215, p=0.15).p_value, 4)
        0.2135
    """
    caller, side = Caller(binom_test), side_of(alternative)
    check_level(conf_level, "conf_level")
    name, given = words(caller, "x", x), numbers_of(x, "x").tolist()
    if len(given) == 1:
        name, given = f"{name} and {words(caller, 'n', n)}", given + numbers_of(n, "n").tolist()
        given[-1] -= given[0]
    if len(given) != 2 or not all(
        0 <= own < 2**53 and abs(own - round(own)) < 1e-7 for own in given
    ):
        raise DataError("give whole numbers: `x` successes in `n` trials, or [successes, failures]")
    successes, failures = map(round, given)
    trials, area = successes + failures, tail_area(conf_level, side)
    if not trials or not 0 <= single(p, "p") <= 1:
        raise DataError("there must be at least one trial, and `p` must lie between 0 and 1")
    if side == "two.sided":
        p_value = _two_sided(successes, trials, p)
    else:
        p_value = (
            _at_least(failures, trials, 1 - p)
            if side == "less"
            else _at_least(successes, trials, p)
        )
    lower = special.betaincinv(successes, failures + 1, area) if successes else 0.0
    upper = special.betaincinv(successes + 1, failures, 1 - area) if failures else 1.0
    return HTest(
        "Exact binomial test",
        name,
        {"number of successes": successes},
        p_value,
        {"number of trials": trials},
        alternative=side,
        estimate={"probability of success": successes / trials},
        null_value={"probability of success": p},
        conf_int=interval(side, lower, upper, 0.0, 1.0),
        conf_level=conf_level,
    )
