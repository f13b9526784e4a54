"""Arithmetic on each column or row of a table."""

from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.base.precise_sums import precise_sum
from lmfit_r.core.inputs import like, value_of
from lmfit_r.describe.covariance import columns_of
from lmfit_r.describe.matrices import matrix_rows
from lmfit_r.language.functions import bases
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.pandas_types import (
    Table,
    UnlabelledTable,
    UnlabelledVector,
    Vector,
    table,
    vector,
)
from lmfit_r.values.by_name import in_order
from lmfit_r.values.kinds import NotSeries
from lmfit_r.values.matching import is_unlabelled, labels_of
from lmfit_r.values.vectors import Logical, array_of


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
        name: value_of(in_order(own, names or (), name), name)
        for name, own in (("center", center), ("scale", scale))
    }
    for name, value in given.items():
        if array_of(value).size != (1 if isinstance(value, Logical) else values.shape[1]):
            raise DataError(f"`{name}` must be True, False, or a number for each column")
    scaled = np.asarray(bases.TABLE["scale"](values, **given, state={}))
    if names is None:
        return like(x, scaled[:, 0])
    rows = labels_of(x)
    if rows is None:
        return RowArray.of(scaled, matrix_rows(len(scaled)), names)  # type: ignore[return-value]
    return table(Labelled(rows, names, scaled))


@np.errstate(all="ignore")
def _along(x: Any, axis: int, na_rm: bool, average: bool) -> Vector:
    values, names = columns_of(x, "x")
    if names is None:
        raise DataError("`x` must be a frame or a matrix, not a vector")
    absent = np.isnan(values)
    known = np.where(absent, 0, values)
    sums = precise_sum(known if axis == 0 else known.T)
    totals = sums.divided_by((~absent).sum(axis=axis)) if average else sums.value
    if not na_rm:
        totals[absent.any(axis=axis)] = NA
    if axis == 1 and isinstance(x, UnlabelledTable) and is_unlabelled(x.index):
        by_row = UnlabelledVector(totals, x.index.view())  # An array would go along `x`'s rows.
        by_row._named = False
        return by_row
    if axis == 1:
        return like(x, totals)
    return like(None, totals) if names[0] == "[,1]" else vector(totals, names)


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
    return _along(x, 0, na_rm, average=False)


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
    return _along(x, 0, na_rm, average=True)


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
    return _along(x, 1, na_rm, average=False)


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
    return _along(x, 1, na_rm, average=True)
