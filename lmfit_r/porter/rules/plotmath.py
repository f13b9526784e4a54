"""Labels of plots: R's `expression()` and `bquote()` as the mathematics that matplotlib sets."""

import re
from dataclasses import dataclass

from lmfit_r.base.numbers import format_number
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, literal, raw_literal
from lmfit_r.porter.registry import arguments_of
from lmfit_r.porter.survey import r_call
from lmfit_r.porter.translator import Translator

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SYMBOLS = {name: f"\\{name} " for name in _GREEK.split()} | {
    "epsilon": r"\varepsilon ",
    "infinity": r"\infty ",
    "partialdiff": r"\partial ",
    "degree": r"^\circ ",
    "cdots": r"\cdots ",
    "ldots": r"\ldots ",
    "...": r"\ldots ",
}
_OPERATORS = {
    "+": " + ", "-": " - ", "/": "/", ":": ":", "*": "", "~": r"\ ",
    "==": " = ", "<": " < ", ">": " > ", "!=": r" \neq ", "<=": r" \leq ", ">=": r" \geq ",
    "%+-%": r" \pm ", "%*%": r" \times ", "%.%": r" \cdot ", "%/%": r" \div ", "%in%": r" \in ",
    "%~~%": r" \approx ", "%~%": r" \sim ", "%==%": r" \equiv ", "%prop%": r" \propto ",
    "%->%": r" \rightarrow ", "%<-%": r" \leftarrow ", "|": r" \mid ",
}  # fmt: skip
# Functions of one argument, as what goes before it and after it.
_WRAPPERS = {
    "hat": (r"\hat{", "}"),
    "widehat": (r"\widehat{", "}"),
    "bar": (r"\bar{", "}"),
    "tilde": (r"\tilde{", "}"),
    "widetilde": (r"\widetilde{", "}"),
    "dot": (r"\dot{", "}"),
    "sqrt": (r"\sqrt{", "}"),
    "abs": ("|", "|"),
    "bold": (r"\mathbf{", "}"),
    "italic": (r"\mathit{", "}"),
    "plain": (r"\mathrm{", "}"),
}
_LARGE_OPERATORS = {"sum": r"\sum", "prod": r"\prod", "integral": r"\int"}
_NOT_SET = (
    "group", "bgroup", "phantom", "underline", "symbol", "displaystyle", "textstyle",
    "scriptstyle", "scriptscriptstyle", "bolditalic", "ring", "lim", "union", "intersect",
)  # fmt: skip
_ESCAPES = {" ": r"\ ", "\\": r"\backslash ", "-": r"\text{-}", "^": r"\text{^}", "~": r"\sim "}
_ESCAPES |= {sign: f"\\{sign}" for sign in "$%#_{}"}


@dataclass(frozen=True)
class _Computed:
    """A part of a label that Python works out, from `.(x)` in `bquote`."""

    python: str


_Pieces = list[str | _Computed]


def _upright(text: str) -> str:
    if "\n" in text:
        raise CannotPort("a label of mathematics can't have a line break")
    return r"\mathrm{" + "".join(_ESCAPES.get(letter, letter) for letter in text) + "}"


class _Setter:
    """Turns one label into TeX. `values` holds what `substitute` puts in place of names."""

    def __init__(self, r: Translator, computes: bool, values: dict[str, Node]) -> None:
        self.r = r
        self.computes = computes
        self.values = values

    def _computed(self, node: Node) -> _Pieces:
        # R shows a number in a label as it would print it.
        text = _Computed(self.r.translate(r_call("format", node)).text)
        return [r"\text{", text, "}"] if isinstance(self.r.translate(node).value, str) else [text]

    def _joined(self, nodes: tuple[Node, ...], between: str) -> _Pieces:
        pieces: _Pieces = []
        for place, node in enumerate(nodes):
            if place:
                pieces.append(between)
            pieces += self.set(node)
        return pieces

    def _name(self, node: Node) -> _Pieces:
        if node.value in self.values:
            return self._computed(self.values[node.value])
        if node.value in _SYMBOLS:
            return [_SYMBOLS[node.value]]
        return [node.value if re.fullmatch("[A-Za-z]", node.value) else _upright(node.value)]

    def _operators(self, node: Node) -> _Pieces:
        pieces = self.set(node.args[0])
        for symbol, operand in zip(node.tags, node.args[1:]):
            if symbol == "^":
                pieces += ["^{", *self.set(operand), "}"]
            elif symbol in _OPERATORS:
                pieces += [_OPERATORS[symbol], *self.set(operand)]
            else:
                raise CannotPort(f"`{symbol}` in a label can't be set as mathematics")
        return pieces

    def _call(self, node: Node) -> _Pieces:
        name, args = node.function, node.args
        if name == "." and self.computes:
            return self._computed(args[0])
        if name in ("paste", "list"):
            unnamed = tuple(arg for tag, arg in arguments_of(node) if tag != "sep")
            return self._joined(unnamed, "" if name == "paste" else r",\ ")
        if name in _WRAPPERS and len(args) == 1:
            before, after = _WRAPPERS[name]
            return [before, *self.set(args[0]), after]
        if name in ("frac", "over", "atop") and len(args) == 2:
            start = r"\genfrac{}{}{0}{}{" if name == "atop" else r"\frac{"
            return [start, *self._joined(args, "}{"), "}"]
        if name in _LARGE_OPERATORS and args:
            pieces: _Pieces = [_LARGE_OPERATORS[name]]
            for sign, limit in zip("_^", args[1:]):
                pieces += [sign + "{", *self.set(limit), "}"]
            return [*pieces, " ", *self.set(args[0])]
        if name in _NOT_SET or name in _WRAPPERS:
            raise CannotPort(f"`{name}()` in a label can't be set as mathematics")
        return [*self._name(Node("name", name)), "(", *self._joined(args, r",\ "), ")"]

    def set(self, node: Node) -> _Pieces:
        """The TeX of an expression."""
        match node.kind:
            case "name":
                return self._name(node)
            case "number":
                return [format_number(float(node.value), 7)]
            case "string" | "constant":
                return [_upright(node.value)] if node.value else []
            case "paren":
                return ["(", *self.set(node.args[0]), ")"]
            case "block":
                return ["{", *self._joined(node.args, ""), "}"]
            case "index":
                return [*self.set(node.args[0]), "_{", *self._joined(node.args[1:], ","), "}"]
            case "unary" if node.value in _OPERATORS:
                return [_OPERATORS[node.value].lstrip(), *self.set(node.args[0])]
            case "chain":
                return self._operators(node)
            case "call":
                return self._call(node)
        raise CannotPort("this label can't be set as mathematics")


def _tidied(tex: str) -> str:
    """TeX without the spaces and braces that only guarded against what might have come next."""
    tex = re.sub(r"(?<=[a-zA-Z]) (?=[ _^})$(\\,/])", "", tex)
    return re.sub(r"(?<!\\)([_^])\{([A-Za-z0-9])\}", r"\1\2", tex)


def _as_python(pieces: _Pieces) -> str:
    """A Python expression for a label, whose text is joined to its computed parts."""
    if pieces and isinstance(pieces[-1], str) and pieces[-1].endswith("\\ "):
        pieces = [*pieces, "{}"]  # A dollar sign after a space would be taken for money.
    parts, text = [], "$"
    for piece in pieces:
        if isinstance(piece, _Computed):
            parts += [raw_literal(_tidied(text)), piece.python]
            text = ""
        else:
            text += piece
    return " + ".join([*parts, raw_literal(_tidied(text + "$"))])


def is_mathematics(node: Node) -> bool:
    """Whether a label is written in R's notation for mathematics."""
    return node.function in ("expression", "bquote", "quote", "substitute")


def mathematics(r: Translator, node: Node) -> list[str]:
    """The Python for each of the labels in a call for which `is_mathematics` holds."""
    values: dict[str, Node] = {}
    if node.function == "substitute" and len(node.args) == 2 and node.args[1].function == "list":
        values = dict(arguments_of(node.args[1]))
    elif node.function != "expression" and len(node.args) != 1:
        raise CannotPort(f"this use of `{node.function}` in a label can't be ported")
    setter = _Setter(r, node.function == "bquote", values)
    labels = node.args if node.function == "expression" else node.args[:1]
    return [
        literal(label.value) if label.kind == "string" else _as_python(setter.set(label))
        for label in labels
    ]
