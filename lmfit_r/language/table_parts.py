"""Parts of the caller's tables and fits: `d$x`, `d[rows, "x"]`, `nrow(d)`, `resid(fit)`.

Only the part is remembered, so a fit never keeps the whole object.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import blaming, error_at
from lmfit_r.language.scope import Scope, column_of
from lmfit_r.language.subscripts import check_subscript
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import label_of
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame, as_table
from lmfit_r.values.matching import unlabelled_rows
from lmfit_r.values.operators import named_positions, positions
from lmfit_r.values.vectors import Fitted, Value

Evaluator = Callable[[Node, Scope], Value]

_OF_A_TABLE: dict[str, Callable[[pd.DataFrame], object]] = {
    "nrow": len,
    **dict.fromkeys(("rownames", "row.names"), lambda table: list(map(label_of, table.index))),
    "complete.cases": lambda table: table.notna().all(axis=1),
}
_OF_A_FIT = ("fitted", "fitted.values", "resid", "residuals", "predict", "hatvalues")
FUNCTIONS = (*_OF_A_TABLE, *_OF_A_FIT, "rstandard", "rstudent", "cooks.distance")


def is_table(node: Node, scope: Scope) -> bool:
    """Whether a node is one of the caller's tables, or some of its rows."""
    if node.kind == "index" and node.args[-1].kind == "empty":
        return is_table(node.args[0], scope)
    thing = scope.from_outside(node.value) if node.kind == "name" else None
    tabular = isinstance(thing, pd.DataFrame | dict) or is_foreign_table(thing)
    return tabular and node.value not in scope.columns()


def _subtable(node: Node, scope: Scope, evaluate: Evaluator) -> pd.DataFrame | pd.Series:
    """`table[["x"]]`, `table[, 2]` or `table[rows, ]`."""
    table = as_frame(_owner(node.args[0], scope, evaluate), deparse(node.args[0]))
    subscripts = node.args[1:]
    selectors = [None if part.kind == "empty" else evaluate(part, scope) for part in subscripts]
    for subscript, selector in zip(subscripts, selectors):
        check_subscript(subscript, selector, scope)
    rows = selectors[0] if len(selectors) > 1 else None
    columns = selectors[-1]
    with blaming(node):
        column_positions = np.arange(table.shape[1])
        if columns is not None:
            column_positions = named_positions(columns, [str(name) for name in table.columns])
        row_positions = np.arange(len(table)) if rows is None else positions(rows, len(table))
        if len(selectors) > 2 or (row_positions < 0).any() or (column_positions < 0).any():
            raise DataError("the subscripts are missing, too many or out of bounds")
    chosen = table.iloc[row_positions, column_positions]
    if rows is not None:  # Rows that were picked in R's words are paired by position, as in R.
        chosen = chosen.set_axis(unlabelled_rows(len(chosen)))
    return chosen.iloc[:, 0] if columns is not None and len(column_positions) == 1 else chosen


def _owner(node: Node, scope: Scope, evaluate: Evaluator) -> Any:
    """The caller's table or fit that a part is taken from."""
    if node.kind == "index":
        return _subtable(node, scope, evaluate)
    owner = scope.from_outside(node.value) if node.kind == "name" else None
    if owner is None:
        raise error_at(node, f"no table or fit `{deparse(node)}` was found")
    return owner


def _field(node: Node, scope: Scope, evaluate: Evaluator) -> object:
    """`table$x` or `fit$residuals`."""
    owner = _owner(node.args[0], scope, evaluate)
    label, name = deparse(node.args[0]), node.args[1]
    if len(node.args) > 2 or name.kind not in ("name", "string"):
        raise error_at(node, "`$` takes one column name")
    if isinstance(owner, Fitted):
        return owner._by_row(name.value, field=True)
    if isinstance(owner, dict) and name.value in owner:
        return owner[name.value]
    for field in (name.value, f"{name.value}_"):  # Python spells R's `lambda` as `lambda_`.
        if field in getattr(owner, "_fields", ()):  # A result, such as that of `prcomp`.
            return getattr(owner, field)
    table = as_table(owner, label)
    column = column_of(table, name.value)
    if column is None:
        nearest = suggestion(name.value, map(str, table.columns))
        raise error_at(node, f"no column `{name.value}` in `{label}`{nearest}")
    return column


def _function_of_owner(node: Node, scope: Scope, evaluate: Evaluator) -> object:
    """`nrow(table)` or `resid(fit)`."""
    name = node.function
    owner = _owner(node.args[0], scope, evaluate) if len(node.args) == 1 else None
    if name in _OF_A_TABLE:
        return _OF_A_TABLE[name](as_frame(owner, f"the argument of {name}"))
    if not isinstance(owner, Fitted):
        raise error_at(node, f"in a formula, `{name}()` takes just the name of a fit")
    return owner._by_row(name, field=False)


def part(node: Node, scope: Scope, evaluate: Evaluator) -> Value:
    """The value of a `$`, an indexing of a table, or one of `FUNCTIONS`."""
    label = deparse(node)
    value = scope.memory.inputs.get(label)
    if value is None:
        fetch = {"chain": _field, "index": _subtable, "call": _function_of_owner}[node.kind]
        value = scope.admit(label, fetch(node, scope, evaluate))
    if value is None:
        raise error_at(node, "this is not a column of values")
    return value
