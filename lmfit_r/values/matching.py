"""Which rows of several vectors go together: the one rule for every place where vectors meet.

R pairs values by position and pandas by label. Rows are paired, always by position, only when the
two can't be told apart: the labels agree, one side has none, or both just count, one from 0 as
pandas does and the other from 1 as our own tables do.
"""

import enum
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, listed

_FEW_ROWS = 10_000


class _UnlabelledMark(enum.StrEnum):
    """The name of an index that only holds R's row numbers. A name survives `take` and pickling."""

    UNLABELLED = ""


class _PartMark(enum.StrEnum):
    """The name of an index that holds some of the rows of a table whose labels repeat."""

    AMBIGUOUS = ""


# A frame has this in its `attrs` if R holds its row numbers as text, and so takes them for names.
TEXT_ROW_NAMES = "text row names"


def unlabelled_rows(rows: int) -> pd.Index:
    """R's numbers for rows that came without labels: for printing, never for aligning."""
    return pd.RangeIndex.from_range(range(1, rows + 1), _UnlabelledMark.UNLABELLED)


def is_unlabelled(rows: object) -> bool:
    """Whether these are the row numbers of `unlabelled_rows`, or a selection of them."""
    return isinstance(rows, pd.Index) and rows.name is _UnlabelledMark.UNLABELLED


def _automatic_numbers(rows: int) -> pd.Index:
    numbers = np.arange(1, rows + 1, dtype=np.int32)
    numbers.flags.writeable = False
    return pd.Index(numbers, copy=False)


_few_automatic_numbers = lru_cache(maxsize=32)(_automatic_numbers)  # For the tables of a loop.


def numbered_rows(rows: int) -> pd.Index:
    """R's automatic row labels, 1..n, for a table of data that we make.

    They are 32-bit integers, as R's are. pandas' own have 64 bits, so the type tells ours from
    what is left of pandas' 0..n without its first row, even after a pickle or a Parquet file.
    """
    if rows > _FEW_ROWS:
        return _automatic_numbers(rows)
    return _few_automatic_numbers(rows).view()


def is_numbered(labels: pd.Index) -> bool:
    """Whether these are the labels of `numbered_rows`, or a selection of them."""
    return labels.dtype == np.int32 and len(labels) > 0 and labels.min() >= 1


def has_automatic_labels(labels: pd.Index) -> bool:
    """Whether rows are merely numbered, by pandas or by us."""
    return isinstance(labels, pd.RangeIndex) or (labels.name is None and is_numbered(labels))


def labels_of_part(labels: pd.Index, positions: np.ndarray) -> pd.Index:
    """The labels of some of a table's rows, marked if other rows have the same ones."""
    part = labels.take(positions)
    if labels.names == [None] and not labels.is_unique:
        part.name = _PartMark.AMBIGUOUS
    return part


def is_ambiguous_part(labels: pd.Index) -> bool:
    """Whether `labels_of_part` marked these labels."""
    return labels.name is _PartMark.AMBIGUOUS


def labels_of(thing: object) -> pd.Index | None:
    """The row labels that the user's vector or table carries, if any."""
    if isinstance(thing, pd.Series | pd.DataFrame) and not is_unlabelled(thing.index):
        return thing.index
    return None


def just_counts(labels: pd.Index) -> bool:
    """Whether labels are 0..n-1 or 1..n, in order."""
    if labels.dtype.kind not in "iu" or len(labels) == 0 or labels.hasnans:
        return False
    if labels[0] not in (0, 1) or labels[-1] - labels[0] != len(labels) - 1:
        return False
    return labels.is_monotonic_increasing and labels.is_unique


def are_row_numbers(labels: pd.Index) -> bool:
    """Whether each row's label is its position from 1. After a sort or a filter it is not."""
    return just_counts(labels) and labels[0] == 1


def labels_agree(first: pd.Index, second: pd.Index) -> bool:
    """Whether rows with these labels, equally many, surely go together by position."""
    if is_unlabelled(first) or is_unlabelled(second) or first.equals(second):
        return True
    if just_counts(first) and just_counts(second):
        if first[0] == second[0]:
            return True
        from_one, from_zero = (first, second) if first[0] == 1 else (second, first)
        # Any other 1..n may be 0..n without its first row, and then the labels do mean something.
        return is_numbered(from_one) and from_zero.dtype != np.int32
    # `equals` tells int64 from Int64, and one time zone from another.
    return first.dtype != second.dtype and first.astype(object).equals(second.astype(object))


def _in_python(name: str, stand_in: str) -> str:
    """A name to put in a suggestion. `argument 2` and `INDEX$1` can't be typed."""
    return stand_in if re.fullmatch(r"argument \d+|.*\$\d+", name) else name.replace("$", ".")


def _describe_mismatch(name: str, labels: pd.Index, other_name: str, other: pd.Index) -> str:
    """How two sets of row labels differ, with the first few that do."""
    if labels.isin(other).all() and other.isin(labels).all():
        problem = f"`{name}` has the row labels of `{other_name}` in another order"
    else:
        problem = f"`{name}` and `{other_name}` have different row labels"
    differing = (
        place
        for place, (first, second) in enumerate(zip(labels, other))
        if repr(first) != repr(second)
    )
    start = next(differing, 0)
    examples = [listed(map(repr, index[start : start + 3].tolist())) for index in (labels, other)]
    return f"{problem} ({examples[0]} against {examples[1]})"


def _mismatch(name: str, labels: pd.Index, other_name: str, other: pd.Index) -> DataError:
    """The refusal of rows that may not go together, with the way to say each meaning."""
    labels = labels.to_flat_index().astype(object)
    other = other.to_flat_index().astype(object)
    variable = _in_python(name, "this")
    other_variable = _in_python(other_name, "other")
    if name == "data":
        by_position = f"data.set_axis({other_variable}.index)"
    else:
        by_position = f"{variable}.values"
    cures = f"To pair them by position, as R does, use `{by_position}`"
    if labels.isin(other).any() and labels.is_unique:
        cures += f"; to pair them by label, `{variable}.reindex({other_variable}.index)`"
    problem = _describe_mismatch(name, labels, other_name, other)
    return DataError(f"{problem}, so it is not certain which rows go together. {cures}")


def check_labels(name: str, labels: pd.Index, other_name: str, other: pd.Index) -> None:
    """Refuse two equally long sets of rows unless they surely go together by position."""
    if len(labels) == len(other) > 1 and not labels_agree(labels, other):
        raise _mismatch(name, labels, other_name, other)


def common_labels(named: Iterable[tuple[str, pd.Index | None]], rows: int) -> pd.Index | None:
    """The labels that all the inputs with this many rows share. Refuses any that disagree."""
    found = [
        (name, labels)
        for name, labels in named
        if labels is not None and len(labels) == rows and not is_unlabelled(labels)
    ]
    for name, labels in found[1:]:
        check_labels(name, labels, *found[0])
    return found[0][1] if found else None


def _with_labels(things: Mapping[str, object]) -> list[tuple[str, pd.Index]]:
    """The name and the row labels of each thing that has labels."""
    named = ((name, labels_of(thing)) for name, thing in things.items())
    return [(name, labels) for name, labels in named if labels is not None]


def check_same_order(things: Mapping[str, object]) -> None:
    """Refuse the same labels in two orders, where different labels are no reason for doubt."""
    for (other_name, other), (name, labels) in combinations(_with_labels(things), 2):
        if len(labels) == len(other) and not labels.equals(other) and labels.isin(other).all():
            check_labels(name, labels, other_name, other)


def check_square_labels(matrix: object, name: str) -> None:
    """Refuse a covariance matrix whose columns are its rows in another order."""
    if not isinstance(matrix, pd.DataFrame):
        return
    if set(matrix.index) == set(matrix.columns) and list(matrix.index) != list(matrix.columns):
        raise DataError(
            f"`{name}` has its rows in the order {listed(matrix.index)}, but its columns in the "
            f"order {listed(matrix.columns)}; choose both at once, as `{name}.loc[names, names]`"
        )


def check_recycling(things: Mapping[str, object]) -> None:
    """Refuse to repeat a Series whose labels say that its values are for certain rows only.

    It may hold some of another's rows, such as a training half, or a value for each group.
    """
    labelled = sorted(_with_labels(things), key=lambda named: len(named[1]), reverse=True)
    for name, labels in labelled[1:]:
        whole_name, whole = labelled[0]
        if 1 < len(labels) < len(whole) and labels.isin(whole).all():
            variable = _in_python(name, "this")
            raise DataError(
                f"`{name}` has {len(labels):,} of the {len(whole):,} rows of `{whole_name}`. To "
                f"repeat its values, as R does, use `{variable}.values`; to leave the other rows "
                f"missing, `{variable}.reindex({_in_python(whole_name, 'other')}.index)`"
            )
        if 1 < len(labels) < len(whole) and (labels.name or labels.dtype.kind not in "iu"):
            variable = _in_python(name, "this")
            raise DataError(
                f"`{name}` has a value for each of {listed(labels)}, and `{whole_name}` has "
                f"{len(whole):,} rows. To give each row the value of its group, use "
                f"`groups.map({variable})`; to repeat the values in turn, as R does, "
                f"`{variable}.values`"
            )


def match_rows(things: Mapping[str, object]) -> pd.Index | None:
    """Check that vectors and tables, given by name, can be paired row by row, by position.

    Anything may be passed: what has no labels (arrays, lists, Polars, scalars, None) always pairs.
    Lengths are the caller's to check. Returns the labels of the longest, or None if none has any.
    """
    labelled = _with_labels(things)
    if not labelled:
        return None
    first = labelled[0][1]
    if all(labels.is_(first) for _, labels in labelled[1:]):  # A short cut for one frame's columns.
        return first
    longest = None
    for size in sorted({len(labels) for _, labels in labelled}):
        longest = common_labels(labelled, size)
    return longest
