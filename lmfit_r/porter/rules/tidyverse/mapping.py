"""purrr's `map` and its kin, which are ported as base R's apply family."""

from lmfit_r.language.tree import Node
from lmfit_r.porter import r_values
from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.applying import simplified
from lmfit_r.porter.rules.tidyverse.row_verbs import stack_tables
from lmfit_r.porter.survey import is_formula, name_node, unbracketed
from lmfit_r.porter.translator import Translator

# What each result must be already. purrr would convert others, or refuse them.
_MODES = {
    "map_dbl": r_values.QUANTITIES,
    "map_int": ("integer",),
    "map_chr": ("character",),
    "map_lgl": ("logical",),
}


def _with_parameter(node: Node, parameter: Node) -> Node:
    """The body of a function written as `~ .x + 1`, with a plain name for its argument."""
    if node.kind == "name" and node.value in (".x", "."):
        return parameter
    if is_formula(node):
        # In a model's formula a dot means the other columns, but `.x` is still the argument.
        return node.mapped(lambda part: _renamed(part, ".x", parameter))
    return node.mapped(lambda part: _with_parameter(part, parameter))


def _renamed(node: Node, name: str, parameter: Node) -> Node:
    if node.kind == "name" and node.value == name:
        return parameter
    return node.mapped(lambda part: _renamed(part, name, parameter))


def as_function(function: Node, parameter: str = "item") -> Node:
    """What purrr takes for a function: also a formula, or the name of a part to extract."""
    function = unbracketed(function)
    name = f"each.{parameter}" if parameter in function.names() else parameter
    if function.kind in ("string", "number"):
        body = Node("index", "[[", (name_node(name), function), ("", ""))
    elif is_formula(function) and len(function.args) == 1:
        if any(part.function.startswith("map") for part in function.walk()):
            raise CannotPort("within another `map`, write the function with `function`")
        body = _with_parameter(function.args[0], name_node(name))
    else:
        return function
    return Node("function", None, (Node("empty"), body), (name,))


@rule("map", "map_df", "map_dfr", *_MODES)
def map_elements(r: Translator, *dots: Argument) -> Code:
    function = r.function
    if function == "map" and "maps" in r.packages:
        raise CannotPort("`map` is ported only as purrr has it")
    if len(dots) < 2 or dots[0].name not in ("", ".x") or dots[1].name not in ("", ".f"):
        raise CannotPort(
            f"`{function}` is ported only with its values first, and its function next"
        )
    source = None
    if function.startswith("map_df") and dots[-1].name == ".id":
        source, dots = dots[-1].node, dots[:-1]
    for name, _ in dots[2:]:
        if name.startswith("."):
            raise CannotPort(f"the argument `{name}` of `{function}` can't be ported")
    values, applied = Argument("", dots[0].node), Argument("", as_function(dots[1].node))
    results = r.call("lapply", [values, applied, *dots[2:]])
    if function == "map":
        return results
    if function not in _MODES:
        return stack_tables(r, results, source)
    return _as_vector(function, results)


def _as_vector(function: str, results: Code) -> Code:
    """Unlike `sapply`, purrr drops any name that a result has of its own."""
    by_name = isinstance(results.value, dict)
    items = list(results.value.values()) if by_name else results.value
    if not items or not all(
        r_values.length(x) == 1 and r_values.mode(x) in _MODES[function] for x in items
    ):
        raise CannotPort(f"`{function}` is ported only if each result is one value of its type")
    if all(r_values.is_single(x) and not getattr(x, "name", None) for x in items):
        return simplified(results)
    if by_name:
        return simplified(Code(f"{{name: np.asarray(x).item() for name, x in {results}.items()}}"))
    return Code(f"np.ravel({results})")
