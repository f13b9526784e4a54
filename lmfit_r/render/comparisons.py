"""Models side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

from lmfit_r.base.numbers import format_number
from lmfit_r.render.coefficients import stars
from lmfit_r.render.layout import Grid, Listing, Section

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
    "std.error": "Standard errors",
    "conf.int": "confidence intervals",
    "statistic": "Test statistics",
    "p.value": "p-values",
}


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
    if statistic == "conf.int":
        return f"[{_decimal(numbers['conf.low'], decimals)}, {_decimal(numbers['conf.high'], decimals)}]"
    return f"({_decimal(numbers[statistic], decimals)})"


def _cells(
    numbers: Mapping[str, float] | None, statistic: str | None, decimals: int, starred: bool
) -> list[str]:
    if numbers is None or numbers["estimate"] != numbers["estimate"]:
        return ["" if numbers is None else "NA", *[""] * bool(statistic)]
    mark = stars(numbers["p.value"]) * starred
    first = _decimal(numbers["estimate"], decimals) + mark.replace(".", "+")
    return [first, *([_beneath(numbers, statistic, decimals)] if statistic else [])]


def _statistic(column: Column, name: str, decimals: int) -> str:
    value, own = column.statistics.get(name, float("nan")), STATISTICS[name][1]
    if value != value:
        return ""
    return _decimal(value, decimals) if own is None else f"{value:.{own}f}"


def _lined_up(cell: str) -> str:
    """A cell padded so that its last digit lies under those of the others."""
    return cell + " " * (3 - len(cell) + len(cell.rstrip("*+)]")))


def comparison_listing(
    columns: Mapping[str, Column],
    terms: Mapping[str, Sequence[str]],
    statistics: Sequence[str],
    statistic: str | None,
    decimals: int,
    starred: bool,
    level: float,
    title: str | None,
) -> Listing:
    """`terms` gives each row's label with the coefficients that it may show."""
    rows = [label for term in terms for label in (term, "")[: 1 + bool(statistic)]]
    robust = any(column.errors for column in columns.values())
    cells = []
    for column in columns.values():
        own = []
        for names in terms.values():
            numbers = next(
                (column.coefficients[x] for x in names if x in column.coefficients), None
            )
            own += _cells(numbers, statistic, decimals, starred)
        own += [_statistic(column, name, decimals) for name in statistics]
        cells.append([_lined_up(cell) for cell in (*own, *[column.errors or "usual"] * robust)])
    labels = [*rows, *(STATISTICS[name][0] for name in statistics), *["Std. errors"] * robust]
    headers = [f"{name}   " for name in columns]
    grid = Grid(labels, headers, cells, rules=(0, len(rows)))
    notes = []
    if statistic:
        share = f"{format_number(100 * level)}% " * (statistic == "conf.int")
        notes.append(f"{share}{UNDER[statistic]} in {'brackets' if share else 'parentheses'}.")
    if starred:
        notes.append("*** p < 0.001, ** p < 0.01, * p < 0.05, + p < 0.1")
    return [Section([title] if title else [], grid, notes)]
