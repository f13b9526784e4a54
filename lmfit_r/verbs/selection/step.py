"""`step`: stepwise selection by AIC."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError, ModelError, listed, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number, format_numbers, nearest
from lmfit_r.base.options import settings
from lmfit_r.core.abilities import HasSubmodels, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares_fit import LeastSquares, least_squares_misfit
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.language.terms import Term, Terms
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.listings.layout import Grid, Listing, Section, to_text
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import current_style
from lmfit_r.verbs.selection.candidates import ScoredModel, Scoring, add_table, drop_table
from lmfit_r.verbs.selection.column_pool import ColumnPool, join_columns, pool_for
from lmfit_r.verbs.selection.marginality import (
    addable,
    change_terms,
    droppable,
    scope_terms,
    term_label,
    terms_not_in,
)

AnyFit = TypeVar("AnyFit", bound=HasSubmodels)

# An upper scope of at most this many terms is coded at the start, so that the rows are read once.
_MOST_TERMS_CODED_AHEAD = 100
# As in R, a step that raises the criterion by less than this is still taken.
_CRITERION_TOLERANCE = 1e-7


@dataclass(frozen=True)
class _SearchScope:
    """The smallest and largest models, and which ways the search may go."""

    lower: Sequence[Term]
    upper: Terms | None  # None if terms may not be added.
    may_drop: bool


@dataclass(frozen=True)
class _Move:
    """Adding or dropping one term."""

    sign: str  # "+" or "-"
    term: Term
    source: Terms  # The terms among which it is written.

    @property
    def label(self) -> str:
        return f"{self.sign} {term_label(self.term)}"

    def apply(self, terms: Terms) -> Terms:
        return change_terms(terms, self.sign, [self.source.term_node(self.term)])


class _StepwiseSearch:
    """A search in progress. With `trace`, it prints each model reached and each table of moves."""

    def __init__(
        self,
        start: HasSubmodels,
        scope: _SearchScope,
        scoring: Scoring,
        caller: Mapping[str, Any],
        trace: bool,
    ) -> None:
        lacking = terms_not_in(scope.lower, start.design.terms.terms)
        if lacking:
            raise ModelError(
                f"the model must hold the lower scope's {listed(map(term_label, lacking))}"
            )
        self.start = start
        self.scope = scope
        self.scoring = scoring
        self.trace = trace
        self.last_fit = start
        self.present = scoring.score(start)
        if not np.isfinite(self.present.criterion):
            raise ModelError("this model has no finite AIC (a quasi family, or a perfect fit)")
        self.pool = pool_for(start, scope.upper, caller)
        if scope.upper and len(scope.upper.terms) <= _MOST_TERMS_CODED_AHEAD:
            self.pool.include(self.pool.design(scope.upper))
        self.path = [("", self.present)]  # Each move's label, and the model that it led to.

    def run(self, steps: int) -> HasSubmodels:
        """Move until nothing lowers the criterion, and give the model reached."""
        self._print_model("Start", self.present)
        for _ in range(steps):
            move = self._best_move()
            if move is None:
                break
            fit, reached = self._evaluate(move.apply(self.present.terms))
            self._print_model("\nStep", reached)
            if reached.criterion >= self.present.criterion + _CRITERION_TOLERANCE:
                # The table held the dispersion fixed, so a refit can be worse than its row.
                warn(
                    f"the step `{move.label}` raised the AIC, so it is undone; "
                    "R would return the model with the higher AIC"
                )
                break
            if fit is not None:
                # Candidates start from this fit, whose other parameters, such as theta, are new.
                self.last_fit = fit
                self.pool = ColumnPool(fit, self.pool.frame)
            self.present = reached
            self.path.append((move.label, reached))
        if self.last_fit is not self.start:
            return self.last_fit
        return self.pool.refit(self.start, self.present.terms)

    def _evaluate(self, terms: Terms) -> tuple[HasSubmodels | None, ScoredModel]:
        """The fit of some terms, and its score. Least squares can be scored without a fit."""
        if not isinstance(self.start, LeastSquares):
            fit = self.pool.refit(self.start, terms)
            return fit, self.scoring.score(fit)
        columns = join_columns(self.pool.columns_by_term(self.pool.design(terms)))
        rss, rank = self.pool.model.submodel(columns)
        if rank == self.present.rank:
            rss = self.present.deviance  # An aliased term changes nothing but the rounding.
        rows = self.start.frame.count
        # R's count of parameters is the rows less the residual df, so it includes zero weights.
        parameters = rank + rows - self.start.n
        misfit = least_squares_misfit(rss, rows, self.scoring.scale)
        criterion = float(misfit + self.scoring.penalty * parameters)
        return None, ScoredModel(terms, rss, rank, criterion)

    def _best_move(self) -> _Move | None:
        """The move that lowers the criterion most, or None to stay."""
        present = self.present
        upper = self.scope.upper
        moves: list[_Move] = []
        tables = []
        to_drop = droppable(present.terms, self.scope.lower) if self.scope.may_drop else []
        if to_drop:
            drops = drop_table(self.last_fit, self.pool, present, to_drop, self.scoring)
            tables.append(drops)
            moves += [_Move("-", term, present.terms) for term in to_drop]
            aliased = np.flatnonzero(drops["Df"][1:] == 0)
            if len(aliased):  # R drops the last wholly aliased term before it compares anything.
                return moves[aliased[-1]]
        to_add = addable(present.terms, upper) if upper else []
        if upper and to_add:
            tables.append(add_table(self.last_fit, self.pool, present, upper, to_add, self.scoring))
            moves += [_Move("+", term, upper) for term in to_add]
        if not moves:
            return None
        return self._choose(moves, tables)

    def _choose(self, moves: list[_Move], tables: list[Labelled]) -> _Move | None:
        """The best of the moves, from their tables, in each of which the first row is to stay."""
        choices = [None, *moves]
        columns = list(tables[0].columns)
        values = np.vstack([tables[0].values[:1], *(table.values[1:] for table in tables)])
        criteria = values[:, columns.index("Cp" if "Cp" in columns else "AIC")]
        df = values[:, columns.index("Df")]
        ranking = [row for row in np.argsort(criteria, kind="stable") if df[row] != 0]
        if self.trace:
            labels = ["<none>", *(move.label for move in moves)]
            ranked = Labelled([labels[row] for row in ranking], columns, values[ranking])
            print(to_text(anova_listing(ranked, current_style()), current_style()))
        return choices[ranking[0]]

    def _print_model(self, title: str, model: ScoredModel) -> None:
        if self.trace:
            criterion = format_number(nearest(model.criterion, 2), settings().digits)
            print(f"{title}:  AIC={criterion}", *deparse_lines(model.terms.formula), "", sep="\n")

    def history(self) -> "StepHistory":
        """The moves made, and the fit after each."""
        labels, models = zip(*self.path)
        residual_df = np.array([self.start.n - model.rank for model in models], dtype=float)
        deviances = np.array([model.deviance for model in models], dtype=float)
        uses_cp = isinstance(self.start, LeastSquares) and self.scoring.scale > 0
        columns = {
            "Step": list(labels),
            "Df": np.append(NA, np.diff(residual_df)),
            "Deviance": np.append(NA, np.abs(np.diff(deviances))),
            "Resid. Df": residual_df,
            "Resid. Dev": deviances,
            "Cp" if uses_cp else "AIC": [float(model.criterion) for model in models],
        }
        return StepHistory(columns, index=pd.RangeIndex(1, len(labels) + 1))


class StepHistory(Table):
    """The `anova` field of what `step` returns. Called, it is still the fit's `anova` method."""

    _metadata: ClassVar[list[str]] = [*Table._metadata, "_fit", "_heading"]
    _heading: tuple[str, ...] = ()  # Only `stepAIC` gives it one.
    _fit: Any  # The chosen fit as it was before this table took the place of its method.

    def __deepcopy__(self, memo: object = None) -> "StepHistory":
        steps = StepHistory(pd.DataFrame(self).copy())
        steps._fit = self._fit
        steps._heading = self._heading
        return steps

    def __call__(self, *others: HasSubmodels, **keywords: Any) -> AnovaTable:
        return self._fit.anova(*others, **keywords)

    def _is_numeric(self) -> bool:
        return all(dtype.kind == "f" for dtype in self.dtypes.iloc[1:])

    def _listing(self, style: Style) -> Listing:
        labels, *numbers = (self[column].tolist() for column in self.columns)
        cells = [[str(label) for label in labels]]
        cells += [format_numbers(column, style.fewer(0)) for column in numbers]
        if self._heading:
            cells = [["" if cell.strip() == "NA" else cell for cell in column] for column in cells]
        return [Section(self._heading, Grid(row_names(self.index), row_names(self.columns), cells))]


def _with_history(fit: HasSubmodels, history: StepHistory) -> Any:
    """A copy of the fit that has the history as its `anova` field, as in R."""
    history._fit = fit
    result = copy.copy(fit)
    vars(result)["anova"] = history
    return result


def _search_scope(model: HasSubmodels, scope: Any, direction: str | None) -> _SearchScope:
    """What the arguments `scope` and `direction` allow."""
    usual_direction = "backward" if scope is None else "both"
    direction = choose("direction", direction or usual_direction, ("both", "backward", "forward"))
    if scope is None:
        scope = {"upper": "~ ."}
    elif not isinstance(scope, Mapping):
        scope = {"upper": scope}
    if not set(scope) <= {"lower", "upper"}:
        raise LmfitError('`scope` takes a formula, or a dict with "lower" and "upper"')
    lower = scope_terms(model, scope["lower"]).terms if "lower" in scope else ()
    upper = scope_terms(model, scope["upper"]) if "upper" in scope else None
    if direction == "backward":
        upper = None
    return _SearchScope(lower, upper, may_drop=direction != "forward")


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
    search_scope = _search_scope(model, scope, direction)
    scoring = Scoring.from_arguments(scale, k, test)
    search = _StepwiseSearch(model, search_scope, scoring, Caller(step), bool(trace))
    chosen = search.run(steps)
    return _with_history(chosen, search.history())


def stepAIC(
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
    """MASS's `step`. Its `anova` field also names the first model and the last.

    Args:
        object, scope, scale, direction, trace, steps, k, test: As in `step`.

    Returns:
        The fit that is chosen.

    Example:
        >>> formula(stepAIC(lm("mpg ~ .", data("mtcars")), trace=0))
        mpg ~ wt + qsec + am
    """
    model = require(object, HasSubmodels, "stepAIC")
    if model.submodels_share_shape:
        raise ModelError(
            f"`stepAIC` is not available for this {model.kind}: MASS estimates theta afresh for "
            "every candidate, and we don't; use `step`"
        )
    search_scope = _search_scope(model, scope, direction)
    scoring = Scoring.from_arguments(scale, k, test)
    search = _StepwiseSearch(model, search_scope, scoring, Caller(stepAIC), bool(trace))
    chosen = search.run(steps)
    history = search.history()
    history["Df"] = history["Df"].abs()  # Unlike `step`, MASS counts an added term's upwards.
    history._heading = (
        "Stepwise Model Path ",
        "Analysis of Deviance Table",
        "",
        "Initial Model:",
        *deparse_lines(model.request.terms.formula),
        "",
        "Final Model:",
        *deparse_lines(chosen.request.terms.formula),
        "",
        "",
    )
    return _with_history(chosen, history)
