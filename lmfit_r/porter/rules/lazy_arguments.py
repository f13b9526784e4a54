"""R evaluates an argument when it is first used, if ever. Python evaluates it before the call.

That makes no difference unless the argument draws or prints, or reads a variable that changes in
the meantime. Such a call is left.
"""

import enum
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.reasons import draws_randomly
from lmfit_r.porter.survey import is_operation, name_node, unbracketed
from lmfit_r.porter.translator import Translator

if TYPE_CHECKING:
    from lmfit_r.porter.closures import Definition

_PRINTS = frozenset({"print", "cat", "writeLines", "str"})


class _FirstUse(enum.Enum):
    """What some code does with a parameter."""

    IN_TIME = enum.auto()
    TOO_LATE = enum.auto()
    NOT_YET = enum.auto()


def _first_use(node: Node, parameter: str, must_wait: Callable[[Node], bool]) -> _FirstUse:
    """Whether code surely uses a parameter before it does anything that must wait for that."""
    if node == name_node(parameter):
        return _FirstUse.IN_TIME
    parts, branches = node.args, node.args[:0]
    if node.kind == "if" or is_operation(node, "&&", "||") or node.function == "switch":
        parts, branches = node.args[:1], node.args[1:]
    elif is_operation(node, "<-") and not node.args[0].args:
        parts = node.args[1:]
    for part in parts:
        use = _first_use(part, parameter, must_wait)
        if use is not _FirstUse.NOT_YET:
            return use
    uses = [_first_use(branch, parameter, must_wait) for branch in branches]
    if _FirstUse.TOO_LATE in uses or must_wait(node):
        return _FirstUse.TOO_LATE
    if len(uses) > 1 and set(uses) == {_FirstUse.IN_TIME} and node.kind != "chain":
        return _FirstUse.IN_TIME
    return _FirstUse.NOT_YET


def _split_off_functions(body: Node) -> tuple[Node, list[Node]]:
    """What a function runs when it is called, and the functions that it returns."""
    *first, last = body.args if body.kind == "block" and body.args else [body]
    if last.function == "return" and last.args:
        last = last.args[0]
    returned = last.args if last.function == "list" else [last]
    functions = [part for part in map(unbracketed, returned) if part.kind == "function"]
    return (Node("block", None, tuple(first)), functions) if functions else (body, [])


def _draws(called: Iterable[str]) -> bool:
    return any(map(draws_randomly, set(called) - {"replicate", "do.call"}))


def _prints(called: Iterable[str]) -> bool:
    return not _PRINTS.isdisjoint(called)


def draws_or_prints(r: Translator, node: Node) -> bool:
    """Whether an expression may do either, itself or in a function of the script's."""
    called = r.reach(node).called
    return _draws(called) or _prints(called)


def _keeps_order(
    r: Translator,
    body: Node,
    arguments: Mapping[str, Node],
    has_effect: Callable[[Iterable[str]], bool],
) -> bool:
    """Whether the body uses the arguments that have an effect in order, before any of its own."""
    waiting = [name for name, node in arguments.items() if has_effect(r.reach(node).called)]

    def must_wait(node: Node) -> bool:
        if node.kind == "call":
            function_alone = Node("call", node.value)
            return node.function == "return" or has_effect(r.reach(function_alone).called)
        return node.kind == "name" and node.value in waiting

    while waiting:
        if _first_use(body, waiting.pop(0), must_wait) is not _FirstUse.IN_TIME:
            return False
    return True


def _is_changed_before_use(r: Translator, body: Node, parameter: str, argument: Node) -> bool:
    """Whether the body changes a variable of the argument with `<<-`, and then uses that."""
    variables = set(argument.names())
    if variables.isdisjoint(r.machine.survey.outer) or parameter not in body.names():
        return False

    def changes_variable(node: Node) -> bool:
        is_change = node.kind == "call" or is_operation(node, "<<-")
        return is_change and not variables.isdisjoint(r.reach(node).outer)

    return _first_use(body, parameter, changes_variable) is _FirstUse.TOO_LATE


def check_lazy_arguments(
    r: Translator, definition: "Definition", given: Mapping[str, Node]
) -> None:
    """Refuse a call whose result hangs on when its arguments, given by parameter, are evaluated."""
    body, returned_functions = _split_off_functions(definition.node.args[-1])
    defaults = dict(zip(definition.node.tags, definition.node.args))
    arguments = {**given, **{name: node for name, node in defaults.items() if name not in given}}
    # To pass a function is not to call it.
    arguments = {name: x for name, x in arguments.items() if x.kind not in ("function", "name")}
    if not _keeps_order(r, body, arguments, _draws):
        raise CannotPort("R would make the draws in its arguments later than Python does, or never")
    if not _keeps_order(r, body, arguments, _prints):
        raise CannotPort("R would print from its arguments later than Python does, or never")
    caller = r.environment.definition
    variables = caller.reassigned if caller else r.machine.survey.assigned
    used_later = {name for function in returned_functions for name in function.names()}
    for parameter, argument in given.items():
        is_put_off = parameter in used_later and parameter not in body.names()
        may_have_changed = is_put_off and not variables.isdisjoint(argument.names())
        if may_have_changed or _is_changed_before_use(r, body, parameter, argument):
            raise CannotPort(f"R evaluates `{parameter}` later, when its value may have changed")
