"""Python's containers and dtypes to R's values, and back."""

import datetime
from collections.abc import Mapping, Sequence, Set, ValuesView
from functools import lru_cache
from numbers import Number, Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.identity import IdentityKey
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.values import times
from lmfit_r.values.dask_rows import PartitionedTable, check_in_memory
from lmfit_r.values.foreign_tables import ForeignTable, foreign_column
from lmfit_r.values.long_integers import LONG, are_long, exact_of, read_integers
from lmfit_r.values.pandas_shortcuts import COPY_ON_WRITE, stored_values
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Matrix,
    Times,
    Value,
    array_of,
    merge_levels,
    text,
)

_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_CONTAINERS = (list, tuple, range, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
_SCALARS = (Number, np.bool_, np.datetime64, datetime.date, datetime.timedelta, pd.Period)
WORTH_BORROWING = 50_000
_FEW_CATEGORIES = 100
_FLOAT = np.dtype(float)
_MASKED_ARRAY = np.ma.MaskedArray
_INTEGERS = (int, np.int64)
_BOOLEANS = (bool, np.bool_)
_PLAIN_NUMBERS = frozenset({int, float, np.float64})
_PLAIN_LEVELS = frozenset({str, int, np.int64})
_R_INTEGER_NA = -(2**31)


def label_of(level: object) -> str:
    """A category as R would spell it."""
    if isinstance(level, str):
        return level
    if isinstance(level, bool | np.bool_):
        return "TRUE" if level else "FALSE"
    if isinstance(level, int | np.integer) and (int(level) % 100_000 or abs(int(level)) >= LONG):
        return str(level)  # Only rounder numbers can be shorter in scientific notation.
    if type(level) is float and 1e-3 <= abs(level) < 1e15:
        # A short cut, for Categoricals of very many numbers: these are never scientific.
        plain = f"{level:.15g}"
        if not plain.endswith("00000") and "e" not in plain:
            return plain
    if isinstance(level, np.float32):
        level = float(str(level))
    if isinstance(level, Number) and not isinstance(level, complex):
        return format_number(float(level))  # type: ignore[arg-type]
    return str(level).removesuffix(" 00:00:00")


def _category_labels(categories: pd.Index) -> list[str]:
    # `tolist` would make doubles of single-precision numbers, with digits that nobody typed.
    levels = categories.values if categories.dtype == "f4" else categories.tolist()
    return [label_of(level) for level in levels]


@lru_cache(maxsize=32)
def _cached_labels(categories: IdentityKey[pd.Index]) -> tuple[str, ...]:
    """Loops read the same column again and again, and listing its categories is slow."""
    return tuple(_category_labels(categories.thing))


def _is_scrambled_scale(categories: pd.Index) -> bool:
    """Whether categories are numbers and then words, as pandas sorts them when left to itself.

    A lone word after 1, 2, 3..., or one such as `4+`, is in its right place.
    """
    if categories.inferred_type not in ("mixed", "mixed-integer"):
        return False
    numbers = [level for level in categories if isinstance(level, Real)]
    words = [level for level in categories if isinstance(level, str)]
    if not numbers or not words or categories.tolist() != sorted(numbers) + sorted(words):
        return False
    if all(word[:1].isdigit() or word.startswith(">") for word in words):
        return False
    return len(words) > 1 or numbers != list(range(1, len(numbers) + 1))


def from_categorical(column: Any) -> Factor:
    """A Categorical as a factor with codes of its own."""
    categories = column.dtype.categories
    ordered = bool(column.dtype.ordered)
    if len(categories) <= _FEW_CATEGORIES:
        labels = list(_cached_labels(IdentityKey(categories)))
    else:
        labels = _category_labels(categories)
    factor = Factor(
        column.codes.copy(),
        labels,
        ordered,
        of_numbers=categories.dtype.kind in "biuf",
        scrambled=not ordered and categories.dtype == object and _is_scrambled_scale(categories),
    )
    return factor if len(set(labels)) == len(labels) else merge_levels(factor, labels)


def _text(column: pd.Series) -> Factor:
    # Given the Series, pandas makes an Index of the distinct values. Only objects need that.
    codes, distinct = pd.factorize(column if column.dtype == object else column.array)
    return Factor(codes, distinct.tolist(), text=True)


def _mixed_text(column: pd.Series) -> Factor:
    """A column of words and other things as text, which remembers the cells that were numbers."""
    codes, distinct = pd.factorize(column)
    cells = distinct.tolist()
    labels = [label_of(cell) for cell in cells]
    numbers = {
        label: float(cell)
        for label, cell in zip(labels, cells)
        if isinstance(cell, Real) and not isinstance(cell, bool)
    }
    return merge_levels(Factor(codes, labels, text=True, cells=numbers), labels)


def _floats(column: pd.Series | pd.DataFrame) -> Array:
    floats = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if isinstance(column, pd.Series):
        _restore_integer_na(floats, column.dtype)
    elif (floats == _R_INTEGER_NA).any():  # Listing a frame's types takes longer than looking.
        for place, dtype in enumerate(column.dtypes):
            _restore_integer_na(floats[:, place], dtype)
    return floats


def _restore_integer_na(floats: Array, dtype: Any) -> None:
    """Make R's integer NA missing again, in floats that were copied from data of this type.

    R stores it as the least 32-bit integer, and rpy2 hands that over as a number.
    """
    if dtype.kind == "i" and dtype.itemsize == 4:
        floats[floats == _R_INTEGER_NA] = np.nan


def _array_to_floats(array: Array) -> Array:
    """A numpy array of numbers as new floats, with NaN wherever it is masked or has R's NA."""
    floats = np.asarray(np.ma.filled(array.astype(float), np.nan))
    _restore_integer_na(floats, array.dtype)
    return floats


def with_gaps_as_na(values: Array) -> Array:
    """Data with NA in place of NaN, which is how numpy and pandas mark a gap."""
    if values.dtype != float:
        return values
    gaps = np.isnan(values)
    return np.where(gaps, NA, values) if gaps.any() else values


def unmasked(thing: Any) -> Any:
    """A masked array of numbers with NA for what it hides, which `np.asarray` would bring back."""
    if isinstance(thing, _MASKED_ARRAY) and thing.dtype.kind in "fiub" and np.ma.is_masked(thing):
        return np.ma.filled(thing.astype(float), NA)
    return thing


def _from_objects(column: pd.Series) -> Value:
    """The value of a column of Python objects, by what its cells are."""
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "string":
        return _text(column)
    present = column.dropna()
    kind = pd.api.types.infer_dtype(present)
    if kind == "boolean":
        return Logical(_floats(column))
    if kind.startswith("timedelta"):
        return times.read_durations(column)
    if kind.startswith("date"):
        return times.read_dates(column)
    if kind == "period":
        return times.read_dates(column.astype(pd.PeriodDtype(present.iloc[0].freq)))
    if kind == "integer":
        return read_integers(column, _floats(column))
    if kind in _NUMERIC or all(isinstance(cell, Number | np.bool_) for cell in present):
        return _floats(column)
    if not all(map(pd.api.types.is_hashable, present)):
        raise TypeError("its cells hold lists or other containers")
    return _mixed_text(column)


def from_series(column: pd.Series) -> Value:
    """A column's value. Later edits to its frame don't reach it, as long as `column` is kept."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        # pandas 3 copies before it writes to data that another Series shares.
        borrow = COPY_ON_WRITE and len(column) >= WORTH_BORROWING
        floats = np.asarray(column.values).astype(float, copy=not borrow)
        if dtype.kind != "f" and dtype.itemsize == 8:
            return read_integers(column, floats)
        _restore_integer_na(floats, dtype)
        return floats
    if isinstance(dtype, pd.CategoricalDtype):
        return from_categorical(column.array)
    if isinstance(dtype, pd.StringDtype) or dtype.kind == "U":
        return _text(column)
    if isinstance(dtype, pd.PeriodDtype):
        return times.read_dates(column)
    if isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith("dictionary"):
        return from_categorical(pd.Series(column.array.__arrow_array__().to_pandas()).array)
    if dtype.kind in "iu":
        return read_integers(column, _floats(column))
    if dtype.kind == "f":
        return _floats(column)
    if dtype.kind == "b":
        is_plain = isinstance(dtype, np.dtype)
        return Logical(stored_values(column).astype(float) if is_plain else _floats(column))
    if dtype.kind == "M":
        return times.read_dates(column)
    if dtype.kind == "m":
        return times.read_durations(column)
    if dtype.kind == "c":
        raise TypeError("it holds complex numbers")
    return _from_objects(column.astype(object))


def plain_numbers(thing: Any, copy: bool = True) -> Array | None:
    """A number, or a list or a vector of plain numbers, as floats. None for anything else.

    These go round pandas, which would take longer than a small test or a draw does. Without `copy`
    the floats may be the caller's own, and a Series of floats counts as plain too.
    """
    kind = type(thing)
    if kind is pd.Series and not copy:
        thing = stored_values(thing)
    if isinstance(thing, np.ndarray):
        if isinstance(thing, _MASKED_ARRAY):
            return None
        array = np.asarray(thing)
        if array.ndim != 1:
            return None
        if array.dtype is _FLOAT:
            return array.copy() if copy else array
        if array.dtype.kind not in "fi" or array.itemsize != 8:
            return None
        floats = array.astype(float)
        return None if array.dtype.kind == "i" and are_long(floats) else floats
    if isinstance(thing, float):
        return np.array([thing], float)
    if isinstance(thing, _INTEGERS):
        return np.array([thing], float) if kind is not bool and abs(int(thing)) < LONG else None
    if kind is list or kind is tuple:
        kinds = set(map(type, thing))
        if not kinds <= _PLAIN_NUMBERS or (int in kinds and any(abs(x) >= LONG for x in thing)):
            return None
        return np.array(thing, float)
    return None


def _in_native_order(values: Any) -> Any:
    """Values in this computer's byte order. pandas can't hash or sort an array in the other."""
    if isinstance(values, np.ndarray) and not values.dtype.isnative:
        return values.astype(values.dtype.newbyteorder("="))
    return values


def typed_numbers(thing: Any) -> Array | None:
    """A number, or a vector of numpy's numbers or booleans, in the type that a Series would give.

    Anything else gives None. The array may be the caller's own, and must not be changed.
    """
    if isinstance(thing, pd.Series):
        thing = stored_values(thing)
    if isinstance(thing, np.ndarray):
        is_plain = thing.dtype.kind in "fiub" and not isinstance(thing, _MASKED_ARRAY)
        return _in_native_order(np.asarray(thing)) if is_plain and thing.ndim == 1 else None
    floats = plain_numbers(thing)
    if floats is None or not len(floats):
        return floats
    elements = thing if isinstance(thing, list | tuple) else [thing]
    are_integers = all(isinstance(element, _INTEGERS) for element in elements)
    return floats.astype(np.int64) if are_integers else floats


@lru_cache(maxsize=16)
def _cached_names(columns: IdentityKey[pd.Index]) -> tuple[str, ...]:
    return tuple(map(str, columns.thing.tolist()))


def column_names(table: pd.DataFrame | ForeignTable | PartitionedTable) -> tuple[str, ...]:
    """A table's column names as text. Listing them anew would be slow beside a small fit."""
    return _cached_names(IdentityKey(table.columns))


def _is_long_integer(element: object) -> bool:
    return isinstance(element, int | np.integer) and abs(int(element)) >= LONG


def as_series(thing: object) -> pd.Series | None:
    """A one-dimensional container as a Series, or None for anything else."""
    if isinstance(thing, pd.Series):
        return thing
    check_in_memory(thing)
    if isinstance(thing, _CONTAINERS):
        column = pd.Series(_in_native_order(thing), dtype=None if len(thing) else float)
        is_made_floats = isinstance(thing, list | tuple) and column.dtype == "f8"
        if is_made_floats and are_long(column.to_numpy()) and any(map(_is_long_integer, thing)):
            return pd.Series(thing, dtype=object)  # As floats, long integers would lose digits.
        return column
    if isinstance(thing, (*_SCALARS, str)):
        return pd.Series([thing])
    return foreign_column(thing)


def _as_matrix(thing: Any) -> Matrix | None:
    """A frame, a two-dimensional array or a list of rows as a matrix; None for anything else."""
    if isinstance(thing, pd.DataFrame):
        return Matrix(_floats(thing), list(column_names(thing)))
    if isinstance(thing, np.ndarray) and thing.ndim == 2:
        names = list(thing.columns) if hasattr(thing, "columns") else None
        return Matrix(_array_to_floats(thing), names)
    if isinstance(thing, list | tuple) and len(thing) and np.ndim(thing[0]) == 1:
        if any(isinstance(row, _MASKED_ARRAY) for row in thing):
            return Matrix(_array_to_floats(np.ma.array(thing, dtype=float)))
        return Matrix(np.array(thing, float))
    return None


def is_array_of_strings(thing: object) -> bool:
    """Whether this is a vector of Python's strings with no gaps, such as `rep` and `paste` give."""
    if not isinstance(thing, np.ndarray) or isinstance(thing, _MASKED_ARRAY):
        return False
    if thing.dtype != object or thing.ndim != 1:
        return False
    return pd.api.types.infer_dtype(np.asarray(thing), skipna=False) == "string"


def _convert(thing: object) -> Value | None:
    if isinstance(thing, pd.Series):
        return from_series(thing)
    if isinstance(thing, str):
        return text(thing)
    if isinstance(thing, list | tuple) and thing and all(type(item) is str for item in thing):
        return text(*thing)
    if is_array_of_strings(thing):  # pandas would first copy them all into its own type of text.
        return _text(pd.Series(np.asarray(thing), dtype=object, copy=False))
    matrix = _as_matrix(thing)
    if matrix is not None:
        return matrix
    if isinstance(thing, np.ndarray) and thing.ndim == 0:
        thing = thing[()]
    column = as_series(thing)
    return None if column is None else from_series(column.copy())


def is_plain_logical(thing: object) -> bool:
    """Whether this is a boolean, or a vector of them that can have no gaps and needs no Series."""
    if isinstance(thing, np.ndarray):
        return thing.dtype.kind == "b" and thing.ndim == 1 and not isinstance(thing, _MASKED_ARRAY)
    if type(thing) is list:
        return bool(thing) and all(type(item) in _BOOLEANS for item in thing)
    return type(thing) in _BOOLEANS


def to_value(thing: object, name: str) -> Value | None:
    """The R value of a Python object, or None if it isn't data. `name` is for messages."""
    floats = plain_numbers(thing)
    if floats is not None:
        return floats
    if is_plain_logical(thing):
        return Logical(np.array(thing, float, ndmin=1))
    check_in_memory(thing, name)
    try:
        return _convert(thing)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"`{name}` can't be used in a model: {error}") from error


def as_typed(values: Array) -> Array:
    """float32 numbers as the decimals that they stand for, so that 0.3 equals 0.3."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return distinct.astype(np.float32).astype(str).astype(float)[codes]


def is_factor(thing: object) -> bool:
    """Whether something is a categorical Series or array, which is what R's factors are here."""
    return isinstance(getattr(thing, "dtype", None), pd.CategoricalDtype)


def is_single_precision(thing: object) -> bool:
    """Whether something holds float32 numbers, in numpy's type, a nullable one or Arrow's."""
    dtype: Any = getattr(thing, "dtype", None)
    return getattr(dtype, "itemsize", 8) == 4 and dtype.kind == "f"


def as_meant(column: pd.Series) -> pd.Series:
    """A column without the marks of its storage, which would show when it is spelt or matched.

    Single-precision numbers become the decimals that were typed, and R's integer NA a gap.
    """
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and is_single_precision(dtype.categories):
        return column.cat.rename_categories(as_typed(dtype.categories.to_numpy(float)).tolist())
    if is_single_precision(column):
        return pd.Series(as_typed(_floats(column)), column.index, name=column.name)
    if dtype == np.int32 and (column == _R_INTEGER_NA).any():
        return column.astype("Int64").mask(column == _R_INTEGER_NA)
    return column


def flat_column(thing: Any) -> pd.Series:
    """The values of any vector or matrix, down its columns as in R, with their gaps and levels."""
    if isinstance(thing, Mapping):
        thing = thing.values()
    if isinstance(thing, Set | ValuesView):
        thing = list(thing)
    if np.ndim(thing) > 1:
        thing = np.asanyarray(thing).ravel(order="F")  # This keeps a mask.
    elif isinstance(thing, np.ndarray):
        thing = np.atleast_1d(thing)
    column = as_series(thing)
    if column is None:
        return pd.Series([thing])
    if isinstance(column.dtype, pd.ArrowDtype) and str(column.dtype).startswith("dictionary"):
        return pd.Series(column.array.__arrow_array__().to_pandas().array, column.index)
    return column


@lru_cache(maxsize=64, typed=True)
def _cached_dtype(ordered: bool, *levels: Any) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(levels), ordered)


def categorical_dtype(levels: Sequence[Any], ordered: bool) -> pd.CategoricalDtype:
    """pandas' type for a factor. Making it is most of the work of a short one, so it is kept."""
    # Only text and integers are surely the same when they are equal: 0.0 equals -0.0.
    if len(levels) <= _FEW_CATEGORIES and all(type(level) in _PLAIN_LEVELS for level in levels):
        return _cached_dtype(ordered, *levels)
    return pd.CategoricalDtype(list(levels), ordered)


def widen_integers(values: Array) -> Array:
    """A column's values, in 64 bits if they are narrower integers, which would wrap round.

    Stata's files hold such columns. R's integer NA among them makes them floats, with a gap.
    """
    if values.dtype.kind not in "iu" or values.dtype.itemsize == 8:
        return values
    floats = _array_to_floats(values)
    return floats if np.isnan(floats).any() else values.astype(np.int64)


def to_python(value: Value) -> Any:
    """A value as a new numpy or pandas array."""
    if isinstance(value, Factor):
        if value.text:  # A gap's code is -1, which picks the last of these.
            return np.array([*value.levels, np.nan], dtype=object).take(value.codes)
        dtype = categorical_dtype(value.levels, value.ordered)
        return pd.Categorical.from_codes(value.codes.copy(), dtype=dtype, validate=False)
    if isinstance(value, Logical):
        absent = np.isnan(value.values)
        truth = value.values == 1
        return pd.arrays.BooleanArray(truth, absent) if absent.any() else truth
    if isinstance(value, Times):
        return times.to_pandas(value)
    exact = exact_of(value)
    if exact is None:
        return np.array(array_of(value))
    absent = np.isnan(array_of(value))
    if not absent.any():
        return exact.copy()
    integers = exact.astype(object)
    integers[absent] = None
    return integers
