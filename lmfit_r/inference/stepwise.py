"""Stepwise selection by AIC."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.design.request import narrowed
from lmfit_r.inference import criteria, selection
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.inference.selection import Rules, Standing
from lmfit_r.language.terms import Term, Terms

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
        model: Model,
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
        self.start, self.now = model, selection.standing_of(model, rules)
        if not np.isfinite(self.now.criterion):
            raise ModelError("this model has no finite AIC (a quasi family, or a perfect fit)")
        self.pool = selection.pool_for(model, bounds.upper, caller)
        if bounds.upper and len(bounds.upper.terms) <= _MOST_TERMS_AHEAD:
            self.pool.admit(self.pool.design(bounds.upper))  # One pass over the rows serves all.
        self.path = [("", self.now)]

    def _fit(self, terms: Terms) -> Model:
        request, frame = self.start.request.with_terms(terms), narrowed(self.pool.frame, terms)
        return self.start.refit(request, frame, self.pool.design(terms))

    def _standing(self, terms: Terms) -> Standing:
        model, pool, rules = self.model, self.pool, self.rules
        if not isinstance(model, LinearModel):
            self.model = self._fit(terms)
            return selection.standing_of(self.model, rules)
        columns = selection.joined_columns(pool.columns(pool.design(terms)))
        rss, rank = pool.model.submodel(columns)
        rss = self.now.deviance if rank == self.now.rank else rss
        misfit = criteria.least_squares_misfit(rss, model.frame.count, rules.scale)
        return Standing(
            terms, rss, rank, float(misfit + rules.k * (model.frame.count - model.nobs + rank))
        )

    def _best_move(self) -> tuple[str, Terms, Term] | None:
        """The sign, the source and the term of the best move, or None to stay."""
        now, upper = self.now, self.bounds.upper
        moves: list[tuple[str, Terms, Term] | None] = [None]
        tables = []
        drops = selection.droppable(now.terms, self.bounds.lower) if self.bounds.backward else []
        if drops:
            tables.append(selection.drop_table(self.model, self.pool, now, drops, self.rules))
            moves += [("-", now.terms, term) for term in drops]
            idle = np.flatnonzero(tables[0]["Df"] == 0)
            if len(idle):
                return moves[idle[-1]]
        if upper and (adds := selection.addable(now.terms, upper)):
            tables.append(selection.add_table(self.model, self.pool, now, upper, adds, self.rules))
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

    def run(self, steps: int) -> Model:
        """Move until nothing lowers the criterion, and give the model reached."""
        self.report(self.now)
        for _ in range(steps):
            move = self._best_move()
            if move is None:
                break
            sign, source, term = move
            before = self.now
            self.now = self._standing(
                selection.changed(before.terms, sign, [source.term_node(term)])
            )
            self.report(self.now)
            if self.now.criterion >= before.criterion + 1e-7:
                break
            self.path.append((_name(move), self.now))
        if self.now.terms is self.model.design.terms and self.model is not self.start:
            return self.model
        return self._fit(self.now.terms)

    def history(self) -> Labelled:
        """The moves made, and the fit after each."""
        names, standings = zip(*self.path)
        df = np.array([self.start.nobs - standing.rank for standing in standings], dtype=float)
        deviances = np.array([standing.deviance for standing in standings])
        using_cp = isinstance(self.start, LinearModel) and self.rules.scale > 0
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
