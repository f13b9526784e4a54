"""Reading R Markdown and Quarto: the header, the prose, and the chunks with their options."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import yaml

from lmfit_r.base.errors import FormulaError
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter.documents import Chunk, Passage, SourceDocument, span_of
from lmfit_r.porter.passages import with_dollar_signs

INLINE_CODE = re.compile(r"(?<!`)`(?:r[ #]|\{r\} )([^`]+)`")
CODE_ELSEWHERE = "the chunk takes its code from elsewhere"
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_FENCE = re.compile(r"(?P<indent>[ \t>]*)(?P<ticks>`{3,})[ \t]*(?P<info>[^`]*)")
_ENGINE = re.compile(r"\{(?P<language>\w+)(?P<options>[ ,].*)?\}\s*")
_LABEL = re.compile(r"\s*([^,=]+?)\s*(?:,|$)")
_SETS_DEFAULTS = re.compile(r"(knitr::)?opts_chunk\$set\(")
_INCLUDES_PICTURE = re.compile(
    r"""\s*(knitr::)?include_graphics\(\s*(path\s*=\s*)?["'](?P<path>[^"'\\()\n]+)["']\s*\)\s*"""
)
_USUAL_SIZE = {"fig-width": 7, "fig-height": 5}  # R Markdown's, in inches.
_TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}


@dataclass(frozen=True)
class FencedBlock:
    """A fenced block of Markdown. `info` is what follows the opening backticks."""

    info: str
    lines: list[str]
    line: int  # The number of the opening fence's line.
    ticks: str


class _Loader(yaml.SafeLoader):
    """Safe YAML, in which a value that R must work out, after `!r` or `!expr`, is inline code."""


for _tag in ("!r", "!expr"):
    _Loader.add_constructor(_tag, lambda loader, node: f"`r {node.value}`")


def needs_r(value: Any) -> bool:
    """Whether an option, or a field of the header, is R code that has not been run."""
    return isinstance(value, Node) or (isinstance(value, str) and bool(INLINE_CODE.search(value)))


def has_chunks(text: str) -> bool:
    """Whether text holds a chunk of R, as R Markdown does."""
    return bool(re.search(r"(?m)^[ \t]*`{3,}[ \t]*\{[rR][ ,}]", text))


def fences_and_lines(lines: list[str], first_line: int = 1) -> Iterator[FencedBlock | Passage]:
    """Each fenced block, and each line outside them as a passage of its own."""
    numbered = enumerate(lines, first_line)
    for number, line in numbered:
        opening = _FENCE.fullmatch(line)
        if not opening:
            yield Passage(line, number)
            continue
        body = []
        for _, inner in numbered:
            closing = _FENCE.fullmatch(inner)
            if closing and not closing["info"] and len(closing["ticks"]) >= len(opening["ticks"]):
                break
            body.append(inner.removeprefix(opening["indent"]))
        else:
            raise FormulaError(f"line {number}: this block of code is never closed")
        yield FencedBlock(opening["info"].strip(), body, number, opening["ticks"])


def _yaml_mapping(text: str, line: int) -> dict[str, Any]:
    try:
        found = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise FormulaError(f"line {line}: this YAML can't be read: {error}") from None
    return found if isinstance(found, dict) else {}


def _option_value(node: Node) -> Any:
    """The value of an option that is written out. One that R must work out stays as its syntax."""
    if node.kind in ("name", "constant") and node.value in _TRUTHS:
        return _TRUTHS[node.value]
    if node.kind == "number" and node.value == int(node.value):
        return int(node.value)
    if node.kind in ("number", "string"):
        return node.value
    if node.function == "c" and all(part.kind == "string" for part in node.args):
        return [part.value for part in node.args]
    return node


def _options_of_call(call: Node) -> dict[str, Any]:
    named = ((tag, value) for tag, value in zip(call.tags, call.args) if tag)
    return {tag.replace(".", "-"): _option_value(value) for tag, value in named}


def _parse_options(arguments: str, line: int) -> dict[str, Any]:
    return _options_of_call(parse_program(f"options({arguments})", line).statements[0])


def _options_in_braces(text: str, line: int) -> dict[str, Any]:
    """The options of a chunk's first line, as in `{r label, echo = FALSE}`."""
    text = text.strip(" ,")
    label = _LABEL.match(text)
    if not label:
        return _parse_options(text, line)
    return {"label": label[1].strip("'\""), **_parse_options(text[label.end() :], line)}


def _options_in_comments(lines: list[str], line: int) -> dict[str, Any]:
    """The options of `#|` comments, which are either YAML or R's arguments."""
    text = textwrap.dedent("\n".join(comment[2:] for comment in lines))
    if re.match(r"[\w.]+\s*=", text):
        return _parse_options(text, line)
    return {str(name).replace(".", "-"): value for name, value in _yaml_mapping(text, line).items()}


def _read_chunk(block: FencedBlock, in_braces: str) -> Chunk:
    comments = list(takewhile(lambda line: line.startswith("#|"), block.lines))
    options = _options_in_braces(in_braces, block.line)
    options |= _options_in_comments(comments, block.line + 1)
    code = "\n".join(block.lines[len(comments) :])
    return Chunk(code, block.line + 1 + len(comments), options)


def take_out_defaults(chunk: Chunk) -> dict[str, Any]:
    """Blank out a chunk's calls of `opts_chunk$set`, and return the options that they set."""
    defaults: dict[str, Any] = {}
    if not _SETS_DEFAULTS.search(chunk.code):
        return defaults
    for statement in parse_program(chunk.code, chunk.line).statements[::-1]:
        start, end = span_of(statement)
        if opening := _SETS_DEFAULTS.match(chunk.code, start):
            arguments = chunk.code[opening.end() : end - 1]
            defaults = _parse_options(arguments, chunk.line) | defaults
            # Its line breaks stay, so that later statements keep their line numbers.
            rest = chunk.code[end:].lstrip("; ")
            chunk.code = chunk.code[:start] + "\n" * arguments.count("\n") + rest
    return defaults


def _reuse_code(chunk: Chunk, labelled: dict[str, Chunk]) -> None:
    """Give a chunk the code that it borrows by `ref.label`, by `<<label>>`, or by having none."""
    borrowed = re.fullmatch(r"\s*<<(.+)>>\s*", chunk.code)
    label = borrowed[1] if borrowed else chunk.options.get("ref-label")
    if label is None and not chunk.code.strip():
        label = chunk.options.get("label")
    if isinstance(label, str) and label in labelled:
        chunk.code, chunk.line = labelled[label].code, labelled[label].line
    elif borrowed or {"ref-label", "child", "code", "file"} & chunk.options.keys():
        chunk.reason_left = CODE_ELSEWHERE


def reason_not_to_try(chunk: Chunk) -> str | None:
    """Why a chunk that R only shows can't be ported. Porting it means running it, on copies."""
    if "://" in chunk.code:
        return "the chunk is not run in R, and has a web address"
    try:
        parse_program(chunk.code, chunk.line)
    except FormulaError:
        return "the chunk is not run in R, and is not whole R code"
    return None


def _figure_size(options: dict[str, Any], defaults: dict[str, Any]) -> tuple[float, float] | None:
    """The size of a chunk's figure, if its own options give a width or a height."""
    if not options.keys() & _USUAL_SIZE.keys():
        return None
    settings = _USUAL_SIZE | defaults | options
    width, height = settings["fig-width"], settings["fig-height"]
    is_sound = all(type(size) in (int, float) and 0 < size < 100 for size in (width, height))
    return (width, height) if is_sound else None


def _settle_options(document: SourceDocument) -> None:
    """Complete each chunk's options and code, and gather the document's defaults."""
    labelled = {
        str(chunk.options["label"]): chunk
        for chunk in document.chunks
        if "label" in chunk.options and chunk.code.strip()
    }
    for chunk in document.chunks:
        chunk.figure_size = _figure_size(chunk.options, document.defaults)
        chunk.options = document.defaults | chunk.options
        _reuse_code(chunk, labelled)
        if chunk.is_run:
            document.defaults |= take_out_defaults(chunk)
        elif not chunk.reason_left:
            chunk.reason_left = reason_not_to_try(chunk)


def _as_picture(block: Passage | Chunk) -> Passage | Chunk:
    """A chunk that only includes a picture, as Markdown. Any other block stays as it is."""
    if not isinstance(block, Chunk) or block.options.get("eval", True) is not True:
        return block
    picture = _INCLUDES_PICTURE.fullmatch(block.code)
    caption, width = block.options.get("fig-cap", ""), block.options.get("out-width")
    if not picture or not isinstance(caption, str) or block.options.get("include") is False:
        return block
    size = f"{{width={width}}}" if re.fullmatch(r"\d+(%|px)", str(width)) else ""
    return Passage(f"![{caption}]({picture['path'].replace(' ', '%20')}){size}", block.line)


def _as_r(value: Any) -> str:
    """A value of the header's `params`, as R code."""
    if isinstance(value, dict):  # The other fields describe the control that asks for it.
        return _as_r(value.get("value"))
    if isinstance(value, list):
        return f"c({', '.join(map(_as_r, value))})"
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return str(value)
    code = INLINE_CODE.fullmatch(str(value))
    return code[1] if code else json.dumps(str(value), ensure_ascii=False)


def _params_chunk(header: dict[str, Any]) -> list[Chunk]:
    """The chunk that makes the list `params`, if the header has one."""
    given = header.get("params")
    if not isinstance(given, dict):
        return []
    arguments = ", ".join(f"{_as_r(str(name))} = {_as_r(value)}" for name, value in given.items())
    return [Chunk(f"params <- list({arguments})", 1, {"include": False})]


def _read_fenced(block: FencedBlock) -> Passage | Chunk:
    """A chunk of R, or else prose. A chunk in another language is shown, and no longer run."""
    engine = _ENGINE.fullmatch(block.info)
    if engine and engine["language"] in ("r", "R"):
        return _read_chunk(block, engine["options"] or "")
    info = engine["language"] if engine else block.info
    return Passage("\n".join([block.ticks + info, *block.lines, block.ticks]), block.line)


def _read_body(text: str, first_line: int) -> list[Passage | Chunk]:
    """The chunks of a document, and the passages of prose between them."""
    blocks: list[Passage | Chunk] = []
    for part in fences_and_lines(text.split("\n"), first_line):
        block = _read_fenced(part) if isinstance(part, FencedBlock) else part
        if isinstance(block, Passage) and blocks and isinstance(blocks[-1], Passage):
            blocks[-1].text += f"\n{block.text}"
        else:
            blocks.append(block)
    return blocks


def _chunk_defaults(header: dict[str, Any]) -> dict[str, Any]:
    """The options that Quarto's header sets for every chunk."""
    knitr = header.get("knitr")
    parts = [
        {name: header[name] for name in _USUAL_SIZE if name in header},
        header.get("execute"),
        knitr.get("opts_chunk") if isinstance(knitr, dict) else None,
    ]
    return {
        str(name).replace(".", "-"): value
        for part in parts
        if isinstance(part, dict)
        for name, value in part.items()
    }


def read_markdown(text: str, is_quarto: bool) -> SourceDocument:
    """An R Markdown or Quarto document."""
    front = _HEADER.match(text)
    if front:
        header = _yaml_mapping(front[1], 1)
        body = _read_body(text[front.end() :], first_line=front[0].count("\n") + 1)
    else:
        header = {}
        body = _read_body(text, first_line=1)
    blocks = [*_params_chunk(header), *body]
    for block in blocks:
        if isinstance(block, Passage) and not is_quarto:
            block.text = with_dollar_signs(block.text)
    document = SourceDocument(blocks, header, defaults=_chunk_defaults(header))
    _settle_options(document)
    document.blocks = list(map(_as_picture, blocks))
    return document
