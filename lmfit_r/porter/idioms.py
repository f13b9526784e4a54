"""Respelling finished Python as one would write it by hand, without changing its result."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.edits import Edit, end_of, replacing, start_of, with_edits

_COMPREHENSIONS = (ast.ListComp, ast.DictComp, ast.GeneratorExp)


def names_outside_loops(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[str]:
    """The names that R code reads anywhere but in a loop over them, or as a parameter."""
    if node.kind == "name" and node.value not in bound:
        yield node.value
    elif node.kind == "string" and "~" in node.value:  # It may be made into a formula.
        yield from re.findall(r"[\w.]+", node.value)
    elif node.kind == "for":
        if node.value in bound:  # The enclosing loop or function may read what this loop leaves.
            yield node.value
        yield from names_outside_loops(node.args[0], bound)
        yield from names_outside_loops(node.args[1], bound | {node.value})
    else:
        inner = bound | set(node.tags) if node.kind == "function" else bound
        for part in node.args:
            yield from names_outside_loops(part, inner)


def _is_call(node: ast.AST, function: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == function


def _method_called(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr
    return None


def _is_integer(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int


def _split_offset(node: Any) -> tuple[Any, int]:
    """`n - 1` as `n` and -1. An expression that adds no whole number is itself and 0."""
    if isinstance(node, ast.BinOp) and _is_integer(node.right):
        if isinstance(node.op, ast.Add | ast.Sub):
            number = ast.literal_eval(node.right)
            return node.left, number if isinstance(node.op, ast.Add) else -number
    return node, 0


def _shifted(node: Any, step: int) -> Edit | None:
    """The edit that adds a step to a whole argument or subscript, if that can be done simply."""
    if _is_integer(node):
        return replacing(node, str(node.value + step))
    base, offset = _split_offset(node)
    is_simple = isinstance(base, ast.Name | ast.Call | ast.Subscript | ast.Attribute)
    if not is_simple or base.col_offset != node.col_offset:
        return None
    offset += step
    text = ""
    if offset > 0:
        text = f" + {offset}"
    elif offset < 0:
        text = f" - {-offset}"
    return Edit(end_of(base), end_of(node), text)


def _subscripts(node: ast.AST) -> Iterator[ast.AST]:
    """Each position that stands in square brackets, alone or in a list or a slice."""
    waiting: list[Any] = [part.slice for part in ast.walk(node) if isinstance(part, ast.Subscript)]
    while waiting:
        part = waiting.pop()
        if isinstance(part, ast.Tuple | ast.List):
            waiting += part.elts
        elif isinstance(part, ast.Slice):
            waiting += filter(None, [part.lower, part.upper])
        else:
            yield part


def _uses_of_counter(loop: ast.AST, counter: ast.Name) -> list[ast.Name] | None:
    """Each use of a loop's counter, or None if its name has uses that can't be edited."""
    uses = []
    for part in ast.walk(loop):
        # A formula may name the counter, and a lambda may have a parameter of its name.
        text = part.arg if isinstance(part, ast.arg) else getattr(part, "value", None)
        if isinstance(text, str) and re.search(rf"\b{counter.id}\b", text):
            return None
        if isinstance(part, ast.Name) and part.id == counter.id and part is not counter:
            uses.append(part)
    return uses


def _count_from_zero(loop: ast.AST, counter: ast.Name, values: Any) -> list[Edit]:
    """The edits that turn `range(1, n + 1)` and `x[i - 1]` into `range(n)` and `x[i]`.

    There are none unless the counter is only a subscript, and more of them then read plainly.
    """
    if not _is_call(values, "range") or len(values.args) != 2 or not _is_integer(values.args[0]):
        return []
    first, stop = values.args
    uses = _uses_of_counter(loop, counter)
    if uses is None:
        return []
    subscripts = [part for part in _subscripts(loop) if _split_offset(part)[0] in uses]
    if len(subscripts) < len(uses) or set(uses) & set(ast.walk(values)):
        return []
    offsets = [_split_offset(part)[1] for part in subscripts]
    simplifies_subscripts = offsets.count(-1) > offsets.count(0)
    only_repeats = not uses and first.value == 1
    if not simplifies_subscripts and not only_repeats:
        return []
    start = _shifted(first, -1)
    if first.value == 1 and stop.col_offset == first.end_col_offset + len(", "):
        start = Edit(start_of(first), start_of(stop), "")  # `range(0, n)` is `range(n)`.
    edits = [start, _shifted(stop, -1), *(_shifted(part, 1) for part in subscripts)]
    if None in edits:
        return []
    return [edit for edit in edits if edit is not None]


def _as_typed(text: ast.expr) -> list[Edit]:
    """The edit that writes a table of text on its own lines, as it was typed."""
    table = getattr(text, "value", None)
    if not isinstance(table, str) or table.count("\n") < 2 or text.end_lineno != text.lineno:
        return []
    if re.search(r'[\\`]|"""|"$', table) or not re.sub("[\n\t]", "", table).isprintable():
        return []
    return [replacing(text, f'"""{table}"""')]


def _end_of_range(subscript: ast.Subscript, source: str) -> list[Edit]:
    """The edit that turns R's `range(x)[1]`, which picks from a pair, into `x.min()`."""
    pair: Any = subscript.value
    if not _is_call(pair, "np.array") or ast.unparse(subscript.slice) not in ("0", "1"):
        return []
    ends = getattr(pair.args[0], "elts", [])
    if [_method_called(end) for end in ends] != ["min", "max"]:
        return []
    end = ends[ast.literal_eval(subscript.slice)]
    return [replacing(subscript, str(ast.get_source_segment(source, end)))]


def _row_found_by_which(subscript: ast.Subscript, source: str) -> list[Edit]:
    """The edit that turns `d.iloc[[which(x).item() - 1]]` into `d.iloc[which(x) - 1]`."""
    match subscript:
        case ast.Subscript(ast.Attribute(attr="iloc"), ast.List([position])):
            number, offset = _split_offset(position)
        case _:
            return []
    match number:
        case ast.Call(ast.Attribute(found, "item")) if _is_call(found, "which") and offset == -1:
            return [replacing(subscript.slice, f"{ast.get_source_segment(source, found)} - 1")]
    return []


def _edits_for(node: ast.AST, source: str, is_read_later: Callable[[str], bool]) -> list[Edit]:
    if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
        if not is_read_later(node.target.id):
            return _count_from_zero(node, node.target, node.iter)
    if isinstance(node, _COMPREHENSIONS) and isinstance(node.generators[0].target, ast.Name):
        return _count_from_zero(node, node.generators[0].target, node.generators[0].iter)
    if isinstance(node, ast.Call) and _is_call(node, "StringIO"):
        return _as_typed(node.args[0])
    if isinstance(node, ast.Subscript):
        return _end_of_range(node, source) or _row_found_by_which(node, source)
    return []


def idiomatic(source: str, is_read_later: Callable[[str], bool]) -> str:
    """A statement as one would write it. A loop's counter stays as R's if it `is_read_later`."""
    if not re.search(r"range\(|StringIO\(|\.max\(|which\(", source):  # No edit can apply.
        return source
    for node in ast.walk(ast.parse(source)):
        edits = _edits_for(node, source, is_read_later)
        if edits:  # The places of all other nodes are then out of date.
            return idiomatic(with_edits(source, edits), is_read_later)
    return source
