"""`predict`: predictions, their standard errors and their intervals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, choose, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.core.abilities import HasDesign, HasFamily, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Pointwise
from lmfit_r.core.least_squares import LeastSquares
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
from lmfit_r.solve.matrix import ModelMatrix
from lmfit_r.values.convert import to_value
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.partitioned import is_dask_table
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
    estimates, centred = model.design_estimates, model.design.terms.intercept
    coefficients = estimates.padded(estimates.values, 0.0)
    means = model.matrix.column_means() if centred else np.zeros(matrix.width)
    parts, variances = np.zeros((2, len(terms), matrix.rows))
    for place, term in enumerate(terms):
        columns = np.array(model.design.coded[term].columns, dtype=np.intp)
        own = matrix.select(columns)
        parts[place] = own.times(coefficients[columns]) - means[columns] @ coefficients[columns]
        if with_variances and len(columns):
            root = estimates.root(columns)
            variances[place] = own.squared_lengths(root, means[columns] @ root)
    return parts.T, variances.T, float(means @ coefficients)


def rows_to_predict(model: HasDesign, newdata: Any) -> NewRows:
    """New data coded as the fitted data were, or the fitted rows themselves."""
    if newdata is None:
        return NewRows(model.matrix, model.total_offset, model.frame.rows)
    offset = model.request.extras.offset
    return replay(model.design, model.frame, offset, newdata)


def _future_weights(
    model: HasDesign, new: NewRows, newdata: Any, given: Any, caller: Caller
) -> Array:
    """The weight of each future response."""
    if given is None:
        if newdata is not None and model.case_weights is not None:
            warn("assuming constant prediction variance even though the fit is weighted")
        return (
            model.case_weights if newdata is None and model.case_weights is not None else np.ones(1)
        )
    scope = (
        scope_of(model.request, model.frame, caller)
        if newdata is None
        else Scope(new_table(newdata), caller)
    )
    if isinstance(given, str):
        value: Value | None = evaluate(parse(given.lstrip(" ~")), scope)
    else:
        value = to_value(given, "weights")
    values = np.empty(0) if value is None else flat_numbers(value)
    if len(values) > 1:
        places = places_in(
            new.rows, len(values), scope if isinstance(given, str) else given, "weights"
        )
        values = values if places is None else values[places]
    if len(values) not in (1, new.matrix.rows) or np.any(values < 0):
        raise DataError("`weights` must be one number, or one for each row, and none negative")
    return values


def _by_term(
    model: HasDesign, new: NewRows, terms: Any, se_fit: bool, extra: Array | None, level: float
) -> Any:
    """`type="terms"`. `extra` is the variance that an interval adds, or None for no interval."""
    places = chosen_places(terms, model.design.terms.labels, "term")
    labels = [model.design.terms.labels[place] for place in places]
    errors = se_fit or extra is not None
    fit, variances, constant = term_contributions(model, new.matrix, places, errors)
    parts: dict[str, Any] = {"fit": terms_table(new.rows, labels, fit, constant)}
    if not errors:
        return parts["fit"]
    parts["se.fit"] = terms_table(new.rows, labels, np.sqrt(variances), None)
    if extra is not None:
        spread = np.sqrt(variances + extra[:, None])
        limits = Pointwise(fit.ravel(), spread.ravel(), model.estimates.df).limits(level)
        for name, side in zip(("lwr", "upr"), limits.T):
            parts[name] = terms_table(new.rows, labels, side.reshape(fit.shape), constant)
    return _record(model, parts)


def _record(model: HasDesign, parts: dict[str, Any]) -> Prediction:
    if isinstance(model, LeastSquares):
        parts["df"] = model.df_residual
    return Prediction(parts | {"residual.scale": float(np.sqrt(model.estimates.scale))})


@np.errstate(all="ignore")
def _whole(
    model: HasDesign, new: NewRows, response: bool, se_fit: bool, extra: Array | None, level: float
) -> Vector | Table | Prediction:
    estimates, own = model.design_estimates, new.matrix is model.matrix
    values = model.eta if own else estimates.times(new.matrix, new.offset)
    if not own and (doubtful := estimates.not_estimable(new.matrix)).any():
        rows = new.rows.name(doubtful)
        warn(f"prediction from a rank-deficient fit: the data say nothing about new {rows}")
    if not se_fit and extra is None:
        return vector(*new.rows.pad(model.link.mean(values) if response else values))
    variances = estimates.variances(new.matrix)
    each = Pointwise(values, np.sqrt(variances), estimates.df)
    each = each.back_transformed(model.link) if response else each
    if extra is None:
        fit: Vector | Table = vector(*new.rows.pad(each.values))
    else:
        limits = replace(each, std_errors=np.sqrt(variances + extra)).limits(level)
        padded, index = new.rows.pad(np.column_stack([values, limits]))
        fit = table(Labelled(index, ["fit", "lwr", "upr"], padded))
    if not se_fit:
        return fit
    # R prints no names for an unweighted fit's own rows, nor for a lone row or coefficient.
    several = min(model.rank, len(new.rows.source)) > 1
    named = response or (several and (not own or model.case_weights is not None))
    return _record(model, {"fit": fit, "se.fit": vector(*new.rows.pad(each.std_errors), named)})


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
    kinds = ("link", "response", "terms")[0 if generalized else 1 :]
    kind = kinds[0] if type is None else choose("type", type, kinds)
    interval = choose("interval", interval, INTERVALS)
    check_level(level)
    if generalized and interval != "none":
        raise ModelError(f"a {model.kind} has no `interval`; build one from `se_fit=True`")
    if interval == "prediction":
        require(model, LeastSquares, 'interval="prediction"')
    if is_dask_table(newdata) or (newdata is None and isinstance(model, InPartitions)):
        options = {"interval": interval, "level": level, "type": kind, "weights": weights}
        return lazy_prediction(predict, model, newdata, se_fit=se_fit, **options)
    new = rows_to_predict(model, newdata)
    extra = None if interval == "none" else np.zeros(1)
    if interval == "prediction":
        with np.errstate(divide="ignore"):
            extra = model.estimates.scale / _future_weights(
                model, new, newdata, weights, Caller(predict)
            )
    if kind == "terms":
        return _by_term(model, new, terms, se_fit, extra, level)
    return _whole(model, new, generalized and kind == "response", se_fit, extra, level)
