"""Building matrices and frames from parts: `cbind`, `rbind` and `diag`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from lmfit_r.base import limits
from lmfit_r.base.arguments import float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import dict_as_series
from lmfit_r.describe.stacking import stack_frames
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, column_numbers, is_matrix_number
from lmfit_r.results.cross_tables import CrossTable
from lmfit_r.results.matrix_rows import matrix_rows
from lmfit_r.results.pandas_types import Table, UnlabelledTable, Vector, as_matrix, table, vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.unlabelled import keep_unlabelled
from lmfit_r.values.convert import as_meant, as_series, typed_numbers, with_gaps_as_na
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import (
    as_frame,
    column_arrays,
    frame_of_arrays,
    index_of_columns,
)
from lmfit_r.values.matching import is_unlabelled, labels_agree, labels_of, unlabelled_rows

Parts = list[tuple[str, Any]]  # What is to be bound, each with its name or else "".

_OPTIONS_IN_R = ("deparse_level", "stringsAsFactors", "make_row_names", "row_names", "check_names")


@dataclass(frozen=True)
class _Columns:
    """Vectors of one length, side by side. They may be the caller's own arrays."""

    names: list[Any]
    arrays: list[Array | ExtensionArray]
    rows: pd.Index

    def are_numeric(self) -> bool:
        return all(map(_is_numeric, self.arrays))

    def as_frame(self) -> pd.DataFrame:
        return frame_of_arrays(self.names, self.arrays, self.rows)

    def as_floats(self) -> Array:
        """The numbers, as a new matrix."""
        floats = np.empty((len(self.rows), len(self.arrays)), order="F")
        for place, array in enumerate(self.arrays):
            floats[:, place] = _as_doubles(array)
        return floats


def _as_doubles(array: Array | ExtensionArray) -> Array:
    """Numbers of any type as doubles, with NA for a gap. Doubles keep their NaN apart from NA."""
    if isinstance(array, np.ndarray) and (array.dtype == float or array.dtype.kind in "iub"):
        return array.astype(float, copy=False)
    column = pd.Series(array)
    return column.to_numpy() if column.dtype == float else column.to_numpy(float, na_value=NA)


def _is_numeric(vector: Any) -> bool:
    """Whether a vector holds numbers or booleans."""
    return vector.dtype.kind in "fiub" or pd.api.types.is_numeric_dtype(vector.dtype)


def _refuse_options_of_r(function: str, named: Mapping[str, Any]) -> None:
    """Refuse R's own arguments, which would otherwise pass for one more part with a name."""
    for name in named:
        if name.replace(".", "_") in _OPTIONS_IN_R:
            raise DataError(f"`{function}` doesn't take R's `{name}`; leave it out")


def _refuse_list_of_parts(function: str, parts: tuple) -> None:
    """Refuse the list that `pd.concat` would take, which here would pass for a single part.

    A list of vectors is a matrix with those rows, so for `rbind` it comes to the same.
    """
    for part in parts:
        if not isinstance(part, list | tuple) or len(part) == 0:
            continue
        check_in_memory(part)
        ways = getattr(part[0], "ndim", 0)
        if ways == 2 or (ways == 1 and function == "cbind"):
            raise DataError(
                f"`{function}` takes each part as an argument of its own, not in a list: "
                f"write `{function}(*parts)`"
            )


def _named_parts(parts: tuple, named: dict[str, Any], caller: Caller) -> Parts:
    """The parts with their names. A dict gives a part for each of its items.

    As in R, a variable names its part, and beside a data frame so does any expression.
    """
    pairs: Parts = []
    for place, part in enumerate((*parts, named)):
        name = ""
        if place in caller.written:
            words = caller.words(place, part, "")
            if words.kind == "name":
                name = str(words.value)
            elif any(map(_is_data_frame, parts)) and not getattr(part, "name", None):
                name = deparse(words)
        if isinstance(part, Mapping):
            pairs += [(key, dict_as_series(values)) for key, values in part.items()]
        elif part is not None:  # As in R, so that a loop can start from nothing.
            pairs.append((name, part))
    if not pairs:
        raise DataError("there is nothing to bind")
    for _, part in pairs:
        check_in_memory(part)
    return [(name, as_frame(part) if is_foreign_table(part) else part) for name, part in pairs]


def _shared_labels(candidates: list[pd.Index | None]) -> pd.Index | None:
    """The row labels of the parts that have any, which must all be the same."""
    found = [labels for labels in candidates if labels is not None]
    if not all(len(labels) == len(found[0]) and labels_agree(labels, found[0]) for labels in found):
        raise DataError(
            "the parts have different labels; write `np.asarray(part)` to bind by position, "
            "or use `pd.concat` to bind by label"
        )
    return found[0] if found else None


def _is_unnamed(part: object) -> bool:
    return isinstance(part, Vector) and part._from_zero


def _is_data_frame(part: object) -> bool:
    """Whether R would hold this as a data frame. Our own tables of numbers are its matrices."""
    if isinstance(part, Table | CrossTable):
        return False
    return isinstance(part, pd.DataFrame) or is_foreign_table(part)


def _only_counts(labels: pd.Index) -> bool:
    """Whether labels just number a side of a matrix: 0, 1, 2 or R's `[1,]`, `[2,]`."""
    return _from_zero(labels) or all(map(is_matrix_number, labels))


def _matrix_columns(part: Any) -> list[tuple[Any, Array | ExtensionArray]]:
    """The columns of a table or a matrix, each with its name or else an empty one."""
    arrays = column_arrays(part if isinstance(part, pd.DataFrame) else pd.DataFrame(part))
    names = getattr(part, "columns", None)
    if names is None or (isinstance(part, Table) and _only_counts(names)):
        names = [""] * len(arrays)
    return list(zip(names, arrays))


def _stored_vector(part: Any) -> Array | ExtensionArray:
    """The values of a vector, or a single value as a vector of one. Doubles are numpy's."""
    values = typed_numbers(part)
    if values is not None and values.dtype != np.int32:
        return values
    series = as_series(part) if np.ndim(part) else None
    if series is None:
        return pd.Series([part]).array
    if series.dtype == float:
        return series.to_numpy()
    return (as_meant(series) if series.dtype == np.int32 else series).array


def _vector_values(part: Any) -> Array | ExtensionArray:
    """A vector's values. A gap in data is NA, but a result, or a single number, keeps its NaN."""
    values = _stored_vector(part)
    if not isinstance(values, np.ndarray) or isinstance(part, Printed | float):
        return values
    return with_gaps_as_na(values)


def _side_by_side(pairs: Parts, series_names: bool = True) -> _Columns:
    """The parts as columns, with "" for a name that is lacking.

    If `series_names`, a Series that was given no name has the one that it carries.
    """
    columns: list[tuple[Any, Array | ExtensionArray]] = []
    for name, part in pairs:
        if np.ndim(part) == 2:
            columns += _matrix_columns(part)
        else:
            if not name and (series_names or not isinstance(part, pd.Series)):
                name = getattr(part, "name", None) or ""
            columns.append((name or "", _vector_values(part)))
    height = max(len(values) for _, values in columns)
    if any(len(values) not in (1, height) for _, values in columns):
        raise DataError("the parts must be of one length, or single values")
    whole = [values if len(values) == height else values.repeat(height) for _, values in columns]
    rows = _shared_labels([labels_of(part) for _, part in pairs if not _is_unnamed(part)])
    # A single value that was repeated has no labels to give.
    index = rows.view() if rows is not None and len(rows) == height else unlabelled_rows(height)
    return _Columns([name for name, _ in columns], whole, index)


def _keeps_series_names(pairs: Parts) -> bool:
    """Whether Series lend their names to the result, which they don't to a matrix of numbers.

    R has no name for a column of a matrix that was written as `d$x`.
    """
    series = [part for _, part in pairs if isinstance(part, pd.Series)]
    return not all(map(_is_numeric, series))


def _lacks_names(index: pd.Index) -> bool:
    if is_unlabelled(index) or _from_zero(index):
        return True
    return all(isinstance(label, str) and not label for label in index)


def _from_zero(index: pd.Index) -> bool:
    """Whether these are pandas' default labels: 0, 1, 2 and so on."""
    return index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(index)))


def _with_numbered_rows(matrix: Labelled, style: Style) -> Listing:
    return as_matrix(replace(matrix, rows=matrix_rows(len(matrix.values))), style)


def _as_matrix(values: Array, rows: pd.Index, columns: Any, rows_named: bool = True) -> Table:
    """Numbers as a matrix, with R's numbers for the names that are lacking."""
    if _lacks_names(columns):
        columns = column_numbers(len(columns))
    # Labels that don't print are kept, so that the rows go back into their frame.
    if _from_zero(rows) or not (rows_named or is_unlabelled(rows)):
        return table(Labelled(rows, columns, values), _with_numbered_rows)
    if _lacks_names(rows):
        return table(Labelled(matrix_rows(len(rows)), columns, values), None, UnlabelledTable)
    return table(Labelled(rows, columns, values))


def cbind(*parts: Any, **named: Any) -> pd.DataFrame:
    """Bind vectors and tables side by side, by position.

    Args:
        parts: Vectors, tables, single values, or dicts of named ones. Row labels must agree.
        named: Further columns, by name.

    Returns:
        A `Table`, or a plain DataFrame if any part is one or isn't numbers.

    Example:
        >>> cbind(a=[1, 2], b=3)
             a b
        [1,] 1 3
        [2,] 2 3
    """
    _refuse_options_of_r("cbind", named)
    _refuse_list_of_parts("cbind", parts)
    pairs = _named_parts(parts, named, Caller(cbind))
    if any(_is_data_frame(part) for _, part in pairs):
        return keep_unlabelled(_side_by_side(pairs).as_frame())
    columns = _side_by_side(pairs, _keeps_series_names(pairs))
    if not columns.are_numeric():
        return keep_unlabelled(columns.as_frame())
    labelled = [part for _, part in pairs if labels_of(part) is not None]
    rows_named = any(not isinstance(part, Vector) or part._named for part in labelled)
    return _as_matrix(
        columns.as_floats(), columns.rows, index_of_columns(columns.names), rows_named
    )


def rbind(*parts: Any, **named: Any) -> pd.DataFrame:
    """Bind vectors and tables one under another.

    Args:
        parts: Vectors, tables, or dicts of named ones. Column names must agree. Under a data
            frame, a list or a dict is one row, and factors keep their levels and gain the new ones.
        named: Further rows, by name.

    Returns:
        A `Table`; or, of data frames, a plain DataFrame whose rows count from 1.

    Example:
        >>> rbind(a=[1, 2], b=[3, 4])
          [,1] [,2]
        a    1    2
        b    3    4
    """
    _refuse_options_of_r("rbind", named)
    if any(map(_is_data_frame, (*parts, *named.values()))):
        return _rbind_frames(parts, named)
    _refuse_list_of_parts("rbind", parts)
    pairs = _named_parts(parts, named, Caller(rbind))
    if any(_is_data_frame(part) for _, part in pairs):
        by_name = {str(name): part for name, part in pairs if name}
        if len(by_name) == len(pairs):
            return _rbind_frames((), by_name)
        return _rbind_frames(tuple(part for _, part in pairs), {})
    # Rows are bound as columns are, and the result is turned back.
    turned = [(name, np.transpose(part) if np.ndim(part) == 2 else part) for name, part in pairs]
    columns = _side_by_side(turned, _keeps_series_names(pairs))
    if not columns.are_numeric():
        return keep_unlabelled(columns.as_frame().T)
    return _as_matrix(columns.as_floats().T, index_of_columns(columns.names), columns.rows)


def _rbind_frames(parts: tuple, named: dict[str, Any]) -> pd.DataFrame:
    """`rbind` where some part is a data frame, and so a dict is a row. NULL is passed over."""
    pairs = [("", part) for part in parts] + list(named.items())
    pairs = [(name, part) for name, part in pairs if part is not None]
    for _, part in pairs:
        check_in_memory(part)
    # As in R, a data frame without columns adds nothing, so that a loop can start from one.
    filled = [(name, part) for name, part in pairs if getattr(part, "shape", None) != (0, 0)]
    pairs = filled if filled else pairs[:1]
    are_frames = [_is_data_frame(part) for _, part in pairs]
    pairs = [(name, as_frame(part) if _is_data_frame(part) else part) for name, part in pairs]
    return stack_frames(pairs, are_frames)


def _identity(size: float) -> Array:
    if not size >= 0:
        raise DataError(f"a single number is the size of an identity matrix, and can't be {size}")
    limits.check(size * size, limits.GENERATED_VALUES, "the identity matrix has too many cells")
    return np.eye(int(size))


def diag(x: Any) -> Vector | pd.DataFrame:
    """The diagonal of a matrix, or a matrix with this diagonal.

    Args:
        x: A matrix; a vector; or the size of an identity matrix.

    Returns:
        A `Vector`, named if the rows and columns have the same names; or a `Table`.

    Example:
        >>> diag(diag([2, 3]))
        [1] 2 3
    """
    check_in_memory(x)
    values = float_array(x, "x")
    if values.ndim > 2:
        raise DataError("`x` must be a matrix or a vector of numbers")
    if values.ndim < 2:
        limits.check(values.size**2, limits.GENERATED_VALUES, "the matrix has too many cells")
        values = _identity(values.item()) if values.size == 1 else np.diag(values)
        sides = unlabelled_rows(len(values))
        return _as_matrix(values, sides, sides)
    size = min(values.shape)
    if isinstance(x, pd.DataFrame):
        rows = x.index if len(x) == size else x.index[:size]
        if rows.tolist() == x.columns.tolist()[:size]:
            return vector(values.diagonal(), rows)
    return vector(values.diagonal(), range(size), named=False)
