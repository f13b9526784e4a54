"""Chi-squared tests of counts: Pearson's, of fit and of independence, and McNemar's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.numbers import NA
from lmfit_r.classical.monte_carlo import monte_carlo_p_value
from lmfit_r.classical.observed_counts import (
    ObservedCounts,
    check_same_order,
    match_to_counts,
    read_counts,
    two_way_table,
    warn_if_sparse,
)
from lmfit_r.classical.samples import read_formula
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import numbers_of
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.htest import HTest


@dataclass
class _NullHypothesis:
    """What a chi-squared test expects of the counts."""

    method: str
    expected: Array
    df: int
    # The variance of each cell's Pearson residual, by which it is standardised.
    residual_variance: Array


def _probabilities(p: Any, count: int, rescale: bool) -> Array:
    """The probability of each of `count` cells: those of `p`, or equal ones."""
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
    if abs(total - 1) <= 2.0**-26:  # R's tolerance, the square root of the machine's epsilon.
        return shares.copy()
    if not rescale:
        raise DataError(f"probabilities must sum to 1, not {total:.9g}; or add `rescale_p=True`")
    return shares / total


def _given_probabilities(observed: Array, probabilities: Array) -> _NullHypothesis:
    return _NullHypothesis(
        method="Chi-squared test for given probabilities",
        expected=observed.sum() * probabilities,
        df=len(observed) - 1,
        residual_variance=1 - probabilities,
    )


def _independence(observed: Array) -> _NullHypothesis:
    total = observed.sum()
    row_totals = observed.sum(axis=1)[:, None]
    column_totals = observed.sum(axis=0)
    return _NullHypothesis(
        method="Pearson's Chi-squared test",
        expected=row_totals * column_totals / total,
        df=(len(row_totals) - 1) * (len(column_totals) - 1),
        residual_variance=(1 - row_totals / total) * (1 - column_totals / total),
    )


def _check_independence_is_meant(x: Any, y: Any, p: Any, observed: Array) -> None:
    """Refuse a call that makes a two-way table, but seems to want a test of fit."""
    if p is not None:
        raise DataError("`p` goes with one vector of counts, not with a table or with `y`")
    # scipy's `chisquare` takes the observed and the expected counts in these two places.
    if y is not None and observed.sum() == len(observed) and np.asarray(x).dtype.kind in "iuf":
        raise DataError(
            "`x` and `y` are crossed as categories, but no value of `x` repeats. For counts "
            "and their expected values, write `chisq_test(x, p=expected, rescale_p=True)`"
        )


def _cell_fields(counts: ObservedCounts, null: _NullHypothesis) -> dict[str, Callable[[], Any]]:
    """The result's fields that hold a number for each cell. Each is made when it is first read."""

    @np.errstate(all="ignore")
    def residuals(variance: Array | float) -> pd.Series | pd.DataFrame:
        return counts.label((counts.values - null.expected) / np.sqrt(null.expected * variance))

    return {
        "observed": lambda: counts.label(counts.values),
        "expected": lambda: counts.label(null.expected, as_table=False),
        "residuals": lambda: residuals(1),
        "stdres": lambda: residuals(null.residual_variance),
    }


def _pearson_test(
    counts: ObservedCounts, null: _NullHypothesis, correct: bool, replicates: int | None
) -> HTest:
    """The test itself. Given a number of `replicates`, it finds the p-value by simulation."""
    method = null.method
    distances = np.abs(counts.values - null.expected)
    if correct and replicates is None and distances.shape == (2, 2):
        yates = min(0.5, distances.min())  # The correction never takes a distance past zero.
        if yates:
            distances = distances - yates
            method += " with Yates' continuity correction"
    with np.errstate(all="ignore"):
        statistic = (distances**2 / null.expected).sum()
    df: float = null.df
    if replicates is None:
        warn_if_sparse(null.expected)
        p_value = chisq_tail(statistic, df)
    else:
        p_value, how = monte_carlo_p_value(counts.values, null.expected, replicates)
        method += how
        df = NA
    fields = _cell_fields(counts, null)
    return HTest(method, counts.name, {"X-squared": statistic}, p_value, {"df": df}, extras=fields)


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
    counts = read_counts(caller, x, y, read_formula(caller, x, y, None, data, subset, None))
    if counts.values.ndim == 2 and min(counts.values.shape) == 1:
        counts = ObservedCounts(counts.values.ravel(), counts.name)
    observed = counts.values
    if not observed.any():
        raise DataError("at least one count must be positive")
    if observed.ndim == 1:
        p = match_to_counts(x.squeeze() if isinstance(x, pd.DataFrame) else x, p, "p")
        null = _given_probabilities(observed, _probabilities(p, len(observed), rescale_p))
    else:
        _check_independence_is_meant(x, y, p, observed)
        null = _independence(observed)
        if simulate_p_value and not null.expected.all():
            warn("cannot compute simulated p-value with zero marginals")
            simulate_p_value = False
    replicates = int(single_number(B, "B")) if simulate_p_value else None
    return _pearson_test(counts, null, correct, replicates)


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> print(mcnemar_test([[794, 150], [86, 570]]).statistic)
        McNemar's chi-squared
                      16.8178
    """
    caller = Caller(mcnemar_test)
    parsed_formula = read_formula(caller, x, y, None, data, subset, None)
    counts = read_counts(caller, x, y, parsed_formula, keep_levels=True)
    observed = two_way_table(counts)
    size = len(observed)
    if observed.shape != (size, size):
        raise DataError("the table must be square, but it is {} by {}".format(*observed.shape))
    check_same_order(counts)
    below = np.tri(size, k=-1, dtype=bool)
    # Each cell below the diagonal is compared with its mirror image above it.
    differences = np.abs(observed - observed.T)[below]
    totals = (observed + observed.T)[below]
    method = "McNemar's Chi-squared test"
    if correct and size == 2 and differences[0] != 0:
        differences = differences - 1
        method += " with continuity correction"
    with np.errstate(all="ignore"):
        statistic = (differences**2 / totals).sum()
    return HTest(
        method,
        counts.name,
        {"McNemar's chi-squared": statistic},
        chisq_tail(statistic, len(totals)),
        {"df": len(totals)},
    )
