"""Searches among the subsets of columns, on a triangle of `[X y]`.

The triangle has full rank, except in a forward search, for which it may be wider than it is tall.
Each gives candidates as rows of a mask. `best_of` scores them exactly, and picks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.progress import Progress, with_progress_bar
from lmfit_r.solver.triangle import column_norms, invert_upper, triangular_factor

_BATCH_ELEMENTS = 2**17


def _residual_squares(columns: Array) -> float:
    """What the other columns leave of the last. It is nothing if they are as many as the rows."""
    if columns.shape[1] > len(columns):
        return 0.0
    return triangular_factor(columns)[-1, -1] ** 2


def best_of(root: Array, members: Array, keep: int) -> tuple[Array, Array]:
    """The `keep` best candidates of each size, in order, with their exact sums of squares."""
    members = np.array(list({subset.tobytes(): subset for subset in members}.values()))
    with_response = np.c_[members, np.ones(len(members), bool)]
    subsets = with_progress_bar("scoring", with_response)
    sums = np.array([_residual_squares(root[:, subset]) for subset in subsets])
    chosen = _leaders(members.sum(axis=1), sums, keep)
    return members[chosen], sums[chosen]


def _leaders(sizes: Array, sums: Array, keep: int) -> Array:
    """The places of the `keep` smallest sums of squares of each size, in order of size."""
    order = np.lexsort((sums, sizes))
    first_of_its_size = np.searchsorted(sizes[order], sizes[order])
    return order[np.arange(len(order)) - first_of_its_size < keep]


def _prefixes(root: Array, columns: Array, width: int, largest: int) -> tuple[Array, Array]:
    """The subsets of the first column, the first two, and so on, with their sums of squares.

    When it keeps several subsets of each size, the leaps package counts these among its candidates.
    """
    count = min(largest, len(columns))
    members = np.zeros((count, width), bool)
    members[:, columns[:count]] = np.tri(count, dtype=bool)
    return members, np.cumsum(root[::-1, -1] ** 2)[::-1][1 : count + 1]


def forward(root: Array, largest: int, keep: int, least_lengths: Array) -> Array:
    """The best subsets that are met as the most useful column is added, again and again.

    A column is passed over once what is left of it is no longer than its `least_lengths`.
    """
    width = root.shape[1] - 1
    rest = root.copy()  # What the chosen columns leave of each column.
    chosen = np.zeros(width, bool)
    found = [np.zeros((0, width), bool)]
    if keep > 1:
        # A prefix counts only up to the first column that those before it already span.
        is_new = np.abs(root.diagonal()[:largest]) > least_lengths[:largest]
        independent = int(np.logical_and.accumulate(is_new).sum())
        found.append(_prefixes(root, np.arange(width), width, independent)[0])
    for _ in with_progress_bar("regsubsets", range(largest)):
        lengths = column_norms(rest[:, :-1])
        free = np.flatnonzero(~chosen & (lengths > least_lengths))
        if not len(free):
            break
        directions = rest[:, free] / lengths[free]
        order = np.argsort(-np.abs(rest[:, -1] @ directions), kind="stable")
        found.append(chosen | (free[order[:keep], None] == np.arange(width)))
        rest -= np.outer(directions[:, order[0]], directions[:, order[0]] @ rest)
        chosen[free[order[0]]] = True
    return np.concatenate(found)


def _eliminations(root: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Drop the least useful column, again and again.

    Before each drop, yield the columns left, their triangle, and the sum of squares without each.
    """
    columns = np.arange(root.shape[1] - 1)
    for _ in with_progress_bar("regsubsets", range(len(columns))):
        inverse = invert_upper(root[:-1, :-1])
        costs = (inverse @ root[:-1, -1]) ** 2 / np.einsum("ij,ij->i", inverse, inverse)
        yield columns, root, root[-1, -1] ** 2 + costs
        staying = np.arange(len(columns) + 1) != costs.argmin()
        columns = columns[staying[:-1]]
        root = triangular_factor(root[:, staying])


def backward(root: Array, largest: int, keep: int) -> Array:
    """The best subsets that are met as the least useful column is dropped, again and again."""
    width = root.shape[1] - 1
    if keep == 1:
        path = (columns for columns, _, _ in _eliminations(root) if len(columns) <= largest)
        return np.array([np.bincount(columns, minlength=width) > 0 for columns in path])
    members, sums = np.zeros((0, width), bool), np.zeros(0)
    for columns, triangle, _ in _eliminations(root):
        met = _prefixes(triangle, columns, width, largest)
        # The columns before the one just dropped have been met already.
        candidates = [*zip(*met), *zip(members, sums)]
        distinct = {subset.tobytes(): (subset, rss) for subset, rss in candidates}
        members, sums = map(np.array, zip(*distinct.values()))
        chosen = _leaders(members.sum(axis=1), sums, keep)
        members, sums = members[chosen], sums[chosen]
    return members


class _Branches(NamedTuple):
    """Branches of the search that each have the same number of columns still undecided.

    Both matrices have the response first. `inner` holds cross-products after the columns taken, so
    it scores adding one; `outer` is swept on the undecided too, so it scores dropping one. Taking a
    column pivots the one and trims the other, and leaving it out does the reverse.
    """

    inner: Array
    outer: Array
    undecided: Array
    taken: Array


def _eliminate_last(matrices: Array, pivots: Array) -> Array:
    """Matrices without their last row and column, after elimination by those, the `pivots`."""
    return matrices - pivots[:, :-1, None] * (pivots[:, None, :-1] / pivots[:, -1:, None])


def _changes(row: Array, diagonal: Array) -> Array:
    """How much each undecided column would move the sum of squares."""
    return row[:, 1:] ** 2 / np.abs(diagonal[:, 1:])


def _changes_after_pivot(matrices: Array) -> tuple[Array, Array]:
    """The sum of squares and its changes once the last column is pivoted on, without doing so."""
    pivots = matrices[:, -1, :-1]
    ratios = pivots / matrices[:, -1, -1:]
    row = matrices[:, 0, :-1] - ratios * pivots[:, :1]
    return row[:, :1], _changes(row, matrices.diagonal(0, 1, 2)[:, :-1] - ratios * pivots)


class _BranchAndBound:
    """Furnival and Wilson's branch and bound, with a batch of branches in each array operation."""

    def __init__(self, root: Array, largest: int, keep: int) -> None:
        root = root / column_norms(root)
        self.root = root
        self.width = len(root) - 1
        self.keep = keep
        self.inverse = invert_upper(root[:-1, :-1])
        # Cross-products can't rank closer than this, so all that are this near are kept.
        self.slack = 1e-15 * np.einsum("ij,ij->", self.inverse, self.inverse)
        # For each size, the sum of squares that a subset must beat. Backward elimination sets it.
        self.thresholds = np.where(np.arange(self.width + 2) <= largest, np.inf, -np.inf)
        for _, _, sums in _eliminations(root):
            self._tighten(len(sums) - 1, sums)
        self.sums = np.zeros(0)
        self.members = np.zeros((0, self.width), bool)

    def _tighten(self, size: int, sums: Array) -> None:
        """Lower a size's threshold, if enough of these subsets beat it."""
        if len(sums) >= self.keep:
            threshold = np.partition(sums, self.keep - 1)[self.keep - 1] + self.slack
            self.thresholds[size] = min(self.thresholds[size], threshold)

    def _record(self, sums: Array, taken: Array, sizes: Array, undecided: Array) -> None:
        """Keep the best among the subsets that add one undecided column to those taken."""
        nodes, places = np.nonzero(sums <= self.thresholds[sizes + 1, None])
        if not len(nodes):
            return
        members = taken[nodes]
        members[np.arange(len(nodes)), undecided[nodes, places]] = True
        members = np.r_[self.members, members]
        sums = np.r_[self.sums, sums[nodes, places]]
        counts = members.sum(axis=1)
        for size in set((sizes[nodes] + 1).tolist()):
            self._tighten(size, sums[counts == size])
        good = sums <= self.thresholds[counts]
        self.members, self.sums = members[good], sums[good]

    def _promising(self, least: Array, costs: Array, sizes: Array) -> Array:
        """The branches that could still hold a best subset of two more columns or over.

        Dropping d columns costs at least the d-th smallest of what they cost singly.
        """
        count = costs.shape[1]
        bounds = np.concatenate([least, least + np.sort(costs)[:, : count - 2]], axis=1)
        thresholds = self.thresholds[sizes[:, None] + np.arange(count, 1, -1)]
        return np.flatnonzero((bounds <= thresholds).any(axis=1))

    def _branch(self, nodes: _Branches) -> _Branches | None:
        """Decide each branch's most useful column both ways, and keep what is promising."""
        inner, outer, undecided, taken = nodes
        each = np.arange(len(inner))
        costs = _changes(outer[:, 0], outer.diagonal(0, 1, 2))
        best = costs.argmax(axis=1)
        column = undecided[each, best]

        # That column changes places with the last, where pivoting and trimming expect it.
        undecided[each, best] = undecided[:, -1]
        costs[each, best] = costs[:, -1]
        for view in (inner, inner.swapaxes(1, 2), outer, outer.swapaxes(1, 2)):
            view[each, best + 1], view[:, -1] = view[:, -1].copy(), view[each, best + 1]
        undecided = undecided[:, :-1]

        sizes = taken.sum(axis=1)
        with_column = taken.copy()
        with_column[each, column] = True
        rss, gains = _changes_after_pivot(inner)
        self._record(rss - gains, with_column, sizes + 1, undecided)
        if undecided.shape[1] < 2:
            return None
        taking = self._promising(outer[:, 0, :1], costs[:, :-1], sizes + 1)
        leaving = self._promising(*_changes_after_pivot(outer), sizes)
        return _Branches(
            np.concatenate(
                [
                    _eliminate_last(inner[taking, :-1, :-1], inner[taking, -1]),
                    inner[leaving, :-1, :-1],
                ]
            ),
            np.concatenate(
                [
                    outer[taking, :-1, :-1],
                    _eliminate_last(outer[leaving, :-1, :-1], outer[leaving, -1]),
                ]
            ),
            np.concatenate([undecided[taking], undecided[leaving]]),
            np.concatenate([with_column[taking], taken[leaving]]),
        )

    def _start(self) -> _Branches:
        """The branch in which every column is undecided."""
        first = np.roll(self.root, 1, axis=1)
        inner = first.T @ first
        outer = np.empty_like(first)
        outer[0, 0] = self.root[-1, -1] ** 2
        outer[1:, 1:] = -self.inverse @ self.inverse.T
        outer[0, 1:] = outer[1:, 0] = self.inverse @ self.root[:-1, -1]
        none = np.zeros((1, self.width), bool)
        nodes = _Branches(inner[None], outer[None], np.arange(self.width)[None], none)
        gains = _changes(inner[:1], inner.diagonal()[None])
        self._record(inner[0, 0] - gains, none, np.zeros(1, np.intp), nodes.undecided)
        return nodes

    def run(self) -> Array:
        """The best subsets. The search is depth first among batches, so that memory stays small."""
        waiting = [(self._start(), 1.0)]
        with Progress("regsubsets", 1) as progress:
            while waiting:
                nodes, share = waiting.pop()
                branches = self._branch(nodes)
                if branches is None or not len(branches.inner):
                    progress.advance(share)
                    continue
                step = max(_BATCH_ELEMENTS // branches.inner[0].size, 1)
                starts = range(0, len(branches.inner), step)
                for start in reversed(starts):
                    part = _Branches(*(field[start : start + step] for field in branches))
                    waiting.append((part, share / len(starts)))
        return self.members


@np.errstate(all="ignore")
def exhaustive(root: Array, largest: int, keep: int) -> Array:
    """Subsets among which are the `keep` best of each size up to `largest`."""
    return _BranchAndBound(root, largest, keep).run()
