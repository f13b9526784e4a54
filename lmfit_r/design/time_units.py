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
    """The timestamps that some expressions read."""
    if isinstance(frame, PartitionedFrame):
        inputs: Mapping[str, Value] = frame.partitions.frame_maker.recipe.timestamps()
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
    memory.time_unit = unit
    memory.states = {}
    for label, value in memory.inputs.items():
        if is_timestamps(value) and (length(value) == 1 or may_be_days(value)):
            memory.inputs[label] = in_unit(value, unit)
    scope = Scope(None, {}, memory=memory)
    values = dict(frame.values)
    for label, node in nodes.items():
        value = evaluate(node, scope)  # Each of them, so that each learns its state again.
        if not isinstance(value, Factor) and _timestamps(frame, [node]):
            values[label] = frame.rows.of(value)
    return replace(frame, values=values, memory=memory)


def in_own_unit(request: Request, frame: Frame) -> Frame:
    """A frame that was made for other terms, in the unit that a new fit of `request` would have."""
    nodes = request.variables
    read = _timestamps(frame, [*nodes.values(), request.extras.subset])
    unit = timestamp_unit(in_unit(times, DAY) if may_be_days(times) else times for times in read)
    if unit is None:
        return frame
    if unit == frame.schema.memory.time_unit and all(times.unit == unit for times in read):
        return frame
    return _reread(frame, nodes, unit)


def _to_unit_scale(columns: Array) -> Array:
    return columns / np.maximum(np.abs(columns).max(axis=0), 1e-300)


def _proportional(first: Array, second: Array) -> bool:
    """Whether columns are the same but for scale."""
    return np.allclose(_to_unit_scale(first), _to_unit_scale(second), rtol=0, atol=1e-9)


def _values_in_unit(frame: Frame, nodes: dict[str, Node], unit: int) -> dict[str, Value]:
    """The variables in a unit. Of partitions, those of the sample, which is the same in either."""
    reread = _reread(frame, nodes, unit)
    if isinstance(frame, PartitionedFrame) and isinstance(reread, PartitionedFrame):
        reread = replace(reread.partitions, sample=frame.partitions.sample).sample_frame()
    return reread.values


def check_candidates(request: Request, frame: Frame, upper: Terms, wider: Frame) -> None:
    """Refuse to add terms to a fit if their scores would depend on the unit of its midnights."""
    in_fit = _timestamp_columns(frame, [*request.variables.values(), request.extras.subset])
    if not all(map(may_be_days, in_fit)):
        return  # Whatever is added, the fit stays in seconds.
    nodes = request.variables | upper.variables
    at_midnight = [may_be_days(column) for column in _timestamp_columns(wider, nodes.values())]
    if all(at_midnight) or not any(at_midnight):
        return
    in_days = _values_in_unit(wider, nodes, DAY)
    in_seconds = _values_in_unit(wider, nodes, 1)
    for label in nodes:
        days, seconds = array_of(in_days[label]), array_of(in_seconds[label])
        if label in upper.predictors:
            same = _proportional(days, seconds)
        else:  # The scale of a response or an offset matters.
            same = np.array_equal(days, seconds)
        if not same:
            raise DataError(
                f"`{label}` counts midnights in days, but would count them in seconds beside a "
                f"candidate that has times of day. {_SAY_WHICH}"
            )


def _timestamp_columns(frame: Frame, nodes: Iterable[Node | None]) -> list[Times]:
    """Those timestamps that are columns, and not single values such as a cut-off."""
    return [value for value in _timestamps(frame, nodes) if length(value) > 1]
