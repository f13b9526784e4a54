"""The log-likelihood, and information criteria."""

from collections.abc import Callable, Sequence
from math import log
from typing import overload

import numpy as np

from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import (
    HasLikelihood,
    HasSubmodels,
    require,
)
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, normal_log_likelihood
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Printed
from lmfit_r.verbs.comparison import check_same_rows


class LogLik(Printed, float, HasLikelihood):
    """A log-likelihood: a float, with the number of parameters `df` and of rows `nobs`."""

    df: int
    nobs: int

    def __new__(cls, value: float, df: int = 0, nobs: int = 0) -> "LogLik":
        number = super().__new__(cls, value)
        number.df = df
        number.nobs = nobs
        return number

    @property
    def log_likelihood(self) -> tuple[float, int]:
        return float(self), self.df

    @property
    def n(self) -> int:
        return self.nobs

    def _listing(self, style: Style) -> Listing:
        return [Section([f"'log Lik.' {format_number(self, style.fewer(0))} (df={self.df})"])]


def _restricted_log_likelihood(model: HasLikelihood) -> LogLik:
    """The log-likelihood of a linear model's residuals, which counts only their dimensions."""
    if not isinstance(model, LeastSquares):
        raise ModelError(
            "`REML=True` is for a fit from `lm`; `gls` and `lmer` take the method when they fit"
        )
    half_log_determinant = np.log(np.abs(model.solution.triangle.diagonal())).sum()
    value = normal_log_likelihood(model.deviance, model.df_residual, model.log_weights)
    return LogLik(value - half_log_determinant, model.rank + 1, model.df_residual)


def logLik(object: HasLikelihood, REML: bool = False) -> LogLik:
    """The log-likelihood of a fit, at its maximum.

    Args:
        object: A fit.
        REML: For a fit from `lm`, give the restricted log-likelihood, to set beside that of a fit
            from `gls` or `lmer` with the same fixed effects.

    Returns:
        A float. Its field `df` is the number of parameters, and `nobs` is the number of rows.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> logLik(fit)
        'log Lik.' -74.32617 (df=4)
    """
    model = require(object, HasLikelihood, "logLik")
    if REML:
        return _restricted_log_likelihood(model)
    return LogLik(*model.log_likelihood, model.likelihood_rows)


def _criterion(
    name: str,
    fits: Sequence[HasLikelihood],
    penalty: Callable[[HasLikelihood], float],
    caller: Caller,
) -> float | Table:
    """One fit's criterion, or a table of several under the names that the caller gave them."""
    models = [require(fit, HasLikelihood, name) for fit in fits]
    values = [model.information_criterion(penalty(model)) for model in models]
    if len(models) == 1:
        return values[0]
    check_same_rows(models)
    labels = [
        deparse(caller.words(place, fit, f"<model {place + 1}>")) for place, fit in enumerate(fits)
    ]
    parameters = [model.log_likelihood[1] for model in models]
    return table(Labelled.of(labels, {"df": parameters, name: values}))


@overload
def AIC(object: HasLikelihood, *, k: float = 2) -> float: ...
@overload
def AIC(
    object: HasLikelihood, other: HasLikelihood, /, *others: HasLikelihood, k: float = 2
) -> Table: ...
def AIC(object: HasLikelihood, *others: HasLikelihood, k: float = 2) -> float | Table:
    """Akaike's information criterion. Among fits to the same rows, lower is better.

    Args:
        object, others: Fits, or their log-likelihoods.
        k: The penalty for each parameter.

    Returns:
        A float, or a table of `df` and `AIC`.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(AIC(fit))
        [1] 156.6523
    """
    return _criterion("AIC", (object, *others), lambda model: k, Caller(AIC))


@overload
def BIC(object: HasLikelihood) -> float: ...
@overload
def BIC(object: HasLikelihood, other: HasLikelihood, /, *others: HasLikelihood) -> Table: ...
def BIC(object: HasLikelihood, *others: HasLikelihood) -> float | Table:
    """The Bayesian information criterion. Lower is better, and it favours smaller models than AIC.

    Args:
        object, others: Fits, or their log-likelihoods.

    Returns:
        A float, or a table of `df` and `BIC`.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> show(BIC(fit))
        [1] 162.5153
    """
    return _criterion(
        "BIC", (object, *others), lambda model: log(model.likelihood_rows), Caller(BIC)
    )


def extractAIC(fit: HasSubmodels, scale: float = 0, k: float = 2) -> Vector:
    """The number of parameters, and the AIC that `step` prints.

    For a linear model this differs from `AIC` by a constant, so don't compare one with the other.

    Args:
        fit: A fit.
        scale: A known error variance, for Mallows' Cp.
        k: The penalty for each parameter.

    Returns:
        A vector of those two.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> extractAIC(fit)
        [1]  3.00000 63.84027
    """
    model = require(fit, HasSubmodels, "extractAIC")
    values = model.equivalent_df, model.step_criterion(scale, k)
    return vector(np.array(values), range(2), named=False)
