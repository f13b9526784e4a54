"""Variables that go with a fit's rows without being in its model: clusters, an ordering."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.request import Request, scope_of
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import expand
from lmfit_r.values.convert import as_frame, is_foreign_table, to_value
from lmfit_r.values.matching import check_labels, labels_agree, labels_of
from lmfit_r.values.vectors import Value, array_of, length, missing, take


def places_in(rows: Rows, count: int, origin: object, name: str) -> Array | None:
    """Where `rows` are among `count` values; None if those need no picking.

    The values may be for each row of the data, or for each of `rows`; other lengths are the
    caller's to refuse. `origin` is the user's object, or the scope that they were evaluated in.
    """
    if isinstance(origin, Scope) and count == len(rows.source):
        return rows.positions
    labels = origin.rows(count) if isinstance(origin, Scope) else labels_of(origin)
    own = rows.labels
    if count == len(own) and (labels is None or labels_agree(labels, own)):
        # A subset that is as long as the data may still shuffle or repeat its rows.
        by_data = labels is not None and not labels.equals(own) and labels.equals(rows.source)
        return rows.positions if by_data else None
    if labels is not None:
        check_labels(name, labels, "data", rows.source if count == len(rows.source) else own)
    return rows.positions if count == len(rows.source) else None


def _on_rows(frame: Frame, label: str, value: Value | None, origin: object) -> Value:
    places = None if value is None else places_in(frame.rows, length(value), origin, label)
    if value is not None and places is not None:
        value = take(value, places)
    if value is None or array_of(value).shape != (frame.count,):
        raise DataError(f"`{label}` must have a value for each row of the data, or of the fit")
    if missing(value).any():
        raise DataError(f"`{label}` is missing in {frame.rows.name(missing(value))}")
    return value


def _converted(frame: Frame, label: str, column: Any) -> Value:
    return _on_rows(frame, label, to_value(column, label), column)


def row_values(
    request: Request, frame: Frame, given: Any, argument: str, caller: Mapping[str, Any]
) -> list[Value]:
    """The variables of a one-sided formula, a vector or a table, on the rows of a fit."""
    if isinstance(given, str):
        scope = scope_of(request, frame, caller)
        terms = expand(parse_formula(given if "~" in given else f"~{given}"))
        values = [
            _on_rows(frame, label, evaluate(node, scope), scope)
            for label, node in terms.variables.items()
        ]
    elif isinstance(given, pd.DataFrame | dict) or is_foreign_table(given):
        values = [_converted(frame, str(name), own) for name, own in as_frame(given).items()]
    else:
        values = [_converted(frame, argument, given)]
    if not values:
        raise DataError(f"`{argument}` names no variable")
    return values
