"""The counts that a test was given: a table, a vector, or two variables to cross."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed, warn
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import (
    Formula,
    argument_text,
    as_numbers,
    complete_rows,
    factor_of,
    labelled_like,
    paired_values,
    value_of,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results import cross_tables
from lmfit_r.results.cross_tables import Cells, matrix_of, table_of
from lmfit_r.results.pandas_types import vector
from lmfit_r.values.by_name import in_order, spell_labels
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Factor, Matrix, Value, as_factor

_NAMES_OF_TOTALS = frozenset({"all", "sum", "total", "totals"})
_NAMES_OF_TRIALS = frozenset({"count", "size", "total", "trials"})


@dataclass(frozen=True, eq=False)
class ObservedCounts:
    """Counts in one dimension or two, with R's name for the data."""

    values: Array
    name: str
    labels: Sequence[Any] = ()  # The levels of each dimension, if they have any.
    variables: Sequence[Any] = ()  # The name of each dimension, or None.
    tabulated: bool = False  # Whether R would hold them as a table, not as a matrix or a vector.

    def label(self, values: Array, as_table: bool = True) -> pd.Series | pd.DataFrame:
        """A number for each cell, such as its residual, under the labels of the counts."""
        if as_table and self.tabulated:
            return table_of(Cells(values.copy(), self.variables, self.labels))
        if values.ndim == 1:
            return vector(values, self.labels[0]) if self.labels else labelled_like(None, values)
        labels = self.labels or (row_numbers(len(values)), column_numbers(values.shape[1]))
        named = any(name is not None for name in self.variables)
        variables = self.variables if named else ("", "")
        return matrix_of(Cells(values, variables, tuple(labels)), named)


def cross_tabulate(factors: list[Factor]) -> Array:
    """The count of each combination of levels, for factors without missing values."""
    shape = [len(factor.levels) for factor in factors]
    what = "the table is " + " by ".join(f"{size:,}" for size in shape)
    limits.check(prod(shape), limits.GENERATED_VALUES, what, "Are these categories?")
    cells = factors[0].codes.astype(np.intp)
    for factor, size in zip(factors[1:], shape[1:]):
        cells = cells * size + factor.codes
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(float)


def _tabulate_pair(values: list[Value], names: list[str], keep_levels: bool) -> ObservedCounts:
    """The table of two variables' complete rows. It has unused levels only if `keep_levels`."""
    if keep_levels:
        factors = complete_rows(*map(as_factor, values))
    else:
        factors = [factor_of(value) for value in complete_rows(*values)]
    labels = [factor.levels for factor in factors]
    if min(map(len, labels)) < 2:
        raise DataError("each of the two variables must have at least 2 levels")
    name = " and ".join(names)
    return ObservedCounts(cross_tabulate(factors), name, labels, names, tabulated=True)


def check_counts(values: Array) -> None:
    """Refuse numbers that can't be counts."""
    largest = values.max() if values.size else np.nan
    if not (largest < np.inf and values.min() >= 0):
        raise DataError("all the counts must be finite and not negative, with none missing")
    if largest <= 1 and (values % 1).any():
        raise DataError("these are proportions, and the test needs the counts behind them")


def _last_label(labels: Sequence[Any]) -> str:
    """The last label of a dimension; of one with several levels of labels, the outermost."""
    last = labels[-1]
    return str(last[0] if isinstance(last, tuple) else last)


def _ends_in_totals(values: Array, axis: int) -> bool:
    """Whether the last row or column is the sum of two or more before it."""
    cells = np.moveaxis(values, axis, 0)
    return len(cells) > 2 and bool((cells[:-1].sum(axis=0) == cells[-1]).all())


def check_no_totals(values: Array, labels: Sequence[Any]) -> None:
    """Refuse a table with margins, which a test would take for one more category."""
    last_labels = [_last_label(levels) for levels in labels]
    for axis, label in enumerate(last_labels):
        is_suspect = label.lower() in _NAMES_OF_TOTALS
        if not is_suspect and last_labels == [label, label]:
            # Whatever their name, pandas gives both margins the same one.
            is_suspect = _ends_in_totals(values, 1 - axis)
        if is_suspect and _ends_in_totals(values, axis):
            raise DataError(
                f"`{label}` holds the totals of the other counts; give the table without margins"
            )
    has_two_columns = values.shape[1:] == (2,)
    if has_two_columns and last_labels[1].lower() in _NAMES_OF_TRIALS:
        successes, second_column = values.T
        if (second_column >= successes).all():
            raise DataError(
                f"`{last_labels[1]}` seems to hold totals, where the table needs the failures; "
                "`prop_test(x, n)` takes successes and totals"
            )


def check_same_order(counts: ObservedCounts) -> None:
    """Refuse a square table whose diagonal pairs one outcome with another."""
    if not counts.labels:
        return
    rows, columns = map(spell_labels, counts.labels)
    if any(row != column and row in columns for row, column in zip(rows, columns)):
        raise DataError(
            f"the rows ({listed(rows)}) and the columns ({listed(columns)}) must be the same "
            "outcomes in the same order; give both variables the same `levels` with `factor`"
        )


def _is_sorted_by_size(counts: object) -> bool:
    """Whether these seem to come from `value_counts`, which has put their labels out of order."""
    if type(counts) is not pd.Series or counts.name != "count":
        return False
    return counts.is_monotonic_decreasing and not counts.index.is_monotonic_increasing


def match_to_counts(x: Any, given: Any, argument: str) -> Any:
    """An argument that has a number for each count of `x`, put in the order of those counts.

    A dict is matched by name. A Series must have the same labels, in the same order.
    """
    if given is None or not isinstance(x, pd.Series | pd.DataFrame | dict):
        return given
    if isinstance(given, pd.Series) and not isinstance(x, dict):
        match_rows({"x": x, argument: given})
        return given
    if isinstance(given, pd.Series | dict):
        return in_order(given, x if isinstance(x, dict) else x.index, argument)
    order_matters = _is_sorted_by_size(x) and len(set(np.ravel(given))) > 1
    if order_matters:
        raise DataError(
            f"`value_counts` puts the largest first ({listed(spell_labels(x.keys()))}), so the "
            f"order of `{argument}` is in doubt; give it as a dict, or add `.sort_index()` to the "
            "counts"
        )
    return given


def count_dimensions(x: Any) -> int:
    """The number of ways of a table or an array."""
    return x.index.nlevels if isinstance(x, pd.Series) else getattr(x, "ndim", 1)


def read_table(x: Any, name: str) -> ObservedCounts:
    """The counts in a table, a matrix or a vector that the user has already tabulated."""
    if isinstance(x, pd.Series) and x.index.nlevels == 2:
        raise DataError("these counts are of crossed groups; `.unstack(fill_value=0)` is the table")
    if (ways := count_dimensions(x)) > 2:
        raise DataError(f"the table has {ways} dimensions, and the test takes one or two")
    if is_foreign_table(x):
        raise DataError("this table has no row labels; pass its columns of counts, `.to_numpy()`")
    value = value_of(x, "x")
    values = value.values if isinstance(value, Matrix) else as_numbers(value, "x").copy()
    check_counts(values)
    if isinstance(x, pd.Series | pd.DataFrame):
        check_no_totals(values, x.axes)
        tabulated = isinstance(x, cross_tables.Counts | cross_tables.CrossTable)
        no_name = "" if tabulated else None
        variables = [axis.name or no_name for axis in x.axes]
        return ObservedCounts(values, name, x.axes, variables, tabulated)
    return ObservedCounts(values, name, [list(x)] if isinstance(x, dict) else ())


def read_counts(
    caller: Caller, x: Any, y: Any, formula: Formula | None, keep_levels: bool = False
) -> ObservedCounts:
    """The counts for a test: those given, or the table of two vectors or of `~ a + b`."""
    if formula is not None:
        variables = formula.variables()
        if formula.response is not None or len(variables) != 2:
            raise formula.misshapen("`~ a + b`")
        return _tabulate_pair(formula.values(variables), list(map(deparse, variables)), keep_levels)
    if y is None:
        return read_table(x, argument_text(caller, "x", x))
    if np.ndim(x) > 1 and min(np.shape(x)) > 1:
        raise DataError("`x` is a table, so there can be no `y`; give other arguments by name")
    names = [argument_text(caller, "x", x), argument_text(caller, "y", y)]
    return _tabulate_pair(paired_values({"x": x, "y": y}), names, keep_levels)


def two_way_table(counts: ObservedCounts) -> Array:
    """The counts, which must be a table of at least two rows and two columns."""
    if counts.values.ndim != 2 or min(counts.values.shape) < 2:
        raise DataError(
            "give a table with at least 2 rows and 2 columns, or two vectors of categories"
        )
    return counts.values


def warn_if_sparse(expected: Array) -> None:
    """R's warning about small expected counts."""
    if expected.min() < 5:
        warn("Chi-squared approximation may be incorrect")
