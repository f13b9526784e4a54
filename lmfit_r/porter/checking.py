"""Comparing what each ported statement printed with what R printed."""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from lmfit_r.porter import r_process
from lmfit_r.porter.documents import Chunk, SourceDocument
from lmfit_r.porter.lecture import Lecture, opening
from lmfit_r.porter.r_markdown import FencedBlock, fences_and_lines
from lmfit_r.porter.statement import Statement

_NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?!\w)")
# The echo of a call is in each language's own words.
_ECHO = re.compile(r"(?ms)^\s*Call:.*?(?:\n\s*\n|\Z)|^data: [^\n]*")
# Where a line of a vector starts depends on the width of the console.
_POSITION = re.compile(r"(?m)^ *\[\d+\]")
# `str` and tibbles name the type of a column, but whole numbers may have either.
_NUMBER_TYPE = re.compile(r"<(?:int|dbl)>|(?<=[: ] )(?:int|num)(?= )|^ (?:int|num)(?= )")
# A transcript has these among its output, but Python writes its warnings elsewhere.
_WARNINGS = re.compile(
    r"(?ms)^(?:Warning messages?:|Warning in |Warning: |There were \d+ warnings).*"
    r"|^Waiting for profiling to be done\.\.\."
)
# Typography that varies with R's locale, and the dots that Python's names can't have.
_PLAIN_SIGNS = str.maketrans("‘’`“”×_", "'''\"\"x.")
# What these print is about R itself: a package's greeting, or the name of a graphics device.
_ABOUT_R = re.compile(r"(suppress\w+\()*(library|require|dev\.off)\(")
_CALLS_KABLE = re.compile(r"\bkable\b")
_ROUNDING_ERROR = 1e-12  # Smaller numbers may be what is left of zero, and differ by machine.
_MOST_LINES_SHOWN = 24


@dataclass(frozen=True)
class OutputComparison:
    """What R and Python printed for the code that begins at one line."""

    line: int
    source: str
    in_r: str
    in_python: str

    @property
    def agrees(self) -> bool:
        """Whether the words and the numbers are the same, whatever the spacing."""
        theirs, ours = _words_and_numbers(self.in_r), _words_and_numbers(self.in_python)
        if len(theirs) != len(ours) or theirs[::2] != ours[::2]:
            return False
        return all(map(_same_number, theirs[1::2], ours[1::2]))

    def describe(self) -> str:
        """The statement, and the lines of output that differ."""
        theirs, ours = (
            [line.rstrip() for line in text.expandtabs().strip("\n").splitlines()]
            for text in (self.in_r, self.in_python)
        )
        lines = []
        matcher = difflib.SequenceMatcher(None, theirs, ours)
        for change, r_start, r_end, start, end in matcher.get_opcodes():
            if change != "equal":
                lines += [f"       R | {line}" for line in theirs[r_start:r_end]]
                lines += [f"  Python | {line}" for line in ours[start:end]]
        if len(lines) > _MOST_LINES_SHOWN:
            lines[_MOST_LINES_SHOWN:] = [f"  and {len(lines) - _MOST_LINES_SHOWN} more lines"]
        return "\n".join([f"line {self.line}: {opening(self.source)}", *lines])


def _words_and_numbers(output: str) -> list[str]:
    """Output as text without spaces, then a number, then text again, and so on."""
    for ignored in (_WARNINGS, _ECHO, _POSITION, _NUMBER_TYPE):
        output = ignored.sub("", output)
    return ["".join(part.split()) for part in _NUMBER.split(output.translate(_PLAIN_SIGNS))]


def _same_number(theirs: str, ours: str) -> bool:
    """Whether two numbers agree as far as both are printed, which must be to three digits."""
    first, second = float(theirs), float(ours)
    if math.isclose(first, second, rel_tol=1e-9):
        return True
    if max(abs(first), abs(second)) < _ROUNDING_ERROR:
        return True
    steps = [10.0 ** int(Decimal(text).as_tuple().exponent) for text in (theirs, ours)]
    # Printed to the same digits, they may still differ in the last of many.
    allowed = max(steps) * 0.501 if steps[0] != steps[1] else abs(first) * 1e-6
    return abs(first - second) <= min(allowed, abs(first) * 5e-3)


def _ported(statements: Sequence[Statement]) -> list[Statement]:
    return [each for each in statements if each.source and each.reason is None and each.ran]


def _worth_comparing(comparisons: list[OutputComparison]) -> list[OutputComparison]:
    """Those in which something was printed."""
    return [
        each
        for each in comparisons
        if (each.in_r + each.in_python).strip() and not _ABOUT_R.match(each.source)
    ]


def compare_with_record(
    statements: Sequence[Statement], recorded: dict[int, str]
) -> list[OutputComparison]:
    """Compare with the output that a transcript or knitted Markdown has after each line."""
    by_last_line: dict[int, dict[str, Statement]] = defaultdict(dict)
    for statement in statements:
        if statement.source:
            # Code that a later chunk borrows is run twice, but is recorded only the first time.
            by_last_line[statement.last_line].setdefault(statement.source, statement)
    comparisons = []
    for last_line, found in by_last_line.items():
        group = list(found.values())
        if last_line in recorded and _ported(group) == group:
            source = "; ".join(found)
            printed = "".join(statement.output for statement in group)
            comparisons.append(
                OutputComparison(group[0].line, source, recorded[last_line], printed)
            )
    return _worth_comparing(comparisons)


def first_unseeded_draw(lecture: Lecture) -> int | None:
    """The line that first draws random numbers, if no seed has been set by then."""
    for statement in lecture.statements:
        if "set.seed(" in statement.source:
            break
        if statement.ran and statement.moves_stream:
            return statement.line
    return None


def compare_with_r(lecture: Lecture, folder: Path, seconds: float) -> list[OutputComparison]:
    """Compare with a run of R. It runs only what the porter ran, and changes no file."""
    ported = _ported(lecture.statements)
    outputs = r_process.run_statements([each.source for each in ported], folder, seconds)
    # Inline code is run too, since it may draw random numbers, but it isn't printed as R prints.
    in_chunks = set(map(id, lecture.chunk_statements))
    return _worth_comparing([
        OutputComparison(statement.line, statement.source, output, statement.output)
        for statement, output in zip(ported, outputs)
        if id(statement) in in_chunks
    ])  # fmt: skip


def _shows_code_and_output(chunk: Chunk) -> bool:
    """Whether knitting a chunk puts each statement's plain output after its code."""
    options = chunk.options
    shown = all(options.get(name, True) is True for name in ("echo", "include", "output"))
    return shown and options.get("results", "markup") == "markup" and chunk.is_run


def _is_r_code(block: FencedBlock) -> bool:
    return bool(re.match(r"(\{\s*\.)?r\b", block.info))


def _shown_lines(document: SourceDocument) -> list[tuple[int, str, Chunk]]:
    """Each line of code that knitting shows, with its number and its chunk."""
    return [
        (number, line.strip(), chunk)
        for chunk in document.chunks
        if chunk.options.get("echo", True) and chunk.options.get("include", True)
        for number, line in enumerate(chunk.code.split("\n"), chunk.line)
        if line.strip()
    ]


def _is_followed_by_hidden_code(document: SourceDocument, chunk: Chunk) -> bool:
    """Whether the output after a chunk's last line may be that of a chunk without its code."""
    for block in document.blocks[[each is chunk for each in document.blocks].index(True) + 1 :]:
        if isinstance(block, Chunk):
            return block.options.get("echo") is False and block.options.get("include", True)
        if block.text.strip():
            break
    return False


def read_knitted(document: SourceDocument, knitted: str) -> dict[int, str]:
    """For each line of a document's code, the output that follows it in the knitted Markdown."""
    waiting = _shown_lines(document)
    recorded: dict[int, str] = {}
    latest: int | None = None  # The line whose output would come next.
    prefix = "##"
    makes_table = False  # What `kable` prints stands among the prose, and not in a fence.
    for block in fences_and_lines(knitted.split("\n")):
        if not isinstance(block, FencedBlock):
            text = block[1].strip()
            if latest is not None and makes_table and text.startswith(("|", "Table: ")):
                recorded[latest] += f"{text}\n"
            elif text and not text.startswith((":::", "![")):
                latest = None
            continue
        is_code = _is_r_code(block)
        makes_table = is_code and any(_CALLS_KABLE.search(line) for line in block.lines)
        if not is_code and block.lines and _WARNINGS.match(block.lines[0].lstrip("#> ")):
            continue
        for line in block.lines:
            is_next = bool(waiting) and line.strip() == waiting[0][1]
            if not is_code or (prefix and line.startswith(prefix) and not is_next):
                if latest is not None:
                    recorded[latest] += line.removeprefix(prefix) + "\n"
            elif line.strip():
                latest = None
                place = next((at for at, x in enumerate(waiting) if x[1] == line.strip()), None)
                if place is None:
                    continue
                number, _, chunk = waiting[place]
                del waiting[: place + 1]
                comment = chunk.options.get("comment", "##")
                prefix = comment if isinstance(comment, str) else ""
                is_last = not waiting or waiting[0][2] is not chunk
                in_doubt = is_last and _is_followed_by_hidden_code(document, chunk)
                if _shows_code_and_output(chunk) and not in_doubt and number not in recorded:
                    latest = number
                    recorded[number] = ""
    return recorded
