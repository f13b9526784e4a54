"""Syntax trees back to text, spaced and broken into lines as R does it."""

import re
from functools import lru_cache

from lmfit_r.base.numbers import format_number
from lmfit_r.base.text import display_width, escaped
from lmfit_r.language.lexer import CONSTANTS, KEYWORDS, NAME
from lmfit_r.language.tree import Node
from lmfit_r.values.long_integers import LONG

_PLAIN_NAME = re.compile(rf"{NAME}(?::::?{NAME})?")
_RESERVED = CONSTANTS | KEYWORDS
_UNSPACED = frozenset({"/", "^", ":", "$", "@", "%%", "%/%"})


@lru_cache(maxsize=256)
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
            # R indents the first four levels by four spaces, and deeper ones by two.
            spaces = 4 * min(self.indent, 4) + 2 * max(self.indent - 4, 0)
            text = " " * spaces + text
        self.lines[-1] += text

    def wrap(self, indented: bool) -> bool:
        """Break a full line. Says whether the enclosing list or operand is now indented."""
        line = self.lines[-1]
        # No character is wider than two columns, so a short line needs no measuring.
        if len(line) * 2 <= self.cutoff or display_width(line) <= self.cutoff:
            return indented
        if not indented:
            self.indent += 1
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
        if indented:
            self.indent -= 1

    def chain(self, node: Node) -> None:
        self.write(node.args[0])
        for symbol, operand in zip(node.tags, node.args[1:]):
            self.put(symbol if symbol in _UNSPACED else f" {symbol} ")
            indented = symbol not in _UNSPACED and self.wrap(False)
            self.write(Node("name", operand.value) if symbol == "$" else operand)
            if indented:
                self.indent -= 1

    def construct(self, node: Node) -> None:
        """Braces, `if`, a loop or a function, on one line. R would spread them over several."""
        match node.kind:
            case "block":
                self.put("{" + "; ".join(map(deparse, node.args)) + "}")
                return
            case "if":
                self.put(f"if ({deparse(node.args[0])}) ")
                if len(node.args) == 3:
                    self.put(f"{deparse(node.args[1])} else ")
            case "for":
                self.put(f"for ({quoted_name(node.value)} in {deparse(node.args[0])}) ")
            case "while":
                self.put(f"while ({deparse(node.args[0])}) ")
            case "repeat":
                self.put("repeat ")
            case "function":
                parameters = [
                    name if default.kind == "empty" else f"{name} = {deparse(default)}"
                    for name, default in zip(map(quoted_name, node.tags), node.args)
                ]
                self.put(f"function({', '.join(parameters)}) ")
        self.write(node.args[-1])

    def write(self, node: Node) -> None:
        match node.kind:
            case "name":
                self.put(quoted_name(node.value))
            case "number" if isinstance(node.value, int) and node.value >= LONG:
                self.put(str(node.value))
            case "number":
                self.put(format_number(node.value))
                if node.tags and self.mark_integers:
                    self.put("L")
            case "string":
                self.put(quoted_string(node.value))
            case "constant" | "verbatim" | "jump":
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
            case "apply":
                self.write(node.args[0])
                self.put("(")
                self.arguments(node.args[1:], node.tags[1:])
                self.put(")")
            case "block" | "if" | "for" | "while" | "repeat" | "function":
                self.construct(node)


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


def deparse_without_backticks(node: Node) -> str:
    """As `deparse`, but a lone name has no backticks."""
    return node.value if node.kind == "name" else deparse(node)
