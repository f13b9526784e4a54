"""What can be known of R code by reading it: what it assigns, changes in place and calls."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lmfit_r.language.tree import Node, call

PIPES = ("|>", "%>%")


def name_node(name: str) -> Node:
    """The syntax of a bare name."""
    return Node("name", name)


def r_call(function: str, *args: Node, **named: Node) -> Node:
    """The syntax of a call, for a rule that says what a function means in simpler R."""
    return call(function, [*(("", arg) for arg in args), *named.items()])


def r_operation(left: Node, symbol: str, right: Node) -> Node:
    """The syntax of one operator between two operands."""
    return Node("chain", None, (left, right), (symbol,))


def unbracketed(node: Node) -> Node:
    """An expression without the round brackets that enclose it."""
    while node.kind == "paren":
        node = node.args[0]
    return node


def split_last(node: Node) -> tuple[Node, str, Node]:
    """A run of operators as its last operator, and what stands on each side of that."""
    if len(node.args) == 2:
        return node.args[0], node.tags[0], node.args[1]
    before = Node("chain", None, node.args[:-1], node.tags[:-1])
    return before, node.tags[-1], node.args[-1]


def is_operation(node: Node, *symbols: str) -> bool:
    """Whether the last operator that an expression applies is one of these."""
    return node.kind == "chain" and node.tags[-1] in symbols


def is_formula(node: Node) -> bool:
    """Whether an expression is a formula, of one side or two."""
    return is_operation(node, "~") or (node.kind == "unary" and node.value == "~")


def is_assignment(node: Node) -> bool:
    """Whether an expression assigns. After `simplified`, all assignments point left."""
    return is_operation(node, "<-", "<<-")


def defines_function(node: Node) -> bool:
    """Whether a statement gives a variable a function, as `f <- function(x) ...` does."""
    if not is_operation(node, "<-") or node.args[0].args:
        return False
    return unbracketed(node.args[1]).kind == "function"


def _piped(value: Node, symbol: str, into: Node) -> Node:
    """The call that a pipe stands for."""
    if into.kind == "name":
        return r_call(into.value, value)
    placeholder = name_node("_" if symbol == "|>" else ".")

    def fill(node: Node) -> Node:
        if node == placeholder:
            return value
        if is_formula(node):
            return node  # There, a dot means the other columns.
        return node.mapped(fill)

    if into.kind != "call":
        if placeholder in into.walk():
            return fill(into.args[0] if into.kind == "block" and len(into.args) == 1 else into)
        return Node("apply", None, (into, value), ("", ""))
    if placeholder in into.args:
        return fill(into)
    if into.function != "do":  # There, a dot means the rows of one group.
        into = fill(into)
    return replace(into, args=(value, *into.args), tags=("", *into.tags))


def simplified(node: Node) -> Node:
    """The same R, with plain calls for pipes, and `<-` for `->`."""
    if node.args:
        node = node.mapped(simplified)
    if node.kind != "chain" or not set(node.tags) & {*PIPES, "->", "->>", "%<>%"}:
        return node
    result = node.args[0]
    for symbol, operand in zip(node.tags, node.args[1:]):
        if symbol in PIPES or symbol == "%<>%":
            result = _piped(result, symbol, operand)
        elif symbol in ("->", "->>"):
            result = r_operation(operand, "<-" if symbol == "->" else "<<-", result)
        else:
            result = r_operation(result, symbol, operand)
    if node.tags[0] == "%<>%":
        result = r_operation(node.args[0], "<-", result)
    return replace(result, origin=node.origin)


def assigned_name(target: Node) -> str:
    """The variable that an assignment changes: `d`, for `names(d)[1] <- "x"`."""
    while target.kind not in ("name", "string") and target.args:
        target = target.args[0]
    return str(target.value)


def walk_scope(node: Node) -> Iterator[Node]:
    """A node and those below it, apart from the insides of functions."""
    yield node
    if node.kind != "function":
        for arg in node.args:
            yield from walk_scope(arg)


def _has_key(target: Node) -> bool:
    """Whether an assignment is to a named element, as in `x$a` or `x[["a"]]`."""
    if is_operation(target, "$"):
        return True
    return target.kind == "index" and target.args[-1].kind == "string"


@dataclass
class Survey:
    """The names that some code uses, by how it uses them."""

    assigned: set[str] = field(default_factory=set)  # The variables assigned in its own scope.
    functions: set[str] = field(default_factory=set)  # Those of them that are given functions.
    changed: set[str] = field(default_factory=set)  # Those assigned in part, as in `x[1] <- 0`.
    keyed: set[str] = field(default_factory=set)  # Those given an element by name, as `x$a <- 0`.
    # For each variable, the functions whose results it is given: `lm`, after `fit <- lm(y ~ x)`.
    makers: dict[str, set[str]] = field(default_factory=dict)
    computed: set[str] = field(default_factory=set)  # Those given a value other than a call's.
    # All that each is given: by assignment, as a loop's variable, or unknown as a parameter.
    sources: dict[str, list[Node]] = field(default_factory=dict)
    outer: set[str] = field(default_factory=set)  # Those assigned with `<<-`.
    printed: set[str] = field(default_factory=set)  # Those typed alone, to see their values.
    mentioned: set[str] = field(default_factory=set)  # Every name that is not being called.
    called: set[str] = field(default_factory=set)  # Every function that is called by its name.

    def read(self, code: Node) -> "Survey":
        """Add what one more piece of code does."""
        if code.kind in ("name", "paren"):
            self.printed.add(assigned_name(code))
        for node in walk_scope(code):
            if node.kind == "for":
                self.assigned.add(node.value)
                self.computed.add(node.value)
            elif is_operation(node, "<-"):
                self.assigned.add(assigned_name(node.args[0]))
                if node.args[1].kind == "function":
                    self.functions.add(assigned_name(node.args[0]))
        for node in code.walk():
            if node.kind == "name":
                self.mentioned.add(node.value)
            elif node.kind == "call":
                self.called.add(node.function)
            elif is_assignment(node):
                self._read_assignment(node)
            elif node.kind == "for":
                self.sources.setdefault(node.value, []).append(node.args[0])
            elif node.kind == "function":
                for parameter in node.tags:
                    self.sources.setdefault(parameter, []).append(Node("empty"))
        return self

    def is_made_by(self, node: Node | None, function: str) -> bool:
        """Whether an expression is a call of a function (or `[[`), or a variable given one."""
        if node is None:
            return False
        node = unbracketed(node)
        if node.kind == "name":
            return function in self.makers.get(node.value, ())
        return node.kind in ("call", "index") and function in (node.function, node.value)

    def is_parameter(self, name: str) -> bool:
        """Whether any function has a parameter of this name."""
        return Node("empty") in self.sources.get(name, ())

    def gives_formula(self, node: Node | None) -> bool:
        """Whether an expression is a formula or makes one, or is a variable that is given one."""
        if node is not None and is_formula(unbracketed(node)):
            return True
        makers = ("~", "formula", "as.formula", "reformulate")
        return any(self.is_made_by(node, function) for function in makers)

    def _read_assignment(self, node: Node) -> None:
        target, value = node.args[0], node.args[1]
        name = assigned_name(target)
        if node.tags[0] == "<<-":
            self.outer.add(name)
        if target.args:  # Only a part of the variable is assigned.
            self.changed.add(name)
            if _has_key(target):
                self.keyed.add(name)
            return
        self.sources.setdefault(name, []).append(value)
        if value.kind in ("call", "index"):
            self.makers.setdefault(name, set()).add(value.function or value.value)
        else:
            self.computed.add(name)
        if is_formula(unbracketed(value)):
            self.makers.setdefault(name, set()).add("~")
