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
    as_numbers,
    complete,
    factor_of,
    like,
    paired_values,
    value_of,
    words,
)
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.vectors import column_numbers, row_numbers
from lmfit_r.results import cross_tables
from lmfit_r.results.cross_tables import Cells, matrix_of, table_of
from lmfit_r.results.pandas_types import vector
from lmfit_r.values.by_name import in_order, spelt
from lmfit_r.values.convert import is_foreign_table
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Factor, Matrix, Value, as_factor

_TOTALS = frozenset({"all", "sum", "total", "totals"})
_TRIALS = frozenset({"count", "size", "total", "trials"})


@dataclass(frozen=True, eq=False)
class Counts:
    """Counts in one dimension or two, with R's name for the data and each dimension's labels."""

    values: Array
    name: str
    labels: Sequence[Any] = ()
    variables: Sequence[Any] = ()
    tabulated: bool = False  # Whether R would hold them as a table, not as a matrix or a vector.

    def shaped(self, values: Array, as_table: bool = True) -> pd.Series | pd.DataFrame:
        """Numbers under the counts' labels."""
        if as_table and self.tabulated:
            return table_of(Cells(values.copy(), self.variables, self.labels))
        if values.ndim == 1:
            return vector(values, self.labels[0]) if self.labels else like(None, values)
        rows, columns = self.labels or (row_numbers(len(values)), column_numbers(values.shape[1]))
        named = any(name is not None for name in self.variables)
        return matrix_of(
            Cells(values, self.variables if named else ("", ""), (rows, columns)), named
        )


def cross(factors: list[Factor]) -> Array:
    """The count of each combination of levels, for factors without missing values."""
    shape = [len(factor.levels) for factor in factors]
    what = "the table is " + " by ".join(f"{size:,}" for size in shape)
    limits.check(prod(shape), limits.GENERATED_VALUES, what, "Are these categories?")
    cells = factors[0].codes.astype(np.intp)
    for factor, size in zip(factors[1:], shape[1:]):
        cells = cells * size + factor.codes
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(float)


def _crossed(values: list[Value], names: list[str], keep_levels: bool) -> Counts:
    factors = (
        complete(*map(as_factor, values)) if keep_levels else [*map(factor_of, complete(*values))]
    )
    labels = [factor.levels for factor in factors]
    if min(map(len, labels)) < 2:
        raise DataError("each of the two variables must have at least 2 levels")
    return Counts(cross(factors), " and ".join(names), labels, names, tabulated=True)


def check_counts(values: Array) -> Array:
    """Refuse numbers that can't be counts."""
    if not values.size or not 0 <= values.min() <= (most := values.max()) < np.inf:
        raise DataError("all the counts must be finite and not negative, with none missing")
    if most <= 1 and (values % 1).any():
        raise DataError("these are proportions, and the test needs the counts behind them")
    return values


def check_no_totals(values: Array, labels: Sequence[Any]) -> None:
    """Refuse margins, which a test would take for one more category."""
    last = [own[-1] for own in labels]
    last = [str(own[0] if isinstance(own, tuple) else own) for own in last]

    def sums(axis: int) -> bool:
        cells = np.moveaxis(values, axis, 0)
        return len(cells) > 2 and bool((cells[:-1].sum(axis=0) == cells[-1]).all())

    for axis, label in enumerate(last):
        # Whatever their name, pandas gives both margins the same one.
        if (label.lower() in _TOTALS or (last == [label] * 2 and sums(1 - axis))) and sums(axis):
            raise DataError(
                f"`{label}` holds the totals of the other counts; give the table without margins"
            )
    if values.shape[1:] == (2,) and last[1].lower() in _TRIALS and (np.diff(values) >= 0).all():
        raise DataError(
            f"`{last[1]}` seems to hold totals, where the table needs the failures; "
            "`prop_test(x, n)` takes successes and totals"
        )


def check_same_order(counts: Counts) -> None:
    """Refuse a square table whose diagonal pairs one outcome with another."""
    rows, columns = map(spelt, counts.labels) if counts.labels else ([], [])
    if any(row != column and row in columns for row, column in zip(rows, columns)):
        raise DataError(
            f"the rows ({listed(rows)}) and the columns ({listed(columns)}) must be the same "
            "outcomes in the same order; give both variables the same `levels` with `factor`"
        )


def for_each(x: Any, given: Any, argument: str) -> Any:
    """An argument with a number for each count of `x`. A dict goes by name, a Series as rows do."""
    if given is None or not isinstance(x, pd.Series | pd.DataFrame | dict):
        return given
    if isinstance(given, pd.Series) and not isinstance(x, dict):
        match_rows({"x": x, argument: given})
        return given
    if isinstance(given, pd.Series | dict):
        return in_order(given, x if isinstance(x, dict) else x.index, argument)
    by_size = type(x) is pd.Series and x.name == "count" and x.is_monotonic_decreasing
    if by_size and not x.index.is_monotonic_increasing and len(set(np.ravel(given))) > 1:  # type: ignore[union-attr]
        raise DataError(
            f"`value_counts` puts the largest first ({listed(spelt(x.keys()))}), so the order of "
            f"`{argument}` is in doubt; give it as a dict, or add `.sort_index()` to the counts"
        )
    return given


def dimensions(x: Any) -> int:
    """The number of ways of a table or an array."""
    return x.index.nlevels if isinstance(x, pd.Series) else getattr(x, "ndim", 1)


def counts_in(x: Any, name: str) -> Counts:
    """A matrix or a vector of counts."""
    if isinstance(x, pd.Series) and x.index.nlevels == 2:
        raise DataError("these counts are of crossed groups; `.unstack(fill_value=0)` is the table")
    if (ways := dimensions(x)) > 2:
        raise DataError(f"the table has {ways} dimensions, and the test takes one or two")
    if is_foreign_table(x):
        raise DataError("this table has no row labels; pass its columns of counts, `.to_numpy()`")
    value = value_of(x, "x")
    values = value.values if isinstance(value, Matrix) else as_numbers(value, "x").copy()
    check_counts(values)
    if isinstance(x, pd.Series | pd.DataFrame):
        check_no_totals(values, x.axes)
        tabulated = isinstance(x, cross_tables.Counts | cross_tables.CrossTable)
        variables = [axis.name or ("" if tabulated else None) for axis in x.axes]
        return Counts(values, name, x.axes, variables, tabulated)
    return Counts(values, name, [list(x)] if isinstance(x, dict) else ())


def counts_of(
    caller: Caller, x: Any, y: Any, formula: Formula | None, keep_levels: bool = False
) -> Counts:
    """From counts, from two vectors of categories, or from `~ a + b`."""
    if formula is not None:
        variables = formula.variables()
        if formula.response is not None or len(variables) != 2:
            raise formula.misshapen("`~ a + b`")
        return _crossed(formula.values(variables), list(map(deparse, variables)), keep_levels)
    if y is None:
        return counts_in(x, words(caller, "x", x))
    if np.ndim(x) > 1 and min(np.shape(x)) > 1:
        raise DataError("`x` is a table, so there can be no `y`; give other arguments by name")
    names = [words(caller, "x", x), words(caller, "y", y)]
    return _crossed(paired_values({"x": x, "y": y}), names, keep_levels)


def two_way(counts: Counts) -> Array:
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
