"""`show`: any value as R would print it."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.errors import DataError
from lmfit_r.listings.cells import array_listing, column_listing, frame_listing
from lmfit_r.listings.layout import Listing, Section, to_text
from lmfit_r.listings.tibbles import TIBBLE, tibble_listing
from lmfit_r.listings.vectors import Style, list_listing, part_heading
from lmfit_r.results.printable import Printed, current_style
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.matching import has_automatic_labels


def _row_labels(index: pd.Index) -> Any:
    """R's row names: pandas' default 0..n-1 stands for R's 1..n."""
    default = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    return range(1, len(index) + 1) if default else index


def _is_rectangular(x: list[Any] | tuple[Any, ...]) -> bool:
    """Whether a list is a vector or a matrix, and not what R would call a list."""
    if any(isinstance(item, Printed | pd.DataFrame | Mapping) for item in x):
        return False
    lengths = {len(item) if pd.api.types.is_list_like(item) else None for item in x}
    return len(lengths) <= 1


def _list_listing(items: Mapping[Any, Any], named: bool, style: Style, within: str) -> Listing:
    parts = {
        str(name): _listing(item, style, within + part_heading(str(name), named))
        for name, item in items.items()
    }
    return list_listing(parts, named, within) or [Section(["list()"])]


def _listing(x: Any, style: Style, within: str = "") -> Listing:
    """The listing of any value, by the kind of R object that it stands for.

    If the value is a part of a list, `within` is its heading there.
    """
    check_in_memory(x)
    if isinstance(x, Printed):
        return [Section(x._text(style).split("\n"))]
    if x is None:
        return [Section(["NULL"])]
    if isinstance(x, Mapping):
        # A dict whose keys count from 1 is how a list without names is told from a vector.
        has_names = list(x) != list(range(1, len(x) + 1))
        return _list_listing(x, has_names, style, within)
    if isinstance(x, list | tuple) and not _is_rectangular(x):
        return _list_listing(dict(enumerate(x, 1)), False, style, within)
    if hasattr(x, "to_pandas"):
        x = x.to_pandas()
    if isinstance(x, pd.DataFrame) and TIBBLE in x.attrs:
        return tibble_listing(x, style.width)
    if isinstance(x, pd.DataFrame):
        return frame_listing(x, _row_labels(x.index), style)
    if isinstance(x, pd.Series):
        # A frame's column has no names in R, and neither has a vector that is merely counted.
        is_column = x.name is not None and x.index.name is None
        unnamed = is_column or has_automatic_labels(x.index)
        return column_listing(x, None if unnamed else list(x.index), style)
    return _unlabelled_listing(x, style)


def _unlabelled_listing(x: Any, style: Style) -> Listing:
    """The listing of a single value, or of a vector or a matrix that has no labels."""
    if isinstance(x, np.ndarray) and x.ndim == 0:
        x = [x[()]]
    elif pd.api.types.is_scalar(x):
        x = [x]
    if not pd.api.types.is_list_like(x) or np.ndim(x) > 2:
        raise DataError("`show` takes a value, a vector, a matrix, a table or a dict; use `print`")
    if np.ndim(x) == 2:
        return array_listing(np.asarray(x), None, None, style)
    if isinstance(x, list | tuple) and x and all(isinstance(item, Real | np.bool_) for item in x):
        x = np.array(x)  # As in R's `c`, True and False count as numbers if they are among some.
    values = pd.Series(x, dtype=object) if isinstance(x, list | tuple) else pd.Series(x)
    return column_listing(values, None, style)


def printed_text(x: object, style: Style) -> str:
    """R's text for any value."""
    return x._text(style) if isinstance(x, Printed) else to_text(_listing(x, style), style)


def show(x: object, digits: int | None = None, *, n: float | None = None) -> None:
    """Print any value as R would.

    Args:
        x: A scalar, list, array, factor, Series, data frame, dict or result.
        digits: Significant digits, in place of the option's.
        n: How many rows of a tibble to show, in place of ten.

    Returns:
        None.

    Example:
        >>> show([1.5, None, 3])
        [1] 1.5  NA 3.0
    """
    if n is not None:
        if TIBBLE not in getattr(x, "attrs", ()) or not isinstance(x, pd.DataFrame) or not n >= 1:
            raise DataError("`n` is a number of a tibble's rows; otherwise write `head(x, n)`")
        style = current_style()
        print(to_text(tibble_listing(x, style.width, n), style))
        return
    given = None if digits is None else check_digits(digits)
    print(printed_text(x, replace(current_style(), given_digits=given)))
