"""Where a model's function needs more than its signature tells."""

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.rules.applying import as_function
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator

_OTHER_NAMES = {"studres": "rstudent", "stdres": "rstandard", "plot.default": "plot"}


@rule(*_OTHER_NAMES)
def by_another_name(r: Translator, *dots: Argument) -> Code:
    return r.call(_OTHER_NAMES[r.function], dots)


@rule("boot")
def bootstrap(r: Translator, *dots: Argument) -> Code:
    """Our `boot` gives its statistic positions that count from 0, and R's from 1."""
    matched = match_arguments(dots, ["data", "statistic", "R", "sim", "stype", "strata"])
    given = {parameter: argument.node for parameter, argument in zip(matched, dots) if parameter}
    if "statistic" not in given or given.get("sim") == Node("string", "parametric"):
        return r.public_call("boot", dots)
    extra = tuple(x for parameter, x in zip(matched, dots) if parameter is None)
    statistic = as_function(given["statistic"], ["d", "rows", "unused"], extra)
    call = statistic.args[-1]
    at = 1 if call.kind == "apply" else 0
    from_one = r_operation(r_call("as.vector", call.args[at + 1]), "+", Node("number", 1.0))
    args = (*call.args[: at + 1], from_one, *call.args[at + 3 :])
    body = Node(call.kind, call.value, args, call.tags[: at + 2] + call.tags[at + 3 :])
    wrapped = r.function_of(statistic.tags[:2], body, "statistic")
    arguments = [
        verbatim(wrapped, x.name) if parameter == "statistic" else x
        for parameter, x in zip(matched, dots)
        if parameter
    ]
    return r.public_call("boot", arguments)


@rule("as.formula", "formula")
def as_formula(r: Translator, object: Code) -> Code:
    if isinstance(object.value, str):
        return object
    return Code(f"formula({object})")


@rule("reformulate")
def reformulate(r: Translator, termlabels: Code, response: Code | None = None) -> Code:
    terms = f'paste({termlabels.listed}, collapse=" + ")'
    return Code(f'paste("~", {terms})' if response is None else f'paste({response}, "~", {terms})')


@rule("stepAIC")
def stepwise(r: Translator, *dots: Argument) -> Code:
    """MASS's search takes the same steps as `step`, and for these models prints them alike."""
    kind = getattr(r.translate(dots[0].node).value, "kind", None) if dots else None
    is_quiet = any(name == "trace" and node.value in ("FALSE", "F", 0.0) for name, node in dots)
    if kind not in ("lm", "glm") and not is_quiet:
        raise CannotPort("`stepAIC` prints its steps otherwise than `step`; give `trace = FALSE`")
    return r.public_call("step", dots)
