"""Reading a transcript of R's console: the code after its prompts, and the output between them."""

import re
import textwrap

from lmfit_r.base.errors import FormulaError
from lmfit_r.language.program import parse_program
from lmfit_r.porter.documents import Chunk, SourceDocument

# One that was typed out by hand may lack the space after its prompt.
_PROMPT = re.compile(r"R?>( |$|(?=[A-Za-z]))")
_CONTINUATION = re.compile(r"\+( |$)")
_STARTS_AS_CODE = re.compile(r"\s*(?:[\w.:$]*[(\[]|[\w.$]+\s*(?:<-|=)|(?:if|for|while) \()")
_ERROR = re.compile(r"Error(:| in )")
_QUITS = re.compile(r"\s*q(uit)?\(.*\)\s*")
# `R CMD BATCH` adds this to the end of every run.
_BATCH_TIMING = re.compile(r"> proc\.time\(\)\n[^>]*\Z")
# A call of `cat` that doesn't end its line, and so has the next prompt after its output.
_CAT_WITHOUT_NEWLINE = re.compile(r"\s*cat\((?!.*(\\n|fill|file))")


def _lines(text: str) -> list[str]:
    """The lines, without the indentation and the hard spaces of a slide or a web page."""
    return textwrap.dedent(text.replace("\xa0", " ")).split("\n")


def is_transcript(text: str) -> bool:
    """Whether text was copied from R's console: it has prompts, with no code above the first."""
    lines = _lines(text)
    first = next((place for place, line in enumerate(lines) if _PROMPT.match(line)), None)
    if first is None:
        return False
    return _has_greeting(text) or not any(map(_STARTS_AS_CODE.match, lines[:first]))


def _has_greeting(text: str) -> bool:
    return text.lstrip().startswith("R version ")


def _split_at_prompt(line: str, entry: str) -> tuple[str, str | None]:
    """A line as the output of the entry before it, and the code after its prompt if it has one."""
    if _CAT_WITHOUT_NEWLINE.match(entry):
        # Any `> ` in the call's own strings is printed before the prompt.
        printed_signs = "".join(re.findall('"(.*?)"', entry)).count("> ")
        *printed, typed = line.split("> ", printed_signs + 1)
        if len(printed) > printed_signs:
            return "> ".join(printed), typed
    prompt = _PROMPT.match(line)
    return ("", line[prompt.end() :]) if prompt else (line, None)


def _has_failed_whole(entry: list[str]) -> bool:
    """Whether an error means that an entry did nothing. A loop may have done part of its work."""
    try:
        statements = parse_program("\n".join(entry)).statements
    except FormulaError:
        return True
    return len(statements) == 1 and statements[0].kind not in ("for", "while", "repeat", "block")


class _Reader:
    """Sorts the lines of a transcript into code and output. An entry is what follows one prompt."""

    def __init__(self, keeps_notes: bool) -> None:
        self.code: list[str] = []  # A line for each line that has been read.
        self.recorded: dict[int, str] = {}
        self._keeps_notes = keeps_notes  # Whether the text above the first entry is the author's.
        self._entry: slice | None = None  # The place of the latest entry in `code`.

    def read(self, line: str) -> None:
        """Take the next line of the transcript."""
        entry = self._entry
        if entry is None or entry.stop < len(self.code):
            self._read_output_or_prompt(line, entry_above=None)
        elif continuation := _CONTINUATION.match(line):
            self._add_typed(line[continuation.end() :], entry_start=entry.start)
        else:
            self._read_output_or_prompt(line, entry_above=entry)

    def _add_typed(self, typed: str, entry_start: int) -> None:
        self.code.append(typed)
        self._entry = slice(entry_start, len(self.code))
        self.recorded[len(self.code)] = ""

    def _read_output_or_prompt(self, line: str, entry_above: slice | None) -> None:
        """Read a line that continues no entry. `entry_above` is one that ended just before it."""
        typed_above = self.code[entry_above] if entry_above else []
        output, typed = _split_at_prompt(line, " ".join(typed_above))
        if self._entry is not None and (output or typed is None):
            self.recorded[self._entry.stop] += f"{output}\n"
        if typed is not None:
            self._add_typed("" if _QUITS.fullmatch(typed) else typed, entry_start=len(self.code))
        elif self._entry is None and line.strip() and self._keeps_notes:
            self.code.append(f"# {line.lstrip('# ')}")
        elif entry_above and _ERROR.match(line) and _has_failed_whole(typed_above):
            self.code[entry_above] = [f"# {refused}" for refused in typed_above]
            self.code.append(f"# {line}")
        else:
            self.code.append("")


def read_transcript(text: str) -> SourceDocument:
    """A console transcript. Entries that R refused, and notes above the first, become comments.

    Each line of output leaves an empty line in the code, so that line numbers are the file's own.
    """
    has_greeting = _has_greeting(text)
    if has_greeting:
        text = _BATCH_TIMING.sub("", text)
    reader = _Reader(keeps_notes=not has_greeting)
    for line in _lines(text):
        reader.read(line)
    return SourceDocument([Chunk("\n".join(reader.code), 1)], recorded=reader.recorded)
