"""`predict`: predictions, their standard errors and their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.core.abilities import HasDesign, HasFamily, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.partitioned import InPartitions
from lmfit_r.design.extra_variables import places_in
from lmfit_r.design.frame import Rows
from lmfit_r.design.replay import NewRows, new_table, replay
from lmfit_r.design.request import scope_of
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.results.pandas_types import Table, Vector, as_matrix, table, vector
from lmfit_r.results.printable import Record
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.convert import to_value
from lmfit_r.values.dask_rows import is_dask_table
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Value
from lmfit_r.verbs.lazy_prediction import lazy_prediction

INTERVALS = ("none", "confidence", "prediction")


class Prediction(Record):
    """Predictions with their standard errors."""

    _fields = ("fit", "se_fit", "df", "residual_scale")
    fit: Vector | Any  # A table, with an interval or by term.
    se_fit: Vector | Any
    df: int
    residual_scale: float

    def to_frame(self) -> pd.DataFrame:
        """A column for each part, as R's `as.data.frame` gives. Limits follow `fit.` in name."""
        columns: dict[str, Any] = {}
        for name, part in self._parts.items():
            if isinstance(part, pd.DataFrame):
                columns |= {f"{name}.{label}": values.to_numpy() for label, values in part.items()}
            else:
                columns[name] = np.asarray(part) if np.ndim(part) else part
        return pd.DataFrame(columns, index=self.fit.index)


def terms_table(rows: Rows, labels: list[str], values: Array, constant: float | None) -> Table:
    """A column for each term. The constant, if there is one, is in `.attrs["constant"]`."""
    padded, index = rows.pad(values)
    if constant is None:
        return table(Labelled(index, labels, padded))
    after = ['attr(,"constant")', f"[1] {format_number(constant, settings().digits)}"]
    result = table(Labelled(index, labels, padded), partial(as_matrix, after=after))
    result.attrs["constant"] = constant
    return result


def term_contributions(
    model: HasDesign, matrix: ModelMatrix, terms: Sequence[int], with_variances: bool = False
) -> tuple[Array, Array, float]:
    """Each term's centred part of the prediction, its variance, and the constant."""
    estimates = model.design_estimates
    coefficients = estimates.padded(estimates.values, 0.0)
    # As in R, the columns are centred only in a model with an intercept.
    means = model.matrix.column_means() if model.design.terms.intercept else np.zeros(matrix.width)
    contributions = np.zeros((len(terms), matrix.rows))
    variances = np.zeros((len(terms), matrix.rows))
    for place, term in enumerate(terms):
        columns = np.array(model.design.coded[term].columns, dtype=np.intp)
        term_matrix = matrix.select(columns)
        slopes = coefficients[columns]
        contributions[place] = term_matrix.times(slopes) - means[columns] @ slopes
        if with_variances and len(columns):
            root = estimates.root(columns)
            variances[place] = term_matrix.squared_lengths(root, means[columns] @ root)
    return contributions.T, variances.T, float(means @ coefficients)


def rows_to_predict(model: HasDesign, newdata: Any) -> NewRows:
    """New data coded as the fitted data were, or the fitted rows themselves."""
    if newdata is None:
        return NewRows(model.matrix, model.total_offset, model.frame.rows)
    offset = model.request.extras.offset
    return replay(model.design, model.frame, offset, newdata)


def _default_weights(model: HasDesign, newdata: Any) -> Array:
    """The weights of future responses when the user gives none: the fit's own, or else 1."""
    if model.case_weights is None:
        return np.ones(1)
    if newdata is None:
        return model.case_weights
    warn("assuming constant prediction variance even though the fit is weighted")
    return np.ones(1)


def _future_weights(
    model: HasDesign, new: NewRows, newdata: Any, given: Any, caller: Caller
) -> Array:
    """The weight of each future response, or one weight for all of them."""
    if given is None:
        return _default_weights(model, newdata)
    value: Value | None
    if isinstance(given, str):
        if newdata is None:
            origin = scope_of(model.request, model.frame, caller)
        else:
            origin = Scope(new_table(newdata), caller)
        value = evaluate(parse(given.lstrip(" ~")), origin)
    else:
        origin = given
        value = to_value(given, "weights")
    weights = np.empty(0) if value is None else flat_numbers(value)
    if len(weights) > 1:
        places = places_in(new.rows, len(weights), origin, "weights")
        if places is not None:
            weights = weights[places]
    if len(weights) not in (1, new.matrix.rows) or np.any(weights < 0):
        raise DataError("`weights` must be one number, or one for each row, and none negative")
    return weights


@dataclass(frozen=True)
class _Interval:
    """An interval that was asked for. One for a mean has no `response_variance`."""

    level: float
    response_variance: Array  # For each row, or one for all.


def _predict_terms(
    model: HasDesign, new: NewRows, terms: Any, se_fit: bool, interval: _Interval | None
) -> Table | Prediction:
    """Each term's part of the prediction: R's `type="terms"`."""
    places = chosen_places(terms, model.design.terms.labels, "term")
    labels = [model.design.terms.labels[place] for place in places]
    needs_variances = se_fit or interval is not None
    values, variances, constant = term_contributions(model, new.matrix, places, needs_variances)
    fit = terms_table(new.rows, labels, values, constant)
    if not needs_variances:
        return fit
    fields = {"fit": fit, "se.fit": terms_table(new.rows, labels, np.sqrt(variances), None)}
    if interval is not None:
        std_errors = np.sqrt(variances + interval.response_variance[:, None])
        pointwise = Pointwise(values.ravel(), std_errors.ravel(), model.estimates.df)
        for name, limits in zip(("lwr", "upr"), pointwise.limits(interval.level).T):
            fields[name] = terms_table(new.rows, labels, limits.reshape(values.shape), constant)
    return _prediction_record(model, fields)


def _prediction_record(model: HasDesign, fields: dict[str, Any]) -> Prediction:
    """The predictions and their standard errors, with the fields that R adds about the fit."""
    if isinstance(model, LeastSquares):
        fields["df"] = model.df_residual
    fields["residual.scale"] = float(np.sqrt(model.estimates.scale))
    return Prediction(fields)


def _linear_predictor(model: HasDesign, new: NewRows) -> Array:
    """The linear predictor of some rows, with a warning if the fit can't estimate them all."""
    if new.matrix is model.matrix:
        return model.eta
    estimates = model.design_estimates
    not_estimable = estimates.not_estimable(new.matrix)
    if not_estimable.any():
        rows = new.rows.name(not_estimable)
        warn(f"prediction from a rank-deficient fit: the data say nothing about new {rows}")
    return estimates.times(new.matrix, new.offset)


def _prints_names_of_errors(model: HasDesign, new: NewRows) -> bool:
    """R prints none for an unweighted fit's own rows, nor for a lone row or coefficient."""
    if model.rank <= 1 or len(new.rows.source) <= 1:
        return False
    return new.matrix is not model.matrix or model.case_weights is not None


@np.errstate(all="ignore")
def _predict_rows(
    model: HasDesign, new: NewRows, as_means: bool, se_fit: bool, interval: _Interval | None
) -> Vector | Table | Prediction:
    """The whole prediction of each row: its linear predictor, or with `as_means` its mean."""
    eta = _linear_predictor(model, new)
    if not se_fit and interval is None:
        return vector(*new.rows.pad(model.link.mean(eta) if as_means else eta))
    estimates = model.design_estimates
    variances = estimates.variances(new.matrix)
    predictions = Pointwise(eta, np.sqrt(variances), estimates.df)
    if as_means:
        predictions = predictions.back_transformed(model.link)
    fit: Vector | Table
    if interval is None:
        fit = vector(*new.rows.pad(predictions.values))
    else:
        std_errors = np.sqrt(variances + interval.response_variance)
        limits = replace(predictions, std_errors=std_errors).limits(interval.level)
        padded, index = new.rows.pad(np.column_stack([eta, limits]))
        fit = table(Labelled(index, ["fit", "lwr", "upr"], padded))
    if not se_fit:
        return fit
    named = as_means or _prints_names_of_errors(model, new)
    se = vector(*new.rows.pad(predictions.std_errors), named)
    return _prediction_record(model, {"fit": fit, "se.fit": se})


def predict(
    object: HasDesign,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: Any = None,
    weights: Any = None,
) -> Any:
    """Predictions for new data, or for the fitted rows."""
    model = require(object, HasDesign, "predict")
    generalized = isinstance(model, HasFamily) or model.link.name != "identity"
    kinds = ("link", "response", "terms") if generalized else ("response", "terms")
    kind = kinds[0] if type is None else choose("type", type, kinds)
    interval = choose("interval", interval, INTERVALS)
    check_level(level)
    if generalized and interval != "none":
        raise ModelError(
            f"a {model.kind} has no `interval`, as in R; for the limits of a mean, write "
            '`emmeans(fit, "~ x", at={"x": [1, 2]}, type="response")`, or use `se_fit=True`'
        )
    if interval == "prediction":
        require(model, LeastSquares, 'interval="prediction"')
    if is_dask_table(newdata) or (newdata is None and isinstance(model, InPartitions)):
        options = {"interval": interval, "level": level, "type": kind, "weights": weights}
        return lazy_prediction(predict, model, newdata, se_fit=se_fit, **options)
    new = rows_to_predict(model, newdata)
    wanted = None
    if interval == "confidence":
        wanted = _Interval(level, np.zeros(1))
    elif interval == "prediction":
        future_weights = _future_weights(model, new, newdata, weights, Caller(predict))
        with np.errstate(divide="ignore"):
            wanted = _Interval(level, model.estimates.scale / future_weights)
    if kind == "terms":
        return _predict_terms(model, new, terms, se_fit, wanted)
    as_means = generalized and kind == "response"
    return _predict_rows(model, new, as_means, se_fit, wanted)
