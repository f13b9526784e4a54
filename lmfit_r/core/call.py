"""The arguments of a fitting function, checked and turned into a request and a scope."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.options import settings
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import EXPRESSIONS, WrittenCall, call_words, na_action_name
from lmfit_r.core.spelling import is_ours
from lmfit_r.design.columns import ContrastChoices
from lmfit_r.design.frame import Extras
from lmfit_r.design.request import Request
from lmfit_r.design.subset_argument import subset_node
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import formula_text, parse
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Syntax, Terms, cached_terms
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import column_names, to_value
from lmfit_r.values.dask_rows import PartitionedTable
from lmfit_r.values.frames import AnyTable, as_table
from lmfit_r.values.vectors import Matrix, length

Fitter = TypeVar("Fitter", bound=Callable[..., Any])

_NO_EXTRAS = Extras()


def matches_names_first(function: Fitter) -> Fitter:
    """Let a function match its arguments as R does: those with names, and then the rest in order.

    So `glm(f, d, family=binomial)` takes `d` as the data, where Python would see two families.
    """
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]

    @wraps(function)
    def matched(*positional: Any, **named: Any) -> Any:
        free = [name for name in names if name not in named]
        if len(positional) > len(free):
            return function(*positional, **named)  # Python's own error says what is wrong.
        return function(**dict(zip(free, positional)), **named)

    return cast(Fitter, matched)


def parse_terms(source: str, data: AnyTable | None, syntax: Syntax = "terms") -> tuple[Node, Terms]:
    """A formula as it was written, and its terms."""
    columns = column_names(data) if data is not None and "." in source else None
    return cached_terms(source, columns, syntax)


def _contrast(factor: object, choice: Any) -> str | Matrix:
    """One factor's entry in `contrasts`: the name of a coding, or a matrix."""
    if callable(choice) and is_ours(choice):  # `contr_sum` itself, as R takes `contr.sum`.
        choice = getattr(choice, "__name__", choice)
    if isinstance(choice, str):
        return choice
    value = to_value(choice, "contrasts")
    if isinstance(value, np.ndarray):
        return Matrix(value[:, None])
    if not isinstance(value, Matrix):
        raise LmfitError(f'the contrasts of `{factor}` must be a matrix or a name like "contr.sum"')
    if isinstance(choice, pd.DataFrame) and isinstance(choice.columns, pd.RangeIndex):
        return Matrix(value.values)  # pandas' column numbers are no names: R's count from 1.
    return value


def _contrasts(given: object) -> ContrastChoices:
    """The argument `contrasts`, with the options that apply to the other factors."""
    if given is None:
        return ContrastChoices({}, settings().contrasts)
    if not isinstance(given, Mapping):
        raise LmfitError('`contrasts` takes a dict, such as {"g": "contr.sum"}')
    chosen = {str(factor): _contrast(factor, choice) for factor, choice in given.items()}
    return ContrastChoices(chosen, settings().contrasts)


def argument_expression(name: str, value: Any, scope: Scope) -> Node | None:
    """An argument that is R text, or values that are remembered under a name."""
    if value is None:
        return None
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, WrittenCall):
        return value.words
    if scope.admit(f"({name})", value) is None:
        raise DataError(f"`{name}` must be an R expression in a string, or a vector of values")
    return Node("name", f"({name})")


def _snapshot(value: Any) -> Any:
    """An argument as it is now, whatever the caller does to it later."""
    return value.copy() if isinstance(value, pd.Series | np.ndarray | list | dict) else value


def _check_expressions(arguments: dict[str, Any]) -> None:
    """Refuse vectors of values beside a Dask DataFrame, whose rows they can't be matched with."""
    for name, example in zip(EXPRESSIONS, ("x > 0", "w", "log(n)")):
        if not isinstance(arguments.get(name), str | None):
            raise DataError(
                f"with a Dask DataFrame, `{name}` must be an expression of its columns, such as "
                f'`{name}="{example}"`'
            )


def _extras(
    terms: Terms, words: dict[str, Node], arguments: dict[str, Any], scope: Scope
) -> Extras:
    """The subset, the weights, the offset and the rule for gaps that a call asks for."""
    if isinstance(scope.data, PartitionedTable):
        _check_expressions(arguments)
    if scope.data is None and any(name in arguments for name in EXPRESSIONS):
        _all_rows(terms, scope)  # The response's labels come before those of any weights.
    rows = partial(_all_rows, terms, scope)
    subset = subset_node(arguments.get("subset"), rows, scope, words.get("subset"))
    weights = argument_expression("weights", arguments.get("weights"), scope)
    offset = argument_expression("offset", arguments.get("offset"), scope)
    action = arguments.get("na_action")
    return Extras(subset, weights, offset, "na.omit" if action is None else na_action_name(action))


def make_request(
    function: str,
    terms: Terms,
    words: dict[str, Node],
    arguments: dict[str, Any],
    scope: Scope,
    call_site: tuple[str, str],
    data_owner: str = "",
) -> Request:
    """The request for a fit. `arguments` holds all but the formula and the data."""
    extras = _NO_EXTRAS
    kept = {}
    if arguments:
        extras = _extras(terms, words, arguments, scope)
        kept = {name: _snapshot(value) for name, value in arguments.items() if name != "env"}
    contrasts = _contrasts(arguments.get("contrasts"))
    return Request(
        function, words, terms, scope.data, extras, contrasts, kept, call_site, data_owner
    )


def _all_rows(terms: Terms, scope: Scope) -> pd.Index:
    """The rows before any subset: the data's, or else those of the formula's first variable."""
    if scope.data is not None:
        return scope.data.index
    first = next(iter(terms.variables.values()), None)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return scope.rows(0 if first is None else length(evaluate(first, scope)))


def owner_of(words: Mapping[str, Node], caller: Caller) -> str:
    """Whose variable the data are, so that a later call can tell if it has been rebound."""
    written = words.get("data")
    return caller.owned(written.value)[1] if written and written.kind == "name" else ""


def new_request(
    function: str,
    formula: object,
    data: Any,
    arguments: dict[str, Any],
    caller: Caller,
    syntax: Syntax = "terms",
) -> tuple[Request, Scope]:
    """The request and the scope of a call to a fitting function, whose R name is `function`."""
    source = formula_text(formula)
    table = None if data is None else as_table(data)
    written, terms = parse_terms(source, table, syntax)
    given = {name: value for name, value in arguments.items() if value is not None}
    words = call_words(function, {"data": data, **given}, caller, {"formula": written})
    scope = Scope(table, caller, given.get("env"))
    owner = owner_of(words, caller)
    return make_request(function, terms, words, given, scope, caller.call_site, owner), scope
