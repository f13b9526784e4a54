"""Least squares on a root: a few rows with the same cross-products as the weighted `[X y]`."""

from dataclasses import dataclass
from functools import cached_property
from math import hypot, isfinite

import numpy as np
from scipy.linalg import blas, lapack

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import NA

_PANEL = 32
# Within these, rounding costs under three digits of sixteen, which is no more than it costs R.
_HARMLESS_COLLINEARITY = 100
_HARMLESS_MAGNIFICATION = 500
_BELOW_DIAGONAL = np.tri(64, k=-1, dtype=bool)


def triangular_factor(rows: Array) -> Array:
    """Householder QR's triangle, without pivoting. `rows` may be overwritten."""
    size = min(rows.shape)
    if not size:
        return rows[:0]
    if rows.size < 4096:  # The blocked routine is quicker only for more.
        packed = lapack.dgeqrf(rows, overwrite_a=True)[0][:size]
    else:
        packed = lapack.dgeqrt(min(_PANEL, size), rows, overwrite_a=True)[0][:size]
    width = rows.shape[1]
    if width <= len(_BELOW_DIAGONAL):  # `np.triu` would take longer than the QR.
        return np.where(_BELOW_DIAGONAL[:size, :width], 0.0, packed)
    return np.triu(packed)


def solve_upper(triangle: Array, right: Array, transposed: bool = False) -> Array:
    """`triangle^-1 @ right`, or the same with the triangle transposed."""
    if not right.size:
        return right.copy()
    if right.ndim == 2:
        # For several columns `dtrtrs` always starts threads, which wait milliseconds for numpy's.
        return blas.dtrsm(1.0, triangle, right, trans_a=int(transposed))
    return lapack.dtrtrs(triangle, right, trans=int(transposed))[0]


def invert_upper(triangle: Array) -> Array:
    """The inverse of an upper triangle."""
    return lapack.dtrtri(triangle)[0] if len(triangle) else triangle


@dataclass(eq=False)
class Solution:
    """A least-squares fit. `kept` lists the columns that are not aliased."""

    root: Array
    kept: Array
    triangle: Array  # R, of the kept columns.
    effects: Array  # Q'y, of the kept columns.
    estimates: Array  # Of the kept columns.
    rss: float
    collinearity: float  # The most that a kept column is longer than what the earlier ones leave.
    residuals: Array | None = None  # Where refinement found them more exactly than `y - X b`.

    @property
    def rank(self) -> int:
        """The number of columns that were estimated."""
        return len(self.kept)

    @property
    def is_sensitive(self) -> bool:
        """Whether the fit magnifies rounding errors enough to be worth refining.

        They grow with collinearity times the closeness of the fit, and where the residuals are
        large, with the square of collinearity. So that has a lower limit of its own.
        """
        if not self.rss > 0 or self.collinearity > _HARMLESS_COLLINEARITY:
            return True
        closeness = hypot(1, hypot(*self.effects.tolist()) / self.rss**0.5)
        return self.collinearity * closeness > _HARMLESS_MAGNIFICATION

    @cached_property
    def inverse(self) -> Array:
        """The inverse of the triangle."""
        return invert_upper(self.triangle)

    @cached_property
    def unscaled_covariance(self) -> Array:
        """The inverse of X'WX, for the kept columns."""
        return self.inverse @ self.inverse.T

    def padded(self, of_kept: Array, fill: float = NA) -> Array:
        """Rows for the kept columns, spread over all the columns."""
        width = self.root.shape[1] - 1
        if self.rank == width:
            return of_kept
        out = np.full((width, *of_kept.shape[1:]), fill)
        out[self.kept] = of_kept
        return out

    @property
    def coefficients(self) -> Array:
        """The estimates with 0 for an aliased column, ready to multiply X."""
        return self.padded(self.estimates, 0.0)

    def null_space(self) -> Array:
        """A vector for each aliased column, along which the fitted data say nothing."""
        width = self.root.shape[1] - 1
        aliased = np.setdiff1d(np.arange(width), self.kept)
        joint = triangular_factor(self.root[:, np.r_[self.kept, aliased]])
        combination = solve_upper(joint[: self.rank, : self.rank], joint[: self.rank, self.rank :])
        vectors = self.padded(-combination, 0.0)
        vectors[aliased, np.arange(len(aliased))] = 1.0
        return vectors


def _skip_aliased(root: Array, floors: Array) -> tuple[Array, Array]:
    """R's rank rule: take the columns in order, and pass over one whose remainder is too small."""
    root = root[root.any(axis=1)]
    # How far down each column reaches, so that a reflection need not touch the zeros below.
    depth = np.max((root != 0) * np.arange(1, len(root) + 1)[:, None], axis=0, initial=0)
    kept: list[int] = []
    for column, (floor, bottom) in enumerate(zip(floors, np.maximum.accumulate(depth))):
        rest = root[len(kept) : bottom, column:]
        if not len(rest):
            continue
        size = np.hypot.reduce(np.abs(rest[:, 0]))
        if size < floor or size == 0:
            continue
        if len(rest) > 1:
            # A Householder reflection makes the column's remainder a single entry.
            mirror = rest[:, 0] / size
            mirror[0] += np.copysign(1.0, mirror[0])
            rest -= np.outer(mirror / abs(mirror[0]), mirror @ rest)
            rest[1:, 0] = 0.0
        kept.append(column)
    return root, np.array(kept, dtype=np.intp)


def column_norms(rows: Array) -> Array:
    """Each column's length, without overflow or underflow."""
    if rows.size < 4096:
        return np.hypot.reduce(rows, axis=0, initial=0.0)
    lengths = np.sqrt(np.einsum("ij,ij->j", rows, rows))
    doubtful = ~((lengths > 1e-140) & (lengths < 1e140))
    lengths[doubtful] = np.hypot.reduce(rows[:, doubtful], axis=0, initial=0.0)
    return lengths


def _collinearity(triangle: Array) -> float:
    """The greatest ratio of a column's length to that of what the earlier columns leave of it."""
    ratios = [1.0]
    for length, remainder in zip(column_norms(triangle).tolist(), triangle.diagonal().tolist()):
        if remainder == 0 or not isfinite(length):
            return np.inf
        ratios.append(length / abs(remainder))
    return max(ratios)


def solve(root: Array, tol: float) -> Solution:
    """The fit of the last column of an upper-triangular root on the others."""
    width = root.shape[1] - 1
    triangle = root[:width, :width]
    collinearity = _collinearity(triangle)
    if len(root) >= width and collinearity * tol < 1:
        # No column is aliased, which is the usual case.
        reduced, kept = root, np.arange(width)
    else:
        reduced, kept = _skip_aliased(root, tol * column_norms(root[:, :width]))
        triangle = reduced[: len(kept), kept]
        collinearity = _collinearity(triangle)
    effects, rest = reduced[: len(kept), -1], reduced[len(kept) :, -1]
    estimates = solve_upper(triangle, effects)
    return Solution(root, kept, triangle, effects, estimates, float(rest.dot(rest)), collinearity)


def solve_columns(root: Array, columns: Array, tol: float) -> Solution:
    """The fit on some of the columns, in any order, with no pass over the data."""
    return solve(triangular_factor(root[:, np.append(columns, -1)]), tol)
