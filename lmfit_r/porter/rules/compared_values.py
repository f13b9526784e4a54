"""The two sides of a comparison: how R converts them, and when Python could not agree with it."""

import re

import numpy as np

from lmfit_r import paste
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.r_values import (
    NUMBERS,
    QUANTITIES,
    has_gaps,
    is_atomic,
    is_factor,
    is_frame,
    is_series,
    is_single,
    mode,
)
from lmfit_r.porter.rules.conversions import (
    as_numbers,
    like,
    refuse,
)
from lmfit_r.porter.rules.pairing import pair

_SUMMING = ("sum", "cumsum")  # R adds in extended precision, and numpy doesn't.


def as_text(code: Code) -> Code:
    """Numbers as the strings that R compares with text, or with a factor's levels."""
    if code.text.isdecimal() and len(code.text) < 6:
        return Code(literal(code.text))
    return Code(f"paste({code.listed})")


def _labels_of(factor: Code) -> Code:
    """A factor as text. Python would spell some levels otherwise than R, as `9.0` and `True`."""
    if mode(factor.value.dtype.categories) == "character":
        return like(factor, f"{factor.atom}.astype(str)")
    return as_text(factor)


def _with_factor(factor: Code, symbol: str, other: Code) -> tuple[Code, Code]:
    """A factor and what it is compared with. R compares the text of its levels."""
    is_equality = symbol in ("==", "!=")
    if not is_equality and (not factor.value.dtype.ordered or has_gaps(factor.value)):
        raise refuse(f"`{symbol}`", factor)
    has_text_levels = mode(factor.value.dtype.categories) == "character"
    if mode(other.value) in NUMBERS:
        if has_gaps(other.value) or np.ndim(other.value) == 2:
            raise refuse("this comparison", factor)
        if has_text_levels:
            return factor, as_text(other)
        if (mode(factor.value.dtype.categories) == "logical") != (mode(other.value) == "logical"):
            raise CannotPort('R compares a level as text, in which "TRUE" is not "1"')
        if has_gaps(factor.value):
            return like(factor, f"{factor.atom}.astype(float)"), other
        return factor, other
    if has_text_levels and is_single(other.value):
        return factor, other
    if not is_equality or has_gaps(factor.value) or has_gaps(other.value):
        raise refuse("this comparison", factor)
    return _labels_of(factor), _labels_of(other) if is_factor(other.value) else other


def _with_text(text: Code, other: Code) -> tuple[Code, Code]:
    """Text and what it is compared with, which R turns into text too."""
    if mode(other.value) == "character":
        return text, other
    is_word = text.node is not None and text.node.kind == "string"
    if is_word and is_series(other.value) and not re.search(r"\d|^(TRUE|FALSE|-?Inf)$", text.value):
        return text, other  # No number is equal to it, in either language.
    if has_gaps(other.value):
        raise CannotPort("it compares text with NA")
    if np.ndim(other.value) == 2:
        raise refuse("a comparison with text", other)
    return text, as_text(other)


def _check_not_found_as_text(frame: Code, sought: Code) -> None:
    """In `d == -99`, R also finds the text "-99". To pandas, no text is equal to a number."""
    is_number = mode(sought.value) in NUMBERS
    for name, column in frame.value.items():
        values = column.dtype.categories if is_factor(column) else column.dropna()
        if len(values) and (mode(values) in NUMBERS) != is_number:
            if paste(sought.value) in paste(list(values)):
                raise CannotPort(f"R would also find this value in `{name}`, by comparing as text")


def of_one_kind(left: Code, symbol: str, right: Code) -> tuple[Code, Code]:
    """Operands that are both numbers or both text, as R makes them before it compares."""
    if is_frame(left.value):
        is_search = is_single(right.value) and symbol in ("==", "!=")
        if not is_search:
            return as_numbers(left, "a comparison"), right
        _check_not_found_as_text(left, right)
        return left, right
    for code in (left, right):
        if not is_atomic(code.value) or mode(code.value) == "other":
            raise refuse("a comparison", code)
    if is_factor(left.value):
        return _with_factor(left, symbol, right)
    if is_factor(right.value):
        return _with_factor(right, symbol, left)[::-1]
    if "character" not in (mode(left.value), mode(right.value)):
        return left, right
    if symbol not in ("==", "!="):
        raise CannotPort("R orders text by the rules of a language, and Python by its codes")
    if mode(left.value) == "character":
        return _with_text(left, right)
    return _with_text(right, left)[::-1]


def hangs_on_rounding(left: Code, symbol: str, right: Code) -> bool:
    """Whether computed numbers differ by less than R's functions and ours may."""
    called = {part.function for x in (left, right) if x.node for part in x.node.walk()}
    are_floats = all(isinstance(side.value, float) for side in (left, right))
    is_equality = are_floats and symbol in ("==", "!=") and any(called)
    if not is_equality and called.isdisjoint(_SUMMING):
        return False
    modes = {mode(left.value), mode(right.value)}
    if "double" not in modes or not modes <= set(QUANTITIES):
        return False
    first, second = (np.asarray(side.value, dtype=float) for side in pair(left, right))
    with np.errstate(invalid="ignore"):
        distance = np.abs(first - second)
    return bool(np.any((distance > 0) & (distance < 1e-14 * np.abs(first))))
