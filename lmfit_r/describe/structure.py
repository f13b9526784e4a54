"""R's `str`: the type and the first values of each column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.base.numbers import signif
from lmfit_r.base.text import display_width, pad_right
from lmfit_r.describe.selecting import names_of
from lmfit_r.listings.cells import format_column, kind_of
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.values.convert import label_of
from lmfit_r.values.frames import as_frame, is_frame

# R's abbreviation of each type, and how many of its values are shown.
_TYPES = {
    "integer": ("int", 10),
    "numeric": ("num", 10),
    "logical": ("logi", 6),
    "character": ("chr", 4),
}
_DIGITS = 3
_SHOWN_IF_ROUNDED = 5
# Levels are listed until they have taken more than this many characters.
_ROOM_FOR_LEVELS = 13


def _without_zeros(number: str) -> str:
    """A number without the zeros that a common format gave it. R keeps those of a mantissa."""
    if "e" in number:
        return number.removesuffix("e+00")
    return number.rstrip("0").rstrip(".") if "." in number else number


def _first_values(column: pd.Series, count: int) -> str:
    first = column.iloc[:count]
    if kind_of(column) == "numeric":
        texts = [_without_zeros(text.strip()) for text in format_column(first, _DIGITS)]
    else:
        texts = format_column(first, _DIGITS, quote=True)
    if len(column) > count:
        texts.append("...")
    return " ".join(texts)


def _fits_in_digits(column: pd.Series) -> bool:
    """Whether the first numbers lose nothing by rounding. R shows more of those."""
    first = column.iloc[:10].dropna().to_numpy(dtype=float)
    sizes = np.abs(first[first != 0])
    if ((sizes <= 1e-10) | (sizes >= 1e10)).any():
        return False
    return bool(np.allclose(signif(first, _DIGITS), first, rtol=1e-15, atol=0))


def _describe_factor(column: pd.Series) -> str:
    levels = [label_of(level) for level in column.cat.categories]
    used = np.cumsum([display_width(level) + 3 for level in levels])
    shown = min(len(levels), int(np.sum(used <= _ROOM_FOR_LEVELS)) + 1)
    names = [f'"{level}"' for level in levels[:shown]]
    if shown < len(levels):
        names.append("..")
    kind, between = ("Ord.factor", "<") if column.cat.ordered else ("Factor", ",")
    noun = "level" if len(levels) == 1 else "levels"
    codes = (column.cat.codes.astype("Int64") + 1).mask(column.isna())
    return f"{kind} w/ {len(levels)} {noun} {between.join(names)}: {_first_values(codes, 10)}"


def _describe_vector(column: pd.Series, extent: str) -> str:
    """One line for a vector. `extent` stands between its type and its values."""
    kind = kind_of(column)
    if kind == "factor":
        return _describe_factor(column)
    if kind == "time":
        return f"Date{extent.strip()}, format: {_first_values(column, 2)}"
    if kind not in _TYPES:
        raise DataError(f"`str_` can't describe values of type {column.dtype}")
    word, count = _TYPES[kind]
    if kind == "numeric" and not _fits_in_digits(column):
        count = _SHOWN_IF_ROUNDED
    return f"{word} {extent}{_first_values(column, count)}"


def _describe_parts(parts: Mapping[str, list[str]]) -> list[str]:
    """The lines for the columns of a frame or the parts of a list, each after its name."""
    width = max(map(display_width, parts), default=0)
    lines = []
    for name, (first, *rest) in parts.items():
        lines.append(f" $ {pad_right(name, width)}:{first}")
        lines += [f"  ..{line[1:]}" for line in rest]
    return lines


def _describe_frame(frame: pd.DataFrame) -> list[str]:
    if TIBBLE in frame.attrs:  # Its columns are shown as a list's are, with their lengths.
        heading = f"tibble [{len(frame):,} × {frame.shape[1]}] (S3: tbl_df/tbl/data.frame)"
        parts = {str(name): _describe(column.array) for name, column in frame.items()}
        return [heading, *_describe_parts(parts)]
    noun = "variable" if frame.shape[1] == 1 else "variables"
    heading = f"'data.frame':\t{len(frame)} obs. of  {frame.shape[1]} {noun}:"
    parts = {str(name): [f" {_describe_vector(column, ' ')}"] for name, column in frame.items()}
    return [heading.expandtabs(), *_describe_parts(parts)]


def _describe(x: Any) -> list[str]:
    if x is None:
        return [" NULL"]
    if isinstance(x, Mapping):
        parts = {str(name): _describe(part) for name, part in x.items()}
        return [f"List of {len(x)}", *_describe_parts(parts)]
    if is_frame(x):
        return _describe_frame(as_frame(x, "object"))
    if pd.api.types.is_scalar(x):
        x = [x]
    if not pd.api.types.is_list_like(x):
        raise DataError(f"`str_` takes a frame, a vector or a dict, not a {type(x).__name__}")
    extent = f"[{', '.join(f'1:{size}' for size in np.shape(x))}] " if np.size(x) > 1 else ""
    column = pd.Series(np.ravel(x, order="F") if np.ndim(x) > 1 else x)
    names = names_of(x)
    if names is None:
        return [f" {_describe_vector(column, extent)}"]
    labels = _describe_vector(pd.Series(names.astype(str)), extent)
    return [f" Named {_describe_vector(column, extent)}", f' - attr(*, "names")= {labels}']


def str_(object: Any) -> None:
    """R's `str`: print the type and the first values of each column.

    Args:
        object: A frame, a vector, or a dict of them.

    Returns:
        None.

    Example:
        >>> str_(data("PlantGrowth"))
        'data.frame':   30 obs. of  2 variables:
         $ weight: num  4.17 5.58 5.18 6.11 4.5 4.61 5.17 4.53 5.33 5.14 ...
         $ group : Factor w/ 3 levels "ctrl","trt1",..: 1 1 1 1 1 1 1 1 1 1 ...
    """
    print("\n".join(_describe(object)))
