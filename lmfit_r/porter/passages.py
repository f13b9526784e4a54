"""R Markdown's ways of writing prose, in forms that Jupyter and Quarto can show."""

import re

# Some text that doesn't run past the end of its paragraph.
_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n)[\s\S])+?"
# Code, mathematics between dollars, and TeX's `\\`. These are found first, and kept as they are.
_VERBATIM = (
    r"(?P<verbatim>^(?P<fence>`{3,})[^`\n]*\n[\s\S]*?^(?P=fence)"
    rf"|(?<!`)(?P<ticks>`+)(?!`){_IN_PARAGRAPH}(?P=ticks)"
    rf"|\$\${_IN_PARAGRAPH}\$\$"
    r"|\\\\)"
)
_MATHEMATICS = re.compile(
    rf"(?m){_VERBATIM}|\\\[(?P<display>{_IN_PARAGRAPH})\\\]|\\\((?P<inline>{_IN_PARAGRAPH})\\\)"
)
_ATTRIBUTES = r"\{(?:-|[.#]|\w+=)[^{}\n]*\}"
_WITH_ATTRIBUTES = re.compile(
    rf"(?m){_VERBATIM}|(?P<heading>^#+ [^\n]*?) +{_ATTRIBUTES} *$"
    rf"|(?P<picture>!\[[^\n]*?\]\([^)\n]*\)){_ATTRIBUTES}"
)
_FIGURE_REFERENCE = re.compile(r"\\@ref\(fig:([\w-]+)\)")


def with_dollar_signs(text: str) -> str:
    r"""Prose with `$$` and `$` round its mathematics. Only R Markdown reads `\[` and `\(` so."""

    def rewrite(found: re.Match[str]) -> str:
        if found["display"]:
            return f"$${found['display']}$$"
        if found["inline"]:
            return f"${found['inline'].strip(' ')}$"
        return found["verbatim"]

    return _MATHEMATICS.sub(rewrite, text)


def without_attributes(text: str) -> str:
    """Prose without the braces after headings and pictures, which Jupyter would show as text."""
    return _WITH_ATTRIBUTES.sub(
        lambda found: found["heading"] or found["picture"] or found["verbatim"], text
    )


def figures_referred_to(text: str) -> list[str]:
    """The labels of the chunks whose figures the prose refers to, in bookdown's way."""
    return _FIGURE_REFERENCE.findall(text)


def with_quarto_references(text: str) -> str:
    """Prose that refers to figures in Quarto's way. The minus asks for the number alone."""
    return _FIGURE_REFERENCE.sub(r"[-@fig-\1]", text)
