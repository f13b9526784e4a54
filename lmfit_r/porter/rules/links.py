"""A family's link and its inverse, with which scripts take limits back to the response's scale."""

from typing import Any

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import QUANTITIES, has_names, is_series, is_single, is_vector, mode
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.conversions import refuse
from lmfit_r.porter.translator import Translator
from lmfit_r.solver.exponential_families import Family


@rule("family")
def family_of_fit(r: Translator, object: Code) -> Code:
    if not isinstance(getattr(object.value, "family", None), Family):
        raise refuse("`family`", object)
    return Code(f"{object.atom}.family")


def is_link_function(value: Any) -> bool:
    """Whether a value is a family's `linkfun` or `linkinv`."""
    return isinstance(getattr(value, "__self__", None), Family)


def call_link_function(r: Translator, function: Code, arguments: list[Argument]) -> Code:
    """Ours give plain numbers, so the names that R keeps are put back."""
    if len(arguments) != 1:
        raise CannotPort("a link function takes one argument")
    x = r.translate(arguments[0].node)
    if mode(x.value) not in QUANTITIES or not (is_single(x.value) or is_vector(x.value)):
        raise refuse("a link function", x)
    call = f"{function}({x.listed})"
    if not has_names(x.value):
        result = Code(call, shape=x.shape)
        if x.with_name is not None and not x.has_effect:
            result.with_name = Code(f"Vector({x.with_name.atom}.map({function}))", named=True)
        return result
    if not is_series(x.value):
        raise refuse("a link function", x)
    return Code(f"Vector({x.atom}.map({function}))", named=True, shape=x.shape)
