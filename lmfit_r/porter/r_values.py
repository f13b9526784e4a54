"""What a Python value stands for in R, and the facts about it that rules choose by.

NULL is None. A vector is a single value, a 1-D array or a Series, and a factor is categorical.
A matrix is a 2-D array or one of our tables, and a data frame is a plain DataFrame. A list is a
list, or a dict if it has names. Logical values with gaps have pandas' type "boolean".
"""

import re
from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.describe.selecting import names_of
from lmfit_r.listings.tibbles import TIBBLE
from lmfit_r.listings.vectors import is_matrix_number
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.cross_tables import CrossTable
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed
from lmfit_r.values.convert import is_factor
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.verbs.marginal.tables import MeansTable
from lmfit_r.verbs.selection.step import StepHistory

# Our other tables are matrices in R.
_FRAMES_IN_R = (AnovaTable, MeansTable, StepHistory)
_NAMED = "_has_names_in_r"
_MODES = {"b": "logical", "i": "integer", "u": "integer", "f": "double", "U": "character"}
_INFERRED_MODES = {"string": "character", "boolean": "logical", "empty": "character"}
QUANTITIES = ("integer", "double")
NUMBERS = ("logical", *QUANTITIES)  # From the narrowest to the widest.


def is_single(value: Any) -> bool:
    """Whether it is one number, string or logical value, and not a container of one."""
    return isinstance(value, Number | str | np.generic) or value is pd.NA


def is_vector(value: Any) -> bool:
    """Whether it is a one-dimensional container of values."""
    if isinstance(value, pd.Series) and value.index.nlevels > 1:
        return False  # It is a table of three ways or more, in another order than R's.
    containers = np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    return isinstance(value, containers) and value.ndim == 1


def is_series(value: Any) -> bool:
    """Whether it is a vector that pandas would match by its labels."""
    return isinstance(value, pd.Series)


def is_matrix(value: Any) -> bool:
    """Whether R would hold it as a matrix or a two-way table."""
    if isinstance(value, Table | CrossTable):
        return not isinstance(value, _FRAMES_IN_R)
    return isinstance(value, np.ndarray) and value.ndim == 2


def is_frame(value: Any) -> bool:
    """Whether R would hold it as a data frame."""
    return isinstance(value, pd.DataFrame) and not is_matrix(value)


def is_tibble(value: Any) -> bool:
    """Whether it is one of the tidyverse's data frames, which print otherwise and never drop."""
    return is_frame(value) and TIBBLE in value.attrs


def is_list(value: Any) -> bool:
    """Whether R would hold it as a plain list."""
    return isinstance(value, list | dict)


def elements_of(r_list: list[Any] | dict[Any, Any]) -> Iterable[Any]:
    """The elements of a list, whether or not it has names."""
    return r_list.values() if isinstance(r_list, dict) else r_list


def is_atomic(value: Any) -> bool:
    """Whether it is a single value, a vector or a matrix."""
    return is_single(value) or is_vector(value) or is_matrix(value)


def is_mutable(value: Any) -> bool:
    """Whether Python can change it in place, which R never does."""
    return is_vector(value) or is_list(value) or isinstance(value, np.ndarray | pd.DataFrame)


def is_nullable(value: Any) -> bool:
    """Whether its gaps are pandas' `NA`, which numpy can't work with."""
    return value is pd.NA or getattr(getattr(value, "dtype", None), "na_value", None) is pd.NA


def mode(value: Any) -> str:
    """One of "logical", "integer", "double", "character", "factor", or else "other"."""
    if is_factor(value):
        return "factor"
    if isinstance(value, str):
        return "character"
    if value is pd.NA or isinstance(value, bool):
        return "logical"
    if isinstance(value, int):
        return "integer"
    if isinstance(value, pd.DataFrame) or is_single(value):
        value = np.asarray(value)
    if not hasattr(value, "dtype"):
        return "other"
    if value.dtype.kind == "O":
        inferred = pd.api.types.infer_dtype(np.asarray(value).ravel(), skipna=True)
        return _INFERRED_MODES.get(inferred, "other")
    return _MODES.get(value.dtype.kind, "other")


def is_logical_matrix(value: Any) -> bool:
    """Whether it is a matrix of logical values, which most of our functions take as numbers."""
    return is_matrix(value) and mode(value) == "logical"


def length(value: Any) -> int:
    """R's `length`, for anything but a fit or another result."""
    if value is None:
        return 0
    if is_single(value):
        return 1
    if is_frame(value):
        return value.shape[1]
    return len(value) if is_list(value) else int(np.size(value))


def has_gaps(value: Any) -> bool:
    """Whether any value is missing."""
    if value is None or not (is_atomic(value) or is_frame(value)):
        return False
    return bool(np.asarray(pd.isna(value)).any())


def is_blank(value: Any) -> bool:
    """Whether it is all NA, as from `rep(NA, n)`. We hold that as numbers, and R as logical."""
    if mode(value) != "double" or not np.size(value):
        return False
    return bool(np.isnan(np.asarray(value)).all())


def are_logical_but_for_blanks(values: Iterable[Any]) -> bool:
    """Whether logical values are joined by NA alone, which would turn them into numbers."""
    modes = {"blank" if is_blank(value) else mode(value) for value in values}
    return modes == {"logical", "blank"}


def are_names(labels: pd.Index | None) -> bool:
    """Whether the labels along a matrix are names in R, and not just a count of its rows."""
    if labels is None or is_unlabelled(labels) or not len(labels):
        return False
    if labels.dtype.kind == "i":
        return 0 not in labels
    return not is_matrix_number(labels[0])


def looks_named(value: Any) -> bool:
    """Whether `show` and our other functions take a vector to have names."""
    return names_of(value) is not None


def has_names(value: Any) -> bool:
    """Whether the vector has names in R."""
    if not isinstance(value, pd.Series):
        return looks_named(value)
    if _NAMED in vars(value):
        return vars(value)[_NAMED]
    if type(value).__name__ == "Interval":  # Its ends are labelled here, but not in R.
        return False
    labels = names_of(value)
    if labels is None:
        return False
    if len(labels) and isinstance(labels[0], str):
        return are_names(labels)
    return True


def note_names(value: Any, named: bool | None) -> None:
    """Note on a Series whether R's vector has names. The note is there only while porting."""
    if named is not None and isinstance(value, pd.Series):
        vars(value)[_NAMED] = named


def counts_from_one(labels: pd.Index) -> bool:
    """Whether the labels are R's automatic ones."""
    return labels.dtype.kind == "i" and labels.equals(pd.RangeIndex(1, len(labels) + 1))


def copied(value: Any) -> Any:
    """A copy that no change in place can reach."""
    if isinstance(value, list):
        return [copied(part) for part in value]
    if isinstance(value, dict):
        return {name: copied(part) for name, part in value.items()}
    if not is_mutable(value):
        return value
    copy = value.copy()
    if isinstance(value, pd.Series):
        note_names(copy, has_names(value))
    return copy


def describe(value: Any) -> str:
    """A few words for the kind of a value, for the reason why a statement is left."""
    if value is None:
        return "NULL"
    if is_factor(value):
        return "a factor"
    if is_frame(value):
        return "a data frame"
    if is_list(value):
        return "a list"
    if is_matrix(value):
        return "a matrix"
    if is_atomic(value) and mode(value) != "other":
        return f"{mode(value)} values"
    return "a function" if callable(value) else f"a `{type(value).__name__}`"


def without_echo(result: object) -> list[str]:
    """The words of a listing, apart from those that repeat its call."""
    return re.sub(r"(?ms)^ *(Call:.*?\n\n|data: [^\n]*)", "", str(result)).split()


def has_integer_beyond(value: Any, bits: int) -> bool:
    """Whether any whole number needs more bits. R's integers have 31, and its doubles 53."""
    if not is_atomic(value) or mode(value) != "integer" or has_gaps(value):
        return False
    return bool(np.any(np.abs(np.asarray(value, dtype=float)) >= 2.0**bits))


def python_types(value: Any) -> Any:
    """What the Python that uses a value depends on, though R would see no difference in it."""
    if is_list(value):
        return [python_types(part) for part in elements_of(value)]
    if is_single(value):
        return mode(value)
    return (type(value), mode(value)) if is_atomic(value) else None


def are_same(one: Any, other: Any) -> bool:
    """Whether two values are the same in R."""
    if isinstance(one, dict) and isinstance(other, dict):
        return list(one) == list(other) and are_same(list(one.values()), list(other.values()))
    if isinstance(one, list | range) and isinstance(other, list | range):
        return len(one) == len(other) and all(map(are_same, one, other))
    one, other = (np.array(x) if isinstance(x, range) else x for x in (one, other))
    if all(is_atomic(value) or is_frame(value) for value in (one, other)):
        return _are_same_data(one, other)
    if type(one) is not type(other):
        return False
    # Only results are compared. The text of a plain object, such as a figure, holds its address.
    return not isinstance(one, Printed) or without_echo(one) == without_echo(other)


def _have_same_mode(one: Any, other: Any) -> bool:
    """Whether the modes agree. An integer counts as a double, if a double can hold it exactly."""
    if mode(one) == mode(other):
        return True
    if {mode(one), mode(other)} != {"integer", "double"}:
        return False
    return not (has_integer_beyond(one, 53) or has_integer_beyond(other, 53))


def _are_same_data(one: Any, other: Any) -> bool:
    """Whether two vectors, matrices or data frames are the same in R."""
    if np.shape(one) != np.shape(other) or has_names(one) != has_names(other):
        return False
    if not _have_same_mode(one, other):
        return False
    if isinstance(one, pd.DataFrame) or isinstance(other, pd.DataFrame) or is_factor(one):
        return type(one) is type(other) and str(one) == str(other) and one.equals(other)
    if has_names(one) and list(names_of(one)) != list(names_of(other)):  # type: ignore[arg-type]
        return False
    first, second = (np.asarray(value, dtype=object).ravel() for value in (one, other))
    gaps = pd.isna(first)
    return bool((gaps == pd.isna(second)).all() and (first[~gaps] == second[~gaps]).all())
