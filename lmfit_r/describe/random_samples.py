"""R's `sample` and `replicate`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.progress import with_progress_bar
from lmfit_r.describe.random_numbers import Draws
from lmfit_r.language.functions.draws import counts_up, sampled_positions
from lmfit_r.listings.vectors import column_numbers
from lmfit_r.probability.draws import check_count
from lmfit_r.results.cross_tables import Counts
from lmfit_r.results.drawn_numbers import as_draws, sampled_rows
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printed_arrays import CountedNumbers, RowArray, SampledRows
from lmfit_r.values.by_name import in_order, spell_labels
from lmfit_r.values.convert import as_series, unmasked, widen_integers
from lmfit_r.values.given_values import given_value
from lmfit_r.values.long_integers import LONG
from lmfit_r.values.matching import just_counts, labels_of, match_rows
from lmfit_r.values.pandas_shortcuts import copy_of_series, stored_values
from lmfit_r.values.positions import counts_from_one
from lmfit_r.values.vectors import scalar

Weights: TypeAlias = ArrayLike | Mapping[Any, float]

# A loop asks about these every time round, and `isinstance` is quickest with a tuple.
_NUMBERS = (np.ndarray, int, float)
_SINGLE_VALUE = (float, int, np.number, np.bool_)
_COPIED_WHOLE = (np.ndarray, pd.DataFrame, pd.Categorical)
_FEW_THINGS = 200  # pandas reads a longer list sooner than a loop does.


def _short_plain_list(x: Sequence[Any]) -> Array | None:
    """A few strings or ordinary numbers, such as a die's faces, which need no help from pandas."""
    if not 0 < len(x) <= _FEW_THINGS:
        return None
    kinds = set(map(type, x))
    if kinds == {str}:
        return np.array(x, dtype=object)
    if kinds <= {int, float} and all(abs(number) < LONG for number in x):
        return np.array(x, dtype=float if float in kinds else np.int64)
    return None


def _population(x: Any) -> Any:
    """The things to draw from, as a numpy array, or as a pandas array if numpy has no such type."""
    if isinstance(x, pd.DataFrame):
        raise DataError("R would draw the table's columns; for rows, `d.iloc[sample(len(d)) - 1]`")
    if isinstance(x, _NUMBERS) and not isinstance(x, np.ma.MaskedArray):
        return np.asarray(x).ravel(order="F")
    if isinstance(x, list | tuple | range) and (values := _short_plain_list(x)) is not None:
        return values
    column = as_series(x)
    if column is None:
        raise DataError(f"`x` must be a number or a sequence, not a {type(x).__name__}")
    if isinstance(column.dtype, np.dtype):
        return widen_integers(column.to_numpy())
    if pd.api.types.is_string_dtype(column.dtype):
        return column.to_numpy(dtype=object)
    if column.dtype.kind in "fiub" and not column.hasnans:
        return np.array(column.tolist())
    return column.array


def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: Weights | None = None
) -> Draws:
    """A random sample or permutation, the same as R's.

    `sample(n)` counts from 1, as in R, so R's `d[rows, ]` is `d.iloc[rows - 1]`.

    Args:
        x: The values to draw from. One number means the numbers from 1 to it.
        size: How many to draw; by default, as many as there are.
        replace: Whether a value can be drawn again.
        prob: A weight for each value. They needn't add up to 1. A dict, or a Series that is
            labelled by the values, is matched with them by name.

    Returns:
        An array without row labels, or a number if one number is drawn. A factor gives a
        Categorical with all its levels.

    Example:
        >>> set_seed(1)
        >>> sample(10)
        [1]  9  4  7  1  2  5  3 10  6  8
    """
    if prob is not None and isinstance(prob, pd.Series | Mapping):
        prob = _weights_in_order(x, prob)
    count = size if size is None or isinstance(size, int) else given_value(size, "size")
    weights = None if prob is None else given_value(prob, "prob")

    def positions(population: float) -> Array:
        return sampled_positions(population, count, replace, weights)

    if isinstance(x, int) and x >= 1:
        return sampled_rows(positions(x) + 1, x)
    things = _population(x)
    if _is_a_count(things):
        return sampled_rows(positions(things.item()) + 1, things.item())
    chosen = things.take(positions(len(things)))
    if not isinstance(chosen, np.ndarray):
        return chosen
    if _is_one_to_n(things):
        return sampled_rows(chosen, len(things))
    if len(chosen) > 1 and counts_from_one(x):
        return chosen.view(CountedNumbers)
    return as_draws(chosen)


def _is_a_count(things: Any) -> bool:
    """Whether this is one number n, which R reads as the numbers from 1 to n."""
    numeric = isinstance(things, np.ndarray) and things.dtype.kind in "fiu"
    return numeric and counts_up(things)


def _is_tally(numbers: pd.Series) -> bool:
    """Whether a Series is from `table` or from pandas' `value_counts`."""
    return isinstance(numbers, Counts) or numbers.name in ("count", "proportion")


def is_by_level(numbers: pd.Series) -> bool:
    """Whether a Series is surely labelled by a variable's values, as counts and groups are."""
    return _is_tally(numbers) or bool(numbers.index.name)


def _are_columns_of_one_table(x: Any, prob: pd.Series) -> bool:
    if not isinstance(x, pd.Series):
        return False
    return x.index.equals(prob.index) and x.index.name == prob.index.name


def _weights_in_order(x: Any, prob: pd.Series | Mapping[Any, float]) -> Any:
    """Labelled weights in the order of `x`, whether the labels are its values or its rows'."""
    things = _population(x)
    values = range(1, int(things.item()) + 1) if _is_a_count(things) else things
    if isinstance(prob, Mapping):
        return in_order(prob, values, "prob")
    labels = labels_of(prob)
    if labels is None or _are_columns_of_one_table(x, prob):
        return prob
    # Labels that are the rows of `x` in another order may as well be a shuffle of its table.
    shuffled = isinstance(x, pd.Series) and labels.isin(x.index).all()
    may_be_names = is_by_level(prob) or not (just_counts(labels) or shuffled)
    if may_be_names and not set(spell_labels(labels)).isdisjoint(spell_labels(values)):
        return in_order(prob.set_axis(spell_labels(labels)), values, "prob")
    match_rows({"x": x, "prob": prob})
    return prob


def _is_one_to_n(things: Array) -> bool:
    """Whether these are R's `1:n`."""
    n = len(things)
    ends = things.dtype.kind == "i" and n > 1 and things[0] == 1 and things[-1] == n
    return bool(ends and not np.count_nonzero(things != np.arange(1, n + 1)))


def _are_named_vectors(results: list[Any]) -> bool:
    """Whether all are Series of one length, whose numbers are labelled by levels or coefficients.

    Plain numbers as labels are those of a table's rows, as after a shuffle, and name nothing.
    """
    first = results[0]
    if not all(isinstance(result, pd.Series) for result in results):
        return False
    if not all(result.index.is_(first.index) or len(result) == len(first) for result in results):
        return False
    if len(first) < 2 or first.dtype.kind not in "fiub" or first.index.nlevels > 1:
        return False
    if first.index.inferred_type not in ("string", "categorical") and not is_by_level(first):
        return False
    return first.index.is_unique or all(result.index.equals(first.index) for result in results)


def _table_by_name(results: list[pd.Series]) -> Table:
    """A column for each result, under the names that they share. R would go by position."""
    names = results[0].index
    columns = []
    for result in results:
        if result.index.equals(names):
            columns.append(np.asarray(stored_values(result)))
        elif _is_tally(result) and names.isin(result.index).all():
            columns.append(np.asarray(result.reindex(names)))
        else:
            raise DataError(
                f"the results have different labels ({listed(names)} against "
                f"{listed(result.index)}). To pair them by position, as R does, return `x.values`; "
                "to pair them by name, return `x.sort_index()`, or a `table` of a factor"
            )
    return table(Labelled(spell_labels(names), column_numbers(len(results)), np.array(columns).T))


def _simplify(results: list[Any]) -> Any:
    """Single values as a vector, and vectors of one length as the columns of a matrix."""
    if all(issubclass(kind, _SINGLE_VALUE) for kind in set(map(type, results))):
        return RowArray.of(np.array(results), None)
    if _are_named_vectors(results):
        return _table_by_name(results)
    vectors = (str, list, tuple, np.ndarray, pd.Series, pd.Categorical, int, float, np.generic)
    if not all(isinstance(result, vectors) for result in results):
        return results
    results = list(map(unmasked, results))
    try:
        columns = [np.asarray(result).ravel(order="F") for result in results]
    except ValueError:  # Ragged lists.
        return results
    if len({len(column) for column in columns}) > 1 or not len(columns[0]):
        return results
    if len(columns[0]) == 1:
        return RowArray.of(np.concatenate(columns), None)
    if np.ndim(results[0]) > 1 and len({np.shape(result) for result in results}) == 1:
        return np.stack([np.asarray(result) for result in results], axis=-1)
    matrix = np.column_stack(columns)
    return RowArray.of(matrix, None)


def _snapshot(result: Any) -> Any:
    """A result as it is now. The next call may fill or shuffle the same container again."""
    if isinstance(result, _SINGLE_VALUE):
        return result
    if isinstance(result, pd.Series):
        return copy_of_series(result)
    if isinstance(result, _COPIED_WHOLE):
        return result.copy()
    if isinstance(result, list):
        return list(map(_snapshot, result))
    if type(result) is tuple:
        return tuple(map(_snapshot, result))
    if isinstance(result, tuple) and hasattr(result, "_make"):  # It is a named tuple.
        return result._make(map(_snapshot, result))
    if isinstance(result, dict):
        copied = result.copy()
        for name, part in result.items():
            copied[name] = _snapshot(part)
        return copied
    return result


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
    if not callable(expr) or isinstance(expr, SampledRows):
        raise DataError("`expr` must be a function, to run anew each time: put `lambda:` before it")
    count = check_count(scalar(given_value(n, "n"), "n"))
    results = [_snapshot(expr()) for _ in with_progress_bar("replicate", range(count))]
    return _simplify(results) if simplify and results else results
