"""Centre, spread and quantiles, with R's rules for missing values."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import floor, isnan, sqrt
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lmfit_r.base.arrays import Array, five_numbers, middle_value, quantiles
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.base.precise_sums import precise_mean
from lmfit_r.core.inputs import as_numbers, paired_values, value_of, without_missing
from lmfit_r.language.functions import maths
from lmfit_r.results.named_numbers import NamedNumber
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.values.convert import is_plain_logical, plain_numbers, to_python
from lmfit_r.values.frames import is_frame
from lmfit_r.values.vectors import Times, Value, with_array

# For type checkers: samples that surely hold numbers, and those that surely hold times.
_Numbers: TypeAlias = Sequence[float | None] | NDArray[np.floating | np.integer | np.bool_] | Vector
_Dated: TypeAlias = Sequence[date | timedelta | None] | pd.DatetimeIndex | pd.TimedeltaIndex

_NUMBER = (int, float, np.number)
_LEAST_VALUES = {"mean": 0, "median": 1}  # The mean of nothing is NaN in R, and not NA.
_ROUNDING = 4 * np.finfo(float).eps  # R's allowance in the position of a quantile.
# Hyndman and Fan's (1996) plotting positions (k - a) / (n + 1 - a - b), as (a, b) by type.
_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}


def _read_sample(x: Any) -> tuple[Array, Value]:
    """One sample as numbers, and as it was given. A frame's columns are never pooled."""
    floats = plain_numbers(x, copy=False)
    if floats is None and is_plain_logical(x):
        floats = np.array(x, float, ndmin=1)
    if floats is not None:  # The usual cases are kept short, for simulations' loops.
        return floats, floats
    if is_frame(x) and not isinstance(x, Printed):
        raise DataError('`x` must be a vector, not a frame; pick a column, as `d["y"]`')
    value = value_of(x, "x")
    return as_numbers(value, "x"), value


def _in_type_of(number: float, source: Value) -> Any:
    """A statistic as a date or a duration if its source holds those, and otherwise as it is."""
    if not isinstance(source, Times):
        return number
    return to_python(with_array(source, np.array([number])))[0]


@np.errstate(all="ignore")
def statistic(name: str, values: Array, na_rm: bool, **options: Value) -> float:
    """A statistic as formulas compute it. It is NA unless missing values are to be dropped."""
    result = float(np.asarray(maths.TABLE[name](values, na_rm=na_rm, state={}, **options))[0])
    if not isnan(result):
        return result
    # R gives NA for missing or too few values, and NaN where arithmetic fails, as for Inf - Inf.
    count = len(without_missing(values))
    has_gaps = count < len(values) and not na_rm
    return NA if has_gaps or count < _LEAST_VALUES.get(name, 2) else result


@np.errstate(all="ignore")
def sample_variance(values: Array, na_rm: bool) -> float:
    """The variance. Gaps are looked for only if it is NaN, which spares a simulation's loop."""
    result = maths.variance(values)
    return statistic("var", values, na_rm) if isnan(result) else result


def _check_trim(trim: object) -> None:
    """Refuse what was surely meant as another argument of `mean`."""
    if trim is True:
        raise DataError("the second argument of `mean` is `trim`; write `na_rm=True`")
    if not isinstance(trim, _NUMBER):
        raise DataError(
            "the second argument of `mean` is `trim`, a single number; to pool two samples, "
            "join them first, as `mean([*x, *y])`"
        )


@overload
def mean(x: _Numbers, trim: float = 0, na_rm: bool = False) -> float: ...
@overload
def mean(x: _Dated, trim: float = 0, na_rm: bool = False) -> Any: ...
@overload
def mean(x: object, trim: float = 0, na_rm: bool = False) -> float | Any: ...
def mean(x: Any, trim: float = 0, na_rm: bool = False) -> float | Any:
    """The arithmetic mean.

    Args:
        x: Numbers, booleans, dates or durations.
        trim: The share to leave out at each end.
        na_rm: Whether to drop missing values, which otherwise make the result NA.

    Returns:
        A number, or a `Timestamp` or a `Timedelta`.

    Example:
        >>> mean([1, 2, None, 6], na_rm=True)
        3.0
    """
    if type(trim) is not int or trim != 0:
        _check_trim(trim)
        if trim >= 0.5:
            return median(x, na_rm)
    values, source = _read_sample(x)
    if not trim and len(values) and not isinstance(source, Times):
        result = precise_mean(values)  # The usual case is kept short, for simulations' loops.
        if not isnan(result):
            return result
    options = {"trim": np.array([trim], float)} if trim else {}
    return _in_type_of(statistic("mean", values, na_rm, **options), source)


@overload
def median(x: _Numbers, na_rm: bool = False) -> float: ...
@overload
def median(x: _Dated, na_rm: bool = False) -> Any: ...
@overload
def median(x: object, na_rm: bool = False) -> float | Any: ...
def median(x: Any, na_rm: bool = False) -> float | Any:
    """The middle value.

    Args:
        x: Numbers, dates or durations.
        na_rm: Whether to drop missing values, which otherwise make the result NA.

    Returns:
        A number, or a `Timestamp` or a `Timedelta`.

    Example:
        >>> median([1, 2, 4, 9])
        3.0
    """
    values, source = _read_sample(x)
    result = middle_value(values)
    if isnan(result):  # Gaps are looked for only now, which spares a simulation's loop.
        result = statistic("median", values, na_rm)
    return _in_type_of(result, source)


def sd(x: Any, na_rm: bool = False) -> float:
    """The standard deviation, over n - 1.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values, which otherwise make the result NA.

    Returns:
        A number.

    Example:
        >>> sd([1, 3, 5])
        2.0
    """
    values, _ = _read_sample(x)
    variance = sample_variance(values, na_rm)
    return variance if isnan(variance) else sqrt(variance)  # An NA stays an NA.


def _quantile_position(count: int, probability: float, type: int) -> tuple[int, float]:
    """The rank of the value just below a quantile, and how far it lies towards the next."""
    if type <= 3:  # These three are step functions, which differ at a jump.
        place = count * probability
        if type == 3:
            place -= 0.5
        below = floor(place * (1 + _ROUNDING))
        if place > below:
            return below, 1.0
        if type == 1:
            return below, 0.0
        if type == 2:  # It averages the two values.
            return below, 0.5
        return below, below % 2  # Type 3 takes the value whose rank is even.
    a, b = _POSITIONS[type]
    place = a + probability * (count + 1 - a - b)
    below = floor(place + _ROUNDING)
    if abs(place - below) < _ROUNDING:
        return below, 0.0
    return below, place - below


def _quantile_of_type(ordered: Array, probability: float, type: int) -> float:
    """One quantile. numpy's has no allowance for rounding, and makes NaN of infinities."""
    count = len(ordered)
    below, share = _quantile_position(count, probability, type)
    low = ordered.item(min(max(below, 1), count) - 1)
    high = ordered.item(min(max(below + 1, 1), count) - 1)
    if share == 1:
        return high
    if share == 0 or low == high:
        return low
    return (1 - share) * low + share * high


def _quantiles(values: Array, probs: Array, na_rm: bool, type: int) -> Array:
    if type not in range(1, 10):
        raise LmfitError(f"`type` must be a whole number from 1 to 9, not {type!r}")
    if not ((probs >= -25 * _ROUNDING) & (probs <= 1 + 25 * _ROUNDING)).all():
        raise LmfitError("`probs` must lie between 0 and 1, such as 0.25")
    probs = probs.clip(0, 1)
    kept = without_missing(values)
    if len(kept) < len(values) and not na_rm:
        raise DataError("`x` has missing values; add `na_rm=True` to leave them out")
    if not len(kept):
        return np.full(len(probs), NA)
    if type == 7:
        return quantiles(kept, probs)
    ordered = np.sort(kept)
    return np.array(
        [_quantile_of_type(ordered, probability, type) for probability in probs.tolist()]
    )


@overload
def quantile(
    x: Any, probs: float, na_rm: bool = ..., names: bool = ..., type: int = ...
) -> Any: ...
@overload
def quantile(
    x: Any,
    probs: Sequence[float] | Array = ...,
    na_rm: bool = ...,
    names: bool = ...,
    type: int = ...,
) -> Vector: ...
def quantile(
    x: Any,
    probs: float | Sequence[float] | Array = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
) -> Any:
    """Sample quantiles.

    Args:
        x: Numbers, dates or durations.
        probs: Probabilities.
        na_rm: Whether to drop missing values, which are otherwise refused.
        names: Whether to print the percentages.
        type: Which of R's nine definitions to use.

    Returns:
        A Series, labelled by percentage. For one number as `probs`, a single value.

    Example:
        >>> quantile(data("cars")["dist"])
          0%  25%  50%  75% 100%
           2   26   36   56  120
    """
    wanted = as_numbers(value_of(probs, "probs"), "probs")
    labels = [f"{100 * probability:.7g}%" for probability in wanted]
    values, source = _read_sample(x)
    found = _quantiles(values, wanted, na_rm, type)
    # pandas would align a Series of one value by its label, and give NaN in any arithmetic.
    if np.ndim(probs) == 0:
        return _in_type_of(NamedNumber(found[0]).called(labels[0] if names else ""), source)
    if isinstance(source, Times):
        return pd.Series(to_python(with_array(source, found)), labels if names else None)
    return vector(found, labels, names)


def IQR(x: Any, na_rm: bool = False, type: int = 7) -> float:
    """The distance between the quartiles.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values, which are otherwise refused.
        type: As in `quantile`.

    Returns:
        A number.

    Example:
        >>> IQR(data("cars")["dist"])
        30.0
    """
    values, _ = _read_sample(x)
    low, high = _quantiles(values, np.array([0.25, 0.75]), na_rm, type).tolist()
    return high - low


def weighted_mean(x: Any, w: Any, *, na_rm: bool = False) -> float | Any:
    """The weighted mean. A value whose weight is 0 plays no part, even if it is missing.

    Args:
        x: Numbers, dates or durations.
        w: A weight for each.
        na_rm: Whether to drop missing values of `x`. A missing weight makes the result NA.

    Returns:
        A number, or a `Timestamp` or a `Timedelta`.

    Example:
        >>> weighted_mean([1, 4], [2, 1])
        2.0
    """
    given, given_weights = paired_values({"x": x, "w": w})
    values, weights = as_numbers(given, "x"), as_numbers(given_weights, "w")
    used = weights != 0
    if na_rm:
        used &= ~np.isnan(values)
    if np.isnan(values[used]).any() or np.isnan(weights[used]).any():
        return _in_type_of(NA, given)
    with np.errstate(all="ignore"):
        average = float(np.sum(values[used] * weights[used]) / np.sum(weights[used]))
    return _in_type_of(average, given)


def mad(
    x: Any, center: float | None = None, constant: float = 1.4826, na_rm: bool = False
) -> float:
    """The median absolute deviation, scaled to estimate a normal standard deviation.

    Args:
        x: Numbers.
        center: What the deviations are from; by default the median.
        constant: The scale factor.
        na_rm: Whether to drop missing values, which otherwise make the result NA.

    Returns:
        A number.

    Example:
        >>> mad([1, 2, 4, 9], constant=1)
        1.5
    """
    values, _ = _read_sample(x)
    if center is None:
        center = statistic("median", values, na_rm)
    return constant * statistic("median", np.abs(values - center), na_rm)


def fivenum(x: Any, na_rm: bool = True) -> RowArray:
    """Tukey's five numbers: the extremes, the hinges and the median, as a box plot has them.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values, which otherwise make all five NA.

    Returns:
        An array, in rising order.

    Example:
        >>> fivenum(data("cars")["dist"])
        [1]   2  26  36  56 120
    """
    values, _ = _read_sample(x)
    known = without_missing(values)
    if not len(known) or (len(known) < len(values) and not na_rm):
        return RowArray.of(np.full(5, NA), None)
    return RowArray.of(five_numbers(np.sort(known)), None)
