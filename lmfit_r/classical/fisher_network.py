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

_TOLERANCE = 1e-7  # Log probabilities this close to the observed one count as equal to it.
_GRID = 2**40  # A path's key is its node, then its log probability on a grid of this size.
_SAMPLE = 16  # So many nodes are tried, to estimate how many edges all of them have.
_BATCH = 200_000  # So many edges fit in the processor's cache.
_FEW_TABLES = 40_000  # Up to here it is quicker to try them all than to rule some out.
_ADVICE = "Use `simulate_p_value=True`, or allow up to ten times more with `workspace=2e6`."


def _log_factorials(most: int) -> Array:
    """A table in which to look up log(k!), for k from 0 to `most`."""
    return special.gammaln(np.arange(1.0, most + 2))


def _expand_counts(counts: Array) -> tuple[Array, Array]:
    """Number `counts[i]` items for each `i`. Returns each item's `i`, and its number from 0.

    It stands for a loop within a loop: [2, 3] gives [0, 0, 1, 1, 1] and [0, 1, 0, 1, 2].
    """
    owners = np.arange(len(counts)).repeat(counts)
    starts = counts.cumsum() - counts
    return owners, np.arange(len(owners)) - starts.take(owners)


def _running_sums(values: Array, groups: Array) -> Array:
    """Cumulative sums within each group. Differences of one long sum would lose the tiny ones."""
    sums = values.copy()
    step = 1
    while (same_group := groups[step:] == groups[:-step]).any():
        sums[step:] += np.where(same_group, sums[:-step], 0)
        step *= 2
    return sums


def _distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and each row's place among them. `np.unique(axis=0)` is far slower."""
    # Each row becomes one integer, whose digits are its entries.
    keys = np.zeros(len(rows), dtype=np.int64)
    possible_keys = 1
    for column in rows.T[:-1]:  # The rows have one sum, so the last column adds nothing.
        base = int(column.max(initial=0)) + 1
        if possible_keys * base >= 2**62:  # Renumber the keys before they overflow.
            keys = np.unique(keys, return_inverse=True)[1].astype(np.int64)
            possible_keys = len(rows)
        keys = keys * base + column
        possible_keys *= base
    distinct, places = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[places] = np.arange(len(rows))
    return rows[examples], places


def _places_among_equals(nodes: Array) -> Array:
    """1 for a row total unlike the one before it, 2 for the next that is the same, and so on."""
    places = np.ones_like(nodes)
    for row in range(1, nodes.shape[1]):
        repeats = nodes[:, row] == nodes[:, row - 1]
        places[:, row] += np.where(repeats, places[:, row - 1], 0)
    return places


class _Edges(NamedTuple):
    """Ways to fill a column. Each array has an element for each way."""

    source: Array  # The node that it starts from.
    remaining: list[Array]  # Each row's total after it.
    log_probability: Array
    multiplicity: Array | float  # How many ways it stands for, where rows have equal totals.


@dataclass
class _Paths:
    """The partly filled tables that are still unsettled, in order of key."""

    nodes: Array  # A row of remaining totals for each distinct node.
    node: Array  # The node that each path has reached.
    keys: Array
    log_probability: Array
    mass: Array  # The total probability of the equally likely paths that each stands for.


class _Extensions(NamedTuple):
    """Paths that are a column longer, and not yet merged. The fields are as in `_Paths`."""

    nodes: Array
    node: Array
    log_probability: Array
    mass: Array


class _Network:
    """The search over all tables with the margins of one. `effort` multiplies its limit."""

    def __init__(self, table: Array, effort: float) -> None:
        self.rows = np.sort(table.sum(axis=1))
        self.columns = np.sort(table.sum(axis=0))
        self.log_factorial = _log_factorials(table.sum())
        of_margins = self._log_of_margins(self.rows[None], self.columns)[0]
        # A table is as extreme as the observed one if its log probability is under this.
        self.threshold = of_margins - self.log_factorial[table].sum() + _TOLERANCE
        self.most_work = int(limits.FISHER_STEPS * effort)
        self.work = 0.0

    def _check_work(self, coming: float) -> None:
        what = "this table needs too many steps for an exact test"
        limits.check(self.work + coming, self.most_work, what, _ADVICE)

    def _log_of_margins(self, nodes: Array, columns: Array) -> Array:
        """A table's log probability is this, less the log factorials of its cells."""
        log_factorial = self.log_factorial
        of_columns = log_factorial[columns].sum() - log_factorial[columns.sum()]
        return log_factorial[nodes].sum(axis=1) + of_columns

    def _bounds(self, nodes: Array, columns: Array) -> tuple[Array, Array]:
        """For each node, bounds below and above the log probability of any way to finish it."""
        log_factorial = self.log_factorial
        rows = nodes[:, :, None]
        total = columns.sum()
        # The least likely table is no more uneven than if each column, or each row, could fill
        # its largest cells first, whatever the others take.
        in_larger_rows = (total - nodes.cumsum(axis=1))[:, :, None]
        by_column = np.minimum(np.maximum(columns - in_larger_rows, 0), rows)
        in_larger_columns = total - columns.cumsum()
        by_row = np.minimum(np.maximum(rows - in_larger_columns, 0), columns)
        most_uneven = np.minimum(
            log_factorial[by_column].sum(axis=(1, 2)), log_factorial[by_row].sum(axis=(1, 2))
        )
        # The likeliest is bounded by Lagrange's method, with the expected counts as multipliers.
        expected = rows * (columns / total)
        modes = expected.astype(np.intp)
        most_even = log_factorial[modes] + special.xlogy(expected - modes, expected)
        of_margins = self._log_of_margins(nodes, columns)
        return of_margins - most_uneven, np.minimum(of_margins - most_even.sum(axis=(1, 2)), 0)

    def _edges(self, nodes: Array, column_total: int, keep_remaining: bool) -> _Edges:
        """Each way to fill the next column from each node, found a cell at a time."""
        log_factorial = self.log_factorial
        total = int(nodes[0].sum())
        row_count = nodes.shape[1]
        in_later_rows = total - nodes.cumsum(axis=1)
        # A column's probability is multivariate hypergeometric. Its cells' terms come off below.
        log_probability = log_factorial[nodes].sum(axis=1) + (
            log_factorial[column_total] + log_factorial[total - column_total] - log_factorial[total]
        )
        source = np.arange(len(nodes))
        unplaced = np.full(len(nodes), column_total)
        remaining: list[Array] = []
        # Rows with equal totals can be swapped, so only falling cells are tried in them, and each
        # way is counted as often as it can be reordered. With three rows that doesn't pay.
        places = _places_among_equals(nodes) if row_count > 3 else None
        cell = unplaced
        equal_cells = np.ones(len(nodes))
        multiplicity = np.ones(len(nodes))
        for row in range(row_count - 1 if places is None else row_count):
            available = nodes[:, row].take(source)
            least = np.maximum(unplaced - in_later_rows[:, row].take(source), 0)
            most = np.minimum(available, unplaced)
            if places is not None:
                place = places[:, row].take(source)
                cell_above = np.where(place > 1, cell, column_total + 1)
                most = np.maximum(np.minimum(most, cell_above), least - 1)
            choices = most - least + 1
            self._check_work(int(choices.sum()) * row_count * 2)
            way, above_least = _expand_counts(choices)
            cell = least.take(way) + above_least
            rest = available.take(way) - cell
            source = source.take(way)
            unplaced = unplaced.take(way) - cell
            log_probability = (
                log_probability.take(way) - log_factorial.take(cell) - log_factorial.take(rest)
            )
            if keep_remaining:
                remaining = [*(earlier.take(way) for earlier in remaining), rest]
            if places is not None:
                equal_cells = np.where(cell == cell_above.take(way), equal_cells.take(way) + 1, 1)
                multiplicity = (multiplicity * place).take(way) / equal_cells
        if places is not None:
            return _Edges(source, remaining, log_probability, multiplicity)
        rest = nodes[:, -1].take(source) - unplaced  # The last row takes what is still unplaced.
        log_probability = log_probability - log_factorial.take(unplaced) - log_factorial.take(rest)
        return _Edges(source, [*remaining, rest], log_probability, 1.0)

    def _keys(self, node: Array, log_probability: Array) -> Array:
        """Integers that sort paths by node, and then by probability.

        An unsettled path has a log probability between the threshold and 0, which the grid covers.
        """
        share = (log_probability - (self.threshold - 1)) / (abs(self.threshold) + 2)
        on_grid = (np.minimum(np.maximum(share, 0), 1) * _GRID).astype(np.int64)
        return node.astype(np.int64, copy=False) * (2 * _GRID) + on_grid

    def _count_up_to(self, paths: _Paths, node: Array, log_probability: Array) -> Array:
        """For each node, the place just after its paths that are no likelier than this."""
        return paths.keys.searchsorted(self._keys(node, log_probability), "right")

    def _merge(self, batches: list[_Extensions]) -> _Paths | None:
        """Join the paths that have the same row totals left and the same probability."""
        if not any(len(batch.node) for batch in batches):
            return None
        totals, node, log_probability, mass = map(np.concatenate, zip(*batches))
        is_reached = np.bincount(node, minlength=len(totals)) > 0
        nodes, places = _distinct_rows(totals[is_reached])
        node = places.take((is_reached.cumsum() - 1).take(node))
        keys, first, merged = np.unique(
            self._keys(node, log_probability), return_index=True, return_inverse=True
        )
        mass = np.bincount(merged, mass)
        return _Paths(nodes, node.take(first), keys, log_probability.take(first), mass)

    def _batches(self, nodes: Array, column_total: int, cost: float) -> list[slice]:
        """Runs of nodes whose edges fit the cache. A sample tells early if they are too many."""
        size = len(nodes)
        most_edges = size * float(column_total + 1) ** (nodes.shape[1] - 1)
        if most_edges > _BATCH and size > _SAMPLE:
            sample = nodes[:: size // _SAMPLE]
            edges = self._edges(sample, column_total, keep_remaining=False)
            edges_per_node = len(edges.source) / len(sample)
            self._check_work(edges_per_node * size * cost)
            size = int(_BATCH / edges_per_node) + 1
        return [slice(start, start + size) for start in range(0, len(nodes), size)]

    def _fill_column(self, paths: _Paths, column: int) -> tuple[float, _Paths | None]:
        """Extend every path by a column.

        Returns the probability of the tables that this settles as extreme, and the paths that are
        still unsettled. At each node the paths are in order of probability. So after any edge
        the first of them are surely extreme, the last surely not, and only those between go on.
        """
        column_total = int(self.columns[column])
        later_columns = self.columns[column + 1 :]
        is_last = len(later_columns) == 1  # The final column just takes what is left.
        cost = 1 if is_last else 1 + len(self.rows)
        # The 0 at the end is what index -1 finds, where no path of a node is extreme.
        running_mass = np.append(_running_sums(paths.mass, paths.node), 0.0)
        node_starts = paths.node.searchsorted(np.arange(len(paths.nodes)))
        settled = 0.0
        extensions = []
        nodes_so_far = 0
        for batch in self._batches(paths.nodes, column_total, cost):
            edges = self._edges(paths.nodes[batch], column_total, keep_remaining=not is_last)
            source = edges.source + batch.start
            self.work += len(source) * cost
            # The log probabilities up to which a path is surely extreme, and possibly so.
            surely = possibly = self.threshold - edges.log_probability
            if not is_last:
                children, child = _distinct_rows(np.sort(np.column_stack(edges.remaining), axis=1))
                lowest, highest = self._bounds(children, later_columns)
                self.work += children.size * len(later_columns) / 2
                surely = surely - highest.take(child)
                possibly = possibly - lowest.take(child)
            ends = self._count_up_to(paths, source, surely)
            last_extreme = np.where(ends > node_starts.take(source), ends, 0) - 1
            edge_mass = np.exp(edges.log_probability) * edges.multiplicity
            settled += float(running_mass.take(last_extreme) @ edge_mass)
            if is_last:
                continue
            unsettled = np.maximum(self._count_up_to(paths, source, possibly) - ends, 0)
            self.work += 5 * int(unsettled.sum())
            self._check_work(0)
            edge, offset = _expand_counts(unsettled)
            path = ends.take(edge) + offset
            extensions.append(
                _Extensions(
                    children,
                    child.take(edge) + nodes_so_far,
                    paths.log_probability.take(path) + edges.log_probability.take(edge),
                    paths.mass.take(path) * edge_mass.take(edge),
                )
            )
            nodes_so_far += len(children)
        return settled, self._merge(extensions)

    def p_value(self) -> float:
        """The total probability of the extreme tables."""
        node = np.zeros(1, dtype=np.intp)  # One empty path starts from the row totals.
        log_probability = np.zeros(1)
        keys = self._keys(node, log_probability)
        paths: _Paths | None = _Paths(self.rows[None], node, keys, log_probability, np.ones(1))
        p_value = 0.0
        column = 0
        while paths is not None:
            settled, paths = self._fill_column(paths, column)
            p_value += settled
            column += 1
        return min(p_value, 1.0)


@lru_cache(maxsize=64)
def _ways_to_share(total: int, parts: int) -> Array:
    """Each way to share out a total among some parts, as the columns of a matrix."""
    cells = np.empty((0, 1), np.intp)
    remaining = np.array([total])
    for _ in range(parts - 1):
        way, cell = _expand_counts(remaining + 1)
        cells = np.vstack([cells[:, way], cell])
        remaining = remaining[way] - cell
    return np.vstack([cells, remaining])


def _p_value_by_listing(table: Array, column_totals: list[int]) -> float:
    """The p-value from a list of every table. The last column takes what the others leave."""
    log_factorial = _log_factorials(sum(column_totals))
    remaining = table.sum(axis=1)[:, None]
    # The larger the sum of its cells' log factorials, the less likely a table is.
    sums = np.zeros(1)
    for column_total in column_totals[:-1]:
        cells = _ways_to_share(column_total, len(table))
        remaining = (remaining[:, :, None] - cells[:, None]).reshape(len(table), -1)
        possible = (remaining.min(axis=0) >= 0).nonzero()[0]
        remaining = remaining.take(possible, axis=1)
        sums = np.add.outer(sums, log_factorial.take(cells).sum(axis=0)).take(possible)
    sums += log_factorial.take(remaining).sum(axis=0)
    weights = np.exp(sums.min() - sums)
    is_extreme = sums >= log_factorial[table].sum() - _TOLERANCE
    return min(float(weights @ is_extreme / weights.sum()), 1.0)


def exact_p_value(table: Array, effort: float = 1) -> float:
    """The probability, given its margins, of the tables that are no likelier than this one."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 1.0
    limits.check(table.sum(), limits.FISHER_STEPS, "too many cases for an exact test", _ADVICE)
    # Counts serve as indices, for which numpy takes only 32 bits on some machines and in browsers.
    table = table.astype(np.intp)
    if table.shape[0] > table.shape[1]:  # Fewer rows make fewer nodes.
        table = table.T
    column_totals = sorted(table.sum(axis=0).tolist())
    most_tables = prod(comb(total + len(table) - 1, total) for total in column_totals[:-1])
    if most_tables <= _FEW_TABLES:
        return _p_value_by_listing(table, column_totals)
    return _Network(table, effort).p_value()
