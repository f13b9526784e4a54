"""The rows of a table as source text, which Markdown, HTML and LaTeX share."""

from collections.abc import Callable

from lmfit_r.listings.exports.document import DocumentTable

# Spaces that no format collapses, since pandoc drops a style's padding on the way to Word.
HARD_INDENT = "&nbsp;" * 4


def escape_rows(table: DocumentTable, escape: Callable[[str], str], indent: str) -> list[list[str]]:
    """The cells in a format's own spelling, with `indent` before the labels that are set in."""
    rows = [list(map(escape, row)) for row in table.rows]
    for place in table.indented:
        rows[place][0] = indent + rows[place][0]
    return rows


def line_up(table: DocumentTable, headers: list[str], rows: list[list[str]], form: str) -> str:
    """Escaped cells in columns, so that the source can be read. `form` is a format of tabulate."""
    from tabulate import tabulate  # Slow to import, and only exports need it.

    align = table.align if rows else None
    return tabulate(rows, headers, form, disable_numparse=True, colalign=align)
