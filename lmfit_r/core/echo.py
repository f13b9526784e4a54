"""The arguments of a call, as the `Call:` line shows them."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from numbers import Real
from typing import Any

from lmfit_r.base.arguments import choose
from lmfit_r.core.caller import Caller
from lmfit_r.core.families import as_family
from lmfit_r.core.spelling import is_ours
from lmfit_r.design.frame import NA_ACTIONS
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.language.tree import Node, call

# The order in which R records arguments. Any others follow as they were written.
_ORDER = {
    "lm": ("formula", "data", "subset", "weights", "na_action", "contrasts", "offset"),
    "lmer": (
        "formula",
        "data",
        "REML",
        "control",
        "start",
        "subset",
        "weights",
        "na_action",
        "offset",
    ),
    "glmer": (
        "formula",
        "data",
        "family",
        "control",
        "start",
        "nAGQ",
        "subset",
        "weights",
        "na_action",
        "offset",
    ),
    "aov": ("formula", "data", "contrasts"),
    "gls": ("formula", "data", "correlation", "weights", "subset", "method", "na_action"),
    "rlm": ("formula", "data", "weights"),
    "polr": (
        "formula",
        "data",
        "weights",
        "start",
        "subset",
        "na_action",
        "contrasts",
        "Hess",
        "method",
    ),
    "multinom": ("formula", "data", "weights", "subset", "na_action", "contrasts", "Hess"),
    "ivreg": ("formula", "data", "subset", "na_action", "weights", "offset", "contrasts"),
    "nls": ("formula", "data", "start", "control", "algorithm", "subset", "weights", "na_action"),
    "loess": (
        "formula",
        "data",
        "weights",
        "subset",
        "na_action",
        "span",
        "degree",
        "parametric",
        "drop_square",
        "normalize",
        "family",
    ),
    "glm.nb": (
        "formula",
        "data",
        "weights",
        "subset",
        "na_action",
        "start",
        "control",
        "contrasts",
        "init_theta",
        "link",
    ),
    "glm": (
        "formula",
        "family",
        "data",
        "weights",
        "subset",
        "na_action",
        "start",
        "offset",
        "control",
        "contrasts",
    ),
}
EXPRESSIONS = ("subset", "weights", "offset")
_MOST_ECHOED_VALUES = 30


class WrittenCall(ABC):
    """An argument that knows the R call which makes it, such as `varPower(form = ~x)`."""

    @property
    @abstractmethod
    def words(self) -> Node:
        """That call."""

    def __repr__(self) -> str:
        return deparse(self.words)


def na_action_name(name: object) -> str:
    """R's name for "na.omit", "na_omit" or "omit"."""
    written = name
    if isinstance(name, str):
        dotted = name.replace("_", ".")
        written = dotted if dotted.startswith("na") else f"na.{dotted}"
    return choose("na_action", written, NA_ACTIONS)


def literal_words(value: object) -> Node | None:
    """A small Python value in R's spelling, or None if it has none."""
    if isinstance(value, bool):
        return Node("constant", str(value).upper())
    if isinstance(value, str):
        return Node("string", value)
    if isinstance(value, Real):
        return Node("number", float(value))
    if not isinstance(value, list | tuple | dict) or len(value) > _MOST_ECHOED_VALUES:
        return None
    if isinstance(value, dict):
        matrix = Node("verbatim", "<matrix>")
        return call(
            "list", [(str(key), literal_words(item) or matrix) for key, item in value.items()]
        )
    items = [node for node in map(literal_words, value) if node]
    return call("c", [("", node) for node in items]) if len(items) == len(value) else None


def _family_words(given: Any, caller: Caller) -> Node:
    """The caller's words in R's spelling: `lmfit_r.inverse_gaussian` is `inverse.gaussian`."""
    family, words = as_family(given), caller.words("family", given, "")
    name, arguments = family.family, [("link", Node("string", family.link))]
    if family.distribution.theta is not None:
        name = "negative.binomial"
        arguments.insert(0, ("theta", Node("number", family.distribution.theta)))
    if words.kind == "verbatim":
        return call(name, arguments)
    written = str(words.value).rpartition(".")[2].replace("_", ".")
    return replace(words, value=written) if written == name else words


def _contrast_words(literal: Node, given: dict[str, Any], caller: Caller) -> Node:
    """`list(g = contr.sum(3))`: matrices as the caller wrote them, and functions by R's names."""
    written = caller.entries("contrasts")
    for key, choice in given.items():
        if is_ours(choice):
            written[key] = Node("name", choice.__name__.replace("_", "."))
    parts = [
        written.get(key, node) if node.kind == "verbatim" else node
        for key, node in zip(given, literal.args)
    ]
    return replace(literal, args=tuple(parts))


def _argument_words(name: str, value: Any, caller: Caller) -> Node:
    """An argument as the `Call:` line shows it."""
    if name == "data" and not isinstance(value, WrittenCall):
        return caller.words(name, value, "<data frame>")
    if name in EXPRESSIONS and isinstance(value, str):
        return parse(value)
    if isinstance(value, WrittenCall):
        return value.words
    if name == "na_action":
        return Node("name", na_action_name(value))
    # Python's row positions would be read as R's row numbers, so they are not translated.
    literal = None if name == "subset" else literal_words(value)
    is_variable = isinstance(caller.written.get(name), ast.Name)
    if literal and name == "contrasts" and isinstance(value, dict):
        literal = _contrast_words(literal, value, caller)
    if literal and (isinstance(value, str | Real | dict) or not is_variable):
        return literal
    if name == "family":
        return _family_words(value, caller)
    if name == "psi" and is_ours(value):
        return Node("name", value.__name__.replace("_", "."))
    return caller.words(name, value, f"<{name}>")


def call_words(
    function: str, given: dict[str, Any], caller: Caller, earlier: Mapping[str, Node]
) -> dict[str, Node]:
    """The call's arguments, by R's names and in R's order."""
    names = list(given)
    if len(names) > 1:  # Only the order of several arguments needs the caller's source.
        written_first = [name for name in caller.written if name in given]
        names = list(dict.fromkeys([*written_first, *names]))
    words = dict(earlier)
    for name in names:
        name_in_r = name.replace("_", ".")
        if given[name] is None:
            words.pop(name_in_r, None)
        elif name != "env":
            words[name_in_r] = _argument_words(name, given[name], caller)
    return {name: words[name] for name in _in_r_order(function, tuple(words))}


@lru_cache(maxsize=256)
def _in_r_order(function: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """The names of a call's arguments, in the order in which R records them."""
    first = [name.replace("_", ".") for name in _ORDER.get(function, _ORDER["lm"])]
    return tuple(name for name in dict.fromkeys([*first, *names]) if name in names)
