"""Iteratively reweighted least squares, with R's starting values and stopping rule."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, isnan
from typing import Any, Protocol

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.solver.exponential_families import Family
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.matrix import ModelMatrix, row_blocks
from lmfit_r.solver.triangle import Solution, solve


@dataclass(frozen=True, eq=False)
class Problem:
    """All of a generalised linear model but its matrix."""

    family: Family
    y: Array
    weights: Array
    sizes: Array  # The trials behind each binomial proportion.
    offset: Array | None
    epsilon: float
    maxit: int

    @cached_property
    def blocks(self) -> list[slice]:
        """Blocks of rows, so short that the dozen temporaries of a step stay in the cache."""
        return list(row_blocks(len(self.y), 16))

    @property
    def tol(self) -> float:
        """The tolerance of the rank rule."""
        return min(1e-7, self.epsilon / 1000)

    def deviance(self, mu: Array, rows: slice = slice(None)) -> float:
        """The deviance of some rows, given their means."""
        return float(self.weights[rows] @ self.family.distribution.unit_deviance(self.y[rows], mu))

    def has_converged(self, deviance: Any, before: Any) -> Any:
        """R's stopping rule, for one deviance or for an array of them."""
        return abs(deviance - before) / (0.1 + abs(deviance)) < self.epsilon

    def pearson_residuals(self, mu: Array) -> Array:
        """The residuals, each divided by the standard deviation that the family gives it."""
        return (self.y - mu) * np.sqrt(self.weights / self.family.distribution.variance(mu))

    def residuals(self, kind: str, eta: Array, mu: Array) -> Array:
        """The deviance, Pearson, working or response residuals."""
        if kind == "deviance":
            deviances = self.weights * self.family.distribution.unit_deviance(self.y, mu)
            return np.copysign(np.sqrt(np.maximum(deviances, 0)), self.y - mu)
        if kind == "pearson":
            return self.pearson_residuals(mu)
        if kind == "working":
            return (self.y - mu) / self.family.functions.slope(eta, mu)
        return self.y - mu

    def usual_start(self) -> Array:
        """The linear predictor from which the family starts."""
        return self.family.functions.link(self.family.distribution.start(self.y, self.sizes))


@dataclass(frozen=True, eq=False)
class IrlsResult:
    """Where the iterations ended. The solution is that of the last step."""

    solution: Solution
    coefficients: Array
    deviance: float
    iterations: int
    converged: bool
    boundary: bool  # Whether a step had to be shortened to keep the means valid.


@dataclass(frozen=True, eq=False)
class IrlsFit(IrlsResult):
    """A result with the values of its rows. The weights are those of the last step."""

    eta: Array
    mu: Array
    working_weights: Array


def _means(problem: Problem, eta: Array) -> tuple[Array, float]:
    """The means and their deviance, which is NaN if they lie outside the family's range."""
    family = problem.family
    mu = np.empty_like(eta)
    deviance = 0.0
    for rows in problem.blocks:
        predictors = eta[rows]
        means = mu[rows] = family.functions.mean(predictors)
        valid = family.always_valid or (
            family.functions.allows(predictors) and family.distribution.allows(means)
        )
        deviance += problem.deviance(means, rows) if valid else np.nan
    return mu, deviance


def _working_problem(problem: Problem, eta: Array, mu: Array) -> tuple[Array, Array]:
    """The working response and weights, whose least-squares fit is the next step."""
    link, distribution = problem.family.functions, problem.family.distribution
    response, weights = np.empty_like(eta), np.empty_like(eta)
    for rows in problem.blocks:
        predictors, means = eta[rows], mu[rows]
        slope = link.slope(predictors, means)
        np.add(predictors, (problem.y[rows] - means) / slope, out=response[rows])
        variance = distribution.variance(means)
        np.divide(problem.weights[rows] * slope * slope, variance, out=weights[rows])
    if problem.offset is not None:
        response -= problem.offset
    return response, weights


def predictor(problem: Problem, matrix: ModelMatrix, coefficients: Array) -> Array:
    """The linear predictor, with the offset."""
    eta = matrix.times(coefficients)
    return eta if problem.offset is None else eta + problem.offset


class IrlsRows(Protocol):
    """The rows that are iterated on, whether in memory or in partitions."""

    width: int

    def move(self, coefficients: Array) -> float:
        """Go to these coefficients, and give the deviance there."""

    def root(self) -> Array:
        """The triangle of the working problem at the present place."""


class RowsInMemory:
    """Rows in memory, at some linear predictor."""

    def __init__(self, problem: Problem, matrix: ModelMatrix) -> None:
        self.problem = problem
        self.matrix = matrix
        self.width = matrix.width

    def begin(self, eta: Array) -> float:
        """Go to a linear predictor, and give the deviance there: NaN if it is no valid place."""
        self.eta = eta
        self.mu, deviance = _means(self.problem, eta)
        return deviance if np.isfinite(eta).all() else np.nan

    def move(self, coefficients: Array) -> float:
        """Go to some coefficients, and give the deviance there."""
        self.eta = predictor(self.problem, self.matrix, coefficients)
        self.mu, deviance = _means(self.problem, self.eta)
        return deviance

    def working_problem(self) -> tuple[Array, Array]:
        """The working response and weights."""
        return _working_problem(self.problem, self.eta, self.mu)

    def root(self) -> Array:
        """The triangle of the working problem. Its weights are kept, since the fit reports them."""
        response, self.weights = self.working_problem()
        return root_of(self.matrix, response, self.weights, self.problem.tol)


@np.errstate(all="ignore")
def iterate(rows: IrlsRows, rule: Problem, deviance: float, start: Array | None) -> IrlsResult:
    """Iterate from where the rows stand, at `deviance`, by the stopping rule of a problem."""
    if isnan(deviance):
        raise ModelError("no valid starting values suit this link; give some with `start=`")
    previous = start
    boundary = converged = False
    for iteration in range(1, rule.maxit + 1):  # noqa: B007
        solution = solve(rows.root(), rule.tol)
        if not isfinite(solution.rss):
            raise ModelError("the iterations broke down: a variance is zero or undefined")
        coefficients = solution.coefficients
        before = deviance
        # A step that leaves the family's range is halved until it doesn't.
        for _ in range(rule.maxit + 1):
            deviance = rows.move(coefficients)
            if isfinite(deviance) or previous is None:
                break
            coefficients = (coefficients + previous) / 2
            boundary = True
        if not isfinite(deviance):
            raise ModelError("no valid coefficients were found; give starting values with `start=`")
        converged = rule.has_converged(deviance, before)
        if converged:
            break
        previous = coefficients
    steps = iteration if rows.width else 0  # R reports no iteration for a model with no columns.
    return IrlsResult(solution, coefficients, deviance, steps, converged, boundary)


@np.errstate(all="ignore")
def irls(
    problem: Problem, matrix: ModelMatrix, start: Array | None = None, eta: Array | None = None
) -> IrlsFit:
    """Fit from the family's usual start, or from these coefficients or this linear predictor."""
    if start is not None or not matrix.width:
        eta = predictor(problem, matrix, np.zeros(0) if start is None else start)
    elif eta is None:
        eta = problem.usual_start()
    rows = RowsInMemory(problem, matrix)
    result = iterate(rows, problem, rows.begin(eta), start)
    return IrlsFit(**vars(result), eta=rows.eta, mu=rows.mu, working_weights=rows.weights)
