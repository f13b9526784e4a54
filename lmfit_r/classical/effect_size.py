"""Cohen's d, with its confidence interval."""

from math import sqrt
from typing import Any

from lmfit_r.base.arguments import check_level
from lmfit_r.base.labelled import Labelled
from lmfit_r.classical.arithmetic import interval, root, tail_area
from lmfit_r.classical.inputs import formula_of, samples_of, side_of, single
from lmfit_r.classical.means import standard_error, summarised
from lmfit_r.core.caller import Caller
from lmfit_r.probability.noncentral import noncentral_t_tail
from lmfit_r.results.pandas_types import Table, table


def _noncentrality(t: float, df: float, chance: float) -> float:
    """The noncentrality under which a statistic exceeds `t` with this chance."""

    def gap(shift: float) -> float:
        return noncentral_t_tail(t, df, shift) - chance

    reach = 2 * sqrt(1 + t * t / (2 * df))
    while gap(t - reach) > 0 or gap(t + reach) < 0:
        reach *= 2
    return root(gap, t - reach, t + reach, 1e-10)


def cohens_d(
    x: Any,
    y: Any = None,
    data: Any = None,
    pooled_sd: bool = True,
    mu: float = 0,
    paired: bool = False,
    ci: float = 0.95,
    alternative: str = "two.sided",
    *,
    subset: Any = None,
) -> Table:
    """Cohen's d: a difference of means in standard deviations, with limits from the noncentral t.

    Args:
        x: Numbers, or a formula: "y ~ group", "y ~ 1" or "Pair(before, after) ~ 1".
        y: A second sample.
        data: The table that holds the formula's variables.
        pooled_sd: Pool the two variances. Otherwise their plain average is used, with Welch's df.
        mu: The mean, or the difference of means, to measure from.
        paired: Use the mean and the standard deviation of the differences of pairs.
        ci: The level of the confidence interval.
        alternative: "two.sided", "less" or "greater".
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        A table of one row, with the columns `Cohens_d`, `CI`, `CI_low` and `CI_high`.

    Example:
        >>> round(float(cohens_d("mpg ~ am", data=data("mtcars"))["Cohens_d"].item()), 2)
        -1.48
    """
    caller, side = Caller(cohens_d), side_of(alternative)
    check_level(ci, "ci")
    given = samples_of(caller, x, y, formula_of(caller, x, y, None, data, subset, None), paired)
    samples = [summarised(own) for own in (given.x, given.y) if own is not None]
    sizes, means, squares = zip(*samples)
    error, df = standard_error(samples, pooled_sd)
    variance = sum(squares) / df
    if not pooled_sd:
        variance = sum(own / (size - 1) for size, own in zip(sizes, squares)) / len(sizes)
    t, unit = (means[0] - sum(means[1:]) - single(mu, "mu")) / error, error / sqrt(variance)
    area = tail_area(ci, side)
    low, high = interval(side, *(unit * _noncentrality(t, df, own) for own in (area, 1 - area)))
    columns = {"Cohens_d": t * unit, "CI": ci, "CI_low": low, "CI_high": high}
    return table(Labelled.of([given.name], columns))
