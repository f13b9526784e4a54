"""The blocked Cholesky factor at one value of the variances, and the products with `V^-1`.

The first factor is eliminated level by level. With `W` the inverse of its share of `V`, that leaves

    first = Z1' W Z1 (block-diagonal),    coupling = Z2' W Z1,    rest = Z2' W Z2.

Eliminating the rest then gives `V^-1 = W - W Z2 K Z2' W`, where `K` is the covariance of the rest's
effects given the data. The matrix `Z' V^-1 Z` is called the precision. It is large and dense, so
only its products and traces are ever formed.
"""

from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.block_matrices import (
    Matrix,
    apply_blocks,
    elements_at,
    inner_product,
    invert_block_factors,
    invert_factor,
    multiply_blocks,
    to_dense,
    transpose_blocks,
)
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.solver.mixed.reduction import ReducedRest, ReducedRows

_CELLS_AT_ONCE = 2_000_000


class Factorisation:
    """`V` factorised, for the template `triangle` of `Lambda`.

    Attributes:
        log_determinant: That of `V`.
        data_products: `[X y]' V^-1 [X y]`.
    """

    def __init__(self, rows: ReducedRows, triangle: Array) -> None:
        self.structure = structure = rows.structure
        self.triangle = triangle
        self.covariance = triangle @ triangle.T

        place = structure.first.template
        spread = np.einsum("abm,bc->acm", rows.triangles, triangle[place, place])
        level_variances = multiply_blocks(spread, transpose_blocks(spread))
        level_variances += np.eye(structure.first.width)[:, :, None]
        whitening, self.log_determinant = invert_block_factors(level_variances)
        self._whitened_first = transpose_blocks(multiply_blocks(whitening, rows.triangles))
        self._whitened_data = apply_blocks(whitening, rows.between)
        self.data_products = rows.within + self._whitened_data @ self._whitened_data.T
        if rows.rest is not None:
            self._eliminate_rest(rows.rest, whitening)

    def _eliminate_rest(self, rest: ReducedRest, whitening: Array) -> None:
        structure = self.structure
        self._whitened_rest = apply_blocks(whitening, rest.between)
        self.rest = rest.within + self._rest_product(self._whitened_rest, self._whitened_rest)
        self._data_with_rest = rest.with_data + self._whitened_data @ self._whitened_rest.T

        rest_triangle = structure.expand_over_rest(self.triangle)
        identity = structure.expand_over_rest(np.eye(structure.width))
        penalised = self._as_rest(rest_triangle.T @ self.rest @ rest_triangle + identity)
        inverse_factor, log_determinant = invert_factor(penalised, structure.components)
        self._rest_root = inverse_factor @ rest_triangle.T
        self.log_determinant += log_determinant
        explained = self._data_with_rest @ self._rest_root.T
        self.data_products -= explained @ explained.T

    def _as_rest(self, matrix: Matrix) -> Matrix:
        """A square matrix over the rest's effects, in the storage that was chosen for those."""
        return to_dense(matrix) if self.structure.dense_rest else matrix

    def _rest_product(self, left: Matrix, right: Matrix) -> Matrix:
        return self._as_rest(left @ right.T)

    @cached_property
    def first(self) -> Array:
        """The blocks of `Z1' W Z1`."""
        return multiply_blocks(self._whitened_first, transpose_blocks(self._whitened_first))

    @cached_property
    def coupling(self) -> Matrix:
        """`Z2' W Z1`."""
        return apply_blocks(self._whitened_first, self._whitened_rest)

    @cached_property
    def rest_covariance(self) -> Matrix:
        """`K`."""
        return self._rest_root.T @ self._rest_root

    def _adjust_for_rest(self, with_first: Array, with_rest: Array) -> Array:
        """Turn the two parts of `Z' W v` into `Z' V^-1 v`, for a stack of vectors."""
        effects = with_rest @ self._rest_root.T @ self._rest_root
        parts = [with_first - effects @ self.coupling, with_rest - effects @ self.rest]
        return np.concatenate(parts, axis=1)

    @cached_property
    def data_scores(self) -> Array:
        """`Z' V^-1` times each of the data's columns."""
        with_first = apply_blocks(self._whitened_first, self._whitened_data)
        if not self.structure.rest:
            return with_first
        return self._adjust_for_rest(with_first, self._data_with_rest)

    def apply_precision(self, vectors: Array) -> Array:
        """`Z' V^-1 Z` times each of some vectors over the effects."""
        if not self.structure.rest:
            return apply_blocks(self.first, vectors)
        of_first, of_rest = np.split(vectors, [self.structure.first_size], axis=1)
        with_first = apply_blocks(self.first, of_first) + of_rest @ self.coupling
        with_rest = of_first @ self.coupling.T + of_rest @ self.rest
        return self._adjust_for_rest(with_first, with_rest)

    @cached_property
    def _first_parameters(self) -> list[int]:
        """The numbers of the parameters that belong to the first factor."""
        return np.flatnonzero(self.structure.parameter_rows < self.structure.first.width).tolist()

    @cached_property
    def _column_couplings(self) -> list[Matrix]:
        """The coupling, cut into a piece for each column of the first factor."""
        first = self.structure.first
        starts = range(0, self.structure.first_size, first.levels)
        return [self.coupling[:, start : start + first.levels] for start in starts]

    @cached_property
    def _coupled_changes(self) -> dict[int, Matrix]:
        """`coupling E coupling'`, for the unit change `E` of each of the first's parameters."""
        structure, pieces = self.structure, self._column_couplings
        products = {}
        for number in self._first_parameters:
            row, column = structure.parameter_rows[number], structure.parameter_columns[number]
            product = self._rest_product(pieces[row], pieces[column])
            products[number] = product if row == column else product + product.T
        return products

    @cached_property
    def _rest_precision(self) -> Matrix:
        """The rest's part of the precision."""
        explained = self._rest_root @ self.rest
        return self.rest - explained.T @ explained

    @cached_property
    def log_determinant_gradient(self) -> Array:
        """The derivative of `log |V|` by `Sigma`: the precision's diagonal blocks, summed."""
        structure = self.structure
        gradient = np.zeros((structure.width, structure.width))
        place = structure.first.template
        gradient[place, place] = self.first.sum(axis=2)
        if not structure.rest:
            return gradient
        for number, product in self._coupled_changes.items():
            change = structure.unit_changes[number]
            gradient -= change * inner_product(self.rest_covariance, product) / change.sum()
        for factor in structure.rest:
            blocks = elements_at(self._rest_precision, *structure.block_places(factor))
            gradient[factor.template, factor.template] = blocks.sum(axis=2)
        return gradient

    @cached_property
    def precision_traces(self) -> Array:
        """`tr(N E_i N E_j)` for the precision `N` and each pair of unit changes in `Sigma`.

        This is minus the Hessian of `log |V|` by the variances and covariances.
        """
        structure = self.structure
        place = structure.first.template
        changes = structure.unit_changes[:, place, place]
        flat = self.first.reshape(-1, structure.first.levels)
        moments = (flat @ flat.T).reshape((structure.first.width,) * 4)
        traces = np.einsum("iad,jda->ij", np.einsum("abcd,ibc->iad", moments, changes), changes)
        if structure.rest:
            traces += self._traces_through_rest(changes)
        return traces

    def _traces_through_rest(self, first_changes: Array) -> Array:
        structure, covariance = self.structure, self.rest_covariance
        # The precision between the two parts is `(I - K rest)' coupling`.
        identity = structure.expand_over_rest(np.eye(structure.width))
        passage = self._as_rest(identity - covariance @ self.rest)
        coupled = self._coupled_changes
        weighted = {number: covariance @ product for number, product in coupled.items()}
        rest_changes = {
            number: structure.expand_over_rest(change)
            for number, change in enumerate(structure.unit_changes)
            if number not in coupled
        }

        traces = np.zeros((structure.parameter_count, structure.parameter_count))
        for i, j in combinations_with_replacement(coupled, 2):
            blocks = np.einsum("ab,bcm,cd->adm", first_changes[i], self.first, first_changes[j])
            mixed = self._rest_product(apply_blocks(blocks, self.coupling), self.coupling)
            direct = inner_product(weighted[i], weighted[j].T)
            traces[i, j] = traces[j, i] = direct - 2 * inner_product(covariance, mixed)
        for j, change in rest_changes.items():
            passed = passage @ change @ passage.T
            for i, product in coupled.items():
                traces[i, j] = traces[j, i] = inner_product(passed, product)
        changed = {i: self._rest_precision @ change for i, change in rest_changes.items()}
        for i, j in combinations_with_replacement(changed, 2):
            traces[i, j] = traces[j, i] = inner_product(changed[i], changed[j].T)
        return traces

    def _first_level_covariances(self) -> Array:
        """The covariance of each level's effects in the first factor, were the rest known."""
        place = self.structure.first.template
        covariance = self.covariance[place, place]
        explained = np.einsum("ab,bcm,cd->adm", covariance, self.first, covariance)
        return covariance[:, :, None] - explained

    def _spill_from_rest(self, at: RandomStructure | None) -> tuple[Array, Array]:
        """What doubt about the rest's effects adds to doubt about the first factor's.

        Returns the blocks to add to each level's covariance and, for any rows `at`, each row's
        covariance between its two parts of `Z b`. The levels go in batches to bound the memory.
        """
        structure, first = self.structure, self.structure.first
        covariance = self.covariance[first.template, first.template]
        repeated = np.broadcast_to(covariance[:, :, None], self.first.shape)
        pull = apply_blocks(repeated, self.coupling).T
        batch = first.levels
        if structure.dense_rest:
            batch = max(_CELLS_AT_ONCE // structure.rest_size, 1)
        if not isinstance(pull, np.ndarray):
            pull = pull.tocsr()

        blocks = np.empty(self.first.shape)
        cross = np.zeros(0 if at is None else len(at.first.codes))
        for start in range(0, first.levels, batch):
            stop = min(start + batch, first.levels)
            offsets = first.levels * np.arange(first.width)
            pieces = [pull[offset + start : offset + stop] for offset in offsets]
            for column, piece in enumerate(pieces):
                spilt = piece @ self.rest_covariance
                for other, other_piece in enumerate(pieces):
                    totals = (other_piece * spilt).sum(axis=1)
                    blocks[column, other, start:stop] = np.asarray(totals).ravel()
                if at is not None:
                    rows = np.flatnonzero((at.first.codes >= start) & (at.first.codes < stop))
                    places = (at.first.codes[rows] - start, at.rest_positions[:, rows])
                    at_rows = elements_at(spilt, *places) * at.rest_columns[:, rows]
                    cross[rows] -= at.first.columns[column, rows] * at_rows.sum(axis=0)
        return blocks, cross

    def conditional_covariances(self) -> list[Array]:
        """For each factor, the covariance of each level's effects given the data and `beta`."""
        structure = self.structure
        of_first = self._first_level_covariances()
        if structure.rest:
            of_first += self._spill_from_rest(None)[0]
        of_rest = [
            elements_at(self.rest_covariance, *structure.block_places(factor))
            for factor in structure.rest
        ]
        return [of_first, *of_rest]

    def row_variances(self, structure: RandomStructure) -> Array:
        """The variance of `Z b` given the data and `beta`, in the fitted rows or in others."""
        first = structure.first
        blocks = self._first_level_covariances()
        variances = np.zeros(len(first.codes))
        if structure.rest:
            spilt, cross = self._spill_from_rest(structure)
            blocks += spilt
            positions, columns = structure.rest_positions, structure.rest_columns
            among_rest = elements_at(self.rest_covariance, positions[:, None], positions)
            variances += 2 * cross + np.einsum("an,abn,bn->n", columns, among_rest, columns)
        by_row = blocks.take(first.codes, axis=2)
        return variances + np.einsum("an,abn,bn->n", first.columns, by_row, first.columns)
