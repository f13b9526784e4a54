"""Numbers as journals print them, by the rules that the gtsummary package documents."""

import re
from collections.abc import Callable, Collection
from math import floor, isfinite, log10

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number, special

_FIELD = re.compile(r"\{([^{}]*)\}")


def fixed(value: float, decimals: int) -> str:
    """With commas, and halves rounded away from zero."""
    if not isfinite(value):
        return special(value)
    if abs(value) >= 1e15:
        return format_number(value, 3)
    size = floor(abs(value) * 10**decimals + 0.5 + 1e-8) / 10**decimals
    return f"{'-' * (value < 0 < size)}{size:,.{decimals}f}"


def figures(value: float, digits: int) -> int:
    """The decimals that give `digits` figures, counting zeros after the point: 0.01, 1.2, 123."""
    fitting = (own for own in range(digits, 0, -1) if round(abs(value), own) < 10 ** (digits - own))
    return next(fitting, 0)


def decimals_showing(difference: float) -> int:
    """The decimals that give a difference two significant digits; none if it is only noise."""
    return 1 - floor(log10(abs(difference))) if 1e-14 < abs(difference) < 1 else 0


def p_text(p: float, digits: int = 3) -> str:
    """A p-value to fixed decimals, or a bound."""
    least = 10.0**-digits
    return f"<{fixed(least, digits)}" if p < least else fixed(p, digits)


def styled_p(p: float) -> str:
    """Fewer decimals for a larger p-value: >0.9, 0.3, 0.12, 0.045, <0.001."""
    if p != p:
        return ""
    if p > 0.9:
        return ">0.9"
    return fixed(p, 1) if p >= 0.15 else fixed(p, 2) if p >= 0.095 else p_text(p)


def percent(share: float) -> str:
    """Whole from 10 up, and with one decimal below."""
    value = 100 * share
    if 0 < value < 0.1:
        return "<0.1"
    return fixed(value, int(0 < value < 10))


def fields(template: str) -> list[str]:
    """The names in braces. A template is never run, as one for `str.format` partly is."""
    return _FIELD.findall(template)


def check_template(template: object, known: Collection[str], argument: str) -> str:
    """Refuse a template that shows nothing, or names something unknown."""
    names = fields(template) if isinstance(template, str) else []
    if not names or not set(names) <= set(known):
        allowed = ", ".join(f"{{{name}}}" for name in known)
        raise LmfitError(f"`{argument}` must be text that uses {allowed}; not {template!r}")
    return str(template)


def filled(template: str, text_of: Callable[[str], str]) -> str:
    """A template with the text of each field in place of its name."""
    return _FIELD.sub(lambda match: text_of(match[1]), template)
