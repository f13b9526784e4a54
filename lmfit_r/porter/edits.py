"""Editing Python source in place. Unlike `ast.unparse`, this keeps its comments and its layout."""

from typing import Any, NamedTuple


class Place(NamedTuple):
    """A place in some source, as `ast` counts: lines from 1, and columns in bytes from 0."""

    line: int
    column: int


class Edit(NamedTuple):
    """A text to put in place of what stands from `start` to `end`."""

    start: Place
    end: Place
    text: str


def start_of(node: Any) -> Place:
    """Where a node of Python's syntax starts."""
    return Place(node.lineno, node.col_offset)


def end_of(node: Any) -> Place:
    """The place just after a node of Python's syntax."""
    return Place(node.end_lineno, node.end_col_offset)


def replacing(node: Any, text: str) -> Edit:
    """The edit that puts a text in place of an expression."""
    return Edit(start_of(node), end_of(node), text)


def with_edits(source: str, edits: list[Edit]) -> str:
    """Python after some edits that don't overlap."""
    lines = source.encode().split(b"\n")
    for start, end, text in sorted(edits, reverse=True):  # So that earlier places stay true.
        before = lines[start.line - 1][: start.column]
        after = lines[end.line - 1][end.column :]
        lines[start.line - 1 : end.line] = [before + text.encode() + after]
    return b"\n".join(lines).decode()
