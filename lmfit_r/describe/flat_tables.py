"""`ftable`: a table of many ways, printed flat."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_numbers
from lmfit_r.base.text import display_width, pad_left, pad_right
from lmfit_r.describe.contingency_tables import Margin, margin_axes, table
from lmfit_r.describe.linear_algebra import as_table
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.cross_tables import Cells, Counts, CrossTable, cells_of
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed


def _first_of_runs(levels: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each variable, its label in every combination of levels, or "" where it just repeats."""
    combinations = list(product(*levels))
    labels = []
    for way in range(len(levels)):
        run = prod(map(len, levels[way + 1 :]))
        labels.append(
            [cell[way] if row % run == 0 else "" for row, cell in enumerate(combinations)]
        )
    return labels


def _padded(texts: Sequence[str], pad: Callable[[str, int], str]) -> list[str]:
    """A column of texts, each padded to the width of the widest."""
    width = max(map(display_width, texts))
    return [pad(text, width) for text in texts]


class FlatTable(Printed):
    """A table with some of its variables down the side and the others across the top."""

    def __init__(self, cells: Cells, down: Sequence[int], across: Sequence[int]) -> None:
        self._down = {axis: cells.levels[axis] for axis in down}
        self._across = {axis: cells.levels[axis] for axis in across}
        self._names = cells.names
        kept = [*down, *across]
        counts = np.moveaxis(cells.values, kept, range(len(kept)))
        counts = counts.sum(axis=tuple(range(len(kept), counts.ndim)))
        self.values = counts.reshape(
            prod(counts.shape[: len(down)]), prod(counts.shape[len(down) :])
        )

    def to_pandas(self) -> pd.DataFrame:
        """A plain DataFrame, with a level of its index or of its columns for each variable."""
        return pd.DataFrame(self.values, self._index_of(self._down), self._index_of(self._across))

    def _index_of(self, ways: dict[int, Sequence[str]]) -> pd.MultiIndex | None:
        if not ways:
            return None
        names = [self._names[axis] for axis in ways]
        return pd.MultiIndex.from_product(list(ways.values()), names=names)

    def _label_columns(self) -> list[list[str]]:
        """A column for each variable down the side, and one for the names of those across."""
        blank_top = [""] * len(self._across)
        columns = []
        for axis, labels in zip(self._down, _first_of_runs(list(self._down.values()))):
            columns.append([*blank_top, self._names[axis], *labels])
        blank_body = [""] * (len(self.values) + 1)
        columns.append([self._names[axis] for axis in self._across] + blank_body)
        return [_padded(column, pad_right) for column in columns]

    def _count_columns(self, style: Style) -> list[list[str]]:
        """Each column of counts, under its levels of the variables across the top."""
        headings = _first_of_runs(list(self._across.values()))
        counts = format_numbers(self.values.ravel().astype(float).tolist(), style.fewer(0))
        columns = []
        for place, body in enumerate(np.reshape(counts, self.values.shape).T):
            levels = [labels[place] for labels in headings]
            columns.append(_padded([*levels, "", *body], pad_left))
        return columns

    def _listing(self, style: Style) -> Listing:
        columns = self._label_columns() + self._count_columns(style)
        return [Section([" ".join(line) for line in zip(*columns)])]


def _holds_counts(x: Any) -> bool:
    """Whether this is a table already, or a matrix or pandas' `crosstab`, and not data to count."""
    if isinstance(x, Counts | CrossTable | Table):
        return True
    if isinstance(x, pd.DataFrame):
        is_numeric = all(map(pd.api.types.is_numeric_dtype, x.dtypes))
        return bool(is_numeric and x.index.name and x.columns.name)
    return isinstance(x, np.ndarray) and x.ndim == 2


def ftable(*x: Any, row_vars: Margin = None, col_vars: Margin = None) -> FlatTable:
    """A table of three ways or more, laid out as one block.

    Args:
        x: A table, or what `table` takes.
        row_vars: The variables down the side, by name or counting from 1.
        col_vars: The variables across the top; by default the last. Any others are summed over.

    Returns:
        A `FlatTable`, with the counts as `values`, and `to_pandas()`.

    Example:
        >>> ftable(xtabs("~ am + vs + gear", data("mtcars")))
              gear  3  4  5
        am vs
        0  0       12  0  0
           1        3  4  0
        1  0        0  2  4
           1        0  6  1
    """
    cells = cells_of(as_table(x[0]) if len(x) == 1 and _holds_counts(x[0]) else table(*x))
    axes = range(cells.values.ndim)
    down, across = margin_axes(cells, row_vars), margin_axes(cells, col_vars)
    if row_vars is None and col_vars is None:
        across = [axes[-1]]
    if row_vars is None:
        down = [axis for axis in axes if axis not in across]
    elif col_vars is None:
        across = [axis for axis in axes if axis not in down]
    if len({*down, *across}) < len(down) + len(across):
        raise LmfitError("a variable can be in `row_vars` or in `col_vars`, and only once")
    return FlatTable(cells, down, across)
