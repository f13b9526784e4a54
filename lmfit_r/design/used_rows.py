"""The frame of a model whose transforms see only the rows that it uses.

In R, `lm` evaluates its formula on all the rows, and only then applies the subset and drops the
incomplete ones. `gls` and `nls` drop the rows first. The order matters to whatever learns from
the data: the knots of `ns`, the breaks of `cut`, or the maximum in `y / max(y)`.
"""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame, frame_of_values, with_subset
from lmfit_r.design.parts import Parts
from lmfit_r.design.replay import per_row_inputs
from lmfit_r.design.request import Request
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions import FUNCTIONS
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.vectors import length, missing, take


def _learns_from_rows(variable: Node, frame: Frame) -> bool:
    """Whether a variable applies a transform that depends on which rows it is given."""
    for node in variable.walk():
        learns = node.function in FUNCTIONS and FUNCTIONS[node.function].learns
        if (learns or node.function == "rank") and per_row_inputs(frame, [node]):
            return True
    return False


def _rows_to_learn_from(request: Request, frame: Frame) -> Array:
    """The positions of the subset's rows that have no gap in the data.

    A row counts even if a transform has no value for it, as `cut` has none for its lowest break.
    """
    is_complete = np.ones(len(frame.rows.source), bool)
    for label in per_row_inputs(frame, list(request.variables.values())):
        is_complete &= ~missing(frame.memory.inputs[label])
    is_complete[frame.rows.positions] = True  # The formula may have filled a gap.
    chosen = frame.rows.chosen[frame.rows.chosen >= 0]
    return chosen[is_complete[chosen]]


@np.errstate(all="ignore")
def build_frame_of_used_rows(request: Request, scope: Scope) -> Frame:
    """The request's frame, with the formula's transforms learnt from the rows in use."""
    terms, extras = request.terms, request.extras
    values = with_subset(request.variables, extras.subset, scope)
    frame = frame_of_values(terms, extras, dict(values), scope)
    if frame.rows.positions is None:
        return frame
    learning = {
        label: node for label, node in terms.variables.items() if _learns_from_rows(node, frame)
    }
    # Where a formula picks its own rows, as in `y[-1] ~ x[-1]`, they are no longer the data's.
    inputs = per_row_inputs(frame, list(request.variables.values()))
    count = len(frame.rows.source)
    if not learning or any(length(frame.memory.inputs[label]) != count for label in inputs):
        return frame

    rows = _rows_to_learn_from(request, frame)
    of_used_rows = Parts(request, frame).scope(rows)
    place_among_used = np.full(count, -1)
    place_among_used[rows] = np.arange(len(rows))
    for label, node in learning.items():
        value = evaluate(node, of_used_rows)
        if length(value) != len(rows):
            raise DataError(
                f"`{label}` has {length(value):,} values for the {len(rows):,} rows in use; "
                "make it a column of the data first"
            )
        values[label] = take(value, place_among_used, gaps=True)
    scope.memory.states.update(of_used_rows.memory.states)
    return frame_of_values(terms, extras, values, scope)
