"""Numbers, strings and R's constants."""

import math
from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import CannotPort, Code, literal
from lmfit_r.porter.registry import syntax_rule
from lmfit_r.porter.translator import Translator

_CONSTANTS = {
    "TRUE": "True", "FALSE": "False", "NULL": "None", "NA": "np.nan", "NA_real_": "np.nan",
    "Inf": "np.inf", "NaN": "np.nan",
}  # fmt: skip
_DEFAULTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}


def _number_as_typed(node: Node) -> int | float:
    """A number as an int if it is whole, so that it can count, and else as a float."""
    value = node.value
    typed = node.origin[0][node.origin[1] : node.origin[2]] if node.origin else ""
    if math.isfinite(value) and value % 1 == 0 and value < 2**53 and "." not in typed:
        return int(value) if "e" not in typed.lower() or value < 1e5 else float(value)
    return float(value)


def _spell_number(number: float) -> str:
    if math.isinf(number):
        return "np.inf"
    if isinstance(number, float) and number >= 1e5 and float(f"{number:.3e}") == number:
        mantissa, exponent = f"{number:.3e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    return repr(number).replace("e-0", "e-")


@syntax_rule("number")
def number(r: Translator, node: Node) -> Code:
    return Code(_spell_number(_number_as_typed(node)))


@syntax_rule("string")
def string(r: Translator, node: Node) -> Code:
    return Code(literal(node.value))


@syntax_rule("verbatim")
def python_from_a_rule(r: Translator, node: Node) -> Code:
    """Python that a rule has put in an argument's place. No R source parses to this kind."""
    return Code(node.value)


@syntax_rule("constant")
def constant(r: Translator, node: Node) -> Code:
    if node.value not in _CONSTANTS:
        raise CannotPort(f"`{node.value}` can't be ported")
    if node.value.startswith("NA"):
        r.machine.writes_na = True
    if node.value == "NaN":
        r.translation.makes_nan = r.machine.may_hold_nan = True
    return Code(_CONSTANTS[node.value])


def constant_default(node: Node) -> tuple[str, Any] | None:
    """The Python and the value of a default that is a constant, and so can stand in a `def`."""
    if node.kind == "string":
        return literal(node.value), node.value
    if node.kind in ("constant", "name") and node.value in _DEFAULTS:
        return repr(_DEFAULTS[node.value]), _DEFAULTS[node.value]
    is_negative = node.kind == "unary" and node.value == "-"
    digits = node.args[0] if is_negative else node
    if digits.kind != "number" or math.isinf(digits.value):
        return None
    value = _number_as_typed(digits)
    if is_negative:
        return f"-{_spell_number(value)}", -value
    return _spell_number(value), value


def flag(code: Code | None, default: bool = False) -> bool:
    """The value of an option such as `byrow`, which must be written out as TRUE or FALSE."""
    if code is None:
        return default
    if code.text not in ("True", "False"):
        raise CannotPort(f"the option `{code.tag or code}` must be written as TRUE or FALSE")
    return code.text == "True"


def written_string(node: Node | None, what: str) -> str:
    """The value of an argument that must be written out as a string."""
    if node is None or node.kind != "string":
        raise CannotPort(f"{what} must be written out as a string")
    return node.value
