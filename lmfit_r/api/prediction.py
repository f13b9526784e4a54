"""`predict`."""

from typing import Any

import numpy as np

from lmfit_r.api.tables import chosen_places
from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.call import expression
from lmfit_r.core.caller import Caller
from lmfit_r.design.replay import NewRows, replay
from lmfit_r.design.request import scope_of
from lmfit_r.inference import prediction
from lmfit_r.inference.coefficients import wald_intervals
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import Model
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.scope import Scope
from lmfit_r.results.fits import model_of, terms_table
from lmfit_r.results.pandas_types import table, vector
from lmfit_r.results.printable import Record
from lmfit_r.values.convert import as_frame
from lmfit_r.values.operators import flat_numbers

INTERVALS = ("none", "confidence", "prediction")


def rows_to_predict(model: Model, newdata: Any) -> NewRows:
    """New data coded as the fitted data were, or the fitted rows themselves."""
    if newdata is None:
        return prediction.own_rows(model)
    offset = model.request.extras.offset
    return replay(model.design, model.frame, offset, newdata)


def _future_weights(model: Model, new: NewRows, newdata: Any, given: Any, caller: Caller) -> Array:
    """The weight of each future response."""
    if given is None:
        if newdata is not None and model.weights is not None:
            warn("assuming constant prediction variance even though the fit is weighted")
        return model.weights if newdata is None and model.weights is not None else np.ones(1)
    scope = (
        scope_of(model.request, model.frame, caller)
        if newdata is None
        else Scope(as_frame(newdata), caller)
    )
    node = expression("weights", given.lstrip(" ~") if isinstance(given, str) else given, scope)
    assert node is not None
    values = flat_numbers(evaluate(node, scope))
    if len(values) == len(new.rows.source) > 1 and new.rows.positions is not None:
        values = values[new.rows.positions]
    if len(values) not in (1, new.matrix.rows) or np.any(values < 0):
        raise DataError("`weights` must be one number, or one for each row, and none negative")
    return values


def _by_term(
    model: Model, new: NewRows, terms: Any, se_fit: bool, extra: Array | None, level: float
) -> Any:
    """`type="terms"`. `extra` is the variance that an interval adds, or None for no interval."""
    places = chosen_places(terms, model.design.terms.labels, "term")
    labels = [model.design.terms.labels[place] for place in places]
    errors = se_fit or extra is not None
    fit, variances, constant = prediction.term_contributions(model, new.matrix, places, errors)
    parts: dict[str, Any] = {"fit": terms_table(new.rows, labels, fit, constant)}
    if not errors:
        return parts["fit"]
    parts["se.fit"] = terms_table(new.rows, labels, np.sqrt(variances * model.dispersion), None)
    if extra is not None:
        spread = np.sqrt((variances + extra[:, None]) * model.dispersion)
        limits = wald_intervals(fit.ravel(), spread.ravel(), model.df_residual, level)
        for name, side in zip(("lwr", "upr"), limits.T):
            parts[name] = terms_table(new.rows, labels, side.reshape(fit.shape), constant)
    return _record(model, parts)


def _record(model: Model, parts: dict[str, Any]) -> Record:
    if not isinstance(model, GeneralizedModel):
        parts["df"] = model.df_residual
    return Record(parts | {"residual.scale": float(np.sqrt(model.dispersion))})


@np.errstate(all="ignore")
def _whole(
    model: Model, new: NewRows, response: bool, se_fit: bool, extra: Array | None, level: float
) -> Any:
    values = prediction.linear_predictor(model, new)
    doubtful = prediction.not_estimable(model, new.matrix)
    if doubtful.any():
        rows = new.rows.name(doubtful)
        warn(f"prediction from a rank-deficient fit: the data say nothing about new {rows}")
    slope: Any = 1.0
    if response and isinstance(model, GeneralizedModel):
        eta, values = values, model.family.functions.mean(values)
        slope = np.abs(model.family.functions.slope(eta, values))
    if not se_fit and extra is None:
        return vector(*new.rows.pad(values))
    variances = prediction.unscaled_variances(model, new.matrix)
    if extra is None:
        fit: Any = vector(*new.rows.pad(values))
    else:
        spread = np.sqrt((variances + extra) * model.dispersion)
        limits = wald_intervals(values, spread, model.df_residual, level)
        padded, index = new.rows.pad(np.column_stack([values, limits]))
        fit = table(Labelled(index, ["fit", "lwr", "upr"], padded))
    if not se_fit:
        return fit
    # R prints no names for an unweighted fit's own rows, nor for a lone linear coefficient.
    named = model.rank > 1 and (new.matrix is not model.matrix or model.working_weights is not None)
    named |= response and isinstance(model, GeneralizedModel)
    errors = vector(*new.rows.pad(np.sqrt(variances * model.dispersion) * slope), named)
    return _record(model, {"fit": fit, "se.fit": errors})


def predict(
    object: Any,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: Any = None,
    weights: Any = None,
) -> Any:
    """Predictions for new data, or for the fitted rows.

    Args:
        newdata: A table or a dict of columns. A row with a missing value gives NA in its place.
        se_fit: Return a record of `fit`, `se_fit`, `df` and `residual_scale`.
        interval: "none", "confidence" or "prediction", for a linear model.
        level: The coverage of the interval.
        type: "response" or "terms"; for a glm, "link" (the default), "response" or "terms".
        terms: The terms wanted with `type="terms"`.
        weights: The weights of future responses, for prediction intervals.
    """
    model = model_of(object, "predict")
    generalized = isinstance(model, GeneralizedModel)
    kinds = ("link", "response", "terms")[0 if generalized else 1 :]
    kind = kinds[0] if type is None else choose("type", type, kinds)
    interval = choose("interval", interval, INTERVALS)
    check_level(level)
    if generalized and interval != "none":
        raise ModelError("a glm has no `interval`; build one from `se_fit=True` on the link scale")
    new = rows_to_predict(model, newdata)
    extra = None if interval == "none" else np.zeros(1)
    if interval == "prediction":
        with np.errstate(divide="ignore"):
            extra = 1 / _future_weights(model, new, newdata, weights, Caller(predict))
    if kind == "terms":
        return _by_term(model, new, terms, se_fit, extra, level)
    return _whole(model, new, kind == "response", se_fit, extra, level)
