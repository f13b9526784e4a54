"""What was learnt from all rows, and a partition evaluated with it.

Much of what a formula learns depends only on a few rows: one of each level, the least and the
greatest. These *witnesses* are put in front of every partition while a variable is evaluated, so
the in-memory code sees all that it would see in the whole table. Sums go in `states` instead.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import DataError
from lmfit_r.base.options import Settings, settings
from lmfit_r.design.frame import Extras, Frame, check_one_unit, frame_of_values
from lmfit_r.design.partitions.passes import rows_of, stacked
from lmfit_r.design.subsets import SUBSET
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node
from lmfit_r.values import times
from lmfit_r.values.convert import from_series
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Times,
    Value,
    array_of,
    as_factor,
    length,
    relabelled,
    take,
    with_array,
)


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a worker needs to evaluate some variables."""

    nodes: dict[str, Node]
    columns: dict[str, list[str]]  # Those that each variable reads.
    constants: dict[str, Value]
    functions: dict[str, Callable[..., Any]]
    float32: set[str]
    witnesses: dict[str, pd.DataFrame] = field(default_factory=dict)
    states: dict[str, dict[Any, Any]] = field(default_factory=dict)
    time_unit: int | None = None
    levels: dict[str, Sequence[str]] = field(default_factory=dict)  # Where some go unused.
    # The options when it was learnt. They decide how numbers are written, and so name levels.
    options: Settings = field(default_factory=settings)

    def names(self, labels: Sequence[str] | None = None) -> list[str]:
        """The columns that some variables read, or that all do."""
        chosen = self.nodes if labels is None else labels
        return list(dict.fromkeys(name for label in chosen for name in self.columns[label]))

    def timestamps(self) -> dict[str, Times]:
        """The inputs that are timestamps: of a column, enough to show its unit."""
        inputs = dict(self.constants)
        for name in self.names():
            if columns := [rows[[name]] for rows in self.witnesses.values() if name in rows]:
                # Twice, lest one row be taken for a single timestamp.
                inputs[name] = from_series(stacked(2 * columns)[name])
        return {name: value for name, value in inputs.items() if times.is_timestamps(value)}


def _after(value: Value, count: int) -> Value:
    if exact_of(value) is not None:
        return take(value, np.arange(count, length(value)))
    return with_array(value, array_of(value)[count:]) if count else value


class Reader:
    """Evaluates a recipe's variables on some rows."""

    def __init__(self, recipe: Recipe, table: pd.DataFrame) -> None:
        self.recipe, self.table, self.states = recipe, table, copy.deepcopy(recipe.states)
        self.scope = self._scope(table)

    def _scope(self, table: pd.DataFrame) -> Scope:
        recipe, unit = self.recipe, self.recipe.time_unit
        constants = {
            name: times.in_unit(value, unit) if unit and times.is_timestamps(value) else value
            for name, value in recipe.constants.items()
        }
        memory = Memory(constants, set(), dict(recipe.functions), self.states, table.index)
        memory.float32, memory.time_unit = set(recipe.float32), unit
        return Scope(table, {}, memory=memory)

    def witnessed(self, label: str) -> tuple[Scope, int]:
        """A scope with a variable's witnesses in front of the rows, and how many those are."""
        witnesses = self.recipe.witnesses.get(label)
        if witnesses is None:
            return self.scope, 0
        own = rows_of(self.table, self.recipe.columns[label])
        return self._scope(stacked([witnesses, own], ignore_index=True)), len(witnesses)

    def values(self, label: str, rows: Sequence[Node], others: Sequence[Node] = ()) -> list[Value]:
        """Parts of a variable: some that have a value for each row, and then some that don't."""
        scope, skip = self.witnessed(label)
        by_row = [_after(evaluate(node, scope), skip) for node in rows]
        return [*by_row, *(evaluate(node, scope) for node in others)]

    def variable(self, label: str, coded: bool = False) -> Value:
        """A whole variable. If `coded`, text has the levels of all rows, in their order."""
        scope, skip = self.witnessed(label)
        scope.counted = []
        value = evaluate(self.recipe.nodes[label], scope)
        check_one_unit(label, scope.counted)
        if (count := length(value) - skip) != len(self.table):
            raise DataError(f"`{label}` has {count:,} values for {len(self.table):,} rows")
        if coded and isinstance(value, Factor) and value.text:
            value = replace(as_factor(value), text=True, formatted=value.formatted)
        memory = self.scope.memory
        if scope is not self.scope:
            for name in scope.memory.from_data:
                memory.inputs[name] = _after(scope.memory.inputs[name], skip)
            memory.from_data |= scope.memory.from_data
            memory.float32 |= scope.memory.float32
        return _after(value, skip)


@dataclass(frozen=True, eq=False)
class Framer:
    """Makes the model frame of some rows, with the levels of all."""

    terms: Terms
    extras: Extras
    recipe: Recipe

    @property
    def coded(self) -> list[str]:
        """The variables whose levels matter."""
        return [label for label in (self.terms.response, *self.terms.predictors) if label]

    @np.errstate(all="ignore")
    def uncoded(self, table: pd.DataFrame) -> Frame:
        """The frame in which text is still known for text, and every level is still there."""
        reader, coded = Reader(self.recipe, table), set(self.coded)
        values = {label: reader.variable(label, label in coded) for label in self.recipe.nodes}
        if SUBSET in values and not isinstance(values[SUBSET], Logical):
            raise DataError('on a Dask DataFrame `subset` must be a condition, such as "x > 0"')
        return frame_of_values(self.terms, self.extras, values, reader.scope, whole=False)

    def finished(self, frame: Frame) -> Frame:
        """Such a frame with the levels that the model uses."""
        factors = {x: own for x in self.coded if isinstance(own := frame.values[x], Factor)}
        for label, value in factors.items():
            if (levels := self.recipe.levels.get(label)) is not None:
                codes = relabelled(value, value.levels, levels)
                value = replace(value, codes=codes, levels=levels, contrasts=None)
            # Text is judged once, on the counts of all rows, and not again in each partition.
            text = value.text and label == self.terms.response
            factors[label] = replace(value, text=text, formatted=text)
        return replace(frame, values=frame.values | factors)

    def __call__(self, table: pd.DataFrame) -> Frame:
        return self.finished(self.uncoded(table))

    def using(self, levels: Mapping[str, Sequence[str]]) -> "Framer":
        """The same, keeping only these levels."""
        return replace(self, recipe=replace(self.recipe, levels={**self.recipe.levels, **levels}))
