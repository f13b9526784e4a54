"""Tests of every pair of groups, with adjusted p-values."""

from collections.abc import Sequence
from functools import cached_property
from math import inf, isnan
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.classical.adjustment import METHODS, adjust_p_values
from lmfit_r.classical.alternatives import side_of, t_p_value
from lmfit_r.classical.mean_tests import mean_or_difference, standard_error, summarise_sample
from lmfit_r.classical.samples import read_formula, require_several_groups
from lmfit_r.classical.wilcoxon import Wilcoxon
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    argument_text,
    as_numbers,
    factor_of,
    paired_values,
    split_by_group,
    without_missing,
)
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.p_value_marks import as_p_values
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed


def _pairs(count: int) -> list[tuple[int, int]]:
    """Each later group with each earlier one, in the order of the lower triangle's rows."""
    return [(later, earlier) for later in range(count) for earlier in range(later)]


class PairwiseTests(Printed, Fields):
    """R's `pairwise.htest`: the adjusted p-value of each pair of groups."""

    _fields: ClassVar[Sequence[str]] = ("method", "data_name", "p_value", "p_adjust_method")

    def __init__(
        self,
        method: str,
        data_name: str,
        levels: Sequence[str],
        p_values: Sequence[float] | Array,
        adjustment: str,
    ) -> None:
        self.method = method
        self.data_name = data_name
        self._levels = levels
        self.p_adjust_method = choose("p_adjust_method", adjustment, METHODS)
        self._adjusted = adjust_p_values(np.array(p_values, dtype=float), self.p_adjust_method)

    def _triangle(self) -> Array:
        size = len(self._levels) - 1
        cells = np.full((size, size), NA)
        cells[np.tri(size, dtype=bool)] = self._adjusted
        return cells

    @cached_property
    def p_value(self) -> Table:
        """The lower triangle of adjusted p-values."""
        return as_p_values(table(Labelled(self._levels[1:], self._levels[:-1], self._triangle())))

    def _listing(self, style: Style) -> Listing:
        size = len(self._levels) - 1
        digits = style.given_digits or max(1, style.digits - 5)
        cells = format_p_values(self._triangle().T.ravel().tolist(), digits, missing="-")
        columns = [cells[start : start + size] for start in range(0, len(cells), size)]
        title = f"Pairwise comparisons using {self.method} "
        return [
            Section(
                ["", f"\t{title}", "", f"data:  {self.data_name} ", ""],
                Grid(self._levels[1:], self._levels[:-1], columns, left=True),
                ["", f"P value adjustment method: {self.p_adjust_method} "],
            )
        ]

    def tidy(self, *_: Any, **__: Any) -> pd.DataFrame:
        """A row for each pair, with broom's columns."""
        rows = [
            (self._levels[later], self._levels[earlier], p_value)
            for (later, earlier), p_value in zip(_pairs(len(self._levels)), self._adjusted)
            if not isnan(p_value)
        ]
        return pd.DataFrame(rows, columns=["group1", "group2", "p.value"])


def _split_into_groups(
    caller: Caller, x: Any, g: Any, formula: Formula | None
) -> tuple[list[Array], Sequence[str], str]:
    """Each group's numbers, with their missing values; the levels; and R's name for the data."""
    if formula is not None:
        y, by, name = formula.by_group()
    elif g is None:
        raise DataError('give numbers and their groups, or "y ~ group"; `melt` stacks a wide table')
    else:
        value, by = paired_values({"x": x, "g": g})
        y = as_numbers(value, "x")
        name = f"{argument_text(caller, 'x', x)} and {argument_text(caller, 'g', g)}"
    groups = require_several_groups(factor_of(by))
    count = len(groups.levels)
    limits.check(count, limits.PAIRWISE_GROUPS, f"{count:,} groups", "Are `x` and `g` swapped?")
    return split_by_group(y, groups), groups.levels, name


@np.errstate(invalid="ignore")
def _differences(first: Array, second: Array) -> Array:
    if len(first) != len(second):
        raise DataError(
            f"paired groups must be of one size, but two have {len(first):,} and {len(second):,}"
        )
    return without_missing(first - second)


@np.errstate(all="ignore")
def _pooled_p_values(groups: list[Array], side: str) -> Array:
    """The t-tests of all pairs, with one standard deviation from all the groups."""
    sizes, means, squares = np.array(
        [summarise_sample(without_missing(group)) for group in groups]
    ).T
    if sizes.max() < 2:
        raise DataError("a pooled SD needs a group with two observations or more")
    df = (sizes - 1).sum()
    later, earlier = np.tri(len(groups), k=-1, dtype=bool).nonzero()
    std_errors = np.sqrt(squares.sum() / df * (1 / sizes[later] + 1 / sizes[earlier]))
    t = (means[later] - means[earlier]) / std_errors
    if side == "two.sided":
        return 2 * special.stdtr(df, -np.abs(t))
    return special.stdtr(df, t if side == "less" else -t)


def _separate_p_values(groups: list[Array], side: str, paired: bool, var_equal: bool) -> Array:
    """The t-tests of all pairs, each of which uses only its own two groups."""
    pairs = _pairs(len(groups))
    if paired:
        tests = [[summarise_sample(_differences(groups[i], groups[j]))] for i, j in pairs]
    else:
        summaries = [summarise_sample(without_missing(group)) for group in groups]
        tests = [[summaries[i], summaries[j]] for i, j in pairs]
    p_values = []
    for samples in tests:
        std_error, df = standard_error(samples, var_equal)
        p_values.append(t_p_value(mean_or_difference(samples) / std_error, df, side))
    return np.array(p_values)


def pairwise_t_test(
    x: Any,
    g: Any = None,
    p_adjust_method: str = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: str = "two.sided",
    *,
    var_equal: bool = False,
    data: Any = None,
    subset: Any = None,
) -> PairwiseTests:
    """t-tests of every pair of groups, adjusted for their number.

    Args:
        x: Numbers, or a formula "y ~ group".
        g: The group of each number.
        p_adjust_method: A method of `p_adjust`.
        pool_sd: Use one standard deviation for all groups. It is the default unless `paired`.
        paired: Whether every group holds the same subjects, in the same order.
        alternative: "two.sided", "less" or "greater", for the later group against the earlier.
        var_equal: Without `pool_sd`, pool the variances of each pair.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        `PairwiseTests`, whose `p_value` is a table.

    Example:
        >>> plants = data("PlantGrowth")
        >>> print(pairwise_t_test(plants["weight"], plants["group"]).p_value)
                  ctrl       trt1
        trt1 0.1943879         NA
        trt2 0.1753634 0.01337771
    """
    caller = Caller(pairwise_t_test)
    side = side_of(alternative)
    if paired and pool_sd:
        raise LmfitError("paired tests can't pool the SD; leave out `pool_sd`")
    formula = read_formula(caller, x, g, None, data, subset, None)
    groups, levels, name = _split_into_groups(caller, x, g, formula)
    if pool_sd is None:
        pool_sd = not paired
    if pool_sd:
        method = "t tests with pooled SD"
        p_values = _pooled_p_values(groups, side)
    else:
        method = "paired t tests" if paired else "t tests with non-pooled SD"
        p_values = _separate_p_values(groups, side, paired, var_equal)
    return PairwiseTests(method, name, levels, p_values, p_adjust_method)


def pairwise_wilcox_test(
    x: Any,
    g: Any = None,
    p_adjust_method: str = "holm",
    paired: bool = False,
    *,
    alternative: str = "two.sided",
    exact: bool | None = None,
    correct: bool = True,
    digits_rank: float = inf,
    data: Any = None,
    subset: Any = None,
) -> PairwiseTests:
    """Wilcoxon tests of every pair of groups, adjusted for their number.

    Args:
        x: Numbers, or a formula "y ~ group".
        g: The group of each number.
        p_adjust_method: A method of `p_adjust`.
        paired: Whether every group holds the same subjects, in the same order.
        alternative: "two.sided", "less" or "greater", for the later group against the earlier.
        exact: As in `wilcox_test`.
        correct: As in `wilcox_test`.
        digits_rank: As in `wilcox_test`.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        `PairwiseTests`, whose `p_value` is a table.

    Example:
        >>> print(pairwise_wilcox_test([1, 2, 3, 4, 5, 6], list("aaabbb")).p_value)
            a
        b 0.1
    """
    caller = Caller(pairwise_wilcox_test)
    side = side_of(alternative)
    formula = read_formula(caller, x, g, None, data, subset, None)
    groups, levels, name = _split_into_groups(caller, x, g, formula)
    digits = digits_rank if digits_rank == inf else single_number(digits_rank, "digits_rank")
    if not paired:
        groups = [without_missing(group) for group in groups]
    p_values, methods = [], []
    for i, j in _pairs(len(groups)):
        if paired:
            test = Wilcoxon(_differences(groups[i], groups[j]), None, digits=digits)
        else:
            test = Wilcoxon(groups[i], groups[j], digits=digits)
        is_exact = test.is_exact(exact)
        p_values.append(test.p_value(side, is_exact, correct))
        methods.append(test.method(is_exact, correct))
    # R names the whole after its first test, though only some of them may be exact.
    return PairwiseTests(methods[0], name, levels, p_values, p_adjust_method)
