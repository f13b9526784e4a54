"""`modelsummary`: models side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite, isnan
from typing import Any

from lmfit_r.base.arguments import check_digits, check_level, choose, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.rounding import check_template, decimals_showing, fields, filled, p_text
from lmfit_r.listings.vectors import Style
from lmfit_r.results.report_table import ReportTable
from lmfit_r.verbs.naming import ratio_name
from lmfit_r.verbs.reports.coefficient_rows import coefficient_rows, distinct, named_fits
from lmfit_r.verbs.reports.reported import FIELDS, covariance_name, profiles, reported

# By broom's names: each statistic's label, and its decimals (None for those of the estimates).
STATISTICS: dict[str, tuple[str, int | None]] = {
    "nobs": ("n", 0),
    "r.squared": ("R²", 3),
    "adj.r.squared": ("Adj. R²", 3),
    "sigma": ("Residual SE", None),
    "statistic": ("F", 2),
    "logLik": ("Log-likelihood", 1),
    "AIC": ("AIC", 1),
    "BIC": ("BIC", 1),
    "deviance": ("Deviance", 1),
    "null.deviance": ("Null deviance", 1),
    "df.residual": ("Residual df", 0),
}
# What each name of a statistic is short for, and its words in the notes.
UNDER = {
    "std.error": ("({std.error})", "standard errors"),
    "conf.int": ("[{conf.low}, {conf.high}]", "{intervals}"),
    "statistic": ("({statistic})", "test statistics"),
    "p.value": ("({p.value})", "p-values"),
}
_WORDS = {"std.error": "SE", "p.value": "p", "conf.low": "lower", "conf.high": "upper", "stars": ""}
STARS = {"***": 0.001, "**": 0.01, "*": 0.05, "+": 0.1}


@dataclass(frozen=True)
class Look:
    """How each estimate is shown: a template for its line, and for each line under it."""

    templates: Sequence[str]
    decimals: int
    stars: Mapping[str, float]
    level: float

    def uses(self, *names: str) -> bool:
        """Whether any of these fields is shown."""
        return any(name in fields(template) for template in self.templates for name in names)


@dataclass(frozen=True)
class Column:
    """One model's numbers. Each coefficient has broom's columns."""

    coefficients: Mapping[str, Mapping[str, float]]
    statistics: Mapping[str, float]
    errors: str  # What its standard errors are, if they are not the usual ones.
    ratios: str  # What its estimates are, if they were exponentiated.
    intervals: str


def _decimal(value: float, decimals: int) -> str:
    """Fixed decimals, unless they would hide a small value or spell out a huge one."""
    smallest = 0.95 * 10 ** (1 - decimals) if decimals > 1 else 0.51 * 10**-decimals
    if isfinite(value) and (not value or smallest <= abs(value) < 1e12):
        return f"{value + 0.0:.{decimals}f}"
    return format_number(value, 2 if abs(value) < 1 else 4)


def _ratio_decimals(ratio: float, decimals: int) -> int:
    """More decimals for a ratio that would pass for 1."""
    return max(decimals, decimals_showing(ratio - 1)) if round(ratio, decimals) == 1 else decimals


def _cells(numbers: Mapping[str, float] | None, look: Look, ratios: bool) -> list[str]:
    if numbers is None or isnan(numbers["estimate"]):
        return ["" if numbers is None else "NA", *[""] * (len(look.templates) - 1)]

    def text(name: str) -> str:
        if name == "stars":
            earned = [mark for mark, limit in look.stars.items() if numbers["p.value"] < limit]
            return min(earned, key=look.stars.__getitem__, default="")
        if name == "p.value":
            return p_text(numbers[name], max(look.decimals, 3))
        if ratios and name in ("estimate", "conf.low", "conf.high"):
            shared = _ratio_decimals(numbers["estimate"], look.decimals)
            return _decimal(numbers[name], _ratio_decimals(numbers[name], shared))
        return _decimal(numbers[name], look.decimals)

    return [filled(template, text) for template in look.templates]


def _statistic(column: Column, name: str, decimals: int) -> str:
    value, own = column.statistics.get(name, float("nan")), STATISTICS[name][1]
    if isnan(value):
        return ""
    return _decimal(value, decimals) if own is None else f"{value:.{own}f}"


def _lined_up(cell: str) -> str:
    """A cell padded so that its last digit lies under those of the others."""
    return cell + " " * (3 - len(cell) + len(cell.rstrip("*+)]")))


def _by_model(words: Mapping[str, str]) -> str:
    """What the models share, or else what holds for each."""
    groups: dict[str, list[str]] = {}
    for name, own in words.items():
        groups.setdefault(own, []).append(name)
    if len(groups) == 1:
        return next(iter(groups))
    return "; ".join(f"{own} for {', '.join(names)}" for own, names in groups.items() if own)


def _notes(columns: Mapping[str, Column], look: Look) -> Iterator[str]:
    percent = format_number(100 * look.level)
    intervals = _by_model(
        {name: f"{percent}% {own.intervals} confidence intervals" for name, own in columns.items()}
    )
    if ratios := _by_model({name: own.ratios for name, own in columns.items()}):
        delta = " Their standard errors are by the delta method." * look.uses("std.error")
        yield f"Estimates are exponentiated: {ratios}.{delta}"
    named = {own: words.format(intervals=intervals) for own, words in UNDER.values()}
    first, *under = (
        named.get(own) or filled(own, lambda name: _WORDS.get(name, name)) for own in look.templates
    )
    if first != "estimate":
        yield f"Shown: {first}."
    if under:
        yield f"Under the estimates: {', then '.join(under)}."
    if look.uses("conf.low", "conf.high") and intervals not in under:
        yield f"Limits: {intervals}."
    if look.stars and look.uses("stars"):
        marks = sorted(look.stars.items(), key=lambda item: item[1])
        yield ", ".join(f"{mark} p < {format_number(limit)}" for mark, limit in marks)


@dataclass(frozen=True, eq=False, repr=False)
class ModelSummary(ReportTable):
    """Models side by side. A notebook shows the HTML table."""

    _columns: Mapping[str, Column]
    _terms: Mapping[str, Sequence[str]]  # Each row's label, with the coefficients it may show.
    _statistics: Sequence[str]
    _look: Look
    _title: str | None
    _notes: Sequence[str]

    def _listing(self, style: Style) -> Listing:
        columns, terms, statistics = self._columns, self._terms, self._statistics
        look = replace(self._look, decimals=style.given_digits or self._look.decimals)
        rows = [label for term in terms for label in (term, *[""] * (len(look.templates) - 1))]
        robust = any(column.errors for column in columns.values())
        cells = []
        for column in columns.values():
            own, known = [], column.coefficients
            for names in terms.values():
                numbers = next((known[name] for name in names if name in known), None)
                own += _cells(numbers, look, bool(column.ratios))
            own += [_statistic(column, name, look.decimals) for name in statistics]
            cells.append([_lined_up(cell) for cell in (*own, *[column.errors or "usual"] * robust)])
        labels = [*rows, *(STATISTICS[name][0] for name in statistics), *["Std. errors"] * robust]
        headers = [f"{name}   " for name in columns]
        grid = Grid(labels, headers, cells, rules=(0, len(rows)), centred=True)
        return [
            Section(
                [self._title] if self._title else [], grid, [*_notes(columns, look), *self._notes]
            )
        ]


def _column(fit: HasEstimates, vcov: Any, exponentiate: bool, look: Look, ci_method: str) -> Column:
    profile = profiles(fit, ci_method, vcov) and look.uses("conf.low", "conf.high")
    numbers = reported(fit, vcov, look.level, exponentiate, profile)
    names, numbers = fit.estimates.shown(numbers, vcov is None and fit.shows_aliased)
    rows = {name: dict(zip(FIELDS, row)) for name, row in zip(distinct(names), numbers.tolist())}
    statistics = fit.fit_statistics()
    if vcov is not None:
        statistics.pop("statistic", None)  # That F test assumes the usual errors.
    ratios = (ratio_name(fit) or "").replace("ratio", "ratios") or "exp(coefficient)"
    intervals = "profile-likelihood" if profile else "Wald"
    return Column(
        rows, statistics, covariance_name(vcov), ratios if exponentiate else "", intervals
    )


def _templates(estimate: str, statistic: Any) -> list[str]:
    """Each line of a coefficient as a template, though it was given by name."""
    known = (*FIELDS, "stars")
    first = f"{{{estimate}}}{{stars}}" if estimate in FIELDS else estimate
    under = (
        check_template(own, known, "statistic")
        if "{" in str(own)
        else UNDER[_chosen("statistic", own, UNDER)[0]][0]
        for own in several(statistic)
    )
    return [check_template(first, known, "estimate"), *under]


def _for_each(argument: str, given: Any, count: int) -> Sequence[Any]:
    each = given if isinstance(given, list | tuple) else [given] * count
    if len(each) != count:
        raise LmfitError(f"`{argument}` has {len(each)} entries for {count} models")
    return each


def _chosen(argument: str, given: Any, choices: Iterable[str]) -> list[str]:
    return [choose(argument, str(name).replace("_", "."), choices) for name in several(given)]


def modelsummary(
    *models: HasEstimates | Sequence[HasEstimates] | Mapping[str, HasEstimates],
    estimate: str = "estimate",
    statistic: str | Sequence[str] | None = "std.error",
    conf_level: float = 0.95,
    ci_method: str = "wald",
    stars: bool | Mapping[str, float] = True,
    fmt: int = 3,
    vcov: Any = None,
    exponentiate: bool | Sequence[bool] = False,
    coef_map: Mapping[str, str] | Sequence[str] | None = None,
    coef_rename: Mapping[str, str] | None = None,
    coef_omit: str | None = None,
    gof_map: Sequence[str] | None = None,
    title: str | None = None,
    notes: str | Sequence[str] | None = None,
) -> ModelSummary:
    """Fits side by side, to print or to export as Markdown, HTML, LaTeX or Word.

    Args:
        models: Fits, a list of them, or a dict whose keys head the columns.
        estimate: A template for each estimate, such as "{estimate} [{conf.low}, {conf.high}]".
            It may also use {std.error}, {statistic}, {p.value} and {stars}.
        statistic: What goes under each estimate: any of "std.error", "conf.int", "statistic",
            "p.value" and templates, or None.
        conf_level: The confidence level.
        ci_method: "wald", or "profile" for the intervals that `confint` gives a glm.
        stars: False for none, or marks with their p-values, such as `{"*": 0.1, "**": 0.05}`.
        fmt: The decimals. A smaller number keeps two significant digits, as does a ratio near 1.
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix; or a list with one for each fit.
        exponentiate: Show odds or rate ratios; or a list that says so for each fit.
        coef_map: The coefficients to show, in order; as a dict, with their labels.
        coef_rename: Labels for some coefficients, leaving the order alone.
        coef_omit: A regular expression for coefficients to leave out.
        gof_map: The statistics to show, by their names in `glance`.
        title: The table's title.
        notes: Lines of your own, for under the table.

    Returns:
        A table to print or export. `to_frame()` gives its cells.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> modelsummary(fit, estimate="{estimate} ({std.error})", statistic=None).to_frame()
                                 (1)
        (Intercept)  -17.579 (6.758)
        speed          3.932 (0.416)
        n                         50
        R²                     0.651
        Adj. R²                0.644
    """
    fits = named_fits(models, "modelsummary")
    check_level(conf_level, "conf_level")
    marks = stars if isinstance(stars, Mapping) else STARS if stars else {}
    look = Look(_templates(estimate, statistic), check_digits(fmt, "fmt", 0), marks, conf_level)
    each = _for_each("vcov", vcov, len(fits)), _for_each("exponentiate", exponentiate, len(fits))
    columns = {
        name: _column(fit, own, ratios, look, ci_method)
        for (name, fit), own, ratios in zip(fits.items(), *each)
    }
    linear = [isinstance(fit, LeastSquares) for fit in fits.values()]
    usual = ["nobs", *["r.squared", "adj.r.squared"] * any(linear), *["AIC"] * (not all(linear))]
    # A quasi-likelihood has no AIC.
    usual = [x for x in usual if any(_statistic(own, x, fmt).strip() for own in columns.values())]
    statistics = _chosen("gof_map", usual if gof_map is None else gof_map, STATISTICS)
    rows = coefficient_rows(
        [own.coefficients for own in columns.values()], coef_map, coef_rename, coef_omit
    )
    return ModelSummary(columns, rows, statistics, look, title, list(map(str, several(notes))))
