"""A function applied to each group of rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, as_numbers, complete_rows, paired_values
from lmfit_r.describe.centre_and_spread import mean
from lmfit_r.describe.contingency_tables import check_table_size
from lmfit_r.describe.grouping import (
    apply_to_groups,
    name_vectors,
    rows_of_groups,
    unpack_groupings,
)
from lmfit_r.describe.selecting import shaped_like
from lmfit_r.describe.showing import printed_text
from lmfit_r.language.deparse import deparse, deparse_without_backticks
from lmfit_r.language.tree import Node
from lmfit_r.listings.cells import MATRICES
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.cross_tables import Cells, matrix_of, table_of
from lmfit_r.results.pandas_types import vector
from lmfit_r.results.printable import Printed
from lmfit_r.values.convert import to_python
from lmfit_r.values.frames import as_frame, frame_of_arrays, is_frame
from lmfit_r.values.matching import numbered_rows
from lmfit_r.values.pandas_shortcuts import stored_values
from lmfit_r.values.vectors import (
    Factor,
    Times,
    Value,
    as_factor,
    length,
    take,
    with_array,
)

NamedValues = list[tuple[str, Value]]


class ByLevel(Printed, dict):
    """A dict of each group's result, which prints as R's list."""

    def _listing(self, style: Style) -> Listing:
        return [Section(printed_text(dict(self), style).split("\n"))]


def _is_one_number(result: Any) -> bool:
    return np.size(result) == 1 and np.asarray(result).dtype.kind in "fiu"


def _is_partly_missing(value: Value) -> bool:
    """Whether some values are missing, but not all. The mean of none is truly NaN."""
    gaps = pd.isna(to_python(value))
    return bool(np.any(gaps) and not np.all(gaps))


def _cell_name(cell: tuple[int, ...], factors: Sequence[Factor]) -> str:
    """A cell's levels joined by dots, as R names the elements of a list by group."""
    return ".".join(factor.levels[code] for factor, code in zip(factors, cell))


def tapply(X: Any, INDEX: Any, FUN: Callable[..., Any], *more: Any, **keywords: Any) -> Any:
    """Apply a function, such as `mean`, to the values of each group.

    Args:
        X: The values.
        INDEX: A grouping vector, or several in a list, a dict or a frame.
        FUN: A function of an array. numpy's and pandas' own are called as they are.
        more: More arguments for `FUN`, after the values.
        keywords: Others by name, such as `na_rm=True`.

    Returns:
        A Series for one factor and a DataFrame for two, with NA in empty cells. If `FUN` gives
        anything but one number, its results by level.

    Example:
        >>> d = data("ToothGrowth")
        >>> tapply(d["len"], d["supp"], mean)
              OJ       VC
        20.66333 16.96333
    """
    by = name_vectors(INDEX, "")
    indices = {f"INDEX${name}": index for name, index in by.items()}
    value, *index_values = paired_values({"X": X, **indices})
    factors = [as_factor(index) for index in index_values]
    check_table_size(factors)
    groups = rows_of_groups(factors)
    if isinstance(value, Factor) and value.ordered and FUN in (min, max):
        value = np.where(value.codes < 0, NA, value.codes + 1.0)  # R's array keeps only the codes.
    results = apply_to_groups(value, groups, FUN, keywords, more)
    cells = [tuple(factor.codes[rows[0]] for factor in factors) for rows in groups]
    if not all(map(_is_one_number, results)):
        return ByLevel({_cell_name(cell, factors): result for cell, result in zip(cells, results)})
    levels = [factor.levels for factor in factors]
    numbers = np.full([len(names) for names in levels], NA)
    for cell, rows, result in zip(cells, groups, results):
        number = np.asarray(result).item()
        # numpy's functions may lose the mark that tells NA from NaN.
        is_from_gap = np.isnan(number) and _is_partly_missing(take(value, rows))
        numbers[cell] = NA if is_from_gap else number
    named = is_frame(INDEX)
    if len(factors) == 1 and not named:
        return vector(numbers, levels[0])
    labelled = Cells(numbers, list(by) if named else [""] * len(by), levels)
    return matrix_of(labelled, named) if len(factors) == 2 else table_of(labelled)


def _variables_of_formula(source: Formula, data: Any) -> tuple[NamedValues, NamedValues]:
    """The grouping variables and the responses, in the rows where all are present."""
    left = source.response
    if left is None:
        raise source.misshapen("`y ~ group`")
    if deparse_without_backticks(left) == "." and data is not None:
        # The responses are all the other columns.
        by = Formula(f"~{deparse(source.right)}", data, None, None, Caller(aggregate)).variables()
        used = set(map(deparse_without_backticks, by))
        responses = [Node("name", name) for name in as_frame(data).columns if name not in used]
    else:
        by = source.variables()
        is_cbind = left.kind == "call" and left.value == "cbind"
        responses = list(left.args) if is_cbind else [left]
    nodes = [*by, *responses]
    names = map(deparse_without_backticks, nodes)
    variables = list(zip(names, complete_rows(*source.values(nodes))))
    return variables[: len(by)], variables[len(by) :]


def _variables_of_values(x: Any, by: Any) -> tuple[NamedValues, NamedValues]:
    """The grouping variables and the responses, when they are given as vectors or frames."""
    keys = name_vectors(by, "Group.")
    responses = name_vectors(x if is_frame(x) else {"x": x}, "")
    values = paired_values({**{f"by${name}": key for name, key in keys.items()}, **responses})
    variables = list(zip([*keys, *responses], values))
    return variables[: len(keys)], variables[len(keys) :]


def _result_columns(name: str, results: list[Any]) -> list[tuple[str, Any]]:
    """A column of the groups' results, or one for each of a result's values, as in `y.mean`."""
    if all(isinstance(result, float) for result in results):
        return [(name, np.array(results, dtype=float))]
    table = pd.DataFrame([_as_row(result) for result in results])
    if table.shape[1] != 1:
        return [(f"{name}.{label}", stored_values(column)) for label, column in table.items()]
    column = table.iloc[:, 0]
    dtypes = [getattr(result, "dtype", None) for result in results]
    if all(isinstance(each, pd.CategoricalDtype) and each == dtypes[0] for each in dtypes):
        column = column.astype(results[0].dtype)  # An element of a factor keeps its levels.
    return [(name, stored_values(column))]


def aggregate(
    x: Any,
    by: Any = None,
    FUN: Callable[..., Any] | None = None,
    data: Any = None,
    subset: Any = None,
    **keywords: Any,
) -> pd.DataFrame:
    """Apply a function to each variable in each group, and give a frame.

    Args:
        x: A formula such as "cbind(y, z) ~ a + b", which drops incomplete rows; a frame; a vector.
        by: Grouping vectors in a list, a dict or a frame. After a formula, the data.
        FUN: A function of an array. If it gives several values, each gets a column.
        data: The table that holds a formula's variables.
        subset: The rows to use, with a formula.
        keywords: More arguments for `FUN`, such as `na_rm=True`.

    Returns:
        A DataFrame with a row for each group that occurs.

    Example:
        >>> aggregate("len ~ supp", data=data("ToothGrowth"), FUN=median)
          supp   len
        1   OJ  22.7
        2   VC  16.5
    """
    if isinstance(x, str):
        if data is None:
            data = by
        source = Formula(x, data, subset, None, Caller(aggregate))
        keys, responses = _variables_of_formula(source, data)
    elif by is None or data is not None or subset is not None:
        raise LmfitError("give a formula with `data` and `subset`, or values with `by`")
    else:
        keys, responses = _variables_of_values(x, by)
    if keys:
        groups = rows_of_groups([as_factor(key) for _, key in keys])
    else:  # As in `y ~ 1`, all the rows are one group.
        _, first_response = responses[0]
        groups = [np.arange(length(first_response))]
    if not groups:
        raise DataError("there are no complete rows to aggregate")
    first_rows = np.concatenate([rows[:1] for rows in groups])
    columns = [(name, to_python(take(key, first_rows))) for name, key in keys]
    matrices = []  # R holds several results for a group as a matrix, and prints them as one.
    for name, response in responses:
        results = _result_columns(name, apply_to_groups(response, groups, FUN, keywords))
        columns += results
        if len(results) > 1:
            matrices.append([heading for heading, _ in results])
    names, arrays = [name for name, _ in columns], [values for _, values in columns]
    frame = frame_of_arrays(names, arrays, numbered_rows(len(groups)))
    if matrices:
        frame.attrs[MATRICES] = matrices
    return frame


def _as_row(result: Any) -> dict[Any, Any]:
    """The values of one group's result, by their names or else numbered from 1."""
    if isinstance(result, pd.Series | Mapping):
        return dict(result.items())
    return dict(enumerate(result if np.ndim(result) else [result], 1))


def ave(x: Any, *groups: Any, FUN: Callable[..., Any] = mean) -> Any:
    """For each row, the mean of its group, or another function of the group's values.

    Args:
        x: Numbers, dates or durations.
        groups: The variables whose combinations are the groups. As in R, a row that is in no
            group keeps its value.
        FUN: A function that gives one number for a group, or one for each of its rows.

    Returns:
        Values of the type of `x`, with its labels.

    Example:
        >>> ave([1, 3, 10], ["a", "a", "b"])
        [1]  2  2 10
    """
    named = {
        f"argument {number}": group for number, group in enumerate(unpack_groupings(groups), 2)
    }
    given, *factors = paired_values({"x": x, **named})
    numbers = as_numbers(given, "x")
    if factors:
        parts = rows_of_groups(list(map(as_factor, factors)))
    else:  # All the rows are one group.
        parts = [np.arange(len(numbers))]
    result = numbers.copy()
    for rows, of_group in zip(parts, apply_to_groups(numbers, parts, FUN, {})):
        if of_group is None or np.size(of_group) not in (1, len(rows)):
            raise DataError("`FUN` must give one number for a group, or one for each of its rows")
        result[rows] = of_group
    if isinstance(given, Times):
        return shaped_like(x, to_python(with_array(given, result)))
    return shaped_like(x, result)
