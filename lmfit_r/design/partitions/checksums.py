"""A few sums of the rows in use, by which a later pass knows that it has read the same data.

They are compared within rounding, since a shuffle gives its rows in another order each time.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import OFFSET, WEIGHTS, Frame
from lmfit_r.design.partitions.recipe import FrameMaker
from lmfit_r.values.vectors import Factor, Value, array_of

# For each variable x, with the response y: the number of rows, and the sums of xx, xy and yy.
Checksums: TypeAlias = dict[str, Array]

_ROUNDING = 1e-10


def _numbers(value: Value) -> Array:
    """One number for each row, which changes if the row's value does."""
    if isinstance(value, Factor):
        return value.codes + 1.0
    x = np.asarray(array_of(value))
    return x if x.ndim == 1 else x @ np.arange(1.0, x.shape[1] + 1)


def checksums_of(maker: FrameMaker, raw: Frame) -> Checksums:
    """The sums of one partition, given its raw frame."""
    if raw.count == 0:
        return {}
    extras = [label for label in (WEIGHTS, OFFSET) if label in raw.values]
    y = _numbers(raw.values[maker.model_variables[0]])
    yy = y @ y
    sums = {}
    for label in (*maker.model_variables, *maker.terms.offsets, *extras):
        x = _numbers(raw.values[label])
        sums[label] = np.array([len(x), x @ x, x @ y, yy])
    return sums


def merge_checksums(parts: Sequence[Checksums]) -> Checksums:
    """The sums of several partitions."""
    in_use = [part for part in parts if part]
    if not in_use:
        return {}
    return {label: np.sum([part[label] for part in in_use], axis=0) for label in in_use[0]}


def changed_data_error() -> DataError:
    """The refusal of data that are not those of the first pass."""
    return DataError(
        "the data have changed since the fit first read them; refit, with `update(fit)`. If they "
        "differ at each reading, as random numbers do, save them first with `.to_parquet()`"
    )


@np.errstate(all="ignore")
def check_unchanged(fitted: Checksums, found: Checksums) -> None:
    """Refuse a pass whose sums are not the fit's, in the variables that both have."""
    for label in fitted.keys() & found.keys():
        _, xx, _, yy = fitted[label]
        tolerance = _ROUNDING * np.array([0, xx, np.sqrt(xx) * np.sqrt(yy), yy])
        if (np.abs(found[label] - fitted[label]) > tolerance).any():
            raise changed_data_error()
