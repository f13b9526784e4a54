"""Many small least-squares problems at once, and IRLS on top of them.

As for one fit, each `[X y]` is reduced to a triangle. The stack's last axis runs over the problems,
so that each step is one array operation. A problem that is near the rank rule's threshold, or that
would lose digits, is marked as not safe, and its caller gives it to the single solver.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.exponential_families import Family
from lmfit_r.solver.irls import Problem
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.triangle import Solution, column_norms, solve_upper

WIDEST = 64  # With more columns, one fit is work enough to hide the cost of a call.
_MOST_ELEMENTS = 2**23
_GROUP_ELEMENTS = 2**17
_MARGIN = 4  # How far above the rank rule's threshold a column must be.
_LEAST_PIVOT = 1e-5  # Of cross-products, beside their largest: errors stay near 1e-11.
_MOST_SENSITIVE = 1e6  # Errors stay near 1e-10 of a standard error.


def _back_substituted(triangles: Array, right: Array) -> Array:
    """`triangle^-1 @ right` for each problem. `right` is one column each, or several."""
    solved = np.empty(right.shape)
    for row in reversed(range(len(right))):
        known = np.einsum("jb,j...b->...b", triangles[row, row + 1 :], solved[row + 1 :])
        solved[row] = (right[row] - known) / triangles[row, row]
    return solved


def _diagonals(triangles: Array) -> Array:
    """The size of each column's diagonal entry: what it adds to the columns before it."""
    return np.abs(triangles.diagonal().T)


def _lengths(triangles: Array) -> Array:
    """The length of each column of each problem."""
    return np.asarray(np.sqrt(np.einsum("ijb,ijb->jb", triangles, triangles)))


def _full_rank(triangles: Array, tol: float) -> Array:
    """Whether the rank rule surely keeps every column."""
    lengths = _lengths(triangles)
    clear = (_diagonals(triangles) > _MARGIN * tol * lengths) & (lengths > 1e-140)
    return np.asarray(clear.all(axis=0))


def _cholesky(products: Array) -> Array:
    """The triangles of `[X'X X'y]`. numpy's own would raise for all if one were singular."""
    roots = np.zeros(products.shape)
    for row in range(len(products)):
        above = np.einsum("ib,ijb->jb", roots[:row, row], roots[:row, row:])
        rest = products[row, row:] - above
        roots[row, row:] = rest / np.sqrt(rest[0])
    return roots


@dataclass(frozen=True, eq=False)
class GroupFits:
    """The fits of groups of rows. Each array has a row for each group."""

    coefficients: Array
    variances: Array  # The diagonal of the inverse of X'X.
    effects: Array
    rss: Array
    safe: Array


def _batches_of_groups(sizes: Array, width: int) -> Iterator[Array]:
    """Sets of groups of about one size, so that little of a stack is padding."""
    order = np.argsort(sizes, kind="stable")
    ordered = sizes[order]
    start = 0
    while start < len(order):
        tallest = max(ordered[start] * 5 // 4, width)
        most = max(_GROUP_ELEMENTS // (tallest * width), 1)
        stop = min(int(ordered.searchsorted(tallest, "right")), start + most)
        yield order[start:stop]
        start = stop


def _shifted_roots(
    columns: Array, order: Array, sizes: Array, intercept: bool
) -> tuple[Array, Array]:
    """Each group's triangle by Householder QR, and the shift that was taken from each column.

    Columns far from zero lose no digits once a typical value is taken off: here, the first row's.
    Only an intercept can absorb that shift.
    """
    width = len(columns)
    starts = sizes.cumsum() - sizes
    roots = np.empty((width, width, len(sizes)))
    shifts = np.zeros((width, len(sizes)))
    for groups in _batches_of_groups(sizes, width):
        # A group that is shorter than the tallest of its batch is padded with rows of zeros.
        places = np.arange(max(sizes[groups[-1]], width))
        is_real = places < sizes[groups, None]
        stack = columns.take(order[starts[groups, None] + places * is_real], axis=1)
        if intercept:
            shifts[1:, groups] = stack[1:, :, 0]
            stack[1:] -= stack[1:, :, :1].copy()
        stack *= is_real
        roots[..., groups] = np.transpose(np.linalg.qr(stack.transpose(1, 2, 0), "r"), (1, 2, 0))
    return roots, shifts


@np.errstate(all="ignore")
def solve_groups(
    columns: Array, order: Array, sizes: Array, intercept: bool, tol: float
) -> GroupFits:
    """Fit each group by least squares. `columns` is `[X y]'`; `order` lists the groups' rows."""
    width = len(columns)
    roots, shifts = _shifted_roots(columns, order, sizes, intercept)
    has_residuals = sizes >= width

    # Rounding errors are magnified both by collinear columns and by a nearly perfect fit.
    magnification = _lengths(roots) / _diagonals(roots)
    collinearity = magnification[:-1].max(axis=0, initial=1.0)
    closeness = np.where(has_residuals, magnification[-1], 1.0)

    roots[0] += roots[0, 0] * shifts
    triangles, effects = roots[:-1, :-1], roots[:-1, -1]
    identity = np.broadcast_to(np.eye(width - 1)[..., None], triangles.shape)
    inverses = _back_substituted(triangles, identity)
    return GroupFits(
        coefficients=_back_substituted(triangles, effects).T,
        variances=np.einsum("ijb,ijb->bi", inverses, inverses),
        effects=effects.T,
        rss=np.where(has_residuals, roots[-1, -1] ** 2, 0.0),
        safe=_full_rank(triangles, tol) & (collinearity * closeness < _MOST_SENSITIVE),
    )


def rank_is_settled(solution: Solution, tol: float, shrinkage: float = 1.0) -> bool:
    """Whether each column is far from the rank rule's threshold, on one side or the other.

    `shrinkage` is the least share of a column's remainder that a refit may leave.
    """
    root = solution.root[:, :-1]
    floors = tol * column_norms(root)
    kept_remainders = np.abs(solution.triangle.diagonal()) * shrinkage
    if solution.rank == 0 or not (kept_remainders > floors[solution.kept]).all():
        return False
    if solution.rank == len(floors):
        return True
    aliased_remainders = column_norms(root @ solution.null_space())
    return bool((100 * aliased_remainders <= np.delete(floors, solution.kept)).all())


class Reweighting:
    """One fit's columns under many sets of weights.

    In the basis that the fit made orthonormal, each problem's cross-products are near the identity,
    so that forming them loses no digits. Solutions are in that basis too.
    """

    def __init__(self, matrix: ModelMatrix, solution: Solution, tol: float) -> None:
        self.solution = solution
        self.tol = tol
        columns = matrix.dense()[:, solution.kept].T
        self.basis = np.ascontiguousarray(solve_upper(solution.triangle, columns, transposed=True))

    @staticmethod
    def suits(matrix: ModelMatrix, solution: Solution, tol: float) -> bool:
        """Whether a stack of these problems is worth solving at once, and can be."""
        small = matrix.width <= WIDEST and matrix.rows * matrix.width <= _MOST_ELEMENTS
        return small and rank_is_settled(solution, tol)

    @cached_property
    def _pairs(self) -> tuple[Array, Array, Array]:
        """The two columns of each pair, and their product in each row."""
        first, second = np.triu_indices(len(self.basis))
        return first, second, self.basis[first] * self.basis[second]

    def _products(self, weights: Array, weighted_y: Array) -> Array:
        """`[X'WX X'Wy]` for each row of `weights`. Only the upper triangle is sure to be filled."""
        width = len(self.basis)
        products = np.zeros((width, width + 1, len(weights)))
        products[:, -1] = self.basis @ weighted_y.T
        if self.basis.size * width <= _MOST_ELEMENTS // 4:
            first, second, pairs = self._pairs
            products[first, second] = pairs @ weights.T
        else:
            for problem, row_weights in enumerate(weights):
                products[:, :-1, problem] = (self.basis * row_weights) @ self.basis.T
        return products

    @np.errstate(all="ignore")
    def solve(self, weights: Array, y: Array, held: Array | None = None) -> tuple[Array, Array]:
        """A solution for each row of `weights`, and whether it is safe.

        Each row of `held` is a linear constraint on one solution: its multipliers, and then the sum
        that they must give. Profiling uses that to hold a coefficient at a value.
        """
        width = len(self.basis)
        products = self._products(weights, weights * y)
        if held is not None:
            products = np.concatenate([products, held.T[:-1, None]], axis=1)
        roots = _cholesky(products)
        triangles, effects = roots[:, :width], roots[:, width]
        if held is not None:
            # The nearest effects that meet the constraint lie along its normal.
            normal = roots[:, -1]
            excess = (normal * effects).sum(axis=0) - held[:, -1]
            effects -= normal * excess / (normal**2).sum(axis=0)
        pivots = _diagonals(triangles).min(axis=0) ** 2
        safe = pivots > _LEAST_PIVOT * products.diagonal().max(axis=1)
        safe &= _full_rank(np.matmul(self.solution.triangle.T, triangles), self.tol)
        return _back_substituted(triangles, effects).T, safe

    def coefficients(self, solutions: Array) -> Array:
        """Solutions as coefficients of the kept columns."""
        # Not by LAPACK: scipy's threads and numpy's fight for the cores when they are used in turn.
        return _back_substituted(self.solution.triangle[..., None], solutions.T).T


def _means_are_valid(family: Family, eta: Array, mu: Array) -> Array:
    """Whether each problem's means are in the family's range."""
    link, distribution = family.functions, family.distribution
    if family.always_valid or (link.allows(eta) and distribution.allows(mu)):
        return np.ones(len(eta), bool)
    return np.array([link.allows(x) and distribution.allows(means) for x, means in zip(eta, mu)])


def _away_from_the_ends(family: Family, mu: Array) -> Array:
    """Whether no mean is so near the end of its range that a single fit would warn of it."""
    low, high = family.quiet_range
    return np.asarray((mu.min(axis=1) >= low) & (mu.max(axis=1) <= high))


@np.errstate(all="ignore")
def irls_stack(
    problem: Problem,
    stack: Reweighting,
    counts: Array,
    eta: Array | None = None,
    held: Array | None = None,
) -> tuple[Array, Array]:
    """A solution for each row of `counts`, which says how often each row of data is used.

    Each starts where R would, or at `eta`, and stops by R's rule. One that needs a shorter step or
    a warning is not safe. `held` is as in `Reweighting.solve`.
    """
    family, y = problem.family, problem.y
    link, distribution = family.functions, family.distribution
    offset = 0.0 if problem.offset is None else problem.offset
    if eta is None:
        eta = problem.usual_start()
    mu = link.mean(eta)
    prior = counts * problem.weights
    deviances = np.einsum("...i,...i->...", prior, distribution.unit_deviance(y, mu))
    solutions = np.zeros((len(counts), len(stack.basis)))
    safe = np.zeros(len(counts), bool)
    active = np.arange(len(counts))  # The problems that are still iterating.
    for _ in range(problem.maxit):
        slope = link.slope(eta, mu)
        weights = prior * (slope * slope / distribution.variance(mu))
        working_response = (y - mu) / slope + (eta - offset)
        constraints = None if held is None else held[active]
        found, sound = stack.solve(weights, working_response, constraints)

        eta = found @ stack.basis + offset
        mu = link.mean(eta)
        before = deviances
        deviances = np.einsum("bi,bi->b", prior, distribution.unit_deviance(y, mu))
        sound &= np.isfinite(deviances) & _means_are_valid(family, eta, mu)

        done = sound & problem.has_converged(deviances, before)
        solutions[active[done]] = found[done]
        safe[active[done]] = _away_from_the_ends(family, mu[done])
        going = sound & ~done
        if not going.any():
            break
        if not going.all():
            active, prior, deviances = active[going], prior[going], deviances[going]
            eta, mu = eta[going], mu[going]
    return solutions, safe
