"""Random two-way tables with given margins, by Patefield's algorithm (1981), as R draws them.

Each cell in turn is hypergeometric, given those before it, and takes one uniform. Here a cell is
drawn for many tables at once.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import Stream, as_uniforms

_MOST_VALUES = 1_000_000  # The size of the largest array that is made along the way.
_LONG_ROW = 200
_LOG_FACTORIALS = special.gammaln(np.arange(1, 2001))


def log_factorials(counts: Array) -> Array:
    """The logs of the factorials of integers. To look them up is ten times as quick."""
    if counts.max() < len(_LOG_FACTORIALS):
        return _LOG_FACTORIALS.take(counts)
    return np.asarray(special.gammaln(counts + 1))


def _cumulative_masses(
    drawn: Array, marked: Array, total: Array, steps: int
) -> tuple[Array, Array]:
    """For each urn, the count nearest to its mean, and a column of cumulative probabilities.

    Their order decides the result: that count, and then in turn a step up and a step down.
    """
    start = (drawn * (marked / total) + 0.5).astype(np.int64)
    cells = np.array([start, drawn - start, marked - start, total - drawn - marked + start])
    margins = np.array([drawn, marked, total - drawn, total - marked])
    log_mass = (log_factorials(margins) - log_factorials(cells)).sum(axis=0)
    start_mass = np.exp(log_mass - log_factorials(total))
    # A step up moves one from each off-diagonal cell of the 2 by 2 table to the diagonal, and a
    # step down moves one back. So these two pairs of cells are in the order up, down.
    growing = cells[[[0, 1], [3, 2]]].astype(float)
    shrinking = growing[:, ::-1]
    taken = np.arange(steps, dtype=float)[:, None, None]
    ratios = (shrinking[0] - taken) * (shrinking[1] - taken)
    ratios /= (growing[0] + (taken + 1)) * (growing[1] + (taken + 1))
    _accumulate_rows(np.multiply, ratios)
    masses = np.concatenate([np.ones((1, len(start))), ratios.reshape(2 * steps, -1)])
    _accumulate_rows(np.add, masses)
    masses *= start_mass
    return start, masses


def _accumulate_rows(operation: np.ufunc, values: Array) -> None:
    """Running sums or products down the first axis, in place."""
    if values[0].size < _LONG_ROW:
        operation.accumulate(values, out=values)
        return
    for earlier, row in pairwise(values):  # numpy would go one element at a time.
        operation(earlier, row, out=row)


def _distinct_urns(drawn: Array, marked: Array, total: Array) -> tuple[Array, Array]:
    """A code for each urn, and for each code the position of an urn that has it."""
    keys = np.zeros(len(drawn), np.int64)
    possible = 1
    for numbers in (drawn, marked, total):
        least = int(numbers.min())
        span = int(numbers.max()) - least + 1
        if span > 1:
            keys *= span
            keys += numbers - least
            possible *= span
    if possible > 16 * len(keys):
        keys, distinct = pd.factorize(keys)
        possible = len(distinct)
    example_of_key = np.full(possible, -1)
    example_of_key[keys] = np.arange(len(keys))
    present = (example_of_key >= 0).nonzero()[0]
    code_of_key = np.empty(possible, np.int64)
    code_of_key[present] = np.arange(len(present))
    return code_of_key.take(keys), example_of_key.take(present)


def _count_below(cumulative: Array, codes: Array, uniforms: Array) -> Array:
    """How many of its urn's cumulative probabilities are under each uniform, by binary search."""
    height, urns = cumulative.shape
    flat = cumulative.ravel()
    places = codes.copy()  # In `flat`, that of the first probability not yet known to be under.
    candidates = height + 1
    while candidates > 1:
        half = candidates // 2
        is_under = flat[(half - 1) * urns :].take(places, mode="clip") < uniforms
        places += is_under * (half * urns)
        candidates -= half
    return places // urns


def _hypergeometrics(
    uniforms: Array, drawn: Array, marked: Array, total: Array, sds: float = 4.0
) -> Array:
    """How many marked items are among those drawn from each urn, by inversion of its uniform.

    The search first goes `sds` standard deviations to either side.
    """

    def of_some(urns: Array, sds: float) -> Array:
        return _hypergeometrics(uniforms[urns], drawn[urns], marked[urns], total[urns], sds)

    codes, examples = _distinct_urns(drawn, marked, total)
    k, m, n = drawn.take(examples), marked.take(examples), np.maximum(total.take(examples), 1)
    variance = (k / n) * (m / n) * (n - k) * ((n - m) / n)
    steps = int(sds * (np.sqrt(variance.max()) + 0.5))
    if len(examples) > 1 and len(examples) * steps > _MOST_VALUES:
        halves = np.array_split(np.arange(len(uniforms)), 2)
        return np.concatenate([of_some(half, sds) for half in halves])
    start, cumulative = _cumulative_masses(k, m, n, steps)
    if sds > 16:  # Only rounding can have kept the masses from adding up to 1.
        uniforms = np.minimum(uniforms, cumulative[-1, codes])
    places = _count_below(cumulative, codes, uniforms)
    moves = np.zeros(len(cumulative) + 1, np.int64)
    moves[1:-1:2] = np.arange(1, steps + 1)
    moves[2::2] = -moves[1:-1:2]
    counts = start.take(codes) + moves.take(places)
    further = (places == len(cumulative)).nonzero()[0]
    if len(further):
        counts[further] = of_some(further, 2 * sds)
    return counts


def _tables_from(
    uniforms: Array, starts: Array, rows: Array, columns: Array
) -> tuple[Array, Array]:
    """The table that would start at each of these places, and the place at which it ends."""
    tables = np.empty((len(rows), len(columns), len(starts)), np.int64)
    left_in_columns = tables[-1]  # The last row and the last column take what is left.
    left_in_columns[:] = columns[:, None]
    places = starts.copy()
    for row in range(len(rows) - 1):
        left_in_row = tables[row, -1]
        left_in_row[:] = rows[row]
        total = left_in_columns.sum(axis=0)
        for column in range(len(columns) - 1):
            available = left_in_columns[column]
            cell = _hypergeometrics(uniforms.take(places), left_in_row, available, total)
            tables[row, column] = cell
            places += total > 0  # Once the remaining columns are full, R draws nothing.
            total -= available
            available -= cell
            left_in_row -= cell
        left_in_columns[-1] -= left_in_row
    return tables.reshape(-1, len(starts)).T, places


def _follow(ends: Array, most: int) -> list[int]:
    """The places at which up to `most` tables start, given where one from each place would end."""
    following = ends.data  # Python reads a memory view faster than an array.
    starts = []
    place = 0
    for _ in range(most):
        starts.append(place)
        place = following[place]
        if place >= len(following):
            break
    return starts


def _chance_of_fewer_uniforms(rows: Array, columns: Array) -> float:
    """About how likely the last two columns are to be full before the last two rows are reached."""
    return float(rows[:-2].sum() / rows.sum()) ** int(columns[-2:].sum())


def random_tables(stream: Stream, count: int, rows: Array, columns: Array) -> Array:
    """R's `r2dtable`: `count` tables with these margins, each flattened by rows into a row."""
    uniforms_each = (len(rows) - 1) * (len(columns) - 1)
    most_at_once = max(_MOST_VALUES // (len(rows) * len(columns)), 1)
    # Most tables take a uniform for every free cell, so it is known where the next will start.
    # If sparse margins often make them take fewer, a table is worked out from every place.
    from_every_place = _chance_of_fewer_uniforms(rows, columns) * count > 4 * uniforms_each
    parts = []
    while count > 0:
        if from_every_place:
            starts = np.arange(min(count * uniforms_each, most_at_once))
        else:
            starts = np.arange(min(count, most_at_once)) * uniforms_each
        uniforms = as_uniforms(stream.peek(int(starts[-1]) + uniforms_each))
        tables, ends = _tables_from(uniforms, starts, rows, columns)
        if from_every_place:
            kept = np.array(_follow(ends, count))
        else:
            took_fewer = (ends < starts + uniforms_each).nonzero()[0]
            kept = np.arange(took_fewer[0] + 1 if len(took_fewer) else len(starts))
            from_every_place = len(kept) * uniforms_each < len(starts)
        stream.skip(int(ends[kept[-1]]))
        parts.append(tables[kept])
        count -= len(kept)
    return np.concatenate(parts)
