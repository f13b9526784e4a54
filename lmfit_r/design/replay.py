"""A fitted design applied to new data."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import OFFSET, Frame, Rows, total_offset
from lmfit_r.language.evaluate import evaluate, references
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.tree import Node
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.values.frames import AnyTable, as_table, frame_of
from lmfit_r.values.matching import labels_of
from lmfit_r.values.times import as_fitted
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Times,
    Value,
    array_of,
    as_factor,
    codes_in_levels,
    drop_unused,
    length,
    missing,
    take,
    type_name,
)


@dataclass(frozen=True, eq=False)
class NewRows:
    """The complete rows of new data, coded as the fitted data were."""

    matrix: ModelMatrix
    offset: Array | None
    rows: Rows


def per_row_inputs(frame: Frame, nodes: list[Node]) -> list[str]:
    """The columns and the caller's vectors behind some variables, leaving out constants."""
    frame = frame.schema
    memory = frame.memory
    labels = (label for node in nodes for label in references(node, memory.inputs))
    rows = len(frame.rows.source)
    return [
        label
        for label in dict.fromkeys(labels)
        if label in memory.from_data or length(memory.inputs[label]) >= rows
    ]


def _in_fitted_levels(label: str, new: Factor, fitted: Factor) -> Factor:
    """A factor of new data, coded by the levels of the fit. It must have no others."""
    if new.levels == fitted.levels:
        return replace(fitted, codes=new.codes)
    known = set(fitted.levels)
    unseen = [level for level in drop_unused(new).levels if level not in known]
    if unseen:
        noun = "levels" if len(unseen) > 1 else "level"
        raise DataError(
            f"`{label}` has the new {noun} {listed(map(repr, unseen))}; "
            f"the model knows {listed(map(repr, fitted.levels), most=10)}"
        )
    return replace(fitted, codes=codes_in_levels(new, new.levels, fitted.levels))


def like_fitted(label: str, new: Value, fitted: Value) -> Value:
    """A column of new data in the type of the fitted one."""
    if type(new) is type(fitted) is np.ndarray and new.ndim == fitted.ndim == 1:
        return new
    if array_of(new).ndim == 1 and missing(new).all():
        return take(fitted, np.full(length(new), -1), gaps=True)
    if isinstance(fitted, Times) and isinstance(new, Times):
        return as_fitted(label, new, fitted)
    if isinstance(fitted, Times) and fitted.dates and isinstance(new, Factor):  # Dates as text.
        return as_fitted(label, new, fitted)
    if isinstance(fitted, Factor) and (isinstance(new, Factor) or fitted.of_numbers):
        new = new if isinstance(new, Factor) else as_factor(new)
        if fitted.text:
            return Factor(new.codes, new.levels, text=True)
        return _in_fitted_levels(label, new, fitted)
    if type_name(new) != type_name(fitted) or array_of(new).shape[1:] != array_of(fitted).shape[1:]:
        raise DataError(
            f"`{label}` was {type_name(fitted)} in the fit, but is {type_name(new)} in the new data"
        )
    return new


def needed_variables(design: Design, offset: Node | None) -> dict[str, Node]:
    """The variables that a prediction depends on."""
    terms = design.terms
    used = {label for term in design.coded if term.columns for label in term.variables}
    nodes = {
        label: node
        for label, node in terms.variables.items()
        if label in used or label in terms.offsets
    }
    return nodes if offset is None else {**nodes, OFFSET: offset}


def _no_column(label: str, scope: Scope) -> DataError:
    if label == OFFSET:
        cure = '; fit with the offset as an expression, such as `offset="log(n)"`'
    elif "$" in label:
        cure = "; fit with `data=` and plain column names"
    else:
        cure = suggestion(label, scope.columns())
    return DataError(f"the new data have no column `{label}`{cure}")


def _is_factor_of_a_name(node: Node) -> bool:
    is_factor = node.kind == "call" and node.value in ("factor", "as.factor", "ordered")
    return is_factor and node.args[0].kind == "name"


def read_inputs(frame: Frame, nodes: dict[str, Node], scope: Scope) -> dict[str, Value]:
    """The columns of new data that some variables need, in the types that the fit had."""
    inputs = {}
    # What is only ever wrapped in `factor()` is matched by its labels, whatever its type.
    unwrapped = [node for node in nodes.values() if not _is_factor_of_a_name(node)]
    typed = per_row_inputs(frame, unwrapped)
    for label in per_row_inputs(frame, list(nodes.values())):
        value = scope.variable(label)
        if value is None:
            raise _no_column(label, scope)
        fitted = frame.memory.inputs[label]
        if isinstance(fitted, Factor) and isinstance(frame.values.get(label), np.ndarray):
            fitted = frame.values[label]  # Its words were all in rows that the fit left out.
        by_label = label not in typed and not isinstance(fitted, Times)
        inputs[label] = value if by_label else like_fitted(label, value, fitted)
    return inputs


def _like_fitted_variable(label: str, new: Value, fitted: Value) -> Value:
    """A variable that was evaluated on new data, in the fitted one's type and levels."""
    if isinstance(fitted, Factor) and isinstance(new, Factor):
        return _in_fitted_levels(label, new, fitted)
    if isinstance(new, Logical) and isinstance(fitted, np.ndarray):
        new = new.values
    return new if type(new) is type(fitted) else like_fitted(label, new, fitted)


@np.errstate(all="ignore")
def variables_from_inputs(
    frame: Frame,
    nodes: Mapping[str, Node],
    inputs: dict[str, Value],
    index: pd.Index,
    float32: set[str] | None = None,
) -> tuple[dict[str, Value], Rows]:
    """Some of a frame's variables at new inputs, in the rows where none is missing.

    Each transform, such as `poly`, keeps what it learnt in the fit.
    """
    frame = frame.schema
    learnt = frame.memory
    memory = Memory(
        inputs=learnt.inputs | inputs,
        from_data=set(inputs),
        functions=learnt.functions,
        states=copy.deepcopy(learnt.states) if learnt.states else {},
        float32=learnt.float32 if float32 is None else float32,
    )
    scope = Scope(None, {}, memory=memory)
    values = {}
    absent = np.zeros(len(index), bool)
    for label, node in nodes.items():
        value = evaluate(node, scope)
        if length(value) != len(index):
            raise DataError(f"`{label}` has {length(value):,} values for {len(index):,} new rows")
        values[label] = _like_fitted_variable(label, value, frame.values[label])
        absent |= missing(values[label])
    if not absent.any():
        return values, Rows(index, padded=True)
    complete = np.flatnonzero(~absent)
    values = {label: take(value, complete) for label, value in values.items()}
    return values, Rows(index, complete=complete, padded=True)


def _coded_rows(design: Design, values: dict[str, Value], rows: Rows) -> NewRows:
    matrix = design.matrix(values, len(rows.source) - rows.omitted)
    return NewRows(matrix, total_offset(values, design.terms), rows)


def replay_inputs(
    design: Design, frame: Frame, offset: Node | None, inputs: dict[str, Value], index: pd.Index
) -> NewRows:
    """The design's columns at new values of the per-row inputs."""
    nodes = needed_variables(design, offset)
    return _coded_rows(design, *variables_from_inputs(frame, nodes, inputs, index))


def new_table(newdata: Any) -> AnyTable:
    """New data as a table. A Series labelled by column names, such as `d.iloc[5]`, is a row."""
    if not isinstance(newdata, pd.Series):
        return as_table(newdata, "newdata")
    if not all(isinstance(name, str) for name in newdata.index) or not newdata.index.is_unique:
        name = "x" if newdata.name is None else newdata.name
        raise DataError(f'`newdata` must name its columns, as in `{{"{name}": values}}`')
    row = frame_of({name: [cell] for name, cell in newdata.items()})
    return row if newdata.name is None else row.set_axis([newdata.name])


def variables_from_table(
    frame: Frame, nodes: dict[str, Node], newdata: Any
) -> tuple[dict[str, Value], Rows]:
    """Some of a frame's variables in new data, whose columns never come from anywhere else."""
    matrices = {}
    if isinstance(newdata, Mapping):
        # A frame can't hold a matrix, so a column stands in for it while the rows are matched.
        matrices = {name: part for name, part in newdata.items() if getattr(part, "ndim", 1) == 2}
        stand_ins = {name: _stand_in(matrix) for name, matrix in matrices.items()}
        newdata = frame_of({**newdata, **stand_ins}).drop(columns=list(matrices))
    table = new_table(newdata)
    scope = Scope(table, matrices)
    inputs = read_inputs(frame.schema, nodes, scope)
    return variables_from_inputs(frame, nodes, inputs, table.index, scope.memory.float32)


def replay(design: Design, frame: Frame, offset: Node | None, newdata: Any) -> NewRows:
    """The design's columns for a table of new data."""
    nodes = needed_variables(design, offset)
    return _coded_rows(design, *variables_from_table(frame, nodes, newdata))


def _stand_in(matrix: Any) -> pd.Series | range:
    """A column with a matrix's length and row labels."""
    labels = labels_of(matrix)
    return range(len(matrix)) if labels is None else pd.Series(0, labels)
