"""R's `sample` and `replicate`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.progress import tracked
from lmfit_r.describe.draws import Draws
from lmfit_r.language.functions.draws import counts_up, sampled_positions
from lmfit_r.listings.vectors import column_numbers
from lmfit_r.probability.draws import check_count
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.draws import RowNumber, RowNumbers, drawn
from lmfit_r.results.pandas_types import table
from lmfit_r.values.arguments import given_value, given_values
from lmfit_r.values.convert import as_series
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import scalar


def _population(x: Any) -> Any:
    """The things to draw from, as a numpy array, or as a pandas array if numpy has no such type."""
    if isinstance(x, pd.DataFrame):
        raise DataError("R would draw the table's columns; for rows, `d.iloc[sample(len(d)) - 1]`")
    if isinstance(x, int | float) or (isinstance(x, np.ndarray) and not np.ma.isMaskedArray(x)):
        return np.asarray(x).ravel(order="F")
    column = as_series(x)
    if column is None:
        raise DataError(f"`x` must be a number or a sequence, not a {type(x).__name__}")
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    if pd.api.types.is_string_dtype(column.dtype):
        return column.to_numpy(dtype=object)
    if column.dtype.kind in "fiub" and not column.hasnans:
        return np.array(column.tolist())
    return column.array


def _row_numbers(numbers: Array) -> Draws:
    return RowNumber(numbers.item()) if len(numbers) == 1 else numbers.view(RowNumbers)


def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Draws:
    """A random sample or permutation, the same as R's.

    `sample(n)` counts from 1, as in R, so R's `d[rows, ]` is `d.iloc[rows - 1]`.

    Args:
        x: The values to draw from. One number means the numbers from 1 to it.
        size: How many to draw; by default, as many as there are.
        replace: Whether a value can be drawn again.
        prob: A weight for each value. They needn't add up to 1.

    Returns:
        An array without row labels, or a number if one number is drawn. A factor gives a
        Categorical with all its levels.

    Example:
        >>> set_seed(1)
        >>> sample(10)
        [1]  9  4  7  1  2  5  3 10  6  8
    """
    given = given_values({"size": size, "replace": replace, "prob": prob}, ("size", "prob"))
    how = given.get("size"), given["replace"], given.get("prob")
    if isinstance(x, int) and x >= 1:
        return _row_numbers(sampled_positions(x, *how) + 1)
    match_rows({"x": x, "prob": prob})
    things = _population(x)
    numeric = isinstance(things, np.ndarray) and things.dtype.kind in "fiu"
    if numeric and len(things) == 1 and counts_up(things):
        return _row_numbers(sampled_positions(things.item(), *how) + 1)
    chosen = things.take(sampled_positions(len(things), *how))
    if not isinstance(chosen, np.ndarray):
        return chosen
    return _row_numbers(chosen) if _is_one_to_n(things) else drawn(chosen)


def _is_one_to_n(things: Array) -> bool:
    """Whether these are R's `1:n`."""
    n = len(things)
    ends = things.dtype.kind == "i" and n > 1 and things[0] == 1 and things[-1] == n
    return bool(ends and (np.diff(things) == 1).all())


def _simplified(results: list[Any]) -> Any:
    """Single values as a vector, and vectors of one length as the columns of a matrix."""
    if all(isinstance(one, int | float | np.number | np.bool_) for one in results):
        return np.array(results).view(RowArray)
    vectors = (str, list, tuple, np.ndarray, pd.Series, pd.Categorical, int, float, np.generic)
    if not all(isinstance(one, vectors) for one in results):
        return results
    try:
        columns = [np.asarray(one).ravel(order="F") for one in results]
    except ValueError:  # Ragged lists.
        return results
    if len({len(column) for column in columns}) > 1 or not len(columns[0]):
        return results
    if len(columns[0]) == 1:
        return np.concatenate(columns).view(RowArray)
    if np.ndim(results[0]) > 1 and len({np.shape(one) for one in results}) == 1:
        return np.stack([np.asarray(one) for one in results], axis=-1)
    matrix = np.column_stack(columns)
    if isinstance(results[0], pd.Series) and results[0].index.inferred_type == "string":
        return table(Labelled(results[0].index, column_numbers(len(results)), matrix))
    return matrix.view(RowArray)


def _kept(result: Any) -> Any:
    """A result as it is now. The next call may fill or shuffle the same container again."""
    mutable = isinstance(result, np.ndarray | pd.Series | pd.DataFrame | list | dict)
    return result.copy() if mutable else result


def replicate(n: float, expr: Callable[[], Any], simplify: bool = True) -> Draws:
    """Call a function many times, as in a simulation, and gather what it returns.

    Args:
        n: How many times.
        expr: A function of no arguments: R's expression with `lambda:` before it.
        simplify: Whether to gather numbers into an array. If not, the result is a list.

    Returns:
        An array of single values, or a matrix with a column for each call. Named values, such as
        coefficients, give a table with a row for each name. Anything else gives a list.

    Example:
        >>> set_seed(1)
        >>> replicate(3, lambda: rnorm(10).mean())
        [1]  0.1322028  0.2488450 -0.1336732
    """
    if not callable(expr) or isinstance(expr, RowNumber | RowNumbers):
        raise DataError("`expr` must be a function, to run anew each time: put `lambda:` before it")
    count = check_count(scalar(given_value(n, "n"), "n"))
    results = [_kept(expr()) for _ in tracked("replicate", range(count))]
    return _simplified(results) if simplify and results else results
