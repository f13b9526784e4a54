"""The exact p-value of an r by c table, by the network of Mehta and Patel (1983).

Tables are built a column at a time. A node is what is left of the row totals, in order; a path to
it has a log probability. Bounds on what can follow a node settle most paths early: every table
that they lead to is no likelier than the observed one, or none is. scipy has only Monte Carlo.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array

_SAME = 1e-7  # Log probabilities this close to the observed one count as equal to it.
_GRID = 2**40  # A path's key is its node, then its log probability on a grid of this size.
_SAMPLE = 16
_BATCH = 200_000
_FEW_TABLES = 40_000  # Up to here it is quicker to try them all than to rule some out.
_CURE = "Use `simulate_p_value=True`, or allow up to ten times more with `workspace=2e6`."


def _spread(counts: Array) -> tuple[Array, Array]:
    """For runs of these lengths: each element's run, and its place in that run."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) - (counts.cumsum() - counts).take(runs)


def _running_sums(values: Array, groups: Array) -> Array:
    """Cumulative sums within each group. Differences of one long sum would lose the tiny ones."""
    sums, step = values.copy(), 1
    while (joined := groups[step:] == groups[:-step]).any():
        sums[step:] += sums[:-step] * joined
        step *= 2
    return sums


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and each row's place among them. `np.unique(axis=0)` is far slower."""
    keys, span = np.zeros(len(rows), dtype=np.int64), 1
    for column in rows.T[:-1]:  # The rows have one sum, so the last column adds nothing.
        size = int(column.max(initial=0)) + 1
        if span * size >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1].astype(np.int64)
            span = len(rows)
        keys, span = keys * size + column, span * size
    distinct, places = np.unique(keys, return_inverse=True)
    members = np.empty(len(distinct), dtype=np.intp)
    members[places] = np.arange(len(rows))
    return rows[members], places


def _places_among_equals(nodes: Array) -> Array:
    """1 for a row total unlike the one before it, 2 for the next that is the same, and so on."""
    places = np.ones_like(nodes)
    for row in range(1, nodes.shape[1]):
        places[:, row] += places[:, row - 1] * (nodes[:, row] == nodes[:, row - 1])
    return places


class _Edges(NamedTuple):
    """Ways to fill a column."""

    source: Array  # The node that each starts from.
    left: list[Array]  # The row totals after it.
    logs: Array
    orders: Array | float  # How many ways it stands for.


@dataclass
class _Paths:
    """Unsettled paths in order of key, with the total probability of those that were merged."""

    nodes: Array
    node: Array
    keys: Array
    logs: Array
    masses: Array


class _Network:
    def __init__(self, table: Array, effort: float) -> None:
        self.rows, self.columns = np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))
        self.factorials = special.gammaln(np.arange(1.0, table.sum() + 2))  # Their logs.
        observed = self._margins(self.rows[None], self.columns)[0] - self.factorials[table].sum()
        self.threshold = observed + _SAME
        self.effort, self.work = effort, 0.0

    def _check(self, work: float) -> None:
        what = "this table needs too many steps for an exact test"
        limits.check(self.work + work, int(limits.FISHER_STEPS * self.effort), what, _CURE)

    def _margins(self, nodes: Array, columns: Array) -> Array:
        """A table's log probability is this, less the log factorials of its cells."""
        own = self.factorials
        return own[nodes].sum(axis=1) + (own[columns].sum() - own[columns.sum()])

    def _bounds(self, nodes: Array, columns: Array) -> tuple[Array, Array]:
        """Below and above the log probability of any table with these margins."""
        own, cells = self.factorials, nodes[:, :, None]
        # The least likely table is no more uneven than if each column, or each row, could fill
        # its largest cells first, whatever the others take.
        larger = (columns.sum() - nodes.cumsum(axis=1))[:, :, None]
        by_column = own[np.minimum(np.maximum(columns - larger, 0), cells)].sum(axis=(1, 2))
        larger = columns.sum() - columns.cumsum()
        by_row = own[np.minimum(np.maximum(cells - larger, 0), columns)].sum(axis=(1, 2))
        # The likeliest is bounded by Lagrange's method, with the expected counts as multipliers.
        expected = cells * (columns / columns.sum())
        modes = expected.astype(np.intp)
        least = (own[modes] + special.xlogy(expected - modes, expected)).sum(axis=(1, 2))
        margins = self._margins(nodes, columns)
        return margins - np.minimum(by_column, by_row), np.minimum(margins - least, 0)

    def _edges(self, nodes: Array, column: int, keep: bool) -> _Edges:
        """Each way to fill a column. Of rows with equal totals, only one order is tried."""
        own, total, count = self.factorials, int(nodes[0].sum()), nodes.shape[1]
        later = total - nodes.cumsum(axis=1)
        logs = own[nodes].sum(axis=1) + (own[column] + own[total - column] - own[total])
        source, wanted = np.arange(len(nodes)), np.full(len(nodes), column)
        alike = _places_among_equals(nodes) if count > 3 else None  # Fewer rows don't repay it.
        cell, streak, orders = wanted, np.ones(len(nodes)), np.ones(len(nodes))
        left: list[Array] = []
        for row in range(count - (alike is None)):
            held = nodes[:, row].take(source)
            least = np.maximum(wanted - later[:, row].take(source), 0)
            most = np.minimum(held, wanted)
            if alike is not None:
                place = alike[:, row].take(source)
                before = np.where(place > 1, cell, column + 1)
                most = np.maximum(np.minimum(most, before), least - 1)
            choices = most - least + 1
            self._check(int(choices.sum()) * count * 2)
            way, extra = _spread(choices)
            cell = least.take(way) + extra
            rest = held.take(way) - cell
            source, wanted = source.take(way), wanted.take(way) - cell
            logs = logs.take(way) - own.take(cell) - own.take(rest)
            left = [*(earlier.take(way) for earlier in left), rest] if keep else []
            if alike is not None:
                streak = np.where(cell == before.take(way), streak.take(way) + 1, 1)
                orders = (orders * place).take(way) / streak
        if alike is not None:
            return _Edges(source, left, logs, orders)
        rest = nodes[:, -1].take(source) - wanted
        return _Edges(source, [*left, rest], logs - own.take(wanted) - own.take(rest), 1.0)

    def _keys(self, node: Array, logs: Array) -> Array:
        """Unsettled paths have log probabilities between the threshold and 0."""
        share = (logs - (self.threshold - 1)) / (abs(self.threshold) + 2)
        on_grid = (np.minimum(np.maximum(share, 0), 1) * _GRID).astype(np.int64)
        return node.astype(np.int64, copy=False) * (2 * _GRID) + on_grid

    def _merged(self, totals: Array, node: Array, logs: Array, masses: Array) -> _Paths:
        """Paths as one where they have the same row totals left and the same probability."""
        nodes, places = _distinct(totals)
        node = places.take(node)
        keys, first, same = np.unique(self._keys(node, logs), True, True)
        return _Paths(nodes, node.take(first), keys, logs.take(first), np.bincount(same, masses))

    def _batches(self, nodes: Array, column: int, cost: float) -> list[slice]:
        """Runs of nodes whose edges fit the cache. A sample tells early if they are too many."""
        size = len(nodes)
        if size * float(column + 1) ** (nodes.shape[1] - 1) > _BATCH and size > _SAMPLE:
            sample = nodes[:: size // _SAMPLE]
            each = len(self._edges(sample, column, keep=False).source) / len(sample)
            self._check(each * size * cost)
            size = int(_BATCH / each) + 1
        return [slice(start, start + size) for start in range(0, len(nodes), size)]

    def _step(self, paths: _Paths, place: int) -> tuple[float, _Paths | None]:
        """Fill one column: the probability that this settles as extreme, and the paths left."""
        column, columns = int(self.columns[place]), self.columns[place + 1 :]
        last = len(columns) == 1
        cost = 1 if last else 1 + len(self.rows)
        sums = np.append(_running_sums(paths.masses, paths.node), 0.0)
        starts = paths.node.searchsorted(np.arange(len(paths.nodes)))
        settled, parts, seen = 0.0, [], 0
        for batch in self._batches(paths.nodes, column, cost):
            source, left, logs, orders = self._edges(paths.nodes[batch], column, keep=not last)
            source += batch.start
            self.work += len(source) * cost
            room = most = self.threshold - logs
            if not last:
                children, child = _distinct(np.sort(np.column_stack(left), axis=1))
                lowest, highest = self._bounds(children, columns)
                self.work += children.size * len(columns) / 2
                room, most = room - highest.take(child), room - lowest.take(child)
            ends = paths.keys.searchsorted(self._keys(source, room), "right")
            chances = np.exp(logs) * orders
            settled += float(sums.take(np.where(ends > starts.take(source), ends, 0) - 1) @ chances)
            if not last:
                counts = paths.keys.searchsorted(self._keys(source, most), "right") - ends
                counts = np.maximum(counts, 0)
                self.work += 5 * int(counts.sum())
                self._check(0)
                edge, offset = _spread(counts)
                path = ends.take(edge) + offset
                masses = paths.masses.take(path) * chances.take(edge)
                longer = paths.logs.take(path) + logs.take(edge)
                parts.append((children, child.take(edge) + seen, longer, masses))
                seen += len(children)
        if last or not any(len(part[1]) for part in parts):
            return settled, None
        totals, node, logs, masses = map(np.concatenate, zip(*parts))
        used = np.bincount(node, minlength=seen) > 0
        return settled, self._merged(totals[used], (used.cumsum() - 1).take(node), logs, masses)

    def p_value(self) -> float:
        start = np.zeros(1, dtype=np.intp), np.zeros(1)
        paths: _Paths | None = _Paths(
            self.rows[None], start[0], self._keys(*start), start[1], np.ones(1)
        )
        total, place = 0.0, 0
        while paths is not None:
            settled, paths = self._step(paths, place)
            total, place = total + settled, place + 1
        return min(total, 1.0)


@lru_cache(maxsize=64)
def _splits(total: int, parts: int) -> Array:
    """Each way to share out a total, as the columns of a matrix."""
    cells, left = np.empty((0, 1), np.intp), np.array([total])
    for _ in range(parts - 1):
        way, cell = _spread(left + 1)
        cells, left = np.vstack([cells[:, way], cell]), left[way] - cell
    return np.vstack([cells, left])


def _by_listing(table: Array, columns: list[int]) -> float:
    """The p-value from every table. The last column takes what the others leave."""
    factorials = special.gammaln(np.arange(1.0, sum(columns) + 2))
    left, logs = table.sum(axis=1)[:, None], np.zeros(1)
    for column in columns[:-1]:
        cells = _splits(column, len(table))
        left = (left[:, :, None] - cells[:, None]).reshape(len(table), -1)
        possible = (left.min(axis=0) >= 0).nonzero()[0]
        left = left.take(possible, axis=1)
        logs = np.add.outer(logs, factorials.take(cells).sum(axis=0)).take(possible)
    logs += factorials.take(left).sum(axis=0)
    chances = np.exp(logs.min() - logs)
    return min(float(chances @ (logs >= factorials[table].sum() - _SAME) / chances.sum()), 1.0)


def exact_p(table: Array, effort: float = 1) -> float:
    """The probability, given its margins, of the tables that are no likelier than this one."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 1.0
    limits.check(table.sum(), limits.FISHER_STEPS, "too many cases for an exact test", _CURE)
    # Counts serve as indices, for which numpy takes only 32 bits on some machines and in browsers.
    table = table.astype(np.intp)
    table = table.T if len(table) > table.shape[1] else table
    columns = sorted(table.sum(axis=0).tolist())
    if prod(comb(column + len(table) - 1, column) for column in columns[:-1]) <= _FEW_TABLES:
        return _by_listing(table, columns)
    return _Network(table, effort).p_value()
