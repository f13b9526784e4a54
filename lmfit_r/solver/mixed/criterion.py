"""The REML criterion or the deviance of a linear mixed model, with its derivatives.

With `P` the usual projection of `V^-1` away from `X`, and `df` the rows (less the coefficients,
for REML), the criterion is

    log |V| + log |X' V^-1 X| + df log(2 pi variance) + y' P y / variance.

Maximum likelihood leaves out the second term. `beta` is always at its best value, and so is the
residual variance unless one is given. Derivatives are first found by the elements of `Sigma`,
in which `V` is linear, and are then carried over to `theta`.
"""

from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.block_matrices import invert_factor
from lmfit_r.solver.mixed.factorisation import Factorisation
from lmfit_r.solver.mixed.reduction import ReducedRows


class PenalisedFit:
    """The best `beta` and `b` for given variances. The last of the data's columns is `y`.

    Attributes:
        coefficient_root: An `F` for which `F' F` is the inverse of `X' V^-1 X`.
        squares: `y' P y`, the penalised residual sum of squares.
    """

    def __init__(self, rows: ReducedRows, triangle: Array) -> None:
        self.structure = rows.structure
        self.factorisation = Factorisation(rows, triangle)
        products = self.factorisation.data_products
        self.rank = len(products) - 1
        self.coefficient_root, self.fixed_log_determinant = np.zeros((0, 0)), 0.0
        if self.rank:
            self.coefficient_root, self.fixed_log_determinant = invert_factor(
                products[:-1, :-1], ()
            )
        explained = self.coefficient_root @ products[:-1, -1]
        self.coefficients = explained @ self.coefficient_root
        self.squares = float(products[-1, -1] - explained @ explained)

    @cached_property
    def residual_scores(self) -> Array:
        """`Z' P y`, from which the random effects are `Sigma` times it."""
        scores = self.factorisation.data_scores
        return scores[-1] - self.coefficients @ scores[:-1]

    @cached_property
    def effects(self) -> Array:
        """The conditional modes `b`, for the standardised columns."""
        return self.structure.apply_template(self.factorisation.covariance, self.residual_scores)

    @cached_property
    def fixed_scores(self) -> Array:
        """The `U` for which `Z' P Z = Z' V^-1 Z - U' U`."""
        return self.coefficient_root @ self.factorisation.data_scores[:-1]

    def apply_changes(self, vectors: Array) -> Array:
        """Each unit change in `Sigma` times each vector: (parameters, vectors, effects)."""
        structure = self.structure
        return np.array([structure.apply_template(x, vectors) for x in structure.unit_changes])

    @cached_property
    def changed_fixed_scores(self) -> tuple[Array, Array]:
        """`E_i U'` for each unit change, and the precision times those."""
        changed = self.apply_changes(self.fixed_scores)
        stacked = changed.reshape(-1, self.structure.size)
        return changed, self.factorisation.apply_precision(stacked).reshape(changed.shape)

    @cached_property
    def fixed_changes(self) -> Array:
        """`U E_i U'`. With `F` on both sides, it is the derivative of the covariance of `beta`."""
        return self.apply_changes(self.fixed_scores) @ self.fixed_scores.T

    @cached_property
    def projected_traces(self) -> Array:
        """`tr(M E_i M E_j)` for `M = Z' P Z`: twice REML's expected information."""
        count = self.structure.parameter_count
        changed, with_precision = (x.reshape(count, -1) for x in self.changed_fixed_scores)
        changes = self.fixed_changes.reshape(count, -1)
        traces = self.factorisation.precision_traces
        return traces - 2 * changed @ with_precision.T + changes @ changes.T

    @cached_property
    def squares_gradient(self) -> Array:
        """The derivative of `y' P y` by `Sigma`."""
        scores = self.residual_scores[None]
        return -self.structure.sum_outer_products(scores, scores)

    @cached_property
    def squares_hessian(self) -> Array:
        """The second derivatives of `y' P y` by the variances and covariances."""
        changed = self.apply_changes(self.residual_scores[None])[:, 0]
        along_fixed = changed @ self.fixed_scores.T
        with_precision = self.factorisation.apply_precision(changed)
        return 2 * (changed @ with_precision.T - along_fixed @ along_fixed.T)


class LinearCriterion(PenalisedFit):
    """The criterion at one value of `theta`."""

    # Past this many effects in the rest, exact traces cost more than the steps that they save.
    EXACT_TRACES = 200

    def __init__(
        self, rows: ReducedRows, triangle: Array, df: int, reml: bool, variance: float | None = None
    ) -> None:
        super().__init__(rows, triangle)
        self.df, self.reml = df, reml
        self.variance = self.squares / df if variance is None else variance
        log_determinant = self.factorisation.log_determinant
        if reml:
            log_determinant += self.fixed_log_determinant
        misfit = df * np.log(2 * np.pi * self.variance) + self.squares / np.float64(self.variance)
        self.value = float(log_determinant + misfit)

    @cached_property
    def determinant_gradient(self) -> Array:
        """The derivative of the log-determinants by `Sigma`."""
        gradient = self.factorisation.log_determinant_gradient
        if not self.reml:
            return gradient
        return gradient - self.structure.sum_outer_products(self.fixed_scores, self.fixed_scores)

    @cached_property
    def covariance_gradient(self) -> Array:
        """The derivative of the criterion by `Sigma`."""
        return self.determinant_gradient + self.squares_gradient / self.variance

    @cached_property
    def gradient(self) -> Array:
        """The derivative of the criterion by `theta`."""
        triangle = self.factorisation.triangle
        return 2 * self.structure.parameters_of(self.covariance_gradient @ triangle)

    def _theta_hessian(self, exact: bool) -> Array:
        """The Hessian by `theta`, with the residual variance held still."""
        observed = self.squares_hessian / self.variance
        if not exact:
            # The traces are the expectation of this ("average information": Gilmour et al., 1995).
            traces = observed / 2
        elif self.reml:
            traces = self.projected_traces
        else:
            traces = self.factorisation.precision_traces
        triangle = self.factorisation.triangle
        return self.structure.theta_hessian(triangle, self.covariance_gradient, observed - traces)

    @cached_property
    def _cross_derivative(self) -> Array:
        """The second derivative by `theta` and the logarithm of the residual variance."""
        by_triangle = 2 * self.squares_gradient @ self.factorisation.triangle
        return -self.structure.parameters_of(by_triangle) / self.variance

    @cached_property
    def curvature(self) -> Array:
        """The Hessian by `theta`, where the residual variance follows at its best value."""
        cross = self._cross_derivative
        exact = self.structure.rest_size <= self.EXACT_TRACES
        return self._theta_hessian(exact) - np.outer(cross, cross) / self.df

    def full_hessian(self) -> Array:
        """The Hessian by `theta` and, last, the logarithm of the residual variance."""
        count = self.structure.parameter_count
        hessian = np.empty((count + 1, count + 1))
        hessian[:-1, :-1] = self._theta_hessian(exact=True)
        hessian[-1, :-1] = hessian[:-1, -1] = self._cross_derivative
        hessian[-1, -1] = self.df
        return hessian
