"""Monte Carlo p-values of counts, from R's random stream and so with R's numbers."""

from collections.abc import Callable, Iterator
from math import exp, lgamma

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.classical.arithmetic import EPSILON
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.sampling import positions

_BATCH = 500_000  # So many random values are held at once.


def _hypergeometric_draw(uniform: float, drawn: int, marked: int, total: int) -> int:
    """How many marked items are among those drawn from a total, for one uniform random number.

    The probabilities are taken off the uniform until it is used up. Their order decides the result,
    and is Patefield's (1981), as in R: from the mean outwards, a step up and then one down.
    """
    # The fourth cell of the 2 by 2 table is this plus the first.
    offset = total - drawn - marked
    start = int(drawn * (marked / total) + 0.5)
    margins = drawn, marked, total - drawn, total - marked
    cells = start, drawn - start, marked - start, offset + start, total
    p_start = exp(sum(lgamma(n + 1) for n in margins) - sum(lgamma(n + 1) for n in cells))
    uniform -= p_start
    found = up = down = start
    p_up = p_down = p_start
    while uniform > 0 and (p_up > 0 or p_down > 0):
        p_up = p_up * (drawn - up) * (marked - up) / ((up + 1) * (offset + up + 1))
        if p_up > 0:
            up += 1
            found = up
            uniform -= p_up
            if uniform <= 0:
                break
        p_down = p_down * down * (offset + down) / ((drawn - down + 1) * (marked - down + 1))
        if p_down > 0:
            down -= 1
            found = down
            uniform -= p_down
    return found


def _random_table(rows: list[int], columns: list[int], uniform: Callable[[], float]) -> list[int]:
    """The cells, by row, of a random table with these margins."""
    cells = []
    left_in_columns = columns.copy()
    for left_in_row in rows[:-1]:
        total = sum(left_in_columns)
        for column, available in enumerate(left_in_columns[:-1]):
            cell = _hypergeometric_draw(uniform(), left_in_row, available, total) if total else 0
            cells.append(cell)
            left_in_row -= cell
            left_in_columns[column] -= cell
            total -= available
        cells.append(left_in_row)  # The last column and the last row take what is left.
        left_in_columns[-1] -= left_in_row
    return cells + left_in_columns


def _random_tables(observed: Array, count: int) -> Array:
    """Random tables with the observed margins, each flattened into a row."""
    rows, columns = observed.sum(axis=1).tolist(), observed.sum(axis=0).tolist()
    with current_stream() as stream, stream.one_by_one(count * observed.size) as uniform:
        return np.array([_random_table(rows, columns, uniform) for _ in range(count)])


def _random_vectors(observed: Array, expected: Array | None, count: int) -> Array:
    """Rows of random counts, with the observed total and the expected shares."""
    categories, total = observed.size, int(observed.sum())
    with current_stream() as stream:
        drawn = positions(stream, categories, count * total, True, expected).astype(np.intp)
    cells = drawn.reshape(count, total) + categories * np.arange(count)[:, None]
    return np.bincount(cells.ravel(), minlength=count * categories).reshape(count, -1)


def _replicates(observed: Array, expected: Array | None, count: int) -> Iterator[Array]:
    """Random counts under the null hypothesis, a row to each replicate, in batches."""
    whole = observed.astype(np.int64)
    if not np.array_equal(whole, observed):
        raise DataError("a simulated p-value needs whole counts")
    draws_each = whole.size if whole.ndim == 2 else int(whole.sum())
    what = f"the simulation needs {count * draws_each:,} draws"
    limits.check(count * draws_each, limits.GENERATED_VALUES, what, "Lower `B`.")
    batch = max(_BATCH // max(draws_each, whole.size), 1)
    for start in range(0, count, batch):
        size = min(batch, count - start)
        if whole.ndim == 2:
            yield _random_tables(whole, size)
        else:
            yield _random_vectors(whole, expected, size)


def monte_carlo_p_value(
    observed: Array, expected: Array | None, replicates: float
) -> tuple[float, str]:
    """The Monte Carlo p-value, and the words that R adds to the test's name.

    The statistic is Pearson's. Without `expected` it is Fisher's: how unlikely the table is.
    """
    count = int(single_number(replicates, "B"))
    if count < 1:
        raise LmfitError("`B` must be at least 1")

    @np.errstate(all="ignore")
    def statistic(tables: Array) -> Array:
        if expected is None:
            return special.gammaln(tables + 1).sum(axis=1)
        return ((tables - expected.ravel()) ** 2 / expected.ravel()).sum(axis=1)

    # R counts as extreme a replicate that falls short of the observed statistic only by rounding.
    bound = statistic(observed.reshape(1, -1))[0] * (1 - 64 * EPSILON)
    batches = _replicates(observed, expected, count)
    extreme = sum(int((statistic(tables) >= bound).sum()) for tables in batches)
    words = f" with simulated p-value (based on {format_number(count)} replicates)"
    p_value = NA if np.isnan(bound) else (1 + extreme) / (count + 1)
    return p_value, words
