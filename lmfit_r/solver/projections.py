"""Projections on the terms of an error model, which may have thousands of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.solver.matrix import SMALL

_NO_LENGTH = 1e-11  # An eigenvalue of the cross-products of unit columns that counts as zero.


@dataclass(frozen=True, eq=False)
class GroupColumns:
    """A column for each group, which holds `values` (or ones) in its rows and 0 elsewhere."""

    codes: Array
    count: int
    values: Array | None = None

    def _entries(self) -> tuple[Array, int]:
        """Each row's entry once the columns have unit length, and how many have any length."""
        values = np.ones(len(self.codes)) if self.values is None else self.values
        lengths = np.sqrt(np.bincount(self.codes, values * values, self.count))
        return values / np.where(lengths, lengths, 1)[self.codes], int(np.count_nonzero(lengths))

    def project(self, columns: Array) -> tuple[Array, int]:
        """The projection of each column on these, and their rank."""
        entries, rank = self._entries()
        out = np.empty_like(columns)
        for place, column in enumerate(columns.T):
            sums = np.bincount(self.codes, entries * column, self.count)
            np.multiply(sums[self.codes], entries, out=out[:, place])
        return out, rank

    def dense(self) -> Array:
        """The columns, of unit length."""
        return (self.codes[:, None] == np.arange(self.count)) * self._entries()[0][:, None]

    def sparse(self) -> Any:
        """The same in scipy's compressed rows."""
        from scipy import sparse  # Slow to import, and needed only for crossed terms.

        rows = len(self.codes)
        parts = self._entries()[0], self.codes, np.arange(rows + 1)
        return sparse.csr_matrix(parts, (rows, self.count))

    def spans(self, other: "GroupColumns") -> bool:
        """Whether each of the other's columns is plainly a sum of these."""
        if self.values is not None or other.values is not None or self.count < other.count:
            return False
        parent = np.empty(self.count, other.codes.dtype)
        parent[self.codes] = other.codes
        return np.array_equal(parent[self.codes], other.codes)


def _inverse_root(gram: Any) -> Any:
    """A sparse W for which W W' is a generalised inverse of some sparse cross-products.

    They fall into blocks, usually one for each subject, which are inverted separately.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    block = connected_components(gram != 0, directed=False)[1]
    sizes = np.bincount(block)
    what = f"`Error()` crosses {sizes.max():,} groups with others"
    limits.check(int(sizes.max()), limits.COLUMNS, what)
    order = np.lexsort((block, sizes[block]))
    parts = []
    # The blocks of one size are stacked, so that one call decomposes them all.
    for size in np.unique(sizes):
        members = order[sizes[block[order]] == size].reshape(-1, size)
        nonzero = gram[members.ravel()][:, members.ravel()].tocoo()
        stack = np.zeros((len(members), size, size))
        stack[nonzero.row // size, nonzero.row % size, nonzero.col % size] = nonzero.data
        values, vectors = np.linalg.eigh(stack)
        which, place = np.nonzero(values > _NO_LENGTH)
        entries = vectors[which, :, place] / np.sqrt(values[which, place])[:, None]
        layout = entries.ravel(), members[which].ravel(), size * np.arange(len(which) + 1)
        parts.append(sparse.csc_matrix(layout, (gram.shape[0], len(which))))
    return sparse.hstack(parts, "csr")


def _remainder(first: GroupColumns, others: Sequence[GroupColumns]) -> tuple[Any, Any]:
    """The other columns, and an inverse root of their cross-products once `first` is taken out."""
    if len(first.codes) * (first.count + sum(groups.count for groups in others)) <= 5 * SMALL:
        rest = np.hstack([groups.dense() for groups in others])
        shared = first.dense().T @ rest
        values, vectors = np.linalg.eigh(rest.T @ rest - shared.T @ shared)
        kept = values > _NO_LENGTH
        return rest, vectors[:, kept] / np.sqrt(values[kept])
    from scipy import sparse

    columns = sparse.hstack([groups.sparse() for groups in others], "csr")
    shared = first.sparse().T @ columns
    return columns, _inverse_root((columns.T @ columns - shared.T @ shared).tocsr())


def _project(sets: Sequence[GroupColumns], columns: Array) -> tuple[Array, int]:
    """The projection on several sets together. Group means take out the largest."""
    first, *others = sorted(sets, key=lambda groups: -groups.count)
    fitted, rank = first.project(columns)
    if not others:
        return fitted, rank
    rest, root = _remainder(first, others)
    for _ in range(2):  # The second pass wins back the digits that cross-products lose.
        step = np.asfortranarray(rest @ (root @ (root.T @ (rest.T @ (columns - fitted)))))
        fitted += step - first.project(step)[0]
    return fitted, rank + root.shape[1]


def strata_parts(
    terms: Sequence[Sequence[GroupColumns]], columns: Array
) -> Iterator[tuple[Array, int]]:
    """The part of `columns` that each term adds, then what is left, with their dimensions."""
    sets: list[GroupColumns] = []
    remainder = np.asfortranarray(columns)
    rank_before = 0
    for term in terms:
        # Only sets that no other set spans are kept, so that nested terms need just group means.
        for new in term:
            if not any(old.spans(new) for old in sets):
                sets = [*(old for old in sets if not new.spans(old)), new]
        part, rank = _project(sets, remainder)
        yield part, rank - rank_before
        remainder = remainder - part
        rank_before = rank
    yield remainder, len(columns) - rank_before
