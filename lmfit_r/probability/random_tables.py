"""Random two-way tables with given margins, by Patefield's algorithm (1981), as R draws them.

Each cell in turn is hypergeometric, given those before it, and takes one uniform. Here a cell is
drawn for many tables at once. A sparse table may take fewer uniforms than it has free cells, and
that moves the start of the next. So a table is begun at every likely place in the stream, and only
those that follow one another are kept.
"""

from itertools import pairwise, product
from math import exp, lgamma, prod, sqrt

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import Stream, as_uniforms

_MOST_VALUES = 1_000_000  # The size of the largest array that is made along the way.
_LONG_ROW = 200
_MOST_PLACES = 100_000  # Tables are begun at so many places at once.
_NARROW_SEARCH_FROM = 6000  # With less work than this, a wide search costs less than a second one.
_BYTE_VALUES = 256
_UNSETTLED = -1  # In place of a count that needs a longer search.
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
    # These arrays can be large, so the work is done in place.
    masses = np.empty((1 + 2 * steps, len(start)))
    ratios = masses[1:].reshape(steps, 2, -1)
    factor = np.empty_like(ratios)
    np.subtract(shrinking[0], taken, out=ratios)
    ratios *= np.subtract(shrinking[1], taken, out=factor)
    ratios /= np.add(growing[0], taken + 1, out=factor)
    ratios /= np.add(growing[1], taken + 1, out=factor)
    masses[0] = start_mass
    ratios[0] *= start_mass
    _accumulate_rows(np.multiply, ratios)
    _accumulate_rows(np.add, masses)
    return start, masses


def _accumulate_rows(operation: np.ufunc, values: Array) -> None:
    """Running sums or products down the first axis, in place."""
    if values[0].size < _LONG_ROW:
        operation.accumulate(values, out=values)
        return
    for earlier, row in pairwise(values):  # numpy would go one element at a time.
        operation(earlier, row, out=row)


def _integer_type(largest: int) -> type[np.signedinteger]:
    """A narrow type for numbers up to `largest`, since numpy's time goes with the bytes."""
    if largest < 2**15:
        return np.int16
    return np.int32 if largest < 2**31 else np.int64


def _factorize(keys: Array, possible: int) -> tuple[Array, Array]:
    """A code for each key, and the key for each code. The keys are all under `possible`."""
    if 60 * possible < len(keys):  # To find which are absent would cost more than it saves.
        return keys, np.arange(possible)
    keys = keys.astype(np.intp)
    if possible > 16 * len(keys):
        return pd.factorize(keys)
    is_present = np.zeros(possible, bool)
    is_present[keys] = True
    distinct = is_present.nonzero()[0]
    code_of_key = np.empty(possible, np.intp)
    code_of_key[distinct] = np.arange(len(distinct))
    return code_of_key.take(keys), distinct


def _distinct_urns(urns: Array) -> tuple[Array, Array]:
    """A code for each urn, and the urn that each code stands for. An urn is a column."""
    least = urns.min(axis=1, keepdims=True)
    offsets = urns - least
    spans = (offsets.max(axis=1) + 1).tolist()
    keys = offsets[0].astype(_integer_type(prod(spans)))
    keys = (keys * spans[1] + offsets[1]) * spans[2] + offsets[2]
    codes, distinct = _factorize(keys, prod(spans))
    return codes, np.array(np.unravel_index(distinct, spans)) + least


def _outcomes(start: Array, count: int) -> Array:
    """A column for each urn, of the first counts that the search tries, and then `_UNSETTLED`."""
    moves = np.arange(1, count + 2, dtype=start.dtype) // 2
    moves[::2] *= -1
    outcomes = start + moves[:, None]
    outcomes[-1] = _UNSETTLED
    return outcomes


def _search(outcomes: Array, cumulative: Array, codes: Array, words: Array) -> Array:
    """For each word, the first outcome in its urn whose cumulative probability reaches its uniform.

    It is a binary search, down all the columns at once.
    """
    uniforms = as_uniforms(words)
    candidates, urns = outcomes.shape
    flat = cumulative.ravel()
    # Each place in `flat` is that of the first probability not yet known to be under the uniform.
    places = codes.astype(np.intp)
    while candidates > 1:
        half = candidates // 2
        is_under = flat[(half - 1) * urns :].take(places) < uniforms
        places += is_under * (half * urns)
        candidates -= half
    return outcomes.take(places)


def _guide_table(outcomes: Array, cumulative: Array) -> Array:
    """A row for each urn, with the outcome that each value of a word's first byte leads to.

    It is `_UNSETTLED` where the rest of the word matters.
    """
    height, urns = cumulative.shape
    edges = np.zeros((height + 2, urns), np.intp)
    edges[1:-1] = np.minimum(cumulative * _BYTE_VALUES, _BYTE_VALUES - 1)
    edges[-1] = _BYTE_VALUES
    widths = edges[1:] - edges[:-1]
    guide = outcomes.T.repeat(widths.T.ravel())
    guide[edges[1:-1] + _BYTE_VALUES * np.arange(urns)] = _UNSETTLED
    return guide.reshape(urns, _BYTE_VALUES)


def _look_up(outcomes: Array, cumulative: Array, codes: Array, words: Array) -> Array:
    """What `_search` gives, but sooner if many words share an urn (Chen and Asau, 1974)."""
    places = codes.astype(np.uint32) * _BYTE_VALUES + (words >> 24)
    counts = _guide_table(outcomes, cumulative).take(places)
    rest = (counts == _UNSETTLED).nonzero()[0]
    counts[rest] = _search(outcomes, cumulative, codes.take(rest), words.take(rest))
    return counts


def _hypergeometrics(words: Array, urns: Array, sds: float = 2.0) -> Array:
    """How many marked items are among those drawn from each urn, by inversion of its uniform.

    The rows of `urns` are the numbers drawn, marked and in all. The search first goes at least
    `sds` standard deviations to either side.
    """
    codes, (drawn, marked, total) = _distinct_urns(urns)
    # An urn that is empty, or that no table has, must still be one that can be drawn from.
    total = np.maximum(np.maximum(total, 1), np.maximum(drawn, marked))
    variance = (drawn / total) * (marked / total) * (total - drawn) * ((total - marked) / total)
    sd = sqrt(variance.max()) + 0.5
    if len(total) * sd < _NARROW_SEARCH_FROM:
        sds = max(sds, 4.0)
    steps = int(sds * sd)
    if len(total) > 1 and len(total) * steps > _MOST_VALUES:
        halves = np.array_split(np.arange(len(words)), 2)
        return np.concatenate([_hypergeometrics(words[i], urns[:, i], sds) for i in halves])
    start, cumulative = _cumulative_masses(drawn, marked, total, steps)
    if sds > 16:  # Only rounding can have kept the masses from adding up to 1.
        cumulative[cumulative == cumulative[-1]] = 1.0
    outcomes = _outcomes(start.astype(urns.dtype), len(cumulative))
    has_words_to_spare = len(words) > 6000 + 30 * len(total)  # A guide table must repay its making.
    counts = (_look_up if has_words_to_spare else _search)(outcomes, cumulative, codes, words)
    further = (counts == _UNSETTLED).nonzero()[0]
    if len(further):
        counts[further] = _hypergeometrics(words[further], urns[:, further], 2 * sds)
    return counts


def _draw_row(tables: Array, row: int, size: int, words: Array, places: Array) -> None:
    """Fill a row of each table, with `size` items from its last row, which holds what is left.

    The tables are stacked along the last axis, and each has its own place among the words.
    """
    left_in_columns = tables[-1]
    urns = np.empty((3, len(places)), tables.dtype)
    left_in_row, in_this_column, in_remaining_columns = urns
    left_in_row[:] = size
    in_remaining_columns[:] = left_in_columns[:, 0].sum()  # It is the same in every table.
    for column in range(len(left_in_columns) - 1):
        in_this_column[:] = left_in_columns[column]
        cell = _hypergeometrics(words[column:].take(places), urns)
        tables[row, column] = cell
        left_in_row -= cell
        in_remaining_columns -= in_this_column
    tables[row, -1] = left_in_row
    left_in_columns -= tables[row]


def _uniforms_for_next_row(tables: Array) -> Array:
    """One for each free cell; but once the remaining columns are full, R draws nothing."""
    left_in_columns = tables[-1]
    any_left = left_in_columns[-1] > 0
    count = np.zeros(len(any_left), _integer_type(len(left_in_columns)))
    for left in left_in_columns[-2::-1]:
        any_left |= left > 0
        count += any_left
    return count


def _follow(starts: Array, ends: Array) -> Array:
    """The positions of the first table, of the one that starts where it ends, and so on."""
    position_at = np.full(ends.max() + 1, -1)
    position_at[starts] = np.arange(len(starts))
    following = position_at.take(ends).data  # Python reads a memory view faster than an array.
    chain = []
    position = 0
    while position >= 0:
        chain.append(position)
        position = following[position]
    return np.array(chain)


def _consecutive_tables(
    stream: Stream, starts: Array, most: int, rows: Array, columns: Array
) -> Array:
    """The next tables in the stream, for as long as they start at one of these places."""
    uniforms_each = (len(rows) - 1) * (len(columns) - 1)
    words = stream.peek(int(starts[-1]) + uniforms_each).astype(np.uint32)
    tables = np.empty((len(rows), len(columns), len(starts)), _integer_type(rows.sum()))
    tables[-1] = columns[:, None]
    last_free_row = len(rows) - 2
    places = starts
    for row in range(last_free_row):
        next_places = places + _uniforms_for_next_row(tables)
        _draw_row(tables, row, rows[row], words, places)
        places = next_places
    # Where each table ends is known by now, so only those that are kept need be finished.
    ends = places + _uniforms_for_next_row(tables)
    if len(starts) > most or not np.array_equal(ends[:-1], starts[1:]):
        kept = _follow(starts, ends)[:most]
        tables, places, ends = tables.take(kept, axis=2), places.take(kept), ends.take(kept)
    _draw_row(tables, last_free_row, rows[last_free_row], words, places)
    stream.skip(int(ends[-1]))
    return tables.reshape(-1, len(ends)).T


def _chance_all_within(chosen: int, part: int, total: int) -> float:
    """The chance that some items, chosen at random from `total`, are all within a given part."""
    if chosen > part:
        return 0.0
    log_ways_in_part = lgamma(part + 1) - lgamma(part - chosen + 1)
    log_ways_in_total = lgamma(total + 1) - lgamma(total - chosen + 1)
    return exp(log_ways_in_part - log_ways_in_total)


def _uniforms_spared(rows: Array, columns: Array) -> tuple[float, float]:
    """The mean number of a table's free cells that take no uniform, and a bound on its variance."""
    # A cell takes none if the rows above it hold all of its column and of the later columns.
    total = int(rows.sum())
    in_rows_above = rows.cumsum()[:-2].tolist()
    in_last_columns = columns[::-1].cumsum()[1:].tolist()
    chances = [
        _chance_all_within(chosen, part, total)
        for chosen, part in product(in_last_columns, in_rows_above)
    ]
    # The variance would be greatest if each of these events implied all the likelier ones.
    chances.sort(reverse=True)
    mean = sum(chances)
    mean_square = sum((2 * rank + 1) * chance for rank, chance in enumerate(chances))
    return mean, max(mean_square - mean**2, 0)


def _likely_starts(count: int, rows: Array, columns: Array) -> Array:
    """The places in the stream at which the next `count` tables are likely to start, in order."""
    uniforms_each = (len(rows) - 1) * (len(columns) - 1)
    mean, variance = _uniforms_spared(rows, columns)
    earlier = np.arange(count)  # How many tables come before each.
    if_none_spared = earlier * uniforms_each
    if count * mean < 0.1:
        return if_none_spared
    margin = 2.5 * np.sqrt(earlier * variance)
    first = if_none_spared - np.rint(earlier * mean + margin).astype(np.intp)
    last = if_none_spared - np.maximum(earlier * mean - margin, 0).astype(np.intp)
    first[1:] = np.maximum(first[1:], last[:-1] + 1)  # The ranges of neighbours may overlap.
    widths = last - first + 1
    return np.arange(widths.sum()) + (last + 1 - widths.cumsum()).repeat(widths)


def random_tables(stream: Stream, count: int, rows: Array, columns: Array) -> Array:
    """R's `r2dtable`: `count` tables with these margins, each flattened by rows into a row."""
    most_places = min(_MOST_PLACES, max(8 * _MOST_VALUES // (len(rows) * len(columns)), 1))
    parts = []
    while count > 0:
        starts = _likely_starts(count, rows, columns)[:most_places]
        parts.append(_consecutive_tables(stream, starts, count, rows, columns))
        count -= len(parts[-1])
    return np.concatenate(parts, dtype=np.int64)
