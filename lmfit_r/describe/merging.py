"""R's `merge`: pandas' join, with R's order of rows and columns."""

from collections.abc import Mapping, Sequence
from itertools import count
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.arrays import stable_order
from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.describe.selecting import order, rank
from lmfit_r.describe.strings import as_character, paste
from lmfit_r.values.convert import as_meant, is_factor, label_of
from lmfit_r.values.frames import as_frame, index_of_columns
from lmfit_r.values.matching import numbered_rows

Join = Literal["inner", "left", "right", "outer"]

# The numbers of two extra columns, which say where each joined row came from.
_LEFT_ROW, _RIGHT_ROW = -1, -2


def _kind_of_join(keeps_x: bool, keeps_y: bool) -> Join:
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
    names, columns = list(several(given)), frame.columns.tolist()
    # A number that labels a column is its name, as it is in pandas.
    refuse_positions([name for name in names if name not in columns], columns, "column")
    for name in names:
        if name not in columns:
            raise DataError(
                f"`{argument}` has no column `{name}`{suggestion(str(name), map(str, columns))}"
            )
        if columns.count(name) > 1 or names.count(name) > 1:
            raise DataError(f"the key `{name}` must be one column of `{argument}`, and named once")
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
    """Two keys in one type, when the first is a factor. pandas would make text of both."""
    levels = left.cat.categories.union(pd.Categorical(right).categories, sort=False)
    return left.cat.set_categories(levels), right.astype(pd.CategoricalDtype(levels))


def _order_as_text(key: Any) -> Any:
    """The positions that sort a factor by its text, with gaps last. Only its levels are spelt."""
    level_ranks = rank([as_character(level) for level in key.categories.tolist()])
    ranks = np.append(np.asarray(level_ranks), np.inf)  # A gap's code, -1, picks the last.
    return stable_order(ranks[key.codes])


def _row_order(joined: pd.DataFrame, keys: list[int], all_match: bool) -> Any:
    """The positions that sort the rows by their keys.

    If every row is a match, R sorts the keys as text, unless there is just one that isn't a factor.
    """
    columns = [joined[key] for key in keys]
    if all_match and len(keys) > 1:
        columns = [paste(*columns, sep="\r")]
    elif all_match and is_factor(columns[0]):
        return _order_as_text(columns[0].array)
    return np.asarray(order(*columns)) - 1


def _merged_names(
    keys: list[Any], others_of_x: list[Any], others_of_y: list[Any], suffixes: Sequence[str]
) -> list[Any]:
    """The names of the result's columns. Those that both frames have get their suffixes."""
    of_x = [f"{name}{suffixes[0]}" if name in others_of_y else name for name in others_of_x]
    taken = keys + others_of_x
    of_y = [f"{name}{suffixes[1]}" if name in taken else name for name in others_of_y]
    names = keys + of_x + of_y
    for old, new in zip(others_of_x + others_of_y, of_x + of_y):
        if new != old and names.count(new) > 1:
            raise DataError(f"two columns would be called `{new}`; give other `suffixes`")
    return names


def _with_numbered_columns(frame: pd.DataFrame, keys: list[Any], first_other: int) -> pd.DataFrame:
    """A copy whose keys are numbered from 0, and whose other columns from `first_other`.

    pandas looks the columns up again and again, and by name that is most of a small join.
    """
    others = count(first_other)
    numbers = [
        keys.index(name) if name in keys else next(others) for name in frame.columns.tolist()
    ]
    result = pd.DataFrame(frame, copy=False).reset_index(drop=True)  # The row labels play no part.
    result.columns = pd.Index(np.array(numbers))
    return result


def _joined_rows(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[int], how: Join
) -> tuple[pd.DataFrame, bool]:
    """pandas' join, with equal keys in the order of `left`; and whether every row is a match."""
    if how == "inner":
        return left.merge(right, how, on=keys), True
    left[_LEFT_ROW], right[_RIGHT_ROW] = np.arange(len(left)), np.arange(len(right))
    joined = left.merge(right, how, on=keys)
    left_rows, right_rows = joined[_LEFT_ROW].to_numpy(), joined[_RIGHT_ROW].to_numpy()
    del joined[_LEFT_ROW], joined[_RIGHT_ROW]
    if how == "right":  # pandas follows the order of `right` here.
        joined = joined.take(np.argsort(left_rows, kind="stable"))
    return joined, not np.isnan(left_rows + right_rows).any()


def _join(left: pd.DataFrame, right: pd.DataFrame, key_count: int, how: Join) -> pd.DataFrame:
    """Join copies of frames by their numbered keys. The rows and columns come in R's order."""
    keys = list(range(key_count))
    for key in keys:
        if _differ_in_type(left[key], right[key]):
            left[key], right[key] = _comparable(left[key], right[key])
        if how in ("right", "outer") and is_factor(left[key]):
            left[key], right[key] = _with_common_levels(left[key], right[key])
    try:
        joined, all_match = _joined_rows(left, right, keys, how)
    except ValueError as error:  # Such as times with a zone against times without one.
        types = [listed(str(frame[key].dtype) for key in keys) for frame in (left, right)]
        raise DataError(
            f"these frames can't be merged: the keys of `x` ({types[0]}) can't be matched with "
            f"those of `y` ({types[1]})"
        ) from error
    for key in keys:
        if is_factor(left[key]):
            joined[key] = joined[key].astype(left[key].dtype)
    return joined.take(_row_order(joined, keys, all_match)).sort_index(axis=1)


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
    left, right = as_frame(x, "x"), as_frame(y, "y")
    left_names, right_names = left.columns.tolist(), right.columns.tolist()
    if by is None:
        by = [name for name in left_names if name in right_names]
    keys = _key_names(by if by_x is None else by_x, left, "x")
    right_keys = _key_names(by if by_y is None else by_y, right, "y")
    if not keys or len(keys) != len(right_keys):
        raise DataError("give `by`: the frames need the same number of key columns, one or more")
    if len(suffixes) != 2 or suffixes[0] == suffixes[1]:
        raise DataError("`suffixes` must be two different strings, one for each frame")
    names = _merged_names(
        keys,
        [name for name in left_names if name not in keys],
        [name for name in right_names if name not in right_keys],
        suffixes,
    )
    joined = _join(
        _with_numbered_columns(left, keys, first_other=len(keys)),
        _with_numbered_columns(right, right_keys, first_other=len(left_names)),
        len(keys),
        _kind_of_join(all if all_x is None else all_x, all if all_y is None else all_y),
    )
    joined.index, joined.columns = numbered_rows(len(joined)), index_of_columns(names)
    joined.attrs = {}  # As in R, the result of merging tibbles is not one.
    return joined
