"""Learning from all rows what a formula needs, in a pass for each depth of nested calls."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Rows, check_text
from lmfit_r.design.partitions.allowed import RowAnalysis
from lmfit_r.design.partitions.function_states import Sums, merge_sums, state_of, sums_of
from lmfit_r.design.partitions.learning_plan import LearningPlan, LearningStep
from lmfit_r.design.partitions.passes import (
    DaskFrame,
    map_reduce,
    rows_of,
    select_columns,
    stack_tables,
)
from lmfit_r.design.partitions.quantiles import exact_quantiles
from lmfit_r.design.partitions.recipe import PartitionEvaluator, Recipe
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import blaming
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
    example_rows,
)


def _distinct_rows(values: list[Value]) -> Array:
    """One row of each combination of the values that occurs."""
    factors = [value if isinstance(value, Factor) else as_factor(value) for value in values]
    if len(factors) == 1:
        rows = example_rows(factors[0].codes, len(factors[0].levels))
    else:
        cells = occurring_cells([factor.codes for factor in factors])
        rows = example_rows(cells, cells.max(initial=-1) + 1)
    check_levels(len(rows) - 1)
    return rows


def _extreme_rows(value: Value) -> list[int]:
    """The rows from which functions such as `range`, `cut` and `difftime` learn all that they do.

    They are those of the least and the greatest finite values, of the value nearest to 0, of a
    missing value and of each infinity. For timestamps there is also one that isn't at midnight.
    """
    x = array_of(value)
    is_finite = np.isfinite(x)
    scores = [np.isnan(x), x == np.inf, x == -np.inf]
    scores += [np.where(is_finite, score, -np.inf) for score in (x, -x, -np.abs(x))]
    if isinstance(value, Times) and value.dates:
        scores.append(np.nan_to_num(times.clock(value) % times.DAY))
    return [row for score in scores for row in np.atleast_1d(score.argmax(axis=0)).tolist()]


def _typical_rows(name: str, column: pd.Series) -> list[int]:
    """Rows that show what type a column has, where another partition's own may not."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [0]  # Any row carries all the categories.
    value = to_value(column, name)
    if isinstance(value, Factor) and value.cells:
        raise DataError(f"`{name}` mixes numbers and text; convert it with `dd.to_numeric`")
    rows = [int(column.notna().to_numpy().argmax())]
    if column.dtype == object:
        type_codes, types = pd.factorize(column.map(type))
        rows += example_rows(type_codes, len(types)).tolist()
    if isinstance(value, Times):
        rows += _extreme_rows(value)
    return rows


def _text_rows(label: str, value: Value, row_labels: pd.Index) -> Array:
    """One row of each level, if the variable turns out to be text."""
    if not isinstance(value, Factor):
        return np.zeros(1, np.intp)
    if len(value.levels) > limits.LEVELS:
        # It is refused in any case, but numbers or dates as text have a better message.
        check_text(label, value, Rows(row_labels))
    return _distinct_rows([value])


def _representative_rows(evaluator: PartitionEvaluator, step: LearningStep) -> pd.DataFrame:
    """The few rows of a table from which a step would learn as much as from all of it."""
    table = evaluator.table
    rows: list[int] | Array
    if step.kind == "type":
        column = column_of(table, step.node.value)
        assert column is not None
        rows = _typical_rows(step.node.value, column)
    else:
        values = evaluator.values(step.label, step.operands)
        if step.kind == "extremes":
            rows = [row for value in values for row in _extreme_rows(value)]
        elif step.kind == "text":
            rows = _text_rows(step.label, values[0], table.index)
        else:
            rows = _distinct_rows(values)
    return rows_of(table, evaluator.recipe.columns[step.label], np.unique(rows))


def _sums(evaluator: PartitionEvaluator, step: LearningStep) -> Sums:
    options = dict(step.options)
    values = evaluator.values(step.label, step.operands, list(options.values()))
    operands, option_values = values[: len(step.operands)], values[len(step.operands) :]
    with blaming(step.node):
        return sums_of(step.node.function, operands, dict(zip(options, option_values)))


def _learn_from_partition(
    recipe: Recipe, steps: list[LearningStep], table: pd.DataFrame
) -> list[Sums | pd.DataFrame] | None:
    """Each step's sums or representative rows."""
    if len(table) == 0:
        return None
    evaluator = PartitionEvaluator(recipe, table)
    return [
        _sums(evaluator, step) if step.kind == "sums" else _representative_rows(evaluator, step)
        for step in steps
    ]


def _merge_results(
    recipe: Recipe, steps: list[LearningStep], partitions: list[list[Any]]
) -> list[Sums | pd.DataFrame]:
    merged: list[Sums | pd.DataFrame] = []
    for step, parts in zip(steps, zip(*partitions)):
        if step.kind == "sums":
            merged.append(merge_sums(list(parts)))
        else:
            evaluator = PartitionEvaluator(recipe, stack_tables(parts))
            merged.append(_representative_rows(evaluator, step))
    return merged


def _quantiles(
    source: DaskFrame,
    recipe: Recipe,
    step: LearningStep,
    is_included: Callable[[Array], Array],
    count: int,
    probabilities: Array,
) -> Array:
    """The quantiles of those `count` values of a step's operand that are included."""

    def run(task: Callable[[Array], Any], merge: Callable[[list[Any]], Any]) -> Any:
        def task_on_values(table: pd.DataFrame) -> Any:
            if len(table) == 0:
                return None
            x = flat_numbers(PartitionEvaluator(recipe, table).values(step.label, step.operands)[0])
            return task(x[is_included(x)])

        columns = select_columns(source, recipe.columns[step.label])
        return map_reduce(columns, task_on_values, merge, "Sorting")

    return exact_quantiles(run, count, probabilities)


def _run_pass(source: DaskFrame, recipe: Recipe, steps: list[LearningStep]) -> Recipe:
    """The recipe with what these steps learn added to it."""
    results = map_reduce(
        select_columns(source, recipe.column_names([step.label for step in steps])),
        partial(_learn_from_partition, recipe, steps),
        partial(_merge_results, recipe, steps),
        "Learning",
    )
    if results is None:
        raise DataError("the data have no rows")
    representatives, states = dict(recipe.representatives), dict(recipe.states)
    for step, result in zip(steps, results):
        if isinstance(result, Sums):
            quantiles = partial(_quantiles, source, recipe, step)
            with blaming(step.node):
                states[deparse(step.node)] = state_of(step.node.function, result, quantiles)
        else:
            earlier = [representatives[step.label]] if step.label in representatives else []
            representatives[step.label] = stack_tables([*earlier, result], ignore_index=True)
    return replace(recipe, representatives=representatives, states=states)


def analysis_of(source: DaskFrame, scope: Scope) -> RowAnalysis:
    """The analysis of expressions in a Dask DataFrame's columns and the levels of its index."""
    index_names = [name for name in source._meta.index.names if name is not None]
    return RowAnalysis({str(name) for name in (*source.columns, *index_names)}, scope)


def learn_recipe(
    source: DaskFrame, nodes: Mapping[str, Node], model_variables: Collection[str], scope: Scope
) -> Recipe:
    """The recipe for some variables. Text among the `model_variables` gets all its levels.

    The unit and the sums that the scope remembers are kept, so a fit's variables stay as they were.
    """
    analysis, memory = analysis_of(source, scope), scope.memory
    known_states = dict(memory.states)
    analysis.check_variables(nodes)
    plan = LearningPlan(analysis, source._meta)
    for label, node in nodes.items():
        plan.add_variable(label, node, needs_levels=label in model_variables)
    recipe = Recipe(
        nodes=dict(nodes),
        columns={label: analysis.columns(node) for label, node in nodes.items()},
        constants={
            name: value
            for name, value in memory.inputs.items()
            if name not in analysis.column_names
        },
        functions=dict(memory.functions),
        float32=set(memory.float32),
        states=known_states,
    )
    for depth in range(max(len(plan.passes), 1)):
        steps = [
            step
            for step in plan.passes[depth]
            if step.kind != "sums" or deparse(step.node) not in known_states
        ]
        if steps:
            recipe = _run_pass(source, recipe, steps)
        if depth == 0:  # The first pass has seen every column of timestamps.
            unit = memory.time_unit or times.timestamp_unit(recipe.timestamps().values())
            recipe = replace(recipe, time_unit=unit)
    return recipe
