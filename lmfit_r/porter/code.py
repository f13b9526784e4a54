"""Pieces of Python source, which know their precedence and can be asked for their value."""

import ast
import keyword
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from lmfit_r.language.tree import Node
from lmfit_r.porter.marks import effect_numbers, is_function_mark, runnable

# Python's precedence, from the loosest binding to the tightest.
CONDITIONAL, OR, AND, NOT, COMPARE, BIT_OR, BIT_AND, SUM, PRODUCT, UNARY, POWER, ATOM = range(12)
_LEVELS: dict[type, int] = {
    ast.Lambda: CONDITIONAL, ast.IfExp: CONDITIONAL, ast.Or: OR, ast.And: AND, ast.Not: NOT,
    ast.Compare: COMPARE, ast.BitOr: BIT_OR, ast.BitXor: BIT_OR, ast.BitAnd: BIT_AND,
    ast.Add: SUM, ast.Sub: SUM, ast.Mult: PRODUCT, ast.Div: PRODUCT, ast.FloorDiv: PRODUCT,
    ast.Mod: PRODUCT, ast.MatMult: PRODUCT, ast.USub: UNARY, ast.UAdd: UNARY, ast.Invert: UNARY,
    ast.Pow: POWER,
}  # fmt: skip

# A stack, with a function for each translation under way that finds the value of its code. A new
# `Code` takes the last one, so that a rule can write `Code(text).value` and need pass nothing more.
EVALUATORS: list[Callable[["Code"], Any]] = [NotImplemented]

# In R a product such as `X %*% y` is a matrix of one column or row. Here it is a vector, as in
# numpy, and its shape remembers the difference. "named" marks one number that is kept in a Series.
Shape = Literal["column", "row", "named"] | None


class CannotPort(Exception):
    """A statement can't be ported surely. The message says why."""


@lru_cache(maxsize=4096)
def _precedence(text: str) -> int:
    """How tightly the outermost operator of an expression binds."""
    source = runnable(text)
    tree = ast.parse(source, mode="eval").body
    is_bracketed = source.startswith("(") and tree.col_offset > 0
    if is_bracketed:
        return ATOM
    operator = getattr(tree, "op", tree)  # A lambda or a comparison is known by its own type.
    return _LEVELS.get(type(operator), ATOM)


@dataclass
class Code:
    """A Python expression that means what some R expression means."""

    text: str
    # Whether R's vector has names. A Series always has labels, so it can't tell by itself.
    named: bool | None = None
    visible: bool = True  # Whether R would print it at the prompt.
    shape: Shape = None
    with_name: "Code | None" = None  # A single value, spelt so that it keeps its name in R.
    when_printed: "Code | None" = None  # What `c()` gives, with the names of its single values.
    where_true: "Code | None" = None  # A condition with gaps, as a plain mask that is False there.
    as_list: str | None = None  # A vector that was written out, as a Python list.
    as_lines: tuple[str, ...] = ()  # A plainer spelling for an assignment; `{}` is the variable.
    is_statement: bool = False  # Whether it is run for its effect, and lacks R's value.
    node: Node | None = None  # The R that it was translated from.
    tag: str = ""  # The name that it has as an argument.
    _evaluate: Callable[["Code"], Any] = field(default_factory=lambda: EVALUATORS[-1], repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def value(self) -> Any:
        """What the code gives here and now. Whatever is chosen by it is checked on later runs."""
        return self._evaluate(self)

    def at(self, level: int) -> str:
        """The text, in brackets if it binds less tightly than `level`."""
        return self.text if _precedence(self.text) >= level else f"({self.text})"

    @property
    def atom(self) -> str:
        """The text, ready to have `.method()` or `[...]` put after it."""
        return f"({self.text})" if self.text.isdecimal() else self.at(ATOM)

    @property
    def has_effect(self) -> bool:
        """Whether it draws random numbers or calls the script's functions, so must run once."""
        return bool(effect_numbers(self.text))

    @property
    def is_function(self) -> bool:
        """Whether it is a function that is written within an expression."""
        return is_function_mark(self.text)

    @property
    def listed(self) -> str:
        """The text for a function that takes any sequence: `[1, 2]` for `np.array([1, 2])`."""
        return self.as_list or self.text


def literal(value: object) -> str:
    """A string, or a list of strings, as Python source. Nothing in it can become code."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if not isinstance(value, str):
        return repr(value)
    text = repr(str(value))
    if '"' in value:
        return text
    return f'"{text[1:-1]}"'  # The porter writes double quotes wherever it can, as black does.


def raw_literal(text: str) -> str:
    """A string as Python source: raw, so that TeX reads as itself, wherever that is safe."""
    is_safe = text.replace("\n", "").isprintable() and '"' not in text and not text.endswith("\\")
    if not is_safe or "\\" not in text:
        return literal(text)
    return f'r"""{text}"""' if "\n" in text else f'r"{text}"'


def is_identifier(name: str) -> bool:
    """Whether a name can be written bare, as a keyword argument or an attribute."""
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def python_call(function: str, *positional: object, **keywords: object) -> str:
    """The source of a call. A keyword whose value is None is left out."""
    given = [(name, value) for name, value in keywords.items() if value is not None]
    arguments = [*map(str, positional), *keyword_arguments(given)]
    return f"{function}({', '.join(arguments)})"


def keyword_arguments(pairs: Iterable[tuple[str, object]]) -> list[str]:
    """Named arguments, in order. One whose name Python can't spell is unpacked from a dict."""
    return [
        f"{name}={value}" if is_identifier(name) else f"**{{{literal(name)}: {value}}}"
        for name, value in pairs
    ]


def named_in_order(arguments: Iterable[tuple[str, object]]) -> list[str]:
    """Arguments of which some have names, for a function that takes a dict as several of those.

    Python allows no unnamed argument after a named one, so such a run of names becomes a dict.
    """
    written: list[str] = []
    run: list[tuple[str, object]] = []
    for name, value in arguments:
        if name:
            run.append((name, value))
            continue
        if run:
            written.append(dictionary(run))
            run = []
        written.append(str(value))
    return written + keyword_arguments(run)


def dictionary(pairs: Iterable[tuple[Any, object]]) -> str:
    """The source of a dict with these keys."""
    return "{" + ", ".join(f"{literal(name)}: {value}" for name, value in pairs) + "}"
