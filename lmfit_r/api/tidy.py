"""Results as plain DataFrames, with the column names of the broom package."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.api.prediction import predict
from lmfit_r.api.tables import own_limits
from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.inference import coefficients, criteria
from lmfit_r.inference.influence import Influence
from lmfit_r.inference.model import LinearModel, Model, numeric_response
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.scope import Scope
from lmfit_r.listings.vectors import row_names
from lmfit_r.results.experiments import Comparisons
from lmfit_r.results.fits import VarianceFit, model_of, model_table
from lmfit_r.results.htest import HTest
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.summaries import Summary, aov_summary
from lmfit_r.values.convert import aligned, as_frame

_COEFFICIENT_COLUMNS = ("estimate", "std.error", "statistic", "p.value")
_ANOVA_COLUMNS = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    **dict.fromkeys(("Res.Df", "Resid. Df"), "df.residual"),
    **dict.fromkeys(("F", "F value", "F values", "Chisq", "LR Chisq"), "statistic"),
    **dict.fromkeys(("Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)"), "p.value"),
}


def _tidy_coefficients(
    names: Any, values: Array, limits: Array | None, exponentiate: bool
) -> pd.DataFrame:
    columns = {"term": list(names), **dict(zip(_COEFFICIENT_COLUMNS, values.T))}
    if limits is not None:
        columns |= {"conf.low": limits[:, 0], "conf.high": limits[:, 1]}
    if exponentiate:
        scaled = columns.keys() & {"estimate", "conf.low", "conf.high"}
        columns |= {name: np.exp(columns[name]) for name in scaled}
    return pd.DataFrame(columns)


def _tidy_fit(model: Model, level: float | None, exponentiate: bool) -> pd.DataFrame:
    padded = model.solution.padded
    values = padded(coefficients.own_table(model).values)
    limits = padded(own_limits(model, level)) if level else None
    return _tidy_coefficients(model.design.names, values, limits, exponentiate)


def _tidy_table(x: Table, level: float | None, exponentiate: bool) -> pd.DataFrame:
    values, details = x.to_numpy(), x._details
    if "df" in details:
        estimates, errors, df = values[:, 0], values[:, 1], details["df"]
        limits = coefficients.wald_intervals(estimates, errors, df, level) if level else None
        return _tidy_coefficients(x.index, values, limits, exponentiate)
    columns = {_ANOVA_COLUMNS.get(name, name): own for name, own in zip(x.columns, values.T)}
    if "estimate" in details:  # A row for each hypothesis, with the joint test beside it.
        columns = {name: columns[name][-1] for name in ("statistic", "p.value", *columns)}
    return pd.DataFrame({"term": x.index.tolist(), **details, **columns})


def _tidy_comparisons(x: Comparisons) -> pd.DataFrame:
    tables = x._tables
    terms = [term for term, own in tables.items() for _ in own.rows]
    contrasts = [row for own in tables.values() for row in own.rows]
    values = np.vstack([own.values for own in tables.values()])
    numbers = dict(zip(("estimate", "conf.low", "conf.high", "adj.p.value"), values.T))
    return pd.DataFrame({"term": terms, "contrast": contrasts, "null.value": 0.0, **numbers})


def tidy(
    x: Any, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A row for each coefficient, term or comparison of a fit, a table or a test.

    `conf_int` adds the limits of `confint`. `exponentiate` gives odds ratios or rate ratios.
    """
    check_level(conf_level, "conf_level")
    level = conf_level if conf_int else None
    if isinstance(x, Comparisons):
        return _tidy_comparisons(x)
    if isinstance(x, HTest):
        row: dict[str, Any] = {
            "statistic": x.statistic,
            "p.value": x.p_value,
            "parameter": x.parameter,
        }
        row |= {"method": x.method, "alternative": x.alternative}
        return pd.DataFrame({name: [value] for name, value in row.items() if value is not None})
    x = aov_summary(x._model) if isinstance(x, VarianceFit) else x
    if isinstance(x, Table):
        return _tidy_table(x, level, exponentiate)
    return _tidy_fit(
        x._model if isinstance(x, Summary) else model_of(x, "tidy"), level, exponentiate
    )


def glance(x: Any) -> pd.DataFrame:
    """One row of statistics for a fit or a test."""
    if isinstance(x, HTest):
        return tidy(x)
    row = criteria.fit_statistics(x._model if isinstance(x, Summary) else model_of(x, "glance"))
    if isinstance(x, VarianceFit):
        row = {
            name: row[name] for name in ("logLik", "AIC", "BIC", "deviance", "nobs", "r.squared")
        }
    return pd.DataFrame({name: np.array([value]) for name, value in row.items()}, copy=False)


@np.errstate(all="ignore")
def _diagnostics(model: Model, kind: str) -> dict[str, Array]:
    influence = Influence(model)
    columns = {
        ".hat": influence.hat,
        ".sigma": influence.sigma,
        ".cooksd": influence.cooks_distance(),
        ".std.resid": influence.standardized(kind),
    }
    if influence.held is not None:  # broom gives zeros to the rows of zero weight.
        for name, values in columns.items():
            columns[name] = np.zeros(model.frame.count)
            columns[name][influence.held] = values
    return {".resid": model.residuals(kind if influence.generalized else "response"), **columns}


def _predictions(x: Any, newdata: Any, se_fit: bool, **arguments: Any) -> dict[str, Array]:
    result = predict(x, newdata, se_fit, **arguments)
    values = np.asarray(result.fit if se_fit else result)
    columns = dict(zip((".fitted", ".lower", ".upper"), np.atleast_2d(values.T)))
    columns |= {".se.fit": np.asarray(result.se_fit)} if se_fit else {}
    rows = x._model.frame.rows
    padded = newdata is None and rows.padded and rows.complete is not None
    return (
        {name: own[~np.isnan(columns[".fitted"])] for name, own in columns.items()}
        if padded
        else columns
    )


def _new_residuals(model: Model, table: pd.DataFrame, fitted: Array) -> dict[str, Array]:
    """The residuals of new data that have the response."""
    label = model.response_label
    node = model.design.terms.variables[label]
    if not isinstance(model, LinearModel) or not set(node.names()) <= set(table.columns):
        return {}
    memory = replace(model.frame.memory.copy(), inputs={}, index=table.index)
    with np.errstate(all="ignore"):
        return {
            ".resid": numeric_response(label, evaluate(node, Scope(table, {}, memory=memory)))
            - fitted
        }


def _own_rows(model: Model, data: Any) -> pd.DataFrame:
    table, rows = as_frame(data), model.frame.rows
    if len(table) == len(rows.source):
        table = aligned(table, rows.source, "data")
        return table if rows.positions is None else table.iloc[rows.positions]
    if len(table) != model.frame.count:
        raise ModelError("`data` must be the data of the fit; for other rows use `newdata`")
    return aligned(table, rows.labels, "data")


def augment(
    x: Any,
    data: Any = None,
    newdata: Any = None,
    se_fit: bool = False,
    *,
    interval: str = "none",
    conf_level: float = 0.95,
    type_predict: str | None = None,
    type_residuals: str = "deviance",
) -> pd.DataFrame:
    """The model's variables (or `data`, or `newdata`) with fitted values and diagnostics.

    `se_fit`, `interval` and `type_predict` are passed to `predict`. `type_residuals` is
    "deviance" or "pearson", for a glm.
    """
    model = model_of(x, "augment")
    added = _predictions(x, newdata, se_fit, interval=interval, level=conf_level, type=type_predict)
    if newdata is not None:
        table = as_frame(newdata, "newdata")
        added |= _new_residuals(model, table, added[".fitted"])
    else:
        table = model_table(model) if data is None else _own_rows(model, data)
        added |= _diagnostics(
            model, choose("type_residuals", type_residuals, ("deviance", "pearson"))
        )
    result = pd.concat([table, pd.DataFrame(added, index=table.index, copy=False)], axis=1)
    if not any(table.index.equals(pd.RangeIndex(first, first + len(table))) for first in (0, 1)):
        result.insert(0, ".rownames", row_names(table.index))
    return result
