"""A few sums of the rows in use, by which a later pass knows that it has read the same data.

They are compared within rounding, since a shuffle gives its rows in another order each time.
"""

from typing import TypeAlias

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import OFFSET, WEIGHTS, Frame
from lmfit_r.design.partitions.recipe import Framer
from lmfit_r.values.vectors import Factor, Value, array_of

# For each variable x, with the response y: the number of rows, and the sums of xx, xy and yy.
Checksums: TypeAlias = dict[str, Array]

_ROUNDING = 1e-10


def _numbers(value: Value) -> Array:
    x = value.codes + 1.0 if isinstance(value, Factor) else np.asarray(array_of(value))
    return x if x.ndim == 1 else x @ np.arange(1.0, x.shape[1] + 1)


def checksums_of(framer: Framer, uncoded: Frame) -> Checksums:
    """The sums of one partition."""
    if not uncoded.count:
        return {}
    extras = [label for label in (WEIGHTS, OFFSET) if label in uncoded.values]
    y = _numbers(uncoded.values[framer.coded[0]])
    squares, sums = y @ y, {}
    for label in (*framer.coded, *framer.terms.offsets, *extras):
        x = _numbers(uncoded.values[label])
        sums[label] = np.array([len(x), x @ x, x @ y, squares])
    return sums


def merged_checksums(parts: list[Checksums]) -> Checksums:
    """The sums of several partitions."""
    used = [part for part in parts if part] or [{}]
    return {label: np.sum([part[label] for part in used], axis=0) for label in used[0]}


def changed() -> DataError:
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
        slack = _ROUNDING * np.array([0, xx, np.sqrt(xx) * np.sqrt(yy), yy])
        if (np.abs(found[label] - fitted[label]) > slack).any():
            raise changed()
