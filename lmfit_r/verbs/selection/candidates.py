"""Scoring the models that have one term more, or one fewer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, listed, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasDesign, HasSubmodels, require, unavailable
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.headings import formula_line
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.design.columns import CodedTerm, Design, build_design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import frame_for
from lmfit_r.design.time_units import check_candidates
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import Term, Terms, updated
from lmfit_r.language.tree import DOT, Node, chain
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import DEVIANCE, DF, F_VALUE, PR_CHI, PR_F, RSS, SUM_OF_SQ

TESTS = ("none", "F", "Chisq", "LRT", "Rao")


def _absent(terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    known = set(map(frozenset, others))
    return [term for term in terms if frozenset(term) not in known]


def droppable(terms: Terms, lower: Sequence[Term] = ()) -> list[Term]:
    """The terms outside `lower` that no other such term contains."""
    free = _absent(terms.terms, lower)
    higher = [set(term) for term in free if len(term) > 1]
    return [term for term in free if not any(set(term) < other for other in higher)]


def addable(terms: Terms, upper: Terms) -> list[Term]:
    """The terms of `upper` that the model lacks, and whose margins it already has."""
    lacking = _absent(terms.terms, upper.terms)
    if lacking:
        raise ModelError(f"the upper scope must hold the model's {listed(map(':'.join, lacking))}")
    free = _absent(upper.terms, terms.terms)
    sets = [set(term) for term in free]
    return [term for term, own in zip(free, sets) if not any(other < own for other in sets)]


def changed(terms: Terms, sign: str, nodes: list[Node]) -> Terms:
    """The terms with some more, or some fewer."""
    return updated(terms.formula, Node("unary", "~", (chain(sign, [DOT, *nodes]),)), terms.syntax)


def _key(term: CodedTerm) -> frozenset:
    """What decides the space of a term's columns, whatever the order of its variables."""
    return frozenset((x, c and len(c.names)) for x, c in zip(term.variables, term.contrasts))


class Pool:
    """The columns of every term met so far, as one model of which all candidates are part.

    For least squares the rows are reduced to a triangle once, and each candidate is fitted on that.
    """

    def __init__(self, model: HasSubmodels, frame: Frame) -> None:
        self.model, self.frame = model, frame
        self.places = {_key(term): np.array(term.columns, np.intp) for term in model.design.coded}

    def design(self, terms: Terms) -> Design:
        """The design of some terms on the pool's rows."""
        return build_design(terms, self.frame.schema.values, self.model.request.contrasts)

    def admit(self, design: Design) -> None:
        """Add the columns that the pool lacks."""
        new = [term for term in design.coded if _key(term) not in self.places]
        if not new:
            return
        first = self.model.matrix.width
        for term in new:
            self.places[_key(term)] = np.arange(first, first + len(term.columns))
            first += len(term.columns)
        columns = np.array([column for term in new for column in term.columns], np.intp)
        added = self.frame.matrix(design).select(columns)
        self.model = self.model.widened(added, self.frame)

    def columns(self, design: Design) -> dict[frozenset[str], Array]:
        """Where the intercept and each term of a design lie in the pool."""
        self.admit(design)
        own = {frozenset(term.variables): self.places[_key(term)] for term in design.coded}
        return {frozenset(): np.arange(int(design.terms.intercept))} | own


@dataclass(frozen=True)
class Standing:
    """A model's terms and how well they fit."""

    terms: Terms
    deviance: float
    rank: int
    criterion: float


@dataclass(frozen=True)
class Rules:
    """How candidates are scored."""

    scale: float
    k: float
    test: str


def standing_of(model: HasSubmodels, rules: Rules) -> Standing:
    """The standing of a fitted model."""
    criterion = model.step_criterion(rules.scale, rules.k)
    return Standing(model.design.terms, model.deviance, model.rank, criterion)


@dataclass(frozen=True)
class _Moves:
    """Candidates as columns of the pool. `sign` is 1 if they add a term, -1 if they drop one."""

    pooled: HasSubmodels
    present: Array
    columns: dict[str, Array]
    sign: int


def _f_test(model: HasSubmodels, deviances: Array, ranks: Array, df: Array) -> dict[str, Any]:
    if not isinstance(model, LeastSquares | GeneralizedLinear):
        raise unavailable(model, 'test="F"', 'a sum of squares or a glm; use `test="Chisq"`')
    if model.deviance_scale_df == np.inf:
        warn("the F test assumes a quasi family, with an estimated dispersion")
    residual_df = model.n - np.maximum(ranks, ranks[0])
    error = np.where(ranks > ranks[0], deviances, deviances[0]) / residual_df
    values = np.where(df > 0, np.abs(deviances - deviances[0]) / df / error, NA)
    return {F_VALUE: values, PR_F: [f_tail(*one) for one in zip(values, df, residual_df)]}


def _chisq_test(
    model: HasSubmodels, moves: _Moves, misfit: Array, df: Array, rules: Rules
) -> dict[str, Any]:
    values = np.append(NA, np.maximum(moves.sign * (misfit[0] - misfit[1:]), 0))
    scale, names = rules.scale or model.deviance_scale, ("LRT", "scaled dev.")
    if rules.test == "Rao":
        names = ("Rao score", "scaled Rao sc.")
        pairs = [(moves.present, own)[:: moves.sign] for own in moves.columns.values()]
        pooled = require(moves.pooled, GeneralizedLinear, 'test="Rao"')
        values[1:] = [pooled.score_statistic(small, large) / scale for small, large in pairs]
    columns = {} if isinstance(model, LeastSquares) else {names[scale != 1]: values}
    return columns | {PR_CHI: chisq_tail(np.where(df > 0, values, NA), df)}


@np.errstate(all="ignore")
def _table(model: HasSubmodels, now: Standing, moves: _Moves, rules: Rules) -> Labelled:
    fits = [(now.deviance, now.rank), *map(moves.pooled.submodel, moves.columns.values())]
    deviances, ranks = np.array(fits, dtype=float).T
    df = np.append(NA, moves.sign * (ranks[1:] - now.rank))
    misfit = model.misfit(deviances, rules.scale)
    scores = misfit + rules.k * ranks
    columns: dict[str, Any] = {DF: df}
    if isinstance(model, LeastSquares):
        deviances[df == 0] = now.deviance
        gain = np.append(NA, moves.sign * (now.deviance - deviances[1:]))
        columns |= {SUM_OF_SQ: gain, RSS: deviances, "Cp" if rules.scale else "AIC": scores}
    else:
        columns[DEVIANCE] = deviances
        if not np.isnan(now.criterion):
            columns["AIC"] = scores - scores[0] + now.criterion
    if rules.test == "F":
        columns |= _f_test(model, deviances, ranks, df)
    elif rules.test != "none":
        columns |= _chisq_test(model, moves, misfit, df, rules)
    return Labelled.of(["<none>", *moves.columns], columns)


def joined_columns(parts: Mapping[frozenset[str], Array], without: Term | None = None) -> Array:
    """The columns of all the terms, or of all but one."""
    left_out = None if without is None else frozenset(without)
    return np.concatenate([own for term, own in parts.items() if term != left_out])


def drop_table(
    model: HasSubmodels, pool: Pool, now: Standing, terms: list[Term], rules: Rules
) -> Labelled:
    """The fit without each of some terms."""
    parts = pool.columns(
        model.design if now.terms is model.design.terms else pool.design(now.terms)
    )
    moves = {":".join(term): joined_columns(parts, term) for term in terms}
    return _table(model, now, _Moves(pool.model, joined_columns(parts), moves, -1), rules)


def add_table(
    model: HasSubmodels, pool: Pool, now: Standing, upper: Terms, terms: list[Term], rules: Rules
) -> Labelled:
    """The fit with each of some terms of `upper`."""
    parts = pool.columns(pool.design(changed(now.terms, "+", [upper.term_node(t) for t in terms])))
    own = pool.columns(pool.design(now.terms))
    present, moves = joined_columns(own), {}
    # Coded beside all the candidates, as in R; but alone if that would recode the model itself.
    together = all(np.array_equal(parts[term], columns) for term, columns in own.items())
    for term in terms:
        if together:
            moves[":".join(term)] = np.concatenate([present, parts[frozenset(term)]])
        else:
            alone = pool.design(changed(now.terms, "+", [upper.term_node(term)]))
            moves[":".join(term)] = joined_columns(pool.columns(alone))
    return _table(model, now, _Moves(pool.model, present, moves, 1), rules)


def pool_for(model: HasSubmodels, upper: Terms | None, caller: Mapping[str, Any]) -> Pool:
    """A pool whose frame also has the variables of `upper`."""
    if upper is None:
        return Pool(model, model.frame)
    wider = frame_for(model.request, model.frame, upper, caller)
    check_candidates(model.request, model.frame, upper, wider)
    return Pool(model, wider)


def scope_terms(model: HasSubmodels, scope: Any) -> Terms:
    """A scope given as a formula, in which `.` is the model, or as a fit."""
    if isinstance(scope, HasDesign):
        scope = formula_line(scope.design.terms)
    terms = model.design.terms
    return updated(terms.formula, parse_formula(scope), terms.syntax)


def rules_of(scale: float, k: float, test: str) -> Rules:
    """The arguments that score candidates, checked."""
    if not all(isinstance(number, Real) and number >= 0 for number in (scale, k)):
        raise LmfitError("`scale` and `k` must be numbers, and not negative")
    return Rules(scale, k, choose("test", test, TESTS))
