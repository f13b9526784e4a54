"""The values of R expressions. A numeric vector is a float64 array, with NaN for NA."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array, any_in_row
from lmfit_r.base.errors import DataError, listed
from lmfit_r.base.numbers import format_number
from lmfit_r.base.text import collation_key
from lmfit_r.values.clocks import DAY, Zone, clock_of, format_clock, snap_seconds
from lmfit_r.values.long_integers import LONG, exact_of, rank_integers, with_exact
from lmfit_r.values.text_checks import describe_bad_numbers

_ROUND_NUMBER = re.compile(r"-?[1-9]\d{0,9}0{5}")
_FEW_STRINGS = 30
_SHORT = 1_000
_MANY_DISTINCT = 50_000
_LONGEST_TYPED = 13


@dataclass(frozen=True, eq=False)
class Logical:
    """TRUE, FALSE and NA as 1, 0 and NaN."""

    values: Array


@dataclass(frozen=True, eq=False)
class Times:
    """Dates since 1970, or durations, counted in `unit` seconds.

    Dates in days are R's `Date`, and count on the calendar of their zone. Dates in seconds are its
    `POSIXct`, and count in UTC. Durations are its `difftime`.
    """

    values: Array
    unit: int
    dates: bool
    zone: Zone = None
    native: bool = False  # Python's timestamps or timedeltas, whose unit is our choice.


@dataclass(frozen=True, eq=False)
class Matrix:
    """Numeric columns that enter a model together."""

    values: Array
    names: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class Factor:
    """A factor, or a character vector held the same way. The code of NA is -1."""

    codes: Array
    levels: Sequence[str]
    ordered: bool = False
    text: bool = False  # A character vector: its levels are in no order yet.
    contrasts: str | Matrix | None = None
    of_numbers: bool = False  # The levels were numbers or booleans, so new data may give those.
    formatted: bool = False  # Text that the formula made on purpose, however it looks.
    cells: Mapping[str, float] | None = None  # In mixed text, the levels that were numbers.
    na_level: str | None = None  # The level that stands for missing values, as from `addNA`.
    scrambled: bool = False  # A scale whose labelled points were sorted after its bare numbers.


Value: TypeAlias = Array | Logical | Times | Matrix | Factor


class Fitted:
    """A fit, as a formula or a plot may use it: `resid(fit)`, `fit$residuals`, `abline(fit)`."""

    def straight_line(self) -> tuple[float, float]:
        """The intercept and the slope, if the fit is one straight line."""
        raise NotImplementedError

    def _line_variables(self) -> tuple[Value | None, Value]:
        """The predictor of that line, if there is one, and the response."""
        raise NotImplementedError

    def _by_row(self, name: str, field: bool) -> object:
        raise NotImplementedError


def text(*strings: str) -> Factor:
    """A character vector."""
    if len(strings) <= _FEW_STRINGS and all(type(string) is str for string in strings):
        # pandas would take several times as long.
        distinct = list(dict.fromkeys(strings))
        return Factor(np.array(list(map(distinct.index, strings)), np.intp), distinct, text=True)
    codes, levels = pd.factorize(np.array(strings, dtype=object))
    return Factor(codes, levels.tolist(), text=True)


def array_of(value: Value) -> Array:
    """The array that holds a value's rows."""
    if isinstance(value, np.ndarray):
        return value
    return value.codes if isinstance(value, Factor) else value.values


def with_array(value: Value, array: Array) -> Value:
    """A value of the same type with other rows."""
    if isinstance(value, np.ndarray):
        return array
    if isinstance(value, Factor):
        return replace(value, codes=array)
    return replace(value, values=array)


def length(value: Value) -> int:
    """The number of rows."""
    return len(array_of(value))


def take(value: Value, rows: Array, gaps: bool = False) -> Value:
    """The rows at these positions. With `gaps`, position -1 gives NA."""
    taken = array_of(value).take(rows, axis=0)
    if gaps:
        taken[rows < 0] = -1 if isinstance(value, Factor) else np.nan
    if (exact := exact_of(value)) is not None:
        return with_exact(taken, exact[rows])
    return with_array(value, taken)


def missing(value: Value) -> Array:
    """Which rows hold an NA."""
    if isinstance(value, Factor):
        return value.codes < 0
    return any_in_row(np.isnan(array_of(value)))


def type_name(value: Value) -> str:
    """A value's type, for messages."""
    if isinstance(value, Factor):
        return "text" if value.text else "a factor"
    if isinstance(value, Times):
        return "dates or times" if value.dates else "durations"
    names = {Logical: "logical", Matrix: "a matrix"}
    return names.get(type(value), "numeric")


def numbers(value: Value) -> Array:
    """A value as arithmetic sees it."""
    if not isinstance(value, Factor):
        return array_of(value)
    found = describe_bad_numbers(value.codes, value.levels) if value.text else None
    if found is None:
        found = f"is {type_name(value)} ({listed(map(repr, value.levels[:3]))})"
    raise DataError(f"numbers are needed here, but the value {found}")


def scalar(value: Value, argument: str) -> float:
    """An argument that must be one number."""
    values = numbers(value).ravel()
    if len(values) != 1 or isnan(values[0]):
        raise DataError(f"`{argument}` must be a single number")
    return float(values[0])


def whole(value: Value, argument: str, least: int, most: int) -> int:
    """An argument that must be one whole number in a range."""
    number = scalar(value, argument)
    limits.check(number, most, f"`{argument}` is too large")
    if number < least:
        raise DataError(f"`{argument}` must be at least {least}")
    return int(number)


def flag(value: Value | bool, argument: str) -> bool:
    """An argument that must be TRUE or FALSE."""
    return value if isinstance(value, bool) else scalar(value, argument) != 0


def _number_label(number: float) -> str:
    """A number as a level. One that was stored in single precision is spelt as it was typed.

    Stata's 0.1 is 0.100000001490116 as a double, and no double that was typed looks like that.
    """
    label = format_number(number)
    if len(label) > _LONGEST_TYPED and abs(number) < LONG and float(np.float32(number)) == number:
        typed = float(f"{number:.6g}")
        if float(np.float32(typed)) == number and not number.is_integer():
            return format_number(typed)
    return label


def check_level_order(value: Value, function: str) -> None:
    """Refuse to use the order of a scale's levels where reading the file has lost it."""
    if isinstance(value, Factor) and value.scrambled:
        raise DataError(
            f"`{function}()` would use the order of the levels, but they are numbers followed by "
            f"words ({listed(value.levels, most=8)}), as `pd.read_spss` sorts a scale with only "
            "some points labelled. Read the numbers with `convert_categoricals=False`, or give the "
            "order with `factor(x, levels=[...], ordered=True)`"
        )


def _level_labels(value: Value, distinct: Array) -> list[str]:
    """The distinct numbers behind a value, spelt as R spells the levels of its type."""
    if isinstance(value, Logical):
        return ["TRUE" if number else "FALSE" for number in distinct]
    if not (isinstance(value, Times) and value.dates):
        return [_number_label(number) for number in distinct.tolist()]
    if value.unit != DAY:
        return format_clock(clock_of(distinct, value.zone))
    days = distinct if value.native else np.floor(distinct)  # R's Date shows no time of day.
    return format_clock(snap_seconds(days * DAY))


def check_levels(count: int) -> None:
    """Refuse a factor that can only be a mistake, before its levels are spelled and sorted."""
    limits.check(count, limits.LEVELS, f"a factor has {count:,} levels", "Is it an ID column?")


def codes_in_levels(value: Factor, labels: Sequence[str], levels: Sequence[str]) -> Array:
    """A factor's rows as codes into `levels`, if its levels are called `labels`. Others get -1."""
    places = {level: code for code, level in enumerate(levels)}
    return recode(value.codes, [places.get(label, -1) for label in labels])


def recode(codes: Array, new: Sequence[int] | Array) -> Array:
    """`new[codes]`, keeping -1, in a small integer type."""
    table = np.append(np.asarray(new, dtype=np.intp), -1)
    small_type = np.int16 if table.max() < 2**15 else np.int32
    return table.astype(small_type).take(codes)


def example_rows(codes: Array, count: int) -> Array:
    """The position of an example of each code that occurs, in the codes' order, with -1 last."""
    rows = np.full(count + 1, -1)
    rows[codes] = np.arange(len(codes))
    return rows[rows >= 0]


def merge_levels(value: Factor, labels: Sequence[str]) -> Factor:
    """A factor with its levels renamed; those that get the same name become one."""
    levels = list(dict.fromkeys(labels))
    codes = value.codes if len(levels) == len(labels) else codes_in_levels(value, labels, levels)
    return replace(value, codes=codes, levels=levels)


def _factor_of_text(text: Factor) -> Factor:
    text = drop_unused(text)
    check_levels(len(text.levels))
    levels = sorted(text.levels, key=collation_key)
    return Factor(codes_in_levels(text, text.levels, levels), levels)


def _factor_of_long_integers(floats: Array, exact: Array) -> Factor:
    codes, integers = rank_integers(floats, exact)
    check_levels(len(integers))
    labels = [str(x) if abs(x) >= LONG else format_number(float(x)) for x in integers]
    return Factor(codes, labels, of_numbers=True)


def _codes_of_small_integers(floats: Array) -> tuple[Array, Array] | None:
    """`_sorted_codes` for whole numbers in a short range, such as scores; None for any others.

    Their distance from the least is almost their code already, so they need no hashing.
    """
    with np.errstate(invalid="ignore"):
        integers = floats.astype(np.int16)
    changed = integers != floats
    changed_count = np.count_nonzero(changed)
    if changed_count and changed_count != np.count_nonzero(np.isnan(floats)):
        return None
    least, greatest = int(integers.min()), int(integers.max())
    if greatest - least >= len(floats) or greatest - least > np.iinfo(np.int16).max:
        return None
    codes = integers - np.int16(least)
    if changed_count:
        codes[changed] = -1
    used = _codes_in_use(codes, greatest - least + 1)
    if not used.all():
        codes = recode(codes, np.cumsum(used) - 1)
    return codes, np.flatnonzero(used) + float(least)


def _sorted_codes(floats: Array) -> tuple[Array, Array]:
    """Each number's place among the sorted distinct ones, or -1 for NA; and those numbers."""
    if len(floats) > _SHORT:
        if (found := _codes_of_small_integers(floats)) is not None:
            return found
    elif len(floats) and not np.count_nonzero(np.isnan(floats)):
        # For so few, sorting beats pandas' hashing.
        ordered = np.sort(floats)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        return distinct.searchsorted(floats), distinct
    # By default pandas makes room for every row to differ, and so large a hash table is slow.
    codes, distinct = pd.factorize(floats, size_hint=min(len(floats), _MANY_DISTINCT))
    check_levels(len(distinct))
    order = np.argsort(distinct)
    return recode(codes, np.argsort(order)), distinct[order]


def as_factor(value: Value) -> Factor:
    """R's `as.factor`: a factor as it is, anything else with its distinct values sorted."""
    if isinstance(value, Factor):
        return _factor_of_text(value) if value.text else value
    exact = exact_of(value)
    if exact is not None:
        return _factor_of_long_integers(array_of(value), exact)
    codes, distinct = _sorted_codes(array_of(value).ravel(order="F"))
    labels = _level_labels(value, distinct)
    factor = Factor(codes, labels, of_numbers=True)
    # As in R, numbers that agree to 15 digits are one level.
    return factor if len(set(labels)) == len(labels) else merge_levels(factor, labels)


def match_spelling(words: Value, other: Value) -> Value:
    """Text with its round numbers spelt as they are in `other`, if that is numeric.

    R spells the integer 100000 in full and the double as 1e+05. We can't tell which R would have
    had, so both spellings must match.
    """
    numeric = isinstance(other, np.ndarray) or (isinstance(other, Factor) and other.of_numbers)
    if not (numeric and isinstance(words, Factor) and words.text):
        return words
    labels = [
        format_number(float(word)) if _ROUND_NUMBER.fullmatch(word) else word
        for word in words.levels
    ]
    return merge_levels(words, labels)


def as_text(value: Value) -> Factor:
    """R's `as.character`."""
    coded = value if isinstance(value, Factor) else as_factor(value)
    return Factor(coded.codes, coded.levels, text=True)


def strings(value: Value) -> list[str]:
    """The elements as Python strings."""
    coded = as_text(value)
    return [coded.levels[code] if code >= 0 else "NA" for code in coded.codes.tolist()]


def _codes_in_use(codes: Array, count: int) -> Array:
    """Whether each of the codes from 0 to `count - 1` occurs."""
    used = np.zeros(count + 1, dtype=bool)  # The last place is for NA.
    # Most factors show every level early on.
    for rows in (codes[:20_000], codes[20_000:]):
        used[rows] = True
        if used[:-1].all():
            break
    return used[:-1]


def drop_unused(value: Factor) -> Factor:
    """A factor without the levels that no row has."""
    used = _codes_in_use(value.codes, len(value.levels))
    if used.all():
        return value
    levels = [value.levels[code] for code in np.flatnonzero(used).tolist()]
    return replace(value, codes=recode(value.codes, np.cumsum(used) - 1), levels=levels)


def restore_numbers(value: Value) -> Value:
    """Numbers again, if the words that made a mixed column text are in none of these rows."""
    if not (isinstance(value, Factor) and value.text and value.cells):
        return value
    used = drop_unused(value)
    if not all(level in value.cells for level in used.levels):
        return value
    return number_cells(used)


def number_cells(value: Factor) -> Array:
    """The numbers of a mixed column, with NA for its words."""
    cells = value.cells or {}
    by_level = [cells.get(level, np.nan) for level in value.levels]
    return np.array([*by_level, np.nan])[value.codes]  # The code -1 picks the last.


def _format_shape(shape: tuple[int, ...]) -> str:
    return " by ".join(f"{size:,}" for size in shape)


def _down_columns(array: Array, shape: tuple[int, ...]) -> Array:
    """An array shaped to meet a matrix. As in R, a vector runs down each column in turn."""
    if array.shape == shape:
        return array
    if array.shape in ((1,), shape[:1]):
        return array[:, None]
    size = shape[0] * shape[1]
    if array.ndim == 2 or not len(array) or size % len(array):
        raise DataError(f"lengths differ: {_format_shape(shape)} and {_format_shape(array.shape)}")
    return np.resize(array, size).reshape(shape, order="F")


def recycle(*arrays: Array) -> list[Array]:
    """Arrays that numpy combines as R would: a shorter one repeats a whole number of times."""
    sizes = set()
    for array in arrays:
        if array.ndim == 2:
            return [_down_columns(each, array.shape) for each in arrays]
        sizes.add(len(array))
    longest = max(sizes)
    if sizes <= {1, longest}:
        return list(arrays)
    if longest and any(len(array) == 0 or longest % len(array) for array in arrays):
        lengths = " and ".join(_format_shape(array.shape) for array in arrays)
        raise DataError(f"lengths differ: {lengths}")
    return [array if len(array) in (1, longest) else np.resize(array, longest) for array in arrays]
