"""`summary` of data: a vector of any type, a frame, a matrix or a table of counts."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.arrays import Array, quantiles
from lmfit_r.base.numbers import NA, format_number, format_numbers, signif
from lmfit_r.base.precise_sums import precise_mean
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.core.inputs import value_of, without_missing
from lmfit_r.describe.contingency_tables import CALL
from lmfit_r.listings.cells import durations
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, zap_small
from lmfit_r.results.bare_numbers import NoPositions
from lmfit_r.results.cross_tables import Counts, CrossTable, cells_of
from lmfit_r.results.pandas_types import Vector, _PrintedPandas
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.values.convert import column_names, to_python
from lmfit_r.values.frames import as_frame, index_of_names, is_frame, stored_value
from lmfit_r.values.pandas_shortcuts import new_series
from lmfit_r.values.vectors import Factor, Logical, Matrix, Times, Value, with_array

_STATISTICS = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_MISSING = "NA's"
_TEST_TITLE = "Test for independence of all factors:"


class VectorSummary(NoPositions, _PrintedPandas, pd.Series):
    """The summary of one variable: a Series of unrounded values under R's names."""

    _plain: ClassVar[Any] = pd.Series

    @property
    def _constructor(self) -> type["VectorSummary"]:
        return VectorSummary

    def _is_numeric(self) -> bool:
        return len(self) > 0 and self.dtype.kind != "b"

    def _in_unit(self) -> tuple["VectorSummary", str]:
        """A summary of durations as one of plain numbers, and the unit of those numbers."""
        amounts, unit = durations(pd.Series(self).iloc[: len(_STATISTICS)])
        missing_count = self.tolist()[len(_STATISTICS) :]
        return VectorSummary([*amounts, *missing_count], self.index, float), unit

    def _cells(self, digits: int) -> list[str]:
        """The text of each value."""
        values = self.tolist()
        if values and isinstance(values[0], pd.Timedelta):
            amounts, unit = self._in_unit()
            cells = amounts._cells(digits)
            with_unit = [f"{cell} {unit}" for cell in cells[: len(_STATISTICS)]]
            return with_unit + cells[len(_STATISTICS) :]
        if self.dtype.kind in "iu":
            width = max((len(str(count)) for count in values), default=0)
            return [str(count).rjust(width) for count in values]
        statistics, missing_count = values, []
        if self.index[-1] == _MISSING:
            statistics, missing_count = values[:-1], [f"{values[-1]:.0f}"]
        if self.dtype.kind != "f":
            return _format_objects(statistics) + missing_count
        # As in R, the count of NAs is among the values that decide how much is rounded away.
        rounded = _zap_finite(values, digits + 4)[: len(statistics)]
        return format_numbers(rounded, digits) + missing_count

    def _listing(self, style: Style) -> Listing:
        if self.dtype.kind == "f" and not self.index.isin(_STATISTICS).any():  # Shares of a factor.
            return Vector(self)._listing(style)
        if isinstance(self.iloc[0], pd.Timedelta):
            amounts, unit = self._in_unit()
            return [Section([f"Time differences in {unit}"]), *amounts._listing(style)]
        cells = self._cells(style.fewer(3))
        if self.dtype.kind == "f" and self.index[-1] != _MISSING:  # R then leaves NA and NaN blank.
            cells = ["" if np.isnan(value) else cell for value, cell in zip(self.tolist(), cells)]
        if isinstance(self.iloc[0], pd.Timestamp):
            cells = [f'"{cell}"' for cell in cells]
        return [Section((), Grid(list(map(str, self.index)), [""], [cells], "named"))]

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame of one row."""
        return pd.DataFrame([self.tolist()], columns=self.index)


def _zap_finite(values: list[float], digits: int) -> list[float]:
    """R's `zapsmall` of the finite values, with the others left in their places."""
    zapped = iter(zap_small([value for value in values if np.isfinite(value)], digits))
    return [next(zapped) if np.isfinite(value) else value for value in values]


def _format_objects(values: list[Any]) -> list[str]:
    """Text for values that are not all numbers. Dates show a time of day only if any has one."""
    stamps = [value for value in values if isinstance(value, pd.Timestamp)]
    are_dates = all(stamp == stamp.normalize() for stamp in stamps)
    pattern = "%Y-%m-%d" if are_dates else "%Y-%m-%d %H:%M:%S"
    texts = []
    for value in values:
        if isinstance(value, pd.Timestamp):
            texts.append(value.strftime(pattern))
        elif value is pd.NaT:
            texts.append("NA")
        else:
            texts.append(str(value))
    return texts


@np.errstate(all="ignore")
def _six_numbers(x: Array) -> Array:
    """The extremes and the quartiles, with the mean after the median."""
    if not len(x):
        return np.array([NA, NA, NA, np.nan, NA, NA])
    least, lower, median, upper, greatest = quantiles(x, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return np.array([least, lower, median, precise_mean(x), upper, greatest])


def _summarise_factor(value: Factor, most: int) -> VectorSummary:
    """The count of each level. If there are more than `most`, the rarest are pooled."""
    # A missing value has the code -1, and so is counted first.
    all_counts = np.bincount(value.codes + np.intp(1), minlength=len(value.levels) + 1)
    missing_count, *counts = all_counts.tolist()
    entries = list(zip(value.levels, counts))
    room = max(most - 1 if missing_count else most, 1)
    if len(entries) > room:
        entries.sort(key=lambda entry: entry[1], reverse=True)
        pooled = sum(count for _, count in entries[room - 1 :])
        entries = [*entries[: room - 1], ("(Other)", pooled)]
    if missing_count:
        entries.append((_MISSING, missing_count))
    names = [name for name, _ in entries]
    shown_counts = np.array([count for _, count in entries], int)
    return new_series(VectorSummary, shown_counts, index_of_names(names))


def _summarise_vector(value: Value, most: int, digits: int | None = None) -> VectorSummary:
    if isinstance(value, Factor):
        if not value.text:
            return _summarise_factor(value, most)
        return VectorSummary(
            {"Length": len(value.codes), "Class": "character", "Mode": "character"}
        )
    values = value if isinstance(value, np.ndarray) else value.values
    known = without_missing(np.asarray(values))
    missing = {_MISSING: len(values) - len(known)} if len(known) < len(values) else {}
    if isinstance(value, Logical):
        true = int(known.sum())
        counts = {"FALSE": len(known) - true, "TRUE": true}
        occurring = {name: count for name, count in counts.items() if count}
        return VectorSummary({"Mode": "logical", **occurring, **missing}, dtype=object)
    statistics = _six_numbers(known)
    if isinstance(value, Times):
        if value.dates and value.unit > 1:  # Dates are whole days.
            statistics = np.floor(statistics)
        times = pd.Series(to_python(with_array(value, statistics))).tolist()
        return VectorSummary({**dict(zip(_STATISTICS, times)), **missing}, dtype=object)
    if digits is not None:
        statistics = signif(statistics, digits)
    numbers = np.array([*statistics.tolist(), *missing.values()])
    return new_series(VectorSummary, numbers, index_of_names([*_STATISTICS, *missing]))


class FrameSummary(Printed):
    """The summaries of a table's columns: `s["mpg"]["Mean"]`."""

    def __init__(self, parts: list[tuple[str, VectorSummary]], digits: int | None) -> None:
        self._parts = parts
        self._digits = digits

    def __getitem__(self, name: str) -> VectorSummary:
        return dict(self._parts)[name]

    def _listing(self, style: Style) -> Listing:
        if not self._parts:
            return [Section(["< table of extent 0 x 0 >"])]
        height = max(len(part) for _, part in self._parts)
        headers, columns = [], []
        for name, part in self._parts:
            cells = part._cells(self._digits or max(3, style.digits - 3))
            label_width = max(map(display_width, part.index), default=0)
            cell_width = max(map(display_width, cells), default=0)
            lines = [
                f"{pad_right(label, label_width)}:{pad_right(cell, cell_width)}  "
                for label, cell in zip(part.index, cells)
            ]
            # R centres the name over the colons.
            headers.append(" " * int(label_width - display_width(name) / 2) + name)
            columns.append(lines + [""] * (height - len(lines)))
        return [Section((), Grid([""] * height, headers, columns, left=True))]

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame with a row for each statistic of each column."""
        rows = [(name, *item) for name, part in self._parts for item in part.items()]
        return pd.DataFrame(rows, columns=["column", "statistic", "value"])


class TableSummary(Printed, Fields):
    """The size of a table of counts, and Pearson's test that its factors are independent."""

    _fields = ("n_cases", "n_vars", "statistic", "parameter", "p_value", "approx_ok")

    @np.errstate(all="ignore")
    def __init__(self, counts: Array, call: Sequence[str] = ()) -> None:
        from scipy.stats import chi2
        from scipy.stats.contingency import expected_freq

        expected = expected_freq(counts)
        self._call = [f"Call: {call[0]}", *call[1:]] if call else []
        self.n_cases = float(counts.sum())
        self.n_vars = counts.ndim
        self.statistic = float(((counts - expected) ** 2 / expected).sum())
        self.parameter = counts.size - 1 - sum(size - 1 for size in counts.shape)
        self.p_value = float(chi2.sf(self.statistic, self.parameter))
        self.approx_ok = bool((expected >= 5).all())

    def _size_lines(self, style: Style) -> list[str]:
        return [
            f"Number of cases in table: {format_number(self.n_cases, style.digits)} ",
            f"Number of factors: {self.n_vars} ",
        ]

    def _caution_lines(self) -> list[str]:
        return [] if self.approx_ok else ["\tChi-squared approximation may be incorrect"]

    def _listing(self, style: Style) -> Listing:
        lines = [*self._call, *self._size_lines(style)]
        if self.n_vars > 1:
            (rounded,) = zap_small([self.statistic], style.fewer(3))
            chisq = format_number(rounded, style.digits)
            p_value = "NA" if np.isnan(self.p_value) else format_number(self.p_value, 4)
            test = f"\tChisq = {chisq}, df = {self.parameter}, p-value = {p_value}"
            lines += [_TEST_TITLE, test, *self._caution_lines()]
        return [Section(lines)]

    def _for_export(self, style: Style) -> Listing:
        if self.n_vars < 2:
            return self._listing(style)
        digits = style.given_digits or 4
        p_value = format_p_values([self.p_value], digits)
        cells = [[format_number(self.statistic, digits)], [str(self.parameter)], p_value]
        grid = Grid([""], ["Chisq", "df", "p-value"], cells)
        return [Section([_TEST_TITLE], grid, [*self._size_lines(style), *self._caution_lines()])]


def _read_columns(frame: pd.DataFrame) -> list[tuple[str, Value]]:
    """Each column's name and value."""
    columns = []
    for place, name in enumerate(column_names(frame)):
        value = stored_value(frame, place)
        columns.append((name, value_of(frame.iloc[:, place], name) if value is None else value))
    return columns


def summarise(
    x: Any, maxsum: int | None = None, digits: int | None = None
) -> VectorSummary | FrameSummary | TableSummary:
    """R's `summary` of data. A factor shows at most `maxsum` counts."""
    if digits is not None:
        check_digits(digits)
    if isinstance(x, Counts | CrossTable):
        call = x.attrs.get(CALL, {})
        is_whole = call.get("size") == x.size  # A part of a table was not made by that call.
        return TableSummary(cells_of(x).values, call["lines"] if is_whole else ())
    if is_frame(x):
        columns = _read_columns(as_frame(x))
    else:
        value = value_of(x, "object")
        if not isinstance(value, Matrix):
            return _summarise_vector(value, maxsum or 100, digits)
        names = value.names or [f"V{column + 1}" for column in range(value.values.shape[1])]
        columns = list(zip(names, value.values.T))
    return FrameSummary(
        [(name, _summarise_vector(column, maxsum or 7)) for name, column in columns], digits
    )
