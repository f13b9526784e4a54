"""`signif`: rounding to significant digits."""

from typing import Any

import numpy as np

from lmfit_r.base import numbers
from lmfit_r.core.inputs import numbers_of
from lmfit_r.describe.selecting import shaped_like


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
    return shaped_like(x, numbers.signif(numbers_of(x, "x"), int(np.clip(digits, 1, 22))))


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
    return shaped_like(x, numbers.rounded_array(numbers_of(x, "x"), int(digits)))
