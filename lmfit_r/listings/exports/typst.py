"""A document as Typst, for Quarto. Every text is a string, so none is read as markup."""

from collections.abc import Iterator

from lmfit_r.listings.exports.document import Document, DocumentTable
from lmfit_r.listings.exports.widths import fit_to_page, stays_on_one_page, unbreakable

# The columns take their natural widths if those fit the page, and else the shares in `widths`.
# The title and the notes stay outside the table, whose last column they would widen.
# `measure` doesn't see the `set` rules above it, and so is given the size of type again.
_TABLE = """#layout(page => {{
  set text(size: {points}pt, hyphenate: false)
  set par(justify: false, first-line-indent: 0pt, spacing: 0.6em)
  let build(columns) = table(
    columns: columns, align: ({align},), stroke: none, inset: (x: 0.55em, y: 0.35em),
    {rows}
  )
  let natural = measure(text(size: {points}pt, build({count}))).width
  let fits = natural <= page.width
  let width = if fits {{ calc.max(natural, {least_share} * page.width) }} else {{ page.width }}
  block(width: width, breakable: {breakable}, {{
    set align(left)
    {title}
    build(if natural == width {{ {count} }} else {{ ({widths},) }})
    {notes}
  }})
}})"""
_THICK_RULE = "table.hline(stroke: 0.8pt)"
_THIN_RULE = "table.hline(stroke: 0.4pt)"


def _string(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    # Quarto would expand a shortcode such as {{< meta title >}}, even within Typst's code.
    return '"' + text.replace("{<", "{\\u{3c}") + '"'


def _header(table: DocumentTable) -> str:
    """The header, which Typst repeats on each page."""
    parts = [_THICK_RULE]
    if table.spanners:
        for span in table.spans():
            text = _string(span.text)
            parts.append(f"table.cell(colspan: {span.width}, align: center, strong({text}))")
            if span.text:
                rule = f"table.hline(y: 1, start: {span.start}, end: {span.stop}, stroke: 0.4pt)"
                parts.append(rule)
    parts += [f"strong({_string(unbreakable(text))})" for text in table.headers]
    return f"table.header({', '.join([*parts, _THIN_RULE])})"


def _rows(table: DocumentTable) -> Iterator[str]:
    yield _header(table) if table.has_header else _THICK_RULE
    indented = set(table.indented)
    for place, row in enumerate(table.rows):
        cells = list(map(_string, row))
        if place in table.rules:
            yield _THIN_RULE
        if place in table.group_rows:
            cells = [f"table.cell(colspan: {len(row)}, align: left, emph({cells[0]}))"]
        elif place in indented:
            cells[0] = f"pad(left: 1em, {cells[0]})"
        yield ", ".join(cells)
    yield _THICK_RULE


def _lines(lines: list[str]) -> str:
    return _string("\n".join(lines)).replace("\n", "\\n")


def _table(table: DocumentTable) -> str:
    size = fit_to_page(table)
    return _TABLE.format(
        points=size.points,
        breakable="false" if stays_on_one_page(table) else "true",
        count=len(table.headers),
        align=", ".join(f"{align} + top" for align in table.align),
        widths=", ".join(f"{width}fr" for width in size.widths),
        least_share=0.5 if table.notes or table.title else 0,
        rows=",\n    ".join(_rows(table)),
        title=f"block(sticky: true, emph({_string(table.title)}))" if table.title else "",
        notes=f"block({_lines(table.notes)})" if table.notes else "",
    )


def to_typst(document: Document) -> str:
    """The tables, each with its title and its notes."""
    return "\n\n".join(map(_table, document.tables))
