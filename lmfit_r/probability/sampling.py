"""The positions, from 0, that R's `sample` draws. numpy's methods use the stream differently."""

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import BLOCK, Stream, as_uniforms

_HASHED_ABOVE = 10_000_000
_ALIAS_ABOVE = 200
_FEW = 300  # Up to here a Python loop beats numpy's calls.


def _width(n: int) -> int:
    """How many words R spends on each try at a position under `n`."""
    return (n - 1).bit_length() // 16 + 1


def _joined(parts: list[Array], n: int) -> Array:
    """Numbers with as many bits as `n - 1`, from the top halves of words."""
    values = parts[0] >> 16
    for part in parts[1:]:
        values <<= 16
        values |= part >> 16
    values &= (1 << (n - 1).bit_length()) - 1
    return values


def _candidates(stream: Stream, n: int, wanted: int) -> tuple[Array, int]:
    """About enough tries for `wanted` of them to be under `n`, and the words in each."""
    width, tries = _width(n), (wanted << (n - 1).bit_length()) // n + wanted // 16 + 16
    words = stream.peek(width * min(tries, BLOCK))
    return _joined([words[part::width] for part in range(width)], n), width


def with_replacement(stream: Stream, n: int, size: int) -> Array:
    """`sample(n, size, replace = TRUE) - 1`. Many samples in a row are one long sample."""
    drawn, done = np.empty(size, np.int64), 0
    while done < size:
        values, width = _candidates(stream, n, size - done)
        kept = (values < n).nonzero()[0][: size - done]
        values.take(kept, out=drawn[done : done + len(kept)], mode="clip")
        done += len(kept)
        stream.skip(width * (int(kept[-1]) + 1 if done == size else len(values)))
    return drawn


def _shrinking(stream: Stream, n: int, size: int) -> Array:
    """A position under `n`, then one under `n - 1`, and so on."""
    parts, last = [], n - size
    while n > max(last, _FEW):
        wanted = min(n - last, n - (1 << (n - 1).bit_length()) // 2)  # While the bits are the same.
        values, width = _candidates(stream, n, wanted)
        # Each verdict depends on the earlier ones alone, so repeating them settles on R's.
        fits = values < n
        while not np.array_equal(fits, again := values < n - (fits.cumsum() - fits)):
            fits = again
        kept = fits.nonzero()[0][:wanted]
        stream.skip(width * (int(kept[-1]) + 1 if len(kept) == wanted else len(values)))
        parts.append(values.take(kept))
        n -= len(kept)
    return np.concatenate([*parts, np.array(_few_shrinking(stream, n, last), np.int64)])


def _few_shrinking(stream: Stream, n: int, last: int) -> list[int]:
    """The same for a small `n`, until `last` are left."""
    picks: list[int] = []
    while n > last:
        mask, used = (1 << (n - 1).bit_length()) - 1, 0
        for word in (stream.peek(2 * (n - last) + 8) >> 16).tolist():
            used += 1
            if word & mask < n:
                picks.append(word & mask)
                n -= 1
                if n == last:
                    break
                if n - 1 <= mask >> 1:
                    mask >>= 1
        stream.skip(used)
    return picks


def _found_at(picks: Array, n: int) -> Array:
    """What each pick finds: its own position, or what was moved there when it was last picked."""
    size, bits = len(picks), len(picks).bit_length()
    turns = np.arange(size)
    keys = np.sort(picks << bits | turns)
    places, order = keys >> bits, keys & ((1 << bits) - 1)
    again = places[1:] == places[:-1]
    # A turn moves the last of those left, which an earlier turn may have moved there, and so on.
    final = (np.append(~again, True) & (places >= n - size)).nonzero()[0]
    turns[n - 1 - places.take(final)] = order.take(final)
    while not np.array_equal(turns, earlier := turns.take(turns)):
        turns = earlier
    repeats = again.nonzero()[0]
    found = picks.copy()
    found[order.take(repeats + 1)] = n - 1 - turns.take(order.take(repeats))
    return found


def without_replacement(stream: Stream, n: int, size: int) -> Array:
    """`sample(n, size) - 1`: the last of those left fills the place of each that is drawn."""
    if n > _HASHED_ABOVE and size <= n / 2:
        return _first_distinct(stream, n, size)
    if size > _FEW:
        return _found_at(_shrinking(stream, n, size), n)
    picks = (
        _shrinking(stream, n, size).tolist() if n > _FEW else _few_shrinking(stream, n, n - size)
    )
    lasts = range(n - 1, -1, -1)
    if n > 8 * size:
        moved: dict[int, int] = {}
        for turn, (pick, last) in enumerate(zip(picks, lasts)):
            picks[turn], moved[pick] = moved.get(pick, pick), moved.get(last, last)
        return np.array(picks, np.int64)
    pool = list(range(n))
    for pick, last in zip(picks, lasts):
        pool[pick], pool[last] = pool[last], pool[pick]
    return np.array(pool[n - size :][::-1], np.int64)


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
    keys, heap = shares.tolist(), list(range(len(shares)))

    def sink(item: int, place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            if child + 1 < end and keys[heap[child]] > keys[heap[child + 1]]:
                child += 1
            if keys[item] <= keys[heap[child]]:
                break
            heap[place], place = heap[child], child
        heap[place] = item

    for place in reversed(range(len(heap) // 2)):
        sink(heap[place], place, len(heap))
    for end in reversed(range(1, len(heap))):
        item, heap[end] = heap[end], heap[0]
        sink(item, 0, end)
    return np.array(heap)


def _cells_and_uniforms(stream: Stream, n: int, size: int) -> tuple[Array, Array]:
    """Pairs of a position under `n` and the uniform that follows it."""
    cells, uniforms, done = np.empty(size, np.int64), np.empty(size), 0
    width = _width(n)
    while done < size:
        words = stream.peek((width + 1) * min(2 * (size - done) + 8, BLOCK))
        values = _joined([words[part : part - width] for part in range(width)], n)
        starts: list[int] = []
        place, fits = 0, (values < n).tolist()
        while place < len(fits) and done + len(starts) < size:
            if fits[place]:
                starts.append(place)
                place += 1
            place += width
        stream.skip(place)
        kept, new = np.array(starts, np.intp), slice(done, done + len(starts))
        cells[new], uniforms[new], done = values[kept], as_uniforms(words[kept + width]), new.stop
    return cells, uniforms


def _by_alias(stream: Stream, shares: Array, size: int) -> Array:
    """Walker's alias method, with the table of Ripley's Stochastic Simulation (1987)."""
    n = len(shares)
    scaled = shares * n
    light = np.flatnonzero(scaled < 1).tolist()
    queue = light + np.flatnonzero(scaled >= 1)[::-1].tolist()
    cuts, aliases, donor = scaled.tolist(), list(range(n)), len(light)
    for taker in queue[:-1] if light else ():
        if donor == n:
            break
        aliases[taker] = giver = queue[donor]
        cuts[giver] += cuts[taker] - 1
        donor += cuts[giver] < 1
    cells, uniforms = _cells_and_uniforms(stream, n, size)
    return np.where(uniforms < np.array(cuts)[cells], cells, np.array(aliases)[cells])


def weighted(stream: Stream, weights: Array, size: int, replace: bool) -> Array:
    """`sample(length(weights), size, replace, weights) - 1`."""
    n = len(weights)
    shares = weights / weights.cumsum()[-1]  # Summed in order, since the last bit can tip a draw.
    if replace and np.count_nonzero(n * shares > 0.1) > _ALIAS_ABOVE:
        return _by_alias(stream, shares, size)
    order = _heaviest_first(shares)
    shares = shares[order]
    if replace:
        return order[shares.cumsum()[:-1].searchsorted(stream.uniforms(size))]
    drawn, total = np.empty(size, np.int64), 1.0
    for turn, uniform in enumerate(stream.uniforms(size).tolist()):
        last = n - turn - 1
        pick = int(shares[:last].cumsum().searchsorted(total * uniform))
        drawn[turn] = order[pick]
        total -= shares[pick]
        shares[pick:last], order[pick:last] = (
            shares[pick + 1 : last + 1],
            order[pick + 1 : last + 1],
        )
    return drawn


def positions(
    stream: Stream, n: int, size: int, replace: bool = False, weights: Array | None = None
) -> Array:
    """`sample.int(n, size, replace, weights) - 1`, for arguments that are known to be sound."""
    if weights is not None:
        return weighted(stream, weights, size, replace)
    return (with_replacement if replace else without_replacement)(stream, n, size)
