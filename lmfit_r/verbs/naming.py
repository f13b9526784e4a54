"""What a fit's variables, response and ratios are called, in equations, sentences and plots."""

from collections.abc import Collection, Iterator
from math import floor, log, log10

import numpy as np

from lmfit_r.base.errors import held_warnings
from lmfit_r.core.abilities import HasDesign, HasEstimates, HasFamily
from lmfit_r.core.foreign_fits import ForeignFit
from lmfit_r.design.frame import OFFSET
from lmfit_r.design.response import response_levels
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate, references
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Factor, Logical, Times, Value

# The functions that turn a date or a duration into a count of its units.
_TAKE_NUMBERS = ("as.numeric", "as.double", "as.integer", "scale", "poly", "ns", "bs")
_LOG_BASES = {"log": 1.0, "log2": log(2), "log10": log(10), "log1p": 1.0}
_FACTOR_WRAPPERS = ("factor", "as.factor", "ordered", "as.ordered", "relevel", "C")
_BINOMIAL_RATIOS = {"logit": "odds ratio", "log": "risk ratio", "cloglog": "hazard ratio"}


def operand(node: Node) -> str:
    """An expression as text, in brackets if it needs them to stand beside an operator."""
    if node.kind == "name":
        return node.value
    simple = node.kind in ("call", "index", "paren") or node.tags in (("^",), ("$",))
    return deparse(node) if simple else f"({deparse(node)})"


def _is_call_of(node: Node, functions: Collection[str]) -> bool:
    """Whether an expression is one of these functions of a single argument."""
    return node.kind == "call" and node.value in functions and len(node.args) == 1


def has_offset(model: HasDesign) -> bool:
    """Whether there is an offset, in the formula or as an argument."""
    return bool(model.design.terms.offsets) or OFFSET in model.frame.schema.values


def exposure(model: HasDesign) -> str | None:
    """What an offset under a log link turns the mean into a rate of: `t` for `offset(log(t))`."""
    if model.link.name != "log" or model.outcome == "binary" or not has_offset(model):
        return None
    terms = model.design.terms
    nodes: list[Node | None] = [terms.variables[label].args[0] for label in terms.offsets]
    if OFFSET in model.frame.schema.values:
        nodes.append(model.request.words.get("offset"))
    node, *others = nodes
    if others or node is None:
        return "exp(offset)"
    if _is_call_of(node, ["log"]):
        return operand(node.args[0])
    return f"exp({node.value})" if node.kind == "name" else "exp(offset)"


def logged_response(model: HasDesign) -> tuple[str, float] | None:
    """For a response such as `log10(y)`: `y`, and the factor that gives natural logarithms."""
    node = model.design.terms.variables[model.response_label]
    if not _is_call_of(node, _LOG_BASES) or model.link.name != "identity":
        return None
    unlogged = operand(node.args[0])
    if node.value == "log1p":
        unlogged = f"(1 + {unlogged})"
    return unlogged, _LOG_BASES[node.value]


def _is_zero_or_one(model: HasDesign) -> bool:
    """Whether the response is logical, or a number that is 0 or 1 in every row."""
    label = model.response_label

    def check(value: Value) -> bool:
        return isinstance(value, Logical) or (
            isinstance(value, np.ndarray) and bool(np.isin(value, (0, 1)).all())
        )

    # The rows at hand usually settle it, which spares a pass over any partitions.
    if not check(model.frame.schema.values[label]):
        return False
    return model.reduced(lambda fit: check(fit.frame.values[label]), all, "Reading")


def models_probability(model: HasDesign) -> bool:
    """Whether the mean is a probability: in a binomial model, or of 0s and 1s under a log link.

    With an offset, 0s and 1s under a log link are events in a span of time, and so give a rate.
    """
    if model.outcome == "binary":
        return True
    return model.link.name == "log" and not has_offset(model) and _is_zero_or_one(model)


def ratio_name(model: HasEstimates) -> str | None:
    """What the exponential of a coefficient is, if it has a name."""
    if isinstance(model, ForeignFit):
        return model.ratio
    if not isinstance(model, HasDesign):
        return None
    # A `quasi` family with the binomial's variance models a proportion, though it has no trials.
    is_proportion = isinstance(model, HasFamily) and model.family.distribution.is_proportion
    if model.outcome == "ordinal" and model.link.name != "logit":
        return None  # With the cut points' minus sign, cloglog gives a hazard ratio's reciprocal.
    if is_proportion or model.outcome in ("ordinal", "nominal") or models_probability(model):
        return _BINOMIAL_RATIOS.get(model.link.name)
    if model.link.name == "log":
        return "rate ratio" if model.outcome == "count" or has_offset(model) else "ratio of means"
    logged = logged_response(model)
    is_natural_log = logged is not None and logged[1] == 1
    return "ratio of geometric means" if is_natural_log else None


def plain_name(model: HasDesign, label: str) -> str:
    """A variable without the wrapping that only R needs: `smoke` for `factor(smoke)`."""
    node = model.design.terms.variables[label]
    while node.kind == "call" and node.value in _FACTOR_WRAPPERS and "x" not in node.tags[1:]:
        node = node.args[0]
    if node.kind == "call" and node.value in ("I", "offset"):
        node = node.args[0]
    return operand(node)


def digits_to_resolve(value: float, spread: float, digits: int) -> int:
    """The significant digits that give a value as finely as `digits` would give `spread`."""
    if not 0 < spread < abs(value) < np.inf:
        return digits
    return min(15, digits + floor(log10(abs(value))) - floor(log10(spread)))


def zero_if_negligible(value: float, scale: float) -> float:
    """Zero for a value that is only rounding error beside `scale`, as a centred mean is.

    The margin allows for data that were stored in single precision.
    """
    return 0.0 if abs(value) < 1e-7 * scale < np.inf else value


def _counted_event(response: Node) -> str | None:
    """What a grouped response counts: `dead`, for `cbind(dead, alive)` or for `dead / n`."""
    while response.kind == "paren" or _is_call_of(response, ["I"]):
        response = response.args[0]
    is_cbind = response.kind == "call" and response.value == "cbind"
    if is_cbind or response.tags == ("/",):
        return operand(response.args[0])
    return None


def success(model: HasDesign) -> str:
    """The event whose probability a model gives, such as "low = 1"."""
    label = model.response_label
    name = plain_name(model, label)
    value = model.frame.schema.values[label]
    if isinstance(value, Factor):
        levels = response_levels(value).levels
        return f"{name} = {levels[1]}" if len(levels) == 2 else f"{name} other than {levels[0]}"
    if isinstance(value, Logical):
        is_condition = name.startswith("(")  # Such as `(bwt < 2500)`, which speaks for itself.
        return name[1:-1] if is_condition else f"{name} = TRUE"
    if _is_zero_or_one(model):
        return f"{name} = 1"
    return _counted_event(model.design.terms.variables[label]) or name


@np.errstate(all="ignore")
def _value_from_times(node: Node, memory: Memory) -> Value | None:
    """The value of an expression that reads dates or durations, such as `left - came`."""
    inputs = [memory.inputs[name] for name in references(node, memory.inputs)]
    if not any(isinstance(value, Times) for value in inputs):
        return None
    with held_warnings():  # The fit has already given these warnings.
        return evaluate(node, Scope(None, {}, memory=memory.copy()))


def _unit_words(times: Times) -> str:
    """What a date or a duration counts, such as "days since 1970-01-01"."""
    words = f"{UNIT_WORDS[times.unit]}s"
    if times.dates:
        words += " since 1970-01-01"
        if times.unit == 1 and times.zone:  # Seconds are counted from midnight in Greenwich.
            words += " UTC"
    return words


def time_units(model: HasDesign) -> Iterator[tuple[str, str]]:
    """Each date or duration that the fit takes as a number, and what that number counts."""
    schema = model.frame.schema
    for label, node in model.design.terms.variables.items():
        numbers: list[tuple[str, object]] = [(plain_name(model, label), schema.values[label])]
        for call in node.walk():
            if call.kind == "call" and call.value in _TAKE_NUMBERS and "units" not in call.tags:
                numbers.append(
                    (operand(call.args[0]), _value_from_times(call.args[0], schema.memory))
                )
        for name, value in numbers:
            if isinstance(value, Times):
                yield name, _unit_words(value)
