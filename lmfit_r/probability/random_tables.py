"""Random two-way tables with given margins, by Patefield's algorithm (1981), as R draws them.

Each cell in turn is hypergeometric, given those before it, and takes one uniform. Here a cell is
drawn for many tables at once.
"""

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import Stream, as_uniforms

_MOST_VALUES = 1_000_000  # The size of the largest array that is made along the way.


def _cumulative_masses(
    drawn: Array, marked: Array, total: Array, steps: int
) -> tuple[Array, Array]:
    """For each urn, the count nearest to its mean, and a row of cumulative probabilities.

    Their order decides the result: that count, and then in turn a step up and a step down.
    """
    start = np.floor(drawn * (marked / total) + 0.5)
    cells = np.array([start, drawn - start, marked - start, total - drawn - marked + start])
    margins = np.array([drawn, marked, total - drawn, total - marked])
    log_mass = (special.gammaln(margins + 1) - special.gammaln(cells + 1)).sum(axis=0)
    start_mass = np.exp(log_mass - special.gammaln(total + 1))
    # A step up moves one from each off-diagonal cell of the 2 by 2 table to the diagonal.
    first, second, third, fourth = cells[:, :, None]
    taken = np.arange(steps, dtype=float)
    up = (second - taken) * (third - taken) / ((first + 1 + taken) * (fourth + 1 + taken))
    down = (first - taken) * (fourth - taken) / ((second + 1 + taken) * (third + 1 + taken))
    masses = np.ones((len(start), 2 * steps + 1))
    masses[:, 1::2] = up.cumprod(axis=1)
    masses[:, 2::2] = down.cumprod(axis=1)
    return start, masses.cumsum(axis=1) * start_mass[:, None]


def _distinct_urns(urns: Array) -> tuple[Array, Array]:
    """A code for each column, and the distinct columns that the codes stand for, as floats."""
    shifted = urns - urns.min(axis=1, keepdims=True)
    codes, keys = pd.factorize(np.ravel_multi_index(tuple(shifted), shifted.max(axis=1) + 1))
    distinct = np.empty((len(urns), len(keys)))
    distinct[:, codes] = urns
    return codes, distinct


def _hypergeometrics(uniforms: Array, urns: Array, sds: float = 4.0) -> Array:
    """How many marked items are among those drawn, by inversion of each uniform.

    The rows of `urns` are the numbers drawn, marked and in all. The search first goes `sds`
    standard deviations to either side.
    """
    codes, (drawn, marked, total) = _distinct_urns(urns)
    variance = drawn * marked * (total - drawn) * (total - marked) / total**3
    steps = int(sds * (np.sqrt(variance.max()) + 0.5))
    if len(drawn) > 1 and len(drawn) * steps > _MOST_VALUES:
        halves = np.array_split(np.arange(len(uniforms)), 2)
        return np.concatenate([_hypergeometrics(uniforms[h], urns[:, h], sds) for h in halves])
    start, cumulative = _cumulative_masses(drawn, marked, total, steps)
    if sds > 16:  # Only rounding can have kept the masses from adding up to 1.
        uniforms = np.minimum(uniforms, cumulative[codes, -1])
    # Raising each row above the one before lets one search serve them all.
    raised = cumulative + 2 * np.arange(len(start))[:, None]
    width = cumulative.shape[1]
    places = raised.ravel().searchsorted(uniforms + 2 * codes) - width * codes
    moves = np.where(places % 2 == 1, (places + 1) // 2, -(places // 2))
    counts = start.astype(np.int64).take(codes) + moves
    further = (places == width).nonzero()[0]
    if len(further):
        counts[further] = _hypergeometrics(uniforms[further], urns[:, further], 2 * sds)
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
            urns = np.array([left_in_row, available, np.maximum(total, 1)])
            tables[row, column] = cell = _hypergeometrics(uniforms.take(places), urns)
            places += total > 0  # Once the remaining columns are full, R draws nothing.
            total -= available
            available -= cell
            left_in_row -= cell
        left_in_columns[-1] -= left_in_row
    return tables.reshape(-1, len(starts)).T, places


def _follow(ends: Array, most: int) -> list[int]:
    """The places at which up to `most` tables start, given where one from each place would end."""
    following = ends.tolist()
    starts = [0]
    while len(starts) < most and following[starts[-1]] < len(following):
        starts.append(following[starts[-1]])
    return starts


def random_tables(stream: Stream, count: int, rows: Array, columns: Array) -> Array:
    """R's `r2dtable`: `count` tables with these margins, each flattened by rows into a row."""
    uniforms_each = (len(rows) - 1) * (len(columns) - 1)
    most_at_once = max(_MOST_VALUES // (len(rows) * len(columns)), 1)
    # Most tables take a uniform for every free cell, so it is known where the next will start.
    # If sparse margins often make them take fewer, a table is worked out from every place.
    from_every_place = False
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
