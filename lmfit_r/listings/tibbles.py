"""A data frame as the tidyverse prints it: three significant digits, types, and ten rows."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import floor, isfinite, log10

import pandas as pd

from lmfit_r.base.numbers import signif, special
from lmfit_r.base.text import display_width, pad_left, pad_right
from lmfit_r.language.deparse import quoted_name
from lmfit_r.listings.cells import format_column, kind_of
from lmfit_r.listings.layout import Listing, Section

# The key in a frame's `attrs` that marks it as a tibble. Its value names the grouping columns.
TIBBLE = "tibble"
_DIGITS = 3
_WIDEST_DECIMAL = 13  # A column that would be wider is in scientific notation.
_MOST_ROWS_IN_FULL, _ROWS_SHOWN = 20, 10
_NARROWEST_TEXT, _NARROWEST_TITLE = 3, 20  # How far a crowded table may cut these.
_TYPES = {
    "numeric": "dbl",
    "integer": "int",
    "logical": "lgl",
    "character": "chr",
    "factor": "fct",
    "time": "date",
    "difftime": "drtn",
}


@dataclass
class _Column:
    """A column's title, type and cells, and the least width that it can be cut to."""

    title: str
    type: str
    cells: list[str]
    is_numeric: bool
    can_be_cut: bool
    scientific: list[str] | None = None  # Narrower cells, for when the page is crowded.

    @property
    def width(self) -> int:
        return max(map(display_width, [self.title, self.type, *self.cells]))

    @property
    def least_width(self) -> int:
        widest_cell = max(map(display_width, self.scientific or self.cells), default=0)
        if self.can_be_cut:
            widest_cell = min(widest_cell, _NARROWEST_TEXT)
        return max(min(display_width(self.title), _NARROWEST_TITLE), len(self.type), widest_cell)

    def lines(self, width: int) -> list[str]:
        pad = pad_left if self.is_numeric else pad_right
        cells = self.cells
        if self.scientific and len(cells[0]) > width:
            cells = self.scientific
        return [pad(_cut(text, width), width) for text in (self.title, self.type, *cells)]


def _cut(text: str, width: int) -> str:
    if display_width(text) <= width:
        return text
    while display_width(text) >= width:
        text = text[:-1]
    return f"{text}…"


def _power(number: float) -> int:
    return floor(log10(abs(number)))


def _decimal(number: float) -> str:
    """Three significant digits. Final zeros, or a final point, show that some were dropped."""
    if number == int(number):
        return str(int(number))
    decimals = max(_DIGITS - 1 - _power(number), 0)
    text = f"{signif(number, _DIGITS) if decimals else number:#.{decimals}f}"
    is_exact = abs(float(text) - number) <= 4e-16 * abs(number)
    return text.rstrip("0").rstrip(".") if is_exact else text


def _aligned_at_point(texts: Sequence[str]) -> list[str]:
    parts = [text.partition(".") for text in texts]
    before = max(len(whole) for whole, _, _ in parts)
    after = max(len(point + fraction) for _, point, fraction in parts)
    return [
        whole.rjust(before) + (point + fraction).ljust(after) for whole, point, fraction in parts
    ]


def _scientific(numbers: Sequence[float], words: Sequence[str]) -> list[str]:
    """Each number with its own power of ten. Zero, and what isn't finite, keep their `words`."""
    powers = [_power(x) if isfinite(x) and x != 0 else None for x in numbers]
    known = [power for power in powers if power is not None]
    digits = max(len(str(abs(power))) for power in known)
    plus = "+" if min(known) < 0 else ""
    mantissas, exponents = [], []
    for number, power, word in zip(numbers, powers, words):
        if power is None:
            mantissas.append(word)
            exponents.append(" " * (1 + len(plus) + digits))
        else:
            mantissas.append(_decimal(float(Decimal(number).scaleb(-power))))
            exponents.append(f"e{'-' if power < 0 else plus}{abs(power):{digits}}")
    return [left + right for left, right in zip(_aligned_at_point(mantissas), exponents)]


def _number_cells(column: pd.Series) -> tuple[list[str], list[str] | None]:
    """The cells, and also the same in scientific notation if that would be narrower."""
    numbers = column.to_numpy(dtype=float, na_value=float("nan")).tolist()
    if not numbers:
        return [], None
    words = [_decimal(x) if isfinite(x) else special(x).replace("NaN", "NA") for x in numbers]
    decimal = _aligned_at_point(words)
    if not any(isfinite(x) and x != 0 for x in numbers):
        return decimal, None
    scientific = _scientific(numbers, words)
    if len(decimal[0]) > _WIDEST_DECIMAL:
        return scientific, None
    return decimal, scientific if len(scientific[0]) < len(decimal[0]) else None


def _type_of(column: pd.Series) -> str:
    kind = kind_of(column)
    if kind == "factor" and column.cat.ordered:
        return "<ord>"
    return "<dbl>" if column.dtype.kind == "f" else f"<{_TYPES[kind]}>"


def _column(title: str, column: pd.Series, rows: int) -> _Column:
    type_name = _type_of(column)
    shown = column.iloc[:rows]
    is_text = type_name in ("<chr>", "<fct>", "<ord>")
    scientific = None
    if type_name == "<dbl>":
        texts, scientific = _number_cells(shown)
    else:
        # Quotes show text that is empty, or that has spaces at its ends.
        needs_quotes = is_text and any(not x or x != x.strip() for x in map(str, shown.dropna()))
        texts = format_column(shown, _DIGITS, quote=needs_quotes)
    return _Column(title, type_name, texts, type_name in ("<dbl>", "<int>"), is_text, scientific)


def _widths(columns: Sequence[_Column], room: int) -> list[int]:
    """The widths of as many columns as fit. Room that is spare goes to the first that were cut."""
    widths: list[int] = []
    for column in columns:
        if widths and sum(widths) + len(widths) + 1 + column.least_width > room:
            break
        widths.append(column.least_width)
    spare = max(room - sum(widths) - len(widths), 0)
    for place, column in enumerate(columns[: len(widths)]):
        extra = min(column.width - widths[place], spare)
        widths[place] += extra
        spare -= extra
    return widths


def _count(number: int, noun: str) -> str:
    return f"{number:,} more {noun}" if number == 1 else f"{number:,} more {noun}s"


def _footer(rows_left: int, columns_left: Sequence[_Column], width: int) -> list[str]:
    lines = []
    if rows_left:
        lines.append(f"# ℹ {_count(rows_left, 'row')}")
    if columns_left:
        # A space that doesn't break keeps each name with its type.
        names = ", ".join(f"{x.title} {x.type}".replace(" ", "\xa0") for x in columns_left)
        text = f"{_count(len(columns_left), 'variable')}: {names}"
        wrapped = textwrap.wrap(text, width - 1, initial_indent="# ℹ ", subsequent_indent="#   ")
        lines += [line.replace("\xa0", " ") for line in wrapped]
    return lines


def _titles(frame: pd.DataFrame) -> list[str]:
    return [quoted_name(str(name)) for name in frame.columns]


def _groups_line(frame: pd.DataFrame) -> list[str]:
    """The line that names a tibble's groups and counts them, if it has any."""
    groups = [name for name in frame.attrs.get(TIBBLE, ()) if name in frame.columns]
    if not groups:
        return []
    return [f"# Groups:   {', '.join(groups)} [{len(frame[groups].drop_duplicates()):,}]"]


def tibble_listing(frame: pd.DataFrame, width: int, most_rows: float | None = None) -> Listing:
    """A frame as a tibble, on a page of this width."""
    if most_rows is None:
        most_rows = len(frame) if len(frame) <= _MOST_ROWS_IN_FULL else _ROWS_SHOWN
    rows = int(min(most_rows, len(frame)))
    lines = [f"# A tibble: {len(frame):,} × {frame.shape[1]:,}"]
    lines += _groups_line(frame)
    columns = [
        _column(title, values, rows) for title, (_, values) in zip(_titles(frame), frame.items())
    ]
    if not rows:
        footer = _footer(0, columns, width)
        return [Section([*lines, *(line.replace(" more ", " ", 1) for line in footer)])]
    margin = len(str(rows))
    numbers = [label.rjust(margin) for label in ("", "", *map(str, range(1, rows + 1)))]
    widths = _widths(columns, width - margin)
    body = zip(numbers, *(column.lines(size) for column, size in zip(columns, widths)))
    lines += [" ".join(row) for row in body]
    return [Section([*lines, *_footer(len(frame) - rows, columns[len(widths) :], width)])]


def glimpse_lines(frame: pd.DataFrame, width: int, digits: int) -> list[str]:
    """A line for each column, with its type and as many of its values as fit."""
    lines = [f"Rows: {len(frame):,}", f"Columns: {frame.shape[1]:,}"]
    lines += [line.replace("# Groups:  ", "Groups:") for line in _groups_line(frame)]
    titles = _titles(frame)
    title_width = max(map(display_width, titles), default=0)
    for title, (_, column) in zip(titles, frame.items()):
        # No more can fit than this, and R chooses the digits by these alone.
        first = column.iloc[: width // 3]
        texts = format_column(first, digits, quote=kind_of(column) == "character")
        values = ", ".join("NA" if gap else text.strip() for text, gap in zip(texts, first.isna()))
        lines.append(
            _cut(f"$ {pad_right(title, title_width)} {_type_of(column)} {values}", width - 1)
        )
    return lines
