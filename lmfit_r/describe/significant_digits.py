"""`signif`: rounding to significant digits."""

from typing import Any

import numpy as np

from lmfit_r.base import numbers
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import as_numbers, value_of
from lmfit_r.describe.selecting import shaped_like
from lmfit_r.values.vectors import Times


def _numbers_to_round(x: Any) -> Array:
    """The numbers of `x`. Times are refused, since their unit would be our choice."""
    value = value_of(x, "x")
    if isinstance(value, Times):
        raise DataError('`x` holds dates or durations; round them to a unit, as `x.dt.round("h")`')
    return as_numbers(value, "x")


def signif(x: Any, digits: int = 6) -> Any:
    """Round to a number of significant digits.

    Args:
        x: A number, a vector or a table of numbers.
        digits: How many digits to keep, from 1 to 22.

    Returns:
        The rounded numbers, in the shape of `x` and with its labels.

    Example:
        >>> signif([1234.5, 0.012345], 2)
        [1] 1.2e+03 1.2e-02
    """
    return shaped_like(x, numbers.signif(_numbers_to_round(x), int(np.clip(digits, 1, 22))))


def round_(x: Any, digits: int = 0) -> Any:
    """Round by R's rule. Python's `round` and numpy's can differ from it next to a half.

    Args:
        x: A number, a vector or a table of numbers.
        digits: How many decimal places to keep.

    Returns:
        The rounded numbers, in the shape of `x` and with its labels.

    Example:
        >>> round_([0.15, 0.25, 0.35], 1)
        [1] 0.1 0.2 0.3
    """
    return shaped_like(x, numbers.rounded_array(_numbers_to_round(x), int(digits)))
