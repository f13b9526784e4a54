"""A model's raw inputs, such as `age` behind `poly(age, 2)`, on the rows that it used."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.design.frame import Frame
from lmfit_r.design.replay import per_row_inputs
from lmfit_r.language.tree import Node
from lmfit_r.values.by_name import name_if_no_position
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Value,
    array_of,
    as_factor,
    drop_unused,
    example_rows,
    length,
    take,
    with_array,
)

_EARLY = 1_000  # The first rows usually show that a number has many values.


def repeat_single_values(inputs: Mapping[str, Value]) -> tuple[dict[str, Value], pd.Index]:
    """The inputs, each as long as the longest, and labels for their rows."""
    count = max(map(length, inputs.values()), default=1)
    repeated = {
        name: value if length(value) == count else take(value, np.zeros(count, np.intp))
        for name, value in inputs.items()
    }
    return repeated, pd.RangeIndex(count)


class ModelInputs:
    """The inputs behind some of a frame's variables.

    `users` gives the inputs of each variable. `free` lists those that aren't only in `offsets`.
    """

    def __init__(
        self, frame: Frame, variables: Mapping[str, Node], offsets: Collection[str] = ()
    ) -> None:
        frame = frame.schema
        self.users = {label: per_row_inputs(frame, [node]) for label, node in variables.items()}
        self.values: dict[str, Value] = {}
        for name in dict.fromkeys(name for names in self.users.values() for name in names):
            value = frame.memory.inputs[name]
            if length(value) != len(frame.rows.source) or array_of(value).ndim > 1:
                raise ModelError(f"`{name}` is not a plain column of the model's rows")
            self.values[name] = frame.rows.of(value)
        self._groups: dict[str, tuple[Factor, Value]] = {}
        in_terms = {x for label, names in self.users.items() if label not in offsets for x in names}
        self.free = [name for name in self.values if name in in_terms]

    def named(self, name: str) -> str:
        """An input, given by its own name or by that of a variable made of it alone."""
        name = name_if_no_position(name, list(self.values))
        refuse_positions([name], list(self.values), "variable")
        if name in self.values:
            return name
        if len(self.users.get(name, ())) == 1:
            return self.users[name][0]
        nearest = suggestion(name, self.values) or f"; it has {listed(self.values)}"
        raise ModelError(f"the model has no predictor `{name}`{nearest}")

    def distinct(self, name: str, enough: float = np.inf) -> int:
        """How many values an input takes. The count may stop once it has reached `enough`."""
        values = array_of(self.values[name])
        early = len(pd.unique(values[:_EARLY]))
        return early if early >= enough or len(values) <= _EARLY else len(pd.unique(values))

    def is_categorical(self, name: str) -> bool:
        """Whether an input is a factor or is logical."""
        return isinstance(self.values[name], Factor | Logical)

    def has_levels(self, name: str) -> bool:
        """Whether an input is a factor, or a number such as 0 or 1 that no row has between."""
        return self.is_categorical(name) or self.distinct(name, enough=3) <= 2

    def groups(self, name: str) -> tuple[Factor, Value]:
        """An input as a factor, and the input's own value for each level."""
        if name not in self._groups:
            value = self.values[name]
            coded = drop_unused(as_factor(value))
            examples = example_rows(coded.codes, len(coded.levels))
            self._groups[name] = coded, take(value, examples[: len(coded.levels)])
        return self._groups[name]

    def levels(self, name: str) -> Value:
        """The values that an input takes, in order."""
        return self.groups(name)[1]

    def mean(self, name: str) -> Value:
        """The plain mean of a number, a date or a duration."""
        value = self.values[name]
        return with_array(value, np.array([np.nanmean(array_of(value))]))
