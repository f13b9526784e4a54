"""What follows from a statement that is left: variables, random numbers, options and the plot."""

import re
from collections.abc import Iterable
from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.closures import Closure
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.r_values import is_list
from lmfit_r.porter.reasons import (
    ADDS_TO_PLOT,
    ASSIGNS_ANYTHING,
    CHANGES_EVERYTHING,
    RANDOM_METHODS,
    STARTS_PLOT,
    draws_randomly,
    may_draw,
)
from lmfit_r.porter.survey import Survey, assigned_name, is_assignment, is_operation, unbracketed

# These take a whole number alike as an integer and as a float.
_PRINTING = frozenset({"print", "cat", "paste", "paste0", "c", "sapply"})
# The rules write these as Python's own syntax, or say in their terms what other functions mean.
_BASIC_FUNCTIONS = frozenset(
    "c list length nrow ncol seq_len seq_along + - * / ^ %% %/% %*% %o% %in% %>% : [ [[ $ ! & | "
    "&& || == != < > <= >=".split()
)
# R would use these methods of the script's in more places than `rules/methods.py` can find.
_METHOD = re.compile(
    r"print\.(lm|glm|aov|htest|data\.frame|factor|table)"
    r"|(print|summary|format|mean|median|plot)\.(default|numeric)"
)


def _is_definition(node: Node) -> bool:
    if not is_operation(node, "<-") or node.args[0].args:
        return False
    return unbracketed(node.args[1]).kind == "function"


def _redefines_r(node: Node) -> bool:
    """Whether a statement changes what R does in code that doesn't seem to call the script's."""
    name = assigned_name(node)
    return _is_definition(node) and (name in _BASIC_FUNCTIONS or bool(_METHOD.fullmatch(name)))


def _holds_function(value: Any) -> bool:
    if is_list(value):
        return any(map(_holds_function, value.values() if isinstance(value, dict) else value))
    return callable(value)


def _strings(nodes: Iterable[Node]) -> set[str]:
    return {part.value for node in nodes for part in node.walk() if part.kind == "string"}


def _calls_computed_function(node: Node) -> bool:
    """Whether a call's function is worked out, as in `do.call(paste0("r", law), list(5))`."""
    if node.kind != "apply" and node.function != "do.call":
        return False
    kinds = [unbracketed(function).kind for function in node.args[:1]]
    return kinds not in (["name"], ["string"], ["function"])


def _adds_to_plot(node: Node) -> bool:
    for part in node.walk():
        if part.function in ADDS_TO_PLOT or (part.kind == "call" and "add" in part.tags):
            return True
    return False


def _changes_settings(nodes: list[Node]) -> bool:
    """Whether the code sets an option or the like, and doesn't merely ask for one."""
    for part in (part for node in nodes for part in node.walk()):
        if part.function in CHANGES_EVERYTHING:
            is_query = not any(part.tags) and all(x.kind == "string" for x in part.args)
            if part.function != "options" or not is_query:
                return True
    return False


class Dependence:
    """Keeps account of what statements that were left would have changed in R."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._functions: dict[str, Node] = {}  # The script's own, whether ported or not.
        # The statements that gave a variable a function in some other way, as `f <- make_f()` does.
        self._function_makers: dict[str, list[Node]] = {}
        self._everything_lost: str | None = None
        self._plot_lost: str | None = None
        self._with_nan: set[str] = set()  # The variables whose gaps may be NaN in R.
        self._jittered: set[str] = set()  # The variables that hold a ggplot with jitter.

    def changed_by(self, node: Node) -> set[str]:
        """The Python names of the variables that a statement may assign."""
        survey, _ = self._reach(node)
        return {self._machine.spell(name) for name in survey.assigned | survey.outer}

    def _reach(self, node: Node) -> tuple[Survey, list[Node]]:
        """What a statement does, with all of the script's functions that it may call."""
        survey, nodes = Survey().read(node), [node]
        assigned = set(survey.assigned)
        functions = self._functions.keys() | self._function_makers.keys()
        followed: set[str] = set()
        # A string may name a function too, as in `do.call("f", arguments)`.
        while waiting := (functions - followed) & (
            survey.called | survey.mentioned | _strings(nodes)
        ):
            followed |= waiting
            for name in waiting:
                for source in self._sources_of(name):
                    nodes.append(source)
                    survey.read(source)
        survey.assigned = assigned
        survey.called -= followed
        survey.mentioned |= followed
        return survey, nodes

    def _sources_of(self, name: str) -> list[Node]:
        """The code that a variable's functions come from."""
        definitions = [self._functions[name]] if name in self._functions else []
        return definitions + self._function_makers.get(name, [])

    def check(self, node: Node) -> None:
        """Refuse a statement that depends on one that was left. Variables are checked when read."""
        if _redefines_r(node):
            raise CannotPort(f"it redefines R's own `{assigned_name(node)}`; give it another name")
        if _is_definition(node):
            self._functions[assigned_name(node)] = node.args[1]
            self._function_makers.pop(assigned_name(node), None)
            return
        self._machine.may_hold_nan = bool(self._with_nan & self._reach(node)[0].mentioned)
        is_fixed_text = node.function == "cat" and all(x.kind == "string" for x in node.args)
        if self._everything_lost and not is_fixed_text:
            raise CannotPort(self._everything_lost)
        if (
            self._plot_lost
            and _adds_to_plot(node)
            and not self._reach(node)[0].called & STARTS_PLOT
        ):
            raise CannotPort(self._plot_lost)

    def note_ported(self, node: Node, line: int) -> None:
        """Take note that a statement was ported."""
        for name in self._machine.top.local & self._machine.lost.keys():
            del self._machine.lost[name]
        if self._plot_lost and not _is_definition(node):
            called = self._reach(node)[0].called
            if called & STARTS_PLOT or ("curve" in called and not _adds_to_plot(node)):
                self._plot_lost = None
        if not _is_definition(node):
            self._note_function_makers(node)
            self._note_results_used(node)
        self._note_jitter(node, line)
        if self._machine.may_hold_nan:
            survey, _ = self._reach(node)
            self._with_nan |= survey.assigned | survey.outer

    def _note_function_makers(self, node: Node) -> None:
        for r_name in Survey().read(node).assigned:
            if _holds_function(self._machine.top.variables.get(self._machine.spell(r_name))):
                self._function_makers.setdefault(r_name, []).append(node)
            else:
                self._function_makers.pop(r_name, None)

    def _note_results_used(self, node: Node) -> None:
        """Mark the script's functions whose results a statement keeps, or computes with."""
        only_prints = Survey().read(node).called <= _PRINTING | self._functions.keys() and not any(
            part.kind in ("index", "for") or is_assignment(part) for part in node.walk()
        )
        if only_prints:
            return
        for r_name in self._reach(node)[0].mentioned & self._functions.keys():
            function = self._machine.top.variables.get(self._machine.spell(r_name))
            if isinstance(function, Closure) and not function.definition.gives_only_floats:
                function.definition.is_result_used = True

    def _note_jitter(self, node: Node, line: int) -> None:
        """ggplot2 takes a seed from the stream whenever it draws jittered points; plotnine not."""
        machine = self._machine
        if "set.seed" not in machine.survey.called or _is_definition(node):
            return
        survey, nodes = self._reach(node)
        has_layer = any(name.startswith("geom_") for name in survey.called)
        jitters = survey.called & {"geom_jitter", "position_jitter"} or (
            has_layer and "jitter" in _strings(nodes)
        )
        if jitters or survey.mentioned & self._jittered:
            self._jittered |= survey.assigned
            reason = f"its random numbers follow those that ggplot2 draws to jitter, in line {line}"
            machine.stream_lost = machine.stream_lost or reason

    def note_left(self, node: Node, line: int) -> None:
        """Put in doubt whatever a statement that was left may have changed."""
        machine = self._machine
        where = f"line {line}, which is left"
        survey, nodes = self._reach(node)
        changed = survey.assigned | survey.outer
        if survey.outer:
            # A function that another has made, such as a counter, may have variables of its own.
            changed |= survey.mentioned & self._function_makers.keys()
        for part in node.walk():
            if part.function in ("data", "rm"):
                changed.update(str(arg.value) for arg in part.args if not arg.args)
        for r_name in changed:
            self._lose(machine.spell(r_name), f"`{r_name}` comes from {where}")
        if _redefines_r(node) and not self._everything_lost:
            self._everything_lost = f"it may use the `{assigned_name(node)}` of {where}"
        if _is_definition(node):
            return
        if survey.called & ASSIGNS_ANYTHING or "attach" in survey.called:
            # Attached columns hide only data sets and other attached columns.
            attached = {name for names in machine.attached.values() for name in names}
            is_total = bool(survey.called & ASSIGNS_ANYTHING)
            for name in set(machine.top.local) if is_total else attached:
                self._lose(name, f"`{name}` may have been changed by {where}")
        if _changes_settings(nodes) and not self._everything_lost:
            self._everything_lost = f"it may depend on the settings of {where}"
        self._note_generator(nodes, where)
        if "setwd" in survey.called:
            machine.doubts["folder"] = f"the folder was changed by {where}"
        if any(
            name.startswith(("write", "save", "download", "file.", "unzip"))
            for name in survey.called
        ):
            for path in _strings(nodes):
                machine.doubts[f"file {path}"] = f"the file is written by {where}"
        if survey.called & STARTS_PLOT or ("curve" in survey.called and not _adds_to_plot(node)):
            self._plot_lost = f"it adds to the plot of {where}"
        if machine.stream_lost is None and self._may_have_drawn(survey, nodes):
            machine.stream_lost = f"its random numbers follow those of {where}"

    def _note_generator(self, nodes: list[Node], where: str) -> None:
        """Take note of a change to another of R's ways of making random numbers."""
        for part in (part for node in nodes for part in node.walk()):
            if part.function in ("RNGversion", "RNGkind", "set.seed"):
                reason = f"its random numbers are made as is set by {where}"
                kinds = part.tags[1:] if part.function == "set.seed" else part.tags
                # Since version 1.7, R has changed only how it samples.
                if part.function == "RNGversion" or kinds == ("sample.kind",):
                    self._machine.doubts["sampling"] = reason
                elif kinds:
                    self._machine.doubts["generator"] = self._machine.stream_lost = reason

    def _lose(self, name: str, reason: str) -> None:
        self._machine.top.unbind(name)
        self._machine.lost[name] = reason

    def _may_have_drawn(self, survey: Survey, nodes: list[Node]) -> bool:
        parts = [part for node in nodes for part in node.walk()]
        strings = _strings(nodes)
        if strings & RANDOM_METHODS or any(map(_calls_computed_function, parts)):
            return True
        simulates = any(tag.startswith("sim") for part in parts for tag in part.tags)
        if any(may_draw(function, simulates) for function in survey.called):
            return True
        # A function may also be passed by its name, as in `sapply(sizes, rnorm)`.
        variables = self._machine.survey.assigned
        return any(draws_randomly(name) for name in (survey.mentioned - variables) | strings)
