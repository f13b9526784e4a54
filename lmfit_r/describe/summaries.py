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
from lmfit_r.core.inputs import present, value_of
from lmfit_r.describe.tables import CALL, is_frame
from lmfit_r.listings.cells import durations
from lmfit_r.listings.coefficients import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, zap_small
from lmfit_r.results.cross_tables import Counts, CrossTable, cells_of
from lmfit_r.results.pandas_types import Vector, _PrintedPandas
from lmfit_r.results.positions import NoPositions
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.values.convert import as_frame, to_python
from lmfit_r.values.vectors import Factor, Logical, Matrix, Times, Value, with_array

_SIX = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_GAPS = "NA's"


class VectorSummary(NoPositions, _PrintedPandas, pd.Series):
    """The summary of one variable: a Series of unrounded values under R's names."""

    _plain: ClassVar[Any] = pd.Series

    @property
    def _constructor(self) -> type["VectorSummary"]:
        return VectorSummary

    def _is_numeric(self) -> bool:
        return len(self) > 0 and self.dtype.kind != "b"

    def _in_unit(self) -> tuple["VectorSummary", str]:
        """A summary of durations as one of numbers, and their unit."""
        counts, unit = durations(pd.Series(self).iloc[: len(_SIX)])
        return VectorSummary([*counts, *self.tolist()[len(_SIX) :]], self.index, float), unit

    def _cells(self, style: Style, digits: int) -> list[str]:
        values = self.tolist()
        if values and isinstance(values[0], pd.Timedelta):
            counts, unit = self._in_unit()
            cells = counts._cells(style, digits)
            return [f"{cell} {unit}" for cell in cells[: len(_SIX)]] + cells[len(_SIX) :]
        if self.dtype.kind in "iu":
            width = max((len(str(count)) for count in values), default=0)
            return [str(count).rjust(width) for count in values]
        gaps = [f"{values.pop():.0f}"] if self.index[-1] == _GAPS else []
        if self.dtype.kind != "f":
            return [*_words(values), *gaps]
        # As in R, the count of NAs is among the values that decide how much is rounded away.
        zapped = iter(zap_small([x for x in self.tolist() if np.isfinite(x)], digits + 4))
        return (
            format_numbers([next(zapped) if np.isfinite(x) else x for x in values], digits) + gaps
        )

    def _listing(self, style: Style) -> Listing:
        if self.dtype.kind == "f" and not self.index.isin(_SIX).any():  # Shares of a factor.
            return Vector(self)._listing(style)
        if isinstance(self.iloc[0], pd.Timedelta):
            counts, unit = self._in_unit()
            return [Section([f"Time differences in {unit}"]), *counts._listing(style)]
        cells = self._cells(style, style.fewer(3))
        if self.dtype.kind == "f" and self.index[-1] != _GAPS:  # R then leaves NA and NaN blank.
            cells = ["" if np.isnan(x) else cell for x, cell in zip(self.tolist(), cells)]
        if isinstance(self.iloc[0], pd.Timestamp):
            cells = [f'"{cell}"' for cell in cells]
        return [Section((), Grid(list(map(str, self.index)), [""], [cells], "named"))]

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A plain frame of one row."""
        return pd.DataFrame([self.tolist()], columns=self.index)


def _words(values: list[Any]) -> list[str]:
    stamps = [x for x in values if isinstance(x, pd.Timestamp)]
    form = "%Y-%m-%d" if all(x == x.normalize() for x in stamps) else "%Y-%m-%d %H:%M:%S"
    return [
        x.strftime(form) if isinstance(x, pd.Timestamp) else "NA" if x is pd.NaT else str(x)
        for x in values
    ]


@np.errstate(all="ignore")
def _six_numbers(x: Array) -> Array:
    if not len(x):
        return np.array([NA, NA, NA, np.nan, NA, NA])
    five = quantiles(x, [0, 0.25, 0.5, 0.75, 1])
    return np.insert(five, 3, precise_mean(x))


def _of_factor(value: Factor, most: int) -> VectorSummary:
    gaps, *counts = np.bincount(value.codes + np.intp(1), minlength=len(value.levels) + 1).tolist()
    pairs, room = list(zip(value.levels, counts)), max(most - (gaps > 0), 1)
    if len(pairs) > room:
        pairs.sort(key=lambda pair: -pair[1])
        pairs[room - 1 :] = [("(Other)", sum(count for _, count in pairs[room - 1 :]))]
    pairs += [(_GAPS, gaps)] * (gaps > 0)
    return VectorSummary([n for _, n in pairs], index=[name for name, _ in pairs], dtype=int)


def _of_vector(value: Value, most: int, digits: int | None = None) -> VectorSummary:
    if isinstance(value, Factor):
        if not value.text:
            return _of_factor(value, most)
        return VectorSummary(
            {"Length": len(value.codes), "Class": "character", "Mode": "character"}
        )
    values = value if isinstance(value, np.ndarray) else value.values
    kept = present(np.asarray(values))
    gaps = {_GAPS: len(values) - len(kept)} if len(kept) < len(values) else {}
    if isinstance(value, Logical):
        true = int(kept.sum())
        counts = {name: n for name, n in (("FALSE", len(kept) - true), ("TRUE", true)) if n}
        return VectorSummary({"Mode": "logical", **counts, **gaps}, dtype=object)
    six = _six_numbers(kept)
    if isinstance(value, Times):
        six = np.floor(six) if value.dates and value.unit > 1 else six
        times = pd.Series(to_python(with_array(value, six))).tolist()
        return VectorSummary({**dict(zip(_SIX, times)), **gaps}, dtype=object)
    six = six if digits is None else signif(six, digits)
    return VectorSummary(np.array([*six, *gaps.values()]), index=[*_SIX, *gaps])


class FrameSummary(Printed):
    """The summaries of a table's columns: `s["mpg"]["Mean"]`."""

    def __init__(self, parts: list[tuple[str, VectorSummary]], digits: int | None) -> None:
        self._parts, self._digits = parts, digits

    def __getitem__(self, name: str) -> VectorSummary:
        return dict(self._parts)[name]

    def _listing(self, style: Style) -> Listing:
        if not self._parts:
            return [Section(["< table of extent 0 x 0 >"])]
        height = max(len(part) for _, part in self._parts)
        headers, columns = [], []
        for name, part in self._parts:
            cells = part._cells(style, self._digits or max(3, style.digits - 3))
            left, right = (max(map(display_width, own), default=0) for own in (part.index, cells))
            lines = [
                f"{pad_right(label, left)}:{pad_right(cell, right)}  "
                for label, cell in zip(part.index, cells)
            ]
            headers.append(" " * int(left - display_width(name) / 2) + name)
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
        self.n_cases, self.n_vars = float(counts.sum()), counts.ndim
        self.statistic = float(((counts - expected) ** 2 / expected).sum())
        self.parameter = counts.size - 1 - sum(size - 1 for size in counts.shape)
        self.p_value = float(chi2.sf(self.statistic, self.parameter))
        self.approx_ok = bool((expected >= 5).all())

    def _listing(self, style: Style) -> Listing:
        return [Section([*self._call, *self._lines(style)])]

    def _lines(self, style: Style) -> list[str]:
        lines = [
            f"Number of cases in table: {format_number(self.n_cases, style.digits)} ",
            f"Number of factors: {self.n_vars} ",
        ]
        if self.n_vars > 1:
            (rounded,) = zap_small([self.statistic], style.fewer(3))
            chisq = format_number(rounded, style.digits)
            p = format_number(self.p_value, 4) if self.p_value == self.p_value else "NA"
            lines += [
                "Test for independence of all factors:",
                f"\tChisq = {chisq}, df = {self.parameter}, p-value = {p}",
                *["\tChi-squared approximation may be incorrect"] * (not self.approx_ok),
            ]
        return lines

    def _for_export(self, style: Style) -> Listing:
        if self.n_vars < 2:
            return self._listing(style)
        cases, factors, title, _, *doubts = self._lines(style)
        digits = style.given_digits or 4
        p_value = format_p_values([self.p_value], digits)
        cells = [[format_number(self.statistic, digits)], [str(self.parameter)], p_value]
        grid = Grid([""], ["Chisq", "df", "p-value"], cells)
        return [Section([title], grid, [cases, factors, *doubts])]


def summarise(
    x: Any, maxsum: int | None = None, digits: int | None = None
) -> VectorSummary | FrameSummary | TableSummary:
    """R's `summary` of data. A factor shows at most `maxsum` counts."""
    if digits is not None:
        check_digits(digits)
    if isinstance(x, Counts | CrossTable):
        made = x.attrs.get(CALL, {})
        is_whole = made.get("size") == x.size
        return TableSummary(cells_of(x).values, made["lines"] if is_whole else ())
    if is_frame(x):
        columns = [(str(name), value_of(own, str(name))) for name, own in as_frame(x).items()]
    else:
        value = value_of(x, "object")
        if not isinstance(value, Matrix):
            return _of_vector(value, maxsum or 100, digits)
        names = value.names or [f"V{at + 1}" for at in range(value.values.shape[1])]
        columns = list(zip(names, value.values.T))
    return FrameSummary([(name, _of_vector(own, maxsum or 7)) for name, own in columns], digits)
