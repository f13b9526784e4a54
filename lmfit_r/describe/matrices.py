"""Taking the ends of vectors and tables, and binding them: `head`, `tail`, `cbind`, `diag`."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.caller import Caller
from lmfit_r.language.deparse import deparse
from lmfit_r.results.cross_tables import CrossTable
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.values.matching import labels_of
from lmfit_r.values.partitioned import check_in_memory

Rows = TypeVar("Rows")


def _end(x: Any, n: int, last: bool) -> Any:
    if not isinstance(n, int | np.integer):
        raise DataError(f"`n` must be a whole number, not {n!r}")
    check_in_memory(x)
    if not pd.api.types.is_list_like(x) or isinstance(x, Mapping):
        raise DataError(f"a vector or a table is needed, not a {type(x).__name__}")
    count = min(n, len(x)) if n >= 0 else max(len(x) + n, 0)
    part = slice(len(x) - count, None) if last else slice(count)
    return x.iloc[part].copy() if isinstance(x, pd.Series | pd.DataFrame) else x[part]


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
    return _end(x, n, last=False)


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
    return _end(x, n, last=True)


def _numbered(count: int, form: str) -> list[str]:
    width = len(str(count)) + 3 if form == "[{},]" else 0
    return [form.format(place + 1).rjust(width) for place in range(count)]


def _named_parts(parts: tuple, named: dict[str, Any], caller: Caller) -> list[tuple[str, Any]]:
    """As in R, a variable names its part, and beside a data frame so does any expression."""
    pairs: list[tuple[str, Any]] = []
    for place, part in enumerate((*parts, named)):
        name = ""
        if place in caller.written:
            words = caller.words(place, part, "")
            if words.kind == "name":
                name = str(words.value)
            elif any(map(_is_data, parts)) and not getattr(part, "name", None):
                name = deparse(words)
        pairs += part.items() if isinstance(part, Mapping) else [(name, part)]
    if not pairs:
        raise DataError("there is nothing to bind")
    for _, part in pairs:
        check_in_memory(part)
    return pairs


def _shared_labels(candidates: list[pd.Index | None]) -> pd.Index | None:
    found = [labels for labels in candidates if labels is not None]
    if any(not labels.equals(found[0]) for labels in found):
        raise DataError(
            "the parts have different labels; write `np.asarray(part)` to bind by position, "
            "or use `pd.concat` to bind by label"
        )
    return found[0] if found else None


def _is_data(part: object) -> bool:
    return isinstance(part, pd.DataFrame) and not isinstance(part, Table | CrossTable)


def _beside(pairs: list[tuple[str, Any]]) -> pd.DataFrame:
    """The parts side by side, with "" for a name that is lacking."""
    columns: list[tuple[Any, Any]] = []
    for name, part in pairs:
        if np.ndim(part) == 2:
            frame = pd.DataFrame(part)
            names = getattr(part, "columns", [""] * frame.shape[1])
            columns += [(own, column.array) for own, (_, column) in zip(names, frame.items())]
        else:
            values = pd.Series(part).array if np.ndim(part) else pd.Series([part]).array
            columns.append((name or getattr(part, "name", None) or "", values))
    height = max(len(values) for _, values in columns)
    if any(len(values) not in (1, height) for _, values in columns):
        raise DataError("the parts must be of one length, or single values")
    whole = [values if len(values) == height else values.repeat(height) for _, values in columns]
    rows = _shared_labels([labels_of(part) for _, part in pairs])
    result = pd.DataFrame(dict(enumerate(whole)), index=rows)
    return result.set_axis([name for name, _ in columns], axis=1)


def _matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame of numbers as a matrix, with R's numbers for the names that are lacking."""
    if not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return frame

    def names(index: pd.Index, form: str) -> Any:
        counted = isinstance(index, pd.RangeIndex) and index.start == 0
        return _numbered(len(index), form) if counted or (index == "").all() else index

    values = frame.to_numpy(dtype=float, na_value=np.nan)
    return table(Labelled(names(frame.index, "[{},]"), names(frame.columns, "[,{}]"), values))


def cbind(*parts: Any, **named: Any) -> pd.DataFrame:
    """Bind vectors and tables side by side, by position.

    Args:
        parts: Vectors, tables, single values, or dicts of named ones. Row labels must agree.
        named: Further columns, by name.

    Returns:
        A `Table`, or a plain DataFrame if any part is one or isn't numbers.

    Example:
        >>> cbind(a=[1, 2], b=3)
             a b
        [1,] 1 3
        [2,] 2 3
    """
    pairs = _named_parts(parts, named, Caller(cbind))
    frame = _beside(pairs)
    return frame if any(_is_data(part) for _, part in pairs) else _matrix(frame)


def rbind(*parts: Any, **named: Any) -> pd.DataFrame:
    """Bind vectors and tables one under another.

    Args:
        parts: Vectors, tables, or dicts of named ones. Column names must agree.
        named: Further rows, by name.

    Returns:
        A `Table`; or, of data frames, a plain DataFrame whose rows count from 1.

    Example:
        >>> rbind(a=[1, 2], b=[3, 4])
          [,1] [,2]
        a    1    2
        b    3    4
    """
    pairs = _named_parts(parts, named, Caller(rbind))
    frames = [part for _, part in pairs if _is_data(part)]
    if not frames:
        turned = [(n, np.transpose(p) if np.ndim(p) == 2 else p) for n, p in pairs]
        return _matrix(_beside(turned).T)
    if len(frames) < len(pairs) or any(set(f.columns) != set(frames[0].columns) for f in frames):
        raise DataError("a data frame binds only to data frames with the same columns")
    result = pd.concat(frames)
    if all(isinstance(frame.index, pd.RangeIndex) for frame in frames):
        result.index = pd.RangeIndex(1, len(result) + 1)
    return result


def diag(x: Any) -> Vector | pd.DataFrame:
    """The diagonal of a matrix, or a matrix with this diagonal.

    Args:
        x: A matrix; a vector; or the size of an identity matrix.

    Returns:
        A `Vector`, named if the rows and columns have the same names; or a `Table`.

    Example:
        >>> diag(diag([2, 3]))
        [1] 2 3
    """
    check_in_memory(x)
    values = np.asarray(x, dtype=float)
    if values.ndim != 2:
        return _matrix(
            pd.DataFrame(np.eye(int(values.item())) if values.size == 1 else np.diag(values))
        )
    size = min(values.shape)
    named = isinstance(x, pd.DataFrame) and list(x.index[:size]) == list(x.columns[:size])
    return vector(values.diagonal(), x.index[:size] if named else range(size), named)
