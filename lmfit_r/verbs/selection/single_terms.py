"""`drop1` and `add1`."""

from typing import Any

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.core.abilities import HasDesign, HasSubmodels, require, unavailable
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import formula_lines
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import Term, Terms, expand
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.verbs.selection.candidates import (
    add_table,
    addable,
    drop_table,
    droppable,
    pool_for,
    rules_of,
    scope_terms,
    standing_of,
)


def _heading(model: HasSubmodels, what: str, scale: float) -> list[str]:
    """Above `drop1` and `add1`."""
    scaled = ["", f"scale:  {format_number(scale, settings().digits)} ", ""] if scale > 0 else []
    return [f"Single term {what}", "", "Model:", *formula_lines(model.design.terms), *scaled]


def _scope(model: HasDesign, scope: Any) -> Terms:
    """A scope given as a formula, as a fit, or as term labels."""
    if _is_formula(scope):
        return scope_terms(model, scope)
    refuse_positions(several(scope), model.design.terms.labels, "term")
    return expand(parse_formula("~" + " + ".join(several(scope))))


def _is_formula(scope: Any) -> bool:
    return isinstance(scope, HasDesign) or (isinstance(scope, str) and "~" in scope)


def _own_terms(model: HasDesign, wanted: Terms) -> list[Term]:
    own = {frozenset(term): term for term in model.design.terms.terms}
    lacking = [":".join(term) for term in wanted.terms if frozenset(term) not in own]
    if lacking:
        raise ModelError(f"the model has no term {listed(lacking)} to drop")
    return [own[frozenset(term)] for term in wanted.terms]


def _terms_to_drop(model: HasDesign, scope: Any) -> list[Term]:
    if scope is None:
        return droppable(model.design.terms)
    return _own_terms(model, _scope(model, scope))


def drop1(
    object: HasSubmodels | HasRandomEffects,
    scope: Any = None,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
    ddf: str | None = None,
) -> AnovaTable:
    """The fit without each term that no other term contains, or without each term of `scope`.

    Args:
        object: A fit.
        scope: A formula or a list of terms.
        scale: A known error variance, for Mallows' Cp.
        test: "none", "F" or "Chisq"; for a glm also "LRT" or "Rao".
        k: The penalty for each parameter.
        ddf: For `lmer`: "Satterthwaite" (the default) or "Kenward-Roger" for F tests, whatever
            `test` is, or "lme4" to compare likelihoods.

    Returns:
        A table of tests.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> drop1(fit)
        Single term deletions
        Model:
        mpg ~ wt + hp
               Df Sum of Sq    RSS    AIC
        <none>              195.05 63.840
        wt      1   252.627 447.67 88.427
        hp      1    83.274 278.32 73.217
    """
    if isinstance(object, HasRandomEffects):
        if scale:
            raise unavailable(object, "scale=", "a known error variance")
        return object.drop_each(_terms_to_drop(object, scope), test, k, ddf)
    model, rules = require(object, HasSubmodels, "drop1"), rules_of(scale, k, test)
    if ddf is not None:
        raise unavailable(model, "ddf=", "random effects")
    terms = _terms_to_drop(model, scope)
    now, pool = standing_of(model, rules), pool_for(model, None, {})
    result = drop_table(model, pool, now, terms, rules)
    return AnovaTable.of(result, _heading(model, "deletions", scale))


def add1(
    object: HasSubmodels, scope: Any, *, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """The fit with each term of `scope` that it lacks, and whose margins it has.

    Args:
        object: A fit.
        scope: A formula, a larger fit, or a list of terms. A new variable must be present in all
            the model's rows.
        scale: A known error variance, for Mallows' Cp.
        test: "none", "F" or "Chisq"; for a glm also "LRT" or "Rao".
        k: The penalty for each parameter.

    Returns:
        A table of tests.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> add1(fit, "~ . + qsec")
        Single term additions
        Model:
        mpg ~ wt + hp
               Df Sum of Sq    RSS    AIC
        <none>              195.05 63.840
        qsec    1    8.9885 186.06 64.331
    """
    model, rules = require(object, HasSubmodels, "add1"), rules_of(scale, k, test)
    upper = _scope(model, scope)
    terms = addable(model.design.terms, upper) if _is_formula(scope) else list(upper.terms)
    if not terms:
        raise ModelError("`scope` has no term that the model lacks")
    now, pool = standing_of(model, rules), pool_for(model, upper, Caller(add1))
    result = add_table(model, pool, now, upper, terms, rules)
    return AnovaTable.of(result, _heading(model, "additions", scale))
