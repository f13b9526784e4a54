"""Array types, and small array routines that several layers need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from math import ceil, isnan
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import ddot

Array: TypeAlias = NDArray[Any]

_FEW_TO_SORT = 1000

# On so few values the time goes on calls, and a call of BLAS takes a fifth as long as one of numpy.
FEW_VALUES = 4096
ONES = np.ones(FEW_VALUES)


def quantiles(values: Array, probabilities: Sequence[float] | Array) -> Array:
    """R's default (type 7) quantiles. One sort is quicker than `np.quantile` at every size."""
    ordered = np.sort(values)
    results = []
    for probability in probabilities:
        place = (len(ordered) - 1) * probability
        low, high = ordered.item(int(place)), ordered.item(ceil(place))
        share = place % 1
        results.append(low if low == high else (1 - share) * low + share * high)
    return np.array(results)


def middle_value(values: Array) -> float:
    """The median, which is NaN if there are no values or any is missing."""
    ordered = values.copy()
    ordered.sort()
    count = len(ordered)
    if not count or isnan(ordered.item(-1)):  # NaN is sorted to the end.
        return np.nan
    low, high = ordered.item((count - 1) // 2), ordered.item(count // 2)
    return low if low == high else 0.5 * low + 0.5 * high


def five_numbers(ordered: Array) -> Array:
    """The extremes, Tukey's hinges and the median of sorted values."""
    count = len(ordered)
    hinge = (count + 3) // 2 / 2
    depths = np.array([1, hinge, (count + 1) / 2, count + 1 - hinge, count]) - 1
    return (ordered[np.floor(depths).astype(int)] + ordered[np.ceil(depths).astype(int)]) / 2


def sum_of_squares(values: Array) -> float:
    """The sum of the squares of all the values, with no warning if it overflows.

    It is also the quickest way to learn that no value is missing, infinite or large.
    """
    flat = values.ravel("K")
    if 0 < len(flat) <= FEW_VALUES:
        return ddot(flat, flat)  # type: ignore[no-any-return]
    return float(np.vdot(flat, flat))


def quick_sum(values: Array) -> float:
    """The sum of a vector, added up in any order."""
    if 0 < len(values) <= FEW_VALUES:
        return ddot(values, ONES, len(values))  # type: ignore[no-any-return]
    return float(np.add.reduce(values))


def any_in_row(mask: Array) -> Array:
    """Whether each row of a vector or a matrix has a true value."""
    return np.asarray(mask.any(axis=1)) if mask.ndim == 2 else mask


def product_in_r_order(choices: Sequence[Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    """Every combination of one item from each choice. As in R, the first varies fastest."""
    for backwards in product(*reversed(choices)):
        yield backwards[::-1]


def rows_by_cell(codes: Array) -> list[Array]:
    """The positions of each distinct column of `codes`, whose first row varies fastest."""
    order = np.lexsort(codes)
    ordered = codes.take(order, axis=1)
    differs_from_next = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    starts = (differs_from_next.nonzero()[0] + 1).tolist()
    return [order[start:end] for start, end in pairwise([0, *starts, len(order)])]


def stable_order(values: Array) -> Array:
    """The positions that sort numbers, with ties in their first order and NaN last."""
    count = len(values)
    if count <= _FEW_TO_SORT:
        return values.argsort(kind="stable")
    # numpy's unstable sort is several times as quick, and then only the ties need mending.
    positions = values.argsort()
    ordered = values.take(positions)
    ties_with_next = (ordered[:-1] == ordered[1:]) | np.isnan(ordered[:-1])
    if not ties_with_next.any():
        return positions
    offsets = count * np.append(0, np.cumsum(~ties_with_next))  # Each tied run has its own.
    return np.sort(offsets + positions) - offsets


def run_lengths(ordered: Array) -> Array:
    """The length of each run of equal values in a sorted array."""
    edges = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = edges.nonzero()[0]
    return starts[1:] - starts[:-1]


def centred(x: Array) -> Array:
    """Each column less its mean. The second pass makes a constant exactly zero."""
    result = x - np.add.reduce(x) / len(x)
    result -= np.add.reduce(result) / len(x)
    return result
