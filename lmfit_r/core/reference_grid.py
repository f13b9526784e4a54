"""The reference grid: where a model is asked for its means."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.core.abilities import HasDesign
from lmfit_r.design.frame import OFFSET
from lmfit_r.design.replay import NewRows, needed_variables, per_row_inputs, replay_inputs
from lmfit_r.values.vectors import (
    Factor,
    Logical,
    Value,
    array_of,
    as_factor,
    drop_unused,
    length,
    take,
    with_array,
)


class ReferenceGrid:
    """A model's raw inputs (`age`, not `poly(age, 2)`) on its rows, and its columns at others."""

    def __init__(self, model: HasDesign) -> None:
        self.model, frame = model, model.frame
        nodes = needed_variables(model.design, model.request.extras.offset)
        self.users = {label: per_row_inputs(frame, [node]) for label, node in nodes.items()}
        self.values: dict[str, Value] = {}
        for name in dict.fromkeys(name for names in self.users.values() for name in names):
            value, rows = frame.memory.inputs[name], frame.rows
            if length(value) != len(rows.source) or array_of(value).ndim > 1:
                raise ModelError(f"`{name}` is not a plain column of the model's rows")
            self.values[name] = value if rows.positions is None else take(value, rows.positions)
        offsets = (*model.design.terms.offsets, OFFSET)
        in_terms = {x for label, names in self.users.items() if label not in offsets for x in names}
        self.free = [name for name in self.values if name in in_terms]

    def named(self, name: str) -> str:
        """An input, given by its own name or by that of a variable made of it alone."""
        refuse_positions([name], list(self.values), "variable")
        if name in self.values:
            return name
        if len(self.users.get(name, ())) == 1:
            return self.users[name][0]
        nearest = suggestion(name, self.values) or f"; it has {listed(self.values)}"
        raise ModelError(f"the model has no predictor `{name}`{nearest}")

    def distinct(self, name: str) -> int:
        """How many values an input takes."""
        return len(pd.unique(array_of(self.values[name])))

    def is_categorical(self, name: str) -> bool:
        """Whether an input is a factor, or stands for one as `smoke` does in `factor(smoke)`."""
        if isinstance(self.values[name], Factor | Logical):
            return True
        levels = self.model.design.levels
        counts = [
            len(levels[x]) for x, names in self.users.items() if name in names and x in levels
        ]
        return bool(counts) and self.distinct(name) <= max(counts)

    def groups(self, name: str) -> tuple[Factor, Value]:
        """An input as a factor, and the input's own value for each level."""
        value = self.values[name]
        coded = drop_unused(as_factor(value))
        examples = np.zeros(len(coded.levels) + 1, np.intp)
        examples[coded.codes] = np.arange(len(coded.codes))
        return coded, take(value, examples[:-1])

    def typical(self, name: str) -> Value:
        """The mean of a number; the first level of a factor."""
        value = self.values[name]
        if self.is_categorical(name):
            return take(self.groups(name)[1], np.zeros(1, np.intp))
        return with_array(value, np.array([np.nanmean(array_of(value))]))

    def rows(self, inputs: Mapping[str, Value]) -> NewRows:
        """The model's columns at these values of its inputs. A single value is repeated."""
        model, count = self.model, max(map(length, inputs.values()), default=1)
        full = {
            name: value if length(value) == count else take(value, np.zeros(count, np.intp))
            for name, value in inputs.items()
        }
        offset = model.request.extras.offset
        return replay_inputs(model.design, model.frame, offset, full, pd.RangeIndex(count))
