"""Translating the expressions of one statement, by the rules and by the values at hand."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import EVALUATORS, CannotPort, Code, literal
from lmfit_r.porter.effects import check_none_dropped, check_once_and_in_order
from lmfit_r.porter.environment import Columns, Environment
from lmfit_r.porter.identifiers import public_name
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import mark_function
from lmfit_r.porter.r_values import copied, counts_from_one, is_tibble
from lmfit_r.porter.registry import (
    RULES,
    SYNTAX_RULES,
    Argument,
    match_arguments,
    split_parameters,
)
from lmfit_r.porter.survey import Survey
from lmfit_r.porter.translation import Translation
from lmfit_r.porter.trials import Trials

if TYPE_CHECKING:
    from lmfit_r.porter.steps import Step

_TAKING_ROWS = ("subset", "na.omit", "tail", "unique", "rbind")
_DROPPING_CONTRASTS = ("rbind", "bind_rows", "c", "unlist", "unique")
_KEEPING_CONTRASTS = ("aggregate", "expand.grid")


@cache
def _parameters(rule: Callable[..., Code]) -> dict[str, inspect.Parameter]:
    """The parameters of a rule that are R's, which are all but the first."""
    return dict(list(inspect.signature(rule).parameters.items())[1:])


class Translator:
    """Translates one statement. Rules call it `r`.

    A rule asks it to `translate` the parts of an expression, looks at their values, and returns the
    `Code` for the whole. What the statement needs beyond that is put in its `translation`.
    """

    def __init__(
        self, machine: Machine, environment: Environment, step: "Step", general: bool = False
    ) -> None:
        self.machine = machine
        self.environment = environment
        self.step = step  # The one that is being translated.
        # Whether rules should prefer spellings that suit more kinds of value, though longer.
        self.general = general
        self.translation = Translation(step=step)
        self.columns = list(environment.columns)  # The tables of each `with`, the innermost last.
        self.function = ""  # The R function whose rule is running, for a rule that serves several.
        self.calls_of_script: set[str] = set()  # Their functions say whether R prints them.
        self.formulas: list[Node] = []  # Those whose variables no call has yet checked.
        self._trials = Trials(machine, environment, self.translation, self.columns)

    @property
    def packages(self) -> list[str]:
        """The packages that the script has attached so far."""
        return self.machine.packages

    def translate_statement(self, make: Callable[["Translator"], None]) -> Translation:
        """The translation that `make` fills in. Whatever its trials did is undone."""
        EVALUATORS.append(self._trials.value_of)
        try:
            with self.machine.undone():
                make(self)
        finally:
            EVALUATORS.pop()
        translation = self.translation
        text = "\n".join([*translation.lines, translation.result or ""])
        check_once_and_in_order(text)
        check_none_dropped(text, self._trials.effects)
        translation.lines = [self._trials.as_written(line) for line in translation.lines]
        if translation.result is not None:
            translation.result = self._trials.as_written(translation.result)
        return translation

    def effect(self, code: Code) -> Code:
        """Mark a call that draws random numbers or runs the script's own code."""
        return self._trials.add_effect(code)

    def note_names(self, code: Code) -> None:
        """Have each run note whether this code's Series has names in R."""
        self._trials.note_names(code)

    def convert_variable(self, r_name: str, convert: Callable[[Code], str]) -> bool:
        """Have the assignment that made a variable convert it, if nothing has read it since."""
        name = self.machine.spell(r_name)
        step = self.environment.unread.get(name)
        if step is None or not step.convert(name, convert):
            return False
        self._trials.convert_variable(name, convert)
        return True

    def translate(self, node: Node) -> Code:
        """The Python for an R expression."""
        if node.kind not in SYNTAX_RULES:
            raise CannotPort(f"`{node.kind}` can't be ported within an expression")
        code = SYNTAX_RULES[node.kind](self, node)
        if node.kind == "index" or node.function in _TAKING_ROWS:
            code = self._as_tibble_would(code, node)
        if self.machine.codings:
            self._follow_contrasts(code, node.function)
        self.note_names(code)
        return replace(code, node=node, tag="")

    def _follow_contrasts(self, code: Code, function: str | None) -> None:
        """Take care where R and pandas disagree on whether a result has the same factor."""
        if function in _DROPPING_CONTRASTS and self.machine.holds_coding(code.value):
            raise CannotPort(f"`{function}` may drop a factor's contrasts; set them after it")
        if function in _KEEPING_CONTRASTS:
            doubt = f"a factor may have kept its contrasts through `{function}`; set them again"
            self.machine.doubts["contrasts"] = doubt

    def _as_tibble_would(self, code: Code, node: Node) -> Code:
        """Rows that are taken from a tibble are a tibble, and so count from 1 again."""
        variables = map(self.environment.variables.get, self.translation.names)
        may_be_tibble = "as_tibble" in code.text or any(map(is_tibble, variables))
        if not may_be_tibble:  # This spares other code a trial.
            return code
        if is_tibble(code.value) and not counts_from_one(code.value.index):
            return Code(f"renumber_rows({code})")
        if node.function == "rbind" and not is_tibble(code.value):
            if node.args and is_tibble(self.translate(node.args[0]).value):
                return Code(f"as_tibble({code})")
        return code

    def reach(self, node: Node) -> Survey:
        """What an expression does, with all of the script's functions that it may call."""
        survey = Survey().read(node)
        followed: set[str] = set()
        functions = self.machine.survey.functions
        while waiting := (survey.called | (survey.mentioned & functions)) - followed:
            followed |= waiting
            for r_name in waiting:
                function = self.environment.variables.get(self.machine.spell(r_name))
                if callable(function) and hasattr(function, "definition"):
                    survey.read(function.definition.node)
        return survey

    def has_variable(self, r_name: str) -> bool:
        """Whether the script has a variable of this name here. Refuses one whose value is lost."""
        name = self.machine.spell(r_name)
        owner = self.environment.owner(name)
        if owner is None and name in self.machine.lost:
            raise CannotPort(self.machine.lost[name])
        return owner is not None

    def variable(self, r_name: str) -> Code | None:
        """A variable of the script's or a data set, if there is one of this name."""
        name = self.machine.spell(r_name)
        if not self.has_variable(r_name):
            if not self.machine.load_data(r_name):
                return None
            self._show_data_set(name)
        self._borrow(r_name, name)
        if name not in self.translation.names:
            self.translation.names.append(name)
        owner = self.environment.owner(name)
        return Code(name, shape=owner.shapes.get(name) if owner else None)

    def _show_data_set(self, name: str) -> None:
        """Make a data set that was just loaded at the top level visible here, and in trials."""
        for environment in (self.environment, self._trials.environment):
            environment.variables[name] = self.machine.top.variables[name]
            if environment.parent is None:
                environment.local.add(name)

    def _borrow(self, r_name: str, name: str) -> None:
        """Let a function read an outer variable before it assigns its own, which Python forbids."""
        for environment in self.environment.chain():
            definition = environment.definition
            if name in environment.local or definition is None:
                return
            if r_name in definition.survey.assigned:
                owner = environment.owner(name)
                if owner is None or owner.parent is not None:
                    raise CannotPort(f"an inner function both reads and assigns `{r_name}`")
                value = copied(owner.variables[name])
                definition.borrowed[name] = value
                environment.bind(name, value)
                return

    def column(self, r_name: str) -> Code | None:
        """The column that a name means within `with` or the like, if it means one."""
        is_local = self.machine.spell(r_name) in self.environment.local
        for depth, columns in reversed(list(enumerate(self.columns))):
            # A function's own variable hides the columns of a `with` that is outside the function.
            is_hidden = is_local and depth < len(self.environment.columns)
            if r_name in columns.names and not is_hidden:
                return Code(f"{columns.written}[{literal(r_name)}]", named=False)
        return None

    @contextmanager
    def columns_of(self, table: Code, spelt: str | None = None) -> Iterator[None]:
        """A block within which names are a table's columns. `spelt` is what to call the table."""
        names = frozenset(str(name) for name in table.value.keys())  # noqa: SIM118
        self.columns.append(Columns(self._trials.on_table(table.atom), names, spelt or table.atom))
        try:
            yield
        finally:
            self.columns.pop()

    def call(self, function: str, arguments: Sequence[Argument]) -> Code:
        """A call of one of R's functions: by its rule, or else from our function's signature."""
        if function not in RULES:
            if public_name(function) is None:
                raise CannotPort(f"the function `{function}` is not known")
            return self.public_call(function, arguments)
        rule = RULES[function]
        positional, keywords = self._arguments_for_rule(function, arguments)
        self.function = function
        return rule(self, *positional, **keywords)

    def _arguments_for_rule(
        self, function: str, arguments: Sequence[Argument]
    ) -> tuple[list[Any], dict[str, Any]]:
        """A call's arguments, matched to its rule's parameters as R would match them."""
        parameters = _parameters(RULES[function])
        before_dots, after_dots = split_parameters(list(parameters.values()))
        dots = next(
            (each for each in parameters.values() if each.kind == each.VAR_POSITIONAL), None
        )
        given, in_dots = {}, []
        for name, argument in zip(match_arguments(arguments, before_dots, after_dots), arguments):
            if name is not None:
                if argument.node.kind != "empty":
                    given[name] = self._as_annotated(argument, parameters[name])
            elif dots is not None:
                in_dots.append(self._as_annotated(argument, dots))
            else:
                which = f"argument `{argument.name}`" if argument.name else "last argument"
                raise CannotPort(f"the {which} of `{function}` can't be ported")
        positional = []
        for name in before_dots:
            if name not in given and parameters[name].default is inspect.Parameter.empty:
                raise CannotPort(f"`{function}` is called without `{name}`")
            positional.append(given.pop(name, parameters[name].default))
        return positional + in_dots, given

    def _as_annotated(
        self, argument: Argument, parameter: inspect.Parameter
    ) -> Argument | Node | Code:
        """An argument in the form that the rule's annotation asks for."""
        annotation = str(parameter.annotation)
        if "Argument" in annotation:
            return argument
        if "Node" in annotation:
            return argument.node
        return replace(self.translate(argument.node), tag=argument.name)

    # The methods below reach their rules through a table, since those rules import this file.

    def public_call(self, function: str, arguments: Sequence[Argument]) -> Code:
        """A call of our function of the same name, by the rule that its signature gives."""
        return SYNTAX_RULES["public call"](self, function, list(arguments))

    def argument(self, node: Node) -> str:
        """An argument of one of our functions: a formula as a string, `c()` as a list."""
        return SYNTAX_RULES["argument"](self, node).listed

    def formula(self, node: Node) -> Code:
        """R's own words for an expression, as a string for one of our functions to evaluate."""
        return SYNTAX_RULES["formula"](self, node)

    def function_of(self, parameters: Sequence[str], body: Node, name: str = "") -> Code:
        """A function with this body, which its calls will settle. It is a lambda if it can be."""
        defaults = [Node("empty")] * len(parameters)
        return self.closure(Node("function", None, (*defaults, body), tuple(parameters)), name)

    def closure(self, function: Node, name: str = "", inline: bool = False) -> Code:
        """A function that is written within an expression.

        With `inline` it is the function's body, for a comprehension over its parameters.
        """
        number = SYNTAX_RULES["definition"](self, function, name)
        if not inline:
            return Code(mark_function(number))
        return Code(mark_function(number, ", ".join(map(self.machine.spell, function.tags))))
