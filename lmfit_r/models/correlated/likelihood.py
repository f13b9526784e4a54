"""The likelihood of a linear model with structured errors, and the search for its maximum.

The coefficients and sigma have closed forms, so the search is only over the structures'
parameters: the correlation's first, unless it is fixed, and then the variance function's.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log, pi

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.models.correlated.correlations import Correlation
from lmfit_r.models.correlated.variance_functions import VarianceFunction
from lmfit_r.solver.mixed.newton import minimise
from lmfit_r.solver.triangle import invert_upper, solve_upper, triangular_factor

_DIFFERENCE_STEP = 1e-5
_CURVATURE_REACH = 0.3  # How far from where it was found a Hessian still guides the search.
_FLAT = 1e-4  # A curvature under this leaves a parameter's standard error above 100.
_MOST_REFITS = 200
_SETTLED = 1e-7  # The relative change at which fitted values have stopped moving.


@dataclass(frozen=True, eq=False)
class GlsLikelihood:
    """The data and the structures, with the rows in the correlation's order."""

    variables: Array  # A row for each column of the model, and then one for the response.
    correlation: Correlation | None
    variance: VarianceFunction | None
    restricted: bool

    @property
    def df(self) -> int:
        """What the residual sum of squares is divided by to estimate the variance."""
        columns, rows = len(self.variables) - 1, self.variables.shape[1]
        return rows - columns if self.restricted else rows

    @property
    def estimates_correlation(self) -> bool:
        """Whether the first parameter is the correlation's."""
        return self.correlation is not None and not self.correlation.structure.fixed

    def split(self, parameters: Array) -> tuple[float, Array]:
        """The correlation's parameter, even if it is fixed, and the variance function's."""
        if self.estimates_correlation:
            return parameters[0], parameters[1:]
        if self.correlation is None:
            return 0.0, parameters
        return self.correlation.parameter_of(self.correlation.structure.value), parameters

    def start(self, residuals: Array) -> Array:
        """Parameters from which to start, given the residuals of ordinary least squares."""
        parameters = np.empty(0)
        if self.variance is not None:
            parameters = self.variance.start(residuals)
            residuals = residuals * np.exp(-self.variance.log_std_devs(parameters))
        if self.correlation is not None and self.estimates_correlation:
            value = self.correlation.structure.value or self.correlation.rough_estimate(residuals)
            parameters = np.append(self.correlation.parameter_of(value), parameters)
        return parameters


class ProfiledFit:
    """The best fit at some parameters. Its `value` is minus twice the log-likelihood."""

    def __init__(self, likelihood: GlsLikelihood, parameters: Array) -> None:
        self.likelihood = likelihood
        self.parameters = parameters
        self.correlation_parameter, self.variance_parameters = likelihood.split(parameters)

        self._scaled = likelihood.variables
        self._log_unit = 0.0
        if likelihood.variance is not None:
            # Sigma takes up any common factor. Without one the standard deviations can't overflow,
            # and add nothing to the log-determinant.
            log_std_devs = likelihood.variance.log_std_devs(self.variance_parameters)
            self._log_unit = log_std_devs.mean()
            self._scaled = self._scaled * np.exp(self._log_unit - log_std_devs)
        if likelihood.correlation is None:
            whitened, log_determinant = self._scaled.copy(), 0.0
        else:
            whitened, log_determinant = likelihood.correlation.whiten(
                self._scaled, self.correlation_parameter
            )

        self.triangle = triangular_factor(whitened.T)
        log_diagonal = np.log(np.abs(self.triangle.diagonal()))
        # The log of the standard deviation of a typical row.
        self.log_scale = log_diagonal[-1] - log(likelihood.df) / 2
        self.value = likelihood.df * (log(2 * pi) + 1 + 2 * self.log_scale) + log_determinant
        if likelihood.restricted:
            self.value += 2 * log_diagonal[:-1].sum()

    @property
    def log_sigma(self) -> float:
        """The log of the standard deviation of a row whose relative one is 1."""
        return self.log_scale - self._log_unit

    @cached_property
    def coefficients(self) -> Array:
        """The generalised least-squares estimates."""
        return solve_upper(self.triangle[:-1, :-1], self.triangle[:-1, -1])

    @property
    def covariance_factor(self) -> Array:
        """A matrix F for which F F' is the covariance of the coefficients."""
        return invert_upper(self.triangle[:-1, :-1]) * np.exp(self.log_scale)

    @property
    def fitted(self) -> Array:
        """The fitted values, in the correlation's order."""
        return self.coefficients @ self.likelihood.variables[:-1]

    @cached_property
    def gradient(self) -> Array:
        """The slopes of `value` in the parameters.

        They are those of `log|V| + sum(u' V^-1 u)` with the vectors `u` held fixed. These are the
        residuals over sigma and, for REML, a basis of the model that whitens to an orthonormal one.
        """
        likelihood = self.likelihood
        mixtures = invert_upper(self.triangle).T.copy()
        mixtures[-1] *= np.sqrt(likelihood.df)
        vectors = (mixtures if likelihood.restricted else mixtures[-1:]) @ self._scaled
        solved = vectors
        slopes = []
        if likelihood.correlation is not None:
            solved, slope = likelihood.correlation.derivatives(vectors, self.correlation_parameter)
            if likelihood.estimates_correlation:
                slopes.append(slope)
        if likelihood.variance is not None:
            by_log_std_dev = 2 - 2 * np.einsum("ij,ij->j", vectors, solved)
            slopes.extend(likelihood.variance.gradient(by_log_std_dev))
        return np.array(slopes)


class _Search:
    """Newton's method, with a Hessian from differences that is kept while it stays close."""

    def __init__(self) -> None:
        self.hessian = np.empty((0, 0))
        self._found_at: Array | None = None

    def hessian_near(self, profile: ProfiledFit) -> Array:
        """The Hessian at a profile's parameters, or at some nearby."""
        here = profile.parameters
        if self._found_at is None or np.abs(here - self._found_at).max() > _CURVATURE_REACH:
            steps = _DIFFERENCE_STEP * np.eye(len(here))
            gradients = np.array(
                [ProfiledFit(profile.likelihood, here + x).gradient for x in steps]
            )
            slopes = (gradients - profile.gradient) / _DIFFERENCE_STEP
            self.hessian = np.nan_to_num((slopes + slopes.T) / 2)
            self._found_at = here
        return self.hessian

    def run(self, likelihood: GlsLikelihood, start: Array) -> tuple[ProfiledFit, bool]:
        """The best fit, and whether the search converged."""
        if not len(start):
            return ProfiledFit(likelihood, start), True

        def evaluate(parameters: Array) -> _SearchPoint:
            return _SearchPoint(ProfiledFit(likelihood, parameters), self)

        minimum = minimise(evaluate, start, exact_curvature=False)
        return minimum.point.profile, minimum.converged


@dataclass(frozen=True, eq=False)
class _SearchPoint:
    """A profile as Newton's method reads it."""

    profile: ProfiledFit
    search: _Search

    @property
    def value(self) -> float:
        return self.profile.value

    @property
    def gradient(self) -> Array:
        return self.profile.gradient

    @property
    def curvature(self) -> Array:
        return self.search.hessian_near(self.profile)


@dataclass(frozen=True, eq=False)
class GlsMaximum:
    """Where the search ended."""

    profile: ProfiledFit
    converged: bool
    is_flat: bool  # Whether some parameter is at its bound, or makes no difference.


def _refit_until_settled(
    search: _Search, likelihood: GlsLikelihood, fitted: Array, parameters: Array
) -> tuple[ProfiledFit, bool]:
    """The fit whose variances are a power of its own fitted values.

    As in nlme, the fitted values count as known during each search, and are then renewed.
    """
    assert likelihood.variance is not None
    share, last_change = 1.0, np.inf
    for _ in range(_MOST_REFITS):
        renewed = replace(likelihood, variance=likelihood.variance.with_fitted_values(fitted))
        profile, converged = search.run(renewed, parameters)
        moves = profile.fitted - fitted
        change = np.abs(moves / fitted).max()
        if not converged or change < _SETTLED:
            return profile, converged
        if change > last_change / 2 and share > 0.3:
            share /= 2  # Shorter moves stop the fitted values from swinging to and fro.
        fitted = fitted + share * moves
        parameters, last_change = profile.parameters, change
    return profile, False


@np.errstate(all="ignore")
def maximise(likelihood: GlsLikelihood, ordinary_coefficients: Array) -> GlsMaximum:
    """The fit of greatest likelihood, starting from that of ordinary least squares."""
    response = likelihood.variables[-1]
    fitted = ordinary_coefficients @ likelihood.variables[:-1]
    if np.abs(response - fitted).max() <= 1e-13 * np.abs(response).max():
        raise DataError("the model fits the response exactly, so there are no errors to describe")
    start = likelihood.start(response - fitted)
    search = _Search()
    variance = likelihood.variance
    if variance is not None and variance.structure.form.uses_fitted_values:
        profile, converged = _refit_until_settled(search, likelihood, fitted, start)
    else:
        profile, converged = search.run(likelihood, start)
    is_flat = len(start) > 0 and np.linalg.eigvalsh(search.hessian)[0] < _FLAT
    return GlsMaximum(profile, converged, bool(is_flat))
