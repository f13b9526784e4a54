"""Tests of means: Student's and Welch's t, and the one-way analysis of means."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.classical.alternatives import side_of, sided_limits, t_p_value, tail_area
from lmfit_r.classical.arithmetic import EPSILON, divide, mean_and_squares
from lmfit_r.classical.samples import Samples, read_formula, read_samples, require_several_groups
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, as_numbers, complete_rows, cross_groups, split_by_group
from lmfit_r.language.deparse import deparse
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.htest import HTest


class SampleSummary(NamedTuple):
    """All that a test of means needs of a sample."""

    size: int
    mean: float
    squares: float  # The sum of squares about the mean.

    @property
    def variance(self) -> float:
        return self.squares / (self.size - 1)


def summarise_sample(x: Array, least: int = 1) -> SampleSummary:
    """A sample's size, mean and sum of squares. It must have at `least` so many values."""
    if len(x) < least:
        raise DataError(f"not enough observations: a sample has {len(x)}, and needs {least}")
    return SampleSummary(len(x), *mean_and_squares(x))


def mean_or_difference(samples: list[SampleSummary]) -> float:
    """The mean of one sample, or the first of two means less the second."""
    if len(samples) == 1:
        return samples[0].mean
    return samples[0].mean - samples[1].mean


def standard_error(samples: list[SampleSummary], var_equal: bool) -> tuple[float, float]:
    """The standard error of one mean or of the difference of two, and its degrees of freedom."""
    sizes, means, squares = zip(*samples)
    df: float = sum(sizes) - len(sizes)
    pooled = var_equal or len(samples) == 1
    if df < 1 or min(sizes) < (1 if pooled else 2):
        found = " and ".join(map(str, sizes))
        raise DataError(f"not enough observations ({found}) to estimate the variance")
    if pooled:
        variance = sum(squares) / df * sum(1 / size for size in sizes)
    else:  # Welch and Satterthwaite's approximation.
        parts = [sample.variance / sample.size for sample in samples]
        variance = sum(parts)
        df = 1 / sum(divide(part, variance) ** 2 / (size - 1) for size, part in zip(sizes, parts))
    if sqrt(variance) <= 10 * EPSILON * max(map(abs, means)):
        raise DataError("the data are essentially constant, so there is no t statistic")
    return sqrt(variance), df


def _t_test_wording(given: Samples, var_equal: bool) -> tuple[str, str, list[str]]:
    """R's names for the test, for the quantity that it tests, and for each estimate."""
    if given.paired:
        return "Paired t-test", "mean difference", ["mean difference"]
    if given.y is None:
        return "One Sample t-test", "mean", ["mean of x"]
    # R leaves a space where "Welch" would be.
    method = " Two Sample t-test" if var_equal else "Welch Two Sample t-test"
    if not given.levels:
        return method, "difference in means", ["mean of x", "mean of y"]
    first, second = given.levels
    tested = f"difference in means between group {first} and group {second}"
    return method, tested, [f"mean in group {first}", f"mean in group {second}"]


def t_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """The t-test of one mean, of two groups' means, or of paired differences.

    For two groups the default is Welch's test, which lets their variances differ. The interval is
    for the first group's mean less the second's.

    Args:
        x: Numbers, or a formula: "y ~ group", "y ~ 1" or "Pair(before, after) ~ 1".
        y: A second sample.
        alternative: "two.sided", "less" or "greater".
        mu: The mean, or the difference of means, under the null hypothesis.
        paired: Whether `x` and `y` are measurements of the same subjects.
        var_equal: Pool the two variances, as Student's test does.
        conf_level: The level of the confidence interval.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, with `conf_int`, `estimate` and `stderr`.

    Example:
        >>> print(t_test("len ~ supp", data=data("ToothGrowth")).statistic)
               t
        1.915268
    """
    caller = Caller(t_test)
    side = side_of(alternative)
    mu = single_number(mu, "mu")
    check_level(conf_level, "conf_level")
    parsed_formula = read_formula(caller, x, y, formula, data, subset, na_action)
    given = read_samples(caller, x, y, parsed_formula, paired)
    samples = [summarise_sample(values) for values in given.arrays]
    std_error, df = standard_error(samples, var_equal)
    estimate = mean_or_difference(samples)
    t = (estimate - mu) / std_error
    margin = -std_error * float(special.stdtrit(df, tail_area(conf_level, side)))
    method, tested, labels = _t_test_wording(given, var_equal)
    return HTest(
        method,
        given.name,
        {"t": t},
        t_p_value(t, df, side),
        {"df": df},
        alternative=side,
        estimate={label: sample.mean for label, sample in zip(labels, samples)},
        null_value={tested: mu},
        conf_int=sided_limits(side, estimate - margin, estimate + margin),
        conf_level=conf_level,
        stderr=std_error,
        contrast=given.y is not None,
    )


def pooled_f(samples: list[SampleSummary]) -> tuple[float, int, int]:
    """The F of a one-way analysis of variance, and its degrees of freedom."""
    sizes, means, squares = np.array(samples).T
    count = int(sizes.sum())
    grand_mean = sizes @ means / count
    between = float(sizes @ (means - grand_mean) ** 2)
    within = float(squares.sum())
    df_between = len(samples) - 1
    df_within = count - len(samples)
    return divide(between * df_within, within * df_between), df_between, df_within


@np.errstate(all="ignore")
def _welch_f(samples: list[SampleSummary]) -> tuple[float, int, float]:
    """The F of Welch (1951) for unequal variances, and its degrees of freedom."""
    sizes, means, squares = np.array(samples).T
    count = len(samples)
    weights = sizes * (sizes - 1) / squares  # One over the variance of each mean.
    shares = weights / weights.sum()
    imbalance = ((1 - shares) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    between = weights @ (means - shares @ means) ** 2 / (count - 1)
    return between / (1 + 2 * (count - 2) * imbalance), count - 1, 1 / (3 * imbalance)


def oneway_test(
    formula: str,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    var_equal: bool = False,
) -> HTest:
    """Test whether several groups have the same mean. By default their variances may differ.

    Args:
        formula: "y ~ group". Several factors make a group of each combination.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.
        var_equal: Pool the variances, which gives the F test of `aov`.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(oneway_test("weight ~ feed", data=data("chickwts")).parameter)
          num df denom df
         5.00000 29.95204
    """
    parsed_formula = Formula(formula, data, subset, na_action, Caller(oneway_test))
    variables = parsed_formula.variables()
    if parsed_formula.response is None or not variables:
        raise parsed_formula.misshapen("`y ~ group`")
    y, *factors = complete_rows(*parsed_formula.values([parsed_formula.response, *variables]))
    response = deparse(parsed_formula.response)
    groups = split_by_group(as_numbers(y, response), require_several_groups(cross_groups(factors)))
    samples = [summarise_sample(group, least=2) for group in groups]
    method = "One-way analysis of means"
    if not var_equal:
        method += " (not assuming equal variances)"
    f, df_between, df_within = pooled_f(samples) if var_equal else _welch_f(samples)
    return HTest(
        method,
        f"{response} and {deparse(parsed_formula.right)}",
        {"F": f},
        f_tail(f, df_between, df_within),
        {"num df": df_between, "denom df": df_within},
    )
