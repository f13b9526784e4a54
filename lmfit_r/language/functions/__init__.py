"""Every function that a formula may call, and R's way of matching arguments to them."""

import inspect
from collections.abc import Callable
from typing import Any

from lmfit_r.base.errors import DataError
from lmfit_r.language.functions import (
    bases,
    codings,
    cutting,
    distributions,
    draws,
    factors,
    maths,
    times,
    vectors,
)
from lmfit_r.language.tree import Node
from lmfit_r.values.contrasts import NAMED_CONTRASTS
from lmfit_r.values.vectors import Value, length

# R's own options, which would otherwise pass for one more value with a name.
_LACKING = {
    "c": ("recursive", "use.names"),
    "cbind": ("deparse.level",),
    "paste0": ("collapse", "recycle0"),
}
_OF_FACTORS = {*factors.TABLE, *cutting.TABLE, *codings.TABLE}


def _in_r(parameter: str) -> str:
    """R's spelling, which has dots, except in one argument of `cut`."""
    return parameter if parameter == "ordered_result" else parameter.rstrip("_").replace("_", ".")


def _left_out(name: str, value: Value | None) -> bool:
    """Whether an argument is empty, or is a NULL that R has as its default."""
    return value is None or (name in ("df", "knots", "labels") and not length(value))


class Function:
    """A Python function whose parameters are R's, with `_` for `.`.

    One with a `state` parameter gets a dict that lasts from fitting to prediction.
    One with `column_names` gets the names under which its arguments were written.
    """

    def __init__(self, name: str, body: Callable[..., Value]) -> None:
        self.name, self.body = name, body
        parameters = inspect.signature(body).parameters
        self.learns = "state" in parameters
        self.makes_factor = name in _OF_FACTORS
        self.takes_column_names = "column_names" in parameters
        self.variadic = any(p.kind is p.VAR_POSITIONAL for p in parameters.values())
        users_parameters = [
            parameter
            for parameter in parameters.values()
            if parameter.name not in ("state", "column_names")
            and parameter.kind != parameter.VAR_POSITIONAL
        ]
        self.parameters = {_in_r(p.name): p.name for p in users_parameters}
        self.required = [p.name for p in users_parameters if p.default is p.empty]

    def read(self, argument: Node, place: int) -> Node:
        """The last word of `C(g, sum)` or `reorder(g, y, median)` is a choice, not a variable."""
        if self.name == "C":
            chosen = place > 0 and f"contr.{argument.value}" in NAMED_CONTRASTS
        else:
            chosen = self.name == "reorder" and place > 1 and argument.value in factors.ORDERINGS
        return Node("string", argument.value) if chosen and argument.kind == "name" else argument

    def parameter(self, tag: str) -> str:
        """The parameter that `tag` names or abbreviates."""
        matches = [name for name in self.parameters if name.startswith(tag)]
        if tag not in matches and len(matches) != 1:
            known = ", ".join(self.parameters) or "none by name"
            raise DataError(f"`{self.name}()` has no argument `{tag}`; it takes {known}")
        # R abbreviates nothing after `...`, but `poly` takes any second number as its degree.
        if self.variadic and tag not in matches and matches != ["degree"]:
            raise DataError(f"R doesn't abbreviate this argument; write `{matches[0]}` in full")
        return self.parameters[tag if tag in matches else matches[0]]

    def apply(
        self, values: list[Value | None], tags: tuple[str, ...], extras: dict[str, Any]
    ) -> Value:
        """Call it as R would. None stands for an empty argument, as in `f(x, , 2)`."""
        unnamed, named = self._match_names(values, tags)
        if not self.variadic:
            return self.body(**self._match_positions(unnamed, named), **extras)
        if any(value is None for value in values):
            raise DataError("an argument is missing here")
        if not unnamed:
            raise DataError(f"`{self.name}()` needs an argument")
        return self.body(*unnamed, **named, **extras)

    def _match_names(
        self, values: list[Value | None], tags: tuple[str, ...]
    ) -> tuple[list[Value | None], dict[str, Value | None]]:
        """The arguments that go by position, and the others under their parameters' names."""
        unnamed = []
        named: dict[str, Value | None] = {}
        for tag, value in zip(tags, values):
            if tag in _LACKING.get(self.name, ()):
                raise DataError(f"`{self.name}()` doesn't take `{tag}` here")
            # In `c(a = 1)` or `poly(x = z)`, the name doesn't make the value an option.
            is_named_value = self.variadic and (tag == "x" or not self.parameters)
            if not tag or is_named_value:
                unnamed.append(value)
            elif named.setdefault(self.parameter(tag), value) is not value:
                raise DataError(f"`{tag}` is given twice")
        return unnamed, named

    def _match_positions(
        self, unnamed: list[Value | None], named: dict[str, Value | None]
    ) -> dict[str, Value | None]:
        """All arguments by name, the unnamed ones filling the free parameters in order."""
        free = [name for name in self.parameters.values() if name not in named]
        if len(unnamed) > len(free):
            raise DataError(f"`{self.name}()` takes only {', '.join(self.parameters)}")
        named.update(zip(free, unnamed))
        arguments = {name: value for name, value in named.items() if not _left_out(name, value)}
        for name in self.required:
            if name not in arguments:
                raise DataError(f"`{self.name}()` needs `{name.rstrip('_')}`")
        return arguments


FUNCTIONS = {
    name: Function(name, body)
    for module in (maths, vectors, factors, cutting, codings, bases, distributions, draws, times)
    for name, body in module.TABLE.items()
}
TIME_METHODS = {name: Function(name, body) for name, body in times.METHODS.items()}
# Those that give numbers, each of which depends on its own row alone.
BY_ROW = frozenset(maths.OF_EACH) | {
    "log", "round", "signif", "pmin", "pmax", "plogis", "qlogis", "pnorm", "qnorm", "I", "offset",
    "cbind", "as.matrix", "unclass", "ifelse", "is.na", "is.finite", "as.numeric", "as.double",
    "as.integer", "as.logical",
}  # fmt: skip
