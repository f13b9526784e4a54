"""`class_`: the class that R would give a value."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.results.cross_tables import Counts, CrossTable
from lmfit_r.results.htest import HTest
from lmfit_r.results.pandas_types import Table, UnlabelledTable, Vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray

_OF_FITS = {"Lm": ["lm"], "Glm": ["glm", "lm"], "Aov": ["aov", "lm"], "LmSummary": ["summary.lm"]}
_OF_VALUES = {
    "floating": "numeric",
    "mixed-integer-float": "numeric",
    "integer": "integer",
    "boolean": "logical",
    "string": "character",
}


def _classes(x: Any) -> list[str] | None:
    if x is None:
        return ["NULL"]
    if type(x).__name__ in _OF_FITS:
        return _OF_FITS[type(x).__name__]
    if isinstance(x, HTest):
        return ["htest"]
    if isinstance(x, list | dict):
        return ["list"]
    if type(x) in (Counts, CrossTable):
        return ["table"]
    if type(x) in (Table, UnlabelledTable) or (isinstance(x, np.ndarray) and x.ndim == 2):
        return ["matrix", "array"]
    if isinstance(x, Printed) and not isinstance(x, RowArray) and type(x) is not Vector:
        return None
    if isinstance(x, pd.DataFrame):
        if TIBBLE not in x.attrs:
            return ["data.frame"]
        tibble = ["tbl_df", "tbl", "data.frame"]
        return ["grouped_df", *tibble] if x.attrs[TIBBLE] else tibble
    dtype = getattr(x, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        return ["ordered", "factor"] if dtype.ordered else ["factor"]
    if callable(x):
        return ["function"]
    kind = _OF_VALUES.get(pd.api.types.infer_dtype(np.ravel(x), skipna=True))
    return None if kind is None else [kind]


def class_(x: Any) -> Any:
    """The class that R gives a value like this one. Python's own is `type(x)`.

    Args:
        x: A value, a vector, a matrix, a table, a list or a linear model.

    Returns:
        The name of the class, or an array of names if R gives several.

    Example:
        >>> class_(data("iris")["Species"])
        'factor'
    """
    classes = _classes(x)
    if classes is None:
        raise DataError(f"R's class for a `{type(x).__name__}` isn't known; use `type(x)`")
    return classes[0] if len(classes) == 1 else RowArray.of(np.array(classes, dtype=object), None)
