"""Monte Carlo p-values of counts, from R's random stream and so with R's numbers."""

from collections.abc import Callable, Iterator
from math import exp, lgamma

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.classical.arithmetic import EPSILON
from lmfit_r.classical.inputs import single
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.sampling import positions

_BATCH = 500_000  # Values held at once.


def _hypergeometric(chance: float, drawn: int, marked: int, total: int) -> int:
    """By inversion from the mean outwards, a step up and then one down (Patefield, 1981)."""
    spare = total - drawn - marked
    up = down = int(drawn * (marked / total) + 0.5)
    margins = drawn, marked, total - drawn, total - marked
    cells = up, drawn - up, marked - up, spare + up, total
    above = below = exp(sum(lgamma(n + 1) for n in margins) - sum(lgamma(n + 1) for n in cells))
    chance -= above
    found = up
    while chance > 0 and (above or below):
        if above := above * (drawn - up) * (marked - up) / ((up + 1) * (spare + up + 1)):
            found = up = up + 1
            chance -= above
            if chance <= 0:
                break
        if below := below * down * (spare + down) / ((drawn - down + 1) * (marked - down + 1)):
            found = down = down - 1
            chance -= below
    return found


def _random_table(rows: list[int], columns: list[int], draw: Callable[[], float]) -> list[int]:
    """The cells, by row, of a table with these margins."""
    cells, left = [], columns.copy()
    for wanted in rows[:-1]:
        total = sum(left)
        for place, marked in enumerate(left[:-1]):
            cell = _hypergeometric(draw(), wanted, marked, total) if total else 0
            cells.append(cell)
            wanted, total, left[place] = wanted - cell, total - marked, marked - cell
        cells.append(wanted)
        left[-1] -= wanted
    return cells + left


def _replicates(observed: Array, expected: Array | None, count: int) -> Iterator[Array]:
    """Batches of flat tables: with the observed margins, or for a vector, its expected shares."""
    if not np.array_equal(whole := observed.astype(np.int64), observed):
        raise DataError("a simulated p-value needs whole counts")
    each = whole.size if whole.ndim == 2 else int(whole.sum())
    what = f"the simulation needs {count * each:,} draws"
    limits.check(count * each, limits.GENERATED_VALUES, what, "Lower `B`.")
    step = max(_BATCH // max(each, whole.size), 1)
    for size in (min(step, count - start) for start in range(0, count, step)):
        if whole.ndim == 2:
            margins = whole.sum(axis=1).tolist(), whole.sum(axis=0).tolist()
            with current_stream() as stream, stream.one_by_one(size * each) as draw:
                tables = [_random_table(*margins, draw) for _ in range(size)]
            yield np.array(tables)
        else:
            with current_stream() as stream:
                drawn = positions(stream, whole.size, size * each, True, expected)
            cells = drawn.reshape(size, each) + whole.size * np.arange(size)[:, None]
            yield np.bincount(cells.ravel(), minlength=size * whole.size).reshape(size, -1)


def simulated(observed: Array, expected: Array | None, replicates: float) -> tuple[float, str]:
    """The p-value, and the words that end the test's name. Without `expected` it is Fisher's."""
    count = int(single(replicates, "B"))
    if count < 1:
        raise LmfitError("`B` must be at least 1")

    @np.errstate(all="ignore")
    def statistic(tables: Array) -> Array:
        if expected is None:
            return special.gammaln(tables + 1).sum(axis=1)
        return ((tables - expected.ravel()) ** 2 / expected.ravel()).sum(axis=1)

    bound = statistic(observed.reshape(1, -1))[0] * (1 - 64 * EPSILON)
    batches = _replicates(observed, expected, count)
    extreme = sum(int((statistic(tables) >= bound).sum()) for tables in batches)
    words = f" with simulated p-value (based on {format_number(count)} replicates)"
    return (1 + extreme) / (count + 1) if bound == bound else NA, words
