"""How well the errors' parameters are known: for `intervals`, and for Satterthwaite's df."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.models.correlated.likelihood import ProfiledFit

_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The large-sample covariance of the structures' parameters and, last, of log sigma."""

    covariance: Array
    estimates_covariance: Array  # Of the coefficients, as the fit reports it.
    covariance_slopes: Array  # The slope of that matrix in each of the same parameters.

    def df_of(self, rows: Array) -> Array:
        """Satterthwaite's degrees of freedom for each row's combination of the coefficients."""
        variances = ((rows @ self.estimates_covariance) * rows).sum(axis=1)
        slopes = ((rows @ self.covariance_slopes) * rows).sum(axis=2)
        return 2 * variances**2 / ((self.covariance @ slopes) * slopes).sum(axis=0)

    def joint_test(self, rows: Array) -> tuple[float, float]:
        """As in emmeans, several rows together have the least of their degrees of freedom."""
        return float(self.df_of(rows).min()), 1.0


def _covariance_at_sigma(profile: ProfiledFit, log_sigma: float) -> Array:
    """The coefficients' covariance under a profile's structures, but with another sigma."""
    factor = profile.covariance_factor * np.exp(log_sigma - profile.log_sigma)
    return factor @ factor.T


@np.errstate(all="ignore")
def uncertainty_at(best: ProfiledFit, estimates_covariance: Array) -> Uncertainty:
    """The uncertainty at the maximum, from central differences of the profile."""
    count = len(best.parameters)
    hessian = np.empty((count, count))
    sigma_slopes = np.empty(count)
    covariance_slopes = []
    for place, step in enumerate(_STEP * np.eye(count)):
        above = ProfiledFit(best.likelihood, best.parameters + step)
        below = ProfiledFit(best.likelihood, best.parameters - step)
        hessian[place] = (above.gradient - below.gradient) / (2 * _STEP)
        sigma_slopes[place] = (above.log_sigma - below.log_sigma) / (2 * _STEP)
        change = _covariance_at_sigma(above, best.log_sigma)
        change -= _covariance_at_sigma(below, best.log_sigma)
        covariance_slopes.append(change / (2 * _STEP))
    # Under ML the reported covariance is enlarged by n / (n - p). As in emmeans, only the slope
    # in log sigma is enlarged with it.
    covariance_slopes.append(2 * estimates_covariance)

    # Log sigma follows the parameters, and has an independent error of its own besides.
    of_parameters = 2 * np.linalg.inv((hessian + hessian.T) / 2)
    with_sigma = np.vstack([np.eye(count), sigma_slopes])
    covariance = with_sigma @ of_parameters @ with_sigma.T
    covariance[-1, -1] += 1 / (2 * best.likelihood.df)
    return Uncertainty(covariance, estimates_covariance, np.array(covariance_slopes))
