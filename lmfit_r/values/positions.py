"""Integers that know whether they count from 0, as Python does, or from 1, as R does.

Plain integers don't say which, so they can't pick rows in a string of R.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError

_KEEP_POSITIONS = (np.copy, np.sort, np.unique)


class FromOne:
    """Marks an integer, or an array of them, made by one of R's functions, such as `seq`."""

    __slots__ = ()


def counts_from_one(thing: object) -> bool:
    """Whether this is a number marked `FromOne`, or an array or a list of such numbers."""
    if isinstance(thing, (list, tuple)):
        return all(isinstance(item, FromOne) for item in thing)
    return isinstance(thing, FromOne)


def _without_mark(thing: Any) -> Any:
    """An argument of numpy's, with plain arrays in place of `Positions`."""
    if type(thing) in (list, tuple):
        return type(thing)(map(_without_mark, thing))
    return np.asarray(thing) if isinstance(thing, Positions) else thing


def _call_without_marks(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    plain_kwargs = {name: _without_mark(value) for name, value in kwargs.items()}
    return function(*_without_mark(args), **plain_kwargs)


class Positions(np.ndarray):
    """A resample's rows, which count from 0. They pick the same rows in a string of R.

    Parts and copies are positions too. Whatever is computed from them is a plain array.
    """

    def from_one(self) -> Array:
        """R's numbers for the rows."""
        return np.asarray(self) + 1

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
        return _call_without_marks(getattr(ufunc, method), inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = _call_without_marks(function, args, kwargs)
        if function in _KEEP_POSITIONS and isinstance(result, np.ndarray):
            return result.view(Positions)
        return result

    def __repr__(self) -> str:
        return repr(np.asarray(self))
