"""A user's statistic: how it is called, and how what it returns becomes a row of numbers."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, held_warnings
from lmfit_r.base.numbers import NA
from lmfit_r.probability.current_stream import separate_stream
from lmfit_r.values.convert import unmasked
from lmfit_r.values.pandas_shortcuts import copy_of_series
from lmfit_r.values.positions import Positions

_HINT = (
    "`boot` calls the statistic with the data and the positions of a resample's rows, "
    "as in `lambda d, i: d.iloc[i].x.mean()`."
)
_NOT_LABELS = (
    "A resample's rows are positions, not labels: for R's `d[i, ]` write `d.iloc[i]`, and for "
    "`d$x[i]`, `d.x.iloc[i]`"
)


class Statistic:
    """Calls a function as R would, so that no call changes the data of another or of the caller."""

    def __init__(self, function: Callable[..., Any], arguments: dict[str, Any], data: Any) -> None:
        self.function = function
        self.arguments = arguments
        self.data = copy(data)
        # R matches names first, so `function(formula, d, i)` may be given `formula=`. The data
        # and the rows must then go by name too, to the parameters that are left.
        self._free_names: list[str] = []
        if arguments:
            parameters = list(inspect.signature(function).parameters)
            if any(name in arguments for name in parameters[:2]):
                self._free_names = [name for name in parameters if name not in arguments]

    def of_data(self, data: Any, *more: Any) -> Any:
        """The function's result for a copy of some data."""
        given = (copy_of_series(data) if type(data) is pd.Series else copy(data), *more)
        if len(self._free_names) < len(given):
            return self.function(*given, **self.arguments)
        return self.function(**dict(zip(self._free_names, given)), **self.arguments)

    def of_rows(self, rows: Array) -> Any:
        """The function's result for one resample."""
        try:
            return self.of_data(self.data, rows.view(Positions))
        except KeyError as error:
            raise DataError(f"the statistic raised KeyError: {error}. {_NOT_LABELS}") from error
        except (LookupError, TypeError, ValueError, pd.errors.InvalidIndexError) as error:
            if not isinstance(error, LmfitError):
                error.add_note(_HINT)
            raise

    def check_picks_by_position(self) -> None:
        """Refuse `d.loc[i]` where it would pick other rows than `d.iloc[i]` without an error.

        That takes labels that include every position, as after a sort. Positions that count back
        from the end pick the same rows, but they are nobody's labels.
        """
        if not isinstance(self.data, pd.Series | pd.DataFrame):
            return
        labels, positions = self.data.index, pd.RangeIndex(len(self.data))
        if labels.equals(positions) or not positions.isin(labels.get_level_values(0)).all():
            return
        try:
            with held_warnings(), separate_stream():
                self.of_data(self.data, np.arange(-len(labels), 0).view(Positions))
        except KeyError as error:
            raise DataError(f"the statistic picks rows by label. {_NOT_LABELS}") from error
        except (ValueError, IndexError):
            pass  # Some right uses, such as `np.bincount(i)`, take no negative positions.


def _as_numbers(result: object) -> Array:
    """Numbers, vectors and lists of both in one vector, as R's `c` would join them."""
    if result is None or result is pd.NA:
        return np.array([NA])
    if isinstance(result, list | tuple) and all(isinstance(part, float) for part in result):
        return np.array(result, dtype=float)
    if isinstance(result, Mapping | list | tuple):
        parts = result.values() if isinstance(result, Mapping) else result
        return np.concatenate([np.empty(0), *map(_as_numbers, parts)])
    try:
        numbers = result.to_numpy() if isinstance(result, pd.Series) else unmasked(result)
        return np.array(numbers, dtype=float).ravel("F")
    except (TypeError, ValueError):
        raise LmfitError(f"the statistic must be numbers, not a {type(result).__name__}") from None


def _labels(result: object) -> list[Any] | None:
    """The names of a statistic's values, as R's `c` would make them, if each has one."""
    if isinstance(result, Mapping):
        names = []
        for key, part in result.items():
            inner_names = _labels(part)
            size = len(_as_numbers(part))
            if inner_names:
                names += [f"{key}.{inner}" for inner in inner_names]
            elif size == 1:
                names.append(key)
            else:
                names += [f"{key}{number}" for number in range(1, size + 1)]
        return names
    if isinstance(result, pd.Series) and getattr(result, "_named", True):
        return result.index.tolist()
    return None


class ObservedStatistic:
    """A statistic of the data themselves, which each replicate must match value for value."""

    def __init__(self, result: object) -> None:
        self.values = _as_numbers(result)
        self._labels = _labels(result)
        self._index = result.index if isinstance(result, pd.Series) else None
        if result is None or not len(self.values):
            raise LmfitError("the statistic must return numbers, but it returned none")
        self.names = self._labels and [str(label) for label in self._labels]

    def match(self, result: object) -> Array:
        """A replicate's numbers, checked against the observed. As in R, one NA stands for all."""
        size = len(self.values)
        if size == 1 and isinstance(result, float):  # The usual case needs no checks.
            return np.array([result])
        values = _as_numbers(result)
        if len(values) == 1 and np.isnan(values[0]):
            return np.full(size, values[0])
        if len(values) != size:
            raise DataError(
                f"the statistic has {size} values for the data but {len(values)} for a resample; "
                "a factor may have lost a level, which `Boot` allows for"
            )
        if isinstance(result, pd.Series) and result.index.is_(self._index):
            return values  # It has the very same labels, and listing them is slow.
        labels = _labels(result) if self._labels else None
        if labels and labels != self._labels and set(labels) == set(self._labels or ()):
            raise DataError(
                "the statistic has the same names for a resample as for the data, but in another "
                "order. To pair them by name, return `x.sort_index()`; by position, `x.values`"
            )
        return values
