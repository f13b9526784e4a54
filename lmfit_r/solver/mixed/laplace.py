"""Fitting a generalised linear mixed model by Laplace's approximation.

The criterion is the penalised deviance at the conditional modes, plus `log |V|` for the working
weights there. As in lme4, a first search is over `theta` alone, with `beta` found along with the
modes, and a second is over both.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.criterion import PenalisedFit
from lmfit_r.solver.mixed.modes import GeneralizedProblem, PenalisedStep, divide_by_weights
from lmfit_r.solver.mixed.newton import Minimum, minimise
from lmfit_r.solver.mixed.search import search_again, settle_at_zero
from lmfit_r.solver.mixed.small_samples import invert_information

_LME4_TOLERANCE = 1e-7  # `tolPwrss`, of `glmerControl`.
_DIFFERENCE = 1e-4


class LaplaceCriterion:
    """The criterion at one value of `theta` and, unless it is `joint`, of `beta`.

    Args:
        eta: The linear predictor at which the working weights are taken.
        origin: The step that led to `eta`, where that is short of the modes.
    """

    def __init__(
        self,
        problem: GeneralizedProblem,
        triangle: Array,
        coefficients: Array | None,
        eta: Array,
        origin: PenalisedStep | None = None,
    ) -> None:
        self.problem, self.triangle, self.eta, self.origin = problem, triangle, eta, origin
        self.joint = coefficients is None
        self.last = problem.step(eta, triangle, coefficients)
        self.value = self.last.penalised_deviance + self.last.fit.factorisation.log_determinant

    @cached_property
    def _through_weights(self) -> tuple[Array, Array]:
        """The derivatives of `log |V|`, by `Sigma` and `beta`, that come from the weights moving.

        The weights follow `eta`, which solves a penalised problem. One more solution of that
        problem (its adjoint) carries the derivative by `eta` back to all the parameters at once.
        """
        problem, structure = self.problem, self.problem.structure
        row_variances = self.last.fit.factorisation.row_variances(structure)
        by_eta = row_variances * problem.derivatives(self.eta)[1]
        if self.origin is None:
            weights = problem.observed_weights(self.eta, self.last.weights)
            scores = self.last.scores
        else:
            weights, scores = self.origin.weights, self.origin.scores
        working = divide_by_weights(by_eta, weights)
        adjoint = problem.penalised_fit(working, weights, self.triangle, self.joint)
        products = structure.sum_outer_products(adjoint.residual_scores[None], scores[None])
        remainder = by_eta - weights * structure.times(adjoint.effects)
        return (products + products.T) / 2, problem.fixed @ remainder

    @cached_property
    def covariance_gradient(self) -> Array:
        """The derivative of the criterion by `Sigma`."""
        fit = self.last.fit
        direct = fit.factorisation.log_determinant_gradient + fit.squares_gradient
        return direct + self._through_weights[0]

    @cached_property
    def coefficient_gradient(self) -> Array:
        """The derivative of the criterion by `beta`."""
        scores = self.problem.scores_and_weights(self.last.eta)[0]
        return self._through_weights[1] - 2 * self.problem.fixed @ scores

    @cached_property
    def gradient(self) -> Array:
        """The derivative by `theta` and then, unless it is `joint`, by `beta`."""
        by_triangle = 2 * self.covariance_gradient @ self.triangle
        by_theta = self.problem.structure.parameters_of(by_triangle)
        return by_theta if self.joint else np.concatenate([by_theta, self.coefficient_gradient])

    @cached_property
    def working_fit(self) -> PenalisedFit:
        """A linear mixed model with the working weights, for its products with `X`."""
        response = np.zeros(len(self.eta))
        return self.problem.penalised_fit(response, self.last.weights, self.triangle, True)

    @cached_property
    def curvature(self) -> Array:
        """The average information of the working linear model, which is near the Hessian."""
        from scipy.linalg import block_diag

        by_theta = self.problem.structure.theta_hessian(
            self.triangle, self.covariance_gradient, self.last.fit.squares_hessian / 2
        )
        if self.joint:
            return by_theta
        return block_diag(by_theta, 2 * self.working_fit.factorisation.data_products[:-1, :-1])


class ConvergedCriterion:
    """The criterion as a function. Each search for the modes starts from the best ones so far."""

    def __init__(self, problem: GeneralizedProblem, eta: Array, joint: bool = False) -> None:
        self.problem, self.eta, self.joint = problem, eta, joint
        self.least = np.inf

    def at(self, triangle: Array, coefficients: Array | None) -> LaplaceCriterion:
        """The criterion for a template of `Lambda` and the coefficients."""
        eta = self.problem.find_modes(self.eta, triangle, coefficients)
        point = LaplaceCriterion(self.problem, triangle, coefficients, eta)
        if point.value < self.least + 10:
            self.eta, self.least = eta, min(point.value, self.least)
        return point

    def __call__(self, parameters: Array) -> LaplaceCriterion:
        structure = self.problem.structure
        theta, coefficients = np.split(parameters, [structure.parameter_count])
        return self.at(structure.triangle(theta), None if self.joint else coefficients)


@dataclass(frozen=True, eq=False)
class TwoStepCriterion:
    """The criterion as lme4 finds it near the optimum of most small models.

    lme4 starts each search for the modes where its first stage ended, at `anchor`, and stops when
    the penalised deviance settles. `log |V|` is then that of the step before the last. If it stops
    after two steps, its standard errors differ from those of the converged criterion by up to a few
    percent. This is R's quirk, and R's numbers are what we promise.
    """

    problem: GeneralizedProblem
    anchor: Array

    def __call__(self, parameters: Array) -> LaplaceCriterion:
        structure = self.problem.structure
        theta, coefficients = np.split(parameters, [structure.parameter_count])
        triangle = structure.triangle(theta)
        first = self.problem.step(self.anchor, triangle, coefficients)
        return LaplaceCriterion(self.problem, triangle, coefficients, first.eta, first)

    def applies_at(self, parameters: Array) -> bool:
        """Whether lme4 would stop after two steps."""
        try:
            point = self(parameters)
        except np.linalg.LinAlgError:
            return False
        assert point.origin is not None
        change = point.origin.penalised_deviance - point.last.penalised_deviance
        return bool(abs(change) < _LME4_TOLERANCE * point.last.penalised_deviance)


@dataclass(frozen=True, eq=False)
class LaplaceSolution:
    """A fitted generalised mixed model. `theta` and `effects` are for the standardised columns.

    The search's parameters are `theta` and then coefficients, which `basis` turns into `beta`.
    """

    evaluate: Callable[[Array], LaplaceCriterion]
    parameters: Array
    point: LaplaceCriterion
    basis: Array
    converged: bool

    variance = 1.0

    @property
    def theta(self) -> Array:
        """The elements of `Lambda`."""
        return self.parameters[: self.point.problem.structure.parameter_count]

    @property
    def coefficients(self) -> Array:
        """The fixed effects."""
        return self.basis @ self.point.last.coefficients

    @property
    def effects(self) -> Array:
        """The conditional modes of the random effects."""
        return self.point.last.fit.effects

    @property
    def eta(self) -> Array:
        """The linear predictor at the modes."""
        return self.point.last.eta

    @property
    def penalised_fit(self) -> PenalisedFit:
        """The working linear model."""
        return self.point.working_fit

    @cached_property
    def coefficient_root(self) -> Array:
        """An `F` for which `F F'` is the covariance of the fixed effects in that model."""
        return self.basis @ self.penalised_fit.coefficient_root.T

    @np.errstate(all="ignore")
    def hessian_covariance(self) -> Array | None:
        """Their covariance by the criterion's Hessian, or None if it is not positive definite."""
        steps = _DIFFERENCE * np.eye(len(self.parameters))
        try:
            above = [self.evaluate(self.parameters + step).gradient for step in steps]
            below = [self.evaluate(self.parameters - step).gradient for step in steps]
            hessian = (np.array(above) - np.array(below)) / (2 * _DIFFERENCE)
            count = len(self.theta)
            information = (hessian + hessian.T) / 4
            cross = information[count:, :count]
            lost = cross @ invert_information(information[:count, :count]) @ cross.T
            factor = np.linalg.cholesky(information[count:, count:] - lost)
        except np.linalg.LinAlgError:
            return None
        root = np.linalg.solve(factor, self.basis.T)
        return root.T @ root


def _first_stage(problem: GeneralizedProblem, eta: Array) -> Minimum[LaplaceCriterion]:
    structure = problem.structure
    start = structure.parameters_of(np.eye(structure.width)) / 2
    return minimise(ConvergedCriterion(problem, eta, joint=True), start, exact_curvature=False)


@np.errstate(all="ignore")
def fit_laplace(
    problem: GeneralizedProblem,
    eta: Array,
    whitening: Array,
    given_theta: Array | None = None,
    given_coefficients: Array | None = None,
) -> LaplaceSolution:
    """Fit from the linear predictor of the model without random effects.

    `whitening` is that model's inverse triangle. In the columns that it makes, a unit of each
    coefficient is about a standard error, whatever the units of the data. Any given values are
    the start of a second search.
    """
    problem = replace(problem, fixed=whitening.T @ problem.fixed)
    first = _first_stage(problem, eta)
    anchor = first.point.last.eta

    # The random effects have widened the standard errors, so the columns are whitened again.
    root = first.point.last.fit.coefficient_root
    problem = replace(problem, fixed=root @ problem.fixed)
    coefficients = np.linalg.solve(root.T, first.point.last.coefficients)
    start = np.concatenate([first.parameters, coefficients])

    evaluate: Callable[[Array], LaplaceCriterion] = ConvergedCriterion(problem, anchor)
    best = minimise(evaluate, start, exact_curvature=False)
    if given_theta is not None or given_coefficients is not None:
        theta = first.parameters if given_theta is None else given_theta
        if given_coefficients is not None:
            coefficients = np.linalg.solve(whitening @ root.T, given_coefficients)
        given_start = np.concatenate([theta, coefficients])
        best = search_again(evaluate, best, given_start, exact_curvature=False)
    two_steps = TwoStepCriterion(problem, anchor)
    if two_steps.applies_at(best.parameters):
        as_lme4 = minimise(two_steps, best.parameters, exact_curvature=False)
        if two_steps.applies_at(as_lme4.parameters):
            evaluate, best = two_steps, as_lme4
    best = settle_at_zero(problem.structure, evaluate, best)
    return LaplaceSolution(
        evaluate, best.parameters, best.point, whitening @ root.T, best.converged
    )
