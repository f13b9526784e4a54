"""Copies.

R copies a shared value when it is changed. Here a value is copied as it is assigned,
but only if the script goes on to change one of the two in place.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import (
    has_names,
    is_list,
    is_mutable,
    is_series,
    is_single,
)
from lmfit_r.porter.survey import is_operation, unbracketed
from lmfit_r.porter.translator import Translator

# These always make a new value, which nothing else shares.
_FRESH = frozenset(
    """
    c rep seq numeric integer logical character vector data.frame matrix cbind rbind read.csv
    read.table factor sample rnorm runif ifelse paste paste0 seq_len seq_along merge
    """.split()
)


# These may give their argument back, or a view of it.
_SHARING = frozenset(
    "t rev head tail unname as.numeric as.double as.integer as.vector as.matrix as.data.frame "
    "as.factor as.character as.list I identity invisible drop with na.omit unlist setNames split "
    "lapply sapply get diag subset c append round switch Map Reduce Filter replicate force".split()
)


def _may_be_shared(r: Translator, node: Node) -> bool:
    """Whether a value may share its memory with a variable that the script changes in place."""
    node = unbracketed(node)
    if node.kind == "name":
        return r.machine.may_change(node.value) or r.column(node.value) is not None
    if node.kind == "index" or is_operation(node, "$") or node.function in _SHARING:
        return any(_may_be_shared(r, arg) for arg in node.args[: 2 if node.kind == "call" else 1])
    is_call = node.kind == "call" and r.environment.owner(r.machine.spell(node.function))
    if is_call or node.kind == "function":
        # A function may give back an argument, or any variable that it can see.
        seen = [x for x in r.reach(node).mentioned if x in r.machine.survey.assigned]
        return any(map(r.machine.may_change, node.names() + seen)) or bool(r.machine.survey.outer)
    return node.kind in ("if", "apply")


def _is_new(node: Node) -> bool:
    """Whether an expression surely makes a value of which no part is shared."""
    node = unbracketed(node)
    if node.kind in ("number", "string", "constant", "function"):
        return True
    if node.kind == "unary":
        return node.value != "+"
    if node.function == "c" and len(node.args) == 1:
        return _is_new(node.args[0])
    if node.kind == "chain":
        return not is_operation(node, "$")
    if node.function == "list":
        return all(map(_is_new, node.args))
    return node.function in _FRESH


def _containers(value: Any) -> Iterator[Any]:
    """A value, if it can be changed in place, and all such values within it."""
    if is_mutable(value):
        yield value
    if is_list(value):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _containers(part)


def _copy_of_list(items: Code) -> Code:
    """`deepcopy` keeps one vector that is in a list twice as one, so then each is copied apart."""
    identities = [id(part) for part in _containers(items.value)]
    if len(set(identities)) == len(identities):
        return Code(f"deepcopy({items})")
    if isinstance(items.value, dict):
        return Code(f"{{name: deepcopy(part) for name, part in {items.atom}.items()}}")
    return Code(f"[deepcopy(part) for part in {items}]")


def check_unshared(r: Translator, place: Code) -> None:
    """Refuse to change a value in place if, for all the copies made, it is also held elsewhere."""
    value = place.value

    def is_same_memory(other: Any) -> bool:
        are_arrays = isinstance(value, np.ndarray) and isinstance(other, np.ndarray)
        return other is value or (are_arrays and np.shares_memory(value, other))

    variables = [x for name, x in r.environment.variables.items() if not name.startswith("_")]
    if sum(map(is_same_memory, _containers(variables))) > 1:
        raise CannotPort("it changes a value that Python would share with another variable")


def owned(r: Translator, value: Code, will_change: bool = False) -> Code:
    """A value that can be kept, or changed in place, without touching any other variable."""
    if value.node is None or not (will_change or _may_be_shared(r, value.node)):
        return value
    joins_lists = value.node.function == "c" and is_list(value.value)
    if _is_new(value.node) and not joins_lists:
        return value
    # A single value needs no copy, unless the same Python must also do for a vector.
    if not is_mutable(value.value) and not (r.general and is_single(value.value)):
        return value
    r.translation.copies = True
    if is_list(value.value):
        return _copy_of_list(value)
    named = has_names(value.value) if is_series(value.value) else None
    text = f"deepcopy({value})" if r.general else f"{value.atom}.copy()"
    return Code(text, named=named, shape=value.shape)
