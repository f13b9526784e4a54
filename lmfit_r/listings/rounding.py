"""Numbers as journals print them, by the rules that the gtsummary package documents."""

import re
from collections.abc import Callable, Collection
from math import floor, isfinite, isnan, log10

from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number, special

_FIELD = re.compile(r"\{([^{}]*)\}")


def format_fixed(value: float, decimals: int) -> str:
    """A number with commas between its thousands, and with halves rounded away from zero."""
    if not isfinite(value):
        return special(value)
    if abs(value) >= 1e15:
        return format_number(value, 3)
    # The 1e-8 rounds up a half that binary fractions hold as slightly less.
    size = floor(abs(value) * 10**decimals + 0.5 + 1e-8) / 10**decimals
    sign = "-" if value < 0 and size > 0 else ""
    return f"{sign}{size:,.{decimals}f}"


def decimals_for_figures(value: float, figures: int) -> int:
    """The decimals that show so many figures, counting zeros after the point: 0.01, 1.2, 123."""
    for decimals in range(figures, 0, -1):
        if round(abs(value), decimals) < 10 ** (figures - decimals):
            return decimals
    return 0


def decimals_showing(difference: float) -> int:
    """The decimals that give a difference two significant digits; none if it is only noise."""
    return 1 - floor(log10(abs(difference))) if 1e-14 < abs(difference) < 1 else 0


def format_p_fixed(p: float, decimals: int = 3) -> str:
    """A p-value to fixed decimals, or a bound if it is too small for them."""
    least = 10.0**-decimals
    return f"<{format_fixed(least, decimals)}" if p < least else format_fixed(p, decimals)


def format_p_journal(p: float) -> str:
    """A p-value with fewer decimals the larger it is: >0.9, 0.3, 0.12, 0.045, <0.001."""
    if isnan(p):
        return ""
    if p > 0.9:
        return ">0.9"
    if p >= 0.15:
        return format_fixed(p, 1)
    if p >= 0.095:
        return format_fixed(p, 2)
    return format_p_fixed(p)


def format_percent(share: float) -> str:
    """A percentage that is whole from 10 up, and has one decimal below."""
    percent = 100 * share
    if 0 < percent < 0.1:
        return "<0.1"
    return format_fixed(percent, 1 if 0 < percent < 10 else 0)


def template_fields(template: str) -> list[str]:
    """The names in braces. A template is never run, as one for `str.format` partly is."""
    return _FIELD.findall(template)


def check_template(template: object, known: Collection[str], argument: str) -> str:
    """Refuse a template that shows nothing, or names something unknown."""
    names = template_fields(template) if isinstance(template, str) else []
    if not names or not set(names) <= set(known):
        allowed = ", ".join(f"{{{name}}}" for name in known)
        raise LmfitError(f"`{argument}` must be text that uses {allowed}; not {template!r}")
    return str(template)


def fill_template(template: str, text_of: Callable[[str], str]) -> str:
    """A template with the text of each field in place of its name."""
    return _FIELD.sub(lambda match: text_of(match[1]), template)
