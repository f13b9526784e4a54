"""Where a formula's names are looked up, and what a fit remembers of them."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ArgumentError, DataError
from lmfit_r.language.pickled_functions import pack_function, unpack_function
from lmfit_r.values import times
from lmfit_r.values.convert import is_single_precision, plain_numbers, to_value
from lmfit_r.values.frames import AnyTable, short_column
from lmfit_r.values.matching import (
    are_row_numbers,
    common_labels,
    is_unlabelled,
    labels_of,
    unlabelled_rows,
)
from lmfit_r.values.positions import Positions, counts_from_one
from lmfit_r.values.vectors import Times, Value


@dataclass
class Memory:
    """All that evaluating a formula took from outside, so that nothing else need be kept."""

    inputs: dict[str, Value] = field(default_factory=dict)
    from_data: set[str] = field(default_factory=set)
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    # What each data-dependent call (`poly`, `mean`, `cut`) learnt, by its label.
    states: dict[str, dict[str, Any]] = field(default_factory=dict)
    index: pd.Index | None = None  # The data's rows; without data, those of the first Series.
    labels: dict[str, pd.Index] = field(default_factory=dict)  # Of the inputs from elsewhere.
    # While these live, pandas copies rather than overwrites the arrays that inputs borrow.
    borrowed: list[pd.Series] = field(default_factory=list)
    from_env: set[str] = field(default_factory=set)
    # The inputs whose numbers may count from 0, and so can't pick rows: see `subscripts`.
    from_python: set[str] = field(default_factory=set)
    float32: set[str] = field(default_factory=set)
    # Days or seconds, for all timestamps. A fit in parts sets it first, by `timestamp_unit`.
    time_unit: int | None = None

    def copy(self) -> "Memory":
        """A memory that can learn more without changing this one."""
        shared = ("index", "time_unit")
        parts = {name: part.copy() for name, part in vars(self).items() if name not in shared}
        return Memory(**parts, index=self.index, time_unit=self.time_unit)

    def settle_times(self) -> bool:
        """Put the timestamps read so far in one unit. If any changed, all must be learnt anew."""
        if self.time_unit is not None:
            return False
        self.time_unit = unit = times.timestamp_unit(self.inputs.values())
        if unit is None:
            return False
        changed = {
            label: times.in_unit(value, unit)
            for label, value in self.inputs.items()
            if times.is_timestamps(value) and value.unit != unit
        }
        if changed:
            self.inputs.update(changed)
            self.states.clear()
        return bool(changed)

    def __deepcopy__(self, memo: dict[int, object]) -> "Memory":
        return self.copy()  # Its values never change, and its functions needn't pickle.

    def __getstate__(self) -> dict[str, Any]:
        functions = {name: pack_function(function) for name, function in self.functions.items()}
        return {**self.__dict__, "functions": functions, "borrowed": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        functions = {
            name: unpack_function(name, *parts) for name, parts in state["functions"].items()
        }
        self.__dict__.update(state, functions=functions)


def column_of(table: AnyTable, name: str) -> pd.Series | None:
    """The column or the index level called `name`, whatever type its label has."""
    found: pd.Series | pd.DataFrame | None
    if name in table.columns:
        found = table[name]
    elif name in table.index.names:
        return pd.Series(table.index.get_level_values(name), table.index)
    else:
        label = next((column for column in table.columns if str(column) == name), None)
        found = None if label is None else table[label]
    if isinstance(found, pd.DataFrame):
        if table.columns.nlevels > 1:
            raise DataError(f"`{name}` heads a group of columns; flatten the column names first")
        raise DataError(f"{found.shape[1]} columns are named `{name}`; rename or drop all but one")
    return found


class CallingCode(ABC):
    """The code that wrote a formula, whose own functions may share names with R's."""

    @abstractmethod
    def function_named(self, name: str) -> Callable[..., Any] | None:
        """The function that this code has under a name, passing over other values as R does."""


class Scope:
    """Names come from the data, then from `env`, then from the caller."""

    def __init__(
        self,
        data: AnyTable | None,
        caller: Mapping[str, Any],
        env: Mapping[str, Any] | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.data = data
        if env is not None and not isinstance(env, Mapping):
            raise ArgumentError('`env` must be a dict of values by name, such as `{"k": 2}`')
        self.env = env or {}
        self.outside: Mapping[str, Any] = ChainMap(env, caller) if env else caller  # type: ignore[arg-type]
        self.memory = memory or Memory(index=None if data is None else data.index)
        self.counted: list[Times] = []  # The dates that `as.numeric` has made plain numbers.

    def variable(self, name: str) -> Value | None:
        """The value of a name, or None if there is none."""
        if name in self.memory.inputs:
            return self.memory.inputs[name]
        data, memory = self.data, self.memory
        if data is not None and data.index is memory.index:
            value = short_column(data, name)
            if value is not None:
                memory.from_data.add(name)
                return memory.inputs.setdefault(name, value)
        column = None if data is None else column_of(data, name)
        if column is None:
            if name in self.env:
                self.memory.from_env.add(name)
            return self.admit(name, self.from_outside(name))
        self.memory.from_data.add(name)
        return self.admit(name, column)

    def from_outside(self, name: str) -> Any:
        """What `env` or the calling code has under a name, or None."""
        thing = self.outside.get(name)
        if thing is None and "." in name.strip("."):
            # A Python variable can't have a dot, so R's `log.dose` is ported as `log_dose`.
            return self.outside.get(name.replace(".", "_"))
        return thing

    def admit(self, label: str, thing: Any) -> Value | None:
        """Convert a Python object, match its rows to the data's, and remember it."""
        memory = self.memory
        is_column = label in memory.from_data
        if is_column or isinstance(thing, Positions) or self._counts_from_one(thing):
            memory.from_python.discard(label)
        else:
            memory.from_python.add(label)
        if isinstance(thing, Positions):
            thing = thing.from_one()
        if isinstance(thing, np.ndarray) and (numbers := plain_numbers(thing)) is not None:
            memory.inputs[label] = numbers
            return numbers
        if not is_column:
            self._match_rows(label, labels_of(thing))
        if isinstance(thing, pd.Series):
            thing = thing if is_column else thing.copy()
            memory.borrowed.append(thing)
        if is_single_precision(thing):
            memory.float32.add(label)
        value = to_value(thing, label)
        if value is not None:
            value = memory.inputs[label] = self._in_shared_time_unit(value)
        return value

    def _in_shared_time_unit(self, value: Value) -> Value:
        """Timestamps in the unit of earlier ones, unless they would lose their times of day."""
        unit = self.memory.time_unit
        if unit and times.is_timestamps(value) and (unit < value.unit or len(value.values) == 1):
            return times.in_unit(value, unit)
        return value

    def _counts_from_one(self, thing: object) -> bool:
        """Whether these are R's numbers, or labels of rows that are labelled by R's numbers."""
        rows = self.memory.index
        if isinstance(thing, pd.Index) and rows is not None:
            return not is_unlabelled(rows) and are_row_numbers(rows)
        return counts_from_one(thing)

    def _match_rows(self, label: str, labels: pd.Index | None) -> None:
        """Remember an input's row labels, and refuse them if they don't pair with the others'."""
        memory = self.memory
        if labels is None or labels is memory.index or len(labels) < 2:
            return
        memory.labels[label] = labels
        if memory.index is None:
            memory.index = labels
        elif len(labels) == len(memory.index):
            self._common_labels(len(labels))

    def _common_labels(self, count: int) -> pd.Index | None:
        """The row labels that all inputs of this length share."""
        index, inputs = self.memory.index, self.memory.labels
        named: list[tuple[str, pd.Index | None]] = []
        if not any(labels is index for labels in inputs.values()):
            named.append(("data", index))
        for name, labels in inputs.items():
            # A message calls `(weights)` by its argument's name.
            named.append((name[1:-1] if name.startswith("(") else name, labels))
        return common_labels(named, count)

    def rows(self, count: int) -> pd.Index:
        """The labels of variables with that many rows. Refuses inputs that don't go together."""
        index = self.memory.index
        labels = None
        if self.memory.labels:
            for size in set(map(len, self.memory.labels.values())):
                if size > count:  # Parts of these are paired, as in `y[1:9] ~ x[1:9]`.
                    self._common_labels(size)
            labels = self._common_labels(count)
        if index is not None and len(index) == count:
            return index.view()
        return unlabelled_rows(count) if labels is None else labels.view()

    def function(self, name: str) -> Callable[..., Any] | None:
        """The user's own function of this name. Only `env` can supply one."""
        if callable(self.env.get(name)):
            self.memory.functions[name] = self.env[name]
        return self.memory.functions.get(name)

    def function_of_caller(self, name: str) -> Callable[..., Any] | None:
        """The function that the calling code has under this name. A formula never runs it."""
        places = self.outside.maps if isinstance(self.outside, ChainMap) else [self.outside]
        caller = places[-1]
        return caller.function_named(name) if isinstance(caller, CallingCode) else None

    def columns(self) -> list[str]:
        """The data's column names."""
        return [] if self.data is None else [str(column) for column in self.data.columns]
