"""A model on part of its data: when its columns can be cut from the whole's, and how if not."""

from dataclasses import replace

import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.design.frame import Frame
from lmfit_r.design.replay import per_row_inputs
from lmfit_r.design.request import Request
from lmfit_r.language.functions import BY_ROW, FUNCTIONS
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.vectors import Value, length, take

Inputs = tuple[dict[str, Value], pd.Index]

_FACTORS = ("factor", "as.factor", "ordered", "as.ordered")


def _by_row(node: Node, frame: Frame) -> bool:
    """Whether an expression's value in each row depends on that row alone."""
    if node.kind == "name":
        value = frame.memory.inputs.get(node.value)
        return value is None or length(value) in (1, len(frame.rows.source))
    if node.kind == "chain" and node.tags == ("%in%",):
        return _by_row(node.args[0], frame) and not per_row_inputs(frame, [node.args[1]])
    if node.kind == "chain" and "$" in node.tags:
        return all(arg.kind == "name" for arg in node.args) and bool(per_row_inputs(frame, [node]))
    if node.kind == "index" or (node.kind == "chain" and {":", "%in%", "%*%"} & set(node.tags)):
        return False
    if node.kind == "call" and (node.value not in BY_ROW or node.value in frame.memory.functions):
        return False
    return all(_by_row(arg, frame) for arg in node.args)


def _same_columns(node: Node, frame: Frame, span_only: bool) -> bool:
    """Whether a variable would have the same columns in a part, or with `span_only` their span."""
    if node.kind != "call" or node.value in frame.memory.functions or not node.args:
        return _by_row(node, frame)
    arguments = dict(zip(node.tags, node.args))
    is_raw_poly = node.value == "poly" and arguments.get("raw") == Node("constant", "TRUE")
    keeps_span = span_only and node.value in ("poly", "scale")
    if is_raw_poly or keeps_span or node.value in _FACTORS:
        return _by_row(node.args[0], frame) and not per_row_inputs(frame, list(node.args[1:]))
    return _by_row(node, frame)


def cuts_by_row(request: Request, frame: Frame, span_only: bool = False) -> bool:
    """Whether a part that has every level would get the whole's columns, at its own rows.

    With `span_only` it is enough that the columns span the same space, as those of `poly` and
    `scale` do when they stand alone beside an intercept.
    """
    terms = request.terms
    standing_alone: set[str] = set()
    if span_only and terms.intercept:
        in_interactions = {label for term in terms.terms if len(term) > 1 for label in term}
        standing_alone = set(terms.predictors) - in_interactions
    for label, node in request.variables.items():
        if label in terms.variables:
            same = _same_columns(node, frame, span_only=label in standing_alone)
        else:
            same = _by_row(node, frame)
        if not same:
            return False
    return True


def predicts_by_row(request: Request, frame: Frame) -> bool:
    """Whether a row's prediction is the same whichever rows are predicted with it."""

    def replays(node: Node) -> bool:
        # A transform that learns, such as `poly`, is the same function of any new row.
        name = node.function
        if name in FUNCTIONS and FUNCTIONS[name].learns and name not in frame.memory.functions:
            return all(replays(arg) or not per_row_inputs(frame, [arg]) for arg in node.args)
        return _by_row(node, frame)

    return all(map(replays, request.variables.values()))


class Parts:
    """The inputs of a model, from which to evaluate it anew on some of the data's rows."""

    def __init__(self, request: Request, frame: Frame) -> None:
        self.memory = frame.memory
        self.source = frame.rows.source
        self.labels = per_row_inputs(frame, list(request.variables.values()))
        # A later `update` must see the part, so the fit keeps its own inputs and not the table.
        arguments = {name: value for name, value in request.arguments.items() if name != "subset"}
        extras = replace(request.extras, subset=None)
        self.request = replace(request, data=None, extras=extras, arguments=arguments)

    def inputs(self, rows: Array) -> Inputs:
        """The per-row inputs at these positions in the data, and the rows' labels."""
        taken = {label: take(self.memory.inputs[label], rows) for label in self.labels}
        return taken, self.source.take(rows)

    def scope(self, rows: Array) -> Scope:
        """A scope with only these rows, in which transforms have learnt nothing yet."""
        inputs, index = self.inputs(rows)
        whole = self.memory
        constants = {
            label: value
            for label, value in whole.inputs.items()
            if length(value) < len(self.source)
        }
        memory = Memory(
            inputs=constants | inputs,
            from_data=set(inputs),
            functions=dict(whole.functions),
            index=index,
            float32=whole.float32,
            time_unit=whole.time_unit,
        )
        return Scope(None, {}, memory=memory)
