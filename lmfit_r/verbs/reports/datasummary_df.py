"""`datasummary_df`: any DataFrame, in the style of the other tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits, several
from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import special
from lmfit_r.listings.cells import format_column, kind_of
from lmfit_r.listings.exports.document import P_VALUE_HEADING
from lmfit_r.listings.rounding import format_p_fixed
from lmfit_r.listings.vectors import row_names
from lmfit_r.results.printable import Printed
from lmfit_r.results.report_table import Column, Contents, ReportTable, Row, by_variable
from lmfit_r.values.frames import as_table

_DEFAULT_DECIMALS = 2


def _is_numeric(column: pd.Series) -> bool:
    return kind_of(column) in ("numeric", "integer")


def _number_cells(column: pd.Series, header: str, decimals: int | None) -> list[str]:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    is_p_value = P_VALUE_HEADING.fullmatch(header.replace("_", ".")) or header == "p"
    if is_p_value and ((finite >= 0) & (finite <= 1)).all():
        return [format_p_fixed(value, max(decimals or 0, 3)) for value in values.tolist()]
    if decimals is None:  # pandas holds counts as floats if one is missing.
        decimals = 0 if (finite == np.floor(finite)).all() else _DEFAULT_DECIMALS
    return [
        f"{value:z.{decimals}f}" if np.isfinite(value) else special(value)
        for value in values.tolist()
    ]


def _cells(column: pd.Series, header: str, decimals: int | None) -> list[str]:
    """A column as text, with a blank for each missing value."""
    kind = kind_of(column)
    if kind == "numeric":
        texts = _number_cells(column, header, decimals)
    elif kind in ("character", "factor"):
        texts = [str(value) for value in column]
    else:
        texts = format_column(column, digits=7)
    return ["" if missing else text for text, missing in zip(texts, column.isna())]


def _spanner_and_header(key: Any) -> tuple[str, str]:
    """Columns of several levels, as `pivot_table` makes, have their outer levels as a spanner."""
    levels = list(key) if isinstance(key, tuple) else [key]
    parts = [part for part in row_names(levels) if part]
    if not parts:
        return "", ""
    return ": ".join(parts[:-1]), parts[-1]


@dataclass(frozen=True, eq=False, repr=False)
class FrameTable(ReportTable):
    """What `datasummary_df` returns."""

    _frame: pd.DataFrame  # Its first column labels the rows.
    _decimals: Mapping[str, int]  # By header, for the columns of which the user has said.
    _title: str
    _notes: Sequence[str]

    def _make_contents(self, digits: int | None) -> Contents:
        columns, cells = [], []
        for key, values in self._frame.items():
            spanner, header = _spanner_and_header(key)
            name = f"{spanner}: {header}" if spanner else header
            columns.append(Column(name, header, spanner, is_text=not _is_numeric(values)))
            cells.append(_cells(values, header, digits or self._decimals.get(header)))
        rows = [Row(label, others, label) for label, *others in zip(*cells)]
        corner = columns[0].name
        return Contents(columns[1:], rows, corner, self._notes, title=self._title, centred=False)


def _with_row_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy of a frame with its index as columns, unless that only numbers the rows."""
    index = frame.index
    if index.names == [None] and pd.api.types.is_integer_dtype(index):
        return frame.reset_index(drop=True)
    names = ["" if name is None else name for name in index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _notes_on_columns(columns: pd.Index) -> list[str]:
    """What the headers are values of. pandas keeps that in the names of the columns' levels."""
    names = [str(name) for name in columns.names if name is not None]
    return [f"The columns are by {', and within that by '.join(names)}."] if names else []


def datasummary_df(
    data: Any,
    fmt: int | Mapping[str, int] | None = None,
    title: str | None = None,
    notes: str | Sequence[str] | None = None,
) -> FrameTable:
    """Any DataFrame as a table for a report, in the style of `modelsummary` and `tbl_summary`.

    Its index is shown, unless that is only unnamed integers. Missing values are blank, and a column
    such as `p.value` is never shown as 0.

    Args:
        data: A DataFrame, a Series, a dict of columns, or a result such as that of `emmeans`.
        fmt: The decimals of the columns that don't hold integers; or a dict of them by column. By
            default there are two, or none if all of a column's numbers are whole.
        title: The table's title.
        notes: Lines of your own, for under the table.

    Returns:
        A table to print or export, with the method `modify_header`.

    Example:
        >>> breaks = data("warpbreaks").groupby("tension", observed=True).breaks
        >>> means = breaks.agg(["size", "mean"])
        >>> print(datasummary_df(means, fmt=1).modify_header(size="Looms", mean="Mean breaks"))
        -----------------------------
        tension   Looms   Mean breaks
        -----------------------------
        L            18          36.4
        M            18          26.4
        H            18          21.7
        -----------------------------
    """
    if isinstance(data, pd.Series):
        data = data.to_frame("" if data.name is None else data.name)
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    elif isinstance(data, Printed) and hasattr(data, "to_frame"):
        data = data.to_frame()
    frame = data if isinstance(data, pd.DataFrame) else as_table(data)
    if not isinstance(frame, pd.DataFrame) or not frame.shape[1]:
        raise DataError("`datasummary_df` takes a DataFrame in memory, with at least one column")
    all_notes = [*_notes_on_columns(frame.columns), *map(str, several(notes))]
    frame = _with_row_labels(pd.DataFrame(frame))
    headers = [_spanner_and_header(key)[1] for key in frame.columns]
    if fmt is not None and not isinstance(fmt, Mapping):
        fmt = dict.fromkeys(headers, fmt)
    decimals = {
        header: check_digits(number, "fmt", 0)
        for header, number in by_variable("fmt", fmt, headers).items()
    }
    return FrameTable(frame, decimals, str(title or ""), all_notes)
