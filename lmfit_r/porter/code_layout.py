"""Laying out ported code: its comments and blank lines, and the marked comment of what is left."""

import ast
import re
import secrets
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lmfit_r.language.deparse import deparse
from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.tree import Node
from lmfit_r.porter.edits import Edit, Place, end_of, replacing, with_edits

WIDTH = 88
NOT_PORTED = "# NOT PORTED"
_BLANK_LINE_BEFORE = re.compile(r"\n[ \t\r]*\n[ \t]*\Z")
# The function or the argument that a line of R begins with.
_SUBJECT = re.compile(r"[\s+]*(?:%>%|\|>)?\s*([A-Za-z][\w.]*)\s*[(=]")
_FEW_VALUES = 4
_FEW_SETTINGS = 3
_LONGEST_LIST = 72  # In characters. A longer one may not fit on a line, once it is indented.
_VALUES = f"_values_{secrets.token_hex(4)}_"  # No text of the script's can be taken for this name.
_LINE_OF_VALUES = re.compile(rf"(?m)^( *){_VALUES}(\d+),$")
_ALONE_IN_BRACKETS = re.compile(
    rf"(?<=[(\[])\n *\[\n *(?P<name>{_VALUES}\d+),\n *\]\n(?P<indent> *)(?=[)\]])"
)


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
    return "".join(
        letter if letter.isprintable() or letter == "\t" else " " for letter in text
    ).rstrip()


def left_as_comment(r_source: str, reason: str) -> list[str]:
    """The marked comment that stands for a statement which is left: the reason, and then the R."""
    heading = textwrap.wrap(f"{NOT_PORTED}: {_harmless(reason)}", WIDTH, subsequent_indent="# ")
    return [*heading, *(_harmless(f"#   {line}") for line in r_source.split("\n"))]


def _is_plain_value(node: ast.expr) -> bool:
    """Whether an element of a list is written out, as `-1.5`, `"low"` and `np.nan` are."""
    value = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(value, ast.Constant) or ast.unparse(value) in ("np.nan", "np.inf")


def _fill_rows(elements: list[str], indent: str) -> str:
    """Elements with commas after them, as many to a line as fit."""
    rows = [indent]
    for element in elements:
        if rows[-1] != indent and len(rows[-1]) + len(element) + 1 > WIDTH:
            rows.append(indent)
        rows[-1] += f"{element}, "
    return "\n".join(row.rstrip() for row in rows)


def _is_setting(argument: ast.expr | ast.keyword) -> bool:
    """Whether an argument is named and written out, as `lwd=2` is."""
    return isinstance(argument, ast.keyword) and _is_plain_value(argument.value)


def _has_own_line(argument: ast.expr | ast.keyword, lines: list[str]) -> bool:
    """Whether an argument and its comma are all that a line holds, without even a comment."""
    line = lines[argument.lineno - 1].encode()  # The columns of a syntax tree count bytes.
    before, after = line[: argument.col_offset], line[argument.end_col_offset :]
    return argument.lineno == argument.end_lineno and not before.strip() and after == b","


def _arguments_to_fill(call: ast.Call, lines: list[str]) -> list[ast.expr | ast.keyword]:
    """The last arguments of a call, if black gave a line to each and many are short settings."""
    arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    last: list[ast.expr | ast.keyword] = []
    for argument in reversed(arguments):
        is_adjacent = not last or last[0].lineno == argument.lineno + 1
        if not is_adjacent or not _has_own_line(argument, lines):
            break
        last.insert(0, argument)
    has_settings = len(arguments) > _FEW_VALUES and sum(map(_is_setting, last)) >= _FEW_SETTINGS
    # A legend's settings are lists. Other lists, such as a frame's columns, keep a line each.
    is_legend = ast.unparse(call.func) == "legend"
    return last if has_settings or is_legend else []


def _with_settings_filled(python: str) -> str:
    """Python in which the settings of a call fill their lines, so that a plot fits a slide."""
    lines = python.split("\n")
    calls = [node for node in ast.walk(ast.parse(python)) if isinstance(node, ast.Call)]
    edits = []
    for call in calls:
        if arguments := _arguments_to_fill(call, lines):
            first, last = arguments[0], arguments[-1]
            texts = [line.strip()[:-1] for line in lines[first.lineno - 1 : last.lineno]]
            rows = _fill_rows(texts, " " * first.col_offset)
            after_comma = Place(last.lineno, end_of(last).column + 1)
            edits.append(Edit(Place(first.lineno, 0), after_comma, rows))
    return with_edits(python, edits)


def _take_out_long_lists(source: str) -> tuple[str, list[list[str]]]:
    """Python with a numbered name in place of the values of each long list, and those values."""
    lines = source.encode().split(b"\n")
    lists: list[list[str]] = []
    edits = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.List) and all(map(_is_plain_value, node.elts)):
            elements = [
                lines[value.lineno - 1][value.col_offset : value.end_col_offset]
                for value in node.elts
            ]
            if len(elements) > _FEW_VALUES and len(b", ".join(elements)) > _LONGEST_LIST:
                edits.append(replacing(node, f"[{_VALUES}{len(lists)},]"))
                lists.append([element.decode() for element in elements])
    return with_edits(source, edits), lists


@lru_cache(maxsize=256)
def formatted(source: str) -> str:
    """Python with its long lines broken, by black. The rules write everything else in its style.

    black would give each value of a long list a line to itself. So it is shown a name in place of
    the values, which then fill their lines, as data do when they are typed by hand.
    """
    if all(len(line) <= WIDTH or line.lstrip().startswith("#") for line in source.split("\n")):
        return source
    import black

    shortened, lists = _take_out_long_lists(source)
    python = black.format_str(shortened, mode=black.Mode(line_length=WIDTH))
    python = _ALONE_IN_BRACKETS.sub(r"[\n\g<indent>    \g<name>,\n\g<indent>]", python)
    python = _LINE_OF_VALUES.sub(lambda line: _fill_rows(lists[int(line[2])], line[1]), python)
    return _with_settings_filled(python).rstrip("\n")


class Comments:
    """The comments of a piece of R, handed out in order as the statements near them are written."""

    def __init__(self, source: str = "", comments: Sequence[Lexeme] = ()) -> None:
        self.source = source
        self._waiting = list(comments)
        self.left: list[tuple[Node, str]] = []  # The inner statements that stay R, and why.

    def leave(self, node: Node, reason: str) -> list[str]:
        """What stands for a statement that the script never reaches, and we couldn't translate."""
        self.left.append((node, reason))
        lines = left_as_comment(deparse(node), reason)
        return [*lines, 'raise NotImplementedError("this line of R was not ported")']

    def _gap_before(self, offset: int) -> list[str]:
        """A blank line, if the R has one just before this place."""
        is_blank = _BLANK_LINE_BEFORE.search(self.source, max(offset - 200, 0), offset)
        return [""] if is_blank else []

    def up_to(self, offset: int) -> list[str]:
        """The lines of the comments that start before a place."""
        lines = []
        while self._waiting and self._waiting[0].start < offset:
            comment = self._waiting.pop(0)
            if comment.symbol.startswith("#!") and comment.start == 0:  # It names Rscript.
                continue
            text = re.sub(r"^#' ?|^#(?=[^#\s])", "# ", comment.symbol)
            lines += [*self._gap_before(comment.start), _harmless(text)]
        return lines

    def before(self, node: Node) -> list[str]:
        """The comments and the blank line above a statement."""
        if node.origin is None:
            return []
        _, start, _ = node.origin
        return [*self.up_to(start), *self._gap_before(start)]

    def within(self, node: Node) -> list[str]:
        """The comments inside a statement that no inner statement has taken."""
        return self.up_to(node.origin[2]) if node.origin else []

    def moved_above(self, node: Node) -> list[str]:
        """The comments inside a plain statement, each named after the step that it stood beside."""
        if node.origin is None:
            return []
        _, start, end = node.origin
        lines = []
        while self._waiting and self._waiting[0].start < end:
            comment = self._waiting[0]
            line_start = self.source.rfind("\n", 0, comment.start) + 1
            subject = _SUBJECT.match(self.source, line_start, comment.start)
            text = self.up_to(comment.end)[-1]
            if subject and line_start > start:
                text = f"# {subject[1]}: {text.lstrip('# ')}"
            lines.append(text)
        return lines

    def add_trailing(self, node: Node, lines: list[str]) -> list[str]:
        """A statement's lines, with any comment that follows it on its last line in R."""
        if node.origin is None or not self._waiting:
            return lines
        comment = self._waiting[0]
        _, _, end = node.origin
        if comment.start < end or self.source[end : comment.start].strip(" \t;"):
            return lines
        text = self.up_to(comment.end)[-1]
        if lines and lines[-1] and len(lines[-1]) + len(text) + 2 <= WIDTH:
            return [*lines[:-1], f"{lines[-1]}  {text}"]
        return [text, *lines]
