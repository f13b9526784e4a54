"""From Python's values to the table of distributions, and back in the shape that was given."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.language.functions.distributions import TABLE
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.values.given_values import given_values
from lmfit_r.values.operators import flat_numbers

# A float for numbers, and otherwise the type that was given. A checker would hold a union to
# what both can do, and so reject `pnorm(x).sum()`.
Numbers: TypeAlias = Any


def _shaped_like(model: Any, values: Array) -> Any:
    values = values.reshape(np.shape(model), order="F")
    if isinstance(model, Vector | Table):
        result: Any = np.positive(model.astype(float))  # R's look, as arithmetic leaves it.
        result.iloc[:] = values
        return result
    if isinstance(model, pd.Series):
        return model._constructor(values, model.index.view(), name=model.name)
    if isinstance(model, pd.DataFrame):
        return pd.DataFrame(values, model.index.view(), model.columns.view())
    return model._like(values) if isinstance(model, RowArray) else values.view(RowArray)


def evaluated(name: str, arguments: Mapping[str, Any]) -> Numbers:
    """R's function `name`. As in R, the first of the longest arguments lends its labels."""
    optional = ("rate", "scale") if name.endswith("gamma") else ("ncp",)
    values = flat_numbers(TABLE[name](**given_values(arguments, optional)))
    for thing in arguments.values():
        if not isinstance(thing, int | float) and np.ndim(thing) and np.size(thing) == len(values):
            return _shaped_like(thing, values)
    return values.item() if len(values) == 1 else values.view(RowArray)
