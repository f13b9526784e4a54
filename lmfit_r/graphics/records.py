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
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.printable import Record


def _part_listing(part: Any, style: Style) -> Listing:
    if isinstance(part, bool):
        return [Section([f"[1] {str(part).upper()}"])]
    if isinstance(part, str | list):
        cells = [quoted_string(own) for own in ([part] if isinstance(part, str) else part)]
        cells = [cell.ljust(max(map(len, cells))) for cell in cells]
        return [Section((), Grid([], [""], [cells], "unnamed"))]
    values = np.asarray(part, dtype=float)
    if values.ndim == 1:
        return vector_listing([], values, style, named=False)
    return matrix_listing(row_numbers(len(values)), column_numbers(values.shape[1]), values, style)


class PlotNumbers(Record):
    """The numbers behind a plot, as fields."""

    def __init__(self, parts: dict[str, Any]) -> None:
        super().__init__({
            name: own.view(RowArray) if isinstance(own, np.ndarray) else own
            for name, own in parts.items()
        })  # fmt: skip

    def _listing(self, style: Style) -> Listing:
        return list_listing({name: _part_listing(own, style) for name, own in self._parts.items()})
