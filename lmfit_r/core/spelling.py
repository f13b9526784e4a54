"""A Python expression in R's words. What has no sure translation stays as Python wrote it."""

import ast
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd

from lmfit_r.base.errors import LmfitError
from lmfit_r.language.parse import parse
from lmfit_r.language.tree import PRECEDENCE, Node, bracketed, call, precedence
from lmfit_r.values.dask_rows import is_dask_table
from lmfit_r.values.positions import FromOne

_LONGEST_ECHO = 400
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%",
    ast.FloorDiv: "%/%", ast.MatMult: "%*%", ast.BitAnd: "&", ast.BitOr: "|",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.USub: "-", ast.UAdd: "+", ast.Invert: "!", ast.Not: "!",
}  # fmt: skip
_CONSTANTS = {True: "TRUE", False: "FALSE", None: "NULL"}
_NUMPY_NAMES = (
    "log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "diff",
    "sum", "mean",
)  # fmt: skip
_CONTAINERS = (np.array, np.asarray, pd.Series, list)
_UNDERSCORED_IN_R = ("seq_len", "seq_along", "plot_fit")
_EXPRESSION_ARGUMENTS = ("subset", "weights", "offset", "select")
_PANDAS_ATTRIBUTES = ("T", "index", "columns", "iloc", "loc", "str", "dt", "cat", "size", "shape")
_EMPTY = Node("empty")


class _NotR(Exception):
    """R has no sure spelling for this."""


def is_ours(thing: object) -> bool:
    """Whether this is one of the package's own functions or classes."""
    if isinstance(thing, FromOne):  # What `sample` and `which` give is callable, for pandas' sake.
        return False
    return callable(thing) and f"{getattr(thing, '__module__', '')}.".startswith("lmfit_r.")


def _binary(symbol: str, left: Node, right: Node) -> Node:
    """An operation, with the brackets that R needs. Only `^` groups from the right."""
    level = precedence(symbol)
    if symbol == "^":
        operands = bracketed(left, level + 1), bracketed(right, level)
    else:
        operands = bracketed(left, level), bracketed(right, level + 1)
    return Node("chain", None, operands, (symbol,))


def _subscript_node(owner: Node, *selectors: Node) -> Node:
    """R's `owner[selectors]`."""
    parts = (bracketed(owner, PRECEDENCE["$"]), *selectors)
    return Node("index", "[", parts, ("",) * len(parts))


def _is_mask(expression: ast.expr) -> bool:
    """Whether an expression is plainly a condition, such as `d.x > 0`."""
    match expression:
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(op=ast.Invert()):
            return True
    return isinstance(expression, ast.Compare)


def _is_text(expression: ast.expr) -> bool:
    return isinstance(expression, ast.Constant) and isinstance(expression.value, str)


class _PythonToR:
    """Turns Python's syntax tree into R's. Each method raises `_NotR` where it can't be sure."""

    def __init__(self, resolve: Callable[[ast.expr], object]) -> None:
        self.resolve = resolve

    def node(self, expression: ast.expr) -> Node:
        match expression:
            case ast.Name(name):
                return Node("name", name)
            case ast.Constant(bool() | None as value):
                return Node("constant", _CONSTANTS[value])
            case ast.Constant(str() as value):
                return Node("string", value)
            case ast.Constant(int() | float() as value) if abs(value) < 1e15:
                return Node("number", float(value))
            case ast.List(items) | ast.Tuple(items):
                nested = any(isinstance(item, ast.List | ast.Tuple) for item in items)
                return call("list" if nested else "c", [("", self.item(item)) for item in items])
            case ast.UnaryOp(op, operand):
                symbol = _OPERATORS[type(op)]
                inner = bracketed(self.node(operand), PRECEDENCE[f"unary {symbol}"])
                return Node("unary", symbol, (inner,))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                if type(op) in _OPERATORS:
                    return _binary(_OPERATORS[type(op)], self.node(left), self.node(right))
            case ast.Attribute():
                return self.attribute(expression)
            case ast.Subscript(owner, selector):
                return self.subscript(owner, selector)
            case ast.Call():
                return self.call(expression)
        raise _NotR

    def item(self, expression: ast.expr) -> Node:
        """An element of a list, where None and NaN are missing values."""
        is_none = isinstance(expression, ast.Constant) and expression.value is None
        is_nan = isinstance(expression, ast.Attribute) and self.resolve(expression) is np.nan
        return Node("constant", "NA") if is_none or is_nan else self.node(expression)

    def attribute(self, expression: ast.Attribute) -> Node:
        """A column or a field, as `d$x`; or one of our functions, without its module."""
        owner, name = self.resolve(expression.value), expression.attr
        if is_ours(function := self.resolve(expression)):
            return Node("name", getattr(function, "__name__", name))
        if name == "values":
            return self.node(expression.value)
        if name in _PANDAS_ATTRIBUTES or isinstance(owner, type(ast) | np.ndarray):
            raise _NotR
        if is_ours(type(owner)) and not isinstance(owner, pd.DataFrame):
            name = name.replace("_", ".")
        return _binary("$", self.node(expression.value), Node("name", name))

    def subscript(self, owner: ast.expr, selector: ast.expr) -> Node:
        """Names and masks mean the same in R. Positions don't, so they are never translated."""
        match owner, selector:
            case ast.Attribute(table, "loc"), ast.Tuple([rows, columns]) if _is_mask(rows):
                return _subscript_node(self.node(table), self.node(rows), self.names(columns))
            case ast.Attribute(table, "loc"), _ if _is_mask(selector):
                return self.subscript(table, selector)
            case _, ast.Constant(str() as name):
                return _binary("$", self.node(owner), Node("name", name))
        thing = self.resolve(owner)
        is_table = isinstance(thing, pd.DataFrame) or is_dask_table(thing)
        other_dimension = [_EMPTY] if is_table else []
        if _is_mask(selector):
            return _subscript_node(self.node(owner), self.node(selector), *other_dimension)
        return _subscript_node(self.node(owner), *other_dimension, self.names(selector))

    def names(self, selector: ast.expr) -> Node:
        """A choice by one name, or by a list of names."""
        items = selector.elts if isinstance(selector, ast.List) else [selector]
        if not all(map(_is_text, items)):
            raise _NotR
        return self.node(selector)

    def call(self, expression: ast.Call) -> Node:
        """A call. One that only changes the container, such as `np.array(x)`, is left out."""
        function = self.resolve(expression.func)
        args, keywords = expression.args, expression.keywords
        match expression:
            case ast.Call(ast.Attribute(owner, "to_numpy" | "tolist" | "to_list"), [], []):
                return self.node(owner)
            case ast.Call(_, [only], []) if any(function is kind for kind in _CONTAINERS):
                return self.node(only)
            case ast.Call(ast.Attribute(_, name), [only], []) if name in _NUMPY_NAMES:
                if function is getattr(np, name):
                    return call(name, [("", self.node(only))])
        if not all(keyword.arg for keyword in keywords):
            raise _NotR
        given = [*(("", arg) for arg in args), *((str(k.arg), k.value) for k in keywords)]
        if is_ours(function):
            return self.our_call(str(self.node(expression.func).value), given)
        if not isinstance(expression.func, ast.Name) or expression.func.id == "range":
            raise _NotR
        return call(expression.func.id, [(tag, self.node(arg)) for tag, arg in given])

    def our_call(self, name: str, given: list[tuple[str, ast.expr]]) -> Node:
        """The porting rule in reverse: `.` for `_`, and formulas out of their quotes."""
        arguments = []
        for place, (tag, arg) in enumerate(given):
            node = self.node(arg)
            is_code = tag in _EXPRESSION_ARGUMENTS or (name == "subset" and place > 0)
            if node.kind == "string" and (is_code or "~" in node.value):
                node = parse(node.value)
            arguments.append((tag.rstrip("_").replace("_", "."), node))
        return call(name if name in _UNDERSCORED_IN_R else name.replace("_", "."), arguments)


def _translate(expression: ast.expr, resolve: Callable[[ast.expr], object]) -> Node | None:
    one_line = expression.end_lineno == expression.lineno
    short = one_line and (expression.end_col_offset or 0) - expression.col_offset <= _LONGEST_ECHO
    if not short and len(ast.unparse(expression)) > _LONGEST_ECHO:
        return None
    try:
        return _PythonToR(resolve).node(expression)
    except (_NotR, LmfitError):
        return Node("verbatim", ast.unparse(expression))


def _role(thing: object) -> object:
    """All that a translation asks of a value: which function it is, or else of what type."""
    is_function = callable(thing) and not isinstance(thing, np.ndarray | int)
    return thing if is_function or thing is np.nan else type(thing)


class _Translations:
    """The latest translation of one expression, and the roles of the names that it relied on."""

    def __init__(self, expression: ast.expr) -> None:
        self.expression = expression
        self.latest: tuple[Node | None, dict[ast.expr, object]] | None = None

    def get(self, resolve: Callable[[ast.expr], object]) -> Node | None:
        if self.latest is not None:
            node, known_roles = self.latest
            for name, role in known_roles.items():
                if _role(resolve(name)) is not role:
                    break
            else:
                return node
        roles: dict[ast.expr, object] = {}

        def resolve_and_record(name: ast.expr) -> object:
            thing = resolve(name)
            roles[name] = _role(thing)
            return thing

        node = _translate(self.expression, resolve_and_record)
        self.latest = node, roles
        return node


_translations_of = lru_cache(maxsize=256)(_Translations)


def in_r(expression: ast.expr, resolve: Callable[[ast.expr], object]) -> Node | None:
    """An argument's words, or None if they are too many. `resolve` says what a name stands for.

    A loop passes the same words every time round, and translating them takes longer than a small
    test does. So a translation is used again while its names stand for the same kinds of thing.
    """
    return _translations_of(expression).get(resolve)
