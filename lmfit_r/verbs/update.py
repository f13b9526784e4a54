"""`update`: fitting again with a changed call."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ArgumentError, DataError, suggestion
from lmfit_r.base.identity import IdentityKey
from lmfit_r.core.abilities import HasCall, require
from lmfit_r.core.call import make_request, owner_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import EXPRESSIONS, call_words
from lmfit_r.design.request import data_of
from lmfit_r.design.same_rows import rows_in_place
from lmfit_r.language.parse import formula_text, parse_formula
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Syntax, Terms, terms_of, update_formula
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import as_series, column_names
from lmfit_r.values.frames import AnyTable, as_table
from lmfit_r.values.matching import just_counts
from lmfit_r.values.vectors import length

# The arguments that every fitting function takes.
_SHARED_ARGUMENTS = ("data", "subset", "weights", "na_action", "contrasts", "offset", "env")

AnyFit = TypeVar("AnyFit", bound=HasCall)


@lru_cache(maxsize=64)
def _changed_terms(formula: IdentityKey[Node], change: str, syntax: Syntax) -> Terms:
    """The terms of a formula after a change. It is cached, as loops make one change many times."""
    return update_formula(formula.thing, parse_formula(change), syntax)


def _inputs_to_read_again(
    model: HasCall, data: AnyTable | None, env: Mapping[str, Any] | None, caller: Caller
) -> set[str]:
    """The names whose values come from where they are now, and not from the fit's memory."""
    memory = model.frame.schema.memory
    names = {*memory.from_data, "(subset)", "(weights)", "(offset)", *(env or ())}
    if data is not None:
        names.update(column_names(data))
    if caller.call_site == model.request.call_site:
        # The caller sees the variables that the fit saw, and they may have changed since.
        for label in memory.inputs:
            variable = label.partition("$")[0]
            if variable in caller and label not in memory.from_env:
                names.add(label)
    rows = model.frame.schema.rows.source
    by_row = {label for label, value in memory.inputs.items() if length(value) >= len(rows)}
    if by_row - names and data is not None and not rows_in_place(data, memory, rows):
        names |= by_row  # Remembered vectors would no longer line up with the data.
    return names


def _scope_for_update(
    model: HasCall, data: AnyTable | None, env: Mapping[str, Any] | None, caller: Caller
) -> Scope:
    """The data as they are now, and the fit's other variables where the caller can't see them."""
    old = model.frame.schema.memory
    read_again = _inputs_to_read_again(model, data, env, caller)
    remembered = {label: value for label, value in old.inputs.items() if label not in read_again}
    index = None
    if data is not None:
        index = data.index
    elif remembered:
        index = old.index
    memory = Memory(
        remembered,
        set(),
        dict(old.functions),
        index=index,
        from_env=set(old.from_env),
        from_python=set(old.from_python),
    )
    return Scope(data, caller, env, memory)


def _same_values(one: object, other: object) -> bool:
    first = as_series(one)
    second = as_series(other)
    return first is not None and second is not None and first.equals(second)


def _rebound_vectors(model: HasCall, caller: Caller) -> dict[str, Any]:
    """The arguments whose variables have changed. As in R, `weights=w` means `w` as it is now."""
    request = model.request
    if caller.call_site != request.call_site:
        return {}
    rebound = {}
    for name in EXPRESSIONS:
        written = request.words.get(name)
        if written is None or written.kind != "name":
            continue
        stored: Any = request.arguments.get(name)
        present: Any = caller.seen(written.value)
        are_vectors = np.ndim(stored) == 1 and np.ndim(present) == 1
        if are_vectors and not _same_values(present, stored):
            rebound[name] = present
    return rebound


def _goes_by_position(name: str, stored: Any, data: AnyTable) -> bool:
    """Whether an argument's stored values hold only while the data's rows stay in place."""
    if stored is None or np.ndim(stored) == 0:
        return False
    is_labels = name == "subset" and isinstance(stored, pd.Index) and stored.dtype.kind != "b"
    # Labels follow their rows, unless the data's labels only count the rows.
    return not is_labels or just_counts(data.index)


def _check_stored_vectors(model: HasCall, data: AnyTable, changes: dict[str, Any]) -> None:
    """Refuse to lay the fit's own weights, subset or offset on rows that they weren't given for."""
    for name in EXPRESSIONS:
        if name in changes or not _goes_by_position(name, model.request.arguments.get(name), data):
            continue
        if not rows_in_place(data, model.frame.schema.memory, model.frame.schema.rows.source):
            example = {"subset": "x > 0", "weights": "w", "offset": "log(n)"}[name]
            raise DataError(
                f"the fit's `{name}` came as values for its own rows, and the data's rows may be "
                f"others now. Pass `{name}=` again; an expression of columns, such as "
                f'`{name}="{example}"`, always follows the rows'
            )


def _check_argument_names(model: HasCall, changes: dict[str, Any]) -> None:
    known = (*_SHARED_ARGUMENTS, *model.extra_arguments)
    for name in changes:
        if name not in known:
            function = model.request.function
            raise ArgumentError(f"`{function}` has no argument `{name}`{suggestion(name, known)}")


def update(object: AnyFit, formula: str | None = None, **changes: Any) -> AnyFit:
    """Fit again with a changed formula or other arguments.

    As in R, the call runs on the data as they are now. If their variable has been rebound to other
    data, say which you mean: `data=d` for the new table, or `data=fit.data` for the original.

    Args:
        object: A fit.
        formula: The new formula, in which `.` stands for what was there: `". ~ . - x"`.
        **changes: Arguments of the fitting function. One that is set to None is removed.

    Returns:
        A new fit of the same kind.

    Example:
        >>> mtcars = data("mtcars")
        >>> update(lm("mpg ~ wt + hp", mtcars), ". ~ . - hp")
        Call:
        lm(formula = mpg ~ wt, data = mtcars)
        Coefficients:
        (Intercept)           wt
             37.285       -5.344
    """
    model = require(object, HasCall, "update")
    caller = Caller(update)
    _check_argument_names(model, changes)
    old = model.request

    terms = old.terms
    old_words = dict(old.words)
    if formula is not None:
        terms = _changed_terms(IdentityKey(terms.formula), formula_text(formula), terms.syntax)
        old_words["formula"] = terms.formula
    words = call_words(old.function, changes, caller, old_words)

    if "data" in changes:
        owner = owner_of(words, caller)
        data = changes.pop("data")
    else:
        owner = old.data_owner
        names_in_call = (name for node in words.values() for name in node.names())
        data = data_of(old, model.frame, caller, names_in_call)
    if data is not None:
        data = as_table(data)
    changes = _rebound_vectors(model, caller) | changes
    if data is not None:
        _check_stored_vectors(model, data, changes)
        if formula is None and old_words["formula"].kind == "chain":
            # A `.` in the formula as it was written stands for the columns of these data.
            terms = terms_of(old_words["formula"], column_names(data), terms.syntax)

    arguments = {
        name: value for name, value in (old.arguments | changes).items() if value is not None
    }
    scope = _scope_for_update(model, data, changes.get("env"), caller)
    request = make_request(old.function, terms, words, arguments, scope, old.call_site, owner)
    return object.from_request(request, scope, strict="contrasts" in changes)
