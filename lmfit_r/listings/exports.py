"""A document as Markdown, HTML or LaTeX, with the cells of R's text."""

import html
import re
import textwrap
from collections.abc import Callable, Sequence

from lmfit_r.listings import word
from lmfit_r.listings.characters import MATHS, with_references
from lmfit_r.listings.sheets import Document, Sheet

_LATEX = str.maketrans(
    {character: f"${command}$" for character, command in MATHS.items()}
    | {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", '"': r"\texttt{\char34}"}
    | {"²": r"\textsuperscript{2}", "—": r"\textemdash{}"}
)
_TABLE_STYLE = "border-collapse: collapse; border-block: 2px solid; white-space: nowrap"
_NUMBER = re.compile(r"[(\[]?-?\d[\d.,]*(e[-+]\d+)?[)\]]?[*+,]*")
# Entities, not backslashes, for what MathJax or an HTML parser would see before Markdown does.
_MARKDOWN = str.maketrans(
    {mark: "\\" + mark for mark in "\\`*_[]{}|~^$@"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
# What would begin an emoji, a link, a dash or an ellipsis.
_MARKDOWN_RUNS = re.compile(r":(?=[\w\\+-]+:|//)|(?<=www)\.|(?<=-)-|(?<=\.\.)\.")
# Spaces that no format collapses, since pandoc drops a style's padding on the way to Word.
_INDENT = "&nbsp;" * 4
_LATEX_PAGE = 40  # The rows of one `tabular`, which can't break across pages.
# The size of type in which a table of more than so many characters still fits across a page.
_LATEX_SIZES = ((98, r"\scriptsize"), (86, r"\footnotesize"), (72, r"\small"))


def latex_text(text: str) -> str:
    """Text that LaTeX sets as it stands, with a true minus sign in a number."""
    if all(map(_NUMBER.fullmatch, text.split())):
        escaped = re.sub(r"(?<!e)-[\d.]+", r"$\g<0>$", text)
    else:
        escaped = re.sub(r"-(?=-)", "-{}", text.translate(_LATEX))
    # After the `\\` that ends a line, a bare `[` or `*` would be read as part of it.
    return "{}" + escaped if escaped.startswith(("[", "*")) else escaped


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return _MARKDOWN_RUNS.sub(r"\\\g<0>", text.translate(_MARKDOWN))


def _markdown_line(text: str) -> str:
    """Also safe at the start of a line, where it might begin a list, a heading or a caption."""
    start = r"^(\d*|(?i:table)(?=:)|\(?[A-Za-z](?=[.)] ))([-+#=:]|[.)](?= ))"
    return re.sub(start, r"\1\\\2", markdown_text(text))


def html_text(text: str) -> str:
    """Text that HTML shows as it stands. The span keeps MathJax from pairing dollar signs."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def _escaped_rows(sheet: Sheet, escape: Callable[[str], str], indent: str) -> list[list[str]]:
    rows = [list(map(escape, row)) for row in sheet.rows]
    for place in sheet.indented:
        rows[place][0] = indent + rows[place][0]
    return rows


def _lined_up(sheet: Sheet, escape: Callable[[str], str], indent: str, form: str) -> str:
    from tabulate import tabulate  # Slow to import, and only exports need it.

    rows, headers = _escaped_rows(sheet, escape, indent), list(map(escape, sheet.headers))
    align = sheet.align if rows else None
    return tabulate(rows, headers, form, disable_numparse=True, colalign=align)


def _markdown_lines(lines: Sequence[str]) -> str:
    return "  \n".join(map(_markdown_line, lines))


def to_markdown(document: Document) -> str:
    """Pipe tables, each under pandoc's `Table:` caption and over its notes."""
    parts = [_markdown_lines(document.lines)]
    bare = False
    for sheet in document.tables:
        caption = (
            f"{markdown_text(sheet.title)} {f'{{#{sheet.label}}}' * bool(sheet.label)}".strip()
        )
        if caption:
            # A table with no caption would take the next one's for its own.
            parts += ["<!-- -->" * bare, f"Table: {caption}"]
        parts += [_lined_up(sheet, markdown_text, _INDENT, "pipe"), _markdown_lines(sheet.notes)]
        bare = not caption and not sheet.notes
    return with_references("\n\n".join(filter(None, parts)))


def _html_row(sheet: Sheet, cells: Sequence[str], tag: str, ruled: bool = False) -> str:
    inner = "".join(
        f'<{tag} style="padding: 0.15em 0.6em; text-align: {align}">{cell}</{tag}>'
        for cell, align in zip(cells, sheet.align)
    )
    return f'<tr style="border-top: 1px solid">{inner}</tr>' if ruled else f"<tr>{inner}</tr>"


def _html_id(label: str) -> str:
    return f' id="{label}"' if label else ""


def _html_table(sheet: Sheet) -> str:
    """Styled inline, with booktabs' rules, so that it needs no style sheet."""
    lines = [f'<table{_html_id(sheet.label)} style="{_TABLE_STYLE}">']
    if sheet.title:
        style = "caption-side: top; white-space: normal"
        lines.append(f'<caption style="{style}">{html_text(sheet.title)}</caption>')
    if any(sheet.headers):
        lines += [
            "<thead>",
            _html_row(sheet, list(map(html_text, sheet.headers)), "th"),
            "</thead>",
        ]
    rows = enumerate(_escaped_rows(sheet, html_text, _INDENT))
    body = (_html_row(sheet, row, "td", not at or at in sheet.rules) for at, row in rows)
    lines += ["<tbody>", *body, "</tbody>"]
    if sheet.notes:
        style = "padding: 0.15em 0.6em; text-align: left; white-space: normal; font-size: 0.85em"
        notes = "<br>".join(map(html_text, sheet.notes))
        cell = f'<td colspan="{len(sheet.headers)}" style="{style}">{notes}</td>'
        lines += ["<tfoot>", f'<tr style="border-top: 1px solid">{cell}</tr>', "</tfoot>"]
    return "\n".join([*lines, "</table>"])


def to_html(document: Document) -> str:
    """Tables that hold their captions and notes, in one `div` of class `lmfit_r`."""
    parts = list(map(_html_table, document.tables))
    if document.lines:
        lines = "<br>\n".join(map(html_text, document.lines))
        parts.append(f"<p{_html_id(document.label)}>{lines}</p>")
    return with_references("\n".join(['<div class="lmfit_r">', *parts, "</div>"]))


def _characters_across(sheet: Sheet) -> int:
    return sum(max(map(len, column)) + 2 for column in zip(sheet.headers, *sheet.rows))


def _spanning(sheet: Sheet, texts: Sequence[str], size: str = "") -> list[str]:
    """Rows across a whole `tabular`, wrapped here because its cells never wrap."""
    width = max(_characters_across(sheet), 50) * (6 if size else 5) // 5
    lines = (
        line
        for text in texts
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    )
    start = rf"\multicolumn{{{len(sheet.headers)}}}{{l}}"
    return [rf"{start}{{{size}{latex_text(line)}}} \\" for line in lines]


def _tabulars(sheet: Sheet) -> list[list[str]]:
    """The lines of a `tabular` for each page. The first has the title, and the last the notes."""
    # tabulate's own booktabs format escapes too little, and can't be told not to escape.
    _, _, header, _, *rest = _lined_up(sheet, latex_text, r"\quad ", "latex_raw").split("\n")
    rows = ["\\midrule\n" * (at in sheet.rules) + row for at, row in enumerate(rest[:-2])]
    begin = rf"\begin{{tabular}}{{{''.join(align[0] for align in sheet.align)}}}"
    top = [r"\toprule", *[header, r"\midrule"] * any(sheet.headers)]
    starts = range(0, max(len(rows), 1), _LATEX_PAGE)
    pages = [[*top, *rows[at : at + _LATEX_PAGE], r"\bottomrule"] for at in starts]
    if not (sheet.captioned or sheet.label):
        pages[0][:0] = _spanning(sheet, [sheet.title])
    pages[-1] += _spanning(sheet, sheet.notes, r"\footnotesize ")
    across = _characters_across(sheet)
    size = next((size for least, size in _LATEX_SIZES if across > least), "")
    pages = [[begin, *page, r"\end{tabular}"] for page in pages]
    return (
        [["{" + size + r"\setlength{\tabcolsep}{4pt}", *page, "}"] for page in pages]
        if size
        else pages
    )


def _latex_table(sheet: Sheet, floating: bool) -> str:
    pages = _tabulars(sheet)
    if not floating:
        return "\n\n".join("\n".join([r"\noindent", *page]) for page in pages)
    if sheet.captioned or sheet.label:
        label = rf"\label{{{sheet.label}}}" if sheet.label else ""
        pages[0][:0] = [rf"\caption{{{latex_text(sheet.title)}}}{label}", r"\smallskip"]
    floats = ([r"\begin{table}[htbp]", r"\centering", *page, r"\end{table}"] for page in pages)
    return "\n\n".join(map("\n".join, floats))


def to_latex(document: Document) -> str:
    """booktabs tables that hold their notes. One with a caption or a label is a numbered float."""
    # Floats keep their order. A table left in the text could land under another's caption.
    floating = any(sheet.captioned or sheet.label for sheet in document.tables)
    parts = [_latex_table(sheet, floating) for sheet in document.tables]
    if document.lines:
        label = rf"\label{{{document.label}}}" if document.label else ""
        parts.append(f"\\noindent{label}\n" + "\\\\\n".join(map(latex_text, document.lines)))
    return "\n\n\\medskip\n".join(parts)


def for_quarto(document: Document) -> str:
    """Raw blocks, of which each format keeps its own. No label can begin a line and end one.

    Quarto makes the tables of any format from HTML, but in Word it centres every cell, and in
    LaTeX the notes don't wrap. It may run one kernel for several formats, so all three are given.
    """
    return "\n\n".join(
        [
            f"```{{=openxml}}\n{word.markup(document)}\n```",
            f"```{{=latex}}\n{to_latex(document)}\n```",
            ':::: {.content-hidden when-format="docx"}\n::: {.content-hidden when-format="latex"}',
            f"```{{=html}}\n{to_html(document)}\n```",
            ":::\n::::\n",
        ]
    )
