"""The time limit on a statement, and word of its progress."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REPORT_EVERY = 2.0  # Seconds.


class OutOfTime(BaseException):
    """A statement has run past its limit. It is no `Exception`, so that nothing swallows it."""


class Clock:
    """Times one statement after another."""

    def __init__(self, seconds: float, progress: Callable[[str], None] | None) -> None:
        self.seconds = seconds
        self._progress = progress
        self._line = 0
        self._started = self._reported = float("inf")

    def tick(self) -> None:
        """Report a long statement's progress, and stop it at the limit."""
        now = time.monotonic()
        if now - self._started > self.seconds:
            raise OutOfTime
        if self._progress and now - self._reported >= _REPORT_EVERY:
            self._reported = now
            self._progress(f"line {self._line} has run for {now - self._started:.0f} seconds")

    @contextmanager
    def timing(self, line: int) -> Iterator[None]:
        """A block that runs the statement on this line.

        The porter ticks between the steps of a loop. Where there are alarms, they also tick within
        one long call.
        """
        self._line = line
        self._started = self._reported = time.monotonic()
        has_alarms = (
            hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        )
        if has_alarms:
            before = signal.signal(signal.SIGALRM, lambda number, frame: self.tick())
            signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)
        try:
            yield
        finally:
            self._started = self._reported = float("inf")
            if has_alarms:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, before)
