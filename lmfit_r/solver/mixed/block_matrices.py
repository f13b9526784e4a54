"""Stacks of small blocks, and matrices that are dense or sparse as their pattern suits.

scipy has no sparse Cholesky factor, and numpy is slow on stacks of tiny matrices.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import lapack

from lmfit_r.base.arrays import Array

# A numpy array or a scipy sparse array. The two share `@`, `*`, `+`, `.T` and `.sum`.
Matrix: TypeAlias = Any


def to_dense(matrix: Matrix) -> Array:
    """The matrix as a numpy array."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def accumulate(
    values: Array, rows: Array, columns: Array, shape: tuple[int, int], dense: bool
) -> Matrix:
    """The matrix of the sums of the values at each place. The three arrays are broadcast."""
    values, rows, columns = (x.ravel() for x in np.broadcast_arrays(values, rows, columns))
    if dense:
        return np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)
    from scipy import sparse  # It is slow to import, and small models never need it.

    return sparse.csr_array((values, (rows, columns)), shape=shape)


def elements_at(matrix: Matrix, rows: Array, columns: Array) -> Array:
    """The elements at some places, in the shape to which `rows` and `columns` broadcast."""
    rows, columns = np.broadcast_arrays(rows, columns)
    if not rows.size:
        return np.zeros(rows.shape)
    return np.asarray(matrix[rows.flatten(), columns.flatten()]).reshape(rows.shape)


def inner_product(left: Matrix, right: Matrix) -> float:
    """The sum of the products of corresponding elements, which is the trace of `left.T @ right`."""
    if not isinstance(left, np.ndarray):
        return float(left.multiply(right).sum())
    if not isinstance(right, np.ndarray):
        return float(right.multiply(left).sum())
    return float(np.einsum("ij,ij->", left, right))


def multiply_blocks(left: Array, right: Array) -> Array:
    """The product of two stacks of blocks, level by level."""
    return np.einsum("abm,bcm->acm", left, right)


def transpose_blocks(blocks: Array) -> Array:
    """Each block transposed."""
    return blocks.transpose(1, 0, 2)


def apply_blocks(blocks: Array, vectors: Matrix) -> Matrix:
    """A block-diagonal matrix times each row of `vectors`."""
    width, _, levels = blocks.shape
    if isinstance(vectors, np.ndarray):
        stacked = vectors.reshape(len(vectors), width, levels)
        return np.einsum("abm,cbm->cam", blocks, stacked).reshape(vectors.shape)
    places = np.arange(width * levels).reshape(width, levels)
    shape = (places.size, places.size)
    return vectors @ accumulate(blocks, places[None, :], places[:, None], shape, dense=False)


def invert_block_factors(blocks: Array) -> tuple[Array, float]:
    """The inverse of each block's lower Cholesky factor, and the log-determinant of them all."""
    width = len(blocks)
    remainder = blocks.copy()
    inverse = np.zeros_like(blocks)
    for row in range(width):
        inverse[row, row] = 1.0
    log_determinant = 0.0
    for row in range(width):
        pivot = remainder[row, row]
        log_determinant += np.log(pivot).sum()
        for below in range(row + 1, width):
            multiplier = remainder[below, row] / pivot
            remainder[below] -= multiplier * remainder[row]
            inverse[below] -= multiplier * inverse[row]
        inverse[row] /= np.sqrt(pivot)
    return inverse, float(log_determinant)


def invert_factor(matrix: Matrix, components: Sequence[Array]) -> tuple[Matrix, float]:
    """The inverse of a lower Cholesky factor, and the matrix's log-determinant.

    A sparse matrix falls into independent components, such as the classes of each school. Each
    array of `components` has a row of positions for every component of one size.
    """
    if isinstance(matrix, np.ndarray):
        factor, failed = lapack.dpotrf(matrix, lower=True)
        if failed:
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        log_determinant = 2 * np.log(factor.diagonal()).sum()
        return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0], float(log_determinant)

    log_determinant = 0.0
    pieces = []
    for positions in components:
        rows, columns = np.broadcast_arrays(positions[:, :, None], positions[:, None, :])
        factors = np.linalg.cholesky(elements_at(matrix, rows, columns))
        log_determinant += 2 * np.log(factors.diagonal(axis1=1, axis2=2)).sum()
        pieces.append((np.linalg.inv(factors).ravel(), rows.ravel(), columns.ravel()))
    values, rows, columns = (np.concatenate(part) for part in zip(*pieces))
    return accumulate(values, rows, columns, matrix.shape, dense=False), float(log_determinant)
