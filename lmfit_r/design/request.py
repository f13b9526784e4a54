"""A call to `lm`, `aov` or `glm`, in a form that can be run again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import OFFSET, WEIGHTS, Extras, Frame, build_frame
from lmfit_r.formula.scope import Scope
from lmfit_r.formula.terms import Terms
from lmfit_r.formula.tree import Node, call


@dataclass(frozen=True, eq=False)
class Request:
    """What was asked for."""

    function: str
    words: dict[str, Node]  # The call's arguments as they print, by R's names and in R's order.
    terms: Terms
    data: pd.DataFrame | None  # The caller's own frame, for columns that a later call may name.
    extras: Extras
    contrasts: ContrastChoices
    arguments: dict[str, Any] = field(default_factory=dict)  # As given, for `update`.
    home: tuple[str, str] = ("", "")  # The module and function that made the call.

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


def scope_of(request: Request, frame: Frame, caller: Mapping[str, Any]) -> Scope:
    """A scope in which a fit's own variables are as they were, and others can be found."""
    return Scope(request.data, caller, memory=frame.memory.copy())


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
