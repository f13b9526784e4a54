"""The rows of each resample, drawn in the order in which R's boot package draws them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import IO, Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.progress import Progress
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.sampling import with_replacement, without_replacement
from lmfit_r.probability.stream import State, Stream
from lmfit_r.verbs.resampling.refits import batch_size

_MOST_BYTES = 2**25  # More positions than this wait in a temporary file.
_DRAWN_AT_ONCE = 2**19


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


@dataclass(frozen=True, eq=False)
class Resamples:
    """What it takes to draw some resamples, and to draw them again."""

    count: int
    strata: list[Array]  # The positions of each stratum's rows.
    permuted: bool
    start: State  # The random stream before the first draw.

    @classmethod
    def draw(
        cls, count: int, strata: list[Array], permuted: bool = False
    ) -> tuple["Resamples", Iterator[Array]]:
        """New resamples, with their positions a batch at a time, a resample to a row."""
        with current_stream() as stream:
            resamples = cls(count, strata, permuted, stream.save())
            return resamples, resamples._draw_from(stream)

    @property
    def rows(self) -> int:
        """The number of rows in each resample."""
        return sum(map(len, self.strata))

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        """Runs of rows that are drawn for all resamples at once, each with its stratum."""
        for stratum in self.strata:
            step = len(stratum) if self.permuted else max(_DRAWN_AT_ONCE // self.count, 1)
            for start in range(0, len(stratum), step):
                yield stratum[start : start + step], stratum

    def _picks(self, height: int, size: int, stream: Stream) -> Iterator[Array]:
        """Which of a stratum's `size` rows fill a block of `height`, resample after resample."""
        if size == 1:
            yield np.zeros(self.count, int)
        elif self.permuted:
            yield from (without_replacement(stream, size, size) for _ in range(self.count))
        else:
            # R draws each resample's first row, then the second: none is whole until the end.
            yield with_replacement(stream, size, height * self.count).reshape(height, -1).T

    def _write_positions(self, stream: Stream, file: IO[bytes], dtype: np.dtype[Any]) -> None:
        """Draw every resample's positions into a file, block after block."""
        with Progress("drawing", self.rows * self.count) as progress:
            for rows, stratum in self._blocks():
                members = stratum.astype(dtype)
                for picks in self._picks(len(rows), len(stratum), stream):
                    file.write(members[picks].tobytes())
                    progress.advance(picks.size)

    def _read_batches(self, file: IO[bytes], dtype: np.dtype[Any]) -> Iterator[Array]:
        """Put whole resamples together from the blocks in the file, a batch at a time."""
        blocks = [rows for rows, _ in self._blocks()]
        size = batch_size(self.rows)
        for first in range(0, self.count, size):
            batch = np.empty((min(size, self.count - first), self.rows), np.intp)
            rows_done = 0
            for rows in blocks:
                file.seek((rows_done * self.count + first * len(rows)) * dtype.itemsize)
                stored = file.read(len(batch) * len(rows) * dtype.itemsize)
                # Without strata the rows are in order, and a slice is quicker.
                places = rows if len(self.strata) > 1 else slice(rows_done, rows_done + len(rows))
                batch[:, places] = np.frombuffer(stored, dtype).reshape(len(batch), -1)
                rows_done += len(rows)
            yield batch

    def _batches(self, stream: Stream) -> Iterator[Array]:
        dtype = np.min_scalar_type(self.rows)
        with tempfile.SpooledTemporaryFile(_MOST_BYTES) as file:
            self._write_positions(stream, file, dtype)
            yield from self._read_batches(file, dtype)

    def _draw_from(self, stream: Stream) -> Iterator[Array]:
        """Draw them all now, and give their positions a batch at a time, a resample to a row."""
        batches = self._batches(stream)
        return chain([next(batches)], batches)

    def again(self) -> Iterator[Array]:
        """The same resamples, without disturbing the stream."""
        stream = Stream()
        stream.restore(self.start)
        return self._draw_from(stream)
