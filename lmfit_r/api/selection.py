"""Changing a model: `update`, `drop1`, `add1` and `step`."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import pandas as pd

from lmfit_r.api.running import run
from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError, ModelError, listed, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, nearest
from lmfit_r.base.options import settings
from lmfit_r.core.call import make_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import call_words
from lmfit_r.design.request import data_of
from lmfit_r.inference import selection
from lmfit_r.inference.model import Model
from lmfit_r.inference.selection import Rules, Standing
from lmfit_r.inference.stepwise import Bounds, Search
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Term, Terms, expand, terms_of, updated
from lmfit_r.listings.coefficients import anova_listing
from lmfit_r.listings.layout import to_text
from lmfit_r.render import headings
from lmfit_r.results.fits import Fit, model_of
from lmfit_r.results.pandas_types import Table, anova_table
from lmfit_r.results.printable import current_style
from lmfit_r.results.statistics import step_history
from lmfit_r.values.convert import as_frame
from lmfit_r.values.vectors import length

AnyFit = TypeVar("AnyFit", bound=Fit)
_SHARED = ("data", "subset", "weights", "na_action", "contrasts", "offset", "env")
_GLM_ONLY = ("family", "start", "maxit", "epsilon", "control")


def _scope_for_update(model: Model, data: pd.DataFrame | None, env: Any, caller: Caller) -> Scope:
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
    model, caller = model_of(object, "update"), Caller(update)
    old = model.request
    known = (*_SHARED, *(_GLM_ONLY if old.function == "glm" else ("tol",)))
    for name in changes:
        if name not in known:
            raise TypeError(f"`{old.function}` has no argument `{name}`{suggestion(name, known)}")
    terms, earlier = old.terms, dict(old.words)
    if formula is not None:
        terms = updated(terms.formula, parse_formula(formula))
        earlier["formula"] = terms.formula
    words = call_words(old.function, changes, caller, earlier)
    data = changes.pop("data") if "data" in changes else data_of(old, model.frame, caller)
    data = None if data is None else as_frame(data)
    if formula is None and data is not None and earlier["formula"].kind == "chain":
        terms = terms_of(earlier["formula"], [str(column) for column in data.columns])
    arguments = {
        name: value for name, value in (old.arguments | changes).items() if value is not None
    }
    scope = _scope_for_update(model, data, changes.get("env"), caller)
    request = make_request(old.function, terms, words, arguments, scope, old.home)
    return type(object)(run(request, scope, strict="contrasts" in changes))


def _scope_terms(model: Model, scope: Any) -> Terms:
    """A scope given as a formula, in which `.` is the model, or as a fit."""
    if isinstance(scope, Fit):
        scope = headings.formula_line(scope._model)
    return updated(model.design.terms.formula, parse_formula(scope))


def _named_terms(scope: str | Sequence[str]) -> Terms:
    """A scope given as term labels."""
    return expand(parse_formula("~" + (scope if isinstance(scope, str) else " + ".join(scope))))


def _is_formula(scope: Any) -> bool:
    return isinstance(scope, Fit) or (isinstance(scope, str) and "~" in scope)


def _rules(scale: float, k: float, test: str) -> Rules:
    if not all(isinstance(number, Real) and number >= 0 for number in (scale, k)):
        raise LmfitError("`scale` and `k` must be numbers, and not negative")
    return Rules(scale, k, choose("test", test, selection.TESTS))


def _own_terms(model: Model, wanted: Terms) -> list[Term]:
    own = {frozenset(term): term for term in model.design.terms.terms}
    lacking = [":".join(term) for term in wanted.terms if frozenset(term) not in own]
    if lacking:
        raise ModelError(f"the model has no term {listed(lacking)} to drop")
    return [own[frozenset(term)] for term in wanted.terms]


def drop1(
    object: Any, scope: Any = None, *, scale: float = 0, test: str = "none", k: float = 2
) -> Table:
    """The fit without each term that no other term contains, or without each term of `scope`.

    `scope` is a formula or a list of terms. `test` is "none", "F" or "Chisq", and for a glm also
    "LRT" or "Rao". `k` is the penalty for each parameter; a known `scale` gives Mallows' Cp.
    """
    model, rules = model_of(object, "drop1"), _rules(scale, k, test)
    if scope is None:
        terms = selection.droppable(model.design.terms)
    else:
        terms = _own_terms(
            model, _scope_terms(model, scope) if _is_formula(scope) else _named_terms(scope)
        )
    now, pool = selection.standing_of(model, rules), selection.pool_for(model, None, {})
    result = selection.drop_table(model, pool, now, terms, rules)
    return anova_table(result, headings.single_terms(model, "deletions", scale))


def add1(object: Any, scope: Any, *, scale: float = 0, test: str = "none", k: float = 2) -> Table:
    """The fit with each term of `scope` that it lacks, and whose margins it has.

    The arguments are those of `drop1`. A new variable must be present in all the model's rows.
    """
    model, rules, caller = model_of(object, "add1"), _rules(scale, k, test), Caller(add1)
    upper = _scope_terms(model, scope) if _is_formula(scope) else _named_terms(scope)
    terms = (
        selection.addable(model.design.terms, upper) if _is_formula(scope) else list(upper.terms)
    )
    if not terms:
        raise ModelError("`scope` has no term that the model lacks")
    now, pool = selection.standing_of(model, rules), selection.pool_for(model, upper, caller)
    result = selection.add_table(model, pool, now, upper, terms, rules)
    return anova_table(result, headings.single_terms(model, "additions", scale))


def _bounds(model: Model, scope: Any, direction: str | None) -> Bounds:
    usual = "backward" if scope is None else "both"
    way = choose("direction", direction or usual, ("both", "backward", "forward"))
    ends = dict(scope) if isinstance(scope, Mapping) else {"upper": scope or "~ ."}
    if not set(ends) <= {"lower", "upper"}:
        raise LmfitError('`scope` takes a formula, or a dict with "lower" and "upper"')
    lower, upper = (
        _scope_terms(model, ends[end]) if end in ends else None for end in ("lower", "upper")
    )
    return Bounds(
        lower.terms if lower else (), None if way == "backward" else upper, way != "forward"
    )


class _Trace:
    """Prints a search as it goes."""

    def __init__(self) -> None:
        self.word = "Start"

    def __call__(self, news: Standing | Labelled) -> None:
        if isinstance(news, Labelled):
            print(to_text(anova_listing(news, current_style()), current_style()))
            return
        criterion = format_number(nearest(news.criterion, 2), settings().digits)
        print(f"{self.word}:  AIC={criterion}", *deparse_lines(news.terms.formula), "", sep="\n")
        self.word = "\nStep"


def step(
    object: AnyFit,
    scope: Any = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
) -> AnyFit:
    """Choose a model by AIC, one term at a time. The result's `anova` field lists the steps.

    Args:
        scope: The largest model, as a formula or a fit; or a dict with "lower" and "upper".
        scale: A known error variance, for Mallows' Cp.
        direction: "both", "backward" or "forward". With no scope the default is "backward".
        trace: Print each step; 0 for silence.
        steps: The most steps to take.
        k: The penalty for each parameter; `log(n)` gives BIC.
        test: A test to show in the trace, as in `drop1`.
    """
    model = model_of(object, "step")
    bounds, report = _bounds(model, scope, direction), _Trace() if trace else lambda news: None
    search = Search(model, bounds, _rules(scale, k, test), Caller(step), report)
    chosen = type(object)(search.run(steps))
    vars(chosen)["anova"] = step_history(search.history())
    return chosen
