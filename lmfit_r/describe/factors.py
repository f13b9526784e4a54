"""R's ways of building factors."""

from collections.abc import Callable
from dataclasses import replace
from math import isnan
from numbers import Real
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import as_numbers, numbers_of, paired_values, value_of
from lmfit_r.describe.centre_and_spread import mean
from lmfit_r.describe.grouping import apply_to_groups, rows_of_groups, unpack_groupings
from lmfit_r.language.functions import factors, times
from lmfit_r.results.unlabelled import column_like
from lmfit_r.values.convert import (
    as_series,
    as_typed,
    is_array_of_strings,
    is_factor,
    is_single_precision,
    label_of,
    to_python,
    to_value,
    typed_numbers,
)
from lmfit_r.values.kinds import NotSeries, Several
from lmfit_r.values.vectors import Factor, Value, as_factor, recode, text

Result = TypeVar("Result", bound=Value)


def _call_formula_function(function: Callable[..., Result], x: Any, **arguments: Any) -> Result:
    """Call the function that formulas use on Python's values. None leaves an argument out."""
    values = {name: to_value(thing, name) for name, thing in arguments.items() if thing is not None}
    source = to_value(x, "x")
    if is_single_precision(x) and isinstance(source, np.ndarray):
        source = as_typed(source)  # Otherwise 0.1 would lie just above a break at 0.1.
    if source is None or any(value is None for value in values.values()):
        raise DataError("the arguments must be values or sequences of values")
    return function(source, **values, state={})


def _with_labels_of(x: Any, result: Any) -> Any:
    """The result as a Series with the labels and the name of `x`, if `x` is a Series."""
    if isinstance(x, pd.Series):
        return column_like(x, result, x.name)
    return result


def _values_by_label(source: Any) -> dict[str, Any]:
    """The distinct values of a vector under R's text for them. Plain text needs no entries."""
    if (numbers := typed_numbers(source)) is not None:
        return {label_of(number): number for number in pd.unique(numbers) if not isnan(number)}
    if is_array_of_strings(source):
        return {}
    column = as_series(np.ravel(source) if np.ndim(source) == 2 else source)
    assert column is not None
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.dtype.categories
        if isinstance(categories.dtype, pd.StringDtype):
            return {}
        return {label_of(category): category for category in categories.tolist()}
    if isinstance(column.dtype, pd.StringDtype):
        return {}
    values = column.unique()
    return {label_of(value): value for value in values[~pd.isna(values)]}


def _with_categories_of(source: Any, coded: Factor) -> pd.Categorical:
    """A factor with the values of `source` back in place of R's text for them.

    R's levels are always text. Here they stay numbers, so that `factor(x) == 1` works.
    """
    originals = _values_by_label(source)
    categories = [originals.get(label, label) for label in coded.levels]
    return to_python(replace(coded, levels=categories))


@overload
def factor(
    x: pd.Series,
    levels: Several[Any] | None = None,
    labels: Several[str] | str | None = None,
    exclude: Any = None,
    ordered: bool | None = None,
) -> pd.Series: ...
@overload
def factor(
    x: NotSeries,
    levels: Several[Any] | None = None,
    labels: Several[str] | str | None = None,
    exclude: Any = None,
    ordered: bool | None = None,
) -> pd.Categorical: ...
def factor(
    x: Any,
    levels: Several[Any] | None = None,
    labels: Several[str] | str | None = None,
    exclude: Any = None,
    ordered: bool | None = None,
) -> Any:
    """Make a variable into categories, so that a model compares its groups.

    The first level is the baseline. Unless you give `levels`, numbers are in rising order and text
    is in alphabetical order.

    Args:
        x: The values.
        levels: The values that occur, in the order that you want. Any other value becomes missing.
        labels: A name for each level, in the levels' order.
        exclude: Values to count as missing.
        ordered: Make it ordered, so that it gets polynomial contrasts.

    Returns:
        A categorical Series if `x` is a Series, and otherwise a Categorical.

    Example:
        >>> show(factor([0, 1, 1], labels=["no", "yes"]))
        [1] no  yes yes
        Levels: no yes
    """
    coded = _call_formula_function(
        factors.make_factor, x, levels=levels, labels=labels, exclude=exclude, ordered=ordered
    )
    if labels is not None:
        return _with_labels_of(x, to_python(coded))
    return _with_labels_of(x, _with_categories_of(x if levels is None else levels, coded))


def _refuse_position(ref: Any, levels: list[str]) -> None:
    """Refuse a number for `ref` that R would read as the position of another level."""
    if isinstance(ref, bool) or not isinstance(ref, Real) or ref not in range(1, len(levels) + 1):
        return
    by_position, by_name = levels[int(float(ref)) - 1], label_of(ref)
    if by_position == by_name:
        return
    message = f'R reads `ref={ref}` as a position; write `ref="{by_position}"` for that'
    if by_name in levels:
        message += f', or `ref="{by_name}"` for the level of that name'
    raise DataError(message)


@overload
def relevel(x: pd.Series, ref: Any) -> pd.Series: ...
@overload
def relevel(x: NotSeries, ref: Any) -> pd.Categorical: ...
def relevel(x: Any, ref: Any) -> Any:
    """Make another level of a factor the baseline, with which a model compares the rest.

    Args:
        x: A factor, or values to make one of.
        ref: The level to put first. Give the level itself, and not its position.

    Returns:
        A categorical Series if `x` is a Series, and otherwise a Categorical.

    Example:
        >>> show(relevel(["a", "b", "c"], "c"))
        [1] a b c
        Levels: c a b
    """
    coded = _call_formula_function(factors.with_learnt_levels, x)  # Unused levels stay.
    _refuse_position(ref, list(coded.levels))
    coded = factors.make_relevel(coded, text(label_of(ref)), state={})
    return _with_labels_of(x, _with_categories_of(x, coded))


@overload
def cut(
    x: pd.Series,
    breaks: int | str | Several[Any],
    labels: Several[str] | bool | None = None,
    include_lowest: bool = False,
    right: bool | None = None,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> pd.Series: ...
@overload
def cut(
    x: NotSeries,
    breaks: int | str | Several[Any],
    labels: Several[str] | bool | None = None,
    include_lowest: bool = False,
    right: bool | None = None,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any: ...
def cut(
    x: Any,
    breaks: int | str | Several[Any],
    labels: Several[str] | bool | None = None,
    include_lowest: bool = False,
    right: bool | None = None,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """Group numbers or dates into intervals, and give the intervals as a factor.

    An interval of numbers includes its right end, and one of dates its left end, unless `right`
    says otherwise. Dates are cut at other dates, or by a period such as "month". A value outside
    all the intervals becomes missing.

    Args:
        x: Numbers or dates.
        breaks: The break points, or how many intervals to make.
        labels: Names for the intervals; False gives their numbers.
        include_lowest: Whether the first interval includes its left end too; or, with
            `right=False`, the last its right end.
        right: Whether an interval includes its right end, and not its left.
        dig_lab: The digits of the labels.
        ordered_result: Make the factor ordered.

    Returns:
        A categorical Series if `x` is a Series, and otherwise a Categorical.

    Example:
        >>> show(cut([1, 4, 9], [0, 5, 10]))
        [1] (0,5]  (0,5]  (5,10]
        Levels: (0,5] (5,10]
    """
    result = _call_formula_function(
        times.cut_times,
        x,
        breaks=breaks,
        labels=labels,
        include_lowest=include_lowest,
        right=right,
        dig_lab=dig_lab,
        ordered_result=ordered_result,
    )
    return _with_labels_of(x, to_python(result))


def levels(x: Any) -> list[str] | Any:
    """A factor's levels, as R spells them.

    Args:
        x: A categorical. Text counts as the factor that a model would make of it.

    Returns:
        The levels in order; None for numbers, as in R.

    Example:
        >>> show(levels(data("warpbreaks")["tension"]))
        [1] "L" "M" "H"
    """
    value = value_of(x, "x")
    return list(as_factor(value).levels) if isinstance(value, Factor) else None


def nlevels(x: Any) -> int:
    """The number of a factor's levels.

    Args:
        x: As in `levels`.

    Returns:
        That number; 0 for numbers, as in R.

    Example:
        >>> nlevels(data("warpbreaks")["tension"])
        3
    """
    return len(levels(x) or ())


def droplevels(x: Any) -> Any:
    """Drop the levels that no row has.

    Args:
        x: A factor, or a frame, for each of its factors.

    Returns:
        A new value of the same type.

    Example:
        >>> levels(droplevels(data("iris").head())["Species"])
        ['setosa']
    """
    if isinstance(x, pd.DataFrame):
        result = x.copy()
        for place, (_, column) in enumerate(x.items()):
            if isinstance(column.dtype, pd.CategoricalDtype):
                result.isetitem(place, droplevels(column.array))
        return result
    if not is_factor(x):
        raise DataError("`x` must be a factor or a frame")
    return (x.cat if isinstance(x, pd.Series) else x).remove_unused_categories()


def _one_score(summary: Any) -> float:
    """What the `FUN` of `reorder` gave for one level, which must be a single number."""
    scores = numbers_of(np.nan if summary is None else summary, "the result of FUN")
    if len(scores) != 1:
        raise DataError(f"`FUN` must give one number for each level, not {len(scores):,}")
    return float(scores[0])


def reorder(x: Any, X: Any, FUN: Callable[..., Any] = mean, *, decreasing: bool = False) -> Any:
    """A factor with its levels sorted by a summary of another variable, as for a box plot.

    Args:
        x: A factor, or values to make one of.
        X: A number for each row.
        FUN: The summary of each level's numbers. Levels for which it is missing go last.
        decreasing: Whether the largest comes first.

    Returns:
        A categorical, which is a Series if `x` is one.

    Example:
        >>> plants = data("PlantGrowth")
        >>> levels(reorder(plants["group"], plants["weight"]))
        ['trt1', 'ctrl', 'trt2']
    """
    _, values = paired_values({"x": x, "X": X})
    numbers = as_numbers(values, "X")
    groups = pd.Categorical(x if is_factor(x) else factor(x))
    scores = np.full(len(groups.categories), np.nan)
    parts = rows_of_groups([Factor(groups.codes, groups.categories.tolist())])
    for rows, summary in zip(parts, apply_to_groups(numbers, parts, FUN, {})):
        scores[groups.codes[rows[0]]] = _one_score(summary)
    ranking = np.argsort(-scores if decreasing else scores, kind="stable")
    new_codes = recode(groups.codes, np.argsort(ranking))
    result = pd.Categorical.from_codes(new_codes, groups.categories[ranking], groups.ordered)
    return _with_labels_of(x, result)


def interaction(*groups: Any, drop: bool = False, sep: str = ".") -> Any:
    """One factor for the combinations of several, the first varying fastest.

    Args:
        groups: Factors, or values to make them of, one by one or in a list or a frame.
        drop: Whether to leave out the combinations that no row has.
        sep: What goes between the levels in a label.

    Returns:
        A categorical, which is a Series if the first factor is one.

    Example:
        >>> levels(interaction(["a", "b"], ["x", "y"]))
        ['a.x', 'b.x', 'a.y', 'b.y']
    """
    vectors = unpack_groupings(groups)
    if not vectors:
        raise DataError("`interaction` needs a factor or more")
    values = paired_values(
        {f"argument {number}": vector for number, vector in enumerate(vectors, 1)}
    )
    result = to_python(factors.TABLE["interaction"](*values, drop=drop, sep=text(sep), state={}))
    if isinstance(vectors[0], pd.Series):
        return column_like(vectors[0], result, "interaction")
    return result
