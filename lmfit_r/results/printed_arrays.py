"""Results for rows that came without labels: numpy arrays that print as R does.

pandas aligns whatever has an index, so these have none, and combine with any frame by position.
R's row numbers are kept for printing, through arithmetic, rounding and selection.

The arrays give numpy's numbers, or else refuse where R would give others. There are two
exceptions: they round by R's rule, and products of whole numbers never wrap round.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, sum_of_squares
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import rounded_array
from lmfit_r.base.version import with_version_check
from lmfit_r.listings.cells import array_listing, column_listing
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, matrix_listing, row_names, vector_listing
from lmfit_r.results.printable import Printed
from lmfit_r.values.positions import FromOne

_numpy_get = np.ndarray.__getitem__
_numpy_set = np.ndarray.__setitem__


class CountedNumber(FromOne, int):
    """One of the numbers of `seq` or `sample`, which may still name a row in a string of R."""

    __slots__ = ()


# Loops use these as subscripts, so they go straight to numpy.
_INTEGERS = frozenset({int, np.int64, CountedNumber})


class SampledRows(FromOne):
    """Marks row numbers from `sample`, `which` or `order`. They are not Python's positions."""

    def refusal(self) -> DataError:
        """The error for using them where positions count from 0."""
        return DataError(
            "the numbers from `sample`, `which` and `order` count from 1, as in R, but positions "
            "here count from 0. "
            "For R's `x[rows]` write `x[rows - 1]`; for `d[rows, ]`, `d.iloc[rows - 1]`; and for "
            "`d[-rows, ]`, `d.drop(d.index[rows - 1])`. To use them as mere values, write "
            "`np.asarray(rows)`"
        )


def _is_one_cell(key: tuple[Any, ...]) -> bool:
    return len(key) == 2 and type(key[0]) in _INTEGERS and type(key[1]) in _INTEGERS


def _plain(thing: Any) -> Any:
    return np.asarray(thing) if isinstance(thing, RowArray) else thing


def _plain_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    """A ufunc's keywords, with plain arrays in place of ours."""
    if "out" in keywords:
        keywords["out"] = tuple(map(_plain, keywords["out"]))
    if "where" in keywords:
        keywords["where"] = _plain(keywords["where"])
    return keywords


def _check_direction(matrix: "RowArray", vector: "RowArray") -> None:
    """Refuse a vector beside a matrix, if R would run it down the columns and numpy can't tell.

    With a square matrix numpy would quietly run it along the rows instead.
    """
    if len(vector) != len(matrix) or len(vector) < 2 or matrix.shape[1] == 1:
        return
    if matrix._columns is not None and matrix._columns.equals(vector._rows):
        return  # It is named by the columns, as one of the matrix's rows is.
    raise DataError(
        "R would pair this vector with the rows of the matrix, and numpy with its columns. "
        "Write `v[:, None]` for a value to each row, or `v[None, :]` for a value to each column"
    )


def _check_directions(operands: Sequence[Any]) -> None:
    ours = [operand for operand in operands if isinstance(operand, RowArray)]
    for matrix in ours:
        for vector in ours:
            if matrix.ndim == 2 and vector.ndim == 1:
                _check_direction(matrix, vector)


class RowArray(Printed, np.ndarray):
    """A value for each row, or a named column of them: `p["lwr"]`, `p.lwr`, `p.columns`.

    Whatever numpy derives in other ways, such as a reshaping, has lost its rows and columns.
    """

    _rows: Any = None
    _columns: Any = None
    _printer: Callable[[Labelled, Style], Listing] | None = None

    @classmethod
    def of(cls, values: Array, rows: Any, columns: Sequence[str] | None = None) -> Self:
        """A view of `values` that prints these row numbers (None for none) and column names."""
        values = np.asarray(values)
        kind: Any = cls
        if cls in (RowArray, IntegerArray, BooleanArray):
            kind = _CLASS_OF_KIND.get(values.dtype.kind, RowArray)
        result = values.view(kind)
        if rows is not None:
            result._rows = rows
        if columns is not None:
            result._columns = columns.view() if isinstance(columns, pd.Index) else pd.Index(columns)
        return result

    def _like(self, values: Array) -> Self:
        """Other values under the same rows and columns."""
        return self.of(values, self._rows, self._columns)

    def _listing(self, style: Style) -> Listing:
        if self.ndim == 2 and (self._columns is None or self.dtype.kind != "f"):
            return array_listing(self.values, self._rows, self._columns, style, na=False)
        if self.dtype.kind != "f":
            return column_listing(pd.Series(self.values), self._rows, style)
        rows = range(1, len(self) + 1) if self._rows is None else self._rows
        if self.ndim == 1:
            return vector_listing(rows, self.values, style, self._rows is not None)
        if self._printer is None:
            return matrix_listing(rows, list(self.columns), self.values, style)
        return self._printer(Labelled(rows, list(self.columns), self.values), style)

    def _text(self, style: Style) -> str:
        printable = self.dtype.kind in "fiubUO" and self.ndim in (1, 2)
        return super()._text(style) if printable else repr(self.values)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        by_cell = method == "__call__" and ufunc.signature is None
        plain = []
        for operand in inputs:
            if isinstance(operand, RowArray):
                operand = np.asarray(operand)
                if by_cell and operand.ndim == 2:
                    _check_directions(inputs)
            plain.append(operand)
        result = self._apply_ufunc(ufunc, method, plain, _plain_keywords(kwargs))
        same_cells = by_cell and type(result) is np.ndarray and result.shape == self.shape
        if same_cells and result.dtype.kind in "fiub":
            return self._like(result)
        return result

    def _apply_ufunc(self, ufunc: Any, method: str, inputs: list[Any], kwargs: Any) -> Any:
        return getattr(ufunc, method)(*inputs, **kwargs)

    def _column_places(self, key: Any) -> Any:
        """A subscript of the columns, with positions in place of names."""
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            return [self._column_places(name) for name in key]
        if not isinstance(key, str):
            return key
        if key not in self.columns:
            raise KeyError(f"no column `{key}`{suggestion(key, self.columns)}")
        return self.columns.get_loc(key)

    def _subscript(self, key: Any) -> Any:
        """A subscript as numpy takes it, with positions in place of the names of columns."""
        if type(key) is tuple and _is_one_cell(key):
            return key
        parts = key if isinstance(key, tuple) else (key,)
        for part in parts:
            if isinstance(part, SampledRows):
                raise part.refusal()
        if self._columns is None:
            return key
        if isinstance(key, tuple):
            return (key[0], self._column_places(key[1])) if len(key) == 2 else key
        places = self._column_places(key)
        return key if places is key else (slice(None), places)

    def __getitem__(self, key: Any) -> Any:
        if type(key) in _INTEGERS and self.ndim == 1:
            return _numpy_get(self, key)
        if type(key) is tuple and _is_one_cell(key):
            return _numpy_get(self, key)
        key = self._subscript(key)
        selected = np.asarray(self)[key]
        if not isinstance(selected, np.ndarray) or selected.ndim == 0:
            return selected
        if self._rows is None:
            return self.of(selected, None) if self._columns is None else selected
        return self._with_labels_at(selected, key if isinstance(key, tuple) else (key,))

    def _with_labels_at(self, selected: Array, subscripts: tuple[Any, ...]) -> Array:
        """A selection under its rows and columns, or a plain array if it has no clear ones."""
        if not subscripts or any(part is None or part is ... for part in subscripts):
            return selected
        if sum(np.ndim(part) for part in subscripts) > 1:  # Single cells, not whole rows.
            return selected
        rows = self._rows[_plain(subscripts[0])]
        if self._columns is None:
            return self.of(selected, rows)
        columns = self._columns[subscripts[1]] if len(subscripts) > 1 else self._columns
        if not isinstance(rows, pd.Index):
            return self.of(selected, columns)  # One row, under the names of the columns.
        return self.of(selected, rows, columns if selected.ndim == 2 else None)

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is not int and type(key) not in _INTEGERS:
            key = self._subscript(key)
        _numpy_set(self, key, value)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim > 1 and self._rows is not None:
            return (self[row] for row in range(len(self)))
        if self.ndim > 1:
            return (self.of(row, None) for row in self.values)
        return iter(self.values)

    def __getattr__(self, name: str) -> Any:
        if self._columns is not None and name in self._columns:
            return self[name]
        hint = ""
        if hasattr(pd.Series, name) or hasattr(pd.DataFrame, name):
            hint = "; its data had no row labels, so it is an array: call `.to_pandas()` first"
        raise AttributeError(f"this result has no `{name}`{hint}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.values, vars(self))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return with_version_check(*self.__reduce__())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def copy(self, order: Any = "C") -> Self:
        """A copy with the same rows and columns."""
        return _rebuild(type(self), self.values.copy(order), vars(self))  # type: ignore[return-value]

    def round(self, decimals: Any = 0, out: Any = None) -> Self:  # type: ignore[override]
        """Rounded by R's rule, with the same rows and columns."""
        if self.dtype.kind == "f" and out is None:
            return self._like(rounded_array(self.values, decimals))
        return self._like(self.values.round(decimals, out))

    def __round__(self, decimals: int = 0) -> Self:
        return self.round(decimals)

    def sort(self, *args: Any, **kwargs: Any) -> None:
        """Sort in place, as numpy does. The values leave their rows."""
        self.values.sort(*args, **kwargs)
        self._rows = None

    def transpose(self, *axes: Any) -> Self:
        """The transpose, whose rows have the names of the columns, and the other way round."""
        values = self.values.transpose(*axes)
        if self.ndim == 1 or axes in ((0, 1), ((0, 1),)):
            return self._like(values)
        if self.ndim != 2:
            return self.of(values, None)
        return self.of(values, self._columns, None if self._rows is None else row_names(self._rows))

    @property
    def T(self) -> Self:  # type: ignore[override]
        """The transpose."""
        return self.transpose()

    @property
    def columns(self) -> pd.Index:
        """The names of a table's columns."""
        if self._columns is None:
            raise AttributeError("columns")
        return self._columns

    @property
    def attrs(self) -> dict[str, Any]:
        """R's attributes, such as the `constant` of predicted terms."""
        return vars(self).setdefault("_attrs", {})

    @property
    def values(self) -> Array:
        """The plain numpy array."""
        return np.asarray(self)

    @property
    def iloc(self) -> Self:
        """The array itself, which is indexed by position, for code that also takes a Series."""
        return self

    def to_numpy(self, dtype: Any = None) -> Array:
        """A plain numpy copy."""
        return np.array(self, dtype=dtype)

    def abs(self) -> Self:
        """The absolute values."""
        return self._like(np.abs(self.values))

    def isna(self) -> Array:
        """Which values are NA."""
        return pd.isna(self.values)

    def equals(self, other: Any) -> bool:
        """Whether another result has the same values, with NA equal to NA."""
        mine, theirs = self.values, np.asarray(other)
        if mine.shape != theirs.shape:
            return False
        return bool(np.all((mine == theirs) | (pd.isna(mine) & pd.isna(theirs))))

    def to_pandas(self, index: Any = None) -> pd.Series | pd.DataFrame:
        """A plain Series or DataFrame on `index`, or on pandas' 0..n-1."""
        if self.ndim == 1:
            return pd.Series(self.to_numpy(), index)
        return pd.DataFrame(self.to_numpy(), index, self._columns)


def _rebuild(kind: type[RowArray], values: Array, state: dict[str, Any]) -> RowArray:
    result = values.view(kind)
    vars(result).update(state)
    return result


@np.errstate(all="ignore")
def _is_beyond_integers(ufunc: Any, method: str, inputs: Sequence[Any], axis: Any) -> bool:
    """Whether any result, when it is worked out in floats, is too large for 64 bits."""
    along = {"axis": axis} if method in ("reduce", "accumulate") else {}
    floats = [np.asarray(operand, dtype=float) for operand in inputs]
    sizes = getattr(ufunc, method)(*floats, **along)
    if sum_of_squares(sizes) < 2.0**120:  # This is much the quicker test, and nearly always enough.
        return False
    return bool(np.any(np.abs(sizes) >= 2.0**63))


def _outgrows_integers(ufunc: Any, method: str, inputs: Sequence[Any], axis: Any) -> bool:
    """Whether products or powers of whole numbers would wrap round, or be fractions."""
    if ufunc not in (np.multiply, np.power, np.square) or method in ("at", "reduceat"):
        return False
    if not all(isinstance(x, int) or np.asarray(x).dtype.kind in "iu" for x in inputs):
        return False
    if ufunc is np.power and np.any(np.less(inputs[-1], 0)):
        return True
    return _is_beyond_integers(ufunc, method, inputs, axis)


def _check_fits(value: object, dtype: np.dtype[Any]) -> None:
    """Refuse values that numpy would cut down to fit an array, as it does a fraction."""
    given = np.asarray(value)
    if dtype.kind not in "iub" or given.dtype.kind not in "fiu":
        return
    with np.errstate(invalid="ignore"):
        changed = given.astype(dtype) != given
    if changed.any():
        raise DataError(
            f"this array is of {dtype}, and would not keep that value; "
            "write `x = x.astype(float)` first"
        )


class IntegerArray(RowArray):
    """Whole numbers. R would make them floats where they must hold more."""

    def _apply_ufunc(self, ufunc: Any, method: str, inputs: list[Any], kwargs: Any) -> Any:
        if _outgrows_integers(ufunc, method, inputs, kwargs.get("axis", 0)):
            inputs = [np.asarray(operand, dtype=float) for operand in inputs]
        return getattr(ufunc, method)(*inputs, **kwargs)

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is int and type(value) in _INTEGERS:
            _numpy_set(self, key, value)
            return
        if type(value) not in _INTEGERS:
            _check_fits(value, self.dtype)
        super().__setitem__(key, value)


class BooleanArray(RowArray):
    """Booleans. R would make them numbers where they must hold more."""

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(value) is not bool and type(value) is not np.bool_:
            _check_fits(value, self.dtype)
        if type(key) is not int:
            key = self._subscript(key)
        _numpy_set(self, key, value)


_CLASS_OF_KIND = {"i": IntegerArray, "u": IntegerArray, "b": BooleanArray}


class CountedNumbers(FromOne, IntegerArray):
    """Whole numbers from one of R's functions, such as `seq`, which may name rows in a string.

    Parts, copies and negatives of them may too. Any other arithmetic gives an ordinary array.
    """

    def _like(self, values: Array) -> Any:
        return RowArray.of(values, self._rows, self._columns)

    def __neg__(self) -> Self:
        negatives = self.copy()
        np.negative(self.values, out=negatives.values)
        return negatives

    def argsort(self, *args: Any, **kwargs: Any) -> Array:
        """numpy's positions, which count from 0."""
        return self.values.argsort(*args, **kwargs)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1 and self.dtype.kind == "i":
            return map(CountedNumber, self.tolist())
        return super().__iter__()
