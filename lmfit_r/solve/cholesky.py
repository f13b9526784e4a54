"""The root by Cholesky of cross-products, offered only where it is as good as Householder's.

Cross-products square the condition number. So columns are shifted first, the result is checked
against an error estimate, and a doubtful result is redone on better-conditioned columns.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import EPSILON
from lmfit_r.solve.crossproducts import CrossProducts
from lmfit_r.solve.matrix import ModelMatrix, Strip, ones
from lmfit_r.solve.rare_levels import AllCells
from lmfit_r.solve.triangle import invert_upper, solve_upper, triangular_factor

_ROUNDOFF = EPSILON / 2
# Errors are about _ROUNDOFF times the sum of the variance inflation factors: here at most 1e-10.
_MOST_INFLATION = 1e6
# The coefficients' rounding error, as a share of their standard errors.
_MOST_COEFFICIENT_ERROR = 1e-9
_MOST_MIXING_ERROR = 5e-8
# A squared remainder under this can't be told from zero; the data are asked instead.
_SUSPECT = 1e-10
_SAMPLE = 512


def _cholesky_skipping(gram: Array) -> Array:
    """The factor of a matrix with unit diagonal, with a zero row for each suspect column."""
    factor, failed = lapack.dpotrf(gram, clean=True)
    if not failed and factor.diagonal().min() ** 2 > _SUSPECT:
        return factor
    factor = np.zeros_like(gram)
    half = len(gram) // 2
    if half:
        factor[:half, :half] = _cholesky_skipping(gram[:half, :half])
        kept = np.flatnonzero(factor.diagonal())
        above = solve_upper(factor[np.ix_(kept, kept)], gram[kept, half:], transposed=True)
        factor[kept, half:] = above
        factor[half:, half:] = _cholesky_skipping(gram[half:, half:] - above.T @ above)
    return factor


def _unit_diagonal(gram: Array) -> tuple[Array, Array]:
    norms = np.sqrt(gram.diagonal())
    divisors = np.where(norms, norms, 1.0)
    return gram / divisors / divisors[:, None], norms


@dataclass
class _Attempt:
    """A Cholesky factor of `[Z y]`, and what is needed to judge it."""

    factor: Array  # Of columns scaled to length one.
    norms: Array
    kept: Array
    inverse: Array

    @classmethod
    def of(cls, gram: Array) -> "_Attempt":
        scaled, norms = _unit_diagonal(gram)
        factor = _cholesky_skipping(scaled)
        kept = np.flatnonzero(factor.diagonal()[:-1])
        whole = len(kept) == len(gram) - 1
        inverse = invert_upper(factor[:-1, :-1] if whole else factor[np.ix_(kept, kept)])
        return cls(factor, norms, kept, inverse)

    def blames_a_factor(self, matrix: ModelMatrix) -> bool:
        """Whether the factors' columns are all but dependent, or were skipped as if they were."""
        inflation = np.where(self.norms[:-1] > 0, np.inf, 0.0)
        inflation[self.kept] = np.einsum("ij,ij->i", self.inverse, self.inverse)
        coded = sum(inflation[strip.columns].sum() for strip in matrix.strips if strip.cells)
        return bool(coded > _MOST_INFLATION / 100)

    def is_accurate(self, rows: int) -> bool:
        inflation = np.einsum("ij,ij->", self.inverse, self.inverse)
        residual = self.factor[-1, -1]
        if not self.norms[-1]:
            return inflation <= _MOST_INFLATION
        signal = np.hypot(1.0, np.linalg.norm(self.inverse @ self.factor[self.kept, -1]))
        return (
            inflation <= _MOST_INFLATION
            and signal**2 <= _MOST_INFLATION * residual**2
            and _ROUNDOFF * np.sqrt(inflation * rows) * signal <= _MOST_COEFFICIENT_ERROR * residual
        )


def anchor_of(strip: Strip, strips: list[Strip]) -> Strip | None:
    """The earlier strip that is this one without its numeric part, and so can absorb a shift."""
    if strip.cells is None:
        return strips[0]
    earlier = (s for s in strips if not s.numbers and s.columns[-1] < strip.columns[0])
    return next((s for s in earlier if s.cells and s.cells.same_as(strip.cells)), None)


class _Reduction:
    """Roots of `[X y]` by way of shifted columns. X starts with an intercept."""

    def __init__(self, matrix: ModelMatrix, y: Array, weights: Array | None) -> None:
        self.matrix, self.weights = matrix, weights
        both = matrix.with_column(y)
        strips = list(both.strips)
        self.anchors = [anchor_of(strip, strips) if strip.numbers else None for strip in strips]
        sample = slice(None, None, max(matrix.rows // _SAMPLE, 1))
        shares = np.ones(len(y[sample])) if weights is None else weights[sample]
        shares = shares / (shares.sum() or 1.0)
        self.shifts = [
            float(shares @ np.asarray(strip.product(sample))) if anchor else 0.0
            for strip, anchor in zip(strips, self.anchors)
        ]
        self.products = CrossProducts(both, weights, self.shifts)

    def root(self, attempt: _Attempt, unmixing: Array | None) -> Array:
        """Undo the scaling, the mixing and the shifts. Each keeps the factor triangular."""
        root = attempt.factor * attempt.norms
        if unmixing is not None:
            dense = self.products.dense_columns
            root[:, dense] = root[:, dense] @ unmixing
        for strip, anchor, shift in zip(self.products.matrix.strips, self.anchors, self.shifts):
            if anchor:
                top = anchor.columns[-1] + 1
                root[:top, strip.columns] += shift * root[:top, anchor.columns]
        return root

    def suspects_are_aliased(self, root: Array, kept: Array, tol: float) -> bool:
        """Whether the data confirm that each skipped column is a combination of the others."""
        norms = np.linalg.norm(root[:, :-1], axis=0)
        suspects = np.setdiff1d(np.arange(self.matrix.width), kept)
        # Two fixed, irregular mixtures test all the suspects at once.
        for mixture in np.random.default_rng(0).uniform(1, 2, (2, len(suspects)))[: len(suspects)]:
            vector = np.zeros(self.matrix.width)
            # A column whose squares vanished must be truly zero, not merely tiny.
            vector[suspects] = mixture / np.where(norms[suspects], norms[suspects], 1e-300)
            vector[kept] = -solve_upper(root[np.ix_(kept, kept)], root[kept, :-1] @ vector)
            left = self.matrix.times(vector)
            size = np.sqrt(np.sum(left * (left if self.weights is None else left * self.weights)))
            if not size <= min(_SUSPECT, tol / 10):
                return False
        return True

    def accepts(self, attempt: _Attempt, root: Array, tol: float) -> bool:
        if not attempt.is_accurate(self.matrix.rows):
            return False
        complete = len(attempt.kept) == self.matrix.width
        return complete or self.suspects_are_aliased(root, attempt.kept, tol)


def _unmixing(gram: Array, dense: Array, kept: Array) -> Array:
    """A triangle whose inverse makes the dense predictors nearly orthonormal."""
    places = np.flatnonzero(np.isin(dense, kept))
    places = places[np.argsort(dense[places])]
    scaled, norms = _unit_diagonal(gram[np.ix_(dense[places], dense[places])])
    unmixing = np.eye(len(dense))
    ridge = _SUSPECT / 100 * np.eye(len(places))
    unmixing[np.ix_(places, places)] = lapack.dpotrf(scaled + ridge, clean=True)[0] * norms
    return unmixing


def _in_range(gram: Array) -> bool:
    """Whether no square overflowed or came near to underflow."""
    sizes = gram.diagonal()
    return bool(np.all((sizes == 0) | ((sizes > 1e-250) & (sizes < 1e250))))


def _root_with_intercept(
    matrix: ModelMatrix, y: Array, weights: Array | None, tol: float, recoded: bool = False
) -> Array | None:
    first = _Reduction(matrix, y, weights)
    gram = first.products.compute()
    if not _in_range(gram) or not gram[0, 0] or (not gram[-1, -1] and np.ptp(y)):
        return None
    attempt = _Attempt.of(gram)
    root = first.root(attempt, None)
    if first.accepts(attempt, root, tol):
        return root
    if not recoded and attempt.blames_a_factor(matrix):
        cells = AllCells.of(matrix, weights)
        if cells.matrix.width <= min(matrix.rows // 2, 2 * limits.COLUMNS):
            whole = _root_with_intercept(cells.matrix, y, weights, tol, recoded=True)
            return None if whole is None else cells.original_root(whole)

    # Again, on orthogonalised columns, and on what the first fit left of the response.
    kept = attempt.kept
    rough = np.zeros(matrix.width)
    rough[kept] = solve_upper(root[np.ix_(kept, kept)], root[kept, -1])
    second = _Reduction(matrix, y - matrix.times(rough), weights)
    aliased = len(kept) < matrix.width and first.suspects_are_aliased(root, kept, tol)
    mixed = kept if aliased else np.flatnonzero(attempt.norms[:-1])
    unmixing = _unmixing(gram, second.products.dense_columns, mixed)
    order = np.argsort(second.products.dense_columns)
    mixing = np.empty_like(unmixing)
    mixing[np.ix_(order, order)] = invert_upper(unmixing[np.ix_(order, order)])
    gram, lengths = second.products.compute(mixing), attempt.norms
    if not _in_range(gram):
        return None
    attempt = _Attempt.of(gram)
    root = second.root(attempt, unmixing)
    # Mixing rounds each row once, which matters only near the limit of the rank rule.
    condition = (lengths / root.diagonal())[attempt.kept].max()
    if _ROUNDOFF * condition * np.sqrt(matrix.rows) > _MOST_MIXING_ERROR:
        return None
    if not second.accepts(attempt, root, tol):
        return None
    root[:, -1] += root[:, :-1] @ rough
    return root


@np.errstate(all="ignore")
def cholesky_root(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Array | None:
    """The triangle of the weighted `[X y]`, or None where it would not be safe."""
    if matrix.leads_with_ones:
        return _root_with_intercept(matrix, y, weights, tol)
    root = _root_with_intercept(ones(matrix.rows).beside(matrix), y, weights, tol)
    return None if root is None else triangular_factor(root[:, 1:])
