"""Names, brackets and calls: finding what a name means, and calling the script's own functions."""

import calendar
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.absent_functions import why_absent
from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CONDITIONAL, CannotPort, Code, keyword_arguments, literal
from lmfit_r.porter.identifiers import public_name
from lmfit_r.porter.reasons import SAMPLES, draws_randomly
from lmfit_r.porter.registry import (
    RULES,
    Argument,
    arguments_of,
    match_arguments,
    rule,
    syntax_rule,
)
from lmfit_r.porter.rewriting import QUIET, switch_as_if
from lmfit_r.porter.rules.constants import constant_default
from lmfit_r.porter.rules.conversions import condition, in_full
from lmfit_r.porter.rules.lazy_arguments import check_lazy_arguments
from lmfit_r.porter.rules.links import call_link_function, is_link_function
from lmfit_r.porter.rules.methods import method_in_script
from lmfit_r.porter.survey import name_node, r_call, unbracketed
from lmfit_r.porter.translator import Translator

DOTS = name_node("...")
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_ADJUSTMENTS = ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"]
_BUILT_IN_VALUES = {
    "pi": "np.pi",
    "T": "True",
    "F": "False",
    "NA_integer_": "np.nan",
    "p.adjust.methods": f"np.array({literal(_ADJUSTMENTS)})",
    "letters": f'np.array(list("{_LETTERS}"))',
    "LETTERS": f'np.array(list("{_LETTERS.upper()}"))',
    "month.name": f"np.array({literal(list(calendar.month_name)[1:])})",
    "month.abb": f"np.array({literal(list(calendar.month_abbr)[1:])})",
}
_TAKING_FORMULAS_APART = frozenset(
    "length class paste paste0 as.character is.character nchar toString str".split()
)
# These evaluate an argument, and compute nothing from its value.
_ONLY_EVALUATING = (*QUIET, "invisible", "try", "with", "local", "switch", "replicate")
# R takes these as options. Here they would fall among the values, or go on to another function.
_OPTIONS_AMONG_VALUES = {
    "c": ("use.names", "recursive"),
    "range": ("finite",),
    "apply": ("simplify",),
    "vapply": ("USE.NAMES",),
    "expand.grid": ("KEEP.OUT.ATTRS",),
    "transform": ("stringsAsFactors", "check.names", "row.names"),
}


def unknown_function(name: str) -> CannotPort:
    """The reason for leaving a call that we have no rule for."""
    return CannotPort(why_absent(name) or f"the function `{name}` is not known")


def is_known_function(name: str) -> bool:
    """Whether a call of this R function can be ported."""
    return name in RULES or public_name(name) is not None


@syntax_rule("name")
def name(r: Translator, node: Node) -> Code:
    package, _, r_name = node.value.rpartition(":")
    if package:
        source = r.machine.data_source(r_name, package.rstrip(":"))
        return Code(source) if source else function_named(r, r_name)
    column = r.column(r_name)
    if column is not None:
        return column
    if r_name in _BUILT_IN_VALUES and not r.has_variable(r_name):
        return Code(_BUILT_IN_VALUES[r_name])
    if is_known_function(r_name) and not r.has_variable(r_name) and r_name in RULES:
        return function_named(r, r_name)
    variable = r.variable(r_name)
    if variable is None:
        return function_named(r, r_name)
    if variable.shape == "named":
        return Code(f"{variable}.item()", with_name=Code(variable.text))
    return variable


def function_named(r: Translator, r_name: str) -> Code:
    """One of R's functions, as a value to pass to another."""
    public = public_name(r_name)
    if public is not None and (r_name not in RULES or r_name in ("mean", "var", "sd", "median")):
        is_hidden = r.machine.is_hidden(public, r.environment)
        return Code(f"lmfit_r.{public}" if is_hidden else public)
    if r_name in RULES:
        return r.function_of(["x"], r_call(r_name, name_node("x")))
    raise CannotPort(f"`{r_name}` is not known")


@syntax_rule("paren")
def brackets(r: Translator, node: Node) -> Code:
    """Python's own precedence decides where brackets are needed. In R they also make it print."""
    code = r.translate(node.args[0])
    r.calls_of_script.discard(code.text)
    return replace(code, visible=True)


@syntax_rule("function")
def anonymous_function(r: Translator, node: Node) -> Code:
    return r.closure(node)


@syntax_rule("block")
def braces(r: Translator, node: Node) -> Code:
    if len(node.args) != 1:
        raise CannotPort("several statements stand within an expression")
    return r.translate(node.args[0])


@syntax_rule("if")
def conditional_expression(r: Translator, node: Node) -> Code:
    test = condition(r.translate(node.args[0]))
    yes = in_full(r.translate(node.args[1]))
    no = in_full(r.translate(node.args[2])) if len(node.args) == 3 else Code("None")
    return Code(f"{yes.at(CONDITIONAL + 1)} if {test.at(CONDITIONAL + 1)} else {no}")


@rule("switch")
def switch(r: Translator, *dots: Argument) -> Code:
    as_if = switch_as_if(
        Node("call", "switch", tuple(x.node for x in dots), tuple(x.name for x in dots))
    )
    if as_if is None:
        raise CannotPort("`switch` can be ported only when it chooses by a variable")
    return r.translate(as_if)


@rule("match.arg")
def match_choice(r: Translator, arg: Code) -> Code:
    """An argument whose default lists its choices, of which the first is meant if none is made."""
    definition = r.environment.definition
    defaults = dict(zip(definition.node.tags, definition.node.args)) if definition else {}
    listing = defaults.get(arg.node.value if arg.node else "", Node("empty"))
    choices = [choice.value for choice in listing.args if choice.kind == "string"]
    if listing.function != "c" or len(choices) < len(listing.args):
        raise CannotPort("the choices of `match.arg` must be written out as the default")
    given = f"np.ravel({arg})[0]"
    word = r.machine.identifiers.unused("choice")
    return Code(f"next({word} for {word} in {literal(choices)} if {word}.startswith({given}))")


@rule("as.switch")
def subject_of_switch(r: Translator, x: Code, key: Node) -> Code:
    """What a `switch` chooses by, as it is compared with the name or number of an alternative."""
    if not isinstance(x.value, str | int | float | np.integer):
        raise CannotPort("`switch` is given neither a string nor a number")
    if key.kind == "string" and not isinstance(x.value, str):
        raise CannotPort("`switch` is given a number, but its alternatives have names")
    return Code(f"int({x})") if isinstance(x.value, float) else x


@rule(*QUIET, "I", "identity", "force")
def unchanged(r: Translator, x: Code) -> Code:
    return x


@rule("try")
def attempt(r: Translator, expr: Code, silent: Code | None = None) -> Code:
    """What fails is left like any other statement, so what is ported has nothing to catch."""
    if r.step.repeats:
        raise CannotPort("`try` within a function or a loop needs Python's `try` and `except`")
    return expr


@rule("invisible")
def invisible(r: Translator, x: Code | None = None) -> Code:
    if x is None:
        return Code("None", visible=False)
    r.calls_of_script.discard(x.text)
    return replace(x, visible=False)


def script_function(r: Translator, r_name: str) -> Code | None:
    """The script's function of this name. As in R, a call passes over other variables."""
    python_name = r.machine.spell(r_name)
    owner = r.environment.owner(python_name)
    if owner is None:
        is_lost_function = r_name in r.machine.survey.functions or not is_known_function(r_name)
        if python_name in r.machine.lost and is_lost_function:
            raise CannotPort(r.machine.lost[python_name])
        return None
    if not callable(owner.variables[python_name]) or hasattr(
        owner.variables[python_name], "__len__"
    ):
        return None
    if public_name(python_name) == python_name:
        raise CannotPort(f"a variable that holds a function has the name of our `{python_name}`")
    return r.variable(r_name)


def _check_not_taken_as_text(r: Translator, call: Node) -> None:
    """A formula is one string here. To R's functions of text and vectors it has three parts."""
    if call.function not in _TAKING_FORMULAS_APART:
        return
    for node in filter(r.machine.survey.gives_formula, call.args):
        # A variable may first hold the text of a formula, and later the formula itself.
        makers = r.machine.survey.makers.get(node.value, set()) if node.kind == "name" else set()
        if not makers & {"paste", "paste0", "sprintf"}:
            raise CannotPort(f"`{call.function}` of a formula can't be ported")


def _check_options(call: Node) -> None:
    for option in _OPTIONS_AMONG_VALUES.get(call.function, ()):
        if option in call.tags:
            raise CannotPort(f"the argument `{option}` of `{call.function}` can't be ported")


def _check_value_of_print_unused(call: Node) -> None:
    """R's `print` gives its argument back, and Python's gives None."""
    if call.function not in _ONLY_EVALUATING:
        if any(unbracketed(argument).function == "print" for argument in call.args):
            raise CannotPort("it uses the value of `print`; print that in a statement of its own")


@syntax_rule("call")
def call(r: Translator, node: Node) -> Code:
    function = None if ":" in node.value else script_function(r, node.value)
    if function is None and (method := method_in_script(r, node)):
        function = script_function(r, method)
    if function is not None:
        return call_value(r, function, arguments_of(node))
    if not is_known_function(node.function):
        raise unknown_function(node.function)
    if node.function in SAMPLES and "sampling" in r.machine.doubts:
        raise CannotPort(r.machine.doubts["sampling"])
    _check_not_taken_as_text(r, node)
    _check_options(node)
    _check_value_of_print_unused(node)
    code = r.call(node.function, arguments_of(node))
    return r.effect(code) if draws_randomly(node.function) else code


@syntax_rule("apply")
def call_of_expression(r: Translator, node: Node) -> Code:
    function = r.translate(node.args[0])
    if not callable(function.value):
        raise CannotPort("what is called is not a function")
    return call_value(
        r, Code(f"({function})" if function.is_function else function.atom), arguments_of(node)
    )


def _check_not_null(definition: Any, parameter: str, argument: Code) -> None:
    """Python's None stands for an argument that isn't given, so it can't also be R's NULL."""
    default = definition.node.args[definition.node.tags.index(parameter)]
    if default.kind == "empty":
        is_marked_by_none = "missing" in definition.survey.called
    else:
        is_marked_by_none = constant_default(default) is None
    if is_marked_by_none and not argument.is_function and argument.value is None:
        raise CannotPort(f"NULL for `{parameter}` would be taken for a missing argument")


def call_value(r: Translator, function: Code, arguments: list[Argument]) -> Code:
    """A call of a function that the script holds as a value."""
    if is_link_function(function.value):
        return call_link_function(r, function, arguments)
    definition = getattr(function.value, "definition", None)
    passed_on = [argument for argument in arguments if argument.node == DOTS]
    arguments = [argument for argument in arguments if argument.node != DOTS]
    parameters = list(definition.node.tags) if definition else ["..."]
    split = parameters.index("...") if "..." in parameters else len(parameters)
    matched = match_arguments(arguments, parameters[:split], parameters[split + 1 :])
    positional: list[str] = []
    keywords: list[tuple[str, str]] = []
    given: dict[str, Node] = {}
    for place, (parameter, (tag, node)) in enumerate(zip(matched, arguments)):
        if node.kind == "empty":
            continue
        code = in_full(r.translate(node))
        text = code.text
        if parameter:
            given[parameter] = node
            _check_not_null(definition, parameter, code)
        is_in_place = place == len(positional) and (
            parameter is None or parameter in parameters[place : place + 1]
        )
        if not tag and is_in_place:
            positional.append(text)
        elif parameter or tag:
            keywords.append(
                (r.machine.spell(parameter) if parameter else tag.replace(".", "_"), text)
            )
        else:
            raise CannotPort("an argument for `...` follows one that is named")
    if definition:
        check_lazy_arguments(r, definition, given)
    written = [*positional, *(["*args"] if passed_on else []), *keyword_arguments(keywords)]
    if passed_on:
        written.append("**kwargs")
    code = r.effect(Code(f"{function}({', '.join(written)})"))
    if definition:
        r.calls_of_script.add(code.text)
    return code
