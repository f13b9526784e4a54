"""Series, frames and indexes, made and read without pandas' checks.

Those checks take a tenth of the time of a small fit. pandas has no public way round them, so its
private one is used for as long as it gives the same object as the public one.
"""

import warnings
from collections.abc import Hashable
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array

SeriesKind = TypeVar("SeriesKind", bound=pd.Series)
FrameKind = TypeVar("FrameKind", bound=pd.DataFrame)

COPY_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
_TEXT_ARRAYS = (pd.arrays.StringArray, pd.arrays.ArrowStringArray)

_pandas: Any = pd  # A type checker knows only the public parts.


def _unchecked_series(kind: Any, values: Any, index: pd.Index, name: Hashable = None) -> Any:
    internals = _pandas.core.internals
    placement = _pandas._libs.internals.BlockPlacement(slice(0, len(values)))
    block = internals.blocks.new_block(values, placement, ndim=1)
    manager = internals.managers.SingleBlockManager(block, index)
    series = kind._from_mgr(manager, [index])
    object.__setattr__(series, "_name", name)
    return series


def _unchecked_frame(kind: Any, values: Array, index: pd.Index, columns: pd.Index) -> Any:
    internals = _pandas.core.internals
    placement = _pandas._libs.internals.BlockPlacement(slice(0, len(columns)))
    block = internals.blocks.new_block_2d(values.T, placement)
    manager = internals.managers.BlockManager((block,), [columns, index], verify_integrity=False)
    return kind._from_mgr(manager, [columns, index])


def _unchecked_columns(arrays: list[Any], index: pd.Index, columns: pd.Index) -> Any:
    # pandas copies numpy's arrays as it gathers them by type, but keeps its own as they are.
    arrays = [array if type(array) is np.ndarray else array.copy() for array in arrays]
    return _pandas.DataFrame._from_arrays(arrays, columns, index, verify_integrity=False)


def _unchecked_index_copy(index: Any) -> Any:
    return index._simple_new(index._values.copy(), index.name)


@cache
def _shortcuts_work() -> bool:
    """Whether this version of pandas takes the shortcuts, and makes the same of them."""
    values = np.arange(6.0).reshape(3, 2)
    index, columns = pd.RangeIndex(1, 4), pd.RangeIndex(2)
    arrays = [values[:, 0], pd.Categorical([1, 2, 1])]
    names = pd.Index(["a", "b"], dtype=object)
    try:
        with warnings.catch_warnings(action="error"):
            pairs = [
                (_unchecked_series(pd.Series, values[:, 0], index), pd.Series(values[:, 0], index)),
                (
                    _unchecked_frame(pd.DataFrame, values, index, columns),
                    pd.DataFrame(values, index, columns),
                ),
                (
                    _unchecked_columns(arrays, index, columns),
                    pd.DataFrame(dict(enumerate(arrays)), index),
                ),
                (_unchecked_index_copy(names), names.copy(deep=True)),
            ]
            return all(
                vars(quick).keys() == vars(usual).keys() and quick.equals(usual)
                for quick, usual in pairs
            )
    except (AttributeError, TypeError, ValueError, Warning):
        return False


def _needs_no_conversion(values: object) -> bool:
    """Whether pandas would hold these values as they are. It looks for text or dates in others."""
    if type(values) is np.ndarray:
        return values.dtype.kind in "fib" and values.dtype.isnative
    return type(values) is pd.Categorical or isinstance(values, _TEXT_ARRAYS)


def new_series(
    kind: type[SeriesKind], values: Any, index: pd.Index, name: Hashable = None
) -> SeriesKind:
    """A Series that takes over these values and this index, which nothing else may hold."""
    if _needs_no_conversion(values) and values.shape == (len(index),) and _shortcuts_work():
        return _unchecked_series(kind, values, index, name)  # type: ignore[no-any-return]
    return kind(values, index=index, name=name, copy=False)


def new_frame(
    kind: type[FrameKind], values: Array, index: pd.Index, columns: pd.Index
) -> FrameKind:
    """A frame that takes over this matrix and these labels, which nothing else may hold."""
    fits = values.size > 0 and values.shape == (len(index), len(columns))
    if fits and _needs_no_conversion(values) and _shortcuts_work():
        return _unchecked_frame(kind, values, index, columns)  # type: ignore[no-any-return]
    return kind(values, index=index, columns=columns, copy=False)


def frame_of_columns(arrays: list[Any], index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """A frame with copies of these vectors, which are as long as the index. It takes the labels."""
    if arrays and all(map(_needs_no_conversion, arrays)) and _shortcuts_work():
        return _unchecked_columns(arrays, index, columns)  # type: ignore[no-any-return]
    frame = pd.DataFrame(dict(enumerate(arrays)), index=index)
    frame.columns = columns
    return frame


def copy_of_index(index: pd.Index) -> pd.Index:
    """An index that can be renamed, or written to through numpy, and leave this one as it was."""
    if not isinstance(index.dtype, np.dtype) or isinstance(index, pd.RangeIndex):
        return index.view()  # There is no array to write to.
    if type(index) is pd.Index and _shortcuts_work():
        return _unchecked_index_copy(index)  # type: ignore[no-any-return]
    return index.copy(deep=True)


def stored_values(series: pd.Series) -> Any:
    """The numpy or pandas array that holds a Series' values. It must not be changed."""
    values = getattr(series, "_values", None)
    return series.array if values is None else values


def stored_column(frame: pd.DataFrame, place: object) -> Any:
    """The array that holds the column at a position, not to be changed; None if it can't be had.

    To make a Series of each column would take a third of the time of a small fit.
    """
    read = getattr(pd.DataFrame, "_get_column_array", None)
    return read(frame, place) if read is not None and isinstance(place, int) else None


def _is_only_values_and_labels(series: Any) -> bool:
    """Whether a Series is made as pandas' own is, and has neither `attrs` nor flags to pass on."""
    kind = type(series)
    is_made_as_usual = kind is series._constructor and kind.__init__ is pd.Series.__init__
    return is_made_as_usual and not series.attrs and series.flags.allows_duplicate_labels


def copy_of_series(series: SeriesKind) -> SeriesKind:
    """`series.copy()`, which takes pandas three times as long on a few numbers."""
    kind, values = type(series), stored_values(series)
    if not (_needs_no_conversion(values) and _is_only_values_and_labels(series)):
        return series.copy()
    result = new_series(kind, values.copy(), series.index.view(), series.name)
    state = vars(series)
    vars(result).update({name: state[name] for name in series._metadata if name in state})
    return result
