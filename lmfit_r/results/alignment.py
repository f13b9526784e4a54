"""Keeping pandas' alignment by label from putting a result's values on the wrong rows.

Our tables count their rows from 1 and pandas' from 0. A fit pairs the two by position, so its
results must too. Where only some of the rows are there, nothing is certain, and we refuse.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.values.matching import (
    are_row_numbers,
    is_ambiguous_part,
    is_numbered,
    is_unlabelled,
    labels_agree,
)

_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_WOULD_SLIP = (
    "one side's rows count from 1, as those of `data` and `data_frame` do, and the other's from 0, "
    "so pandas would pair each row with its neighbour. To pair them by position, write "
    "`result.values`; to pair them by label, `pd.Series(result)`"
)


def _counts_from_zero(labels: pd.Index) -> bool:
    return labels.dtype == "int64" and 0 in labels


def _count_differently(first: pd.Index, second: pd.Index) -> bool:
    """Whether one has our numbers from 1, and the other pandas' from 0."""
    if first.dtype == second.dtype or is_unlabelled(first) or is_unlabelled(second):
        return False
    if _counts_from_zero(first):
        return is_numbered(second)
    return _counts_from_zero(second) and is_numbered(first)


def _relabelled_for(result: "SafelyAligned", labels: pd.Index) -> "SafelyAligned":
    """The result under labels that pandas can safely align with these."""
    if is_ambiguous_part(result.index) and not labels.is_unique and not labels.equals(result.index):
        raise DataError(
            "this result is for some of the rows of a table whose labels repeat, so pandas would "
            "put its values on their namesakes too. Give each row a label of its own before the "
            "fit, with `d.reset_index(drop=True)` or `pd.concat(parts, ignore_index=True)`"
        )
    if not _count_differently(result.index, labels):
        return result
    if len(result) == len(labels) and labels_agree(result.index, labels):
        return result.set_axis(labels)
    raise DataError(_WOULD_SLIP)


def _is_overlap_of_counts(labels: pd.Index, joined: pd.Index) -> bool:
    """Whether `joined` is 1..n-1, which is what our 1..n and pandas' 0..n-1 have in common."""
    if joined.dtype != "int64" or len(joined) != len(labels) - 1:
        return False
    return is_numbered(labels) and are_row_numbers(labels) and are_row_numbers(joined)


def _reflected_operator(name: str) -> Callable[["SafelyAligned", object], Any]:
    """The method for `column + result` and its kin, which Python tries before the column's own."""

    def operate(result: "SafelyAligned", other: object) -> Any:
        if type(other) is pd.Series and not is_unlabelled(result.index):
            plain = pd.Series(_relabelled_for(result, other.index))
            return getattr(other, f"__{name}__")(plain)
        return getattr(pd.Series, f"__r{name}__")(result, other)

    return operate


class SafelyAligned(pd.Series):
    """A Series whose values never slip to another row in assignment or in arithmetic."""

    __radd__, __rsub__, __rmul__, __rtruediv__, __rfloordiv__, __rmod__, __rpow__ = map(
        _reflected_operator, _OPERATORS
    )

    def reindex(self, index: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        """As in pandas. Assignment to a frame calls this."""
        ready = _relabelled_for(self, index) if isinstance(index, pd.Index) else self
        return super(SafelyAligned, ready).reindex(index, **kwargs)

    def align(self, other: Any, *args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
        """As in pandas. Arithmetic calls this."""
        ready = _relabelled_for(self, other.index) if isinstance(other, pd.Series) else self
        return super(SafelyAligned, ready).align(other, *args, **kwargs)

    def _reindex_indexer(self, new_index: pd.Index | None, *args: Any, **kwargs: Any) -> Any:
        """Refuse `column -= result`, `column.corr(result)` and their kin where the rows would slip.

        Those never ask the result before pandas has joined the labels, and then call only this.
        """
        if new_index is not None and len(new_index) > len(self):
            _relabelled_for(self, new_index)  # This raises if the rows would slip.
        elif new_index is not None and _is_overlap_of_counts(self.index, new_index):
            raise DataError(_WOULD_SLIP)
        return super()._reindex_indexer(new_index, *args, **kwargs)  # type: ignore[misc]


class NumberedColumn(SafelyAligned):
    """A column of a `NumberedFrame`."""

    @property
    def _constructor(self) -> type["NumberedColumn"]:
        return NumberedColumn


class NumberedFrame(pd.DataFrame):
    """A fit's results, such as `augment` gives, for rows that have our numbers from 1."""

    _constructor_sliced = NumberedColumn

    @property
    def _constructor(self) -> type["NumberedFrame"]:
        return NumberedFrame
