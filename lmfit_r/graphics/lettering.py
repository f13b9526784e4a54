"""Which labels are set as mathematics: those that an author typed, never names from the data."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from lmfit_r.base.errors import warn

if TYPE_CHECKING:
    from matplotlib.text import Text

# Mathematics between dollar signs. The conditions tell it from prices and from R's `d$x`.
_FORMULA = re.compile(
    r"""
    (?<!\\) (?: (?<!\w)\$ | \$(?=[\\^_]) )  # After a word, only as in R$^2$.
    (?![\s)/,]) (?:\\\$|[^$\n])+ (?<![\s(\\])  # The first and last characters touch the signs.
    \$ (?!\d)
    """,
    re.VERBOSE,
)


class Mathematics(str):
    """A label that matplotlib should set as mathematics between its dollar signs."""


@lru_cache(maxsize=256)
def _can_be_set(text: str) -> bool:
    """Whether matplotlib can read it. Otherwise it would fail much later, as the page is drawn."""
    from matplotlib.mathtext import MathTextParser

    try:
        for line in text.split("\n"):
            MathTextParser("path").parse(line)
    except ValueError:
        return False
    return True


def author_label(text: str) -> str:
    """A label from the author, marked as `Mathematics` if it holds some."""
    if "$" not in text or not _FORMULA.search(text):
        return text
    if "$" in _FORMULA.sub("", text).replace(r"\$", ""):
        return text  # A dollar sign is left over, so they are probably all money.
    if not _can_be_set(text):
        warn(f"matplotlib can't set {text!r} as mathematics, so it is shown as it was typed")
        return text
    return Mathematics(text)


def typed_names(names: list[str], given: object) -> list[str]:
    """The names made from an argument. A string, list or tuple is typed; a column is data."""
    if isinstance(given, str | list | tuple):
        return [author_label(name) for name in names]
    return names


def join_labels(lines: Iterable[str]) -> str:
    """Labels as the lines of one label, in which each is set as it would have been alone."""
    lines = list(lines)
    if not any(isinstance(line, Mathematics) for line in lines):
        return "\n".join(lines)
    safe = [line if isinstance(line, Mathematics) else line.replace("$", r"\$") for line in lines]
    return Mathematics("\n".join(safe))


def drawn(artist: "Text") -> str:
    """A label that is already on a plot, marked as it was when it was drawn."""
    text = artist.get_text()
    return Mathematics(text) if artist.get_parse_math() and "$" in text else text


def setting(text: str) -> dict[str, bool]:
    """matplotlib's keywords for one label."""
    return {"parse_math": isinstance(text, Mathematics), "usetex": False}
