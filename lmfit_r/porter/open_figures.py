"""Keeping count of the figures that a script opens while it is ported, and closing them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from lmfit_r.graphics.pages import device


def figure_numbers() -> list[int]:
    """The numbers of the open figures. If nothing has imported pyplot, there can be none."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.get_fignums() if pyplot else []


def close_figures(numbers: Iterable[int]) -> None:
    """Close the open figures that have these numbers."""
    for number in numbers:
        sys.modules["matplotlib.pyplot"].close(number)


@contextmanager
def without_new_figures() -> Iterator[None]:
    """A block that only tries code, whose figures and panels must not be counted."""
    figures_before = set(figure_numbers())
    device_before = dict(vars(device))
    try:
        yield
    finally:
        vars(device).update(device_before)
        close_figures(set(figure_numbers()) - figures_before)
