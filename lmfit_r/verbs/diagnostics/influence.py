"""How much each row bears on a fit. As in R, rows of zero weight are left out."""

from functools import cached_property

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, require
from lmfit_r.results.pandas_types import Table, Vector, table, vector


def _infinite_to_nan(values: Array) -> Array:
    """Replace infinities in place. R reports a measure of an exactly fitted row as NaN."""
    values[np.isinf(values)] = np.nan
    return values


class Influence:
    """Leave-one-out measures for the rows that have some weight.

    A row that is fitted exactly gives 0/0, so use the measures under `np.errstate`.
    """

    def __init__(self, model: HasIndependentRows) -> None:
        self.model = model
        weights = model.case_weights
        # A mask of the rows that have some weight, or None if all do.
        self.has_weight = None if weights is None or np.all(weights) else weights > 0
        self.rows = slice(None) if self.has_weight is None else self.has_weight
        self.hat = model.leverages()[self.rows]
        self.generalized = isinstance(model, HasFamily)

    def residuals(self, kind: str) -> Array:
        """Deviance or Pearson residuals; for a linear model both are the weighted residuals."""
        residuals = self.model.residuals_of(kind)[self.rows]
        if self.generalized:
            return residuals
        return np.where(self.hat == 1, 0.0, residuals)  # Anything else there is rounding.

    @cached_property
    def _deviance_residuals(self) -> Array:
        return self.residuals("deviance")

    @cached_property
    def _deleted_residuals(self) -> Array:
        """Each residual from the fit without its row."""
        return np.where(self.hat < 1, self._deviance_residuals / (1 - self.hat), 0.0)

    @cached_property
    def sigma(self) -> Array:
        """The residual standard error without each row."""
        residuals = self._deviance_residuals
        deviance_without = residuals @ residuals - residuals * self._deleted_residuals
        return np.sqrt(deviance_without / (self.model.df_residual - 1))

    def standardized(self, kind: str) -> Array:
        """Residuals over their standard errors, or the "predictive" leave-one-out residuals."""
        if kind == "predictive":
            return _infinite_to_nan(self._deviance_residuals / (1 - self.hat))
        std_errors = np.sqrt(self.model.dispersion * (1 - self.hat))
        return _infinite_to_nan(self.residuals(kind) / std_errors)

    def _linear_studentized(self) -> Array:
        return _infinite_to_nan(self._deviance_residuals / (self.sigma * np.sqrt(1 - self.hat)))

    def studentized(self) -> Array:
        """Residuals over standard errors that leave their own row out."""
        if not isinstance(self.model, HasFamily):
            return self._linear_studentized()
        # Williams's (1987) approximation to the fall in deviance when the row is left out.
        deviance = self._deviance_residuals
        fall = deviance**2 + self.hat * self.residuals("pearson") ** 2 / (1 - self.hat)
        signed_roots = _infinite_to_nan(np.sign(deviance) * np.sqrt(fall))
        family = self.model.family
        if family.fixed_dispersion and family.declares_dispersion:
            return signed_roots
        return signed_roots / self.sigma

    def cooks_distance(self) -> Array:
        """The distance that the coefficients move without each row."""
        squared_moves = (self.residuals("pearson") / (1 - self.hat)) ** 2 * self.hat
        return _infinite_to_nan(squared_moves / (self.model.dispersion * self.model.rank))

    def dffits(self) -> Array:
        """The standardised change in each row's own fitted value."""
        changes = self._deviance_residuals * np.sqrt(self.hat)
        return _infinite_to_nan(changes / (self.sigma * (1 - self.hat)))

    def covratio(self) -> Array:
        """The ratio of the determinants of the covariance without and with each row."""
        df = self.model.df_residual
        variance_ratios = (df - 1 + self._linear_studentized() ** 2) / df
        return 1 / ((1 - self.hat) * variance_ratios**self.model.rank)

    def dfbeta(self, standardized: bool = False) -> Array:
        """The change in each coefficient without each row: rows by coefficients."""
        model = self.model
        covariance = model.solution.unscaled_covariance
        multipliers = self._deleted_residuals
        if standardized:
            covariance = covariance / np.sqrt(covariance.diagonal())
            multipliers = multipliers / self.sigma
        if model.working_weights is not None:
            multipliers = multipliers * np.sqrt(model.working_weights[self.rows])
        changes = np.empty((model.frame.count, model.rank))
        for rows, block in model.kept_matrix.products(covariance):
            changes[rows] = block
        changes = changes[self.rows]
        changes *= multipliers[:, None]
        return changes

    def measures(self) -> Array:
        """dfbetas, dffits, the covariance ratio, Cook's distance and the leverage, side by side."""
        of_whole_fit = [self.dffits(), self.covratio(), self.cooks_distance(), self.hat]
        return np.column_stack([self.dfbeta(standardized=True), *of_whole_fit])


def _by_row(influence: Influence, values: Array, fill: float = NA) -> Vector:
    """A measure under its row labels. Under `na.exclude`, the incomplete rows get `fill`."""
    return vector(*influence.model.frame.rows.pad(values, fill, influence.has_weight))


def _by_coefficient(influence: Influence, values: Array) -> Table:
    """The same for a measure of each coefficient, where R fills with zeros."""
    model = influence.model
    padded, labels = model.frame.rows.pad(values, 0.0, influence.has_weight)
    return table(Labelled(labels, model.estimates.kept_names, padded))


def hatvalues(model: HasIndependentRows) -> Vector:
    """The leverages: how unusual each row's predictors are, on a scale from 0 to 1.

    They add up to the number of coefficients. A row with over twice the average can pull hard on
    the fit.

    Args:
        model: A fit.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(hatvalues(fit), 3)
                 1          2          3
        0.11486131 0.11486131 0.07150365
    """
    influence = Influence(require(model, HasIndependentRows, "hatvalues"))
    return _by_row(influence, influence.hat, 0.0)


@np.errstate(all="ignore")
def cooks_distance(model: HasIndependentRows) -> Vector:
    """Cook's distances: how far the fit would move if each row were left out.

    Look at any row whose distance is near 1, or far larger than the rest.

    Args:
        model: A fit.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(cooks_distance(fit), 3)
                  1           2           3
        0.004592312 0.043513991 0.006202350
    """
    influence = Influence(require(model, HasIndependentRows, "cooks_distance"))
    return _by_row(influence, influence.cooks_distance())


@np.errstate(all="ignore")
def rstandard(model: HasIndependentRows, type: str | None = None) -> Vector:
    """Standardised residuals: each residual divided by its estimated standard deviation.

    If a linear model is right, about 95% of them lie between -2 and 2.

    Args:
        model: A fit.
        type: "sd.1" or "predictive" for a linear model, "deviance" or "pearson" for a glm.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(rstandard(fit), 3)
                 1          2          3
         0.2660415  0.8189327 -0.4013462
    """
    influence = Influence(require(model, HasIndependentRows, "rstandard"))
    kinds = ("deviance", "pearson") if influence.generalized else ("sd.1", "predictive")
    kind = kinds[0] if type is None else choose("type", type, kinds)
    if kind == "sd.1":
        kind = "pearson"
    return _by_row(influence, influence.standardized(kind))


@np.errstate(all="ignore")
def rstudent(model: HasIndependentRows) -> Vector:
    """Studentised residuals: each is scaled by the error of the fit without its row.

    An outlier can't then hide by inflating the error. `outlierTest` tests the largest.

    Args:
        model: A fit.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(rstudent(fit), 3)
                 1          2          3
         0.2634500  0.8160784 -0.3978115
    """
    influence = Influence(require(model, HasIndependentRows, "rstudent"))
    return _by_row(influence, influence.studentized())


@np.errstate(all="ignore")
def dffits(model: HasIndependentRows) -> Vector:
    """The standardised change in each fitted value when its row is left out.

    Args:
        model: A fit.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(dffits(fit), 3)
                  1           2           3
         0.09490289  0.29397684 -0.11039550
    """
    influence = Influence(require(model, HasIndependentRows, "dffits"))
    return _by_row(influence, influence.dffits())


@np.errstate(all="ignore")
def covratio(model: HasIndependentRows) -> Vector:
    """The change in the determinant of the estimates' covariance when each row is left out.

    Args:
        model: A fit.

    Returns:
        A number for each row, under the data's row labels.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(covratio(fit), 3)
               1        2        3
        1.174881 1.145655 1.115801
    """
    influence = Influence(require(model, HasIndependentRows, "covratio"))
    return _by_row(influence, influence.covratio())


@np.errstate(all="ignore")
def dfbeta(model: HasIndependentRows) -> Table:
    """The change in each coefficient when each row is left out.

    Args:
        model: A fit.

    Returns:
        A table, with a row for each row and a column for each coefficient.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(dfbeta(fit), 3)
          (Intercept)       speed
        1   0.6442855 -0.03618868
        2   1.9832484 -0.11139649
        3  -0.7329737  0.03927647
    """
    influence = Influence(require(model, HasIndependentRows, "dfbeta"))
    return _by_coefficient(influence, influence.dfbeta())


@np.errstate(all="ignore")
def dfbetas(model: HasIndependentRows) -> Table:
    """The change in each coefficient when each row is left out, in standard errors.

    Args:
        model: A fit.

    Returns:
        A table, with a row for each row and a column for each coefficient.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> head(dfbetas(fit), 3)
          (Intercept)       speed
        1  0.09440188 -0.08624563
        2  0.29242487 -0.26715961
        3 -0.10749794  0.09369281
    """
    influence = Influence(require(model, HasIndependentRows, "dfbetas"))
    return _by_coefficient(influence, influence.dfbeta(standardized=True))
