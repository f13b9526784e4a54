"""Sums and means that keep the digits that R's do.

R adds in the processor's long double, so that the mean of three 0.1s is 0.1. numpy has no such
type on Windows or on Apple's processors, and so the extra digits are kept in a second double.
"""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
from scipy.linalg.blas import dasum, daxpy, ddot

from lmfit_r.base.arrays import FEW_VALUES, ONES, Array

_NO_OVERFLOW = 1e290  # Arithmetic on a sum that is less than this can't overflow.
_BLOCK = 32_768  # This many values stay in the processor's cache between passes.
_HALF_THE_BITS = 2.0**27 + 1  # Multiplying by this splits a double in two (Veltkamp's method).


def _halves(number: Any) -> tuple[Any, Any]:
    """Two parts of a number or an array, each so short that its product with a count is exact."""
    spread = number * _HALF_THE_BITS
    upper = spread - (spread - number)
    return upper, number - upper


def _corrected_quotient(leading: Any, remainder: Any, count: Any) -> Any:
    """`(leading + remainder) / count`, corrected by what the rounded quotient leaves over."""
    quotient = (leading + remainder) / count
    upper, lower = _halves(quotient)
    left_over = (leading - upper * count) - lower * count + remainder
    return quotient + left_over / count


@dataclass(frozen=True)
class PreciseSum:
    """A sum, or one for each column, held as its leading digits and a small remainder."""

    leading: Array
    remainder: Array

    @property
    def value(self) -> Array:
        """The sum, rounded to a double."""
        return self.leading + self.remainder

    @np.errstate(all="ignore")
    def divided_by(self, count: Array | int) -> Array:
        """The quotient, rounded once. `value / count` would be rounded twice."""
        corrected = _corrected_quotient(self.leading, self.remainder, count)
        return np.where(np.isfinite(corrected), corrected, self.value / count)


def add_sums(sums: list[PreciseSum]) -> PreciseSum:
    """The sum of several sums, with all their digits."""
    return precise_sum(np.array([part for one in sums for part in (one.leading, one.remainder)]))


@np.errstate(all="ignore")
def precise_sum(values: Array) -> PreciseSum:
    """The sum of a vector, or of each column of a matrix."""
    if len(values) > _BLOCK:
        starts = range(0, len(values), _BLOCK)
        return add_sums([precise_sum(values[start : start + _BLOCK]) for start in starts])
    # Adding and subtracting a large number rounds every value to one coarse grid, on which
    # they add up with no error at all (Rump, Ogita and Oishi, 2008).
    large = 4 * np.add.reduce(np.abs(values))
    leading_parts = values + large
    leading_parts -= large
    leading: Array = np.add.reduce(leading_parts)
    remainder = np.add.reduce(np.subtract(values, leading_parts, out=leading_parts))
    usable = np.isfinite(remainder)
    if usable.all():
        return PreciseSum(leading, remainder)
    plain: Array = np.add.reduce(values)  # Of infinite, missing or enormous values.
    return PreciseSum(np.where(usable, leading, plain), np.where(usable, remainder, 0.0))


def precise_mean(values: Array) -> float:
    """The mean of a vector that is not empty."""
    count = len(values)
    if count <= FEW_VALUES and (large := 4 * dasum(values)) < _NO_OVERFLOW:
        # These are the steps of `precise_sum`. `daxpy(x, y, count, a)` adds `a * x` to `y`.
        parts = daxpy(ONES, values.copy(), count, large)
        parts = daxpy(ONES, parts, count, -large)
        leading = ddot(parts, ONES, count)
        excesses = daxpy(values, parts, count, -1.0)
        remainder = -ddot(excesses, ONES, count)
        return _corrected_quotient(leading, remainder, count)  # type: ignore[no-any-return]
    mean = float(precise_sum(values).divided_by(count))
    if isfinite(mean):
        return mean
    with np.errstate(all="ignore"):  # A sum can overflow where the mean doesn't.
        return float(np.add.reduce(values / count))
