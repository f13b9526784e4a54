"""stringr's functions, which are ported as base R's. Those treat missing text otherwise."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.registry import rule
from lmfit_r.porter.survey import r_call
from lmfit_r.porter.translator import Translator

_OF_TEXT_ALONE = {"str_to_lower": "tolower", "str_to_upper": "toupper", "str_length": "nchar"}


def _check_text(r: Translator, string: Node) -> None:
    value = r.translate(string).value
    if r_values.has_gaps(value) or r_values.has_names(value):
        raise CannotPort("stringr is ported only for text that has no gaps and no names")


def _pattern(pattern: Node) -> tuple[Node, dict[str, Node]]:
    """A pattern, and the option that base R needs for one that is wrapped in `fixed`."""
    if pattern.function == "fixed" and len(pattern.args) == 1:
        return pattern.args[0], {"fixed": Node("constant", "TRUE")}
    return pattern, {}


@rule(*_OF_TEXT_ALONE)
def of_text_alone(r: Translator, string: Node) -> Code:
    function = _OF_TEXT_ALONE[r.function]
    _check_text(r, string)
    return r.translate(r_call(function, string))


@rule("str_detect")
def detect(r: Translator, string: Node, pattern: Node) -> Code:
    _check_text(r, string)
    expression, options = _pattern(pattern)
    return r.translate(r_call("grepl", expression, string, **options))


@rule("str_replace", "str_replace_all")
def substitute(r: Translator, string: Node, pattern: Node, replacement: Node) -> Code:
    function = "gsub" if r.function.endswith("_all") else "sub"
    _check_text(r, string)
    expression, options = _pattern(pattern)
    return r.translate(r_call(function, expression, replacement, string, **options))


@rule("str_remove", "str_remove_all")
def remove(r: Translator, string: Node, pattern: Node) -> Code:
    return substitute(r, string, pattern, Node("string", ""))
