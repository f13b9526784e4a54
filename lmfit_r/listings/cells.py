"""Vectors, factors, matrices and data frames of any type, as R's `print` shows them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_numbers
from lmfit_r.base.text import display_width, escaped, pad_left, pad_right
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import (
    Style,
    column_numbers,
    entries_shown,
    row_names,
    row_numbers,
    rows_shown,
)
from lmfit_r.values.pandas_shortcuts import stored_values

_KINDS = {
    "boolean": "logical",
    "integer": "integer",
    "floating": "numeric",
    "mixed-integer-float": "numeric",
    "decimal": "numeric",
    "categorical": "factor",
    "date": "time",
    "datetime": "time",
    "datetime64": "time",
    "timedelta": "difftime",
    "timedelta64": "difftime",
    "empty": "logical",
}
# The key in a frame's `attrs` of the runs of columns that are one matrix in R, with one format.
MATRICES = "matrices"
_SECONDS_IN = {"days": 86_400, "hours": 3600, "mins": 60, "secs": 1}
# The kinds that R quotes, and sets flush left in a vector.
_TEXT_KINDS = ("character", "factor", "time")


def _without_gaps(column: pd.Series) -> tuple[pd.Series, Array]:
    """The known values, and which are missing. pandas' `dropna` is slow even if none is."""
    missing = np.asarray(pd.isna(stored_values(column)))
    return column[~missing] if missing.any() else column, missing


def kind_of(column: pd.Series) -> str:
    """R's type for a column, by its values where its dtype doesn't say."""
    return _KINDS.get(pd.api.types.infer_dtype(_without_gaps(column)[0]), "character")


def _format_times(column: pd.Series, with_zone: bool) -> list[str]:
    """Dates, with the time of day unless all are at midnight. A missing one is blank."""
    times = pd.DatetimeIndex(column)
    known = times.dropna()
    pattern = "%Y-%m-%d"
    if (known != known.normalize()).any():
        pattern += " %H:%M:%S"
    if with_zone and times.tz is not None:
        pattern += " %Z"
    return list(times.strftime(pattern).fillna(""))


def durations(column: pd.Series) -> tuple[pd.Series, str]:
    """Durations as numbers, and their unit: the largest, up to days, that the longest fills."""
    seconds = pd.Series(pd.TimedeltaIndex(column.astype(object)) / pd.Timedelta(seconds=1))
    longest = seconds.abs().max()
    unit = "days"
    if longest > 0:
        unit = next((name for name, size in _SECONDS_IN.items() if longest >= size), "secs")
    return seconds / _SECONDS_IN[unit], unit


def _format_known(values: pd.Series, kind: str, digits: int, quote: bool) -> list[str]:
    """Values of one kind as text. None of them is missing."""
    if kind == "numeric":
        return format_numbers([float(value) for value in values], digits)
    if kind == "logical":
        return ["TRUE" if value else "FALSE" for value in values]
    if kind == "time":
        texts = _format_times(values, with_zone=quote)
    else:
        texts = [escaped(text) for text in row_names(values.tolist())]
    if quote and kind in _TEXT_KINDS:
        return ['"' + text.replace('"', '\\"') + '"' for text in texts]
    return texts


def format_column(
    column: pd.Series, digits: int, quote: bool = False, nan_is_na: bool = True
) -> list[str]:
    """A column's values as R prints them. In data from pandas, a NaN stands for NA."""
    kind = kind_of(column)
    if kind == "numeric" and not nan_is_na:
        return format_numbers(np.asarray(column, dtype=float).tolist(), digits)
    if kind == "difftime":
        numbers, unit = durations(column)
        return [f"{text} {unit}" for text in format_column(numbers, digits)]
    known_values, gaps = _without_gaps(column)
    known = iter(_format_known(known_values, kind, digits, quote))
    # Without quotes, only the brackets tell a missing value from the text "NA".
    na_text = "<NA>" if kind in _TEXT_KINDS and not quote else "NA"
    return [na_text if missing else next(known) for missing in gaps.tolist()]


def _levels_line(dtype: Any, width: int) -> str:
    """The line under a factor. If the levels don't fit, R leaves out those before the last."""
    levels = [escaped(level) for level in row_names(dtype.categories)]
    separator = " < " if dtype.ordered else " "
    room = width - 15
    ends = np.cumsum([display_width(level) + len(separator) for level in levels])
    if len(levels) <= 1 or ends[-1] <= room:
        return "Levels: " + separator.join(levels)
    fitting = int(np.argmax(ends > room))
    shown = [*levels[: fitting - 1], "...", levels[-1]] if fitting > 1 else [levels[0], "..."]
    return f"{len(levels)} Levels: " + separator.join(shown)


def _durations_listing(column: pd.Series, names: Sequence[Any] | None, style: Style) -> Listing:
    if len(column) == 1:
        return [Section([f"Time difference of {format_column(column, style.fewer(0))[0]}"])]
    numbers, unit = durations(column)
    return [Section([f"Time differences in {unit}"]), *column_listing(numbers, names, style)]


def column_listing(column: pd.Series, names: Sequence[Any] | None, style: Style) -> Listing:
    """A vector or a factor, under its names if it has any."""
    kind = kind_of(column)
    foot = [_levels_line(column.dtype, style.width)] if kind == "factor" else []
    if not len(column):
        prefix = "named " if names is not None and kind != "factor" else ""
        return [Section([f"{prefix}{kind}(0)"], None, foot)]
    if kind == "difftime":
        return _durations_listing(column, names, style)
    shown, cut_short = entries_shown(len(column), style)
    foot = cut_short + foot
    texts = format_column(column.iloc[:shown], style.fewer(0), quote=kind != "factor")
    if names is not None:
        return [Section((), Grid(row_names(names[:shown]), [""], [texts], "named"), foot)]
    width = max(map(display_width, texts))
    pad = pad_right if kind in _TEXT_KINDS else pad_left
    texts = [pad(text, width) for text in texts]
    return [Section((), Grid([""] * shown, [""], [texts], "unnamed"), foot)]


def array_listing(
    values: Array,
    rows: Sequence[Any] | None,
    headers: Sequence[Any] | None,
    style: Style,
    na: bool = True,
) -> Listing:
    """A matrix of one type. With `na`, a NaN is shown as NA.

    Rows and columns without names are numbered as R numbers them.
    """
    height, width = values.shape
    if not height and not width:
        return [Section(["<0 x 0 matrix>"])]
    shown, foot = rows_shown(height, width, style)
    labels = row_numbers(height, shown) if rows is None else row_names(rows[:shown])
    titles = column_numbers(width) if headers is None else row_names(headers)
    texts = [
        format_column(pd.Series(column), style.fewer(0), quote=True, nan_is_na=na)
        for column in values[:shown].T
    ]
    left = kind_of(pd.Series(values[:shown].ravel())) == "character"
    return [Section((), Grid(labels, titles, texts, left=left), foot)]


def _format_frame(frame: pd.DataFrame, digits: int) -> list[list[str]]:
    """The cells by column. Columns that are one matrix in R share their digits."""
    texts = [format_column(column, digits) for _, column in frame.items()]
    height = len(frame)
    for names in frame.attrs.get(MATRICES, ()):
        is_numeric = [dtype.kind in "fiu" for dtype in frame.dtypes]
        places = np.flatnonzero(frame.columns.isin(names) & is_numeric)
        stacked = format_column(pd.Series(frame.iloc[:, places].to_numpy().ravel("F")), digits)
        for number, place in enumerate(places):
            texts[place] = stacked[number * height : (number + 1) * height]
    return texts


def frame_listing(frame: pd.DataFrame, rows: Sequence[Any], style: Style) -> Listing:
    """A data frame."""
    height, width = frame.shape
    if not width:
        noun = "row" if height == 1 else "rows"
        return [Section([f"data frame with 0 columns and {height} {noun}"])]
    headers = row_names(list(frame.columns))
    if not height:  # R then prints the names as a vector.
        widest = max(map(display_width, headers))
        names = Grid(headers, [""], [[pad_right(name, widest) for name in headers]], "unnamed")
        return [Section((), names, ["<0 rows> (or 0-length row.names)"])]
    shown, foot = rows_shown(height, width, style)
    texts = _format_frame(frame.iloc[:shown], style.fewer(0))
    return [Section((), Grid(row_names(rows[:shown]), headers, texts), foot)]
