"""What a fit's response and its ratios are called, in sentences and on axes."""

from math import log

from lmfit_r.core.abilities import HasDesign, HasEstimates
from lmfit_r.design.frame import OFFSET
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node

_LOG_BASES = {"log": 1.0, "log2": log(2), "log10": log(10), "log1p": 1.0}
_BINOMIAL_RATIOS = {"logit": "odds ratio", "log": "risk ratio", "cloglog": "hazard ratio"}


def operand(node: Node) -> str:
    """An expression that can stand beside an operator."""
    if node.kind == "name":
        return node.value
    simple = node.kind in ("call", "index", "paren") or node.tags in (("^",), ("$",))
    return deparse(node) if simple else f"({deparse(node)})"


def has_offset(model: HasDesign) -> bool:
    """Whether there is an offset, in the formula or as an argument."""
    return bool(model.design.terms.offsets) or OFFSET in model.frame.schema.values


def exposure(model: HasDesign) -> str | None:
    """What an offset under a log link turns the mean into a rate of: `t` for `offset(log(t))`."""
    if model.family.link != "log" or model.family.kind == "binomial" or not has_offset(model):
        return None
    terms = model.design.terms
    nodes: list[Node | None] = [terms.variables[label].args[0] for label in terms.offsets]
    if OFFSET in model.frame.schema.values:
        nodes.append(model.request.words.get("offset"))
    node, *others = nodes
    if others or node is None or (node.kind, node.value, len(node.args)) != ("call", "log", 1):
        return "exp(offset)"
    return operand(node.args[0])


def logged_response(model: HasDesign) -> tuple[str, float] | None:
    """For a response such as `log10(y)`: `y`, and the factor that gives natural logarithms."""
    node = model.design.terms.variables[model.response_label]
    logged = node.kind == "call" and node.value in _LOG_BASES and len(node.args) == 1
    if not logged or model.family.link != "identity":
        return None
    inner = operand(node.args[0])
    return f"(1 + {inner})" if node.value == "log1p" else inner, _LOG_BASES[node.value]


def ratio_name(model: HasEstimates) -> str | None:
    """What the exponential of a coefficient is, if it has a name."""
    if not isinstance(model, HasDesign):
        return None
    family, logged = model.family, logged_response(model)
    if family.kind == "binomial":
        return _BINOMIAL_RATIOS.get(family.link)
    if family.link == "log":
        counts = family.kind not in ("gaussian", "Gamma", "inverse.gaussian")
        return "rate ratio" if counts or has_offset(model) else "ratio of means"
    return "ratio of geometric means" if logged and logged[1] == 1 else None
