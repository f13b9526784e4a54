"""Predictions for the rows of a Dask DataFrame, as a lazy Series or DataFrame."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import pandas as pd

from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.partitioned import NUMBERS, InPartitions, plain
from lmfit_r.design.partitions.allowed import RowAnalysis
from lmfit_r.design.partitions.passes import map_lazily, select_columns
from lmfit_r.design.replay import needed_variables, per_row_inputs
from lmfit_r.language.parse import error_at
from lmfit_r.language.scope import Scope
from lmfit_r.results.printable import Record
from lmfit_r.values.dask_rows import needs_rows


def _as_one_table(result: Any) -> pd.Series | pd.DataFrame:
    """Dask has no lazy list, so the standard errors become a column beside the predictions."""
    if not isinstance(result, Record):
        return result
    fit = plain(result["fit"])
    table = fit.to_frame("fit") if isinstance(fit, pd.Series) else fit
    return table.assign(**{"se.fit": result["se.fit"].to_numpy()})


def _needed_columns(model: HasDesign) -> list[str]:
    """The columns that new data need. Refuses a term that a partition can't work out alone."""
    frame = model.frame.schema
    nodes = list(needed_variables(model.design, model.request.extras.offset).values())
    names = per_row_inputs(frame, nodes)
    scope = Scope(None, {}, memory=frame.memory.copy())
    analysis = RowAnalysis(names, scope)
    for node in nodes:
        analysis.check(node)
        analysis.check_recycling(node, scope)
        for part in analysis.walk(node):
            if analysis.builtin(part) == "droplevels":  # It remembers nothing of the fitted data.
                raise error_at(
                    part, "`droplevels()` can't be applied to a Dask DataFrame's new rows"
                )
    return names


def _empty_result(interval: str, se_fit: bool) -> pd.Series | pd.DataFrame:
    """A result without rows, from which Dask learns the columns and their types."""
    names = ["fit"]
    if interval != "none":
        names += ["lwr", "upr"]
    if se_fit:
        names.append("se.fit")
    return NUMBERS if len(names) == 1 else pd.DataFrame(columns=names, dtype=float)


def lazy_prediction(
    predict: Callable[..., Any], model: HasDesign, newdata: Any, **options: Any
) -> Any:
    """What `predict` gives for each partition of `newdata`, or else of the fitted data."""
    if options["type"] == "terms":
        needs_rows('`type="terms"`')
    if not isinstance(options["weights"], Real | None):
        needs_rows("`weights` that are not one number")
    empty = _empty_result(options["interval"], options["se_fit"])
    if newdata is None:
        assert isinstance(model, InPartitions)
        return model.lazily(lambda fit: _as_one_table(predict(fit, **options)), empty)
    columns = select_columns(newdata, _needed_columns(model))
    fit = model.viewer(model.frame.schema) if isinstance(model, InPartitions) else model
    predict(fit, columns._meta)  # So that a missing column is refused now.
    functions = dict(fit.frame.memory.functions)  # A fit's pickle loses those that have no name.

    def predict_partition(table: pd.DataFrame) -> pd.Series | pd.DataFrame:
        fit.frame.memory.functions.update(functions)
        if not len(table):
            return empty.set_axis(table.index)
        return plain(_as_one_table(predict(fit, table, **options)))

    return map_lazily(columns, predict_partition, empty)
