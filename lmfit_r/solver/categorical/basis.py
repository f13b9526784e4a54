"""A model matrix made orthonormal, so that neither units nor collinearity slow Newton's method."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution, solve

_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Basis:
    """Uncorrelated columns with a weighted mean square of 1, which span those of a model matrix.

    If the matrix starts with an intercept, the first is constant and the others have mean zero.
    """

    columns: Array  # Each is a row of this array.
    to_coefficients: Array  # Turns their coefficients into those of the matrix's kept columns.
    solution: Solution  # The decomposition, which says which of the matrix's columns are kept.


def orthonormal_basis(matrix: ModelMatrix, weights: Array) -> Basis:
    """The basis of a matrix under some weights. Columns are aliased by the rule of `lm`."""
    size = matrix.rows * matrix.width
    limits.check(size, limits.CATEGORICAL_CELLS, f"the model matrix has {size:,} cells")
    root = root_of(matrix, np.zeros(matrix.rows), weights, _RANK_TOLERANCE)
    solution = solve(root, _RANK_TOLERANCE)
    to_coefficients = solution.inverse * np.sqrt(weights.sum())
    columns = np.empty((solution.rank, matrix.rows))
    for rows, block in matrix.products(solution.padded(to_coefficients, 0.0)):
        columns[:, rows] = block.T
    return Basis(columns, to_coefficients, solution)
