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

_BINS_PER_UNIT = 2048
_DIRECTIONS_AT_ONCE = 2**14
_TOLERANCE = 1e-9


class LargestT:
    """The distribution of max |T|, or of max T if not `two_sided`. Infinite `df` means normal."""

    def __init__(self, covariance: Array, df: float, two_sided: bool = True) -> None:
        self.count = len(covariance)
        self.df = df
        self.sides = 2 if two_sided else 1
        cure = 'Use "holm", or "tukey" for all pairs of means.'
        limits.check(self.count, limits.SINGLE_STEP, f"a family has {self.count:,} tests", cure)
        std_errors = np.sqrt(covariance.diagonal())
        self._tail = _choose_integral(covariance / std_errors / std_errors[:, None], df, two_sided)

    def tail(self, bounds: Array) -> Array:
        """The chance that the largest exceeds each bound."""
        unadjusted = self.sides * t_tail(bounds, self.df)
        bonferroni = np.minimum(self.count * unadjusted, 1)
        return np.clip(self._tail(bounds), unadjusted, bonferroni)

    def quantile(self, level: float) -> float:
        """The bound that the largest stays under with chance `level`."""
        from scipy.optimize import brentq  # Slow to import.

        def excess_tail(bound: float) -> float:
            return self.tail(np.array([bound]))[0] - (1 - level)

        alpha = (1 - level) / self.sides
        unadjusted, bonferroni = -t_quantile(np.array([alpha, alpha / self.count]), self.df)
        if self.count == 1:
            return float(unadjusted)
        return brentq(excess_tail, unadjusted - 1e-6, bonferroni + 1e-6)


def _choose_integral(correlation: Array, df: float, two_sided: bool) -> Callable[[Array], Array]:
    """The most exact function for the tail that the correlations allow."""
    if len(correlation) == 1:
        return np.zeros_like  # `tail` clips it to the exact value.
    if two_sided and df >= 2:
        means = _means_compared_in_pairs(correlation)
        if means is not None:
            return lambda q: 1 - studentized_range.probability(q * np.sqrt(2), means, df)
    loadings = _one_factor_loadings(correlation)
    if loadings is not None:
        return partial(_one_factor_tail, loadings, df, two_sided)
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    kept = np.flatnonzero(eigenvalues > 1e-10 * eigenvalues[-1])[::-1]
    root = eigenvectors[:, kept] * np.sqrt(eigenvalues[kept])
    maxima, shares = _maxima_on_sphere(root, two_sided)
    return partial(_radial_tail, maxima, shares, len(kept), df)


def _means_compared_in_pairs(correlation: Array) -> int | None:
    """The number of equally precise means whose differences have these correlations, if any."""
    means = round((1 + np.sqrt(1 + 8 * len(correlation))) / 2)
    first, second = np.triu_indices(means, 1)
    if len(first) != len(correlation):
        return None
    differences = np.eye(means)[first] - np.eye(means)[second]
    if np.abs(differences @ differences.T / 2 - correlation).max() < _TOLERANCE:
        return means
    return None


@np.errstate(all="ignore")
def _one_factor_loadings(correlation: Array) -> Array | None:
    """Loadings whose products are the correlations, as for comparisons with one control."""
    off_diagonal = correlation - np.eye(len(correlation))
    if np.abs(off_diagonal).max() < _TOLERANCE:
        return np.zeros(len(correlation))
    # The two most correlated statistics give the product of their loadings, and a third the ratio.
    first, second = np.unravel_index(np.abs(off_diagonal).argmax(), off_diagonal.shape)
    if len(correlation) > 2:
        third = np.abs(off_diagonal[first] * off_diagonal[second]).argmax()
        ratio = off_diagonal[first, third] / off_diagonal[second, third]
    else:
        ratio = np.sign(off_diagonal[first, second])
    first_loading = np.sqrt(off_diagonal[first, second] * ratio)
    loadings = off_diagonal[first] / first_loading
    loadings[first] = first_loading
    misfit = np.outer(loadings, loadings) - np.diag(loadings**2) - off_diagonal
    # A loading near 1 makes the integrand too steep for the fixed nodes.
    if np.abs(misfit).max() < _TOLERANCE and np.abs(loadings).max() < 0.98:
        return loadings
    return None


def _one_factor_tail(loadings: Array, df: float, two_sided: bool, bounds: Array) -> Array:
    """Dunnett (1955): given the shared part and the standard deviation, they are independent."""
    scales, scale_weights = studentized_range.scale_nodes(df)
    z, z_weights = studentized_range.normal_nodes()
    distinct_loadings, counts = np.unique(loadings.round(12), return_counts=True)
    tails = np.empty(len(bounds))
    for place, bound in enumerate(bounds):
        all_inside = np.ones((len(scales), len(z)))
        for loading, count in zip(distinct_loadings, counts):
            residual_sd = np.sqrt(1 - loading**2)
            above = special.ndtr((loading * z - bound * scales[:, None]) / residual_sd)
            inside = 1 - above
            if two_sided:
                inside -= above[:, ::-1]  # The nodes are symmetric about 0.
            all_inside *= inside**count
        tails[place] = scale_weights @ (1 - all_inside) @ z_weights
    return tails


@lru_cache(maxsize=2)
def _even_directions(rank: int) -> Array:
    """Evenly spread directions in up to three dimensions; in three, Fibonacci's spiral."""
    if rank == 1:
        return np.ones((1, 1))
    count = _DIRECTIONS_AT_ONCE if rank == 2 else 8 * _DIRECTIONS_AT_ONCE
    midpoints = (np.arange(count) + 0.5) / count
    if rank == 2:
        return np.array([np.cos(np.pi * midpoints), np.sin(np.pi * midpoints)])
    angles = np.pi * (1 + np.sqrt(5)) * np.arange(count)
    radii = np.sqrt(1 - midpoints**2)
    return np.array([midpoints, radii * np.cos(angles), radii * np.sin(angles)])


def _directions(rank: int) -> Iterator[Array]:
    """Blocks of unit columns that cover half a sphere."""
    if rank <= 3:
        yield _even_directions(rank)
        return
    from scipy.stats import qmc  # Slow to import.

    total = 2**20 if rank <= 20 else 2**18
    sobol = qmc.Sobol(rank, scramble=False)
    for _ in range(total // _DIRECTIONS_AT_ONCE):
        points = sobol.random(_DIRECTIONS_AT_ONCE).T + 0.5 / total
        points[0] = (1 + points[0]) / 2
        normals = special.ndtri(points)
        yield normals / np.sqrt(np.einsum("ij,ij->j", normals, normals))


def _maxima_on_sphere(root: Array, two_sided: bool) -> tuple[Array, Array]:
    """A histogram of the largest statistic at a random point of the unit sphere.

    It is given as the mean within each bin, and the share of the sphere in that bin.
    """
    bin_count = 2 * _BINS_PER_UNIT + 2
    counts, sums = np.zeros(bin_count), np.zeros(bin_count)
    for directions in _directions(root.shape[1]):
        statistics = root @ directions
        forwards, backwards = statistics.max(axis=0), -statistics.min(axis=0)
        if two_sided:
            maxima = np.maximum(forwards, backwards)
        else:
            maxima = np.concatenate([forwards, backwards])
        bins = ((maxima + 1) * _BINS_PER_UNIT).astype(np.intp)
        counts += np.bincount(bins, minlength=bin_count)
        sums += np.bincount(bins, maxima, bin_count)
    used = counts > 0
    return sums[used] / counts[used], counts[used] / counts.sum()


@np.errstate(all="ignore")
def _radial_tail(maxima: Array, shares: Array, rank: int, df: float, bounds: Array) -> Array:
    """Along each direction the squared radius, over the rank, has the F distribution."""
    radii = bounds[:, None] / maxima
    beyond = np.where(radii > 0, f_tail(radii**2 / rank, rank, df), 1.0)
    return np.where(maxima > 0, beyond, 1 - beyond) @ shares
