"""R's operators on values, with its rules for NA."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.values import times
from lmfit_r.values.crossing import cross_factors
from lmfit_r.values.long_integers import comparable, exact_of
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Matrix,
    Times,
    Value,
    array_of,
    as_factor,
    as_text,
    codes_in_levels,
    length,
    match_spelling,
    numbers,
    recycle,
    scalar,
    strings,
    take,
)


def _floor_divide(left: Array, right: Array) -> Array:
    return np.where((right == 0) | np.isinf(left), left / right, left // right)


def raise_to_power(base: Array, exponent: Array) -> Array:
    """R's `^`. On some processors numpy's `**` misses whole results, which C's `pow` never does."""
    if exponent.size == 1 and exponent.item() in (-1, 0.5, 1, 2):  # These are quick and exact.
        return base ** exponent.item()
    return np.float_power(base, exponent.item() if exponent.size == 1 else exponent)


_ARITHMETIC: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": raise_to_power,
    "%%": np.mod,
    "%/%": _floor_divide,
}
_COMPARISONS: dict[str, Callable[..., Array]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def elementwise(function: Callable[..., Array], *values: Value) -> Value:
    """A numeric function of vectors or matrices."""
    result = function(*recycle(*map(numbers, values)))
    if result.ndim == 1:
        return result
    names = next(value.names for value in values if isinstance(value, Matrix))
    return Matrix(result, names)


def common_text(*values: Value) -> tuple[list[Array], list[str]]:
    """The values as codes into one list of strings."""
    texts = [as_text(value) for value in values]
    levels = list(dict.fromkeys(level for text in texts for level in text.levels))
    return [codes_in_levels(text, text.levels, levels) for text in texts], levels


def _time_arithmetic(symbol: str, left: Value, right: Value, state: dict) -> Value:
    """Arithmetic in which either side is a time.

    What R refuses, such as the square of a duration, is done on the plain numbers.
    """
    has_matrix = isinstance(left, Matrix) or isinstance(right, Matrix)
    if symbol in ("+", "-") and not has_matrix:
        return times.add_times(left, right, 1 if symbol == "+" else -1, state)
    durations = [value for value in (left, right) if isinstance(value, Times) and not value.dates]
    if len(durations) == 2 and symbol in ("/", "%/%", "%%"):
        arrays, template = times.in_common_unit(durations)
        counts = _ARITHMETIC[symbol](*recycle(*arrays))
        return replace(template, values=counts) if symbol == "%%" else counts
    result = elementwise(_ARITHMETIC[symbol], left, right)
    if len(durations) == 1 and isinstance(result, np.ndarray):
        is_divided = symbol in ("/", "%%") and durations[0] is left
        if symbol == "*" or is_divided:  # A multiple or a part of a duration is a duration.
            return Times(result, durations[0].unit, dates=False)
    return result


def _comparison_order(symbol: str, left: Value, right: Value, levels: list[str]) -> Sequence[str]:
    """The order in which `<` sees these levels: an ordered factor's, or else the alphabet's."""
    factors = [value for value in (left, right) if isinstance(value, Factor) and not value.text]
    if not all(factor.ordered for factor in factors):
        raise DataError(f"`{symbol}` needs an ordered factor; see `ordered()`")
    if factors:
        return factors[0].levels
    if not (isinstance(left, Factor) and isinstance(right, Factor)):
        # R would compare the numbers as text. `numbers` refuses the side that is text.
        numbers(left)
        numbers(right)
    return as_factor(Factor(np.arange(len(levels)), levels, text=True)).levels


def _text_to_compare(symbol: str, left: Value, right: Value) -> list[Array]:
    """Codes that compare as two values do, when either is text or a factor."""
    sides, levels = common_text(left, right)
    if symbol not in ("==", "!="):
        order = _comparison_order(symbol, left, right, levels)
        sides = [codes_in_levels(Factor(codes, levels), levels, order) for codes in sides]
    return [np.where(codes < 0, np.nan, codes) for codes in sides]


def _numbers_to_compare(left: Value, right: Value) -> tuple[Array, Array]:
    """Floats that compare as two values do, to the last digit of any long integers."""
    if exact_of(left) is None and exact_of(right) is None:
        return flat_numbers(left), flat_numbers(right)
    first = flat_numbers(left) if exact_of(left) is None else numbers(left)
    second = flat_numbers(right) if exact_of(right) is None else numbers(right)
    return comparable(first, second)


def _compare(symbol: str, left: Value, right: Value) -> Logical:
    if isinstance(left, Factor) or isinstance(right, Factor):
        first, second = recycle(*_text_to_compare(symbol, left, right))
    else:
        first, second = recycle(*_numbers_to_compare(left, right))
    unknown = np.isnan(first) | np.isnan(second)
    return Logical(np.where(unknown, np.nan, _COMPARISONS[symbol](first, second)))


def flat_numbers(value: Value) -> Array:
    """Numbers in one dimension."""
    return numbers(value).ravel(order="F")


def as_vector(value: Value) -> Value:
    """A matrix column by column, as R's functions of vectors see it; anything else as it is."""
    return flat_numbers(value) if isinstance(value, Matrix) else value


def truth(value: Value) -> Array:
    """Each element as a condition: 1 for true, 0 for false and NaN for NA."""
    return np.abs(np.sign(flat_numbers(value)))


def _and_or(symbol: str, left: Value, right: Value) -> Logical:
    """`&` or `|`. A FALSE settles `&`, and a TRUE settles `|`, even beside an NA."""
    if symbol in ("&&", "||") and max(length(left), length(right)) > 1:
        raise DataError(f"`{symbol}` takes single values; for columns write `{symbol[0]}`")
    deciding = 1.0 if symbol[0] == "|" else 0.0
    first, second = recycle(truth(left), truth(right))
    decided = (first == deciding) | (second == deciding)
    return Logical(np.where(decided, deciding, first * second))


def _is_in(left: Value, right: Value) -> Logical:
    """`%in%`, which is never NA: a missing value is found if the right side has one."""
    if isinstance(left, Factor) or isinstance(right, Factor):
        first, second = common_text(left, right)[0]
        return Logical(np.isin(first, second).astype(float))
    first, second = _numbers_to_compare(left, right)
    found = np.isin(first, second) | (np.isnan(first) & np.isnan(second).any())
    return Logical(found.astype(float))


def sequence(start: float, step: float, count: float) -> Array:
    """`count` evenly spaced numbers."""
    limits.check(count, limits.GENERATED_VALUES, "the sequence is too long")
    return start + step * np.arange(np.floor(count + 1e-10))


def _colon(left: Value, right: Value) -> Value:
    """`a:b`, which is a run of numbers, or the interaction of two factors."""
    if isinstance(left, Factor) and isinstance(right, Factor):
        return cross_factors([as_factor(left), as_factor(right)], ":", first_fastest=False)
    start, end = scalar(left, "from"), scalar(right, "to")
    return sequence(start, 1.0 if end >= start else -1.0, abs(end - start) + 1)


def binary(symbol: str, left: Value, right: Value, state: dict | None = None) -> Value:
    """`left symbol right`. A difference of timestamps keeps its unit in `state`."""
    if isinstance(left, Times) or isinstance(right, Times):
        if symbol in _ARITHMETIC:
            return _time_arithmetic(symbol, left, right, {} if state is None else state)
        if symbol in _COMPARISONS or symbol == "%in%":
            left, right = times.in_common_unit([left, right])[0]
    if symbol in _ARITHMETIC:
        return elementwise(_ARITHMETIC[symbol], left, right)
    if symbol in ("==", "!=", "%in%"):
        left, right = match_spelling(left, right), match_spelling(right, left)
    if symbol in _COMPARISONS:
        return _compare(symbol, left, right)
    if symbol[0] in "&|":
        return _and_or(symbol, left, right)
    if symbol == "%in%":
        return _is_in(left, right)
    if symbol == ":":
        return _colon(left, right)
    raise DataError(f"the operator `{symbol}` is not supported here")


def unary(symbol: str, value: Value) -> Value:
    """`symbol value`."""
    if symbol == "!":
        return Logical(1 - truth(value))
    if symbol == "~":
        raise DataError("a value is needed here, not a formula; R writes `not` as `!`")
    if isinstance(value, Times) and not value.dates:
        return replace(value, values=-value.values) if symbol == "-" else value
    return elementwise(np.negative if symbol == "-" else np.positive, value)


def _positions_of_mask(mask: Array, count: int) -> Array:
    if not len(mask) or count % len(mask):
        raise DataError(f"a logical subscript has {len(mask):,} values for {count:,} rows")
    if len(mask) != count:
        mask = np.resize(mask, count)
    chosen = np.flatnonzero(mask)
    return np.where(np.isnan(mask[chosen]), -1, chosen)


def positions(selector: Value, count: int) -> Array:
    """The 0-based positions that an R subscript picks among `count`; -1 where it picks an NA.

    By R's rules, fractions are cut off, 0 picks nothing, and a number past the end picks an NA.
    """
    if isinstance(selector, Logical):
        return _positions_of_mask(flat_numbers(selector), count)
    wanted = np.trunc(flat_numbers(selector))
    wanted = wanted[wanted != 0]
    if not (wanted < 0).any():
        return np.where(wanted <= count, wanted, 0).astype(np.intp) - 1
    if not (wanted < 0).all():
        raise DataError("positive and negative row numbers can't be mixed")
    dropped = -wanted[wanted >= -count]
    return np.delete(np.arange(count), dropped.astype(np.intp) - 1)


def named_positions(selector: Value, names: list[str]) -> Array:
    """Like `positions`, for things that may also be picked by name."""
    if not isinstance(selector, Factor):
        return positions(selector, len(names))
    unknown = [name for name in strings(selector) if name not in names]
    if unknown:
        raise DataError(f"nothing is named {listed(map(repr, unknown))}")
    return np.array([names.index(name) for name in strings(selector)], dtype=np.intp)


def subscript(value: Value, selectors: list[Value | None]) -> Value:
    """`value[i]` or `value[i, j]`, where None is an empty subscript."""
    if len(selectors) == 2 and isinstance(value, np.ndarray):
        value = Matrix(value[:, None])  # `scale(x)` is a matrix in R, and a vector here.
    if len(selectors) > array_of(value).ndim:
        raise DataError("there are too many subscripts")
    if isinstance(value, Matrix) and any(map(_is_ambiguous, selectors)):
        raise DataError("pick from a matrix by numbers or names, not by a factor or a matrix")
    if len(selectors) == 1 and selectors[0] is not None:
        value = as_vector(value)
    rows = selectors[0]
    if isinstance(rows, Factor) and not rows.text:  # As in `colours[group]`, R goes by its codes.
        rows = np.where(rows.codes < 0, np.nan, rows.codes + 1.0)
    if rows is not None:
        value = take(value, positions(rows, length(value)), gaps=True)
    if not isinstance(value, Matrix) or len(selectors) == 1:
        return value
    if selectors[1] is not None:
        value = _pick_columns(value, selectors[1])
    one_row = selectors[0] is not None and length(value) == 1
    if one_row or value.values.shape[1] == 1:  # R drops a dimension of length 1.
        return flat_numbers(value)
    return value


def _is_ambiguous(selector: Value | None) -> bool:
    """Whether R would read a matrix's subscript in a way that is seldom meant.

    It reads a factor by its codes, and two columns as pairs of a row and a column.
    """
    if isinstance(selector, Matrix):
        return selector.values.shape[1] == 2
    return isinstance(selector, Factor) and not selector.text


def _pick_columns(value: Matrix, selector: Value) -> Matrix:
    names = list(value.names or [""] * value.values.shape[1])
    chosen = named_positions(selector, names)
    if (chosen < 0).any():
        raise DataError("the matrix has no such column")
    chosen_names = [names[column] for column in chosen] if value.names else None
    return Matrix(value.values[:, chosen], chosen_names)
