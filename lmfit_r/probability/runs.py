"""Runs of variates from methods that take as many uniforms as they need.

Where one variate starts depends on all before it. So for a long run numpy tries the method's
commonest path from every place in a block of the stream, and a loop then only hops from start to
start. Rarer paths are left to the method itself.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import BLOCK, Draw, Stream, as_normals, as_uniforms

Variate: TypeAlias = Callable[[Draw], float]

_LONG = 1000  # Up to here a Python loop beats numpy's calls.
_MARGIN = 255  # No shortcut reads more words, so each length fits in a byte.


class Block:
    """The uniform and the normal that would be drawn from each place in a part of the stream."""

    def __init__(self, words: Array) -> None:
        self._words, self.uniforms = words, as_uniforms(words)

    @cached_property
    def normals(self) -> Array:
        """Each takes two words."""
        return as_normals(self._words, later(self._words, 1))


class Method(NamedTuple):
    """How to draw from a law with given parameters.

    `shortcut` gives, for each place in a block, the variate and the number of words that it takes,
    or 0 words to leave it to `variate`. A NaN is a rejected try, after which the method restarts.
    """

    variate: Variate
    shortcut: Callable[[Block], tuple[Array, Array]] | None = None


def later(values: Array, places: int) -> Array:
    """What is so many places further on. The last few, which are in the margin, wrap round."""
    return np.concatenate([values[places:], values[:places]])


def _followed(stream: Stream, block: Block, method: Method, most: int) -> Array:
    """Up to `most` variates that start in this block, used up."""
    assert method.shortcut is not None
    values, lengths = method.shortcut(block)
    size = len(values) - _MARGIN
    hops = lengths[:size].astype(np.uint8).tobytes() + bytes(_MARGIN)
    visited, uniforms, place = bytearray(size), block.uniforms.data, 0

    def draw() -> float:
        nonlocal place
        place += 1
        if place <= len(uniforms):
            return uniforms[place - 1]
        return float(as_uniforms(stream.peek(place)[-1:])[0])

    while place < size:
        start = place
        while hop := hops[start]:
            visited[start] = 1
            start += hop
        place = start
        if start < size:
            visited[start] = 1
            values[start] = method.variate(draw)
            lengths[start] = place - start
    starts = (np.frombuffer(visited, bool) & ~np.isnan(values[:size])).nonzero()[0][:most]
    stream.skip(int(starts[-1] + lengths[starts[-1]]) if len(starts) == most else place)
    return values.take(starts)


@np.errstate(all="ignore")
def _long_run(stream: Stream, count: int, method: Method) -> Array:
    values, done = np.empty(count), 0
    while done < count:
        block = Block(stream.peek(min(5 * (count - done) + 2 * _MARGIN, BLOCK)))
        part = _followed(stream, block, method, count - done)
        values[done : done + len(part)] = part
        done += len(part)
    return values


def in_turn(stream: Stream, count: int, law: Callable[..., Method], *parameters: Array) -> Array:
    """`count` variates of a law. Each parameter has one value, or one for each variate."""
    if any(values.size > 1 for values in parameters):
        columns = (np.broadcast_to(values, count).tolist() for values in parameters)
        with stream.one_by_one(4 * count) as draw:
            return np.array([method.variate(draw) for method in map(law, *columns)], float)
    method = law(*[values.item() for values in parameters])
    if count > _LONG and method.shortcut:
        return _long_run(stream, count, method)
    with stream.one_by_one(4 * count) as draw:
        return np.fromiter(map(method.variate, repeat(draw, count)), float, count)
