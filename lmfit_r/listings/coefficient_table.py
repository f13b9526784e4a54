"""The table of estimates, statistics, p-values and stars that every test is printed in."""

import re
import textwrap
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import floor, isfinite, isnan, log10

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import EPSILON, format_number, format_numbers, rounded
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names, zap_small

# The headers that `print.anova` takes for test statistics: "F", "F value", "Cp" and "Chisq".
_STATISTIC = re.compile(r".$|. value|Cp$|Chisq$")
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def stars(p_value: float) -> str:
    """R's significance code."""
    return next((code for limit, code in _STARS if p_value <= limit), "")


def _format_bound(least: float, digits: int, widest: int) -> str:
    """The cell of the smallest p-values, which R tries to keep within the `widest` other cell."""
    digits = max(1, digits - 2)
    if widest and digits > 1 and digits + 6 > widest:
        digits = max(1, widest - 7)
    sign = "<" if digits == 1 and widest <= 6 else "< "
    return sign + format_number(least, digits)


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
            cells[place] = cell
            widest = max(widest, len(cell))
    if any(value < least for value in values):
        bound = _format_bound(least, digits, widest)
        cells = [bound if value < least else cell for value, cell in zip(values, cells)]
    return cells


def _star_cells(p_values: Sequence[float]) -> list[str]:
    codes = [stars(p_value) for p_value in p_values]
    longest = max(map(len, codes))
    return [code.ljust(longest) for code in codes]


def _estimate_cells(columns: list[list[float]], digits: int) -> list[list[str]]:
    """Columns that share their decimals: enough to give the smallest number its digits."""
    values = [value for column in columns for value in column]
    sizes = [abs(value) for value in values if value and isfinite(value)]
    decimals = digits - 1 - floor(log10(min(sizes))) if sizes else digits - 1
    cells = format_numbers(rounded(values, max(1, decimals)), digits)
    height = len(columns[0])
    return [cells[place * height : (place + 1) * height] for place in range(len(columns))]


@lru_cache(maxsize=8)
def _legend(style: Style) -> list[str]:
    """The lines that explain the stars, wrapped as R wraps them."""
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
    """R's `printCoefmat`: the grid, and the legend if it has stars.

    With `estimates`, the columns before the statistics, such as standard errors, share decimals.
    Those at `statistics` are rounded as test statistics, and those at `zapped` by `zapsmall`.
    `missing` stands for NA, and a p-value under `least` is shown as a bound.
    """
    headers = list(table.columns)
    columns = table.values.T.tolist()
    has_p_values = headers[-1].startswith(("Pr(", "P("))
    test_digits = max(1, min(5, digits - 1))
    cells = _estimate_cells(columns[: min(statistics)], digits) if estimates else []
    for place in range(len(cells), len(columns)):
        if has_p_values and place == len(columns) - 1:
            cells.append(format_p_values(columns[place], test_digits, least=least))
            continue
        if place in zapped:
            columns[place] = zap_small(columns[place], digits)
        shown = rounded(columns[place], test_digits) if place in statistics else columns[place]
        cells.append(format_numbers(shown, digits))
    for texts, values in zip(cells, columns):
        for row, value in enumerate(values):
            if isnan(value):
                texts[row] = missing if format_number(value) == "NA" else "NaN"
    legend = []
    if has_p_values and style.show_signif_stars and any(p < 0.1 for p in columns[-1]):
        headers.append("")
        cells.append(_star_cells(columns[-1]))
        legend = list(_legend(style))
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
    digits = style.fewer(fewer)
    grid, legend = statistics_grid(
        table, digits, style, estimates=False, statistics=statistics, zapped=zapped, missing=""
    )
    return [Section(heading, grid, legend)]


def coeftest_listing(table: Labelled, style: Style, normal: bool) -> Listing:
    """The listing of the lmtest package."""
    title = f"{'z' if normal else 't'} test of coefficients"
    grid, legend = coefficient_grid(table, style.fewer(2), style)
    return [Section(["", f"{title}:", ""], grid, [*legend, ""], caption=title)]
