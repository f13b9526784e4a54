"""R's ways of building data frames."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.describe.tables import is_frame
from lmfit_r.language.deparse import deparse, quoted_name
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.values.convert import as_frame, frame_of
from lmfit_r.values.matching import is_unlabelled, numbered
from lmfit_r.values.partitioned import check_in_memory


def syntactic(words: str) -> str:
    """Words as R's `make.names` spells them: `log(x)` is `log.x.`."""
    name = re.sub(r"[^\w.]", ".", words)
    if not re.match(r"[^\W\d_]|\.(?!\d)", words):
        name = f"X{name}"
    return name if quoted_name(name) == name else f"{name}."


def made_unique(names: Iterable[str]) -> list[str]:
    """R's `make.unique`: a second `x` is `x.1`."""
    found: dict[str, None] = {}
    for name in names:
        unique, repeat = name, 0
        while unique in found:
            repeat += 1
            unique = f"{name}.{repeat}"
        found[unique] = None
    return list(found)


def _written_name(place: int, value: object, caller: Caller) -> str:
    words = caller.words(place, value, "")
    if words.kind == "verbatim" and not words.value:
        if isinstance(name := getattr(value, "name", None), str) and name:
            return name
        raise DataError(f"column {place + 1} needs a name, as in `data_frame(x=values)`")
    return words.value if words.kind == "name" else syntactic(deparse(words))


def _matrix_name(heading: str) -> str | None:
    """A result's heading as R names the column: `Std..Error`. A number such as `[,1]` is none."""
    return None if not heading or heading.startswith("[,") else syntactic(heading)


def _own_columns(value: Any) -> list[tuple[str | None, Any]] | None:
    """The columns of a table or a matrix, with their names if they have any. None for a vector."""
    if isinstance(value, Table) and all(isinstance(name, str) for name in value.columns):
        return [(_matrix_name(str(name)), column) for name, column in value.items()]
    if is_frame(value):
        return [(str(name), column) for name, column in as_frame(value).items()]
    check_in_memory(value)
    if getattr(value, "ndim", 1) != 2:
        return None
    matrix = np.asarray(value)
    return list(zip(getattr(value, "columns", [None] * matrix.shape[1]), matrix.T))


def _frequencies(counts: Counts | CrossTable) -> pd.DataFrame:
    """A row for each cell of a table: its levels as factors, and `Freq`."""
    *ways, (_, cells) = counts.tidy().items()
    factors = {name: pd.Categorical(own, own.unique()) for name, own in ways}
    return pd.DataFrame({**factors, "Freq": cells.to_numpy()}, numbered(len(cells)))


def _columns(tag: str | None, value: Any, place: int, caller: Caller) -> Iterator[tuple[str, Any]]:
    """The columns that one argument gives, under R's names for them."""
    if tag is None and isinstance(value, Counts | CrossTable):
        value = _frequencies(value)
    parts = _own_columns(value)
    if parts is None:
        yield tag or _written_name(place, value, caller), value
    elif len(parts) == 1:
        yield parts[0][0] or tag or _written_name(place, value, caller), parts[0][1]
    else:
        for number, (own, column) in enumerate(parts, 1):
            yield (f"{tag}.{own or number}" if tag else own or f"X{number}"), column


def data_frame(*columns: Any, **named: Any) -> pd.DataFrame:
    """R's `data.frame`: a DataFrame whose rows count from 1, unless its Series have labels.

    Args:
        columns: Vectors, named by the words that you wrote for them, or tables and matrices,
            which give all their columns. Series must have the same row labels.
        named: Columns by name. A single value, or a run that fits a whole number of times, is
            repeated.

    Returns:
        A plain DataFrame.

    Example:
        >>> data_frame(x=[1, 2.5], g="a")
            x g
        1 1.0 a
        2 2.5 a
    """
    caller = Caller(data_frame)
    names, values = [], []
    for place, (tag, value) in enumerate([*((None, own) for own in columns), *named.items()]):
        for name, column in _columns(tag, value, place, caller):
            names.append(name)
            values.append(column)
    frame = frame_of(dict(zip(made_unique(names), values)))
    if is_unlabelled(frame.index):
        frame.index = numbered(len(frame))
    return frame
