"""The size of type and the widths of columns that fit a table on a page.

Word would share the page equally among the columns, and break "N = 7,874" to do it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from lmfit_r.listings.exports.document import DocumentTable

# Lengths are in twentieths of a point, as Word's are.
PAGE_WIDTH = 8640
CELL_MARGIN = 100
INDENT = 200
_SMALLEST_TYPE, _LARGEST_TYPE = 8, 10


@dataclass(frozen=True)
class TableSize:
    """How a table is fitted to the page."""

    points: int  # The size of its type.
    widths: list[int]


def _letter_width(letter: str) -> int:
    """About how wide a letter is in a broad typeface, for each point of its size."""
    if letter in " ,.:;()[]|fijlrt":
        return 8
    return 20 if letter in "mwMW%<>" else 13


def _column_widths(table: DocumentTable, break_up: Callable[[str], list[str]]) -> list[int]:
    """The width of each column for each point of type, if `break_up` gives each cell's lines."""
    widths = []
    for column in zip(table.headers, *table.rows):
        lines = [line for text in column for line in break_up(text)]
        widest = max((sum(map(_letter_width, line)) for line in lines), default=0)
        widths.append(widest * 8 // 7 + 4)  # A seventh more, for bold.
    if table.indented:
        widths[0] += INDENT // _LARGEST_TYPE
    return widths


def fit_to_page(table: DocumentTable) -> TableSize:
    """Shrink the type first, and then wrap cells as little as need be, never inside a word."""
    unwrapped = _column_widths(table, str.splitlines)
    wrapped = _column_widths(table, str.split)
    room = PAGE_WIDTH - 2 * CELL_MARGIN * len(unwrapped)
    points = max(_SMALLEST_TYPE, min(_LARGEST_TYPE, room // sum(unwrapped)))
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
