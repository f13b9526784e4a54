"""Functions that build, combine and convert vectors."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.language.functions.factors import without_na_level
from lmfit_r.values.crossing import cross_factors
from lmfit_r.values.long_integers import exact_of, join_integers
from lmfit_r.values.operators import as_vector, common_text, flat_numbers, sequence, truth
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Matrix,
    Times,
    Value,
    array_of,
    as_text,
    check_level_order,
    flag,
    length,
    missing,
    numbers,
    recycle,
    scalar,
    strings,
    take,
    text,
    whole,
)


def _in_widest_type(combine: Callable[[list[Array]], Array], values: tuple[Value, ...]) -> Value:
    """Arrays combined in the widest of their types: text, numeric or logical."""
    if any(isinstance(value, Factor) and value.text for value in values):
        codes, levels = common_text(*values)
        return Factor(np.nan_to_num(combine(codes), nan=-1).astype(np.intp), levels, text=True)
    result = combine([_as_numeric(value) for value in values])
    return Logical(result) if all(isinstance(value, Logical) for value in values) else result


def _as_codes(value: Value) -> Value:
    """A factor's codes, which is all that R keeps of one that is mixed with other values."""
    return _as_numeric(value) if isinstance(value, Factor) and not value.text else value


def _concatenate(*values: Value) -> Value:
    values = tuple(v for v in values if length(v) or isinstance(v, Factor)) or values
    factors = [value for value in values if isinstance(value, Factor) and not value.text]
    if len(factors) == len(values):
        codes, levels = common_text(*values)
        ordered = all(factor.ordered and list(factor.levels) == levels for factor in factors)
        return Factor(np.concatenate(codes), levels, ordered)
    vectors = [value for value in values if isinstance(value, np.ndarray)]
    if len(vectors) == len(values) and any(exact_of(value) is not None for value in vectors):
        return join_integers(vectors)
    return _in_widest_type(np.concatenate, tuple(map(_as_codes, values)))


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    condition = truth(test)

    def choose(branches: list[Array]) -> Array:
        count = len(condition)
        first, second = (b if len(b) in (1, count) else np.resize(b, count) for b in branches)
        return np.where(np.isnan(condition), np.nan, np.where(condition == 1, first, second))

    return _in_widest_type(choose, (_as_codes(yes), _as_codes(no)))


def _as_numeric(x: Value) -> Array:
    if not isinstance(x, Factor):
        return flat_numbers(x)
    if not x.text:
        check_level_order(x, "as.numeric")
        return np.where(x.codes < 0, np.nan, x.codes + 1.0)
    parsed = pd.to_numeric(np.array(x.levels, dtype=object), errors="coerce").astype(float)
    values = np.append(parsed, np.nan)[x.codes]
    if np.isnan(values).sum() > missing(x).sum():
        warn("NAs introduced by coercion: `as.numeric()` met text that is not a number")
    return values


def _as_integer(x: Value) -> Array:
    values = np.trunc(_as_numeric(x))
    beyond = np.abs(values) > np.iinfo(np.int32).max
    if beyond.any():
        warn("NAs introduced by coercion: `as.integer()` met numbers beyond 2,147,483,647")
    return np.where(beyond, np.nan, values)


def _as_character(x: Value) -> Value:
    """A factor's levels are categories, even if they look like numbers, as `(2,3]` does."""
    return replace(as_text(without_na_level(x)), formatted=isinstance(x, Factor) and not x.text)


def _cbind(*values: Value, column_names: list[str]) -> Value:
    parts: list[Array] = []
    names: list[str] = []
    for value, name in zip(values, column_names):
        if isinstance(value, Matrix):
            parts.extend(value.values.T)
            names.extend(value.names or [""] * value.values.shape[1])
        else:
            parts.append(flat_numbers(_as_codes(value)))
            names.append(name)
    columns = np.array(np.broadcast_arrays(*recycle(*parts))).T
    if any(isinstance(value, Matrix) and length(value) != len(columns) for value in values):
        raise DataError("a matrix in `cbind()` has fewer rows than the other parts")
    return Matrix(columns, names if any(names) else None)


def _matrix(
    data: Value, nrow: Value | None = None, ncol: Value | None = None, byrow: Value | bool = False
) -> Value:
    values = flat_numbers(data)
    # numpy works out the size that is given as -1. With neither size, R makes one column.
    rows = -1 if nrow is None else whole(nrow, "nrow", 1, len(values))
    columns = -1 if ncol is None else whole(ncol, "ncol", 1, len(values))
    if nrow is None and ncol is None:
        columns = 1
    return Matrix(values.reshape((rows, columns), order="C" if flag(byrow, "byrow") else "F"))


def _rep(
    x: Value, times: Value | None = None, length_out: Value | None = None, each: Value | None = None
) -> Value:
    repeats = 1 if each is None else whole(each, "each", 0, limits.GENERATED_VALUES)
    counts = np.ones(1) if times is None else flat_numbers(times)
    x = replace(x, contrasts=None) if isinstance(x, Factor) else as_vector(x)
    size = length(x) * repeats * max(1, counts.max())
    limits.check(size, limits.GENERATED_VALUES, "the repeated vector is too long")
    rows = np.arange(length(x)).repeat(repeats)
    if length_out is not None:
        return take(x, np.resize(rows, whole(length_out, "length.out", 0, limits.GENERATED_VALUES)))
    counts = counts.astype(np.intp)
    if len(counts) == 1:
        return take(x, rows[None].repeat(counts, axis=0).ravel())  # `np.tile` is slow to start.
    return take(x, rows.repeat(counts))


def _seq(
    from_: Value, to: Value | None = None, by: Value | None = None, length_out: Value | None = None
) -> Value:
    if to is None and by is None and length_out is None:
        count = array_of(from_).size
        return _seq(np.ones(1), from_) if count == 1 else sequence(1, 1, count)
    if to is not None and by is not None and length_out is not None:
        raise DataError("`seq()` takes at most three of `from`, `to`, `by` and `length.out`")
    start = scalar(from_, "from")
    span = None if to is None else scalar(to, "to") - start
    step = -1.0 if span and span < 0 else 1.0
    if by is not None:
        step = scalar(by, "by")
    if length_out is not None:
        count = np.ceil(scalar(length_out, "length.out"))
        values = sequence(start, step if span is None else span / max(count - 1, 1), count)
    elif span is None or (span and span * step <= 0):
        raise DataError("`seq()` needs an end that its steps can reach")
    else:
        values = sequence(start, step, span / step + 1 if span else 1)
    if to is not None and len(values) > 1:  # Rounding never carries the last past the end.
        end = scalar(to, "to")
        if length_out is not None or (values[-1] - end) * step > 0:
            values[-1] = end
    return values


def _head_or_tail(first: bool) -> Callable[..., Value]:
    def part(x: Value, n: Value | None = None) -> Value:
        size = length(x)
        wanted = 6 if n is None else scalar(n, "n")  # A negative number means "all but".
        count = min(wanted, size) if wanted >= 0 else max(size + wanted, 0)
        return take(x, np.arange(int(count)) if first else np.arange(int(size - count), size))

    return part


def _paste(*values: Value, sep: Value | None = None) -> Value:
    texts = [as_text(value) for value in values]
    # R pastes a missing value as the word "NA".
    words = [
        Factor(np.where(part.codes < 0, len(part.levels), part.codes), [*part.levels, "NA"])
        for part in texts
    ]
    return as_text(cross_factors(words, " " if sep is None else strings(sep)[0]))


def _diff(x: Value, lag: Value | None = None) -> Value:
    values = numbers(x)
    apart = 1 if lag is None else whole(lag, "lag", 1, length(x))
    steps = values[apart:] - values[:-apart]
    return Matrix(steps, x.names) if isinstance(x, Matrix) else steps


def _rank(x: Value) -> Value:
    """Ties share their mean rank. Missing values come last, in their order."""
    ranks = pd.Series(flat_numbers(x)).rank().to_numpy()
    absent = np.isnan(ranks)
    return np.where(absent, np.count_nonzero(~absent) + absent.cumsum(), ranks)


def _rev(x: Value) -> Value:
    x = as_vector(x)
    return take(x, np.arange(length(x))[::-1])


TABLE: dict[str, Callable[..., Value]] = {
    "I": lambda x: x,
    "offset": lambda object: flat_numbers(object),
    "c": _concatenate,
    "cbind": _cbind,
    "matrix": _matrix,
    "as.matrix": lambda x: as_text(x) if isinstance(x, Factor) else x,
    "rep": _rep,
    "seq": _seq,
    "seq_along": lambda along_with: sequence(1, 1, length(as_vector(along_with))),
    "which": lambda x: np.flatnonzero(truth(x) == 1) + 1.0,
    "rank": _rank,
    "rev": _rev,
    "head": _head_or_tail(first=True),
    "tail": _head_or_tail(first=False),
    "paste": _paste,
    "paste0": lambda *values: _paste(*values, sep=text("")),
    "unclass": lambda x: x.values if isinstance(x, Times) else _as_codes(x),
    "diff": _diff,
    "ifelse": _ifelse,
    "is.na": lambda x: Logical(missing(as_vector(x)).astype(float)),
    "is.finite": lambda x: Logical(np.isfinite(flat_numbers(x)).astype(float)),
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "as.integer": _as_integer,
    "as.logical": lambda x: Logical(truth(x)),
    "as.character": _as_character,
}
