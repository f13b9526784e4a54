"""The one pass over the rows, after which no iteration of a linear mixed model reads them.

Within each level of the first factor, every column is split into its projection on that factor's
columns and a remainder. The remainders are untouched by the first factor's variances, so only
their cross-products are kept. Later steps then add positive parts instead of subtracting nearly
equal ones, and keep their digits when the groups differ far more than the rows within them.
"""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.block_matrices import Matrix, accumulate, to_dense
from lmfit_r.solver.mixed.random_structure import GroupingFactor, RandomStructure

_NEGLIGIBLE_SQUARE = 1e-20


@dataclass(frozen=True, eq=False)
class ReducedRest:
    """The columns of the other grouping factors, split in the same way."""

    between: Matrix  # (rest's effects, first factor's effects).
    within: Matrix  # The remainders' cross-products.
    with_data: Array  # Their products with the remainders of the data's columns.


@dataclass(frozen=True, eq=False)
class ReducedRows:
    """All that the likelihood needs of the weighted rows. The data's columns are `[X y]`."""

    structure: RandomStructure
    triangles: Array  # R, of the QR decomposition of each level's columns.
    between: Array  # Q' times the data's columns: (columns, first factor's effects).
    within: Array  # The cross-products of the data's remainders.
    rest: ReducedRest | None


def _remove_projection(column: Array, unit: Array, factor: GroupingFactor) -> Array:
    """Take a unit column's share out of `column` in each level, and return those shares."""
    shares = np.bincount(factor.codes, unit * column, factor.levels)
    column -= unit * shares.take(factor.codes)
    return shares


def _orthonormalise(columns: Array, factor: GroupingFactor) -> Array:
    """Make the columns orthonormal within each level, in place, and return the triangles."""
    triangles = np.zeros((factor.width, factor.width, factor.levels))
    for place, column in enumerate(columns):
        for earlier in range(place):
            triangles[earlier, place] = _remove_projection(column, columns[earlier], factor)
        squares = np.bincount(factor.codes, column * column, factor.levels)
        removed = (triangles[:place, place] ** 2).sum(axis=0)
        # A level with one row, say, has nothing left for a slope.
        present = squares > _NEGLIGIBLE_SQUARE * removed
        lengths = np.sqrt(np.where(present, squares, np.inf))
        triangles[place, place] = np.where(present, lengths, 0.0)
        column *= (1 / lengths).take(factor.codes)
    return triangles


def _reduce_rest(
    structure: RandomStructure, columns: Array, basis: Array, remainders: Array
) -> ReducedRest:
    size, positions = structure.rest_size, structure.rest_positions
    between = accumulate(
        columns[:, None] * basis,
        positions[:, None],
        structure.first_positions,
        (size, structure.first_size),
        structure.dense_coupling,
    )
    total = accumulate(
        columns[:, None] * columns,
        positions[:, None],
        positions,
        (size, size),
        structure.dense_rest,
    )
    explained = between @ between.T
    if structure.dense_rest:
        explained = to_dense(explained)
    with_data = [
        np.bincount(positions.ravel(), (columns * remainder).ravel(), size)
        for remainder in remainders
    ]
    return ReducedRest(between, total - explained, np.array(with_data))


def reduce_rows(structure: RandomStructure, columns: Array, weights: Array | None) -> ReducedRows:
    """Reduce the data's `columns`, which are shaped (columns, rows) and are overwritten."""
    first = structure.first
    root_weights = np.ones(1) if weights is None else np.sqrt(weights)
    basis = first.columns * root_weights
    triangles = _orthonormalise(basis, first)

    if weights is not None:
        columns *= root_weights
    between = np.array(
        [[_remove_projection(column, unit, first) for unit in basis] for column in columns]
    )
    rest = None
    if structure.rest:
        rest = _reduce_rest(structure, structure.rest_columns * root_weights, basis, columns)
    between = between.reshape(len(columns), -1)
    return ReducedRows(structure, triangles, between, columns @ columns.T, rest)
