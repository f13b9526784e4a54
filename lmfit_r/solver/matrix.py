"""A model matrix held as factor codes, codings and numeric columns, never as n by p."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array

# Up to this many elements the dense matrix is cheaper than any cleverness, and is kept.
SMALL = 20_000
_BLOCK_ELEMENTS = 2**17  # Doubles that fit a core's own cache.
_WIDE = 24  # A factor with more columns than this is better looked up than multiplied.
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class CodedCells:
    """The cell of each row in a factor or a crossing of factors, and the cells' coding.

    `coding` is a cells-by-columns matrix or, where each column just indicates a cell, those cells.
    """

    codes: Array
    count: int
    coding: Array

    def spread(self, by_column: Array) -> Array:
        """Each cell's value, from a value for each column: `coding @ by_column`."""
        if self.coding.ndim == 2:
            return self.coding @ by_column
        by_cell = np.zeros((self.count, *by_column.shape[1:]))
        by_cell[self.coding] = by_column
        return by_cell

    def gather(self, by_cell: Array) -> Array:
        """Each column's total, from a total for each cell: `coding.T @ by_cell`."""
        return self.coding.T @ by_cell if self.coding.ndim == 2 else by_cell[self.coding]

    def same_as(self, other: "CodedCells") -> bool:
        """Whether two sets of cells give the same columns."""
        return self.codes is other.codes and np.array_equal(self.coding, other.coding)


@dataclass(eq=False, slots=True)
class Strip:
    """Some columns of a model matrix: the product of `numbers`, times the coding of `cells`.

    `x:g` is one strip, with `x` as its numbers and `g` as its cells. An intercept has neither.
    `columns` says where in the matrix they stand.
    """

    numbers: tuple[Array, ...]
    cells: CodedCells | None
    columns: Array

    def product(self, rows: slice) -> Array | None:
        """The numeric part at some rows, or None where it is all ones."""
        if len(self.numbers) < 2:
            return self.numbers[0][rows] if self.numbers else None
        return reduce(np.multiply, [column[rows] for column in self.numbers])

    def fill(self, out: Array, rows: slice, shift: float = 0.0) -> None:
        """Write the columns, with `shift` taken from the numeric part, into the rows of `out`."""
        values = self.product(rows)
        if self.cells is None:
            if values is None:
                out.fill(1.0)
            else:
                np.subtract(values, shift, out=out[0])
            return
        codes, coding = self.cells.codes[rows], self.cells.coding
        if coding.ndim == 2:
            coding.T.take(codes, axis=1, out=out, mode="clip")
        else:
            out[:] = codes == coding.astype(codes.dtype)[:, None]
        if values is not None:
            out *= values - shift if shift else values


def row_blocks(rows: int, width: int, least: int = 2048) -> Iterable[slice]:
    """Slices of rows whose `width` columns fit the cache."""
    step = max(_BLOCK_ELEMENTS // max(width, 1), least)
    if 0 < rows <= step:
        return [slice(0, rows)]
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


@dataclass(eq=False)
class ModelMatrix:
    """`rows` by `width` numbers, of which dense blocks and products are made on demand."""

    rows: int
    width: int
    strips: Sequence[Strip]

    @property
    def small(self) -> bool:
        """Whether the dense form is the one to work on."""
        return self.rows * self.width <= SMALL

    @property
    def leads_with_ones(self) -> bool:
        """Whether the first column is an intercept."""
        return bool(self.strips) and not self.strips[0].numbers and self.strips[0].cells is None

    @property
    def mostly_zeros(self) -> bool:
        """Whether wide factors make the sparse form much the smaller."""
        return not self.small and self.width > _WIDE + 4 * len(self.strips)

    def sparse(self) -> Any:
        """The matrix in scipy's compressed rows."""
        from scipy import sparse  # Slow to import, and seldom needed.

        parts = []
        for strip in self.strips:
            values = strip.product(ALL)
            values = np.ones(self.rows) if values is None else values
            if strip.cells is None:
                parts.append(sparse.csr_matrix(values[:, None]))
                continue
            places = values, strip.cells.codes, np.arange(self.rows + 1)
            cells = sparse.csr_matrix(places, (self.rows, strip.cells.count))
            coding = strip.cells.coding
            parts.append(
                cells[:, coding] if coding.ndim == 1 else cells @ sparse.csr_matrix(coding)
            )
        order = np.argsort(np.concatenate([strip.columns for strip in self.strips]))
        return sparse.hstack(parts, "csr")[:, order]

    def take(self, rows: Array) -> "ModelMatrix":
        """The matrix of some rows, in any order."""
        taken: dict[int, Array] = {}  # Strips that shared codes still do.
        strips = []
        for strip in self.strips:
            cells = strip.cells
            if cells is not None:
                cells = replace(cells, codes=taken.setdefault(id(cells.codes), cells.codes[rows]))
            strips.append(
                Strip(tuple(column[rows] for column in strip.numbers), cells, strip.columns)
            )
        return ModelMatrix(len(rows), self.width, strips)

    @cached_property
    def _whole(self) -> Array:
        return self._build(slice(0, self.rows))

    def _build(self, rows: slice) -> Array:
        """The dense form of some rows."""
        out = np.empty((self.width, rows.stop - rows.start))
        for strip in self.strips:
            places = strip.columns.tolist()
            if strip.cells is None:
                values = strip.product(rows)
                out[places[0]] = 1.0 if values is None else values
            elif places[-1] - places[0] == len(places) - 1:  # They are side by side.
                strip.fill(out[places[0] : places[-1] + 1], rows)
            else:
                scattered = out[places]
                strip.fill(scattered, rows)
                out[places] = scattered
        return out.T

    def dense(self, rows: slice | None = None) -> Array:
        """Some rows, or all, as an array in column order. It must not be written to."""
        if self.small:
            return self._whole if rows is None else self._whole[rows]
        return self._build(rows or slice(0, self.rows))

    def times(self, coefficients: Array) -> Array:
        """`X @ coefficients`, for one vector."""
        if self.small:
            return self._whole @ coefficients
        # Each strip's part in the sum: one coefficient, or for a factor one for each cell.
        parts = []
        for strip in self.strips:
            slopes = coefficients[strip.columns]
            if slopes.any():
                parts.append((strip, strip.cells.spread(slopes) if strip.cells else slopes[0]))
        out = np.zeros(self.rows)
        for rows in row_blocks(self.rows, 4):
            total = out[rows]
            for strip, slopes in parts:
                by_row = slopes.take(strip.cells.codes[rows]) if strip.cells else slopes
                values = strip.product(rows)
                total += by_row if values is None else values * by_row
        return out

    def products(self, right: Array) -> Iterator[tuple[slice, Array]]:
        """`X @ right` for a matrix, a block of rows at a time."""
        # Looking up a wide factor's rows is cheaper than multiplying by its zeros.
        tables = []
        is_narrow = np.ones(self.width, dtype=bool)
        for strip in self.strips:
            if strip.cells and len(strip.columns) > _WIDE and not self.small:
                tables.append((strip, strip.cells.codes, strip.cells.spread(right[strip.columns])))
                is_narrow[strip.columns] = False
        narrow = self.select(np.flatnonzero(is_narrow)) if tables else self
        narrow_right = right[is_narrow]
        for rows in row_blocks(self.rows, narrow.width + right.shape[1], least=256):
            block = narrow.dense(rows) @ narrow_right
            for strip, codes, table in tables:
                part = table.take(codes[rows], axis=0)
                values = strip.product(rows)
                if values is not None:
                    part *= values[:, None]
                block += part
            yield rows, block

    def squared_lengths(self, right: Array, origin: Array | None = None) -> Array:
        """The squared length of each row of `X @ right - origin`."""
        out = np.empty(self.rows)
        for rows, block in self.products(right):
            if origin is not None:
                block -= origin
            np.einsum("ij,ij->i", block, block, out=out[rows])
        return out

    def group_sums(self, groups: Array, count: int, weights: Array) -> Array:
        """The weighted sum of the rows in each of `count` groups: count by width."""
        out = np.empty((count, self.width))
        for strip in self.strips:
            values = strip.product(ALL)
            weighted = weights if values is None else weights * values
            if strip.cells is None:
                out[:, strip.columns[0]] = np.bincount(groups, weighted, count)
            else:
                both = strip.cells.codes.astype(np.intp) * count + groups
                table = np.bincount(both, weighted, count * strip.cells.count)
                out[:, strip.columns] = strip.cells.gather(table.reshape(-1, count)).T
        return out

    def column_means(self) -> Array:
        """The plain mean of each column."""
        return self.group_sums(np.zeros(self.rows, np.intp), 1, np.ones(self.rows))[0] / self.rows

    def select(self, columns: Array) -> "ModelMatrix":
        """The matrix of some columns, which must be in their present order."""
        place = np.full(self.width, -1)
        place[columns] = np.arange(len(columns))
        strips = []
        for strip in self.strips:
            kept = place[strip.columns] >= 0
            if kept.any():
                cells = strip.cells
                if cells is not None:
                    cells = replace(cells, coding=cells.coding[..., kept])
                strips.append(Strip(strip.numbers, cells, place[strip.columns[kept]]))
        return ModelMatrix(self.rows, len(columns), strips)

    def beside(self, other: "ModelMatrix") -> "ModelMatrix":
        """This matrix with the columns of another after its own."""
        moved = [
            Strip(strip.numbers, strip.cells, strip.columns + self.width) for strip in other.strips
        ]
        return ModelMatrix(self.rows, self.width + other.width, [*self.strips, *moved])

    def with_replaced(self, replacements: Mapping[int, Array]) -> "ModelMatrix":
        """This matrix with other values in the columns of these positions."""
        others = np.setdiff1d(np.arange(self.width), list(replacements))
        strips = [
            Strip(strip.numbers, strip.cells, others[strip.columns])
            for strip in self.select(others).strips
        ]
        strips += [Strip((values,), None, np.array([at])) for at, values in replacements.items()]
        return ModelMatrix(
            self.rows, self.width, sorted(strips, key=lambda strip: strip.columns[0])
        )

    def with_column(self, values: Array) -> "ModelMatrix":
        """This matrix with one more column."""
        last = Strip((values,), None, np.array([self.width]))
        return ModelMatrix(self.rows, self.width + 1, [*self.strips, last])

    def __getstate__(self) -> dict[str, object]:
        # A pickle leaves out the dense form, which can be made again.
        return {"rows": self.rows, "width": self.width, "strips": self.strips}


def ones(rows: int) -> ModelMatrix:
    """An intercept alone."""
    return ModelMatrix(rows, 1, [Strip((), None, np.array([0]))])


def from_dense(values: Array) -> ModelMatrix:
    """The matrix of an ordinary array."""
    strips = [Strip((column,), None, np.array([place])) for place, column in enumerate(values.T)]
    return ModelMatrix(len(values), len(strips), strips)
