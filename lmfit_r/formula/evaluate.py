"""Evaluating an R expression from its tree, with a fixed table of functions."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, FormulaError, LimitError, LmfitError, suggestion
from lmfit_r.formula import advice, operators
from lmfit_r.formula.contrasts import NAMED_CONTRASTS
from lmfit_r.formula.convert import as_frame, to_python, to_value
from lmfit_r.formula.deparse import deparse
from lmfit_r.formula.functions import FUNCTIONS, Function
from lmfit_r.formula.parse import error_at
from lmfit_r.formula.scope import Scope, column_of
from lmfit_r.formula.tree import Node
from lmfit_r.formula.values import Factor, Fitted, Logical, Value, array_of, length, text

_CONSTANTS: dict[str, Value] = {
    "TRUE": Logical(np.ones(1)),
    "FALSE": Logical(np.zeros(1)),
    "NA": Logical(np.full(1, np.nan)),
    "NULL": np.empty(0),
    "Inf": np.full(1, np.inf),
    "NaN": np.full(1, np.nan),
    "NA_real_": np.full(1, np.nan),
    "NA_character_": Factor(np.full(1, -1), [], text=True),
}
# Unlike constants, these give way to a column or a variable of the same name.
_DEFAULTS: dict[str, Value] = {
    "T": _CONSTANTS["TRUE"],
    "F": _CONSTANTS["FALSE"],
    "pi": np.full(1, np.pi),
    **{name: text(name) for name in NAMED_CONTRASTS},
}
_PACKAGES = ("base", "stats", "splines", "MASS")
FIT_FUNCTIONS = frozenset(
    {"fitted", "fitted.values", "resid", "residuals", "predict"}
    | {"rstandard", "rstudent", "hatvalues", "cooks.distance"}
)


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    """Put a caret under `node` for whatever goes wrong in applying it."""
    try:
        yield
    except (FormulaError, LimitError) as error:
        raise type(error)(str(error_at(node, str(error)))) from None
    except DataError as error:
        raise DataError(str(error_at(node, str(error)))) from None
    except (ValueError, TypeError, IndexError, ArithmeticError) as error:
        raise error_at(node, f"this can't be evaluated with these values ({error})") from error


def evaluate(node: Node, scope: Scope) -> Value:
    """The value of an expression."""
    match node.kind:
        case "name":
            return _variable(node, scope)
        case "number":
            return np.array([node.value])
        case "string":
            return text(node.value)
        case "constant":
            return _CONSTANTS[node.value]
        case "paren":
            return evaluate(node.args[0], scope)
        case "unary":
            operand = evaluate(node.args[0], scope)
            with _blaming(node):
                return operators.unary(node.value, operand)
        case "chain":
            return _field(node, scope) if node.tags[0] == "$" else _chain(node, scope)
        case "index":
            return _index(node, scope)
        case "call":
            return _call(node, scope)
    raise error_at(node, "an argument is missing here")


def references(node: Node, inputs: Container[str]) -> Iterator[str]:
    """The labels of the remembered inputs that an expression reads."""
    label = node.value if node.kind == "name" else deparse(node)
    if label in inputs:
        yield label
    else:
        for arg in node.args:
            yield from references(arg, inputs)


def _variable(node: Node, scope: Scope) -> Value:
    value = scope.variable(node.value)
    if value is None:
        value = _DEFAULTS.get(node.value)
    if value is None:
        raise error_at(node, advice.unknown_name(node.value, scope))
    return value


def _chain(node: Node, scope: Scope) -> Value:
    value = evaluate(node.args[0], scope)
    for symbol, operand in zip(node.tags, node.args[1:]):
        right = evaluate(operand, scope)
        with _blaming(node):
            value = operators.binary(symbol, value, right)
    return value


def _outside(node: Node, scope: Scope) -> Any:
    """The caller's table or fit that a name stands for."""
    return scope.outside.get(node.value) if node.kind == "name" else None


def _remembered(node: Node, scope: Scope, fetch: Callable[[], object]) -> Value:
    """A part of one of the caller's objects. Only the part is kept with the fit."""
    label = deparse(node)
    value = scope.memory.inputs.get(label)
    if value is None:
        value = scope.admit(label, fetch())
    if value is None:
        raise error_at(node, "this is not a column of values")
    return value


def _column(table: Any, name: str, node: Node) -> object:
    if isinstance(table, dict) and name in table:
        return table[name]
    frame = as_frame(table, deparse(node.args[0]))
    column = column_of(frame, name)
    if column is None:
        nearest = suggestion(name, map(str, frame.columns))
        raise error_at(node, f"no column `{name}` in `{deparse(node.args[0])}`{nearest}")
    return column


def _field(node: Node, scope: Scope) -> Value:
    """`table$column` or `fit$residuals`."""

    def fetch() -> object:
        owner, name = _outside(node.args[0], scope), node.args[1]
        if len(node.args) > 2 or name.kind not in ("name", "string"):
            raise error_at(node, "`$` takes one column name")
        if owner is None:
            raise error_at(node.args[0], f"no table or fit `{deparse(node.args[0])}` was found")
        if isinstance(owner, Fitted):
            return owner._by_row(name.value, field=True)
        return _column(owner, name.value, node)

    return _remembered(node, scope, fetch)


def _index(node: Node, scope: Scope) -> Value:
    target = node.args[0]
    selectors = [None if arg.kind == "empty" else evaluate(arg, scope) for arg in node.args[1:]]
    table = _outside(target, scope)
    is_table = isinstance(table, pd.DataFrame | dict) and target.value not in scope.columns()
    if is_table or deparse(node) in scope.memory.inputs:
        return _remembered(node, scope, lambda: _table_part(table, selectors, node))
    value = evaluate(target, scope)
    with _blaming(node):
        return operators.subscript(value, selectors)


def _table_part(table: Any, selectors: list[Value | None], node: Node) -> object:
    """`table[["x"]]`, `table[, 2]` or `table[rows, "x"]`."""
    frame = as_frame(table)
    with _blaming(node):
        if len(selectors) > 2 or selectors[-1] is None:
            raise DataError("pick one column of the table")
        columns = operators.named_positions(selectors[-1], [str(c) for c in frame.columns])
        rows = np.arange(len(frame))
        if len(selectors) == 2 and selectors[0] is not None:
            rows = operators.positions(selectors[0], len(frame))
        if (columns < 0).any() or (rows < 0).any():
            raise DataError("the subscript is missing or out of bounds")
        return frame.iloc[rows, columns[0] if len(columns) == 1 else columns]


def _of_fit(name: str, node: Node, scope: Scope) -> Value:
    def fetch() -> object:
        fit = _outside(node.args[0], scope) if len(node.args) == 1 else None
        if not isinstance(fit, Fitted):
            raise error_at(node, f"in a formula, `{name}()` takes just the name of a fit")
        return fit._by_row(name, field=False)

    return _remembered(node, scope, fetch)


def _call(node: Node, scope: Scope) -> Value:
    package, _, name = node.value.replace(":::", "::").rpartition("::")
    own = scope.function(node.value)
    if own is not None:
        return _call_own(own, node, scope)
    if name in FIT_FUNCTIONS:
        return _of_fit(name, node, scope)
    if name not in FUNCTIONS or (package and package not in _PACKAGES):
        raise error_at(node, advice.unknown_function(node.value, FUNCTIONS))
    return _call_builtin(FUNCTIONS[name], node, scope)


def _call_builtin(function: Function, node: Node, scope: Scope) -> Value:
    values = [evaluate(function.read(arg, place), scope) for place, arg in enumerate(node.args)]
    extras: dict[str, Any] = {}
    if function.learns:
        extras["state"] = scope.memory.states.setdefault(deparse(node), {})
    if function.labelled:
        bare = [arg.value if arg.kind == "name" else "" for arg in node.args]
        extras["column_names"] = [tag or name for tag, name in zip(node.tags, bare)]
    with _blaming(node):
        return function.apply(values, node.tags, extras)


def _call_own(function: Callable[..., Any], node: Node, scope: Scope) -> Value:
    """Call a function from `env` on copies of the arguments; single values arrive as scalars."""
    positional, named = [], {}
    for tag, arg in zip(node.tags, node.args):
        value = evaluate(arg, scope)
        literal = length(value) == 1 and not scope.memory.from_data.intersection(arg.names())
        plain = to_python(value)[0] if literal and array_of(value).ndim == 1 else to_python(value)
        if tag:
            named[tag.replace(".", "_")] = plain
        else:
            positional.append(plain)
    try:
        result = to_value(function(*positional, **named), deparse(node))
    except LmfitError:
        raise
    except Exception as error:
        raise error_at(node, f"`{node.value}` raised {type(error).__name__}: {error}") from error
    if result is None:
        raise error_at(node, f"`{node.value}` must return an array or a Series")
    return result
