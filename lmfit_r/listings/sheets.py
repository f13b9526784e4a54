"""A listing as the tables of a document, each of which owns its title and its notes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.text import escaped
from lmfit_r.listings.layout import Grid, Listing

Alignment = Literal["left", "right", "center"]

_P_VALUE = re.compile(r"Pr?\(.*\)|p adj|Bonferroni p|(.*[ .])?[pP][-. ]val(ue)?")
_ZERO = re.compile(r"0(?:\.(0+))?(e\+00)?")
_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_:.-]*")


@dataclass
class Sheet:
    """One table, in plain text that each format escapes in its own way."""

    headers: list[str]
    rows: list[list[str]]
    align: list[Alignment]
    rules: Collection[int]  # A rule goes above these rows.
    indented: Collection[int]
    title: str = ""
    notes: list[str] = field(default_factory=list)
    label: str = ""
    captioned: bool = False  # Whether the title is a caption that the user gave.


def _tidied(text: str) -> str:
    text = " ".join(text.split())
    return (
        text if text.isprintable() else "".join(c if c.isprintable() else escaped(c) for c in text)
    )


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """Lines of R's text without its spacing. A wrapped formula becomes one line again."""
    text = re.sub(r"(?<=[-+*,~] )\n +", "", "\n".join(lines))
    text = re.sub(r"(?<=Signif\. codes:) *\n(.*)(?:\n(  .*))?", r" \1 \2", text)
    return [_tidied(line) for line in text.split("\n") if line.strip() not in ("", "---")]


def _bounded(cell: str, decimals: int) -> str:
    """A p-value that was rounded to 0 as a bound, at its own decimals or else at those given."""
    zero = _ZERO.fullmatch(cell)
    if zero is None:
        return cell
    if zero[2]:
        decimals = 3  # R takes to exponents only for finer numbers than that.
    elif zero[1]:
        decimals = len(zero[1])
    return f"<{10.0**-decimals:.{decimals}f}"


def _columns(grid: Grid, digits: int | None) -> list[list[str]]:
    """The cells by column, with no p-value of 0."""
    columns = [[_tidied(cell) for cell in column] for column in grid.columns]
    across = [at for at, name in enumerate(grid.rows) if _P_VALUE.fullmatch(name.strip())]
    # A bare 0 doesn't say how it was rounded, so claim no more than the table shows.
    shown = re.findall(r"\.(\d+)", " ".join(map(" ".join, columns)))
    decimals = min(digits or 3, 3, max(map(len, shown), default=2))
    for header, column in zip(grid.headers, columns):
        whole = grid.p_values or _P_VALUE.fullmatch(header.strip())
        for at in range(len(column)) if whole else across:
            column[at] = _bounded(column[at], decimals)
    return columns


def _is_words(column: Sequence[str]) -> bool:
    return not all(re.fullmatch(r"[-+<\d.e]*|-?Inf|NaN|NA|nonEst", cell) for cell in column)


def _sheet(grid: Grid, digits: int | None) -> Sheet:
    corner = " / ".join(filter(None, map(_tidied, (grid.corner, grid.banner))))
    headers = [corner, *map(_tidied, grid.headers)]
    columns = [list(map(_tidied, grid.rows)), *_columns(grid, digits)]
    usual: Alignment = "center" if grid.centred else "left" if grid.left else "right"
    align: list[Alignment] = ["left", *[usual] * len(grid.headers)]
    if len(grid.headers) > 1 and not grid.headers[-1]:
        align[-1] = "left"  # Stars.
    if grid.headers and not corner and not any(columns[0]):
        del headers[0], columns[0], align[0]
        # The columns that name each row, as in a table of marginal means.
        for place, _ in enumerate(takewhile(_is_words, columns)):
            align[place] = "left"
    rules = {row for row in grid.rules if 0 < row < len(grid.rows)}
    return Sheet(headers, [list(row) for row in zip(*columns)], align, rules, grid.indented)


def _captioned(tables: list[Sheet], caption: str) -> None:
    """Put a caption on the first table, and lose nothing that its own title said."""
    first = tables[0]
    if len(tables) > 1 and first.title:
        caption = f"{caption.rstrip('.:')}: {first.title}"
    elif " " in first.title:
        first.notes.insert(0, first.title)
    first.title, first.captioned = caption, True


def check_label(label: str | None) -> str:
    """A label that every format can take as it is."""
    if label is not None and not (isinstance(label, str) and _LABEL.fullmatch(label)):
        raise LmfitError(
            "`label` is the name that a cross-reference uses, of letters, digits and `-_:.`, "
            f'such as "tbl-fit"; not {label!r}. A title goes in `caption`'
        )
    return label or ""


def check_caption(caption: str | None) -> str:
    """A caption, on one line."""
    if caption is not None and not isinstance(caption, str):
        raise LmfitError(f"`caption` must be text, not {caption!r}")
    return _tidied(caption or "")


@dataclass(frozen=True)
class Document:
    """What is exported: tables, or else lines of prose."""

    tables: Sequence[Sheet]
    lines: Sequence[str] = ()
    label: str = ""  # That of the prose.


def document(
    listing: Listing,
    caption: str | None = None,
    label: str | None = None,
    digits: int | None = None,
) -> Document:
    """The first line above a table is its title. The other lines around it are its notes."""
    caption, label = check_caption(caption), check_label(label)
    tables: list[Sheet] = []
    waiting: list[str] = []
    asides: list[str] = []  # The parts of a list that are no table, and so head none.
    for section in listing:
        head = _paragraphs(section.head if section.caption is None else [section.caption])
        if section.grid is None:
            (waiting if section.caption is None else asides).extend(head)
        else:
            tables.append(_sheet(section.grid, digits))
            titles = dict.fromkeys(line.rstrip(" :") for line in (*waiting[:1], *head[:1]))
            tables[-1].title = ": ".join(titles)
            tables[-1].notes, waiting = [*waiting[1:], *head[1:]], []
        (tables[-1].notes if tables and not waiting else waiting).extend(_paragraphs(section.foot))
    if not tables:
        return Document((), [*[caption] * bool(caption), *asides, *waiting], label)
    tables[-1].notes += [*asides, *waiting]
    tables[0].label = label
    if caption:
        _captioned(tables, caption)
    return Document(tables)
