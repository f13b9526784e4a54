"""How a mixed model and its summary print."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.abbreviation import abbreviate
from lmfit_r.base.arrays import quantiles
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, rounded
from lmfit_r.core.abilities import HasFamily
from lmfit_r.core.headings import Expression
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.listings.coefficient_table import statistics_grid
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, vector_grid, zap_small
from lmfit_r.models.mixed.intervals import tidy
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.models.mixed.term_tests import chosen_ddf
from lmfit_r.models.mixed.variances import VarianceTable
from lmfit_r.models.summary import Summary
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.verbs.criteria import LogLik, logLik

_MOST_CORRELATED = 12
_CALL_ARGUMENTS = ("data", "weights", "offset", "control", "subset")


def export_style(style: Style) -> Style:
    """The style for an export, whose title must not be broken as on a console."""
    return replace(style, width=10_000)


def _fill_lines(words: Sequence[str], width: int, indent: str = "") -> list[str]:
    """Pieces of text joined as R's `cat(fill = TRUE)` joins them."""
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) > width:
            lines.append(indent + word.lstrip())
        else:
            lines[-1] += word
    return lines


def _title(model: MixedModel, ddf: str | None, width: int) -> list[str]:
    """The first lines. `ddf` is None for the fit itself, and the method for its summary."""
    if isinstance(model, HasFamily):
        title = "Generalized linear mixed model fit by maximum likelihood (Laplace Approximation)"
        family = f" Family: {model.family.family}  ( {model.link.name} )"
        return [*_title_with_class(title, "glmerMod", width), family]
    title = f"Linear mixed model fit by {'REML' if model.reml else 'maximum likelihood '}"
    if ddf in (None, "lme4"):
        return _title_with_class(title, "lmerMod" if ddf else "lmerModLmerTest", width)
    return _title_with_class(f"{title}. t-tests use {ddf}'s method", "lmerModLmerTest", width)


def _title_with_class(title: str, kind: str, width: int) -> list[str]:
    """A title with R's class after it, which lme4 quotes only if the line is short."""
    quoted = f"{title} ['{kind}']"
    if len(quoted) < width:
        return [quoted]
    first, *rest = title.split(" ")
    *lines, last = _fill_lines([first, *(f" {word}" for word in rest)], width - 1, "  ")
    return [*lines, *_fill_lines([f"{last} [", f"{kind}]"], width)]


def _call_lines(model: MixedModel, full: bool) -> list[str]:
    request = model.request
    nodes = {"Formula": request.terms.formula}
    for argument in _CALL_ARGUMENTS:
        if argument in request.words and (full or argument != "control"):
            nodes[argument.capitalize()] = request.words[argument]
    lines = []
    for label, node in nodes.items():
        first, *rest = deparse_lines(node)
        lines += " \n".join([f"{label:>7}: {first}", *rest]).split("\n")
    return lines


def _criteria(model: MixedModel) -> dict[str, float]:
    log_likelihood = model.log_likelihood[0]
    return {
        "AIC": model.information_criterion(2),
        "BIC": model.information_criterion(log(model.n)),
        "logLik": log_likelihood,
        "-2*log(L)": -2 * log_likelihood,
        "df.resid": model.df_residual,
    }


def _criterion_section(model: MixedModel, head: list[str], decimals: int, style: Style) -> Section:
    """The REML criterion on a line, or else the table with AIC."""
    if model.reml:
        criterion = format_number(
            rounded([-2 * model.log_likelihood[0]], decimals)[0], style.digits
        )
        return Section([*head, f"REML criterion at convergence: {criterion}"])
    criteria = _criteria(model)
    grid = vector_grid(list(criteria), rounded(list(criteria.values()), decimals), style.digits)
    cells = [*grid.columns[0][:-1], str(model.df_residual)]
    return Section(head, Grid(grid.rows, [""], [cells], "named"), caption="Fit")


def _random_section(model: MixedModel, head: list[str], style: Style, full: bool) -> Section:
    groups = "; ".join(f"{name}, {count}" for name, count in model.group_counts.items())
    counts = _fill_lines([f"Number of obs: {model.n}, groups:  ", groups], style.width)
    grid = VarianceTable(model).grid(style.fewer(3), with_variances=full)
    return Section([*head, "Random effects:"], grid, counts, caption="Random effects")


def _scales_differ(model: MixedModel) -> bool:
    """lme4's rule: a numeric column's spread is a thousand times another's, or that far from 1."""
    columns = model.kept_matrix.dense().T
    spreads = [column.std(ddof=1) for column in columns if not np.isin(column, (0, 1)).all()]
    return max([1.0, *spreads]) > 1000 * min([1.0, *spreads])


def _fit_warnings(model: MixedModel) -> list[str]:
    lines = []
    dropped = len(model.design.names) - model.rank
    if dropped:
        what = "1 column / coefficient" if dropped == 1 else f"{dropped} columns / coefficients"
        lines.append(f"fixed-effect model matrix is rank deficient so dropping {what}")
    if _scales_differ(model):
        lines += [
            "Some predictor variables are on very different scales: consider rescaling. ",
            "You may also use (g)lmerControl(autoscale = TRUE) to improve numerical stability.",
        ]
    return ["fit warnings:", *lines] if lines else []


def _warning_lines(model: MixedModel, full: bool) -> list[str]:
    """The last lines. They are R's to the letter, and so name R's optimiser and its options."""
    lines = _fit_warnings(model)
    if not model.converged:
        return [*lines, "Model failed to converge", ""]
    if not model.reports_singularity:
        return lines
    optimizer = model.control.get("optimizer", "nloptwrap" if model.has_sigma else "Nelder_Mead")
    code = f"optimizer ({optimizer}) convergence code: 0 (OK)"
    if full:
        return [*lines, code, "boundary (singular) fit: see help('isSingular')", ""]
    return [*lines, f"{code} ; 0 optimizer warnings; 1 lme4 warnings "]


def fit_listing(model: MixedModel, style: Style) -> Listing:
    """The fit itself."""
    head = [*_title(model, None, style.width), *_call_lines(model, full=False)]
    fixed = Section(["No fixed effect coefficients"])
    if model.rank:
        values = model.solution.coefficients.tolist()
        grid = vector_grid(model.fixed_names, values, style.fewer(3), gap=2)
        fixed = Section(["Fixed Effects:"], grid, caption="Fixed effects")
    return [
        _criterion_section(model, head, 4, style),
        _random_section(model, [], style, full=False),
        fixed,
        Section(foot=_warning_lines(model, full=False)),
    ]


class MixedSummary(Summary):
    """The summary of a mixed model."""

    _fit: MixedModel
    _fields: ClassVar[Sequence[str]] = (
        "coefficients", "sigma", "varcor", "ngrps", "logLik", "AICtab", "residuals", "call",
    )  # fmt: skip

    def __init__(self, fit: MixedModel, correlation: bool | None, ddf: str | None) -> None:
        self._ddf = chosen_ddf(fit, ddf)
        estimates = fit.estimates_by("asymptotic" if self._ddf == "lme4" else self._ddf)
        super().__init__(fit, False, estimates)
        tests = dict(zip(self._table.columns, self._table.values.T))
        values, std_errors, statistics, p_values = tests.values()
        if fit.has_sigma:
            tests = {"Estimate": values, "Std. Error": std_errors}
            if self._ddf == "lme4":
                tests["t value"] = statistics
            else:
                df = estimates.pointwise().df
                tests |= {"df": df, "t value": statistics, "Pr(>|t|)": p_values}
        self._table = Labelled.of(fit.fixed_names, tests)
        self._correlated = fit.rank <= _MOST_CORRELATED if correlation is None else correlation

    def _fixed_section(self, style: Style) -> Listing:
        table = self._table
        if not self._fit.rank:
            return []
        # R gives the estimates, the errors and the degrees of freedom the same decimals.
        statistic = 3 if "df" in table.columns else 2
        grid, legend = statistics_grid(table, style.fewer(3), style, True, (statistic,))
        return [Section(["", "Fixed effects:"], grid, legend, caption="Fixed effects")]

    def _correlation_section(self) -> Listing:
        size = self._fit.rank
        if size < 2 or not self._correlated:
            return []
        correlation = self._fit.estimates.correlation
        values = np.reshape(rounded(correlation.ravel().tolist(), 3), (size, size))
        width = 6 if values.min() < 0 else 5
        columns = [
            [f"{values[i, j] + 0:{width}.3f}" if i > j else "" for i in range(1, size)]
            for j in range(size - 1)
        ]
        names = abbreviate(self._fit.fixed_names, 11)
        grid = Grid(names[1:], abbreviate(names, 6)[:-1], columns, left=True)
        return [Section(["", "Correlation of Fixed Effects:"], grid)]

    def _listing(self, style: Style) -> Listing:
        model, digits = self._fit, style.fewer(3)
        head = [*_title(model, self._ddf, style.width), *_call_lines(model, full=True), ""]
        scaled = model.residuals_of("pearson") / self.sigma
        if model.case_weights is not None:
            scaled = scaled[model.case_weights > 0]
        quartiles = zap_small(quantiles(scaled, (0, 0.25, 0.5, 0.75, 1)).tolist(), digits + 1)
        residuals = vector_grid(("Min", "1Q", "Median", "3Q", "Max"), quartiles, digits)
        return [
            _criterion_section(model, head, 1, style),
            Section(["", "Scaled residuals: "], residuals, caption="Scaled residuals"),
            _random_section(model, [""], style, full=True),
            *self._fixed_section(style),
            *self._correlation_section(),
            Section(foot=_warning_lines(model, full=True)),
        ]

    def _for_export(self, style: Style) -> Listing:
        return self._listing(export_style(style))

    def tidy(self, *args: Any, **keywords: Any) -> pd.DataFrame:
        """The rows of `tidy(fit)`."""
        return tidy(self._fit, *args, **keywords)

    @property
    def sigma(self) -> float:
        """The residual standard deviation."""
        return self._fit.dispersion**0.5

    @property
    def varcor(self) -> VarianceTable:
        """The variances of the random effects."""
        return VarianceTable(self._fit)

    @property
    def ngrps(self) -> Vector:
        """The number of levels of each grouping factor."""
        counts = self._fit.group_counts
        return vector(np.array(list(counts.values())), list(counts))

    @property
    def logLik(self) -> LogLik:
        """The log-likelihood, restricted for a fit by REML."""
        return logLik(self._fit)

    @property
    def AICtab(self) -> Vector:
        """The REML criterion, or else AIC and the other criteria."""
        criteria = {"REML": self._fit.deviance} if self._fit.reml else _criteria(self._fit)
        return vector(np.array(list(criteria.values())), list(criteria))

    @property
    def residuals(self) -> Vector:
        """The Pearson residuals, divided by sigma."""
        return vector(self._fit.residuals_of("pearson") / self.sigma, self._fit.frame.rows.labels)

    @property
    def call(self) -> Expression:
        """The call of the fit."""
        return self._fit.call
