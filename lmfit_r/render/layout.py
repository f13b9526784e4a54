"""Laying out cells of text as R lays out vectors and matrices."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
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
    rules: Sequence[
        int
    ] = ()  # A grid with rules (above these rows) is ruled round, and never wraps.


@dataclass(frozen=True)
class Section:
    """A grid with the lines before and after it. In an export, `caption` stands for `head`."""

    head: Sequence[str] = ()
    grid: Grid | None = None
    foot: Sequence[str] = ()
    caption: str | None = None


Listing = list[Section]


def _widest(texts: Sequence[str]) -> int:
    return max(map(display_width, texts), default=0)


def _named_lines(grid: Grid, width: int) -> list[str]:
    names, cells = [escaped(name) for name in grid.rows], grid.columns[0]
    size, gap = max(_widest(names), _widest(cells)), " " * grid.gap
    across = max(width // (size + grid.gap), 1)
    return [
        "".join([pad_left(text, size) + gap for text in texts[first : first + across]])
        for first in range(0, len(cells), across)
        for texts in (names, cells)
    ]


def _unnamed_lines(grid: Grid, width: int) -> list[str]:
    cells = grid.columns[0]
    margin = len(str(len(cells))) + 2
    across = max((width - margin) // (_widest(cells) + 1), 1)
    return [
        " ".join([f"[{first + 1}]".rjust(margin), *cells[first : first + across]])
        for first in range(0, len(cells), across)
    ]


def _matrix_lines(grid: Grid, width: int) -> list[str]:
    labels = [grid.corner, *map(escaped, grid.rows)]
    margin = _widest(labels)
    labels = [pad_right(label, margin) for label in labels]
    pad = pad_right if grid.left else pad_left
    panels: list[list[list[str]]] = [[labels]]
    used = margin
    for header, cells in zip(grid.headers, grid.columns):
        texts = [escaped(header), *cells]
        size = _widest(texts)
        if len(panels[-1]) > 1 and used + size + 1 >= width:
            panels.append([labels])
            used = margin
        panels[-1].append([pad(text, size) for text in texts])
        used += size + 1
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
