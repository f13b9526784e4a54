"""Adjusting p-values for multiple comparisons."""

from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.core.inputs import labelled_like, numbers_of
from lmfit_r.results.p_value_marks import as_p_values
from lmfit_r.results.pandas_types import Vector

METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def _hommel(ordered: Array, count: int) -> Array:
    """Hommel's adjustment of sorted p-values, as Wright (1992) gives it.

    Each becomes the largest Simes p-value of any set of hypotheses that includes its own.
    """
    limits.check(count, limits.HOMMEL, f"Hommel's method for {count:,} tests", 'Use "hochberg".')
    p = np.concatenate([ordered, np.ones(count - len(ordered))])
    result = p.copy()
    ranks = np.arange(1.0, count + 1)
    for size in range(2, count + 1):
        simes = (p[count - size + 1 :] / ranks[1:size]).min()
        np.maximum(result, size * np.minimum(p, simes), out=result)
    return result[: len(ordered)]


def _multipliers(method: str, size: int, count: int) -> Array:
    """What multiplies each of the `size` smallest of `count` p-values, in a stepwise method."""
    if method in ("holm", "hochberg"):
        return np.arange(count, count - size, -1.0)
    multipliers = np.arange(1.0, size + 1)
    np.divide(count, multipliers, out=multipliers)
    if method == "BY":
        multipliers *= special.digamma(count + 1) + np.euler_gamma  # 1 + 1/2 + ... + 1/count
    return multipliers


def adjust_p_values(p: Array, method: str, count: int | None = None) -> Array:
    """A flat array of p-values adjusted by one of `METHODS`. Missing ones stay, and don't count."""
    known = ~np.isnan(p)
    if not known.all():
        result = np.full(len(p), NA)
        result[known] = adjust_p_values(p[known], method, count)
        return result
    count = len(p) if count is None else count
    if count < len(p):
        raise LmfitError(f"`n` can't be less than the number of p-values, {len(p):,}")
    if method == "none" or count <= 1:
        return p.copy()
    if method == "bonferroni":
        return np.minimum(count * p, 1)
    order = p.argsort()
    ordered = p.take(order)
    if method == "hommel":
        ordered = _hommel(ordered, count)
    else:  # In place, since fresh memory for a million values costs as much as sorting them.
        ordered *= _multipliers(method, len(p), count)
        if method == "holm":
            np.maximum.accumulate(ordered, out=ordered)
        else:
            np.minimum.accumulate(ordered[::-1], out=ordered[::-1])
    result = np.empty(len(p))
    result[order] = np.minimum(ordered, 1, out=ordered)
    return result


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Vector:
    """Adjust p-values for multiple comparisons.

    Args:
        p: The p-values. Missing ones stay missing, and don't count.
        method: "holm", "hochberg", "hommel", "bonferroni", "BH" (or "fdr"), "BY" or "none".
        n: The number of comparisons, if there were more than those given.

    Returns:
        The adjusted values, with the labels of `p` if it has any.

    Example:
        >>> print(p_adjust([0.01, 0.04, 0.03], "BH"))
        [1] 0.03 0.04 0.04
    """
    values = numbers_of(p, "p")
    if ((values < 0) | (values > 1)).any():
        raise DataError("p-values must lie between 0 and 1")
    count = None if n is None else int(single_number(n, "n"))
    result = adjust_p_values(values, choose("method", method, METHODS), count)
    return as_p_values(labelled_like(p, result))
