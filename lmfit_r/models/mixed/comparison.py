"""Likelihood-ratio tests between mixed models: `anova` of several fits, and `ranova`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isclose, log
from typing import TypeVar

import numpy as np

from lmfit_r.base.errors import ModelError, held_warnings
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasFrame, HasLikelihood, require, unavailable
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import formula_line, formula_lines
from lmfit_r.design.columns import build_design
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import formula_with_sides, sides
from lmfit_r.language.terms import Term, Terms, expand
from lmfit_r.language.tree import Node, chain
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.models.mixed.random_design import ONE, ZERO, Bar, bars_of
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.anova_table import CHISQ, DF, PR_CHISQ, AnovaTable, heading
from lmfit_r.verbs.comparison import check_comparable
from lmfit_r.verbs.selection.marginality import droppable

NPAR, LRT = heading("npar", "npar"), heading("LRT", "statistic")
Mixed = TypeVar("Mixed", bound=MixedModel)


def _formula_with(terms: Terms, fixed: Sequence[Term], bars: Sequence[Bar]) -> Node:
    """A model's formula with other terms."""
    parts = [] if terms.intercept else [ZERO]
    parts += [terms.term_node(term) for term in fixed]
    parts += [terms.variables[label] for label in terms.offsets]
    parts += [bar.node for bar in bars]
    return formula_with_sides(sides(terms.formula)[0], chain("+", parts))


def _with_bars_last(terms: Terms, bars: Sequence[Bar]) -> Node:
    """The formula with its fixed part as it was written, and then each random term."""
    response, right = sides(terms.formula)
    random = {term.node for term in terms.random_terms}
    is_sum = right.kind == "chain" and right.tags[0] in "+-"
    signed = zip(("+", *right.tags), right.args) if is_sum else [("+", right)]
    fixed = [(sign, part) for sign, part in signed if random.isdisjoint(part.walk())]
    signs, parts = zip(*fixed, *(("+", bar.node) for bar in bars))
    if signs[0] == "-":
        return _formula_with(terms, terms.terms, bars)
    return formula_with_sides(
        response, Node("chain", None, parts, signs[1:]) if signs[1:] else parts[0]
    )


def refit_with(model: Mixed, fixed: Sequence[Term], bars: Sequence[Bar] | None) -> Mixed:
    """The fit to the same rows with some of its terms. None keeps all the random ones."""
    old = model.request.terms
    formula = _formula_with(old, fixed, bars_of(old) if bars is None else bars)
    request = model.request.with_terms(expand(formula, "random"))
    # The call's `start` would not suit other terms.
    arguments = {name: value for name, value in request.arguments.items() if name != "start"}
    request = replace(request, arguments=arguments)
    with held_warnings():  # The fit itself has given them.
        design = build_design(request.terms, model.frame.values, request.contrasts)
        fit = type(model)(request, model.frame, design)
    if not fit.converged:
        raise ModelError(f"the smaller model `{deparse(formula)}` failed to converge")
    return fit


def compare_fits(fits: Sequence[HasLikelihood], refit: bool, caller: Caller) -> AnovaTable:
    """Each fit against the next smaller. Fits by REML are first refitted by maximum likelihood."""
    models = [require(fit, HasLikelihood, "anova") for fit in fits]
    names = [deparse(caller.words(at, fit, f"MODEL{at + 1}")) for at, fit in enumerate(fits)]
    if len(set(names)) < len(names):
        names = [f"MODEL{at + 1}" for at in range(len(fits))]
    if refit:
        models = [x.by_maximum_likelihood() if isinstance(x, MixedModel) else x for x in models]
    check_comparable(models)
    order = sorted(range(len(models)), key=lambda place: models[place].log_likelihood[1])
    models, names = [models[place] for place in order], [names[place] for place in order]

    log_likelihoods, counts = np.array([model.log_likelihood for model in models]).T
    ratios = np.append(NA, np.maximum(2 * np.diff(log_likelihoods), 0))
    df = np.append(NA, np.diff(counts))
    columns = {
        NPAR: counts,
        "AIC": [model.information_criterion(2) for model in models],
        "BIC": [model.information_criterion(log(model.likelihood_rows)) for model in models],
        "logLik": log_likelihoods,
        heading("-2*log(L)", "minus2logL"): -2 * log_likelihoods,
        CHISQ: ratios,
        DF: df,
        PR_CHISQ: np.where(df > 0, chisq_tail(ratios, df), NA),
    }
    requests = [require(model, HasFrame, "anova").request for model in models]
    words = requests[0].words
    lines = [
        f"{name.title()}: {deparse(words[name])}" for name in ("data", "subset") if name in words
    ]
    lines.append("Models:")
    lines += [f"{name}: {formula_line(request.terms)}" for name, request in zip(names, requests)]
    return AnovaTable.of(Labelled.of(names, columns), lines)


def _reductions(bar: Bar, by_effect: bool) -> Iterator[tuple[str, list[Bar]]]:
    """Each test of a random term: its label, and what is left of the term."""
    effects, whole = bar.effects, deparse(bar.node)
    if not (by_effect and effects.terms):
        yield whole, []
        return
    for dropped in droppable(effects):
        parts = [effects.term_node(term) for term in effects.terms if term != dropped]
        if parts and not effects.intercept:
            parts.insert(0, ZERO)
        # As in lmerTest, a term that loses its only slope is left with an intercept.
        smaller = expand(formula_with_sides(None, chain("+", parts or [ONE])))
        yield f"{':'.join(dropped)} in {whole}", [replace(bar, effects=smaller)]


def _without_random_effects(model: MixedModel) -> tuple[float, int]:
    """The log-likelihood of the linear model, restricted if the mixed model's is."""
    start, weights = model.without_groups, model.case_weights
    df = model.n - model.rank if model.reml else model.n
    criterion = df * (1 + log(2 * np.pi * start.rss / df))
    if weights is not None:
        criterion -= np.log(weights[weights > 0]).sum()
    if model.reml:
        criterion += 2 * np.log(np.abs(start.triangle.diagonal())).sum()
    return -criterion / 2, model.rank + 1


def ranova(model: MixedModel, reduce_terms: bool = True) -> AnovaTable:
    """A likelihood-ratio test of each random effect, as in the lmerTest package.

    The p-values are too large, by about twice, since a variance can't be less than zero.

    Args:
        model: A fit from `lmer`.
        reduce_terms: Take one slope at a time out of a term. With False, whole terms are left out.

    Returns:
        A table of tests.

    Example:
        >>> fit = lmer("Y ~ N + (1 | B)", data("oats"))
        >>> print(ranova(fit), signif_stars=False)
        ANOVA-like table for random-effects: Single term deletions
        Model:
        Y ~ N + (1 | B)
                npar  logLik    AIC    LRT Df Pr(>Chisq)
        <none>     6 -297.02 606.05
        (1 | B)    5 -311.47 632.93 28.884  1  7.685e-08
    """
    fit = require(model, MixedModel, "ranova")
    if not fit.has_sigma:
        raise unavailable(fit, "ranova", "a linear model. Compare two fits with `anova`")
    terms, bars = fit.request.terms, bars_of(fit.request.terms)
    results = {"<none>": fit.log_likelihood}
    for place, bar in enumerate(bars):
        for label, left in _reductions(bar, reduce_terms):
            # A term that is now the same as another is there only once.
            kept = list({x.node: x for x in (*bars[:place], *left, *bars[place + 1 :])}.values())
            if kept:
                results[label] = refit_with(fit, terms.terms, kept).log_likelihood
            else:
                results[label] = _without_random_effects(fit)

    log_likelihoods, counts = np.array(list(results.values())).T
    df = np.append(NA, counts[0] - counts[1:])
    ratios = np.append(NA, 2 * (log_likelihoods[0] - log_likelihoods[1:]))
    ratios[np.abs(ratios) < 1e-8] = 0.0  # The term's variance was zero already.
    ratios[df == 0] = np.abs(ratios[df == 0])
    columns = {
        NPAR: counts,
        "logLik": log_likelihoods,
        "AIC": 2 * counts - 2 * log_likelihoods,
        LRT: ratios,
        DF: df,
        PR_CHISQ: np.where(df > 0, chisq_tail(np.maximum(ratios, 0), df), NA),
    }
    written_out = replace(terms, formula=_with_bars_last(terms, bars))
    title = "ANOVA-like table for random-effects: Single term deletions"
    lines = [title, "", "Model:", *formula_lines(written_out)]
    return AnovaTable.of(Labelled.of(list(results), columns), lines)


def check_same_fixed_effects(first: MixedModel, other: HasLikelihood) -> None:
    """Refuse to compare restricted likelihoods unless both fits have the same fixed effects."""
    if isinstance(other, MixedModel) and other.reml and other.rank == first.rank:
        # The same columns, in any order, leave the same residuals and have the same volume.
        ours, theirs = first.without_groups, other.without_groups
        log_ratio = np.log(np.abs(ours.triangle.diagonal() / theirs.triangle.diagonal())).sum()
        if abs(log_ratio) < 1e-7 and isclose(ours.rss, theirs.rss):
            return
    raise ModelError(
        "a fit by REML can be compared only with another that has the same fixed effects; "
        "refit with `update(fit, REML=False)`"
    )
