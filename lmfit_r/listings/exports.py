"""A listing as Markdown, HTML or LaTeX, with the cells of R's text."""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from lmfit_r.listings.layout import Grid, Listing

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
# pdflatex knows these only as mathematics.
GREEK = dict(
    zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", (f"\\{name}{{}}" for name in _GREEK_NAMES.split()))
)
_LATEX = str.maketrans(
    {letter: f"${command}$" for letter, command in GREEK.items()}
    | {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", '"': r"\texttt{\char34}"}
    | {"²": r"\textsuperscript{2}", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$"}
)
_TABLE_STYLE = "border-collapse: collapse; border-block: 2px solid; white-space: nowrap"
_NUMBER = re.compile(r"[(\[]?-?[\d.]+(e[-+]\d+)?(, -?[\d.]+(e[-+]\d+)?)?[)\]]?[*.]*")
# Entities, not backslashes, for what MathJax or an HTML parser would see before Markdown does.
_MARKDOWN = str.maketrans(
    {mark: "\\" + mark for mark in "\\`*_[]|~^$@"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)


def latex_text(text: str) -> str:
    """Text that LaTeX sets as it stands, with a true minus sign in a number."""
    if _NUMBER.fullmatch(text):
        escaped = re.sub(r"(?<!e)-[\d.]+", r"$\g<0>$", text)
    else:
        escaped = re.sub(r"-(?=-)", "-{}", text.translate(_LATEX))
    # After the `\\` that ends a line, a bare `[` or `*` would be read as part of it.
    return "{}" + escaped if escaped.startswith(("[", "*")) else escaped


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return text.translate(_MARKDOWN)


def _markdown_line(text: str) -> str:
    """Also safe at the start of a line, where it might begin a list or a heading."""
    return re.sub(r"^(\d*)([-+#=]|[.)](?= ))", r"\1\\\2", markdown_text(text))


def html_text(text: str) -> str:
    """Text that HTML shows as it stands. The span keeps MathJax from pairing dollar signs."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def _tidied(text: str) -> str:
    return " ".join(text.split())


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """Lines of R's text without its spacing. A wrapped formula becomes one line again."""
    text = re.sub(r"(?<=[-+*,~] )\n +", "", "\n".join(lines))
    return [_tidied(line) for line in text.split("\n") if line.strip() not in ("", "---")]


def _blocks(listing: Listing) -> Iterator[list[str] | Grid]:
    for section in listing:
        head = section.head if section.caption is None else section.caption.split("\n")
        parts = _paragraphs(head), section.grid, _paragraphs(section.foot)
        yield from (part for part in parts if part)


def _table(grid: Grid, escape: Callable[[str], str], form: str) -> str:
    from tabulate import tabulate  # Slow to import, and only exports need it.

    headers = [escape(_tidied(text)) for text in (grid.corner, *grid.headers)]
    rows = [[escape(_tidied(cell)) for cell in row] for row in zip(grid.rows, *grid.columns)]
    has_stars = len(grid.headers) > 1 and not grid.headers[-1]
    align = ["left", *["left" if grid.left else "right"] * len(grid.headers)]
    align[-1] = "left" if has_stars else align[-1]
    return tabulate(rows, headers, form, disable_numparse=True, colalign=align if rows else None)


def to_markdown(listing: Listing) -> str:
    """Pipe tables, with the lines around them as paragraphs."""
    return "\n\n".join(
        _table(block, markdown_text, "pipe")
        if isinstance(block, Grid)
        else "  \n".join(map(_markdown_line, block))
        for block in _blocks(listing)
    )


def _html_table(grid: Grid) -> str:
    """Styled inline, with booktabs' rules, so that it needs no style sheet."""
    text = _table(grid, html_text, "unsafehtml")
    text = re.sub(
        r'<(t[dh])(?: style="([^"]*)")?>', r'<\1 style="padding: 0.15em 0.6em; \2">', text
    )
    lines = text.replace("<table>", f'<table style="{_TABLE_STYLE}">').split("\n")
    body = [place for place, line in enumerate(lines) if line.startswith("<tr><td")]
    for row in {0, *grid.rules} & set(range(len(body))):
        lines[body[row]] = lines[body[row]].replace("<tr>", '<tr style="border-top: 1px solid">')
    return "\n".join(lines)


def to_html(listing: Listing) -> str:
    """Tables and paragraphs, in one `div` of class `lmfit_r`."""
    parts = (
        _html_table(block)
        if isinstance(block, Grid)
        else "<p>" + "<br>\n".join(map(html_text, block)) + "</p>"
        for block in _blocks(listing)
    )
    return "\n".join(['<div class="lmfit_r">', *parts, "</div>"])


def _booktabs(grid: Grid) -> str:
    # tabulate's own booktabs format escapes too little, and can't be told not to escape.
    first, *middle, last = _table(grid, latex_text, "latex_raw").split("\n")
    rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
    lines = [next(rules) if line == r"\hline" else line for line in middle]
    for row in grid.rules:
        if 0 < row < len(grid.rows):
            lines.insert(row + 3, r"\midrule")
    return "\n".join([r"\noindent", first, *lines, last])


def to_latex(listing: Listing) -> str:
    """booktabs tables, with the lines around them as paragraphs."""
    return "\n\n\\smallskip\n".join(
        _booktabs(block)
        if isinstance(block, Grid)
        else "\\noindent\n" + "\\\\\n".join(map(latex_text, block))
        for block in _blocks(listing)
    )
