"""The conditional modes of a generalised mixed model, by penalised reweighted least squares."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.irls import Problem
from lmfit_r.solver.mixed.criterion import PenalisedFit
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.solver.mixed.reduction import reduce_rows

_MOST_STEPS = 100
_SETTLED = 1e-6  # After a step of Newton's this short, the error is about its square.
_DIFFERENCE = 1e-5
_CANONICAL_LINKS = {"binomial": "logit", "poisson": "log"}


@dataclass(frozen=True, eq=False)
class PenalisedStep:
    """Where one weighted, penalised least-squares fit led."""

    fit: PenalisedFit
    weights: Array
    coefficients: Array
    scores: Array  # The random effects are `Sigma` times these.
    eta: Array
    penalised_deviance: float


@dataclass(frozen=True, eq=False)
class GeneralizedProblem:
    """A generalised linear mixed model. `fixed` has the columns of `X` as rows.

    Where a method takes `coefficients`, None asks for them to be found along with the modes.
    """

    structure: RandomStructure
    fixed: Array
    response: Problem

    def deviance(self, eta: Array) -> float:
        """The deviance, which is NaN if the means lie outside the family's range."""
        family = self.response.family
        mu = family.functions.mean(eta)
        if not family.always_valid and not (
            family.functions.allows(eta) and family.distribution.allows(mu)
        ):
            return np.nan
        return self.response.deviance(mu)

    def scores_and_weights(self, eta: Array) -> tuple[Array, Array]:
        """Each row's derivative of the log-likelihood by `eta`, and its expected information."""
        response, family = self.response, self.response.family
        mu = family.functions.mean(eta)
        slope = family.functions.slope(eta, mu)
        common = response.weights * slope / family.distribution.variance(mu)
        return common * (response.y - mu), common * slope

    def derivatives(self, eta: Array) -> tuple[Array, Array]:
        """The derivatives of those two by `eta`. Differences serve for every link."""
        above = self.scores_and_weights(eta + _DIFFERENCE)
        below = self.scores_and_weights(eta - _DIFFERENCE)
        return (above[0] - below[0]) / (2 * _DIFFERENCE), (above[1] - below[1]) / (2 * _DIFFERENCE)

    def observed_weights(self, eta: Array, expected: Array) -> Array:
        """Each row's observed information, kept positive."""
        family = self.response.family
        if _CANONICAL_LINKS.get(family.distribution.name) == family.functions.name:
            return expected
        return np.maximum(-self.derivatives(eta)[0], 1e-4 * expected)

    def penalised_fit(
        self, response: Array, weights: Array, triangle: Array, with_fixed: bool
    ) -> PenalisedFit:
        """The linear mixed model of a working response."""
        columns = np.vstack([self.fixed, response]) if with_fixed else response[None].copy()
        return PenalisedFit(reduce_rows(self.structure, columns, weights), triangle)

    def step(
        self, eta: Array, triangle: Array, coefficients: Array | None, observed: bool = False
    ) -> PenalisedStep:
        """One step from `eta`: Fisher's scoring or, if `observed`, Newton's."""
        scores, weights = self.scores_and_weights(eta)
        if observed:
            weights = self.observed_weights(eta, weights)
        known = np.zeros(len(eta)) if self.response.offset is None else self.response.offset
        if coefficients is not None:
            known = known + coefficients @ self.fixed
        working = eta - known + divide_by_weights(scores, weights)
        fit = self.penalised_fit(working, weights, triangle, with_fixed=coefficients is None)
        if coefficients is None:
            coefficients = fit.coefficients
            known = known + coefficients @ self.fixed
        eta = known + self.structure.times(fit.effects)
        penalised_deviance = self.deviance(eta) + fit.effects @ fit.residual_scores
        return PenalisedStep(
            fit, weights, coefficients, fit.residual_scores, eta, penalised_deviance
        )

    def _halfway(self, start: PenalisedStep, end: PenalisedStep) -> PenalisedStep:
        scores, eta = (start.scores + end.scores) / 2, (start.eta + end.eta) / 2
        coefficients = (start.coefficients + end.coefficients) / 2
        penalty = scores @ self.structure.apply_template(end.fit.factorisation.covariance, scores)
        return PenalisedStep(
            end.fit, end.weights, coefficients, scores, eta, self.deviance(eta) + penalty
        )

    def _first_step(self, eta: Array, triangle: Array, coefficients: Array | None) -> PenalisedStep:
        """A step from a guess, shortened if it leads outside the family's range."""
        step = self.step(eta, triangle, coefficients, observed=True)
        if np.isfinite(step.penalised_deviance):
            return step
        no_effects = step.eta - self.structure.times(step.fit.effects)
        origin = PenalisedStep(
            step.fit, step.weights, step.coefficients, 0 * step.scores, no_effects, np.inf
        )
        for _ in range(20):
            step = self._halfway(origin, step)
            if np.isfinite(step.penalised_deviance):
                return step
        raise np.linalg.LinAlgError("the means lie outside the family's range")

    def find_modes(self, eta: Array, triangle: Array, coefficients: Array | None) -> Array:
        """The linear predictor that minimises the penalised deviance, from a guess at it."""
        present = self._first_step(eta, triangle, coefficients)
        for _ in range(_MOST_STEPS):
            if np.abs(present.eta - eta).max() < _SETTLED:
                break
            eta = present.eta
            step = self.step(eta, triangle, coefficients, observed=True)
            allowed = present.penalised_deviance * (1 + 1e-12) + 1e-12
            for _ in range(30):
                if step.penalised_deviance <= allowed:
                    break
                step = self._halfway(present, step)
            stalled = abs(step.penalised_deviance - present.penalised_deviance) < 1e-13 * allowed
            present = step
            if stalled:
                break
        return present.eta


def divide_by_weights(values: Array, weights: Array) -> Array:
    """`values / weights`, with zero for a row that has no weight."""
    return np.divide(values, weights, out=np.zeros_like(values), where=weights > 0)
