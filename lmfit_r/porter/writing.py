"""Writing a ported lecture as a script, a notebook or a Quarto document."""

import re
from collections.abc import Callable
from typing import Any

import yaml

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import raw_literal
from lmfit_r.porter.code_layout import NOT_PORTED, left_as_comment
from lmfit_r.porter.documents import Chunk
from lmfit_r.porter.lecture import Lecture, PortedChunk, PortedProse
from lmfit_r.porter.session import Statement

# The chunk options that mean in Quarto, with Python, what they mean in knitr.
_SHARED_OPTIONS = (
    "label", "eval", "echo", "include", "output", "warning", "error", "code-fold", "code-summary",
    "fig-cap", "fig-subcap", "fig-alt", "fig-align", "out-width",
    "tbl-cap", "layout-ncol", "layout-nrow", "column", "output-location",
)  # fmt: skip
# What knitr's `results` is as Quarto's `output`.
_OUTPUTS = {"hide": False, False: False, "asis": "asis"}
# Quarto's names for R Markdown's formats.
_FORMATS = {
    "html_document": "html",
    "html_notebook": "html",
    "pdf_document": "pdf",
    "word_document": "docx",
    "github_document": "gfm",
    "beamer_presentation": "beamer",
    "ioslides_presentation": "revealjs",
    "slidy_presentation": "revealjs",
    "powerpoint_presentation": "pptx",
}
_ONLY_FOR_R = ("output", "knit", "knitr", "engine", "editor_options", "runtime", "execute")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_PYPLOT = "import matplotlib.pyplot as plt"
_MOST_OPEN_FIGURES = 20  # Past this, matplotlib warns.

# A notebook's cell: its kind, its source and its metadata.
Cell = tuple[str, str, dict[str, Any]]


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.strip("\n").splitlines())


def _fenced(info: str, code: str) -> str:
    """A block of Markdown, in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{info}\n{code}\n{fence}"


def _left_as_comment(chunk: Chunk) -> str:
    return "\n".join(left_as_comment(chunk.code.strip(), str(chunk.reason_left)))


def _left_as_markdown(chunk: Chunk) -> str:
    return _fenced("r", f"{NOT_PORTED}: {chunk.reason_left}\n{chunk.code.strip()}")


def _inline_left(statement: Statement) -> str:
    return f"`{statement.source}` (R, not ported)"


def _joined_prose(prose: PortedProse, spell: Callable[[str], str]) -> str:
    """Prose as one text, with each piece of inline Python written by `spell`."""
    texts = []
    for piece in prose.pieces:
        if isinstance(piece, str):
            # What was only text to knitr must not become code to Quarto.
            texts.append(piece.replace("`{python}", "`{{python}}"))
        else:
            texts.append(_inline_left(piece) if piece.reason else spell(piece.python))
    return "".join(texts).strip("\n")


def _has_inline_python(pieces: list[str | Statement]) -> bool:
    return any(isinstance(piece, Statement) and not piece.reason for piece in pieces)


def _uses_inline_code(lecture: Lecture) -> bool:
    return any(isinstance(x, PortedProse) and _has_inline_python(x.pieces) for x in lecture.blocks)


def _needs_r(value: Any) -> bool:
    """Whether an option, or a field of the header, is R code that was not run."""
    return isinstance(value, Node) or (isinstance(value, str) and "`r " in value)


def _title(lecture: Lecture) -> str:
    """The title, author and date of a document's header, as Markdown."""
    header = lecture.document.header or {}
    lines = [f"# {header['title']}"] if "title" in header else []
    for name in ("subtitle", "author", "date"):
        values = header.get(name, [])
        for value in values if isinstance(values, list) else [values]:
            value = value.get("name", "") if isinstance(value, dict) else value
            if not _needs_r(value):
                lines.append(str(value))
    return "\n\n".join(lines)


def _quarto_options(block: PortedChunk) -> dict[str, Any]:
    """A chunk's options that have a counterpart, and that R needn't work out."""
    options = dict(block.chunk.options)
    results = options.get("results")
    if isinstance(results, str | bool) and results in _OUTPUTS:
        options["output"] = _OUTPUTS[results]
    if not block.draws:  # A document's defaults for figures would clutter every other chunk.
        options = {name: x for name, x in options.items() if not name.startswith(("fig-", "out-"))}
    if "label" in options:
        options["label"] = re.sub(r"[^\w-]+", "-", str(options["label"]))
    return {
        name: options[name]
        for name in _SHARED_OPTIONS
        if name in options and not _needs_r(options[name])
    }


def _imports(lecture: Lecture) -> str:
    """The lecture's imports, with pyplot if it sizes a figure, or shows them at a script's end."""
    imports = lecture.imports.strip()
    resizes = any(isinstance(block, PortedChunk) and block.resizing for block in lecture.blocks)
    shows = lecture.figure_count and not lecture.is_for_notebook
    if (resizes or shows) and _PYPLOT not in imports:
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
        _commented(_title(lecture)),
    ]
    for block in lecture.blocks:
        if isinstance(block, PortedProse):
            parts.append(_commented(_joined_prose(block, lambda python: f"`{python}`")))
        elif block.chunk.reason_left:
            parts.append(_left_as_comment(block.chunk))
        elif not block.chunk.is_run:
            parts.append(_commented(f"Not run:\n{lecture.python_of(block)}"))
        else:
            parts.append(lecture.python_of(block))
    if lecture.figure_count:
        parts.append("plt.show()")
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _quarto_header(lecture: Lecture) -> str:
    given = lecture.document.header or {}
    header = {name: value for name, value in given.items() if name not in _ONLY_FOR_R}
    if _needs_r(header.get("date")):
        header["date"] = "today"
    output = given.get("output")
    names = output if isinstance(output, dict) else [output]
    formats = [_FORMATS[name] for name in map(str, names) if name in _FORMATS]
    if formats:
        header.setdefault("format", formats[0])
    header["jupyter"] = "python3"
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---"


def _quarto_chunk(python: str, options: dict[str, Any]) -> str:
    lines = yaml.safe_dump(options, sort_keys=False, allow_unicode=True).splitlines()
    comments = [f"#| {line}" for line in lines] if options else []
    return _fenced("{python}", "\n".join([*comments, python]))


def as_quarto(lecture: Lecture) -> str:
    """A `.qmd` file, with the chunks' options and the inline code."""
    parts = [_quarto_header(lecture)]
    if imports := _imports(lecture):
        parts.append(_quarto_chunk(imports, {}))
    for block in lecture.blocks:
        if isinstance(block, PortedProse):
            parts.append(_joined_prose(block, lambda python: f"`{{python}} {python}`"))
        elif block.chunk.reason_left:
            parts.append(_left_as_markdown(block.chunk))
        elif lecture.python_of(block):
            parts.append(_quarto_chunk(lecture.python_of(block), _quarto_options(block)))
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
    # Quarto reads its options from a cell's metadata too.
    return options | ({"jupyter": hidden, "tags": tags} if tags else {})


def _paragraphs(prose: PortedProse) -> list[list[str | Statement]]:
    """The pieces of each paragraph. Each but the last ends with its blank line."""
    paragraphs: list[list[str | Statement]] = [[]]
    for piece in prose.pieces:
        if isinstance(piece, Statement):
            paragraphs[-1].append(_inline_left(piece) if piece.reason else piece)
            continue
        first, *rest = re.split(r"(?<=\n\n)", piece)
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in rest]
    return paragraphs


def _computed_paragraph(pieces: list[str | Statement]) -> str:
    """Python that shows a paragraph with its values filled in."""
    pieces = [str(pieces[0]).lstrip("\n"), *pieces[1:-1], str(pieces[-1]).rstrip("\n")]
    parts = [raw_literal(x) if isinstance(x, str) else x.python for x in pieces if x]
    return "Markdown(\n    " + "\n    + ".join(parts) + "\n)"


def _prose_cells(prose: PortedProse) -> list[Cell]:
    """Markdown cells. Those can't compute, so a paragraph with inline code is a folded cell."""
    cells: list[Cell] = []
    text = ""
    for pieces in _paragraphs(prose):
        if _has_inline_python(pieces):
            cells.append(("markdown", text, {}))
            cells.append(("code", _computed_paragraph(pieces), _cell_metadata({"echo": False})))
            text = ""
        else:
            text += "".join(map(str, pieces))
    return [*cells, ("markdown", text, {})]


def _chunk_cell(block: PortedChunk, python: str) -> Cell:
    if block.chunk.reason_left:
        return "markdown", _left_as_markdown(block.chunk), {}
    if not block.chunk.is_run:
        return "markdown", _fenced("python", python), {}
    return "code", python, _cell_metadata(_quarto_options(block))


def as_notebook(lecture: Lecture) -> str:
    """An `.ipynb` file, not yet run."""
    import nbformat

    imports = _imports(lecture)
    if _uses_inline_code(lecture):
        imports = f"{imports}\nfrom IPython.display import Markdown"
    cells: list[Cell] = [("markdown", _title(lecture), {}), ("code", imports, {})]
    for block in lecture.blocks:
        if isinstance(block, PortedProse):
            cells += _prose_cells(block)
        else:
            cells.append(_chunk_cell(block, lecture.python_of(block)))
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": _KERNEL})
    for kind, source, metadata in cells:
        if source.strip():
            new_cell = (
                nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
            )
            cell_id = f"cell-{len(notebook.cells) + 1}"
            notebook.cells.append(new_cell(source.strip("\n"), metadata=metadata, id=cell_id))
    return nbformat.writes(notebook) + "\n"


WRITERS = {".py": as_script, ".ipynb": as_notebook, ".qmd": as_quarto}
