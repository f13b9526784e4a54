"""How much each row bears on a fit. Nothing here is larger than n by p."""

from functools import cached_property

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import Model
from lmfit_r.inference.prediction import unscaled_variances

# A leverage this close to 1 is 1: the row is fitted exactly, whatever its response.
_NEARLY_ONE = 1 - 1e-12


def leverages(model: Model) -> Array:
    """The diagonal of the hat matrix; 0 for a row of zero weight."""
    hat = unscaled_variances(model, model.matrix)
    if model.working_weights is not None:
        hat *= model.working_weights
    hat[hat > _NEARLY_ONE] = 1.0
    return hat


def _finite(values: Array) -> Array:
    values[np.isinf(values)] = np.nan
    return values


class Influence:
    """Leave-one-out measures for the rows that have some weight."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.held = None if model.nobs == model.frame.count else np.asarray(model.weights) > 0
        self.hat = self._own(leverages(model))
        self.generalized = isinstance(model, GeneralizedModel)

    def _own(self, values: Array) -> Array:
        return values if self.held is None else values[self.held]

    def residuals(self, kind: str) -> Array:
        """Deviance or Pearson residuals; for a linear model both are the weighted residuals."""
        values = self._own(self.model.residuals(kind))
        return values if self.generalized else np.where(self.hat == 1, 0.0, values)

    @cached_property
    def _errors(self) -> Array:
        return self.residuals("deviance")

    @cached_property
    def _deleted(self) -> Array:
        """Each residual from the fit without its row."""
        return np.where(self.hat < 1, self._errors / (1 - self.hat), 0.0)

    @cached_property
    def sigma(self) -> Array:
        """The residual standard error without each row."""
        left = self._errors @ self._errors - self._errors * self._deleted
        return np.sqrt(left / (self.model.df_residual - 1))

    def standardized(self, kind: str) -> Array:
        """Residuals over their standard errors, or the "predictive" leave-one-out residuals."""
        if kind == "predictive":
            return _finite(self._errors / (1 - self.hat))
        return _finite(self.residuals(kind) / np.sqrt(self.model.dispersion * (1 - self.hat)))

    def studentized(self) -> Array:
        """Residuals over standard errors that leave their own row out."""
        if not self.generalized:
            return _finite(self._errors / (self.sigma * np.sqrt(1 - self.hat)))
        squares = self._errors**2 + self.hat * self.residuals("pearson") ** 2 / (1 - self.hat)
        values = _finite(np.sign(self._errors) * np.sqrt(squares))
        return values if self.model.fixed_dispersion else values / self.sigma

    def cooks_distance(self) -> Array:
        """The distance that the coefficients move without each row."""
        moved = (self.residuals("pearson") / (1 - self.hat)) ** 2 * self.hat
        return _finite(moved / (self.model.dispersion * self.model.rank))

    def dffits(self) -> Array:
        """The standardised change in each row's own fitted value."""
        return _finite(self._errors * np.sqrt(self.hat) / (self.sigma * (1 - self.hat)))

    def covratio(self) -> Array:
        """The ratio of the determinants of the covariance without and with each row."""
        df, rest = self.model.df_residual, 1 - self.hat
        squares = _finite(self._errors / (self.sigma * np.sqrt(rest))) ** 2
        return 1 / (rest * ((df - 1 + squares) / df) ** self.model.rank)

    def dfbeta(self, standardized: bool = False) -> Array:
        """The change in each coefficient without each row: rows by coefficients."""
        model, covariance = self.model, self.model.solution.unscaled_covariance
        scale = self._deleted / self.sigma if standardized else self._deleted
        if model.working_weights is not None:
            scale = scale * np.sqrt(self._own(model.working_weights))
        if standardized:
            covariance = covariance / np.sqrt(covariance.diagonal())
        changes = np.empty((model.frame.count, model.rank))
        for rows, block in model.kept_matrix.products(covariance):
            changes[rows] = block
        changes = self._own(changes)
        changes *= scale[:, None]
        return changes

    def measures(self) -> Array:
        """dfbetas, dffits, the covariance ratio, Cook's distance and the leverage, side by side."""
        last = [self.dffits(), self.covratio(), self.cooks_distance(), self.hat]
        return np.column_stack([self.dfbeta(standardized=True), *last])


def notable(measures: Array) -> Array:
    """Which of the measures pass Belsley, Kuh and Welsch's cut-offs, as R applies them."""
    rank, rows = measures.shape[1] - 4, np.count_nonzero(measures[:, -1] > 0)
    share = rank / np.float64(rows - rank)
    sizes = np.abs(measures)
    sizes[:, -3] = np.abs(1 - measures[:, -3])
    cook = special.fdtri(rank, rows - rank, 0.5)
    return sizes > np.r_[np.ones(rank), 3 * np.sqrt(share), 3 * share, cook, 3 * rank / rows]
