"""A run of dplyr's verbs, which becomes one chain of pandas' methods.

Within the chain, rows keep whatever labels pandas gives them, and groups exist only here. Its end
then restores what R would have: rows that count from 1, or a tibble that knows its groups.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code, keyword_arguments, literal, python_call
from lmfit_r.porter.marks import runnable
from lmfit_r.porter.registry import Argument, arguments_of, rule
from lmfit_r.porter.translator import Translator
from lmfit_r.values.matching import TEXT_ROW_NAMES

Verb = TypeVar("Verb", bound=Callable[..., None])

_VERBS: dict[str, Callable[["Pipeline", "VerbArguments"], None]] = {}
# What the lambdas of a chain may call its table. The first that the R doesn't mention is used.
_TABLE_NAMES = ("d", "rows", "frame", "current_rows")
# The verbs whose names start so keep the names of a plain data frame's rows.
_KEEPING_ROW_NAMES = (
    "filter", "arrange", "slice", "sample", "top_n", "distinct", "drop_na", "mutate", "transmute",
    "select", "rename", "relocate", "add_", "bind_cols", "semi_join", "anti_join",
)  # fmt: skip


def names_literal(names: Sequence[str]) -> str:
    """One name as a string, or several as a list, as pandas takes them."""
    return literal(names[0] if len(names) == 1 else list(names))


class VerbArguments:
    """The arguments of a verb, apart from its table. Its options are taken out one by one."""

    def __init__(self, verb: str, arguments: Sequence[Argument]) -> None:
        self.verb = verb
        self._arguments = [argument for argument in arguments if argument.node.kind != "empty"]

    def take(self, name: str, by_position: bool = False) -> Node | None:
        """The argument of this name; or else, with `by_position`, the first that has no name."""
        for wanted in (name, "") if by_position else (name,):
            for place, argument in enumerate(self._arguments):
                if argument.name == wanted:
                    return self._arguments.pop(place).node
        return None

    def require(self, name: str) -> Node:
        """An argument that must be given, by its name or next in order."""
        node = self.take(name, by_position=True)
        if node is None:
            raise CannotPort(f"`{self.verb}` is called without `{name}`")
        return node

    def flag(self, name: str, default: bool = False) -> bool:
        """An option that is written as TRUE or FALSE."""
        node = self.take(name)
        if node is None:
            return default
        if node.value not in ("TRUE", "T", "FALSE", "F"):
            raise CannotPort(f"`{name}` is ported only as TRUE or FALSE")
        return node.value.startswith("T")

    def text(self, name: str, default: str) -> str:
        """An option that is written as a string."""
        node = self.take(name)
        if node is not None and node.kind != "string":
            raise CannotPort(f"`{name}` is ported only as a string")
        return default if node is None else node.value

    def rest(self) -> list[Argument]:
        """All that were not taken. dplyr's other options start with a dot, and are refused."""
        rest, self._arguments = self._arguments, []
        for name, _ in rest:
            if name.startswith("."):
                raise CannotPort(f"the argument `{name}` of `{self.verb}` can't be ported")
        return rest

    def unnamed(self) -> list[Node]:
        """All that were not taken, which must have no names."""
        self.check_all_taken(allow_unnamed=True)
        return [node for _, node in self.rest()]

    def check_all_taken(self, allow_unnamed: bool = False) -> None:
        """Refuse any argument that the rule has not dealt with."""
        for name, _ in self._arguments:
            if name or not allow_unnamed:
                which = f"argument `{name}`" if name else "last argument"
                raise CannotPort(f"the {which} of `{self.verb}` can't be ported")


class Pipeline:
    """The Python so far for a table, and what R knows of that table which pandas doesn't."""

    def __init__(self, r: Translator, table: Code, mentioned: Sequence[str]) -> None:
        if not r_values.is_frame(table.value):
            raise CannotPort(f"a data frame is needed, not {r_values.describe(table.value)}")
        self.r = r
        self.text = table.atom
        self.is_tibble = r_values.is_tibble(table.value)
        self.groups: list[str] = list(table.value.attrs.get(TIBBLE, ()))
        self.rows_changed = False
        self.keeps_row_numbers = TEXT_ROW_NAMES in table.value.attrs
        self.made_for: dict[Node, str] = {}  # The columns that a plot has added, by expression.
        self._frames: dict[str, pd.DataFrame] = {}  # By the Python that gives each.
        self._last_assign: tuple[str, list[str]] = "", []
        self._parameter = next(name for name in _TABLE_NAMES if name not in mentioned)

    @property
    def frame(self) -> pd.DataFrame:
        """The table as it is at this step."""
        if self.text not in self._frames:
            self._frames[self.text] = Code(self.text).value
        return self._frames[self.text]

    @property
    def columns(self) -> list[str]:
        """The names of its columns."""
        return [str(name) for name in self.frame.columns]

    @property
    def table(self) -> str:
        """What expressions call the table: its variable, or else the parameter of a lambda."""
        return self.text if self.text.isidentifier() else self._parameter

    def deferred(self, expression: str) -> str:
        """An expression of `table` as a method's argument: in a lambda, if it needs one."""
        if self.text.isidentifier() or not mentions(expression, self._parameter):
            return expression
        return f"lambda {self._parameter}: {expression}"

    def then(self, method: str, *positional: object, **keywords: object) -> None:
        """Add a method to the chain."""
        self.text = python_call(f"{self.text}.{method}", *positional, **keywords)

    def then_call(self, expression: str) -> None:
        """Go on with the value of an expression of `table`, which is no method of pandas'."""
        if self.text.isidentifier():
            self.text = expression
        else:
            self.then("pipe", f"lambda {self._parameter}: {expression}")

    def grouped(self, table: str, keys: Sequence[str] = (), **options: object) -> str:
        """A table's `groupby`. dplyr keeps a group for missing keys, and none for unused levels."""
        keys = keys or self.groups
        columns = [Code(f"{self.text}[{literal(key)}]").value for key in keys]
        return python_call(
            f"{table}.groupby",
            names_literal(keys),
            **options,
            observed=True if any(map(r_values.is_factor, columns)) else None,
            dropna=False if any(map(r_values.has_gaps, columns)) else None,
        )

    @contextmanager
    def grouped_by(self, keys: Node | None) -> Iterator[None]:
        """A block within which the table is grouped by a verb's `.by`, if it has one."""
        if keys is None:
            yield
            return
        nodes = keys.args if keys.function == "c" else [keys]
        if self.groups or any(node.value not in self.columns for node in nodes):
            raise CannotPort("`.by` is ported only as the names of columns of an ungrouped table")
        self.groups = [node.value for node in nodes]
        yield
        self.groups = []

    def translate(self, node: Node, finish: Callable[[Code], Code] = lambda code: code) -> str:
        """An expression of the columns. `finish` may look at its value, and change it."""
        self._frames[self.text] = Code(self.text).value  # Within the block, a lambda can't be run.
        with self.r.columns_of(Code(self.text), spelt=self.table):
            return finish(self.r.translate(node)).text

    def column_values(self, code: Code) -> Code:
        """An expression as a new column, which R pairs with the rows by position."""
        value = code.value
        if r_values.is_single(value):
            return code
        if not r_values.is_vector(value) or len(value) not in (1, len(self.frame)):
            raise CannotPort(f"a new column can't be made of {r_values.describe(value)}")
        if len(value) != len(self.frame):
            return Code(f"list({code})[0]")
        if r_values.is_series(value) and not value.index.equals(self.frame.index):
            return Code(f"{code.atom}.values")
        return code

    def assign(self, name: str, values: str) -> None:
        """Add or replace a column, by an expression of `table`."""
        (argument,) = keyword_arguments([(name, self.deferred(values))])
        # One call of `assign` takes several columns in turn, so long as their names differ.
        last_text, assigned = self._last_assign
        if self.text == last_text and name not in assigned:
            self.text = f"{self.text.removesuffix(')')}, {argument})"
        else:
            self.text = f"{self.text}.assign({argument})"
            assigned = []
        self._last_assign = self.text, [*assigned, name]

    def finish(self) -> Code:
        """The whole chain, whose value has R's row names and prints as R's does."""
        labels = self.frame.index
        is_numbered = r_values.counts_from_one(labels)
        if self.is_tibble:
            if not is_numbered or self.frame.attrs.get(TIBBLE) != tuple(self.groups):
                groups = names_literal(self.groups) if self.groups else None
                self.then("pipe", "as_tibble", groups=groups)
        elif self.rows_changed and labels.dtype.kind == "i" and not is_numbered:
            if not self.keeps_row_numbers:
                self.then("pipe", "renumber_rows")
        return Code(self.text)


def mentions(python: str, name: str) -> bool:
    """Whether some Python uses a variable of this name."""
    return any(
        isinstance(node, ast.Name) and node.id == name
        for node in ast.walk(ast.parse(runnable(python)))
    )


def _is_verb(r: Translator, node: Node) -> bool:
    return node.function in _VERBS and not r.has_variable(node.function)


def _build(
    r: Translator, verb: str, arguments: Sequence[Argument], mentioned: list[str]
) -> Pipeline:
    """The pipeline that ends with this verb."""
    given = VerbArguments(verb, arguments)
    table = given.take(".data", by_position=True) or given.take("data") or given.require("x")
    if _is_verb(r, table):
        pipeline = _build(r, table.function, arguments_of(table), mentioned)
    else:
        pipeline = Pipeline(r, r.translate(table), mentioned)
    _VERBS[verb](pipeline, given)
    pipeline.keeps_row_numbers &= verb.startswith(_KEEPING_ROW_NAMES)
    given.check_all_taken()
    return pipeline


def _port_pipeline(r: Translator, *dots: Argument) -> Code:
    if r.function == "select" and len(dots) == 1:  # MASS has one too, for ridge regression.
        return r.public_call("select", dots)
    mentioned = [name for _, node in dots for name in node.names()]
    return _build(r, r.function, dots, mentioned).finish()


def verb(*names: str) -> Callable[[Verb], Verb]:
    """Make a function the rule for these verbs. It adds its step to the pipeline that it gets."""

    def register(function: Verb) -> Verb:
        _VERBS.update(dict.fromkeys(names, function))
        rule(*names)(_port_pipeline)
        return function

    return register


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """An expression with its outermost parts replaced, wherever `change` gives a replacement."""
    changed = change(node)
    if changed is not None:
        return changed
    if node.kind == "chain" and node.tags[0] == "$":
        # What follows a `$` is not a variable.
        return replace(node, args=(rewritten(node.args[0], change), *node.args[1:]))
    return node.mapped(lambda part: rewritten(part, change))
