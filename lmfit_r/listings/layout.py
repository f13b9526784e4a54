"""Laying out cells of text as R lays out vectors and matrices."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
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
    left: bool = False
    gap: int = 1
    corner: str = ""
    banner: str = ""  # A line above the headers.
    # A grid with rules (above these rows) is ruled round, and never wraps.
    rules: Sequence[int] = ()
    indented: Sequence[int] = ()  # The rows that an export sets in, under the row above.
    centred: bool = False  # In an export.
    p_values: bool = False  # Whether every cell is one, though no heading says so.


@dataclass(frozen=True)
class Section:
    """A grid with the lines before and after it. In an export, `caption` stands for `head`."""

    head: Sequence[str] = ()
    grid: Grid | None = None
    foot: Sequence[str] = ()
    caption: str | None = None


Listing = list[Section]


def of_p_values(listing: Listing) -> Listing:
    """The same listing, with its cells known to be p-values."""
    return [replace(own, grid=own.grid and replace(own.grid, p_values=True)) for own in listing]


def _justified(texts: Sequence[str], left: bool = False) -> list[str]:
    """Texts padded to the width of the widest."""
    if "".join(texts).isascii():
        pad, width = str.ljust if left else str.rjust, max(map(len, texts))
        return [pad(text, width) for text in texts]
    width = max(map(display_width, texts))
    return [(pad_right if left else pad_left)(text, width) for text in texts]


def _named_lines(grid: Grid, width: int) -> list[str]:
    count, gap = len(grid.rows), " " * grid.gap
    texts = _justified([*map(escaped, grid.rows), *grid.columns[0]])
    names, cells = texts[:count], texts[count:]
    across = max(width // (len(cells[0]) + grid.gap), 1)
    starts = range(0, count, across)
    return [gap.join(own[at : at + across]) + gap for at in starts for own in (names, cells)]


def _unnamed_lines(grid: Grid, width: int) -> list[str]:
    cells = grid.columns[0]
    margin = len(str(len(cells))) + 2
    across = max((width - margin) // (len(cells[0]) + 1), 1)
    return [
        " ".join([f"[{first + 1}]".rjust(margin), *cells[first : first + across]])
        for first in range(0, len(cells), across)
    ]


def _matrix_lines(grid: Grid, width: int) -> list[str]:
    labels = _justified([grid.corner, *map(escaped, grid.rows)], left=True)
    panels, used = [[labels]], (margin := display_width(labels[0]))
    for header, cells in zip(grid.headers, grid.columns):
        texts = _justified([escaped(header), *cells], grid.left)
        size = display_width(texts[0]) + 1
        if len(panels[-1]) > 1 and used + size >= width:
            panels.append([labels])
            used = margin
        panels[-1].append(texts)
        used += size
    banner = [grid.banner] if grid.banner else []
    return [line for panel in panels for line in (*banner, *map(" ".join, zip(*panel)))]


def grid_lines(grid: Grid, width: int) -> list[str]:
    """A grid's lines, wrapped to the width of the page."""
    if grid.rules:
        header, *lines = _matrix_lines(grid, sys.maxsize)
        rule = "-" * display_width(header)
        body = ([rule] * (row in grid.rules) + [line.rstrip()] for row, line in enumerate(lines))
        return [rule, header.rstrip(), *chain.from_iterable(body), rule]
    if grid.shape == "matrix":
        return _matrix_lines(grid, width)
    if not len(grid.columns[0]):
        return ["numeric(0)"]
    return (_named_lines if grid.shape == "named" else _unnamed_lines)(grid, width)


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """R's `strwrap`: lines shorter than 90% of the page."""
    limit = -(-9 * width // 10) - 1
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
