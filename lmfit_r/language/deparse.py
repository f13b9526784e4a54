"""Syntax trees back to text, spaced and broken into lines as R does it."""

import re

from lmfit_r.base.numbers import format_number
from lmfit_r.base.text import display_width, escaped
from lmfit_r.language.lexer import CONSTANTS, NAME
from lmfit_r.language.tree import Node
from lmfit_r.values.long_integers import LONG

_PLAIN_NAME = re.compile(rf"{NAME}(?::::?{NAME})?")
_RESERVED = CONSTANTS | {"if", "else", "repeat", "while", "function", "for", "next", "break", "in"}
_UNSPACED = frozenset({"/", "^", ":", "$", "%%", "%/%"})


def quoted_name(name: str) -> str:
    """A name, in backticks where R needs them."""
    if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED:
        return name
    return "`" + escaped(name).replace("`", "\\`") + "`"


def quoted_string(text: str) -> str:
    """A string as R writes it."""
    return '"' + escaped(text).replace('"', '\\"') + '"'


class _Writer:
    """Breaks a line at the first comma or spaced operator after it has passed `cutoff`."""

    def __init__(self, cutoff: float, mark_integers: bool) -> None:
        self.cutoff = cutoff
        self.mark_integers = mark_integers
        self.lines = [""]
        self.indent = 0

    def put(self, text: str) -> None:
        if not self.lines[-1]:
            text = " " * (4 * min(self.indent, 4) + 2 * max(self.indent - 4, 0)) + text
        self.lines[-1] += text

    def wrap(self, indented: bool) -> bool:
        """Break a full line. Says whether the enclosing list or operand is now indented."""
        if len(self.lines[-1]) * 2 <= self.cutoff or display_width(self.lines[-1]) <= self.cutoff:
            return indented
        self.indent += not indented
        self.lines.append("")
        return True

    def arguments(self, args: tuple[Node, ...], tags: tuple[str, ...]) -> None:
        indented = False
        for position, (tag, arg) in enumerate(zip(tags, args)):
            if position:
                self.put(", ")
                indented = self.wrap(indented)
            if tag:
                self.put(f"{quoted_name(tag)} = ")
            self.write(arg)
        self.indent -= indented

    def chain(self, node: Node) -> None:
        self.write(node.args[0])
        for symbol, operand in zip(node.tags, node.args[1:]):
            self.put(symbol if symbol in _UNSPACED else f" {symbol} ")
            indented = symbol not in _UNSPACED and self.wrap(False)
            self.write(Node("name", operand.value) if symbol == "$" else operand)
            self.indent -= indented

    def write(self, node: Node) -> None:
        match node.kind:
            case "name":
                self.put(quoted_name(node.value))
            case "number" if isinstance(node.value, int) and node.value >= LONG:
                self.put(str(node.value))
            case "number":
                self.put(format_number(node.value) + "".join(node.tags) * self.mark_integers)
            case "string":
                self.put(quoted_string(node.value))
            case "constant" | "verbatim":
                self.put(node.value)
            case "chain":
                self.chain(node)
            case "unary":
                self.put(node.value)
                self.write(node.args[0])
            case "paren" | "call":
                self.put(f"{quoted_name(node.value)}(" if node.value else "(")
                self.arguments(node.args, node.tags or ("",))
                self.put(")")
            case "index":
                self.write(node.args[0])
                self.put(node.value)
                self.arguments(node.args[1:], node.tags[1:])
                self.put("]" * len(node.value))


def deparse_lines(node: Node) -> list[str]:
    """R's `deparse`: the lines of a call or a formula."""
    writer = _Writer(60, mark_integers=True)
    writer.write(node)
    return writer.lines


def deparse(node: Node) -> str:
    """An expression on one line, as it stands in a term's label."""
    if node.kind == "name":
        return quoted_name(node.value)
    writer = _Writer(float("inf"), mark_integers=False)
    writer.write(node)
    return writer.lines[0]


def unquoted(node: Node) -> str:
    """As `deparse`, but a lone name has no backticks."""
    return node.value if node.kind == "name" else deparse(node)
