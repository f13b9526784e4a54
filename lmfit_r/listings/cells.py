"""Vectors, factors, matrices and data frames of any type, as R's `print` shows them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.numbers import format_numbers
from lmfit_r.base.text import display_width, escaped, pad_right
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import (
    _CUT_SHORT,
    Style,
    column_numbers,
    row_names,
    row_numbers,
    rows_shown,
)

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
_UNITS = {"days": 86_400, "hours": 3600, "mins": 60}


def kind_of(column: pd.Series) -> str:
    """R's type for a column, by its values where its dtype doesn't say."""
    return _KINDS.get(pd.api.types.infer_dtype(column.dropna()), "character")


def _times(column: pd.Series, zone: bool) -> list[str]:
    times = pd.DatetimeIndex(column)
    known = times.dropna()
    clock = "" if (known == known.normalize()).all() else " %H:%M:%S"
    return list(times.strftime("%Y-%m-%d" + clock + " %Z" * (zone and bool(times.tz))).fillna(""))


def durations(column: pd.Series) -> tuple[pd.Series, str]:
    """Durations as numbers of the largest unit, up to days, that the longest fills; that unit."""
    seconds = pd.Series(pd.TimedeltaIndex(column.astype(object)) / pd.Timedelta(seconds=1))
    longest = seconds.abs().max()
    unit = next((name for name, size in _UNITS.items() if longest >= size), "secs")
    unit = unit if longest > 0 else "days"
    return seconds / _UNITS.get(unit, 1), unit


def cells(column: pd.Series, digits: int, quote: bool = False, na: bool = True) -> list[str]:
    """A column's values as text. With `na`, a NaN is missing data, as it is in pandas."""
    kind, missing = kind_of(column), column.isna().tolist()
    if kind == "numeric":
        if not na:
            return format_numbers(np.asarray(column, dtype=float).tolist(), digits)
        known = iter(format_numbers([float(value) for value in column.dropna()], digits))
        texts = ["" if gap else next(known) for gap in missing]
    elif kind == "logical":
        texts = ["TRUE" if not gap and value else "FALSE" for value, gap in zip(column, missing)]
    elif kind == "time":
        texts = _times(column, zone=quote)
    elif kind == "difftime":
        counts, unit = durations(column)
        return [f"{text} {unit}" for text in cells(counts, digits)]
    else:
        texts = [
            "" if gap else escaped(row_names([value])[0])
            for value, gap in zip(column.astype(object), missing)
        ]
    is_text = kind in ("character", "factor", "time")
    if quote and is_text:
        texts = ['"' + text.replace('"', '\\"') + '"' for text in texts]
    word = "<NA>" if is_text and not quote else "NA"
    return [word if gap else text for text, gap in zip(texts, missing)]


def _levels_line(dtype: Any, width: int) -> str:
    levels = [escaped(level) for level in row_names(dtype.categories)]
    between, count = " < " if dtype.ordered else " ", len(levels)
    room = width - 15
    used = np.cumsum([display_width(level) + len(between) for level in levels])
    if count <= 1 or used[-1] <= room:
        return "Levels: " + between.join(levels)
    most = max(1, int(np.argmax(used > room)))
    shown = [*levels[: max(1, most - 1)], "...", *levels[-1:] * (most > 1)]
    return f"{count} Levels: " + between.join(shown)


def column_listing(column: pd.Series, names: Sequence[Any] | None, style: Style) -> Listing:
    """A vector or a factor, under its names if it has any."""
    kind, count = kind_of(column), len(column)
    foot = [_levels_line(column.dtype, style.width)] if kind == "factor" else []
    if not count:
        return [Section([f"{'' if names is None or foot else 'named '}{kind}(0)"], None, foot)]
    if kind == "difftime":
        counts, unit = durations(column)
        if count == 1:
            return [Section([f"Time difference of {cells(column, style.fewer(0))[0]}"])]
        return [Section([f"Time differences in {unit}"]), *column_listing(counts, names, style)]
    shown = count if count <= style.max_print + 1 else style.max_print
    if shown < count:
        foot.insert(0, _CUT_SHORT.format(f"{count - shown} entries"))
    part = column.iloc[:shown]
    texts = cells(part, style.fewer(0), kind != "factor")
    if names is not None:
        return [Section((), Grid(row_names(names[:shown]), [""], [texts], "named"), foot)]
    width = max(map(display_width, texts))
    left = kind in ("character", "factor", "time")
    texts = [pad_right(text, width) if left else text.rjust(width) for text in texts]
    return [Section((), Grid([""] * shown, [""], [texts], "unnamed"), foot)]


def array_listing(
    values: Any,
    rows: Sequence[Any] | None,
    headers: Sequence[Any] | None,
    style: Style,
    na: bool = True,
) -> Listing:
    """A matrix of one type. Rows and columns without names are numbered as R numbers them."""
    height, width = values.shape
    if not height and not width:
        return [Section(["<0 x 0 matrix>"])]
    shown, foot = rows_shown(height, width, style)
    labels = row_numbers(height, shown) if rows is None else row_names(rows[:shown])
    titles = column_numbers(width) if headers is None else row_names(headers)
    texts = [cells(pd.Series(column), style.fewer(0), True, na) for column in values[:shown].T]
    left = kind_of(pd.Series(values[:shown].ravel())) == "character"
    return [Section((), Grid(labels, titles, texts, left=left), foot)]


def frame_listing(frame: pd.DataFrame, rows: Sequence[Any], style: Style) -> Listing:
    """A data frame."""
    height, width = frame.shape
    if not width:
        return [Section([f"data frame with 0 columns and {height} row{'s' * (height != 1)}"])]
    headers = row_names(list(frame.columns))
    if not height:
        size = max(map(display_width, headers))
        names = Grid(headers, [""], [[pad_right(name, size) for name in headers]])
        return [Section((), replace(names, shape="unnamed"), ["<0 rows> (or 0-length row.names)"])]
    shown, foot = rows_shown(height, width, style)
    texts = [cells(column, style.fewer(0)) for _, column in frame.iloc[:shown].items()]
    for names in frame.attrs.get(MATRICES, ()):
        places = np.flatnonzero(
            frame.columns.isin(names) & [own.kind in "fiu" for own in frame.dtypes]
        )
        stacked = pd.Series(frame.iloc[:shown, places].to_numpy().ravel("F"))
        together = cells(stacked, style.fewer(0))
        for number, place in enumerate(places):
            texts[place] = together[number * shown : (number + 1) * shown]
    return [Section((), Grid(row_names(rows[:shown]), headers, texts), foot)]
