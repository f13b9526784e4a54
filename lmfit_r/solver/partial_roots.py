"""Triangles of separate parts of the rows, which combine by stacking.

A column far from zero would lose its last digits in a triangle's first row. So each part's
triangle is of shifted columns, and the shifts are put back only once all parts are combined.
"""

from dataclasses import dataclass, replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.cholesky import anchor_of
from lmfit_r.solver.householder import householder_root
from lmfit_r.solver.least_squares import quick_root
from lmfit_r.solver.matrix import ALL, ModelMatrix, Strip, ones
from lmfit_r.solver.triangle import triangular_factor

_FAR = 100  # A column is shifted if it lies this many times its spread from zero.
_LOOKED_AT = 64  # The rows by which that is judged.
# A column that is aliased in one part may not be in the whole, so next to nothing may be dropped.
_TOL = 1e-11


@dataclass(frozen=True, eq=False)
class Part:
    """The triangle of some rows of `[X y]`, with an intercept in front if X has none."""

    root: Array
    shifts: Array
    anchors: list[tuple[Array, Array]]  # For each shift: its columns, and those that absorb it.
    padded: bool  # Whether that intercept was added.
    quick: bool  # Whether its accuracy was vouched for, so that it needs no refinement.

    def rebased(self, shifts: Array) -> Array:
        """The triangle under other shifts."""
        root = self.root.copy()
        for (columns, anchor), change in zip(self.anchors, self.shifts - shifts):
            if change:
                root[:, columns] += change * root[:, anchor]
        return root

    def whole(self) -> Array:
        """The triangle of the columns themselves."""
        root = self.rebased(np.zeros(len(self.shifts)))
        return triangular_factor(root[:, 1:]) if self.padded else root


def _shift(strip: Strip, rows: int, weights: Array | None) -> float:
    """A typical value of a strip's numbers if they are far from zero, and otherwise 0."""
    sample = slice(None, None, max(rows // _LOOKED_AT, 1))
    values = np.asarray(strip.product(sample))
    if weights is not None:
        values = values[weights[sample] > 0]
    if len(values) and abs(values[0]) > _FAR * np.ptp(values):
        return float(values[0])
    return 0.0


@np.errstate(all="ignore")
def part_of(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Part:
    """The triangle of one part's weighted rows."""
    padded = not matrix.leads_with_ones
    if padded:
        matrix = ones(matrix.rows).beside(matrix)
    strips = list(matrix.with_column(y).strips)
    shifts, anchors = [], []
    for place, strip in enumerate(strips):
        if strip.numbers and (anchor := anchor_of(strip, strips)):
            shifts.append(_shift(strip, matrix.rows, weights))
            anchors.append((strip.columns, anchor.columns))
            if shifts[-1]:
                shifted = np.asarray(strip.product(ALL)) - shifts[-1]
                strips[place] = replace(strip, numbers=(shifted,))
    matrix = ModelMatrix(matrix.rows, matrix.width, strips[:-1])
    y = strips[-1].numbers[0]
    quick = quick_root(matrix, y, weights, min(tol, _TOL))
    root = householder_root(matrix, y, weights) if quick is None else quick
    return Part(root, np.array(shifts), anchors, padded, quick is not None)


@np.errstate(all="ignore")
def combine_roots(parts: list[Part]) -> Part:
    """The triangle of the rows of all the parts."""
    root = triangular_factor(np.vstack([part.rebased(parts[0].shifts) for part in parts]))
    return replace(parts[0], root=root, quick=all(part.quick for part in parts))
