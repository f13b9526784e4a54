"""Variables that go with a fit's rows without being in its model: clusters, an ordering."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.request import Request, scope_of
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import expand
from lmfit_r.values.convert import to_value
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.values.long_integers import exact_of, rank_integers
from lmfit_r.values.matching import check_labels, is_unlabelled, labels_of
from lmfit_r.values.vectors import Factor, Value, array_of, as_factor, length, missing, take


def places_in(rows: Rows, count: int, origin: object, name: str) -> Array | None:
    """Where `rows` are among `count` values; None if those need no picking.

    The values may be for each row of the data, or for each of `rows`; other lengths are the
    caller's to refuse. `origin` is the user's object, or the scope that they were evaluated in.
    """
    if isinstance(origin, Scope) and count == len(rows.source):
        return rows.positions
    labels = origin.rows(count) if isinstance(origin, Scope) else labels_of(origin)
    for_all_data = count == len(rows.source)
    if labels is None or is_unlabelled(labels) or is_unlabelled(rows.labels):
        if for_all_data and _rearranges(rows):
            raise DataError(
                f"`subset` shuffles or repeats the rows, so `{name}` may be in the order of the "
                f'data or of the fit; make it a column of the data and name it, as in "~{name}"'
            )
    elif count == len(rows.labels) and labels.equals(rows.labels):
        return None
    elif for_all_data:
        check_labels(name, labels, "fitted_data" if name == "data" else "data", rows.source)
    else:
        check_labels(name, labels, "fit.model", rows.labels)
    return rows.positions if for_all_data else None


def _rearranges(rows: Rows) -> bool:
    """Whether the rows are as many as the data's, yet not the same."""
    places = rows.positions
    if places is None or len(places) != len(rows.source):
        return False
    return not np.array_equal(places, np.arange(len(places)))


def _on_rows(frame: Frame, label: str, value: Value | None, origin: object) -> Value:
    """A variable on the rows of a fit, in none of which it may be missing."""
    places = None if value is None else places_in(frame.rows, length(value), origin, label)
    if value is not None and places is not None:
        value = take(value, places)
    if value is None or array_of(value).shape != (frame.count,):
        raise DataError(f"`{label}` must have a value for each row of the data, or of the fit")
    if missing(value).any():
        raise DataError(f"`{label}` is missing in {frame.rows.name(missing(value))}")
    if (exact := exact_of(value)) is not None:  # Their ranks group and order as they do.
        return rank_integers(array_of(value), exact)[0].astype(float)
    return value


def _column_on_rows(frame: Frame, label: str, column: Any) -> Value:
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
        columns = as_frame(given).items()
        values = [_column_on_rows(frame, str(name), column) for name, column in columns]
    else:
        values = [_column_on_rows(frame, argument, given)]
    if not values:
        raise DataError(f"`{argument}` names no variable")
    return values


def row_order(request: Request, frame: Frame, order_by: Any, caller: Mapping[str, Any]) -> Array:
    """The places of a fit's rows in the order of `order_by`: as in R, of its last variable."""
    key = row_values(request, frame, order_by, "order_by", caller)[-1]
    if isinstance(key, Factor):
        key = as_factor(key)  # This puts the levels of text in R's order.
    return array_of(key).argsort(kind="stable")
