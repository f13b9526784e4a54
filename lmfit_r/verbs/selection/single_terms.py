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
from lmfit_r.verbs.selection.candidates import Scoring, add_table, drop_table
from lmfit_r.verbs.selection.column_pool import pool_for
from lmfit_r.verbs.selection.marginality import (
    addable,
    droppable,
    scope_terms,
    term_label,
    terms_not_in,
)


def _heading(model: HasSubmodels, title: str, scale: float) -> list[str]:
    """The lines above the table."""
    lines = [title, "", "Model:", *formula_lines(model.design.terms)]
    if scale > 0:
        lines += ["", f"scale:  {format_number(scale, settings().digits)} ", ""]
    return lines


def _is_formula_or_fit(scope: Any) -> bool:
    return isinstance(scope, HasDesign) or (isinstance(scope, str) and "~" in scope)


def _read_scope(model: HasDesign, scope: Any) -> Terms:
    """The terms of a scope that is given as a formula, as a fit, or as term labels."""
    if _is_formula_or_fit(scope):
        return scope_terms(model, scope)
    labels = several(scope)
    refuse_positions(labels, model.design.terms.labels, "term")
    return expand(parse_formula("~" + " + ".join(labels)))


def _terms_to_drop(model: HasDesign, scope: Any) -> list[Term]:
    """The terms of the scope, with their variables in the order that the model has them."""
    terms = model.design.terms
    if scope is None:
        return droppable(terms)
    wanted = _read_scope(model, scope).terms
    lacking = terms_not_in(wanted, terms.terms)
    if lacking:
        raise ModelError(f"the model has no term {listed(map(term_label, lacking))} to drop")
    by_variables = {frozenset(term): term for term in terms.terms}
    return [by_variables[frozenset(term)] for term in wanted]


def drop1(
    object: HasSubmodels | HasRandomEffects,
    scope: Any = None,
    *,
    scale: float = 0,
    test: str = "none",
    k: float = 2,
    ddf: str | None = None,
) -> AnovaTable:
    """Test each term by leaving it out of the model.

    A main effect is not dropped while an interaction contains it. The row `<none>` is the whole
    model. For p-values, add `test="F"` for a linear model or `test="LRT"` for a glm.

    Args:
        object: A fit.
        scope: The terms to try, as a formula or a list. The default is all that can be dropped.
        scale: A known error variance, for Mallows' Cp.
        test: "none", "F" or "Chisq"; for a glm also "LRT" or "Rao".
        k: AIC's penalty for each parameter. The logarithm of the number of rows gives BIC.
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
    model = require(object, HasSubmodels, "drop1")
    scoring = Scoring.from_arguments(scale, k, test)
    if ddf is not None:
        raise unavailable(model, "ddf=", "random effects")
    terms = _terms_to_drop(model, scope)
    result = drop_table(model, pool_for(model, None, {}), scoring.score(model), terms, scoring)
    return AnovaTable.of(result, _heading(model, "Single term deletions", scale))


def add1(
    object: HasSubmodels, scope: Any, *, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """Try adding each of some terms to the model, one at a time.

    An interaction is tried only if the model has its main effects. The row `<none>` is the model as
    it stands.

    Args:
        object: A fit.
        scope: The terms to try: a formula such as `"~ . + x + z"`, a larger fit, or a list of
            terms. A new variable must have a value in all the model's rows.
        scale: A known error variance, for Mallows' Cp.
        test: "none", "F" or "Chisq"; for a glm also "LRT" or "Rao".
        k: AIC's penalty for each parameter. The logarithm of the number of rows gives BIC.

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
    model = require(object, HasSubmodels, "add1")
    scoring = Scoring.from_arguments(scale, k, test)
    upper = _read_scope(model, scope)
    # As in R, terms that are named one by one are tried whether or not the model has their margins.
    terms = addable(model.design.terms, upper) if _is_formula_or_fit(scope) else list(upper.terms)
    if not terms:
        raise ModelError("`scope` has no term that the model lacks")
    pool = pool_for(model, upper, Caller(add1))
    result = add_table(model, pool, scoring.score(model), upper, terms, scoring)
    return AnovaTable.of(result, _heading(model, "Single term additions", scale))
