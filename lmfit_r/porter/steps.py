"""A statement without branches: translated when it first runs, and again if its values change."""

from collections.abc import Callable
from typing import Any

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Checkpoint, Machine, stream_position
from lmfit_r.porter.r_values import are_same, python_types
from lmfit_r.porter.translation import Translation
from lmfit_r.porter.translator import Translator
from lmfit_r.porter.watching import Unforeseen, Watch
from lmfit_r.probability.current_stream import current_stream

_MOST_EXAMPLES = 20


def _convert_value(assignment: Translation, name: str, convert: Callable[[Code], str]) -> None:
    value = Code(assignment.lines[-1].removeprefix(f"{name} = "))
    assignment.rewrite([*assignment.lines[:-1], f"{name} = {convert(value)}"])


def _is_result_used(environment: Environment) -> bool:
    """Whether an earlier statement has done more than print what the running function gives."""
    return any(each.definition and each.definition.is_result_used for each in environment.chain())


class Step:
    """One piece of Python that must do for every run of an R statement.

    Each run is made by a translation that is right for its values. Where that isn't the Python
    which will be written, the two are tried side by side. If the written one fails that test,
    another takes its place, but only one that also passes on the runs before.
    """

    def __init__(self, machine: Machine, make: Callable[[Translator], None], repeats: bool) -> None:
        self.machine = machine
        self.make = make
        self.repeats = repeats  # Whether it is in a loop or a function, and so must be watched.
        self.written: Translation | None = None
        self.failure = "it never runs, so the kinds of its values aren't known"
        self._is_provisional = False  # Whether it has only been run by speculation.
        self._translations: list[Translation] = []
        self._conversions: list[tuple[str, Callable[[Code], str]]] = []
        self._examples: list[tuple[Translation, Environment, Checkpoint]] = []

    def run(self, environment: Environment) -> Any:
        """Run the statement, and give its value."""
        machine = self.machine
        machine.tick()
        if machine.speculating or not self.repeats:
            translation = self._translate(environment)
            value = translation.run(machine, environment, None)
            if self.written is None:
                self.written, self._is_provisional = translation, machine.speculating
            return value
        if self._is_provisional:
            self.written, self._is_provisional = None, False
        checkpoint = machine.checkpoint()
        for translation in self._translations:
            try:
                return self._run_checked(translation, environment, learning=False)
            except Unforeseen:
                machine.roll_back(checkpoint)
        translation = self._adopt(self._translate(environment))
        example = None
        if len(self._examples) < _MOST_EXAMPLES:
            example = environment.snapshot({*translation.names, *translation.assigned})
        value = self._run_checked(translation, environment, learning=True)
        if example is not None:
            self._examples.append((translation, example, checkpoint))
        self.written = self.written or translation
        return value

    def _translate(self, environment: Environment, general: bool = False) -> Translation:
        translator = Translator(self.machine, environment, self, general)
        translation = translator.translate_statement(self.make)
        for name, convert in self._conversions:
            _convert_value(translation, name, convert)
        return translation

    def convert(self, name: str, convert: Callable[[Code], str]) -> bool:
        """Have this assignment convert its value, if it is one plain line. Says whether it is."""
        lines = self.written.lines if self.written else []
        if len(lines) != 1 or not lines[0].startswith(f"{name} = "):
            return False
        self._conversions.append((name, convert))
        for translation in {id(x): x for x in (self.written, *self._translations) if x}.values():
            _convert_value(translation, name, convert)
        return True

    def _adopt(self, new: Translation) -> Translation:
        """The translation that we have already, if the new one is the same; or else the new one."""
        for old in self._translations:
            is_watched_alike = (old.watched, old.named) == (new.watched, new.named)
            if old.text == new.text and old.assigned == new.assigned and is_watched_alike:
                return old
        self._translations.append(new)
        return new

    def _run_checked(self, right: Translation, environment: Environment, learning: bool) -> Any:
        machine = self.machine
        watch = Watch(right.known, learning)
        if self.written is None or self.written.text == right.text or machine.comparing:
            return right.run(machine, environment, watch)
        before = environment.snapshot({*right.names, *right.assigned})
        checkpoint = machine.checkpoint()
        expected = self._outcome(right, before, checkpoint, watch)
        is_safer = right.avoids_overflow and not self.written.avoids_overflow
        is_preferred = is_safer and not _is_result_used(environment)
        if is_preferred or not self._gives(self.written, expected, before, checkpoint):
            self.written = self._find_replacement(right, expected, before, checkpoint)
        return right.run(machine, environment, None)

    def _find_replacement(
        self, right: Translation, expected: list[Any], before: Environment, checkpoint: Checkpoint
    ) -> Translation:
        cases = [(expected, before, checkpoint)]
        for translation, *example in self._examples:
            cases.append((self._outcome(translation, *example), *example))  # type: ignore[arg-type]

        def suits_all(candidate: Translation) -> bool:
            if not all(self._gives(candidate, *case) for case in cases):
                return False
            return not _is_result_used(before) or self._keeps_types(candidate)

        if suits_all(right):
            return right
        for _, environment, _ in cases[:2]:
            general = self._translate(environment, general=True)
            if suits_all(general):
                return general
        raise CannotPort(
            "a statement meets values of different kinds, and no one spelling suits all"
        )

    def _keeps_types(self, candidate: Translation) -> bool:
        """Whether the earlier runs would give values of the types that they have given so far.

        What used those values is ported already: `x.iloc[1]` needs a Series, and `x[k]` an integer.
        """
        assert self.written is not None
        for _, start, at in self._examples:
            old, new = (self._outcome(each, start, at) for each in (self.written, candidate))
            if python_types(old[:2]) != python_types(new[:2]):
                return False
        return True

    def _outcome(
        self,
        translation: Translation,
        environment: Environment,
        checkpoint: Checkpoint,
        watch: Watch | None = None,
    ) -> list[Any]:
        """All that a translation does from a given start: values, output and draws."""
        machine = self.machine
        environment = environment.snapshot(set(translation.assigned))
        with machine.comparison():
            current_stream().restore(checkpoint.stream)
            start = machine.output.tell()
            value = translation.run(machine, environment, watch)
            values = {name: environment.variables[name] for name in translation.assigned}
            return [
                value,
                values,
                machine.output.getvalue()[start:],
                stream_position(),
            ]

    def _gives(
        self, translation: Translation, expected: list[Any], start: Environment, at: Checkpoint
    ) -> bool:
        try:
            outcome = self._outcome(translation, start, at)
            is_same = are_same(outcome, expected)
        except Exception:  # Python that is wrong for these values may fail in any way.
            return False
        if is_same and python_types(outcome) != python_types(expected):
            self.machine.has_other_types = True
        return is_same
