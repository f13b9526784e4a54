"""R's `merge`: pandas' join, with R's order of rows and columns."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.arrays import stable_order
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.describe.selecting import order, rank
from lmfit_r.describe.strings import as_character, paste
from lmfit_r.values.convert import as_meant, is_factor, label_of
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import numbered_rows


def _kind_of_join(keeps_x: bool, keeps_y: bool) -> Literal["inner", "left", "right", "outer"]:
    """pandas' name for a join, by whether the unmatched rows of `x` and of `y` are kept."""
    if keeps_x and keeps_y:
        return "outer"
    if keeps_x:
        return "left"
    if keeps_y:
        return "right"
    return "inner"


def _key_names(given: Any, frame: pd.DataFrame, argument: str) -> list[str]:
    if isinstance(given, Mapping):  # Its values would be passed over.
        raise DataError("for keys whose names differ, give `by_x` and `by_y`, and not a dict")
    names, columns = several(given), list(frame.columns)
    # A number that labels a column is its name, as it is in pandas.
    refuse_positions([name for name in names if name not in columns], columns, "column")
    for name in names:
        if name not in columns:
            raise DataError(
                f"`{argument}` has no column `{name}`{suggestion(str(name), map(str, columns))}"
            )
    return names


def _holds_text(key: pd.Series) -> bool:
    values = key.cat.categories if is_factor(key) else key
    return pd.api.types.infer_dtype(values) == "string"


def _as_text(key: pd.Series, words: pd.Series) -> pd.Series:
    """A key spelt as R spells it, to be matched with a key of text.

    R writes the integer 100000 in full and the double as 1e+05. Which of them it would have had
    can't be told, so a whole number is written in full wherever the text has it so.
    """
    known = set(words.dropna().unique())

    def spell(value: Any) -> str:
        is_whole = isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
        if is_whole and str(int(value)) in known:
            return str(int(value))
        return label_of(value)

    if is_factor(key):
        return key.cat.rename_categories(spell)
    return key.astype(object).map(spell, na_action="ignore").astype(object)


def _with_timestamps(key: pd.Series) -> pd.Series:
    """A key with pandas' timestamps in place of Python's dates, which never equal them."""
    is_of_dates = key.dtype == object and pd.api.types.infer_dtype(key) in ("date", "datetime")
    return pd.to_datetime(key) if is_of_dates else key


def _comparable(left: pd.Series, right: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Keys of two types, made to match as in R, which compares a number with text by spelling."""
    left, right = as_meant(left), as_meant(right)
    if "M" in (left.dtype.kind, right.dtype.kind):
        left, right = _with_timestamps(left), _with_timestamps(right)
    if _holds_text(left) == _holds_text(right):
        return left, right
    if _holds_text(left):
        return left, _as_text(right, left)
    if left.dtype.kind in "iuf":
        # The result's key has the type of the first, so the second takes that type if it can.
        numbers = pd.to_numeric(right.astype(object), errors="coerce")
        if _as_text(numbers, right).dropna().tolist() == right.dropna().tolist():
            return left, numbers
    return _as_text(left, right), right


def _differ_in_type(left: pd.Series, right: pd.Series) -> bool:
    """Whether keys differ in type. Two columns of objects may hold text and numbers."""
    if left.dtype == object and right.dtype == object:
        return _holds_text(left) != _holds_text(right)
    return bool(left.dtype != right.dtype)


def _with_common_levels(left: pd.Series, right: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Two keys in one type, if the first is a factor. pandas would make text of both."""
    if not is_factor(left):
        return left, right
    levels = left.cat.categories.union(pd.Categorical(right).categories, sort=False)
    return left.cat.set_categories(levels), right.astype(pd.CategoricalDtype(levels))


def _order_as_text(key: Any) -> Any:
    """The positions that sort a factor by its text, with gaps last. Only its levels are spelt."""
    level_ranks = rank([as_character(level) for level in key.categories.tolist()])
    ranks = np.append(np.asarray(level_ranks), np.inf)  # A gap's code, -1, picks the last.
    return stable_order(ranks[key.codes])


def _row_order(joined: pd.DataFrame, keys: list[str], is_inner: bool) -> Any:
    """R sorts an inner join by its keys as text, unless there is just one that isn't a factor."""
    columns = [joined[key] for key in keys]
    if is_inner and len(keys) > 1:
        columns = [paste(*columns, sep="\r")]
    elif is_inner and is_factor(columns[0]):
        return _order_as_text(columns[0].array)
    return np.asarray(order(*columns)) - 1


def merge(
    x: Any,
    y: Any,
    by: Any = None,
    by_x: Any = None,
    by_y: Any = None,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    *,
    suffixes: Sequence[str] = (".x", ".y"),
) -> pd.DataFrame:
    """Join two frames by their common columns. Missing keys match each other, as in R.

    Args:
        x: A frame.
        y: Another.
        by: The names of the key columns; by default all the names that the frames share.
        by_x: The keys' names in `x`, if they differ.
        by_y: Their names in `y`.
        all: Whether to keep the rows of both that have no match.
        all_x: Whether to keep those of `x`.
        all_y: Whether to keep those of `y`.
        suffixes: What is added to other names that the frames share.

    Returns:
        A new DataFrame, with the keys first and its rows sorted by them. Rows with equal keys keep
        their order, whereas R shuffles them once a frame has nine rows or more.

    Example:
        >>> merge(data_frame(k=[2, 1], a=[5, 6]), data_frame(k=[1, 2], b=[7, 8])).values.tolist()
        [[1, 6, 7], [2, 5, 8]]
    """
    # The row labels play no part, and pandas would take a named index for one more column.
    left = as_frame(x, "x").reset_index(drop=True)
    right = as_frame(y, "y").reset_index(drop=True)
    if by is None:
        by = [name for name in left.columns if name in right.columns]
    keys = _key_names(by if by_x is None else by_x, left, "x")
    right_keys = _key_names(by if by_y is None else by_y, right, "y")
    if not keys or len(keys) != len(right_keys):
        raise DataError("give `by`: the frames need the same number of key columns, one or more")
    if len(suffixes) != 2 or suffixes[0] == suffixes[1]:
        raise DataError("`suffixes` must be two different strings, one for each frame")
    clashes = {name: f"{name}{suffixes[1]}" for name in keys if name not in right_keys}
    if right_keys != keys:
        right = right.rename(columns=clashes | dict(zip(right_keys, keys)))
    how = _kind_of_join(all if all_x is None else all_x, all if all_y is None else all_y)
    for key in keys:
        if _differ_in_type(left[key], right[key]):
            left[key], right[key] = _comparable(left[key], right[key])
        if how in ("right", "outer"):
            left[key], right[key] = _with_common_levels(left[key], right[key])
    try:
        joined = left.merge(right, how, on=keys, suffixes=(suffixes[0], suffixes[1]))
    except ValueError as error:  # Such as times with a zone against times without one.
        raise DataError(f"these frames can't be merged: {error}") from error
    for key in keys:
        if is_factor(left[key]):
            joined[key] = joined[key].astype(left[key].dtype)
    others = [name for name in joined.columns if name not in keys]
    joined = joined.take(_row_order(joined, keys, how == "inner"))[keys + others]
    joined.attrs = {}  # As in R, the result of merging tibbles is not one.
    return joined.set_axis(numbered_rows(len(joined)))
