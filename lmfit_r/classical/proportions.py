"""Tests of proportions: the score test, its trend, and the exact binomial test."""

from bisect import bisect_left
from math import ceil, exp, floor, lgamma, log, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import format_number
from lmfit_r.classical.alternatives import normal_p_value, side_of, sided_limits, tail_area
from lmfit_r.classical.observed_counts import match_to_counts, read_table, warn_if_sparse
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import argument_text, as_numbers, complete_rows, numbers_of, paired_values
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest


def _read_successes(caller: Caller, x: Any, n: Any) -> tuple[Array, Array, str]:
    """The successes, the trials, and R's name for the data."""
    name = argument_text(caller, "x", x)
    if n is None:
        counts = read_table(x, name).values
        if counts.shape[-1] != 2 or (counts.ndim == 1 and not hasattr(x, "axes")):
            raise DataError("give `n`, or a table with two columns: successes and failures")
        return counts[..., 0].reshape(-1), counts.sum(axis=-1).reshape(-1), name
    if getattr(x, "ndim", 1) > 1:
        raise DataError("`x` is a table of successes and failures, so there can be no `n`")
    successes, trials = paired_values({"x": x, "n": match_to_counts(x, n, "n")})
    name += f" out of {argument_text(caller, 'n', n)}"
    return as_numbers(successes, "x"), as_numbers(trials, "n"), name


def _check_successes(successes: Array, trials: Array) -> None:
    if not len(trials) or not 0 < trials.min() <= trials.max() < np.inf:
        raise DataError("the numbers of trials must be positive")
    if successes.min() < 0 or (successes > trials).any():
        raise DataError("the successes must lie between 0 and the number of trials")


class _Comparison(NamedTuple):
    """What `prop_test` finds of one proportion against its null value, or of two."""

    difference: float
    yates: float  # The continuity correction, which never exceeds the difference in counts.
    conf_int: tuple[float, float] | None


def _wilson_limit(share: float, trials: float, z: float) -> float:
    """Wilson's lower limit for a negative `z`, and the upper for a positive one."""
    if share <= 0 and z <= 0:
        return 0.0
    if share >= 1 and z > 0:
        return 1.0
    std_error = sqrt(max(share * (1 - share) / trials + z * z / (4 * trials * trials), 0))
    return (share + z * z / (2 * trials) + z * std_error) / (1 + z * z / trials)


def _one_proportion(
    successes: float, trials: float, null: float, yates: float, side: str, z: float
) -> _Comparison:
    share = successes / trials
    yates = min(yates, abs(successes - trials * null))
    lower = _wilson_limit(share - yates / trials, trials, -z)
    upper = _wilson_limit(share + yates / trials, trials, z)
    return _Comparison(share - null, yates, sided_limits(side, lower, upper, 0.0, 1.0))


def _two_proportions(
    shares: Array, trials: Array, yates: float, side: str, z: float
) -> _Comparison:
    difference = float(shares[0] - shares[1])
    inverse_sizes = float((1 / trials).sum())
    yates = min(yates, abs(difference) / inverse_sizes)
    margin = z * sqrt(shares @ ((1 - shares) / trials)) + yates * inverse_sizes
    limits = sided_limits(side, difference - margin, difference + margin, -1.0, 1.0)
    return _Comparison(difference, yates, limits)


@np.errstate(all="ignore")
def _pearson_statistic(successes: Array, trials: Array, null: Array | None, yates: float) -> float:
    """Pearson's statistic against the `null` probabilities, or without them the pooled one."""
    probability = successes.sum() / trials.sum() if null is None else null
    expected_successes = trials * probability
    expected_failures = trials * (1 - probability)
    warn_if_sparse(np.minimum(expected_successes, expected_failures))
    squares = (np.abs(successes - expected_successes) - yates) ** 2
    return float((squares / expected_successes + squares / expected_failures).sum())


def _read_proportions(
    caller: Caller, x: Any, n: Any, p: Any
) -> tuple[Array, Array, Array | None, str]:
    """The complete groups' successes, trials and null probabilities, and R's name for the data.

    The probabilities are None if the groups are to be compared with each other.
    """
    successes, trials, name = _read_successes(caller, x, n)
    if p is None:
        successes, trials = complete_rows(successes, trials)
        null = np.array([0.5]) if len(trials) == 1 else None
    else:
        null = numbers_of(match_to_counts(x, p, "p"), "p")
        if len(null) != len(trials) or not np.all((null > 0) & (null < 1)):
            raise DataError("`p` must hold a probability between 0 and 1 for each group")
        successes, trials, null = complete_rows(successes, trials, null)
    _check_successes(successes, trials)
    if null is not None:
        noun = "probability" if len(trials) == 1 else "probabilities"
        shown = "0.5" if p is None else argument_text(caller, "p", p)
        name += f", null {noun} {shown}"
    return successes, trials, null, name


def _name_proportions(values: Array) -> dict[str, float]:
    if len(values) == 1:
        return {"p": values.item()}
    return {f"prop {group}": value for group, value in enumerate(values.tolist(), 1)}


def _prop_test_title(groups: int, has_null: bool, corrected: bool) -> str:
    if groups == 1:
        title = "1-sample proportions test"
    elif has_null:
        title = f"{groups}-sample test for given proportions"
    else:
        title = f"{groups}-sample test for equality of proportions"
    return f"{title} {'with' if corrected else 'without'} continuity correction"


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(prop_test([30, 29], [74, 115]).estimate)
           prop 1    prop 2
        0.4054054 0.2521739
    """
    caller = Caller(prop_test)
    side = side_of(alternative)
    check_level(conf_level, "conf_level")
    successes, trials, null, name = _read_proportions(caller, x, n, p)
    groups = len(trials)
    shares = successes / trials
    yates = 0.5 if correct and groups <= 2 else 0.0
    z = -float(special.ndtri(tail_area(conf_level, side)))
    if groups == 1 and null is not None:
        comparison = _one_proportion(successes.item(), trials.item(), null.item(), yates, side, z)
    elif groups == 2 and null is None:
        comparison = _two_proportions(shares, trials, yates, side, z)
    else:  # There is no single difference, and so R gives no interval and ignores the side.
        comparison = _Comparison(0.0, yates, None)
        side = "two.sided"
    statistic = _pearson_statistic(successes, trials, null, comparison.yates)
    df = groups - 1 if null is None else groups
    if side == "two.sided":
        p_value = chisq_tail(statistic, df)
    else:
        p_value = normal_p_value(np.sign(comparison.difference) * sqrt(statistic), side)
    return HTest(
        _prop_test_title(groups, has_null=null is not None, corrected=comparison.yates > 0),
        name,
        {"X-squared": statistic},
        p_value,
        {"df": df},
        alternative=side,
        estimate=_name_proportions(shares),
        null_value=None if null is None else _name_proportions(null),
        conf_int=comparison.conf_int,
        conf_level=conf_level,
    )


def prop_trend_test(x: Any, n: Any, score: Any = None) -> HTest:
    """The Cochran-Armitage test for a linear trend in proportions.

    Args:
        x: The numbers of successes.
        n: The numbers of trials.
        score: Each group's place on the scale. The default is 1, 2, 3...

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(prop_trend_test([15, 10, 5], [30, 30, 30]).statistic)
        X-squared
              7.5
    """
    successes, trials, name = _read_successes(Caller(prop_trend_test), x, n)
    score = match_to_counts(x, score, "score")
    scores = np.arange(1.0, len(trials) + 1) if score is None else numbers_of(score, "score")
    if len(scores) != len(trials) or not np.isfinite(scores + successes + trials).all():
        raise DataError("`x`, `n` and `score` must each hold a number for every group")
    _check_successes(successes, trials)
    pooled = successes.sum() / trials.sum()
    centred = scores - scores @ trials / trials.sum()
    variance = float(pooled * (1 - pooled) * (trials @ centred**2))
    if not variance:
        raise DataError("a trend needs scores that differ, and both successes and failures")
    statistic = float(successes @ centred) ** 2 / variance
    name += " ,\n using scores: " + " ".join(map(format_number, scores.tolist()))
    method = "Chi-squared Test for Trend in Proportions"
    return HTest(method, name, {"X-squared": statistic}, chisq_tail(statistic, 1), {"df": 1})


def _at_least(x: int, n: int, p: float) -> float:
    """The binomial probability of `x` successes or more in `n` trials."""
    if x <= 0:
        return 1.0
    if x > n:
        return 0.0
    if x == n and p > 0:
        return exp(n * log(p))  # Not p**n: the last bit decides that R prints 1/64 as 0.01563.
    return float(special.betainc(x, n - x + 1, p))


def _at_most(x: int, n: int, p: float) -> float:
    """The binomial probability of `x` successes or fewer."""
    return _at_least(n - x, n, 1 - p)


def _two_sided_p_value(x: int, n: int, p: float) -> float:
    """The probability of the outcomes that are no likelier than `x`."""
    mean = n * p
    if x == mean:
        return 1.0
    if p in (0, 1):
        return 0.0
    log_odds = log(p / (1 - p))

    def log_weight(k: int) -> float:
        return k * log_odds - (lgamma(k + 1) + lgamma(n - k + 1))

    bound = log_weight(x) + 1e-7  # With R's allowance for rounding.
    # On the other side of the mean the probabilities fall outwards, so bisection finds how many
    # outcomes there are no likelier.
    other_side = range(ceil(mean), n + 1) if x < mean else range(floor(mean), -1, -1)
    count = len(other_side) - bisect_left(other_side, True, key=lambda k: log_weight(k) <= bound)
    if x < mean:
        return min(_at_most(x, n, p) + _at_least(n - count + 1, n, p), 1.0)
    return min(_at_most(count - 1, n, p) + _at_least(x, n, p), 1.0)


def _is_count(number: float) -> bool:
    return 0 <= number < 2**53 and abs(number - round(number)) < 1e-7


def _read_outcomes(caller: Caller, x: Any, n: Any) -> tuple[int, int, str]:
    """The numbers of successes and of failures, and R's name for the data."""
    name = argument_text(caller, "x", x)
    counts = numbers_of(x, "x").tolist()
    if len(counts) == 1:
        name += f" and {argument_text(caller, 'n', n)}"
        counts += [trials - counts[0] for trials in numbers_of(n, "n").tolist()]
    if len(counts) != 2 or not all(map(_is_count, counts)):
        raise DataError("give whole numbers: `x` successes in `n` trials, or [successes, failures]")
    return round(counts[0]), round(counts[1]), name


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> round(binom_test(39, 215, p=0.15).p_value, 4)
        0.2135
    """
    caller = Caller(binom_test)
    side = side_of(alternative)
    check_level(conf_level, "conf_level")
    successes, failures, name = _read_outcomes(caller, x, n)
    trials = successes + failures
    if not trials or not 0 <= single_number(p, "p") <= 1:
        raise DataError("there must be at least one trial, and `p` must lie between 0 and 1")
    if side == "two.sided":
        p_value = _two_sided_p_value(successes, trials, p)
    elif side == "less":
        p_value = _at_most(successes, trials, p)
    else:
        p_value = _at_least(successes, trials, p)
    area = tail_area(conf_level, side)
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
        conf_int=sided_limits(side, lower, upper, 0.0, 1.0),
        conf_level=conf_level,
    )
