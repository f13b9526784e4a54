"""Functions that are defined by simpler R, which the other rules then port."""

from dataclasses import replace

import numpy as np

from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.reasons import draws_randomly
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.survey import Survey
from lmfit_r.porter.translator import Translator

# Each function's parameters, and what it means. Every parameter must be given.
_DEFINITIONS = {
    "ilogit": ("x", "plogis(x)"),
    "inv.logit": ("x", "plogis(x)"),
    "invlogit": ("x", "plogis(x)"),
    "lfactorial": ("x", "lgamma(x + 1)"),
    "lchoose": ("n k", "-log(n + 1) - lbeta(n - k + 1, k + 1)"),
    "getCall": ("x", "x$call"),
    "whichNames": ("names object", "setNames(match(names, rownames(object)), names)"),
    "family": ("object", "object$family"),
    "sandwich": ("x", 'vcovHC(x, type = "HC0")'),
    "prettyNum": ("x big.mark", "sapply(x, function(number) format(number, big.mark = big.mark))"),
}


def _with_arguments(node: Node, given: dict[str, Node]) -> Node:
    """A definition with the arguments in place, and safe from the script's own functions."""
    if node.kind == "name" and node.value in given:
        return Node("paren", None, (given[node.value],))
    if node.kind == "call":
        node = replace(node, value=f"base::{node.value}")
    return node.mapped(lambda part: _with_arguments(part, given))


def _has_effect(r: Translator, node: Node) -> bool:
    called = Survey().read(node).called
    return any(draws_randomly(name) or name in r.machine.survey.assigned for name in called)


@rule(*_DEFINITIONS)
def by_definition(r: Translator, *dots: Argument) -> Code:
    function = r.function
    parameters, meaning = _DEFINITIONS[function]
    matched = match_arguments(dots, parameters.split())
    given = {parameter: x.node for parameter, x in zip(matched, dots) if parameter}
    if None in matched or len(given) < len(parameters.split()):
        raise CannotPort(f"`{function}` can be ported only with the arguments `{parameters}`")
    if function == "lchoose" and np.any(np.asarray(r.translate(given["k"]).value) % 1 > 0):
        raise CannotPort("R would round `k` to a whole number")
    [definition] = parse_program(meaning).statements
    for parameter, node in given.items():
        uses = sum(part.kind == "name" and part.value == parameter for part in definition.walk())
        if uses > 1 and _has_effect(r, node):
            raise CannotPort("the Python would make one of its calls twice; assign that first")
    return r.translate(_with_arguments(definition, given))
