"""The one way in to least squares. The method is chosen here, never by the user."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.cholesky import cholesky_root
from lmfit_r.solver.householder import householder_root, refine_solution
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution, solve


def quick_root(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Array | None:
    """The triangle by way of cross-products, or None where that is no gain or is not safe."""
    if matrix.small or matrix.rows <= matrix.width:
        return None
    return cholesky_root(matrix, y, weights, tol)


@np.errstate(all="ignore")
def root_of(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Array:
    """An upper triangle with the cross-products of the weighted `[X y]`."""
    root = quick_root(matrix, y, weights, tol)
    return householder_root(matrix, y, weights) if root is None else root


@np.errstate(all="ignore")
def least_squares(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Solution:
    """The weighted fit of `y` on the matrix."""
    root = quick_root(matrix, y, weights, tol)
    solution = solve(householder_root(matrix, y, weights) if root is None else root, tol)
    if root is None and solution.is_sensitive:
        return refine_solution(solution, matrix, y, weights)
    return solution
