"""The listings of `TukeyHSD` and `model_tables`."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers, rounded
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.inference.experiments import CellTable
from lmfit_r.inference.model import Model
from lmfit_r.language.deparse import deparse
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, list_listing, matrix_listing, vector_grid, zap_small


def tukey_listing(
    model: Model, tables: Mapping[str, Labelled], level: float, ordered: bool, style: Style
) -> Listing:
    """`print(TukeyHSD(...))`."""
    head = [
        "  Tukey multiple comparisons of means",
        f"    {format_number(100 * level, 2)}% family-wise confidence level",
        *["    factor levels have been ordered"] * ordered,
        "",
        f"Fit: {deparse(model.request.call)}",
        "",
    ]
    parts = {}
    for label, table in tables.items():
        values = table.values.copy()
        values[:, -1] = rounded(values[:, -1].tolist(), style.fewer(0))
        parts[label] = matrix_listing(table.rows, table.columns, values, style)
    return [Section(head), *list_listing(parts)]


def _cells(values: Array, digits: int, style: Style) -> Array:
    """Numbers to `digits` digits of the largest, with a blank for an empty cell."""
    cells = format_numbers(zap_small(values.ravel().tolist(), digits), style.digits)
    return np.where(np.isnan(values), "", np.array(cells, dtype=object).reshape(values.shape))


def _one_way(table: CellTable, with_counts: bool, digits: int, style: Style) -> Listing:
    if not with_counts:
        grid = Grid(table.levels[0], [""], [_cells(table.values, digits, style).tolist()], "named")
        return [Section([table.factors[0]], grid)]
    pairs = zip(table.values.tolist(), table.counts.tolist())
    columns = [format_numbers(list(pair), digits) for pair in pairs]
    return [Section((), Grid(["", "rep"], table.levels[0], columns))]


def _many_way(table: CellTable, with_counts: bool, digits: int, style: Style) -> Listing:
    rows, values = list(table.levels[0]), table.values
    if with_counts:
        rows = [name for level in rows for name in (level, "rep")]
        values = np.stack([values, table.counts], axis=1).reshape(len(rows), *values.shape[1:])
    cells = _cells(values, digits, style)
    # R indents the row labels under the name of their factor.
    widest, title = max(map(display_width, rows)), display_width(table.factors[0])
    indent = 2 if title < widest + 2 else title - widest
    labels = [" " * indent + row for row in rows]
    banner = pad_right("", widest + indent) + table.factors[1]
    listing = []
    for place in (cell[::-1] for cell in product(*map(range, values.shape[:1:-1]))):
        columns = cells.T[place[::-1]].tolist()
        grid = Grid(
            labels, table.levels[1], columns, left=True, corner=table.factors[0], banner=banner
        )
        fixed = [
            f"{x} = {own[at]}" for x, own, at in zip(table.factors[2:], table.levels[2:], place)
        ]
        listing.append(
            Section([f", , {', '.join(fixed)}", ""] * bool(fixed), grid, [""] * bool(fixed))
        )
    return listing


def tables_listing(
    tables: Mapping[str, CellTable],
    grand_mean: float | None,
    means: bool,
    errors: Mapping[str, float] | None,
    style: Style,
) -> Listing:
    """`print(model_tables(...))`."""
    digits = style.given_digits or 4
    listing = [Section([f"Tables of {'means' if means else 'effects'}"])]
    if grand_mean is not None:
        listing.append(Section(["Grand mean"], vector_grid([""], [grand_mean], style.digits)))
    with_counts = not all(table.balanced for table in tables.values())
    for label, table in tables.items():
        show = _one_way if len(table.factors) == 1 else _many_way
        listing.append(Section(["", f" {label} "]))
        listing += show(table, with_counts, digits, style)
    if errors:
        what = "for differences of means" if means else "of effects"
        counts = [str(table.counts.flat[0]) for table in tables.values()]
        columns = list(zip(format_numbers(list(errors.values()), digits), counts))
        listing.append(
            Section(["", f"Standard errors {what}"], Grid(["", "replic."], list(errors), columns))
        )
    return listing
