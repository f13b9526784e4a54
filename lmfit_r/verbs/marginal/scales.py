"""The scale that a model works on: its link, and any function of its response."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasDesign, HasFamily
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.solver.exponential_families import LINKS

ValuesAndSlopes = tuple[Array, Array]


def _exponential(base: float) -> Callable[[Array], ValuesAndSlopes]:
    return lambda x: (base**x, np.log(base) * base**x)


def _power_of_positive(power: float) -> Callable[[Array], ValuesAndSlopes]:
    """A power of the positive part: below zero, a square root or the like has no inverse."""
    return lambda x: (np.maximum(x, 0) ** power, power * np.maximum(x, 0) ** (power - 1))


def _sine_squared(x: Array) -> ValuesAndSlopes:
    angle = np.clip(x, 0, np.pi / 2)
    return np.sin(angle) ** 2, np.sin(2 * angle)


# What undoes each function, with its slope. The other links come from `LINKS`.
_INVERSES: dict[str, Callable[[Array], ValuesAndSlopes]] = {
    "log": _exponential(math.e),
    "log2": _exponential(2.0),
    "log10": _exponential(10.0),
    "log1p": lambda x: (np.expm1(x), np.exp(x)),
    "exp": lambda x: (np.log(x), 1 / x),
    "sqrt": _power_of_positive(2),
    "inverse": _power_of_positive(-1),
    "1/mu^2": _power_of_positive(-0.5),
    "asin.sqrt": _sine_squared,
    "asinh.sqrt": lambda x: (np.sinh(x) ** 2, np.sinh(2 * x)),
    "atanh": lambda x: (np.tanh(x), 1 - np.tanh(x) ** 2),
}
_LOGS = {math.e: "log", 2.0: "log2", 10.0: "log10"}


@dataclass(frozen=True)
class Transformation:
    """One step from the response `y` towards the linear scale: `times * function(y + plus)`."""

    function: str
    times: float = 1.0
    plus: float = 0.0

    @property
    def known(self) -> bool:
        """Whether it can be undone."""
        return self.function in _INVERSES or self.function in LINKS

    def undo(self, values: Array) -> ValuesAndSlopes:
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

    steps: tuple[Transformation, ...]
    name: str  # In notes on the linear scale.
    full_name: str  # In notes on back-transformed numbers.
    heading: str = "response"
    contrasted: bool = False  # Differences on it can't be back-transformed.

    @np.errstate(all="ignore")
    def undo(self, values: Array) -> ValuesAndSlopes:
        """The values on the scale of the response, and the slopes for the delta method."""
        slopes = np.ones_like(values)
        for step in self.steps:
            values, step_slopes = step.undo(values)
            slopes = slopes * step_slopes
        return values, slopes

    def of_contrasts(self, ratios: bool) -> "Scale":
        """The scale of contrasts, which are logs of ratios if `ratios` and the link allow."""
        first = self.steps[0]
        is_plain = first.times == 1 and first.plus == 0
        if ratios and is_plain and not self.contrasted:
            if first.function in ("logit", "clr") or self.heading == "odds.ratio":
                return Scale(
                    (Transformation("log"),), "log odds ratio", "log odds ratio", "odds.ratio"
                )
            if first.function in _LOGS.values():
                return replace(self, heading="ratio")
        return replace(self, contrasted=True)


def _constant(node: Node) -> float | None:
    return float(node.value) if node.kind == "number" else None


def _is_operation(node: Node, operator: str) -> bool:
    return node.kind == "chain" and node.tags == (operator,)


def _response_scale(model: HasDesign) -> Scale | None:
    """The scale of a response written as `k * f(y + c)`, where `k` and `c` are optional."""
    node = model.design.terms.variables.get(model.response_label)
    times = 1.0
    if node and _is_operation(node, "*") and (factor := _constant(node.args[0])):
        times = factor
        node = node.args[1]
    if node is None or node.kind != "call" or not node.args or node.value == "cbind":
        return None
    function = "identity" if node.value == "I" else node.value
    if function == "log" and len(node.args) == 2:
        function = _LOGS.get(_constant(node.args[1]) or 0.0, "log to another base")
    if function == "scale" and (standardised := _standardised_scale(model, node)):
        return standardised

    argument = node.args[0]
    name = full_name = function
    if function in ("asin", "asinh") and argument.kind == "call" and argument.value == "sqrt":
        name = f"{function}.sqrt"
        full_name = f"{function}(sqrt(mu))"
    plus = 0.0
    if _is_operation(argument, "+"):
        plus = _constant(argument.args[1]) or 0.0
    step = Transformation(name, times, plus)
    if plus:
        name = full_name = f"{name}(mu + {format_number(plus, 3)})"
    prefix = f"{format_number(times, 3)}*" if times != 1 else ""
    return Scale((step,), prefix + name, prefix + full_name)


def _standardised_scale(model: HasDesign, node: Node) -> Scale | None:
    """The scale of `scale(y)`, which is learnt from all the rows of the data."""
    inner = node.args[0]
    raw = model.frame.schema.memory.inputs.get(inner.value) if inner.kind == "name" else None
    if len(node.args) > 1 or not isinstance(raw, np.ndarray):
        return None
    learnt = model.frame.schema.memory.states[deparse(node)]
    centre, spread = float(learnt["center"]), float(learnt["scale"])
    name = f"scale({format_number(centre, 3)}, {format_number(spread, 3)})"
    return Scale((Transformation("identity", 1 / spread, -centre),), name, name)


def scale_of(model: HasDesign) -> Scale | None:
    """The way from a model's linear predictor back to its response, if they differ."""
    if model.outcome == "ordinal":  # Its linear predictor is the mean of a hidden variable.
        return None
    name = model.link.name
    response = _response_scale(model)
    if name == "identity":
        return response
    heading = model.family.distribution.mean_name if isinstance(model, HasFamily) else "response"
    link = Scale((Transformation(name),), name, name, heading)
    if response is None or model.outcome == "binary" or not response.steps[0].known:
        return link
    return Scale(link.steps + response.steps, link.name, f"{response.full_name}[{link.name}]")
