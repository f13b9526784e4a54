"""What follows from a statement that is left: variables, random numbers, options and the plot."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lmfit_r.language.tree import Node
from lmfit_r.porter.closures import Closure
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.r_values import elements_of, is_list
from lmfit_r.porter.reasons import (
    ADDS_TO_PLOT,
    ASSIGNS_ANYTHING,
    CHANGES_EVERYTHING,
    RANDOM_METHODS,
    STARTS_PLOT,
    draws_randomly,
    may_draw,
)
from lmfit_r.porter.survey import (
    Survey,
    assigned_name,
    defines_function,
    is_assignment,
    unbracketed,
)

# These take a whole number alike as an integer and as a float.
_PRINTING = frozenset({"print", "cat", "paste", "paste0", "c", "sapply"})
# How the names of the functions that may write a file begin.
_WRITING_FILES = ("write", "save", "download", "file.", "unzip")


class _Reach(NamedTuple):
    """A statement, together with all of the script's functions that it may call."""

    survey: Survey
    sources: list[Node]  # The statement, and then the code of those functions.

    def parts(self) -> Iterator[Node]:
        """Every node of the code."""
        for source in self.sources:
            yield from source.walk()

    def strings(self) -> set[str]:
        """The strings that are written in the code."""
        return {part.value for part in self.parts() if part.kind == "string"}

    def assigns(self) -> set[str]:
        """The variables of the top level that the statement may assign."""
        return self.survey.assigned | self.survey.outer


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


def _redefines_r(node: Node) -> bool:
    """Whether a statement changes what R does in code that doesn't seem to call the script's."""
    name = assigned_name(node)
    return defines_function(node) and (name in _BASIC_FUNCTIONS or bool(_METHOD.fullmatch(name)))


def _holds_function(value: Any) -> bool:
    if is_list(value):
        return any(map(_holds_function, elements_of(value)))
    return callable(value)


def _calls_computed_function(node: Node) -> bool:
    """Whether a call's function is worked out, as in `do.call(paste0("r", law), list(5))`."""
    if node.kind != "apply" and node.function != "do.call":
        return False
    return not node.args or unbracketed(node.args[0]).kind not in ("name", "string", "function")


def _adds_to_plot(node: Node) -> bool:
    for part in node.walk():
        if part.function in ADDS_TO_PLOT or (part.kind == "call" and "add" in part.tags):
            return True
    return False


def _starts_plot(node: Node, reach: _Reach) -> bool:
    called = reach.survey.called
    return bool(called & STARTS_PLOT) or ("curve" in called and not _adds_to_plot(node))


def _has_only_strings(call: Node) -> bool:
    return all(argument.kind == "string" for argument in call.args)


def _changes_settings(reach: _Reach) -> bool:
    """Whether the code sets an option or the like, and doesn't merely ask for one."""
    for part in reach.parts():
        if part.function in CHANGES_EVERYTHING:
            is_query = part.function == "options" and not any(part.tags) and _has_only_strings(part)
            if not is_query:
                return True
    return False


def _jitters(reach: _Reach) -> bool:
    """Whether the code makes a layer of a ggplot whose points are jittered."""
    called = reach.survey.called
    if called & {"geom_jitter", "position_jitter"}:
        return True
    return any(name.startswith("geom_") for name in called) and "jitter" in reach.strings()


class Dependence:
    """Keeps account of what statements that were left would have changed in R."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._functions: dict[str, Node] = {}  # The script's own, whether ported or not.
        # The statements that gave a variable a function in some other way, as `f <- make_f()` does.
        self._function_makers: dict[str, list[Node]] = {}
        self._everything_lost: str | None = None  # Why no later statement can be trusted.
        self._plot_lost: str | None = None  # Why nothing can be added to the present plot.
        self._with_nan: set[str] = set()  # The variables whose gaps may be NaN in R.
        self._jittered: set[str] = set()  # The variables that hold a ggplot with jitter.

    def changed_by(self, node: Node) -> set[str]:
        """The Python names of the variables that a statement may assign."""
        return {self._machine.spell(name) for name in self._reach(node).assigns()}

    def _reach(self, node: Node) -> _Reach:
        """What a statement does, with all of the script's functions that it may call."""
        survey = Survey().read(node)
        reach = _Reach(survey, [node])
        assigned_here = set(survey.assigned)
        functions = self._functions.keys() | self._function_makers.keys()
        followed: set[str] = set()
        while True:
            # A string may name a function too, as in `do.call("f", arguments)`.
            named = survey.called | survey.mentioned | reach.strings()
            waiting = (functions - followed) & named
            if not waiting:
                break
            followed |= waiting
            for name in waiting:
                for source in self._sources_of(name):
                    reach.sources.append(source)
                    survey.read(source)
        survey.assigned = assigned_here  # What a function assigns with `<-` is its own.
        survey.called -= followed
        survey.mentioned |= followed
        return reach

    def _sources_of(self, name: str) -> list[Node]:
        """The code that a variable's functions come from."""
        definitions = [self._functions[name]] if name in self._functions else []
        return definitions + self._function_makers.get(name, [])

    def check(self, node: Node) -> None:
        """Refuse a statement that depends on one that was left. Variables are checked when read."""
        if _redefines_r(node):
            raise CannotPort(f"it redefines R's own `{assigned_name(node)}`; give it another name")
        if defines_function(node):
            self._functions[assigned_name(node)] = node.args[1]
            self._function_makers.pop(assigned_name(node), None)
            return
        survey = self._reach(node).survey
        self._machine.may_hold_nan = bool(self._with_nan & survey.mentioned)
        is_fixed_text = node.function == "cat" and _has_only_strings(node)
        if self._everything_lost and not is_fixed_text:
            raise CannotPort(self._everything_lost)
        if self._plot_lost and _adds_to_plot(node) and not survey.called & STARTS_PLOT:
            raise CannotPort(self._plot_lost)

    def note_ported(self, node: Node, line: int) -> None:
        """Take note that a statement was ported. What it has made anew is no longer lost."""
        for name in self._machine.top.local & self._machine.lost.keys():
            del self._machine.lost[name]
        if not defines_function(node):
            if self._plot_lost and _starts_plot(node, self._reach(node)):
                self._plot_lost = None
            self._note_function_makers(node)
            self._note_results_used(node)
            self._note_jitter(node, line)
        if self._machine.may_hold_nan:
            self._with_nan |= self._reach(node).assigns()

    def _note_function_makers(self, node: Node) -> None:
        for r_name in Survey().read(node).assigned:
            if _holds_function(self._machine.top.variables.get(self._machine.spell(r_name))):
                self._function_makers.setdefault(r_name, []).append(node)
            else:
                self._function_makers.pop(r_name, None)

    def _only_prints(self, node: Node) -> bool:
        """Whether a statement does no more than print what the script's functions give."""
        if any(part.kind in ("index", "for") or is_assignment(part) for part in node.walk()):
            return False
        return Survey().read(node).called <= (_PRINTING | self._functions.keys())

    def _note_results_used(self, node: Node) -> None:
        """Mark the script's functions whose results a statement keeps, or computes with."""
        if self._only_prints(node) and not self._machine.prints_by_type:
            return
        for r_name in self._reach(node).survey.mentioned & self._functions.keys():
            function = self._machine.top.variables.get(self._machine.spell(r_name))
            if isinstance(function, Closure) and not function.definition.gives_only_floats:
                function.definition.is_result_used = True

    def _note_jitter(self, node: Node, line: int) -> None:
        """ggplot2 takes a seed from the stream whenever it draws jittered points; plotnine not."""
        machine = self._machine
        if "set.seed" not in machine.survey.called:
            return
        reach = self._reach(node)
        if _jitters(reach) or reach.survey.mentioned & self._jittered:
            self._jittered |= reach.survey.assigned
            reason = f"its random numbers follow those that ggplot2 draws to jitter, in line {line}"
            machine.stream_lost = machine.stream_lost or reason

    def note_left(self, node: Node, line: int) -> None:
        """Put in doubt whatever a statement that was left may have changed."""
        where = f"line {line}, which is left"
        reach = self._reach(node)
        self._lose_assigned(node, reach, where)
        if _redefines_r(node) and not self._everything_lost:
            self._everything_lost = f"it may use the `{assigned_name(node)}` of {where}"
        if defines_function(node):
            return
        self._lose_unseen(reach, where)
        if _changes_settings(reach) and not self._everything_lost:
            self._everything_lost = f"it may depend on the settings of {where}"
        self._note_generator(reach, where)
        self._note_files(reach, where)
        if _starts_plot(node, reach):
            self._plot_lost = f"it adds to the plot of {where}"
        if self._machine.stream_lost is None and self._may_have_drawn(reach):
            self._machine.stream_lost = f"its random numbers follow those of {where}"

    def _lose_assigned(self, node: Node, reach: _Reach, where: str) -> None:
        """Forget the variables that a statement would have assigned, loaded or removed by name."""
        changed = reach.assigns()
        if reach.survey.outer:
            # A function that another has made, such as a counter, may have variables of its own.
            changed |= reach.survey.mentioned & self._function_makers.keys()
        for part in node.walk():
            if part.function in ("data", "rm"):
                changed.update(str(argument.value) for argument in part.args if not argument.args)
        for r_name in changed:
            self._lose(self._machine.spell(r_name), f"`{r_name}` comes from {where}")

    def _lose_unseen(self, reach: _Reach, where: str) -> None:
        """Forget the variables that `load`, `attach` and the like may change unseen."""
        if reach.survey.called & ASSIGNS_ANYTHING:
            names = set(self._machine.top.local)
        elif "attach" in reach.survey.called:
            # Attached columns hide only data sets and other attached columns.
            names = {name for columns in self._machine.attached.values() for name in columns}
        else:
            return
        for name in names:
            self._lose(name, f"`{name}` may have been changed by {where}")

    def _note_files(self, reach: _Reach, where: str) -> None:
        """Put in doubt the working folder, and any file that a statement may have written."""
        doubts = self._machine.doubts
        if "setwd" in reach.survey.called:
            doubts["folder"] = f"the folder was changed by {where}"
        if any(name.startswith(_WRITING_FILES) for name in reach.survey.called):
            for path in reach.strings():
                doubts[f"file {path}"] = f"the file is written by {where}"

    def _note_generator(self, reach: _Reach, where: str) -> None:
        """Take note of a change to another of R's ways of making random numbers."""
        for part in reach.parts():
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

    def _may_have_drawn(self, reach: _Reach) -> bool:
        """Whether a statement that was left might have used the random stream in R."""
        survey, parts, strings = reach.survey, list(reach.parts()), reach.strings()
        if strings & RANDOM_METHODS or any(map(_calls_computed_function, parts)):
            return True
        # As in `chisq.test(x, simulate.p.value = TRUE)`, where the name may be abbreviated.
        simulates = any(tag.startswith("sim") for part in parts for tag in part.tags)
        if any(may_draw(function, simulates) for function in survey.called):
            return True
        # A function may also be passed by its name, as in `sapply(sizes, rnorm)`.
        variables = self._machine.survey.assigned
        return any(draws_randomly(name) for name in (survey.mentioned - variables) | strings)
