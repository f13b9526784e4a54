"""One statement as Python, with the means to run it again wherever it still holds."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lmfit_r.porter.code import CannotPort, Shape
from lmfit_r.porter.compiling import SEE, CompiledStatement, compile_statement
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.r_values import note_names
from lmfit_r.porter.watching import Facts, Watch

if TYPE_CHECKING:
    from lmfit_r.porter.steps import Step

# What the porter's run of a function gives where R has a value and the Python has none, as after
# a last statement that prints or draws.
NO_VALUE = type("NoValue", (), {})()


def check_has_value(value: Any) -> None:
    """Refuse a value that R has and the ported function does not return."""
    # The results of `lapply` come from one function, so the first few speak for all.
    results = value[:3] if isinstance(value, list) else [value]
    if any(result is NO_VALUE for result in results):
        raise CannotPort(
            "it uses the value of a function that ends by printing, drawing or warning"
        )


def _scope_and_shape(name: str, environment: Environment) -> Hashable:
    """The facts about a variable that are not in its value: where it is found, and its shape."""
    owner = environment.owner(name)
    if owner is None:
        return None
    is_local = owner is environment
    is_global = owner.parent is None
    return is_local, is_global, owner.shapes.get(name)


@dataclass
class Translation:
    """The lines of a statement, and the expression whose value it gives, if it gives one."""

    step: "Step"
    lines: list[str] = field(default_factory=list)
    result: str | None = None
    visible: bool | None = False  # None if that is up to a function of the script's.
    copies: bool = False  # Whether it copies a value that may later be changed in place.
    lacks_value: bool = False  # Whether R's statement has a value that the Python lacks.
    is_one_call: bool = False  # Whether its one line is an expression, and so can be a lambda.
    avoids_overflow: bool = False  # Such Python is preferred, as it also suits smaller numbers.
    makes_nan: bool = False  # R prints NaN apart from NA, and pandas can't tell them apart.
    assigned: dict[str, Shape] = field(default_factory=dict)  # The variables that it assigns.
    outer: str | None = None  # The variable that it assigns with `<<-`.
    names: list[str] = field(default_factory=list)  # The variables that it reads.
    # The expressions whose values the rules looked at, each with whether it has an effect.
    watched: dict[str, bool] = field(default_factory=dict)
    named: dict[str, bool] = field(default_factory=dict)  # Which Series have names in R.
    # A table's variable, and a new column of which only the first rows are given values.
    starts_column: tuple[str, str] | None = None
    # Written code that the porter must not run, such as saving a file, with what it runs instead.
    stand_ins: dict[str, str] = field(default_factory=dict)
    known: Facts = field(default_factory=dict)  # The kinds of value that it is known to suit.
    _compiled: CompiledStatement | None = None

    @property
    def text(self) -> tuple[str | None, ...]:
        """All that is written of it. Translations that agree in this are the same Python."""
        return *self.lines, self.result

    def rewrite(self, lines: list[str]) -> None:
        """Change the lines, now that a later statement has shown what they should make."""
        self.lines = lines
        self._compiled = None

    def with_stand_ins(self, source: str) -> str:
        """Code as the porter runs it, with each stand-in in place of what is written."""
        for written, stand_in in self.stand_ins.items():
            source = source.replace(written, stand_in)
        return source

    def run(self, machine: Machine, environment: Environment, watch: Watch | None) -> Any:
        """Run the Python, and give its result. `watch` raises if the values are of new kinds."""
        if self._compiled is None:
            self._compiled = compile_statement(self, machine)
        compiled = self._compiled

        def see(number: int, value: Any) -> Any:
            text = compiled.expressions[number]
            note_names(value, self.named.get(text))
            if watch and text in self.watched:
                watch.see(value)
            return value

        for name in self.names:
            owner = environment.owner(name) or environment
            owner.unread.pop(name, None)
        if watch:
            self._watch_before_running(compiled, machine, environment, watch)
        environment.variables[SEE] = see
        if self.makes_nan:
            machine.may_hold_nan = True
        if self.stand_ins:
            machine.can_run_again = False
        target = environment
        if self.outer:
            target = (environment.parent or environment).owner(self.outer) or machine.top
            machine.remember(target, self.outer)
        if self.lines:
            machine.run(compiled.lines, environment)
        for name, shape in self.assigned.items():
            self._record_assignment(machine, target, name, environment.variables[name], shape)
        if self.starts_column and not machine.comparing and not machine.speculating:
            machine.started_columns.append((environment, *self.starts_column))
        value = None if compiled.result is None else machine.run(compiled.result, environment)
        if self.visible is not None:
            machine.visible = self.visible
        return NO_VALUE if self.lacks_value else value

    def _watch_before_running(
        self, compiled: CompiledStatement, machine: Machine, environment: Environment, watch: Watch
    ) -> None:
        """Show the watch what the rules looked at, but the Python will not pass through `see`."""
        watch.compare_with(compiled.constants)
        for name in self.names:
            watch.note(_scope_and_shape(name, environment))
        for name, is_used_whole in compiled.variables.items():
            watch.see(environment.variables.get(name), is_used_whole)
        for expression in compiled.unwritten:
            try:
                watch.see(machine.run(expression, environment))
            except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
                watch.note(type(error).__name__)

    def _record_assignment(
        self, machine: Machine, owner: Environment, name: str, value: Any, shape: Shape
    ) -> None:
        """Put what the Python assigned in the environment that would hold it in R."""
        check_has_value(value)
        note_names(value, self.named.get(name))
        if self.outer:
            machine.share(owner, name, value)
        else:
            owner.bind(name, value)
            owner.unread[name] = self.step
        if owner is machine.top:
            machine.made_by[name] = self.step
        if shape:
            owner.shapes[name] = shape
