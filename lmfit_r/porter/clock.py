"""The time limit on a statement, and word of its progress."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FIRST_REPORT = 2.0  # Seconds. Each later report comes after twice as long.


class OutOfTime(BaseException):
    """A statement has run past its limit. It is no `Exception`, so that nothing swallows it."""


class Clock:
    """Times one statement after another."""

    def __init__(self, seconds: float, progress: Callable[[str], None] | None) -> None:
        self.seconds = seconds
        self._progress = progress
        self._line = 0
        self._started = float("inf")
        self._next_report = _FIRST_REPORT

    def tick(self) -> None:
        """Report a long statement's progress, and stop it at the limit."""
        elapsed = time.monotonic() - self._started
        if elapsed > self.seconds:
            raise OutOfTime
        if self._progress and elapsed >= self._next_report:
            self._next_report = 2 * elapsed
            self._progress(
                f"line {self._line} has run for {elapsed:.0f} of at most {self.seconds:g} seconds"
            )

    @contextmanager
    def timing(self, line: int) -> Iterator[None]:
        """A block that runs the statement on this line.

        The porter ticks between the steps of a loop. Where there are alarms, they also tick within
        one long call.
        """
        self._line = line
        self._started, self._next_report = time.monotonic(), _FIRST_REPORT
        has_alarms = (
            hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        )
        if has_alarms:
            before = signal.signal(signal.SIGALRM, lambda number, frame: self.tick())
            signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)
        try:
            yield
        finally:
            self._started = float("inf")
            if has_alarms:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, before)
