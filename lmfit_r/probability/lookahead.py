"""Short runs of draws, cut from a long one that was worked out ahead.

A simulation asks for a few variates of the same kind again and again, and numpy makes a thousand
almost as quickly as it makes ten. The stream is still used up only as far as the variates that
have been handed out, so any other draw can come next and be R's.
"""

from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import Stream

Kind = TypeVar("Kind", bound=Hashable)

# A kind of variate is worked out ahead once so many have been drawn with nothing in between.
_STREAK = 256
_MOST_AHEAD = 8192


class _Lookahead:
    """The kind of variate that a stream last gave, and any more of them that are ready."""

    def __init__(self, kind: Hashable) -> None:
        self.kind = kind
        self.position = 0  # Where the last draw left the stream.
        self.streak = 0
        self.values: Array = np.empty(0)
        self.ends = np.empty(0, np.int64).data  # The stream's position after each value.
        self.used = 0


def draw_short_run(
    stream: Stream,
    kind: Kind,
    count: int,
    draw: Callable[[Stream, Kind, int], Array],
    peek: Callable[[Stream, Kind, int], tuple[Array, Array]],
) -> Array:
    """Draw one or more variates of some kind.

    `draw` makes exactly so many. `peek` makes about so many without using up the stream, and also
    gives the number of words from the present place to the end of each.
    """
    ahead = stream.lookahead
    position = stream.position
    if ahead is None or ahead.position != position or ahead.kind != kind:
        ahead = stream.lookahead = _Lookahead(kind)
    if ahead.used + count > len(ahead.values) and ahead.streak >= _STREAK:
        ahead.values, ends = peek(stream, kind, min(ahead.streak, _MOST_AHEAD) + count)
        ahead.ends = (ends + position).data  # Python reads a memory view faster than an array.
        ahead.used = 0
    ahead.streak += count
    start, end = ahead.used, ahead.used + count
    if end > len(ahead.values):
        ahead.used = len(ahead.values)
        values = draw(stream, kind, count)
        ahead.position = stream.position
        return values
    ahead.used = end
    ahead.position = ahead.ends[end - 1]
    stream.skip(ahead.position - position)
    return ahead.values[start:end]  # No part is given twice, so none is copied.
