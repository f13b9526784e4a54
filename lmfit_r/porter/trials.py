"""Trying pieces of a statement, so that the rules can see their values as they translate it."""

import ast
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lmfit_r.porter.code import Code
from lmfit_r.porter.environment import Columns, Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import effect_numbers, mark_effect, runnable, without_effect_marks
from lmfit_r.porter.r_values import note_names
from lmfit_r.porter.translation import Translation, check_has_value

_SLOW = 0.01  # Seconds. A value that took longer is kept, and not worked out again in a trial.


class Trials:
    """Works out the values of one statement's expressions, in a copy of its environment.

    Each value that is asked for is noted in the `translation`, to be watched on later runs.
    `columns` is the translator's own list, which changes as it enters and leaves a `with`.
    """

    def __init__(
        self,
        machine: Machine,
        environment: Environment,
        translation: Translation,
        columns: list[Columns],
    ) -> None:
        self._machine = machine
        self._real_environment = environment
        self._translation = translation
        self._columns = columns
        self.environment = environment.snapshot(set())
        self._values: dict[str, Any] = {}  # Each expression that has been tried, with its value.
        # The expressions that must not be run again, each with the variable that holds its value.
        self._kept: dict[str, str] = {}
        self.effects: list[str] = []  # The calls that have effects, in R's order.
        self._effects_run = 0

    def add_effect(self, code: Code) -> Code:
        """A call, marked as the statement's next effect."""
        marked = mark_effect(len(self.effects), code.text)
        self.effects.append(marked)
        return replace(code, text=marked)

    def value_of(self, code: Code) -> Any:
        """The value of an expression. It is worked out once, however often it is asked for."""
        text = self.on_table(code.text)
        effects = effect_numbers(text)
        is_new = text not in self._values
        if is_new and effects:
            self._run_effects_up_to(max(effects))
        if text not in self._values:
            self._try(text, keep=False)
        if is_new or effects:
            self._translation.watched[self._canonical(text)] = bool(effects)
        self.note_names(code)
        value = self._values[text]
        note_names(value, code.named)
        check_has_value(value)
        return value

    def note_names(self, code: Code) -> None:
        """Have each run note whether this code's Series has names in R."""
        if code.named is not None and not code.text.isidentifier():
            self._translation.named[self._canonical(self.on_table(code.text))] = code.named

    def convert_variable(self, name: str, convert: Callable[[Code], str]) -> None:
        """Convert the value of a variable, and forget the values that were worked out from it."""
        environment = self._real_environment
        source = "None" if environment.variables[name] is None else name
        value = self._machine.evaluate(self.as_written(convert(Code(source))), environment)
        environment.variables[name] = self.environment.variables[name] = value
        mention = re.compile(rf"(?<![\w.]){name}\b")
        for text in list(self._values):
            if mention.search(text):
                del self._values[text]

    def as_written(self, text: str) -> str:
        """Code without the marks of its effects, and with `lmfit_r.` before any hidden function."""
        return self._machine.qualify(without_effect_marks(text), self._real_environment)

    def on_table(self, text: str) -> str:
        """Code in which a table that is written as a lambda's parameter is the table itself."""
        for columns in reversed(self._columns):
            if columns.written != columns.table:
                pattern = rf"(?<![\w.\"']){re.escape(columns.written)}(?![\w\"'])"
                text = re.sub(pattern, columns.table.replace("\\", "\\\\"), text)
        return text

    def _canonical(self, text: str) -> str:
        """An expression in the one spelling by which it is recognised when the statement runs."""
        return ast.unparse(ast.parse(runnable(self.as_written(text)), mode="eval"))

    def _run_effects_up_to(self, last: int) -> None:
        """Run the effects that are still waiting, in order, so that each draws what R's would."""
        while self._effects_run <= last:
            effect = self.on_table(self.effects[self._effects_run])
            self._effects_run += 1
            self._try(effect, keep=True)

    def _try(self, text: str, keep: bool) -> None:
        """Work out a value. If it is slow, or with `keep`, later trials use it as it stands."""
        source = runnable(self.as_written(self._with_kept_values(text)))
        source = self._translation.with_stand_ins(source)
        started = time.process_time()
        value = self._machine.evaluate(source, self.environment)
        self._values[text] = value
        is_slow_call = time.process_time() - started > _SLOW and text.endswith(")")
        # Only an expression that needs no brackets can safely be replaced within a longer one.
        if (keep or is_slow_call) and Code(text).atom == text:
            variable = f"_kept_{len(self._kept)}"
            self._kept[text] = variable
            self.environment.variables[variable] = value

    def _with_kept_values(self, text: str) -> str:
        """Code with a variable in place of each kept expression, the longest first."""
        for expression in sorted(self._kept, key=len, reverse=True):
            text = re.sub(rf"(?<![\w.]){re.escape(expression)}", self._kept[expression], text)
        return text
