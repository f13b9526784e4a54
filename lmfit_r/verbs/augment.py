"""`augment`: the data with fitted values and diagnostics."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFamily, HasIndependentRows, HasResiduals, require
from lmfit_r.design.extra_variables import places_in
from lmfit_r.design.replay import new_table
from lmfit_r.design.response import numeric_response
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.scope import Scope
from lmfit_r.listings.vectors import row_names
from lmfit_r.results.unlabelled import by_number, data_table
from lmfit_r.values.convert import as_frame
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.verbs.diagnostics.influence import Influence


@np.errstate(all="ignore")
def _diagnostics(model: HasIndependentRows, kind: str) -> dict[str, Array]:
    influence = Influence(model)
    columns = {
        ".hat": influence.hat,
        ".sigma": influence.sigma,
        ".cooksd": influence.cooks_distance(),
        ".std.resid": influence.standardized(kind),
    }
    if influence.held is not None:  # A row of zero weight has no influence.
        for name, values in columns.items():
            columns[name] = np.full(model.frame.count, NA if name == ".std.resid" else 0.0)
            columns[name][influence.held] = values
    return {".resid": model.residuals_of(kind if influence.generalized else "response"), **columns}


def _predictions(x: Any, newdata: Any, se_fit: bool, **arguments: Any) -> dict[str, Array]:
    result = x.predict(newdata, se_fit=se_fit, **arguments)
    values = np.asarray(result.fit if se_fit else result)
    columns = dict(zip((".fitted", ".lower", ".upper"), np.atleast_2d(values.T)))
    columns |= {".se.fit": np.asarray(result.se_fit)} if se_fit else {}
    rows = x.frame.rows
    if newdata is None and rows.padded and rows.complete is not None:
        return {name: own[~np.isnan(columns[".fitted"])] for name, own in columns.items()}
    return columns


@np.errstate(all="ignore")
def _new_residuals(model: HasResiduals, table: pd.DataFrame, fitted: Array) -> dict[str, Array]:
    """The residuals of new data that have the response."""
    label = model.response_label
    node = model.request.terms.variables[label]
    if isinstance(model, HasFamily) or not set(node.names()) <= set(table.columns):
        return {}
    memory = replace(model.frame.memory.copy(), inputs={}, labels={}, index=table.index)
    response = evaluate(node, Scope(table, {}, memory=memory))
    return {".resid": numeric_response(label, response) - fitted}


def _own_rows(model: HasResiduals, data: Any) -> pd.DataFrame:
    if data is None:
        return model.model.set_axis(model.frame.rows.labels.view())
    table, rows = as_frame(data), model.frame.rows
    if len(table) not in (len(rows.source), model.frame.count):
        raise ModelError("`data` must be the data of the fit; for other rows use `newdata`")
    bare = is_unlabelled(table.index) or is_unlabelled(rows.source)
    whole = bare and len(table) == len(rows.source)
    places = rows.positions if whole else places_in(rows, len(table), table, "data")
    return table if places is None else table.iloc[places]


def augment(
    x: HasResiduals,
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

    Args:
        x: A fit.
        data: The fit's data, to keep all its columns.
        newdata: Other rows to predict.
        se_fit, interval, conf_level, type_predict: Passed to `predict`.
        type_residuals: "deviance" or "pearson", for a glm.

    Returns:
        A DataFrame, with broom's columns `.fitted`, `.resid`, and, where the rows are
        independent, `.hat` and the other measures of influence.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> show(augment(fit)[".fitted"].max())
        [1] 80.73112
    """
    model = require(x, HasResiduals, "augment")
    added = _predictions(x, newdata, se_fit, interval=interval, level=conf_level, type=type_predict)
    if newdata is not None:
        table = as_frame(new_table(newdata))
        added |= _new_residuals(model, table, added[".fitted"])
    else:
        table = _own_rows(model, data)
        kind = choose("type_residuals", type_residuals, ("deviance", "pearson"))
        if isinstance(model, HasIndependentRows):
            added |= _diagnostics(model, kind)
        else:
            added[".resid"] = model.residuals_of(
                kind if isinstance(model, HasFamily) else "response"
            )
    result = pd.concat([table, pd.DataFrame(added, index=table.index, copy=True)], axis=1)
    rows = by_number(table.index)
    if not any(rows.equals(pd.RangeIndex(first, first + len(table))) for first in (0, 1)):
        result.insert(0, ".rownames", row_names(table.index))
    return data_table(result)
