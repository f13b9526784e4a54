"""A document as the output of a cell in Quarto.

Quarto can make the tables of any format from HTML. But in Word it centres every cell, in LaTeX the
notes don't wrap, and in Typst it drops the titles. So those formats get their own code.
"""

from collections.abc import Iterable

from lmfit_r.listings.exports.document import Document
from lmfit_r.listings.exports.html import to_html
from lmfit_r.listings.exports.latex import to_latex
from lmfit_r.listings.exports.markdown import markdown_paragraph, pipe_table
from lmfit_r.listings.exports.typst import to_typst
from lmfit_r.listings.exports.word import table_xml


def _raw_block(language: str, code: str) -> str:
    """Code that pandoc passes on. No label can begin a line of it, and so none can end it."""
    return f"```{{={language}}}\n{code}\n```"


def _div(attributes: str, content: str) -> str:
    return f"::: {{{attributes}}}\n{content}\n:::"


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _for_word(document: Document) -> str:
    """pandoc sets the titles, since only it knows the caption style of the reference document."""
    parts = []
    for table in document.tables:
        if table.title:
            parts.append(_div('custom-style="Table Caption"', markdown_paragraph([table.title])))
        parts.append(_raw_block("openxml", table_xml(table)))
    return _paragraphs(parts)


def _for_other_formats(document: Document) -> str:
    """Markdown, from which pandoc makes PowerPoint's tables among others."""
    parts = []
    for table in document.tables:
        # Text after a table would start a slide of its own, so the notes come first.
        lines = [table.title, *table.notes] if table.title else table.notes
        parts += [markdown_paragraph(lines), pipe_table(table)]
    return _paragraphs(parts)


def to_quarto(document: Document) -> str:
    """A block for each format, since Quarto may run one kernel for several formats."""
    blocks = {
        "docx": _for_word(document),
        "latex": _raw_block("latex", to_latex(document)),
        "typst": _raw_block("typst", to_typst(document)),
        "html": _raw_block("html", to_html(document)),
    }
    others = _for_other_formats(document)
    parts = []
    for name, block in blocks.items():
        parts.append(_div(f'.content-visible when-format="{name}"', block))
        others = _div(f'.content-hidden when-format="{name}"', others)
    return _paragraphs([*parts, others]) + "\n"
