"""A progress bar for work of more than a few seconds, in a terminal or a notebook."""

import os
import sys
import time
from collections.abc import Collection, Iterator
from typing import Self, TypeVar

_PATIENCE = 2.0  # Seconds before a bar appears.
_REFRESH = 0.2  # Seconds between its redrawings.
_WIDTH = 30

Item = TypeVar("Item")


class _TerminalLine:
    """A line of the terminal, which is written over in place."""

    def __init__(self) -> None:
        self._length = 0

    def draw(self, text: str) -> None:
        self._length = len(text)
        print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        print(f"\r{' ' * self._length}\r", end="", file=sys.stderr, flush=True)


class _NotebookLine:
    """An output that is replaced as it changes. Printed text would stay in the saved notebook."""

    def __init__(self) -> None:
        self._handle = sys.modules["IPython.display"].DisplayHandle()
        self._is_shown = False

    def draw(self, text: str) -> None:
        send = self._handle.update if self._is_shown else self._handle.display
        send({"text/plain": text}, raw=True)
        self._is_shown = True

    def wipe(self) -> None:
        self._handle.update({}, raw=True)


def _watched_line() -> _TerminalLine | _NotebookLine | None:
    """Where a bar would be seen. Nobody watches a log file, or a document that Quarto renders."""
    if sys.stderr is None or "QUARTO_FIG_FORMAT" in os.environ:
        return None
    if "ipykernel" in type(sys.stderr).__module__ and "IPython.display" in sys.modules:
        return _NotebookLine()
    return _TerminalLine() if sys.stderr.isatty() else None


class Progress:
    """A context in which `advance` counts work towards `total`. The bar is wiped at its end."""

    def __init__(self, title: str, total: float) -> None:
        self.title = title
        self.total = total
        self.done = 0.0
        self._next_drawing = time.monotonic() + _PATIENCE
        self._line: _TerminalLine | _NotebookLine | None = None

    def advance(self, amount: float = 1) -> None:
        """Count some more work, and redraw the bar if it is time."""
        self.done += amount
        if time.monotonic() < self._next_drawing:
            return
        self._next_drawing = time.monotonic() + _REFRESH
        self._line = self._line or _watched_line()
        if self._line is not None:
            share = min(self.done / self.total, 1)
            bar = "#" * int(share * _WIDTH)
            self._line.draw(f"{self.title} [{bar:{_WIDTH}}] {share:4.0%}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._line is not None:
            self._line.wipe()


def with_progress_bar(title: str, items: Collection[Item]) -> Iterator[Item]:
    """The items of a loop, with a bar if it is slow."""
    with Progress(title, len(items)) as progress:
        for item in items:
            yield item
            progress.advance()
