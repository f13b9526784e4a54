"""Runs of variates from methods that take as many uniforms as they need.

Where one variate starts in the stream depends on all before it. So for a long run numpy tries the
method's commonest path from every place in a block of the stream, and a loop then only leaps along
the chain of starts. Rarer paths are left to the method itself.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import NextUniform, Stream, as_normals, as_uniforms

# A function that makes one variate from as many uniforms as it needs.
Variate: TypeAlias = Callable[[NextUniform], float]
# The variate that would start at each place in a block, and the number of words that it takes.
# A length of 0 means that the place is left undone.
AtEachPlace: TypeAlias = tuple[Array, Array]

_LONG_RUN = 400  # Up to here a Python loop beats numpy's calls.
_MARGIN = 255  # No variate starts so near to the end of a block, and a longer one is left undone.
_MOST_WORDS = 1 << 14  # With larger arrays, much of the time goes in getting fresh memory.
_DOUBLINGS = 4  # The loop leaps over 2**4 variates at a time.


class StreamBlock:
    """The uniform and the normal that would be drawn from each place in a part of the stream."""

    def __init__(self, words: Array) -> None:
        self._words = words
        self.uniforms = as_uniforms(words)

    @cached_property
    def normals(self) -> Array:
        """Each takes two words."""
        return as_normals(self._words, shifted(self._words, 1))


class Method(NamedTuple):
    """How to draw from a distribution with given parameters.

    Attributes:
        variate: Draws one variate.
        vectorised: Draws from every place in a block. What it leaves undone goes to `variate`.
        words: About how many words a variate takes.
    """

    variate: Variate
    vectorised: Callable[[StreamBlock], AtEachPlace] | None = None
    words: float = 3.5

    def at_each_place(self, block: StreamBlock) -> AtEachPlace:
        """What `vectorised` gives, for a method that is known to have it."""
        assert self.vectorised is not None
        return self.vectorised(block)


def shifted(values: Array, places: int) -> Array:
    """What is so many places further on. The last few, which are in the margin, wrap round."""
    return np.concatenate([values[places:], values[:places]])


def add_lengths(first: Array, second: Array) -> Array:
    """The words that two steps take in all. If either is left undone, so is the whole."""
    return (first + second) * (np.minimum(first, second) > 0)


def until_accepted(values: Array, lengths: Array, rejected: Array) -> AtEachPlace:
    """Tries made into variates, in place: after a rejected try comes the one where it ends."""
    starts = rejected.nonzero()[0]
    while len(starts):
        so_far = lengths.take(starts)
        ends = starts + so_far
        values[starts] = values.take(ends, mode="clip")
        lengths[starts] = in_all = add_lengths(so_far, lengths.take(ends, mode="clip"))
        rejected[starts] = again = rejected.take(ends, mode="clip")
        starts = starts[again & (in_all > 0) & (in_all <= _MARGIN)]
    return values, lengths


def _find_starts(
    stream: Stream, block: StreamBlock, method: Method, values: Array, lengths: Array
) -> Array:
    """Whether a variate starts at each place before the margin.

    Where the vectorised method left a start undone, this fills in its value and its length.
    """
    size = len(values) - _MARGIN
    # A place that is left undone, or is in the margin, leads to itself.
    following = np.arange(len(values))
    following[:size] += lengths[:size]
    leaps = following
    for _ in range(_DOUBLINGS):
        leaps = leaps.take(leaps, mode="clip")
    # Python reads memory views far faster than arrays.
    leap_from, uniforms = leaps.data, block.uniforms.data
    landings = []
    place = 0

    def next_uniform() -> float:
        nonlocal place
        place += 1
        if place <= len(uniforms):
            return uniforms[place - 1]
        return float(as_uniforms(stream.peek(place)[-1:])[0])

    while place < size:
        start = place
        landings.append(start)
        while (landing := leap_from[start]) != start:
            landings.append(landing)
            start = landing
        place = start
        if start < size:
            values[start] = method.variate(next_uniform)
            lengths[start] = place - start
    is_start = np.zeros(len(values), bool)
    starts = np.array(landings)
    for _ in range(2**_DOUBLINGS):
        is_start[starts] = True
        starts = following.take(starts)
    return is_start[:size]


@np.errstate(all="ignore")
def _peek_run(stream: Stream, method: Method, wanted: int) -> tuple[Array, int]:
    """Up to `wanted` of the next variates, and the number of words that they take."""
    block = StreamBlock(stream.peek(min(int(method.words * wanted) + 2 * _MARGIN, _MOST_WORDS)))
    values, lengths = method.at_each_place(block)
    lengths[lengths > _MARGIN] = 0
    starts = _find_starts(stream, block, method, values, lengths).nonzero()[0][:wanted]
    return values.take(starts), int(starts[-1] + lengths[starts[-1]])


def _draw_in_blocks(stream: Stream, method: Method, count: int) -> Array:
    values = np.empty(count)
    done = 0
    while done < count:
        part, words = _peek_run(stream, method, count - done)
        stream.skip(words)
        values[done : done + len(part)] = part
        done += len(part)
    return values


def _draw_one_by_one(stream: Stream, method: Method, count: int) -> Array:
    with stream.one_by_one(2 * count) as next_uniform:
        return np.fromiter(map(method.variate, repeat(next_uniform, count)), float, count)


def draw_variates(stream: Stream, count: int, method: Method) -> Array:
    """Draw `count` variates by one method."""
    if method.vectorised is None or count <= _LONG_RUN:
        return _draw_one_by_one(stream, method, count)
    return _draw_in_blocks(stream, method, count)


def draw_run(
    stream: Stream, count: int, method_for: Callable[..., Method], *parameters: Array
) -> Array:
    """Draw `count` variates in turn. Each parameter is a number, or has one for each variate."""
    if np.ndarray not in map(type, parameters):
        return draw_variates(stream, count, method_for(*map(float, parameters)))
    columns = (np.broadcast_to(values, count).tolist() for values in parameters)
    with stream.one_by_one(4 * count) as next_uniform:
        methods = map(method_for, *columns)
        return np.array([method.variate(next_uniform) for method in methods], float)
