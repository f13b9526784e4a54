"""The script's own functions, whose bodies are settled by their calls, and making actions."""

import inspect
from dataclasses import dataclass, replace
from inspect import Parameter
from typing import Any

from lmfit_r.language.tree import Node
from lmfit_r.porter.actions import (
    Action,
    Block,
    IfStatement,
    Jump,
    JumpStatement,
    Loop,
    RefusedStatement,
    SimpleStatement,
    Use,
)
from lmfit_r.porter.code import FUNCTION, CannotPort
from lmfit_r.porter.code_layout import Comments, indented
from lmfit_r.porter.environment import Columns, Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.r_values import copied, is_list, is_mutable
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.registry import syntax_rule
from lmfit_r.porter.rewriting import NULL, as_statements, block
from lmfit_r.porter.rules.constants import constant_default
from lmfit_r.porter.survey import (
    Survey,
    assigned_name,
    is_assignment,
    is_operation,
    name_node,
    r_call,
    r_operation,
    unbracketed,
)
from lmfit_r.porter.translator import Translator


def _copying(name: str, value: Any) -> str:
    return f"deepcopy({name})" if is_list(value) else f"{name}.copy()"


class Definition:
    """A function as it is written, once for all its calls."""

    def __init__(
        self, machine: Machine, node: Node, name: str, columns: tuple[Columns, ...] = ()
    ) -> None:
        self.machine = machine
        self.node = node
        self.name = name
        self.columns = columns
        self.survey = Survey().read(node.args[-1])
        self.reassigned = set(self.survey.assigned)
        self.survey.assigned.update(node.tags)
        self.borrowed: dict[str, Any] = {}  # Globals that it reads and then assigns as its own.
        self.copied: list[str] = []  # Arguments that it changes in place, and so must copy.
        self.not_arrays: set[str] = set()  # Arguments that `.copy()` would fail for in some call.
        self.parent: Definition | None = None  # The function that it is written within.
        self.has_returned = False
        self.gives_only_floats = True  # A float stays one, however the body comes to be spelt.
        self.is_result_used = False  # Whether a finished statement has done more than print it.
        self.failure = "the function is never called, so the kinds of its arguments aren't known"
        self._parameters: list[str] = []
        self.signature = self._make_signature()
        self.body = make_action(machine, self._body_with_defaults(), True, Use.RETURN)

    def _make_signature(self) -> inspect.Signature:
        parameters: list[Parameter] = []
        kind: Any = Parameter.POSITIONAL_OR_KEYWORD
        may_be_required = "missing" not in self.survey.called
        for r_name, default in zip(self.node.tags, self.node.args):
            if r_name == "...":
                parameters.append(Parameter("args", Parameter.VAR_POSITIONAL))
                self._parameters.append("*args")
                kind = Parameter.KEYWORD_ONLY
                continue
            name = self.machine.spell(r_name)
            if default.kind == "empty" and may_be_required:
                parameters.append(Parameter(name, kind))
                self._parameters.append(name)
                continue
            may_be_required = False  # Python wants a default for each parameter after this one.
            text, value = constant_default(default) or ("None", None)
            parameters.append(Parameter(name, kind, default=value))
            self._parameters.append(f"{name}={text}")
        if "..." in self.node.tags:
            parameters.append(Parameter("kwargs", Parameter.VAR_KEYWORD))
            self._parameters.append("**kwargs")
        return inspect.Signature(parameters)

    def _body_with_defaults(self) -> Node:
        """The body, after a statement for each default that must be worked out at the call."""
        body = self.node.args[-1]
        statements = []
        for r_name, default in zip(self.node.tags, self.node.args):
            if default.kind == "empty" or constant_default(default):
                continue
            if set(default.names()) & self.reassigned - {r_name}:
                # R works a default out only when it is first used.
                raise CannotPort(f"the default of `{r_name}` depends on what the function assigns")
            variable = name_node(r_name)
            filling = r_operation(variable, "<-", default)
            statements.append(Node("if", None, (r_call("is.null", variable), filling)))
        if not statements:
            return body
        return replace(
            block(*statements, *(body.args if body.kind == "block" else [body])), origin=body.origin
        )

    def call(self, parent: Environment, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Run the function, translating whatever this call is the first to need."""
        machine = self.machine
        machine.calls += 1
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        variables = dict(machine.top.variables)
        for outer in reversed(list(parent.chain())):
            variables.update({name: outer.variables[name] for name in outer.local})
        environment = Environment(variables, parent, self, columns=self.columns)
        for name in self.borrowed:
            environment.bind(name, copied(variables[name]))
        changed = {machine.spell(name) for name in self.survey.changed & self.reassigned}
        for name, value in bound.arguments.items():
            if name in changed:
                self._note_change(name, value)
                value = copied(value)
            environment.bind(name, value)
        machine.stack.append(environment)
        try:
            jump = self.body.run(environment)
        except Exception as error:
            self.failure = reason_for(error)
            raise
        finally:
            machine.stack.pop()
        self.has_returned = True
        result = jump.value if jump else None
        self.gives_only_floats &= isinstance(result, float)
        return result

    def _note_change(self, name: str, value: Any) -> None:
        """Take note of a value that is given for an argument which the function changes in part."""
        if is_mutable(value) and name not in self.copied:
            self.copied.append(name)
        if is_list(value) or not is_mutable(value):
            self.not_arrays.add(name)

    def has_variable(self, r_name: str) -> bool:
        """Whether this function, or one that it is written within, assigns a variable."""
        if r_name in self.survey.assigned:
            return True
        return self.parent is not None and self.parent.has_variable(r_name)

    def _preamble(self, parent: "Definition | None") -> list[str]:
        lines = []
        for r_name in sorted(self.survey.outer):
            is_enclosed = parent is not None and parent.has_variable(r_name)
            lines.append(f"{'nonlocal' if is_enclosed else 'global'} {self.machine.spell(r_name)}")
        for name, value in self.borrowed.items():
            source = f'globals()["{name}"]'
            lines.append(f"{name} = {_copying(source, value) if is_mutable(value) else source}")
        for name in self.copied:
            copy = f"deepcopy({name})" if name in self.not_arrays else f"{name}.copy()"
            lines.append(f"{name} = {copy}")
        return lines

    def write(self, name: str, comments: Comments) -> list[str]:
        """The lines of its `def`."""
        body = self._preamble(self.parent) + self.body.write(comments)
        return [f"def {name}({', '.join(self._parameters)}):", *indented(body)]

    def write_inline(self, called_with: str | None, above: list[str], comments: Comments) -> str:
        """The function within an expression, or its body if it is `called_with` its parameters.

        One that takes more than an expression is defined in lines that are added to `above`.
        """
        expression = None if self._preamble(None) else self.body.expression()
        if expression is not None:
            inner: list[str] = []

            def write_inner(mark: Any) -> str:
                return self.machine.definitions[int(mark[1])].write_inline(
                    mark[2], inner, Comments()
                )

            expression = FUNCTION.sub(write_inner, expression)
            if not inner and called_with is not None:
                return expression
            if not inner:
                return f"lambda {', '.join(self._parameters)}".rstrip() + f": {expression}"
        name = self.machine.identifiers.unused(self.name or "compute")
        while any(line.startswith(f"def {name}(") for line in above):
            name += "_"
        above += [*self.write(name, comments), ""]
        return name if called_with is None else f"{name}({called_with})"


@dataclass(frozen=True, eq=False)
class Closure:
    """What a function of the script's is while porting. Our functions call it like any other."""

    definition: Definition
    environment: Environment

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.definition.call(self.environment, args, kwargs)

    def __deepcopy__(self, memo: dict[int, object]) -> "Closure":
        return self  # As for any function. plotnine copies all that a plot holds.

    @property
    def __signature__(self) -> inspect.Signature:
        return self.definition.signature

    @property
    def __name__(self) -> str:
        return self.definition.name or "<lambda>"


def _check_outer_assignments(definition: Definition) -> None:
    both = definition.survey.outer & definition.survey.assigned
    nested = any(node.kind == "function" for node in definition.node.args[-1].walk())
    if both and not nested:
        raise CannotPort(f"a function assigns `{min(both)}` with both `<-` and `<<-`")
    definition.survey.outer -= both  # They are its own variables, which inner functions assign.


@syntax_rule("definition")
def number_definition(r: Translator, function: Node, name: str) -> int:
    """The number of a function that is written within an expression, the same at each run."""
    machine = r.machine
    key = (r.owner, function, tuple(r.columns))
    if key not in machine.definition_numbers:
        definition = Definition(machine, function, name, tuple(r.columns))
        definition.parent = r.environment.definition
        _check_outer_assignments(definition)
        machine.definition_numbers[key] = len(machine.definitions)
        machine.definitions.append(definition)
    machine.builtins["_closure"] = lambda number: Closure(
        machine.definitions[number], machine.stack[-1]
    )
    return machine.definition_numbers[key]


class FunctionAssignment(Action):
    """`f <- function(...) ...`"""

    definition: Definition | None = None

    def run(self, environment: Environment) -> Jump | None:
        name = self.machine.identifiers.spell(assigned_name(self.node), is_function=True)
        if self.definition is None:
            self.definition = Definition(self.machine, unbracketed(self.node.args[1]), name)
            self.definition.parent = environment.definition
            _check_outer_assignments(self.definition)
        environment.bind(name, Closure(self.definition, environment))
        self.machine.visible = False
        return None

    def write(self, comments: Comments) -> list[str]:
        if self.definition is None:
            return comments.leave(self.node, "it never runs")
        return self.definition.write(self.definition.name, comments)


def _make_sequence(machine: Machine, node: Node, repeats: bool, use: Use, looping: bool) -> Action:
    last = len(node.args) - 1
    parts = [
        make_action(machine, part, repeats, use if place == last else Use.DISCARD, looping)
        for place, part in enumerate(node.args)
    ]
    return Block(machine, node, repeats, parts)


def _make_loop(machine: Machine, node: Node, repeats: bool) -> Action:
    body = node.args[-1]
    if node.kind == "for" and node.value in Survey().read(body).changed:
        # R's loop variable is a copy of the element, so changing it changes nothing else.
        variable = name_node(node.value)
        body = block(r_operation(variable, "<-", variable), body)
    return Loop(machine, node, repeats, make_action(machine, body, True, Use.DISCARD, looping=True))


def make_action(
    machine: Machine, node: Node, repeats: bool, use: Use, looping: bool = False
) -> Action:
    """The action for an R statement, whose value is put to this use."""
    if node.kind == "block":
        return _make_sequence(machine, node, repeats, use, looping)
    if node.kind == "if":
        branches = [make_action(machine, x, repeats, use, looping) for x in node.args[1:]]
        return IfStatement(machine, node, repeats, branches)
    if node.kind in ("for", "while", "repeat"):
        return _make_loop(machine, node, repeats)
    if node.kind == "jump":
        if not looping:
            return RefusedStatement(machine, node, repeats, f"`{node.value}` is outside a loop")
        return JumpStatement(machine, node, repeats, node.value)
    if node.function == "return":
        if not node.args or node.args[0] == NULL:
            return JumpStatement(machine, node, repeats, "return")
        value = replace(node.args[0], origin=node.origin)
        action = make_action(machine, value, repeats, Use.RETURN)
        if isinstance(action, SimpleStatement):
            action.must_return = use is not Use.RETURN
        return action
    if is_operation(node, "<-") and not node.args[0].args:
        if unbracketed(node.args[1]).kind == "function":
            return FunctionAssignment(machine, node, repeats)
    if is_assignment(node) and use is Use.RETURN:
        value = r_call("invisible", node.args[0] if not node.args[0].args else NULL)
        if node.args[0].args or node.tags[0] == "<<-":
            value = r_call("no.value")
        return _make_sequence(
            machine,
            replace(block(replace(node, origin=None), value), origin=node.origin),
            repeats,
            use,
            looping,
        )
    statements = as_statements(node)
    if statements is not None:
        return make_action(machine, replace(statements, origin=node.origin), repeats, use, looping)
    if node.kind == "paren" and is_assignment(node.args[0]):
        assignment = replace(node.args[0], origin=None)
        return make_action(
            machine,
            replace(block(assignment, assignment.args[0]), origin=node.origin),
            repeats,
            use,
        )
    return SimpleStatement(machine, node, repeats, use)
