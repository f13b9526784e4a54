"""What random draws come back as: one number, an array, or numbers that count rows from 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.results.printed_arrays import CountedNumbers, RowArray, SampledRows
from lmfit_r.values.matching import are_row_numbers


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


class NoSubscript(SampledRows):
    """Marks a single row number, with which pandas would pick the row after R's."""

    def __call__(self, table: object) -> None:
        """pandas calls a subscript that can be called, which gives us the chance to refuse."""
        raise self.refusal()


class RowNumber(NoSubscript, OneInt):
    """One of the numbers from 1 to n."""


class _LabelsOnly(pd.Series):
    """Numbers that serve pandas as labels or as a column, but not as positions.

    `.iloc` must first make a numpy array of a Series, and `.loc` and `.assign` need not.
    """

    def __array__(self, *args: Any, **kwargs: Any) -> Array:
        raise SampledRows().refusal()


class RowNumbers(SampledRows, CountedNumbers):
    """Some of the numbers from 1 to n. Arithmetic, such as `rows - 1`, gives a plain result."""

    _population: int | None = None  # n, unless this is only a part of a sample.

    def __call__(self, table: object) -> pd.Series:
        """Keep pandas from picking by position, where each row would be the one after R's.

        `.iloc`, `.loc` and `.assign` all call an argument that can be called, with their table.
        """
        if not isinstance(table, pd.Series | pd.DataFrame):
            raise TypeError("a sample is not a function")
        if len(self) == len(table):
            if are_row_numbers(table.index) or self._is_new_column(table.index):
                return _LabelsOnly(self.values, table.index)
        elif are_row_numbers(table.index):
            return _LabelsOnly(self.values)
        raise self.refusal()

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        """Refuse `np.delete(x, rows)`, which would be R's `x[-rows]` but for the next rows."""
        if function is np.delete and (args[1] if len(args) > 1 else kwargs["obj"]) is self:
            raise self.refusal()
        return super().__array_function__(function, types, args, kwargs)

    def _is_new_column(self, labels: pd.Index) -> bool:
        """Whether these can't be meant as the rows with these labels, or can't pass for them."""
        if self._population not in (None, len(labels)):
            return True
        return not pd.Index(self.values).isin(labels).all()


class FoundRows(RowNumbers):
    """Positions from `which` or `order`. Each is still refused as a subscript when taken alone.

    The numbers of `sample` may be mere values, such as a die's faces, so they are let go.
    """

    def __getitem__(self, key: Any) -> Any:
        selected = super().__getitem__(key)
        return RowNumber(selected) if isinstance(selected, np.integer) else selected

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1 and self.dtype.kind == "i":
            return map(RowNumber, self.tolist())
        return super().__iter__()


def row_numbers(numbers: Array, population: int, kind: type[RowNumbers] = RowNumbers) -> RowNumbers:
    """An array of some of the numbers from 1 to `population`."""
    rows = numbers.view(kind)
    rows._population = population
    return rows


def sampled_rows(numbers: Array, population: int) -> RowNumber | RowNumbers:
    """A sample of the numbers from 1 to `population`, as the user gets it."""
    if len(numbers) == 1:
        return RowNumber(numbers.item())
    return row_numbers(numbers, population)


def as_draws(values: Array) -> Any:
    """New values as the user gets them: a single number as a number, and the rest as an array."""
    kind = values.dtype.kind
    if len(values) == 1 and kind in "fiu":
        return OneFloat(values.item()) if kind == "f" else OneInt(values.item())
    return values.view(RowArray) if kind == "f" else RowArray.of(values, None)
