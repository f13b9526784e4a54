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
from lmfit_r.solver.crossproducts import CrossProducts
from lmfit_r.solver.matrix import ModelMatrix, Strip, ones
from lmfit_r.solver.rare_levels import AllCells
from lmfit_r.solver.triangle import invert_upper, solve_upper, triangular_factor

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
    # LAPACK can't skip a column, so each half is factored in turn, down to the suspects.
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
    """The cross-products of the columns scaled to length one, and their former lengths."""
    norms = np.sqrt(gram.diagonal())
    divisors = np.where(norms, norms, 1.0)
    return gram / divisors / divisors[:, None], norms


@dataclass
class _Factorisation:
    """A Cholesky factor of `[Z y]`, and what is needed to judge it."""

    factor: Array  # Of columns scaled to length one.
    norms: Array
    kept: Array  # The columns of Z that were not skipped.
    inverse: Array  # Of their part of the factor.

    @classmethod
    def of(cls, gram: Array) -> "_Factorisation":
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
        """Whether rounding leaves the standard errors and the coefficients good enough."""
        inflation = np.einsum("ij,ij->", self.inverse, self.inverse)
        residual = self.factor[-1, -1]
        if self.norms[-1] == 0:  # The response is constant.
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
    for other in strips:
        is_earlier_factor = not other.numbers and other.columns[-1] < strip.columns[0]
        if is_earlier_factor and other.cells and other.cells.same_as(strip.cells):
            return other
    return None


class _ShiftedProblem:
    """Roots of `[X y]` by way of shifted columns. X starts with an intercept."""

    def __init__(self, matrix: ModelMatrix, y: Array, weights: Array | None) -> None:
        self.matrix = matrix
        self.weights = weights
        with_response = matrix.with_column(y)
        strips = list(with_response.strips)
        self.anchors = [anchor_of(strip, strips) if strip.numbers else None for strip in strips]
        # A shift need only be near the mean, so a sample of the rows gives it.
        sample = slice(None, None, max(matrix.rows // _SAMPLE, 1))
        shares = np.ones(len(y[sample])) if weights is None else weights[sample]
        shares = shares / (shares.sum() or 1.0)
        self.shifts = [
            float(shares @ np.asarray(strip.product(sample))) if anchor else 0.0
            for strip, anchor in zip(strips, self.anchors)
        ]
        self.products = CrossProducts(with_response, weights, self.shifts)

    def root(self, factorisation: _Factorisation, unmixing: Array | None) -> Array:
        """Undo the scaling, the mixing and the shifts. Each keeps the factor triangular."""
        root = factorisation.factor * factorisation.norms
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
        mixtures = np.random.default_rng(0).uniform(1, 2, (2, len(suspects)))
        for mixture in mixtures[: len(suspects)]:
            vector = np.zeros(self.matrix.width)
            # A column whose squares vanished must be truly zero, not merely tiny.
            vector[suspects] = mixture / np.where(norms[suspects], norms[suspects], 1e-300)
            vector[kept] = -solve_upper(root[np.ix_(kept, kept)], root[kept, :-1] @ vector)
            remainder = self.matrix.times(vector)
            weighted = remainder if self.weights is None else remainder * self.weights
            if not np.sqrt(np.sum(remainder * weighted)) <= min(_SUSPECT, tol / 10):
                return False
        return True

    def accepts(self, factorisation: _Factorisation, root: Array, tol: float) -> bool:
        """Whether a root is accurate, and any column that it skipped is truly aliased."""
        if not factorisation.is_accurate(self.matrix.rows):
            return False
        complete = len(factorisation.kept) == self.matrix.width
        return complete or self.suspects_are_aliased(root, factorisation.kept, tol)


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


def _orthogonalised_root(
    first: _ShiftedProblem, gram: Array, rough: _Factorisation, y: Array, tol: float
) -> Array | None:
    """A second try, on orthogonalised columns, and on what a rough fit left of the response."""
    matrix, kept = first.matrix, rough.kept
    rough_root = first.root(rough, None)
    coefficients = np.zeros(matrix.width)
    coefficients[kept] = solve_upper(rough_root[np.ix_(kept, kept)], rough_root[kept, -1])
    second = _ShiftedProblem(matrix, y - matrix.times(coefficients), first.weights)

    if len(kept) < matrix.width and first.suspects_are_aliased(rough_root, kept, tol):
        mixed = kept
    else:
        mixed = np.flatnonzero(rough.norms[:-1])
    unmixing = _unmixing(gram, second.products.dense_columns, mixed)
    order = np.argsort(second.products.dense_columns)
    mixing = np.empty_like(unmixing)
    mixing[np.ix_(order, order)] = invert_upper(unmixing[np.ix_(order, order)])
    mixed_gram = second.products.compute(mixing)
    if not _in_range(mixed_gram):
        return None

    factorisation = _Factorisation.of(mixed_gram)
    root = second.root(factorisation, unmixing)
    # Mixing rounds each row once, which matters only near the limit of the rank rule.
    condition = (rough.norms / root.diagonal())[factorisation.kept].max()
    if _ROUNDOFF * condition * np.sqrt(matrix.rows) > _MOST_MIXING_ERROR:
        return None
    if not second.accepts(factorisation, root, tol):
        return None
    root[:, -1] += root[:, :-1] @ coefficients
    return root


def _root_with_intercept(
    matrix: ModelMatrix, y: Array, weights: Array | None, tol: float, recoded: bool = False
) -> Array | None:
    """Try the plain cross-products, then recoded factors or orthogonalised columns."""
    problem = _ShiftedProblem(matrix, y, weights)
    gram = problem.products.compute()
    response_underflowed = gram[-1, -1] == 0 and np.ptp(y) > 0
    if not _in_range(gram) or gram[0, 0] == 0 or response_underflowed:
        return None
    factorisation = _Factorisation.of(gram)
    root = problem.root(factorisation, None)
    if problem.accepts(factorisation, root, tol):
        return root
    if not recoded and factorisation.blames_a_factor(matrix):
        cells = AllCells.of(matrix, weights)
        if cells.matrix.width <= min(matrix.rows // 2, 2 * limits.COLUMNS):
            whole = _root_with_intercept(cells.matrix, y, weights, tol, recoded=True)
            return None if whole is None else cells.original_root(whole)
    return _orthogonalised_root(problem, gram, factorisation, y, tol)


@np.errstate(all="ignore")
def cholesky_root(matrix: ModelMatrix, y: Array, weights: Array | None, tol: float) -> Array | None:
    """The triangle of the weighted `[X y]`, or None where it would not be safe."""
    if matrix.leads_with_ones:
        return _root_with_intercept(matrix, y, weights, tol)
    root = _root_with_intercept(ones(matrix.rows).beside(matrix), y, weights, tol)
    return None if root is None else triangular_factor(root[:, 1:])
