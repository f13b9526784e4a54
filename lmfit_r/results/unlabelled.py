"""Tables of data whose rows came without labels, such as `augment` of a fit to arrays.

They must be DataFrames, since their columns are of any type, and a DataFrame must have an index.
Theirs holds R's row names, which are text: `pd.concat` and `join` can't go by position, and
would match any numbers with the wrong rows of a frame that counts from 0, or else from 1.
"""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.results.alignment import NumberedColumn, NumberedFrame, SafelyAligned
from lmfit_r.results.bare_numbers import NoPositions
from lmfit_r.values.matching import is_ambiguous_part, is_numbered, is_unlabelled
from lmfit_r.values.pandas_shortcuts import new_series


def by_number(rows: pd.Index) -> pd.Index:
    """R's row names as numbers, so that "10" comes after "9". Labels stay as they are."""
    if not is_unlabelled(rows):
        return rows
    return pd.Index(pd.to_numeric(rows.to_numpy(), errors="coerce"))


class _InRowOrder:
    def sort_index(self: Any, **kwargs: Any) -> Any:
        """As in pandas, but R's row names go by their numbers."""
        return super().sort_index(**{"key": by_number, **kwargs})  # type: ignore[misc]


class ByPosition(pd.Series):
    """A Series that meets labelled rows by position, in assignment and in arithmetic."""

    __pandas_priority__ = 3500  # Above a Series' own, so that `series - self` is ours to align.

    def _meets_labels(self, rows: object) -> bool:
        return is_unlabelled(self.index) and isinstance(rows, pd.Index) and not is_unlabelled(rows)

    def _with_labels(self, rows: pd.Index) -> pd.Series:
        if len(rows) != len(self):
            raise DataError(
                f"{len(self):,} values without row labels can't be paired with {len(rows):,} rows"
            )
        return pd.Series(self.array, rows, name=self.name, copy=True)

    def reindex(self, index: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        """As in pandas, but by position onto an Index of labels. Assignment calls this."""
        return (
            self._with_labels(index)
            if self._meets_labels(index)
            else super().reindex(index, **kwargs)
        )

    def align(self, other: Any, *args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
        """As in pandas, but by position with a labelled Series. Arithmetic calls this."""
        if isinstance(other, pd.Series) and self._meets_labels(other.index):
            return self._with_labels(other.index), other
        left, right = super().align(other, *args, **kwargs)
        both_unlabelled = isinstance(other, UnlabelledColumn) and is_unlabelled(left.index)
        if both_unlabelled and not self.index.equals(other.index):
            # pandas sorts a union as text, and these rows may yet be paired by position.
            return left.sort_index(), right.sort_index()
        return left, right


class UnlabelledColumn(NoPositions, _InRowOrder, ByPosition):
    """A column of an `UnlabelledFrame`."""

    @property
    def _constructor(self) -> type["UnlabelledColumn"]:
        return UnlabelledColumn

    @property
    def _constructor_expanddim(self) -> type["UnlabelledFrame"]:
        return UnlabelledFrame


class UnlabelledFrame(_InRowOrder, pd.DataFrame):
    """A DataFrame whose columns meet labelled rows by position."""

    _constructor_sliced = UnlabelledColumn

    @property
    def _constructor(self) -> type["UnlabelledFrame"]:
        return UnlabelledFrame


def keep_unlabelled(frame: pd.DataFrame) -> pd.DataFrame:
    """A table of the user's data: as it is, unless its rows have no labels."""
    if not is_unlabelled(frame.index):
        return frame
    result = UnlabelledFrame(frame)
    result.index = frame.index.astype(str)
    return result


def keep_unlabelled_data(frame: pd.DataFrame) -> pd.DataFrame:
    """`keep_unlabelled` for a plain frame. Our own kinds of table guard their rows already."""
    return keep_unlabelled(frame) if type(frame) is pd.DataFrame else frame


def data_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A table of a fit's results, whose columns will land on the right rows of another frame."""
    return NumberedFrame(frame) if is_numbered(frame.index) else keep_unlabelled(frame)


def column_like(source: pd.Series, values: Any, name: Hashable) -> pd.Series:
    """New values for the rows of `source`, which land in another frame just where its own would.

    What is computed from a fit's result must not slip a row, any more than the result does.
    """
    rows = source.index.view()
    kind: type[pd.Series] = pd.Series
    if isinstance(source, ByPosition) and is_unlabelled(rows):
        kind = UnlabelledColumn
    elif isinstance(source, SafelyAligned) and (is_numbered(rows) or is_ambiguous_part(rows)):
        kind = NumberedColumn
    return new_series(kind, values, rows, name)
