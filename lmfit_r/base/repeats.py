"""Warnings from work that is repeated many times."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from lmfit_r.base.errors import held_warnings, warn

_MOST_KINDS = 10


@contextmanager
def counted_warnings(noun: str) -> Iterator[None]:
    """Give each of our warnings once, at the end, with how many of the `noun` raised it."""
    with held_warnings() as messages:
        yield
    counts: Counter[str] = Counter()
    for message in messages:
        if message in counts or len(counts) < _MOST_KINDS:
            counts[message] += 1
        else:
            counts["other warnings"] += 1
    for message, times in counts.items():
        warn(f"{message} (in {times:,} of the {noun})")
