"""Learning from all rows, innermost calls first, in a pass for each depth of nesting."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Rows, check_text
from lmfit_r.design.partitions.allowed import BY_DISTINCT, BY_EXTREMES, BY_SUMS, MAKE_TEXT, Analysis
from lmfit_r.design.partitions.order import exact_quantiles
from lmfit_r.design.partitions.passes import projected, reduced, rows_of, stacked
from lmfit_r.design.partitions.recipe import Reader, Recipe
from lmfit_r.design.partitions.sums import Sums, merged_sums, state_of, sums_of
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import blaming, error_at
from lmfit_r.language.scope import Scope, column_of
from lmfit_r.language.tree import Node
from lmfit_r.values import times
from lmfit_r.values.convert import to_value
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import (
    Factor,
    Times,
    Value,
    array_of,
    as_factor,
    check_levels,
    one_of_each,
)

_MAKE_TIMES = ("as.Date", "as.POSIXct")


@dataclass(frozen=True, eq=False)
class _Lesson:
    """One thing to learn about the variable `label`."""

    label: str
    kind: Literal["type", "text", "distinct", "extremes", "sums"]
    node: Node
    rows: tuple[Node, ...]  # The expressions to look at.
    options: tuple[tuple[str, Node], ...] = ()


def _distinct_rows(values: list[Value]) -> Array:
    factors = [value if isinstance(value, Factor) else as_factor(value) for value in values]
    if len(factors) == 1:
        rows = one_of_each(factors[0].codes, len(factors[0].levels))
    else:
        cells = occurring_cells([factor.codes for factor in factors])
        rows = one_of_each(cells, cells.max(initial=-1) + 1)
    check_levels(len(rows) - 1)
    return rows


def _extreme_rows(value: Value) -> list[int]:
    """The rows of the ends, finite or not, of the least size, of a gap and of a time of day."""
    x = array_of(value)
    keys = [np.isnan(x), *(np.where(np.isfinite(x), own, -np.inf) for own in (x, -x, -np.abs(x)))]
    keys += [x == np.inf, x == -np.inf]
    if isinstance(value, Times) and value.dates:
        keys.append(np.nan_to_num(times.clock(value) % times.DAY))
    return [row for key in keys for row in np.atleast_1d(key.argmax(axis=0)).tolist()]


def _typical_rows(name: str, column: pd.Series) -> list[int]:
    """Rows that show what a column holds, where a partition's own may not."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [0]
    value = to_value(column, name)
    if isinstance(value, Factor) and value.cells:
        raise DataError(f"`{name}` mixes numbers and text; convert it with `dd.to_numeric`")
    rows = [int(column.notna().to_numpy().argmax())]
    if column.dtype == object:
        kinds, found = pd.factorize(column.map(type))
        rows += one_of_each(kinds, len(found)).tolist()
    return [*rows, *_extreme_rows(value)] if isinstance(value, Times) else rows


def _witnesses(reader: Reader, lesson: _Lesson) -> pd.DataFrame:
    """The rows of a table that matter to a lesson."""
    table, names = reader.table, reader.recipe.columns[lesson.label]
    if lesson.kind == "type":
        rows: Any = _typical_rows(lesson.node.value, column_of(table, lesson.node.value))  # type: ignore[arg-type]
    elif lesson.kind == "extremes":
        rows = [
            x for value in reader.values(lesson.label, lesson.rows) for x in _extreme_rows(value)
        ]
    else:
        values = reader.values(lesson.label, lesson.rows)
        if lesson.kind == "text" and not isinstance(values[0], Factor):
            values = [np.zeros(1)]
        elif lesson.kind == "text" and len(values[0].levels) > limits.LEVELS:  # type: ignore[union-attr]
            # It is refused in any case, but numbers or dates as text have a better message.
            check_text(lesson.label, values[0], Rows(table.index))  # type: ignore[arg-type]
        rows = _distinct_rows(values)
    return rows_of(table, names, np.unique(rows))


def _study(recipe: Recipe, lessons: list[_Lesson], table: pd.DataFrame) -> list[Any] | None:
    if not len(table):
        return None
    reader, results = Reader(recipe, table), list[Any]()
    for lesson in lessons:
        if lesson.kind != "sums":
            results.append(_witnesses(reader, lesson))
            continue
        values = reader.values(lesson.label, lesson.rows, [node for _, node in lesson.options])
        options = dict(zip(dict(lesson.options), values[len(lesson.rows) :]))
        with blaming(lesson.node):
            results.append(sums_of(lesson.node.function, values[: len(lesson.rows)], options))
    return results


def _merged(recipe: Recipe, lessons: list[_Lesson], parts: list[list[Any]]) -> list[Any]:
    return [
        merged_sums(list(same))
        if lesson.kind == "sums"
        else _witnesses(Reader(recipe, stacked(same)), lesson)
        for lesson, same in zip(lessons, zip(*parts))
    ]


class _Syllabus:
    """The lessons that some variables need, by the pass in which each can be learnt."""

    def __init__(self, analysis: Analysis, empty: pd.DataFrame) -> None:
        self.analysis, self.empty = analysis, empty
        self.passes: dict[int, list[_Lesson]] = defaultdict(list)

    def _dtype(self, node: Node) -> Any:
        column = column_of(self.empty, node.value) if node.kind == "name" else None
        return None if column is None else column.dtype

    def _has_open_type(self, node: Node) -> bool:
        """Whether a column's values may be read differently in different partitions."""
        from dask.dataframe.utils import UNKNOWN_CATEGORIES

        dtype = self._dtype(node)
        if isinstance(dtype, pd.CategoricalDtype):
            return UNKNOWN_CATEGORIES in dtype.categories.tolist()
        plain = dtype is None or isinstance(dtype, pd.StringDtype) or dtype.kind in "biufmU"
        return not plain

    def _may_be_times(self, node: Node) -> bool:
        for own in self.analysis.walk(node):
            dtype = self._dtype(own)
            if dtype is not None and dtype.kind in "MO" and self._has_open_type(own):
                return True
            if own.kind == "call" and self.analysis.builtin(own) in (*_MAKE_TIMES, ""):
                return True
        return False

    def may_be_text(self, node: Node) -> bool:
        name, dtype = self.analysis.builtin(node), self._dtype(node)
        if dtype is not None:
            return dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype)
        if name in ("I", "unclass") or node.kind == "paren":
            return any(map(self.may_be_text, node.args))
        own = node.kind == "call" and not name
        return own or name in MAKE_TEXT or name in ("ifelse", "as.matrix")

    def _own(self, label: str, node: Node) -> list[_Lesson]:
        """What a node itself must learn, once its operands have."""
        analysis, name = self.analysis, self.analysis.builtin(node)
        if node.kind == "name":
            return [_Lesson(label, "type", node, ())] * self._has_open_type(node)
        if not any(map(analysis.by_row, analysis.operands(node))):
            return []
        if node.kind == "chain" and self._may_be_times(node):  # The least gap settles its unit.
            ends = [place + 1 for place, symbol in enumerate(node.tags) if symbol == "-"]
            gaps = [replace(node, args=node.args[: x + 1], tags=node.tags[:x]) for x in ends]
            return [_Lesson(label, "extremes", node, (x,)) for x in gaps if analysis.by_row(x)]
        pairs = analysis.arguments(node) if name else []
        rows = tuple(operand for _, operand in pairs if analysis.by_row(operand))
        options = {tag: x for tag, x in pairs if not analysis.by_row(x) and x.value != "NULL"}
        at_quantiles = "df" in options and "knots" not in options
        if name in ("bs", "ns") and at_quantiles and "Boundary_knots" in options:
            raise error_at(node, "on a Dask DataFrame, `Boundary.knots` needs `knots`, not `df`")
        if name in BY_SUMS and (name not in BY_EXTREMES or at_quantiles):
            return [_Lesson(label, "sums", node, rows, tuple(options.items()))]
        if name in BY_EXTREMES:
            return [_Lesson(label, "extremes", node, (node,) if name == "difftime" else rows)]
        return [_Lesson(label, "distinct", node, rows)] * (name in BY_DISTINCT)

    def add(self, label: str, node: Node) -> int:
        """Enter the lessons of an expression, and say how many passes they take."""
        depth = max((self.add(label, own) for own in self.analysis.operands(node)), default=0)
        lessons = self._own(label, node)
        if lessons:
            self.passes[depth] += lessons
        return depth + bool(lessons)


def _quantiles(
    source: Any,
    recipe: Recipe,
    lesson: _Lesson,
    counts: Callable[[Array], Array],
    count: int,
    probabilities: Array,
) -> Array:
    def run(task: Callable[[Array], Any], merge: Callable[[list[Any]], Any]) -> Any:
        def on_values(table: pd.DataFrame) -> Any:
            if not len(table):
                return None
            x = flat_numbers(Reader(recipe, table).values(lesson.label, lesson.rows)[0])
            return task(x[counts(x)])

        return reduced(projected(source, recipe.columns[lesson.label]), on_values, merge, "Sorting")

    return exact_quantiles(run, count, probabilities)


def _taught(source: Any, recipe: Recipe, lessons: list[_Lesson]) -> Recipe:
    columns = projected(source, recipe.names([lesson.label for lesson in lessons]))
    study, merge = partial(_study, recipe, lessons), partial(_merged, recipe, lessons)
    results = reduced(columns, study, merge, "Learning")
    if results is None:
        raise DataError("the data have no rows")
    witnesses, states = dict(recipe.witnesses), dict(recipe.states)
    for lesson, result in zip(lessons, results):
        if isinstance(result, Sums):
            quantiles = partial(_quantiles, source, recipe, lesson)
            with blaming(lesson.node):
                states[deparse(lesson.node)] = state_of(lesson.node.function, result, quantiles)
        else:
            earlier = [witnesses[lesson.label]] if lesson.label in witnesses else []
            witnesses[lesson.label] = stacked([*earlier, result], ignore_index=True)
    return replace(recipe, witnesses=witnesses, states=states)


def analysis_of(source: Any, scope: Scope) -> Analysis:
    """The analysis of expressions in a Dask DataFrame's columns and the levels of its index."""
    names = (*source.columns, *(name for name in source._meta.index.names if name is not None))
    return Analysis(set(map(str, names)), scope)


def learnt(source: Any, nodes: Mapping[str, Node], coded: Collection[str], scope: Scope) -> Recipe:
    """The recipe for some variables. Text among those that are `coded` gets all its levels.

    The unit and the sums that the scope remembers are kept, so a fit's variables stay as they were.
    """
    analysis, memory = analysis_of(source, scope), scope.memory
    states = dict(memory.states)
    analysis.admit(nodes)
    syllabus = _Syllabus(analysis, source._meta)
    for label, node in nodes.items():
        depth = syllabus.add(label, node)
        if label in coded and syllabus.may_be_text(node):
            syllabus.passes[depth].append(_Lesson(label, "text", node, (node,)))
    columns = {label: analysis.columns(node) for label, node in nodes.items()}
    constants = {x: value for x, value in memory.inputs.items() if x not in analysis.known}
    recipe = Recipe(dict(nodes), columns, constants, dict(memory.functions), set(memory.float32))
    recipe = replace(recipe, states=states)
    for depth in range(max(len(syllabus.passes), 1)):
        lessons = [
            x for x in syllabus.passes[depth] if x.kind != "sums" or deparse(x.node) not in states
        ]
        if lessons:
            recipe = _taught(source, recipe, lessons)
        if not depth:  # The first pass has seen every column of timestamps.
            unit = memory.time_unit or times.timestamp_unit(recipe.timestamps().values())
            recipe = replace(recipe, time_unit=unit)
    return recipe
