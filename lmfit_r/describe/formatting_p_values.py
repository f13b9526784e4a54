"""`format_pval`: p-values for a sentence."""

from collections.abc import Sequence
from numbers import Real
from typing import overload

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.options import settings
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import Factor, array_of


@overload
def format_pval(
    pv: float, digits: int | None = None, eps: float = ..., na_form: str = "NA"
) -> str: ...
@overload
def format_pval(
    pv: Sequence[float] | Array | pd.Series,
    digits: int | None = None,
    eps: float = ...,
    na_form: str = "NA",
) -> list[str]: ...
def format_pval(
    pv: object, digits: int | None = None, eps: float = 2.0**-52, na_form: str = "NA"
) -> str | list[str]:
    """P-values as text, with a bound in place of the smallest, as R's `format.pval` gives them.

    Args:
        pv: A p-value, or several.
        digits: The significant digits. The default is two fewer than the option.
        eps: Anything smaller is shown as less than this.
        na_form: What is shown for a missing value.

    Returns:
        A string for one number, and a list of strings for several.

    Example:
        >>> format_pval(0.0000123, digits=2, eps=0.001)
        '<0.001'
        >>> format_pval([0.1, 0.0001, 1e-27])
        ['1e-01', '1e-04', '<2e-16']
    """
    digits = max(1, settings().digits - 2) if digits is None else check_digits(digits)
    if not isinstance(eps, Real) or not 0 < eps < 1:
        raise LmfitError(f"`eps` must lie between 0 and 1, such as 0.001, not {eps!r}")
    value = to_value(pv, "pv")
    if value is None or isinstance(value, Factor):
        raise DataError("`pv` must be a p-value or several, such as `test.p_value`")
    values = array_of(value).ravel()
    if np.any((values < 0) | (values > 1)):
        raise DataError("p-values must lie between 0 and 1")
    cells = format_p_values(values.tolist(), digits, na_form, eps)
    return cells[0] if isinstance(pv, Real) else cells
