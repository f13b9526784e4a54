"""Polars' and Arrow's tables and columns, read as pandas' are. Neither library is imported."""

from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.values.long_integers import are_long
from lmfit_r.values.matching import unlabelled_rows


def _is_polars(thing: object) -> bool:
    return type(thing).__module__.startswith("polars.")


def _polars_column(column: Any) -> pd.Series:
    """A Polars column as a Series.

    It goes by way of numpy, since Polars' `to_pandas` needs pyarrow and makes an Enum ordered.
    """
    kind = type(column.dtype).__name__
    if kind == "Enum":
        return pd.Series(pd.Categorical(column.to_numpy(), column.dtype.categories.to_list()))
    if kind == "Date":  # As timestamps, they might count in seconds.
        return pd.Series(column.to_numpy().astype(object), dtype=object)
    if zone := getattr(column.dtype, "time_zone", None):
        return pd.Series(column.to_numpy()).dt.tz_localize("UTC").dt.tz_convert(zone)
    if column.dtype.is_integer() and column.null_count():  # As floats, long ones would merge.
        whole, absent = column.fill_null(0).to_numpy(), column.is_null().to_numpy()
        return pd.Series(pd.arrays.IntegerArray(whole, absent))
    return pd.Series(column.to_list() if column.dtype.is_nested() else column.to_numpy())


def _arrow_column(array: Any) -> pd.Series:
    column = array.to_pandas()
    if column.dtype.kind == "f" and are_long(column.to_numpy()):  # Perhaps integers with nulls.
        return array.to_pandas(integer_object_nulls=True)
    return column


def foreign_column(thing: object) -> pd.Series | None:
    """A Polars or Arrow column as a Series, or None for anything else."""
    if _is_polars(thing) and hasattr(thing, "dtype"):
        return _polars_column(thing)
    if type(thing).__module__.startswith("pyarrow.") and hasattr(thing, "null_count"):
        return _arrow_column(thing)
    return None


def is_foreign_table(thing: object) -> bool:
    """Whether something is a Polars or an Arrow table."""
    return hasattr(type(thing), "to_pandas") and hasattr(type(thing), "schema")


class ForeignTable:
    """A Polars or Arrow table, of which only the columns that are asked for get converted."""

    def __init__(self, source: Any) -> None:
        self.source = source
        names = source.columns if _is_polars(source) else source.schema.names
        # An Arrow table that was made from a DataFrame may hold that frame's row labels.
        metadata = getattr(source.schema, "pandas_metadata", None) or {}
        saved = metadata.get("index_columns", [])
        labels = [name for name in saved if isinstance(name, str) and name in names]
        self.index = (
            source.select(labels).to_pandas().index if labels else unlabelled_rows(len(source))
        )
        self.columns = pd.Index([name for name in names if name not in labels], dtype=object)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, name: str) -> pd.Series:
        if (count := self.columns.tolist().count(name)) > 1:
            raise DataError(f"{count} columns are named `{name}`; rename or drop all but one")
        try:
            column = foreign_column(self.source[name])
        except Exception as error:  # Each library has exception classes of its own.
            raise DataError(f"column `{name}` can't be read: {error}") from error
        assert column is not None
        return pd.Series(column.array, self.index, name=name, copy=False)
