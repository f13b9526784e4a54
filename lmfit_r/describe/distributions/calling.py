"""From Python's values to the table of distributions, and back in the shape that was given."""

from collections.abc import Mapping
from itertools import repeat
from math import prod
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.language.functions.distributions import TABLE, value_at_point
from lmfit_r.language.functions.draws import optional_parameters
from lmfit_r.results.pandas_types import Table, Vector
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.given_values import given_values
from lmfit_r.values.long_integers import LONG
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.pandas_shortcuts import new_series

# A float for numbers, and otherwise the type that was given. A checker would hold a union to
# what both can do, and so reject `pnorm(x).sum()`.
Numbers: TypeAlias = Any


_SINGLE = (int, float, NoneType, np.integer)
_FEW_POINTS = 4


def _labelled_like(argument: Any, values: Array) -> Any:
    """Results that have an argument's shape, with its labels and its type."""
    if isinstance(argument, Vector | Table):
        result: Any = np.positive(argument.astype(float))  # R's look, as arithmetic leaves it.
        result.iloc[:] = values
        return result
    if type(argument) is pd.Series:
        return new_series(pd.Series, values, argument.index.view(), argument.name)
    if isinstance(argument, pd.Series):
        return argument._constructor(values, argument.index.view(), name=argument.name)
    if isinstance(argument, pd.DataFrame):
        return pd.DataFrame(values, argument.index.view(), argument.columns.view())
    return argument._like(values) if isinstance(argument, RowArray) else values.view(RowArray)


def _needs_no_converting(value: object) -> bool:
    """Whether this is one of Python's own flags, or a number that a double surely holds."""
    if type(value) is int:
        return abs(value) < LONG
    return type(value) in (float, bool)


def _at_each_of_few(name: str, points: Any, *others: Any) -> Array | None:
    """A function at a few typed points, as in `qt([0.025, 0.975], 9)`; None for other calls.

    It is quicker to take them one at a time, and a loop that asks again finds them remembered.
    """
    if not isinstance(points, list | tuple) or not 0 < len(points) <= _FEW_POINTS:
        return None
    if not all(isinstance(value, _SINGLE) for value in (*points, *others)):
        return None
    values = [value_at_point(name, point, *others) for point in points]
    return None if None in values else np.array(values).view(RowArray)


def call_distribution(name: str, arguments: Mapping[str, Any]) -> Numbers:
    """R's function `name`, given all its arguments in order.

    As in R, the first of the longest arguments lends its labels.
    """
    if all(map(isinstance, arguments.values(), repeat(_SINGLE))):
        value = value_at_point(name, *arguments.values())
        if value is not None:
            return value
    elif (few := _at_each_of_few(name, *arguments.values())) is not None:
        return few
    plain = {key: value for key, value in arguments.items() if _needs_no_converting(value)}
    others = {key: value for key, value in arguments.items() if key not in plain}
    converted = given_values(others, optional_parameters(name))
    values = flat_numbers(TABLE[name](**plain, **converted))
    for argument in others.values():
        shape = () if isinstance(argument, _SINGLE) else np.shape(argument)
        if shape and prod(shape) == len(values):
            return _labelled_like(argument, values.reshape(shape, order="F"))
    return values.item() if len(values) == 1 else values.view(RowArray)
