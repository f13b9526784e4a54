"""Data frames: building them from columns, and taking any kind of table as one."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.values.convert import (
    WORTH_BORROWING,
    as_series,
    from_categorical,
    plain_numbers,
    typed_numbers,
)
from lmfit_r.values.dask_rows import PartitionedTable, is_dask_table
from lmfit_r.values.foreign_tables import ForeignTable, is_foreign_table
from lmfit_r.values.matching import check_recycling, common_labels, labels_of, unlabelled_rows
from lmfit_r.values.pandas_shortcuts import (
    COPY_ON_WRITE,
    copy_of_index,
    frame_of_columns,
    new_frame,
    stored_column,
    stored_values,
)
from lmfit_r.values.vectors import (
    Value,
)

AnyTable: TypeAlias = pd.DataFrame | ForeignTable | PartitionedTable

_FEW_COLUMNS = 20


@lru_cache(maxsize=256)
def _cached_index(names: tuple[Any, ...], dtype: type | None) -> pd.Index:
    return pd.Index(names, dtype=dtype if names else object)


def index_of_names(names: Iterable[Any], dtype: type | None = None) -> pd.Index:
    """An index of names, which may be renamed freely. To build one is slow beside a small fit."""
    return copy_of_index(_cached_index(tuple(names), dtype))


def index_of_columns(names: Iterable[Any]) -> pd.Index:
    """An index of the names of columns, which may be of any type."""
    names = list(names)
    are_text = names and all(type(name) is str for name in names)
    return index_of_names(names) if are_text else pd.Index(names)


def _column_values(name: object, thing: Any) -> Any:
    """One column of a new frame, as a numpy or a pandas array."""
    if (numbers := typed_numbers(thing)) is not None:
        return numbers
    if thing is None:
        thing = [None]
    column = as_series(thing) if getattr(thing, "ndim", 1) < 2 else None
    if column is None:
        raise DataError(f"column `{name}` must be one value or a sequence of values")
    numbers = typed_numbers(column)
    return column.array if numbers is None else numbers


def frame_of_arrays(names: Iterable[Any], arrays: list[Any], index: pd.Index) -> pd.DataFrame:
    """A new frame of numpy or pandas arrays of one length. Its names may repeat."""
    columns = index_of_columns(names)
    if arrays and all(type(values) is np.ndarray and values.dtype == float for values in arrays):
        # pandas takes one matrix several times as quickly as it takes its columns.
        return new_frame(pd.DataFrame, np.array(arrays).T, index, columns)
    return frame_of_columns(arrays, index, columns)


def frame_of(
    columns: Mapping[Any, Any], default_labels: Callable[[int], pd.Index] = unlabelled_rows
) -> pd.DataFrame:
    """Columns side by side, with single values and whole repeats recycled as in R.

    The rows have the labels of the Series among the columns, and otherwise the `default_labels`.
    """
    arrays = {name: _column_values(name, thing) for name, thing in columns.items()}
    rows = max(map(len, arrays.values()), default=0)
    labels = common_labels([(str(name), labels_of(thing)) for name, thing in columns.items()], rows)
    index = default_labels(rows) if labels is None else labels.view()
    for name, values in arrays.items():
        if len(values) != rows:
            if not len(values) or rows % len(values):
                raise DataError(f"column `{name}` has {len(values):,} values; others have {rows:,}")
            if len(values) > 1:
                check_recycling({str(other): thing for other, thing in columns.items()})
            arrays[name] = values.take(np.arange(rows) % len(values))
    return frame_of_arrays(arrays, list(arrays.values()), index)


def as_table(table: Any, argument: str = "data") -> AnyTable:
    """A pandas, Polars or Arrow table, or a dict of columns, for reading a few of its columns."""
    if isinstance(table, AnyTable):
        return table
    if isinstance(table, Mapping):
        return frame_of(table)
    if is_foreign_table(table):
        return ForeignTable(table)
    if is_dask_table(table):
        return PartitionedTable(table)
    raise DataError(
        f"`{argument}` must be a pandas, Polars or Arrow table, or a dict of columns, "
        f"not a {type(table).__name__}"
    )


def copy_of_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that may be changed freely. pandas 3 copies the values only when they are changed."""
    return frame.copy(deep=not COPY_ON_WRITE)


def is_frame(thing: object) -> bool:
    """Whether something is a table of columns."""
    return isinstance(thing, pd.DataFrame | Mapping) or is_foreign_table(thing)


def as_frame(table: Any, argument: str = "data") -> pd.DataFrame:
    """The whole of such a table as a DataFrame. Rows that had no labels are `unlabelled`."""
    table = as_table(table, argument)
    if isinstance(table, pd.DataFrame):
        return table
    return pd.DataFrame({name: table[name].array for name in table.columns}, index=table.index)


def column_types(frame: pd.DataFrame) -> list[Any]:
    """Each column's dtype. `frame.dtypes` makes a Series of them, which is slow beside a few."""
    columns = [stored_column(frame, place) for place in range(min(frame.shape[1], _FEW_COLUMNS))]
    if len(columns) < frame.shape[1] or any(column is None for column in columns):
        return frame.dtypes.tolist()
    return [column.dtype for column in columns]


def column_arrays(frame: pd.DataFrame) -> list[Any]:
    """The numpy or pandas array that holds each column. They must not be changed."""
    arrays = [stored_column(frame, place) for place in range(frame.shape[1])]
    if any(array is None for array in arrays):
        return [stored_values(column) for _, column in frame.items()]
    return arrays


def stored_value(frame: pd.DataFrame, place: object, copy: bool = False) -> Value | None:
    """The column at a position, if it is of plain numbers or categories and needs no Series."""
    column = stored_column(frame, place)
    return (
        from_categorical(column) if type(column) is pd.Categorical else plain_numbers(column, copy)
    )


def short_column(table: AnyTable, name: str) -> Value | None:
    """A short column of plain numbers or categories; None for others, which need a Series."""
    if not isinstance(table, pd.DataFrame):
        return None
    columns = table.columns
    if len(table.index) >= WORTH_BORROWING or name not in columns or columns.nlevels > 1:
        return None
    return stored_value(table, columns.get_loc(name), copy=True)
