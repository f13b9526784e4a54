"""The positions, from 0, that R's `sample` draws. numpy's methods use the stream differently.

R draws a position under n by rejection: it takes as many random bits as n - 1 has, 16 from each
word of the stream, and tries again if the number that they make is too large.
"""

from functools import lru_cache

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.probability.lookahead import Source, draw_short_run
from lmfit_r.probability.stream import BLOCK, Stream, as_uniforms

# Above these sizes of population R changes its algorithms.
_HUGE_POPULATION = 10_000_000
_ALIAS_METHOD_ABOVE = 200
_MOST_WEIGHTS_KEPT = 10_000
_FEW = 300  # Up to here a Python loop beats numpy's calls.


def _bits(n: int) -> int:
    """How many bits a position under `n` has."""
    return (n - 1).bit_length()


def _words_per_try(n: int) -> int:
    """How many words R spends on each try at a position under `n`."""
    return _bits(n) // 16 + 1


def _join_bits(words: list[Array], n: int) -> Array:
    """Numbers with as many bits as `n - 1`, from the top halves of their first and later words."""
    numbers = words[0] >> 16
    for later in words[1:]:
        numbers <<= 16
        numbers |= later >> 16
    numbers &= (1 << _bits(n)) - 1
    return numbers


def _peek_tries(stream: Stream, n: int, wanted: int) -> Array:
    """The next tries, about enough for `wanted` of them to be under `n`."""
    width = _words_per_try(n)
    expected = (wanted << _bits(n)) // n
    words = stream.peek(width * min(expected + wanted // 16 + 16, BLOCK))
    return _join_bits([words[part::width] for part in range(width)], n)


def _use_tries(stream: Stream, n: int, tries: Array, accepted: Array, wanted: int) -> Array:
    """Up to `wanted` of the accepted tries, using up the words that R would have."""
    kept = accepted.nonzero()[0][:wanted]
    used = int(kept[-1]) + 1 if len(kept) == wanted else len(tries)
    stream.skip(used * _words_per_try(n))
    return tries.take(kept)


def with_replacement(stream: Stream, n: int, size: int) -> Array:
    """`sample(n, size, replace = TRUE) - 1`. Many samples in a row are one long sample."""
    return draw_short_run(stream, _source_of_positions(n), size) if size else np.empty(0, np.int64)


@lru_cache(maxsize=16)
def _source_of_positions(n: int) -> Source:
    """It is kept, so that each round of a loop has the same one."""
    return lambda stream, size: _draw_positions(stream, n, size)


def _draw_positions(stream: Stream, n: int, size: int) -> Array:
    drawn = np.empty(size, np.int64)
    done = 0
    while done < size:
        tries = _peek_tries(stream, n, size - done)
        part = _use_tries(stream, n, tries, tries < n, size - done)
        drawn[done : done + len(part)] = part
        done += len(part)
    return drawn


def _shrinking_picks(stream: Stream, n: int, size: int) -> Array:
    """A position under `n`, then one under `n - 1`, and so on."""
    parts = []
    left_at_end = n - size
    while n > max(left_at_end, _FEW):
        with_same_bits = n - (1 << _bits(n)) // 2
        wanted = min(n - left_at_end, with_same_bits)
        tries = _peek_tries(stream, n, wanted)
        # Each verdict depends on the earlier ones alone, so repeating them settles on R's.
        accepted = tries < n
        while True:
            accepted_before = accepted.cumsum() - accepted
            revised = tries < n - accepted_before
            if np.array_equal(revised, accepted):
                break
            accepted = revised
        parts.append(_use_tries(stream, n, tries, accepted, wanted))
        n -= len(parts[-1])
    parts.append(np.array(_few_shrinking_picks(stream, n, left_at_end), np.int64))
    return np.concatenate(parts)


def _few_shrinking_picks(stream: Stream, n: int, left_at_end: int) -> list[int]:
    """The same for a small `n`, one try at a time."""
    picks: list[int] = []
    while n > left_at_end:
        mask = (1 << _bits(n)) - 1
        used = 0
        for word in (stream.peek(2 * (n - left_at_end) + 8) >> 16).tolist():
            used += 1
            if word & mask < n:
                picks.append(word & mask)
                n -= 1
                if n == left_at_end:
                    break
                if n - 1 <= mask >> 1:
                    mask >>= 1
        stream.skip(used)
    return picks


def _items_at_picks(picks: Array, n: int) -> Array:
    """What each pick finds, when each turn moves the last item left into the place picked.

    A pick finds its own position, or else what was moved there when it was last picked.
    """
    size = len(picks)
    # One sort of joined keys is much quicker than a stable argsort.
    turn_bits = size.bit_length()
    keys = np.sort(picks << turn_bits | np.arange(size))
    places, turns = keys >> turn_bits, keys & ((1 << turn_bits) - 1)
    picked_again = places[1:] == places[:-1]
    # Turn t moves the item at place n - 1 - t, which an earlier turn may have moved there, and so
    # on. Follow these links back to the turn that moved the item from its first place.
    first_mover = np.arange(size)
    last_fillings = (np.append(~picked_again, True) & (places >= n - size)).nonzero()[0]
    first_mover[n - 1 - places.take(last_fillings)] = turns.take(last_fillings)
    while not np.array_equal(first_mover, earlier := first_mover.take(first_mover)):
        first_mover = earlier
    repeats = picked_again.nonzero()[0]
    items = picks.copy()
    items[turns.take(repeats + 1)] = n - 1 - first_mover.take(turns.take(repeats))
    return items


def _items_at_few_picks(picks: list[int], n: int) -> list[int]:
    """The same, one turn at a time."""
    last_places = range(n - 1, -1, -1)
    if n <= 8 * len(picks):
        pool = list(range(n))
        for pick, last in zip(picks, last_places):
            pool[pick], pool[last] = pool[last], pool[pick]
        return pool[n - len(picks) :][::-1]
    # The population may be far too large to list, so only the moves are noted.
    moved: dict[int, int] = {}
    items = []
    for pick, last in zip(picks, last_places):
        items.append(moved.get(pick, pick))
        moved[pick] = moved.get(last, last)
    return items


def without_replacement(stream: Stream, n: int, size: int) -> Array:
    """`sample(n, size) - 1`: the last of those left fills the place of each that is drawn."""
    if n > _HUGE_POPULATION and size <= n / 2:
        return _first_distinct(stream, n, size)
    if size > _FEW:
        return _items_at_picks(_shrinking_picks(stream, n, size), n)
    if n > _FEW:
        picks = _shrinking_picks(stream, n, size).tolist()
    else:
        picks = _few_shrinking_picks(stream, n, n - size)
    return np.array(_items_at_few_picks(picks, n), np.int64)


def _first_distinct(stream: Stream, n: int, size: int) -> Array:
    """From a huge population R draws with replacement, and passes over repeats."""
    drawn = np.empty(0, np.int64)
    while len(drawn) < size:
        drawn = pd.unique(np.concatenate([drawn, with_replacement(stream, n, size - len(drawn))]))
    return drawn


def _heaviest_first(shares: Array) -> Array:
    """The order of falling weight. Ties fall as Williams' heapsort leaves them, as in R."""
    order = np.argsort(-shares)
    if np.diff(shares[order]).all():
        return order
    keys = shares.tolist()
    heap = list(range(len(shares)))

    def sift_down(item: int, place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            if child + 1 < end and keys[heap[child]] > keys[heap[child + 1]]:
                child += 1
            if keys[item] <= keys[heap[child]]:
                break
            heap[place] = heap[child]
            place = child
        heap[place] = item

    for place in reversed(range(len(heap) // 2)):
        sift_down(heap[place], place, len(heap))
    for end in reversed(range(1, len(heap))):
        item = heap[end]
        heap[end] = heap[0]
        sift_down(item, 0, end)
    return np.array(heap)


def _positions_with_uniforms(stream: Stream, n: int, size: int) -> tuple[Array, Array]:
    """Pairs of a position under `n` and the uniform that follows it."""
    drawn, uniforms = np.empty(size, np.int64), np.empty(size)
    width = _words_per_try(n)
    done = 0
    while done < size:
        words = stream.peek((width + 1) * min(2 * (size - done) + 8, BLOCK))
        tries = _join_bits([words[part : part - width] for part in range(width)], n)
        accepted = (tries < n).tolist()
        starts: list[int] = []
        place = 0
        while place < len(accepted) and done + len(starts) < size:
            if accepted[place]:
                starts.append(place)
                place += 1  # For the uniform.
            place += width
        stream.skip(place)
        kept = np.array(starts, np.intp)
        drawn[done : done + len(kept)] = tries[kept]
        uniforms[done : done + len(kept)] = as_uniforms(words[kept + width])
        done += len(kept)
    return drawn, uniforms


def _alias_table(shares: Array) -> tuple[Array, Array]:
    """The chance that each cell keeps its own position, and the position that it otherwise gives.

    The table is built in the order of Ripley's Stochastic Simulation (1987).
    """
    n = len(shares)
    scaled = shares * n
    chances, aliases = scaled.tolist(), list(range(n))
    light = np.flatnonzero(scaled < 1).tolist()
    queue = light + np.flatnonzero(scaled >= 1)[::-1].tolist()
    first_heavy = len(light)
    if light:
        for cell in queue[:-1]:
            if first_heavy == n:
                break
            donor = aliases[cell] = queue[first_heavy]
            chances[donor] += chances[cell] - 1
            if chances[donor] < 1:
                first_heavy += 1
    return np.array(chances), np.array(aliases)


def _alias_source(shares: Array) -> Source:
    """Walker's method, which R uses when many of the things have a fair chance."""
    chances, aliases = _alias_table(shares)

    def draw_positions(stream: Stream, size: int) -> Array:
        cells, uniforms = _positions_with_uniforms(stream, len(shares), size)
        return np.where(uniforms < chances[cells], cells, aliases[cells])

    return draw_positions


def _as_shares(weights: Array) -> Array:
    """The weights over their total. It is summed in order, since the last bit can tip a draw."""
    return weights / weights.cumsum()[-1]


def _weighted_source(weights: Array) -> Source:
    """What draws positions with replacement, in proportion to these weights."""
    shares = _as_shares(weights)
    if np.count_nonzero(len(shares) * shares > 0.1) > _ALIAS_METHOD_ABOVE:
        return _alias_source(shares)
    order = _heaviest_first(shares)
    boundaries = shares[order].cumsum()[:-1]
    return lambda stream, size: order[boundaries.searchsorted(stream.uniforms(size))]


@lru_cache(maxsize=16)
def _cached_weighted_source(weights: bytes) -> Source:
    """It is kept, so that a loop sorts its weights only once."""
    return _weighted_source(np.frombuffer(weights))


def weighted(stream: Stream, weights: Array, size: int, replace: bool) -> Array:
    """`sample(length(weights), size, replace, weights) - 1`."""
    if not replace:
        return _weighted_without_replacement(stream, weights, size)
    if size == 0 or len(weights) > _MOST_WEIGHTS_KEPT:
        return _weighted_source(weights)(stream, size)
    return draw_short_run(stream, _cached_weighted_source(weights.astype(float).tobytes()), size)


def _weighted_without_replacement(stream: Stream, weights: Array, size: int) -> Array:
    """Each position is drawn in proportion to its weight among those that are left."""
    n = len(weights)
    shares = _as_shares(weights)
    order = _heaviest_first(shares)
    shares = shares[order]
    drawn = np.empty(size, np.int64)
    total = 1.0
    for turn, uniform in enumerate(stream.uniforms(size).tolist()):
        last = n - turn - 1
        pick = int(shares[:last].cumsum().searchsorted(total * uniform))
        drawn[turn] = order[pick]
        total -= shares[pick]
        shares[pick:last] = shares[pick + 1 : last + 1]
        order[pick:last] = order[pick + 1 : last + 1]
    return drawn


def positions(
    stream: Stream, n: int, size: int, replace: bool = False, weights: Array | None = None
) -> Array:
    """`sample.int(n, size, replace, weights) - 1`, for arguments that are known to be sound."""
    if weights is not None:
        return weighted(stream, weights, size, replace)
    if replace:
        return with_replacement(stream, n, size)
    return without_replacement(stream, n, size)
