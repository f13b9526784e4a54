"""The syntax tree of an R expression."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Kind = Literal[
    "name", "number", "string", "constant", "verbatim", "empty",
    "call", "index", "paren", "unary", "chain",
    # Only programs have these.
    "apply", "block", "if", "for", "while", "repeat", "jump", "function",
]  # fmt: skip

# R's operators from the loosest binding to the tightest. `%op%` stands for any such operator.
_LEVELS = [
    ("?", "unary ?"), ("<-", "<<-", ":="), ("->", "->>"),
    ("~", "unary ~"), ("|", "||"), ("&", "&&"), ("unary !",), ("==", "!=", "<", ">", "<=", ">="),
    ("+", "-"), ("*", "/"), ("%op%", "|>"), (":",), ("unary -", "unary +"), ("^",), ("$", "@"),
]  # fmt: skip
PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}


def precedence(symbol: str) -> int:
    """How tightly an operator binds."""
    return PRECEDENCE["%op%" if symbol[0] == "%" else symbol]


@dataclass(frozen=True, slots=True)
class Node:
    """One part of an expression.

    `value` is a leaf's value, a call's function, a unary operator, or an index's bracket.
    `tags` holds the argument names of a call ("" where unnamed), or the operators of a chain.
    A chain is a run such as `a + b - c`, held flat so that a long formula is not a deep one.

    In a program, an `apply` calls its first argument, as in `f(1)(2)`. An `if` holds its condition
    and branches, and a loop its condition or values and its body; the `value` of a `for` is its
    variable. A `function` holds its defaults and then its body, with its parameters as `tags`.
    """

    kind: Kind
    value: Any = None
    args: tuple["Node", ...] = ()
    tags: tuple[str, ...] = ()
    # The text that the node came from and its place there, for carets.
    origin: tuple[str, int, int] | None = field(default=None, compare=False, repr=False)

    @property
    def function(self) -> str:
        """The function that it calls, without any `package::`; "" if it is no call."""
        return self.value.rpartition(":")[2] if self.kind == "call" else ""

    def walk(self) -> Iterator["Node"]:
        """This node and all below it."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self) -> list[str]:
        """The names that the expression mentions, as R's `all.vars` lists them."""
        return list(dict.fromkeys(node.value for node in self.walk() if node.kind == "name"))

    def mapped(self, change: Callable[["Node"], "Node"]) -> "Node":
        """A copy with `change` applied to each argument."""
        return replace(self, args=tuple(map(change, self.args)))


DOT = Node("name", ".")


def chain(operator: str, operands: list[Node]) -> Node:
    """The operands joined by one operator."""
    if len(operands) == 1:
        return operands[0]
    return Node("chain", None, tuple(operands), (operator,) * (len(operands) - 1))


def call(function: str, arguments: list[tuple[str, Node]]) -> Node:
    """A call with these (name, value) arguments."""
    names = tuple(name for name, _ in arguments)
    args = tuple(value for _, value in arguments)
    return Node("call", function, args, names)


def binding(node: Node) -> int:
    """The precedence of a node's outermost operator."""
    if node.kind == "chain":
        return precedence(node.tags[0])
    if node.kind == "unary":
        return PRECEDENCE[f"unary {node.value}"]
    return len(_LEVELS)


def bracketed(node: Node, level: int) -> Node:
    """An operand, in brackets if it binds less tightly than `level`."""
    if binding(node) < level:
        return Node("paren", None, (node,))
    return node
