"""Porting a whole document: its chunks and inline code go through one session, in their order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.errors import ArgumentError, LmfitError
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter import documents, r_markdown, transcripts
from lmfit_r.porter.documents import Chunk, Passage, SourceDocument
from lmfit_r.porter.joining import as_cell, join_statements
from lmfit_r.porter.saved_data import SavedData
from lmfit_r.porter.session import Session
from lmfit_r.porter.statement import InlineCode, Statement, UnportedCode
from lmfit_r.porter.survey import r_call

_LONGEST_QUOTATION = 80
_LAYOUT = re.compile(r"\b(?:mfrow|mfcol)\s*=\s*(?P<one_panel>c\(1, ?1\))?")


@dataclass
class PortedPassage:
    """Markdown in pieces: its text, and between the texts its inline code."""

    pieces: list[str | InlineCode]


@dataclass
class PortedChunk:
    """A chunk and its statements. One that is left as a whole has none."""

    chunk: Chunk
    statements: list[Statement] = field(default_factory=list)
    # What restores the page's layout, as knitr does between chunks. It isn't the author's code.
    tidying: list[Statement] = field(default_factory=list)
    draws: bool = False
    figure_line: str = ""  # The Python that sizes or hides its figure, as its options ask.


@dataclass
class Lecture:
    """A document once it is ported."""

    document: SourceDocument
    blocks: list[PortedPassage | PortedChunk]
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
    def left(self) -> list[UnportedCode]:
        """All that is still R, by line."""
        found = [part for statement in self.statements for part in statement.left]
        for chunk in self.document.chunks:
            if chunk.reason_left:
                found.append(UnportedCode(chunk.line, chunk.code.strip(), chunk.reason_left))
        return sorted(found, key=lambda each: each.line)

    def python_of(self, chunk: PortedChunk) -> str:
        """A chunk's code, as it stands in the ported file."""
        ending = [line for line in (chunk.figure_line, join_statements(chunk.tidying)) if line]
        if self.is_for_notebook and not ending:
            python = as_cell(chunk.statements)
        else:
            python = "\n".join([join_statements(chunk.statements), *ending])
        return self.saved_data.as_seen_from_output(python)

    def prelude_of(self, prose: PortedPassage) -> str:
        """The code that must run before some prose, such as what loads the data that it quotes."""
        inline = [piece for piece in prose.pieces if isinstance(piece, InlineCode)]
        python = "\n".join(line for piece in inline for line in piece.prelude)
        return self.saved_data.as_seen_from_output(python)

    def summary(self) -> str:
        """How many statements were ported, and the line and the reason of each that was left."""
        ported = sum(not statement.left for statement in self.statements)
        chunks_left = sum(chunk.reason_left is not None for chunk in self.document.chunks)
        lines = [f"Ported {ported} of {len(self.statements) + chunks_left} statements."]
        for left in self.left:
            lines += [f"  line {left.line}: {opening(left.source)}", f"    left: {left.reason}"]
        if self.left and self.saved_data.lacked_r:
            lines.append("Rscript was not found, so R's packages could not be asked for data.")
        lines += [f"Saved {_shortest_name(path)} from R." for path in self.saved_data.written]
        return printable("\n".join(lines))


def _shortest_name(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def opening(source: str) -> str:
    """As much of a statement as fits one line of a report."""
    first_line = source.partition("\n")[0]
    if len(first_line) > _LONGEST_QUOTATION:
        return f"{first_line[:_LONGEST_QUOTATION]}..."
    return first_line


def printable(text: str) -> str:
    """Text without the control characters by which a script could disturb a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def read_document(text: str, suffix: str = "") -> SourceDocument:
    """A document of the kind that its file's suffix says, or else that it looks like."""
    limits.check(len(text), limits.PROGRAM_CHARACTERS, f"the text has {len(text):,} characters")
    if "\0" in text:
        raise LmfitError("this is not plain text; if it is UTF-16, give that as its encoding")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    suffix = suffix.lower()
    if suffix in (".rmd", ".qmd") or (suffix != ".r" and r_markdown.has_chunks(text)):
        return r_markdown.read_markdown(text, is_quarto=suffix == ".qmd")
    if transcripts.is_transcript(text):
        document = transcripts.read_transcript(text)
    else:
        document = SourceDocument([Chunk(text, 1)])
    # A script that knitr took out of a document may still set the options of its chunks.
    r_markdown.take_out_defaults(document.chunks[0])
    return document


def _port_prose(prose: Passage, session: Session) -> PortedPassage:
    pieces: list[str | InlineCode] = []
    end = 0
    for inline in r_markdown.INLINE_CODE.finditer(prose.text):
        line = prose.line + prose.text.count("\n", 0, inline.start())
        pieces += [prose.text[end : inline.start()], session.port_inline(inline[1], line)]
        end = inline.end()
    return PortedPassage([*pieces, prose.text[end:]])


def _leaves_page_divided(chunk: Chunk) -> bool:
    layouts = list(_LAYOUT.finditer(re.sub(r"#.*", "", chunk.code)))
    return bool(layouts) and not layouts[-1]["one_panel"]


def _worked_out(value: Any, line: int, session: Session) -> Any:
    """An option or a field of the header, with its R code run. It stays R if that can't be done."""

    def quote(inline: re.Match[str]) -> str:
        node = parse_program(f"{{{inline[1]}}}", line).statements[0]
        text = session.value_of(r_call("as.inline", *node.args), line)
        return inline[0] if text is None else str(text)

    node = value
    if isinstance(value, str):
        whole = r_markdown.INLINE_CODE.fullmatch(value)
        if not whole:
            return r_markdown.INLINE_CODE.sub(quote, value)
        node = parse_program(f"({whole[1]})", line).statements[0]
    found = session.value_of(node, line) if isinstance(node, Node) else None
    if isinstance(found, bool | np.bool_):
        return bool(found)
    return str(found) if isinstance(found, str) else value


def _figure_line(chunk: Chunk, figures_drawn: int, as_cells: bool) -> str:
    """Python for the options of a chunk's figures that Jupyter and Quarto have no setting for."""
    is_hidden = chunk.options.get("fig-show") == "hide" or chunk.options.get("fig-keep") == "none"
    # In a script this would also close the figures of earlier chunks.
    if is_hidden and figures_drawn and as_cells:
        return 'plt.close("all")'
    if chunk.figure_size and figures_drawn == 1:
        return f"plt.gcf().set_size_inches{chunk.figure_size}"
    return ""


def _port_chunk(chunk: Chunk, session: Session, is_knitted: bool, as_cells: bool) -> PortedChunk:
    was_run = chunk.is_run
    chunk.options = {
        name: _worked_out(value, chunk.line, session) for name, value in chunk.options.items()
    }
    if was_run and not chunk.is_run:
        chunk.reason_left = r_markdown.reason_not_to_try(chunk)
    if chunk.reason_left == r_markdown.CODE_ELSEWHERE and chunk.options.get("eval", True):
        # Like a script that is read with `source`, it may have changed any variable.
        session.port("source()", chunk.line, reason_left=chunk.reason_left)
    if chunk.reason_left:
        return PortedChunk(chunk)
    if not isinstance(chunk.options.get("eval", True), bool):
        reason = "only R can tell whether it is run; give its chunk `eval = TRUE` or `FALSE`"
        return PortedChunk(chunk, session.port(chunk.code, chunk.line, reason_left=reason))
    figures_before = session.figure_count
    ported = PortedChunk(chunk, session.port(chunk.code, chunk.line, run=chunk.is_run))
    shows_ggplot = any(".show()" in each.python for each in ported.statements if not each.reason)
    ported.draws = shows_ggplot or session.figure_count > figures_before
    ported.figure_line = _figure_line(chunk, session.figure_count - figures_before, as_cells)
    if is_knitted and chunk.is_run and _leaves_page_divided(chunk):
        ported.tidying = session.port("par(mfrow = c(1, 1))", ported.statements[-1].last_line)
    if ported.figure_line or ported.tidying:
        # A notebook shows a bare value only on the last line.
        for statement in ported.statements:
            statement.is_bare = False
    return ported


def port_document(
    document: SourceDocument,
    *,
    as_cells: bool,
    folder: Path,
    output_folder: Path,
    seconds: float,
    progress: Callable[[str], Any] | None = None,
) -> Lecture:
    """Port a document by running it in `folder`. With `as_cells`, it is for a notebook."""
    if not seconds > 0:
        raise ArgumentError("the time limit, `seconds`, must be more than 0")
    if not folder.is_dir():
        raise ArgumentError(f"there is no folder {folder} to run the code in")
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
            if isinstance(block, Passage)
            else _port_chunk(block, session, is_knitted, as_cells)
            for block in document.blocks
        ]
        for name in ("title", "subtitle"):
            if document.header and name in document.header:
                document.header[name] = _worked_out(document.header[name], 1, session)
        imports = session.imports()
        return Lecture(document, blocks, imports, saved_data, session.figure_count, as_cells)
