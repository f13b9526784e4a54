"""Results for a report: models side by side, the equation, and plain sentences."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np

from lmfit_r.api.hypotheses import wald_estimates
from lmfit_r.base.arguments import check_digits, check_level, choose, several
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.core.caller import Caller
from lmfit_r.inference import coefficients, criteria, equations
from lmfit_r.inference.effects import Effects
from lmfit_r.language.deparse import deparse
from lmfit_r.render.comparisons import STARS, STATISTICS, UNDER, Column, Look, comparison_listing
from lmfit_r.render.equations import Lines, equation_latex, equation_text
from lmfit_r.render.explanations import sentences
from lmfit_r.results.fits import Fit, LinearFit, model_of
from lmfit_r.results.reports import Equation, Explanation, ModelSummary


def named_fits(given: Sequence[Any], verb: str, caller: Caller | None = None) -> dict[str, Fit]:
    """Fits given one by one, in a list or in a dict. They are numbered, or named as written."""
    if len(given) == 1 and isinstance(given[0], Mapping):
        fits = {str(name): fit for name, fit in given[0].items()}
    else:
        each = given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given
        names = [f"({place + 1})" for place in range(len(each))]
        if caller is not None and each is given:
            written = [deparse(caller.words(at, fit, names[at])) for at, fit in enumerate(each)]
            names = written if len(set(written)) == len(each) else names
        fits = dict(zip(names, each))
    if not fits:
        raise LmfitError(f"`{verb}` needs a fit")
    for fit in fits.values():
        model_of(fit, verb)
    return fits


@np.errstate(over="ignore")
def _column(fit: Fit, vcov: Any, level: float, exponentiate: bool) -> Column:
    names, estimates, errors, df = wald_estimates(fit, vcov, fit._model.test_df)
    tests = coefficients.coefficient_table(names, estimates, errors, df).values
    limits = coefficients.wald_intervals(estimates, errors, df, level)
    if exponentiate:
        tests[:, 0], limits = np.exp(estimates), np.exp(limits)
        tests[:, 1] *= tests[:, 0]  # The delta method.
    keys = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
    rows = {name: dict(zip(keys, row)) for name, row in zip(names, np.c_[tests, limits].tolist())}
    statistics = criteria.fit_statistics(fit._model)
    if vcov is not None:
        statistics.pop("statistic", None)  # That F test assumes the usual errors.
    kind = vcov if isinstance(vcov, str) else getattr(vcov, "__name__", "supplied")
    return Column(rows, statistics, "" if vcov is None else kind.replace("<lambda>", "supplied"))


def _for_each(argument: str, given: Any, count: int) -> Sequence[Any]:
    each = given if isinstance(given, list | tuple) else [given] * count
    if len(each) != count:
        raise LmfitError(f"`{argument}` has {len(each)} entries for {count} models")
    return each


def _rows(
    columns: Mapping[str, Column],
    coef_map: Any,
    coef_rename: Mapping[str, str],
    coef_omit: str | None,
) -> dict[str, list[str]]:
    """Each row's label, with the coefficients that go under it."""
    known = dict.fromkeys(name for column in columns.values() for name in column.coefficients)
    labels = {**coef_rename, **(coef_map if isinstance(coef_map, Mapping) else {})}
    for name in (*labels, *several(coef_map)):
        if name not in known:
            raise LmfitError(f"no model has the coefficient `{name}`{suggestion(name, known)}")
    try:
        omitted = re.compile(coef_omit or "(?!)")
    except re.error as error:
        raise LmfitError(f"`coef_omit` is not a regular expression: {error}") from error
    rows: dict[str, list[str]] = {}
    for name in filterfalse(omitted.search, several(coef_map) or known):
        rows.setdefault(labels.get(name, name), []).append(name)
    for label, names in rows.items():
        if any(len(column.coefficients.keys() & names) > 1 for column in columns.values()):
            raise LmfitError(f"two coefficients of one model would both be labelled {label!r}")
    return rows


def _chosen(argument: str, given: Any, choices: Iterable[str]) -> list[str]:
    return [choose(argument, str(name).replace("_", "."), choices) for name in several(given)]


def modelsummary(
    *models: Any,
    statistic: str | Sequence[str] | None = "std.error",
    conf_level: float = 0.95,
    stars: bool | Mapping[str, float] = True,
    fmt: int = 3,
    vcov: Any = None,
    exponentiate: bool | Sequence[bool] = False,
    coef_map: Mapping[str, str] | Sequence[str] | None = None,
    coef_rename: Mapping[str, str] | None = None,
    coef_omit: str | None = None,
    gof_map: Sequence[str] | None = None,
    title: str | None = None,
) -> ModelSummary:
    """Fits side by side, to print or to export with `to_markdown`, `to_html` or `to_latex`.

    Args:
        models: Fits, a list of them, or a dict whose keys head the columns.
        statistic: What goes under each estimate: any of "std.error", "conf.int" (Wald
            intervals), "statistic" and "p.value", or None.
        stars: False for none, or marks with their p-values, such as `{"*": 0.1, "**": 0.05}`.
        fmt: The decimals. A smaller number keeps two significant digits.
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix; or a list with one for each fit.
        exponentiate: Show odds or rate ratios; or a list that says so for each fit.
        coef_map: The coefficients to show, in order; as a dict, with their labels.
        coef_rename: Labels for some coefficients, leaving the order alone.
        coef_omit: A regular expression for coefficients to leave out.
        gof_map: The statistics to show, by their names in `glance`.
    """
    fits = named_fits(models, "modelsummary")
    check_level(conf_level, "conf_level")
    each = _for_each("vcov", vcov, len(fits)), _for_each("exponentiate", exponentiate, len(fits))
    columns = {
        name: _column(fit, own, conf_level, ratios)
        for (name, fit), own, ratios in zip(fits.items(), *each)
    }
    linear = [isinstance(fit, LinearFit) for fit in fits.values()]
    usual = ["nobs", *["r.squared", "adj.r.squared"] * any(linear), *["AIC"] * (not all(linear))]
    statistics = _chosen("gof_map", usual if gof_map is None else gof_map, STATISTICS)
    marks = stars if isinstance(stars, Mapping) else STARS if stars else {}
    look = Look(
        _chosen("statistic", statistic, UNDER), check_digits(fmt, "fmt", 0), marks, conf_level
    )
    rows = _rows(columns, coef_map, coef_rename or {}, coef_omit)
    return ModelSummary(comparison_listing(columns, rows, statistics, look, title))


def equation(
    fit: Any, by: str | Sequence[str] | None = None, digits: int | None = None
) -> Equation:
    """The fitted equation: a string, with `to_latex()`, that a notebook shows as mathematics.

    `[g = b]` is 1 where the factor `g` has the level `b`, and 0 elsewhere. `by` names one or more
    factors, and gives a line for each of their groups. The default `digits` are four, or as many
    more as it takes to stay close to the fit. An aliased coefficient is left out.
    """
    model = model_of(fit, "equation")
    digits = equations.enough_digits(model) if digits is None else check_digits(digits)
    lines: Lines = [((), equations.fitted_sum(model, {}))]
    if by:
        lines = list(equations.group_sums(model, several(by)))
    result = Equation(equation_text(model, lines, digits))
    result.latex = equation_latex(model, lines, digits)
    return result


def explain(fit: Any, level: float = 0.95, digits: int = 4) -> Explanation:
    """What a fit says, in plain sentences with its numbers: a string, with a line for each."""
    check_level(level)
    check_digits(digits)
    return Explanation("\n".join(sentences(Effects(model_of(fit, "explain"), level), digits)))
