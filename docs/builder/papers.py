"""Running the Quarto papers without Quarto. The tests and the site's pages both use this."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

import lmfit_r

_CODE = re.compile(r"```\{python\}\n(?P<cell>.*?)```|`\{python\} (?P<inline>.*?)`", re.S)
_TITLE = re.compile(r'---\ntitle: "(.*)"\n---')
_LABEL = re.compile(r"^#\| label: (.*)", re.M)
_CAPTION = re.compile(r"^#\| (?:tbl|fig)-cap: (.*)", re.M)
_REFERENCE = re.compile(r"@((?:tbl|fig)-\w+)")


@dataclass(frozen=True)
class Result:
    """What a cell or an inline expression gave. `start` and `end` are its place in the text."""

    value: Any
    is_inline: bool
    label: str
    caption: str
    start: int
    end: int


def _last_value(code: str, variables: dict[str, Any]) -> Any:
    """Run some code, and give the value of its last expression, as a notebook would."""
    module = ast.parse(code)
    last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, "<paper>", "exec"), variables)  # noqa: S102
    if last is None:
        return None
    return eval(compile(ast.Expression(last.value), "<paper>", "eval"), variables)  # noqa: S307


def _option(pattern: re.Pattern[str], code: str) -> str:
    found = pattern.search(code)
    return found[1] if found else ""


def run_paper(paper: Path) -> Iterator[Result]:
    """Run each cell and inline expression in turn. The value of a figure's cell is the figure."""
    variables: dict[str, Any] = {}
    with lmfit_r.options():
        for match in _CODE.finditer(paper.read_text(encoding="utf-8")):
            code = match["cell"] or match["inline"]
            value = _last_value(code, variables)
            label = _option(_LABEL, code)
            if label.startswith("fig-"):
                value = plt.gcf()
                plt.close(value)
            is_inline = match["inline"] is not None
            yield Result(value, is_inline, label, _option(_CAPTION, code), *match.span())


def _numbered(labels: list[str]) -> dict[str, str]:
    """Quarto's name for each label, such as "Table 2"."""
    counts: Counter[str] = Counter()
    names = {}
    for label in labels:
        kind = "Figure" if label.startswith("fig-") else "Table"
        counts[kind] += 1
        names[label] = f"{kind} {counts[kind]}"
    return names


def _as_markdown(result: Result, names: dict[str, str], paper: Path) -> str:
    """What stands in the page for some code. A figure is saved beside the paper."""
    if result.is_inline:
        return str(result.value)
    if not result.label:
        return ""
    caption = f"{names[result.label]}: {result.caption}"
    if result.label.startswith("tbl-"):
        return f"```{{raw}} html\n{result.value.to_html(caption=caption)}\n```"
    image = f"{paper.stem}-{result.label}.png"
    result.value.savefig(paper.with_name(image), dpi=110)
    return f"```{{figure}} {image}\n{caption}\n```"


def write_page(paper: Path) -> None:
    """Write a page beside a paper, which shows it as its readers see it and then its source."""
    plt.switch_backend("Agg")
    text = paper.read_text(encoding="utf-8")
    names = _numbered(_LABEL.findall(text))
    pieces, copied = [], 0
    for result in run_paper(paper):
        pieces += [text[copied : result.start], _as_markdown(result, names, paper)]
        copied = result.end
    page = _TITLE.sub(r"# \1", "".join(pieces) + text[copied:])
    page = _REFERENCE.sub(lambda reference: names[reference[1]], page)
    page += (
        f"\n## The source\n\nThis page is made from [{paper.name}]({paper.name}).\n\n"
        f"```{{literalinclude}} {paper.name}\n:language: markdown\n```\n"
    )
    paper.with_suffix(".md").write_text(page, encoding="utf-8")
