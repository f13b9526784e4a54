"""A document as LaTeX, which needs only the booktabs package."""

import re
import textwrap
from collections.abc import Sequence

from lmfit_r.listings.characters import MATHS
from lmfit_r.listings.exports.document import Document, DocumentTable
from lmfit_r.listings.exports.source_text import escape_rows, line_up

_ESCAPES = str.maketrans(
    {character: f"${command}$" for character, command in MATHS.items()}
    | {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", '"': r"\texttt{\char34}"}
    | {"²": r"\textsuperscript{2}", "—": r"\textemdash{}"}
    | {"†": r"\dag{}", "‡": r"\ddag{}"}
)
_NUMBER = re.compile(r"[(\[]?-?\d[\d.,]*(e[-+]\d+)?[)\]]?[*+,]*")
_ROWS_ON_A_PAGE = 40  # A `tabular` can't break across pages, so a longer table is cut.
# The size of type in which a table of more than so many characters still fits across a page.
_SMALLER_TYPE = ((98, r"\scriptsize"), (86, r"\footnotesize"), (72, r"\small"))


def latex_text(text: str) -> str:
    """Text that LaTeX sets as it stands, with a true minus sign in a number."""
    if all(map(_NUMBER.fullmatch, text.split())):
        escaped = re.sub(r"(?<!e)-[\d.]+", r"$\g<0>$", text)
    else:
        escaped = re.sub(r"-(?=-)", "-{}", text.translate(_ESCAPES))
    # After the `\\` that ends a line, a bare `[` or `*` would be read as part of it.
    return "{}" + escaped if escaped.startswith(("[", "*")) else escaped


def _label(label: str) -> str:
    return rf"\label{{{label}}}" if label else ""


def _has_caption(table: DocumentTable) -> bool:
    """Whether the user asked for a numbered table, by giving a caption or a label."""
    return table.captioned or bool(table.label)


def _characters_across(table: DocumentTable) -> int:
    return sum(max(map(len, column)) + 2 for column in table.columns())


def _rows_across(table: DocumentTable, texts: Sequence[str], small: bool = False) -> list[str]:
    """Rows that span a whole `tabular`. They are wrapped here, because its cells never wrap."""
    width = max(_characters_across(table), 50)
    size = ""
    if small:
        width = width * 6 // 5
        size = r"\footnotesize "
    start = rf"\multicolumn{{{len(table.headers)}}}{{l}}"
    return [
        rf"{start}{{{size}{latex_text(line)}}} \\"
        for text in texts
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]


def _spanner_lines(table: DocumentTable) -> list[str]:
    """The row above the headers, and a short rule under each of its headings."""
    cells, rules = [], []
    for span in table.spans():
        cells.append(rf"\multicolumn{{{span.width}}}{{c}}{{{latex_text(span.text)}}}")
        if span.text:
            rules.append(rf"\cmidrule(lr){{{span.start + 1}-{span.stop}}}")
    return [" & ".join(cells) + r" \\", " ".join(rules)]


def _head_and_body(table: DocumentTable) -> tuple[list[str], list[str]]:
    """The lines that begin each page of a table, and a string for each of its rows."""
    headers = list(map(latex_text, table.headers))
    cells = escape_rows(table, latex_text, r"\quad ")
    # tabulate's own booktabs format escapes too little, and can't be told not to escape. So take
    # its raw format, and drop the lines of `\begin`, `\hline` and `\end`.
    lines = line_up(table, headers, cells, "latex_raw").split("\n")
    header, rows = lines[2], lines[4:-2]
    for place in table.group_rows:
        rows[place] = rf"\multicolumn{{{len(headers)}}}{{l}}{{\textit{{{cells[place][0]}}}}} \\"
    for place in table.rules:
        rows[place] = "\\midrule\n" + rows[place]
    head = [r"\toprule"]
    if table.spanners:
        head += _spanner_lines(table)
    if table.has_header:
        head += [header, r"\midrule"]
    return head, rows


def _tabular(table: DocumentTable, lines: list[str]) -> list[str]:
    """Lines in a `tabular`, in smaller type if the table is wide."""
    columns = "".join(align[0] for align in table.align)
    lines = [rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}"]
    across = _characters_across(table)
    for characters, size in _SMALLER_TYPE:
        if across > characters:
            return ["{" + size + r"\setlength{\tabcolsep}{4pt}", *lines, "}"]
    return lines


def _pages(table: DocumentTable) -> list[list[str]]:
    """The lines of a `tabular` for each page. The first has the title, and the last the notes."""
    head, rows = _head_and_body(table)
    starts = range(0, max(len(rows), 1), _ROWS_ON_A_PAGE)
    pages = [[*head, *rows[start : start + _ROWS_ON_A_PAGE], r"\bottomrule"] for start in starts]
    if not _has_caption(table):
        pages[0] = _rows_across(table, [table.title]) + pages[0]
    pages[-1] += _rows_across(table, table.notes, small=True)
    return [_tabular(table, page) for page in pages]


def _table(table: DocumentTable, floating: bool) -> str:
    pages = _pages(table)
    if not floating:
        return "\n\n".join("\n".join([r"\noindent", *page]) for page in pages)
    if _has_caption(table):
        caption = rf"\caption{{{latex_text(table.title)}}}{_label(table.label)}"
        pages[0] = [caption, r"\smallskip", *pages[0]]
    floats = ([r"\begin{table}[htbp]", r"\centering", *page, r"\end{table}"] for page in pages)
    return "\n\n".join(map("\n".join, floats))


def to_latex(document: Document) -> str:
    """booktabs tables that hold their notes. One with a caption or a label is a numbered float."""
    # Floats keep their order. A table left in the text could land under another's caption.
    floating = any(map(_has_caption, document.tables))
    parts = [_table(table, floating) for table in document.tables]
    if document.lines:
        lines = "\\\\\n".join(map(latex_text, document.lines))
        parts.append(f"\\noindent{_label(document.label)}\n{lines}")
    return "\n\n\\medskip\n".join(parts)
