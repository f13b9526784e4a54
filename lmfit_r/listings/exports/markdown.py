"""A document as Markdown, in the dialect that pandoc and GitHub share."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from lmfit_r.listings.characters import with_references
from lmfit_r.listings.exports.document import Document, DocumentTable
from lmfit_r.listings.exports.source_text import HARD_INDENT, escape_rows, line_up

# Entities, not backslashes, for what MathJax or an HTML parser would see before Markdown does.
_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "\\`*_[]{}|~^$@"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
# What would begin an emoji, a link, a dash or an ellipsis.
_SPECIAL_RUNS = re.compile(r":(?=[\w\\+-]+:|//)|(?<=www)\.|(?<=-)-|(?<=\.\.)\.")
# What would begin a list, a heading or a caption, at the start of a line.
_SPECIAL_START = re.compile(r"^(\d*|(?i:table)(?=:)|\(?[A-Za-z](?=[.)] ))([-+#=:]|[.)](?= ))")


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return _SPECIAL_RUNS.sub(r"\\\g<0>", text.translate(_ESCAPES))


def markdown_paragraph(lines: Sequence[str]) -> str:
    """Lines that Markdown shows as they stand, each on a line of its own."""
    return "  \n".join(_SPECIAL_START.sub(r"\1\\\2", markdown_text(line)) for line in lines)


def pipe_table(table: DocumentTable) -> str:
    """The header and the rows. No cell can span columns, so each header repeats its spanner."""
    headers = [
        markdown_text(f"{spanner}: {header}" if spanner else header)
        for spanner, header in zip_longest(table.spanners, table.headers)
    ]
    rows = escape_rows(table, markdown_text, HARD_INDENT)
    for place in table.group_rows:
        rows[place][0] = f"*{rows[place][0]}*"
    return line_up(table, headers, rows, "pipe")


def _caption(table: DocumentTable) -> str:
    caption = markdown_text(table.title)
    if table.label:
        caption += f" {{#{table.label}}}"
    return caption.strip()


def to_markdown(document: Document) -> str:
    """Pipe tables, each under pandoc's `Table:` caption and over its notes."""
    parts = [markdown_paragraph(document.lines)]
    after_bare_table = False
    for table in document.tables:
        caption = _caption(table)
        if caption:
            if after_bare_table:  # Which would take this caption for its own.
                parts.append("<!-- -->")
            parts.append(f"Table: {caption}")
        parts += [pipe_table(table), markdown_paragraph(table.notes)]
        after_bare_table = not caption and not table.notes
    return with_references("\n\n".join(filter(None, parts)))
