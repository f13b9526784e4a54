"""R's random stream: the words of a Mersenne twister, as uniforms and as normals.

numpy's `MT19937` gives R's words once it has R's state. They are made a block ahead, so that a
method that rejects some can look at many at once and then use up only those that R would have.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import chain
from operator import length_hint
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array

NextUniform: TypeAlias = Callable[[], float]

BLOCK = 1 << 15  # So many words, and what is made of them, stay in the processor's cache.
_LEAST_UNIFORM = 0.5 / (2**32 - 1)  # What R gives in place of 0.
_MOST_AHEAD = 8192
_SHORT_RUN = 512
_NO_WORDS = np.empty(0, np.int64)
_NO_NORMALS = np.empty(0)
_NORMALS_AHEAD = 128  # numpy makes so many in hardly more time than it makes one.


class State(NamedTuple):
    """A place in the stream, to come back to."""

    twister: Mapping[str, Any]
    words: Array


@cache
def _seeding_coefficients() -> tuple[Array, Array]:
    """The `a` and `b` that make `a * seed + b` the twister's state after R's `set.seed`.

    That state is steps 52 to 675 of the recurrence `s = 69069 s + 1`, in 32 bits.
    """
    powers = np.cumprod(np.r_[1, np.full(675, 69069)].astype(np.uint32), dtype=np.uint32)
    return powers[52:], np.cumsum(powers, dtype=np.uint32)[51:-1]


def as_uniforms(words: Array) -> Array:
    """The uniform that each word stands for."""
    values = words * 2.0**-32
    if np.count_nonzero(words) < words.size:
        values[words == 0] = _LEAST_UNIFORM
    return values


def as_normals(first: Array, second: Array, out: Array | None = None) -> Array:
    """The normal that each pair of words stands for: 27 bits of one, refined by the other."""
    shares = as_uniforms(second)
    shares += first >> 5
    shares *= 2.0**-27
    return np.asarray(special.ndtri(shares, out=out))


class Stream:
    """One sequence of 32-bit words. Until it is seeded it starts at a random place.

    A draw takes several steps, so draw inside `with stream:`, which keeps other threads out.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._generator: np.random.MT19937 | None = None
        self._restart(_NO_WORDS)

    def __enter__(self) -> "Stream":
        self.lock.acquire()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.lock.release()

    @property
    def _twister(self) -> "np.random.MT19937":
        """It is made at its first use, since `np.random` is slow to import."""
        if self._generator is None:
            self._generator = np.random.MT19937()
        return self._generator

    def _restart(self, words: Array) -> None:
        """Begin anew at these words, and forget whatever was worked out ahead."""
        self.lookahead: Any = None  # For `lookahead.py`.
        self._fill(words)

    def _end_lookahead(self) -> None:
        """Take back the variates that were drawn ahead but not used."""
        ahead, self.lookahead = self.lookahead, None
        ahead.give_back(self)

    def _fill(self, words: Array, ahead: int = 128) -> None:
        """Make these the next words. When they run out, at least `ahead` more will be made."""
        self._words = words
        self._place = 0
        self._ahead = ahead
        self._uniforms: Array | None = None  # Those that the words would make.
        # These are the normals that the words would make, with the place where they start: one run
        # for the even places and one for the odd, since other draws may take any number of words.
        self._normals = [(_NO_NORMALS, 0), (_NO_NORMALS, 1)]
        # The twister's state is kept, since it is slow to read and every fit saves it.
        self._twister_state: Mapping[str, Any] | None = None

    def seed(self, seed: int | None) -> None:
        """R's `set.seed`. None starts at a random place."""
        self._restart(_NO_WORDS)
        if seed is None:
            self._generator = None
            return
        factors, terms = _seeding_coefficients()
        key = (factors * np.uint32(seed % 2**32) + terms).tolist()  # numpy reads a list sooner.
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def save(self) -> State:
        """The present place, for `restore`."""
        if self.lookahead is not None:
            self._end_lookahead()
        if self._twister_state is None:
            self._twister_state = self._twister.state
        return State(self._twister_state, self._words[self._place :])

    def restore(self, state: State) -> None:
        """Go to a saved place."""
        self._twister.state = state.twister  # type: ignore[assignment]
        self._restart(state.words)

    def peek(self, count: int) -> Array:
        """The next words, as int64, without using them up. They must not be changed."""
        if self.lookahead is not None:
            self._end_lookahead()
        if self._place + count > len(self._words):
            left = self._words[self._place :]
            fresh = self._twister.random_raw(max(count - len(left), self._ahead)).view(np.int64)
            words = np.concatenate([left, fresh]) if len(left) else fresh
            self._fill(words, min(2 * self._ahead, _MOST_AHEAD))
        return self._words[self._place : self._place + count]

    def skip(self, count: int) -> None:
        """Use up words that `peek` has shown."""
        self._place += count

    def take(self, count: int) -> Array:
        """The next words, used up."""
        words = self.peek(count)
        self._place += count
        return words

    def uniforms(self, count: int) -> Array:
        """R's `runif(count)`. Short runs are cut from a longer one, which spares numpy's calls."""
        if count <= _SHORT_RUN:
            self.peek(count)
            if self._uniforms is None:
                self._uniforms = as_uniforms(self._words)
            self._place += count
            return self._uniforms[self._place - count : self._place]  # No part is given twice.
        if count <= BLOCK:
            return as_uniforms(self.take(count))
        values = np.empty(count)
        for start in range(0, count, BLOCK):
            values[start : start + BLOCK] = self.uniforms(min(BLOCK, count - start))
        return values

    def normals(self, count: int) -> Array:
        """R's `rnorm(count)`. Its short runs too are cut from a longer one."""
        if self.lookahead is not None:
            self._end_lookahead()
        normals, start = self._normals[self._place % 2]
        first = (self._place - start) // 2
        if first + count > len(normals):
            if count > _SHORT_RUN:
                return self._many_normals(count)
            words = self.peek(2 * max(2 * count, _NORMALS_AHEAD, self._ahead // 8))
            normals = as_normals(words[::2], words[1::2])
            self._normals[self._place % 2] = (normals, self._place)
            first = 0
        self._place += 2 * count
        return normals[first : first + count]  # No part is given twice, so none is copied.

    def _many_normals(self, count: int) -> Array:
        values = np.empty(count)
        for start in range(0, count, BLOCK // 2):
            part = values[start : start + BLOCK // 2]
            words = self.take(2 * len(part))
            as_normals(words[::2], words[1::2], part)
        return values

    def one_by_one(self, expected: int) -> "_UniformsOneByOne":
        """A context that gives the next uniform, for methods that must go a step at a time."""
        return _UniformsOneByOne(self, min(expected + 16, BLOCK))


class _UniformsOneByOne:
    """Uniforms are made a block at a time, and those that were not read go back at the end."""

    def __init__(self, stream: Stream, block_size: int) -> None:
        self._stream = stream
        self._block_size = block_size
        self._unread: Iterator[float] = iter(())

    def _next_block(self) -> Iterator[float]:
        self._unread = iter(self._stream.uniforms(self._block_size).tolist())
        return self._unread

    def __enter__(self) -> NextUniform:
        return chain.from_iterable(iter(self._next_block, None)).__next__

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._stream.skip(-length_hint(self._unread))
