"""The unit of timestamps when terms come and go, as in `step` and `add1`.

Midnights count in days unless another column of the fit has times of day, so a model's unit need
not be that of the frame which serves all the candidates.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame
from lmfit_r.design.partitions.frame import PartitionedFrame
from lmfit_r.design.request import Request
from lmfit_r.language.evaluate import evaluate, references
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Terms
from lmfit_r.language.tree import Node
from lmfit_r.values.clocks import DAY
from lmfit_r.values.times import in_unit, is_timestamps, may_be_days, timestamp_unit
from lmfit_r.values.vectors import Factor, Times, Value, array_of, length

_SAY_WHICH = (
    "Say which you mean in the formula: "
    '`as.Date(t, tz = "")` for days, or `as.POSIXct(t)` for seconds'
)


def _timestamps(frame: Frame, nodes: Iterable[Node | None]) -> list[Times]:
    if isinstance(frame, PartitionedFrame):
        inputs: Mapping[str, Value] = frame.partitions.framer.recipe.timestamps()
    else:
        inputs = frame.memory.inputs
    if not any(map(is_timestamps, inputs.values())):
        return []
    read = (inputs[label] for node in nodes if node for label in references(node, inputs))
    return [value for value in read if is_timestamps(value)]


@np.errstate(all="ignore")
def _reread(frame: Frame, nodes: dict[str, Node], unit: int) -> Frame:
    """The frame on the same rows, with its midnights and single timestamps in this unit."""
    if isinstance(frame, PartitionedFrame):
        reread = frame.in_unit(unit)
        if reread.count != frame.count:
            raise DataError(f"the rows in use depend on the unit of midnights. {_SAY_WHICH}")
        return reread
    memory = frame.memory.copy()
    memory.time_unit, memory.states = unit, {}
    for label, value in memory.inputs.items():
        if is_timestamps(value) and (length(value) == 1 or may_be_days(value)):
            memory.inputs[label] = in_unit(value, unit)
    scope, values = Scope(None, {}, memory=memory), dict(frame.values)
    for label, node in nodes.items():
        value = evaluate(node, scope)  # Each of them, so that each learns its state again.
        if not isinstance(value, Factor) and _timestamps(frame, [node]):
            values[label] = frame.rows.of(value)
    return replace(frame, values=values, memory=memory)


def in_own_unit(request: Request, frame: Frame) -> Frame:
    """A frame that was made for other terms, in the unit that a new fit of `request` would have."""
    nodes = request.variables
    read = _timestamps(frame, [*nodes.values(), request.extras.subset])
    unit = timestamp_unit(in_unit(own, DAY) if may_be_days(own) else own for own in read)
    if unit is None:
        return frame
    if unit == frame.schema.memory.time_unit and all(own.unit == unit for own in read):
        return frame
    return _reread(frame, nodes, unit)


def _proportional(first: Array, second: Array) -> bool:
    """Whether columns are the same but for scale."""
    one, other = (own / np.maximum(np.abs(own).max(axis=0), 1e-300) for own in (first, second))
    return np.allclose(one, other, rtol=0, atol=1e-9)


def _values(frame: Frame, nodes: dict[str, Node], unit: int) -> dict[str, Value]:
    """The variables in a unit. Of partitions, those of the sample, which is the same in either."""
    reread = _reread(frame, nodes, unit)
    if isinstance(frame, PartitionedFrame) and isinstance(reread, PartitionedFrame):
        reread = replace(reread.partitions, sample=frame.partitions.sample).sampled()
    return reread.values


def check_candidates(request: Request, frame: Frame, upper: Terms, wider: Frame) -> None:
    """Refuse to add terms to a fit if their scores would depend on the unit of its midnights."""
    own = request.variables
    if not all(map(may_be_days, _columns(frame, [*own.values(), request.extras.subset]))):
        return  # Whatever is added, the fit stays in seconds.
    nodes = own | upper.variables
    if {may_be_days(column) for column in _columns(wider, nodes.values())} != {True, False}:
        return
    in_days, in_seconds = (_values(wider, nodes, unit) for unit in (DAY, 1))
    for label in nodes:
        rescaled = label in upper.predictors  # The scale of a response or an offset matters.
        days, seconds = array_of(in_days[label]), array_of(in_seconds[label])
        if not (_proportional(days, seconds) if rescaled else np.array_equal(days, seconds)):
            raise DataError(
                f"`{label}` counts midnights in days, but would count them in seconds beside a "
                f"candidate that has times of day. {_SAY_WHICH}"
            )


def _columns(frame: Frame, nodes: Iterable[Node | None]) -> list[Times]:
    return [value for value in _timestamps(frame, nodes) if length(value) > 1]
