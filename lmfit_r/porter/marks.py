"""The marks that ported code holds until it is written out.

There are two kinds. A call that has an effect, such as a random draw, is bracketed and numbered,
so that the porter can check that it is made once, and in R's order. A function that is written
within an expression is replaced by its number, since its body is settled only by its calls.

The marks are characters for private use, which neither a Python name nor an escaped string can
contain.
"""

import re
from collections.abc import Callable

_EFFECT_START = "\ue000"
_END_OF_MARK = "\ue001"
_EFFECT_END = "\ue002"
_FUNCTION_START = "\ue003"
_CALLED_WITH = "\ue004"

_OPENS_EFFECT = re.compile(rf"{_EFFECT_START}(\d+){_END_OF_MARK}")
_CLOSES_EFFECT = re.compile(rf"{_EFFECT_END}(\d+){_END_OF_MARK}")
_FUNCTION = re.compile(
    rf"{_FUNCTION_START}(?P<number>\d+)"
    rf"(?:{_CALLED_WITH}(?P<called_with>[^{_END_OF_MARK}]*))?{_END_OF_MARK}"
)
# Python works out the value of `x[i] = value` before `i`, and the test of `a if test else b` first.
_RUNS_OUT_OF_ORDER = re.compile(rf"\] = .*{_EFFECT_START}| if .* else ")


def mark_effect(number: int, call: str) -> str:
    """A call, marked as the statement's effect of this number."""
    return f"{_EFFECT_START}{number}{_END_OF_MARK}{call}{_EFFECT_END}{number}{_END_OF_MARK}"


def effect_numbers(text: str) -> list[int]:
    """The numbers of the effects in some code, in the order in which their calls end."""
    return [int(number) for number in _CLOSES_EFFECT.findall(text)]


def runs_as_it_reads(text: str) -> bool:
    """Whether Python will make the calls in some code from left to right."""
    return not has_function(text) and not _RUNS_OUT_OF_ORDER.search(text)


def with_effects_passed_to(function: str, text: str) -> str:
    """Code in which each effect is the argument of a function, so that Python's parser shows it."""
    return _CLOSES_EFFECT.sub(")", _OPENS_EFFECT.sub(f"{function}(", text))


def without_effect_marks(text: str) -> str:
    """Code without the marks round its effects."""
    return _CLOSES_EFFECT.sub("", _OPENS_EFFECT.sub("", text))


def mark_function(number: int, called_with: str | None = None) -> str:
    """What stands for a function, or for its body where variables have its parameters' names."""
    if called_with is None:
        return f"{_FUNCTION_START}{number}{_END_OF_MARK}"
    return f"{_FUNCTION_START}{number}{_CALLED_WITH}{called_with}{_END_OF_MARK}"


def has_function(text: str) -> bool:
    """Whether some code holds the mark of a function."""
    return _FUNCTION.search(text) is not None


def is_function_mark(text: str) -> bool:
    """Whether some code is nothing but the mark of a function."""
    return _FUNCTION.fullmatch(text) is not None


def replace_functions(text: str, write: Callable[[int, str | None], str]) -> str:
    """Code with each function written out. `write` is given what `mark_function` was given."""
    return _FUNCTION.sub(lambda mark: write(int(mark["number"]), mark["called_with"]), text)


def _fetch_closure(number: int, called_with: str | None) -> str:
    if called_with is None:
        return f"_closure({number})"
    return f"_closure({number})({called_with})"


def runnable(text: str) -> str:
    """Code as it is run while porting, when the porter itself calls the script's functions."""
    return replace_functions(without_effect_marks(text), _fetch_closure)
