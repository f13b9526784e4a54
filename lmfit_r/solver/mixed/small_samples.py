"""Degrees of freedom for the fixed effects, by Satterthwaite's method and Kenward and Roger's.

Both ask how uncertain the covariance of the estimates is. They work with the estimates whitened,
so that this covariance is the identity, and need only its derivatives by the variance parameters
and the covariance of those parameters.
"""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.linear_fit import LinearSolution


def invert_information(information: Array) -> Array:
    """The inverse, leaving out the directions of which the data say nothing."""
    scale = np.sqrt(np.abs(information.diagonal()))
    scale[scale < 1e-8 * scale.max()] = np.inf
    sizes, directions = np.linalg.eigh(information / scale / scale[:, None])
    kept = sizes > 1e-9
    directions = directions[:, kept] / scale[:, None]
    return directions / sizes[kept] @ directions.T


@dataclass(frozen=True, eq=False)
class CovarianceUncertainty:
    """How uncertain the covariance `root @ root.T` of some estimates is."""

    root: Array
    derivatives: Array  # Of the whitened covariance: (parameters, estimates, estimates).
    parameter_covariance: Array

    @np.errstate(all="ignore")
    def df_of(self, rows: Array) -> Array:
        """The degrees of freedom of each row's combination. The two methods share this formula."""
        whitened = rows @ self.root
        variances = np.einsum("rp,rp->r", whitened, whitened)
        slopes = np.einsum("irp,rp->ri", whitened @ self.derivatives, whitened)
        return 2 * variances**2 / np.einsum("ri,ri->r", slopes @ self.parameter_covariance, slopes)


@dataclass(frozen=True, eq=False)
class Satterthwaite(CovarianceUncertainty):
    """Satterthwaite's method, from the observed information."""

    def joint_test(self, rows: Array) -> tuple[float, float]:
        """The denominator's degrees of freedom for several combinations, and the F's multiplier.

        The hypothesis is turned into independent t tests, and an F is matched to the mean of
        their sum of squares (Fai and Cornelius, 1996).
        """
        directions = np.linalg.svd(rows @ self.root, full_matrices=False)[0]
        df = self.df_of(directions.T @ rows)
        if np.ptp(df) < 1e-8:
            return float(df.mean()), 1.0
        if df.min() <= 2:
            return 2.0, 1.0  # The mean is infinite, and lmerTest takes the limit.
        mean = (df / (df - 2)).sum()
        return float(2 * mean / (mean - len(df))), 1.0


@dataclass(frozen=True, eq=False)
class KenwardRoger(CovarianceUncertainty):
    """Kenward and Roger's (1997) method, from the expected information."""

    adjusted_covariance: Array

    @np.errstate(all="ignore")
    def joint_test(self, rows: Array) -> tuple[float, float]:
        """The denominator's degrees of freedom for several combinations, and the F's multiplier.

        The names are those of section 4 of the paper.
        """
        count = len(rows)
        if count == 1:
            return float(self.df_of(rows)[0]), 1.0
        basis = np.linalg.qr((rows @ self.root).T)[0]
        changes = basis.T @ self.derivatives @ basis
        traces = np.einsum("iaa->i", changes)
        a1 = traces @ self.parameter_covariance @ traces
        a2 = np.sum(self.parameter_covariance * np.einsum("iab,jab->ij", changes, changes))
        if abs(a1 - count * a2) < 1e-9 * a1:
            # The test is exact, as in a balanced design. The formulas below give this too, but
            # divide zero by zero at two degrees of freedom.
            return float(2 * count / a2), 1.0

        b = (a1 + 6 * a2) / (2 * count)
        g = ((count + 1) * a1 - (count + 4) * a2) / ((count + 2) * a2)
        c1, c2, c3 = np.array([g, count - g, count + 2 - g]) / (3 * count + 2 * (1 - g))
        mean = 1 / (1 - a2 / count)
        variance = 2 / count * (1 + c1 * b) / ((1 - c2 * b) ** 2 * (1 - c3 * b))
        rho = variance / (2 * mean**2)
        df = 4 + (count + 2) / (count * rho - 1)
        return float(df), float(df / (mean * (df - 2)))


def _root(solution: LinearSolution) -> Array:
    return solution.coefficient_root * np.sqrt(solution.variance)


def _with_scale(derivatives: Array) -> Array:
    """The derivatives, and last that by the logarithm of a factor on the whole of `V`."""
    return np.concatenate([derivatives, np.eye(derivatives.shape[1])[None]])


def satterthwaite(solution: LinearSolution) -> Satterthwaite:
    """Prepare Satterthwaite's method. A variance at zero counts as known."""
    point = solution.point
    jacobian = point.structure.theta_jacobian(point.factorisation.triangle)
    derivatives = np.einsum("ij,iab->jab", jacobian, point.fixed_changes)
    covariance = invert_information(point.full_hessian() / 2)
    return Satterthwaite(_root(solution), _with_scale(derivatives), covariance)


def kenward_roger(solution: LinearSolution, by_ml: LinearSolution | None = None) -> KenwardRoger:
    """Prepare Kenward and Roger's method, from a fit by REML.

    Its results are the same for any parameters in which `V` is linear, so the residual variance
    is replaced by a factor on the whole of `V`, whose terms are the simplest.

    For a model that was fitted `by_ml`, emmeans takes the unadjusted covariance from that fit.
    """
    point = solution.point
    count = point.structure.parameter_count
    information = np.empty((count + 1, count + 1))
    information[:-1, :-1] = point.projected_traces
    with_scale = np.einsum("iab,ab->i", point.structure.unit_changes, point.determinant_gradient)
    information[-1, :-1] = information[:-1, -1] = with_scale
    information[-1, -1] = point.df
    covariance = invert_information(information / 2)

    # The inflation is the sum of `W_ij (Q_ij - P_i Phi P_j)`, to which the factor adds nothing.
    changed, with_precision = point.changed_fixed_scores
    weights = covariance[:-1, :-1]
    inflation = np.zeros((point.rank, point.rank))
    for number in range(count):
        inflation += changed[number] @ np.tensordot(weights[number], with_precision, 1).T
        weighted_changes = np.tensordot(weights[number], point.fixed_changes, 1)
        inflation -= point.fixed_changes[number] @ weighted_changes
    root = _root(solution)
    adjusted = root @ (np.eye(point.rank) + inflation + inflation.T) @ root.T
    derivatives = _with_scale(point.fixed_changes)
    if by_ml is not None:
        change = np.linalg.solve(root, _root(by_ml))
        root, derivatives = _root(by_ml), change.T @ derivatives @ change
    return KenwardRoger(root, derivatives, covariance, adjusted)
