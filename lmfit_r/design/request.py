"""A call to `lm`, `aov` or `glm`, in a form that can be run again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import OFFSET, WEIGHTS, Extras, Frame, build_frame
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node, call
from lmfit_r.values.convert import AnyTable, as_table, is_foreign_table, to_python
from lmfit_r.values.times import in_unit
from lmfit_r.values.vectors import Factor, Times, Value, array_of, relabelled


@dataclass(frozen=True, eq=False)
class Request:
    """What was asked for."""

    function: str
    words: dict[str, Node]  # The call's arguments as they print, by R's names and in R's order.
    terms: Terms
    data: AnyTable | None  # The caller's own frame, for columns that a later call may name.
    extras: Extras
    contrasts: ContrastChoices
    arguments: dict[str, Any] = field(default_factory=dict)  # As given, for `update`.
    home: tuple[str, str] = ("", "")  # The module and function that made the call.

    def __getstate__(self) -> dict[str, Any]:
        # Columns that the model doesn't use may be private, huge or impossible to pickle.
        return {**vars(self), "data": None}

    @property
    def call(self) -> Node:
        """The call as R would record it."""
        return call(self.function, list(self.words.items()))

    def with_terms(self, terms: Terms) -> "Request":
        """The same request with another formula."""
        return replace(self, terms=terms, words={**self.words, "formula": terms.formula})


def _check_contrasts(request: Request, design: Design) -> None:
    factors = [label.strip("`") for label in design.levels]
    for name in request.contrasts.chosen:
        if name.strip("`") not in factors:
            known = suggestion(name, factors) or (f"; it has {listed(factors)}" if factors else "")
            raise DataError(
                f"`contrasts` names `{name}`, which is not a factor of the model{known}"
            )


def prepare(request: Request, scope: Scope, strict: bool = True) -> tuple[Frame, Design]:
    """The frame and the design of a request. Unless `strict`, spare contrasts are ignored."""
    frame = build_frame(request.terms, request.extras, scope)
    design = build_design(request.terms, frame.values, request.contrasts)
    if strict:
        _check_contrasts(request, design)
    return frame, design


def _same_numbers(first: Array, second: Array) -> bool:
    # Matching NaNs takes several more passes, which complete data needn't pay for.
    return np.array_equal(first, second) or np.array_equal(first, second, equal_nan=True)


def _equal(first: Value | None, second: Value) -> bool:
    if isinstance(first, Factor) and isinstance(second, Factor):
        return np.array_equal(relabelled(first, first.levels, second.levels), second.codes)
    if isinstance(first, Times) and isinstance(second, Times):
        first = in_unit(first, second.unit)
    return first is not None and _same_numbers(array_of(first), array_of(second))


def _still_holds(table: AnyTable, memory: Memory) -> bool:
    """Whether a table has the columns that a fit read from it, with the same values."""
    scope = Scope(table, {}, memory=Memory(index=memory.index))
    return all(_equal(scope.variable(name), memory.inputs[name]) for name in memory.from_data)


def data_of(request: Request, frame: Frame, caller: Mapping[str, Any]) -> AnyTable | None:
    """A fit's data. After pickling: the caller's table of that name, or else the columns used."""
    memory, written = frame.memory, request.words.get("data")
    if request.data is not None or not memory.from_data:
        return request.data
    table = caller.get(written.value) if written and written.kind == "name" else None
    table = as_table(table) if isinstance(table, pd.DataFrame) or is_foreign_table(table) else None
    if table is not None and _still_holds(table, memory):
        return table
    used = (name for name in memory.inputs if name in memory.from_data)
    return pd.DataFrame({name: to_python(memory.inputs[name]) for name in used}, memory.index)


class _LaterScope(Scope):
    """A fit's own variables as they were, and others from a table that must not have changed."""

    checked = False

    def variable(self, name: str) -> Value | None:
        if not self.checked and name not in self.memory.inputs and name in self.columns():
            if not _still_holds(self.data, self.memory):
                raise DataError(
                    f"the data have changed since the fit, so `{name}` can't be matched with its "
                    "rows; refit first, with `update(fit)`"
                )
            self.checked = True
        return super().variable(name)


def scope_of(request: Request, frame: Frame, caller: Mapping[str, Any]) -> Scope:
    """The scope for variables that are wanted beside a fit's own."""
    return _LaterScope(data_of(request, frame, caller), caller, memory=frame.memory.copy())


def frame_for(request: Request, frame: Frame, terms: Terms, caller: Mapping[str, Any]) -> Frame:
    """A fit's frame with the variables that `terms` adds, on the very same rows."""
    if all(label in request.terms.predictors for label in terms.predictors):
        return frame
    joint = replace(terms, variables=request.terms.variables | terms.variables)
    wider = build_frame(joint, request.extras, scope_of(request, frame, caller))
    if wider.count != frame.count:
        added = [f"`{label}`" for label in terms.variables if label not in request.terms.variables]
        raise DataError(
            f"{frame.count - wider.count:,} of the model's rows are missing in {listed(added)}, "
            "and fits on different rows can't be compared; drop the incomplete rows and refit"
        )
    return replace(
        wider, values=wider.values | {x: frame.values[x] for x in request.terms.predictors}
    )


def narrowed(frame: Frame, terms: Terms) -> Frame:
    """A frame with only the variables of `terms`, on the same rows."""
    labels = [*terms.variables, *(label for label in (WEIGHTS, OFFSET) if label in frame.values)]
    return replace(frame, values={label: frame.values[label] for label in labels})
