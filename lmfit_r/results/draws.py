"""What random draws come back as: one number, an array, or numbers that count rows from 1."""

from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.results.arrays import FromOne, RowArray
from lmfit_r.values.matching import just_counts
from lmfit_r.values.positions import subscript_kind


class _OfOne:
    """A number that also answers `len` and `[0]`, so `rnorm(n)` needs no special case for 1."""

    def __len__(self) -> int:
        return 1

    def __getitem__(self, key: Any) -> Any:
        return np.array([self])[key]


class OneFloat(_OfOne, float):
    """A single draw."""


class OneInt(_OfOne, int):
    """A single draw of a whole number."""


class _Guarded(FromOne):
    """Refuses to pick pandas' rows by position, where each would be the row after R's."""

    def __call__(self, table: Any) -> Self:
        if not isinstance(table, pd.Series | pd.DataFrame):
            raise TypeError("a sample is not a function")
        kind = subscript_kind()
        if kind == "position" or (kind == "label" and not _are_r_s_numbers(table.index)):
            raise self.refusal()
        return self


def _are_r_s_numbers(rows: pd.Index) -> bool:
    """Whether each row's label is its position from 1. After a sort or a filter it is not."""
    return just_counts(rows) and rows[0] == 1


class RowNumber(_Guarded, OneInt):
    """One of the numbers from 1 to n."""


class RowNumbers(_Guarded, RowArray):
    """A sample of the numbers from 1 to n. Arithmetic, such as `rows - 1`, gives a plain result."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        result = super().__array_ufunc__(ufunc, method, *inputs, **kwargs)
        derived = isinstance(result, RowNumbers) and ufunc is not np.negative
        return result.view(RowArray) if derived else result

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray.view, (self.values, RowNumbers)

    def copy(self, order: Any = "C") -> Self:
        """A copy that still counts from 1."""
        return self._like(self.values.copy(order))


def drawn(values: Array) -> Any:
    """New values as the user gets them: a single number as a number, and the rest as an array."""
    if len(values) == 1 and values.dtype.kind in "fiu":
        return (OneFloat if values.dtype.kind == "f" else OneInt)(values.item())
    return values.view(RowArray)
