"""Chi-squared tests of counts: Pearson's, of fit and of independence, and McNemar's."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.counts import (
    Counts,
    check_same_order,
    counts_of,
    for_each,
    two_way,
    warn_if_sparse,
)
from lmfit_r.classical.inputs import formula_of
from lmfit_r.classical.simulation import simulated
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import numbers_of
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest


def _probabilities(p: Any, count: int, rescale: bool) -> Array:
    if count < 2:
        raise DataError("`x` must have at least 2 counts")
    if p is None:
        return np.full(count, 1 / count)
    shares = numbers_of(p, "p")
    if len(shares) != count:
        raise DataError(f"there are {count:,} counts, but `p` has {len(shares):,} probabilities")
    total = shares.sum()
    if not (shares.min() >= 0 and 0 < total < np.inf):
        raise DataError("the probabilities in `p` must not be negative or missing")
    if abs(total - 1) <= 2.0**-26:
        return shares.copy()
    if not rescale:
        raise DataError(f"probabilities must sum to 1, not {total:.9g}; or add `rescale_p=True`")
    return shares / total


def _cells(counts: Counts, expected: Array, spread: Any) -> dict[str, Any]:
    """The fields that hold a number for each cell. `spread` scales a residual's variance."""

    @np.errstate(all="ignore")
    def residuals(scale: Any) -> Any:
        return counts.shaped((counts.values - expected) / np.sqrt(expected * scale))

    return {
        "observed": lambda: counts.shaped(counts.values),
        "expected": lambda: counts.shaped(expected, as_table=False),
        "residuals": lambda: residuals(1),
        "stdres": lambda: residuals(spread),
    }


def chisq_test(
    x: Any,
    y: Any = None,
    correct: bool = True,
    p: Any = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
    *,
    data: Any = None,
    subset: Any = None,
) -> HTest:
    """Pearson's chi-squared test of independence in a table, or of fit for a vector of counts.

    Args:
        x: A table or a vector of counts, a vector of categories, or a formula "~ a + b".
        y: The categories to cross with those of `x`.
        correct: Apply Yates' continuity correction to a 2 by 2 table.
        p: The probabilities that a vector of counts is tested against. They are equal by default.
        rescale_p: Scale `p` to sum to 1.
        simulate_p_value: Find the p-value by Monte Carlo. After `set_seed` it is R's.
        B: The number of its replicates.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        An `HTest`, with `observed`, `expected`, `residuals` and `stdres`.

    Example:
        >>> print(chisq_test([315, 108, 101, 32], p=[9, 3, 3, 1], rescale_p=True).expected)
        [1] 312.75 104.25 104.25  34.75
    """
    caller = Caller(chisq_test)
    counts = counts_of(caller, x, y, formula_of(caller, x, y, None, data, subset, None))
    if counts.values.ndim == 2 and min(counts.values.shape) == 1:
        counts = Counts(counts.values.ravel(), counts.name)
    observed, total, yates = counts.values, counts.values.sum(), 0.0
    if not total:
        raise DataError("at least one count must be positive")
    if observed.ndim == 1:
        p = for_each(x.squeeze() if isinstance(x, pd.DataFrame) else x, p, "p")
        shares = _probabilities(p, len(observed), rescale_p)
        method, df = "Chi-squared test for given probabilities", len(observed) - 1
        expected, spread = total * shares, 1 - shares
    else:
        if p is not None:
            raise DataError("`p` goes with one vector of counts, not with a table or with `y`")
        if y is not None and total == len(observed) and np.asarray(x).dtype.kind in "iuf":
            raise DataError(
                "`x` and `y` are crossed as categories, but no value of `x` repeats. For counts "
                "and their expected values, write `chisq_test(x, p=expected, rescale_p=True)`"
            )
        rows, columns = observed.sum(axis=1)[:, None], observed.sum(axis=0)
        method, df = "Pearson's Chi-squared test", (len(rows) - 1) * (len(columns) - 1)
        expected, spread = rows * columns / total, (1 - rows / total) * (1 - columns / total)
        if simulate_p_value and not expected.all():
            warn("cannot compute simulated p-value with zero marginals")
            simulate_p_value = False
        if correct and df == 1 and not simulate_p_value:
            yates = min(0.5, np.abs(observed - expected).min())
            method += " with Yates' continuity correction" if yates else ""
    with np.errstate(all="ignore"):
        statistic = ((np.abs(observed - expected) - yates) ** 2 / expected).sum()
    named, cells = {"X-squared": statistic}, _cells(counts, expected, spread)
    if simulate_p_value:
        p_value, how = simulated(observed, expected, B)
        return HTest(method + how, counts.name, named, p_value, {"df": NA}, extras=cells)
    warn_if_sparse(expected)
    return HTest(method, counts.name, named, chisq_tail(statistic, df), {"df": df}, extras=cells)


def mcnemar_test(
    x: Any, y: Any = None, correct: bool = True, *, data: Any = None, subset: Any = None
) -> HTest:
    """McNemar's test of symmetry in a square table of paired outcomes.

    Args:
        x: A square table of counts, a vector of categories, or a formula "~ before + after".
        y: The categories that are paired with those of `x`.
        correct: Apply the continuity correction to a 2 by 2 table.
        data: The table that holds the formula's variables.
        subset: The rows to use: an R condition in a string, or a mask.

    Returns:
        An `HTest`.

    Example:
        >>> print(mcnemar_test([[794, 150], [86, 570]]).statistic)
        McNemar's chi-squared
                      16.8178
    """
    caller = Caller(mcnemar_test)
    written = formula_of(caller, x, y, None, data, subset, None)
    counts = counts_of(caller, x, y, written, keep_levels=True)
    observed = two_way(counts)
    size = len(observed)
    if observed.shape != (size, size):
        raise DataError("the table must be square, but it is {} by {}".format(*observed.shape))
    check_same_order(counts)
    below = np.tri(size, k=-1, dtype=bool)
    gaps, totals = np.abs(observed - observed.T)[below], (observed + observed.T)[below]
    corrected = bool(correct and size == 2 and gaps[0])
    with np.errstate(all="ignore"):
        statistic = ((gaps - corrected) ** 2 / totals).sum()
    return HTest(
        "McNemar's Chi-squared test" + " with continuity correction" * corrected,
        counts.name,
        {"McNemar's chi-squared": statistic},
        chisq_tail(statistic, len(gaps)),
        {"df": len(gaps)},
    )
