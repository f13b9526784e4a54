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


def read_transcript(text: str) -> SourceDocument:
    """A console transcript. Entries that R refused, and notes above the first, become comments.

    Each line of output leaves an empty line in the code, so that line numbers are the file's own.
    """
    code: list[str] = []
    recorded: dict[int, str] = {}
    has_greeting = _has_greeting(text)
    if has_greeting:
        text = _BATCH_TIMING.sub("", text)
    entry = slice(0, 0)  # The lines of the latest entry. Its end is the number of its last line.
    for number, line in enumerate(_lines(text), 1):
        follows_entry = entry.stop > 0 and entry.stop == number - 1
        continuation = _CONTINUATION.match(line)
        if follows_entry and continuation:
            code.append(line[continuation.end() :])
            entry = slice(entry.start, number)
            recorded[number] = ""
            continue
        entry_above = " ".join(code[entry]) if follows_entry else ""
        output, typed = _split_at_prompt(line, entry_above)
        if entry.stop and (output or typed is None):
            recorded[entry.stop] += f"{output}\n"
        if typed is not None:
            code.append("" if _QUITS.fullmatch(typed) else typed)
            entry = slice(number - 1, number)
            recorded[number] = ""
        elif not entry.stop and line.strip() and not has_greeting:  # A note above the first entry.
            code.append(f"# {line.lstrip('# ')}")
        elif follows_entry and _ERROR.match(line) and _has_failed_whole(code[entry]):
            code[entry] = [f"# {refused}" for refused in code[entry]]
            code.append(f"# {line}")
        else:
            code.append("")
    return SourceDocument([Chunk("\n".join(code), 1)], recorded=recorded)
