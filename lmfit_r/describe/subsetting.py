"""`subset` and `transform`: a frame's rows and columns, by R expressions of its columns."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions, several
from lmfit_r.base.errors import DataError, suggestion
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import dict_as_series, value_of
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.results.unlabelled import keep_unlabelled_data
from lmfit_r.values.by_name import name_if_no_position
from lmfit_r.values.convert import to_python
from lmfit_r.values.dask_rows import check_in_memory
from lmfit_r.values.frames import as_frame, copy_of_frame, is_frame
from lmfit_r.values.matching import check_recycling, check_same_order, match_rows
from lmfit_r.values.operators import named_positions, positions
from lmfit_r.values.vectors import Factor, Logical, Matrix, Value, length, take


@np.errstate(all="ignore")
def _evaluate(expression: str, frame: pd.DataFrame | None, caller: Caller) -> Value:
    return evaluate(parse(expression), Scope(frame, caller))


def _as_data(x: Any) -> pd.DataFrame | None:
    """The table that a condition is read in. A Series has no columns, but has rows to match."""
    if isinstance(x, pd.Series):
        return pd.DataFrame(index=x.index)
    return x if isinstance(x, pd.DataFrame) else None


def _rows_meeting(condition: Any, x: Any, caller: Caller) -> np.ndarray:
    """The positions of the rows where a condition is true, and so not missing."""
    if isinstance(condition, str):
        value = _evaluate(condition, _as_data(x), caller)
    else:
        match_rows({"x": x, "subset": condition})
        value = value_of(condition, "subset")
    if not isinstance(value, Logical):
        raise DataError('`subset` must be a condition, such as "x > 0"')
    if length(value) not in (1, len(x)):
        raise DataError(f"`subset` has {length(value):,} values for {len(x):,} rows")
    return np.flatnonzero(np.broadcast_to(value.values == 1, len(x)))


def _refuse_numbers_from_python(scope: Scope, columns: list[str]) -> None:
    """Refuse a variable in `select` that holds Python's numbers, which may count from 0."""
    for variable in sorted(scope.memory.from_python.difference(columns)):
        if isinstance(scope.memory.inputs.get(variable), np.ndarray):
            raise DataError(
                f"`{variable}` holds numbers from Python, which may count from 0, but in a string "
                f"they would count from 1. Give names, such as `select=x.columns[{variable}]`"
            )


def _columns_selected(select: Any, frame: pd.DataFrame, caller: Caller) -> Any:
    """The positions of the columns that `select` picks."""
    names = [str(name) for name in frame.columns]
    if isinstance(select, str) and select not in names:
        # As in R, each column's name stands for its number, so `-x` and `a:c` work.
        numbers = {name: number for number, name in enumerate(names, 1)}
        expression = parse(select)
        scope = Scope(None, caller, numbers)
        chosen = evaluate(expression, scope)
        if isinstance(chosen, Factor):
            return named_positions(chosen, names)
        _refuse_numbers_from_python(scope, names)
        places = positions(chosen, len(names))
        if (places < 0).any():
            raise DataError(f"`select` asks for a column beyond the {len(names)} that there are")
        return places
    if np.ndim(select) == 1 and np.asarray(select).dtype == bool:
        if len(select) != len(names):
            raise DataError(f"`select` has {len(select)} values for {len(names)} columns")
        check_same_order({"x": frame.dtypes, "select": select})
        return np.flatnonzero(select)
    wanted = [name_if_no_position(name, names) for name in several(select)]
    refuse_positions(wanted, names, "column")
    for name in wanted:
        if name not in names:
            raise DataError(f"no column `{name}`{suggestion(name, names)}")
    return [names.index(name) for name in wanted]


def subset(x: Any, subset: Any = None, select: Any = None) -> Any:
    """The rows that meet a condition. Those for which it is missing are left out.

    Args:
        x: A frame or a vector.
        subset: An R expression of the columns and of your variables, or a boolean mask.
        select: The columns to keep: a list of names, or an R expression such as "-x" or "a:c".

    Returns:
        A new frame or vector, whose rows keep their labels.

    Example:
        >>> len(subset(data("airquality"), "Ozone < 20 | Temp > 90"))
        47
    """
    caller = Caller(_subset)
    check_in_memory(x)
    if is_frame(x):
        x = as_frame(x, "x")
    elif select is not None:
        raise DataError("`select` picks the columns of a frame, but `x` is a vector")
    elif isinstance(x, list | tuple | range):
        x = np.asarray(x)
    rows = np.arange(len(x)) if subset is None else _rows_meeting(subset, x, caller)
    if not isinstance(x, pd.DataFrame | pd.Series):
        return x[rows]
    if isinstance(x, pd.Series):
        return x.take(rows)
    if select is not None:
        x = x.take(_columns_selected(select, x, caller), axis=1)
    return keep_unlabelled_data(x.take(rows))


# Inside `subset`, its argument of the same name hides the function.
_subset = subset


def _new_column(name: str, given: Any, frame: pd.DataFrame, caller: Caller) -> Any:
    """The values of one column of `transform`, repeated to the frame's length."""
    if isinstance(given, str):
        value = _evaluate(given, frame, caller)
    else:
        given = dict_as_series(given)
        match_rows({"data": frame, name: given})
        check_recycling({"data": frame, name: given})
        value = value_of(given, name)
    if isinstance(value, Matrix):
        if value.values.shape[1] != 1:
            raise DataError(f"`{name}` has {value.values.shape[1]} columns; add one at a time")
        value = value.values[:, 0]
    count = length(value)
    if count != len(frame) and (count == 0 or len(frame) % count):
        raise DataError(f"`{name}` has {count:,} values for {len(frame):,} rows")
    is_pandas = isinstance(given, pd.Series | pd.Categorical)
    if count == len(frame) and not is_pandas:
        return to_python(value)
    rows = np.tile(np.arange(count), len(frame) // max(count, 1))
    if is_pandas:
        return pd.Series(given).array.take(rows)  # It keeps its type, and its categories theirs.
    return to_python(take(value, rows))


def transform(data: Any, /, **columns: Any) -> pd.DataFrame:
    """A copy of a frame, with columns added or replaced.

    Args:
        data: A frame.
        columns: For each column, an R expression in a string, or its values. As in R, every
            expression sees the columns as they were. None removes a column.

    Returns:
        A new DataFrame.

    Example:
        >>> list(transform(data("cars"), ratio="dist / speed").columns)
        ['speed', 'dist', 'ratio']
    """
    caller = Caller(transform)
    frame = as_frame(data)
    result = copy_of_frame(frame)
    result.attrs.pop(TIBBLE, None)  # R's `transform` always gives a plain data frame.
    for name, given in columns.items():
        if given is None:
            result = result.drop(columns=name, errors="ignore")
        else:
            result[name] = _new_column(name, given, frame, caller)
    return keep_unlabelled_data(result)
