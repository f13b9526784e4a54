"""The apply family, as comprehensions."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node, call
from lmfit_r.porter.code import CannotPort, Code, dictionary, python_call
from lmfit_r.porter.r_values import (
    NUMBERS,
    QUANTITIES,
    are_names,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_list,
    is_matrix,
    is_series,
    is_single,
    is_tibble,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import Argument, match_arguments, rule
from lmfit_r.porter.rules.coercion import named_vector, unlist
from lmfit_r.porter.rules.constants import flag
from lmfit_r.porter.rules.conversions import as_numbers, check_no_missing_string, in_full, refuse
from lmfit_r.porter.rules.inspection import has_types_of_r
from lmfit_r.porter.rules.lazy_arguments import draws_or_prints
from lmfit_r.porter.rules.many_ways import as_table_of_its_ways, has_many_ways, sums_over_ways
from lmfit_r.porter.rules.operators import BINARY
from lmfit_r.porter.rules.statements import iterable
from lmfit_r.porter.rules.variables import script_function
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.survey import is_formula, name_node, r_operation, unbracketed
from lmfit_r.porter.translator import Translator


def as_function(
    r: Translator, function: Node, parameters: list[str], extra: tuple[Argument, ...]
) -> Node:
    """A function of just the elements: the one that is given, with any further arguments put in."""
    function = unbracketed(function)
    if (
        function.kind == "function"
        and len(function.tags) == len(parameters)
        and not extra
        and "..." not in function.tags
    ):
        return function
    if any(node.kind != "name" and draws_or_prints(r, node) for _, node in extra):
        raise CannotPort("an argument that draws or prints would be evaluated many times")
    taken = {name for _, node in extra for name in node.names()}
    names = [name if name not in taken else f"each.{name}" for name in parameters]
    elements = [name_node(name) for name in names]
    arguments = [*(("", element) for element in elements), *extra]
    if function.kind not in ("name", "string"):
        applied = call("", arguments)
        body = Node("apply", None, (function, *applied.args), ("", *applied.tags))
    elif function.value in BINARY and len(arguments) == 2:
        body = r_operation(arguments[0][1], function.value, arguments[1][1])
    elif function.value in ("[", "[["):
        body = Node(
            "index", function.value, tuple(node for _, node in arguments), ("",) * len(arguments)
        )
    else:
        body = call(function.value, arguments)
    return Node("function", None, (*[Node("empty")] * len(names), body), tuple(names))


def _loop(r: Translator, function: Node) -> tuple[str, str]:
    """The expression and the variables of a comprehension."""
    variables = ", ".join(map(r.machine.spell, function.tags))
    return r.closure(function, inline=True).text, variables


def _element_name(value: Any) -> str:
    if is_frame(value):
        return "column"
    return "item" if is_list(value) else "value"


def _each(r: Translator, X: Node, FUN: Node, extra: tuple[Argument, ...], names_text: bool) -> Code:
    """What `lapply` gives: a dict if the elements have names, and else a list."""
    values = r.translate(X)
    value = values.value
    body, variable = _loop(r, as_function(r, FUN, [_element_name(value)], extra))
    key = r.machine.identifiers.unused("name")
    if is_frame(value) or isinstance(value, dict) or (is_series(value) and has_names(value)):
        labels = list(value.keys())
        if len(set(labels)) < len(labels):
            raise CannotPort("it is applied to elements whose names repeat")
        label = key if all(isinstance(x, str) for x in labels) else f"str({key})"
        text = f"{{{label}: {body} for {key}, {variable} in {values.atom}.items()}}"
    elif names_text and mode(value) == "character" and is_vector(value):
        check_no_missing_string(values)
        if len(set(value)) < len(value):
            raise CannotPort("it is applied to elements whose names repeat")
        text = f"{{{variable}: {body} for {variable} in {values.listed}}}"
    else:
        elements = iterable(r, X if not values.has_effect else Node("verbatim", values.text))
        text = f"[{body} for {variable} in {elements}]"
    return r.effect(Code(text))


@rule("lapply")
def list_apply(r: Translator, X: Node, FUN: Node, *dots: Argument) -> Code:
    return _each(r, X, FUN, dots, names_text=False)


def _as_vector(results: Code, items: list[Any]) -> Code:
    """Results of one value each, as a vector."""
    by_name = isinstance(results.value, dict)
    if all(map(is_single, items)) and not by_name:
        # We write NA as a number, which would turn the other results' TRUE and FALSE into numbers.
        known = {mode(item) for item in items if not has_gaps(item)}
        if known == {"logical"} and any(map(has_gaps, items)):
            return Code(f'pd.array({results}, dtype="boolean")')
        return Code(f"np.array({results})")
    if all(map(is_single, items)) and not getattr(items[0], "name", None):
        return named_vector(results, items)
    if by_name or mode(items[0]) == "character":
        raise CannotPort("R would join the names of the results to those of the elements")
    if all(is_series(item) and has_names(item) for item in items):
        return Code(f"Vector(pd.concat({results}))", named=True)
    return Code(f"np.hstack({results})")


def _as_matrix(results: Code, items: list[Any]) -> Code:
    """Results of one length, as the columns of a matrix."""
    if any(np.ndim(item) != 1 or mode(item) not in QUANTITIES for item in items):
        raise CannotPort("the results can't be put together as R does")
    if not isinstance(results.value, dict):
        return Code(f"cbind(*{results})" if has_names(items[0]) else f"np.column_stack({results})")
    if is_series(items[0]) and not has_names(items[0]):
        return Code(f"cbind({{name: np.asarray(part) for name, part in {results}.items()}})")
    return Code(f"cbind({results})")


def simplified(results: Code) -> Code:
    """A list or a dict of results as the vector or the matrix that R makes of them."""
    items = list(results.value.values()) if isinstance(results.value, dict) else results.value
    if not all(item is None or is_atomic(item) for item in items):
        raise CannotPort("R would make a matrix from the parts of these results; use `lapply`")
    lengths = set(map(length, items))
    if len(lengths) != 1 or lengths == {0}:
        return results
    modes = set(map(mode, items))
    is_one_type = modes <= set(NUMBERS) or modes == {"character"}
    if not is_one_type or any(item is pd.NA for item in items):
        raise CannotPort("the results are of types that can't be put together")
    return _as_vector(results, items) if lengths == {1} else _as_matrix(results, items)


@rule("sapply")
def simplifying_apply(
    r: Translator,
    X: Node,
    FUN: Node,
    *dots: Argument,
    simplify: Code | None = None,
    USE_NAMES: Code | None = None,
) -> Code:
    if name_node("class") == FUN and has_types_of_r(r, X):
        classes = Code(
            f"{{name: class_(column) for name, column in {r.translate(X).atom}.items()}}"
        )
        return simplified(classes) if flag(simplify, True) else classes
    results = _each(r, X, FUN, dots, names_text=flag(USE_NAMES, True))
    return simplified(results) if flag(simplify, True) else results


@rule("vapply")
def checked_apply(r: Translator, X: Node, FUN: Node, FUN_VALUE: Node, *dots: Argument) -> Code:
    if any(FUN_VALUE.tags) and FUN_VALUE.function == "c":
        raise CannotPort("`vapply` takes names from its template")
    return simplified(_each(r, X, FUN, dots, names_text=True))


@rule("mapply", "Map")
def multiple_apply(r: Translator, FUN: Node, *dots: Argument, SIMPLIFY: Code | None = None) -> Code:
    is_simplified = r.function == "mapply" and flag(SIMPLIFY, True)
    values = [r.translate(node).value for _, node in dots]
    is_plain = (
        all(is_vector(x) or isinstance(x, list) for x in values) and len(set(map(len, values))) == 1
    )
    if (
        any(name for name, _ in dots)
        or not is_plain
        or has_names(values[0])
        or mode(values[0]) == "character"
    ):
        raise CannotPort("`mapply` can be ported only for vectors of one length, without names")
    function = as_function(r, FUN, ["a", "b", "c", "d", "e"][: len(dots)], ())
    body, variables = _loop(r, function)
    sequences = python_call("zip", *(iterable(r, node) for _, node in dots))
    results = r.effect(
        Code(f"[{body} for {variables}{',' if len(dots) == 1 else ''} in {sequences}]")
    )
    return simplified(results) if is_simplified else results


def _apply_over_ways(
    r: Translator, table: Code, margin: Code, FUN: Node, extra: tuple[Argument, ...]
) -> Code:
    """`apply` for a table of three ways or more: its sums, or a function of each slice."""
    if name_node("sum") == FUN and not extra and script_function(r, "sum") is None:
        return sums_over_ways(table, margin)
    if not margin.text.isdecimal():
        raise refuse("this `apply`", table)
    way = int(margin.text) - 1
    body, variable = _loop(r, as_function(r, FUN, ["layer"], extra))
    key = r.machine.identifiers.unused("name")
    layer = as_table_of_its_ways(
        f"{table.atom}.xs({key}, level={way})", table.value.index.nlevels - 1
    )
    layers = f"(({key}, {layer}) for {key} in {table.atom}.index.unique({way}))"
    return simplified(r.effect(Code(f"{{{key}: {body} for {key}, {variable} in {layers}}}")))


@rule("apply")
def margin_apply(r: Translator, X: Code, MARGIN: Code, FUN: Node, *dots: Argument) -> Code:
    X = in_full(X)
    if has_many_ways(X.value):
        return _apply_over_ways(r, X, MARGIN, FUN, dots)
    if MARGIN.text not in ("1", "2") or not (is_matrix(X.value) or is_frame(X.value)):
        raise refuse("this `apply`", X)
    by_row = MARGIN.text == "1"
    if is_frame(X.value):
        X = Code(f"as_matrix({as_numbers(X, '`apply`', keep_logical=True)})")
    body, variable = _loop(r, as_function(r, FUN, ["row" if by_row else "column"], dots))
    table = X.value
    if not isinstance(table, pd.DataFrame):
        if hasattr(table, "columns"):
            return margin_apply(r, Code(f"as_matrix({X})"), MARGIN, FUN, *dots)
        return simplified(
            r.effect(Code(f"[{body} for {variable} in {X.atom}{'' if by_row else '.T'}]"))
        )
    along, across = (table.index, table.columns) if by_row else (table.columns, table.index)
    key = r.machine.identifiers.unused("name")
    pairs = f"{X.atom}.{'iterrows' if by_row else 'items'}()"
    if type(table).__name__ == "CrossTable":
        pairs = f"as_matrix({X}).{'iterrows' if by_row else 'items'}()"
    if are_names(along):
        if not along.is_unique:
            raise CannotPort("it is applied to elements whose names repeat")
        label = key if mode(along) == "character" else f"str({key})"
        return simplified(r.effect(Code(f"{{{label}: {body} for {key}, {variable} in {pairs}}}")))
    if are_names(across):
        return simplified(r.effect(Code(f"[{body} for _, {variable} in {pairs}]")))
    return simplified(
        r.effect(Code(f"[{body} for {variable} in {X.atom}.to_numpy(){'' if by_row else '.T'}]"))
    )


@rule("replicate")
def replicate(r: Translator, n: Code, expr: Node, simplify: Code | None = None) -> Code:
    result = expr.args[-1] if expr.kind == "block" and expr.args else expr
    if result.function in ("list", "data.frame", "factor") and flag(simplify, True):
        raise CannotPort("R would take these results apart; give `simplify = FALSE`")
    function = r.function_of([], expr, "one_run")
    return Code(python_call("replicate", n, function, simplify=simplify))


@rule("do.call")
def call_with_list(r: Translator, what: Node, args: Node) -> Code:
    if what.kind not in ("name", "string"):
        raise CannotPort("`do.call` can be ported only for a function that is named")
    if args.function == "list":
        return r.translate(Node("call", what.value, args.args, args.tags))
    items = r.translate(args)
    if what.value in ("order", "paste") and is_frame(items.value):
        return Code(f"{what.value}(*(column for _, column in {items.atom}.items()))")
    if what.value == "anova" and isinstance(items.value, list):
        return Code(f"anova(*{items.atom})")
    if what.value == "c" and isinstance(items.value, list):
        return unlist(r, items)
    if what.value not in ("rbind", "cbind") or not is_list(items.value):
        raise CannotPort("`do.call` with a list that isn't written out can't be ported")
    parts = list(items.value.values()) if isinstance(items.value, dict) else items.value
    if not all(is_frame(x) or (is_atomic(x) and mode(x) in QUANTITIES) for x in parts):
        raise refuse(f"`{what.value}`", items)
    if isinstance(items.value, dict):
        bound = f"{what.value}({items})"
    else:
        bound = f"{what.value}(*{items.atom})"
    if what.value == "rbind" and parts and is_tibble(parts[0]):
        return Code(f"as_tibble({bound})")
    return Code(bound)


@rule("Reduce")
def reduce(
    r: Translator, f: Node, x: Node, init: Code | None = None, *, accumulate: Code | None = None
) -> Code:
    function = r.closure(as_function(r, f, ["a", "b"], ()))
    if flag(accumulate):
        steps = python_call("accumulate", iterable(r, x), function, initial=init)
        results = r.effect(Code(f"list({steps})"))
        return simplified(results) if all(map(is_single, results.value)) else results
    return r.effect(
        Code(python_call("reduce", function, iterable(r, x), *([init] if init else [])))
    )


@rule("Filter")
def keep_if(r: Translator, f: Node, x: Code) -> Code:
    if not isinstance(x.value, list) and (not is_vector(x.value) or has_names(x.value)):
        raise refuse("`Filter`", x)
    body, variable = _loop(r, as_function(r, f, ["item"], ()))
    text = f"[{variable} for {variable} in {x.listed} if ({body})]"
    return r.effect(Code(text if isinstance(x.value, list) else f"np.array({text})"))


def _summary_function(r: Translator, FUN: Node, extra: list[Argument]) -> list[Argument]:
    """The `FUN` of `tapply` or its kin. Further arguments go inside it unless it is one of ours."""
    is_ours = FUN.kind in ("name", "string") and FUN.value in ("mean", "median", "sd", "var", "IQR")
    if is_ours and script_function(r, FUN.value) is None:
        return [Argument("FUN", name_node(FUN.value)), *extra]
    if FUN.kind == "name" and not extra and script_function(r, FUN.value) is not None:
        return [Argument("FUN", FUN)]
    return [verbatim(r.closure(as_function(r, FUN, ["x"], tuple(extra))), "FUN")]


@rule("tapply")
def grouped_apply(r: Translator, X: Node, INDEX: Node, FUN: Node, *dots: Argument) -> Code:
    if any(name in ("default", "simplify") for name, _ in dots):
        raise CannotPort("`default` and `simplify` of `tapply` can't be ported")
    groups: Any = r.translate(INDEX).value if INDEX.kind == "name" else None
    has_empty_group = is_factor(groups) and len(set(groups)) < len(groups.dtype.categories)
    function, *extra = _summary_function(r, FUN, list(dots))
    arguments = [Argument("", X), Argument("", INDEX), Argument("", function.node), *extra]
    code = r.public_call("tapply", arguments)
    if has_empty_group and not is_atomic(code.value):
        raise CannotPort("R gives NULL for a group without values")
    results = list(code.value.values()) if isinstance(code.value, dict) else []
    if not results or not all(is_atomic(result) and length(result) == 1 for result in results):
        return code
    if not all(map(is_single, results)):
        raise CannotPort("R would put these results in one vector, and a factor's by their codes")
    # We give a list for results that aren't numbers. R gives a vector or a matrix of them.
    if is_list(r.translate(INDEX).value) or has_gaps(np.array(results, dtype=object)):
        raise CannotPort("`tapply` gives text or logical values that can't be put in a table")
    return named_vector(Code(f"dict({code})"), results)


@rule("by")
def apply_by_group(r: Translator, data: Code, INDICES: Node, FUN: Node, *dots: Argument) -> Code:
    """R heads each group with the words that were typed for the grouping."""
    if any(name == "simplify" for name, _ in dots) or is_matrix(data.value):
        raise CannotPort("this form of `by` can't be ported")
    groupings = r.translate(INDICES)
    if is_list(groupings.value) and not isinstance(groupings.value, dict):
        raise CannotPort("`by` can be ported only if the groupings in its list have names")
    written = r.argument(INDICES)
    if is_vector(groupings.value):
        written = dictionary([(deparse(INDICES), written)])
    function = r.closure(as_function(r, FUN, ["part"], dots))
    return r.effect(Code(python_call("by", data.listed, written, function)))


@rule("aggregate")
def aggregate(r: Translator, *dots: Argument) -> Code:
    if len(dots) > 1 and is_formula(dots[1].node) and not dots[0].name and not dots[1].name:
        dots = (dots[1], *dots[:1], *dots[2:])  # The data were piped in.
    has_formula = any(is_formula(node) for _, node in dots)
    parameters = ["x", "data" if has_formula else "by", "FUN"]
    matched = match_arguments(
        dots, parameters, ["subset", "formula", "na.action", "simplify", "drop"]
    )
    given = {parameter: x.node for parameter, x in zip(matched, dots) if parameter}
    if "FUN" not in given or given.keys() & {"na.action", "simplify", "drop"}:
        raise CannotPort("this form of `aggregate` can't be ported")
    extra = [x for parameter, x in zip(matched, dots) if parameter is None]
    function = _summary_function(r, given.pop("FUN"), extra)
    arguments = [
        Argument("" if name in ("x", "formula") else name, node) for name, node in given.items()
    ]
    return r.public_call("aggregate", [*arguments, *function])
