"""The layout of the random effects: their grouping factors and their parameters."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.block_matrices import Matrix, accumulate

# Up to these sizes, dense arithmetic is quicker than the bookkeeping of sparse matrices.
_DENSE_EFFECTS = 150
_DENSE_CELLS = 50_000
_DENSE_CELLS_PER_ROW = 12
_MOST_DENSE_CELLS = 20_000_000  # Several such matrices are held at once.


@dataclass(frozen=True, eq=False)
class RandomColumns:
    """One term, such as `(1 + x | g)`. Terms of the same factor share their array of codes."""

    codes: Array  # The level of each row, counting from 0.
    levels: int
    columns: Array  # (columns, rows).


@dataclass(frozen=True, eq=False)
class GroupingFactor:
    """All the terms of one factor. Its effects are ordered by column, and then by level."""

    codes: Array
    levels: int
    columns: Array  # (columns, rows), standardised.
    template: slice  # Its rows and columns in `Lambda` and `Sigma`.
    effects: slice  # Its place among all the random effects.

    @property
    def width(self) -> int:
        """The number of effects that each level has."""
        return len(self.columns)

    def by_level(self, vectors: Array) -> Array:
        """This factor's part of vectors over all the effects, shaped (..., columns, levels)."""
        return vectors[..., self.effects].reshape(*vectors.shape[:-1], self.width, self.levels)


def _standardise(columns: Array) -> tuple[Array, Array]:
    """Orthogonal columns of mean square one, and the `T` for which they are `T' columns`.

    A term's covariance is free, so this changes no fit. It makes the search for the optimum the
    same whatever the units and the origin of a slope's variable.
    """
    standardised = np.array(columns, dtype=float)
    transform = np.eye(len(columns))
    rows = columns.shape[1]
    for place, column in enumerate(standardised):
        original_size = np.sqrt(column @ column / rows)
        for earlier in range(place):
            overlap = standardised[earlier] @ column / rows
            column -= overlap * standardised[earlier]
            transform[:, place] -= overlap * transform[:, earlier]
        size = np.sqrt(column @ column / rows)
        if size > 1e-10 * original_size:
            column /= size
            transform[:, place] /= size
        else:
            # The column repeats earlier ones, so it is given no variance of its own.
            column[:] = 0.0
            transform[:, place] = 0.0
    return standardised, transform


class RandomStructure:
    """The random-effects terms, arranged for a blocked Cholesky factor.

    `Lambda` and `Sigma` are held as templates: small block-diagonal matrices, with a block for
    each term, which every level repeats.
    """

    def __init__(self, terms: Sequence[RandomColumns]) -> None:
        self.width = sum(len(term.columns) for term in terms)
        self.transform = np.zeros((self.width, self.width))
        self.term_places = [slice(0)] * len(terms)
        self.factors: list[GroupingFactor] = []
        for members in self._terms_by_factor(terms):
            self._add_factor({number: terms[number] for number in members})
        self.first, *self.rest = self.factors
        self.size = self.factors[-1].effects.stop
        self.first_size = self.first.effects.stop
        self.rest_size = self.size - self.first_size

        # The parameters are each term's lower triangle, column by column.
        places = [
            (row, column)
            for term in self.term_places
            for column in range(term.start, term.stop)
            for row in range(column, term.stop)
        ]
        limits.check(len(places), limits.VARIANCE_PARAMETERS, "too many variances and correlations")
        self.parameter_rows, self.parameter_columns = np.array(places).T
        self.components: list[Array] = []
        if self.rest:
            self._choose_storage()

    @staticmethod
    def _terms_by_factor(terms: Sequence[RandomColumns]) -> list[list[int]]:
        """The numbers of each factor's terms. The factor with the most effects comes first."""
        members: dict[int, list[int]] = {}
        for number, term in enumerate(terms):
            members.setdefault(id(term.codes), []).append(number)

        def count_effects(numbers: list[int]) -> int:
            return sum(terms[number].levels * len(terms[number].columns) for number in numbers)

        return sorted(members.values(), key=count_effects, reverse=True)

    def _add_factor(self, terms: dict[int, RandomColumns]) -> None:
        first_column = self.factors[-1].template.stop if self.factors else 0
        first_effect = self.factors[-1].effects.stop if self.factors else 0
        blocks, end = [], first_column
        for number, term in terms.items():
            place = slice(end, end + len(term.columns))
            standardised, self.transform[place, place] = _standardise(term.columns)
            blocks.append(standardised)
            self.term_places[number] = place
            end = place.stop
        columns = np.concatenate(blocks)
        effects = slice(first_effect, first_effect + len(columns) * term.levels)
        codes = term.codes.astype(np.intp, copy=False)
        self.factors.append(
            GroupingFactor(codes, term.levels, columns, slice(first_column, end), effects)
        )

    def _choose_storage(self) -> None:
        """Decide which matrices are dense, and refuse a model that would not fit in memory."""
        cells = self.first_size * self.rest_size
        filled = self.rest_positions.size * self.first.width
        worth_filling = min(_DENSE_CELLS_PER_ROW * filled, _MOST_DENSE_CELLS)
        self.dense_coupling = cells <= max(_DENSE_CELLS, worth_filling)
        self.dense_rest = self.rest_size <= _DENSE_EFFECTS
        if self.dense_rest:
            return
        self.components = self._find_components()
        rest_cells = sum(len(group) * group.shape[1] ** 2 for group in self.components)
        limits.check(
            int(np.sqrt(rest_cells)),
            limits.CROSSED_EFFECTS,
            f"{int(np.sqrt(rest_cells)):,} random effects are crossed with those of the largest "
            "grouping factor, which is too many to hold in memory",
            "Drop a random slope or a factor, or fit the parts of the data separately",
        )
        self.dense_rest = rest_cells > self.rest_size**2 / 20
        if not self.dense_rest:
            self.dense_coupling = False

    def _find_components(self) -> list[Array]:
        """The sets of the rest's effects that share no level of any factor, grouped by size."""
        from scipy.sparse.csgraph import connected_components

        nodes = self.rest_size + self.first.levels
        first_nodes = self.rest_size + self.first.codes
        links = accumulate(np.ones(1), self.rest_positions, first_nodes, (nodes, nodes), False)
        labels = connected_components(links, directed=False)[1][: self.rest_size]
        sizes = np.bincount(labels)[labels]
        order = np.lexsort((labels, sizes))
        return [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]

    @cached_property
    def first_positions(self) -> Array:
        """For each of the first factor's columns and each row, the effect that it multiplies."""
        return self._positions(self.first)

    @cached_property
    def rest_positions(self) -> Array:
        """The same for the rest, counting from the first of its effects."""
        return np.concatenate([self._positions(factor) for factor in self.rest]) - self.first_size

    @cached_property
    def rest_columns(self) -> Array:
        """The columns of all the other factors."""
        return np.concatenate([factor.columns for factor in self.rest])

    @staticmethod
    def _positions(factor: GroupingFactor) -> Array:
        starts = factor.effects.start + factor.levels * np.arange(factor.width)
        return starts[:, None] + factor.codes

    def block_places(self, factor: GroupingFactor) -> tuple[Array, Array]:
        """The rows and columns of one factor's diagonal blocks, in a matrix over the rest."""
        places = factor.by_level(np.arange(self.size) - self.first_size)
        rows, columns = np.broadcast_arrays(places[:, None], places[None, :])
        return rows, columns

    @cached_property
    def _rest_pattern(self) -> Array:
        """For each element of the rest's blocks: its row and column, and those in the template."""
        parts = []
        for factor in self.rest:
            rows, columns = self.block_places(factor)
            in_template = factor.template.start + np.indices(rows.shape)[:2]
            parts.append(np.array([rows, columns, *in_template]).reshape(4, -1))
        return np.concatenate(parts, axis=1)

    def expand_over_rest(self, template: Array) -> Matrix:
        """The matrix over the rest's effects that repeats a template for every level."""
        rows, columns, template_rows, template_columns = self._rest_pattern
        values = template[template_rows, template_columns]
        used = values != 0
        shape = (self.rest_size, self.rest_size)
        dense = self.rest_size <= _DENSE_EFFECTS
        return accumulate(values[used], rows[used], columns[used], shape, dense)

    @property
    def parameter_count(self) -> int:
        """The number of variances and covariances."""
        return len(self.parameter_rows)

    @cached_property
    def unit_changes(self) -> Array:
        """For each variance or covariance, the derivative of the template of `Sigma` by it."""
        changes = np.zeros((self.parameter_count, self.width, self.width))
        numbers = np.arange(self.parameter_count)
        changes[numbers, self.parameter_rows, self.parameter_columns] = 1.0
        changes[numbers, self.parameter_columns, self.parameter_rows] = 1.0
        return changes

    def triangle(self, theta: Array) -> Array:
        """The template of `Lambda`."""
        template = np.zeros((self.width, self.width))
        template[self.parameter_rows, self.parameter_columns] = theta
        return template

    def parameters_of(self, template: Array) -> Array:
        """The elements of a template at the places of the parameters."""
        return template[self.parameter_rows, self.parameter_columns]

    def theta_jacobian(self, triangle: Array) -> Array:
        """The derivatives of the variances and covariances (rows) by `theta` (columns)."""
        rows, columns = self.parameter_rows, self.parameter_columns
        through_row = (rows[:, None] == rows) * triangle[columns[:, None], columns]
        through_column = (columns[:, None] == rows) * triangle[rows[:, None], columns]
        return through_row + through_column

    def theta_hessian(self, triangle: Array, gradient: Array, hessian: Array) -> Array:
        """A Hessian by `theta`, from a gradient by `Sigma` and a Hessian by its elements."""
        rows, columns = self.parameter_rows, self.parameter_columns
        jacobian = self.theta_jacobian(triangle)
        bending = 2 * gradient[rows[:, None], rows] * (columns[:, None] == columns)
        return jacobian.T @ hessian @ jacobian + bending

    def apply_template(self, template: Array, vectors: Array) -> Array:
        """Vectors over all the effects, times the matrix that repeats a template."""
        parts = []
        for factor in self.factors:
            product = template[factor.template, factor.template] @ factor.by_level(vectors)
            parts.append(product.reshape(*vectors.shape[:-1], factor.width * factor.levels))
        return np.concatenate(parts, axis=-1)

    def sum_outer_products(self, left: Array, right: Array) -> Array:
        """The template that sums, over the levels and the rows of both, each level's `l r'`."""
        total = np.zeros((self.width, self.width))
        for factor in self.factors:
            products = np.einsum("cam,cbm->ab", factor.by_level(left), factor.by_level(right))
            total[factor.template, factor.template] = products
        return total

    def times(self, effects: Array) -> Array:
        """`Z @ effects`."""
        total = np.zeros(len(self.first.codes))
        for factor in self.factors:
            for column, by_level in zip(factor.columns, factor.by_level(effects)):
                total += column * by_level.take(factor.codes)
        return total

    def for_rows(self, terms: Sequence[RandomColumns]) -> "RandomStructure":
        """The same effects at other rows, for prediction."""
        factors = []
        for factor in self.factors:
            parts = []
            for term, place in zip(terms, self.term_places):
                if factor.template.start <= place.start < factor.template.stop:
                    parts.append(self.transform[place, place].T @ term.columns)
                    codes = term.codes
            factors.append(replace(factor, codes=codes, columns=np.concatenate(parts)))
        other = copy.copy(self)
        other.factors = factors
        other.first, *other.rest = factors
        for cached in ("first_positions", "rest_positions", "rest_columns"):
            vars(other).pop(cached, None)
        return other

    def factor_of(self, term: int) -> tuple[GroupingFactor, slice]:
        """A term's grouping factor, and the term's columns among that factor's."""
        place = self.term_places[term]
        factor = next(factor for factor in self.factors if place.start < factor.template.stop)
        offset = factor.template.start
        return factor, slice(place.start - offset, place.stop - offset)

    def term_effects(self, effects: Array, term: int) -> Array:
        """One term's effects in the units of the data, shaped (columns, levels)."""
        factor, columns = self.factor_of(term)
        place = self.term_places[term]
        return self.transform[place, place] @ factor.by_level(effects)[columns]

    def term_roots(self, theta: Array) -> list[Array]:
        """For each term, an `F` such that `F F'` is its `Sigma` in the units of the data."""
        root = self.transform @ self.triangle(theta)
        return [root[place, place] for place in self.term_places]

    def theta_of(self, roots: Sequence[Array]) -> Array:
        """The `theta` that gives each term the `Sigma` of these roots: `term_roots` undone."""
        triangle = np.zeros((self.width, self.width))
        for root, place in zip(roots, self.term_places):
            standardised = np.linalg.pinv(self.transform[place, place]) @ root
            triangle[place, place] = np.linalg.qr(standardised.T)[1].T
        return self.parameters_of(triangle)
