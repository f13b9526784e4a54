"""The generalised linear model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import DataError, LmfitError, listed, warn
from lmfit_r.base.numbers import NA
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.request import Request
from lmfit_r.inference.model import Model, numeric_response, response_of
from lmfit_r.solve.families import EPSILON, Family
from lmfit_r.solve.irls import Iterated, Problem, irls
from lmfit_r.solve.least_squares import root_of
from lmfit_r.solve.matrix import ones
from lmfit_r.solve.triangle import solve
from lmfit_r.values.vectors import Factor, Matrix, Value, as_factor, drop_unused


@dataclass(frozen=True, eq=False)
class GeneralizedModel(Model):
    """A fit by iteratively reweighted least squares."""

    problem: Problem
    result: Iterated

    usual_residuals: ClassVar[str] = "deviance"

    @property
    def family(self) -> Family:
        """The family and link."""
        return self.problem.family

    @property
    def fitted(self) -> Array:
        return self.result.mu

    @property
    def linear_predictor(self) -> Array:
        return self.result.eta

    @property
    def deviance(self) -> float:
        return self.result.deviance

    @property
    def fixed_dispersion(self) -> bool:
        return self.family.fixed_dispersion

    @cached_property
    def dispersion(self) -> float:
        if self.fixed_dispersion:
            return 1.0
        total = float(self.result.working_weights @ self.residuals("working") ** 2)
        return total / self.df_residual if self.df_residual else np.nan

    @cached_property
    def log_likelihood(self) -> tuple[float, int]:
        parameters = self.rank + (not self.fixed_dispersion)
        if self.family.kind != self.family.family:
            return NA, parameters
        arguments = self.y, self.fitted, self.problem.weights, self.problem.sizes, self.deviance
        with np.errstate(all="ignore"):
            return float(self.family.distribution.log_likelihood(*arguments)), parameters

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        value, parameters = self.log_likelihood
        return 2 * parameters - 2 * value

    @property
    def df_null(self) -> int:
        """The residual degrees of freedom of the null model."""
        return self.nobs - self.design.terms.intercept

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        problem, count = self.problem, len(self.y)
        with np.errstate(all="ignore"):
            if not self.design.terms.intercept:
                eta = np.zeros(count) if self.offset is None else self.offset
                return problem.deviance(self.family.functions.mean(eta))
            if self.offset is None:
                mean = problem.weights @ self.y / problem.weights.sum()
                return problem.deviance(np.full(count, mean)) if np.ptp(self.y) else 0.0
        return irls(problem, ones(count), eta=self.linear_predictor).deviance

    def residuals(self, kind: str) -> Array:
        raw, weights = self.y - self.fitted, self.problem.weights
        if kind == "working":
            return raw / self.family.functions.slope(self.linear_predictor, self.fitted)
        if kind == "pearson":
            return raw * np.sqrt(weights / self.family.distribution.variance(self.fitted))
        if kind == "deviance":
            each = weights * self.family.distribution.unit_deviance(self.y, self.fitted)
            return np.copysign(np.sqrt(np.maximum(each, 0)), raw) * (self.df_residual > 0)
        return raw

    def subfit(self, columns: Array) -> Iterated:
        """The fit on some of the columns."""
        # As in R, it starts from the prior weights even where the fit itself had trials.
        problem = replace(self.problem, sizes=self.problem.weights)
        return irls(problem, self.matrix.select(np.sort(columns)))

    def submodel(self, columns: Array) -> tuple[float, int]:
        result = self.subfit(columns)
        return result.deviance, result.solution.rank

    def score(self, smaller: Iterated, columns: Array | None = None) -> float:
        """Rao's statistic for going from a smaller fit to some of the columns, or to all."""
        slope = self.family.functions.slope(smaller.eta, smaller.mu)
        matrix = self.matrix if columns is None else self.matrix.select(np.sort(columns))
        root = root_of(matrix, (self.y - smaller.mu) / slope, smaller.working_weights, self.tol)
        effects = solve(root, self.tol).effects[int(self.design.terms.intercept) :]
        return float(effects @ effects)

    def refit(self, request: Request, frame: Frame, design: Design) -> "GeneralizedModel":
        problem = self.problem
        return fit_generalized(request, frame, design, self.family, problem.epsilon, problem.maxit)


def response_levels(value: Factor) -> Factor:
    """A categorical response, whose first level is failure."""
    return as_factor(drop_unused(value))


def _binomial_response(label: str, value: Value, frame: Frame) -> tuple[Array, Array]:
    """The proportions of successes, and the trials behind each."""
    single = np.ones(frame.count)
    if isinstance(value, Factor):
        coded = response_levels(value)
        if len(coded.levels) > 2:
            others = listed(map(repr, coded.levels[1:]))
            warn(f"`{label}` has over two levels: {coded.levels[0]!r} fails, {others} succeed")
        return (coded.codes > 0).astype(float), single
    if not isinstance(value, Matrix) or value.values.shape[1] != 2:
        return numeric_response(label, value), single
    negative = any_in_row(value.values < 0)
    if negative.any():
        raise DataError(f"`{label}` has a negative count in {frame.rows.name(negative)}")
    trials = value.values.sum(axis=1)
    return value.values[:, 0] / np.where(trials, trials, 1.0), trials


def _response(request: Request, frame: Frame, family: Family) -> tuple[Array, Array, Array]:
    """The response, the prior weights and the binomial trials."""
    label, value = response_of(request, frame)
    if family.kind == "binomial":
        y, trials = _binomial_response(label, value, frame)
    else:
        y, trials = numeric_response(label, value), np.ones(frame.count)
    weights = trials if frame.weights is None else trials * frame.weights
    if family.kind == "binomial" and not weights.all():
        y = np.where(weights, y, 0.0)
    outside = ~family.distribution.support(y)
    if outside.any():
        raise DataError(
            f"for the {family.family} family, `{label}` must {family.distribution.support_words}; "
            f"see {frame.rows.name(outside)}"
        )
    counts = y * weights if family.kind == "binomial" else y
    if family.fixed_dispersion and np.abs(counts - np.rint(counts)).max() > 1e-3:
        warn(f"non-integer counts in a {family.family} glm; `quasi{family.family}` allows them")
    return y, weights, trials if isinstance(value, Matrix) else weights


def _warn_of_trouble(family: Family, result: Iterated) -> None:
    if not result.converged:
        warn("glm.fit: algorithm did not converge; raise `maxit`, or look for separation")
    if result.boundary:
        warn("glm.fit: algorithm stopped at boundary value")
    edge = 10 * EPSILON
    if family.family == "binomial" and (result.mu.min() < edge or result.mu.max() > 1 - edge):
        warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if family.family == "poisson" and result.mu.min() < edge:
        warn("glm.fit: fitted rates numerically 0 occurred")


def fit_generalized(
    request: Request,
    frame: Frame,
    design: Design,
    family: Family,
    epsilon: float,
    maxit: int,
    start: Array | None = None,
) -> GeneralizedModel:
    """Fit by maximum likelihood or quasi-likelihood."""
    y, weights, sizes = _response(request, frame, family)
    offset = total_offset(frame.values, design.terms)
    matrix = design.matrix(frame.values, frame.count)
    if start is not None and start.shape != (matrix.width,):
        raise LmfitError(f"`start` needs {matrix.width} values, for {listed(design.names)}")
    problem = Problem(family, y, weights, sizes, offset, epsilon, maxit)
    result = irls(problem, matrix, start)
    _warn_of_trouble(family, result)
    solution = replace(result.solution, estimates=result.coefficients[result.solution.kept])
    common = request, frame, design, matrix, solution, y, offset, weights, result.working_weights
    return GeneralizedModel(*common, problem.tol, problem, result)
