"""What a lecture is made of: prose, and chunks of code."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node

# Functions that add to the plot before them, and so belong in the same cell of a notebook.
_ADDITIONS = frozenset({
    "abline", "lines", "points", "text", "legend", "title", "mtext", "axis", "box", "grid", "rug",
    "segments", "arrows", "polygon", "rect", "qqline", "matlines", "curve",
})  # fmt: skip


@dataclass
class Passage:
    """Markdown, which may hold inline R code."""

    text: str
    line: int


@dataclass
class Chunk:
    """A run of R code. Its options have Quarto's names, such as `fig-width`."""

    code: str
    line: int
    options: dict[str, Any] = field(default_factory=dict)
    figure_size: tuple[float, float] | None = None  # In inches, if the chunk itself asks for one.
    reason_left: str | None = None  # Why none of it can be ported, if that is known already.

    @property
    def is_run(self) -> bool:
        """Whether R runs it, and doesn't just show it."""
        return self.options.get("eval", True) and not self.reason_left


@dataclass
class SourceDocument:
    """A lecture, as prose and code in their order."""

    blocks: list[Passage | Chunk]
    # The YAML header of R Markdown or Quarto. A script or a transcript has None.
    header: dict[str, Any] | None = None
    # For each line of code that R is known to have run, what it then printed.
    recorded: dict[int, str] | None = None
    # The options that its header and `opts_chunk$set` give to its chunks.
    defaults: dict[str, Any] = field(default_factory=dict)

    @property
    def chunks(self) -> list[Chunk]:
        """The code alone."""
        return [block for block in self.blocks if isinstance(block, Chunk)]


def span_of(statement: Node) -> tuple[int, int]:
    """Where a statement starts and ends in the code that it was read from."""
    assert statement.origin
    return statement.origin[1:]


def split_into_cells(chunk: Chunk) -> list[Chunk]:
    """A script's paragraphs, for a notebook: it is cut at the blank lines between statements."""
    statements = parse_program(chunk.code, chunk.line).statements
    cuts = [0]
    for before, after in pairwise(statements):
        end, start = span_of(before)[1], span_of(after)[0]
        blank = re.search(r"\n[ \t]*\n\s*", chunk.code[end:start])
        if blank and after.function not in _ADDITIONS:
            cuts.append(end + blank.end())
    cells = []
    line = chunk.line
    for start, end in zip(cuts, [*cuts[1:], len(chunk.code)]):
        cells.append(Chunk(chunk.code[start:end], line))
        line += chunk.code.count("\n", start, end)
    return cells
