"""R's ways of building data frames."""

from typing import Any

import pandas as pd

from lmfit_r.values.convert import frame_of


def data_frame(**columns: Any) -> pd.DataFrame:
    """R's `data.frame`: rows count from 1, and a single value fills its column."""
    return frame_of(columns)
