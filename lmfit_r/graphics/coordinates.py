"""What is to be plotted, from vectors, tables or a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.call import argument_expression, parse_terms
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import as_numbers
from lmfit_r.graphics.colours import is_colour
from lmfit_r.graphics.graphical_parameters import MARKS, GraphicalParameters, recycle
from lmfit_r.language.deparse import deparse, deparse_without_backticks
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.results.cross_tables import Counts
from lmfit_r.results.printable import Record
from lmfit_r.values import operators, times
from lmfit_r.values.convert import to_value
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import DAY, Factor, Matrix, Times, Value, length, numbers, take

Named = tuple[str, Value]  # A variable with its label.


@dataclass(frozen=True)
class Points:
    """Coordinates, and the words for them."""

    x: Value
    y: Value
    xlab: str
    ylab: str
    alone: bool = False  # Whether `x` is just the positions of `y`.


def axis_positions(value: Value, name: str, dates: bool = False) -> Array:
    """Values as places on an axis: a factor's codes, or matplotlib's days since 1970."""
    if isinstance(value, Factor) and value.text and dates:
        value = times.parse_times(value)
    if isinstance(value, Times) and value.dates:
        return times.seconds(value) / DAY
    if isinstance(value, Factor) and not value.text:
        return np.where(value.codes < 0, np.nan, value.codes + 1.0)
    return as_numbers(value, name)


def vector_argument(thing: Any, name: str) -> Value:
    """An argument as an R vector. Anything that isn't data is refused."""
    value = to_value(thing, name)
    if value is None:
        raise DataError(f"`{name}` must be a vector of values, not a {type(thing).__name__}")
    return value


def numeric_argument(thing: Any, name: str) -> Array:
    """An argument as a flat array of numbers. Text and factors are refused."""
    value = vector_argument(thing, name)
    if isinstance(value, Factor):
        raise DataError(f"`{name}` must be numeric; to draw counts, write `barplot(table({name}))`")
    return numbers(value).ravel(order="F")


def argument_label(caller: Caller, argument: str | int, thing: Any) -> str:
    """An axis's default label: the caller's words for an argument, or else a Series' name."""
    fallback = str(argument)
    if isinstance(thing, pd.Series) and isinstance(thing.name, str):
        fallback = thing.name
    return deparse(caller.words(argument, thing, fallback))


def is_formula(thing: Any) -> bool:
    """Whether an argument is a formula."""
    return isinstance(thing, str) and "~" in thing


def is_table(thing: Any) -> bool:
    """Whether an argument has columns."""
    return isinstance(thing, Mapping) or is_foreign_table(thing) or getattr(thing, "ndim", 1) == 2


def named_columns(table: Any) -> list[Named]:
    """The columns of a table or a matrix, or the parts of a dict."""
    if isinstance(table, np.ndarray):
        names = getattr(table, "columns", range(1, table.shape[1] + 1))
        table = pd.DataFrame(np.asarray(table), columns=names)
    parts = table if isinstance(table, Mapping) else as_frame(table, "x")
    return [(str(name), vector_argument(column, str(name))) for name, column in parts.items()]


def _same_length(variables: list[Named]) -> int:
    """The length that all the variables must share."""
    first, first_value = variables[0]
    count = length(first_value)
    for name, value in variables:
        if length(value) != count:
            raise DataError(
                f"lengths differ: `{first}` has {count:,} values; `{name}` has {length(value):,}"
            )
    return count


def _by_row(pars: GraphicalParameters | None) -> dict[str, Any]:
    """The parameters that may have a value for each row."""
    return {} if pars is None else {name: pars.given.get(name) for name in (*MARKS, "labels")}


def matched_vectors(
    things: Mapping[str, Any], pars: GraphicalParameters | None = None
) -> list[Value]:
    """Arguments as vectors, once their row labels are found to agree, also with `col` and `pch`."""
    match_rows({**things, **_by_row(pars)})
    return [vector_argument(thing, name) for name, thing in things.items()]


def recycled_positions(things: Mapping[str, Any], pars: GraphicalParameters) -> list[Array]:
    """Coordinates as positions on the axes, each repeated to the length of the longest."""
    values = matched_vectors(things, pars)
    parts = [axis_positions(value, name, dates=True) for name, value in zip(things, values)]
    count = max(map(len, parts))
    if count and not all(map(len, parts)):
        raise DataError("some coordinates have no values, and others have")
    return [recycle(part, count) for part in parts]


def check_rows(pars: GraphicalParameters, labels: pd.Index) -> None:
    """Refuse a column of colours or symbols that is not for these rows of a fit."""
    for name, given in _by_row(pars).items():
        if isinstance(given, pd.Series) and len(given) > len(labels):
            raise DataError(
                f"`{name}` has {len(given):,} values, but the fit used {len(labels):,} rows; "
                "take it from `model_frame(fit)`"
            )
    match_rows({"fit": pd.DataFrame(index=labels), **_by_row(pars)})


def paired_vectors(
    things: Mapping[str, Any], pars: GraphicalParameters | None = None
) -> list[Value]:
    """Vectors of one length with their rows matched."""
    values = matched_vectors(things, pars)
    _same_length(list(zip(things, values)))
    return values


def _is_expression(name: str, given: Any, scope: Scope) -> bool:
    """Whether a parameter beside a formula is R text, as in `col="Species"`."""
    if not isinstance(given, str) or name == "lty":
        return False
    if name in ("col", "bg"):
        is_column = given in scope.columns()
        if given.isalnum() and not is_column and given not in scope.outside:
            return False
        # A colour's name wins over a variable's, apart from matplotlib's single letters.
        return not is_colour(given) or (is_column and len(given) == 1)
    if name == "labels":
        return given in scope.columns()
    return name != "pch" or len(given) > 1


def _evaluate_parameters(pars: GraphicalParameters, scope: Scope, count: int) -> None:
    """Replace parameters that are R text, or columns of `count` rows, by their values."""
    for name, given in _by_row(pars).items():
        if _is_expression(name, given, scope):
            pars.given[name] = evaluate(parse(given), scope)
        elif isinstance(given, pd.Series) and len(given) == count:
            pars.given[name] = scope.admit(name, given)


def _subset_parameters(pars: GraphicalParameters, rows: Array, count: int) -> None:
    """Keep these rows of each parameter that has a value for all `count` of them."""
    for name in _by_row(pars):
        if name in pars:
            value = pars.value(name, None)
            if length(value) == count:
                pars.given[name] = take(value, rows)


@np.errstate(all="ignore")
def formula_variables(
    formula: str, data: Any, subset: Any, pars: GraphicalParameters, caller: Caller
) -> tuple[Named | None, list[Named]]:
    """A formula's response and other variables. `subset` also picks from `col`, `pch`..."""
    table = None if data is None else as_frame(data)
    terms = parse_terms(formula, table)[1]
    scope = Scope(table, caller)
    labels = [label for label in (terms.response, *terms.predictors) if label is not None]
    if not labels:
        raise LmfitError("the formula has no variables to plot")
    nodes = [terms.variables[label] for label in labels]
    variables = [(deparse_without_backticks(node), evaluate(node, scope)) for node in nodes]
    count = _same_length(variables)
    _evaluate_parameters(pars, scope, count)
    condition = argument_expression("subset", subset, scope)
    if condition is not None:
        rows = operators.positions(evaluate(condition, scope), count)
        rows = rows[rows >= 0]  # A missing condition picks no row.
        variables = [(label, take(value, rows)) for label, value in variables]
        _subset_parameters(pars, rows, count)
    if terms.response is None:
        return None, variables
    return variables[0], variables[1:]


def against_index(name: str, value: Value) -> Points:
    """One vector, against its positions."""
    return Points(np.arange(1.0, length(value) + 1), value, "Index", name, alone=True)


def level_positions(levels: Sequence[str]) -> Array:
    """Where a table's levels go: at their values if all are numbers, or else at 1, 2, 3..."""
    values = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(float)
    return values if np.isfinite(values).all() else np.arange(1.0, len(levels) + 1)


def _has_x_and_y(thing: Any) -> bool:
    """Whether something is a list of coordinates, as `lowess` and `density` return."""
    if isinstance(thing, Record):
        return {"x", "y"} <= set(thing._fields)
    return isinstance(thing, Mapping) and {"x", "y"} <= set(thing)


def _points_of_columns(table: Any, name: str, pars: GraphicalParameters) -> Points:
    """A table's second column against its first, or its only one against the positions."""
    columns = named_columns(table)
    if not columns:
        return against_index(name, np.empty(0))
    if len(columns) == 1:
        return against_index(*columns[0])
    match_rows({"x": table, **_by_row(pars)})
    _same_length(columns)
    (xlab, across), (ylab, up) = columns[:2]
    if isinstance(table, np.ndarray):
        xlab, ylab = f"{name}[,{xlab}]", f"{name}[,{ylab}]"
    return Points(across, up, xlab, ylab)


def _points_of_x_alone(x: Any, pars: GraphicalParameters, caller: Caller) -> Points:
    name = argument_label(caller, "x", x)
    if isinstance(x, Counts) and x.index.nlevels == 1:
        return Points(level_positions(list(x.index)), vector_argument(x, name), "", name)
    if _has_x_and_y(x):
        across, up = paired_vectors({"x": x["x"], "y": x["y"]})
        return Points(across, up, f"{name}$x", f"{name}$y")
    if is_table(x):
        return _points_of_columns(x, name, pars)
    return against_index(name, *matched_vectors({"x": x}, pars))


def check_no_data(data: Any, subset: Any) -> None:
    """Refuse `data` and `subset` without a formula."""
    if data is not None or subset is not None:
        raise LmfitError('`data` and `subset` go with a formula, such as "y ~ x"')


def formula_data(second: Any, data: Any) -> Any:
    """A formula's data, which may come second without a name."""
    if second is not None and data is not None:
        raise LmfitError("a formula takes `data`, and no second vector")
    return second if data is None else data


def read_points(
    x: Any, y: Any, data: Any, subset: Any, pars: GraphicalParameters, caller: Caller
) -> Points:
    """R's `xy.coords`: two vectors, one, two columns, a result with `x` and `y`, or a formula."""
    if is_formula(x):
        response, others = formula_variables(x, formula_data(y, data), subset, pars, caller)
        if response is None or len(others) != 1:
            raise LmfitError('the formula must have one variable on each side, as in "y ~ x"')
        (xlab, across), (ylab, up) = others[0], response
        return Points(across, up, xlab, ylab)
    check_no_data(data, subset)
    if y is None:
        return _points_of_x_alone(x, pars, caller)
    across, up = paired_vectors({"x": x, "y": y}, pars)
    return Points(across, up, argument_label(caller, "x", x), argument_label(caller, "y", y))


def point_positions(points: Points) -> tuple[Array, Array]:
    """Points as places on the axes."""
    for name, value in ((points.xlab, points.x), (points.ylab, points.y)):
        if isinstance(value, Matrix) and value.values.shape[1] != 1:
            raise DataError(f"`{name}` has {value.values.shape[1]} columns; plot one at a time")
    return axis_positions(points.x, points.xlab), axis_positions(points.y, points.ylab)
