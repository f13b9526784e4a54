"""`modelsummary`: models side by side."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from math import isfinite, isnan
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits, check_level, choose, several
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasEstimates, able
from lmfit_r.core.caller import Caller
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed
from lmfit_r.verbs.coeftest import wald_estimates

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
UNDER = {
    "std.error": "standard errors",
    "conf.int": "{}% Wald confidence intervals",
    "statistic": "test statistics",
    "p.value": "p-values",
}
STARS = {"***": 0.001, "**": 0.01, "*": 0.05, "+": 0.1}


@dataclass(frozen=True)
class Look:
    """How each estimate is shown."""

    under: Sequence[str]
    decimals: int
    stars: Mapping[str, float]
    level: float


@dataclass(frozen=True)
class Column:
    """One model's numbers. Each coefficient has broom's columns."""

    coefficients: Mapping[str, Mapping[str, float]]
    statistics: Mapping[str, float]
    errors: str  # What its standard errors are, if they are not the usual ones.


def _decimal(value: float, decimals: int) -> str:
    """Fixed decimals, unless they would hide a small value or spell out a huge one."""
    smallest = 0.95 * 10 ** (1 - decimals) if decimals > 1 else 0
    if isfinite(value) and (not value or smallest <= abs(value) < 1e12):
        return f"{value + 0.0:.{decimals}f}"
    return format_number(value, 2 if abs(value) < 1 else 4)


def _beneath(numbers: Mapping[str, float], statistic: str, decimals: int) -> str:
    if statistic != "conf.int":
        return f"({_decimal(numbers[statistic], decimals)})"
    return f"[{', '.join(_decimal(numbers[end], decimals) for end in ('conf.low', 'conf.high'))}]"


def _cells(numbers: Mapping[str, float] | None, look: Look) -> list[str]:
    if numbers is None or isnan(numbers["estimate"]):
        return ["" if numbers is None else "NA", *[""] * len(look.under)]
    earned = [mark for mark, limit in look.stars.items() if numbers["p.value"] < limit]
    mark = min(earned, key=look.stars.__getitem__, default="")
    under = [_beneath(numbers, statistic, look.decimals) for statistic in look.under]
    return [_decimal(numbers["estimate"], look.decimals) + mark, *under]


def _statistic(column: Column, name: str, decimals: int) -> str:
    value, own = column.statistics.get(name, float("nan")), STATISTICS[name][1]
    if isnan(value):
        return ""
    return _decimal(value, decimals) if own is None else f"{value:.{own}f}"


def _lined_up(cell: str) -> str:
    """A cell padded so that its last digit lies under those of the others."""
    return cell + " " * (3 - len(cell) + len(cell.rstrip("*+)]")))


def _notes(look: Look) -> list[str]:
    percent = format_number(100 * look.level)
    under = [UNDER[statistic].format(percent) for statistic in look.under]
    marks = sorted(look.stars.items(), key=lambda item: item[1])
    legend = ", ".join(f"{mark} p < {format_number(limit)}" for mark, limit in marks)
    return [f"Under the estimates: {', then '.join(under)}."] * bool(under) + [legend] * bool(
        legend
    )


def comparison_listing(
    columns: Mapping[str, Column],
    terms: Mapping[str, Sequence[str]],
    statistics: Sequence[str],
    look: Look,
    title: str | None,
) -> Listing:
    """`terms` gives each row's label with the coefficients that it may show."""
    rows = [label for term in terms for label in (term, *[""] * len(look.under))]
    robust = any(column.errors for column in columns.values())
    cells = []
    for column in columns.values():
        own, known = [], column.coefficients
        for names in terms.values():
            own += _cells(next((known[name] for name in names if name in known), None), look)
        own += [_statistic(column, name, look.decimals) for name in statistics]
        cells.append([_lined_up(cell) for cell in (*own, *[column.errors or "usual"] * robust)])
    labels = [*rows, *(STATISTICS[name][0] for name in statistics), *["Std. errors"] * robust]
    grid = Grid(labels, [f"{name}   " for name in columns], cells, rules=(0, len(rows)))
    return [Section([title] if title else [], grid, _notes(look))]


class ModelSummary(Printed):
    """Models side by side. A notebook shows the HTML table."""

    _always_table = True

    def __init__(self, listing: Listing) -> None:
        self._sections = listing

    def _listing(self, style: Style) -> Listing:
        return self._sections

    def to_frame(self) -> pd.DataFrame:
        """The cells, as text."""
        grid = self._sections[0].grid
        assert grid is not None
        cells = [[cell.strip() for cell in row] for row in zip(*grid.columns)]
        return pd.DataFrame(cells, list(grid.rows), [header.strip() for header in grid.headers])


def named_fits(
    given: Sequence[Any], verb: str, caller: Caller | None = None
) -> dict[str, HasEstimates]:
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
        able(fit, HasEstimates, verb)
    return fits


def distinct(names: Sequence[str]) -> list[str]:
    """Coefficients' names, numbered where they repeat, as those of `q` at level 1 and `q1` do."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return labels


@np.errstate(over="ignore")
def _column(fit: HasEstimates, vcov: Any, level: float, exponentiate: bool) -> Column:
    names, each = wald_estimates(fit, vcov, fit.estimates.df)
    tests, limits = each.tests(names).values, each.limits(level)
    if exponentiate:
        tests[:, 0], limits = np.exp(each.values), np.exp(limits)
        tests[:, 1] *= tests[:, 0]  # The delta method.
    keys = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
    rows = {
        name: dict(zip(keys, row))
        for name, row in zip(distinct(names), np.c_[tests, limits].tolist())
    }
    statistics = fit.fit_statistics()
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
    *models: HasEstimates | Sequence[HasEstimates] | Mapping[str, HasEstimates],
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
    linear = [isinstance(fit, LeastSquares) for fit in fits.values()]
    usual = ["nobs", *["r.squared", "adj.r.squared"] * any(linear), *["AIC"] * (not all(linear))]
    statistics = _chosen("gof_map", usual if gof_map is None else gof_map, STATISTICS)
    marks = stars if isinstance(stars, Mapping) else STARS if stars else {}
    look = Look(
        _chosen("statistic", statistic, UNDER), check_digits(fmt, "fmt", 0), marks, conf_level
    )
    rows = _rows(columns, coef_map, coef_rename or {}, coef_omit)
    return ModelSummary(comparison_listing(columns, rows, statistics, look, title))
