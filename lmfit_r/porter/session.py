"""Porting a script, one statement after another, and leaving what can't be ported surely."""

import ast
import contextlib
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
from lmfit_r.graphics.pages import separate_device
from lmfit_r.language.lexer import Lexeme
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter import rules  # noqa: F401  # Importing them fills the tables.
from lmfit_r.porter.actions import Action, Plain, Use
from lmfit_r.porter.clock import Clock, OutOfTime
from lmfit_r.porter.closures import Defining, make_action
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments, formatted, left_as_comment
from lmfit_r.porter.dependence import Dependence
from lmfit_r.porter.identifiers import import_lines
from lmfit_r.porter.machine import FindData, Machine
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.rehearsal import rehearse
from lmfit_r.porter.survey import Survey, r_call, simplified
from lmfit_r.probability.current_stream import separate_stream

_MOST_FIGURES = 4
_LONGEST_REHEARSED = 0.5  # Seconds. To run longer statements again would take too long.


@dataclass
class Statement:
    """One top-level statement of R, and what became of it.

    A function's body is settled by later calls, so read `python` and `reason` only at the end.
    """

    line: int
    last_line: int
    source: str
    output: str = ""
    ran: bool = False  # False if it was left, or was ported without touching the files it writes.
    _node: Node = field(default=Node("empty"), repr=False)
    _chunk: str = field(default="", repr=False)
    _comments: list[Lexeme] = field(default_factory=list, repr=False)
    _action: Action | None = field(default=None, repr=False)
    _failure: str | None = None
    _loading: list[str] = field(default_factory=list)
    is_bare: bool = False  # Whether a notebook will show its value without `print`.

    @property
    def reason(self) -> str | None:
        """Why it is left, or None if it is ported."""
        if self._failure is None and isinstance(self._action, Defining):
            definition = self._action.definition
            if definition is not None and not definition.has_returned:
                return definition.failure
        return self._failure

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
        return "\n".join([*above, formatted("\n".join(lines))] if lines else above)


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
        seconds: float = 60,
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
        self._borrowed = contextlib.ExitStack()
        self._borrowed.enter_context(separate_stream())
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

    def port(self, chunk: str, first_line: int = 1, run: bool = True) -> list[Statement]:
        """Port one piece of R. Without `run`, it is tried but leaves no trace on what follows."""
        program = parse_program(chunk, first_line)
        nodes = [simplified(node) for node in program.statements]
        for node in nodes:
            self._machine.survey.read(node)
        statements = []
        waiting = list(program.comments)
        with contextlib.nullcontext() if run else self._machine.aside():
            for node in nodes:
                assert node.origin
                _, start, end = node.origin
                line = first_line + chunk.count("\n", 0, start)
                statement = Statement(line, line + chunk.count("\n", start, end), chunk[start:end])
                end_of_line = end + len(re.match(r"[ \t;]*", chunk[end : end + 200])[0])  # type: ignore[index]
                while waiting and waiting[0].start <= end_of_line:
                    statement._comments.append(waiting.pop(0))
                statement._node, statement._chunk = node, chunk
                self._port_statement(statement, node, Use.PRINT)
                statement.ran &= run
                if run and not any(part.kind == "function" for part in node.walk()):
                    self._machine.changes_to_come.subtract(Survey().read(node).changed)
                statements.append(statement)
        if statements and self._notebook:
            statements[-1].is_bare = isinstance(statements[-1]._action, Plain)
        if waiting:
            line = first_line + chunk.count("\n", 0, waiting[0].start)
            statements.append(Statement(line, line, "", _chunk=chunk, _comments=waiting))
        self._statements += statements
        return statements

    def port_inline(self, code: str, line: int) -> Statement:
        """Port R within prose. Its Python is one expression, whose value is the text to show."""
        nodes = parse_program(code, line).statements
        statement = Statement(line, line, code)
        if len(nodes) != 1:
            statement._failure = "code within prose must be one expression"
            return statement
        node = r_call("cat", r_call("as.inline", simplified(nodes[0])), sep=Node("string", ""))
        self._port_statement(statement, node, Use.DISCARD)
        if statement.reason is None:
            lines = statement._lines()[1]
            found = re.fullmatch(r'cat\((.*), sep=""\)', "\n".join(lines))
            if found is None:
                statement._failure = "its Python is more than one expression"
            else:
                statement._action = _Written(self._machine, node, False, found[1])
                self._statements.append(statement)
        return statement

    @property
    def figure_count(self) -> int:
        """How many figures the statements so far have opened."""
        # Each new figure is numbered after the last, which is always kept open.
        return max(_figure_numbers(), default=0) - max(self._figures_before, default=0)

    def imports(self, with_inline: bool = True) -> str:
        """The lines that import what the statements so far need, with or without inline code."""
        statements = [
            x for x in self._statements if with_inline or not isinstance(x._action, _Written)
        ]
        source = "\n".join(line for each in statements for line in each._lines()[1])
        variables = {self._machine.spell(name) for name in self._machine.survey.assigned}
        return formatted("\n".join(import_lines(source, variables | self._machine.top.local)))

    def _port_statement(self, statement: Statement, node: Node, use: Use) -> None:
        machine = self._machine
        machine.begin_statement()
        checkpoint = machine.checkpoint()
        changed = self._dependence.changed_by(node)
        before = machine.top.snapshot(changed)
        try:
            self._dependence.check(node)
            statement._action = make_action(machine, node, False, use)
            with self._running(statement.line):
                started = time.process_time()
                if statement._action.run(machine.top):
                    raise CannotPort("`return` is outside a function")
                machine.check_stream()
                is_quick = time.process_time() - started < _LONGEST_REHEARSED
                output = machine.output.getvalue()
                if is_quick and machine.calls and machine.can_run_again:
                    lines = machine.loaded + statement._action.write(Comments("", []))
                    output = rehearse(machine, lines, before.snapshot(changed), checkpoint, changed)
        except OutOfTime:
            statement._failure = f"it ran for more than {self._clock.seconds:g} seconds"
        except Exception as error:  # Whatever goes wrong, the statement is left with the reason.
            statement._failure = reason_for(error)
        if statement._failure is None:
            statement.output = output
            statement.ran = not machine.wrote_file
            statement._loading = machine.loaded
            self._dependence.note_ported(node, statement.line)
        else:
            machine.roll_back(checkpoint)
            machine.restore_variables(before)
            self._dependence.note_left(node, statement.line)
        self._close_figures(keep=_MOST_FIGURES)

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


@dataclass
class _Written(Action):
    """Python that is settled already."""

    text: str

    def write(self, comments: Comments) -> list[str]:
        return [self.text]


def _figure_numbers() -> list[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.get_fignums() if pyplot else []
