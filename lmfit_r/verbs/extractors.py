"""Functions that read one thing from a fit."""

from collections.abc import Callable
from typing import Any, overload

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import (
    HasDesign,
    HasDeviance,
    HasEstimates,
    HasFamily,
    HasFrame,
    HasIndependentRows,
    HasLikelihood,
    HasResiduals,
    Regression,
    require,
)
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.headings import Expression
from lmfit_r.core.partitioned import NUMBERS, InPartitions
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.core.several_responses import HasResponseFits
from lmfit_r.language.parse import parse_formula
from lmfit_r.results.pandas_types import Table, Vector, square, vector
from lmfit_r.verbs.prediction import term_contributions, terms_table


def _by_row(model: HasResiduals, values: Array) -> Vector:
    """A value for each row, with NA for the incomplete rows under `na.exclude`."""
    return vector(*model.frame.rows.pad(values), model.names_rows)


def coef(object: HasEstimates, complete: bool | None = None) -> Vector:
    """The estimates; if `complete`, with an NA for each aliased one."""
    model = require(object, HasEstimates, "coef")
    if complete is None:
        complete = model.shows_aliased
    if complete:
        return model.coefficients
    return vector(model.estimates.values, model.estimates.kept_names)


def covariance_table(estimates: Estimates, complete: bool) -> Table:
    """A covariance; if `complete`, with a row and a column of NA for each aliased estimate."""
    if not complete:
        return square(estimates.kept_names, estimates.covariance)
    with_all_rows = estimates.padded(estimates.covariance)
    return square(estimates.names, estimates.padded(with_all_rows.T))


def vcov(object: HasEstimates, complete: bool | None = None) -> Table:
    """The covariance of the estimates. `complete` is as in `coef`."""
    model = require(object, HasEstimates, "vcov")
    if complete is None:
        complete = model.shows_aliased
    return covariance_table(model.estimates, complete)


def fitted(object: HasResiduals) -> Vector:
    """The fitted values, under the data's row labels."""
    model = require(object, HasResiduals, "fitted")
    if isinstance(model, InPartitions):
        return model.lazily(fitted, NUMBERS)
    return _by_row(model, model.mu)


def resid(object: HasResiduals, type: str | None = None) -> Vector | Table:
    """The residuals, under the data's row labels."""
    model = require(object, HasResiduals, "resid")
    kinds = (*model.residual_types, "partial")
    kind = model.default_residuals if type is None else choose("type", type, kinds)
    if kind == "partial":
        return _partial_residuals(require(model, Regression, 'type="partial"'))
    if isinstance(model, InPartitions):
        return model.lazily(lambda fit: resid(fit, kind), NUMBERS)
    return _by_row(model, model.residuals_of(kind))


def _partial_residuals(model: Regression) -> Table:
    """For each term, its part of the linear predictor plus the working residuals."""
    every_term = range(len(model.design.coded))
    contributions, _, constant = term_contributions(model, model.matrix, every_term)
    residuals = contributions + model.residuals_of("working")[:, None]
    return terms_table(model.frame.rows, model.design.terms.labels, residuals, constant)


def weights(object: HasResiduals, type: str = "prior") -> Vector | Any:
    """The weights of a fit.

    Args:
        object: A fit.
        type: "prior", or a glm's "working" weights.

    Returns:
        A number for each row; None for an unweighted linear model that is not mixed.

    Example:
        >>> head(weights(lm("dist ~ speed", data("cars"), weights="1 / speed")), 3)
        [1] 0.2500000 0.2500000 0.1428571
    """
    model = require(object, HasResiduals, "weights")
    if choose("type", type, ("prior", "working")) == "prior":
        values = model.case_weights
    else:
        values = require(model, HasIndependentRows, 'type="working"').working_weights
    if values is None:
        if not isinstance(model, HasRandomEffects):
            return None
        values = np.ones(model.frame.count)  # As lme4 has them.
    return vector(*model.frame.rows.pad(values), named=isinstance(model, HasFamily))


def weighted_residuals(obj: HasResiduals, drop0: bool = True) -> Vector:
    """The residuals times the square roots of the weights; for a glm, the deviance residuals.

    Args:
        obj: A fit.
        drop0: Leave out the rows of zero weight.

    Returns:
        A number for each row.

    Example:
        >>> print(weighted_residuals(lm("dist ~ 1", data("cars"), "1:4", weights="speed - 4")))
                3         4
        -15.58846  15.58846
    """
    model = require(obj, HasResiduals, "weighted_residuals")
    residuals = model.residuals_of("deviance")
    if not drop0 or model.case_weights is None:
        return vector(*model.frame.rows.pad(residuals))
    has_weight = model.case_weights > 0
    return vector(*model.frame.rows.pad(residuals[has_weight], NA, has_weight))


def _for_each_response(statistic: Callable[[Any], float], fit: HasResponseFits) -> Vector:
    values = np.array([statistic(response) for response in fit.responses.values()])
    if any(fit.response_names):
        return vector(values, list(fit.response_names))
    return vector(values, range(1, len(values) + 1), named=False)


@overload
def sigma(object: HasResiduals) -> float: ...
@overload
def sigma(object: HasResponseFits) -> Vector: ...
def sigma(object: HasResiduals | HasResponseFits) -> float | Vector:
    """The residual standard error; for a glm, the square root of the dispersion.

    Args:
        object: A fit.

    Returns:
        A float, or a vector for several responses.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(sigma(fit))
        [1] 2.593412
    """
    if isinstance(object, HasResponseFits):
        return _for_each_response(sigma, object)
    return float(np.sqrt(require(object, HasResiduals, "sigma").dispersion))


@overload
def deviance(object: HasDeviance) -> float: ...
@overload
def deviance(object: HasResponseFits) -> Vector: ...
def deviance(object: HasDeviance | HasResponseFits) -> float | Vector:
    """The residual deviance; for a linear model, the weighted residual sum of squares.

    Args:
        object: A fit.

    Returns:
        A float, or a vector for several responses.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(deviance(fit))
        [1] 195.0478
    """
    if isinstance(object, HasResponseFits):
        return _for_each_response(deviance, object)
    return require(object, HasDeviance, "deviance").deviance


def nobs(object: HasDesign | HasLikelihood) -> int:
    """The number of rows used, not counting those of zero weight."""
    if isinstance(object, HasLikelihood):
        return object.n
    return require(object, HasDesign, "nobs").n


def df_residual(object: HasDesign) -> int:
    """The residual degrees of freedom."""
    return require(object, HasDesign, "df_residual").df_residual


def formula(x: HasFrame | str) -> Expression:
    """The formula, with any `.` written out.

    Args:
        x: A fit; or a formula, which is then just spaced and printed as in R.

    Returns:
        A string, which can be fitted again.

    Example:
        >>> formula(lm("dist ~ .", data("cars")))
        dist ~ speed
    """
    if isinstance(x, str):
        return Expression.of(parse_formula(x))
    return Expression.of(require(x, HasFrame, "formula").request.terms.formula)


def all_vars(expr: str) -> list[str]:
    """The names of the variables in a formula, each once.

    Args:
        expr: A formula. For a fit's, pass `formula(fit)`.

    Returns:
        The names, in the order in which they first appear.

    Example:
        >>> all_vars("log(mpg) ~ wt + I(hp^2) + wt:hp")
        ['mpg', 'wt', 'hp']
    """
    return parse_formula(expr).names()
