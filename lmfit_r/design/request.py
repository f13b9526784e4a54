"""A call to `lm`, `aov` or `glm`, in a form that can be run again."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import Extras, Frame, build_frame
from lmfit_r.design.partitions.frame import PartitionedFrame
from lmfit_r.design.same_rows import column_differs, still_holds
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node, call
from lmfit_r.values.convert import to_python
from lmfit_r.values.dask_rows import PartitionedTable, is_dask_table
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import AnyTable, as_table
from lmfit_r.values.vectors import Value


@dataclass(eq=False)
class Request:
    """A call to a fitting function: its formula, its data and its other arguments."""

    function: str
    words: dict[str, Node]  # The call's arguments as they print, by R's names and in R's order.
    terms: Terms
    data: AnyTable | None  # The caller's own frame, for columns that a later call may name.
    extras: Extras
    contrasts: ContrastChoices
    arguments: dict[str, Any] = field(default_factory=dict)  # As given, for `update`.
    call_site: tuple[str, str] = ("", "")  # The module and function that made the call.
    data_owner: str = ""  # The module or function whose variable the data were, if they were one.

    def __deepcopy__(self, memo: dict[int, object]) -> "Request":
        return self  # It never changes, and unlike a pickle a copy keeps the data.

    def __getstate__(self) -> dict[str, Any]:
        # Columns that the model doesn't use may be private, huge or impossible to pickle.
        return {**vars(self), "data": None}

    @property
    def call(self) -> Node:
        """The call as R would record it."""
        return call(self.function, list(self.words.items()))

    @property
    def variables(self) -> dict[str, Node]:
        """All that has a value for each row of the frame, by label."""
        return self.extras.beside(self.terms)

    def with_row_variables(self, variables: Mapping[str, Node]) -> "Request":
        """The same request, whose frame will also hold these variables under their labels.

        A model calls this in `from_request`, so that `update` finds the variables afresh.
        """
        return replace(self, extras=replace(self.extras, row_variables=dict(variables)))

    def with_terms(self, terms: Terms) -> "Request":
        """The same request with another formula."""
        return replace(self, terms=terms, words={**self.words, "formula": terms.formula})


def check_contrasts(request: Request, design: Design) -> None:
    """Refuse contrasts for what is no factor of the model."""
    factors = [label.strip("`") for label in design.levels]
    for name in request.contrasts.chosen:
        if name.strip("`") not in factors:
            hint = suggestion(name, factors)
            if factors and not hint:
                hint = f"; it has {listed(factors)}"
            raise DataError(f"`contrasts` names `{name}`, which is not a factor of the model{hint}")


def design_of(request: Request, frame: Frame, strict: bool = True) -> Design:
    """How a request's terms code a frame. Unless `strict`, spare contrasts are ignored."""
    design = build_design(request.terms, frame.values, request.contrasts)
    if strict and request.contrasts.chosen:
        check_contrasts(request, design)
    return design


def prepare(request: Request, scope: Scope, strict: bool = True) -> tuple[Frame, Design]:
    """The frame and the design of a request. Unless `strict`, spare contrasts are ignored."""
    frame = build_frame(request.terms, request.extras, scope)
    return frame, design_of(request, frame, strict)


class Variables(ABC):
    """The variables of calling code, which know whose they are."""

    @abstractmethod
    def owned(self, name: str) -> tuple[object, str]:
        """A variable's value, and the module or function that it belongs to."""


def original_data(request: Request, frame: Frame) -> AnyTable | None:
    """The table that a fit was given. After pickling, the columns that it used."""
    if request.data is not None or isinstance(frame, PartitionedFrame):
        return request.data
    memory = frame.memory
    if not memory.from_data:
        return None
    used = (name for name in memory.inputs if name in memory.from_data)
    return pd.DataFrame({name: to_python(memory.inputs[name]) for name in used}, memory.index)


def _current_tables(
    request: Request, frame: Frame, caller: Mapping[str, Any]
) -> tuple[AnyTable | None, AnyTable | None]:
    """The table that a later call should read, and any rival to it.

    There is a rival if the variable that held the fit's data has been rebound to other data.
    """
    original = original_data(request, frame)
    written = request.words.get("data")
    if original is None or written is None or written.kind != "name":
        return original, None
    if not isinstance(caller, Variables):
        return original, None
    current, owner = caller.owned(written.value)
    same_variable = owner == request.data_owner
    if isinstance(original, PartitionedTable):  # Comparing their rows would take a pass.
        rebound = same_variable and is_dask_table(current) and current is not original.source
        return original, as_table(current) if rebound else None
    is_table = isinstance(current, pd.DataFrame | dict) or is_foreign_table(current)
    if current is original or not is_table:
        return original, None
    try:
        table = as_table(current)
        if still_holds(table, frame.memory):
            return table, None
    except DataError:  # Whatever has that name now is no table to fit.
        return original, None
    rebound = same_variable and request.data is not None
    return original, table if rebound else None


def _rebound_error(request: Request, consequence: str) -> DataError:
    name = request.words["data"].value
    return DataError(
        f"`{name}` is no longer the table that was fitted, so {consequence}. Say which you mean: "
        f"`update(fit, data={name})` for the new one, "
        "or `update(fit, data=fit.data)` for the original"
    )


def _check_namesake(
    request: Request, table: AnyTable | None, caller: Mapping[str, Any], names: Iterable[str]
) -> None:
    """Refuse columns in which the fitted table differs from another scope's table of its name."""
    original = request.data
    if table is original or table is None or original is None or not isinstance(caller, Variables):
        return
    variable = request.words["data"].value
    if caller.owned(variable)[1] == request.data_owner:
        return
    for name in names:
        if column_differs(table, original, name):
            raise DataError(
                f"`{variable}` here is not the `{variable}` that was fitted, and their columns "
                f"`{name}` differ. Say which you mean: `update(fit, data={variable})` for this "
                "one, or `update(fit, data=fit.data)` for the original"
            )


def data_of(
    request: Request, frame: Frame, caller: Mapping[str, Any], names: Iterable[str]
) -> AnyTable | None:
    """A fit's data: the caller's table of that name, if it has the fitted columns unchanged.

    `names` are those that will be looked up in it.
    """
    table, rival = _current_tables(request, frame, caller)
    if rival is not None:
        raise _rebound_error(request, "it is not clear which to use")
    _check_namesake(request, table, caller, names)
    return table


class _LaterScope(Scope):
    """A fit's own variables as they were, and others from a table that must not have changed."""

    def __init__(self, request: Request, frame: Frame, caller: Mapping[str, Any]) -> None:
        table, self.rival = _current_tables(request, frame, caller)
        super().__init__(table, caller, memory=frame.memory.copy())
        self.request = request
        self.caller = caller
        self.checked = False

    def variable(self, name: str) -> Value | None:
        if name not in self.memory.inputs:
            _check_namesake(self.request, self.data, self.caller, [name])
            if not self.checked and self.data is not None and self._is_a_column(name):
                self._check_unchanged(self.data, name)
        return super().variable(name)

    def _is_a_column(self, name: str) -> bool:
        tables = [table for table in (self.data, self.rival) if table is not None]
        return any(name in (*map(str, table.columns), *table.index.names) for table in tables)

    def _check_unchanged(self, table: AnyTable, name: str) -> None:
        consequence = f"`{name}` can't be matched with the fit's rows"
        if self.rival is not None:
            raise _rebound_error(self.request, consequence)
        if not still_holds(table, self.memory):
            raise DataError(
                f"the data have changed since the fit, so {consequence}; "
                "refit first, with `update(fit)`"
            )
        self.checked = True


def scope_of(request: Request, frame: Frame, caller: Mapping[str, Any]) -> Scope:
    """The scope for variables that are wanted beside a fit's own."""
    return _LaterScope(request, frame, caller)


def frame_for(request: Request, frame: Frame, terms: Terms, caller: Mapping[str, Any]) -> Frame:
    """A fit's frame with the variables that `terms` adds, on the very same rows."""
    if all(label in request.terms.predictors for label in terms.predictors):
        return frame
    joint = replace(terms, variables=request.terms.variables | terms.variables)
    if isinstance(frame, PartitionedFrame):
        wider = frame.with_variables(joint, request.extras, caller)
    else:
        wider = build_frame(joint, request.extras, scope_of(request, frame, caller))
    if wider.count != frame.count:
        added = [f"`{label}`" for label in terms.variables if label not in request.terms.variables]
        raise DataError(
            f"{frame.count - wider.count:,} of the model's rows are missing in {listed(added)}, "
            "and fits on different rows can't be compared; drop the incomplete rows and refit"
        )
    if isinstance(wider, PartitionedFrame):
        return wider
    fitted = {label: frame.values[label] for label in request.terms.predictors}
    return replace(wider, values=wider.values | fitted)


def narrow_frame(frame: Frame, request: Request) -> Frame:
    """A frame with only the variables of a request, on the same rows."""
    if isinstance(frame, PartitionedFrame):
        return frame  # The other variables still decide which rows those are.
    return replace(frame, values={label: frame.values[label] for label in request.variables})
