"""What is to be plotted, from vectors, tables or a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.core.call import expression, parse_terms
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import as_numbers
from lmfit_r.graphics.colours import is_colour
from lmfit_r.graphics.parameters import MARKS, GraphicalParameters
from lmfit_r.language.deparse import deparse, unquoted
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.results.cross_tables import Counts
from lmfit_r.results.printable import Record
from lmfit_r.values import operators, times
from lmfit_r.values.convert import as_frame, is_foreign_table, to_value
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import DAY, Factor, Matrix, Times, Value, length, numbers, take

Named = tuple[str, Value]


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
        value = times.parsed(value)
    if isinstance(value, Times) and value.dates:
        return times.seconds(value) / DAY
    if isinstance(value, Factor) and not value.text:
        return np.where(value.codes < 0, np.nan, value.codes + 1.0)
    return as_numbers(value, name)


def vector_argument(thing: Any, name: str) -> Value:
    """An argument that must be data."""
    value = to_value(thing, name)
    if value is None:
        raise DataError(f"`{name}` must be a vector of values, not a {type(thing).__name__}")
    return value


def numeric_argument(thing: Any, name: str) -> Array:
    """An argument that must be numbers."""
    value = vector_argument(thing, name)
    if isinstance(value, Factor):
        raise DataError(f"`{name}` must be numeric; to draw counts, write `barplot(table({name}))`")
    return numbers(value).ravel(order="F")


def argument_label(caller: Caller, argument: str | int, thing: Any) -> str:
    """How the caller wrote an argument; else a Series' own name."""
    name = thing.name if isinstance(thing, pd.Series) else None
    return deparse(caller.words(argument, thing, name if isinstance(name, str) else str(argument)))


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
    first, count = variables[0][0], length(variables[0][1])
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
    """Vectors whose rows surely go together, and with those of `col`, `pch`..."""
    match_rows({**things, **_by_row(pars)})
    return [vector_argument(thing, name) for name, thing in things.items()]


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
        code = not given.isalnum() or given in scope.outside or given in scope.columns()
        return code and (not is_colour(given) or (len(given) == 1 and given in scope.columns()))
    if name == "labels":
        return given in scope.columns()
    return name != "pch" or len(given) > 1


@np.errstate(all="ignore")
def formula_variables(
    formula: str, data: Any, subset: Any, pars: GraphicalParameters, caller: Caller
) -> tuple[Named | None, list[Named]]:
    """A formula's response and other variables. `subset` also picks from `col`, `pch`..."""
    table = None if data is None else as_frame(data)
    terms, scope = parse_terms(formula, table)[1], Scope(table, caller)
    labels = [label for label in (terms.response, *terms.predictors) if label is not None]
    if not labels:
        raise LmfitError("the formula has no variables to plot")
    nodes = [terms.variables[label] for label in labels]
    variables = [(unquoted(node), evaluate(node, scope)) for node in nodes]
    count = _same_length(variables)
    for name, given in _by_row(pars).items():
        if _is_expression(name, given, scope):
            pars.given[name] = evaluate(parse(given), scope)
        elif isinstance(given, pd.Series) and len(given) == count:
            pars.given[name] = scope.admit(name, given)
    if (condition := expression("subset", subset, scope)) is not None:
        rows = operators.positions(evaluate(condition, scope), count)
        rows = rows[rows >= 0]
        variables = [(label, take(value, rows)) for label, value in variables]
        for name in _by_row(pars):
            if name in pars and length(value := pars.value(name, None)) == count:
                pars.given[name] = take(value, rows)
    return (None, variables) if terms.response is None else (variables[0], variables[1:])


def against_index(name: str, value: Value) -> Points:
    """One vector, against its positions."""
    return Points(np.arange(1.0, length(value) + 1), value, "Index", name, alone=True)


def level_positions(levels: Sequence[str]) -> Array:
    """Where a table's levels go: at their values if all are numbers, or else at 1, 2, 3..."""
    values = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(float)
    return values if np.isfinite(values).all() else np.arange(1.0, len(levels) + 1)


def _of_one(x: Any, pars: GraphicalParameters, caller: Caller) -> Points:
    name = argument_label(caller, "x", x)
    if isinstance(x, Counts) and x.index.nlevels == 1:
        return Points(level_positions(list(x.index)), vector_argument(x, name), "", name)
    fields = x._fields if isinstance(x, Record) else x if isinstance(x, Mapping) else ()
    if {"x", "y"} <= set(fields):
        across, up = paired_vectors({"x": x["x"], "y": x["y"]})
        return Points(across, up, f"{name}$x", f"{name}$y")
    if not is_table(x):
        return against_index(name, *matched_vectors({"x": x}, pars))
    parts = named_columns(x)
    if len(parts) < 2:
        return against_index(*(parts[0] if parts else (name, np.empty(0))))
    match_rows({"x": x, **_by_row(pars)})
    _same_length(parts)
    xlab, ylab = (f"{name}[,{own}]" if isinstance(x, np.ndarray) else own for own, _ in parts[:2])
    return Points(parts[0][1], parts[1][1], xlab, ylab)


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
        return Points(others[0][1], response[1], others[0][0], response[0])
    check_no_data(data, subset)
    if y is None:
        return _of_one(x, pars, caller)
    across, up = paired_vectors({"x": x, "y": y}, pars)
    return Points(across, up, argument_label(caller, "x", x), argument_label(caller, "y", y))


def point_positions(points: Points) -> tuple[Array, Array]:
    """Points as places on the axes."""
    for name, value in ((points.xlab, points.x), (points.ylab, points.y)):
        if isinstance(value, Matrix) and value.values.shape[1] != 1:
            raise DataError(f"`{name}` has {value.values.shape[1]} columns; plot one at a time")
    return axis_positions(points.x, points.xlab), axis_positions(points.y, points.ylab)
