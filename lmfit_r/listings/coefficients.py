"""The table of estimates, statistics, p-values and stars that every test is printed in."""

import re
import textwrap
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import floor, isfinite, log10

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import EPSILON, format_number, format_numbers, rounded
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names, zap_small

_STATISTIC = re.compile(r".$|. value|Cp$|Chisq$")
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def stars(p_value: float) -> str:
    """R's significance code."""
    return next((code for limit, code in _STARS if p_value <= limit), "")


def format_p_values(
    values: Sequence[float], digits: int, missing: str = "NA", least: float = EPSILON
) -> list[str]:
    """R's `format.pval`: small values apart from large ones, and a bound for the smallest."""
    smallest_fixed = 1e-4 if digits > 1 else 1e-3
    cells = [missing] * len(values)
    widest = 0
    for low, high in ((least, smallest_fixed), (max(least, smallest_fixed), 2.0)):
        places = [place for place, value in enumerate(values) if low <= value < high]
        for place, cell in zip(places, format_numbers([values[p] for p in places], digits)):
            cells[place], widest = cell, max(widest, len(cell))
    if any(value < least for value in values):
        digits = max(1, digits - 2)
        if widest and digits > 1 and digits + 6 > widest:
            digits = max(1, widest - 7)
        bound = ("<" if digits == 1 and widest <= 6 else "< ") + format_number(least, digits)
        cells = [bound if value < least else cell for value, cell in zip(values, cells)]
    return cells


def _estimate_cells(values: list[float], digits: int) -> list[str]:
    """Estimates and errors share decimals: enough to give the smallest its digits."""
    sizes = [abs(value) for value in values if value and isfinite(value)]
    decimals = digits - 1 - floor(log10(min(sizes))) if sizes else digits - 1
    return format_numbers(rounded(values, max(1, decimals)), digits)


@lru_cache(maxsize=8)
def _legend(style: Style) -> list[str]:
    codes = " ".join(f"'{code}' {format_number(limit)}" for limit, code in (*_STARS, (1, " ")))
    legend = f"{format_number(0)} {codes}"
    if len(legend) + 16 <= style.width:
        return ["---", f"Signif. codes:  {legend}"]
    lines = [legend]
    if len(legend) > style.width:
        lines = [f"  {line}" for line in textwrap.wrap(legend, style.width - 5)]
    if len("".join(lines)) <= style.width + 4:  # R then joins again what it has just wrapped.
        lines = ["".join(lines)]
    return ["---", "Signif. codes:  ", *lines]


def statistics_grid(
    table: Labelled,
    digits: int,
    style: Style,
    estimates: bool,
    statistics: Collection[int],
    zapped: Collection[int] = (),
    missing: str = "NA",
    least: float = EPSILON,
) -> tuple[Grid, list[str]]:
    """R's `printCoefmat`: the grid, and the legend if it has stars."""
    headers, columns = list(table.columns), table.values.T.tolist()
    p_values = columns.pop() if headers[-1].startswith(("Pr(", "P(")) else None
    test_digits = max(1, min(5, digits - 1))
    count = len(table.rows)
    cells: list[list[str]] = []
    if estimates:
        both = _estimate_cells(columns[0] + columns[1], digits)
        cells += [both[:count], both[count:]]
    for place in range(len(cells), len(columns)):
        if place in zapped:
            columns[place] = zap_small(columns[place], digits)
        shown = rounded(columns[place], test_digits) if place in statistics else columns[place]
        cells.append(format_numbers(shown, digits))
    if p_values is not None:
        cells.append(format_p_values(p_values, test_digits, least=least))
        columns.append(p_values)
    for own, column in zip(cells, columns):
        for row, value in enumerate(column):
            if value != value:
                own[row] = missing if format_number(value) == "NA" else "NaN"
    legend = []
    if p_values and style.show_signif_stars and any(p < 0.1 for p in p_values):
        codes = [stars(p) for p in p_values]
        longest = max(map(len, codes))
        cells.append([code.ljust(longest) for code in codes])
        headers, legend = [*headers, ""], list(_legend(style))
    return Grid(row_names(table.rows), headers, cells), legend


def coefficient_grid(table: Labelled, digits: int, style: Style) -> tuple[Grid, list[str]]:
    """Estimates, standard errors, statistics and p-values."""
    return statistics_grid(table, digits, style, estimates=True, statistics=(2,))


def anova_listing(
    table: Labelled, style: Style, heading: Sequence[str] = (), fewer: int = 2
) -> Listing:
    """R's `print.anova`, which knows each column by its name."""
    statistics = [j for j, name in enumerate(table.columns) if _STATISTIC.match(name)]
    zapped = [j for j in range(len(table.columns)) if j not in statistics]
    grid, legend = statistics_grid(table, style.fewer(fewer), style, False, statistics, zapped, "")
    return [Section(heading, grid, legend)]


def coeftest_listing(table: Labelled, style: Style, normal: bool) -> Listing:
    """The listing of the lmtest package."""
    title = f"{'z' if normal else 't'} test of coefficients"
    grid, legend = coefficient_grid(table, style.fewer(2), style)
    return [Section(["", f"{title}:", ""], grid, [*legend, ""], caption=title)]
