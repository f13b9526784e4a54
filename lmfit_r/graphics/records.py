"""R's lists of plain numbers, as `hist`, `boxplot` and `lowess` return them."""

from __future__ import annotations

from typing import Any

import numpy as np

from lmfit_r.language.deparse import quoted_string
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import (
    Style,
    column_numbers,
    list_listing,
    matrix_listing,
    row_numbers,
    vector_listing,
)
from lmfit_r.results.printable import Record
from lmfit_r.results.printed_arrays import RowArray


def _part_listing(part: Any, style: Style) -> Listing:
    if isinstance(part, bool):
        return [Section([f"[1] {str(part).upper()}"])]
    if isinstance(part, str):
        part = [part]
    if isinstance(part, list):
        cells = [quoted_string(name) for name in part]
        width = max(map(len, cells), default=0)
        return [Section((), Grid([], [""], [[cell.ljust(width) for cell in cells]], "unnamed"))]
    values = np.asarray(part, dtype=float)
    if values.ndim == 1:
        return vector_listing([], values, style, named=False)
    return matrix_listing(row_numbers(len(values)), column_numbers(values.shape[1]), values, style)


class PlotNumbers(Record):
    """The numbers behind a plot, as fields."""

    def __init__(self, parts: dict[str, Any]) -> None:
        super().__init__({
            name: part.view(RowArray) if isinstance(part, np.ndarray) else part
            for name, part in parts.items()
        })  # fmt: skip

    def _listing(self, style: Style) -> Listing:
        return list_listing(
            {name: _part_listing(part, style) for name, part in self._parts.items()}
        )
