"""`update`: fitting again with a changed call."""

from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ArgumentError, DataError, suggestion
from lmfit_r.base.identity import Same
from lmfit_r.core.abilities import HasCall, require
from lmfit_r.core.call import make_request, owner_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import EXPRESSIONS, call_words
from lmfit_r.design.request import data_of
from lmfit_r.design.same_rows import rows_in_place
from lmfit_r.language.parse import formula_text, parse_formula
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Syntax, Terms, terms_of, updated
from lmfit_r.language.tree import Node
from lmfit_r.values.convert import AnyTable, as_series, as_table, column_names
from lmfit_r.values.matching import just_counts
from lmfit_r.values.vectors import length

_SHARED = ("data", "subset", "weights", "na_action", "contrasts", "offset", "env")

AnyFit = TypeVar("AnyFit", bound=HasCall)


@lru_cache(maxsize=64)
def _updated(old: Same[Node], change: str, syntax: Syntax) -> Terms:
    """Loops make one change many times."""
    return updated(old.thing, parse_formula(change), syntax)


def _scope_for_update(model: HasCall, data: AnyTable | None, env: Any, caller: Caller) -> Scope:
    """The data as they are now, and the fit's other variables where the caller can't see them."""
    old, rows = model.frame.schema.memory, model.frame.schema.rows.source
    renewed = {*old.from_data, "(subset)", "(weights)", "(offset)", *(env or ())}
    renewed.update(() if data is None else column_names(data))
    if caller.home == model.request.home:
        visible = (label for label in old.inputs if label.partition("$")[0] in caller)
        renewed.update(label for label in visible if label not in old.from_env)
    per_row = {x for x, value in old.inputs.items() if length(value) >= len(rows)} - renewed
    if per_row and data is not None and not rows_in_place(data, old, rows):
        renewed |= per_row
    carried = {label: value for label, value in old.inputs.items() if label not in renewed}
    index = data.index if data is not None else old.index if carried else None
    return Scope(
        data,
        caller,
        env,
        Memory(
            carried,
            set(),
            dict(old.functions),
            index=index,
            from_env=set(old.from_env),
            from_python=set(old.from_python),
        ),
    )


def _same_values(one: object, other: object) -> bool:
    first, second = as_series(one), as_series(other)
    return first is not None and second is not None and first.equals(second)


def _rebound_vectors(model: HasCall, caller: Caller) -> dict[str, Any]:
    """As in R, `weights=w` means what `w` is now."""
    old, found = model.request, {}
    for name in EXPRESSIONS:
        written, stored = old.words.get(name), old.arguments.get(name)
        if caller.home == old.home and written and written.kind == "name":
            now = caller.seen(written.value)
            is_vector = np.ndim(stored) == 1 and np.ndim(now) == 1  # type: ignore[arg-type]
            if is_vector and not _same_values(now, stored):
                found[name] = now
    return found


def _check_stored(model: HasCall, data: AnyTable, changes: dict[str, Any]) -> None:
    """Refuse to lay the fit's own weights, subset or offset on rows that they weren't given for."""
    for name in EXPRESSIONS:
        stored = model.request.arguments.get(name)
        by_label = name == "subset" and isinstance(stored, pd.Index) and stored.dtype.kind != "b"
        if (
            stored is None
            or name in changes
            or np.ndim(stored) == 0
            or (by_label and not just_counts(data.index))
        ):  # type: ignore[arg-type]
            continue
        if not rows_in_place(data, model.frame.schema.memory, model.frame.schema.rows.source):
            example = {"subset": "x > 0", "weights": "w", "offset": "log(n)"}[name]
            raise DataError(
                f"the fit's `{name}` came as values for its own rows, and the data's rows may be "
                f"others now. Pass `{name}=` again; an expression of columns, such as "
                f'`{name}="{example}"`, always follows the rows'
            )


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
    model, caller = require(object, HasCall, "update"), Caller(update)
    old = model.request
    known = (*_SHARED, *model.extra_arguments)
    for name in changes:
        if name not in known:
            raise ArgumentError(
                f"`{old.function}` has no argument `{name}`{suggestion(name, known)}"
            )
    terms, earlier = old.terms, dict(old.words)
    if formula is not None:
        terms = _updated(Same(terms.formula), formula_text(formula), terms.syntax)
        earlier["formula"] = terms.formula
    words = call_words(old.function, changes, caller, earlier)
    owner = owner_of(words, caller) if "data" in changes else old.data_owner
    names = (name for node in words.values() for name in node.names())
    data = changes.pop("data") if "data" in changes else data_of(old, model.frame, caller, names)
    data = None if data is None else as_table(data)
    changes = _rebound_vectors(model, caller) | changes
    if data is not None:
        _check_stored(model, data, changes)
    if formula is None and data is not None and earlier["formula"].kind == "chain":
        terms = terms_of(earlier["formula"], column_names(data), terms.syntax)
    arguments = {
        name: value for name, value in (old.arguments | changes).items() if value is not None
    }
    scope = _scope_for_update(model, data, changes.get("env"), caller)
    request = make_request(old.function, terms, words, arguments, scope, old.home, owner)
    return object.from_request(request, scope, strict="contrasts" in changes)
