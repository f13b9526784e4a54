"""A document as HTML. It is styled inline, with booktabs' rules, and so needs no style sheet."""

import html
import re
from collections.abc import Sequence

from lmfit_r.listings.characters import with_references
from lmfit_r.listings.exports.document import Alignment, Document, DocumentTable
from lmfit_r.listings.exports.source_text import HARD_INDENT, escape_rows
from lmfit_r.listings.exports.widths import unbreakable

_TABLE_STYLE = "border-collapse: collapse; border-block: 2px solid; white-space: nowrap"
_CAPTION_STYLE = "caption-side: top; white-space: normal"
_CELL_STYLE = "padding: 0.15em 0.6em"
_GROUP_STYLE = f"{_CELL_STYLE}; text-align: left; font-style: italic"
_NOTES_STYLE = f"{_CELL_STYLE}; text-align: left; white-space: normal; font-size: 0.85em"


def html_text(text: str) -> str:
    """Text that HTML shows as it stands. The span keeps MathJax from pairing dollar signs."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def _id_attribute(label: str) -> str:
    return f' id="{label}"' if label else ""


def _row(cells: str, ruled: bool = False) -> str:
    return f'<tr style="border-top: 1px solid">{cells}</tr>' if ruled else f"<tr>{cells}</tr>"


def _cell_style(text: str, align: Alignment, tag: str) -> str:
    """Quarto drops the style of the whole table, so each cell of numbers forbids wrapping.

    A header of several words may wrap, or a long one would push the last columns out of sight.
    """
    style = f"{_CELL_STYLE}; text-align: {align}"
    if tag == "th" and " " in text:
        return f"{style}; white-space: normal"
    return style if align == "left" else f"{style}; white-space: nowrap"


def _cells(table: DocumentTable, texts: Sequence[str], tag: str) -> str:
    return "".join(
        f'<{tag} style="{_cell_style(text, align, tag)}">{text}</{tag}>'
        for text, align in zip(texts, table.align)
    )


def _spanner(text: str, count: int) -> str:
    style = f"{_CELL_STYLE}; text-align: center"
    if text:
        style += "; border-bottom: 1px solid"
    return f'<th colspan="{count}" style="{style}">{html_text(text)}</th>'


def _head(table: DocumentTable) -> list[str]:
    headers = [html_text(unbreakable(header)) for header in table.headers]
    rows = [_row(_cells(table, headers, "th"))]
    if table.spanners:
        rows.insert(0, _row("".join(_spanner(span.text, span.width) for span in table.spans())))
    return ["<thead>", *rows, "</thead>"]


def _body(table: DocumentTable) -> list[str]:
    rows = []
    for place, texts in enumerate(escape_rows(table, html_text, HARD_INDENT)):
        if place in table.group_rows:
            cells = f'<td colspan="{len(texts)}" style="{_GROUP_STYLE}">{texts[0]}</td>'
        else:
            cells = _cells(table, texts, "td")
        rows.append(_row(cells, ruled=place == 0 or place in table.rules))
    return ["<tbody>", *rows, "</tbody>"]


def _foot(table: DocumentTable) -> list[str]:
    notes = "<br>".join(map(html_text, table.notes))
    cell = f'<td colspan="{len(table.headers)}" style="{_NOTES_STYLE}">{notes}</td>'
    return ["<tfoot>", _row(cell, ruled=True), "</tfoot>"]


def _table(table: DocumentTable) -> str:
    lines = [f'<table{_id_attribute(table.label)} style="{_TABLE_STYLE}">']
    if table.title:
        lines.append(f'<caption style="{_CAPTION_STYLE}">{html_text(table.title)}</caption>')
    if table.has_header:
        lines += _head(table)
    lines += _body(table)
    if table.notes:
        lines += _foot(table)
    return "\n".join([*lines, "</table>"])


def to_html(document: Document) -> str:
    """Tables that hold their captions and notes, in one `div` of class `lmfit_r`."""
    parts = list(map(_table, document.tables))
    if document.lines:
        lines = "<br>\n".join(map(html_text, document.lines))
        parts.append(f"<p{_id_attribute(document.label)}>{lines}</p>")
    return with_references("\n".join(['<div class="lmfit_r">', *parts, "</div>"]))
