"""A document as the output of a cell in Quarto."""

from lmfit_r.listings.exports import word
from lmfit_r.listings.exports.document import Document
from lmfit_r.listings.exports.html import to_html
from lmfit_r.listings.exports.latex import to_latex


def to_quarto(document: Document) -> str:
    """Raw blocks, of which each format keeps its own. No label can begin a line and end one.

    Quarto makes the tables of any format from HTML, but in Word it centres every cell, and in
    LaTeX the notes don't wrap. It may run one kernel for several formats, so all three are given.
    """
    return "\n\n".join(
        [
            f"```{{=openxml}}\n{word.document_xml(document)}\n```",
            f"```{{=latex}}\n{to_latex(document)}\n```",
            ':::: {.content-hidden when-format="docx"}\n::: {.content-hidden when-format="latex"}',
            f"```{{=html}}\n{to_html(document)}\n```",
            ":::\n::::\n",
        ]
    )
