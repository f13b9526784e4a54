"""The table that `modelsummary` returns: its cells and its notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, isnan
from numbers import Integral, Real

import pandas as pd

from lmfit_r.base.numbers import format_number, special
from lmfit_r.listings.rounding import (
    decimals_showing,
    fill_template,
    format_p_fixed,
    template_fields,
)
from lmfit_r.results.report_table import Column, Contents, ReportTable, Row
from lmfit_r.verbs.reports.reported_estimates import Coefficient, flaw_notes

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
# The templates that can be asked for by name, each with its words in the notes.
NAMED_TEMPLATES = {
    "std.error": ("({std.error})", "standard errors"),
    "conf.int": ("[{conf.low}, {conf.high}]", "{intervals}"),
    "statistic": ("({statistic})", "test statistics"),
    "p.value": ("({p.value})", "p-values"),
}
# The words in the notes for the fields of any other template.
_FIELD_WORDS = {
    "std.error": "SE",
    "p.value": "p",
    "conf.low": "lower",
    "conf.high": "upper",
    "stars": "",
}
_DEFAULT_DECIMALS = 3
_STATISTICS_PART = 1  # The rows under the rule.


@dataclass(frozen=True)
class CellFormat:
    """How each estimate is shown: a template for its line, and for each line under it."""

    templates: Sequence[str]
    decimals: int | None  # None for three, or more where three would hide the number.
    stars: Mapping[str, float]
    level: float

    def shows(self, *names: str) -> bool:
        """Whether any of these fields is shown."""
        return any(set(names) & set(template_fields(template)) for template in self.templates)

    def number(self, value: float, default_decimals: int = _DEFAULT_DECIMALS) -> str:
        """A number to exactly the decimals that the user gave, or else so that it can be read."""
        if not isfinite(value):
            return special(value)
        if self.decimals is not None:
            return f"{value:z.{self.decimals}f}"
        has_two_digits = abs(value) >= 0.95 * 10 ** (1 - default_decimals)
        if value == 0 or (has_two_digits and abs(value) < 1e12):
            return f"{value:z.{default_decimals}f}"
        return format_number(value, 2 if abs(value) < 1 else 4)

    def stars_for(self, p_value: float) -> str:
        """The mark of the smallest limit that a p-value is under."""
        earned = [mark for mark, limit in self.stars.items() if p_value < limit]
        return min(earned, key=lambda mark: self.stars[mark], default="")


@dataclass(frozen=True)
class ModelColumn:
    """One model's numbers."""

    name: str
    coefficients: Mapping[str, Coefficient]
    statistics: Mapping[str, float]
    covariance: str  # What its standard errors are, if they are not the usual ones.
    ratios: str  # What its estimates are, if they were exponentiated.
    interval_method: str
    package: str = ""  # Where it was fitted, if not here.
    caution: str = ""  # What a reader must know of a fit from that package.
    random_effects: Mapping[str, float] = field(default_factory=dict)  # By the rows' labels.

    def first_of(self, names: Sequence[str]) -> Coefficient | None:
        """The coefficient that it has on a row, if any."""
        return next((self.coefficients[name] for name in names if name in self.coefficients), None)


def _ratio_decimals(ratio: float, decimals: int) -> int:
    """More decimals for a ratio that would pass for 1."""
    if round(ratio, decimals) == 1:
        return max(decimals, decimals_showing(ratio - 1))
    return decimals


def _field_text(
    name: str, coefficient: Coefficient, cell_format: CellFormat, is_ratio: bool
) -> str:
    if name == "stars":
        return cell_format.stars_for(coefficient.p_value)
    value = getattr(coefficient, name.replace(".", "_"))
    if name == "p.value":
        return format_p_fixed(value, max(cell_format.decimals or 0, 3))
    if is_ratio and name in ("estimate", "conf.low", "conf.high"):
        of_estimate = _ratio_decimals(coefficient.estimate, _DEFAULT_DECIMALS)
        return cell_format.number(value, _ratio_decimals(value, of_estimate))
    return cell_format.number(value)


def _coefficient_cells(
    model: ModelColumn, names: Sequence[str], cell_format: CellFormat
) -> list[str]:
    """A cell for each template."""
    coefficient = model.first_of(names)
    blanks = [""] * (len(cell_format.templates) - 1)
    if coefficient is None:
        return ["", *blanks]

    def text_of(name: str) -> str:
        return _field_text(name, coefficient, cell_format, bool(model.ratios))

    if coefficient.flaw is not None:
        return [coefficient.marked(text_of("estimate")), *blanks]
    return [fill_template(template, text_of) for template in cell_format.templates]


def _statistic_cell(model: ModelColumn, name: str, cell_format: CellFormat) -> str:
    value = model.statistics.get(name, float("nan"))
    _, decimals = STATISTICS[name]
    if isnan(value):
        return ""
    return cell_format.number(value) if decimals is None else f"{value:.{decimals}f}"


def _added_cell(value: object, cell_format: CellFormat) -> str:
    """A cell of `add_rows`. Whole numbers are counts, and get no decimals."""
    if pd.isna(value):  # type: ignore[call-overload]
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        return f"{number:.0f}" if number.is_integer() else cell_format.number(number)
    return str(value)


def _random_effect_rank(label: str) -> int:
    """The random effects of all the models come first, then the residual, then the groups."""
    if label.startswith("Groups"):
        return 2
    if label == "SD (Observations)":
        return 1
    return 0


def _by_model(words: Mapping[str, str]) -> str:
    """The words that the models share, or else those for each: "odds ratios for (1), (2)"."""
    models_with: dict[str, list[str]] = {}
    for name, text in words.items():
        models_with.setdefault(text, []).append(name)
    if len(models_with) == 1:
        return next(iter(models_with))
    parts = [f"{text} for {', '.join(names)}" for text, names in models_with.items() if text]
    return "; ".join(parts)


def _describe_template(template: str, intervals: str) -> str:
    for named, words in NAMED_TEMPLATES.values():
        if template == named:
            return words.format(intervals=intervals)
    return fill_template(template, lambda name: _FIELD_WORDS.get(name, name))


def _format_notes(models: Sequence[ModelColumn], cell_format: CellFormat) -> Iterator[str]:
    """The notes that say what the cells hold."""
    percent = format_number(100 * cell_format.level)
    intervals = _by_model(
        {model.name: f"{percent}% {model.interval_method} confidence intervals" for model in models}
    )
    if ratios := _by_model({model.name: model.ratios for model in models}):
        note = f"Estimates are exponentiated: {ratios}."
        if cell_format.shows("std.error"):
            note += " Their standard errors are by the delta method."
        yield note
    first, *under = (_describe_template(template, intervals) for template in cell_format.templates)
    if first != "estimate":
        yield f"Shown: {first}."
    if under:
        yield f"Under the estimates: {', then '.join(under)}."
    if cell_format.shows("conf.low", "conf.high") and intervals not in under:
        yield f"Limits: {intervals}."
    if cell_format.stars and cell_format.shows("stars"):
        marks = sorted(cell_format.stars.items(), key=lambda item: item[1])
        yield ", ".join(f"{mark} p < {format_number(limit)}" for mark, limit in marks)


@dataclass(frozen=True, eq=False, repr=False)
class ModelSummary(ReportTable):
    """Models side by side. A notebook shows the HTML table."""

    _models: Sequence[ModelColumn]
    _terms: Mapping[str, Sequence[str]]  # Each row's label, with the coefficients it may show.
    _statistics: Sequence[str]
    _added_rows: Sequence[tuple[str, Sequence[object]]]
    _format: CellFormat
    _title: str
    _notes: Sequence[str]

    def _coefficient_rows(self, cell_format: CellFormat) -> Iterator[Row]:
        for label, names in self._terms.items():
            by_model = [_coefficient_cells(model, names, cell_format) for model in self._models]
            first, *under = zip(*by_model)
            yield Row(label, first, label)
            for template, cells in zip(cell_format.templates[1:], under):
                yield Row("", cells, label, template)

    def _random_effect_rows(self, cell_format: CellFormat) -> list[tuple[str, list[str]]]:
        """The standard deviations and correlations of any mixed models, and then their groups."""
        labels = dict.fromkeys(label for model in self._models for label in model.random_effects)
        rows = []
        for label in sorted(labels, key=_random_effect_rank):
            values = [model.random_effects.get(label) for model in self._models]
            write = str if label.startswith("Groups") else cell_format.number
            rows.append((label, ["" if value is None else write(value) for value in values]))
        return rows

    def _statistic_rows(self, cell_format: CellFormat) -> Iterator[Row]:
        rows = self._random_effect_rows(cell_format)
        rows += [
            (
                STATISTICS[name][0],
                [_statistic_cell(model, name, cell_format) for model in self._models],
            )
            for name in self._statistics
        ]
        if any(model.covariance for model in self._models):
            rows.append(("Std. errors", [model.covariance or "usual" for model in self._models]))
        for label, values in self._added_rows:
            rows.append((label, [_added_cell(value, cell_format) for value in values]))
        return (Row(label, cells, label, part=_STATISTICS_PART) for label, cells in rows)

    def _criterion_notes(self) -> list[str]:
        """statsmodels, for one, doesn't count the residual variance as a parameter, and R does."""
        criteria = {"AIC", "BIC"} & set(self._statistics)
        packages = {model.package for model in self._models if criteria & set(model.statistics)}
        if len(packages) < 2:
            return []
        return [f"{' and '.join(sorted(criteria))}: each package counts parameters in its own way."]

    def _make_contents(self, digits: int | None) -> Contents:
        cell_format = self._format if digits is None else replace(self._format, decimals=digits)
        columns = [
            Column(f"model_{number}", model.name, has_stars=True)
            for number, model in enumerate(self._models, 1)
        ]
        rows = [*self._coefficient_rows(cell_format), *self._statistic_rows(cell_format)]
        shown = [model.first_of(names) for model in self._models for names in self._terms.values()]
        notes = [
            *_format_notes(self._models, cell_format),
            *flaw_notes(filter(None, shown)),
            *self._criterion_notes(),
            *(f"{model.name}: {model.caution}" for model in self._models if model.caution),
            *self._notes,
        ]
        return Contents(columns, rows, corner="", notes=notes, title=self._title)
