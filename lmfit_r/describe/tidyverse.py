"""What a ported pipeline of dplyr's verbs ends with: a tibble, or rows that count from 1."""

from typing import Any

import pandas as pd

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.values.convert import as_frame
from lmfit_r.values.matching import numbered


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
    return frame.set_axis(numbered(len(frame)))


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
    frame = renumber_rows(x)
    names = several(groups)
    for name in names:
        if name not in frame.columns:
            raise DataError(f"no column `{name}`{suggestion(str(name), map(str, frame.columns))}")
    frame.attrs = {TIBBLE: tuple(names)}
    return frame
