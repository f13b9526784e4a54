"""Frames as the tidyverse numbers and prints them, for what is ported from dplyr."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.base.numbers import NA
from lmfit_r.base.options import settings
from lmfit_r.core.inputs import labelled_like, numbers_of
from lmfit_r.listings.tibbles import TIBBLE, glimpse_lines
from lmfit_r.results.pandas_types import Vector
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import TEXT_ROW_NAMES, numbered_rows


def renumber_rows(x: Any) -> pd.DataFrame:
    """A frame whose rows count from 1 again, as after `rownames(x) <- NULL`.

    Args:
        x: A frame.

    Returns:
        A new DataFrame. Unlike those from `reset_index`, its labels are R's.

    Example:
        >>> list(renumber_rows(data("cars").tail(2)).index)
        [1, 2]
    """
    frame = as_frame(x, "x").copy()
    frame.attrs.pop(TEXT_ROW_NAMES, None)
    return frame.set_axis(numbered_rows(len(frame)))


def as_tibble(x: Any, *, groups: Any = None) -> pd.DataFrame:
    """A frame that `show` prints as the tidyverse does, with three digits and each column's type.

    Args:
        x: A frame. Its row labels are dropped.
        groups: The columns that it is said to be grouped by, which changes only how it prints.

    Returns:
        A plain DataFrame, with a mark in its `attrs`. `data_frame(x)` gives one without it.

    Example:
        >>> show(as_tibble(data("trees").head(2)))
        # A tibble: 2 × 3
          Girth Height Volume
          <dbl>  <int>  <dbl>
        1   8.3     70   10.3
        2   8.6     65   10.3
    """
    frame = pd.DataFrame(renumber_rows(x))  # One of our tables would still print as a matrix.
    names = several(groups)
    for name in names:
        if name not in frame.columns:
            raise DataError(f"no column `{name}`{suggestion(str(name), map(str, frame.columns))}")
    frame.attrs = {TIBBLE: tuple(names)}
    return frame


def glimpse(x: Any) -> None:
    """Print a frame on its side: each column's type, and as many of its values as fit.

    Args:
        x: A frame.

    Returns:
        None.

    Example:
        >>> glimpse(data("PlantGrowth").head(3))
        Rows: 3
        Columns: 2
        $ weight <dbl> 4.17, 5.58, 5.18
        $ group  <fct> ctrl, ctrl, ctrl
    """
    print("\n".join(glimpse_lines(as_frame(x, "x"), settings().width, settings().digits)))


def ntile(x: Any, n: int) -> Vector:
    """Groups of equal size by rank, as in dplyr. If they can't be equal, the first are larger.

    Args:
        x: Numbers. Ties are taken in the order in which they stand.
        n: The number of groups.

    Returns:
        Each value's group, from 1 to `n`, or NA for a missing value.

    Example:
        >>> ntile([5, 1, 3, 9, 7], 2).tolist()
        [1.0, 1.0, 1.0, 2.0, 2.0]
    """
    if n < 1:
        raise DataError("`n` must be at least 1")
    values = numbers_of(x, "x")
    count = np.count_nonzero(~np.isnan(values))
    groups = np.full(len(values), NA)
    groups[np.argsort(values, kind="stable")[:count]] = np.sort(np.arange(count) % n) + 1
    return labelled_like(x, groups)
