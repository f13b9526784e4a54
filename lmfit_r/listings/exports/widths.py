"""The size of type and the widths of columns that fit a table on a page.

Word would share the page equally among the columns, and break "N = 7,874" to do it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lmfit_r.listings.exports.document import DocumentTable

# Lengths are in twentieths of a point, as Word's are.
PAGE_WIDTH = 8640
CELL_MARGIN = 80
INDENT = 200
# The size of type of every table, unless it has so many columns that words would break.
_POINTS = 9
_FEWEST_POINTS = 6


@dataclass(frozen=True)
class TableSize:
    """How a table is fitted to the page."""

    points: int  # The size of its type.
    widths: list[int]


def unbreakable(header: str) -> str:
    """A header in which "N = 7,874" stays on one line."""
    return re.sub(r"\b([Nn]) = (?=\d)", "\\1\u00a0=\u00a0", header)


def _words(text: str) -> list[str]:
    return unbreakable(text).split(" ")


def _letter_width(letter: str) -> int:
    """About how wide a letter is in a broad typeface, for each point of its size."""
    if letter in " \u00a0,.:;()[]|fijlrt":
        return 8
    return 19 if letter in "mwMW%" else 12


def _text_width(texts: Iterable[str], break_up: Callable[[str], list[str]]) -> int:
    lines = [line for text in texts for line in break_up(text)]
    widest = max((sum(map(_letter_width, line)) for line in lines), default=0)
    return widest * 8 // 7 + 4  # A seventh more, for bold.


def _column_widths(table: DocumentTable, break_up: Callable[[str], list[str]]) -> list[int]:
    """The width of each column for each point of type, if `break_up` gives each cell's lines."""
    widths = [_text_width(column, break_up) for column in table.columns()]
    if table.indented:
        widths[0] += INDENT // _POINTS
    first = 0
    for text, count in table.spans():
        lacking = _text_width([text], break_up) - sum(widths[first : first + count])
        widths[first] += max(0, lacking)
        first += count
    return widths


def fit_to_page(table: DocumentTable) -> TableSize:
    """Wrap cells as little as need be, and never inside a word."""
    unwrapped = _column_widths(table, str.splitlines)
    wrapped = _column_widths(table, _words)
    room = PAGE_WIDTH - 2 * CELL_MARGIN * len(unwrapped)
    points = max(_FEWEST_POINTS, min(_POINTS, room // sum(wrapped)))
    # Each column gets its least width, and the same share of what more it could use.
    spare = room / points - sum(wrapped)
    share = min(1, max(0, spare / max(sum(unwrapped) - sum(wrapped), 1)))
    widths = [
        int(points * (least + share * (most - least))) + 2 * CELL_MARGIN
        for least, most in zip(wrapped, unwrapped)
    ]
    total = min(sum(widths), PAGE_WIDTH)
    if table.notes:  # Under a narrow table they would run to many lines.
        total = max(total, PAGE_WIDTH // 2)
    return TableSize(points, [width * total // sum(widths) for width in widths])
