"""Several responses at once, as in `cbind(y1, y2) ~ x`: what `lm`, `aov` and `manova` return."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.base.text import number_repeats
from lmfit_r.core.abilities import HasCall, require
from lmfit_r.core.decomposition import Decomposition, Split
from lmfit_r.core.headings import call_lines, deleted_rows
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.several_responses import HasResponseFits, MultivariateFit
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import has_several_responses, response_of
from lmfit_r.language.parse import formula_with_sides, sides
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import Fit
from lmfit_r.models.variance import terms_section, variance_summary
from lmfit_r.results.anova_table import DF, RES_DF, AnovaTable
from lmfit_r.results.named_results import NamedResults, stack_tables
from lmfit_r.results.pandas_types import Table, square, table
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.comparison import check_comparable, comparison_heading
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.multivariate.contrast_tests import ContrastTest
from lmfit_r.verbs.prediction import predict, rows_to_predict
from lmfit_r.verbs.tidy import tidy


class Mlm(Fit, HasResponseFits, HasCall):
    """What `lm` returns for several responses. `fit.responses` has the fit of each."""

    kind = "multivariate lm"
    needs = "several responses"
    instead = "Take the fit of one response from `fit.responses`"
    extra_arguments = ("tol",)
    _fields = (*Fit._fields, "residuals", "fitted_values", "df_residual", "call", "responses")

    def __init__(
        self, request: Request, frame: Frame, design: Design, single: type[LeastSquares]
    ) -> None:
        self.request = request
        self.frame = frame
        self.design = design
        label, value = response_of(request, frame)
        columns = array_of(value).T
        self.response_names = getattr(value, "names", None) or [""] * len(columns)
        self._fits = []
        for name, column in zip(self._named("Y{}"), columns):
            formula = formula_with_sides(Node("name", name), sides(request.words["formula"])[1])
            alone = replace(request, words=request.words | {"formula": formula})
            values = frame.values | {label: np.ascontiguousarray(column)}
            self._fits.append(single(alone, replace(frame, values=values), design))
        self.rank = self._fits[0].rank
        self.df_residual = self._fits[0].df_residual

    @classmethod
    def or_single(
        cls, single: type[LeastSquares], request: Request, scope: Scope, strict: bool
    ) -> Any:
        """The fit that a call asks for: of this kind, or of the kind `single` for one response."""
        frame, design = prepare(request, scope, strict)
        if has_several_responses(request, frame):
            return cls(request, frame, design, single)
        return single(request, frame, design)

    def from_request(self, request: Request, scope: Scope, strict: bool = True) -> Any:
        return self._fits[0].from_request(request, scope, strict)

    def _named(self, blank: str) -> list[str]:
        """The responses' names. R has several ways to number those that have none."""
        return [name or blank.format(number) for number, name in enumerate(self.response_names, 1)]

    @property
    def _headers(self) -> Sequence[str]:
        """The headings of a table with a column for each response."""
        return self.response_names if any(self.response_names) else self._named("[,{}]")

    @property
    def responses(self) -> dict[str, LeastSquares]:
        """The fit of each response alone, on the same rows."""
        return dict(zip(number_repeats(self._named("Y{}")), self._fits))

    @property
    def coefficients(self) -> Table:
        """A column of estimates for each response, NA where aliased."""
        return self.get_coef(complete=True)

    def get_coef(self, complete: bool | None = None) -> Table:  # type: ignore[override]
        """The estimates; if `complete`, with a row of NA for each aliased column."""
        values = np.column_stack([fit.solution.estimates for fit in self._fits])
        first = self._fits[0].estimates
        if complete is None or complete:
            return table(Labelled(first.names, self._headers, first.padded(values)))
        return table(Labelled(first.kept_names, self._headers, values))

    def _by_response(self, columns: list[Array], rows: Rows) -> Table:
        """A table of one column for each response, with any excluded rows put back."""
        values, labels = rows.pad(np.column_stack(columns))
        return table(Labelled(labels, self._headers, values))

    @property
    def residuals(self) -> Table:
        """The residuals of the rows used."""
        rows = replace(self.frame.rows, padded=False)
        return self._by_response([fit.raw_residuals for fit in self._fits], rows)

    @property
    def fitted_values(self) -> Table:
        """The fitted values of the rows used."""
        rows = replace(self.frame.rows, padded=False)
        return self._by_response([fit.mu for fit in self._fits], rows)

    def get_resid(self, type: str | None = None) -> Table:
        """A column of residuals for each response."""
        kind = choose("type", type or "working", ("working", "response", "deviance", "pearson"))
        return self._by_response([fit.residuals_of(kind) for fit in self._fits], self.frame.rows)

    def get_fitted(self) -> Table:  # type: ignore[override]
        """A column of fitted values for each response."""
        return self._by_response([fit.mu for fit in self._fits], self.frame.rows)

    def get_df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.df_residual

    def nobs(self) -> int:
        """The number of rows used, not counting those of zero weight."""
        return self._fits[0].n

    def predict(self, newdata: Any = None, **others: Any) -> Table:  # type: ignore[override]
        """A column of predictions for each response."""
        usual = {"type": (None, "response"), "se_fit": (False,), "interval": ("none",)}
        others = {name: value for name, value in others.items() if value not in usual.get(name, ())}
        if others:
            predict(self._fits[0], newdata, **others)  # An unknown keyword is a TypeError.
            raise ModelError(
                f"`predict` has no `{next(iter(others))}` for several responses; "
                f'use the fit of one: `fit.responses["{next(iter(self.responses))}"]`'
            )
        if newdata is None:
            return self.get_fitted()
        new = rows_to_predict(self._fits[0], newdata)
        columns = [fit.estimates.times(new.matrix, new.offset) for fit in self._fits]
        return self._by_response(columns, new.rows)

    @cached_property
    def _products(self) -> Array:
        """The residual sums of squares and products."""
        residuals = np.array([fit.residuals_of("pearson") for fit in self._fits])
        return residuals @ residuals.T

    def _stacked_names(self, names: Sequence[str]) -> list[str]:
        return [f"{response}:{name}" for response in self.response_names for name in names]

    @np.errstate(all="ignore")
    def vcov(self, complete: bool | None = None) -> Table:
        """The covariance of all the estimates, response by response."""
        first = self._fits[0].estimates
        names, unscaled = first.kept_names, self._fits[0].solution.unscaled_covariance
        if complete is None or complete:
            names, unscaled = list(first.names), first.padded(first.padded(unscaled).T)
        values = np.kron(self._products / self.df_residual, unscaled)
        return square(self._stacked_names(names), values)

    def confint(self, parm: Any = None, level: float = 0.95) -> Table:  # type: ignore[override]
        """Limits for each estimate, under the names of `vcov`."""
        check_level(level)
        limits = np.vstack(
            [fit.estimates.padded(fit.confidence_limits(level)) for fit in self._fits]
        )
        return interval_table(self._stacked_names(self.design.names), limits, parm, level)

    def _listing(self, style: Style) -> Listing:
        head, names = ["", "Call:", *call_lines(self.request), ""], self.design.names
        if not names:
            return [Section([*head, "No coefficients", ""])]
        cells = format_numbers(self.coefficients.to_numpy().T.ravel().tolist(), style.fewer(3))
        columns = [cells[start : start + len(names)] for start in range(0, len(cells), len(names))]
        spaced = [[f" {cell}" for cell in column] for column in columns]
        grid = Grid(names, [f" {name}" for name in self._headers], spaced, left=True)
        return [Section([*head, "Coefficients:"], grid, [""], caption="Coefficients")]

    def summary(self, correlation: bool = False) -> NamedResults[Any]:  # type: ignore[override]
        """The summary of each response."""
        parts = [
            (f"Response {name}", require(fit, Fit, "summary").summary(correlation))
            for name, fit in zip(self._named("Y{}"), self._fits)
        ]
        return NamedResults(parts, "{} :", [""])

    def variance_tables(
        self, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> NamedResults[AnovaTable]:
        """The analysis of variance of each response."""
        parts = [
            (
                f"Response {name}",
                variance_summary(Decomposition.of(fit), intercept, split, expand_split, fewer=2),
            )
            for name, fit in zip(self._named("{}"), self._fits)
        ]
        return NamedResults(parts, " {} :", [""], deleted_rows(self.frame.rows, "{}"))

    def tidy(  # type: ignore[override]
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient of each response."""
        tables = [tidy(fit, conf_int, conf_level, exponentiate) for fit in self._fits]
        return stack_tables(list(zip(self._named("Y{}"), tables)), "response")

    def multivariate_fit(self) -> MultivariateFit:
        first = self._fits[0]
        first.estimates.check_aliasing()
        coefficients = np.column_stack([fit.solution.estimates for fit in self._fits])
        unscaled = first.solution.unscaled_covariance
        names = self._named("Y{}")
        return MultivariateFit(
            self.design, names, coefficients, unscaled, self._products, self.df_residual
        )

    def _term_tests(
        self,
        intercept: bool,
        test_columns: Callable[[list[tuple[Array, int] | None]], dict[str, Array]],
    ) -> Labelled:
        """Each term's test, after the terms before it, in the columns that a function makes."""
        # An effect's sign is that of its column of Q, which each fit chose for itself.
        solutions = [fit.solution for fit in self._fits]
        effects = np.array([each.effects * np.sign(each.triangle.diagonal()) for each in solutions])
        terms = Decomposition.of(self._fits[0]).terms(intercept)
        hypotheses = [
            (effects[:, places] @ effects[:, places].T, len(places)) for places in terms.values()
        ]
        df = [*map(len, terms.values()), self.df_residual]
        return Labelled.of([*terms, "Residuals"], {DF: df, **test_columns([*hypotheses, None])})

    def anova(  # type: ignore[override]
        self,
        *others: Self,
        test: str | None = None,
        dispersion: None = None,
        M: Any = None,
        X: Any = None,
        idata: Any = None,
    ) -> AnovaTable:
        """Tests of each term in turn, or of each fit against the one before it."""
        if dispersion is not None:
            raise ModelError("`dispersion` is for the analysis of deviance of a glm")
        models = [require(fit, Mlm, "anova") for fit in (self, *others)]
        largest = min(models, key=lambda model: model.df_residual)
        tests = ContrastTest(test, largest._products, largest.df_residual, M, X, idata)
        if others:
            return _compare_fits(models, tests)
        lines = ["Analysis of Variance Table", "", *tests.heading_lines()]
        return AnovaTable.of(self._term_tests(True, tests.columns), lines)


@np.errstate(all="ignore")
def _compare_fits(models: Sequence[Mlm], tests: ContrastTest) -> AnovaTable:
    """The multivariate test of each fit against the one before it."""
    if len({len(model._fits) for model in models}) > 1:
        raise ModelError("the models have different responses, and can't be compared")
    for fits in zip(*(model._fits for model in models)):
        check_comparable(fits)
    df = np.array([model.df_residual for model in models])
    changes = [
        (np.sign(step) * (after._products - before._products), abs(step))
        for (before, after), step in zip(pairwise(models), np.diff(df).tolist())
    ]
    variances = [tests.generalized_variance(model._products, model.df_residual) for model in models]
    columns = {RES_DF: df, DF: np.append(NA, np.diff(df)), "Gen.var.": variances}
    source = Labelled.of(range(1, len(models) + 1), columns | tests.columns([None, *changes]))
    lines = [*comparison_heading(models, "Analysis of Variance Table"), *tests.heading_lines()]
    return AnovaTable.of(source, lines)


class Maov(Mlm):
    """What `aov` returns for several responses."""

    kind = "multivariate aov"

    def _listing(self, style: Style) -> Listing:
        head = ["Call:", *call_lines(self._shown_request(), "   ")]
        parts = [Decomposition.of(fit) for fit in self._fits]
        rows = self.response_names if any(self.response_names) else self._named("resp {}")
        return [terms_section(parts, style, head, deleted_rows(self.frame.rows, "{}"), rows)]

    def _shown_request(self) -> Request:
        """The request as the `Call:` line shows it."""
        return self.request

    def summary(  # type: ignore[override]
        self, *, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> NamedResults[AnovaTable]:
        """The analysis of variance of each response."""
        return self.variance_tables(intercept, split, expand_split)

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """A row for each term of each response."""
        tables = [variance_summary(Decomposition.of(fit)).tidy() for fit in self._fits]
        return stack_tables(list(zip(self._named("Y{}"), tables)), "response")
