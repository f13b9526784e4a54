"""The rows of each resample, drawn in the order in which R's boot package draws them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.progress import Progress
from lmfit_r.probability.sampling import with_replacement, without_replacement
from lmfit_r.probability.stream import STREAM, State, Stream
from lmfit_r.verbs.resampling.refits import batch_size

_MOST_BYTES = 2**25  # More positions than this wait in a temporary file.
_DRAWN_AT_ONCE = 2**16


def repeat_count(argument: str, value: object, each: int = 1) -> int:
    """How many times to repeat something that gives `each` numbers."""
    if not isinstance(value, Real) or not float(value).is_integer() or value < 1:
        raise LmfitError(f"`{argument}` must be a whole number from 1 up, not {value!r}")
    count = int(float(value))
    what = f"`{argument}` asks for {count * each:,} numbers"
    limits.check(count * each, limits.GENERATED_VALUES, what)
    return count


def counts_of(positions: Array) -> Array:
    """How often each resample has each row."""
    count, rows = positions.shape
    cells = positions + np.arange(0, count * rows, rows)[:, None]
    return np.bincount(cells.ravel("K"), minlength=count * rows).reshape(count, rows).astype(float)


def _storage(rows: int, count: int) -> Array:
    kind = np.min_scalar_type(rows)
    if rows * count * kind.itemsize <= _MOST_BYTES:
        return np.empty((rows, count), kind)
    with tempfile.TemporaryFile() as file:  # The map outlives the handle.
        return np.memmap(file, kind, "w+", shape=(rows, count))


@dataclass(frozen=True, eq=False)
class Resamples:
    """What it takes to draw some resamples, and to draw them again."""

    count: int
    strata: list[Array]  # The rows of each.
    permuted: bool
    start: State

    @classmethod
    def planned(cls, count: int, strata: list[Array], permuted: bool = False) -> "Resamples":
        """Resamples that start at the stream's present place."""
        return cls(count, strata, permuted, STREAM.save())

    @property
    def rows(self) -> int:
        """The number of rows in each."""
        return sum(map(len, self.strata))

    def _fill(self, drawn: Array, rows: Array, stream: Stream, progress: Progress) -> None:
        size = len(rows)
        if size == 1:
            drawn[rows] = rows
        elif self.permuted:
            for resample in range(self.count):
                drawn[rows, resample] = rows[without_replacement(stream, size, size)]
                progress.advance(size)
        else:
            # R draws every resample's first row, then the second: none is whole till the end.
            step = max(_DRAWN_AT_ONCE // self.count, 1)
            for start in range(0, size, step):
                some = rows[start : start + step]
                picks = with_replacement(stream, size, len(some) * self.count)
                drawn[some] = (picks if size == len(drawn) else rows[picks]).reshape(len(some), -1)
                progress.advance(len(picks))

    def draw(self, stream: Stream = STREAM) -> Iterator[Array]:
        """Draw them all now, and give their positions a batch at a time, a resample to a row."""
        drawn = _storage(self.rows, self.count)
        with Progress("drawing", drawn.size) as progress:
            for rows in self.strata:
                self._fill(drawn, rows, stream, progress)
        size = batch_size(self.rows)
        starts = range(0, self.count, size)
        return (np.array(drawn[:, at : at + size].T, np.intp, order="C") for at in starts)

    def again(self) -> Iterator[Array]:
        """The same resamples, without disturbing the stream."""
        stream = Stream()
        stream.restore(self.start)
        return self.draw(stream)
