"""Cohen's d, with its confidence interval."""

from math import sqrt
from typing import Any

from lmfit_r.base.arguments import check_level, single_number
from lmfit_r.base.labelled import Labelled
from lmfit_r.classical.alternatives import side_of, sided_limits, tail_area
from lmfit_r.classical.arithmetic import uniroot
from lmfit_r.classical.mean_tests import mean_or_difference, standard_error, summarise_sample
from lmfit_r.classical.samples import read_formula, read_samples
from lmfit_r.core.caller import Caller
from lmfit_r.probability.noncentral import noncentral_t_tail
from lmfit_r.results.pandas_types import Table, table


def _noncentrality(t: float, df: float, probability: float) -> float:
    """The noncentrality under which a t statistic exceeds `t` with this probability."""

    def excess(noncentrality: float) -> float:
        return noncentral_t_tail(t, df, noncentrality) - probability

    half_width = 2 * sqrt(1 + t * t / (2 * df))  # About two standard deviations of t.
    while excess(t - half_width) > 0 or excess(t + half_width) < 0:
        half_width *= 2
    return uniroot(excess, t - half_width, t + half_width, 1e-10)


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
    caller = Caller(cohens_d)
    side = side_of(alternative)
    check_level(ci, "ci")
    given = read_samples(caller, x, y, read_formula(caller, x, y, None, data, subset, None), paired)
    samples = [summarise_sample(values) for values in given.arrays]
    std_error, df = standard_error(samples, pooled_sd)
    if pooled_sd:
        variance = sum(sample.squares for sample in samples) / df
    else:
        variance = sum(sample.variance for sample in samples) / len(samples)
    t = (mean_or_difference(samples) - single_number(mu, "mu")) / std_error
    # d is a fixed multiple of t, and so its limits are that multiple of the noncentrality's.
    d_per_t = std_error / sqrt(variance)
    area = tail_area(ci, side)
    low = d_per_t * _noncentrality(t, df, area)
    high = d_per_t * _noncentrality(t, df, 1 - area)
    low, high = sided_limits(side, low, high)
    columns = {"Cohens_d": t * d_per_t, "CI": ci, "CI_low": low, "CI_high": high}
    return table(Labelled.of([given.name], columns))
