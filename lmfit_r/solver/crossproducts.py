"""Cross-products of a model matrix: BLAS for dense columns, `bincount` for wide factors."""

from itertools import combinations_with_replacement

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.matrix import CodedCells, ModelMatrix, Strip, row_blocks


def _cells(strip: Strip) -> CodedCells:
    """The cells of a strip that is known to hold a factor."""
    assert strip.cells is not None
    return strip.cells


class CrossProducts:
    """Z'WZ, where Z is the matrix with a shift taken from the numeric part of each strip."""

    def __init__(self, matrix: ModelMatrix, weights: Array | None, shifts: list[float]) -> None:
        self.matrix = matrix
        self.weights = weights
        self.shifts = dict(zip(matrix.strips, shifts))
        # A factor's products are either counted by cell, at one pass over the rows for each other
        # strip, or found from its columns filled in, at a dearer pass for each column.
        most = (len(matrix.strips) + 2) / 2.5
        self.counted = [strip for strip in matrix.strips if len(strip.columns) > most]
        self.filled = [strip for strip in matrix.strips if len(strip.columns) <= most]
        self.dense_columns = np.concatenate([strip.columns for strip in self.filled])

    def _numbers(self, strip: Strip, rows: slice) -> Array | None:
        """A strip's shifted numeric part, or None if it has none."""
        values = strip.product(rows)
        return values if values is None else values - self.shifts[strip]

    def _dense_block(self, buffer: Array, rows: slice) -> Array:
        """The filled columns at some rows, transposed, in a buffer that every block reuses."""
        block = buffer[: len(self.dense_columns) * (rows.stop - rows.start)]
        block = block.reshape(len(self.dense_columns), -1)
        first = 0
        for strip in self.filled:
            strip.fill(block[first : first + len(strip.columns)], rows, self.shifts[strip])
            first += len(strip.columns)
        return block

    def _dense_products(self, mixing: Array | None) -> tuple[Array, list[Array]]:
        """The dense columns against themselves, and summed within each counted strip's cells."""
        width = len(self.dense_columns)
        square = np.zeros((width, width))
        sums = [np.zeros((width, _cells(strip).count)) for strip in self.counted]
        blocks = list(row_blocks(self.matrix.rows, width))
        buffer = np.empty(width * blocks[0].stop)
        for rows in blocks:
            block = self._dense_block(buffer, rows)
            if mixing is not None:
                block = mixing.T @ block
            root = None if self.weights is None else np.sqrt(self.weights[rows])
            if root is not None:
                block *= root
            _add_square(square, block)
            for strip, total in zip(self.counted, sums):
                codes = _cells(strip).codes[rows].astype(np.intp)
                scale = _product(self._numbers(strip, rows), root)
                for column, values in enumerate(block if scale is None else block * scale):
                    total[column] += np.bincount(codes, values, total.shape[1])
        return square, sums

    def _counted_pair(self, first: Strip, second: Strip) -> Array:
        """The products of two counted strips, from the table of their cells."""
        left, right = _cells(first), _cells(second)
        diagonal = left.codes is right.codes
        size = left.count if diagonal else left.count * right.count
        table: Array = np.zeros(size)
        for rows in row_blocks(self.matrix.rows, 4, least=size):
            codes = left.codes[rows].astype(np.intp)
            if not diagonal:
                codes *= right.count
                codes += right.codes[rows]
            values = _product(self._numbers(first, rows), self._numbers(second, rows))
            weights = None if self.weights is None else self.weights[rows]
            table += np.bincount(codes, _product(values, weights), size)
        table = np.diag(table) if diagonal else table.reshape(left.count, right.count)
        return right.gather(left.gather(table).T).T

    def compute(self, mixing: Array | None = None) -> Array:
        """The cross-products, with the dense columns first multiplied by `mixing`."""
        gram = np.empty((self.matrix.width, self.matrix.width))

        def place(rows: Array, columns: Array, part: Array) -> None:
            gram[_submatrix(rows, columns)] = part
            gram[_submatrix(columns, rows)] = part.T

        square, sums = self._dense_products(mixing)
        gram[_submatrix(self.dense_columns, self.dense_columns)] = square
        for strip, total in zip(self.counted, sums):
            place(strip.columns, self.dense_columns, _cells(strip).gather(total.T))
        for first, second in combinations_with_replacement(self.counted, 2):
            place(first.columns, second.columns, self._counted_pair(first, second))
        return gram


def _add_square(total: Array, block: Array) -> None:
    """Add `block @ block.T`. A thin one goes in pieces, which BLAS won't slow down with threads."""
    step = 2**18 // len(block) ** 2 if len(block) <= 32 else block.shape[1]
    for start in range(0, block.shape[1], step):
        piece = block[:, start : start + step]
        total += piece @ piece.T


def _product(first: Array | None, second: Array | None) -> Array | None:
    """A product in which None stands for ones."""
    if first is None:
        return second
    if second is None:
        return first
    return first * second


def _as_slice(places: Array) -> slice | Array:
    """A slice for consecutive places, and otherwise the places themselves."""
    return slice(places[0], places[-1] + 1) if (np.diff(places) == 1).all() else places


def _submatrix(rows: Array, columns: Array) -> tuple:
    """An index for those rows and columns. Slices are much quicker, where they will do."""
    index = _as_slice(rows), _as_slice(columns)
    return index if any(isinstance(part, slice) for part in index) else np.ix_(rows, columns)
