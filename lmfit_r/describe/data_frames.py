"""R's ways of building data frames."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.core.caller import Caller
from lmfit_r.language.deparse import deparse, quoted_name
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed
from lmfit_r.values.convert import as_series, from_series, to_python
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.frames import as_frame, frame_of, is_frame
from lmfit_r.values.matching import numbered_rows
from lmfit_r.values.vectors import as_factor

Speller: TypeAlias = Callable[[str], str]  # What makes a column's name from the caller's words.

_OTHER_OPTIONS = ("row_names", "check_names", "check_rows", "fix_empty_names")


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


def _written_name(place: int, value: object, caller: Caller, spell: Speller) -> str:
    """The name of an unnamed argument's column: the caller's words, or else its Series' name."""
    words = caller.words(place, value, "")
    if words.kind == "verbatim" and not words.value:
        if isinstance(name := getattr(value, "name", None), str) and name:
            return name
        raise DataError(f"column {place + 1} needs a name, as in `data_frame(x=values)`")
    return words.value if words.kind == "name" else spell(deparse(words))


def _matrix_name(heading: str, spell: Speller) -> str | None:
    """A result's heading as R names the column: `Std..Error`. A number such as `[,1]` is none."""
    return None if not heading or heading.startswith("[,") else spell(heading)


def _table_columns(value: Any, spell: Speller) -> list[tuple[str | None, Any]] | None:
    """The columns of a table or a matrix, with their names if they have any. None for a vector."""
    if isinstance(value, Table) and all(isinstance(name, str) for name in value.columns):
        return [(_matrix_name(str(name), spell), column) for name, column in value.items()]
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
    factors = {name: pd.Categorical(levels, levels.unique()) for name, levels in ways}
    return pd.DataFrame({**factors, "Freq": cells.to_numpy()}, numbered_rows(len(cells)))


def _columns(
    tag: str | None, value: Any, place: int, caller: Caller, spell: Speller
) -> Iterator[tuple[str, Any]]:
    """The columns that one argument gives, under R's names for them."""
    if _is_list_of_vectors(value):
        check_in_memory(value)
        raise DataError(
            "a list of vectors may be columns, as in R, or rows. For columns, name them in a dict "
            "or as arguments; for rows, pass `np.array(rows)`"
        )
    is_pandas = isinstance(value, pd.Series | pd.DataFrame)
    if tag is None and isinstance(value, Counts | CrossTable):
        value = _frequencies(value)
    elif isinstance(value, Printed) and not is_pandas and hasattr(type(value), "to_frame"):
        value = cast(Any, value).to_frame()  # Marginal means, variance components and the like.
    parts = _table_columns(value, spell)
    if parts is None:
        yield tag or _written_name(place, value, caller, spell), value
    elif len(parts) == 1:
        heading, column = parts[0]
        yield heading or tag or _written_name(place, value, caller, spell), column
    else:
        for number, (heading, column) in enumerate(parts, 1):
            if tag:
                yield f"{tag}.{heading or number}", column
            else:
                yield heading or f"X{number}", column


def _is_list_of_vectors(value: object) -> bool:
    if not isinstance(value, list | tuple) or len(value) == 0:
        return False
    return pd.api.types.is_list_like(value[0]) or pd.api.types.is_list_like(value[-1])


def _with_row_names(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    """The frame under the given labels, or under one of its own columns."""
    if isinstance(row_names, str) and row_names in frame.columns:
        row_names = frame.pop(row_names)
    elif isinstance(row_names, int) and len(frame) != 1:
        raise DataError("give `row_names` the name of the column, not its number")
    labels = as_series(row_names)
    if labels is None or (len(labels) != len(frame) and len(frame.columns)):
        raise DataError(f"`row_names` must name a column, or have a label for {len(frame):,} rows")
    if labels.hasnans or not labels.is_unique:
        raise DataError("`row_names` must all differ, and none may be missing")
    index = pd.Index(labels.tolist())
    return frame.set_axis(index) if len(frame.columns) else pd.DataFrame(index=index)


def _text_as_factors(frame: pd.DataFrame) -> None:
    for place, (_, column) in enumerate(frame.items()):
        if pd.api.types.infer_dtype(column) == "string":
            frame.isetitem(place, to_python(as_factor(from_series(column))))


def data_frame(
    *columns: Any,
    row_names: Any = ...,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    **named: Any,
) -> pd.DataFrame:
    """Make a DataFrame from columns, as R's `data.frame` does.

    Its rows are labelled from 1, unless the columns are Series that have labels of their own.

    Args:
        columns: Vectors, named by the words that you wrote for them, or tables and matrices,
            which give all their columns. Series must have the same row labels.
        row_names: Labels for the rows, or the name of the column that has them. None numbers the
            rows from 1, whatever labels the columns had.
        check_names: Whether to make the names that are taken from your words or from a matrix
            valid in R, and all names different. It must be False to repeat a name.
        stringsAsFactors: Whether text becomes factors.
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
    for name in named:
        if name.replace(".", "_") in _OTHER_OPTIONS:
            raise DataError(
                f"`{name}` is an argument of R's, not a column. `data_frame` takes `row_names`, "
                "`check_names` and `stringsAsFactors`"
            )
    caller = Caller(data_frame)
    spell = syntactic if check_names else str
    names, values = [], []
    arguments = [(None, column) for column in columns] + list(named.items())
    for place, (tag, value) in enumerate(arguments):
        for name, column in _columns(tag, value, place, caller, spell):
            names.append(name)
            values.append(column)
    frame = frame_of(dict(zip(made_unique(names), values)), default_labels=numbered_rows)
    if row_names is None:
        frame.index = numbered_rows(len(frame))
    if not check_names:
        frame.columns = pd.Index(names)
    if row_names is not None and row_names is not ...:
        frame = _with_row_names(frame, row_names)
    if stringsAsFactors:
        _text_as_factors(frame)
    return frame
