"""Scoring the candidates: the models that have one term more than the present one, or one fewer."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import HasSubmodels, require, unavailable
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.language.terms import Term, Terms
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.anova_table import DEVIANCE, DF, F_VALUE, PR_CHI, PR_F, RSS, SUM_OF_SQ
from lmfit_r.verbs.selection.column_pool import ColumnPool, join_columns
from lmfit_r.verbs.selection.marginality import change_terms, term_label

TESTS = ("none", "F", "Chisq", "LRT", "Rao")


@dataclass(frozen=True)
class ScoredModel:
    """A model's terms and how well they fit. The `criterion` is AIC, or else Mallows' Cp."""

    terms: Terms
    deviance: float
    rank: int
    criterion: float


@dataclass(frozen=True)
class Scoring:
    """The arguments of `drop1`, `add1` and `step` that say how models are scored."""

    scale: float  # A known error variance, or 0 if it is to be estimated.
    penalty: float  # For each parameter: R's `k`.
    test: str

    @classmethod
    def from_arguments(cls, scale: float, k: float, test: str) -> "Scoring":
        """The user's arguments, checked."""
        if not all(isinstance(number, Real) and number >= 0 for number in (scale, k)):
            raise LmfitError("`scale` and `k` must be numbers, and not negative")
        return cls(scale, k, choose("test", test, TESTS))

    def score(self, model: HasSubmodels) -> ScoredModel:
        """The score of a fitted model."""
        criterion = model.step_criterion(self.scale, self.penalty)
        return ScoredModel(model.design.terms, model.deviance, model.rank, criterion)


@dataclass(frozen=True)
class _Candidates:
    """The present model and its candidates, each as some columns of one wide model."""

    wide_model: HasSubmodels
    present_columns: Array
    columns: dict[str, Array]  # By the label of the term that the candidate adds or drops.
    adding: bool

    def gains(self, misfits: Array) -> Array:
        """How much less misfit the larger model has, of each candidate and the present one.

        The present model comes first in `misfits`, and gets NA.
        """
        if self.adding:
            return np.append(NA, misfits[0] - misfits[1:])
        return np.append(NA, misfits[1:] - misfits[0])

    def score_statistics(self) -> Array:
        """Rao's statistic for each candidate's term, after an NA for the present model."""
        model = require(self.wide_model, GeneralizedLinear, 'test="Rao"')
        statistics = [NA]
        for columns in self.columns.values():
            if self.adding:
                statistics.append(model.score_statistic(self.present_columns, columns))
            else:
                statistics.append(model.score_statistic(columns, self.present_columns))
        return np.array(statistics)


def _f_test(model: HasSubmodels, deviances: Array, ranks: Array, df: Array) -> dict[str, Any]:
    """The columns of F tests, each against the mean square of the larger of the two models."""
    if not isinstance(model, LeastSquares | GeneralizedLinear):
        raise unavailable(model, 'test="F"', 'a sum of squares or a glm; use `test="Chisq"`')
    if model.deviance_scale_df == np.inf:
        warn("the F test assumes a quasi family, with an estimated dispersion")
    residual_df = model.n - np.maximum(ranks, ranks[0])
    mean_squares = np.where(ranks > ranks[0], deviances, deviances[0]) / residual_df
    f_values = np.where(df > 0, np.abs(deviances - deviances[0]) / df / mean_squares, NA)
    return {F_VALUE: f_values, PR_F: [f_tail(*row) for row in zip(f_values, df, residual_df)]}


def _chisq_test(
    model: HasSubmodels, candidates: _Candidates, misfits: Array, df: Array, scoring: Scoring
) -> dict[str, Any]:
    """The columns of likelihood-ratio tests, or of Rao's score tests."""
    scale = scoring.scale or model.deviance_scale
    if scoring.test == "Rao":
        statistics = candidates.score_statistics() / scale
        name = "Rao score" if scale == 1 else "scaled Rao sc."
    else:
        statistics = candidates.gains(misfits)
        statistics[1:] = np.maximum(statistics[1:], 0)
        name = "LRT" if scale == 1 else "scaled dev."
    statistics[0] = NA
    p_values = chisq_tail(np.where(df > 0, statistics, NA), df)
    if isinstance(model, LeastSquares):  # For a linear model, R shows only the p-value.
        return {PR_CHI: p_values}
    return {name: statistics, PR_CHI: p_values}


@np.errstate(all="ignore")
def _candidate_table(
    model: HasSubmodels, present: ScoredModel, candidates: _Candidates, scoring: Scoring
) -> Labelled:
    """A row for the present model, and one for each candidate."""
    fits = [(present.deviance, present.rank)]
    fits += [candidates.wide_model.submodel(columns) for columns in candidates.columns.values()]
    deviances, ranks = np.array(fits, dtype=float).T
    df = candidates.gains(model.n - ranks)
    misfits = model.misfit(deviances, scoring.scale)
    criteria = misfits + scoring.penalty * ranks

    columns: dict[str, Any] = {DF: df}
    if isinstance(model, LeastSquares):
        deviances[df == 0] = present.deviance  # An aliased term changes nothing but the rounding.
        columns[SUM_OF_SQ] = candidates.gains(deviances)
        columns[RSS] = deviances
        columns["Cp" if scoring.scale else "AIC"] = criteria
    else:
        if model.lists_deviance:
            columns[DEVIANCE] = deviances
        if not np.isnan(present.criterion):  # A quasi family has no AIC.
            columns["AIC"] = criteria - criteria[0] + present.criterion
    if scoring.test == "F":
        columns |= _f_test(model, deviances, ranks, df)
    elif scoring.test != "none":
        columns |= _chisq_test(model, candidates, misfits, df, scoring)
    return Labelled.of(["<none>", *candidates.columns], columns)


def drop_table(
    model: HasSubmodels, pool: ColumnPool, present: ScoredModel, terms: list[Term], scoring: Scoring
) -> Labelled:
    """The fit without each of some terms."""
    is_fitted = present.terms is model.design.terms
    by_term = pool.columns_by_term(model.design if is_fitted else pool.design(present.terms))
    columns = {term_label(term): join_columns(by_term, without=term) for term in terms}
    candidates = _Candidates(pool.model, join_columns(by_term), columns, adding=False)
    return _candidate_table(model, present, candidates, scoring)


def add_table(
    model: HasSubmodels,
    pool: ColumnPool,
    present: ScoredModel,
    upper: Terms,
    terms: list[Term],
    scoring: Scoring,
) -> Labelled:
    """The fit with each of some terms of `upper`."""
    with_all = change_terms(present.terms, "+", [upper.term_node(term) for term in terms])
    by_term = pool.columns_by_term(pool.design(with_all))
    present_by_term = pool.columns_by_term(pool.design(present.terms))
    present_columns = join_columns(present_by_term)
    # R codes each candidate beside all the others. We do too, unless that recodes the model itself.
    coding_is_kept = all(
        np.array_equal(by_term[term], places) for term, places in present_by_term.items()
    )
    columns = {}
    for term in terms:
        if coding_is_kept:
            columns[term_label(term)] = np.concatenate([present_columns, by_term[frozenset(term)]])
        else:
            design = pool.design(change_terms(present.terms, "+", [upper.term_node(term)]))
            columns[term_label(term)] = join_columns(pool.columns_by_term(design))
    candidates = _Candidates(pool.model, present_columns, columns, adding=True)
    return _candidate_table(model, present, candidates, scoring)
