"""The tables of rules, and R's way of matching a call's arguments to a function's parameters."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort

Rule = TypeVar("Rule", bound=Callable[..., Any])

RULES: dict[str, Callable[..., Any]] = {}
OPERATOR_RULES: dict[str, list[Callable[..., Any]]] = {}
SYNTAX_RULES: dict[str, Callable[..., Any]] = {}
REPLACEMENT_RULES: dict[str, Callable[..., Any]] = {}

# The module that each name is imported from, apart from lmfit_r's own names.
IMPORTS: dict[str, str] = {
    "accumulate": "itertools",
    "combinations": "itertools",
    "deepcopy": "copy",
    "reduce": "functools",
    "StringIO": "io",
}
MODULES = {
    "math": "math",
    "re": "re",
    "sys": "sys",
    "plt": "matplotlib.pyplot",
    "np": "numpy",
    "pd": "pandas",
    "scipy": "scipy",
    "lmfit_r": "lmfit_r",
}


class Argument(NamedTuple):
    """An argument of an R call, untranslated. Its name is "" if it has none."""

    name: str
    node: Node


def _register(table: dict[str, Any], names: Sequence[str]) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        table.update(dict.fromkeys(names, function))
        return function

    return register


def rule(*names: str) -> Callable[[Rule], Rule]:
    """Make a function the rule for calls of these R functions.

    Its first parameter takes the translator. The rest are R's parameters, with `_` for `.`.
    One that is annotated as a `Node` gets R's syntax, and any other a translated `Code`. Its
    `*dots` are `Argument`s if so annotated, or else `Code`s with their names as tags.
    """
    return _register(RULES, names)


def syntax_rule(*kinds: str) -> Callable[[Rule], Rule]:
    """Make a function of the translator and a node the rule for these kinds of node."""
    return _register(SYNTAX_RULES, kinds)


def replacement_rule(*names: str) -> Callable[[Rule], Rule]:
    """Make a function the rule for `name(x) <- value`. It gives the lines of Python."""
    return _register(REPLACEMENT_RULES, names)


def operator_rule(*symbols: str) -> Callable[[Rule], Rule]:
    """Have a function tried first on each run of these operators. It gives None to pass."""

    def register(function: Rule) -> Rule:
        for symbol in symbols:
            OPERATOR_RULES.setdefault(symbol, []).append(function)
        return function

    return register


def arguments_of(node: Node) -> list[Argument]:
    """The arguments of a call or of a subscript, without what is called or subscripted."""
    arguments = list(map(Argument, node.tags, node.args))
    return arguments if node.kind == "call" else arguments[1:]


def comparable(name: str) -> str:
    """A parameter's name in a spelling that R's and Python's share."""
    return name.replace(".", "_").rstrip("_")


def match_arguments(
    arguments: Sequence[Argument], before_dots: Sequence[str], after_dots: Sequence[str] = ()
) -> list[str | None]:
    """The parameter that each argument goes to, or None if it goes to the dots.

    As in R, whole names are matched first, then abbreviations, and then positions. Parameters
    after the dots take only their whole names.
    """
    matched: list[str | None] = [None] * len(arguments)
    whole_names = {comparable(name): name for name in (*before_dots, *after_dots)}
    for place, (name, _) in enumerate(arguments):
        if name:
            matched[place] = whole_names.pop(comparable(name), None)
    for place, (name, _) in enumerate(arguments):
        if name and matched[place] is None:
            start = name.replace(".", "_")
            found = [
                parameter
                for parameter in before_dots
                if parameter not in matched and parameter.replace(".", "_").startswith(start)
            ]
            if len(found) > 1:
                raise CannotPort(f"the argument `{name}` could be {' or '.join(found)}")
            if found:
                matched[place] = found[0]
    free = iter([name for name in before_dots if name not in matched])
    for place, (name, _) in enumerate(arguments):
        if not name:
            matched[place] = next(free, None)
    return matched


def split_parameters(parameters: Sequence[inspect.Parameter]) -> tuple[list[str], list[str]]:
    """The names of a Python function's parameters before its `*dots`, and of those after."""
    before = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    after = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]
    return before, after
