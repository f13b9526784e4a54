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
from lmfit_r.values.convert import as_frame, as_table, is_foreign_table, label_of
from lmfit_r.values.matching import unlabelled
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
    thing = scope.outside.get(node.value) if node.kind == "name" else None
    tabular = isinstance(thing, pd.DataFrame | dict) or is_foreign_table(thing)
    return tabular and node.value not in scope.columns()


def _subtable(node: Node, scope: Scope, evaluate: Evaluator) -> Any:
    """`table[["x"]]`, `table[, 2]` or `table[rows, ]`."""
    table = as_frame(_owner(node.args[0], scope, evaluate), deparse(node.args[0]))
    *rows, columns = (None if a.kind == "empty" else evaluate(a, scope) for a in node.args[1:])
    for argument, selector in zip(node.args[1:], (*rows, columns)):
        check_subscript(argument, selector, scope)
    with blaming(node):
        picks = [np.arange(len(table)), np.arange(table.shape[1])]
        if columns is not None:
            picks[1] = named_positions(columns, [str(name) for name in table.columns])
        if rows and rows[0] is not None:
            picks[0] = positions(rows[0], len(table))
        if len(rows) > 1 or any((pick < 0).any() for pick in picks):
            raise DataError("the subscripts are missing, too many or out of bounds")
    chosen = table.iloc[picks[0], picks[1]]
    if rows and rows[0] is not None:  # Rows picked in R's words are paired in R's way.
        chosen = chosen.set_axis(unlabelled(len(chosen)))
    return chosen.iloc[:, 0] if columns is not None and len(picks[1]) == 1 else chosen


def _owner(node: Node, scope: Scope, evaluate: Evaluator) -> Any:
    if node.kind == "index":
        return _subtable(node, scope, evaluate)
    owner = scope.outside.get(node.value) if node.kind == "name" else None
    if owner is None:
        raise error_at(node, f"no table or fit `{deparse(node)}` was found")
    return owner


def _field(node: Node, scope: Scope, evaluate: Evaluator) -> object:
    owner, name, label = _owner(node.args[0], scope, evaluate), node.args[1], deparse(node.args[0])
    if len(node.args) > 2 or name.kind not in ("name", "string"):
        raise error_at(node, "`$` takes one column name")
    if isinstance(owner, Fitted):
        return owner._by_row(name.value, field=True)
    if isinstance(owner, dict) and name.value in owner:
        return owner[name.value]
    table = as_table(owner, label)
    column = column_of(table, name.value)
    if column is None:
        nearest = suggestion(name.value, map(str, table.columns))
        raise error_at(node, f"no column `{name.value}` in `{label}`{nearest}")
    return column


def _applied(node: Node, scope: Scope, evaluate: Evaluator) -> object:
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
        fetch = {"chain": _field, "index": _subtable, "call": _applied}[node.kind]
        value = scope.admit(label, fetch(node, scope, evaluate))
    if value is None:
        raise error_at(node, "this is not a column of values")
    return value
