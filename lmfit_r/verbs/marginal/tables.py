"""Tables of marginal means, and the emmeans package's way of printing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_numbers, rounded, signif, special
from lmfit_r.base.text import display_width, escaped, pad_right, with_single_backslashes
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, rows_shown, zap_small
from lmfit_r.results.pandas_types import Table
from lmfit_r.verbs.marginal.export_notes import notes_for_export

_STATISTICS = ("t.ratio", "z.ratio", "F.ratio")
_DECIMALS = {"df": 2, "df2": 2, "Chisq": 3}
_TIDY_NAMES = {
    "SE": "std.error",
    "lower.CL": "conf.low",
    "upper.CL": "conf.high",
    "asymp.LCL": "conf.low",
    "asymp.UCL": "conf.high",
    "emmean": "estimate",
    "t.ratio": "statistic",
    "z.ratio": "statistic",
    "F.ratio": "statistic",
    "df1": "num.df",
    "df2": "den.df",
    "model term": "term",
}
_READERS_HEADINGS = {
    "emmean": "Mean",
    "response": "Mean",
    "prediction": "Prediction",
    "prob": "Probability",
    "rate": "Rate",
    "contrast": "Contrast",
    "estimate": "Estimate",
    "ratio": "Ratio",
    "odds.ratio": "Odds ratio",
    "lower.CL": "Lower limit",
    "upper.CL": "Upper limit",
    "asymp.LCL": "Lower limit",
    "asymp.UCL": "Upper limit",
    "null": "Tested value",
    "t.ratio": "t",
    "z.ratio": "z",
    "F.ratio": "F",
    "p.value": "p-value",
    "model term": "Term",
    ".group": "Group",
}


@dataclass(frozen=True)
class Layout:
    """What a table's text needs besides its columns."""

    estimate: str = ""  # The column of estimates.
    by: Sequence[str] = ()
    notes: Sequence[str] = ()
    adjusted: bool = False  # Whether the p-values are.
    compared: Sequence[str] = ()  # The variables that contrasts were taken among.
    export_notes: Sequence[str] = ()  # Further notes, which only an export has.


@np.errstate(all="ignore")
def _digits_needed(estimates: Array, std_errors: Array) -> int:
    """Enough digits to tell every estimate from its limits, by the rule that emmeans follows."""
    ratios = (np.abs(estimates) + 2 * std_errors) / (4 * std_errors)
    largest = ratios[ratios < 1e10].max(initial=1)
    return int(np.clip(np.rint(1.51 + np.log10(largest)), 3, 7))


def _fixed_decimals(values: list[float], decimals: int) -> list[str]:
    shown = rounded(values, decimals)
    return [f"{x + 0.0:.{decimals}f}" if np.isfinite(x) else special(x) for x in shown]


def _format_p_value(p_value: float) -> str:
    if np.isnan(p_value):
        return "NA"
    return "<0.0001" if p_value < 1e-4 else _fixed_decimals([p_value], 4)[0]


def _format_column(name: str, column: Array, digits: int) -> list[str]:
    """The cells of one column. emmeans has its own digits for the columns that it knows."""
    values = column.tolist()
    if column.dtype.kind == "b":
        true = "TRUE" if all(values) else " TRUE"
        return [true if value else "FALSE" for value in values]
    if column.dtype.kind not in "fiu":
        return [escaped(str(value)) for value in values]
    if name == "p.value":
        return [_format_p_value(value) for value in values]
    if name in _STATISTICS:
        # emmeans rounds twice, so 5.0474996 becomes 5.0475, and then 5.048.
        return _fixed_decimals(values if np.isinf(column).any() else zap_small(values, 7), 3)
    if name in _DECIMALS:
        return format_numbers(rounded(values, _DECIMALS[name]), digits if name == "df" else 7)
    if name == "SE":
        values = signif(column, 3).tolist()
    if not np.isinf(column).any():
        values = zap_small(values, 7)
    return format_numbers(values, digits)


def _pad_column(name: str, cells: list[str], is_text: bool) -> tuple[str, list[str]]:
    """A header and its cells, padded to one width: text flush left, and numbers flush right."""
    if is_text:
        width = max(map(display_width, [name, *cells]))
        return pad_right(name, width), [pad_right(cell, width) for cell in cells]
    width = max(map(display_width, cells), default=0)
    return name.rjust(width), [cell.rjust(width) for cell in cells]


def _export_headers(columns: Mapping[str, Array], layout: Layout) -> dict[str, str | None]:
    """A reader's headings for the numbers, and None for the columns that tell a reader nothing."""
    headers: dict[str, str | None] = {}
    for name, column in columns.items():
        is_number = column.dtype.kind in "fiu"
        if name in ("df", "df2") and is_number and not np.isfinite(column).any():
            headers[name] = None  # The tests are by the normal distribution.
        elif name == "null" and is_number and _is_no_effect(column, layout.estimate):
            headers[name] = None
        elif name.endswith(".trend") and name == layout.estimate:
            headers[name] = f"Slope of {name.removesuffix('.trend')}"
        elif name in ("response", "prob", "rate", "ratio") and name != layout.estimate:
            continue  # It is one of the user's variables.
        elif name in _READERS_HEADINGS:
            headers[name] = _READERS_HEADINGS[name]
    return headers


def _is_no_effect(nulls: Array, estimate: str) -> bool:
    """Whether each row is tested against the usual value: 1 for a ratio, and otherwise 0."""
    return bool((nulls == (1 if estimate.endswith("ratio") else 0)).all())


def means_listing(columns: Mapping[str, Array], layout: Layout, style: Style) -> Listing:
    """A table for each group, in digits common to all, and then the notes."""
    digits = style.given_digits or style.digits
    if layout.estimate in columns and "SE" in columns and not style.given_digits:
        digits = min(digits, _digits_needed(columns[layout.estimate], signif(columns["SE"], 3)))
    height = len(next(iter(columns.values())))
    count, omission_note = rows_shown(height, len(columns), style)
    cells = {name: _format_column(name, column[:count], digits) for name, column in columns.items()}
    if layout.estimate in cells:
        estimates = cells[layout.estimate]
        cells[layout.estimate] = ["nonEst" if cell.strip() == "NA" else cell for cell in estimates]

    by = [name for name in layout.by if name in columns]
    is_text = {name: x.dtype.kind not in "fiu" for name, x in columns.items() if name not in by}
    padded = [_pad_column(name, cells[name], is_text[name]) for name in is_text]
    text_columns = [place for place, name in enumerate(is_text) if is_text[name]]
    headers = [header for header, _ in padded]
    export_headers = _export_headers(columns, layout)
    groups: dict[tuple[object, ...], list[int]] = {}
    for row in range(count):
        groups.setdefault(tuple(columns[name][row] for name in by), []).append(row)

    listing = []
    for rows in groups.values():
        body = [[column[row] for row in rows] for _, column in padded]
        grid = Grid(
            [""] * len(rows),
            headers,
            body,
            text_columns=text_columns,
            export_headers=export_headers,
            has_escaped_cells=True,
        )
        title = ", ".join(f"{name} = {cells[name][rows[0]]}" for name in by)
        head = [f"{title}:"] if by else []
        listing.append(Section(head, grid, [""], caption=with_single_backslashes(title)))
    if listing:
        notes = [line for note in layout.notes for line in f"{note} ".split("\n")]
        export_notes = notes_for_export(filter(None, [*layout.notes, *layout.export_notes]))
        listing[-1] = replace(
            listing[-1], foot=[*omission_note, "", *notes], notes=[*omission_note, *export_notes]
        )
    return listing


def frame_of_columns(columns: Mapping[str, Array]) -> pd.DataFrame:
    """The columns, with text as categories in the order shown."""
    return pd.DataFrame(
        {
            name: pd.Categorical(column, pd.unique(column)) if column.dtype == object else column
            for name, column in columns.items()
        }
    )


class MeansTable(Table):
    """A DataFrame of marginal means or their contrasts, which prints as in R."""

    _metadata: ClassVar[list[str]] = ["_layout", "_height"]
    _layout = Layout()
    _height = 0  # How many rows it was made with.

    @classmethod
    def of(cls, columns: Mapping[str, Array], layout: Layout) -> "MeansTable":
        """The table of some columns."""
        result = cls(frame_of_columns(columns))
        result._layout = layout
        result._height = len(result)
        return result

    def _keeps_format(self, derived: pd.DataFrame, method: str | None) -> bool:
        """As in R, a choice of rows is still a table of means."""
        is_rows = derived.columns.equals(self.columns) and self._includes(derived)
        return is_rows or super()._keeps_format(derived, method)

    def _is_numeric(self) -> bool:
        # R's layout has no place for an index, so labels that were moved there need pandas'.
        plain_rows = self.index.names == [None] and self.index.dtype.kind in "iu"
        return plain_rows and not self.empty and self.columns.is_unique

    def _listing(self, style: Style) -> Listing:
        columns = {str(name): np.asarray(column) for name, column in self.items()}
        # R doesn't split a choice of rows into groups.
        is_whole = self.index.equals(pd.RangeIndex(self._height))
        layout = self._layout if is_whole else replace(self._layout, by=())
        return means_listing(columns, layout, style)

    def __getattr__(self, name: str) -> Any:  # type: ignore[misc]
        dotted = name.replace("_", ".")
        if not name.startswith("_") and name not in self.columns and dotted in self.columns:
            return self[dotted]
        return super().__getattr__(name)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """The same table under the names of the broom package."""
        layout = self._layout
        names = dict(_TIDY_NAMES)
        if layout.adjusted:
            names["p.value"] = "adj.p.value"
        frame = pd.DataFrame(self).rename(columns=names)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))
        if "contrast" in frame and layout.compared:
            frame.insert(0, "term", "*".join(layout.compared))
            frame.insert(2, "null.value", 0.0)
            frame = frame[[*layout.by, *(name for name in frame if name not in layout.by)]]
        return frame
