"""Variables that go with a fit's rows without being in its model: clusters, an ordering."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, scope_of
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand
from lmfit_r.values.convert import aligned, as_frame, to_value
from lmfit_r.values.vectors import Value, array_of, length, missing, take


def _on_rows(frame: Frame, label: str, value: Value | None) -> Value:
    rows = frame.rows
    if value is not None and length(value) == len(rows.source) and rows.positions is not None:
        value = take(value, rows.positions)
    if value is None or array_of(value).shape != (frame.count,):
        raise DataError(f"`{label}` must have a value for each row of the data, or of the fit")
    if missing(value).any():
        raise DataError(f"`{label}` is missing in {rows.name(missing(value))}")
    return value


def _converted(frame: Frame, label: str, column: Any) -> Value | None:
    if isinstance(column, pd.Series):
        whole = len(column) == len(frame.rows.source)
        column = aligned(column, frame.rows.source if whole else frame.rows.labels, label)
    return to_value(column, label)


def row_values(
    request: Request, frame: Frame, given: Any, argument: str, caller: Mapping[str, Any]
) -> list[Value]:
    """The variables of a one-sided formula, a vector or a table, on the rows of a fit."""
    values: dict[str, Value | None]
    if isinstance(given, str):
        scope = scope_of(request, frame, caller)
        terms = expand(parse_formula(given if "~" in given else f"~{given}"))
        values = {label: evaluate(node, scope) for label, node in terms.variables.items()}
    else:
        table = as_frame(given) if isinstance(given, pd.DataFrame | dict) else {argument: given}
        values = {str(name): _converted(frame, str(name), table[name]) for name in table}
    if not values:
        raise DataError(f"`{argument}` names no variable")
    return [_on_rows(frame, label, value) for label, value in values.items()]
