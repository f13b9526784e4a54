"""Statements, as things that the porter both runs and writes.

The porter steers branches and loops itself, and runs the Python of each plain statement. So every
statement is translated when it is first reached, with its values at hand.
"""

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import OR, CannotPort, Code
from lmfit_r.porter.code_layout import Comments, indented
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import replace_functions
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.rules import statements as rules
from lmfit_r.porter.rules.printing import display_call, printing_call
from lmfit_r.porter.steps import Step
from lmfit_r.porter.survey import Survey
from lmfit_r.porter.translation import NO_VALUE
from lmfit_r.porter.translator import Translator

_SPECULATIVE_ROUNDS = 2  # How often a loop that R doesn't reach is run, to translate its body.


class Use(enum.Enum):
    """What becomes of a statement's value."""

    DISCARD = enum.auto()
    PRINT = enum.auto()
    RETURN = enum.auto()


_RULE_FOR_USE = {
    Use.DISCARD: rules.for_effect,
    Use.PRINT: rules.for_printing,
    Use.RETURN: rules.for_return,
}


class Jump(NamedTuple):
    """How a statement ended early: by "break", "next" or "return"."""

    kind: str
    value: Any = None


@dataclass
class Action:
    """A statement. `repeats` says whether it is in a loop or a function."""

    machine: Machine
    node: Node
    repeats: bool

    def run(self, environment: Environment) -> Jump | None:
        """Do what the statement does."""
        raise NotImplementedError

    def write(self, comments: Comments) -> list[str]:
        """Its lines of Python."""
        raise NotImplementedError

    def expression(self) -> str | None:
        """What it returns, as one expression, if that is all that it does."""
        return None

    def speculate(self, environment: Environment) -> None:
        """Translate a statement that R doesn't reach, as far as the present values allow."""
        changing = {self.machine.spell(name) for name in Survey().read(self.node).changed}
        with self.machine.speculation():
            try:
                self.run(environment.snapshot(changing))
            except Exception:  # Each step keeps its own failure, to be written in its place.
                return

    def _settle_functions(self, lines: list[str], comments: Comments) -> list[str]:
        """Lines with their functions written out: as lambdas, or else defined above them."""
        above: list[str] = []

        def write_function(number: int, called_with: str | None) -> str:
            return self.machine.definitions[number].write_inline(called_with, above, comments)

        settled = [replace_functions(line, write_function) for line in lines]
        if above and not self.repeats:  # At the top level, two blank lines follow a function.
            above.append("")
        return above + settled


def _run_step(step: Step, environment: Environment) -> Any:
    """Run a step. If it fails, it keeps the reason, to be written in its place."""
    try:
        return step.run(environment)
    except Exception as error:
        step.failure = reason_for(error)
        raise


class SimpleStatement(Action):
    """An assignment, a call or any other expression."""

    def __init__(self, machine: Machine, node: Node, repeats: bool, use: Use) -> None:
        super().__init__(machine, node, repeats)
        self.use = use
        self.must_return = False  # Whether more of its function follows it.
        make = _RULE_FOR_USE[use]
        self.step = Step(machine, lambda translator: make(translator, node), repeats)

    def run(self, environment: Environment) -> Jump | None:
        value = _run_step(self.step, environment)
        if self.use is Use.PRINT:
            self._print(value, environment)
        return Jump("return", value) if self.use is Use.RETURN else None

    def _print(self, value: Any, environment: Environment) -> None:
        """Print what R would. The call that does so is chosen by the value, now that it is made."""
        written, machine = self.step.written, self.machine
        assert written is not None
        if written.result is None:
            return
        # The result becomes the statement's last line, within whatever call prints it.
        result = written.result
        written.result = None
        if not machine.visible or value is NO_VALUE:
            written.lines.append(result)
            return
        display = display_call(result, value)
        if display is not None:  # It shows a figure, which is not done while porting.
            written.lines.append(machine.qualify(display, environment))
            machine.can_run_again = False
            return
        line = printing_call(machine, result, value)
        written.lines.append(machine.qualify(line, environment))
        # The value is made already, so only the printing is left to run.
        environment.variables["_value"] = value
        if line == f"print({result})":
            printing = "print(_value)"
        else:
            printing = printing_call(machine, "_value", value)
        machine.evaluate(machine.qualify(printing, environment), environment)

    def expression(self) -> str | None:
        written = self.step.written
        if written is None or self.use is not Use.RETURN:
            return None
        if written.result is None and len(written.lines) == 1 and written.is_one_call:
            return written.lines[0]
        return None if written.lines else written.result

    def write(self, comments: Comments) -> list[str]:
        written = self.step.written
        if written is None:
            return comments.leave(self.node, self.step.failure)
        lines = list(written.lines)
        if written.result is not None:
            lines.append(f"return {written.result}" if self.use is Use.RETURN else written.result)
        elif self.must_return:
            lines.append("return None")
        lines = self._settle_functions(lines, comments)
        return comments.moved_above(self.node) + lines


@dataclass
class Block(Action):
    """Statements in braces."""

    parts: list[Action]

    def run(self, environment: Environment) -> Jump | None:
        for part in self.parts:
            jump = part.run(environment)
            if jump:
                return jump
        return None

    def expression(self) -> str | None:
        return self.parts[0].expression() if len(self.parts) == 1 else None

    def write(self, comments: Comments) -> list[str]:
        lines = []
        for part in self.parts:
            lines += comments.before(part.node)
            lines += comments.add_trailing(part.node, part.write(comments))
        return lines + comments.within(self.node)


@dataclass
class JumpStatement(Action):
    """`break` or `next`, or a `return` that has nothing to give."""

    kind: str

    def run(self, environment: Environment) -> Jump:
        self.machine.visible = self.kind == "return"  # R prints the NULL that `return()` gives.
        return Jump(self.kind)

    def write(self, comments: Comments) -> list[str]:
        if self.kind == "return":
            return ["return None"]
        return ["break" if self.kind == "break" else "continue"]


class CompoundStatement(Action):
    """A statement that begins with a condition or with the values of a loop."""

    def __init__(
        self, machine: Machine, node: Node, repeats: bool, make: Callable[[Translator, Node], None]
    ) -> None:
        super().__init__(machine, node, repeats)
        self.head = Step(machine, lambda translator: make(translator, node), repeats)

    def _write_head(self, opening: str, comments: Comments) -> list[str]:
        """Its first line, after any function that it needs. `opening` is as `for i in`."""
        assert self.head.written is not None
        return self._settle_functions([f"{opening} {self.head.written.result}:"], comments)


class IfStatement(CompoundStatement):
    """`if`, with or without `else`."""

    def __init__(
        self,
        machine: Machine,
        node: Node,
        repeats: bool,
        then: Action,
        otherwise: Action | None = None,
    ) -> None:
        super().__init__(machine, node, repeats, rules.for_condition)
        self.then = then
        self.otherwise = otherwise
        self._has_speculated = False

    def run(self, environment: Environment) -> Jump | None:
        taken: Action | None
        not_taken: Action | None
        if _run_step(self.head, environment):
            taken, not_taken = self.then, self.otherwise
        else:
            taken, not_taken = self.otherwise, self.then
        if not self._has_speculated:
            self._has_speculated = True
            if not_taken is not None:
                not_taken.speculate(environment)
        if taken is None:
            self.machine.visible = False
            return None
        return taken.run(environment)

    def expression(self) -> str | None:
        if self.otherwise is None or self.head.written is None:
            return None
        when_true, when_false = self.then.expression(), self.otherwise.expression()
        if when_true is None or when_false is None:
            return None
        test = Code(str(self.head.written.result))
        return f"{Code(when_true).at(OR)} if {test.at(OR)} else {when_false}"

    def write(self, comments: Comments) -> list[str]:
        if self.head.written is None:
            return comments.leave(self.node, self.head.failure)
        lines = self._write_head("if", comments) + indented(self.then.write(comments))
        if self.otherwise is None:
            # Nothing is left of R's `if (!require(car)) install.packages("car")`.
            return [] if lines == ["if not True:", "    pass"] else lines
        otherwise = self.otherwise.write(comments)
        if isinstance(self.otherwise, IfStatement) and otherwise[0].startswith("if "):
            return [*lines, f"el{otherwise[0]}", *otherwise[1:]]
        return [*lines, "else:", *indented(otherwise)]


class Loop(CompoundStatement):
    """`for`, `while` or `repeat`."""

    def __init__(self, machine: Machine, node: Node, repeats: bool, body: Action) -> None:
        is_for = node.kind == "for"
        if node.kind == "repeat":
            node = replace(node, kind="while", args=(Node("constant", "TRUE"), *node.args))
        make = rules.for_loop_values if is_for else rules.for_condition
        # The condition of a `while` is run at each round, but the values of a `for` only once.
        super().__init__(machine, node, repeats or not is_for, make)
        self.body = body

    def _lose_variable(self, name: str, environment: Environment) -> None:
        """After a loop over nothing, R's variable is NULL, and Python's is as it was before."""
        environment.unbind(name)
        if environment is self.machine.top:
            self.machine.lost[name] = f"R makes `{self.node.value}` NULL in a loop over nothing"

    def _rounds(self, environment: Environment) -> Iterator[None]:
        """Yield once for each round of the loop, with its variable set."""
        if self.node.kind == "for":
            name = self.machine.spell(self.node.value)
            is_empty = True
            for value in _run_step(self.head, environment):
                is_empty = False
                environment.bind(name, value)
                yield
            if is_empty:
                self._lose_variable(name, environment)
        else:
            while _run_step(self.head, environment):
                yield

    def run(self, environment: Environment) -> Jump | None:
        rounds = self._rounds(environment)
        if self.machine.speculating:
            rounds = islice(rounds, _SPECULATIVE_ROUNDS)
        for _ in rounds:
            jump = self.body.run(environment)
            if jump and jump.kind == "return":
                return jump
            if jump and jump.kind == "break":
                break
        self.machine.visible = False
        return None

    def write(self, comments: Comments) -> list[str]:
        if self.head.written is None:
            return comments.leave(self.node, self.head.failure)
        if self.node.kind == "for":
            opening = f"for {self.machine.spell(self.node.value)} in"
        else:
            opening = "while"
        return self._write_head(opening, comments) + indented(self.body.write(comments))


@dataclass
class RefusedStatement(Action):
    """A statement that is refused for its form alone, once it is reached."""

    reason: str

    def run(self, environment: Environment) -> Jump | None:
        raise CannotPort(self.reason)

    def write(self, comments: Comments) -> list[str]:
        return comments.leave(self.node, self.reason)
