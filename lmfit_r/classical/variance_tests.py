"""Tests of equal variances: F, Bartlett's, Fligner and Killeen's, and Levene's."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arguments import check_level, choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.classical.alternatives import p_value_from_tails, side_of, sided_limits, tail_area
from lmfit_r.classical.arithmetic import divide, mean_and_squares, median, rank_with_ties
from lmfit_r.classical.mean_tests import pooled_f, summarise_sample
from lmfit_r.classical.samples import (
    grouped_values,
    read_formula,
    read_groups,
    read_samples,
    require_several_groups,
)
from lmfit_r.core.abilities import HasDesign, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    argument_text,
    as_numbers,
    complete_rows,
    cross_groups,
    split_by_group,
)
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.spelling import is_ours
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import sides
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.values.vectors import Factor, Fitted, Logical, Value


def _sample_variance(x: Array) -> tuple[float, int]:
    """A sample's variance and its degrees of freedom. As in R, infinite values are left out."""
    if np.isinf(x).any():
        x = x[np.isfinite(x)]
    sample = summarise_sample(x, least=2)
    return sample.variance, sample.size - 1


def var_test(
    x: Any = None,
    y: Any = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """The F test that compares the variances of two normal samples.

    Args:
        x: Numbers, a formula "y ~ group", or a linear model, for its residual variance.
        y: The second sample or model.
        ratio: The ratio of the variances under the null hypothesis.
        alternative: "two.sided", "less" or "greater".
        conf_level: The level of the confidence interval.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(var_test("len ~ supp", data=data("ToothGrowth")).estimate)
        ratio of variances
                 0.6385951
    """
    caller = Caller(var_test)
    side = side_of(alternative)
    check_level(conf_level, "conf_level")
    if single_number(ratio, "ratio") <= 0:
        raise LmfitError("`ratio` must be positive")
    parsed_formula = read_formula(caller, x, y, formula, data, subset, na_action)
    if isinstance(x, Fitted) and isinstance(y, Fitted):
        name = f"{argument_text(caller, 'x', x)} and {argument_text(caller, 'y', y)}"
        variances = [_residual_variance(x), _residual_variance(y)]
    else:
        given = read_samples(caller, x, y, parsed_formula)
        if given.y is None:
            raise DataError('`var_test` compares two samples: give `x` and `y`, or "y ~ group"')
        name = given.name
        variances = [_sample_variance(values) for values in given.arrays]
    (x_variance, x_df), (y_variance, y_df) = variances
    estimate = divide(x_variance, y_variance)
    f = estimate / ratio
    lower_tail = 1.0 if f == inf else special.fdtr(x_df, y_df, f)
    upper_tail = special.fdtrc(x_df, y_df, f)
    area = tail_area(conf_level, side)
    lowest = estimate / special.fdtri(x_df, y_df, 1 - area)
    highest = estimate / special.fdtri(x_df, y_df, area)
    return HTest(
        "F test to compare two variances",
        name,
        {"F": f},
        p_value_from_tails(side, lower_tail, upper_tail),
        {"num df": x_df, "denom df": y_df},
        alternative=side,
        estimate={"ratio of variances": estimate},
        null_value={"ratio of variances": ratio},
        conf_int=sided_limits(side, lowest, highest, least=0.0),
        conf_level=conf_level,
    )


def _residual_variance(fit: Fitted) -> tuple[float, int]:
    """A model's residual variance and its degrees of freedom. R's test ignores any weights."""
    model = require(fit, LeastSquares, "var_test")
    residuals = model.residuals_of("response")
    df = int(model.estimates.df)
    if df < 1:
        raise DataError("a model has no residual degrees of freedom")
    return float(residuals @ residuals) / df, df


def bartlett_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """Bartlett's test that several normal samples have the same variance.

    Args:
        x: Numbers, a list of samples, or a formula "y ~ group".
        g: The group of each number.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(bartlett_test("count ~ spray", data=data("InsectSprays")).statistic)
        Bartlett's K-squared
                    25.95983
    """
    caller = Caller(bartlett_test)
    parsed_formula = read_formula(caller, x, g, formula, data, subset, na_action)
    y, groups, name = read_groups(caller, x, g, parsed_formula)
    sizes, _, squares = np.array(
        [summarise_sample(group, least=2) for group in split_by_group(y, groups)]
    ).T
    group_dfs = sizes - 1
    df = len(sizes) - 1
    pooled_variance = squares.sum() / group_dfs.sum()
    with np.errstate(all="ignore"):
        likelihood_ratio = -group_dfs @ np.log(squares / group_dfs / pooled_variance)
    correction = 1 + ((1 / group_dfs).sum() - 1 / group_dfs.sum()) / (3 * df)
    statistic = likelihood_ratio / correction
    method = "Bartlett test of homogeneity of variances"
    p_value = chisq_tail(statistic, df)
    return HTest(method, name, {"Bartlett's K-squared": statistic}, p_value, {"df": df})


def fligner_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """The Fligner-Killeen test of equal variances, by ranks of distances from the medians.

    Args:
        x: Numbers, a list of samples, or a formula "y ~ group".
        g: The group of each number.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> round(fligner_test("count ~ spray", data=data("InsectSprays")).p_value, 5)
        0.01282
    """
    caller = Caller(fligner_test)
    parsed_formula = read_formula(caller, x, g, formula, data, subset, na_action)
    y, groups, name = read_groups(caller, x, g, parsed_formula)
    distances = [np.abs(group - median(group)) for group in split_by_group(y, groups)]
    sizes = np.array([len(group) for group in distances])
    ranks, _ = rank_with_ties(np.concatenate(distances))
    scores = special.ndtri((1 + ranks / (len(y) + 1)) / 2)  # Quantiles of the half-normal.
    mean, squares = mean_and_squares(scores)
    group_totals = np.add.reduceat(scores - mean, sizes.cumsum() - sizes)
    between = float(group_totals @ (group_totals / sizes))
    statistic = divide(between * (len(y) - 1), squares)
    df = len(sizes) - 1
    method = "Fligner-Killeen test of homogeneity of variances"
    named_statistic = {"Fligner-Killeen:med chi-squared": statistic}
    return HTest(method, name, named_statistic, chisq_tail(statistic, df), {"df": df})


class LeveneTable(Table):
    """The analysis of variance of distances from the groups' centres."""

    def tidy(self, *_: Any, **__: Any) -> pd.DataFrame:
        """One row, with broom's columns."""
        of_groups, of_residuals = self.to_numpy().tolist()
        df, statistic, p_value = of_groups
        row = {"statistic": statistic, "p.value": p_value, "df": df, "df.residual": of_residuals[0]}
        return pd.DataFrame([row])


def _trimmed_mean(x: Array, trim: float) -> float:
    if trim >= 0.5:
        return median(x)
    dropped = int(len(x) * trim)
    if dropped:
        x = np.sort(x)[dropped:-dropped]
    mean, _ = mean_and_squares(x)
    return mean


def _read_center(center: Any, trim: float | None) -> tuple[Callable[[Array], float], str]:
    """The function that gives a group's centre, and R's words for it in the heading."""
    if callable(center):
        name = getattr(center, "__name__", "<function>")
    else:
        name = choose("center", "median" if center is None else center, ("median", "mean"))
    shown = f'"{name}"' if isinstance(center, str) else name
    if trim is not None:
        if name != "mean" or single_number(trim, "trim") < 0:
            raise LmfitError("`trim` is a share from 0 to 0.5, and goes with `center=mean`")
        return partial(_trimmed_mean, trim=trim), f"{shown}: {format_number(trim)}"
    # Our public `mean` and `median` have quicker forms here, for clean numbers.
    if callable(center) and not (is_ours(center) and name in ("median", "mean")):
        return center, shown
    return median if name == "median" else partial(_trimmed_mean, trim=0), shown


def _variables_of_formula(formula: Formula) -> list[Value]:
    """The response, and after it the factors."""
    variables = formula.variables()
    if formula.response is None or not variables:
        raise formula.misshapen("`y ~ group`")
    if "+" in formula.right.tags:
        raise formula.misshapen("`y ~ a * b`, with the factors completely crossed")
    values = formula.values([formula.response, *variables])
    _check_groups(dict(zip(map(deparse, variables), values[1:])))
    return values


def _check_groups(predictors: dict[str, Value]) -> None:
    for name, value in predictors.items():
        if not isinstance(value, Factor | Logical):
            raise DataError(f"Levene's test needs groups, not numbers; write `factor({name})`")


def _variables_of_fit(fit: Fitted) -> list[Value]:
    """The response, and after it the factors."""
    model = require(fit, HasDesign, "leveneTest")
    terms, values = model.request.terms, model.frame.values
    if not terms.predictors or "+" in sides(terms.formula)[1].tags:
        raise DataError("the model's factors must be completely crossed, as in `y ~ a * b`")
    _check_groups({label: values[label] for label in terms.predictors})
    return [values[label] for label in (model.response_label, *terms.predictors)]


def leveneTest(
    y: Any,
    group: Any = None,
    center: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    trim: float | None = None,
) -> LeveneTable:
    """Levene's test. A small p-value says that the groups' variances differ.

    As in R's car package, it measures distances from each group's median by default, which is Brown
    and Forsythe's version.

    Args:
        y: A formula such as "y ~ a * b", a fit of such a formula, numbers, or a list of samples.
        group: The group of each number.
        center: `median` (the default), `mean`, or any function that gives a group's centre.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        trim: The share to trim from each end, with `center=mean`.

    Returns:
        The analysis of variance of the distances from the centres.

    Example:
        >>> print(leveneTest("weight ~ group", data=data("PlantGrowth")))
        Levene's Test for Homogeneity of Variance (center = median)
              Df F value Pr(>F)
        group  2  1.1192 0.3412
              27
    """
    caller = Caller(leveneTest)
    centre, shown = _read_center(center, trim)
    parsed_formula = read_formula(caller, y, group, None, data, subset, None)
    if parsed_formula is not None:
        values = _variables_of_formula(parsed_formula)
    elif isinstance(y, Fitted):
        values = _variables_of_fit(y)
    elif group is None:
        numbers, which_sample, _ = read_groups(caller, y, None, None)
        values = [numbers, which_sample]
    else:
        values = grouped_values({"y": y, "group": group})
        if not isinstance(values[1], Factor):
            warn(f"{argument_text(caller, 'group', group)} coerced to factor.")
    response, *factors = complete_rows(*values)
    groups = split_by_group(
        as_numbers(response, "y"), require_several_groups(cross_groups(factors))
    )
    samples = [summarise_sample(np.abs(group - centre(group))) for group in groups]
    residual_squares = sum(sample.squares for sample in samples)
    fitted_squares = sum(sample.size * sample.mean**2 for sample in samples)
    if residual_squares < 1e-10 * fitted_squares:  # This is the rule of R's `anova`.
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    f, df_between, df_within = pooled_f(samples)
    cells = np.array([[df_between, f, f_tail(f, df_between, df_within)], [df_within, NA, NA]])
    heading = f"Levene's Test for Homogeneity of Variance (center = {shown})"
    source = Labelled(["group", " "], ["Df", "F value", "Pr(>F)"], cells)
    return table(source, partial(anova_listing, heading=[heading]), LeveneTable)
