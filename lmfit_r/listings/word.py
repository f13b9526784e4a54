"""A document as Word's own tables: in a file, through python-docx, or as markup for Quarto."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import IO, TYPE_CHECKING, TypeAlias

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError, MissingExtra
from lmfit_r.listings.sheets import Document, Sheet

if TYPE_CHECKING:
    from docx.document import Document as WordFile

Destination: TypeAlias = "str | os.PathLike[str] | IO[bytes] | WordFile"

_MOST_CELLS = 100_000
_MOST_COLUMNS = 63  # Word's own limit.
_THICK, _THIN = 12, 6  # Eighths of a point.
_PAGE, _MARGIN, _INDENT = 8640, 100, 200  # Twentieths of a point, as are all widths.
_KEPT_TOGETHER = 40  # The rows of a table that should not break across pages.


def _run(text: str, look: str = "") -> str:
    lines = (f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
    return f"<w:r><w:rPr>{look}</w:rPr>{'<w:br/>'.join(lines)}</w:r>"


def _paragraph(text: str, form: str = "", label: str = "", number: int = 0) -> str:
    """With a label, it is a bookmark, whose name may hold only letters, digits and `_`."""
    run, name = _run(text), re.sub(r"\W", "_", label)
    if label:
        start = f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'
        run = f'{start}{run}<w:bookmarkEnd w:id="{number}"/>'
    return f"<w:p><w:pPr>{form}</w:pPr>{run}</w:p>"


def _cell(own: str, text: str, look: str, align: str, keep: bool, indent: int = 0) -> str:
    spacing = '<w:spacing w:before="30" w:after="30" w:line="240" w:lineRule="auto"/>'
    form = f'{"<w:keepNext/>" * keep}{spacing}<w:ind w:left="{indent}"/><w:jc w:val="{align}"/>'
    form += f"<w:rPr>{look}</w:rPr>"  # Which sets the height of an empty cell.
    return f"<w:tc><w:tcPr>{own}</w:tcPr><w:p><w:pPr>{form}</w:pPr>{_run(text, look)}</w:p></w:tc>"


def _borders(**sizes: int) -> str:
    sides = (f'<w:{side} w:val="single" w:sz="{size}"/>' for side, size in sizes.items() if size)
    return f"<w:tcBorders>{''.join(sides)}</w:tcBorders>"


def _breadth(text: str) -> int:
    """About how wide a text is in a broad typeface, for each point of its size."""
    return sum(8 if own in " ,.:;()[]|fijlrt" else 20 if own in "mwMW%<>" else 13 for own in text)


def _breadths(sheet: Sheet, pieces: Callable[[str], list[str]]) -> list[int]:
    """That of each column, if its texts are broken into lines by `pieces`."""
    breadths = [
        max((_breadth(own) for text in column for own in pieces(text)), default=0) * 8 // 7 + 4
        for column in zip(sheet.headers, *sheet.rows)
    ]  # A seventh more, for bold.
    breadths[0] += _INDENT // 10 * bool(sheet.indented)
    return breadths


def _measured(sheet: Sheet) -> tuple[int, list[int]]:
    """The size of type, in points, and the widths that fit the page without breaking a word."""
    whole, least = _breadths(sheet, str.splitlines), _breadths(sheet, str.split)
    room = _PAGE - 2 * _MARGIN * len(whole)
    points = max(8, min(10, room // sum(whole)))
    share = min(1, max(0, (room / points - sum(least)) / (sum(whole) - sum(least) + 1e-9)))
    widths = [
        int(points * (low + share * (high - low))) + 2 * _MARGIN for low, high in zip(least, whole)
    ]
    total = min(_PAGE, max(sum(widths), _PAGE // 2 if sheet.notes else 0))
    return points, [width * total // sum(widths) for width in widths]


def _rows(sheet: Sheet, points: int, widths: Sequence[int]) -> Iterator[str]:
    headed, last = any(sheet.headers), len(sheet.rows) - 1
    for place, texts in enumerate([sheet.headers] * headed + sheet.rows, -headed):
        top = _THICK if place == -headed else _THIN * (place == 0 or place in sheet.rules)
        borders = _borders(top=top, bottom=_THICK * (place == last))
        keep = bool(sheet.notes) if place == last else last < _KEPT_TOGETHER
        look = f'{"<w:b/>" * (place < 0)}<w:sz w:val="{2 * points}"/>'
        indents = [_INDENT * (place in sheet.indented), *[0] * len(texts)]
        cells = (
            _cell(f'<w:tcW w:w="{width}" w:type="dxa"/>{borders}', text, look, align, keep, by)
            for text, width, align, by in zip(texts, widths, sheet.align, indents)
        )
        # The header is repeated on each page.
        yield f"<w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (place < 0)}</w:trPr>{''.join(cells)}"
    if sheet.notes:
        span, look = f'<w:gridSpan w:val="{len(widths)}"/>', f'<w:sz w:val="{2 * points - 2}"/>'
        notes = _cell(span, "\n".join(sheet.notes), look, "left", False)
        yield f"<w:trPr><w:cantSplit/></w:trPr>{notes}"


def _table(sheet: Sheet) -> str:
    points, widths = _measured(sheet)
    margins = "".join(f'<w:{side} w:w="{_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
    share = 5000 * sum(widths) // _PAGE  # Of any page, in fiftieths of a per cent.
    own = f'<w:tblW w:w="{share}" w:type="pct"/><w:tblCellMar>{margins}</w:tblCellMar>'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows = "".join(f"<w:tr>{row}</w:tr>" for row in _rows(sheet, points, widths))
    return f"<w:tbl><w:tblPr>{own}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>"


def markup(document: Document, bookmark: int = 0) -> str:
    """WordprocessingML. python-docx has no calls for rules or bookmarks, and Quarto takes this."""
    parts = [
        _paragraph(line, "", "" if place else document.label, bookmark)
        for place, line in enumerate(document.lines)
    ]
    for sheet in document.tables:
        if sheet.title or sheet.label:
            form = '<w:pStyle w:val="Caption"/><w:keepNext/>'
            parts.append(_paragraph(sheet.title, form, sheet.label, bookmark))
        parts += [_table(sheet), "<w:p/>"]  # Word joins tables that touch.
    return "".join(parts)


def to_docx(document: Document, path: Destination) -> None:
    """Write a new file, or add to a python-docx document that is open."""
    try:
        import docx
        from docx.document import Document as WordFile
        from docx.oxml import parse_xml
        from docx.oxml.ns import nsdecls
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
    bookmark = max(map(int, file.element.xpath("//w:bookmarkStart/@w:id")), default=0) + 1
    body = parse_xml(f"<w:body {nsdecls('w')}>{markup(document, bookmark)}</w:body>")
    for part in list(body):
        file.element.body.insert_element_before(part, "w:sectPr")
    if not isinstance(path, WordFile):
        file.core_properties.author = file.core_properties.comments = ""
        file.save(os.fspath(path) if isinstance(path, os.PathLike) else path)
