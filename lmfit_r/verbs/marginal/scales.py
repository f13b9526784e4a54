"""The scale that a model works on: its link, and any function of its response."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasDesign, HasFamily
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.solve.families import LINKS

Pair = tuple[Array, Array]


def _power(base: float) -> Callable[[Array], Pair]:
    return lambda x: (base**x, np.log(base) * base**x)


def _of_positive(power: float) -> Callable[[Array], Pair]:
    """A power that has turned round at zero, and so stops there."""
    return lambda x: (np.maximum(x, 0) ** power, power * np.maximum(x, 0) ** (power - 1))


def _sine_squared(x: Array) -> Pair:
    angle = np.clip(x, 0, np.pi / 2)
    return np.sin(angle) ** 2, np.sin(2 * angle)


# What undoes each function, with its slope. The other links come from `LINKS`.
_INVERSES: dict[str, Callable[[Array], Pair]] = {
    "log": _power(math.e),
    "log2": _power(2.0),
    "log10": _power(10.0),
    "log1p": lambda x: (np.expm1(x), np.exp(x)),
    "exp": lambda x: (np.log(x), 1 / x),
    "sqrt": _of_positive(2),
    "inverse": _of_positive(-1),
    "1/mu^2": _of_positive(-0.5),
    "asin.sqrt": _sine_squared,
    "asinh.sqrt": lambda x: (np.sinh(x) ** 2, np.sinh(2 * x)),
    "atanh": lambda x: (np.tanh(x), 1 - np.tanh(x) ** 2),
}
_LOGS = {math.e: "log", 2.0: "log2", 10.0: "log10"}


@dataclass(frozen=True)
class Step:
    """`times * function(y + plus)`."""

    function: str
    times: float = 1.0
    plus: float = 0.0

    @property
    def known(self) -> bool:
        """Whether it can be undone."""
        return self.function in _INVERSES or self.function in LINKS

    def undo(self, values: Array) -> Pair:
        """The y of each value, and its slope."""
        values = values / self.times
        if self.function in _INVERSES:
            y, slope = _INVERSES[self.function](values)
        else:
            link = LINKS.get(self.function, LINKS["identity"])
            y = link.mean(values)
            slope = link.slope(values, y)
        return y - self.plus, slope / self.times


@dataclass(frozen=True)
class Scale:
    """The steps back to the response, with the words that the emmeans package has for them."""

    steps: tuple[Step, ...]
    name: str  # In notes on the linear scale.
    full_name: str  # In notes on back-transformed numbers.
    heading: str = "response"
    contrasted: bool = False  # Differences on it can't be back-transformed.

    @np.errstate(all="ignore")
    def undo(self, values: Array) -> Pair:
        """The values on the scale of the response, and the slopes for the delta method."""

        def step_back(so_far: Pair, step: Step) -> Pair:
            y, slope = step.undo(so_far[0])
            return y, slope * so_far[1]

        return reduce(step_back, self.steps, (values, np.ones_like(values)))

    def of_contrasts(self, ratios: bool) -> "Scale":
        """The scale of contrasts, which are logs of ratios if `ratios` and the link allow."""
        first = self.steps[0]
        if ratios and not self.contrasted and first == Step(first.function):
            if first.function == "logit" or self.heading == "odds.ratio":
                return Scale((Step("log"),), "log odds ratio", "log odds ratio", "odds.ratio")
            if first.function in _LOGS.values():
                return replace(self, heading="ratio")
        return replace(self, contrasted=True)


def _constant(node: Node) -> float | None:
    return float(node.value) if node.kind == "number" else None


def _is_pair(node: Node, operator: str) -> bool:
    return node.kind == "chain" and node.tags == (operator,)


def _response_scale(model: HasDesign) -> Scale | None:
    """The scale of a response written as `k * f(y + c)`, where `k` and `c` are optional."""
    node, times = model.design.terms.variables.get(model.response_label), 1.0
    if node and _is_pair(node, "*") and (factor := _constant(node.args[0])):
        node, times = node.args[1], factor
    if node is None or node.kind != "call" or not node.args or node.value == "cbind":
        return None
    function, inner = "identity" if node.value == "I" else node.value, node.args[0]
    if function == "log" and len(node.args) == 2:
        function = _LOGS.get(_constant(node.args[1]) or 0.0, "log to another base")
    if function == "scale" and (standardised := _standardised(model, node)):
        return standardised
    name = full_name = function
    if function in ("asin", "asinh") and inner.kind == "call" and inner.value == "sqrt":
        name, full_name = f"{function}.sqrt", f"{function}(sqrt(mu))"
    plus = (_constant(inner.args[1]) or 0.0) if _is_pair(inner, "+") else 0.0
    step = Step(name, times, plus)
    if plus:
        name = full_name = f"{name}(mu + {format_number(plus, 3)})"
    prefix = f"{format_number(times, 3)}*" if times != 1 else ""
    return Scale((step,), prefix + name, prefix + full_name)


def _standardised(model: HasDesign, node: Node) -> Scale | None:
    """The scale of `scale(y)`, which is learnt from all the rows of the data."""
    inner = node.args[0]
    raw = model.frame.schema.memory.inputs.get(inner.value) if inner.kind == "name" else None
    if len(node.args) > 1 or not isinstance(raw, np.ndarray):
        return None
    learnt = model.frame.schema.memory.states[deparse(node)]
    centre, spread = float(learnt["center"]), float(learnt["scale"])
    name = f"scale({format_number(centre, 3)}, {format_number(spread, 3)})"
    return Scale((Step("identity", 1 / spread, -centre),), name, name)


def scale_of(model: HasDesign) -> Scale | None:
    """The way from a model's linear predictor back to its response, if they differ."""
    name, response = model.link.name, _response_scale(model)
    if name == "identity":
        return response
    heading = model.family.distribution.mean_name if isinstance(model, HasFamily) else "response"
    link = Scale((Step(name),), name, name, heading)
    if response is None or model.outcome == "binary" or not response.steps[0].known:
        return link
    return Scale(link.steps + response.steps, link.name, f"{response.full_name}[{link.name}]")
