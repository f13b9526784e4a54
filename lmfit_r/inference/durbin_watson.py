"""The Durbin-Watson test of autocorrelation."""

import numpy as np
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.inference.model import LinearModel

_MOST_EXACT_ROWS = 3_000


def _chance_negative(weights: Array) -> float:
    """P(sum of weights times chi-squared(1) variables < 0).

    The inversion integral is taken through its saddle point, so a tiny tail keeps its digits.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    candidates = np.linspace(0.02, 0.98, 25) / (2 * weights.min())
    heights = -np.log1p(-2 * np.outer(candidates, weights)).sum(axis=1) / 2 - np.log(-candidates)
    saddle = candidates[heights.argmin()]
    tilted = 2 * weights / (1 - 2 * saddle * weights)
    width = 1 / np.sqrt(tilted @ tilted / 2 + saddle**-2)
    step = 0.125
    along = np.arange(0, 3 + 60 / len(weights), step)
    t = width * np.sinh(along)
    spread = np.outer(t, tilted)
    size = np.exp(-np.log1p(spread**2).sum(axis=1) / 4) / np.hypot(1, t / saddle)
    values = (
        size * np.cos(np.arctan(spread).sum(axis=1) / 2 - np.arctan(t / saddle)) * np.cosh(along)
    )
    return float(np.exp(heights.min()) * width * step * (values.sum() - values[0] / 2) / np.pi)


def _exact_tail(basis: Array, statistic: float) -> float:
    count, rank = basis.shape
    limits.check(count, _MOST_EXACT_ROWS, "there are too many rows for the exact test")
    differences = np.diff(np.linalg.qr(basis, mode="complete")[0][:, rank:], axis=0)
    return _chance_negative(np.linalg.eigvalsh(differences.T @ differences) - statistic)


def _normal_tail(basis: Array, statistic: float) -> float:
    """From the statistic's exact mean and variance."""
    count, rank = basis.shape
    first = np.diff(basis, axis=0)
    products = first.T @ first
    lagged = np.einsum("ij,ij->", first[1:], first[:-1])
    trace = 2 * (count - 1) - products.trace()
    square = 2 * (3 * count - 4) - 4 * (products.trace() - lagged) + (products**2).sum()
    mean = trace / (count - rank)
    variance = 2 * (square - trace * mean) / ((count - rank) * (count - rank + 2))
    return float(special.ndtr((statistic - mean) / np.sqrt(variance)))


def durbin_watson(model: LinearModel, order: Array | None, exact: bool) -> tuple[float, float]:
    """The statistic, and the chance of a smaller one without autocorrelation."""
    basis = np.empty((model.frame.count, model.rank))
    for rows, block in model.kept_matrix.products(model.solution.inverse):
        basis[rows] = block
    errors = model.errors
    if order is not None:
        basis, errors = basis[order], errors[order]
    statistic = float(np.sum(np.diff(errors) ** 2) / model.deviance)
    return statistic, (_exact_tail if exact else _normal_tail)(basis, statistic)
