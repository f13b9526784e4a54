"""Writing a ported lecture as a script, a notebook or a Quarto document."""

import re
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml

from lmfit_r.porter import headers, passages
from lmfit_r.porter.code import raw_literal
from lmfit_r.porter.code_layout import NOT_PORTED, WIDTH, left_as_comment
from lmfit_r.porter.documents import Chunk, Passage
from lmfit_r.porter.joining import join_parts
from lmfit_r.porter.lecture import Lecture, PortedChunk, PortedPassage
from lmfit_r.porter.statement import InlineCode

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_PYPLOT = "import matplotlib.pyplot as plt"
_MARKDOWN = "from IPython.display import Markdown"
_PROSE_WIDTH = WIDTH - len("# ")
_MOST_OPEN_FIGURES = 20  # Past this, matplotlib warns.


class Cell(NamedTuple):
    """A notebook's cell, whose kind is "code" or "markdown"."""

    kind: str
    source: str
    metadata: dict[str, Any]


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.strip("\n").splitlines())


def _wrapped(prose: str) -> str:
    """Prose in lines that fit a script. A table's rows and indented lines stay whole."""
    lines = []
    for line in prose.splitlines():
        if len(line) <= _PROSE_WIDTH or line.startswith(("|", "  ", "\t")):
            lines.append(line)
        else:
            lines += textwrap.wrap(
                line, _PROSE_WIDTH, break_long_words=False, break_on_hyphens=False
            )
    return "\n".join(lines)


def _fenced(info: str, code: str) -> str:
    """A block of Markdown, in a fence that is longer than any run of backticks in it."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(longest_run + 1, 3)
    return f"{fence}{info}\n{code}\n{fence}"


def _left_as_script(chunk: Chunk) -> str:
    return "\n".join(left_as_comment(chunk.code.strip(), str(chunk.reason_left)))


def _left_as_markdown(chunk: Chunk) -> str:
    return _fenced("r", f"{NOT_PORTED}: {chunk.reason_left}\n{chunk.code.strip()}")


def _inline_left(inline: InlineCode) -> str:
    return f"`{inline.source}` (R, not ported)"


def _not_run_by_quarto(text: str) -> str:
    """What was only text to knitr must not become code to Quarto."""
    return text.replace("`{python}", "`{{python}}")


def _joined_prose(block: PortedPassage, spell: Callable[[str], str]) -> str:
    """Prose as one text, with each piece of inline Python written by `spell`."""
    texts = []
    for piece in block.pieces:
        if isinstance(piece, str):
            texts.append(_not_run_by_quarto(piece))
        elif piece.reason:
            texts.append(_not_run_by_quarto(_inline_left(piece)))
        else:
            texts.append(spell(piece.python))
    return "".join(texts).strip("\n")


def _has_inline_python(pieces: list[str | InlineCode]) -> bool:
    return any(isinstance(piece, InlineCode) and not piece.reason for piece in pieces)


def _uses_inline_code(lecture: Lecture) -> bool:
    return any(
        isinstance(block, PortedPassage) and _has_inline_python(block.pieces)
        for block in lecture.blocks
    )


def _imports(lecture: Lecture) -> str:
    """The lecture's imports, with pyplot if it adjusts a figure, or shows them at the end."""
    imports = lecture.imports.strip()
    adjusts = any(isinstance(block, PortedChunk) and block.figure_line for block in lecture.blocks)
    shows = lecture.figure_count > 0 and not lecture.is_for_notebook
    if (adjusts or shows) and _PYPLOT not in imports:
        standard, gap, others = imports.rpartition("\n\n")
        imports = f"{standard}{gap}{_PYPLOT}\n{others}"
    if shows and lecture.figure_count > _MOST_OPEN_FIGURES:
        imports += '\n\nplt.rcParams["figure.max_open_warning"] = 0'
    return imports


def as_script(lecture: Lecture) -> str:
    """A `.py` file, in which prose is comments."""
    # The docstring also keeps the author's comments off the two lines that can name an encoding.
    parts = [
        '"""Ported from R by lmfit_r."""',
        _imports(lecture),
        _commented(headers.title_of(lecture.document)),
    ]
    for block in lecture.blocks:
        if isinstance(block, PortedPassage):
            parts.append(lecture.prelude_of(block))
            parts.append(_commented(_wrapped(_joined_prose(block, lambda python: f"`{python}`"))))
        elif block.chunk.reason_left:
            parts.append(_left_as_script(block.chunk))
        elif python := lecture.python_of(block):
            parts.append(python if block.chunk.is_run else _commented(f"Not run:\n{python}"))
    if lecture.figure_count:
        parts.append("plt.show()")
    return join_parts(parts) + "\n"


def _as_yaml(fields: dict[str, Any]) -> str:
    return _not_run_by_quarto(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))


def _quarto_chunk(python: str, options: dict[str, Any]) -> str:
    comments = [f"#| {line}" for line in _as_yaml(options).splitlines()] if options else []
    return _fenced("{python}", "\n".join([*comments, python]))


def as_quarto(lecture: Lecture) -> str:
    """A `.qmd` file, with the chunks' options and the inline code."""
    document = lecture.document
    defaults = headers.header_defaults(document)
    texts = [block.text for block in document.blocks if isinstance(block, Passage)]
    referred_to = passages.figures_referred_to("\n".join(texts))
    parts = [f"---\n{_as_yaml(headers.quarto_header(document))}---"]
    if imports := _imports(lecture):
        parts.append(_quarto_chunk(imports, {}))
    for block in lecture.blocks:
        if isinstance(block, PortedPassage):
            if prelude := lecture.prelude_of(block):
                parts.append(_quarto_chunk(prelude, {"echo": False}))
            text = _joined_prose(block, lambda python: f"`{{python}} {python}`")
            parts.append(passages.with_quarto_references(text))
        elif block.chunk.reason_left:
            parts.append(_not_run_by_quarto(_left_as_markdown(block.chunk)))
        elif python := lecture.python_of(block):
            options = headers.chunk_options(block.chunk.options, block.draws)
            if options.get("label") in referred_to:
                options["label"] = f"fig-{options['label']}"
            parts.append(_quarto_chunk(python, headers.beyond_header(options, defaults)))
    return "\n\n".join(part for part in parts if part.strip()) + "\n"


def _cell_metadata(options: dict[str, Any]) -> dict[str, Any]:
    """Chunk options as the marks by which Jupyter folds a cell, and its book tools drop one."""
    hidden, tags = {}, []
    is_included = options.get("include", True)
    if options.get("echo") is False or not is_included:
        hidden["source_hidden"] = True
        tags.append("remove-input")
    if options.get("output") is False or not is_included:
        hidden["outputs_hidden"] = True
        tags.append("remove-output")
    metadata = dict(options)  # Quarto reads its options from a cell's metadata too.
    if tags:
        metadata |= {"jupyter": hidden, "tags": tags}
    return metadata


def _paragraphs(block: PortedPassage) -> list[list[str | InlineCode]]:
    """The pieces of each paragraph. Each but the last ends with its blank line."""
    paragraphs: list[list[str | InlineCode]] = [[]]
    for piece in block.pieces:
        if isinstance(piece, InlineCode):
            paragraphs[-1].append(_inline_left(piece) if piece.reason else piece)
            continue
        first, *rest = re.split(r"(?<=\n\n)", passages.without_attributes(piece))
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in rest]
    return paragraphs


def _fits_f_string(piece: str | InlineCode) -> bool:
    """Whether a piece of a paragraph can stand as it is in a raw f-string, even in Python 3.11."""
    if isinstance(piece, InlineCode):
        return not re.search(r'[\\#]|"""', piece.python)
    is_printable = re.sub("[\n\t]", "", piece).isprintable()
    return is_printable and '"""' not in piece and not piece.endswith("\\")


def _in_f_string(piece: str | InlineCode) -> str:
    if isinstance(piece, InlineCode):
        return f"{{{piece.python}}}"
    return piece.replace("{", "{{").replace("}", "}}")


def _computed_paragraph(pieces: list[str | InlineCode]) -> str:
    """Python that shows a paragraph with its values filled in."""
    pieces = [str(pieces[0]).lstrip("\n"), *pieces[1:-1], str(pieces[-1]).rstrip("\n")]
    if all(map(_fits_f_string, pieces)):
        paragraph = "".join(map(_in_f_string, pieces))
        prefix = "rf" if "\\" in paragraph else "f"
        return f'Markdown({prefix}"""\n{paragraph}\n""")'
    parts = [
        raw_literal(piece) if isinstance(piece, str) else piece.python for piece in pieces if piece
    ]
    return "Markdown(\n    " + "\n    + ".join(parts) + "\n)"


def _prose_cells(block: PortedPassage) -> list[Cell]:
    """Markdown cells. Those can't compute, so a paragraph with inline code is a folded cell."""
    cells: list[Cell] = []
    text = ""
    for pieces in _paragraphs(block):
        if _has_inline_python(pieces):
            cells.append(Cell("markdown", text, {}))
            cells.append(Cell("code", _computed_paragraph(pieces), _cell_metadata({"echo": False})))
            text = ""
        else:
            text += "".join(map(str, pieces))
    return [*cells, Cell("markdown", text, {})]


def _chunk_cell(block: PortedChunk, python: str) -> Cell:
    if block.chunk.reason_left:
        return Cell("markdown", _left_as_markdown(block.chunk), {})
    if python and not block.chunk.is_run:
        return Cell("markdown", _fenced("python", python), {})
    return Cell(
        "code", python, _cell_metadata(headers.chunk_options(block.chunk.options, block.draws))
    )


def as_notebook(lecture: Lecture) -> str:
    """An `.ipynb` file, not yet run."""
    import nbformat

    imports = _imports(lecture)
    if _uses_inline_code(lecture):  # Inline code always needs lmfit_r's `inline_text`.
        imports = imports.replace("from lmfit_r ", f"{_MARKDOWN}\nfrom lmfit_r ", 1)
    title = headers.title_of(lecture.document)
    cells: list[Cell] = [Cell("markdown", title, {}), Cell("code", imports, {})]
    for block in lecture.blocks:
        if isinstance(block, PortedPassage):
            cells.append(Cell("code", lecture.prelude_of(block), _cell_metadata({"echo": False})))
            cells += _prose_cells(block)
        else:
            cells.append(_chunk_cell(block, lecture.python_of(block)))
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": _KERNEL})
    makers = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    filled = [cell for cell in cells if cell.source.strip()]
    for number, cell in enumerate(filled, 1):
        make = makers[cell.kind]
        notebook.cells.append(
            make(cell.source.strip("\n"), metadata=cell.metadata, id=f"cell-{number}")
        )
    return nbformat.writes(notebook) + "\n"


WRITERS = {".py": as_script, ".ipynb": as_notebook, ".qmd": as_quarto}
