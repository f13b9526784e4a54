"""Laying out cells of text as R lays out vectors and matrices."""

import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import ceil
from typing import Literal

from lmfit_r.base.options import Settings
from lmfit_r.base.text import display_width, escaped, pad_left, pad_right


@dataclass(frozen=True)
class Grid:
    """Formatted cells by column. Text and exports are both made from these, so digits agree."""

    rows: Sequence[str]
    headers: Sequence[str]
    columns: Sequence[Sequence[str]]
    # A vector has one column, and runs across the page under its names or after `[1]`.
    shape: Literal["matrix", "named", "unnamed"] = "matrix"
    left: bool = False  # Whether the cells are flush left, as text is.
    gap: int = 1  # The spaces between the entries of a named vector.
    corner: str = ""  # The header of the row labels.
    banner: str = ""  # A line above the headers.
    # A grid with rules (above these rows) is ruled round, and never wraps.
    rules: Sequence[int] = ()
    indented: Sequence[int] = ()  # The rows that an export sets in, under the row above.
    centred: bool = False  # In an export.
    p_values: bool = False  # Whether every cell is one, though no heading says so.
    # For each column, a heading that it shares with its neighbours. Only for a grid with rules.
    spanners: Sequence[str] = ()
    group_rows: Sequence[int] = ()  # The rows that have no cells, and head those below.
    text_columns: Sequence[int] = ()  # The columns that an export sets flush left.
    has_escaped_cells: bool = False  # Whether backslashes are doubled, as an export's must not be.
    # An export's words for some of R's headers. A column whose header has None is left out.
    export_headers: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """A grid with the lines before and after it.

    In an export, `caption` stands for `head`, and `notes` for `foot`.
    """

    head: Sequence[str] = ()
    grid: Grid | None = None
    foot: Sequence[str] = ()
    caption: str | None = None
    notes: Sequence[str] | None = None
    part: str = ""  # The part of a list that it is in, if that part's tables have titles too.


Listing = list[Section]


def _change_grids(listing: Listing, change: Callable[[Grid], Grid]) -> Listing:
    return [
        section if section.grid is None else replace(section, grid=change(section.grid))
        for section in listing
    ]


def of_p_values(listing: Listing) -> Listing:
    """The same listing, with its cells known to be p-values."""
    return _change_grids(listing, lambda grid: replace(grid, p_values=True))


def with_export_headers(listing: Listing, headers: Mapping[str, str | None]) -> Listing:
    """The same listing, with a reader's words for some of R's headers."""
    return _change_grids(listing, lambda grid: replace(grid, export_headers=headers))


def with_export_note(listing: Listing, note: str) -> Listing:
    """The same listing, with a last note that R's text doesn't have."""
    *others, last = listing
    notes = last.foot if last.notes is None else last.notes
    return [*others, replace(last, notes=[*notes, note])]


def _justified(texts: Sequence[str], left: bool = False) -> list[str]:
    """Texts padded to the width of the widest."""
    if "".join(texts).isascii():
        # The usual case, in which the length is the width, is much quicker by itself.
        pad = str.ljust if left else str.rjust
        width = max(map(len, texts))
        return [pad(text, width) for text in texts]
    width = max(map(display_width, texts))
    return [pad_right(text, width) if left else pad_left(text, width) for text in texts]


def _named_lines(grid: Grid, width: int) -> list[str]:
    """A vector that runs across the page, each line of values under a line of names."""
    count = len(grid.rows)
    gap = " " * grid.gap
    texts = _justified([*map(escaped, grid.rows), *grid.columns[0]])
    names, cells = texts[:count], texts[count:]
    across = max(width // (len(cells[0]) + grid.gap), 1)
    lines = []
    for first in range(0, count, across):
        lines.append(gap.join(names[first : first + across]) + gap)
        lines.append(gap.join(cells[first : first + across]) + gap)
    return lines


def _unnamed_lines(grid: Grid, width: int) -> list[str]:
    """A vector that runs across the page, each line after the number of its first value."""
    cells = grid.columns[0]
    margin = len(str(len(cells))) + 2
    across = max((width - margin) // (len(cells[0]) + 1), 1)
    return [
        " ".join([f"[{first + 1}]".rjust(margin), *cells[first : first + across]])
        for first in range(0, len(cells), across)
    ]


def _matrix_lines(grid: Grid, width: int) -> list[str]:
    """A matrix. Columns that don't fit across the page go into further panels, below."""
    labels = _justified([grid.corner, *map(escaped, grid.rows)], left=True)
    margin = display_width(labels[0])
    panels = [[labels]]
    used = margin
    for header, cells in zip(grid.headers, grid.columns):
        texts = _justified([escaped(header), *cells], grid.left)
        size = display_width(texts[0]) + 1
        if len(panels[-1]) > 1 and used + size >= width:
            panels.append([labels])
            used = margin
        panels[-1].append(texts)
        used += size
    lines = []
    for panel in panels:
        if grid.banner:
            lines.append(grid.banner)
        lines += map(" ".join, zip(*panel))
    return lines


def spans(spanners: Sequence[str]) -> list[tuple[str, int]]:
    """Each run of equal spanners, with the number of columns that it covers."""
    return [(text, len(list(run))) for text, run in groupby(spanners)]


def _place_spanners(grid: Grid) -> tuple[Grid, str]:
    """The grid, widened where a spanner is longer than its columns, and the spanners' line."""
    headers = [escaped(header) for header in grid.headers]
    widths = [max(map(display_width, [h, *cells])) for h, cells in zip(headers, grid.columns)]
    line = " " * max(map(display_width, [grid.corner, *map(escaped, grid.rows)]))
    widened = list(grid.headers)
    first = 0
    for text, count in spans(grid.spanners):
        room = sum(widths[first : first + count]) + count - 1
        label = f"  {escaped(text)}" if text else ""
        lacking = max(0, display_width(label) - room)
        padding = widths[first] + lacking - display_width(headers[first])
        widened[first] = " " * padding + widened[first]
        spare = room + lacking - display_width(label)
        line += " " + " " * (spare - spare // 2) + label + " " * (spare // 2)
        first += count
    return replace(grid, headers=widened), line.rstrip()


def _ruled_lines(grid: Grid) -> list[str]:
    """A report's table, between rules. It never wraps."""
    above_header = []
    if any(grid.spanners):
        grid, spanner_line = _place_spanners(grid)
        above_header.append(spanner_line)
    header, *rows = _matrix_lines(grid, sys.maxsize)
    rule = "-" * display_width(header)
    lines = [rule, *above_header, header.rstrip()]
    for place, row in enumerate(rows):
        if place in grid.rules:
            lines.append(rule)
        lines.append(row.rstrip())
    return [*lines, rule]


def grid_lines(grid: Grid, width: int) -> list[str]:
    """A grid's lines, wrapped to the width of the page."""
    if grid.rules:
        return _ruled_lines(grid)
    if grid.shape == "matrix":
        return _matrix_lines(grid, width)
    if not len(grid.columns[0]):
        return ["numeric(0)"]
    return _named_lines(grid, width) if grid.shape == "named" else _unnamed_lines(grid, width)


def wrap_text(text: str, width: int, indent: str = "") -> list[str]:
    """R's `strwrap`: lines shorter than 90% of the page."""
    limit = ceil(9 * width / 10) - 1
    return textwrap.wrap(
        text,
        limit + len(indent),
        initial_indent=indent,
        subsequent_indent=indent,
        expand_tabs=False,
        break_long_words=False,
        break_on_hyphens=False,
    )


def to_text(listing: Listing, style: Settings) -> str:
    """What R writes, less the last newline, which `print` adds."""
    lines: list[str] = []
    for section in listing:
        lines += section.head
        if section.grid is not None:
            lines += grid_lines(section.grid, style.width)
        lines += section.foot
    return "\n".join(lines).expandtabs()
