"""Finding what R printed for each line of a document's code, in the Markdown that knitr made."""

import re
from typing import NamedTuple

from lmfit_r.porter.documents import Chunk, SourceDocument
from lmfit_r.porter.r_markdown import FencedBlock, fences_and_lines

# A record of R has these among its output, but Python writes its warnings elsewhere.
WARNINGS = re.compile(
    r"(?ms)^(?:Warning messages?:|Warning in |Warning: |There were \d+ warnings).*"
    r"|^Waiting for profiling to be done\.\.\."
)
_CALLS_KABLE = re.compile(r"\bkable\b")
_USUAL_PREFIX = "##"


class _ShownLine(NamedTuple):
    """A line of code that knitting shows."""

    number: int
    code: str
    chunk: Chunk


def _shown_lines(document: SourceDocument) -> list[_ShownLine]:
    shown = []
    for chunk in document.chunks:
        if chunk.options.get("echo", True) and chunk.options.get("include", True):
            for number, line in enumerate(chunk.code.split("\n"), chunk.line):
                if line.strip():
                    shown.append(_ShownLine(number, line.strip(), chunk))
    return shown


def _shows_code_and_output(chunk: Chunk) -> bool:
    """Whether knitting a chunk puts each statement's plain output after its code."""
    options = chunk.options
    shown = all(options.get(name, True) is True for name in ("echo", "include", "output"))
    return shown and options.get("results", "markup") == "markup" and chunk.is_run


def _is_followed_by_hidden_code(document: SourceDocument, chunk: Chunk) -> bool:
    """Whether the output after a chunk's last line may be that of a chunk without its code."""
    position = next(place for place, block in enumerate(document.blocks) if block is chunk)
    for block in document.blocks[position + 1 :]:
        if isinstance(block, Chunk):
            return block.options.get("echo") is False and block.options.get("include", True)
        if block.text.strip():
            break
    return False


def _is_r_code(block: FencedBlock) -> bool:
    return bool(re.match(r"(\{\s*\.)?r\b", block.info))


class _Reader:
    """Goes through knitted Markdown, keeping its place among the document's lines of code."""

    def __init__(self, document: SourceDocument) -> None:
        self.recorded: dict[int, str] = {}
        self._document = document
        self._waiting = _shown_lines(document)  # The code that has not been met yet.
        self._latest: int | None = None  # The line whose output would come next.
        self._prefix = _USUAL_PREFIX  # What the present chunk puts before each line of output.
        self._makes_table = False  # What `kable` prints stands among the prose, and not in a fence.

    def read_prose(self, line: str) -> None:
        """Read a line outside the fences. Ordinary prose ends the output of the code before it."""
        text = line.strip()
        if self._makes_table and text.startswith(("|", "Table: ")):
            self._add_output(text)
        elif text and not text.startswith((":::", "![")):
            self._latest = None

    def read_block(self, block: FencedBlock) -> None:
        """Read a fenced block: of output, or of code with or without its output."""
        is_code = _is_r_code(block)
        self._makes_table = is_code and any(_CALLS_KABLE.search(line) for line in block.lines)
        if not is_code and block.lines and WARNINGS.match(block.lines[0].lstrip("#> ")):
            return
        for line in block.lines:
            if not is_code or self._is_output_among_code(line):
                self._add_output(line.removeprefix(self._prefix))
            elif line.strip():
                self._read_code(line.strip())

    def _is_output_among_code(self, line: str) -> bool:
        """Whether a line has the prefix of output, and is not the author's next comment."""
        if not self._prefix or not line.startswith(self._prefix):
            return False
        return not self._waiting or line.strip() != self._waiting[0].code

    def _add_output(self, line: str) -> None:
        if self._latest is not None:
            self.recorded[self._latest] += f"{line}\n"

    def _read_code(self, code: str) -> None:
        """Move on to a line of code, and record what follows it if that is surely its output."""
        self._latest = None
        place = next((at for at, line in enumerate(self._waiting) if line.code == code), None)
        if place is None:
            return
        number, _, chunk = self._waiting[place]
        del self._waiting[: place + 1]
        prefix = chunk.options.get("comment", _USUAL_PREFIX)
        self._prefix = prefix if isinstance(prefix, str) else ""
        ends_chunk = not self._waiting or self._waiting[0].chunk is not chunk
        if ends_chunk and _is_followed_by_hidden_code(self._document, chunk):
            return
        if _shows_code_and_output(chunk) and number not in self.recorded:
            self._latest = number
            self.recorded[number] = ""


def read_knitted(document: SourceDocument, knitted: str) -> dict[int, str]:
    """For each line of a document's code, the output that follows it in the knitted Markdown."""
    reader = _Reader(document)
    for part in fences_and_lines(knitted.split("\n")):
        if isinstance(part, FencedBlock):
            reader.read_block(part)
        else:
            reader.read_prose(part.text)
    return reader.recorded
