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
_SHORT_LABEL = 200  # About 17 letters, for each point of type.
_MOST_ROWS_KEPT_TOGETHER = 40

LineBreaker = Callable[[str], list[str]]


@dataclass(frozen=True)
class TableSize:
    """How a table is fitted to the page."""

    points: int  # The size of its type.
    widths: list[int]


def stays_on_one_page(table: DocumentTable) -> bool:
    """Whether a table is short enough to move whole to the next page, with its notes."""
    return len(table.rows) <= _MOST_ROWS_KEPT_TOGETHER


def unbreakable(header: str) -> str:
    """A header in which "N = 7,874" stays on one line."""
    return re.sub(r"\b([Nn]) = (?=\d)", "\\1\u00a0=\u00a0", header)


def _words(text: str) -> list[str]:
    return unbreakable(text).split(" ")


def _letter_width(letter: str) -> int:
    """About how wide a letter is in a broad typeface, for each point of its size."""
    if letter in " \u00a0,.:;()[]|fijlrt":
        return 8
    if letter in "mwMW%":
        return 19
    return 16 if letter.isupper() or letter in "=<>+" else 12


def _text_width(texts: Iterable[str], break_up: LineBreaker) -> int:
    lines = [line for text in texts for line in break_up(text)]
    return max((sum(map(_letter_width, line)) for line in lines), default=0) + 4


def _header_width(header: str, break_up: LineBreaker) -> int:
    return _text_width([header], break_up) * 8 // 7  # Bold type is about a seventh wider.


def _column_widths(table: DocumentTable, break_up: LineBreaker) -> list[int]:
    """The width of each column for each point of type, if `break_up` gives each cell's lines."""
    widths: list[int] = []
    for place, (header, *cells) in enumerate(table.columns()):
        indent = INDENT // _POINTS if table.indented and place == 0 else 0
        widths.append(max(_header_width(header, break_up), indent + _text_width(cells, break_up)))
    for span in table.spans():
        lacking = _header_width(span.text, break_up) - sum(widths[span.start : span.stop])
        widths[span.start] += max(0, lacking)
    return widths


def _share_out(least: list[int], most: list[int], room: float) -> list[float]:
    """Widths within some room: each column's least, and the same share of what more it can use."""
    wanted = sum(most) - sum(least)
    spare = max(0, room - sum(least))
    share = min(1, spare / wanted) if wanted > 0 else 0
    return [low + share * (high - low) for low, high in zip(least, most)]


def fit_to_page(table: DocumentTable) -> TableSize:
    """Wrap cells as little as need be, and never inside a word."""
    unwrapped = _column_widths(table, str.splitlines)
    wrapped = _column_widths(table, _words)
    room = PAGE_WIDTH - 2 * CELL_MARGIN * len(unwrapped)
    points = max(_FEWEST_POINTS, min(_POINTS, room // sum(wrapped)))
    # A label on two lines reads better than an interval on two lines, so labels wrap first.
    short_labels = [min(unwrapped[0], max(wrapped[0], _SHORT_LABEL)), *unwrapped[1:]]
    if sum(short_labels) <= room / points:
        shares = _share_out(short_labels, unwrapped, room / points)
    else:
        shares = _share_out(wrapped, short_labels, room / points)
    widths = [int(points * share) + 2 * CELL_MARGIN for share in shares]
    total = min(sum(widths), PAGE_WIDTH)
    if table.notes:  # Under a narrow table they would run to many lines.
        total = max(total, PAGE_WIDTH // 2)
    return TableSize(points, [width * total // sum(widths) for width in widths])
