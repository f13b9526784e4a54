"""R's tables: values classified by one factor or more, as pandas objects that print as R does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, product_in_r_order
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import format_numbers
from lmfit_r.base.text import display_width, numerals
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names, rows_shown
from lmfit_r.results.bare_numbers import NoPositions
from lmfit_r.results.pandas_types import DownTheRows, Table, Vector, _PrintedPandas
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.frames import index_of_names
from lmfit_r.values.pandas_shortcuts import new_frame, new_series


@dataclass(frozen=True)
class Cells:
    """An array with a name and levels for each dimension."""

    values: Array
    names: Sequence[str]
    levels: Sequence[Sequence[str]]


def _format_cells(values: Array, style: Style) -> Array:
    """Every cell in one format. Counts are never scientific, and a table's NA is left blank."""
    flat = values.ravel().tolist()
    if values.dtype.kind in "iub":
        width = max((len(str(count)) for count in flat), default=0)
        texts = [str(count).upper().rjust(width) for count in flat]
    else:
        texts = format_numbers(flat, style.fewer(0))
        texts = ["" if isnan(value) else text for value, text in zip(flat, texts)]
    return np.array(texts, dtype=object).reshape(values.shape)


def with_variables(grid: Grid, down: str, across: str, widest: int = 0) -> Grid:
    """A grid under the names of its two variables. `widest` is that of any rows cut off."""
    widest = max([widest, *map(display_width, grid.rows)])
    indent = max(2, display_width(down) - widest)
    rows = [" " * indent + row for row in grid.rows]
    return replace(grid, rows=rows, corner=down, banner=" " * (widest + indent) + across)


def _two_way(cells: Cells, texts: Array, style: Style, head: Sequence[str] = ()) -> Section:
    """A two-way table, or under `head` one slice of a larger one."""
    rows = cells.levels[0]
    down, across = cells.names[:2]
    shown, foot = rows_shown(*texts.shape, style)  # type: ignore[call-arg]
    grid = Grid(rows[:shown], cells.levels[1], texts[:shown].T.tolist())
    grid = with_variables(grid, down, across, max(map(display_width, rows)))
    return Section(head, grid, [*foot, ""] if head else foot)


def cells_listing(cells: Cells, style: Style) -> Listing:
    """A table of any number of ways, in two-way slices."""
    shape = cells.values.shape
    if not cells.values.size:
        return [Section([f"< table of extent {' x '.join(map(str, shape))} >"])]
    texts = _format_cells(cells.values, style)
    if len(shape) == 1:
        return [Section(cells.names, Grid(cells.levels[0], [""], [texts.tolist()], "named"))]
    if len(shape) == 2:
        return [_two_way(cells, texts, style)]
    listing = []
    for place in product_in_r_order([range(size) for size in shape[2:]]):
        parts = zip(cells.names[2:], cells.levels[2:], place)
        title = ", ".join(f"{name} = {levels[code]}" for name, levels, code in parts)
        layer: tuple[Any, ...] = (..., *place)
        listing.append(_two_way(cells, texts[layer], style, [f", , {title}", ""]))
    return listing


class _Classified(_PrintedPandas):
    """What tables of any number of ways share."""

    def _listing(self: Any, style: Style) -> Listing:
        cells = cells_of(self)
        if self.to_numpy().dtype.kind == "b":
            cells = replace(cells, values=cells.values != 0)
        return cells_listing(cells, style)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame with a row for each cell: its levels, and its value as `n`."""
        cells = cells_of(self)
        names = [name or f"Var{number}" for number, name in enumerate(cells.names, 1)]
        index = pd.MultiIndex.from_product(cells.levels[::-1], names=names[::-1])
        return index.to_frame(index=False)[names].assign(n=cells.values.ravel(order="F"))


class Counts(NoPositions, _Classified, pd.Series):
    """A table of one way, or of three or more, with a level of the index for each."""

    _plain: ClassVar[Any] = pd.Series

    @property
    def _constructor(self) -> type["Counts"]:
        return Counts

    def cumsum(self, *args: Any, **kwargs: Any) -> Any:
        """The running totals. Those of one way are a vector, as in R."""
        totals = super().cumsum(*args, **kwargs)
        return Vector(totals) if self.index.nlevels == 1 else totals


class CrossTable(DownTheRows, _Classified, pd.DataFrame):
    """A two-way table."""

    _plain: ClassVar[Any] = pd.DataFrame

    @property
    def _constructor(self) -> type["CrossTable"]:
        return CrossTable

    _constructor_sliced = Vector

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, int) and part not in self.columns for part in parts):
            raise KeyError(
                "a bare number picks nothing, since R counts from 1 and Python from 0: write the "
                'labels as text, as in `t["0", "1"]`, or `.iloc[0, 1]` for R\'s `[1, 2]`'
            )
        return self.loc[key] if len(parts) == 2 else super().__getitem__(key)


class CrossMatrix(Table):
    """A matrix under the names of its two variables. Unlike a table, it prints its NAs."""

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return CrossMatrix

    tidy = _Classified.tidy

    def _listing(self, style: Style) -> Listing:
        first, *rest = super()._listing(style)
        if first.grid is not None:
            down, across = (_name(axis.name) for axis in self.axes)
            first = replace(first, grid=with_variables(first.grid, down, across))
        return [first, *rest]


def _name(name: object) -> str:
    return "" if name is None else str(name)


def _numbers_in(table: Any) -> Array:
    # numpy is slow to find the array in a pandas object for itself.
    values = table.to_numpy() if isinstance(table, pd.Series | pd.DataFrame) else np.asarray(table)
    if values.dtype.kind in "iuf":
        return values
    try:
        return pd.DataFrame(table).to_numpy(float, na_value=np.nan).reshape(values.shape)
    except (TypeError, ValueError):
        raise DataError("a table of numbers is needed here; make one with `table`") from None


def _cells_of_many_ways(values: Array, index: pd.Index) -> Cells:
    """The cells of a Series with a level of its index for each way. Those that it lacks are 0."""
    codes, levels = [], []
    for way in range(index.nlevels):
        way_codes, labels = pd.factorize(index.get_level_values(way))
        codes.append(way_codes)
        levels.append(row_names(list(labels)))
    full = np.zeros([len(labels) for labels in levels], dtype=values.dtype)
    np.add.at(full, tuple(codes), values)
    return Cells(full, [_name(name) for name in index.names], levels)


def cells_of(x: Any) -> Cells:
    """The cells of one of our tables, a Series, a frame or an array."""
    check_in_memory(x)
    values = _numbers_in(x)
    if not isinstance(x, pd.Series | pd.DataFrame):
        values = np.atleast_1d(values)
        return Cells(values, [""] * values.ndim, [numerals(size) for size in values.shape])
    if isinstance(x, pd.Series) and x.index.nlevels > 1:
        return _cells_of_many_ways(values, x.index)
    names = [_name(axis.name) for axis in x.axes]
    return Cells(values, names, [row_names(axis.tolist()) for axis in x.axes])


def _axes(cells: Cells) -> list[pd.Index]:
    axes = [index_of_names(levels, dtype=object) for levels in cells.levels]
    for axis, name in zip(axes, cells.names):
        axis.name = name or None
    return axes


def matrix_of(cells: Cells, named: bool) -> Table:
    """Two ways of cells as a matrix, which prints its variables' names if it is `named`."""
    rows, columns = _axes(cells)
    kind = CrossMatrix if named else Table
    return kind(cells.values.astype(float), rows, columns)


def table_of(cells: Cells) -> Counts | CrossTable:
    """The pandas object that holds these cells."""
    axes = _axes(cells)
    if len(axes) == 2:
        return new_frame(CrossTable, np.array(cells.values), axes[0], axes[1])
    index = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
    return new_series(Counts, cells.values.flatten(), index)
