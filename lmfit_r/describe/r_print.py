"""`print`, with R's `digits` and `signif_stars`."""

import builtins
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.numbers import format_number
from lmfit_r.describe.showing import printed_text
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed, current_style


def _in_style(thing: object, style: Style) -> object:
    """R's text for a result, a container or a number. Python prints anything else itself."""
    if isinstance(thing, Printed | np.ndarray | pd.Series | pd.DataFrame | pd.Categorical | list):
        return printed_text(thing, style)
    if isinstance(thing, float):
        return format_number(thing, style.fewer(0))
    return thing


def print(
    *objects: object, digits: int | None = None, signif_stars: bool | None = None, **keywords: Any
) -> None:
    """Python's `print`, which also takes R's `digits` and `signif_stars` for this one call.

    Args:
        objects: What to print.
        digits: The significant digits.
        signif_stars: Whether tables of tests have stars.
        keywords: Those of Python's `print`.

    Returns:
        None.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> print(coef(fit), digits=3)
        (Intercept)       speed
             -17.58        3.93
    """
    if digits is None and signif_stars is None:
        return builtins.print(*objects, **keywords)
    style = current_style()
    digits = None if digits is None else check_digits(digits)
    stars = style.show_signif_stars if signif_stars is None else signif_stars
    style = replace(style, given_digits=digits, show_signif_stars=stars)
    builtins.print(*(_in_style(thing, style) for thing in objects), **keywords)
    return None
