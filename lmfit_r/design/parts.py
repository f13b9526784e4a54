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


def _same_columns(node: Node, frame: Frame, shiftable: bool) -> bool:
    if node.kind != "call" or node.value in frame.memory.functions or not node.args:
        return _by_row(node, frame)
    named = dict(zip(node.tags, node.args))
    raw = node.value == "poly" and named.get("raw") == Node("constant", "TRUE")
    if raw or node.value in _FACTORS or (shiftable and node.value in ("poly", "scale")):
        return _by_row(node.args[0], frame) and not per_row_inputs(frame, list(node.args[1:]))
    return _by_row(node, frame)


def cuts_by_row(request: Request, frame: Frame, span_only: bool = False) -> bool:
    """Whether a part that has every level would get the whole's columns, at its own rows.

    With `span_only` it is enough that the columns span the same space, as those of `poly` and
    `scale` do when they stand alone beside an intercept.
    """
    terms = request.terms
    crossed = {label for term in terms.terms if len(term) > 1 for label in term}
    alone = set(terms.predictors) - crossed if span_only and terms.intercept else set()
    return all(
        _same_columns(node, frame, label in alone)
        if label in terms.variables
        else _by_row(node, frame)
        for label, node in request.variables.items()
    )


def predicts_by_row(request: Request, frame: Frame) -> bool:
    """Whether a row's prediction is the same whichever rows are predicted with it."""

    def replays(node: Node) -> bool:
        name = node.function
        if name in FUNCTIONS and FUNCTIONS[name].learns and name not in frame.memory.functions:
            return all(replays(arg) or not per_row_inputs(frame, [arg]) for arg in node.args)
        return _by_row(node, frame)

    return all(map(replays, request.variables.values()))


class Parts:
    """The inputs of a model, from which to evaluate it anew on some of the data's rows."""

    def __init__(self, request: Request, frame: Frame) -> None:
        self.memory, self.source = frame.memory, frame.rows.source
        self.labels = per_row_inputs(frame, list(request.variables.values()))
        # A later `update` must see the part, so the fit keeps its own inputs and not the table.
        arguments = {name: own for name, own in request.arguments.items() if name != "subset"}
        extras = replace(request.extras, subset=None)
        self.request = replace(request, data=None, extras=extras, arguments=arguments)

    def inputs(self, rows: Array) -> Inputs:
        """The per-row inputs at these positions in the data, and the rows' labels."""
        taken = {label: take(self.memory.inputs[label], rows) for label in self.labels}
        return taken, self.source.take(rows)

    def scope(self, rows: Array) -> Scope:
        """A scope with only these rows, in which transforms have learnt nothing yet."""
        (inputs, index), old = self.inputs(rows), self.memory
        kept = {label: own for label, own in old.inputs.items() if length(own) < len(self.source)}
        memory = Memory(kept | inputs, set(inputs), dict(old.functions), index=index)
        memory.float32, memory.time_unit = old.float32, old.time_unit
        return Scope(None, {}, memory=memory)
