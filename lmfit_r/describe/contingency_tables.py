"""Contingency tables, their shares and their margins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import call_words
from lmfit_r.core.inputs import Formula, as_numbers, complete_rows, paired_values, value_of
from lmfit_r.language.deparse import deparse, deparse_lines, deparse_without_backticks
from lmfit_r.language.parse import parse
from lmfit_r.language.tree import call
from lmfit_r.results.cross_tables import (
    Cells,
    Counts,
    CrossMatrix,
    CrossTable,
    cells_of,
    matrix_of,
    table_of,
)
from lmfit_r.results.pandas_types import Table
from lmfit_r.values.crossing import cell_numbers
from lmfit_r.values.frames import as_frame, is_frame
from lmfit_r.values.vectors import Factor, as_factor, missing, strings, take

Margin = int | str | Sequence[int | str] | None
CALL = "call"  # The key in `attrs` of the call that made a table, which its summary echoes.


def check_table_size(factors: Sequence[Factor]) -> None:
    """Refuse factors whose table would be too large."""
    sizes = [len(factor.levels) for factor in factors]
    what = f"the table would have {' x '.join(f'{size:,}' for size in sizes)} cells"
    advice = "Is one of its variables an ID or a measurement?"
    limits.check(prod(sizes), limits.TABLE_CELLS, what, advice)
    with_missing = prod(size + 1 for size in sizes)
    limits.check(with_missing, 10 * limits.TABLE_CELLS, f"{what}, and more for NA", advice)


def _count_cells(factors: Sequence[Factor], weights: Array | None) -> Array:
    """The counts or summed weights, in an array whose first place in every dimension is for NA."""
    check_table_size(factors)
    shape = [len(factor.levels) + 1 for factor in factors]
    # The narrowest integers that can number the cells are much the quickest.
    cell_type = np.min_scalar_type(-prod(shape) - 1)
    cells = cell_numbers([factor.codes for factor in factors], shape, cell_type)
    # NA's code is -1, so every row moves one place along each dimension.
    cells += sum(prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return np.bincount(cells, weights, prod(shape)).reshape(shape)


def _tabulate(
    factors: Sequence[Factor],
    names: Sequence[str],
    use_na: str,
    weights: Array | None = None,
    excluded: Sequence[str] = (),
) -> Counts | CrossTable:
    """The table of some factors, without the `excluded` levels. A level for NA comes last."""
    counts = _count_cells(factors, weights)
    levels = []
    for axis, factor in enumerate(factors):
        shown = {place: name for place, name in enumerate(factor.levels, 1) if name not in excluded}
        if use_na == "always" or (use_na == "ifany" and missing(factor).any()):
            shown[0] = "<NA>"
        counts = counts.take(np.array(list(shown), dtype=np.intp), axis)
        levels.append(list(shown.values()))
    return table_of(Cells(counts, names, levels))


def _by_distinct_names(names: Sequence[str], variables: Sequence[Any]) -> dict[str, Any]:
    """The variables under names that tell them apart in a message."""
    by_name = {}
    for number, (name, variable) in enumerate(zip(names, variables), 1):
        is_distinct = name != "" and names.count(name) == 1
        by_name[name if is_distinct else f"argument {number}"] = variable
    return by_name


def _read_exclude(exclude: Any) -> tuple[list[str], bool]:
    """The levels to leave out, and whether NA is among them."""
    if exclude is None:
        return [], False
    if exclude is np.nan:  # The default.
        return [], True
    value = value_of([exclude] if isinstance(exclude, str) else exclude, "exclude")
    gaps = missing(value)
    return strings(take(value, np.flatnonzero(~gaps))), bool(gaps.any())


@overload
def table(
    x: pd.DataFrame,
    /,
    *,
    exclude: Any = ...,
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
) -> Any: ...
@overload
def table(
    x: Any,
    /,
    *,
    exclude: Any = ...,
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
) -> Counts: ...
@overload
def table(
    x: Any,
    y: Any,
    /,
    *,
    exclude: Any = ...,
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
) -> CrossTable: ...
@overload
def table(*factors: Any, **named: Any) -> Any: ...
def table(
    *factors: Any,
    exclude: Any = np.nan,
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
    **named: Any,
) -> Counts | CrossTable:
    """Count the rows at each combination of levels.

    Args:
        factors: Vectors of equal length, or one frame. A plain variable names its dimension.
        exclude: The values to leave out. Unless NaN is one of them, missing values are counted.
        useNA: Whether missing values get a level: "no", "ifany" or "always".
        dnn: The names of the dimensions.
        named: More vectors, under the names of their dimensions.

    Returns:
        A DataFrame for two ways, and otherwise a Series. Its labels are text, as R spells them.

    Example:
        >>> table(cyl=data("mtcars")["cyl"])
        cyl
         4  6  8
        11  7 14
    """
    if "deparse_level" in named:
        raise LmfitError("`table` has no `deparse_level`; name the dimensions with `dnn`")
    if len(factors) == 1 and not named and is_frame(factors[0]):
        frame = as_frame(factors[0])
        names = [str(name) for name in frame.columns]
        variables = [column for _, column in frame.items()]
    else:
        caller = Caller(table)
        words = [caller.words(place, given, "") for place, given in enumerate(factors)]
        names = [str(word.value) if word.kind == "name" else "" for word in words] + list(named)
        variables = [*factors, *named.values()]
    if not variables:
        raise DataError("nothing to tabulate; pass one vector or more")
    values = paired_values(_by_distinct_names(names, variables))
    if dnn is not None:
        names = several(dnn)
        if len(names) != len(values):
            raise LmfitError(f"`dnn` must have a name for each of the {len(values)} dimensions")
    excluded, excludes_na = _read_exclude(exclude)
    if not useNA:
        useNA = "no" if excludes_na else "ifany"
    use_na = choose("useNA", useNA, ("no", "ifany", "always"))
    return _tabulate([as_factor(value) for value in values], names, use_na, excluded=excluded)


def xtabs(
    formula: str = "~.",
    data: Any = None,
    subset: Any = None,
    addNA: bool = False,
    *,
    na_rm: bool = False,
    na_action: str | None = None,
) -> Any:
    """A table from a formula: counts for `~ a + b`, and sums of `n` for `n ~ a + b`.

    Args:
        formula: The classifying variables, and on the left what to add up, if anything.
        data: The table that holds them.
        subset: The rows to use.
        addNA: Whether missing values get a level, where there are any.
        na_rm: Whether to pass over missing values of `n`, which otherwise make their cell NA.
        na_action: "na.omit" drops incomplete rows first, and "na.fail" refuses them.

    Returns:
        A table, as from `table`.

    Example:
        >>> xtabs("~ am + vs", data=data("mtcars"))
           vs
        am   0  1
          0 12  7
          1  6  7
    """
    caller = Caller(xtabs)
    source = Formula(formula, data, subset, na_action, caller)
    nodes = source.variables()
    if not nodes:
        raise source.misshapen("`~ a + b` or `n ~ a + b`")
    values = source.values(nodes if source.response is None else [*nodes, source.response])
    if na_action not in (None, "na.pass", "na_pass"):
        values = complete_rows(*values)
    weights = None
    if source.response is not None:
        weights = as_numbers(values.pop(), deparse(source.response))
        weights = np.where(np.isnan(weights), 0 if na_rm else NA, weights)
    names = list(map(deparse_without_backticks, nodes))
    counts = _tabulate(list(map(as_factor, values)), names, "ifany" if addNA else "no", weights)
    given = {
        "data": data,
        "subset": subset,
        "na_action": na_action,
        "na_rm": na_rm or None,
        "addNA": addNA or None,
    }
    words = {"formula": parse(formula), **call_words("xtabs", given, caller, {})}
    counts.attrs[CALL] = {
        "lines": deparse_lines(call("xtabs", list(words.items()))),
        "size": counts.size,
    }
    return counts


def margin_axes(cells: Cells, margin: Margin) -> list[int]:
    """numpy's axes for dimensions that are named, or numbered from 1."""
    axes = []
    for dimension in several(margin):
        if dimension and dimension in cells.names:
            axes.append(cells.names.index(dimension))
        elif dimension in range(1, cells.values.ndim + 1):
            axes.append(int(dimension) - 1)
        else:
            names = listed(f"`{name}`" for name in cells.names if name)
            choices = f" ({names})" if names else ""
            raise LmfitError(
                f"`margin` counts from 1 (rows) to {cells.values.ndim}, as in R, or is the name of "
                f"a dimension{choices}; it can't be {dimension!r}"
            )
    return axes


def _totals(cells: Cells, kept: Sequence[int]) -> Array:
    """The sums over all but the `kept` axes. The others stay, with a length of one."""
    others = tuple(axis for axis in range(cells.values.ndim) if axis not in kept)
    return cells.values.sum(axis=others, keepdims=True)


@overload
def prop_table(x: CrossTable, margin: Margin = None) -> CrossTable: ...
@overload
def prop_table(x: Counts, margin: Margin = None) -> Counts: ...
@overload
def prop_table(x: Any, margin: Margin = None) -> Any: ...
@np.errstate(all="ignore")
def prop_table(x: Any, margin: Margin = None) -> Any:
    """A table's cells as shares of the whole, or of their margins. `proportions` is the same.

    Args:
        x: A table, or any numbers.
        margin: What adds up to one: 1 for each row, 2 for each column, or a dimension's name.

    Returns:
        The shares, in the shape and the type of `x`.

    Example:
        >>> prop_table(table(am=data("mtcars")["am"]))
        am
              0       1
        0.59375 0.40625
    """
    cells = cells_of(x)
    shares = cells.values / _totals(cells, margin_axes(cells, margin))
    if isinstance(x, Counts | CrossTable) or shares.ndim != np.ndim(x):
        return table_of(replace(cells, values=shares))
    if isinstance(x, pd.Series | pd.DataFrame):
        return x.astype(float) * 0.0 + shares  # This keeps its labels and its way of printing.
    return shares


proportions = prop_table


def margin_table(x: Any, margin: Margin = None) -> Any:
    """A table summed over all its dimensions but some.

    Args:
        x: A table.
        margin: The dimensions to keep, by name or counting from 1.

    Returns:
        The smaller table, or the grand total if no dimension is kept.

    Example:
        >>> margin_table(xtabs("~ am + vs", data=data("mtcars")), 1)
        am
         0  1
        19 13
    """
    cells = cells_of(x)
    axes = margin_axes(cells, margin)
    if not axes:
        return cells.values.sum().item()
    levels = [cells.levels[axis] for axis in axes]
    sums = np.moveaxis(_totals(cells, axes), axes, range(len(axes))).reshape([*map(len, levels)])
    return table_of(Cells(sums, [cells.names[axis] for axis in axes], levels))


def _margins_along(values: Array, axis: int, FUN: Any) -> dict[str, Array]:
    """The margins that `addmargins` adds to one dimension, under the names of their levels."""
    if FUN is None:
        return {"Sum": values.sum(axis=axis)}
    functions = FUN if isinstance(FUN, Mapping) else {getattr(FUN, "__name__", ""): FUN}
    if not all(map(callable, functions.values())):
        raise LmfitError(
            f"`FUN` must be a function, such as `mean`, or a dict of them, not {FUN!r}"
        )
    margins = {}
    for name, function in functions.items():
        margins[name] = np.apply_along_axis(function, axis, values)
        if np.ndim(margins[name]) != values.ndim - 1:
            raise LmfitError("`FUN` must give one number; for several, pass a dict of functions")
    return margins


def addmargins(
    A: Any, margin: Margin = None, FUN: Callable[..., Any] | Mapping[str, Any] | None = None
) -> Any:
    """A table with its totals.

    Args:
        A: A table.
        margin: The dimensions that get a level `Sum`, by name or counting from 1; all by default.
        FUN: A function of an array in place of the sum, or several in a dict, by name.

    Returns:
        The larger table.

    Example:
        >>> addmargins(table(am=data("mtcars")["am"]))
        am
          0   1 Sum
         19  13  32
    """
    cells = cells_of(A)
    values = cells.values
    levels = list(cells.levels)
    for axis in margin_axes(cells, margin) or range(values.ndim):
        margins = _margins_along(values, axis, FUN)
        values = np.concatenate([values, np.stack(list(margins.values()), axis)], axis)
        levels[axis] = [*levels[axis], *margins]
    if isinstance(A, Table):
        return matrix_of(Cells(values, cells.names, levels), isinstance(A, CrossMatrix))
    return table_of(Cells(values, cells.names, levels))
