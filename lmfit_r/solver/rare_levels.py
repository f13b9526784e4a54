"""A well-conditioned stand-in for factors whose reference level has next to no weight.

The other levels' columns then all but add up to the intercept, which cross-products can't bear.
With an indicator for every cell, the heaviest last, it is the heaviest that is left out as
aliased. The model's own columns are sums of these, so its triangle follows by one small QR.
"""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.matrix import CodedCells, ModelMatrix, Strip
from lmfit_r.solver.triangle import triangular_factor


@dataclass(frozen=True, eq=False)
class AllCells:
    """A model matrix, and the same with every factor's coding replaced by all its indicators."""

    original: ModelMatrix
    matrix: ModelMatrix

    @classmethod
    def of(cls, matrix: ModelMatrix, weights: Array | None) -> "AllCells":
        """Recode each factor by an indicator for each cell that has weight, the heaviest last."""
        recoded: dict[int, CodedCells] = {}
        strips = []
        width = 0
        for strip in matrix.strips:
            cells = strip.cells
            if cells is not None:
                if id(cells.codes) not in recoded:
                    totals = np.bincount(cells.codes, weights, cells.count)
                    order = np.argsort(totals, kind="stable")
                    used = order[totals[order] > 0]
                    recoded[id(cells.codes)] = CodedCells(cells.codes, cells.count, used)
                cells = recoded[id(cells.codes)]
            count = 1 if cells is None else len(cells.coding)
            strips.append(Strip(strip.numbers, cells, np.arange(width, width + count)))
            width += count
        return cls(matrix, ModelMatrix(matrix.rows, width, strips))

    def original_root(self, root: Array) -> Array:
        """The triangle of the original `[X y]`, from that of the recoded one."""
        root = root[root.any(axis=1)]
        size = self.original.width + 1
        rows = np.zeros((max(len(root), size), size), order="F")
        rows[: len(root), -1] = root[:, -1]
        for old, new in zip(self.original.strips, self.matrix.strips):
            part = root[:, new.columns].T
            if old.cells and new.cells:
                part = old.cells.gather(new.cells.spread(part))
            rows[: len(root), old.columns] = part.T
        return triangular_factor(rows)
