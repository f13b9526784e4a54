"""Regular sequences and designs, by the functions that formulas use."""

from math import ceil, prod
from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.inputs import as_numbers, value_of
from lmfit_r.language.functions import factors, vectors
from lmfit_r.language.functions.times import METHODS as TIME_METHODS
from lmfit_r.results.printed_arrays import CountedNumbers, IntegerArray, RowArray
from lmfit_r.values.convert import to_python
from lmfit_r.values.frames import frame_of
from lmfit_r.values.kinds import Several
from lmfit_r.values.matching import numbered_rows
from lmfit_r.values.operators import as_vector
from lmfit_r.values.vectors import Factor, Times, Value, length, take, text


def _read_value(thing: Any, name: str) -> Value:
    return text(thing) if isinstance(thing, str) else value_of(thing, name)


def _read_arguments(**arguments: Any) -> dict[str, Value]:
    """The R values of the arguments that are not None."""
    return {
        name: _read_value(given, name) for name, given in arguments.items() if given is not None
    }


def _to_python_like(value: Value, *sources: Any, integers: type[RowArray] = IntegerArray) -> Any:
    """A result for Python. If its sources are integers so is it, and then it can index."""
    result = to_python(value)
    given = [source for source in sources if source is not None]
    from_integers = all(np.asarray(source).dtype.kind in "iu" for source in given)
    if isinstance(value, np.ndarray) and from_integers and (result % 1 == 0).all():
        return result.astype(np.int64).view(integers)
    return RowArray.of(result, None) if isinstance(result, np.ndarray) else result


@overload
def seq(
    from_: float | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> RowArray: ...
@overload
def seq(
    from_: Any = None, to: Any = None, by: Any = None, length_out: float | None = None
) -> Any: ...
def seq(from_: Any = None, to: Any = None, by: Any = None, length_out: float | None = None) -> Any:
    """Evenly spaced numbers. Unlike `range`, it includes its end.

    Args:
        from_: The start, 1 by default. Alone, it is the end.
        to: The end.
        by: The step. For dates, also a duration, or text such as "month".
        length_out: How many numbers.

    Returns:
        An array, of integers if the start and the step are.

    Example:
        >>> seq(0, 1, by=0.25).tolist()
        [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    if all(argument is not None for argument in (from_, to, by, length_out)):
        raise LmfitError("give at most three of `from_`, `to`, `by` and `length_out`")
    if np.size(by) != 1:
        raise DataError("`by` must be a single step")
    if by == 0 and length_out is None:
        raise DataError("`by` can't be 0")
    count = None if length_out is None else ceil(length_out)
    given = _read_arguments(from_=from_, to=to, by=by, length_out=count)
    if any(isinstance(value, Times) for value in given.values()):
        if from_ is None:
            raise LmfitError("a sequence of dates or durations needs `from_`")
        return _to_python_like(TIME_METHODS["seq"](**given))
    if from_ is None and to is not None and count is not None:  # Count back from the end.
        by = 1 if by is None else by
        from_ = to - (count - 1) * by
        to = None
    if to is None and by is None and count is None and np.ndim(from_) == 0:
        to = 1 if from_ is None else from_  # One number alone is the end.
        from_ = 1
    given = _read_arguments(from_=1 if from_ is None else from_, to=to, by=by, length_out=count)
    return _to_python_like(vectors.TABLE["seq"](**given), from_, by, integers=CountedNumbers)


def rep(x: Any, times: Any = None, length_out: int | None = None, each: int | None = None) -> Any:
    """Repeat values.

    Args:
        x: A value or a vector.
        times: How often to repeat the whole, or a count for each element.
        length_out: The length to repeat or cut it to.
        each: How often to repeat each element first.

    Returns:
        An array, or a Categorical for a factor. One number gives floats, ready to be filled in.

    Example:
        >>> rep([1, 2], each=2).tolist()
        [1, 1, 2, 2]
    """
    x = np.nan if x is None else x
    given = _read_arguments(x=x, times=times, length_out=length_out, each=each)
    size = length(as_vector(given["x"])) * (1 if each is None else each)
    if times is not None:
        counts = as_numbers(given["times"], "times")
        if len(counts) not in (1, size) or not np.all(counts >= 0):
            raise DataError(f"`times` must be one count, or one for each of the {size:,} values")
    repeated = vectors.TABLE["rep"](**given)
    # One number gives floats: `rep(0, n)` is a store for results, which integers would truncate.
    return _to_python_like(repeated, x if np.ndim(x) else 0.0)


def gl(
    n: int,
    k: int,
    length: int | None = None,
    labels: Several[Any] | None = None,
    ordered: bool = False,
) -> pd.Categorical:
    """A factor in a regular pattern.

    Args:
        n: The number of levels.
        k: How often each is repeated in a run.
        length: The length of the result; `n * k` by default.
        labels: The names of the levels.
        ordered: Whether the levels are in order.

    Returns:
        A Categorical.

    Example:
        >>> list(gl(2, 2, labels=["a", "b"]))
        ['a', 'a', 'b', 'b']
    """
    made = to_python(factors.TABLE["gl"](**_read_arguments(n=n, k=k, length=length, labels=labels)))
    return made.as_ordered() if ordered else made


def expand_grid(*vectors: Any, stringsAsFactors: bool = True, **named: Any) -> pd.DataFrame:
    """A frame of every combination of values, the first varying fastest.

    Args:
        vectors: Vectors, which are named `Var1`, `Var2` and so on, or one dict of them.
        stringsAsFactors: Whether text becomes a factor, with its levels in the order given.
        named: Vectors under the names of their columns.

    Returns:
        A DataFrame.

    Example:
        >>> expand_grid(a=[1, 2], b=["x", "y"]).values.tolist()
        [[1, 'x'], [2, 'x'], [1, 'y'], [2, 'y']]
    """
    if "KEEP_OUT_ATTRS" in named:
        raise DataError("`expand_grid` doesn't take R's `KEEP_OUT_ATTRS`; leave it out")
    given = {f"Var{number}": values for number, values in enumerate(vectors, 1)}
    if len(vectors) == 1 and isinstance(vectors[0], dict):
        given = vectors[0]
    given = {**given, **named}
    values = {name: as_vector(_read_value(vector, name)) for name, vector in given.items()}
    rows = prod(map(length, values.values())) if values else 0
    limits.check(rows * len(values), limits.GENERATED_VALUES, "the grid has too many values")
    columns = {}
    run = 1  # How often each value of the next column is repeated before it changes.
    for name, value in values.items():
        if isinstance(value, Factor) and value.text and stringsAsFactors:
            value = Factor(value.codes, value.levels)
        positions = np.arange(rows) // run % length(value)
        columns[name] = _to_python_like(take(value, positions), given[name])
        run *= length(value)
    return frame_of(columns, default_labels=numbered_rows)
