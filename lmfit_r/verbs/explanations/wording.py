"""Numbers, lists and clauses, as they are written in a sentence."""

from collections.abc import Sequence
from math import floor, isfinite, log10

from lmfit_r.base.numbers import format_number


def format_in_prose(value: float, digits: int) -> str:
    """A number to some significant digits, with no exponent unless it is extreme."""
    if not isfinite(value) or not 1e-6 <= abs(value) < 1e15:
        return format_number(value, digits)
    decimals = max(0, digits - 1 - floor(log10(abs(value))))
    text = f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def join_with_and(names: Sequence[str], most: int = 6) -> str:
    """A list such as "a, b and c". A long one ends with a count of the others."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def make_sentence(*clauses: str) -> str:
    """The clauses that are not empty, with commas, a capital letter and a full stop."""
    text = ", ".join(clause for clause in clauses if clause)
    return f"{text[0].upper()}{text[1:]}."
