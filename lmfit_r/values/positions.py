"""A resample's rows: positions that are known to count from 0."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError

_KEEP_POSITIONS = (np.copy, np.sort, np.unique)


def subscript_kind() -> str:
    """Which subscript has called our caller: "position", "label", "column", or "" for none.

    pandas calls a callable subscript with the table, and only its frame tells which one it is.
    """
    frame = sys._getframe(3)
    asking = frame.f_locals.get("self")
    if isinstance(asking, pd.Series | pd.DataFrame) and frame.f_code.co_name.endswith("etitem__"):
        return "label" if isinstance(asking, pd.Series) else "column"
    return {"_iLocIndexer": "position", "_LocIndexer": "label"}.get(type(asking).__name__, "")


def _plain(thing: Any) -> Any:
    if type(thing) in (list, tuple):
        return type(thing)(map(_plain, thing))
    return np.asarray(thing) if isinstance(thing, Positions) else thing


class Positions(np.ndarray):
    """Picks the same rows in Python and in a string of R, or else refuses.

    Parts and copies are positions too. Whatever is computed from them is a plain array.
    """

    def from_one(self) -> Array:
        """R's numbers for the rows."""
        return np.asarray(self) + 1

    def __call__(self, table: Any) -> Array:
        if not isinstance(table, pd.Series | pd.DataFrame):
            raise TypeError("a resample's positions are not a function")
        kind = subscript_kind()
        if kind == "column" or (
            kind == "label" and not table.index.equals(pd.RangeIndex(len(table)))
        ):
            raise DataError(
                "a resample's rows are positions, but pandas would take them for labels here. "
                "For R's `d[i, ]` write `d.iloc[i]`, and for `d$x[i]`, `d.x.iloc[i]`"
            )
        return np.asarray(self)

    def __neg__(self) -> Array:  # type: ignore[override]
        raise DataError(
            "in Python, negative positions count from the end. For R's `d[-i, ]` write "
            '`d[~np.isin(np.arange(len(d)), i)]`, or in a fit `subset="-i"`'
        )

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, int) and other == 1 and (self == 0).any():
            raise DataError("a resample's rows already count from 0: write `i`, not `i - 1`")
        return super().__sub__(other)

    __isub__ = __sub__

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        plain = {name: _plain(value) for name, value in kwargs.items()}
        return getattr(ufunc, method)(*_plain(inputs), **plain)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = function(*_plain(args), **{name: _plain(own) for name, own in kwargs.items()})
        kept = function in _KEEP_POSITIONS and isinstance(result, np.ndarray)
        return result.view(Positions) if kept else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))
