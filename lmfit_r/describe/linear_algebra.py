"""Matrices as a course writes them: `matrix`, `as_matrix`, `solve` and `crossprod`.

numpy does the arithmetic. These keep the names of rows and columns, which numpy would lose.
"""

from collections.abc import Mapping, Sequence
from math import ceil
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.describe.selecting import names_of
from lmfit_r.listings.vectors import column_numbers
from lmfit_r.results.cross_tables import Cells, Counts, CrossTable, matrix_of, table_of
from lmfit_r.results.matrix_rows import matrix_rows
from lmfit_r.results.pandas_types import Table, UnlabelledTable, table, vector
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.convert import flat_column, label_of, widen_integers
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.matching import check_same_order, is_unlabelled

_SINGULAR = "the matrix is singular, so it has no inverse"


def _only_names(labels: pd.Index | None) -> pd.Index | None:
    """The labels if they are names, and None if they only number the rows of a matrix."""
    if labels is None or not len(labels) or is_unlabelled(labels):
        return None
    if labels.dtype.kind == "i":
        return None if 0 in labels else labels
    first = labels[0]
    is_place = isinstance(first, str) and first.lstrip().startswith("[") and "," in first
    return None if is_place and first.strip(" [],").isdecimal() else labels


def _dimnames(x: Any) -> tuple[pd.Index | None, pd.Index | None]:
    """The names of the rows and of the columns, a vector being taken as a column."""
    if isinstance(x, pd.DataFrame):
        is_counted = x.index.dtype.kind == "i" and x.index.equals(pd.RangeIndex(1, len(x) + 1))
        rows = None if is_counted and not isinstance(x, Table) else _only_names(x.index)
        return rows, _only_names(x.columns)
    if np.ndim(x) == 1:
        return _only_names(names_of(x)), None
    return None, getattr(x, "columns", None)


def _with_names(values: Array, rows: Any, columns: Any) -> Any:
    """A new matrix that prints as R's: an array if it has no names, and else a table."""
    if rows is None and columns is None:
        return RowArray.of(np.array(values), None)
    if values.dtype.kind not in "fiub":
        raise DataError("only a matrix of numbers can have names; use `data_frame` for text")
    if columns is None:
        columns = column_numbers(values.shape[1])
    kind: type[Table] = Table
    if rows is None:
        rows, kind = matrix_rows(len(values)), UnlabelledTable
    named = table(Labelled(rows, columns, values), None, kind)
    return named.astype(bool) if values.dtype == bool else named


def _two_dimensional(x: Any, name: str) -> Array:
    check_in_memory(x)
    values = float_array(x, name)
    if values.ndim > 2:
        raise DataError(f"`{name}` must be a matrix or a vector")
    return values if values.ndim == 2 else values.reshape(-1, 1)


def _cells(data: Any) -> Array:
    """The values that fill a matrix, with NaN for any gaps among numbers."""
    if isinstance(data, list | tuple | float | int):
        values = np.ravel(np.asarray(data), order="F")
        if values.dtype != object:  # Only a None among them needs pandas, which is slow.
            return values
    if isinstance(data, np.ndarray) and not isinstance(data, np.ma.MaskedArray):
        return widen_integers(np.ravel(np.asarray(data), order="F"))
    column = flat_column(data)
    if column.dtype.kind in "fiu" and column.hasnans:
        return column.to_numpy(float, na_value=NA)
    return widen_integers(column.to_numpy())


def _read_dimnames(dimnames: Any, shape: tuple[int, int]) -> list[list[str] | None]:
    """The names of the rows and of the columns, or None for a side that has none."""
    if dimnames is None:
        return [None, None]
    sides = list(dimnames.values() if isinstance(dimnames, Mapping) else dimnames)
    are_right_size = (side is None or np.size(side) == size for side, size in zip(sides, shape))
    if len(sides) != 2 or not all(are_right_size):
        raise DataError("`dimnames` has two parts: a name for each row, and for each column")
    return [None if side is None else list(map(label_of, np.ravel(side))) for side in sides]


def matrix(
    data: Any = np.nan,
    nrow: float | None = None,
    ncol: float | None = None,
    byrow: bool = False,
    dimnames: Sequence[Any] | Mapping[str, Any] | None = None,
) -> Any:
    """A matrix of these values, filled down its columns as in R.

    Args:
        data: The values, repeated as needed.
        nrow: The number of rows. By default there are enough for the values.
        ncol: The number of columns. By default it is 1, or enough for the values.
        byrow: Whether to fill along the rows instead.
        dimnames: The names of the rows and of the columns. Either may be None. A dict also names
            the two variables.

    Returns:
        An array, or a `Table` if there are names.

    Example:
        >>> matrix([1, 2, 3, 4], nrow=2)
             [,1] [,2]
        [1,]    1    3
        [2,]    2    4
    """
    check_in_memory(data)
    values = _cells(data)
    if any(size is not None and not size >= 0 for size in (nrow, ncol)) or not len(values):
        raise DataError("a matrix needs some values, and sizes that aren't negative")
    if nrow is None:
        nrow = ceil(len(values) / (ncol or 1))
    if ncol is None:
        ncol = ceil(len(values) / (nrow or 1))
    shape = int(nrow), int(ncol)
    cell_count = shape[0] * shape[1]
    limits.check(cell_count, limits.GENERATED_VALUES, "the matrix has too many values")
    if cell_count % len(values):
        warn(f"{len(values):,} values don't fill a matrix of {shape[0]:,} by {shape[1]:,} evenly")
    filled = np.resize(values, cell_count).reshape(shape, order="C" if byrow else "F")
    rows, columns = _read_dimnames(dimnames, shape)
    variables = list(dimnames) if isinstance(dimnames, Mapping) else None
    if variables and rows and columns:
        return matrix_of(Cells(filled, variables, [rows, columns]), named=True)
    return _with_names(filled, rows, columns)


def _table_sides(x: Any) -> Sequence[pd.Index | None]:
    """The levels on each side of some counts, or None for a side without any.

    The labels of pandas' `crosstab` and `value_counts` are levels even if they are 0 and 1.
    """
    if isinstance(x, pd.Series) and (x.index.name or x.name == "count"):
        return [x.index]
    if isinstance(x, pd.DataFrame) and x.index.name and x.columns.name:
        return [x.index, x.columns]
    return _dimnames(x)


def as_table(x: Any) -> Any:
    """A matrix or a vector of counts as a table, like one from `table`.

    Args:
        x: A matrix, or a vector. A side without names gets A, B, C and so on.

    Returns:
        A table of one way or two.

    Example:
        >>> as_table(matrix([1, 2, 3, 4], 2))
          A B
        A 1 3
        B 2 4
    """
    if isinstance(x, Counts | CrossTable):
        return x
    values = np.asarray(x) if np.ndim(x) == 1 else _two_dimensional(x, "x")
    variables, levels = [], []
    for size, names in zip(values.shape, _table_sides(x)):
        if names is None and size > len(ascii_uppercase):
            raise DataError("a side of more than 26 needs names")
        variables.append("" if names is None or names.name is None else str(names.name))
        levels.append(list(ascii_uppercase[:size]) if names is None else list(map(label_of, names)))
    return table_of(Cells(values, variables, levels))


def as_matrix(x: Any) -> Any:
    """A data frame of numbers as a matrix, or a vector as a matrix of one column.

    Args:
        x: A table, a matrix or a vector.

    Returns:
        A `Table`, or an array if neither the rows nor the columns have names. It holds floats,
        unless all the values are True or False.

    Example:
        >>> as_matrix(coef(lm("dist ~ speed", data("cars"))))
                          [,1]
        (Intercept) -17.579095
        speed         3.932409
    """
    values = _two_dimensional(x, "x")
    cells = x.to_numpy() if isinstance(x, pd.DataFrame) else np.asarray(x)
    if cells.dtype == bool:  # As numbers, they would pick by position in a subscript.
        values = values.astype(bool)
    if isinstance(x, RowArray) and x.ndim == 2 and x._rows is not None:
        return _with_names(values, pd.Index(x._rows).rename(None), x._columns)
    return _with_names(values, *_dimnames(x))


@np.errstate(all="ignore")
def _greatest_column_size(values: Array) -> float:
    """A matrix's 1-norm: the greatest sum of the absolute values in a column."""
    return float(np.abs(values).sum(axis=0).max(initial=0))


def _inverse(square: Array) -> Array:
    """The inverse of a matrix. As in R, it is refused if its condition number is too large."""
    try:
        inverse = np.linalg.inv(square)
    except np.linalg.LinAlgError:
        raise DataError(_SINGULAR) from None
    condition = _greatest_column_size(square) * _greatest_column_size(inverse)
    if np.isfinite(square).all() and not condition < 1 / np.finfo(float).eps:
        raise DataError(_SINGULAR)
    return inverse


def solve(a: Any, b: Any = None) -> Any:
    """The inverse of a matrix, or the solution `x` of `a @ x = b`.

    Args:
        a: A square matrix. One that is singular to working precision is refused, as in R.
        b: A vector or a matrix, paired with the rows of `a` by position.

    Returns:
        A matrix, or a vector if `b` is one, whose rows have the names of the columns of `a`.

    Example:
        >>> solve(matrix([2, 0, 0, 4], 2))
             [,1] [,2]
        [1,]  0.5 0.00
        [2,]  0.0 0.25
    """
    square = _two_dimensional(a, "a")
    right = square if b is None else _two_dimensional(b, "b")
    if square.shape[0] != square.shape[1] or len(right) != len(square):
        raise DataError("`a` must be square, and `b` must have as many rows")
    check_same_order({"a": a, "b": b})
    inverse = _inverse(square)
    rows_of_a, columns_of_a = _dimnames(a)
    if b is None:
        return _with_names(inverse, columns_of_a, rows_of_a)
    solution = np.linalg.solve(square, right)  # This is more accurate than `inverse @ right`.
    if np.ndim(b) < 2:
        if columns_of_a is None:
            return RowArray.of(solution[:, 0], None)
        return vector(solution[:, 0], columns_of_a)
    _, columns_of_b = _dimnames(b)
    return _with_names(solution, columns_of_a, columns_of_b)


def crossprod(x: Any, y: Any = None) -> Any:
    """The product `x.T @ y`, with rows paired by position.

    Args:
        x: A matrix, or a vector, which is taken as a column.
        y: Another. By default it is `x`.

    Returns:
        A matrix, with the names of their columns.

    Example:
        >>> crossprod(cbind(a=[1, 2], b=[3, 4]))
           a  b
        a  5 11
        b 11 25
    """
    left = _two_dimensional(x, "x")
    _, columns_of_x = _dimnames(x)
    if y is None:
        return _with_names(left.T @ left, columns_of_x, columns_of_x)
    right = _two_dimensional(y, "y")
    if len(left) != len(right):
        raise DataError(f"`x` has {len(left):,} rows, and `y` has {len(right):,}")
    check_same_order({"x": x, "y": y})
    _, columns_of_y = _dimnames(y)
    return _with_names(left.T @ right, columns_of_x, columns_of_y)
