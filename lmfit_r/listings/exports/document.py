"""A listing as the tables of a document, each with its title and its notes."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.text import with_single_backslashes
from lmfit_r.listings.layout import Grid, Listing, spans

Alignment = Literal["left", "right", "center"]

P_VALUE_HEADING = re.compile(r"Pr?\(.*\)|p adj|Bonferroni p|(.*[ .])?[pP][-. ]val(ue)?")
_ZERO = re.compile(r"0(?:\.(?P<decimals>0+))?(?P<exponent>e\+00)?")
_NUMBER = re.compile(r"[-+<\d.e]*|-?Inf|NaN|NA|nonEst")
_BREAK_IN_FORMULA = re.compile(r"(?<=[-+*,~] )\n +")
_WRAPPED_LEGEND = re.compile(r"(?<=Signif\. codes:) *\n(.*)(?:\n(  .*))?")
_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_:.-]*")


class Span(NamedTuple):
    """A cell of the row above the headers, over the columns from `start` up to `stop`."""

    text: str
    start: int
    stop: int

    @property
    def width(self) -> int:
        """The number of columns that it covers."""
        return self.stop - self.start


@dataclass
class DocumentTable:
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
    spanners: Sequence[str] = ()  # For each column, a heading that it shares with its neighbours.
    group_rows: Collection[int] = ()  # The rows whose first cell heads those below.

    def columns(self) -> list[tuple[str, ...]]:
        """Each column's header and cells, without the rows of groups, which span them all."""
        rows = [row for place, row in enumerate(self.rows) if place not in self.group_rows]
        return list(zip(self.headers, *rows))

    def spans(self) -> list[Span]:
        """The cells of the row above the headers."""
        cells = []
        start = 0
        for text, count in spans(self.spanners):
            cells.append(Span(text, start, start + count))
            start += count
        return cells

    @property
    def has_header(self) -> bool:
        """Whether any column has a heading. Those of a plain vector have none."""
        return any(self.headers)


@dataclass(frozen=True)
class Document:
    """What is exported: tables, or else lines of prose."""

    tables: Sequence[DocumentTable]
    lines: Sequence[str] = ()
    label: str = ""  # The label of the prose. A table holds its own.


def _spell_out(letter: str) -> str:
    """A letter, or its code if it is a control character or one that XML forbids."""
    if unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff":
        return repr(letter)[1:-1]
    return letter


def _one_line(text: str) -> str:
    """Text without R's padding, and with control characters spelt out."""
    text = " ".join(text.split())
    return text if text.isprintable() else "".join(map(_spell_out, text))


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """Lines of R's text without its spacing. A wrapped formula or legend is one line again."""
    text = _BREAK_IN_FORMULA.sub("", "\n".join(lines))
    text = _WRAPPED_LEGEND.sub(r" \1 \2", text)
    return [_one_line(line) for line in text.split("\n") if line.strip() not in ("", "---")]


def _bound_zero(cell: str, decimals: int) -> str:
    """A p-value of "0.000" as "<0.001". One of "0" takes the decimals that are given."""
    zero = _ZERO.fullmatch(cell)
    if zero is None:
        return cell
    if zero["exponent"]:
        decimals = 3  # R uses exponents only for finer numbers than that.
    elif zero["decimals"]:
        decimals = len(zero["decimals"])
    return f"<{10.0**-decimals:.{decimals}f}"


def _cell_columns(grid: Grid, digits: int | None) -> list[list[str]]:
    """The cells by column, with no p-value of 0."""
    columns = [[_one_line(cell) for cell in column] for column in grid.columns]
    if grid.has_escaped_cells:
        columns = [list(map(with_single_backslashes, column)) for column in columns]
    p_value_rows = [
        row for row, name in enumerate(grid.rows) if P_VALUE_HEADING.fullmatch(name.strip())
    ]
    # A bare 0 doesn't say how it was rounded, so claim no more decimals than the table shows.
    fractions = re.findall(r"\.(\d+)", " ".join(map(" ".join, columns)))
    decimals = min(digits or 3, 3, max(map(len, fractions), default=2))
    for header, column in zip(grid.headers, columns):
        all_p_values = grid.p_values or P_VALUE_HEADING.fullmatch(header.strip())
        rows = range(len(column)) if all_p_values else p_value_rows
        for row in rows:
            column[row] = _bound_zero(column[row], decimals)
    return columns


def _alignments(grid: Grid) -> list[Alignment]:
    """The alignment of the row labels, and then of each column."""
    usual: Alignment = "right"
    if grid.centred:
        usual = "center"
    elif grid.left:
        usual = "left"
    align: list[Alignment] = ["left", *[usual] * len(grid.headers)]
    if len(grid.headers) > 1 and not grid.headers[-1]:
        align[-1] = "left"  # The stars stay beside their p-values.
    for place in grid.text_columns:
        align[place + 1] = "left"
    return align


def _with_export_headers(grid: Grid) -> Grid:
    """The grid under a reader's headings, without the columns that tell a reader nothing."""
    if not grid.export_headers:
        return grid
    headers = [grid.export_headers.get(header.strip(), header) for header in grid.headers]
    kept = [place for place, header in enumerate(headers) if header is not None]
    return replace(
        grid,
        headers=[header for header in headers if header is not None],
        columns=[grid.columns[place] for place in kept],
        text_columns=[new for new, old in enumerate(kept) if old in grid.text_columns],
    )


def _make_table(grid: Grid, digits: int | None) -> DocumentTable:
    grid = _with_export_headers(grid)
    spanners = ["", *map(_one_line, grid.spanners)] if any(grid.spanners) else []
    corner = " / ".join(filter(None, map(_one_line, (grid.corner, grid.banner))))
    headers = [corner, *map(_one_line, grid.headers)]
    columns = [list(map(_one_line, grid.rows)), *_cell_columns(grid, digits)]
    align = _alignments(grid)
    if grid.headers and not corner and not any(columns[0]):
        # The rows have no labels. The first columns name them, as in a table of marginal means.
        del headers[0], columns[0], align[0], spanners[:1]
        for place, column in enumerate(columns):
            if all(map(_NUMBER.fullmatch, column)):
                break
            align[place] = "left"
    rows = [list(row) for row in zip(*columns)]
    rules = {row for row in grid.rules if 0 < row < len(grid.rows)}
    return DocumentTable(
        headers, rows, align, rules, grid.indented, spanners=spanners, group_rows=grid.group_rows
    )


def _without_stars(headers: list[str]) -> list[str]:
    """A group has a column of stars only if one of its p-values is small."""
    return headers[:-1] if len(headers) > 2 and not headers[-1] else headers


def _are_groups(tables: list[DocumentTable], listing: Listing) -> bool:
    """Whether tables are the groups of one result: each is named, and all have the same columns.

    Where each has notes of its own below it, such as its R-squared, they must stay apart.
    """
    if len(tables) < 2 or not all(table.title and table.has_header for table in tables):
        return False
    headers = _without_stars(tables[0].headers)
    if any(_without_stars(table.headers) != headers for table in tables):
        return False
    feet = [section.foot for section in listing if section.grid is not None]
    notes = [note for foot in feet[:-1] for note in _paragraphs(foot)]
    notes += [note for table in tables[1:-1] for note in table.notes]
    return all(note.startswith("Signif. codes") for note in notes)


def _join_groups(groups: list[DocumentTable], title: str) -> DocumentTable:
    """One table, in which each group has a row with its title."""
    widest = max(groups, key=lambda group: len(group.headers))
    rows: list[list[str]] = []
    starts = []
    for group in groups:
        starts.append(len(rows))
        rows += [[group.title], *group.rows]
    rows = [row + [""] * (len(widest.headers) - len(row)) for row in rows]
    notes = list(dict.fromkeys(note for group in groups for note in group.notes))
    rules = set(starts[1:])
    return replace(widest, rows=rows, rules=rules, group_rows=set(starts), title=title, notes=notes)


def _add_caption(tables: list[DocumentTable], caption: str) -> None:
    """Put a caption on the first table, and lose nothing that its own title said."""
    first = tables[0]
    if len(tables) > 1 and first.title:
        caption = f"{caption.rstrip('.:')}: {first.title}"
    elif " " in first.title:  # A title of one word, such as "Coefficients", says nothing more.
        first.notes.insert(0, first.title)
    first.title = caption
    first.captioned = True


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
    return _one_line(caption or "")


def _tables_and_prose(
    listing: Listing, digits: int | None
) -> tuple[list[DocumentTable], list[str]]:
    """The tables of a listing, and the lines that belong to none of them.

    The first line above a table is its title. The other lines around it are its notes.
    """
    tables: list[DocumentTable] = []
    above: list[str] = []  # The lines since the last table, which will head the next.
    single_values: list[str] = []  # The parts of a list that are no table, and so head none.
    whole_title = ""  # That of the whole listing, where it stands before the first table's own.
    for section in listing:
        head = _paragraphs(section.head if section.caption is None else [section.caption])
        if section.grid is not None:
            table = _make_table(section.grid, digits)
            titles = dict.fromkeys(line.rstrip(" :") for line in (*above[:1], *head[:1]))
            table.title = ": ".join(titles)
            if not tables and len(titles) == 2:
                whole_title = next(iter(titles))
            table.notes = [*above[1:], *head[1:]]
            tables.append(table)
            above = []
        elif section.caption is None:
            above += head
        else:
            single_values += head
        foot = _paragraphs(section.foot if section.notes is None else section.notes)
        if tables and not above:
            tables[-1].notes += foot
        else:
            above += foot
    if _are_groups(tables, listing):
        if whole_title:
            tables[0].title = tables[0].title.removeprefix(f"{whole_title}: ")
        tables = [_join_groups(tables, whole_title)]
    return tables, [*single_values, *above]


def _tables_of_parts(listing: Listing, digits: int | None) -> tuple[list[DocumentTable], list[str]]:
    """The tables and the prose of each part of a list, with the part's name in their titles."""
    all_tables: list[DocumentTable] = []
    all_prose: list[str] = []
    for part, sections in groupby(listing, key=lambda section: section.part):
        tables, prose = _tables_and_prose(list(sections), digits)
        for table in tables:
            table.title = ": ".join(filter(None, (_one_line(part), table.title)))
        all_tables += tables
        all_prose += prose
    return all_tables, all_prose


def make_document(
    listing: Listing,
    caption: str | None = None,
    label: str | None = None,
    digits: int | None = None,
) -> Document:
    """A listing as tables, of which the first has the caption and the label; or else as prose."""
    caption = check_caption(caption)
    label = check_label(label)
    tables, prose = _tables_of_parts(listing, digits)
    if not tables:
        return Document((), [caption, *prose] if caption else prose, label)
    tables[-1].notes += prose
    tables[0].label = label
    if caption:
        _add_caption(tables, caption)
    return Document(tables)
