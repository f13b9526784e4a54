"""`step`: stepwise selection by AIC."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError, ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number, format_numbers, nearest
from lmfit_r.base.options import settings
from lmfit_r.core.abilities import HasSubmodels, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares import LeastSquares, least_squares_misfit
from lmfit_r.design.request import narrow_frame
from lmfit_r.design.time_units import in_own_unit
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.language.terms import Term, Terms
from lmfit_r.listings.coefficients import anova_listing
from lmfit_r.listings.layout import Grid, Listing, Section, to_text
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import current_style
from lmfit_r.verbs.selection.candidates import (
    Pool,
    Rules,
    Standing,
    add_table,
    addable,
    changed,
    drop_table,
    droppable,
    joined_columns,
    pool_for,
    rules_of,
    scope_terms,
    standing_of,
)

AnyFit = TypeVar("AnyFit", bound=HasSubmodels)

_MOST_TERMS_AHEAD = 100


@dataclass(frozen=True)
class Bounds:
    """The smallest and largest models, and which ways the search may go."""

    lower: Sequence[Term]
    upper: Terms | None  # None if terms may not be added.
    backward: bool


class Search:
    """A search in progress. `report` is told of each model reached and each table of moves."""

    def __init__(
        self,
        model: HasSubmodels,
        bounds: Bounds,
        rules: Rules,
        caller: Mapping[str, Any],
        report: Callable[[Standing | Labelled], None],
    ) -> None:
        lacking = set(map(frozenset, bounds.lower)) - set(map(frozenset, model.design.terms.terms))
        if lacking:
            raise ModelError(
                f"the model must hold the lower scope's {listed(map(':'.join, lacking))}"
            )
        self.model, self.bounds, self.rules, self.report = model, bounds, rules, report
        self.start, self.now = model, standing_of(model, rules)
        if not np.isfinite(self.now.criterion):
            raise ModelError("this model has no finite AIC (a quasi family, or a perfect fit)")
        self.pool = pool_for(model, bounds.upper, caller)
        if bounds.upper and len(bounds.upper.terms) <= _MOST_TERMS_AHEAD:
            self.pool.admit(self.pool.design(bounds.upper))  # One pass over the rows serves all.
        self.path = [("", self.now)]

    def _fit(self, terms: Terms) -> HasSubmodels:
        request = self.start.request.with_terms(terms)
        frame = narrow_frame(self.pool.frame, request)
        return self.start.refit(request, in_own_unit(request, frame), self.pool.design(terms))

    def _standing(self, terms: Terms) -> Standing:
        model, pool, rules = self.model, self.pool, self.rules
        if not isinstance(model, LeastSquares):
            self.model = self._fit(terms)
            # Candidates start from this fit, which may have parameters of its own, such as theta.
            self.pool = Pool(self.model, pool.frame)
            return standing_of(self.model, rules)
        columns = joined_columns(pool.columns(pool.design(terms)))
        rss, rank = pool.model.submodel(columns)
        rss = self.now.deviance if rank == self.now.rank else rss
        misfit = least_squares_misfit(rss, model.frame.count, rules.scale)
        return Standing(
            terms, rss, rank, float(misfit + rules.k * (model.frame.count - model.n + rank))
        )

    def _best_move(self) -> tuple[str, Terms, Term] | None:
        """The sign, the source and the term of the best move, or None to stay."""
        now, upper = self.now, self.bounds.upper
        moves: list[tuple[str, Terms, Term] | None] = [None]
        tables = []
        drops = droppable(now.terms, self.bounds.lower) if self.bounds.backward else []
        if drops:
            tables.append(drop_table(self.model, self.pool, now, drops, self.rules))
            moves += [("-", now.terms, term) for term in drops]
            idle = np.flatnonzero(tables[0]["Df"] == 0)
            if len(idle):
                return moves[idle[-1]]
        if upper and (adds := addable(now.terms, upper)):
            tables.append(add_table(self.model, self.pool, now, upper, adds, self.rules))
            moves += [("+", upper, term) for term in adds]
        if not tables:
            return None
        values = np.vstack([tables[0].values[:1], *(table.values[1:] for table in tables)])
        scores = values[:, [name in ("AIC", "Cp") for name in tables[0].columns].index(True)]
        order = [row for row in np.argsort(scores, kind="stable") if values[row, 0] != 0]
        self.report(
            Labelled([_name(moves[row]) for row in order], tables[0].columns, values[order])
        )
        return moves[order[0]]

    def run(self, steps: int) -> HasSubmodels:
        """Move until nothing lowers the criterion, and give the model reached."""
        self.report(self.now)
        for _ in range(steps):
            move = self._best_move()
            if move is None:
                break
            sign, source, term = move
            before, model_before = self.now, self.model
            self.now = self._standing(changed(before.terms, sign, [source.term_node(term)]))
            self.report(self.now)
            if self.now.criterion >= before.criterion + 1e-7:
                self.now, self.model = before, model_before  # The refit belied its table.
                break
            self.path.append((_name(move), self.now))
        if self.now.terms is self.model.design.terms and self.model is not self.start:
            return self.model
        return self._fit(self.now.terms)

    def history(self) -> Labelled:
        """The moves made, and the fit after each."""
        names, standings = zip(*self.path)
        df = np.array([self.start.n - standing.rank for standing in standings], dtype=float)
        deviances = np.array([standing.deviance for standing in standings])
        using_cp = isinstance(self.start, LeastSquares) and self.rules.scale > 0
        columns = {
            "Df": np.append(NA, np.diff(df)),
            "Deviance": np.append(NA, np.abs(np.diff(deviances))),
            "Resid. Df": df,
            "Resid. Dev": deviances,
            "Cp" if using_cp else "AIC": [standing.criterion for standing in standings],
        }
        return Labelled.of(names, columns)


def _name(move: tuple[str, Terms, Term] | None) -> str:
    return "<none>" if move is None else f"{move[0]} {':'.join(move[2])}"


class StepHistory(Table):
    """The `anova` field of what `step` returns. Called, it is still the fit's `anova` method."""

    _metadata: ClassVar[list[str]] = [*Table._metadata, "_fit"]
    _fit: Any  # The chosen fit as it was before this table took the place of its method.

    def __deepcopy__(self, memo: object = None) -> "StepHistory":
        steps = StepHistory(pd.DataFrame(self).copy())
        steps._fit = self._fit
        return steps

    def __call__(self, *others: HasSubmodels, **keywords: Any) -> AnovaTable:
        return self._fit.anova(*others, **keywords)

    def _is_numeric(self) -> bool:
        return all(dtype.kind == "f" for dtype in self.dtypes.iloc[1:])

    def _listing(self, style: Style) -> Listing:
        steps, *others = (self[column].tolist() for column in self.columns)
        cells = [list(map(str, steps)), *(format_numbers(own, style.fewer(0)) for own in others)]
        return [Section((), Grid(row_names(self.index), row_names(self.columns), cells))]


def _with_history(fit: HasSubmodels, history: Labelled) -> Any:
    columns = {"Step": list(history.rows), **dict(zip(history.columns, history.values.T))}
    steps, chosen = (
        StepHistory(columns, index=pd.RangeIndex(1, len(history.rows) + 1)),
        copy.copy(fit),
    )
    steps._fit, vars(chosen)["anova"] = fit, steps
    return chosen


def _bounds(model: HasSubmodels, scope: Any, direction: str | None) -> Bounds:
    usual = "backward" if scope is None else "both"
    way = choose("direction", direction or usual, ("both", "backward", "forward"))
    ends = (
        dict(scope) if isinstance(scope, Mapping) else {"upper": "~ ." if scope is None else scope}
    )
    if not set(ends) <= {"lower", "upper"}:
        raise LmfitError('`scope` takes a formula, or a dict with "lower" and "upper"')
    lower, upper = (
        scope_terms(model, ends[end]) if end in ends else None for end in ("lower", "upper")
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
        object: A fit.
        scope: The largest model, as a formula or a fit; or a dict with "lower" and "upper".
        scale: A known error variance, for Mallows' Cp.
        direction: "both", "backward" or "forward". With no scope the default is "backward".
        trace: Print each step; 0 for silence.
        steps: The most steps to take.
        k: The penalty for each parameter; `log(n)` gives BIC.
        test: A test to show in the trace, as in `drop1`.

    Returns:
        The fit that is chosen.

    Example:
        >>> formula(step(lm("mpg ~ .", data("mtcars")), trace=0))
        mpg ~ wt + qsec + am
    """
    model = require(object, HasSubmodels, "step")
    bounds, report = _bounds(model, scope, direction), _Trace() if trace else lambda news: None
    search = Search(model, bounds, rules_of(scale, k, test), Caller(step), report)
    return _with_history(search.run(steps), search.history())
