"""Porting a script, one statement after another, and leaving what can't be ported surely."""

import contextlib
import copy
import io
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import lmfit_r
from lmfit_r.base.errors import LmfitError
from lmfit_r.graphics.pages import separate_device
from lmfit_r.language.program import parse_program
from lmfit_r.language.tree import Node
from lmfit_r.porter import SECONDS, SEED, rules  # noqa: F401  # The rules fill the tables.
from lmfit_r.porter.actions import Action, SimpleStatement, Use
from lmfit_r.porter.clock import Clock, OutOfTime
from lmfit_r.porter.closures import make_action
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments, formatted
from lmfit_r.porter.dependence import Dependence
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.identifiers import import_lines, usual_spelling
from lmfit_r.porter.idioms import names_outside_loops
from lmfit_r.porter.machine import Checkpoint, FindData, Machine, stream_position
from lmfit_r.porter.open_figures import close_figures, figure_numbers, without_new_figures
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.rehearsal import rehearse
from lmfit_r.porter.statement import InlineCode, InlineExpression, Statement, split_chunk
from lmfit_r.porter.survey import Survey, r_call, simplified
from lmfit_r.probability.current_stream import separate_stream

_MOST_FIGURES = 4  # How many of the script's figures are kept open. Older ones are closed.
_LONGEST_REHEARSED = 0.5  # Seconds. To run longer statements again would take too long.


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
        # The script has a random stream, options and a page of its own, until `close`.
        self._separate_state = contextlib.ExitStack()
        self._separate_state.enter_context(separate_stream())
        lmfit_r.set_seed(SEED)
        self._separate_state.enter_context(lmfit_r.options())
        self._separate_state.enter_context(separate_device())
        self._figures_before = set(figure_numbers())
        if script is not None:
            with contextlib.suppress(LmfitError):  # The chunk's own error will name its line.
                self._read_ahead(script)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Put back the random stream and the options, and close the script's figures."""
        self._close_figures(keep=0)
        self._separate_state.close()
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
        statements, closing_comments = split_chunk(chunk, first_line)
        for statement in statements:
            self._machine.survey.read(statement.node)
        with contextlib.nullcontext() if run else self._aside():
            for statement in statements:
                statement.is_read_later = self._is_read_outside_loops
                self._note_reads_outside_loops(statement.node)
                if reason_left:
                    statement.failure = reason_left
                    self._dependence.note_left(statement.node, statement.line)
                else:
                    self._port_statement(statement)
                if run:
                    self._count_changes_as_made(statement.node)
                else:
                    statement.ran = False
        if statements and self._notebook:
            statements[-1].is_bare = isinstance(statements[-1].action, SimpleStatement)
        if closing_comments is not None:
            statements.append(closing_comments)
        self._statements += statements
        return statements

    def port_inline(self, code: str, line: int) -> InlineCode:
        """Port R within prose."""
        nodes = [simplified(node) for node in parse_program(code, line).statements]
        value = nodes[0] if len(nodes) == 1 else Node("block", None, tuple(nodes))
        inline = InlineCode(line, line, code, node=r_call("as.inline", value))
        self._note_reads_outside_loops(value)
        self._port_statement(inline)
        if inline.reason is None:
            inline.prelude = list(inline.loading)
            if self._notebook:
                self._inline_python.append(inline.python)
            elif inline.moves_stream:
                inline.prelude.append(inline.python)
            self._inline_python += inline.prelude
        return inline

    def value_of(self, node: Node, line: int) -> Any:
        """The value of a chunk's option that is R code, or None if it can't be worked out."""
        action = SimpleStatement(self._machine, simplified(node), repeats=False, use=Use.RETURN)
        with self._aside(), contextlib.suppress(Exception, OutOfTime), self._running(line):
            jump = action.run(self._machine.top)
            return jump.value if jump else None
        return None

    @property
    def figure_count(self) -> int:
        """How many figures the statements so far have opened."""
        # Each new figure is numbered after the last, which is always kept open.
        return max(figure_numbers(), default=0) - max(self._figures_before, default=0)

    def imports(self) -> str:
        """The lines that import what the statements so far need."""
        lines = [line for statement in self._statements for line in statement.lines().code]
        source = "\n".join(lines + self._inline_python)
        variables = {self._machine.spell(name) for name in self._machine.survey.assigned}
        return formatted("\n".join(import_lines(source, variables | self._machine.top.local)))

    def _read_ahead(self, script: str) -> None:
        """Learn what the whole script assigns, and which variables it will change in place."""
        for node in map(simplified, parse_program(script).statements):
            self._machine.survey.read(node)
            self._machine.changes_to_come.update(Survey().read(node).changed)
        self._machine.knows_whole_script = True

    def _count_changes_as_made(self, node: Node) -> None:
        """Take a statement's changes off those to come, unless a function may make them again."""
        if not any(part.kind == "function" for part in node.walk()):
            self._machine.changes_to_come.subtract(Survey().read(node).changed)

    def _note_reads_outside_loops(self, node: Node) -> None:
        # Names that collide in Python differ only in their final underscores.
        for r_name in names_outside_loops(node):
            self._read_outside_loops.add(usual_spelling(r_name).rstrip("_"))

    def _is_read_outside_loops(self, name: str) -> bool:
        """Whether the script may read a loop's counter after the loop, and so needs R's value."""
        if not self._machine.knows_whole_script:
            return True
        return name.rstrip("_") in self._read_outside_loops

    def _port_statement(self, statement: Statement) -> None:
        """Translate and run a statement. If that fails, undo it, and leave it with the reason."""
        machine, node = self._machine, statement.node
        machine.begin_statement()
        checkpoint = machine.checkpoint()
        position_before = stream_position()
        changed = self._dependence.changed_by(node)
        before = machine.top.snapshot(changed)
        try:
            self._dependence.check(node)
            statement.action = self._action_for(statement)
            with self._running(statement.line):
                statement.output = self._run(statement.action, before, checkpoint, changed)
        except OutOfTime:
            statement.failure = f"it ran for more than {self._clock.seconds:g} seconds"
        except Exception as error:  # Whatever goes wrong, the statement is left with the reason.
            statement.failure = reason_for(error)
        if statement.failure is None:
            statement.ran = True
            statement.moves_stream = stream_position() != position_before
            statement.loading = machine.loaded
            self._dependence.note_ported(node, statement.line)
        else:
            statement.output = ""
            machine.roll_back(checkpoint)
            machine.restore_variables(before)
            self._dependence.note_left(node, statement.line)
        self._close_figures(keep=_MOST_FIGURES)

    def _action_for(self, statement: Statement) -> Action:
        if isinstance(statement, InlineCode):
            return InlineExpression(self._machine, statement.node, repeats=False, use=Use.RETURN)
        return make_action(self._machine, statement.node, repeats=False, use=Use.PRINT)

    def _run(
        self, action: Action, before: Environment, checkpoint: Checkpoint, changed: set[str]
    ) -> str:
        """Run a statement's action, and return what it prints.

        If the written Python might behave otherwise than the action did, it is rehearsed from the
        variables `before`, and must give the same values to those that have `changed`.
        """
        machine = self._machine
        started = time.process_time()
        if action.run(machine.top):
            raise CannotPort("`return` is outside a function")
        machine.check_stream()
        machine.check_started_columns()
        is_quick = time.process_time() - started < _LONGEST_REHEARSED
        needs_rehearsal = machine.has_other_types or (is_quick and machine.calls > 0)
        if not needs_rehearsal or not machine.can_run_again:
            return machine.output.getvalue()
        lines = machine.loaded + action.write(Comments())
        with without_new_figures():
            return rehearse(machine, lines, before.snapshot(changed), checkpoint, changed)

    @contextlib.contextmanager
    def _aside(self) -> Iterator[None]:
        """A block for code that R doesn't run. If it is left, that puts nothing else in doubt."""
        machine = self._machine
        before = self._dependence, machine.doubts, machine.attached
        # All that is known of dependence is copied, but the copy keeps the same machine.
        self._dependence = copy.deepcopy(self._dependence, memo={id(machine): machine})
        machine.doubts, machine.attached = dict(machine.doubts), dict(machine.attached)
        try:
            with machine.aside(), without_new_figures():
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
        """Close the script's figures, apart from the last few."""
        ours = [number for number in figure_numbers() if number not in self._figures_before]
        close_figures(ours[: max(len(ours) - keep, 0)])
