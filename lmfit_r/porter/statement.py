"""A top-level statement of R, with its Python or the reason why it is left."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from lmfit_r.language.deparse import deparse
from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter.actions import Action, Jump, SimpleStatement
from lmfit_r.porter.closures import FunctionAssignment
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments, formatted, left_as_comment
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.idioms import idiomatic
from lmfit_r.porter.survey import simplified

# What may stand between a statement and a comment on its last line.
_BEFORE_COMMENT = re.compile(r"[ \t;]{0,200}")


class Lines(NamedTuple):
    """The lines that are written for a statement."""

    comments_above: list[str]
    code: list[str]


@dataclass(frozen=True)
class UnportedCode:
    """Some R that was not ported, and why."""

    line: int
    source: str
    reason: str


@dataclass
class Statement:
    """One top-level statement of R, and what became of it.

    A function's body is settled by later calls, so read `python` and `reason` only at the end.
    """

    line: int
    last_line: int
    source: str
    output: str = ""
    ran: bool = False  # False if it was left, or is in a chunk that R only shows.
    moves_stream: bool = False  # Whether it draws random numbers, or sets their seed.
    is_bare: bool = False  # Whether a notebook will show its value without `print`.
    node: Node = field(default=Node("empty"), repr=False)
    chunk: str = field(default="", repr=False)  # The R in which its node and comments are placed.
    comments: list[Lexeme] = field(default_factory=list, repr=False)
    action: Action | None = field(default=None, repr=False)
    failure: str | None = None  # Why it couldn't be run. A function's body may yet fail later.
    loading: list[str] = field(default_factory=list)  # The lines that load its data sets.
    # Says of a loop's counter whether the script reads it after the loop.
    is_read_later: Callable[[str], bool] = field(default=lambda name: True, repr=False)

    @property
    def reason(self) -> str | None:
        """Why it is left, or None if it is ported."""
        if self.failure is None and isinstance(self.action, FunctionAssignment):
            definition = self.action.definition
            if definition is not None and not definition.has_returned:
                return definition.failure
        return self.failure

    @property
    def left(self) -> list[UnportedCode]:
        """What is still R: the whole statement, or else lines of it that the script never runs."""
        if self.reason is not None:
            return [UnportedCode(self.line, self.source, self.reason)]
        comments = Comments()
        if self.action is not None:
            self.action.write(comments)  # Writing collects the inner statements that stay R.
        return [
            UnportedCode(self._line_of(part), deparse(part), reason)
            for part, reason in comments.left
        ]

    def _line_of(self, part: Node) -> int:
        """The line of an inner statement. One that the porter has rewritten may have no place."""
        if part.origin is None or self.node.origin is None:
            return self.line
        return self.line + self.chunk.count("\n", self.node.origin[1], part.origin[1])

    def lines(self) -> Lines:
        """The comments above the statement, and its own lines."""
        comments = Comments(self.chunk, self.comments)
        if not self.source:
            return Lines(comments.up_to(len(self.chunk)), [])
        above = comments.before(self.node)
        if self.reason is not None or self.action is None:
            comments.within(self.node)  # These are dropped, since the R that is left has them.
            lines = left_as_comment(self.source, str(self.reason))
        else:
            lines = self.loading + self.action.write(comments)
            if self.is_bare and lines:
                lines[-1] = _without_print(lines[-1])
        return Lines(above, comments.add_trailing(self.node, lines))

    @property
    def python(self) -> str:
        """Its Python with its comments, or the marked comment that stands for it."""
        above, lines = self.lines()
        if not lines:
            return "\n".join(above)
        if lines[0].startswith("def ") and above[:1] != [""]:
            above.insert(0, "")
        code = formatted(idiomatic("\n".join(lines), self.is_read_later))
        return "\n".join([*above, code])


@dataclass
class InlineCode(Statement):
    """R within prose. Its Python is one expression, whose value is the text to show."""

    # The lines that must run before the prose: those that load its data, and in a script, where
    # prose is only a comment, the expression itself if it draws random numbers.
    prelude: list[str] = field(default_factory=list)

    @property
    def python(self) -> str:
        """The expression, on one line. A backtick in one of its strings would end it early."""
        assert self.action is not None
        return self.action.write(Comments())[0].replace("`", r"\x60")


class InlineExpression(SimpleStatement):
    """The action of inline code, which must come out as one expression."""

    def run(self, environment: Environment) -> Jump | None:
        super().run(environment)
        if len(self.write(Comments())) > 1:
            raise CannotPort("its Python is more than one expression")
        return None

    def write(self, comments: Comments) -> list[str]:
        return [line.removeprefix("return ") for line in super().write(comments)]


def _without_print(line: str) -> str:
    """The value alone, where the line prints one thing as a notebook would show it."""
    if not line.startswith("print("):
        return line
    call = ast.parse(line, mode="eval").body
    if not isinstance(call, ast.Call) or call.keywords or len(call.args) != 1:
        return line
    return line.removeprefix("print(")[:-1]


def split_chunk(chunk: str, first_line: int) -> tuple[list[Statement], Statement | None]:
    """A chunk's statements, each with the comments above it and beside it.

    Any comments after the last one are returned apart, as a statement that has no code.
    """
    program = parse_program(chunk, first_line)
    comments = list(program.comments)
    statements = []
    for node in map(simplified, program.statements):
        assert node.origin
        _, start, end = node.origin
        line = first_line + chunk.count("\n", 0, start)
        last_line = line + chunk.count("\n", start, end)
        statement = Statement(line, last_line, chunk[start:end], node=node, chunk=chunk)
        space = _BEFORE_COMMENT.match(chunk, end)
        assert space
        while comments and comments[0].start <= space.end():
            statement.comments.append(comments.pop(0))
        statements.append(statement)
    if not comments:
        return statements, None
    line = first_line + chunk.count("\n", 0, comments[0].start)
    return statements, Statement(line, line, "", chunk=chunk, comments=comments)
