"""Tests of several groups by ranks: Kruskal and Wallis's, and Friedman's for blocks."""

from functools import reduce
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array, run_lengths
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import signif
from lmfit_r.classical.arithmetic import divide, rank_with_ties, tie_term
from lmfit_r.classical.observed_counts import cross_tabulate
from lmfit_r.classical.samples import read_formula, read_groups
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    argument_text,
    as_numbers,
    complete_rows,
    factor_of,
    paired_values,
    value_of,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.values.vectors import Matrix, Value, missing

_FEW_GROUPS = 12  # Up to here, comparing all pairs of columns is quicker than sorting each row.


def kruskal_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """The Kruskal-Wallis rank sum test that several groups have the same location.

    Args:
        x: Numbers or ordered categories, a list of samples, or a formula "y ~ group".
        g: The group of each number.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> round(kruskal_test("weight ~ group", data=data("PlantGrowth")).p_value, 5)
        0.01842
    """
    caller = Caller(kruskal_test)
    parsed_formula = read_formula(caller, x, g, formula, data, subset, na_action)
    y, groups, name = read_groups(caller, x, g, parsed_formula, ordinal=True)
    n = len(y)
    df = len(groups.levels) - 1
    ranks, _ = rank_with_ties(y)
    ties = tie_term(run_lengths(signif(np.sort(y), 15)))  # R counts as tied what it prints alike.
    totals = np.bincount(groups.codes, ranks - (n + 1) / 2)
    between = float(totals @ (totals / np.bincount(groups.codes)))
    statistic = divide(12 * between * (n - 1), float(n**3 - n) - ties)
    named_statistic = {"Kruskal-Wallis chi-squared": statistic}
    return HTest(
        "Kruskal-Wallis rank sum test", name, named_statistic, chisq_tail(statistic, df), {"df": df}
    )


def _table_by_block(y: Value, groups: Value, blocks: Value) -> Array:
    """The values in a table, with a row for each block and a column for each group."""
    if missing(groups).any() or missing(blocks).any():
        raise DataError("the groups and the blocks can't have missing values")
    group, block = factor_of(groups), factor_of(blocks)
    values = as_numbers(y, "y")
    shape = len(block.levels), len(group.levels)
    if len(values) != prod(shape) or (cross_tabulate([block, group]) != 1).any():
        raise DataError(
            "not an unreplicated complete block design: every block needs exactly one value "
            "for each group. Samples go in as the columns of one table"
        )
    table = np.empty(shape)
    table[block.codes, group.codes] = values
    return table


def _table_from_formula(formula: Formula) -> tuple[Array, str]:
    """The table by block for `y ~ group | block`, and R's name for the data."""
    if formula.response is None or formula.right.tags != ("|",):
        raise formula.misshapen("`y ~ group | block`")
    variables = [formula.response, *formula.right.args]
    table = _table_by_block(*complete_rows(*formula.values(variables)))
    return table, " and ".join(map(deparse, variables))


def _read_wide_table(y: Any) -> Value:
    """A table given with a row for each block.

    Nested lists are rows. Arrays in a list may as well be the groups' samples, and are refused.
    """
    if isinstance(y, list | tuple) and y and hasattr(y[0], "shape") and np.ndim(y[0]):
        raise DataError(
            "these vectors may be groups or blocks; give a table with a column for each group: "
            "`np.column_stack(y)` if they are groups, or `np.array(y)` if they are blocks"
        )
    if isinstance(y, dict) or is_foreign_table(y):
        y = as_frame(y)
    return value_of(y, "y")


def _centred_ranks(table: Array) -> Array:
    """For each value, twice the amount by which its rank in its row exceeds the mean rank."""
    if table.shape[1] > _FEW_GROUPS:
        return np.array([2 * rank_with_ties(row)[0] - len(row) - 1 for row in table])
    # That is the number of smaller values in its row less the number of larger ones.
    columns = np.ascontiguousarray(table.T)
    signs = ((columns > other).astype(np.int8) - (columns < other) for other in columns)
    return reduce(np.add, signs).T.astype(float)


def friedman_test(
    y: Any = None,
    groups: Any = None,
    blocks: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
) -> HTest:
    """Friedman's rank sum test, for one value of each group in each block.

    Args:
        y: Numbers, a matrix with a row for each block, or a formula "y ~ group | block".
        groups: The group of each number.
        blocks: The block of each number.
        formula: The formula, if it is given by name.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.
        na_action: "na.fail" refuses missing values, which are otherwise left out.

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(friedman_test([[1, 2, 3], [2, 3, 5], [1, 4, 2]]).statistic)
        Friedman chi-squared
                    4.666667
    """
    caller = Caller(friedman_test)
    parsed_formula = read_formula(caller, y, groups, formula, data, subset, na_action)
    if parsed_formula is not None:
        table, name = _table_from_formula(parsed_formula)
    elif groups is None and isinstance(wide := _read_wide_table(y), Matrix):
        table = wide.values
        name = argument_text(caller, "y", y)
    else:
        given = {"y": y, "groups": groups, "blocks": blocks}
        table = _table_by_block(*paired_values(given))
        names = [argument_text(caller, argument, value) for argument, value in given.items()]
        name = f"{names[0]}, {names[1]} and {names[2]}"
    table = table[~np.isnan(table).any(axis=1)]  # A block with a missing value is left out whole.
    df = table.shape[1] - 1
    if df < 1 or not len(table):
        raise DataError("Friedman's test needs two groups or more, and a complete block")
    centred = _centred_ranks(table)
    totals = centred.sum(axis=0)
    statistic = divide(df * float(totals @ totals), float((centred * centred).sum()))
    named_statistic = {"Friedman chi-squared": statistic}
    return HTest(
        "Friedman rank sum test", name, named_statistic, chisq_tail(statistic, df), {"df": df}
    )
