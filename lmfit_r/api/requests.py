"""The arguments of `lm`, `aov` and `glm`, checked and turned into a request and a scope."""

import ast
import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.api.caller import Caller
from lmfit_r.api.families import as_family
from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.options import settings
from lmfit_r.design.columns import ContrastChoices
from lmfit_r.design.frame import NA_ACTIONS, Extras
from lmfit_r.design.request import Request
from lmfit_r.formula.convert import as_frame, to_value
from lmfit_r.formula.evaluate import evaluate
from lmfit_r.formula.parse import formula_text, parse
from lmfit_r.formula.scope import Scope
from lmfit_r.formula.terms import Terms, cached_terms
from lmfit_r.formula.tree import Node, call
from lmfit_r.formula.values import Logical, Matrix, array_of, length

# The order in which R records arguments. Any others follow as they were written.
_ORDER = {
    "lm": ("formula", "data", "subset", "weights", "na_action", "contrasts", "offset"),
    "aov": ("formula", "data", "contrasts"),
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
_EXPRESSIONS = ("subset", "weights", "offset")
_MOST_ECHOED_VALUES = 30


def parse_terms(source: str, data: pd.DataFrame | None) -> tuple[Node, Terms]:
    """A formula as it was written, and its terms."""
    columns = tuple(map(str, data.columns.tolist())) if data is not None and "." in source else None
    return cached_terms(source, columns)


def _na_action(name: object) -> str:
    written = name.replace("_", ".") if isinstance(name, str) else name
    if isinstance(written, str) and not written.startswith("na"):
        written = f"na.{written}"
    return choose("na_action", written, NA_ACTIONS)


def _contrasts(given: object) -> ContrastChoices:
    if not isinstance(given, Mapping | None):
        raise LmfitError('`contrasts` takes a dict, such as {"g": "contr.sum"}')
    chosen: dict[str, str | Matrix] = {}
    for name, choice in (given or {}).items():
        value = choice if isinstance(choice, str) else to_value(choice, "contrasts")
        if isinstance(value, np.ndarray):
            value = Matrix(value[:, None])
        if not isinstance(value, str | Matrix):
            raise LmfitError(
                f'the contrasts of `{name}` must be a matrix or a name like "contr.sum"'
            )
        numbered = isinstance(choice, pd.DataFrame) and isinstance(choice.columns, pd.RangeIndex)
        chosen[str(name)] = (
            Matrix(value.values) if numbered and isinstance(value, Matrix) else value
        )
    return ContrastChoices(chosen, settings().contrasts)


def _literal(value: object) -> Node | None:
    """A small Python value in R's spelling."""
    if isinstance(value, bool):
        return Node("constant", str(value).upper())
    if isinstance(value, str | Real):
        return Node("string", value) if isinstance(value, str) else Node("number", float(value))
    if not isinstance(value, list | tuple | dict) or len(value) > _MOST_ECHOED_VALUES:
        return None
    pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
    matrix = Node("verbatim", "<matrix>") if isinstance(value, dict) else None
    parts = [(str(name), _literal(item) or matrix) for name, item in pairs]
    whole = [(name, part) for name, part in parts if part]
    return (
        call("list" if isinstance(value, dict) else "c", whole)
        if len(whole) == len(parts)
        else None
    )


def _family_words(given: Any, caller: Caller) -> Node:
    """The caller's words in R's spelling: `lmfit_r.inverse_gaussian` is `inverse.gaussian`."""
    family, words = as_family(given), caller.words("family", given, "")
    if words.kind == "verbatim":
        return call(family.family, [("link", Node("string", family.link))])
    spelt = str(words.value).rpartition(".")[2].replace("_", ".")
    return replace(words, value=spelt) if spelt == family.family else words


def _words(name: str, value: Any, caller: Caller) -> Node:
    """An argument as the `Call:` line shows it."""
    if name in _EXPRESSIONS and isinstance(value, str):
        return parse(value)
    if name == "na_action":
        return Node("name", _na_action(value))
    # Python's row positions would be read as R's row numbers, so they are not translated.
    literal = None if name in ("subset", "data") else _literal(value)
    named = isinstance(caller.written.get(name), ast.Name)
    if literal and (isinstance(value, str | Real | dict) or not named):
        return literal
    if name == "family":
        return _family_words(value, caller)
    return caller.words(name, value, "<data frame>" if name == "data" else f"<{name}>")


def call_words(
    function: str, given: dict[str, Any], caller: Caller, earlier: Mapping[str, Node]
) -> dict[str, Node]:
    """The call's arguments, by R's names and in R's order."""
    places = [name for name in caller.written if name in given]
    words = {name.replace(".", "_"): node for name, node in earlier.items()}
    for name in dict.fromkeys([*places, *given]):
        if given[name] is None:
            words.pop(name, None)
        elif name != "env":
            words[name] = _words(name, given[name], caller)
    order = dict.fromkeys([*_ORDER[function], *words])
    return {name.replace("_", "."): words[name] for name in order if name in words}


def _labelled_rows(subset: slice | pd.Index, index: pd.Index | None) -> Any:
    """A slice, or the labels of an Index, as positions or a mask."""
    if index is None:
        raise DataError("`subset` as a slice or as labels needs `data`")
    if isinstance(subset, slice):
        if not all(isinstance(end, Integral | None) for end in (subset.start, subset.stop)):
            raise DataError(
                "a slice in `subset` takes positions; for labels pass `d.loc[a:b].index`"
            )
        return np.arange(len(index))[subset]
    if not subset.isin(index).all():
        raise DataError(
            f"`subset` has labels that the data lack: {listed(subset.difference(index))}"
        )
    if not index.is_unique:
        raise DataError("the data's row labels repeat, so `subset` must be a mask or positions")
    return index.get_indexer(subset)


def _row_numbers(subset: Any, scope: Scope) -> None:
    """Remember Python's way of picking rows (a mask, positions or labels) in R's."""
    index = scope.memory.index
    if isinstance(subset, slice | pd.Index):
        subset = _labelled_rows(subset, index)
    value = scope.admit("(subset)", subset)
    if isinstance(value, Logical) and index is not None and length(value) != len(index):
        raise DataError(f"`subset` has {length(value):,} values for {len(index):,} rows")
    if isinstance(value, np.ndarray | Matrix):  # `np.where` gives a matrix of one row.
        places, count = array_of(value).ravel(), np.inf if index is None else len(index)
        if len(places) == count > 2 and np.isin(places, (0, 1)).all():
            raise DataError("`subset` holds 0s and 1s, which are positions; for a mask add `== 1`")
        places = np.where(places < 0, places + count, places)
        if not np.all((places >= 0) & (places < count) & (places == np.floor(places))):
            raise DataError("`subset` has positions that are not those of rows, counting from 0")
        scope.memory.inputs["(subset)"] = places + 1


def expression(name: str, value: Any, scope: Scope) -> Node | None:
    """An argument that is R text, or values that are remembered under a name."""
    if value is None or isinstance(value, str):
        return None if value is None else parse(value)
    label = f"({name})"
    if name == "subset":
        _row_numbers(value, scope)
    else:
        scope.admit(label, value)
    if label not in scope.memory.inputs:
        raise DataError(f"`{name}` must be an R expression in a string, or a vector of values")
    return Node("name", label)


def _kept(value: Any) -> Any:
    """An argument as it is now, whatever the caller does to it later."""
    return value.copy() if isinstance(value, pd.Series | np.ndarray | list | dict) else value


def make_request(
    function: str,
    terms: Terms,
    words: dict[str, Node],
    arguments: dict[str, Any],
    scope: Scope,
    home: tuple[str, str],
) -> Request:
    """The request for a fit. `arguments` holds all but the formula and the data."""
    if not isinstance(arguments.get("env"), Mapping | None):
        raise LmfitError('`env` takes a dict, such as {"logit": my_function}')
    if scope.data is None and any(name in arguments for name in _EXPRESSIONS):
        _learn_row_labels(terms, scope)
    subset, weights, offset = (
        expression(name, arguments.get(name), scope) for name in _EXPRESSIONS
    )
    action = arguments.get("na_action")
    extras = Extras(subset, weights, offset, "na.omit" if action is None else _na_action(action))
    kept = {name: _kept(value) for name, value in arguments.items() if name != "env"}
    contrasts = _contrasts(arguments.get("contrasts"))
    return Request(function, words, terms, scope.data, extras, contrasts, kept, home)


def _learn_row_labels(terms: Terms, scope: Scope) -> None:
    """Without data, the response's labels come before those of any weights."""
    if terms.response is not None:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            evaluate(terms.variables[terms.response], scope)


def new_request(
    function: str, formula: object, data: Any, arguments: dict[str, Any], caller: Caller
) -> tuple[Request, Scope]:
    """The request and the scope of a call to `lm`, `aov` or `glm`."""
    source = formula_text(formula)
    table = None if data is None else as_frame(data)
    written, terms = parse_terms(source, table)
    given = {name: value for name, value in arguments.items() if value is not None}
    words = call_words(function, {"data": data, **given}, caller, {"formula": written})
    scope = Scope(table, caller, given.get("env"))
    return make_request(function, terms, words, given, scope, caller.home), scope
