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
from lmfit_r.porter.knitted_output import WARNINGS
from lmfit_r.porter.lecture import Lecture, opening
from lmfit_r.porter.statement import Statement

_NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?!\w)")
# The echo of a call is in each language's own words.
_ECHO = re.compile(r"(?ms)^\s*Call:.*?(?:\n\s*\n|\Z)|^data: [^\n]*")
# Where a line of a vector starts depends on the width of the console.
_POSITION = re.compile(r"(?m)^ *\[\d+\]")
# `str` and tibbles name the type of a column, but whole numbers may have either.
_NUMBER_TYPE = re.compile(r"<(?:int|dbl)>|(?<=[: ] )(?:int|num)(?= )|^ (?:int|num)(?= )")
# Typography that varies with R's locale, and the dots that Python's names can't have.
_PLAIN_SIGNS = str.maketrans("‘’`“”×_", "'''\"\"x.")
# What these print is about R itself: a package's greeting, or the name of a graphics device.
_ABOUT_R = re.compile(r"(suppress\w+\()*(library|require|dev\.off)\(")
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
        r_words, r_numbers = _words_and_numbers(self.in_r)
        python_words, python_numbers = _words_and_numbers(self.in_python)
        return r_words == python_words and all(map(_same_number, r_numbers, python_numbers))

    def describe(self) -> str:
        """The statement, and the lines of output that differ."""
        theirs, ours = _trimmed_lines(self.in_r), _trimmed_lines(self.in_python)
        lines = []
        matcher = difflib.SequenceMatcher(None, theirs, ours)
        for change, r_start, r_end, start, end in matcher.get_opcodes():
            if change != "equal":
                lines += [f"       R | {line}" for line in theirs[r_start:r_end]]
                lines += [f"  Python | {line}" for line in ours[start:end]]
        if len(lines) > _MOST_LINES_SHOWN:
            lines[_MOST_LINES_SHOWN:] = [f"  and {len(lines) - _MOST_LINES_SHOWN} more lines"]
        return "\n".join([f"line {self.line}: {opening(self.source)}", *lines])


def _trimmed_lines(output: str) -> list[str]:
    return [line.rstrip() for line in output.expandtabs().strip("\n").splitlines()]


def _words_and_numbers(output: str) -> tuple[list[str], list[str]]:
    """The texts before, between and after the numbers of some output, and the numbers."""
    for ignored in (WARNINGS, _ECHO, _POSITION, _NUMBER_TYPE):
        output = ignored.sub("", output)
    parts = ["".join(part.split()) for part in _NUMBER.split(output.translate(_PLAIN_SIGNS))]
    return parts[::2], parts[1::2]  # Text and numbers alternate.


def _last_digit(number: str) -> float:
    """What the last printed digit of a number is worth: 0.01 for "3.14"."""
    return 10.0 ** int(Decimal(number).as_tuple().exponent)


def _same_number(theirs: str, ours: str) -> bool:
    """Whether two numbers agree as far as both are printed, which must be to three digits."""
    first, second = float(theirs), float(ours)
    if math.isclose(first, second, rel_tol=1e-9):
        return True
    if max(abs(first), abs(second)) < _ROUNDING_ERROR:
        return True
    their_unit, our_unit = _last_digit(theirs), _last_digit(ours)
    if their_unit == our_unit:  # They may still differ in the last of many digits.
        allowed = abs(first) * 1e-6
    else:  # One may be the other, rounded.
        allowed = max(their_unit, our_unit) * 0.501
    return abs(first - second) <= min(allowed, abs(first) * 5e-3)


def _was_ported_and_run(statement: Statement) -> bool:
    return bool(statement.source) and statement.reason is None and statement.ran


def _worth_comparing(comparisons: list[OutputComparison]) -> list[OutputComparison]:
    """The comparisons in which something was printed, other than R's words about itself."""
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
        if last_line in recorded and all(map(_was_ported_and_run, group)):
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
    ported = list(filter(_was_ported_and_run, lecture.statements))
    outputs = r_process.run_statements([each.source for each in ported], folder, seconds)
    # Inline code is run too, since it may draw random numbers, but it isn't printed as R prints.
    in_chunks = set(map(id, lecture.chunk_statements))
    comparisons = [
        OutputComparison(statement.line, statement.source, output, statement.output)
        for statement, output in zip(ported, outputs)
        if id(statement) in in_chunks
    ]
    return _worth_comparing(comparisons)
