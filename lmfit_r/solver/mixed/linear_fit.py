"""Fitting a linear mixed model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.solver.mixed.criterion import LinearCriterion, PenalisedFit
from lmfit_r.solver.mixed.newton import Minimum, minimise
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.solver.mixed.reduction import ReducedRows, reduce_rows
from lmfit_r.solver.mixed.search import moment_start, search_again, settle_at_zero
from lmfit_r.solver.triangle import Solution

# Past this ratio of a random effect's size to the residuals', no digit of the latter is left.
_LARGEST_THETA = 1e9


@dataclass(frozen=True, eq=False)
class LinearProblem:
    """A linear mixed model, reduced. Its columns are orthonormal, and `y` is a residual.

    Both come from the fit without random effects, and keep the cross-products accurate.
    """

    rows: ReducedRows
    least_squares: Solution
    count: int  # The rows with some weight.
    log_weights: float  # The sum of their logarithms.

    @classmethod
    def of(
        cls,
        structure: RandomStructure,
        fixed: Array,
        y: Array,
        weights: Array | None,
        least_squares: Solution,
    ) -> "LinearProblem":
        """Reduce a model. `fixed` has the columns that `least_squares` kept, as rows."""
        columns = np.empty((len(fixed) + 1, len(y)))
        np.matmul(least_squares.inverse.T, fixed, out=columns[:-1])
        np.subtract(y, least_squares.estimates @ fixed, out=columns[-1])
        rows = reduce_rows(structure, columns, weights)
        if weights is None:
            return cls(rows, least_squares, len(y), 0.0)
        positive = weights[weights > 0]
        return cls(rows, least_squares, len(positive), float(np.log(positive).sum()))

    def criterion(self, theta: Array, reml: bool) -> LinearCriterion:
        """The criterion, but for a constant."""
        df = self.count - self.least_squares.rank if reml else self.count
        return LinearCriterion(self.rows, self.rows.structure.triangle(theta), df, reml)

    def constant(self, reml: bool) -> float:
        """What the weights and the change of columns have taken out of the criterion."""
        if not reml:
            return -self.log_weights
        lengths = np.abs(self.least_squares.triangle.diagonal())
        return float(2 * np.log(lengths).sum() - self.log_weights)


@dataclass(frozen=True, eq=False)
class LinearSolution:
    """A fitted linear mixed model. `theta` and `effects` are for the standardised columns."""

    problem: LinearProblem
    theta: Array
    point: LinearCriterion
    converged: bool

    @property
    def criterion(self) -> float:
        """The REML criterion, or the deviance."""
        return self.point.value + self.problem.constant(self.point.reml)

    @property
    def variance(self) -> float:
        """The residual variance."""
        return self.point.variance

    @cached_property
    def coefficients(self) -> Array:
        """The fixed effects."""
        least_squares = self.problem.least_squares
        return least_squares.estimates + least_squares.inverse @ self.point.coefficients

    @cached_property
    def coefficient_root(self) -> Array:
        """An `F` for which `variance * F F'` is the covariance of the fixed effects."""
        return self.problem.least_squares.inverse @ self.point.coefficient_root.T

    @property
    def effects(self) -> Array:
        """The conditional modes of the random effects."""
        return self.point.effects

    @property
    def penalised_fit(self) -> PenalisedFit:
        """The factorisation and the products at the optimum."""
        return self.point


# With few levels the criterion may have a second minimum, so the search is repeated.
_FEW_LEVELS_PER_PARAMETER = 5
_OTHER_STARTS = (0.1, 1.0, 10.0)


def _search(problem: LinearProblem, reml: bool, start: Array | None) -> Minimum[LinearCriterion]:
    structure = problem.rows.structure
    exact = structure.rest_size <= LinearCriterion.EXACT_TRACES

    def evaluate(theta: Array) -> LinearCriterion:
        return problem.criterion(theta, reml)

    identity = structure.parameters_of(np.eye(structure.width))
    first = evaluate(identity)
    observed = -first.squares_gradient / first.variance
    best = minimise(evaluate, moment_start(structure, first.determinant_gradient, observed), exact)

    fewest_levels = min(factor.levels for factor in structure.factors)
    doubtful = fewest_levels < _FEW_LEVELS_PER_PARAMETER * structure.parameter_count
    if doubtful and exact:
        for size in _OTHER_STARTS:
            best = search_again(evaluate, best, size * identity, exact)
    if start is not None:
        best = search_again(evaluate, best, start, exact)
    return settle_at_zero(structure, evaluate, best)


@np.errstate(all="ignore")
def fit_linear(problem: LinearProblem, reml: bool, start: Array | None = None) -> LinearSolution:
    """Estimate the variances by REML or maximum likelihood. `start` is a `theta` to try too."""
    least_squares = problem.least_squares
    explained = least_squares.effects @ least_squares.effects
    if not least_squares.rss > 1e-26 * explained:
        raise ModelError("the fixed effects fit the response exactly, so no variance is left")
    best = _search(problem, reml, start)
    if np.abs(best.parameters).max() > _LARGEST_THETA:
        raise ModelError(
            "the random effects fit the response exactly, so there is no residual variance. "
            "If the response is the same throughout each group, fit one row for each with `lm`"
        )
    return LinearSolution(problem, best.parameters, best.point, best.converged)
