"""R that Python can't say as it stands, put in the form of R that it can.

In R everything is an expression: an assignment may stand in an argument, and braces or `switch`
on the right of an assignment. Python needs statements for these.
"""

from dataclasses import replace

from lmfit_r.language.tree import Node
from lmfit_r.porter.registry import arguments_of
from lmfit_r.porter.survey import (
    Survey,
    assigned_name,
    is_assignment,
    is_formula,
    is_operation,
    r_call,
    r_operation,
    unbracketed,
)

NULL = Node("constant", "NULL")
# These only keep warnings and messages quiet.
QUIET = ("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages")
# These evaluate an argument later, elsewhere, several times or never.
_DEFERRING = frozenset(
    "with within replicate local quote expression substitute bquote curve switch try tryCatch "
    "subset transform mutate summarise summarize filter aes ifelse system.time".split()
)


def block(*statements: Node) -> Node:
    """The syntax of braces round these statements."""
    return Node("block", None, statements)


def switch_as_if(node: Node) -> Node | None:
    """A `switch` on a variable as a chain of `if` and `else`."""
    chooser, *alternatives = arguments_of(node)
    if chooser.node.kind != "name" or not alternatives:
        return None
    by_name = any(name for name, _ in alternatives)
    cases: list[tuple[list[Node], Node]] = []
    keys: list[Node] = []
    result = None
    for number, (name, value) in enumerate(alternatives, 1):
        if by_name and not name:
            result = value
            continue
        keys.append(Node("string", name) if by_name else Node("number", float(number)))
        if value.kind != "empty":  # An empty alternative falls through to the next.
            cases.append((keys, value))
            keys = []
    for keys, value in reversed(cases):
        # `switch` takes a factor by its codes, which `as.switch` refuses.
        subject = r_call("as.switch", chooser.node, keys[0])
        test = r_operation(subject, "==", keys[0])
        if len(keys) > 1:
            test = r_operation(subject, "%in%", r_call("c", *keys))
        result = Node("if", None, (test, value) if result is None else (test, value, result))
    return result


def _assign_within(target: Node, symbol: str, value: Node) -> Node | None:
    """`x <- if (a) b else c` as `if (a) x <- b else x <- c`, and the like."""

    def assign(part: Node) -> Node:
        if part.function in ("stop", "return") or part.kind == "jump":
            return part
        return replace(r_operation(target, symbol, part), origin=part.origin)

    value = unbracketed(value)
    if value.function == "switch":
        value = switch_as_if(value) or value
    if value.kind == "if":
        test, *branches = value.args
        otherwise = branches[1] if len(branches) == 2 else NULL
        return Node("if", None, (test, assign(branches[0]), assign(otherwise)))
    if value.kind == "block" and value.args:
        return replace(value, args=(*value.args[:-1], assign(value.args[-1])))
    if is_assignment(value) and value.args[0].args:
        return block(replace(value, origin=None), r_operation(target, symbol, value.args[0]))
    if value.function in QUIET and len(value.args) == 1:
        return r_operation(target, symbol, value.args[0])
    return None


def _through_labels(node: Node) -> Node | None:
    """`levels(f)[2] <- "b"` as three statements: get the levels, change one, and set them."""
    target, value = node.args
    if target.kind != "index" or target.args[0].kind != "call":
        return None
    getter = target.args[0]
    is_one_name = target.args[-1].kind == "number" and value.kind == "string"
    if getter.function in ("names", "colnames") and is_one_name:
        return None  # This has a rule of its own.
    labels = Node("name", f"changed.{getter.function}")
    return block(
        r_operation(labels, "<-", getter),
        r_operation(replace(target, args=(labels, *target.args[1:])), "<-", value),
        r_operation(getter, node.tags[0], labels),
    )


def _lift_assignments(node: Node, lifted: list[Node], earlier: Survey) -> Node:
    """An expression with variables in place of its assignments, which are added to `lifted`.

    `earlier` gathers what R has evaluated so far, as the expression is read from left to right.
    """
    if is_assignment(node) and node.args[0].kind == "name":
        # It may go first only if nothing that R evaluates before it could tell.
        if assigned_name(node) not in earlier.mentioned and earlier.called <= {"c", "list"}:
            lifted.append(replace(node, origin=None))
            return node.args[0]
    is_plain = node.kind in ("call", "index", "paren", "unary", "chain")
    if not is_plain or node.function in _DEFERRING or is_operation(node, "&&", "||"):
        earlier.read(node)
        return node
    if is_formula(node):
        return node
    node = node.mapped(lambda part: _lift_assignments(part, lifted, earlier))
    if node.kind == "call":
        earlier.called.add(node.function)
    return node


def _with_each(node: Node) -> Node | None:
    """`with(d, {a; b})` as `with(d, a); with(d, b)`, if neither assigns."""
    if len(node.args) != 2 or node.args[1].kind != "block" or node.args[0].kind != "name":
        return None
    table, body = node.args
    if Survey().read(body).assigned:
        return None
    calls = [replace(r_call("with", table, part), origin=part.origin) for part in body.args]
    return block(*calls)


def as_statements(node: Node) -> Node | None:
    """The same R with a statement for each thing that it does, or None if it is so already."""
    lifted: list[Node] = []
    if is_assignment(node):
        target, value = node.args
        within = _assign_within(target, node.tags[0], value) or _through_labels(node)
        if within is not None:
            return within
        rest = replace(node, args=(target, _lift_assignments(value, lifted, Survey())))
    elif node.function == "switch":
        return switch_as_if(node)
    elif node.function in QUIET and len(node.args) == 1:
        return node.args[0]
    elif node.function == "with":
        return _with_each(node)
    else:
        rest = _lift_assignments(node, lifted, Survey())
    return block(*lifted, replace(rest, origin=None)) if lifted else None
