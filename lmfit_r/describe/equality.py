"""`all_equal`: whether numbers are the same but for rounding error."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.core.inputs import dict_as_series, numbers_of
from lmfit_r.describe.selecting import names_of


class Difference(str):
    """R's words for how two things differ. Unlike other text, it is false in an `if`."""

    def __bool__(self) -> bool:
        return False


def _check_same_names(target: Any, current: Any) -> None:
    """Refuse values whose names or shapes differ, on which R reports in many other ways."""
    names = [names_of(dict_as_series(values)) for values in (target, current)]
    if isinstance(target, pd.DataFrame) and isinstance(current, pd.DataFrame):
        names = [target.columns, current.columns]
    labels = [None if index is None else list(map(str, index)) for index in names]
    if labels[0] != labels[1] or np.shape(target)[1:] != np.shape(current)[1:]:
        raise DataError(
            "the names or the shapes differ; to compare the numbers alone, "
            "pass `check_attributes=False`"
        )


def all_equal(
    target: Any, current: Any, tolerance: float = 1.5e-8, *, check_attributes: bool = True
) -> bool | Difference:
    """Whether two sets of numbers are equal, but for rounding error.

    Args:
        target: A number, a vector or a matrix.
        current: The numbers to compare with it.
        tolerance: The largest mean relative difference, among the values that differ at all.
        check_attributes: Whether to refuse values whose names or shapes differ.

    Returns:
        True, or text that says how they differ and that counts as false.

    Example:
        >>> all_equal(0.1 + 0.2, 0.3), all_equal(1, 1.5)
        (True, 'Mean relative difference: 0.5')
    """
    if check_attributes:
        _check_same_names(target, current)
    first, second = numbers_of(target, "target"), numbers_of(current, "current")
    if len(first) != len(second):
        return Difference(f"Numeric: lengths ({len(first)}, {len(second)}) differ")
    gaps = np.isnan(first)
    if (gaps != np.isnan(second)).any():
        counts = f"{np.isnan(second).sum()} in current {gaps.sum()} in target"
        return Difference(f"'is.NA' value mismatch: {counts}")
    differ = ~gaps & (first != second)
    if not differ.any():
        return True
    size = np.abs(first[differ]).mean()
    distance = float(np.abs(first[differ] - second[differ]).mean())
    kind = "absolute"
    if np.isfinite(size) and size > tolerance:
        kind = "relative"
        distance /= size
    if distance <= tolerance:
        return True
    return Difference(f"Mean {kind} difference: {format_number(distance, settings().digits)}")
