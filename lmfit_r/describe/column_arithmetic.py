"""Arithmetic on each column or row of a table."""

from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.base.precise_sums import precise_sum
from lmfit_r.core.inputs import labelled_like, value_of
from lmfit_r.describe.covariance import columns_of
from lmfit_r.language.functions import bases
from lmfit_r.results.matrix_rows import matrix_rows
from lmfit_r.results.pandas_types import (
    Table,
    UnlabelledTable,
    UnlabelledVector,
    Vector,
    table,
    vector,
)
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.by_name import in_order
from lmfit_r.values.kinds import NotSeries
from lmfit_r.values.matching import is_unlabelled, labels_of
from lmfit_r.values.vectors import Logical, Value, array_of


def _for_each_column(given: Any, argument: str, names: list[str] | None) -> Value:
    """`center` or `scale`: a flag, or numbers in the order of the columns."""
    value = value_of(in_order(given, names or (), argument), argument)
    wanted = 1 if isinstance(value, Logical) or names is None else len(names)
    if array_of(value).size != wanted:
        raise DataError(f"`{argument}` must be True, False, or a number for each column")
    return value


@overload
def scale(x: pd.DataFrame, center: Any = True, scale: Any = True) -> Table: ...
@overload
def scale(x: pd.Series, center: Any = True, scale: Any = True) -> Vector: ...
@overload
def scale(x: NotSeries, center: Any = True, scale: Any = True) -> Any: ...
@np.errstate(all="ignore")
def scale(x: Any, center: Any = True, scale: Any = True) -> Vector | Table:
    """Centre each column and divide it by its standard deviation. Missing values are passed over.

    Args:
        x: A vector, a frame or a matrix.
        center: Whether to subtract the means, or a number to subtract from each column.
        scale: Whether to divide by the root mean squares, or a number to divide each column by.

    Returns:
        A vector for a vector, where R gives a matrix of one column; otherwise a table.

    Example:
        >>> scale([1, 2, 3]).tolist()
        [-1.0, 0.0, 1.0]
    """
    values, names = columns_of(x, "x")
    given = {
        "center": _for_each_column(center, "center", names),
        "scale": _for_each_column(scale, "scale", names),
    }
    scaled = np.asarray(bases.TABLE["scale"](values, **given, state={}))
    if names is None:
        return labelled_like(x, scaled[:, 0])
    rows = labels_of(x)
    if rows is None:
        return RowArray.of(scaled, matrix_rows(len(scaled)), names)  # type: ignore[return-value]
    return table(Labelled(rows, names, scaled))


def _read_matrix(x: Any) -> tuple[Array, list[str]]:
    values, names = columns_of(x, "x")
    if names is None:
        raise DataError("`x` must be a frame or a matrix, not a vector")
    return values, names


def _sum_columns(values: Array, na_rm: bool, average: bool) -> Array:
    """The sum of each column, or if `average` its mean."""
    absent = np.isnan(values)
    if not absent.any():
        sums = precise_sum(values)
        return sums.divided_by(len(values)) if average else sums.value
    sums = precise_sum(np.where(absent, 0, values))
    results = sums.divided_by((~absent).sum(axis=0)) if average else sums.value
    if not na_rm:
        results[absent.any(axis=0)] = NA
    return results


def _by_column(x: Any, na_rm: bool, average: bool) -> Vector:
    values, names = _read_matrix(x)
    results = _sum_columns(values, na_rm, average)
    is_numbered = names[0] == "[,1]"  # This is how a matrix without column names is headed.
    return labelled_like(None, results) if is_numbered else vector(results, names)


def _by_row(x: Any, na_rm: bool, average: bool) -> Vector:
    values, _ = _read_matrix(x)
    results = _sum_columns(values.T, na_rm, average)
    if isinstance(x, UnlabelledTable) and is_unlabelled(x.index):
        # In `x / rowSums(x)`, pandas would lay a plain array along each row of `x`.
        by_row = UnlabelledVector(results, x.index.view())
        by_row._named = False
        return by_row
    return labelled_like(x, results)


def colSums(x: Any, na_rm: bool = False) -> Vector:
    """The sum of each column.

    Args:
        x: A frame, a matrix or a two-way table.
        na_rm: Whether to drop missing values, which otherwise make a result NA.

    Returns:
        A vector.

    Example:
        >>> colSums([[1, 2], [3, 4]]).tolist()
        [4.0, 6.0]
    """
    return _by_column(x, na_rm, average=False)


def colMeans(x: Any, na_rm: bool = False) -> Vector:
    """The mean of each column.

    Args:
        x: A frame, a matrix or a two-way table.
        na_rm: Whether to drop missing values, which otherwise make a result NA.

    Returns:
        A vector.

    Example:
        >>> colMeans([[1, 2], [3, 4]]).tolist()
        [2.0, 3.0]
    """
    return _by_column(x, na_rm, average=True)


def rowSums(x: Any, na_rm: bool = False) -> Vector:
    """The sum of each row.

    Args:
        x: A frame, a matrix or a two-way table.
        na_rm: Whether to drop missing values, which otherwise make a result NA.

    Returns:
        A vector.

    Example:
        >>> rowSums([[1, 2], [3, 4]]).tolist()
        [3.0, 7.0]
    """
    return _by_row(x, na_rm, average=False)


def rowMeans(x: Any, na_rm: bool = False) -> Vector:
    """The mean of each row.

    Args:
        x: A frame, a matrix or a two-way table.
        na_rm: Whether to drop missing values, which otherwise make a result NA.

    Returns:
        A vector.

    Example:
        >>> rowMeans([[1, 2], [3, 4]]).tolist()
        [1.5, 3.5]
    """
    return _by_row(x, na_rm, average=True)
