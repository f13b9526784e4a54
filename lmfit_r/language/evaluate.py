"""Evaluating an R expression from its tree, with a fixed table of functions."""

from collections.abc import Callable, Container, Iterator
from typing import Any

import numpy as np

from lmfit_r.base.errors import LmfitError
from lmfit_r.language import table_parts, unknown_names
from lmfit_r.language.deparse import deparse
from lmfit_r.language.functions import FUNCTIONS, TIME_METHODS, Function
from lmfit_r.language.parse import blaming, error_at
from lmfit_r.language.rival_functions import refuse_rival
from lmfit_r.language.scope import Scope
from lmfit_r.language.subscripts import check_comparison, check_subscript
from lmfit_r.language.tree import Node
from lmfit_r.values import operators
from lmfit_r.values.contrasts import NAMED_CONTRASTS
from lmfit_r.values.convert import as_typed, to_python, to_value
from lmfit_r.values.long_integers import LONG, with_exact
from lmfit_r.values.vectors import Factor, Logical, Times, Value, array_of, length, text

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
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "%in%")
_CONVERSIONS_TO_NUMBERS = ("as.numeric", "as.double", "as.integer", "unclass")
_PACKAGES = ("base", "stats", "splines", "MASS")


def evaluate(node: Node, scope: Scope) -> Value:
    """The value of an expression."""
    match node.kind:
        case "name":
            return _variable(node, scope)
        case "number":
            return np.array([node.value]) if node.value < LONG else _long_number(node)
        case "string":
            return text(node.value)
        case "constant":
            return _CONSTANTS[node.value]
        case "paren":
            return evaluate(node.args[0], scope)
        case "unary":
            operand = evaluate(node.args[0], scope)
            with blaming(node):
                return operators.unary(node.value, operand)
        case "chain":
            if node.tags[0] == "$":
                return table_parts.part(node, scope, evaluate)
            return _chain(node, scope)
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


def _long_number(node: Node) -> Value:
    """A number with every digit that was written, since it may be an ID."""
    exact = np.array([int(node.value)], object) if np.isfinite(float(node.value)) else None
    return with_exact(np.array([float(node.value)]), exact)


def _variable(node: Node, scope: Scope) -> Value:
    value = scope.variable(node.value)
    if value is None:
        value = _DEFAULTS.get(node.value)
    if value is None:
        raise error_at(node, unknown_names.unknown_name(node.value, scope))
    return value


def _as_written(node: Node, scope: Scope) -> Value:
    """A value to compare or to group by, where a float32's last bits would tip the balance."""
    value = evaluate(node, scope)
    if not scope.memory.float32 or not isinstance(value, np.ndarray):
        return value
    while node.kind == "paren" or (node.function in ("I", "as.numeric") and node.args):
        node = node.args[0]
    label = node.value if node.kind == "name" else deparse(node)
    return as_typed(value) if label in scope.memory.float32 else value


def _chain(node: Node, scope: Scope) -> Value:
    """A run of operators of one precedence, from left to right."""
    read = _as_written if node.tags[0] in _COMPARISONS else evaluate
    value = read(node.args[0], scope)
    for place, (symbol, operand) in enumerate(zip(node.tags, node.args[1:])):
        right = read(operand, scope)
        state = None
        # R picks the unit of a difference of times by its size, and new data must keep that unit.
        if symbol == "-" and (isinstance(value, Times) or isinstance(right, Times)):
            state = scope.memory.states.setdefault(f"{deparse(node)} at {place}", {})
        with blaming(node):
            value = operators.binary(symbol, value, right, state)
    if node.tags[0] in _COMPARISONS:
        check_comparison(node, scope)
    return value


def _index(node: Node, scope: Scope) -> Value:
    if table_parts.is_table(node.args[0], scope) or deparse(node) in scope.memory.inputs:
        return table_parts.part(node, scope, evaluate)
    selectors = [None if arg.kind == "empty" else evaluate(arg, scope) for arg in node.args[1:]]
    for argument, selector in zip(node.args[1:], selectors):
        check_subscript(argument, selector, scope)
    value = evaluate(node.args[0], scope)
    with blaming(node):
        return operators.subscript(value, selectors)


def _call(node: Node, scope: Scope) -> Value:
    package, _, name = node.value.replace(":::", "::").rpartition("::")
    users_function = scope.function(node.value)
    if users_function is not None:
        return _call_users_function(users_function, node, scope)
    if name in table_parts.FUNCTIONS:
        return table_parts.part(node, scope, evaluate)
    if name not in FUNCTIONS or (package and package not in _PACKAGES):
        raise error_at(node, unknown_names.unknown_function(node.value, FUNCTIONS))
    refuse_rival(node, scope)
    return _call_builtin(FUNCTIONS[name], node, scope)


def _call_builtin(function: Function, node: Node, scope: Scope) -> Value:
    read = _as_written if function.makes_factor else evaluate
    values = [
        None if arg.kind == "empty" else read(function.read(arg, place), scope)
        for place, arg in enumerate(node.args)
    ]
    if function.name in _CONVERSIONS_TO_NUMBERS:
        scope.counted += [value for value in values if isinstance(value, Times) and value.dates]
    if function.name in TIME_METHODS and any(isinstance(value, Times) for value in values):
        function = TIME_METHODS[function.name]
    extras: dict[str, Any] = {}
    if function.learns:
        extras["state"] = scope.memory.states.setdefault(deparse(node), {})
    if function.takes_column_names:
        bare = [arg.value if arg.kind == "name" else "" for arg in node.args]
        extras["column_names"] = [tag or name for tag, name in zip(node.tags, bare)]
    with blaming(node):
        return function.apply(values, node.tags, extras)


def _python_argument(node: Node, scope: Scope) -> Any:
    """A copy of an argument's value. A single value that isn't a column's arrives as a scalar."""
    value = evaluate(node, scope)
    is_single = length(value) == 1 and array_of(value).ndim == 1
    if not is_single or scope.memory.from_data.intersection(node.names()):
        return to_python(value)
    scalar = to_python(value)[0]
    return int(scalar) if isinstance(scalar, float) and scalar.is_integer() else scalar


def _call_users_function(function: Callable[..., Any], node: Node, scope: Scope) -> Value:
    """Call a function that was given in `env`."""
    positional, named = [], {}
    for tag, argument in zip(node.tags, node.args):
        if tag:
            named[tag.replace(".", "_")] = _python_argument(argument, scope)
        else:
            positional.append(_python_argument(argument, scope))
    try:
        result = to_value(function(*positional, **named), deparse(node))
    except LmfitError:
        raise
    except Exception as error:
        raise error_at(node, f"`{node.value}` raised {type(error).__name__}: {error}") from error
    if result is None:
        raise error_at(node, f"`{node.value}` must return an array or a Series")
    return result
