"""Checks on the arguments of public functions."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from lmfit_r.base.errors import LmfitError


def choose(argument: str, value: object, choices: Iterable[str]) -> str:
    """The choice that `value` names or abbreviates, as R's `match.arg` finds it."""
    choices = list(choices)
    if isinstance(value, str) and value:
        matches = [value] if value in choices else [c for c in choices if c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    allowed = ", ".join(f'"{choice}"' for choice in choices)
    raise LmfitError(f"`{argument}` must be one of {allowed}, not {value!r}")


def check_level(level: float, argument: str = "level") -> None:
    """Refuse a confidence level that is not a probability."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise LmfitError(f"`{argument}` must lie between 0 and 1, such as 0.95, not {level!r}")


def check_digits(digits: int, argument: str = "digits", least: int = 1) -> int:
    """Refuse a number of digits that can't be printed."""
    if digits not in range(least, 23):
        raise LmfitError(f"`{argument}` must be a whole number from {least} to 22, not {digits!r}")
    return int(digits)


def several(given: Any) -> list[Any]:
    """An argument that takes one name or several, as a list."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)
