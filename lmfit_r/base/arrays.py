"""Array types, and small array routines that several layers need."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def quantiles(values: Array, probabilities: Sequence[float] | Array) -> Array:
    """R's default (type 7) quantiles. One sort is quicker than `np.quantile` at every size."""
    ordered = np.sort(values)
    place = (len(ordered) - 1) * np.asarray(probabilities, dtype=float)
    below = np.floor(place).astype(np.intp)
    share = place - below
    low, high = ordered[below], ordered[np.ceil(place).astype(np.intp)]
    return np.where(low == high, low, (1 - share) * low + share * high)


def any_in_row(mask: Array) -> Array:
    """Whether each row of a vector or a matrix has a true value."""
    return np.asarray(mask.any(axis=1)) if mask.ndim == 2 else mask
