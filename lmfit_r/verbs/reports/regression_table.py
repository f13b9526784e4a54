"""The table that `tbl_regression` and `tbl_uvregression` return, and the methods that add to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import isfinite, isnan
from typing import Any, Self

import numpy as np

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasDesign, HasEstimates, unavailable
from lmfit_r.core.estimates import wald_statistic
from lmfit_r.core.partitioned import add_results
from lmfit_r.design.columns import codes_of
from lmfit_r.listings.rounding import decimals_for_figures, decimals_showing, format_fixed
from lmfit_r.probability.tails import chisq_tail, f_tail
from lmfit_r.results.report_table import Column, Contents, ReportTable, Row, variable_names
from lmfit_r.verbs.anova_types import Anova
from lmfit_r.verbs.reports.reported_estimates import Coefficient, flaw_notes
from lmfit_r.verbs.reports.term_rows import TermRows
from lmfit_r.verbs.robust.given import estimates_with

Formatter = Callable[[float], str]
_TEST_NAMES = {"LR Chisq": "likelihood-ratio", "Chisq": "Wald", "F value": "F", "F": "F"}


@dataclass(frozen=True, eq=False)
class ShownTerm:
    """A term of the table, with the fit that it comes from."""

    layout: TermRows
    fit: HasEstimates
    coefficients: Sequence[Coefficient]  # All those of the fit.
    count: int | None = None  # The fit's rows, if they are shown.
    level_counts: Mapping[str, int] = field(default_factory=dict)
    global_p: float | None = None
    keeps_level_p: bool = True


def _format_with_limits(coefficient: Coefficient, is_ratio: bool, digits: int) -> list[str]:
    """An estimate and its limits, with more decimals if the usual ones would hide the effect."""
    estimate, low, high = coefficient.estimate, coefficient.conf_low, coefficient.conf_high
    values = (estimate, low, high)
    null = 1.0 if is_ratio else 0.0
    figures = digits + 1 if is_ratio else digits
    decimals = [min(digits, decimals_for_figures(value, figures)) for value in values]
    texts = list(map(format_fixed, values, decimals))
    rounded_estimate, *rounded_limits = map(round, values, decimals)
    effect_vanishes = rounded_estimate in (null, 0) and (low > null or high < null)
    # Such as 0.00 (0.00, 0.01), which hides that the interval holds 0.
    limit_is_blurred = rounded_estimate == null and null in rounded_limits
    limits_coincide = texts[1] == texts[2] and isfinite(low)
    if not (effect_vanishes or limit_is_blurred or limits_coincide):
        return texts
    gap = min(abs(estimate - null), abs(estimate)) if effect_vanishes else high - low
    needed = decimals_showing(gap)
    if needed > 8 and abs(estimate) < 1e-6:
        return [format_number(value, digits) for value in values]
    return [format_fixed(value, max(needed, usual)) for value, usual in zip(values, decimals)]


def _count_rows(fit: HasEstimates) -> int:
    statistics = fit.fit_statistics()
    if "nobs" in statistics:
        return round(statistics["nobs"])
    if isinstance(fit, HasDesign):
        return fit.n
    raise unavailable(fit, "add_n", "a number of rows")


def _count_codes(variable: str, by_weight: bool, fit: HasDesign) -> Array:
    weights = fit.case_weights
    if weights is not None and not by_weight:
        weights = weights != 0
    codes = codes_of(fit.frame.values[variable])
    return np.bincount(codes, weights, minlength=len(fit.design.levels[variable]))


def _count_levels(term: ShownTerm) -> dict[str, int]:
    """The rows at each level of a factor. Other terms have no levels to count."""
    fit, variable = term.fit, term.layout.label
    if not isinstance(fit, HasDesign):
        raise unavailable(fit, 'add_n(location="level")', HasDesign.needs)
    if variable not in fit.design.levels:
        return {}
    counts = fit.reduced(partial(_count_codes, variable, False), add_results, "Counting")
    if counts.sum() != _count_rows(fit):  # Its weights are frequencies, as those of `polr` are.
        counts = fit.reduced(partial(_count_codes, variable, True), add_results, "Counting")
    return dict(zip(fit.design.levels[variable], map(round, counts.tolist())))


def _wald_p_value(fit: HasEstimates, vcov: Any, places: Sequence[int]) -> float:
    """The test that all the estimates at some places are 0."""
    estimates = estimates_with(fit, vcov)
    rows = np.flatnonzero(np.isin(estimates.kept, places))
    covariance = estimates.covariance[np.ix_(rows, rows)]
    if np.isnan(covariance).any():
        raise ModelError("`add_global_p` needs the estimates' covariance, and this fit has none")
    statistic = wald_statistic(estimates.values[rows], covariance)
    if np.isinf(fit.wald_df):
        return float(chisq_tail(statistic, len(rows)))
    return float(f_tail(statistic / len(rows), len(rows), fit.wald_df))


def _is_type_three(type: int | str) -> bool:
    return str(type) in ("3", "III")


def _test_terms(
    fit: HasEstimates, terms: Sequence[TermRows], vcov: Any, type: int | str
) -> tuple[dict[str, float], str]:
    """The p-value of each of a fit's terms, by its label, and the name of the test."""
    if isinstance(fit, HasDesign):
        table = Anova(fit, type, vcov=vcov)
        test = "Wald"
        if vcov is None:
            test = next((name for column, name in _TEST_NAMES.items() if column in table), test)
        return dict(zip(table.index, table.iloc[:, -1].tolist())), test
    if not _is_type_three(type):
        raise unavailable(fit, f"add_global_p(type={type!r})", HasDesign.needs)
    places: dict[str, list[int]] = {}
    for term in terms:  # A term is tested in all the equations together.
        places.setdefault(term.label, []).extend(term.places)
    return {label: _wald_p_value(fit, vcov, found) for label, found in places.items()}, "Wald"


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable(ReportTable):
    """What `tbl_regression` and `tbl_uvregression` return."""

    _terms: Sequence[ShownTerm]
    _estimate_header: str
    _interval_header: str  # Empty if the intervals aren't shown.
    _abbreviations: Mapping[str, str]
    _interval_method: str  # "profile" or "Wald"; empty if the fits leave no choice.
    _notes: Sequence[str]
    _is_ratio: bool
    _vcov: Any
    _estimate_fun: Formatter | None
    _pvalue_fun: Formatter
    _global_note: str = ""

    def add_n(self, location: str | Sequence[str] = "label") -> Self:
        """Add a column that counts the rows of data.

        With `location="label"`, it has the model's count beside each variable. With "level", it has
        the count for each level of a factor. A list gives both.
        """
        locations = [choose("location", one, ("label", "level")) for one in several(location)]
        terms = []
        for term in self._terms:
            has_own_count = "label" in locations or term.layout.on_one_row
            count = _count_rows(term.fit) if has_own_count else term.count
            level_counts = _count_levels(term) if "level" in locations else term.level_counts
            terms.append(replace(term, count=count, level_counts=level_counts))
        return replace(self, _terms=terms)

    def add_global_p(
        self,
        include: str | Sequence[str] | None = None,
        keep: bool = False,
        type: int | str = "III",
    ) -> Self:
        """Show one p-value for each whole term, from `Anova`, in place of one for each level.

        `keep=True` shows both. `type` is the type of the tests, as in `Anova`.
        `include` names the terms to test. The tests use the table's `vcov`, if it has one.
        """
        known = [name for term in self._terms for name in (term.layout.label, term.layout.name)]
        chosen = set(known if include is None else variable_names("include", include, known))
        tests: dict[int, dict[str, float]] = {}  # The p-values of each fit's terms, by its `id`.
        test_names = []
        terms = []
        for term in self._terms:
            fit, layout = term.fit, term.layout
            if layout.is_effect and chosen & {layout.label, layout.name}:
                if id(fit) not in tests:
                    layouts = [other.layout for other in self._terms if other.fit is fit]
                    tests[id(fit)], test_name = _test_terms(fit, layouts, self._vcov, type)
                    test_names.append(test_name)
                term = replace(term, global_p=tests[id(fit)][layout.label], keeps_level_p=keep)
            terms.append(term)
        numeral = "III" if _is_type_three(type) else "II"
        kinds = " or ".join(dict.fromkeys(test_names))
        note = f"The p-values of whole terms are from type {numeral} {kinds} tests."
        return replace(self, _terms=terms, _global_note=note)

    def _p_text(self, p_value: float) -> str:
        return "" if isnan(p_value) else str(self._pvalue_fun(p_value))

    def _estimate_cells(self, coefficient: Coefficient, digits: int | None) -> dict[str, str]:
        """A coefficient's cells, by the names of their columns."""
        if self._estimate_fun is None or digits:
            estimate, low, high = _format_with_limits(coefficient, self._is_ratio, digits or 2)
        else:
            values = coefficient.estimate, coefficient.conf_low, coefficient.conf_high
            estimate, low, high = (
                str(self._estimate_fun(value)) if isfinite(value) else format_number(value)
                for value in values
            )
        if coefficient.flaw is not None:
            return {"estimate": coefficient.marked(estimate)}
        p_value = self._p_text(coefficient.p_value)
        return {"estimate": estimate, "conf.low": f"{low}, {high}", "p.value": p_value}

    def _title_cells(self, term: ShownTerm, digits: int | None) -> dict[str, str]:
        cells = {}
        if term.layout.on_one_row:
            cells = self._estimate_cells(term.coefficients[term.layout.places[0]], digits)
        if term.count is not None:
            cells["N"] = format_fixed(term.count, 0)
        if term.global_p is not None:
            cells["p.value"] = self._p_text(term.global_p)
        return cells

    def _level_cells(
        self, term: ShownTerm, level: str, place: int | None, digits: int | None
    ) -> dict[str, str]:
        if place is None:
            cells = {"estimate": "—", "conf.low": "—"}
        else:
            cells = self._estimate_cells(term.coefficients[place], digits)
        if level in term.level_counts:
            cells["N"] = format_fixed(term.level_counts[level], 0)
        if not term.keeps_level_p:
            cells["p.value"] = ""
        return cells

    def _rows(self, columns: Sequence[Column], digits: int | None) -> Iterator[Row]:
        def in_order(cells: Mapping[str, str]) -> list[str]:
            return [cells.get(column.name, "") for column in columns]

        for term in self._terms:
            layout = term.layout
            cells = in_order(self._title_cells(term, digits))
            yield Row(layout.title, cells, layout.name, group=layout.equation)
            if not layout.on_one_row:
                for level, place in layout.rows:
                    cells = in_order(self._level_cells(term, level, place, digits))
                    yield Row(
                        level, cells, layout.name, level, indented=True, group=layout.equation
                    )

    def _columns(self) -> list[Column]:
        columns = [Column("estimate", self._estimate_header)]
        if any(term.count is not None or term.level_counts for term in self._terms):
            columns.insert(0, Column("N", "N"))
        if self._interval_header:
            columns.append(Column("conf.low", self._interval_header))
        return [*columns, Column("p.value", "p-value")]

    def _method_notes(self) -> Iterator[str]:
        """The notes that say how the intervals and the p-values were found."""
        p_values = "other p-values" if self._global_note else "p-values"
        has_wald_p = any(term.keeps_level_p for term in self._terms)
        if self._global_note:
            yield self._global_note
        if self._interval_method == "profile":
            tests = f", and {p_values} from Wald tests" if has_wald_p else ""
            yield f"Intervals are from the profile likelihood{tests}."
        elif self._interval_method == "Wald":
            yield f"Intervals and {p_values} are Wald's." if has_wald_p else "Intervals are Wald's."

    def _all_notes(self) -> list[str]:
        notes = [*self._method_notes(), *self._notes]
        notes += [line for term in self._terms for line in term.layout.note.splitlines()]
        shown = [term.coefficients[place] for term in self._terms for place in term.layout.places]
        return [*dict.fromkeys(notes), *flaw_notes(shown)]

    def _make_contents(self, digits: int | None) -> Contents:
        columns = self._columns()
        rows = list(self._rows(columns, digits))
        return Contents(columns, rows, notes=self._all_notes(), abbreviations=self._abbreviations)
