"""Tests of equal variances: F, Bartlett's, Fligner and Killeen's, and Levene's."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.classical import arithmetic
from lmfit_r.classical.arithmetic import interval, median, moments, ranks, sided, tail_area
from lmfit_r.classical.inputs import (
    formula_of,
    grouped_values,
    groups_of,
    samples_of,
    several_groups,
    side_of,
    single,
)
from lmfit_r.classical.means import pooled_f, summarised
from lmfit_r.core.abilities import HasDesign, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, as_numbers, complete, crossed, split, words
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import sides
from lmfit_r.listings.coefficients import anova_listing
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.htest import HTest
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.values.vectors import Factor, Fitted, Logical, Value


def _variance(x: Array | None) -> tuple[float, int]:
    if x is None:
        raise DataError('`var_test` compares two samples: give `x` and `y`, or "y ~ group"')
    count, _, squares = summarised(x[np.isfinite(x)] if np.isinf(x).any() else x, least=2)
    return squares / (count - 1), count - 1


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
        An `HTest`.

    Example:
        >>> print(var_test("len ~ supp", data=data("ToothGrowth")).estimate)
        ratio of variances
                 0.6385951
    """
    caller, side = Caller(var_test), side_of(alternative)
    check_level(conf_level, "conf_level")
    if single(ratio, "ratio") <= 0:
        raise LmfitError("`ratio` must be positive")
    written = formula_of(caller, x, y, formula, data, subset, na_action)
    if isinstance(x, Fitted) and isinstance(y, Fitted):
        name = f"{words(caller, 'x', x)} and {words(caller, 'y', y)}"
        (first, top), (second, bottom) = map(_residual_variance, (x, y))
    else:
        given = samples_of(caller, x, y, written)
        name = given.name
        (first, top), (second, bottom) = map(_variance, (given.x, given.y))
    estimate = arithmetic.ratio(first, second)
    f, area = estimate / ratio, tail_area(conf_level, side)
    upper = special.fdtrc(top, bottom, f)
    lowest, highest = (estimate / special.fdtri(top, bottom, own) for own in (1 - area, area))
    return HTest(
        "F test to compare two variances",
        name,
        {"F": f},
        sided(side, 1.0 if f == inf else special.fdtr(top, bottom, f), upper),
        {"num df": top, "denom df": bottom},
        alternative=side,
        estimate={"ratio of variances": estimate},
        null_value={"ratio of variances": ratio},
        conf_int=interval(side, lowest, highest, least=0.0),
        conf_level=conf_level,
    )


def _residual_variance(fit: Any) -> tuple[float, int]:
    model = require(fit, LeastSquares, "var_test")
    residuals, df = model.residuals_of("response"), int(model.estimates.df)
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
        An `HTest`.

    Example:
        >>> print(bartlett_test("count ~ spray", data=data("InsectSprays")).statistic)
        Bartlett's K-squared
                    25.95983
    """
    caller = Caller(bartlett_test)
    written = formula_of(caller, x, g, formula, data, subset, na_action)
    y, groups, name = groups_of(caller, x, g, written)
    sizes, _, squares = np.array([summarised(own, least=2) for own in split(y, groups)]).T
    dfs, df = sizes - 1, len(sizes) - 1
    with np.errstate(all="ignore"):
        spread = -dfs @ np.log(squares / dfs / (squares.sum() / dfs.sum()))
    statistic = spread / (1 + ((1 / dfs).sum() - 1 / dfs.sum()) / (3 * df))
    method, p_value = "Bartlett test of homogeneity of variances", chisq_tail(statistic, df)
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
        An `HTest`.

    Example:
        >>> round(fligner_test("count ~ spray", data=data("InsectSprays")).p_value, 5)
        0.01282
    """
    caller = Caller(fligner_test)
    written = formula_of(caller, x, g, formula, data, subset, na_action)
    y, groups, name = groups_of(caller, x, g, written)
    distances = [np.abs(own - median(own)) for own in split(y, groups)]
    sizes = np.array(list(map(len, distances)))
    scores = special.ndtri((1 + ranks(np.concatenate(distances))[0] / (len(y) + 1)) / 2)
    mean, squares = moments(scores)
    totals = np.add.reduceat(scores - mean, sizes.cumsum() - sizes)
    statistic = arithmetic.ratio(float(totals @ (totals / sizes)) * (len(y) - 1), squares)
    method, df = "Fligner-Killeen test of homogeneity of variances", len(sizes) - 1
    named = {"Fligner-Killeen:med chi-squared": statistic}
    return HTest(method, name, named, chisq_tail(statistic, df), {"df": df})


class LeveneTable(Table):
    """The analysis of variance of distances from the groups' centres."""

    def tidy(self, *_: Any, **__: Any) -> pd.DataFrame:
        """One row, with broom's columns."""
        (df, statistic, p_value), (residual, *_rest) = self.to_numpy().tolist()
        row = {"statistic": statistic, "p.value": p_value, "df": df, "df.residual": residual}
        return pd.DataFrame([row])


def _trimmed_mean(x: Array, trim: float) -> float:
    cut = int(len(x) * trim)
    return median(x) if trim >= 0.5 else moments(np.sort(x)[cut : len(x) - cut] if cut else x)[0]


def _centre(center: Any, trim: float | None) -> tuple[Callable[[Array], float], str]:
    """The function that gives a group's centre, and R's words for it."""
    name = getattr(center, "__name__", "<function>")
    if not callable(center):
        name = choose("center", "median" if center is None else center, ("median", "mean"))
    ours = not callable(center) or getattr(center, "__module__", "").startswith("lmfit_r")
    shown = f'"{name}"' if isinstance(center, str) else name
    if trim is None:
        known: dict[str, Callable[[Array], float]] = {
            "median": median,
            "mean": partial(_trimmed_mean, trim=0),
        }
        return known[name] if ours and name in known else center, shown
    if name != "mean" or single(trim, "trim") < 0:
        raise LmfitError("`trim` is a share from 0 to 0.5, and goes with `center=mean`")
    return partial(_trimmed_mean, trim=trim), f"{shown}: {format_number(trim)}"


def _levene_values(formula: Formula) -> list[Value]:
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


def _fit_values(fit: Fitted) -> list[Value]:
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
    """Levene's test of equal variances, as in car: by default Brown and Forsythe's, on medians.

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
    centre, shown = _centre(center, trim)
    written = formula_of(caller, y, group, None, data, subset, None)
    if written is not None:
        values = _levene_values(written)
    elif isinstance(y, Fitted):
        values = _fit_values(y)
    elif group is None:
        values = list(groups_of(caller, y, None, None)[:2])
    else:
        values = grouped_values({"y": y, "group": group})
        if not isinstance(values[1], Factor):
            warn(f"{words(caller, 'group', group)} coerced to factor.")
    response, *factors = complete(*values)
    groups = split(as_numbers(response, "y"), several_groups(crossed(factors)))
    samples = [summarised(np.abs(own - centre(own))) for own in groups]
    if sum(squares - 1e-10 * size * mean**2 for size, mean, squares in samples) < 0:
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    f, top, bottom = pooled_f(samples)
    cells = np.array([[top, f, f_tail(f, top, bottom)], [bottom, NA, NA]])
    heading = f"Levene's Test for Homogeneity of Variance (center = {shown})"
    source = Labelled(["group", " "], ["Df", "F value", "Pr(>F)"], cells)
    return table(source, partial(anova_listing, heading=[heading]), LeveneTable)
