"""Respelling finished Python as one would write it by hand, without changing its result."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

from lmfit_r.language.tree import Node

# Puts a text in place of what stands from one line and column to another, as `ast` counts them.
Edit = tuple[tuple[int, int], tuple[int, int], str]

_COMPREHENSIONS = (ast.ListComp, ast.DictComp, ast.GeneratorExp)


def replacing(node: Any, text: str) -> Edit:
    """The edit that puts a text in place of an expression."""
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset), text


def with_edits(source: str, edits: list[Edit]) -> str:
    """Python after some edits that don't overlap. Unlike `ast.unparse`, this keeps its comments."""
    lines = source.encode().split(b"\n")  # The columns of a syntax tree count bytes.
    for (first, start), (last, end), text in sorted(edits, reverse=True):
        lines[first - 1 : last] = [lines[first - 1][:start] + text.encode() + lines[last - 1][end:]]
    return b"\n".join(lines).decode()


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
    text = f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else ""
    return (base.end_lineno, base.end_col_offset), (node.end_lineno, node.end_col_offset), text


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


def _count_from_zero(loop: ast.AST, counter: ast.Name, values: Any) -> list[Edit]:
    """The edits that turn `range(1, n + 1)` and `x[i - 1]` into `range(n)` and `x[i]`.

    There are none unless the counter is only a subscript, and more of them then read plainly.
    """
    if not _is_call(values, "range") or len(values.args) != 2 or not _is_integer(values.args[0]):
        return []
    first, stop = values.args
    uses = []
    for part in ast.walk(loop):
        # A formula may name the counter, and a lambda may have a parameter of its name.
        text = part.arg if isinstance(part, ast.arg) else getattr(part, "value", None)
        if isinstance(text, str) and re.search(rf"\b{counter.id}\b", text):
            return []
        if isinstance(part, ast.Name) and part.id == counter.id and part is not counter:
            uses.append(part)
    subscripts = [part for part in _subscripts(loop) if _split_offset(part)[0] in uses]
    offsets = [_split_offset(part)[1] for part in subscripts]
    if len(subscripts) < len(uses) or set(uses) & set(ast.walk(values)):
        return []
    if offsets.count(-1) <= offsets.count(0) and (uses or first.value != 1):
        return []
    start = _shifted(first, -1)
    if first.value == 1 and getattr(stop, "col_offset", 0) == first.end_col_offset + len(", "):
        start = (first.lineno, first.col_offset), (stop.lineno, stop.col_offset), ""
    edits = [start, _shifted(stop, -1), *(_shifted(part, 1) for part in subscripts)]
    return [edit for edit in edits if edit] if all(edits) else []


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
    if [getattr(getattr(end, "func", None), "attr", "") for end in ends] != ["min", "max"]:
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
    if not re.search(r"range\(|StringIO\(|\.max\(|which\(", source):
        return source
    for node in ast.walk(ast.parse(source)):
        edits = _edits_for(node, source, is_read_later)
        if edits:  # The places of all other nodes are then out of date.
            return idiomatic(with_edits(source, edits), is_read_later)
    return source
