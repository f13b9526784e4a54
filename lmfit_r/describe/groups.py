"""A function applied to each group of rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array, rows_by_cell
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.base.numbers import NA
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import Formula, as_numbers, complete, paired_values
from lmfit_r.describe.selecting import shaped_like
from lmfit_r.describe.showing import shown
from lmfit_r.describe.statistics import mean
from lmfit_r.describe.tables import cell_codes, is_frame
from lmfit_r.language.deparse import deparse, unquoted
from lmfit_r.language.tree import Node
from lmfit_r.listings.cells import MATRICES
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.cross_tables import Cells, matrix_of, table_of
from lmfit_r.results.pandas_types import vector
from lmfit_r.results.printable import Printed
from lmfit_r.values.convert import as_frame, to_python
from lmfit_r.values.matching import numbered
from lmfit_r.values.vectors import Factor, Value, as_factor, length, take, type_name

Groups = list[Array]


class ByLevel(Printed, dict):
    """A dict of each group's result, which prints as R's list."""

    def _listing(self, style: Style) -> Listing:
        return [Section(shown(dict(self), style).split("\n"))]


def _named(by: Any, prefix: str) -> dict[str, Any]:
    """One grouping vector, or several in a list, a dict or a frame."""
    if is_frame(by):
        return {
            str(name): own
            for name, own in (by if isinstance(by, Mapping) else as_frame(by)).items()
        }
    nested = isinstance(by, list | tuple) and len(by) > 0 and np.ndim(by[0]) == 1
    return {f"{prefix}{at}": own for at, own in enumerate(by if nested else [by], 1)}


def _groups(factors: Sequence[Factor]) -> Groups:
    """The rows of each combination that occurs, the first factor varying fastest."""
    rows = np.flatnonzero(np.all([factor.codes >= 0 for factor in factors], axis=0))
    codes = np.array([factor.codes[rows] for factor in factors])
    return [rows[cell] for cell in rows_by_cell(codes)] if len(rows) else []


def _level_order(value: Factor, FUN: Any) -> Callable[[str], int]:
    """The key by which R finds extremes; Python's own order is that of the characters' codes."""
    if FUN is sum or not (value.ordered or value.text):
        raise DataError(f"`{FUN.__name__}` has no meaning for {type_name(value)}")
    return {level: place for place, level in enumerate(as_factor(value).levels)}.__getitem__


def _results(
    value: Value, groups: Groups, FUN: Any, keywords: Mapping[str, Any], more: tuple = ()
) -> list[Any]:
    if not callable(FUN):
        raise LmfitError(f"`FUN` must be a function, such as `mean`, not {FUN!r:.60}")
    # Arrays, in which a gap spreads as it does in R; a Series would skip it.
    parts = [to_python(take(value, rows)) for rows in groups]
    if isinstance(value, Factor) and FUN in (min, max, range, sum):
        keywords = {"key": _level_order(value, FUN), **keywords}
    if FUN is range:  # Python's own could do nothing with a group.
        return [
            [NA if pd.isna(part).any() else end(part, **keywords) for end in (min, max)]
            for part in parts
        ]
    if FUN in (min, max, sum):  # With a gap, Python's own extremes depend on the order of the rows.
        return [NA if pd.isna(part).any() else FUN(part, *more, **keywords) for part in parts]
    if getattr(FUN, "__module__", "").startswith("pandas."):
        parts = [pd.Series(part) for part in parts]
    return [FUN(part, *more, **keywords) for part in parts]


def tapply(X: Any, INDEX: Any, FUN: Callable[..., Any], *more: Any, **keywords: Any) -> Any:
    """Apply a function to the values in each cell of a classification.

    Args:
        X: The values.
        INDEX: A grouping vector, or several in a list, a dict or a frame.
        FUN: A function of an array. numpy's and pandas' own are called as they are.
        more: More arguments for `FUN`, after the values.
        keywords: Others by name, such as `na_rm=True`.

    Returns:
        A Series for one factor and a DataFrame for two, with NA in empty cells. If `FUN` gives
        anything but one number, its results by level.

    Example:
        >>> d = data("ToothGrowth")
        >>> tapply(d["len"], d["supp"], mean)
              OJ       VC
        20.66333 16.96333
    """
    by = _named(INDEX, "")
    value, *others = paired_values({"X": X, **{f"INDEX${name}": own for name, own in by.items()}})
    factors = [as_factor(other) for other in others]
    shape = [size - 1 for size in cell_codes(factors)[1]]
    groups, levels = _groups(factors), [factor.levels for factor in factors]
    if isinstance(value, Factor) and value.ordered and FUN in (min, max):
        value = np.where(value.codes < 0, NA, value.codes + 1.0)  # R's array keeps only the codes.
    results = _results(value, groups, FUN, keywords, more)
    places = [tuple(factor.codes[rows[0]] for factor in factors) for rows in groups]
    if not all(np.size(one) == 1 and np.asarray(one).dtype.kind in "fiu" for one in results):
        keys = (".".join(own[at] for own, at in zip(levels, place)) for place in places)
        return ByLevel(zip(keys, results))
    cells = np.full(shape, NA)
    for place, result in zip(places, results):
        cells[place] = np.asarray(result).item()
    named = is_frame(INDEX)
    whole = Cells(cells, list(by) if named else [""] * len(by), levels)
    if len(shape) == 2:
        return matrix_of(whole, named)
    return table_of(whole) if named or len(shape) > 2 else vector(cells, levels[0])


def _from_formula(source: Formula, data: Any) -> tuple[list[str], list[Value], int]:
    """Names and complete rows, the grouping variables first, and how many of those there are."""
    left = source.response
    if left is None:
        raise source.misshapen("`y ~ group`")
    if unquoted(left) == "." and data is not None:
        right = Formula(f"~{deparse(source.right)}", data, None, None, Caller(aggregate))
        by = right.variables()
        used = set(map(unquoted, by))
        responses = [Node("name", name) for name in as_frame(data).columns if name not in used]
    else:
        by = source.variables()
        responses = list(left.args) if (left.kind, left.value) == ("call", "cbind") else [left]
    nodes = [*by, *responses]
    return list(map(unquoted, nodes)), complete(*source.values(nodes)), len(by)


def aggregate(
    x: Any,
    by: Any = None,
    FUN: Callable[..., Any] | None = None,
    data: Any = None,
    subset: Any = None,
    **keywords: Any,
) -> pd.DataFrame:
    """Apply a function to each variable in each group, and give a frame.

    Args:
        x: A formula such as "cbind(y, z) ~ a + b", which drops incomplete rows; a frame; a vector.
        by: Grouping vectors in a list, a dict or a frame. After a formula, the data.
        FUN: A function of an array. If it gives several values, each gets a column.
        data: The table that holds a formula's variables.
        subset: The rows to use, with a formula.
        keywords: More arguments for `FUN`, such as `na_rm=True`.

    Returns:
        A DataFrame with a row for each group that occurs.

    Example:
        >>> aggregate("len ~ supp", data=data("ToothGrowth"), FUN=median)
          supp   len
        1   OJ  22.7
        2   VC  16.5
    """
    if isinstance(x, str):
        data = by if data is None else data
        names, values, ways = _from_formula(Formula(x, data, subset, None, Caller(aggregate)), data)
    elif by is None or data is not None or subset is not None:
        raise LmfitError("give a formula with `data` and `subset`, or values with `by`")
    else:
        keys, columns = _named(by, "Group."), _named(x if is_frame(x) else {"x": x}, "")
        names, ways = [*keys, *columns], len(keys)
        values = paired_values({**{f"by${name}": own for name, own in keys.items()}, **columns})
    factors = [as_factor(value) for value in values[:ways]]
    groups = _groups(factors) if ways else [np.arange(length(values[0]))]
    if not groups:
        raise DataError("there are no complete rows to aggregate")
    firsts = np.array([rows[0] for rows in groups] if ways else [], dtype=np.intp)
    parts = [pd.Series(to_python(take(v, firsts)), name=n) for n, v in zip(names[:ways], values)]
    matrices = []
    for name, value in zip(names[ways:], values[ways:]):
        results = _results(value, groups, FUN, keywords)
        wide = pd.DataFrame([_row(result) for result in results])
        labels = [name] if wide.shape[1] == 1 else [f"{name}.{own}" for own in wide.columns]
        parts += [column.rename(label) for label, (_, column) in zip(labels, wide.items())]
        if len(labels) > 1:
            matrices.append(labels)
    frame = pd.concat(parts, axis=1).set_axis(numbered(len(groups)))
    if matrices:
        frame.attrs[MATRICES] = matrices
    return frame


def _row(result: Any) -> dict[Any, Any]:
    if isinstance(result, pd.Series | Mapping):
        return dict(result.items())
    return dict(enumerate(result if np.ndim(result) else [result], 1))


def ave(x: Any, *groups: Any, FUN: Callable[..., Any] = mean) -> Any:
    """For each row, the mean of its group, or another function of the group's values.

    Args:
        x: Numbers.
        groups: The variables whose combinations are the groups. As in R, a row that is in no
            group keeps its value.
        FUN: A function that gives one number for a group, or one for each of its rows.

    Returns:
        Numbers, with the labels of `x`.

    Example:
        >>> ave([1, 3, 10], ["a", "a", "b"])
        [1]  2  2 10
    """
    named = {f"argument {at}": group for at, group in enumerate(groups, 2)}
    given, *factors = paired_values({"x": x, **named})
    numbers = as_numbers(given, "x")
    parts = _groups(list(map(as_factor, factors))) if factors else [np.arange(len(numbers))]
    result = numbers.copy()
    for rows in parts:
        result[rows] = FUN(numbers[rows])
    return shaped_like(x, result)
