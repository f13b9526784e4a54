"""`lrtest` and `waldtest`: tests between nested fits, as in the lmtest package."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose, refuse_positions, several
from lmfit_r.base.errors import ArgumentError, ModelError, listed
from lmfit_r.core.abilities import (
    HasCall,
    HasDesign,
    HasEstimates,
    HasIndependentRows,
    HasLikelihood,
    HasSubmodels,
    Model,
    require,
    unavailable,
)
from lmfit_r.core.caller import Caller
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.language.deparse import quoted_name
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.verbs.comparison import (
    check_same_observations,
    comparison_result,
    likelihood_ratios,
    wald_comparison,
)
from lmfit_r.verbs.robust.given import note_covariance_in_exports
from lmfit_r.verbs.selection.column_pool import pool_for
from lmfit_r.verbs.selection.marginality import scope_terms
from lmfit_r.verbs.update import update

# A fit, or what makes one from the fit before it: a formula, or the labels of terms to drop.
FitOrChange = Model | str | Sequence[str]


def _formula_of_change(model: HasDesign, change: Any) -> str:
    """The formula for `update` that a change stands for."""
    if isinstance(change, str) and "~" in change:
        return change
    labels = several(change)
    present = model.design.terms.labels
    refuse_positions(labels, present, "term")
    if not labels or not all(isinstance(label, str) for label in labels):
        raise ArgumentError("each model is a fit, a formula, or the labels of terms to drop")
    # An unusual column may be given by its name in the data, without the backticks of its label.
    labels = [quoted_name(label) if quoted_name(label) in present else label for label in labels]
    unknown = [label for label in labels if label not in present]
    if unknown:
        raise ModelError(f"the model has no term {listed(unknown)}; it has {listed(present)}")
    return ". ~ . - " + " - ".join(labels)


def _changed_fit(previous: Model, change: Any, verb: str, caller: Caller) -> Model:
    """The fit that a change makes of the one before it."""
    model = require(previous, HasDesign, verb)
    formula = _formula_of_change(model, change)
    if not isinstance(model, HasSubmodels):
        return update(require(model, HasCall, verb), formula)
    # Dropping a variable must not bring back the rows in which it was missing.
    terms = scope_terms(model, formula)
    return pool_for(model, terms, caller).refit(model, terms)


def _sequence_of_fits(
    first: Model, others: Sequence[FitOrChange], null_formula: str, verb: str, caller: Caller
) -> list[Model]:
    """All the fits to compare, with each change applied to the fit before it.

    A fit that is alone is compared with its `null_formula`.
    """
    if not others:
        if isinstance(first, HasRandomEffects):
            raise unavailable(first, verb, "a second fit, or a term to drop")
        others = [null_formula]
    fits = [first]
    for other in others:
        if isinstance(other, Model):
            fits.append(other)
        else:
            fits.append(_changed_fit(fits[-1], other, verb, caller))
    return fits


def _check_likelihoods_compare(first: HasLikelihood, other: HasLikelihood) -> None:
    """Refuse likelihoods that are on different scales.

    Unlike `anova`, this lets the family change, as from Poisson to negative binomial.
    """
    if (
        isinstance(first, HasIndependentRows)
        and isinstance(other, HasIndependentRows)
        and first.outcome == other.outcome
    ):
        return
    first.check_comparable(other)
    other.check_comparable(first)


def lrtest(object: HasLikelihood, *others: FitOrChange) -> AnovaTable:
    """The likelihood-ratio test of each fit against the one before it.

    Args:
        object: A fit.
        others: More fits to the same rows. In place of a fit, a formula such as ". ~ . - x"
            changes the one before it, and a term's label, or a list of labels, drops those terms.
            The default is the model with only an intercept.

    Returns:
        A table of tests.

    Example:
        >>> fit = glm("am ~ wt + hp", binomial, data("mtcars"))
        >>> print(lrtest(fit, "hp"), signif_stars=False)
        Likelihood ratio test
        Model 1: am ~ wt + hp
        Model 2: am ~ wt
          #Df  LogLik Df Chisq Pr(>Chisq)
        1   3 -5.0296
        2   2 -9.5880 -1 9.117   0.002532
    """
    first = require(object, HasLikelihood, "lrtest")
    fits = _sequence_of_fits(first, others, ". ~ 1", "lrtest", Caller(lrtest))
    models = [require(fit, HasLikelihood, "lrtest") for fit in fits]
    for before, after in pairwise(models):
        _check_likelihoods_compare(before, after)
    check_same_observations(models)
    if any(np.isnan(model.log_likelihood[0]) for model in models):
        raise ModelError("a quasi family has no likelihood; use `waldtest` or `anova`")
    return comparison_result(models, likelihood_ratios(models), "Likelihood ratio test")


def waldtest(
    object: HasEstimates, *others: FitOrChange, vcov: Any = None, test: str | None = None
) -> AnovaTable:
    """The Wald test of each fit against the one before it, with any covariance.

    Args:
        object: A fit.
        others: As in `lrtest`. Of each two fits, one must have all the other's coefficients.
        vcov: "HC0" to "HC5", "~cluster" or a function such as `vcovHC`, which is applied to the
            larger of each two fits. For two fits it may be the larger one's matrix.
        test: "F" (the default for lm and glm) or "Chisq".

    Returns:
        A table of tests.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> print(waldtest(fit, "hp", vcov="HC3"), signif_stars=False)
        Wald test
        Model 1: mpg ~ wt + hp
        Model 2: mpg ~ wt
          Res.Df Df      F   Pr(>F)
        1     29
        2     30 -1 11.461 0.002057
    """
    first = require(object, HasEstimates, "waldtest")
    usual_test = "F" if isinstance(first, HasIndependentRows) else "Chisq"
    test = choose("test", test or usual_test, ("F", "Chisq"))
    has_intercept = not isinstance(first, HasDesign) or first.design.terms.intercept
    null_formula = ". ~ 1" if has_intercept else ". ~ 0"
    fits = _sequence_of_fits(first, others, null_formula, "waldtest", Caller(waldtest))
    models = [require(fit, HasEstimates, "waldtest") for fit in fits]
    check_same_observations(models)
    result = comparison_result(models, wald_comparison(models, vcov, test), "Wald test")
    note_covariance_in_exports(result, vcov)
    return result
