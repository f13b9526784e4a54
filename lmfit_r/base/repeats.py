"""Warnings from work that is repeated many times."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lmfit_r.base.errors import LmfitWarning, warn

_MOST_KINDS = 10


@contextmanager
def counted_warnings(noun: str) -> Iterator[None]:
    """Give each of our warnings once, at the end, with how many of the `noun` raised it."""
    counts: Counter[str] = Counter()
    show = warnings.showwarning

    def count(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, LmfitWarning):
            show(message, category, *where, **more)
        elif str(message) in counts or len(counts) < _MOST_KINDS:
            counts[str(message)] += 1
        else:
            counts["other warnings"] += 1

    with warnings.catch_warnings(action="always", category=LmfitWarning):
        warnings.showwarning = count
        yield
    for message, times in counts.items():
        warn(f"{message} (in {times:,} of the {noun})")
