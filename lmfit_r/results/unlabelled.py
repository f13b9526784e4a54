"""Tables of data whose rows came without labels, such as `augment` of a fit to arrays.

They must be DataFrames, since their columns are of any type, and a DataFrame must have an index.
Theirs shows R's row numbers, and their columns don't align by it with the rows of other frames.
"""

from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.values.matching import is_unlabelled


class UnlabelledColumn(pd.Series):
    """A Series that meets labelled rows by position, in assignment and in arithmetic."""

    __pandas_priority__ = 3500  # Above a Series' own, so that `series - self` is ours to align.

    @property
    def _constructor(self) -> type["UnlabelledColumn"]:
        return UnlabelledColumn

    @property
    def _constructor_expanddim(self) -> type["UnlabelledFrame"]:
        return UnlabelledFrame

    def _meets_labels(self, rows: object) -> bool:
        return is_unlabelled(self.index) and isinstance(rows, pd.Index) and not is_unlabelled(rows)

    def _on(self, rows: pd.Index) -> pd.Series:
        if len(rows) != len(self):
            raise DataError(
                f"{len(self):,} values without row labels can't be paired with {len(rows):,} rows"
            )
        return pd.Series(self.array, rows, name=self.name, copy=True)

    def reindex(self, index: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        """As in pandas, but by position onto an Index of labels. Assignment calls this."""
        return self._on(index) if self._meets_labels(index) else super().reindex(index, **kwargs)

    def align(self, other: Any, *args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
        """As in pandas, but by position with a labelled Series. Arithmetic calls this."""
        if isinstance(other, pd.Series) and self._meets_labels(other.index):
            return self._on(other.index), other
        return super().align(other, *args, **kwargs)


class UnlabelledFrame(pd.DataFrame):
    """A DataFrame whose columns meet labelled rows by position."""

    _constructor_sliced = UnlabelledColumn

    @property
    def _constructor(self) -> type["UnlabelledFrame"]:
        return UnlabelledFrame


def data_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A table of data for the user: as it is, unless its rows have no labels."""
    return UnlabelledFrame(frame) if is_unlabelled(frame.index) else frame
