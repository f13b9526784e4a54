"""Rows that stay in Dask's partitions, and the refusal of whatever needs them in memory."""

import sys
from types import FrameType
from typing import Any, NoReturn

import pandas as pd

from lmfit_r.base.errors import DataError


def is_dask_table(thing: object) -> bool:
    """Whether something is a Dask DataFrame. Dask is not imported to find out."""
    return hasattr(type(thing), "map_partitions") and hasattr(type(thing), "select_dtypes")


def _called_function() -> str:
    """The outermost of our functions that is running: the one that the user called."""
    name = ""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        ours = str(frame.f_globals.get("__name__")).startswith("lmfit_r.")
        if ours and frame.f_code.co_name[0] not in "_<":
            name = frame.f_code.co_name
        frame = frame.f_back
    return name


def needs_rows(what: str = "") -> NoReturn:
    """Refuse to collect a Dask DataFrame. `what` is the option to blame, if not the function."""
    culprit = what or f"`{_called_function()}`"
    raise DataError(
        f"{culprit} needs the rows in memory, and these are in a Dask DataFrame. "
        "Use `.compute()` on the columns needed, or on a `.sample(frac=...)` of the rows"
    )


def check_in_memory(thing: object, name: str = "") -> None:
    """Refuse anything of Dask's, alone or in a list, which numpy and pandas would collect."""
    kinds = set(map(type, thing)) if isinstance(thing, list | tuple) else (type(thing),)
    for kind in kinds:
        if hasattr(kind, "__dask_graph__"):
            which = f"`{name.strip('()')}`" if name else "an argument"
            raise DataError(
                f"`{_called_function()}` needs values in memory, and {which} holds a Dask "
                f"{kind.__name__}. Use `.compute()` on it, or on a `.sample(frac=...)` of its rows"
            )


class Unread:
    """Stands where rows would be, and refuses every use, so that no verb need check for it."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        needs_rows()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Protocols such as pickling ask for these.
            raise AttributeError(name)
        needs_rows()

    __array__ = __array_ufunc__ = __array_function__ = _refuse
    __len__ = __iter__ = __getitem__ = __contains__ = __bool__ = __float__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __matmul__ = __or__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __rmatmul__ = __ror__ = _refuse
    __neg__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _refuse
    __hash__ = object.__hash__


UNREAD: Any = Unread()


class PartitionedTable:
    """A Dask DataFrame as a table: it has column names, and gives none of its rows."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.columns = source.columns
        self.index = pd.RangeIndex(0)

    def __len__(self) -> int:
        needs_rows()

    def __getitem__(self, name: str) -> pd.Series:
        needs_rows()
