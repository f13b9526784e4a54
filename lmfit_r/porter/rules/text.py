"""Strings. `paste`, `sprintf` and `format` are functions of ours, and port by their signatures."""

import re

import numpy as np

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.r_values import (
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_matrix,
    is_series,
    is_single,
    is_vector,
    mode,
)
from lmfit_r.porter.registry import rule
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.rules.conversions import as_whole_number, offset, refuse
from lmfit_r.porter.translator import Translator

_METHODS = {
    "toupper": "{}.upper()",
    "tolower": "{}.lower()",
    "trimws": "{}.strip()",
    "nchar": "len({})",
}
_CLASSES = {
    "[:digit:]": "0-9",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:alpha:]": "A-Za-z",
    "[:alnum:]": "A-Za-z0-9",
}


def _of_each_string(r: Translator, x: Code, before: str, after: str = "") -> Code:
    """An expression for each string, which stands between `before` and `after`."""
    is_text = mode(x.value) == "character" or (
        is_factor(x.value) and mode(x.value.dtype.categories) == "character"
    )
    if (
        not is_text
        or has_gaps(x.value)
        or has_names(x.value)
        or not (is_single(x.value) or is_vector(x.value))
    ):
        raise refuse(f"`{r.function}`", x)
    if is_single(x.value):
        return Code(f"{before}{x.atom}{after}")
    word = r.machine.identifiers.unused("word")
    return Code(f"np.array([{before}{word}{after} for {word} in {x.listed}])")


@rule(*_METHODS)
def string_method(r: Translator, x: Code) -> Code:
    return _of_each_string(r, x, *_METHODS[r.function].split("{}"))


@rule("substr", "substring")
def substring(r: Translator, x: Code, start: Code, stop: Code | None = None) -> Code:
    first = as_whole_number(start)
    last = "" if stop is None else as_whole_number(stop)
    if first.value < 1 or (stop is not None and stop.value < 0):
        raise CannotPort("a position in a string is not positive")
    return _of_each_string(r, x, "", f"[{'' if first.text == '1' else offset(first, -1)}:{last}]")


@rule("startsWith", "endsWith")
def starts_or_ends(r: Translator, x: Code, prefix: Code) -> Code:
    return _of_each_string(r, x, "", f".{r.function.lower()}({prefix})")


def _check_longest_matches(pattern: str, words: list[str]) -> None:
    """Of the alternatives that match at one place, R takes the longest and Python the first."""
    compiled = re.compile(pattern)
    for word in words:
        for found in compiled.finditer(word):
            ends = range(found.end() + 1, len(word) + 1)
            if any(compiled.fullmatch(word, found.start(), end) for end in ends):
                raise CannotPort("put the longer of the pattern's alternatives first")


def _check_characters(pattern: str, characters: set[str]) -> None:
    """Refuse a pattern that R and Python match otherwise in text with these characters."""
    has_accents = any(letter.isalpha() and not letter.isascii() for letter in characters)
    if has_accents and re.search(r"\[:(alpha|alnum|upper|lower):\]", pattern):
        raise CannotPort("R's classes of letters also hold those with accents")
    if "\n" in characters and {".", "$"} & set(pattern):
        raise CannotPort("`.` and `$` take a line break otherwise in R than in Python")
    for inside in re.findall(r"(?<!\\)\[([^\]]*)", pattern):
        if re.search(r"\\\w", inside) or ("\\" in inside and "\\" in characters):
            raise CannotPort("within square brackets, R takes a backslash for itself")


def _pattern(
    r: Translator, pattern: Node, x: Code, fixed: Code | None, ignore_case: Code | None = None
) -> str:
    """R's regular expression for `x` as Python's. They agree in all that is let through here."""
    text = written_string(pattern, "a pattern")
    if flag(fixed):
        return literal(re.escape(text))
    words = [str(word) for word in np.ravel(x.value)]
    _check_characters(text, set("".join(words)))
    for posix, python in _CLASSES.items():
        text = text.replace(posix, python)
    if "[:" in text or re.search(r"\\[<>]", text) or not text:
        raise CannotPort("its pattern is not one that Python reads as R does")
    if flag(ignore_case):
        text = f"(?i){text}"
    if "|" in text and r.function not in ("grep", "grepl"):
        _check_longest_matches(text, words)
    return literal(text)


@rule("sub", "gsub")
def substitute(
    r: Translator,
    pattern: Node,
    replacement: Node,
    x: Code,
    ignore_case: Code | None = None,
    *,
    fixed: Code | None = None,
) -> Code:
    count = ", count=1" if r.function == "sub" else ""
    new = written_string(replacement, "a replacement")
    expression = _pattern(r, pattern, x, fixed, ignore_case)
    if re.search(r"\\(?![1-9])", new) or (
        not count and not flag(fixed) and re.search(pattern.value, "")
    ):
        raise CannotPort("Python would replace otherwise than R with this pattern")
    return _of_each_string(r, x, f"re.sub({expression}, {literal(new)}, ", f"{count})")


@rule("grepl", "grep")
def search(
    r: Translator,
    pattern: Node,
    x: Code,
    ignore_case: Code | None = None,
    *,
    value: Code | None = None,
    fixed: Code | None = None,
) -> Code:
    expression = _pattern(r, pattern, x, fixed, ignore_case)
    found = _of_each_string(r, x, f"bool(re.search({expression}, ", "))")
    if r.function == "grepl":
        return found
    return Code(f"np.asarray({x})[{found}]" if flag(value) else f"which({found})")


@rule("strsplit")
def split_strings(r: Translator, x: Code, split: Node, fixed: Code | None = None) -> Code:
    if mode(x.value) != "character" or has_gaps(x.value) or has_names(x.value):
        raise refuse("`strsplit`", x)
    word = r.machine.identifiers.unused("word")
    pieces = f"list({word})"
    if split != Node("string", ""):
        if not flag(fixed) and "(" in str(split.value):
            raise CannotPort("Python would keep what the pattern's brackets match")
        separator = _pattern(r, split, x, fixed)
        pieces = f"re.split({separator}, {word})"
    words = f"[{x}]" if is_single(x.value) else x.listed
    code = Code(f"[np.array({pieces}) for {word} in {words}]")
    if (r.step.repeats and split.value) or any(
        not len(each) or each[-1] == "" for each in code.value
    ):
        raise CannotPort("R gives no empty piece after a separator at the end of a string")
    return code


@rule("toString")
def to_string(r: Translator, x: Code) -> Code:
    if not is_atomic(x.value):
        raise refuse("`toString`", x)
    return Code(f'paste({x.listed}, collapse=", ")')


@rule("strrep")
def repeat_string(r: Translator, x: Code, times: Code) -> Code:
    return _of_each_string(r, x, "", f" * {as_whole_number(times).at(10)}")


@rule("formatC")
def format_in_c(
    r: Translator,
    x: Code,
    *,
    width: Node | None = None,
    digits: Node | None = None,
    format: Node | None = None,
) -> Code:
    kind = written_string(format, "the `format` of `formatC`")
    if (
        kind not in ("f", "e", "g", "d")
        or any(n is not None and n.kind != "number" for n in (width, digits))
        or (has_names(x.value) and (x.has_effect or not is_series(x.value)))
        or is_matrix(x.value)
    ):
        raise CannotPort("this form of `formatC` can't be ported")
    places = "" if digits is None or kind == "d" else f".{int(digits.value)}"
    if digits is None and kind != "d":
        places = ".4"
    texts = f'sprintf("%{int(width.value) if width else ""}{places}{kind}", {x.listed})'
    if has_names(x.value):
        return Code(f"pd.Series(np.asarray({texts}), {x.atom}.index)", named=True)
    return Code(texts)
