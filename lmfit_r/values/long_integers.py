"""Integers with more digits than a float can keep, such as IDs.

Arithmetic sees floats, as in R. Grouping and comparing see every digit, so that no two IDs merge.
"""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, sum_of_squares
from lmfit_r.base.errors import DataError

LONG = 10**15  # From here on R's 15 digits give neighbours one label; from 2^53, one float.
_SURELY_SHORT = LONG / 2


class LongIntegers(np.ndarray):
    """Floats with the integers that they stand for. Whatever numpy derives from them has none."""

    exact: Array | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return with_exact, (np.asarray(self), self.exact)


def with_exact(floats: Array, exact: Array | None) -> Array:
    """`floats` with their integers, which may be anything where the floats are NaN."""
    if exact is None:
        return floats
    both = floats.view(LongIntegers)
    both.exact = exact
    return both


def exact_of(value: object) -> Array | None:
    """The integers behind a value, if they are long."""
    return value.exact if isinstance(value, LongIntegers) else None


def are_long(floats: Array) -> bool:
    """Whether any number is too long to be told from its neighbours."""
    if sum_of_squares(floats) < _SURELY_SHORT**2:
        return False
    return bool(np.fmax.reduce(np.abs(floats), initial=0.0) >= LONG)


def read_integers(column: pd.Series, floats: Array) -> Array:
    """The floats of a column of integers, with the integers too if they are long."""
    if not are_long(floats):
        return floats
    kind = {"i": np.int64, "u": np.uint64}.get(column.dtype.kind, object)
    return with_exact(floats, column.to_numpy(kind, na_value=0, copy=True))


def rank_integers(floats: Array, exact: Array) -> tuple[Array, list[int]]:
    """Each row's place among the sorted distinct integers, or -1 for NA; and those integers."""
    present = ~np.isnan(floats)
    codes = np.full(len(floats), -1)
    codes[present], distinct = pd.factorize(exact[present], sort=True)
    return codes, distinct.tolist()


def _python_numbers(value: Array) -> Array:
    """A vector as Python's numbers, which compare exactly whatever their types."""
    exact = exact_of(value)
    return (np.nan_to_num(value) if exact is None else exact).astype(object)


def join_integers(values: list[Array]) -> Array:
    """Vectors end to end, keeping every digit unless some are long floats already."""
    floats = np.concatenate([np.asarray(value) for value in values])
    if any(exact_of(value) is None and are_long(value) for value in values):
        return floats
    return with_exact(floats, np.concatenate([_python_numbers(value) for value in values]))


def comparable(left: Array, right: Array) -> tuple[Array, Array]:
    """Floats that compare as two vectors do, when either holds long integers."""
    both = join_integers([left, right])
    exact = exact_of(both)
    if exact is not None:
        codes = rank_integers(both, exact)[0]
        ranks = np.where(codes < 0, np.nan, codes)
        return ranks[: len(left)], ranks[len(left) :]
    # One side has lost its last digits. That matters only if it now equals several integers.
    integers, rounded = (left, right) if exact_of(left) is not None else (right, left)
    tied = np.isin(integers, rounded)
    if len(set(_python_numbers(integers)[tied])) > len(np.unique(np.asarray(integers)[tied])):
        raise DataError(
            "numbers this long lose their last digits in arithmetic or as floats, and then can't "
            "be told apart; work the value out in Python, as an integer"
        )
    return np.asarray(left), np.asarray(right)
