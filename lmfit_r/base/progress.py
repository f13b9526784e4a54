"""A progress bar for work of more than a few seconds, in a terminal or a notebook."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

_PATIENCE = 2.0  # Seconds before a bar appears.
_REFRESH = 0.2
_WIDTH = 30

Item = TypeVar("Item")


class Progress:
    """A context in which `advance` counts work towards `total`. The bar is wiped at its end."""

    def __init__(self, title: str, total: float) -> None:
        self.title, self.total, self.done = title, total, 0.0
        self._due, self._shown = time.monotonic() + _PATIENCE, ""

    def advance(self, amount: float = 1) -> None:
        """Count some more work, and redraw the bar if it is time."""
        self.done += amount
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _REFRESH
        if sys.stderr and (sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__):
            share = min(self.done / self.total, 1)
            self._shown = f"{self.title} [{'#' * int(share * _WIDTH):{_WIDTH}}] {share:4.0%}"
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)


def tracked(title: str, items: Collection[Item]) -> Iterator[Item]:
    """The items of a loop, with a bar if it is slow."""
    with Progress(title, len(items)) as progress:
        for item in items:
            yield item
            progress.advance()
