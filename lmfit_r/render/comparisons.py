"""Models side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite, isnan

from lmfit_r.base.numbers import format_number
from lmfit_r.listings.layout import Grid, Listing, Section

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
