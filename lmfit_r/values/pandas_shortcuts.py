"""Series and frames of floats, made without the checks of pandas' constructors.

Those checks take a tenth of the time of a small fit. pandas has no public way round them, so its
private one is used for as long as it gives the same object as the public one.
"""

import warnings
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array

SeriesKind = TypeVar("SeriesKind", bound=pd.Series)
FrameKind = TypeVar("FrameKind", bound=pd.DataFrame)

_pandas: Any = pd  # A type checker knows only the public parts.


def _unchecked_series(kind: Any, values: Array, index: pd.Index) -> Any:
    manager = _pandas.core.internals.managers.SingleBlockManager.from_array(values, index)
    series = kind._from_mgr(manager, [index])
    object.__setattr__(series, "_name", None)
    return series


def _unchecked_frame(kind: Any, values: Array, index: pd.Index, columns: pd.Index) -> Any:
    internals = _pandas.core.internals
    placement = _pandas._libs.internals.BlockPlacement(slice(0, len(columns)))
    block = internals.blocks.new_block_2d(values.T, placement)
    manager = internals.managers.BlockManager((block,), [columns, index], verify_integrity=False)
    return kind._from_mgr(manager, [columns, index])


@cache
def _shortcuts_work() -> bool:
    """Whether this version of pandas takes the shortcuts, and makes the same of them."""
    values = np.arange(6.0).reshape(3, 2)
    index, columns = pd.RangeIndex(1, 4), pd.RangeIndex(2)
    try:
        with warnings.catch_warnings(action="error"):
            pairs = [
                (_unchecked_series(pd.Series, values[:, 0], index), pd.Series(values[:, 0], index)),
                (
                    _unchecked_frame(pd.DataFrame, values, index, columns),
                    pd.DataFrame(values, index, columns),
                ),
            ]
            return all(
                vars(quick).keys() == vars(usual).keys() and quick.equals(usual)
                for quick, usual in pairs
            )
    except (AttributeError, TypeError, ValueError, Warning):
        return False


def series_of_floats(kind: type[SeriesKind], values: Array, index: pd.Index) -> SeriesKind:
    """A Series that holds this very array of floats and this very index."""
    if values.shape == (len(index),) and _shortcuts_work():
        return _unchecked_series(kind, values, index)  # type: ignore[no-any-return]
    return kind(values, index=index, copy=False)


def frame_of_floats(
    kind: type[FrameKind], values: Array, index: pd.Index, columns: pd.Index
) -> FrameKind:
    """A frame that holds this very matrix of floats and these very labels."""
    if values.size and values.shape == (len(index), len(columns)) and _shortcuts_work():
        return _unchecked_frame(kind, values, index, columns)  # type: ignore[no-any-return]
    return kind(values, index=index, columns=columns, copy=False)
