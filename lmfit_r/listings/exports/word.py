"""A document as Word's own tables: in a file, through python-docx, or as XML for Quarto.

The XML is written here, since python-docx has no calls for rules or bookmarks.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import IO, TYPE_CHECKING, TypeAlias

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError, MissingExtra
from lmfit_r.listings.exports.document import Document, DocumentTable
from lmfit_r.listings.exports.widths import (
    CELL_MARGIN,
    INDENT,
    PAGE_WIDTH,
    fit_to_page,
    stays_on_one_page,
    unbreakable,
)

if TYPE_CHECKING:
    from docx.document import Document as WordFile

Destination: TypeAlias = "str | os.PathLike[str] | IO[bytes] | WordFile"

_MOST_CELLS = 100_000
_MOST_COLUMNS = 63  # Word's own limit.
_THICK, _THIN = 12, 6  # Rules, in eighths of a point.
_SPACING = '<w:spacing w:before="30" w:after="30" w:line="240" w:lineRule="auto"/>'


@dataclass(frozen=True)
class _RowStyle:
    """What the cells of a row share."""

    points: int
    bold: bool = False
    italic: bool = False
    rule_above: int = 0
    rule_below: int = 0
    keep_with_next: bool = False

    @property
    def font(self) -> str:
        bold = "<w:b/>" if self.bold else ""
        italic = "<w:i/>" if self.italic else ""
        return f'{bold}{italic}<w:sz w:val="{2 * self.points}"/>'

    @property
    def borders(self) -> str:
        rules = {"top": self.rule_above, "bottom": self.rule_below}
        sides = [
            f'<w:{side} w:val="single" w:sz="{size}"/>' for side, size in rules.items() if size
        ]
        return f"<w:tcBorders>{''.join(sides)}</w:tcBorders>"


def _run(text: str, font: str = "") -> str:
    lines = (f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
    return f"<w:r><w:rPr>{font}</w:rPr>{'<w:br/>'.join(lines)}</w:r>"


def _paragraph(text: str, properties: str = "", label: str = "", bookmark_id: int = 0) -> str:
    """A paragraph outside a table. With a label it is a bookmark, for cross-references."""
    content = _run(text)
    if label:
        name = re.sub(r"\W", "_", label)  # Word allows only letters, digits and `_`.
        start = f'<w:bookmarkStart w:id="{bookmark_id}" w:name="{name}"/>'
        content = f'{start}{content}<w:bookmarkEnd w:id="{bookmark_id}"/>'
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def _cell(text: str, widths: Sequence[int], style: _RowStyle, align: str, indent: int = 0) -> str:
    """A cell that covers a column for each of `widths`."""
    box = f'<w:tcW w:w="{sum(widths)}" w:type="dxa"/>'
    if len(widths) > 1:
        box += f'<w:gridSpan w:val="{len(widths)}"/>'
    properties = "<w:keepNext/>" if style.keep_with_next else ""
    properties += f'{_SPACING}<w:ind w:left="{indent}"/><w:jc w:val="{align}"/>'
    properties += f"<w:rPr>{style.font}</w:rPr>"  # Which sets the height of an empty cell.
    paragraph = f"<w:p><w:pPr>{properties}</w:pPr>{_run(text, style.font)}</w:p>"
    return f"<w:tc><w:tcPr>{box}{style.borders}</w:tcPr>{paragraph}</w:tc>"


def _row(cells: Sequence[str], is_header: bool = False) -> str:
    """A row, which never splits across pages. A header is repeated on each page."""
    header = "<w:tblHeader/>" if is_header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>"


def _header_rows(table: DocumentTable, widths: list[int], style: _RowStyle) -> Iterator[str]:
    style = replace(style, bold=True, rule_above=_THICK, keep_with_next=True)
    if table.spanners:
        cells = []
        for span in table.spans():
            ruled = replace(style, rule_below=_THIN if span.text else 0)
            covered = widths[span.start : span.stop]
            cells.append(_cell(unbreakable(span.text), covered, ruled, "center"))
        yield _row(cells, is_header=True)
        style = replace(style, rule_above=0)
    columns = zip(map(unbreakable, table.headers), widths, table.align)
    cells = [_cell(text, [width], style, align) for text, width, align in columns]
    yield _row(cells, is_header=True)


def _body_style(table: DocumentTable, place: int, style: _RowStyle) -> _RowStyle:
    if place == 0 and not table.has_header:
        style = replace(style, rule_above=_THICK)
    elif place == 0 or place in table.rules:
        style = replace(style, rule_above=_THIN)
    if place == len(table.rows) - 1:
        return replace(style, rule_below=_THICK, keep_with_next=bool(table.notes))
    return replace(style, keep_with_next=stays_on_one_page(table))


def _body_rows(table: DocumentTable, widths: list[int], style: _RowStyle) -> Iterator[str]:
    indented = set(table.indented)
    for place, (label, *texts) in enumerate(table.rows):
        row_style = _body_style(table, place, style)
        if place in table.group_rows:
            row_style = replace(row_style, italic=True, keep_with_next=True)
            yield _row([_cell(label, widths, row_style, "left")])
            continue
        indent = INDENT if place in indented else 0
        cells = [_cell(label, widths[:1], row_style, table.align[0], indent)]
        for text, width, align in zip(texts, widths[1:], table.align[1:]):
            cells.append(_cell(text, [width], row_style, align))
        yield _row(cells)


def table_xml(table: DocumentTable) -> str:
    """A table with its notes, but not its title."""
    size = fit_to_page(table)
    style = _RowStyle(size.points)
    rows = list(_header_rows(table, size.widths, style)) if table.has_header else []
    rows += _body_rows(table, size.widths, style)
    if table.notes:
        rows.append(_row([_cell("\n".join(table.notes), size.widths, style, "left")]))
    margins = "".join(f'<w:{side} w:w="{CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
    share = 5000 * sum(size.widths) // PAGE_WIDTH  # Of any page, in fiftieths of a per cent.
    properties = f'<w:tblW w:w="{share}" w:type="pct"/><w:tblCellMar>{margins}</w:tblCellMar>'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in size.widths)
    xml = f"<w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}"
    return f"<w:tbl>{xml}</w:tbl><w:p/>"  # Word would join two tables that touch.


def _document_xml(document: Document, caption_style: str, bookmark_id: int) -> str:
    """The prose, or the tables under their titles."""
    parts = []
    for place, line in enumerate(document.lines):
        parts.append(_paragraph(line, "", document.label if place == 0 else "", bookmark_id))
    for table in document.tables:
        if table.title or table.label:
            properties = f'<w:pStyle w:val="{escape(caption_style)}"/><w:keepNext/>'
            parts.append(_paragraph(table.title, properties, table.label, bookmark_id))
        parts.append(table_xml(table))
    return "".join(parts)


def _check_size(document: Document) -> None:
    cells = sum(len(table.rows) * len(table.headers) for table in document.tables)
    limits.check(cells, _MOST_CELLS, f"the Word table would have {cells:,} cells")
    columns = max((len(table.headers) for table in document.tables), default=0)
    limits.check(columns, _MOST_COLUMNS, f"the Word table would have {columns:,} columns")


def _caption_style(file: "WordFile") -> str:
    """The id of the file's style for captions, which is added if the file has none.

    Word names it "caption" in every language, but its id is "Beschriftung" in German.
    """
    from docx.enum.style import WD_STYLE_TYPE

    for style in file.styles:
        if style.type == WD_STYLE_TYPE.PARAGRAPH and (style.name or "").lower() == "caption":
            return style.style_id
    added = file.styles.add_style("Caption", WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    added.base_style = file.styles.default(WD_STYLE_TYPE.PARAGRAPH)
    added.font.italic = True
    return added.style_id


def _append(document: Document, file: "WordFile") -> None:
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    bookmark_id = max(map(int, file.element.xpath("//w:bookmarkStart/@w:id")), default=0) + 1
    xml = _document_xml(document, _caption_style(file), bookmark_id)
    for part in list(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>")):
        file.element.body.insert_element_before(part, "w:sectPr")


def to_docx(document: Document, path: Destination) -> None:
    """Write a new file, or add to a python-docx document that is open."""
    try:
        import docx
        from docx.document import Document as WordFile
    except ImportError as error:
        raise MissingExtra(
            '`to_docx` needs python-docx: run `pip install ".[word]"` in the lmfit_r checkout, '
            "or `pip install python-docx`"
        ) from error
    if not isinstance(path, str | os.PathLike | WordFile) and not hasattr(path, "write"):
        raise LmfitError(f'`path` must name a file, such as "table.docx", not {path!r}')
    _check_size(document)
    if isinstance(path, WordFile):
        _append(document, path)
        return
    file = docx.Document()
    _append(document, file)
    file.core_properties.author = file.core_properties.comments = ""  # Not python-docx's.
    file.save(os.fspath(path) if isinstance(path, os.PathLike) else path)
