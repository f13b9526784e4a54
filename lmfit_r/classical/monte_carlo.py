"""Monte Carlo p-values of counts, from R's random stream and so with R's numbers."""

from collections.abc import Iterator

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.classical.arithmetic import EPSILON
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.random_tables import log_factorials, random_tables
from lmfit_r.probability.sampling import positions

_BATCH = 500_000  # So many random values are held at once.


def _random_tables(observed: Array, count: int) -> Array:
    """Random tables with the observed margins, each flattened into a row."""
    with current_stream() as stream:
        return random_tables(stream, count, observed.sum(axis=1), observed.sum(axis=0))


def _random_vectors(observed: Array, expected: Array | None, count: int) -> Array:
    """Rows of random counts, with the observed total and the expected shares."""
    categories, total = observed.size, int(observed.sum())
    with current_stream() as stream:
        drawn = positions(stream, categories, count * total, True, expected).astype(np.intp)
    cells = drawn.reshape(count, total) + categories * np.arange(count)[:, None]
    return np.bincount(cells.ravel(), minlength=count * categories).reshape(count, -1)


def _replicates(whole: Array, expected: Array | None, count: int) -> Iterator[Array]:
    """Random counts under the null hypothesis, a row to each replicate, in batches."""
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
    whole = observed.astype(np.int64)
    if not np.array_equal(whole, observed):
        raise DataError("a simulated p-value needs whole counts")

    @np.errstate(all="ignore")
    def statistic(tables: Array) -> Array:
        if expected is None:
            return log_factorials(tables).sum(axis=1)
        return ((tables - expected.ravel()) ** 2 / expected.ravel()).sum(axis=1)

    # R counts as extreme a replicate that falls short of the observed statistic only by rounding.
    bound = statistic(whole.reshape(1, -1))[0] * (1 - 64 * EPSILON)
    batches = _replicates(whole, expected, count)
    extreme = sum(int((statistic(tables) >= bound).sum()) for tables in batches)
    words = f" with simulated p-value (based on {format_number(count)} replicates)"
    p_value = NA if np.isnan(bound) else (1 + extreme) / (count + 1)
    return p_value, words
