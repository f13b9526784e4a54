"""How an analysis of variance prints: for one response, for several, and in a stratum."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.base.text import pad_right
from lmfit_r.core.decomposition import Decomposition, Split
from lmfit_r.listings.coefficient_table import anova_listing
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, zap_small
from lmfit_r.results.anova_table import SUM_SQ, AnovaTable


def _rows_to_show(table: Labelled) -> Labelled:
    """Without residual degrees of freedom, `aov` shows neither their row nor any test."""
    if table["Df"][-1]:
        return table
    return Labelled(table.rows[:-1], table.columns[:3], table.values[:-1, :3])


def _closing_lines(parts: Sequence[Decomposition], style: Style, notes: Sequence[str]) -> list[str]:
    """The lines under `print(aov(...))`: the residual error, and remarks on the effects."""
    first = parts[0]
    lines = [""]
    if first.df_residual:
        sigmas = " ".join(format_number(part.dispersion**0.5, style.digits) for part in parts)
        noun = "error" if len(parts) == 1 else "errors"
        lines.append(f"Residual standard {noun}: {sigmas}")
    if first.terms():
        width = len(first.columns)
        if aliased := width - first.solution.rank:
            lines.append(f"{aliased} out of {width} effects not estimable")
        balance = "are balanced" if first.balanced else "may be unbalanced"
        lines += [f"Estimated effects {balance}", *notes]
    return lines


def terms_section(
    parts: Sequence[Decomposition],
    style: Style,
    head: Sequence[str] = (),
    notes: Sequence[str] = (),
    rows: Sequence[str] = ("Sum of Squares",),
) -> Section:
    """`print(aov(...))`, with one of `rows` for each response's sums of squares."""
    tables = [_rows_to_show(part.table()) for part in parts]
    labels = list(tables[0].rows)
    df = tables[0]["Df"].tolist()
    squares = [value for table in tables for value in table[SUM_SQ].tolist()]
    foot = _closing_lines(parts, style, notes)
    if parts[0].terms():
        squares = zap_small(squares, style.digits)
    if not labels:
        labels, df = ["<empty>"], [0]
        squares = [0] * len(parts)
        foot = []
    by_response = [squares[start : start + len(df)] for start in range(0, len(squares), len(df))]
    cells = [format_numbers(line, style.digits) for line in (*by_response, df)]
    columns = [list(column) for column in zip(*cells)]
    grid = Grid([*rows, "Deg. of Freedom"], labels, columns)
    return Section([*head, "", "Terms:"], grid, foot, caption="Terms")


def _summary_listing(
    table: Labelled, style: Style, intercept: bool, foot: list[str], fewer: int
) -> Listing:
    if not len(table.rows):
        return [Section(["     " + " ".join(table.columns)], foot=foot)]
    # R leaves room for the intercept's row, even where it doesn't show it.
    least_width = len("(Intercept)") if intercept else 0
    rows = [pad_right(str(row), least_width) for row in table.rows]
    return [*anova_listing(replace(table, rows=rows), style, fewer=fewer), Section(foot=foot)]


def variance_summary(
    part: Decomposition,
    intercept: bool = False,
    split: Split | None = None,
    expand_split: bool = True,
    notes: Sequence[str] = (),
    fewer: int = 3,
) -> AnovaTable:
    """`summary(aov(...))`, which prints `fewer` digits than the option asks for."""
    source = _rows_to_show(part.table(intercept, split, expand_split))
    has_intercept = "(Intercept)" in part.terms(intercept=True)
    printer = partial(_summary_listing, intercept=has_intercept, foot=list(notes), fewer=fewer)
    result = AnovaTable.of(source, (), printer)
    result._terms = {row: row.strip() for row in source.rows}
    return result
