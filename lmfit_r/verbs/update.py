"""`update`: fitting again with a changed call."""

from typing import Any, TypeVar

from lmfit_r.base.errors import suggestion
from lmfit_r.core.abilities import HasSubmodels, able
from lmfit_r.core.call import make_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import call_words
from lmfit_r.design.request import data_of
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import terms_of, updated
from lmfit_r.values.convert import AnyTable, as_table
from lmfit_r.values.vectors import length

_SHARED = ("data", "subset", "weights", "na_action", "contrasts", "offset", "env")

AnyFit = TypeVar("AnyFit", bound=HasSubmodels)


def _scope_for_update(
    model: HasSubmodels, data: AnyTable | None, env: Any, caller: Caller
) -> Scope:
    """The data as they are now, and the fit's other variables where the caller can't see them."""
    old, rows = model.frame.memory, model.frame.rows.source
    renewed = {*old.from_data, "(subset)", "(weights)", "(offset)", *(env or ())}
    renewed.update(() if data is None else map(str, data.columns))
    if caller.home == model.request.home:
        visible = (label for label in old.inputs if label.partition("$")[0] in caller)
        renewed.update(label for label in visible if label not in old.from_env)
    if data is not None and not data.index.equals(rows):
        renewed.update(label for label, value in old.inputs.items() if length(value) >= len(rows))
    carried = {label: value for label, value in old.inputs.items() if label not in renewed}
    index = data.index if data is not None else old.index if carried else None
    return Scope(
        data,
        caller,
        env,
        Memory(carried, set(), dict(old.functions), index=index, from_env=set(old.from_env)),
    )


def update(object: AnyFit, formula: str | None = None, **changes: Any) -> AnyFit:
    """Fit again with a changed formula or other arguments.

    In `formula`, `.` stands for what was there: `". ~ . - x"`. An argument set to None is removed.
    As in R, the call runs on the data as they are now.
    """
    model, caller = able(object, HasSubmodels, "update"), Caller(update)
    old = model.request
    known = (*_SHARED, *model.own_arguments)
    for name in changes:
        if name not in known:
            raise TypeError(f"`{old.function}` has no argument `{name}`{suggestion(name, known)}")
    terms, earlier = old.terms, dict(old.words)
    if formula is not None:
        terms = updated(terms.formula, parse_formula(formula))
        earlier["formula"] = terms.formula
    words = call_words(old.function, changes, caller, earlier)
    data = changes.pop("data") if "data" in changes else data_of(old, model.frame, caller)
    data = None if data is None else as_table(data)
    if formula is None and data is not None and earlier["formula"].kind == "chain":
        terms = terms_of(earlier["formula"], [str(column) for column in data.columns])
    arguments = {
        name: value for name, value in (old.arguments | changes).items() if value is not None
    }
    scope = _scope_for_update(model, data, changes.get("env"), caller)
    request = make_request(old.function, terms, words, arguments, scope, old.home)
    return object.requested(request, scope, strict="contrasts" in changes)
