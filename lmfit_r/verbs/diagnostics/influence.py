"""How much each row bears on a fit. As in R, rows of zero weight are left out."""

from functools import cached_property

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, require
from lmfit_r.results.pandas_types import Table, Vector, table, vector

# A leverage this close to 1 is 1: the row is fitted exactly, whatever its response.


def _finite(values: Array) -> Array:
    values[np.isinf(values)] = np.nan
    return values


class Influence:
    """Leave-one-out measures for the rows that have some weight."""

    def __init__(self, model: HasIndependentRows) -> None:
        self.model = model
        weights = model.case_weights
        self.held = None if weights is None or np.all(weights) else weights > 0
        self.rows = slice(None) if self.held is None else self.held
        self.hat = model.leverages()[self.rows]
        self.generalized = isinstance(model, HasFamily)

    def residuals(self, kind: str) -> Array:
        """Deviance or Pearson residuals; for a linear model both are the weighted residuals."""
        values = self.model.residuals_of(kind)[self.rows]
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
        family = require(self.model, HasFamily, "rstudent").family
        if family.fixed_dispersion and family.declares_dispersion:
            return values
        return values / self.sigma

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
            scale = scale * np.sqrt(model.working_weights[self.rows])
        if standardized:
            covariance = covariance / np.sqrt(covariance.diagonal())
        changes = np.empty((model.frame.count, model.rank))
        for rows, block in model.kept_matrix.products(covariance):
            changes[rows] = block
        changes = changes[self.rows]
        changes *= scale[:, None]
        return changes

    def measures(self) -> Array:
        """dfbetas, dffits, the covariance ratio, Cook's distance and the leverage, side by side."""
        last = [self.dffits(), self.covratio(), self.cooks_distance(), self.hat]
        return np.column_stack([self.dfbeta(standardized=True), *last])


# A row that is fitted exactly gives 0/0, which is reported as NaN.
quietly = np.errstate(all="ignore")


def _by_row(influence: Influence, values: Array, fill: float = NA) -> Vector:
    return vector(*influence.model.frame.rows.pad(values, fill, influence.held))


def _by_coefficient(influence: Influence, values: Array) -> Table:
    model = influence.model
    padded, labels = model.frame.rows.pad(values, 0.0, influence.held)
    return table(Labelled(labels, model.estimates.kept_names, padded))


def hatvalues(model: HasIndependentRows) -> Vector:
    """The leverages.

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


@quietly
def cooks_distance(model: HasIndependentRows) -> Vector:
    """Cook's distances.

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


@quietly
def rstandard(model: HasIndependentRows, type: str | None = None) -> Vector:
    """Standardised residuals.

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
    return _by_row(influence, influence.standardized("pearson" if kind == "sd.1" else kind))


@quietly
def rstudent(model: HasIndependentRows) -> Vector:
    """Studentised residuals, each scaled by the fit without its row.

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


@quietly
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


@quietly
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


@quietly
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


@quietly
def dfbetas(model: HasIndependentRows) -> Table:
    """`dfbeta` in standard errors.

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
