"""What was learnt from all rows, and a partition evaluated with it.

Much of what a formula learns depends only on a few rows: one of each level, the least and the
greatest. These representative rows are put in front of every partition while a variable is
evaluated, so the in-memory code sees all that it would see in the whole table. What depends on
sums, as `scale` and `poly` do, is kept as each call's state instead.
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
from lmfit_r.design.partitions.passes import rows_of, stack_tables
from lmfit_r.design.subset_argument import SUBSET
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
    codes_in_levels,
    length,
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
    representatives: dict[str, pd.DataFrame] = field(default_factory=dict)
    states: dict[str, dict[Any, Any]] = field(default_factory=dict)
    time_unit: int | None = None
    levels: dict[str, Sequence[str]] = field(default_factory=dict)  # Where some go unused.
    # The options when it was learnt. They decide how numbers are written, and so name levels.
    options: Settings = field(default_factory=settings)

    def column_names(self, labels: Sequence[str] | None = None) -> list[str]:
        """The columns that some variables read, or that all do."""
        chosen = self.nodes if labels is None else labels
        return list(dict.fromkeys(name for label in chosen for name in self.columns[label]))

    def timestamps(self) -> dict[str, Times]:
        """The inputs that are timestamps. Of a column there are enough rows to show its unit."""
        inputs = dict(self.constants)
        for name in self.column_names():
            columns = [rows[[name]] for rows in self.representatives.values() if name in rows]
            if columns:
                # Twice, lest one row be taken for a single timestamp.
                inputs[name] = from_series(stack_tables(2 * columns)[name])
        return {name: value for name, value in inputs.items() if times.is_timestamps(value)}


def _without_first(value: Value, count: int) -> Value:
    """A value without its first rows, and if possible without a copy of the rest."""
    if count == 0:
        return value
    if exact_of(value) is not None:
        return take(value, np.arange(count, length(value)))
    return with_array(value, array_of(value)[count:])


class PartitionEvaluator:
    """Evaluates a recipe's variables on some rows."""

    def __init__(self, recipe: Recipe, table: pd.DataFrame) -> None:
        self.recipe = recipe
        self.table = table
        self.states = copy.deepcopy(recipe.states)  # Evaluation may add to them.
        self.scope = self._new_scope(table)

    def _new_scope(self, table: pd.DataFrame) -> Scope:
        recipe, unit = self.recipe, self.recipe.time_unit
        constants = {
            name: times.in_unit(value, unit) if unit and times.is_timestamps(value) else value
            for name, value in recipe.constants.items()
        }
        memory = Memory(constants, set(), dict(recipe.functions), self.states, table.index)
        memory.float32 = set(recipe.float32)
        memory.time_unit = unit
        return Scope(table, {}, memory=memory)

    def _scope_for(self, label: str) -> tuple[Scope, int]:
        """A scope with a variable's representative rows in front, and how many those are."""
        representatives = self.recipe.representatives.get(label)
        if representatives is None:
            return self.scope, 0
        rows = rows_of(self.table, self.recipe.columns[label])
        extended = stack_tables([representatives, rows], ignore_index=True)
        return self._new_scope(extended), len(representatives)

    def values(
        self, label: str, by_row: Sequence[Node], others: Sequence[Node] = ()
    ) -> list[Value]:
        """Parts of a variable: some that have a value for each row, and then some that don't."""
        scope, added_rows = self._scope_for(label)
        values = [_without_first(evaluate(node, scope), added_rows) for node in by_row]
        return values + [evaluate(node, scope) for node in others]

    def variable(self, label: str, needs_levels: bool = False) -> Value:
        """A whole variable. If it `needs_levels`, text has those of all rows, in their order."""
        scope, added_rows = self._scope_for(label)
        scope.counted = []
        value = evaluate(self.recipe.nodes[label], scope)
        check_one_unit(label, scope.counted)
        count = length(value) - added_rows
        if count != len(self.table):
            raise DataError(f"`{label}` has {count:,} values for {len(self.table):,} rows")
        if needs_levels and isinstance(value, Factor) and value.text:
            value = replace(as_factor(value), text=True, formatted=value.formatted)
        if scope is not self.scope:
            self._remember_inputs(scope.memory, added_rows)
        return _without_first(value, added_rows)

    def _remember_inputs(self, extended: Memory, added_rows: int) -> None:
        """Keep the columns that a variable read, as a frame does, for the table's own rows."""
        memory = self.scope.memory
        for name in extended.from_data:
            memory.inputs[name] = _without_first(extended.inputs[name], added_rows)
        memory.from_data |= extended.from_data
        memory.float32 |= extended.float32


@dataclass(frozen=True, eq=False)
class FrameMaker:
    """Makes the model frame of some rows, with the levels of all."""

    terms: Terms
    extras: Extras
    recipe: Recipe

    @property
    def model_variables(self) -> list[str]:
        """The response and the predictors, which are the variables whose levels matter."""
        return [label for label in (self.terms.response, *self.terms.predictors) if label]

    def frame(self, table: pd.DataFrame) -> Frame:
        """The model frame of a partition."""
        return self.settle_levels(self.raw_frame(table))

    @np.errstate(all="ignore")
    def raw_frame(self, table: pd.DataFrame) -> Frame:
        """The frame in which text is still known for text, and every level is still there."""
        evaluator = PartitionEvaluator(self.recipe, table)
        model_variables = set(self.model_variables)
        values = {
            label: evaluator.variable(label, needs_levels=label in model_variables)
            for label in self.recipe.nodes
        }
        if SUBSET in values and not isinstance(values[SUBSET], Logical):
            raise DataError('on a Dask DataFrame `subset` must be a condition, such as "x > 0"')
        return frame_of_values(self.terms, self.extras, values, evaluator.scope, whole=False)

    def settle_levels(self, raw: Frame) -> Frame:
        """A raw frame with only the levels that the model uses."""
        values = dict(raw.values)
        for label in self.model_variables:
            value = raw.values[label]
            if not isinstance(value, Factor):
                continue
            levels = self.recipe.levels.get(label)
            if levels is not None:
                codes = codes_in_levels(value, value.levels, levels)
                value = replace(value, codes=codes, levels=levels, contrasts=None)
            # Text is judged once, on the counts of all rows, and not again in each partition.
            is_text = value.text and label == self.terms.response
            values[label] = replace(value, text=is_text, formatted=is_text)
        return replace(raw, values=values)

    def with_levels(self, levels: Mapping[str, Sequence[str]]) -> "FrameMaker":
        """The same, keeping only these levels."""
        return replace(self, recipe=replace(self.recipe, levels={**self.recipe.levels, **levels}))
