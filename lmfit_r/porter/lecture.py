"""Porting a whole document: its chunks and inline code go through one session, in their order."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmfit_r.base import limits
from lmfit_r.base.errors import LmfitError
from lmfit_r.language.program import parse_program
from lmfit_r.porter import documents, r_markdown
from lmfit_r.porter.documents import Chunk, Document, Prose
from lmfit_r.porter.saved_data import SavedData
from lmfit_r.porter.session import Session, Statement

_GIVE_NOTHING = ("set_seed", "par", "show", "print", "cat", "save", "to_csv")
_LAYOUT = re.compile(r"\b(?:mfrow|mfcol)\s*=\s*(c\(1, ?1\))?")


@dataclass(frozen=True)
class Left:
    """Some R that was not ported, and why."""

    line: int
    source: str
    reason: str


def join_statements(statements: list[Statement]) -> str:
    """The Python of some statements, with two blank lines round each function."""
    parts = []
    follows_function = False
    for python in filter(None, (statement.python for statement in statements)):
        is_function = bool(re.search(r"(?m)^def ", python))
        if is_function or follows_function:
            python = "\n\n" + python.lstrip("\n")
        parts.append(python)
        follows_function = is_function and python.rpartition("\n")[2].startswith(" ")
    return "\n".join(parts).strip("\n")


def as_cell(statements: list[Statement]) -> str:
    """Some statements as a notebook's cell, which shows no value that R would not print.

    A notebook shows the value of a cell's last line, such as a plot's Axes, unless it ends in `;`.
    """
    python = join_statements(statements)
    body = ast.parse(python).body
    ported = [statement for statement in statements if statement.source and not statement.reason]
    if not body or ported[-1].output or not isinstance(last := body[-1], ast.Expr):
        return python
    if not isinstance(last.value, ast.Call) or ast.unparse(last.value.func).endswith(_GIVE_NOTHING):
        return python
    lines = python.encode().split(b"\n")  # The places in a syntax tree count bytes.
    row, end = (last.end_lineno or 0) - 1, last.end_col_offset
    lines[row] = lines[row][:end] + b";" + lines[row][end:]
    return b"\n".join(lines).decode()


@dataclass
class PortedProse:
    """Markdown in pieces: its text, and between the texts its inline code."""

    pieces: list[str | Statement]


@dataclass
class PortedChunk:
    """A chunk and its statements. One that is left as a whole has none."""

    chunk: Chunk
    statements: list[Statement] = field(default_factory=list)
    # What restores the page's layout, as knitr does between chunks. It isn't the author's code.
    tidying: list[Statement] = field(default_factory=list)
    draws: bool = False
    resizing: str = ""  # The line that gives its figure the size in its options.


@dataclass
class Lecture:
    """A document once it is ported."""

    document: Document
    blocks: list[PortedProse | PortedChunk]
    imports: str
    saved_data: SavedData
    figure_count: int  # How many of matplotlib's figures it leaves open.
    is_for_notebook: bool

    @property
    def statements(self) -> list[Statement]:
        """The author's statements, in chunks and inline, in the order in which they ran."""
        found: list[Statement] = []
        for block in self.blocks:
            parts = block.statements if isinstance(block, PortedChunk) else block.pieces
            found += [part for part in parts if isinstance(part, Statement) and part.source]
        return found

    @property
    def chunk_statements(self) -> list[Statement]:
        """The author's statements in chunks alone."""
        chunks = [block for block in self.blocks if isinstance(block, PortedChunk)]
        return [statement for chunk in chunks for statement in chunk.statements if statement.source]

    @property
    def left(self) -> list[Left]:
        """All that is still R, by line."""
        found = [Left(x.line, x.source, x.reason) for x in self.statements if x.reason]
        for chunk in self.document.chunks:
            if chunk.reason_left:
                found.append(Left(chunk.line, chunk.code.strip(), chunk.reason_left))
        return sorted(found, key=lambda each: each.line)

    def python_of(self, chunk: PortedChunk) -> str:
        """A chunk's code, as it stands in the ported file."""
        ending = [line for line in (chunk.resizing, join_statements(chunk.tidying)) if line]
        if self.is_for_notebook and not ending:
            python = as_cell(chunk.statements)
        else:
            python = "\n".join([join_statements(chunk.statements), *ending])
        return self.saved_data.as_seen_from_output(python)

    def summary(self) -> str:
        """How many statements were ported, and the line and the reason of each that was left."""
        ported = sum(statement.reason is None for statement in self.statements)
        lines = [f"Ported {ported} of {ported + len(self.left)} statements."]
        for left in self.left:
            first_line = left.source.partition("\n")[0]
            lines += [f"  line {left.line}: {first_line}", f"    left: {left.reason}"]
        if self.left and self.saved_data.lacked_r:
            lines.append("Rscript was not found, so R's packages could not be asked for data.")
        lines += [f"Saved {path} from R." for path in self.saved_data.written]
        return printable("\n".join(lines))


def printable(text: str) -> str:
    """Text without the control characters by which a script could disturb a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def read_document(text: str, suffix: str = "") -> Document:
    """A document of the kind that its file's suffix says, or else that it looks like."""
    limits.check(len(text), limits.PROGRAM_CHARACTERS, f"the text has {len(text):,} characters")
    if "\0" in text:
        raise LmfitError("this is not plain text; if it is UTF-16, give that as its encoding")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    suffix = suffix.lower()
    if suffix in (".rmd", ".qmd") or (suffix != ".r" and r_markdown.has_chunks(text)):
        return r_markdown.read_markdown(text)
    if documents.is_transcript(text):
        document = documents.read_transcript(text)
    else:
        document = documents.read_script(text)
    # A script that knitr took out of a document may still set the options of its chunks.
    r_markdown.take_out_defaults(document.chunks[0])
    return document


def _port_prose(prose: Prose, session: Session) -> PortedProse:
    pieces: list[str | Statement] = []
    end = 0
    for inline in r_markdown.INLINE_CODE.finditer(prose.text):
        line = prose.line + prose.text.count("\n", 0, inline.start())
        pieces += [prose.text[end : inline.start()], session.port_inline(inline[1], line)]
        end = inline.end()
    return PortedProse([*pieces, prose.text[end:]])


def _leaves_page_divided(chunk: Chunk) -> bool:
    layouts = list(_LAYOUT.finditer(re.sub(r"#.*", "", chunk.code)))
    return bool(layouts) and not layouts[-1][1]


def _port_chunk(chunk: Chunk, session: Session, is_knitted: bool) -> PortedChunk:
    if chunk.reason_left:
        return PortedChunk(chunk)
    figures_before = session.figure_count
    ported = PortedChunk(chunk, session.port(chunk.code, chunk.line, run=chunk.is_run))
    shows_ggplot = any(".show()" in x.python for x in ported.statements if not x.reason)
    ported.draws = shows_ggplot or session.figure_count > figures_before
    if chunk.figure_size and session.figure_count == figures_before + 1:
        ported.resizing = f"plt.gcf().set_size_inches{chunk.figure_size}"
    if is_knitted and chunk.is_run and _leaves_page_divided(chunk):
        ported.tidying = session.port("par(mfrow = c(1, 1))", ported.statements[-1].last_line)
    if ported.resizing or ported.tidying:  # A notebook shows a bare value only on the last line.
        for statement in ported.statements:
            statement.is_bare = False
    return ported


def port_document(
    document: Document,
    *,
    as_cells: bool,
    folder: Path,
    output_folder: Path,
    seconds: float,
    progress: Callable[[str], Any] | None = None,
) -> Lecture:
    """Port a document by running it in `folder`. With `as_cells`, it is for a notebook."""
    runnable = [chunk for chunk in document.chunks if not chunk.reason_left]
    for chunk in runnable:  # A syntax error anywhere is reported before anything runs.
        parse_program(chunk.code, chunk.line)
    is_knitted = document.header is not None
    if as_cells and not is_knitted:
        document.blocks = list(documents.split_into_cells(document.chunks[0]))
    saved_data = SavedData(output_folder.resolve(), folder.resolve())
    script = "\n".join(chunk.code for chunk in runnable)
    with Session(
        script=script,
        folder=folder,
        seconds=seconds,
        progress=progress,
        find_data=saved_data.find,
        notebook=as_cells,
    ) as session:
        blocks = [
            _port_prose(block, session)
            if isinstance(block, Prose)
            else _port_chunk(block, session, is_knitted)
            for block in document.blocks
        ]
        # In a script, inline code is only a comment, and so needs no imports.
        imports = session.imports(with_inline=as_cells)
        return Lecture(document, blocks, imports, saved_data, session.figure_count, as_cells)
