"""Which rows of several vectors go together: the one rule for every place where vectors meet.

R pairs values by position and pandas by label. Rows are paired, always by position, only when the
two can't be told apart: the labels agree, one side has none, or both just count, one from 0 as
pandas does and the other from 1 as our own tables do.
"""

import enum
import re
from collections.abc import Iterable, Mapping
from functools import cache

import pandas as pd

from lmfit_r.base.errors import DataError, listed


class _Mark(enum.StrEnum):
    """The name of an index that only holds R's row numbers. A name survives `take` and pickling."""

    UNLABELLED = ""


def unlabelled(rows: int) -> pd.Index:
    """R's numbers for rows that came without labels: for printing, never for aligning."""
    return pd.RangeIndex(1, rows + 1, name=_Mark.UNLABELLED)


def is_unlabelled(rows: object) -> bool:
    """Whether these are the row numbers of `unlabelled`, or a selection of them."""
    return isinstance(rows, pd.Index) and rows.name is _Mark.UNLABELLED


@cache
def _own_numbers(rows: int) -> pd.Index:
    return pd.RangeIndex(1, rows + 1)


def numbered(rows: int) -> pd.Index:
    """R's automatic row labels, for a table of data that we make. `Index.is_` knows them again."""
    return _own_numbers(rows).view()


def labels_of(thing: object) -> pd.Index | None:
    """The row labels that the user's vector or table carries, if any."""
    if isinstance(thing, pd.Series | pd.DataFrame) and not is_unlabelled(thing.index):
        return thing.index
    return None


def just_counts(labels: pd.Index) -> bool:
    """Whether labels are 0..n-1 or 1..n, in order."""
    if (
        labels.dtype.kind not in "iu"
        or labels.hasnans
        or not len(labels)
        or labels[0] not in (0, 1)
    ):
        return False
    return labels[-1] - labels[0] == len(labels) - 1 and _strictly_rising(labels)


def _strictly_rising(labels: pd.Index) -> bool:
    return labels.is_monotonic_increasing and labels.is_unique


def labels_agree(first: pd.Index, second: pd.Index) -> bool:
    """Whether rows with these labels, equally many, surely go together by position."""
    if is_unlabelled(first) or is_unlabelled(second) or first.equals(second):
        return True
    # Any other 1..n may be 0..n without its first row, and then the labels do mean something.
    if just_counts(first) and just_counts(second):
        from_one = first if first[0] == 1 else second
        return first[0] == second[0] or from_one.is_(_own_numbers(len(first)))
    # `equals` tells int64 from Int64, and one time zone from another.
    return first.dtype != second.dtype and first.astype(object).equals(second.astype(object))


def _in_python(name: str, stand_in: str) -> str:
    """A name to put in a suggestion. `argument 2` and `INDEX$1` can't be typed."""
    return stand_in if re.fullmatch(r"argument \d+|.*\$\d+", name) else name.replace("$", ".")


def _mismatch(name: str, labels: pd.Index, other_name: str, other: pd.Index) -> DataError:
    mine, others = (each.to_flat_index().astype(object) for each in (labels, other))
    shared = mine.isin(others)
    if shared.all() and others.isin(mine).all():
        problem = f"`{name}` has the row labels of `{other_name}` in another order"
    else:
        problem = f"`{name}` and `{other_name}` have different row labels"
    pairs = enumerate(zip(mine, others))
    start = next((at for at, pair in pairs if repr(pair[0]) != repr(pair[1])), 0)
    shown = (listed(map(repr, own[start : start + 3].tolist())) for own in (labels, other))
    own, theirs = _in_python(name, "this"), _in_python(other_name, "other")
    bare = f"data.set_axis({theirs}.index)" if name == "data" else f"{own}.values"
    cures = f"To pair them by position, as R does, use `{bare}`"
    if shared.any() and labels.is_unique:
        cures += f"; to pair them by label, `{own}.reindex({theirs}.index)`"
    return DataError(
        f"{problem} ({' against '.join(shown)}), so it is not certain which rows go together. "
        f"{cures}"
    )


def check_labels(name: str, labels: pd.Index, other_name: str, other: pd.Index) -> None:
    """Refuse two equally long sets of rows unless they surely go together by position."""
    if len(labels) == len(other) > 1 and not labels_agree(labels, other):
        raise _mismatch(name, labels, other_name, other)


def common_labels(named: Iterable[tuple[str, pd.Index | None]], rows: int) -> pd.Index | None:
    """The first labels of that many rows, once the others of that length are found to agree."""
    found = [
        (name, labels)
        for name, labels in named
        if labels is not None and len(labels) == rows and not is_unlabelled(labels)
    ]
    for name, labels in found[1:]:
        check_labels(name, labels, *found[0])
    return found[0][1] if found else None


def match_rows(things: Mapping[str, object]) -> pd.Index | None:
    """Check that vectors and tables, given by name, can be paired row by row, by position.

    Anything may be passed: what has no labels (arrays, lists, Polars, scalars, None) always pairs.
    Lengths are the caller's to check. Returns the labels of the longest, or None if none has any.
    """
    named = [(name, own) for name, thing in things.items() if (own := labels_of(thing)) is not None]
    if all(own.is_(named[0][1]) for _, own in named[1:]):  # Columns of one frame, as a rule.
        return named[0][1] if named else None
    sizes = sorted({len(labels) for _, labels in named})
    return [common_labels(named, size) for size in sizes][-1]
