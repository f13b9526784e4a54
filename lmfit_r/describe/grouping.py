"""What `tapply`, `ave`, `by` and their kin share: reading the groups, and calling `FUN` on each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, rows_by_cell
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.values.convert import to_python
from lmfit_r.values.frames import as_frame, is_frame
from lmfit_r.values.vectors import Factor, Value, as_factor, take, type_name

Groups = list[Array]  # The positions of each group's rows.


def name_vectors(vectors: Any, prefix: str) -> dict[str, Any]:
    """One vector, or several in a list, a dict or a frame, by name.

    Those that have no names are numbered after the `prefix`, as in `Group.1`.
    """
    if is_frame(vectors):
        columns = vectors if isinstance(vectors, Mapping) else as_frame(vectors)
        return {str(name): column for name, column in columns.items()}
    are_several = (
        isinstance(vectors, list | tuple) and len(vectors) > 0 and np.ndim(vectors[0]) == 1
    )
    if not are_several:
        vectors = [vectors]
    return {f"{prefix}{number}": values for number, values in enumerate(vectors, 1)}


def unpack_groupings(arguments: Sequence[Any]) -> list[Any]:
    """Grouping vectors, which may be given one by one, or together in a list or a frame."""
    return [vector for argument in arguments for vector in name_vectors(argument, "").values()]


def rows_of_groups(factors: Sequence[Factor]) -> Groups:
    """The rows of each combination that occurs, the first factor varying fastest."""
    rows = np.flatnonzero(np.all([factor.codes >= 0 for factor in factors], axis=0))
    codes = np.array([factor.codes[rows] for factor in factors])
    return [rows[cell] for cell in rows_by_cell(codes)] if len(rows) else []


def _level_order(value: Factor, FUN: Any) -> Callable[[str], int]:
    """A `key` that makes `min` and `max` follow R's order, and not that of the letters' codes."""
    if FUN is sum or not (value.ordered or value.text):
        raise DataError(f"`{FUN.__name__}` has no meaning for {type_name(value)}")
    place_of = {level: place for place, level in enumerate(as_factor(value).levels)}
    return lambda level: place_of[level]


def _as_in_r(function: Callable[..., Any]) -> Callable[..., Any]:
    """Python's `min`, `max` or `sum`, made to give NA for values with a gap, as R's do.

    With a gap, Python's own extremes would depend on the order of the rows.
    """

    def with_gaps(values: Any, *more: Any, **keywords: Any) -> Any:
        return NA if pd.isna(values).any() else function(values, *more, **keywords)

    return with_gaps


def _extremes(values: Any, **keywords: Any) -> list[Any]:
    """R's `range`, which is what Python's must be meant as here."""
    return [_as_in_r(min)(values, **keywords), _as_in_r(max)(values, **keywords)]


def apply_to_groups(
    value: Value, groups: Groups, FUN: Any, keywords: Mapping[str, Any], more: tuple = ()
) -> list[Any]:
    """The result of `FUN` for each group's values."""
    if not callable(FUN):
        raise LmfitError(f"`FUN` must be a function, such as `mean`, not {FUN!r:.60}")
    # The values are arrays, in which a gap spreads as it does in R. A Series would skip it.
    parts = [to_python(take(value, rows)) for rows in groups]
    if isinstance(value, Factor) and FUN in (min, max, range, sum):
        keywords = {"key": _level_order(value, FUN), **keywords}
    if FUN is range:
        return [_extremes(part, **keywords) for part in parts]
    if FUN in (min, max, sum):
        FUN = _as_in_r(FUN)
    elif str(getattr(FUN, "__module__", "")).startswith("pandas."):
        parts = [pd.Series(part) for part in parts]
    return [FUN(part, *more, **keywords) for part in parts]
