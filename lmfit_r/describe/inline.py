"""A value in a sentence, as knitr writes the result of inline code."""

from math import floor, isfinite, log10
from typing import Any

import numpy as np

from lmfit_r.base.numbers import format_number, rounded
from lmfit_r.base.options import settings
from lmfit_r.describe.strings import as_character, elements_of

# From this power of ten, up or down, knitr turns to scientific notation.
_SCIENTIFIC_FROM = 4


class _Markdown(str):
    """Text that Quarto leaves as it is. It escapes a plain string, which spoils mathematics."""

    def _repr_markdown_(self) -> str:
        return str(self)


def _number_text(number: float) -> str:
    power = floor(log10(abs(number)))
    digits = settings().digits
    if abs(power) < _SCIENTIFIC_FROM + settings().scipen:
        return format_number(rounded([number], digits)[0])
    # Unlike knitr's powers of ten, this form reads the same inside mathematics and outside it.
    return f"{format_number(rounded([number / 10.0**power], digits)[0])}e{power:+03d}"


def inline_text(x: Any) -> str:
    """A value as text for a sentence of a report, as R Markdown's inline code gives it.

    Args:
        x: A single value or a vector.

    Returns:
        A string. Numbers are rounded to 7 decimals, and a vector's are separated by commas.
        As in R Markdown, Quarto reads it as Markdown, so it may stand within mathematics.

    Example:
        >>> inline_text(coef(lm("dist ~ speed", data("cars"))))
        '-17.5790949, 3.9324088'
    """
    texts = []
    for element in elements_of(x):
        if isinstance(element, float | np.floating) and isfinite(element) and element != 0:
            texts.append(_number_text(float(element)))
        else:
            texts.append(as_character(element))
    return _Markdown(", ".join(texts))
