"""The tidyverse's language for choosing columns, as in `select(d, -x, a:c, starts_with("y"))`."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.registry import Argument, arguments_of
from lmfit_r.porter.rules.constants import written_string
from lmfit_r.porter.rules.tidyverse.pipeline import Pipeline, rewritten
from lmfit_r.porter.survey import is_formula, name_node, r_call, unbracketed

# Tests of a name against a pattern. R ignores case in all of them.
_NAME_TESTS: dict[str, Callable[[str, str], object]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": str.__contains__,
}
_COLUMN_TESTS = {
    "is.numeric": ("integer", "double"),
    "is.factor": ("factor",),
    "is.character": ("character",),
    "is.logical": ("logical",),
}


def _is_negation(node: Node) -> bool:
    return node.kind == "unary" and node.value in ("-", "!")


def _single(node: Node, columns: list[str]) -> str:
    """The column that a name, a string or a number stands for."""
    if node.kind in ("name", "string") and node.value in columns:
        return node.value
    if node.kind == "number" and node.value in range(1, len(columns) + 1):
        return columns[int(node.value) - 1]
    raise CannotPort(f"`{deparse(node)}` is not a column, or a way to choose them that is known")


def _by_helper(node: Node, frame: pd.DataFrame, columns: list[str]) -> list[str]:
    """The columns that a call such as `starts_with("x")` picks."""
    only = node.args[0] if len(node.args) == 1 else Node("empty")
    if node.function == "everything" and not node.args:
        return columns
    if node.function == "last_col" and not node.args:
        return columns[-1:]
    if node.function in _NAME_TESTS and only.kind == "string":
        test = _NAME_TESTS[node.function]
        return [name for name in columns if test(name.lower(), only.value.lower())]
    if node.function == "where" and only.value in _COLUMN_TESTS:
        return [name for name in columns if r_values.mode(frame[name]) in _COLUMN_TESTS[only.value]]
    if node.function == "all_of" and node.names():  # These are variables, and never columns.
        raise CannotPort("`all_of` a variable is ported only as the one choice of `select`")
    if node.function in ("c", "all_of"):
        return _combined(node.args, frame, columns)
    return [_single(node, columns)]


def _picked(node: Node, frame: pd.DataFrame, columns: list[str]) -> list[str]:
    node = unbracketed(node)
    if _is_negation(node):
        unwanted = _picked(node.args[0], frame, columns)
        return [name for name in columns if name not in unwanted]
    if node.kind == "chain" and node.tags == (":",):
        first, last = (columns.index(_single(end, columns)) for end in node.args)
        return columns[first : last + 1] if first <= last else columns[last : first + 1][::-1]
    if node.kind == "call":
        if any(node.tags):
            raise CannotPort(f"the named arguments of `{node.function}` can't be ported")
        return _by_helper(node, frame, columns)
    return [_single(node, columns)]


def _combined(nodes: Sequence[Node], frame: pd.DataFrame, columns: list[str]) -> list[str]:
    """Choices in turn. One with a minus sign takes away: from all the columns, if it is first."""
    chosen: list[str] = []
    for place, node in enumerate(nodes):
        picked = _picked(node, frame, columns)
        if place and node.kind == "unary" and node.value == "-":
            chosen = [name for name in chosen if name in picked]
        else:
            chosen = list(dict.fromkeys(chosen + picked))
    return chosen


def chosen_columns(pipeline: Pipeline, nodes: Sequence[Node]) -> list[str]:
    """The names of the columns that some choices pick, in R's order."""
    return _combined(nodes, pipeline.frame, pipeline.columns)


def _applied(function: Node, column: str, options: dict[str, Node]) -> Node:
    """The R for one of `across`'s functions, applied to a column."""
    if function.kind == "name":
        return r_call(function.value, name_node(column), **options)
    if options:
        raise CannotPort("`across` passes on arguments only to a function that is given by name")
    if is_formula(function) and len(function.args) == 1:
        parameters: Sequence[str] = (".x", ".")
    elif function.kind == "function" and len(function.tags) == 1:
        parameters = function.tags
    else:
        raise CannotPort("this kind of function in `across` can't be ported")

    def fill(node: Node) -> Node | None:
        return name_node(column) if node.kind == "name" and node.value in parameters else None

    return rewritten(function.args[-1], fill)


def _new_name(template: Node | None, column: str, function: str) -> str:
    """The name of a column that `across` makes, by its `.names`."""
    if template is None:
        return f"{column}_{function}"
    name = re.sub(r"\{\.?fn\}", lambda _: function, written_string(template, "`.names`"))
    name = re.sub(r"\{\.?col\}", lambda _: column, name)
    if "{" in name or name == column:
        raise CannotPort("`.names` is ported only as new names made of `{.col}` and `{.fn}`")
    return name


def _with_further_arguments(across: Node) -> Node:
    """`across(x, ~ round(.x, 2))` for `across(x, round, 2)`."""
    if across.tags[2:] != ("",) or across.args[1].kind != "name":
        return across
    columns, function, further = across.args
    body = r_call(function.value, name_node(".x"), further)
    return r_call("across", columns, Node("unary", "~", (body,)))


def _expand_across(pipeline: Pipeline, call: Node) -> list[Argument]:
    options = dict(arguments_of(call)[2:])
    template = options.pop(".names", None)
    is_in_order = call.tags[:2] in (("", ""), (".cols", ""), ("", ".fns"), (".cols", ".fns"))
    if not is_in_order or any(not name or name.startswith(".") for name in options):
        raise CannotPort("`across` is ported only with its columns and its functions")
    columns = [x for x in chosen_columns(pipeline, call.args[:1]) if x not in pipeline.groups]
    functions = call.args[1]
    if functions.function != "list" and template is not None:
        functions = r_call("list", functions)
    if functions.function != "list":
        # dplyr works all the columns out from their old values, and pandas one after another.
        parameters = functions.tags if functions.kind == "function" else ()
        mentioned = {name for x in call.args[1:] for name in x.names()} - set(parameters)
        reused = mentioned.intersection(columns[:-1])
        if reused:
            raise CannotPort(f"`across` both changes `{min(reused)}` and uses it for other columns")
        return [Argument(column, _applied(functions, column, options)) for column in columns]
    return [
        Argument(
            _new_name(template, column, name or str(number)), _applied(function, column, options)
        )
        for column in columns
        for number, (name, function) in enumerate(arguments_of(functions), 1)
    ]


def named_expressions(pipeline: Pipeline, argument: Argument) -> list[Argument]:
    """The columns that one argument of `mutate` or `summarise` makes, each under its name."""
    name, node = argument
    if node.function == "across" and not name:
        return _expand_across(pipeline, _with_further_arguments(node))
    return [Argument(name or re.sub(r"^`(.*)`$", r"\1", deparse(node)), node)]
