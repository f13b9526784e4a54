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
