"""Short runs of draws, cut from a long one that was drawn ahead.

A simulation asks for a few variates of the same kind again and again, and numpy makes a thousand
almost as quickly as it makes ten. Before anything else reads the stream, it is put back to where
the variates that were handed out would have left it. So any other draw can come next and be R's.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.probability.stream import State, Stream

# A function that draws so many variates. Two draws in a row must equal one that is as long as both.
Source: TypeAlias = Callable[[Stream, int], Array]

_STREAK = 16  # Variates are drawn ahead after so many calls with nothing in between.
_LONGEST_SHORT_RUN = 1000
_MOST_AHEAD = 8192
_NO_VALUES = np.empty(0)


class _Lookahead:
    """The source that a stream last served, and any of its variates that were drawn ahead."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.streak = 0
        self.values: Array = _NO_VALUES
        self.used = 0
        self.start: State | None = None  # Where the stream stood before `values`.

    def give_back(self, stream: Stream) -> None:
        """Return the stream to the end of the variates that were used, by drawing them again."""
        if self.start is not None and self.used < len(self.values):
            stream.restore(self.start)
            self.source(stream, self.used)


def draw_short_run(stream: Stream, source: Source, count: int) -> Array:
    """Draw one or more variates. A loop must pass the very same `source` every time round."""
    with stream.lock:
        ahead = stream.lookahead
        if ahead is None or ahead.source is not source:
            ahead = _Lookahead(source)
        ahead.streak += 1
        start = ahead.used
        end = start + count
        if end > len(ahead.values):
            return _draw_afresh(stream, ahead, count)
        ahead.used = end
        return ahead.values[start:end]  # No part is given twice, so none is copied.


def _draw_afresh(stream: Stream, ahead: _Lookahead, count: int) -> Array:
    """Draw `count` variates, and in a long streak also those that later calls should want."""
    if ahead.used < len(ahead.values):
        # To give back these last few would mean drawing all the others again.
        left = ahead.values[ahead.used :]
        ahead.used = len(ahead.values)
        return np.concatenate([left, _draw_afresh(stream, ahead, count - len(left))])
    if ahead.streak < _STREAK or count > _LONGEST_SHORT_RUN:
        values = ahead.source(stream, count)
        ahead.values = _NO_VALUES
        ahead.used = 0
    else:
        calls = min(ahead.streak, _MOST_AHEAD // count)
        start = stream.save()
        ahead.values = ahead.source(stream, calls * count)
        ahead.start = start
        ahead.used = count
        values = ahead.values[:count]
    stream.lookahead = ahead
    return values
