"""Functions that read one thing from a fit."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.request import prepare
from lmfit_r.inference import criteria
from lmfit_r.inference.anova import check_same_rows
from lmfit_r.inference.model import RESIDUAL_TYPES, Model
from lmfit_r.inference.prediction import term_contributions
from lmfit_r.language.deparse import deparse
from lmfit_r.render.fits import attribute_lines
from lmfit_r.results.fits import Expression, Fit, VarianceFit, by_row, model_of, terms_table
from lmfit_r.results.pandas_types import Table, Vector, as_matrix, square, table, vector
from lmfit_r.results.printable import current_style
from lmfit_r.results.statistics import LogLik
from lmfit_r.results.summaries import Summary


def _complete(fit: object, complete: bool | None) -> bool:
    return not isinstance(fit, VarianceFit) if complete is None else complete


def coef(object: Any, complete: bool | None = None) -> Any:
    """A fit's estimates, or a summary's coefficient table.

    `complete` keeps an NA for each aliased coefficient; it is the default, except for `aov`.
    """
    if isinstance(object, Summary):
        return object.coefficients
    model = model_of(object, "coef")
    if _complete(object, complete):
        return object.coefficients
    return vector(model.estimates, model.kept_names)


coefficients = coef


def fitted(object: Any) -> Vector:
    """The fitted values, under the data's row labels."""
    model = model_of(object, "fitted")
    return by_row(model, model.fitted)


fitted_values = fitted


def resid(object: Any, type: str | None = None) -> Any:
    """The residuals, under the data's row labels.

    `type` is "working" (the default for lm), "deviance" (the default for glm), "pearson",
    "response", or "partial", which gives a column for each term.
    """
    if isinstance(object, Summary) and hasattr(object, "residuals"):
        return object.residuals
    model = model_of(object, "resid")
    kind = model.usual_residuals if type is None else choose("type", type, RESIDUAL_TYPES)
    if kind != "partial":
        return by_row(model, model.residuals(kind))
    terms = list(range(len(model.design.coded)))
    parts, _, constant = term_contributions(model, model.matrix, terms)
    partial = parts + model.residuals("working")[:, None]
    return terms_table(model.frame.rows, model.design.terms.labels, partial, constant)


residuals = resid


def weights(object: Any, type: str = "prior") -> Vector | None:
    """The "prior" weights, or a glm's "working" weights. None for an unweighted linear model."""
    model = model_of(object, "weights")
    prior = choose("type", type, ("prior", "working")) == "prior"
    values = model.weights if prior else model.working_weights
    if values is None:
        return None
    return vector(*model.frame.rows.pad(values), named=model.request.function == "glm")


def vcov(object: Any, complete: bool | None = None) -> Table:
    """The covariance of the estimates. `complete` is as in `coef`."""
    model = object._model if isinstance(object, Summary) else model_of(object, "vcov")
    covariance = (
        getattr(object, "dispersion", model.dispersion) * model.solution.unscaled_covariance
    )
    if not _complete(object, complete):
        return square(model.kept_names, covariance)
    padded = model.solution.padded
    return square(model.design.names, padded(padded(covariance).T))


def sigma(object: Any) -> float:
    """The residual standard error; for a glm, the square root of the dispersion."""
    return model_of(object, "sigma").sigma


def deviance(object: Any) -> float:
    """The residual deviance; for a linear model, the weighted residual sum of squares."""
    return model_of(object, "deviance").deviance


def nobs(object: Any) -> int:
    """The number of rows used, not counting those of zero weight."""
    return model_of(object, "nobs").nobs


def df_residual(object: Any) -> int:
    """The residual degrees of freedom."""
    return model_of(object, "df_residual").df_residual


def logLik(object: Any) -> LogLik:
    """The log-likelihood: a float with `df` and `nobs`."""
    model = model_of(object, "logLik")
    return LogLik(*model.log_likelihood, model.nobs)


def _criterion(name: str, fits: tuple, penalty: Callable[[Model], float], caller: Caller) -> Any:
    models = [model_of(fit, name) for fit in fits]
    values = [criteria.information(model, penalty(model)) for model in models]
    if len(models) == 1:
        return values[0]
    check_same_rows(models)
    labels = [deparse(caller.words(at, fit, f"<model {at + 1}>")) for at, fit in enumerate(fits)]
    df = [model.log_likelihood[1] for model in models]
    return table(Labelled.of(labels, {"df": df, name: values}))


def AIC(object: Any, *others: Fit, k: float = 2) -> Any:
    """Akaike's criterion: a number for one fit, a table for several on the same rows."""
    return _criterion("AIC", (object, *others), lambda model: k, Caller(AIC))


def BIC(object: Any, *others: Fit) -> Any:
    """Schwarz's criterion: a number for one fit, a table for several on the same rows."""
    return _criterion("BIC", (object, *others), criteria.bic_penalty, Caller(BIC))


def extractAIC(fit: Any, scale: float = 0, k: float = 2) -> Vector:
    """The equivalent degrees of freedom, and the AIC that `step` uses."""
    model = model_of(fit, "extractAIC")
    values = criteria.selection_criterion(model, scale, k)
    return vector(np.array(values), range(2), named=False)


def formula(x: Any) -> Expression:
    """The formula, with any `.` written out. It is a string, and can be fitted again."""
    return Expression.of(model_of(x, "formula").design.terms.formula)


def model_frame(formula: Any) -> pd.DataFrame:
    """The variables of a fit, on the rows used."""
    model_of(formula, "model_frame")
    return formula.model


def model_matrix(
    object: Any,
    data: Any = None,
    contrasts_arg: Mapping[str, Any] | None = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> Table:
    """The columns of a fit, or of a formula on some data."""
    if isinstance(object, Fit):
        if data is not None or contrasts_arg is not None:
            raise ModelError("a fit has its own data; for other data pass `formula(fit)`")
        frame, design = object._model.frame, object._model.design
    else:
        given = {"contrasts": contrasts_arg, "env": env}
        frame, design = prepare(*new_request("lm", object, data, given, Caller(model_matrix)))
    values = design.matrix(frame.values, frame.count).dense()
    printer = partial(as_matrix, after=attribute_lines(design, current_style()))
    return table(Labelled(frame.rows.labels, design.names, values), printer)
