"""Plain vectors, matrices and lists, as R's `print` shows them."""

import re
from dataclasses import dataclass, replace
from math import floor, isfinite, isnan, log10

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labels
from lmfit_r.base.numbers import format_number, format_numbers, rounded
from lmfit_r.base.options import Settings
from lmfit_r.base.text import display_width
from lmfit_r.language.deparse import quoted_name
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.values.convert import label_of

_CUT_SHORT = " [ reached 'max' / getOption(\"max.print\") -- omitted {} ]"


@dataclass(frozen=True)
class Style(Settings):
    """The options, and the `digits` of one call to `print`, which listings may lower."""

    given_digits: int | None = None

    def fewer(self, by: int) -> int:
        """The significant digits to show, if `print` was given none: `by` fewer than the option.

        Many of R's listings default to `max(3, getOption("digits") - 3)` or the like. Plain
        vectors and matrices have `fewer(0)`.
        """
        if self.given_digits:
            return self.given_digits
        return max(3, self.digits - by) if by else self.digits


def row_names(labels: Labels) -> list[str]:
    """Labels of any type as text. The parts of a multi-level label are joined by dots."""
    return [label if type(label) is str else _row_name(label) for label in labels]


def _row_name(label: object) -> str:
    if isinstance(label, tuple):
        return ".".join(map(_row_name, label))
    is_whole_number = isinstance(label, int) and not isinstance(label, bool)
    return str(label) if is_whole_number else label_of(label)


def row_numbers(count: int, shown: int | None = None) -> list[str]:
    """R's `[1,]`, `[2,]`... for the rows of a matrix, or for the first few."""
    margin = len(str(count)) + 3
    return [f"[{row + 1},]".rjust(margin) for row in range(count)[:shown]]


def column_numbers(count: int) -> list[str]:
    """R's `[,1]`, `[,2]`... for the columns of a matrix."""
    return [f"[,{column + 1}]" for column in range(count)]


def is_matrix_number(label: object) -> bool:
    """Whether a label is such as `[1,]` or `[,1]`, and so stands for the lack of a name."""
    return isinstance(label, str) and re.fullmatch(r" *\[(,\d+|\d+,)\]", label) is not None


def zap_small(values: list[float], digits: int) -> list[float]:
    """R's `zapsmall`: round to `digits` digits of the largest value."""
    largest = max((abs(value) for value in values if not isnan(value)), default=0.0)
    if not isfinite(largest):
        return rounded(values, 0)
    if largest == 0:
        return rounded(values, digits)
    return rounded(values, floor(max(0, digits - log10(largest)) + 0.5))


def vector_grid(names: Labels, values: list[float], digits: int, gap: int = 1) -> Grid:
    """A named vector in common digits."""
    return Grid(row_names(names), [""], [format_numbers(values, digits)], "named", gap=gap)


def vector_listing(names: Labels, values: Array, style: Style, named: bool = True) -> Listing:
    """A numeric vector."""
    shown, foot = entries_shown(len(values), style)
    grid = vector_grid(names[:shown], values[:shown].tolist(), style.fewer(0))
    return [Section((), grid if named else replace(grid, shape="unnamed"), foot)]


def entries_shown(count: int, style: Style) -> tuple[int, list[str]]:
    """How many of a vector's entries `max_print` allows, and a line that counts the rest."""
    if count <= style.max_print + 1:  # R doesn't cut a vector short for one entry.
        return count, []
    return style.max_print, [_CUT_SHORT.format(f"{count - style.max_print} entries")]


def rows_shown(rows: int, columns: int, style: Style) -> tuple[int, list[str]]:
    """How many of a table's rows `max_print` allows, and a line that counts the rest."""
    shown = min(rows, max(style.max_print // max(columns, 1), 1))
    rest = rows - shown
    if not rest:
        return shown, []
    return shown, [_CUT_SHORT.format("1 row" if rest == 1 else f"{rest} rows")]


def column_cells(column: Array, shown: int, digits: int) -> list[str]:
    """A column's first cells. As in R, the rows that are cut off still decide the digits.

    Of very many, only the extremes and those nearest to 0 are consulted, which is much quicker.
    """
    hidden = column[shown:]
    if len(hidden) > 200:
        hidden = np.sort(hidden[np.isfinite(hidden)])
        zero = np.searchsorted(hidden, 0)
        hidden = np.r_[hidden[:1], hidden[max(zero - 100, 0) : zero + 100], hidden[-1:]]
    return format_numbers(column[:shown].tolist() + hidden.tolist(), digits)[:shown]


def matrix_listing(rows: Labels, headers: Labels, values: Array, style: Style) -> Listing:
    """A numeric matrix, each column in its own common digits."""
    if not len(rows) and not len(headers):
        return [Section(["<0 x 0 matrix>"])]
    shown, foot = rows_shown(len(rows), len(headers), style)
    cells = [column_cells(column, shown, style.fewer(0)) for column in values.T]
    # R leaves room for the labels of the rows that are cut off, too.
    corner = " " * max(map(display_width, row_names(rows[shown:][-200:])), default=0)
    grid = Grid(row_names(rows[:shown]), row_names(headers), cells, corner=corner)
    return [Section((), grid, foot)]


def number_listing(value: float, style: Style) -> Listing:
    """A single number."""
    return [Section([f"[1] {format_number(value, style.fewer(0))}"])]


def _in_part(section: Section, name: str) -> Section:
    """A section in the named part of a list. It may already be in a list within that part."""
    return replace(section, part=f"{name}: {section.part}" if section.part else name)


def part_heading(name: str, named: bool) -> str:
    """The words above one part of a list: its `$name`, or else its `[[number]]`."""
    return f"${quoted_name(name)}" if named else f"[[{name}]]"


def list_listing(parts: dict[str, Listing], named: bool = True, within: str = "") -> Listing:
    """R's list. If it is a part of another, `within` is its heading there, as in `$fit$slope`."""
    listing = []
    for name, (first, *others) in parts.items():
        head = [within + part_heading(name, named), *first.head]
        title = "\n".join(first.head).strip() if first.caption is None else first.caption
        has_titled_table = first.grid is not None and bool(title)
        if has_titled_table:
            caption = title
        elif first.grid is None:  # A part with no table, such as one number, is all in its head.
            caption = f"{name}: " + " ".join(first.head).removeprefix("[1] ")
        else:
            caption = name
        sections = [replace(first, head=head, caption=caption), *others, Section([""])]
        if has_titled_table:
            sections = [_in_part(section, name) for section in sections]
        listing += sections
    return listing
