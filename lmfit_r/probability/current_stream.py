"""Which random stream a draw comes from, so that no two workers repeat each other's draws.

A process has one stream, which the main thread seeds and which threads take turns to draw from.
Any other thread that sets a seed has a stream to itself from then on. A worker process starts at a
random place, as in R's parallel package.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lmfit_r.probability.stream import Stream


class _Thread(threading.local):
    """The stream that the running thread has to itself, if it has one."""

    stream: Stream | None = None


_thread = _Thread()
_process_stream = Stream()
_seeded_while_starting = False


def _start_afresh() -> None:
    """Forget the stream that a worker process has in common with its siblings."""
    global _process_stream, _seeded_while_starting
    _process_stream = Stream()
    _seeded_while_starting = False


def _after_fork() -> None:
    """A forked child also inherits the stream of the thread that forked it."""
    _thread.stream = None
    _start_afresh()


if hasattr(os, "register_at_fork"):  # Windows doesn't fork.
    os.register_at_fork(after_in_child=_after_fork)


def _is_starting_worker() -> bool:
    """Whether this is a spawned worker that is still running the top of its parent's script."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing is None:
        return False
    # A worker gets its name before it runs the script, and learns of its parent afterwards.
    is_worker = multiprocessing.current_process().name != "MainProcess"
    return is_worker and multiprocessing.parent_process() is None


def current_stream() -> Stream:
    """The stream of the running thread. Draw from it in `with current_stream() as stream:`."""
    # A seed at the top of a script gives every spawned worker the parent's data, as it should,
    # but it must not go on to give them all the same draws in their tasks.
    if _seeded_while_starting and not _is_starting_worker():
        _start_afresh()
    return _thread.stream or _process_stream


def seed_current_stream(seed: int | None) -> None:
    """Seed the running thread's draws, without disturbing a seed that another thread has set."""
    global _seeded_while_starting
    if threading.current_thread() is not threading.main_thread() and _thread.stream is None:
        _thread.stream = Stream()
    with current_stream() as stream:
        stream.seed(seed)
    if _is_starting_worker():
        _seeded_while_starting = True


@contextmanager
def separate_stream() -> Iterator[None]:
    """A block whose seeds and draws leave the current stream where it was."""
    before = _thread.stream
    _thread.stream = Stream()
    try:
        yield
    finally:
        _thread.stream = before
