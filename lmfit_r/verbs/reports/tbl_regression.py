"""`tbl_regression`: one fit, with a line for each level under its variable's label."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import isfinite, isnan
from typing import Any

from lmfit_r.base.arguments import check_level, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasDesign, require, unavailable
from lmfit_r.design.columns import CodedTerm, Design, suffixes
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.rounding import decimals_showing, figures, fixed, styled_p
from lmfit_r.listings.vectors import Style
from lmfit_r.results.report_table import ReportTable, by_variable, characteristics, check_names
from lmfit_r.verbs.naming import ratio_name
from lmfit_r.verbs.reports.reported import covariance_name, profiles, reported

Formatter = Callable[[float], str]
_RATIOS: dict[str | None, tuple[str, str]] = {
    "odds ratio": ("OR", "Odds Ratio"),
    "risk ratio": ("RR", "Relative Risk"),
    "hazard ratio": ("HR", "Hazard Ratio"),
    "rate ratio": ("IRR", "Incidence Rate Ratio"),
}
_AS_FACTOR = re.compile(r"(?:as\.factor|factor|ordered|relevel|C)\((`[^`]*`|[\w.]+)(?:, .*)?\)")


@dataclass(frozen=True)
class Line:
    """A row of the table: a heading, a reference level, or the coefficient at `column`."""

    label: str
    inset: bool = False
    column: int | None = None


def _column_name(variable: str) -> str:
    """The data's name for a variable: `smoke` for `factor(smoke)`."""
    wrapped = _AS_FACTOR.fullmatch(variable)
    name = wrapped[1] if wrapped else variable
    return name[1:-1] if re.fullmatch("`[^`]*`", name) else name


def _label(variable: str, labels: Mapping[str, str]) -> str:
    name = _column_name(variable)
    return labels.get(variable, labels.get(name, name if variable == f"`{name}`" else variable))


def _spellings(term: CodedTerm) -> tuple[str, str]:
    return term.label, ":".join(map(_column_name, term.variables))


def _parts(fit: HasDesign, term: CodedTerm, place: int, label: str) -> Sequence[str]:
    """What one of a term's variables adds to the label of each of its rows."""
    variable, contrast = term.variables[place], term.contrasts[place]
    if contrast is not None and contrast.array.ndim == 1:
        return [fit.design.levels[variable][code] for code in contrast.array]
    if contrast is not None and fit.design.choices[variable] == "contr.sum":
        return fit.design.levels[variable][:-1]
    return [label + own for own in suffixes(fit.frame.schema.values[variable], contrast)]


def _lines(fit: HasDesign, term: CodedTerm, labels: Mapping[str, str], single: bool) -> list[Line]:
    names = [_label(variable, labels) for variable in term.variables]
    title = next((labels[own] for own in _spellings(term) if own in labels), " * ".join(names))
    if single and len(term.columns) != 1:
        raise LmfitError(f"`show_single_row` is for a term of one coefficient, not `{term.label}`")
    if len(term.columns) == 1 and (single or not any(term.contrasts)):
        return [Line(title, False, term.columns[0])]
    parts = [_parts(fit, term, place, name) for place, name in enumerate(names)]
    # The first variable varies fastest.
    rows = [" * ".join(own[::-1]) for own in product(*parts[::-1])]
    levels = fit.design.levels.get(term.label, ())
    if levels and set(rows) <= set(levels):
        columns = dict(zip(rows, term.columns))
        return [Line(title), *(Line(level, True, columns.get(level)) for level in levels)]
    return [Line(title), *(Line(row, True, column) for row, column in zip(rows, term.columns))]


def _matched_to_estimates(fit: HasDesign, lines: list[Line]) -> list[Line]:
    """The lines, each pointing at the estimate that has the name of its column of the design."""
    columns, names = fit.design.names, list(fit.estimates.names)
    if names == list(columns):
        return lines
    matched = []
    for line in lines:
        if line.column is not None:
            name = columns[line.column]
            if names.count(name) != 1:
                raise unavailable(fit, "tbl_regression", f"one estimate that is named {name}")
            line = replace(line, column=names.index(name))
        matched.append(line)
    return matched


def _coding_notes(design: Design, terms: Sequence[CodedTerm]) -> Iterator[str]:
    """Rows under a factor are read as differences from a reference, so say where they are not."""
    coded = {
        variable: design.choices[variable]
        for term in terms
        for variable, contrast in zip(term.variables, term.contrasts)
        if contrast is not None and contrast.array.ndim > 1
    }
    for variable, coding in coded.items():
        if coding == "contr.sum":
            yield f"Each level of {variable} but the last is compared with the mean of the levels."
        else:
            name = coding if isinstance(coding, str) else "its own matrix"
            yield f"The rows of {variable} are contrasts ({name}), not levels."


def _styled(values: Sequence[float], ratios: bool, digits: int) -> list[str]:
    """An estimate and its limits, with more decimals if the usual ones would hide the effect."""
    null, (estimate, low, high) = float(ratios), values
    decimals = [min(digits, figures(own, digits + ratios)) for own in values]
    texts = list(map(fixed, values, decimals))
    shown = list(map(round, values, decimals))
    vanishes = shown[0] in (null, 0) and (low > null or high < null)
    # Such as 0.00 (0.00, 0.01), which hides that the interval holds 0.
    blurred = shown[0] == null and null in shown[1:]
    if vanishes or blurred or (texts[1] == texts[2] and isfinite(low)):
        gap = min(abs(estimate - null), abs(estimate)) if vanishes else high - low
        more = decimals_showing(gap)
        if more > 8 and abs(estimate) < 1e-6:
            return [format_number(own, digits) for own in values]
        return [fixed(own, max(more, usual)) for own, usual in zip(values, decimals)]
    return texts


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable(ReportTable):
    """What `tbl_regression` returns."""

    _lines: Sequence[Line]
    _numbers: Array  # A row for each coefficient, aliased or not.
    _headers: Sequence[str]
    _notes: Sequence[str]
    _ratios: bool
    _estimate_fun: Formatter | None
    _pvalue_fun: Formatter

    def _cells(self, line: Line, digits: int | None) -> list[str]:
        if line.column is None:
            return ["—" * line.inset, "—" * line.inset, ""]
        estimate, _, _, p, low, high = self._numbers[line.column].tolist()
        if isnan(estimate):
            return ["NA", "", ""]
        if self._estimate_fun is None or digits:
            texts = _styled((estimate, low, high), self._ratios, digits or 2)
        else:
            texts = [str(self._estimate_fun(own)) for own in (estimate, low, high)]
        return [texts[0], f"{texts[1]}, {texts[2]}", "" if isnan(p) else str(self._pvalue_fun(p))]

    def _listing(self, style: Style) -> Listing:
        shown = [at for at, header in enumerate(self._headers) if header]
        cells = (self._cells(line, style.given_digits) for line in self._lines)
        rows = [
            (line.label, line.inset, [own[at] for at in shown])
            for line, own in zip(self._lines, cells)
        ]
        return [
            Section((), characteristics([self._headers[at] for at in shown], rows), self._notes)
        ]


def _heading(fit: HasDesign, exponentiate: bool) -> str:
    if ratio := _RATIOS.get(ratio_name(fit)):
        return ratio[0] if exponentiate else f"log({ratio[0]})"
    return "exp(Beta)" if exponentiate else "Beta"


def _notes(fit: HasDesign, conf_int: bool, profile: bool, vcov: Any) -> Iterator[str]:
    short = ["CI = Confidence Interval"] * conf_int
    short += [" = ".join(ratio)] if (ratio := _RATIOS.get(ratio_name(fit))) else []
    if short:
        yield f"Abbreviation{'s' * (len(short) > 1)}: {', '.join(short)}"
    if conf_int and profile:
        yield "Intervals are from the profile likelihood, and p-values from Wald tests."
    elif conf_int and profiles(fit, "profile", None):
        yield "Intervals and p-values are Wald's."
    if vcov is not None:
        yield f"Standard errors: {covariance_name(vcov)}."


def tbl_regression(
    x: HasDesign,
    label: Mapping[str, str] | None = None,
    exponentiate: bool = False,
    include: str | Sequence[str] | None = None,
    show_single_row: str | Sequence[str] | None = None,
    conf_level: float = 0.95,
    intercept: bool = False,
    estimate_fun: Formatter | None = None,
    pvalue_fun: Formatter | None = None,
    *,
    conf_int: bool = True,
    ci_method: str | None = None,
    vcov: Any = None,
) -> RegressionTable:
    """A fit's table for a paper, with a line for each level, as in the gtsummary package.

    Args:
        x: A fit.
        label: Labels by variable or term. `"smoke"` also names `factor(smoke)`.
        exponentiate: Show odds or rate ratios.
        include: The terms to show, in order.
        show_single_row: Factors of two levels to show on one line.
        conf_level: The confidence level.
        intercept: Whether to show the intercept.
        estimate_fun: A function from an estimate or a limit to its text.
        pvalue_fun: A function from a p-value to its text.
        conf_int: Whether to show the intervals.
        ci_method: For a glm, "profile" (the default without `vcov`) or "wald".
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix.

    Returns:
        A table to print or export.

    Example:
        >>> fit = glm("low ~ age + factor(race)", binomial, data("birthwt"))
        >>> tbl_regression(fit, label={"age": "Age", "race": "Race"}, exponentiate=True).to_frame()
                OR      95% CI p-value
        Age   0.96  0.90, 1.02     0.2
        Race
        1        —           —
        2     2.11  0.82, 5.30    0.11
        3     1.77  0.89, 3.54    0.11
    """
    fit = require(x, HasDesign, "tbl_regression")
    check_level(conf_level, "conf_level")
    terms = {name: term for term in fit.design.coded for name in _spellings(term)[::-1]}
    variables = [own for name in fit.design.terms.predictors for own in (name, _column_name(name))]
    labels = by_variable("label", label, [*terms, *variables, "(Intercept)"])
    labels = {name: str(text) for name, text in labels.items()}
    check_names("include", several(include), terms)
    check_names("show_single_row", several(show_single_row), terms)
    shown = fit.design.coded if include is None else [terms[name] for name in several(include)]
    single = [terms[name] for name in several(show_single_row)]
    lines = [
        line for term in shown if term.columns for line in _lines(fit, term, labels, term in single)
    ]
    if intercept and fit.design.terms.intercept:
        lines.insert(0, Line(labels.get("(Intercept)", "(Intercept)"), False, 0))
    if not lines:
        raise LmfitError("the table would have no rows; `intercept=True` shows the intercept")
    method = ci_method or ("profile" if vcov is None else "wald")
    profile = profiles(fit, method, vcov) and conf_int
    lines = _matched_to_estimates(fit, lines)
    wanted = [line.column for line in lines if line.column is not None]
    numbers = fit.estimates.padded(reported(fit, vcov, conf_level, exponentiate, profile, wanted))
    interval = f"{format_number(100 * conf_level)}% CI" * bool(conf_int)
    headers = _heading(fit, exponentiate), interval, "p-value"
    notes = [*_notes(fit, bool(conf_int), profile, vcov), *_coding_notes(fit.design, shown)]
    return RegressionTable(
        lines, numbers, headers, notes, bool(exponentiate), estimate_fun, pvalue_fun or styled_p
    )
