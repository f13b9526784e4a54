"""Choosing among a vector's values, and putting them in order, with R's rules for gaps and ties."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import paired_values, value_of
from lmfit_r.language.functions import vectors
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.pandas_types import Vector
from lmfit_r.results.printable import Printed
from lmfit_r.values.convert import to_python
from lmfit_r.values.matching import match_rows
from lmfit_r.values.operators import flat_numbers, truth
from lmfit_r.values.vectors import Factor, Value, as_factor, text


def names_of(x: Any) -> pd.Index | None:
    """The names that R would print over a vector. A frame's column has none."""
    if isinstance(x, RowArray):
        return x._rows if x.ndim == 1 else None
    if not isinstance(x, pd.Series):
        return None
    if isinstance(x, Printed):
        return x.index if getattr(x, "_named", True) else None
    is_column = x.name is not None and x.index.name is None
    return None if is_column or isinstance(x.index, pd.RangeIndex) else x.index


def shaped_like(source: Any, values: Any) -> Any:
    """Results for each element of `source`, as a value of its shape and with its labels."""
    if np.ndim(source) == 0:
        return values[0].item() if isinstance(values[0], np.generic) else values[0]
    if np.ndim(source) == 2:
        values = np.asarray(values).reshape(np.shape(source), order="F")
    if isinstance(source, pd.DataFrame):
        return source._constructor(values, source.index, source.columns)  # type: ignore[operator]
    if isinstance(source, pd.Series):
        kind = Vector if names_of(source) is not None else pd.Series
        return kind(values, source.index, name=source.name)
    if isinstance(source, RowArray) and isinstance(values, np.ndarray):
        return source._like(values)
    return RowArray.of(values, None) if isinstance(values, np.ndarray) else values


def which(x: Any, *, useNames: bool = True) -> Any:
    """The positions at which a condition holds. They count from 1, as in R.

    Args:
        x: Booleans. A missing one is not true.
        useNames: Whether to keep the names of a vector that has them.

    Returns:
        Integers, in a Series if they have names. To select, use `x` itself as a mask.

    Example:
        >>> which(hatvalues(lm("dist ~ speed", data("cars"))) > 0.1)
        1 2
        1 2
    """
    found = np.flatnonzero(truth(value_of(x, "x")) == 1)
    names = names_of(x) if useNames else None
    if names is None:
        return RowArray.of(found + 1, None)
    return Vector(found + 1, names[found])


def _branch(values: Any, name: str) -> Value:
    if isinstance(values, str):
        return text(values)
    return value_of(np.nan if values is None else values, name)


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    """For each element, one value where a condition holds and another where it doesn't.

    Args:
        test: Booleans. Where one is missing, so is the result. Note that `NaN > 0` is False in
            Python; `x.astype("Float64") > 0` keeps the gaps.
        yes: The values where it holds, repeated as needed.
        no: The values where it doesn't.

    Returns:
        Values in the shape of `test`, with its labels.

    Example:
        >>> ifelse([True, None, False], "high", "low")
        [1] "high" NA     "low"
    """
    match_rows({"test": test, "yes": yes, "no": no})
    chosen = vectors.TABLE["ifelse"](value_of(test, "test"), _branch(yes, "yes"), _branch(no, "no"))
    result = shaped_like(test, to_python(chosen))
    if isinstance(result, pd.Series) and not isinstance(result, Vector) and result.name is None:
        result.name = "ifelse"
    return result


def _sort_key(value: Value) -> Array:
    """Numbers that sort as R sorts the value, with NaN for a gap."""
    if isinstance(value, Factor):
        codes = as_factor(value).codes
        return np.where(codes < 0, np.nan, codes)
    return flat_numbers(value)


def order(*keys: Any, decreasing: bool = False) -> RowArray:
    """The positions that put values in order. They count from 1, as in R.

    Args:
        keys: A vector, and any more to break its ties. Ties that remain keep their order, and
            missing values come last.
        decreasing: Whether the largest comes first.

    Returns:
        An array of integers. To sort by it, write `d.iloc[order(d["x"]) - 1]`.

    Example:
        >>> order(["b", "C", "a"])
        [1] 3 1 2
    """
    if not keys:
        raise DataError("`order` needs a vector to sort by")
    values = paired_values({f"argument {at}": key for at, key in enumerate(keys, 1)})
    sign = -1 if decreasing else 1
    # numpy sorts by its last key first.
    return RowArray.of(np.lexsort([sign * _sort_key(value) for value in values[::-1]]) + 1, None)


def rank(x: Any, *, ties_method: str = "average") -> Any:
    """The rank of each value, from 1 for the least. Missing values come last, in their order.

    Args:
        x: A vector.
        ties_method: What tied values get: their "average" rank, the "min", the "max", or ranks
            in their order ("first").

    Returns:
        Numbers, with the labels of `x`.

    Example:
        >>> rank([10, 30, 10])
        [1] 1.5 3.0 1.5
    """
    method: Any = choose("ties_method", ties_method, ("average", "first", "min", "max"))
    ranks = pd.Series(_sort_key(value_of(x, "x"))).rank(method=method).to_numpy()
    absent = np.isnan(ranks)
    ranks = np.where(absent, np.count_nonzero(~absent) + absent.cumsum(), ranks)
    return shaped_like(x if np.ndim(x) == 1 else ranks, ranks)
