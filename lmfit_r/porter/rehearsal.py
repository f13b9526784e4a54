"""Running a statement's finished Python, to see that it does what the porter saw it do.

The porter steers loops and calls the script's functions itself. Python's own rules of scope are
not quite R's, so a statement that calls such a function is run once more, just as it will be
written. So is a loop in which the written Python gives values of other types than the porter saw.
"""

import ast
from collections.abc import Iterable

from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Checkpoint, Machine, stream_position
from lmfit_r.porter.r_values import are_same, python_types, without_echo
from lmfit_r.porter.reasons import reason_for
from lmfit_r.probability.current_stream import current_stream


def _function_definitions(environment: Environment) -> list[str]:
    """The `def` of each of the script's top-level functions that has been called."""
    lines = []
    for name in environment.local:
        closure = environment.variables[name]
        definition = getattr(closure, "definition", None) if callable(closure) else None
        if definition and definition.name == name and closure.environment.parent is None:
            lines += definition.write(name, Comments())
    return lines


def _have_same_values(top: Environment, rehearsed: Environment, names: Iterable[str]) -> bool:
    """Whether the rehearsal gave these variables the porter's values. Functions aren't compared."""
    for name in top.local.intersection(names):
        expected = top.variables.get(name)
        if not callable(expected) and not are_same(rehearsed.variables.get(name), expected):
            return False
    return True


def _adopt_types(top: Environment, rehearsed: Environment, names: Iterable[str]) -> None:
    """Go on with the written Python's values where their types aren't those of the porter's.

    A function that was written for arrays may give a Series for a column, and `x[1]` would then
    pick by label.
    """
    for name in top.local.intersection(names):
        value = rehearsed.variables.get(name)
        if python_types(value) != python_types(top.variables[name]):
            top.variables[name] = value


def rehearse(
    machine: Machine,
    lines: list[str],
    before: Environment,
    start: Checkpoint,
    changed: Iterable[str],
) -> str:
    """Refuse a statement whose lines, run from `before`, don't print and assign what it did.

    Returns what they print, in which a `Call:` has the words that will be written.
    """
    source = "\n".join([*_function_definitions(before), *lines])
    printed = machine.output.getvalue()
    position_after = stream_position()
    with machine.undone():
        current_stream().restore(start.stream)
        try:
            machine.run(machine.compile(source, ast.parse(source)), before)
        except Exception as error:
            raise CannotPort(reason_for(error)) from None
        printed_now = machine.output.getvalue()[len(printed) :]
        prints_same = without_echo(printed_now) == without_echo(printed)
        draws_same = stream_position() == position_after
    if not (prints_same and draws_same and _have_same_values(machine.top, before, changed)):
        raise CannotPort("Python's rules of scope or of types would give it another result")
    _adopt_types(machine.top, before, changed)
    return printed_now
