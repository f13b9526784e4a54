"""knitr's `kable`: a frame or a matrix as a plain table for a report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ArgumentError, DataError
from lmfit_r.base.numbers import rounded_array
from lmfit_r.base.options import settings
from lmfit_r.base.text import display_width, pad_left, pad_right
from lmfit_r.listings.cells import format_column, kind_of
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.listings.vectors import row_names as spell_labels
from lmfit_r.results.printable import Printed
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import just_counts


def _pipe_column(header: str, cells: Sequence[str], is_numeric: bool) -> list[str]:
    """A column of a Markdown table: its header, the rule that aligns it, and its cells."""
    texts = [text.replace("|", "&#124;") for text in (header, *cells)]
    width = max(2, *map(display_width, texts)) + 1
    pad = pad_left if is_numeric else pad_right
    rule = "-" * (width - 1)
    first, *rest = [pad(text, width) for text in texts]
    return [first, f"{rule}:" if is_numeric else f":{rule}", *rest]


class Kable(Printed):
    """What `kable` returns. It prints as Markdown, and a notebook shows it as a table."""

    _always_table = True

    def __init__(self, grid: Grid, is_numeric: Sequence[bool], caption: str | None) -> None:
        self._grid = grid
        self._is_numeric = is_numeric
        self._caption = caption

    def _listing(self, style: Style) -> Listing:
        return [Section([self._caption] if self._caption else [], self._grid)]

    def _text(self, style: Style) -> str:
        grid = self._grid
        columns = list(map(_pipe_column, grid.headers, grid.columns, self._is_numeric))
        if any(grid.rows):
            columns.insert(0, _pipe_column("", grid.rows, is_numeric=False))
        heading = [f"Table: {self._caption}", ""] if self._caption else []
        return "\n".join(["", "", *heading, *(f"|{'|'.join(row)}|" for row in zip(*columns))])


def _cells(column: pd.Series, decimals: int) -> list[str]:
    if kind_of(column) == "numeric":
        column = pd.Series(rounded_array(column.to_numpy(float, na_value=np.nan), decimals))
    texts = format_column(column, settings().digits)
    return ["NA" if is_gap else text.strip() for text, is_gap in zip(texts, column.isna())]


def kable(
    x: Any,
    *,
    digits: int | Sequence[int] | None = None,
    row_names: bool | None = None,
    col_names: Sequence[str] | None = None,
    caption: str | None = None,
) -> Kable:
    """A frame or a matrix as knitr's plain table. `datasummary_df` makes a more finished one.

    Args:
        x: A frame, or a result that is a table.
        digits: The decimals that numbers are rounded to, or those of each column; 7 by default.
        row_names: Whether to show the row labels. By default they are, unless they only count.
        col_names: Other headers for the columns.
        caption: The table's title.

    Returns:
        A table to print, to show in a notebook, or to export.

    Example:
        >>> kable(data("trees").head(2), digits=0)
        | Girth| Height| Volume|
        |-----:|------:|------:|
        |     8|     70|     10|
        |     9|     65|     10|
    """
    if not isinstance(caption, str | None):
        raise ArgumentError("`caption` must be a string")
    frame = as_frame(x, "x")
    headers = spell_labels(list(frame.columns) if col_names is None else list(col_names))
    if len(headers) != frame.shape[1]:
        raise DataError(f"`col_names` needs a name for each of the {frame.shape[1]} columns")
    decimals = np.resize(settings().digits if digits is None else digits, frame.shape[1]).tolist()
    columns = [column for _, column in frame.items()]
    if row_names is None:
        row_names = not just_counts(frame.index)
    rows = spell_labels(list(frame.index)) if row_names else [""] * len(frame)
    grid = Grid(rows, headers, list(map(_cells, columns, decimals)))
    return Kable(grid, [kind_of(column) in ("integer", "numeric") for column in columns], caption)
