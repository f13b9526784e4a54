"""Choosing among a vector's values, and putting them in order, with R's rules for gaps and ties."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array, run_lengths, stable_order
from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import dict_as_series, numbers_of, paired_values, value_of
from lmfit_r.language.functions import vectors
from lmfit_r.results.drawn_numbers import FoundRows, RowNumber, row_numbers
from lmfit_r.results.named_numbers import NamedPosition
from lmfit_r.results.pandas_types import CountedVector, UnlabelledVector, Vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.results.unlabelled import column_like, keep_unlabelled
from lmfit_r.values.convert import (
    flat_column,
    is_factor,
    label_of,
    to_python,
    typed_numbers,
    widen_integers,
    with_gaps_as_na,
)
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.values.long_integers import exact_of, rank_integers
from lmfit_r.values.matching import check_recycling, has_automatic_labels, is_unlabelled, match_rows
from lmfit_r.values.operators import flat_numbers, truth
from lmfit_r.values.pandas_shortcuts import new_series
from lmfit_r.values.positions import counts_from_one
from lmfit_r.values.vectors import Factor, Value, as_factor, check_level_order, text


def names_of(x: Any) -> pd.Index | None:
    """The names that R would print over a vector. A frame's column has none."""
    if isinstance(x, RowArray):
        return x._rows if x.ndim == 1 else None
    if not isinstance(x, pd.Series):
        return None
    if isinstance(x, Printed):
        return x.index if getattr(x, "_named", True) else None
    is_column = x.name is not None and (x.index.name is None or is_unlabelled(x.index))
    return None if is_column or has_automatic_labels(x.index) else x.index


def shaped_like(source: Any, values: Any) -> Any:
    """Results for each element of `source`, as a value of its shape and with its labels."""
    source = dict_as_series(source)
    if np.ndim(source) == 0:
        return values[0].item() if isinstance(values[0], np.generic) else values[0]
    if np.ndim(source) == 2:
        values = np.asarray(values).reshape(np.shape(source), order="F")
    if isinstance(source, pd.DataFrame):
        rows, columns = source.index.view(), source.columns.view()
        return source._constructor(values, rows, columns)  # type: ignore[operator]
    if isinstance(source, pd.Series):
        if names_of(source) is None:
            return column_like(source, values, source.name)
        kind: Any = UnlabelledVector if isinstance(source, UnlabelledVector) else Vector
        return new_series(kind, values, source.index.view(), source.name)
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
    holds = truth(value_of(x, "x")) == 1
    found = np.flatnonzero(holds)
    names = names_of(dict_as_series(x)) if useNames else None
    if names is None:
        return row_numbers(found + 1, holds.size, FoundRows)
    return CountedVector(found + 1, names[found])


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
    arguments = {"test": test, "yes": yes, "no": no}
    match_rows(arguments)
    check_recycling(arguments)
    chosen = vectors.TABLE["ifelse"](value_of(test, "test"), _branch(yes, "yes"), _branch(no, "no"))
    result = shaped_like(test, to_python(chosen))
    if isinstance(result, pd.Series) and not isinstance(result, Vector) and result.name is None:
        result.name = "ifelse"
    return result


def _sort_key(value: Value, function: str) -> Array:
    """Numbers that sort as R sorts the value, with NaN for a gap."""
    check_level_order(value, function)
    if isinstance(value, Factor):
        codes = as_factor(value).codes
    elif (exact := exact_of(value)) is not None:  # As floats, long integers would tie.
        codes = rank_integers(flat_numbers(value), exact)[0]
    else:
        return flat_numbers(value)
    return np.where(codes < 0, np.nan, codes)


def _refuse_columns(x: Any, function: str) -> None:
    """Refuse several columns of data, whose cells would be pooled into one long vector."""
    is_data_frame = isinstance(x, pd.DataFrame) and not isinstance(x, Printed)
    is_list_of_columns = isinstance(x, list | tuple) and len(x) and isinstance(x[0], pd.Series)
    if (is_data_frame and x.shape[1] > 1) or is_list_of_columns:
        advice = 'pick a column, as `d["x"]`'
        if function == "order":
            advice = 'give each column as an argument of its own, as `order(d["a"], d["b"])`'
        raise DataError(f"`{function}` takes a vector, not several columns; {advice}")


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
    for key in keys:
        _refuse_columns(key, "order")
    values = paired_values({f"argument {number}": key for number, key in enumerate(keys, 1)})
    sign = -1 if decreasing else 1
    # Each sort keeps the order of its ties, so the key that matters most goes last.
    positions = stable_order(sign * _sort_key(values.pop(), "order"))
    for value in reversed(values):
        positions = positions[stable_order(sign * _sort_key(value, "order")[positions])]
    return row_numbers(positions + 1, len(positions), FoundRows)


def _ranks(keys: Array, method: str) -> Array:
    """The rank of each number, as a float. NaN equals nothing, and so never ties."""
    positions = stable_order(keys)
    lengths = np.ones(len(keys), int) if method == "first" else run_lengths(keys.take(positions))
    highest = lengths.cumsum()
    lowest = highest - (lengths - 1)
    if method == "average":
        rank_of_run = (lowest + highest) / 2
    elif method == "min":
        rank_of_run = lowest
    else:
        rank_of_run = highest
    ranks = np.empty(len(keys))
    ranks[positions] = rank_of_run.repeat(lengths)
    return ranks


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
    method = choose("ties_method", ties_method, ("average", "first", "min", "max"))
    _refuse_columns(x, "rank")
    ranks = _ranks(_sort_key(value_of(x, "x"), "rank"), method)
    return shaped_like(x if np.ndim(dict_as_series(x)) == 1 else ranks, ranks)


def _first_extreme(x: Any, largest: bool) -> Any:
    """The position, from 1, of the first largest value, or else of the first smallest."""
    _refuse_columns(x, "which_max" if largest else "which_min")
    values = numbers_of(x, "x")
    present = (~np.isnan(values)).nonzero()[0]
    if not len(present):
        return RowArray.of(np.empty(0, int), None)
    known = values[present]
    place = int(present[known.argmax() if largest else known.argmin()])
    names = names_of(dict_as_series(x))
    if names is None:
        return RowNumber(place + 1)
    return NamedPosition(place + 1).called(label_of(names[place]))


def which_max(x: Any) -> Any:
    """The position of the first largest value. It counts from 1, as in R.

    Args:
        x: Numbers. Missing ones are passed over.

    Returns:
        An integer, which prints under its name if it has one.

    Example:
        >>> which_max([3, 9, None, 9])
        2
    """
    return _first_extreme(x, largest=True)


def which_min(x: Any) -> Any:
    """The position of the first smallest value. It counts from 1, as in R.

    Args:
        x: Numbers. Missing ones are passed over.

    Returns:
        An integer, which prints under its name if it has one.

    Example:
        >>> which_min([3, 9, None, 1])
        4
    """
    return _first_extreme(x, largest=False)


def _as_vector(x: Any) -> Any:
    """A Series, a Categorical or one of our arrays as it is; anything else as a flat array."""
    check_in_memory(x)
    if isinstance(x, pd.DataFrame) and not isinstance(x, Printed):
        raise DataError("`x` must be a vector; to sort a frame's rows, use `.sort_values`")
    if isinstance(x, dict):
        return Vector(x)
    if isinstance(x, pd.Series) and x.dtype == np.int32:
        return pd.Series(widen_integers(x.to_numpy()), x.index, name=x.name)
    if isinstance(x, pd.Series | pd.Categorical) or (isinstance(x, RowArray) and x.ndim == 1):
        return x
    if type(x) is np.ndarray:
        return RowArray.of(widen_integers(x.ravel(order="F")), None)
    if (numbers := typed_numbers(x)) is not None:
        return RowArray.of(widen_integers(numbers), None)
    return _unlabelled_values(flat_column(x))


def sort(x: Any, decreasing: bool = False) -> Any:
    """The values in order, without the missing ones. Text sorts as in R: "a", "B", "c".

    Args:
        x: A vector.
        decreasing: Whether the largest comes first.

    Returns:
        A vector that keeps its names. A frame's column has none, and so gives an array.

    Example:
        >>> sort([3, None, 1.5])
        [1] 1.5 3.0
    """
    x = _as_vector(x)
    keys = _sort_key(value_of(x, "x"), "sort")
    known = np.count_nonzero(~np.isnan(keys))
    places = stable_order(-keys if decreasing else keys)[:known]
    if not isinstance(x, pd.Series):
        return x[places]
    if names_of(x) is not None:
        return x.iloc[places]
    # With its row labels, pandas would put the values back in their old order at the first chance.
    if (numbers := typed_numbers(x)) is not None:
        return RowArray.of(widen_integers(numbers.take(places)), None)
    return _unlabelled_values(x.array.take(places))


def _unlabelled_values(values: Any) -> Any:
    """A Series or a pandas array as one of our arrays, or as a Categorical."""
    if is_factor(values):
        return pd.Categorical(values)
    return RowArray.of(with_gaps_as_na(widen_integers(values.to_numpy(copy=True))), None)


def unique(x: Any) -> Any:
    """The distinct values, or the distinct rows of a frame, in the order of their first use.

    Args:
        x: A vector or a frame.

    Returns:
        An array, a Categorical with all its levels, or a frame.

    Example:
        >>> unique(data("mtcars")["cyl"])
        [1] 6 4 8
    """
    if isinstance(x, pd.DataFrame):
        return x.drop_duplicates()
    if is_foreign_table(x) or (isinstance(x, dict) and any(map(np.ndim, x.values()))):
        return keep_unlabelled(as_frame(x, "x").drop_duplicates())
    if np.ndim(x) > 1:
        raise DataError("`unique` takes a vector or a frame; for a matrix, pass `pd.DataFrame(x)`")
    if isinstance(x, RowArray) and counts_from_one(x):
        return x[~pd.Series(x).duplicated().to_numpy()]  # These may still name rows in a string.
    values = _as_vector(x)
    if (numbers := typed_numbers(values)) is not None:
        distinct = widen_integers(pd.unique(numbers))
        return RowArray.of(distinct if isinstance(x, Printed) else with_gaps_as_na(distinct), None)
    column = pd.Series(values)
    # pandas tells None from NaN among objects, but both are R's one NA.
    is_gap = column.isna()
    return _unlabelled_values(column[~(column.duplicated() | (is_gap & is_gap.duplicated()))])
