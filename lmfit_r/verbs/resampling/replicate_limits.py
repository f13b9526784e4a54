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
# The frequencies have lost rank if a pivot is under this share of its column's squared length.
_LEAST_PIVOT = 1e-10


@dataclass(frozen=True, eq=False)
class Limits:
    """A lower and an upper limit for each level, and the ranks of the replicates behind them."""

    ends: Array
    ranks: Array | None = None
    count: int = 0  # The number of finite replicates.

    def uses_extremes(self, places: int) -> bool:
        """Whether a limit rests on one of so many of the most extreme replicates."""
        if self.ranks is None:
            return False
        return bool(self.ranks.min() <= places or self.ranks.max() >= self.count + 1 - places)


@np.errstate(all="ignore")
def _order_statistics(values: Array, probabilities: Array) -> Limits:
    """Quantiles, interpolated between ranks on the normal scale."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    ranks = (count + 1) * probabilities
    rank_below = ranks.astype(int)
    low = ordered[np.clip(rank_below - 1, 0, count - 1)]
    high = ordered[np.minimum(rank_below, count - 1)]
    z_low = special.ndtri(rank_below / (count + 1))
    z_high = special.ndtri((rank_below + 1) / (count + 1))
    interpolated = low + (special.ndtri(probabilities) - z_low) / (z_high - z_low) * (high - low)
    is_exact = (rank_below == ranks) | (low == high)
    return Limits(np.where(is_exact, low, interpolated), ranks.round(2), count)


def simple_limits(kind: str, original: float, values: Array, levels: Array) -> Limits:
    """The "norm", "basic" or "perc" limits."""
    if kind == "perc":
        return _order_statistics(values, tails(levels).T)
    if kind == "basic":
        quantiles = _order_statistics(values, tails(levels).T[:, ::-1])
        return Limits(2 * original - quantiles.ends, quantiles.ranks, quantiles.count)
    finite = values[np.isfinite(values)]
    return Limits(
        2 * original - finite.mean() + finite.std(ddof=1) * special.ndtri(tails(levels).T)
    )


@np.errstate(all="ignore")
def studentized_limits(originals: Array, values: Array, levels: Array) -> Limits:
    """Bootstrap-t limits. The statistic is in the first column, and its variance in the second."""
    pivots = (values[:, 0] - originals[0]) / np.sqrt(values[:, 1])
    quantiles = _order_statistics(pivots, tails(levels).T[:, ::-1])
    return Limits(
        originals[0] - np.sqrt(originals[1]) * quantiles.ends, quantiles.ranks, quantiles.count
    )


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
    """The upper half of X'X, and X'`values`, where X is an intercept and the rows' frequencies.

    X has a row for each `usable` resample, and a frequency for each of the data's `free` rows.
    The frequencies are small whole numbers and nearly orthogonal, so no digits are lost.
    """
    width = len(free) + 1
    products = np.zeros((width, width), order="F")
    moments = np.zeros((width, values.shape[1]))
    waiting = []  # Small batches are gathered, since BLAS is quicker on a tall block.
    done = 0
    with Progress("BCa", len(values)) as progress:
        for batch in resamples.again():
            in_batch = slice(done, done + len(batch))
            done += len(batch)
            kept = usable[in_batch]
            block = np.column_stack([np.ones(len(batch)), counts_of(batch)[:, free] - 1])[kept]
            moments += block.T @ values[in_batch][kept]
            waiting.append(block)
            if sum(map(len, waiting)) >= _BLOCK_ROWS or done == len(values):
                products = blas.dsyrk(1.0, np.vstack(waiting).T, 1.0, products, overwrite_c=True)
                waiting = []
            progress.advance(len(batch))
    return products, moments


def regression_influence(resamples: Resamples, values: Array) -> Array:
    """Each row's influence on each column of replicates, by regression on the rows' frequencies."""
    rows = resamples.rows
    usable = ~any_in_row(~np.isfinite(values))
    too_few = f"BCa needs over {rows:,} usable resamples, one for each row; raise `R`"
    first_rows = [stratum[0] for stratum in resamples.strata]
    free = np.delete(np.arange(rows), first_rows)  # A stratum's frequencies have a fixed sum.
    if usable.sum() <= len(free):
        raise ModelError(too_few)
    limits.check(rows, limits.COLUMNS, f"BCa regresses on {rows:,} rows", "Use another `type`.")
    products, moments = _cross_products(resamples, free, values - values[usable].mean(0), usable)
    lengths = products.diagonal().copy()
    root, failed = lapack.dpotrf(products, overwrite_a=True, clean=False)
    if failed or (root.diagonal() ** 2 < _LEAST_PIVOT * lengths).any():
        raise ModelError(too_few)
    influence = np.zeros((rows, values.shape[1]))
    influence[free] = lapack.dpotrs(root, moments)[0][1:]
    for stratum in resamples.strata:
        influence[stratum] = len(stratum) * (influence[stratum] - influence[stratum].mean(axis=0))
    return influence
