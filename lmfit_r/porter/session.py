"""Porting a script, one statement after another, and leaving what can't be ported surely."""

import ast
import contextlib
import copy
import io
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import lmfit_r
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics.pages import device, separate_device
from lmfit_r.language.deparse import deparse
from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter import SECONDS, SEED, rules  # noqa: F401  # The rules fill the tables.
from lmfit_r.porter.actions import Action, Jump, SimpleStatement, Use
from lmfit_r.porter.clock import Clock, OutOfTime
from lmfit_r.porter.closures import FunctionAssignment, make_action
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments, formatted, left_as_comment
from lmfit_r.porter.dependence import Dependence
from lmfit_r.porter.identifiers import import_lines, usual_spelling
from lmfit_r.porter.idioms import idiomatic, names_outside_loops
from lmfit_r.porter.machine import Environment, FindData, Machine
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.rehearsal import rehearse
from lmfit_r.porter.survey import Survey, r_call, simplified
from lmfit_r.probability.current_stream import current_stream, separate_stream

_MOST_FIGURES = 4
_LONGEST_REHEARSED = 0.5  # Seconds. To run longer statements again would take too long.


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
    _node: Node = field(default=Node("empty"), repr=False)
    _chunk: str = field(default="", repr=False)
    _comments: list[Lexeme] = field(default_factory=list, repr=False)
    _action: Action | None = field(default=None, repr=False)
    _failure: str | None = None
    _loading: list[str] = field(default_factory=list)
    _is_read_later: Callable[[str], bool] = field(default=lambda name: True, repr=False)
    is_bare: bool = False  # Whether a notebook will show its value without `print`.

    @property
    def reason(self) -> str | None:
        """Why it is left, or None if it is ported."""
        if self._failure is None and isinstance(self._action, FunctionAssignment):
            definition = self._action.definition
            if definition is not None and not definition.has_returned:
                return definition.failure
        return self._failure

    @property
    def left(self) -> list[UnportedCode]:
        """What is still R: the whole statement, or else lines of it that the script never runs."""
        if self.reason is not None:
            return [UnportedCode(self.line, self.source, self.reason)]
        comments = Comments("", [])
        if self._action is not None:
            self._action.write(comments)
        return [UnportedCode(self._line_of(x), deparse(x), reason) for x, reason in comments.left]

    def _line_of(self, part: Node) -> int:
        """The line of an inner statement. One that the porter has rewritten may have no place."""
        if part.origin is None or self._node.origin is None:
            return self.line
        return self.line + self._chunk.count("\n", self._node.origin[1], part.origin[1])

    def _lines(self) -> tuple[list[str], list[str]]:
        """The comments above the statement, and its own lines."""
        comments = Comments(self._chunk, self._comments)
        if not self.source:
            return comments.up_to(len(self._chunk)), []
        above = comments.before(self._node)
        if self.reason is not None or self._action is None:
            comments.within(self._node)
            lines = left_as_comment(self.source, str(self.reason))
        else:
            lines = self._loading + self._action.write(comments)
            if self.is_bare and lines:
                lines[-1] = _without_print(lines[-1])
        return above, comments.add_trailing(self._node, lines)

    @property
    def python(self) -> str:
        """Its Python with its comments, or the marked comment that stands for it."""
        above, lines = self._lines()
        if lines and lines[0].startswith("def ") and above[:1] != [""]:
            above.insert(0, "")
        if not lines:
            return "\n".join(above)
        return "\n".join([*above, formatted(idiomatic("\n".join(lines), self._is_read_later))])


@dataclass
class InlineCode(Statement):
    """R within prose. Its Python is one expression, whose value is the text to show."""

    # The lines that must run before the prose: those that load its data, and in a script, where
    # prose is only a comment, the expression itself if it draws random numbers.
    prelude: list[str] = field(default_factory=list)

    @property
    def python(self) -> str:
        """The expression, on one line. A backtick in one of its strings would end it early."""
        assert self._action is not None
        return self._action.write(Comments("", []))[0].replace("`", r"\x60")


class _InlineExpression(SimpleStatement):
    """The action of inline code."""

    def run(self, environment: Environment) -> Jump | None:
        super().run(environment)
        if len(self.write(Comments("", []))) > 1:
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


class Session:
    """Ports the chunks of one document in order, running each statement as it goes.

    Args:
        script: All the document's R, which is read ahead to see which variables need copies.
        folder: The working directory while statements run.
        seconds: How long one statement may run before it is left.
        progress: What to tell of a long statement.
        find_data: What gives the Python that loads a data set, from its name and some packages.
        notebook: Whether the last value of a chunk is shown without `print`.
    """

    def __init__(
        self,
        script: str | None = None,
        folder: Path | None = None,
        seconds: float = SECONDS,
        progress: Callable[[str], None] | None = None,
        find_data: FindData | None = None,
        notebook: bool = False,
    ) -> None:
        self._folder = folder or Path.cwd()
        self._notebook = notebook
        self._clock = Clock(seconds, progress)
        self._machine = Machine(find_data, self._clock.tick)
        self._dependence = Dependence(self._machine)
        self._statements: list[Statement] = []
        self._inline_python: list[str] = []
        self._read_outside_loops: set[str] = set()
        self._borrowed = contextlib.ExitStack()
        self._borrowed.enter_context(separate_stream())
        lmfit_r.set_seed(SEED)
        self._borrowed.enter_context(lmfit_r.options())
        self._borrowed.enter_context(separate_device())
        self._figures_before = set(_figure_numbers())
        if script is not None:
            with contextlib.suppress(LmfitError):  # The chunk's own error will name its line.
                for node in map(simplified, parse_program(script).statements):
                    self._machine.survey.read(node)
                    self._machine.changes_to_come.update(Survey().read(node).changed)
                self._machine.knows_whole_script = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Put back the random stream and the options, and close the script's figures."""
        self._close_figures(keep=0)
        self._borrowed.close()
        self._machine.close()

    def adopt(self, variables: Mapping[str, Any]) -> None:
        """Let the R see these Python variables. It works on copies of them."""
        self._machine.adopt(variables)

    def port(
        self, chunk: str, first_line: int = 1, run: bool = True, reason_left: str | None = None
    ) -> list[Statement]:
        """Port one piece of R. Without `run`, it is tried but leaves no trace on what follows.

        With `reason_left`, every statement is left, and so is what depends on them.
        """
        program = parse_program(chunk, first_line)
        nodes = [simplified(node) for node in program.statements]
        for node in nodes:
            self._machine.survey.read(node)
        statements = []
        waiting = list(program.comments)
        with contextlib.nullcontext() if run else self._aside():
            for node in nodes:
                assert node.origin
                _, start, end = node.origin
                line = first_line + chunk.count("\n", 0, start)
                statement = Statement(line, line + chunk.count("\n", start, end), chunk[start:end])
                end_of_line = end + len(re.match(r"[ \t;]*", chunk[end : end + 200])[0])  # type: ignore[index]
                while waiting and waiting[0].start <= end_of_line:
                    statement._comments.append(waiting.pop(0))
                statement._node, statement._chunk = node, chunk
                statement._is_read_later = self._is_read_outside_loops
                self._note_names(node)
                if reason_left:
                    statement._failure = reason_left
                    self._dependence.note_left(node, line)
                else:
                    self._port_statement(statement)
                statement.ran &= run
                if run and not any(part.kind == "function" for part in node.walk()):
                    self._machine.changes_to_come.subtract(Survey().read(node).changed)
                statements.append(statement)
        if statements and self._notebook:
            statements[-1].is_bare = isinstance(statements[-1]._action, SimpleStatement)
        if waiting:
            line = first_line + chunk.count("\n", 0, waiting[0].start)
            statements.append(Statement(line, line, "", _chunk=chunk, _comments=waiting))
        self._statements += statements
        return statements

    def port_inline(self, code: str, line: int) -> InlineCode:
        """Port R within prose."""
        nodes = [simplified(node) for node in parse_program(code, line).statements]
        value = nodes[0] if len(nodes) == 1 else Node("block", None, tuple(nodes))
        inline = InlineCode(line, line, code, _node=r_call("as.inline", value))
        self._note_names(value)
        self._port_statement(inline)
        if inline.reason is None:
            inline.prelude = list(inline._loading)
            if self._notebook:
                self._inline_python.append(inline.python)
            elif inline.moves_stream:
                inline.prelude.append(inline.python)
            self._inline_python += inline.prelude
        return inline

    def value_of(self, node: Node, line: int) -> Any:
        """The value of a chunk's option that is R code, or None if it can't be worked out."""
        action = SimpleStatement(self._machine, simplified(node), False, Use.RETURN)
        with self._aside(), contextlib.suppress(Exception, OutOfTime), self._running(line):
            jump = action.run(self._machine.top)
            return jump.value if jump else None
        return None

    @property
    def figure_count(self) -> int:
        """How many figures the statements so far have opened."""
        # Each new figure is numbered after the last, which is always kept open.
        return max(_figure_numbers(), default=0) - max(self._figures_before, default=0)

    def imports(self) -> str:
        """The lines that import what the statements so far need."""
        lines = [line for statement in self._statements for line in statement._lines()[1]]
        source = "\n".join(lines + self._inline_python)
        variables = {self._machine.spell(name) for name in self._machine.survey.assigned}
        return formatted("\n".join(import_lines(source, variables | self._machine.top.local)))

    def _note_names(self, node: Node) -> None:
        # Names that collide in Python differ only in their final underscores.
        self._read_outside_loops |= {
            usual_spelling(name).rstrip("_") for name in names_outside_loops(node)
        }

    def _is_read_outside_loops(self, name: str) -> bool:
        is_unknown = not self._machine.knows_whole_script
        return is_unknown or name.rstrip("_") in self._read_outside_loops

    def _port_statement(self, statement: Statement) -> None:
        machine, node = self._machine, statement._node
        machine.begin_statement()
        checkpoint = machine.checkpoint()
        next_words = current_stream().peek(2).tolist()
        changed = self._dependence.changed_by(node)
        before = machine.top.snapshot(changed)
        try:
            self._dependence.check(node)
            if isinstance(statement, InlineCode):
                statement._action = _InlineExpression(machine, node, False, Use.RETURN)
            else:
                statement._action = make_action(machine, node, False, Use.PRINT)
            with self._running(statement.line):
                started = time.process_time()
                if statement._action.run(machine.top):
                    raise CannotPort("`return` is outside a function")
                machine.check_stream()
                is_quick = time.process_time() - started < _LONGEST_REHEARSED
                output = machine.output.getvalue()
                is_in_doubt = machine.has_other_types or (is_quick and machine.calls)
                if is_in_doubt and machine.can_run_again:
                    lines = machine.loaded + statement._action.write(Comments("", []))
                    start = before.snapshot(changed)
                    with _without_new_figures():
                        output = rehearse(machine, lines, start, checkpoint, changed)
        except OutOfTime:
            statement._failure = f"it ran for more than {self._clock.seconds:g} seconds"
        except Exception as error:  # Whatever goes wrong, the statement is left with the reason.
            statement._failure = reason_for(error)
        if statement._failure is None:
            statement.output = output
            statement.ran = True
            statement.moves_stream = current_stream().peek(2).tolist() != next_words
            statement._loading = machine.loaded
            self._dependence.note_ported(node, statement.line)
        else:
            machine.roll_back(checkpoint)
            machine.restore_variables(before)
            self._dependence.note_left(node, statement.line)
        self._close_figures(keep=_MOST_FIGURES)

    @contextlib.contextmanager
    def _aside(self) -> Iterator[None]:
        """A block for code that R doesn't run. If it is left, that puts nothing else in doubt."""
        machine = self._machine
        before = self._dependence, machine.doubts, machine.attached
        self._dependence = copy.deepcopy(self._dependence, {id(machine): machine})
        machine.doubts, machine.attached = dict(machine.doubts), dict(machine.attached)
        try:
            with machine.aside(), _without_new_figures():
                yield
        finally:
            self._dependence, machine.doubts, machine.attached = before

    @contextlib.contextmanager
    def _running(self, line: int) -> Iterator[None]:
        """A block for the script's code: in its folder, against the clock, and with no output."""
        with (
            contextlib.chdir(self._folder),
            contextlib.redirect_stdout(self._machine.output),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            self._clock.timing(line),
        ):
            yield

    def _close_figures(self, keep: int) -> None:
        ours = [number for number in _figure_numbers() if number not in self._figures_before]
        for number in ours[: max(len(ours) - keep, 0)]:
            sys.modules["matplotlib.pyplot"].close(number)


@contextlib.contextmanager
def _without_new_figures() -> Iterator[None]:
    """A block that only tries code, whose figures and panels must not be counted."""
    numbers, page = set(_figure_numbers()), dict(vars(device))
    try:
        yield
    finally:
        vars(device).update(page)
        for number in set(_figure_numbers()) - numbers:
            sys.modules["matplotlib.pyplot"].close(number)


def _figure_numbers() -> list[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.get_fignums() if pyplot else []
