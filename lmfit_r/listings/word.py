"""A document as Word's own tables, through python-docx."""

import os
import re
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError, MissingExtra
from lmfit_r.listings.sheets import Document, Sheet

if TYPE_CHECKING:
    from docx.document import Document as WordFile
    from docx.table import Table, _Cell, _Row
    from docx.text.paragraph import Paragraph

Destination: TypeAlias = "str | os.PathLike[str] | IO[bytes] | WordFile"

_MOST_CELLS = 100_000
_MOST_COLUMNS = 63  # Word's own limit.
_THICK, _THIN = 12, 6  # Eighths of a point.


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    """A new last child, for what python-docx has no method for."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    own = {qn(f"w:{name}"): str(value) for name, value in attributes.items()}
    parent.append(child := OxmlElement(f"w:{tag}", own))
    return child


def _bookmark(paragraph: "Paragraph", label: str) -> None:
    """What Word's cross-references point to. Their names hold only letters, digits and `_`."""
    taken = paragraph._p.xpath("//w:bookmarkStart/@w:id")
    number = max(map(int, taken), default=0) + 1
    start = _add(paragraph._p, "bookmarkStart", id=number, name=re.sub(r"\W", "_", label))
    paragraph.runs[0]._r.addprevious(start)
    _add(paragraph._p, "bookmarkEnd", id=number)


def _write(cell: "_Cell", text: str, align: str, points: float, keep: bool) -> "Paragraph":
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    paragraph = cell.paragraphs[0]
    paragraph.add_run(text).font.size = Pt(points)
    form = paragraph.paragraph_format
    form.alignment, form.keep_with_next = WD_ALIGN_PARAGRAPH[align.upper()], keep
    form.space_before = form.space_after = Pt(1.5)
    form.line_spacing = 1
    return paragraph


def _rule(row: "_Row", **sizes: int) -> None:
    for cell in row.cells:
        borders = _add(cell._tc.get_or_add_tcPr(), "tcBorders")
        for side, size in sizes.items():
            if size:
                _add(borders, side, val="single", sz=size, color="000000")


def _fit_columns(table: "Table", sheet: Sheet, room: int) -> float:
    """Share the page by the longest text of each column. Gives the size of type that fits."""
    from docx.shared import Emu, Pt

    lengths = [max(map(len, column)) for column in zip(sheet.headers, *sheet.rows)]
    lengths[0] += 2 * bool(sheet.indented)
    margins = 14 * len(lengths)
    points = max(7, min(10, int((Emu(room).pt - margins) / (0.6 * max(sum(lengths), 1)))))
    widths = [Pt(0.6 * points * length + 14) for length in lengths]
    total = min(room, max(sum(widths), room // 2 if sheet.notes else 0))
    for column, width in zip(table.columns, widths):
        column.width = Emu(width * total // sum(widths))
    return points


def _add_table(file: "WordFile", sheet: Sheet) -> None:
    from docx.shared import Pt

    if sheet.title or sheet.label:
        style = "Caption" if "Caption" in file.styles else None
        caption = file.add_paragraph(style=style)
        caption.add_run(sheet.title)
        caption.paragraph_format.keep_with_next = True
        if sheet.label:
            _bookmark(caption, sheet.label)
    table = file.add_table(0, len(sheet.headers))
    points = _fit_columns(table, sheet, sum(column.width or 0 for column in table.columns))
    headed = any(sheet.headers)
    last, together = len(sheet.rows) - 1, len(sheet.rows) <= 40
    for place, texts in enumerate([sheet.headers] * headed + sheet.rows, -headed):
        row = table.add_row()
        keep = bool(sheet.notes) if place == last else together
        own = [_write(*each, points, keep) for each in zip(row.cells, texts, sheet.align)]
        if place < 0:
            _add(row._tr.get_or_add_trPr(), "tblHeader")  # Repeated on each page.
            for paragraph in own:
                paragraph.runs[0].bold = True
        if place in sheet.indented:
            own[0].paragraph_format.left_indent = Pt(10)
        top = _THICK if place == -headed else _THIN * (place == 0 or place in sheet.rules)
        if top or place == last:
            _rule(row, top=top, bottom=_THICK * (place == last))
    if sheet.notes:
        cells = table.add_row().cells
        _write(cells[0].merge(cells[-1]), "\n".join(sheet.notes), "left", points - 1, False)
    file.add_paragraph()  # Word joins tables that touch.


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
    cells = sum(len(sheet.rows) * len(sheet.headers) for sheet in document.tables)
    limits.check(cells, _MOST_CELLS, f"the Word table would have {cells:,} cells")
    across = max((len(sheet.headers) for sheet in document.tables), default=0)
    limits.check(across, _MOST_COLUMNS, f"the Word table would have {across:,} columns")
    file = path if isinstance(path, WordFile) else docx.Document()
    for sheet in document.tables:
        _add_table(file, sheet)
    paragraphs = [file.add_paragraph(line) for line in document.lines]
    if paragraphs and document.label:
        _bookmark(paragraphs[0], document.label)
    if not isinstance(path, WordFile):
        file.core_properties.author = file.core_properties.comments = ""
        file.save(os.fspath(path) if isinstance(path, os.PathLike) else path)
