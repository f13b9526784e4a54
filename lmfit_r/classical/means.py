"""Tests of means: Student's and Welch's t, and the one-way analysis of means."""

from math import sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.classical.arithmetic import EPSILON, interval, moments, ratio, t_p, tail_area
from lmfit_r.classical.inputs import formula_of, samples_of, several_groups, side_of, single
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, as_numbers, complete, crossed, split
from lmfit_r.language.deparse import deparse
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.htest import HTest

# A sample's size, mean, and sum of squares about the mean.
Sample = tuple[int, float, float]


def summarised(x: Array, least: int = 1) -> Sample:
    """What a test of means needs of a sample."""
    if len(x) < least:
        raise DataError(f"not enough observations: a sample has {len(x)}, and needs {least}")
    return len(x), *moments(x)


def standard_error(samples: list[Sample], var_equal: bool) -> tuple[float, float]:
    """Of one mean, or of the difference of two, with its degrees of freedom."""
    sizes, means, squares = zip(*samples)
    df: float = sum(sizes) - len(sizes)
    pooled = var_equal or len(samples) == 1
    if df < 1 or min(sizes) < (1 if pooled else 2):
        found = " and ".join(map(str, sizes))
        raise DataError(f"not enough observations ({found}) to estimate the variance")
    if pooled:
        variance = sum(squares) / df * sum(1 / size for size in sizes)
    else:
        shares = [own / (size - 1) / size for size, own in zip(sizes, squares)]
        variance = sum(shares)
        df = 1 / sum(ratio(share, variance) ** 2 / (size - 1) for size, share in zip(sizes, shares))
    if sqrt(variance) <= 10 * EPSILON * max(map(abs, means)):
        raise DataError("the data are essentially constant, so there is no t statistic")
    return sqrt(variance), df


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
    """The t-test of one sample, of pairs, or of two samples, for which Welch's is the default.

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
    side, mu = side_of(alternative), single(mu, "mu")
    check_level(conf_level, "conf_level")
    written = formula_of(caller, x, y, formula, data, subset, na_action)
    given = samples_of(caller, x, y, written, paired)
    samples = [summarised(own) for own in (given.x, given.y) if own is not None]
    error, df = standard_error(samples, var_equal)
    means = [mean for _, mean, _ in samples]
    if given.paired:
        method, tested, labels = "Paired t-test", "mean difference", ["mean difference"]
    elif given.y is None:
        method, tested, labels = "One Sample t-test", "mean", ["mean of x"]
    else:
        method = f"{'' if var_equal else 'Welch'} Two Sample t-test"
        tested, labels = "difference in means", ["mean of x", "mean of y"]
        if given.levels:
            tested += " between group {} and group {}".format(*given.levels)
            labels = [f"mean in group {level}" for level in given.levels]
    centre = means[0] - sum(means[1:])
    t = (centre - mu) / error
    reach = -error * float(special.stdtrit(df, tail_area(conf_level, side)))
    return HTest(
        method,
        given.name,
        {"t": t},
        t_p(t, df, side),
        {"df": df},
        alternative=side,
        estimate=dict(zip(labels, means)),
        null_value={tested: mu},
        conf_int=interval(side, centre - reach, centre + reach),
        conf_level=conf_level,
        stderr=error,
        contrast=given.y is not None,
    )


def pooled_f(samples: list[Sample]) -> tuple[float, int, int]:
    """The F of a one-way analysis of variance, and its degrees of freedom."""
    sizes, means, squares = np.array(samples).T
    count = int(sizes.sum())
    between = float(sizes @ (means - sizes @ means / count) ** 2)
    top, bottom = len(samples) - 1, count - len(samples)
    return ratio(between * bottom, float(squares.sum()) * top), top, bottom


@np.errstate(all="ignore")
def _welch_f(samples: list[Sample]) -> tuple[float, int, float]:
    """Welch (1951)."""
    sizes, means, squares = np.array(samples).T
    count, weights = len(samples), sizes * (sizes - 1) / squares
    shares = weights / weights.sum()
    spread = ((1 - shares) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    between = weights @ (means - shares @ means) ** 2 / (count - 1)
    return between / (1 + 2 * (count - 2) * spread), count - 1, 1 / (3 * spread)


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
        An `HTest`.

    Example:
        >>> print(oneway_test("weight ~ feed", data=data("chickwts")).parameter)
          num df denom df
         5.00000 29.95204
    """
    written = Formula(formula, data, subset, na_action, Caller(oneway_test))
    variables = written.variables()
    if written.response is None or not variables:
        raise written.misshapen("`y ~ group`")
    y, *factors = complete(*written.values([written.response, *variables]))
    response = deparse(written.response)
    groups = split(as_numbers(y, response), several_groups(crossed(factors)))
    samples = [summarised(group, least=2) for group in groups]
    f, top, bottom = pooled_f(samples) if var_equal else _welch_f(samples)
    return HTest(
        "One-way analysis of means" + ("" if var_equal else " (not assuming equal variances)"),
        f"{response} and {deparse(written.right)}",
        {"F": f},
        f_tail(f, top, bottom),
        {"num df": top, "denom df": bottom},
    )
