"""Runs of variates from methods that take as many uniforms as they need.

Where one variate starts in the stream depends on all before it. So for a long run numpy tries the
method's commonest path from every place in a block of the stream, and a loop then only hops from
start to start. Rarer paths are left to the method itself.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import BLOCK, NextUniform, Stream, as_normals, as_uniforms

# A function that makes one variate from as many uniforms as it needs.
Variate: TypeAlias = Callable[[NextUniform], float]

_LONG_RUN = 1000  # Up to here a Python loop beats numpy's calls.
_MARGIN = 255  # No vectorised method reads more words, so each length fits in a byte.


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
        vectorised: Gives, for each place in a block, the variate that would start there and the
            number of words that it takes. A length of 0 leaves that place to `variate`. A value of
            NaN is a rejected try, after which the method starts again.
    """

    variate: Variate
    vectorised: Callable[[StreamBlock], tuple[Array, Array]] | None = None


def shifted(values: Array, places: int) -> Array:
    """What is so many places further on. The last few, which are in the margin, wrap round."""
    return np.concatenate([values[places:], values[:places]])


def _draw_from_block(stream: Stream, words: int, method: Method, most: int) -> Array:
    """Draw up to `most` variates that start within the stream's next words."""
    assert method.vectorised is not None
    block = StreamBlock(stream.peek(words))
    values, lengths = method.vectorised(block)
    size = words - _MARGIN
    # Python reads bytes and memory views far faster than arrays.
    hops = lengths[:size].astype(np.uint8).tobytes() + bytes(_MARGIN)
    uniforms = block.uniforms.data
    is_start = bytearray(size)
    place = 0

    def next_uniform() -> float:
        nonlocal place
        place += 1
        if place <= words:
            return uniforms[place - 1]
        return float(as_uniforms(stream.peek(place)[-1:])[0])

    while place < size:
        start = place
        while hop := hops[start]:
            is_start[start] = 1
            start += hop
        place = start
        if start < size:
            is_start[start] = 1
            values[start] = method.variate(next_uniform)
            lengths[start] = place - start
    accepted = np.frombuffer(is_start, bool) & ~np.isnan(values[:size])
    starts = accepted.nonzero()[0][:most]
    if len(starts) == most:
        place = int(starts[-1] + lengths[starts[-1]])
    stream.skip(place)
    return values.take(starts)


@np.errstate(all="ignore")
def _long_run(stream: Stream, count: int, method: Method) -> Array:
    values = np.empty(count)
    done = 0
    while done < count:
        words = min(5 * (count - done) + 2 * _MARGIN, BLOCK)
        part = _draw_from_block(stream, words, method, count - done)
        values[done : done + len(part)] = part
        done += len(part)
    return values


def draw_run(
    stream: Stream, count: int, method_for: Callable[..., Method], *parameters: Array
) -> Array:
    """Draw `count` variates in turn. Each parameter has one value, or one for each variate."""
    if any(values.size > 1 for values in parameters):
        columns = (np.broadcast_to(values, count).tolist() for values in parameters)
        with stream.one_by_one(4 * count) as next_uniform:
            methods = map(method_for, *columns)
            return np.array([method.variate(next_uniform) for method in methods], float)
    method = method_for(*[values.item() for values in parameters])
    if count > _LONG_RUN and method.vectorised:
        return _long_run(stream, count, method)
    with stream.one_by_one(4 * count) as next_uniform:
        return np.fromiter(map(method.variate, repeat(next_uniform, count)), float, count)
