"""Laying out ported code: its comments and blank lines, and the marked comment of what is left."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.tree import Node

WIDTH = 88
NOT_PORTED = "# NOT PORTED"
_BLANK_LINE_BEFORE = re.compile(r"\n[ \t\r]*\n[ \t]*\Z")


def indented(lines: Iterable[str]) -> list[str]:
    """The lines as the body of a Python block, which must hold a statement."""
    body = list(lines)
    while body and not body[0]:
        del body[0]
    if all(not line or line.startswith("#") for line in body):
        body.append("pass")
    return [f"    {line}" if line else "" for line in body]


def _harmless(text: str) -> str:
    """Text for one comment, without any character that could end the line in Python."""
    return "".join(x if x.isprintable() or x == "\t" else " " for x in text).rstrip()


def left_as_comment(r_source: str, reason: str) -> list[str]:
    """The marked comment that stands for a statement which is left: the reason, and then the R."""
    heading = textwrap.wrap(f"{NOT_PORTED}: {_harmless(reason)}", WIDTH, subsequent_indent="# ")
    return [*heading, *(_harmless(f"#   {line}") for line in r_source.split("\n"))]


def formatted(source: str) -> str:
    """Python with its long lines broken, by black. The rules write everything else in its style."""
    if all(len(line) <= WIDTH or line.lstrip().startswith("#") for line in source.split("\n")):
        return source
    try:
        import black
    except ImportError:  # The code is as right with long lines.
        return source
    return black.format_str(source, mode=black.Mode(line_length=WIDTH)).rstrip("\n")


class Comments:
    """The comments of a piece of R, handed out in order as the statements near them are written."""

    def __init__(self, source: str, comments: Sequence[Lexeme]) -> None:
        self.source = source
        self._waiting = list(comments)

    def _gap_before(self, offset: int) -> list[str]:
        is_blank = _BLANK_LINE_BEFORE.search(self.source, max(offset - 200, 0), offset)
        return [""] if is_blank else []

    def up_to(self, offset: int) -> list[str]:
        """The lines of the comments that start before a place."""
        lines = []
        while self._waiting and self._waiting[0].start < offset:
            comment = self._waiting.pop(0)
            text = re.sub(r"^#' ?|^#(?=[^#\s])", "# ", comment.symbol)
            lines += [*self._gap_before(comment.start), _harmless(text)]
        return lines

    def before(self, node: Node) -> list[str]:
        """The comments and the blank line above a statement."""
        if node.origin is None:
            return []
        return [*self.up_to(node.origin[1]), *self._gap_before(node.origin[1])]

    def within(self, node: Node) -> list[str]:
        """The comments inside a statement that no inner statement has taken."""
        return self.up_to(node.origin[2]) if node.origin else []

    def add_trailing(self, node: Node, lines: list[str]) -> list[str]:
        """A statement's lines, with any comment that follows it on its last line in R."""
        if node.origin is None or not self._waiting:
            return lines
        comment = self._waiting[0]
        if comment.start < node.origin[2] or self.source[node.origin[2] : comment.start].strip(
            " \t;"
        ):
            return lines
        text = self.up_to(comment.end)[-1]
        if lines and lines[-1] and len(lines[-1]) + len(text) + 2 <= WIDTH:
            return [*lines[:-1], f"{lines[-1]}  {text}"]
        return [text, *lines]
