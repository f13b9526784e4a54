"""The arguments of `lm`, `aov` and `glm`, checked and turned into a request and a scope."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.options import settings
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import EXPRESSIONS, call_words, na_action_name
from lmfit_r.design.columns import ContrastChoices
from lmfit_r.design.frame import Extras
from lmfit_r.design.request import Request
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import formula_text, parse
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Terms, cached_terms
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import as_frame, to_value
from lmfit_r.values.vectors import Logical, Matrix, array_of, length


def parse_terms(source: str, data: pd.DataFrame | None) -> tuple[Node, Terms]:
    """A formula as it was written, and its terms."""
    columns = tuple(map(str, data.columns.tolist())) if data is not None and "." in source else None
    return cached_terms(source, columns)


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
    if scope.data is None and any(name in arguments for name in EXPRESSIONS):
        _learn_row_labels(terms, scope)
    subset, weights, offset = (expression(name, arguments.get(name), scope) for name in EXPRESSIONS)
    action = arguments.get("na_action")
    extras = Extras(
        subset, weights, offset, "na.omit" if action is None else na_action_name(action)
    )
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
