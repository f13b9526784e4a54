"""Tests of several groups by ranks: Kruskal and Wallis's, and Friedman's for blocks."""

from functools import reduce
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import signif
from lmfit_r.classical.arithmetic import ranks, ratio, runs, tie_term
from lmfit_r.classical.inputs import formula_of, groups_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    as_numbers,
    complete,
    factor_of,
    paired_values,
    value_of,
    words,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest
from lmfit_r.values.convert import as_frame, is_foreign_table
from lmfit_r.values.vectors import Matrix, Value, missing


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
        An `HTest`.

    Example:
        >>> round(kruskal_test("weight ~ group", data=data("PlantGrowth")).p_value, 5)
        0.01842
    """
    caller = Caller(kruskal_test)
    written = formula_of(caller, x, g, formula, data, subset, na_action)
    y, groups, name = groups_of(caller, x, g, written, ordinal=True)
    own, n, df = ranks(y)[0], len(y), len(groups.levels) - 1
    ties = tie_term(runs(signif(np.sort(y), 15)))  # R counts as tied what it prints alike.
    totals = np.bincount(groups.codes, own - (n + 1) / 2)
    between = float(totals @ (totals / np.bincount(groups.codes)))
    statistic = ratio(12 * between * (n - 1), float(n**3 - n) - ties)
    named = {"Kruskal-Wallis chi-squared": statistic}
    return HTest("Kruskal-Wallis rank sum test", name, named, chisq_tail(statistic, df), {"df": df})


def _by_block(y: Value, groups: Value, blocks: Value) -> Array:
    """A row for each block and a column for each group."""
    if missing(groups).any() or missing(blocks).any():
        raise DataError("the groups and the blocks can't have missing values")
    column, row = factor_of(groups), factor_of(blocks)
    width, values = len(column.levels), as_numbers(y, "y")
    cells = row.codes * np.int64(width) + column.codes
    if len(values) != width * len(row.levels) or (np.bincount(cells) != 1).any():
        raise DataError(
            "not an unreplicated complete block design: every block needs exactly one value "
            "for each group. Samples go in as the columns of one table"
        )
    table = np.empty(len(values))
    table[cells] = values
    return table.reshape(len(row.levels), width)


def _formula_blocks(formula: Formula) -> tuple[Array, str]:
    if formula.response is None or formula.right.tags != ("|",):
        raise formula.misshapen("`y ~ group | block`")
    nodes = [formula.response, *formula.right.args]
    return _by_block(*complete(*formula.values(nodes))), " and ".join(map(deparse, nodes))


def _wide(y: Any) -> Value:
    """A row for each block. Nested lists are rows, but arrays in a list are as likely samples."""
    if isinstance(y, list | tuple) and y and hasattr(y[0], "shape") and np.ndim(y[0]):
        raise DataError(
            "these vectors may be groups or blocks; give a table with a column for each group: "
            "`np.column_stack(y)` if they are groups, or `np.array(y)` if they are blocks"
        )
    return value_of(as_frame(y) if isinstance(y, dict) or is_foreign_table(y) else y, "y")


def _centred_ranks(table: Array) -> Array:
    """Twice each value's rank within its row, less their mean."""
    if table.shape[1] > 12:
        return np.array([2 * ranks(row)[0] - len(row) - 1 for row in table])
    columns = np.ascontiguousarray(table.T)
    signs = ((columns > own).astype(np.int8) - (columns < own) for own in columns)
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
        An `HTest`.

    Example:
        >>> print(friedman_test([[1, 2, 3], [2, 3, 5], [1, 4, 2]]).statistic)
        Friedman chi-squared
                    4.666667
    """
    caller = Caller(friedman_test)
    written = formula_of(caller, y, groups, formula, data, subset, na_action)
    if written is not None:
        table, name = _formula_blocks(written)
    elif groups is None and isinstance(value := _wide(y), Matrix):
        table, name = value.values, words(caller, "y", y)
    else:
        given = {"y": y, "groups": groups, "blocks": blocks}
        table = _by_block(*paired_values(given))
        name = "{}, {} and {}".format(*(words(caller, *own) for own in given.items()))
    table, df = complete(Matrix(table))[0].values, table.shape[1] - 1
    if df < 1 or not len(table):
        raise DataError("Friedman's test needs two groups or more, and a complete block")
    centred = _centred_ranks(table)
    totals = centred.sum(axis=0)
    statistic = ratio(df * float(totals @ totals), float((centred * centred).sum()))
    named = {"Friedman chi-squared": statistic}
    return HTest("Friedman rank sum test", name, named, chisq_tail(statistic, df), {"df": df})
