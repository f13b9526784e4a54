"""Results for rows that came without labels: numpy arrays that print as R does.

pandas aligns whatever has an index, so these have none, and combine with any frame by position.
R's row numbers are kept for printing, through arithmetic, rounding and selection.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import rounded_array
from lmfit_r.listings.cells import array_listing, column_listing
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, matrix_listing, row_names, vector_listing
from lmfit_r.results.printable import Printed


def _plain(thing: Any) -> Any:
    return np.asarray(thing) if isinstance(thing, RowArray) else thing


def _outgrows_integers(ufunc: Any, method: str, inputs: Sequence[Any], axis: Any) -> bool:
    """Whether products or powers of whole numbers would wrap round, or be fractions."""
    if ufunc not in (np.multiply, np.power, np.square) or method in ("at", "reduceat"):
        return False
    if not all(isinstance(one, int) or np.asarray(one).dtype.kind in "iu" for one in inputs):
        return False
    if ufunc is np.power and np.any(np.less(inputs[-1], 0)):
        return True
    along = {"axis": axis} if method in ("reduce", "accumulate") else {}
    with np.errstate(all="ignore"):
        sizes = getattr(ufunc, method)(*(np.asarray(one, dtype=float) for one in inputs), **along)
    return bool(np.any(np.abs(sizes) >= 2.0**63))


class FromOne:
    """Marks numbers that count from 1, as R's `sample` gives them."""

    def refusal(self) -> DataError:
        """The error for using them where positions count from 0."""
        return DataError(
            "these numbers from `sample` count from 1, as in R, but positions here count from 0. "
            "For R's `x[rows]` write `x[rows - 1]`; for `d[rows, ]`, `d.iloc[rows - 1]`; and for "
            "`d[-rows, ]`, `d.drop(d.index[rows - 1])`"
        )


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
        result = np.asarray(values).view(cls)
        result._rows = rows
        result._columns = None if columns is None else pd.Index(columns)
        return result

    def _like(self, values: Array) -> Self:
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
        if "out" in kwargs:
            kwargs["out"] = tuple(map(_plain, kwargs["out"]))
        inputs = tuple(map(_plain, inputs))
        if self.dtype.kind in "iu" and _outgrows_integers(
            ufunc, method, inputs, kwargs.get("axis", 0)
        ):
            inputs = tuple(np.asarray(one, dtype=float) for one in inputs)
        result = getattr(ufunc, method)(*inputs, **kwargs)
        by_cell = method == "__call__" and ufunc.signature is None and type(result) is np.ndarray
        if by_cell and result.shape == self.shape and result.dtype.kind in "fiub":
            return self._like(result)
        return result

    def _column_places(self, key: Any) -> Any:
        """A subscript of the columns, with positions in place of names."""
        if isinstance(key, list) and key and all(isinstance(one, str) for one in key):
            return [self._column_places(one) for one in key]
        if not isinstance(key, str):
            return key
        if key not in self.columns:
            raise KeyError(f"no column `{key}`{suggestion(key, self.columns)}")
        return self.columns.get_loc(key)

    def _subscript(self, key: Any) -> Any:
        for part in key if isinstance(key, tuple) else (key,):
            if isinstance(part, FromOne):
                raise part.refusal()
        if self._columns is None:
            return key
        if isinstance(key, tuple):
            return (key[0], self._column_places(key[1])) if len(key) == 2 else key
        places = self._column_places(key)
        return key if places is key else (slice(None), places)

    def __getitem__(self, key: Any) -> Any:
        key = self._subscript(key)
        result = self.values[key]
        parts = key if isinstance(key, tuple) else (key,)
        simple = all(part is not None and part is not ... and np.ndim(part) < 2 for part in parts)
        paired = sum(np.ndim(part) == 1 for part in parts) > 1
        if self._rows is None and self._columns is None and np.ndim(result):
            return self.of(result, None)
        if self._rows is None or not parts or not simple or paired or not np.ndim(result):
            return result
        rows = self._rows[_plain(parts[0])]
        if self._columns is None:
            return self.of(result, rows)
        columns = self._columns[parts[1]] if len(parts) > 1 else self._columns
        if not isinstance(rows, pd.Index):
            return self.of(result, columns)  # One row, under the names of the columns.
        return self.of(result, rows, columns if result.ndim == 2 else None)

    def __setitem__(self, key: Any, value: Any) -> None:
        if self.dtype.kind in "iub" and (given := np.asarray(value)).dtype.kind in "fiu":
            with np.errstate(invalid="ignore"):
                if (given.astype(self.dtype) != given).any():
                    raise DataError(
                        f"this array is of {self.dtype}, and would not keep that value; "
                        "write `x = x.astype(float)` first"
                    )
        self.values[self._subscript(key)] = value

    def __getattr__(self, name: str) -> Any:
        if self._columns is not None and name in self._columns:
            return self[name]
        hint = ""
        if hasattr(pd.Series, name) or hasattr(pd.DataFrame, name):
            hint = "; its data had no row labels, so it is an array: call `.to_pandas()` first"
        raise AttributeError(f"this result has no `{name}`{hint}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.values, vars(self))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__reduce__()

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def copy(self, order: Any = "C") -> Self:
        """A copy with the same rows and columns."""
        return _restored(self.values.copy(order), vars(self))  # type: ignore[return-value]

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

    def var(self, *args: Any, ddof: int = 1, **kwargs: Any) -> Any:  # type: ignore[override]
        """The variance over n - 1, as in R and pandas. `np.var` still divides by n."""
        return self.values.var(*args, ddof=ddof, **kwargs)

    def std(self, *args: Any, **kwargs: Any) -> Any:
        """The square root of `var`."""
        return np.sqrt(self.var(*args, **kwargs))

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


def _restored(values: Array, state: dict[str, Any]) -> RowArray:
    result = values.view(RowArray)
    vars(result).update(state)
    return result
