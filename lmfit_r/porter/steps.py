"""A statement without branches: translated when it first runs, and again if its values change."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Checkpoint, Machine, stream_position
from lmfit_r.porter.r_values import are_same, python_types
from lmfit_r.porter.translation import Translation
from lmfit_r.porter.translator import Translator
from lmfit_r.porter.watching import Unforeseen, Watch
from lmfit_r.probability.current_stream import current_stream

_MOST_EXAMPLES = 20


class _Start(NamedTuple):
    """The variables and the random stream as they were before one run of a statement."""

    environment: Environment
    checkpoint: Checkpoint


class _Example(NamedTuple):
    """An earlier run of a statement, with the translation that was right for its values."""

    translation: Translation
    start: _Start


class _Outcome(NamedTuple):
    """All that one run of a statement does."""

    value: Any
    assigned: dict[str, Any]
    output: str
    stream_position: list[int]
    copies: bool  # A missing copy shows only later, when one of two variables is changed.

    def is_same_in_r(self, other: "_Outcome") -> bool:
        """Whether R would see no difference between this and the other, which is right."""
        if other.copies and not self.copies:
            return False
        return are_same(list(self._replace(copies=other.copies)), list(other))

    def has_same_types(self, other: "_Outcome") -> bool:
        """Whether later Python could use the values of the two in the same way."""
        types = python_types([self.value, self.assigned])
        return types == python_types([other.value, other.assigned])


def _convert_value(assignment: Translation, name: str, convert: Callable[[Code], str]) -> None:
    """Rewrite the last line of an assignment, `name = value`, so that it converts its value."""
    value = Code(assignment.lines[-1].removeprefix(f"{name} = "))
    assignment.rewrite([*assignment.lines[:-1], f"{name} = {convert(value)}"])


def _snapshot_for(translation: Translation, environment: Environment) -> Environment:
    """A copy of the environment, from which a statement can be run again."""
    return environment.snapshot({*translation.names, *translation.assigned})


def _is_result_used(environment: Environment) -> bool:
    """Whether an earlier statement has done more than print what the running function gives."""
    return any(
        scope.definition and scope.definition.is_result_used for scope in environment.chain()
    )


class Step:
    """One piece of Python that must do for every run of an R statement.

    Each run is made by a translation that is right for its values. Where that isn't the Python
    which will be written, the two are tried side by side. If the written one fails that test,
    another takes its place, but only one that also passes on the runs before.
    """

    def __init__(self, machine: Machine, make: Callable[[Translator], None], repeats: bool) -> None:
        self.machine = machine
        self.make = make  # Fills in a translation, by the rules.
        self.repeats = repeats  # Whether it is in a loop or a function, and so must be watched.
        self.written: Translation | None = None  # The translation that will go in the file.
        self.failure = "it never runs, so the kinds of its values aren't known"
        self._is_provisional = False  # Whether it has only been run by speculation.
        self._translations: list[Translation] = []  # One for each kind of value that it has met.
        self._conversions: list[tuple[str, Callable[[Code], str]]] = []
        self._examples: list[_Example] = []

    def run(self, environment: Environment) -> Any:
        """Run the statement, and give its value."""
        self.machine.tick()
        if self.machine.speculating or not self.repeats:
            return self._run_unwatched(environment)
        if self._is_provisional:
            self.written = None
            self._is_provisional = False
        checkpoint = self.machine.checkpoint()
        for translation in self._translations:
            try:
                return self._run_checked(translation, environment, learning=False)
            except Unforeseen:
                self.machine.roll_back(checkpoint)
        return self._run_on_new_kinds(environment, checkpoint)

    def _run_unwatched(self, environment: Environment) -> Any:
        """Translate and run a statement that runs only once, or that R doesn't reach."""
        translation = self._translate(environment)
        value = translation.run(self.machine, environment, watch=None)
        if self.written is None:
            self.written = translation
            self._is_provisional = self.machine.speculating
        return value

    def _run_on_new_kinds(self, environment: Environment, checkpoint: Checkpoint) -> Any:
        """Translate and run the statement for values that no translation is yet known to suit."""
        translation = self._adopt(self._translate(environment))
        start = None
        if len(self._examples) < _MOST_EXAMPLES:
            start = _Start(_snapshot_for(translation, environment), checkpoint)
        value = self._run_checked(translation, environment, learning=True)
        if start is not None:
            self._examples.append(_Example(translation, start))
        if self.written is None:
            self.written = translation
        return value

    def _translate(self, environment: Environment, general: bool = False) -> Translation:
        translator = Translator(self.machine, environment, self, general)
        translation = translator.translate_statement(self.make)
        for name, convert in self._conversions:
            _convert_value(translation, name, convert)
        return translation

    def convert(self, name: str, convert: Callable[[Code], str]) -> bool:
        """Have this assignment convert its value, if it is one plain line. Says whether it is."""
        written = self.written
        if (
            written is None
            or len(written.lines) != 1
            or not written.lines[0].startswith(f"{name} = ")
        ):
            return False
        self._conversions.append((name, convert))
        others = [translation for translation in self._translations if translation is not written]
        for translation in (written, *others):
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
        """Run the translation that is right for these values, and check the written one."""
        machine = self.machine
        watch = Watch(right.known, learning)
        if self.written is None or self.written.text == right.text or machine.comparing:
            return right.run(machine, environment, watch)
        start = _Start(_snapshot_for(right, environment), machine.checkpoint())
        expected = self._outcome(right, start, watch)
        is_safer = right.avoids_overflow and not self.written.avoids_overflow
        is_preferred = is_safer and not _is_result_used(environment)
        if is_preferred or not self._gives(self.written, expected, start):
            self.written = self._find_replacement(right, expected, start)
        return right.run(machine, environment, watch=None)

    def _find_replacement(
        self, right: Translation, expected: _Outcome, start: _Start
    ) -> Translation:
        """A translation that gives the right outcome on this run, and on the earlier examples."""
        cases = [(expected, start)]
        for example in self._examples:
            cases.append((self._outcome(example.translation, example.start), example.start))

        def suits_all(candidate: Translation) -> bool:
            if not all(self._gives(candidate, *case) for case in cases):
                return False
            return not _is_result_used(start.environment) or self._keeps_types(candidate)

        if suits_all(right):
            return right
        # The rules are asked for a more general spelling, from this run's values or the first's.
        for _, case_start in cases[:2]:
            general = self._translate(case_start.environment, general=True)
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
        for example in self._examples:
            old = self._outcome(self.written, example.start)
            new = self._outcome(candidate, example.start)
            if not old.has_same_types(new):
                return False
        return True

    def _outcome(
        self, translation: Translation, start: _Start, watch: Watch | None = None
    ) -> _Outcome:
        """What a translation does from a given start. The trial leaves no trace."""
        machine = self.machine
        environment = start.environment.snapshot(set(translation.assigned))
        with machine.comparison():
            current_stream().restore(start.checkpoint.stream)
            printed_before = machine.output.tell()
            value = translation.run(machine, environment, watch)
            assigned = {name: environment.variables[name] for name in translation.assigned}
            output = machine.output.getvalue()[printed_before:]
            return _Outcome(value, assigned, output, stream_position(), translation.copies)

    def _gives(self, translation: Translation, expected: _Outcome, start: _Start) -> bool:
        """Whether a translation gives the expected outcome. The machine is told if types differ."""
        try:
            outcome = self._outcome(translation, start)
            is_same = outcome.is_same_in_r(expected)
        except Exception:  # Python that is wrong for these values may fail in any way.
            return False
        if is_same and not outcome.has_same_types(expected):
            self.machine.has_other_types = True
        return is_same
