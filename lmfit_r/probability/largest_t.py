"""The largest of several correlated t statistics, for single-step tests and limits.

scipy's `multivariate_t.cdf` is random, and integrates anew for each bound. Here one fixed rule
serves every bound, so a whole table costs one integration and is the same on every run.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.probability import studentized_range
from lmfit_r.probability.tails import f_tail, t_quantile, t_tail

_BINS = 2048
_BLOCK = 2**14
_CLOSE = 1e-9


class LargestT:
    """The law of max |T|, or of max T if not `two_sided`. Infinite `df` means normal."""

    def __init__(self, covariance: Array, df: float, two_sided: bool = True) -> None:
        self.count, self.df, self.sides = len(covariance), df, 1 + two_sided
        cure = 'Use "holm", or "tukey" for all pairs of means.'
        limits.check(self.count, limits.SINGLE_STEP, f"a family has {self.count:,} tests", cure)
        spread = np.sqrt(covariance.diagonal())
        self._tail = _rule(covariance / spread / spread[:, None], df, two_sided)

    def tail(self, bounds: Array) -> Array:
        """The chance that the largest exceeds each bound."""
        alone = self.sides * t_tail(bounds, self.df)
        return np.clip(self._tail(bounds), alone, np.minimum(self.count * alone, 1))

    def quantile(self, level: float) -> float:
        """The bound that the largest stays under with chance `level`."""
        from scipy.optimize import brentq  # Slow to import.

        alone = (1 - level) / self.sides
        low, high = -t_quantile(np.array([alone, alone / self.count]), self.df)
        if self.count == 1:
            return float(low)
        return brentq(lambda q: self.tail(np.array([q]))[0] - (1 - level), low - 1e-6, high + 1e-6)


def _rule(correlation: Array, df: float, two_sided: bool) -> Callable[[Array], Array]:
    """The most exact way to the tail that the correlations allow."""
    if len(correlation) == 1:
        return np.zeros_like  # `tail` clips it to the exact value.
    if two_sided and df >= 2 and (means := _all_pairs(correlation)):
        return lambda q: 1 - studentized_range.probability(q * np.sqrt(2), means, df)
    if (loadings := _one_factor(correlation)) is not None:
        return partial(_one_factor_tail, loadings, df, two_sided)
    sizes, vectors = np.linalg.eigh(correlation)
    kept = np.flatnonzero(sizes > 1e-10 * sizes[-1])[::-1]
    reaches, shares = _reaches(vectors[:, kept] * np.sqrt(sizes[kept]), two_sided)
    return partial(_radial_tail, reaches, shares, len(kept), df)


def _all_pairs(correlation: Array) -> int:
    """How many equally precise means have these as their differences in pairs, or else 0."""
    means = round((1 + np.sqrt(1 + 8 * len(correlation))) / 2)
    first, second = np.triu_indices(means, 1)
    pairs = np.eye(means)[first] - np.eye(means)[second]
    fits = (
        len(pairs) == len(correlation) and np.abs(pairs @ pairs.T / 2 - correlation).max() < _CLOSE
    )
    return means if fits else 0


@np.errstate(all="ignore")
def _one_factor(correlation: Array) -> Array | None:
    """Loadings whose products are the correlations, as for comparisons with one control."""
    off = correlation - np.eye(len(correlation))
    if np.abs(off).max() < _CLOSE:
        return np.zeros(len(off))
    first, second = np.unravel_index(np.abs(off).argmax(), off.shape)
    third = np.abs(off[first] * off[second]).argmax()
    ratio = off[first, third] / off[second, third] if len(off) > 2 else np.sign(off[first, second])
    anchor = np.sqrt(off[first, second] * ratio)
    loadings = off[first] / anchor
    loadings[first] = anchor
    misfit = np.outer(loadings, loadings) - np.diag(loadings**2) - off
    return loadings if np.abs(misfit).max() < _CLOSE and np.abs(loadings).max() < 0.98 else None


def _one_factor_tail(loadings: Array, df: float, two_sided: bool, bounds: Array) -> Array:
    """Dunnett (1955): given the shared part and the standard deviation, they are independent."""
    scales, weights = studentized_range.scale_nodes(df)
    z = np.arange(-8, 8.01, 0.125)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * 0.125
    distinct, counts = np.unique(loadings.round(12), return_counts=True)
    out = np.empty(len(bounds))
    for place, bound in enumerate(bounds):
        inside, edge = np.ones((len(scales), len(z))), bound * scales[:, None]
        for loading, count in zip(distinct, counts):
            own = np.sqrt(1 - loading**2)
            beyond = special.ndtr((loading * z - edge) / own)
            inside *= (1 - beyond - two_sided * beyond[:, ::-1]) ** count
        out[place] = weights @ (1 - inside) @ density
    return out


@lru_cache(maxsize=2)
def _few_directions(rank: int) -> Array:
    """Evenly spread directions in up to three dimensions; in three, Fibonacci's spiral."""
    if rank == 1:
        return np.ones((1, 1))
    count = _BLOCK if rank == 2 else 8 * _BLOCK
    share = (np.arange(count) + 0.5) / count
    if rank == 2:
        return np.array([np.cos(np.pi * share), np.sin(np.pi * share)])
    angle, ring = np.pi * (1 + np.sqrt(5)) * np.arange(len(share)), np.sqrt(1 - share**2)
    return np.array([share, ring * np.cos(angle), ring * np.sin(angle)])


def _directions(rank: int) -> Iterator[Array]:
    """Blocks of unit columns that cover half a sphere."""
    if rank <= 3:
        yield _few_directions(rank)
        return
    from scipy.stats import qmc  # Slow to import.

    total, sobol = 2**20 if rank <= 20 else 2**18, qmc.Sobol(rank, scramble=False)
    for _ in range(total // _BLOCK):
        points = sobol.random(_BLOCK).T + 0.5 / total
        points[0] = (1 + points[0]) / 2
        normal = special.ndtri(points)
        yield normal / np.sqrt(np.einsum("ij,ij->j", normal, normal))


def _reaches(root: Array, two_sided: bool) -> tuple[Array, Array]:
    """The law, in bins, of the largest statistic at a random point of the unit sphere."""
    counts, sums = np.zeros(2 * _BINS + 2), np.zeros(2 * _BINS + 2)
    for block in _directions(root.shape[1]):
        statistics = root @ block
        up, down = statistics.max(axis=0), -statistics.min(axis=0)
        reach = np.maximum(up, down) if two_sided else np.concatenate([up, down])
        bins = ((reach + 1) * _BINS).astype(np.intp)
        counts += np.bincount(bins, minlength=len(counts))
        sums += np.bincount(bins, reach, len(counts))
    used = counts > 0
    return sums[used] / counts[used], counts[used] / counts.sum()


@np.errstate(all="ignore")
def _radial_tail(reaches: Array, shares: Array, rank: int, df: float, bounds: Array) -> Array:
    """Along each direction the squared radius, over the rank, has the F distribution."""
    ratio = bounds[:, None] / reaches
    far = np.where(ratio > 0, f_tail(ratio**2 / rank, rank, df), 1.0)
    return np.where(reaches > 0, far, 1 - far) @ shares
