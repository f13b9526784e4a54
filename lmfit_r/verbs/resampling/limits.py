"""Confidence limits from replicates, after Davison and Hinkley, Bootstrap Methods, chapter 5."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.linalg import blas, lapack

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import ModelError
from lmfit_r.base.progress import Progress
from lmfit_r.core.estimates import tails
from lmfit_r.verbs.resampling.resamples import Resamples, counts_of

_BLOCK_ROWS = 256
_LEAST_PIVOT = 1e-10  # Of a column's squared length. Under it, the frequencies have lost rank.


@dataclass(frozen=True, eq=False)
class Limits:
    """A lower and an upper limit for each level, and the ranks of the replicates behind them."""

    ends: Array
    ranks: Array | None = None
    count: int = 0  # Of the finite replicates.

    def within(self, places: int) -> bool:
        """Whether a limit rests on one of so many of the most extreme replicates."""
        if self.ranks is None:
            return False
        return bool(self.ranks.min() <= places or self.ranks.max() >= self.count + 1 - places)


@np.errstate(all="ignore")
def _order_statistics(values: Array, shares: Array) -> Limits:
    """Quantiles, interpolated between ranks on the normal scale."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    ranks = (count + 1) * shares
    whole = ranks.astype(int)
    low, high = ordered[np.clip(whole - 1, 0, count - 1)], ordered[np.minimum(whole, count - 1)]
    below, above = special.ndtri(whole / (count + 1)), special.ndtri((whole + 1) / (count + 1))
    between = low + (special.ndtri(shares) - below) / (above - below) * (high - low)
    return Limits(np.where((whole == ranks) | (low == high), low, between), ranks.round(2), count)


def simple_limits(kind: str, original: float, values: Array, levels: Array) -> Limits:
    """The "norm", "basic" or "perc" limits."""
    if kind == "perc":
        return _order_statistics(values, tails(levels).T)
    if kind == "basic":
        found = _order_statistics(values, tails(levels).T[:, ::-1])
        return Limits(2 * original - found.ends, found.ranks, found.count)
    finite = values[np.isfinite(values)]
    return Limits(
        2 * original - finite.mean() + finite.std(ddof=1) * special.ndtri(tails(levels).T)
    )


@np.errstate(all="ignore")
def studentized_limits(originals: Array, values: Array, levels: Array) -> Limits:
    """From a statistic and its variance, in two columns."""
    pivots = (values[:, 0] - originals[0]) / np.sqrt(values[:, 1])
    found = _order_statistics(pivots, tails(levels).T[:, ::-1])
    return Limits(originals[0] - np.sqrt(originals[1]) * found.ends, found.ranks, found.count)


def bca_limits(original: float, values: Array, influence: Array, levels: Array) -> Limits:
    """Percentiles, corrected for bias and for skewness."""
    bias = special.ndtri(np.mean(values[np.isfinite(values)] < original))
    with np.errstate(all="ignore"):
        acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    if not np.isfinite(bias + acceleration):
        raise ModelError("BCa's corrections are not finite for this statistic; use another `type`")
    shifted = bias + special.ndtri(tails(levels).T)
    return _order_statistics(values, special.ndtr(bias + shifted / (1 - acceleration * shifted)))


def _cross_products(
    resamples: Resamples, free: Array, values: Array, usable: Array
) -> tuple[Array, Array]:
    """Those of an intercept and the frequencies: with themselves (the upper half), and `values`.

    The frequencies are small whole numbers and nearly orthogonal, so no digits are lost.
    """
    width, done, waiting = len(free) + 1, 0, []
    products, moments = np.zeros((width, width), order="F"), np.zeros((width, values.shape[1]))
    with Progress("BCa", len(values)) as progress:
        for batch in resamples.again():
            own, done = slice(done, done + len(batch)), done + len(batch)
            block = np.c_[np.ones(len(batch)), counts_of(batch)[:, free] - 1][usable[own]]
            moments += block.T @ values[own][usable[own]]
            waiting.append(block)
            if sum(map(len, waiting)) >= _BLOCK_ROWS or done == len(values):
                products = blas.dsyrk(1.0, np.vstack(waiting).T, 1.0, products, overwrite_c=True)
                waiting = []
            progress.advance(len(batch))
    return products, moments


def regression_influence(resamples: Resamples, values: Array) -> Array:
    """Each row's influence on each column of replicates, by regression on the rows' frequencies."""
    rows, usable = resamples.rows, ~any_in_row(~np.isfinite(values))
    short = ModelError(f"BCa needs over {rows:,} usable resamples, one for each row; raise `R`")
    firsts = [own[0] for own in resamples.strata]
    free = np.delete(np.arange(rows), firsts)  # A stratum's frequencies have a fixed sum.
    if usable.sum() <= len(free):
        raise short
    limits.check(rows, limits.COLUMNS, f"BCa regresses on {rows:,} rows", "Use another `type`.")
    products, moments = _cross_products(resamples, free, values - values[usable].mean(0), usable)
    lengths = products.diagonal().copy()
    root, failed = lapack.dpotrf(products, overwrite_a=True, clean=False)
    if failed or (root.diagonal() ** 2 < _LEAST_PIVOT * lengths).any():
        raise short
    influence = np.zeros((rows, values.shape[1]))
    influence[free] = lapack.dpotrs(root, moments)[0][1:]
    for stratum in resamples.strata:
        influence[stratum] = len(stratum) * (influence[stratum] - influence[stratum].mean(axis=0))
    return influence
