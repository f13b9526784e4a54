"""`head` and `tail`: the ends of vectors and tables."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.values.dask_rows import check_in_memory

Rows = TypeVar("Rows")


def _take_end(x: Any, n: int, last: bool) -> Any:
    """A copy of the first or the last `n` rows. A negative `n` is how many to leave out."""
    if not isinstance(n, int | np.integer):
        raise DataError(f"`n` must be a whole number, not {n!r}")
    check_in_memory(x)
    if not hasattr(x, "__len__") or isinstance(x, str | Mapping | set):
        raise DataError(f"a vector or a table is needed, not a {type(x).__name__}")
    count = min(n, len(x)) if n >= 0 else max(len(x) + n, 0)
    part = slice(len(x) - count, None) if last else slice(count)
    rows = x.iloc[part] if isinstance(x, pd.Series | pd.DataFrame) else x[part]
    return rows.copy() if hasattr(rows, "copy") else rows


def head(x: Rows, n: int = 6) -> Rows:
    """The first values or rows.

    Args:
        x: A vector, matrix or table.
        n: How many; if negative, how many to leave out at the end.

    Returns:
        The same kind of object.

    Example:
        >>> show(head([1, 2, 3], -1))
        [1] 1 2
    """
    return _take_end(x, n, last=False)


def tail(x: Rows, n: int = 6) -> Rows:
    """The last values or rows.

    Args:
        x: A vector, matrix or table.
        n: How many; if negative, how many to leave out at the start.

    Returns:
        The same kind of object.

    Example:
        >>> show(tail([1, 2, 3], 2))
        [1] 2 3
    """
    return _take_end(x, n, last=True)
