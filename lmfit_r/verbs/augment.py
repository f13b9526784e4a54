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
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.verbs.diagnostics.influence import Influence


@np.errstate(all="ignore")
def _influence_columns(model: HasIndependentRows, residual_type: str) -> dict[str, Array]:
    """The measures of each row's influence. A row of zero weight has none."""
    influence = Influence(model)
    columns = {
        ".hat": influence.hat,
        ".sigma": influence.sigma,
        ".cooksd": influence.cooks_distance(),
        ".std.resid": influence.standardized(residual_type),
    }
    if influence.has_weight is not None:
        for name, values in columns.items():
            columns[name] = np.full(model.frame.count, NA if name == ".std.resid" else 0.0)
            columns[name][influence.has_weight] = values
    return columns


def _prediction_columns(fit: Any, newdata: Any, se_fit: bool, **arguments: Any) -> dict[str, Array]:
    """The fitted values, with any limits and standard errors, from the fit's own `predict`."""
    result = fit.predict(newdata, se_fit=se_fit, **arguments)
    values = np.asarray(result.fit if se_fit else result)
    columns = dict(zip((".fitted", ".lower", ".upper"), np.atleast_2d(values.T)))
    if se_fit:
        columns[".se.fit"] = np.asarray(result.se_fit)
    rows = fit.frame.rows
    if newdata is None and rows.padded and rows.complete is not None:
        # Under `na.exclude`, `predict` puts back the incomplete rows, which `augment` leaves out.
        complete = ~np.isnan(columns[".fitted"])
        return {name: column[complete] for name, column in columns.items()}
    return columns


@np.errstate(all="ignore")
def _new_response(model: HasResiduals, table: pd.DataFrame) -> Array | None:
    """The response of new rows, if they have its variables. As in broom, a glm gets none."""
    label = model.response_label
    node = model.request.terms.variables[label]
    if isinstance(model, HasFamily) or not set(node.names()) <= set(table.columns):
        return None
    memory = replace(model.frame.memory.copy(), inputs={}, labels={}, index=table.index)
    return numeric_response(label, evaluate(node, Scope(table, {}, memory=memory)))


def _fitted_rows(model: HasResiduals, data: Any) -> pd.DataFrame:
    """The rows that were fitted: of the model frame, or of `data` with all its columns."""
    rows = model.frame.rows
    if data is None:
        return model.model.set_axis(rows.labels.view())
    table = as_frame(data)
    if len(table) not in (len(rows.source), model.frame.count):
        raise ModelError("`data` must be the data of the fit; for other rows use `newdata`")
    lacks_labels = is_unlabelled(table.index) or is_unlabelled(rows.source)
    if lacks_labels and len(table) == len(rows.source):
        places = rows.positions
    else:
        places = places_in(rows, len(table), table, "data")
    return table if places is None else table.iloc[places]


def _is_numbered_in_order(index: pd.Index) -> bool:
    """Whether the row labels only count the rows, from 0 or from 1, and so need no column."""
    labels = by_number(index)
    return any(labels.equals(pd.RangeIndex(first, first + len(index))) for first in (0, 1))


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
    """Add each row's fitted value, residual and measures of influence to the data.

    Args:
        x: A fit.
        data: The table that was fitted, if you want all its columns and not only the model's.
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
    added = _prediction_columns(
        model, newdata, se_fit, interval=interval, level=conf_level, type=type_predict
    )
    if newdata is not None:
        table = as_frame(new_table(newdata))
        response = _new_response(model, table)
        if response is not None:
            with np.errstate(all="ignore"):
                added[".resid"] = response - added[".fitted"]
    else:
        table = _fitted_rows(model, data)
        residual_type = choose("type_residuals", type_residuals, ("deviance", "pearson"))
        is_generalized = isinstance(model, HasFamily)
        added[".resid"] = model.residuals_of(residual_type if is_generalized else "response")
        if isinstance(model, HasIndependentRows):
            added |= _influence_columns(model, residual_type)
    result = pd.concat([table, pd.DataFrame(added, index=table.index, copy=True)], axis=1)
    if not _is_numbered_in_order(table.index):
        result.insert(0, ".rownames", row_names(table.index))
    return data_table(result)
