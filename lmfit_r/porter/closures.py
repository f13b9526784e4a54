"""The script's own functions, and the making of an action for each statement.

A function's body is translated when it is called, since only then are its arguments' kinds known.
The body is made of actions, and an action may define a function, so the two share this file.
"""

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
from lmfit_r.porter.code import CannotPort
from lmfit_r.porter.code_layout import Comments, indented
from lmfit_r.porter.environment import Columns, Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import replace_functions
from lmfit_r.porter.r_values import copied, is_list, is_mutable
from lmfit_r.porter.reasons import reason_for
from lmfit_r.porter.registry import syntax_rule
from lmfit_r.porter.rewriting import NULL, as_statements, block
from lmfit_r.porter.rules.constants import constant_default
from lmfit_r.porter.survey import (
    Survey,
    assigned_name,
    defines_function,
    is_assignment,
    name_node,
    r_call,
    r_operation,
    unbracketed,
)
from lmfit_r.porter.translator import Translator


class Definition:
    """A function as it is written, once for all its calls."""

    def __init__(
        self,
        machine: Machine,
        node: Node,
        name: str,
        parent: "Definition | None",
        columns: tuple[Columns, ...] = (),
    ) -> None:
        self.machine = machine
        self.node = node
        self.name = name
        self.parent = parent  # The function that it is written within.
        self.columns = columns
        self.survey = Survey().read(node.args[-1])
        self.reassigned = set(self.survey.assigned)  # What its body assigns, parameter or not.
        self.survey.assigned.update(node.tags)
        self.borrowed: dict[str, Any] = {}  # Globals that it reads and then assigns as its own.
        self.copied: list[str] = []  # Arguments that it changes in place, and so must copy.
        self.not_arrays: set[str] = set()  # Arguments that `.copy()` would fail for in some call.
        self.has_returned = False
        self.gives_only_floats = True  # A float stays one, however the body comes to be spelt.
        self.is_result_used = False  # Whether a finished statement has done more than print it.
        self.failure = "the function is never called, so the kinds of its arguments aren't known"
        self._parameters: list[str] = []  # As they are written in its `def`.
        self.signature = self._make_signature()
        self.body = make_action(machine, self._body_with_defaults(), repeats=True, use=Use.RETURN)

    def check_outer_assignments(self) -> None:
        """Refuse a variable that is both local and outer, which one Python function can't have."""
        both = self.survey.outer & self.survey.assigned
        has_inner_function = any(node.kind == "function" for node in self.node.args[-1].walk())
        if both and not has_inner_function:
            raise CannotPort(f"a function assigns `{min(both)}` with both `<-` and `<<-`")
        self.survey.outer -= both  # They are its own variables, which inner functions assign.

    def _make_signature(self) -> inspect.Signature:
        parameters: list[Parameter] = []
        kind: Any = Parameter.POSITIONAL_OR_KEYWORD
        # A function that asks whether an argument is `missing` may be called without any.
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
            if set(default.names()) & (self.reassigned - {r_name}):
                # R works a default out only when it is first used.
                raise CannotPort(f"the default of `{r_name}` depends on what the function assigns")
            variable = name_node(r_name)
            filling = r_operation(variable, "<-", default)
            statements.append(Node("if", None, (r_call("is.null", variable), filling)))
        if not statements:
            return body
        statements += body.args if body.kind == "block" else [body]
        return replace(block(*statements), origin=body.origin)

    def call(self, parent: Environment, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Run the function, translating whatever this call is the first to need."""
        machine = self.machine
        machine.calls += 1
        environment = self._new_environment(parent, args, kwargs)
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

    def _new_environment(
        self, parent: Environment, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Environment:
        """The variables with which a call starts. Those that it will change are copies, as in R."""
        machine = self.machine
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
        return environment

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

    def _preamble(self) -> list[str]:
        """The first lines of its body, which give it R's rules of scope and of copying."""
        lines = []
        for r_name in sorted(self.survey.outer):
            is_enclosed = self.parent is not None and self.parent.has_variable(r_name)
            lines.append(f"{'nonlocal' if is_enclosed else 'global'} {self.machine.spell(r_name)}")
        for name, value in self.borrowed.items():
            source = f'globals()["{name}"]'
            if is_list(value):
                source = f"deepcopy({source})"
            elif is_mutable(value):
                source = f"{source}.copy()"
            lines.append(f"{name} = {source}")
        for name in self.copied:
            copy = f"deepcopy({name})" if name in self.not_arrays else f"{name}.copy()"
            lines.append(f"{name} = {copy}")
        return lines

    def write(self, name: str, comments: Comments) -> list[str]:
        """The lines of its `def`."""
        body = self._preamble() + self.body.write(comments)
        return [f"def {name}({', '.join(self._parameters)}):", *indented(body)]

    def write_inline(self, called_with: str | None, above: list[str], comments: Comments) -> str:
        """The function within an expression, or its body if it is `called_with` its parameters.

        One that takes more than an expression is defined in lines that are added to `above`.
        """
        expression = self._as_expression()
        if expression is not None and called_with is not None:
            return expression
        if expression is not None:
            return f"lambda {', '.join(self._parameters)}".rstrip() + f": {expression}"
        name = self.machine.identifiers.unused(self.name or "compute")
        while any(line.startswith(f"def {name}(") for line in above):
            name += "_"
        above += [*self.write(name, comments), ""]
        return name if called_with is None else f"{name}({called_with})"

    def _as_expression(self) -> str | None:
        """Its body as one expression, or None if it or a function within it needs a `def`."""
        if self._preamble():
            return None
        expression = self.body.expression()
        if expression is None:
            return None
        inner_definitions: list[str] = []

        def write_inner(number: int, called_with: str | None) -> str:
            inner = self.machine.definitions[number]
            return inner.write_inline(called_with, inner_definitions, Comments())

        expression = replace_functions(expression, write_inner)
        return None if inner_definitions else expression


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


@syntax_rule("definition")
def number_definition(r: Translator, function: Node, name: str) -> int:
    """The number of a function that is written within an expression, the same at each run."""
    machine = r.machine
    key = (r.step, function, tuple(r.columns))
    if key not in machine.definition_numbers:
        definition = Definition(machine, function, name, r.environment.definition, tuple(r.columns))
        definition.check_outer_assignments()
        machine.definition_numbers[key] = len(machine.definitions)
        machine.definitions.append(definition)
    # This is what `marks.runnable` calls to fetch the function, with the variables that it can see.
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
            self.definition = Definition(
                self.machine, unbracketed(self.node.args[1]), name, environment.definition
            )
            self.definition.check_outer_assignments()
        environment.bind(name, Closure(self.definition, environment))
        self.machine.visible = False
        return None

    def write(self, comments: Comments) -> list[str]:
        if self.definition is None:
            return comments.leave(self.node, "it never runs")
        return self.definition.write(self.definition.name, comments)


def _make_block(machine: Machine, node: Node, repeats: bool, use: Use, looping: bool) -> Action:
    """Statements in braces, whose value is that of the last."""
    parts = []
    for number, part in enumerate(node.args, 1):
        use_of_part = use if number == len(node.args) else Use.DISCARD
        parts.append(make_action(machine, part, repeats, use_of_part, looping))
    return Block(machine, node, repeats, parts)


def _make_loop(machine: Machine, node: Node, repeats: bool) -> Action:
    body = node.args[-1]
    if node.kind == "for" and node.value in Survey().read(body).changed:
        # R's loop variable is a copy of the element, so changing it changes nothing else.
        variable = name_node(node.value)
        body = block(r_operation(variable, "<-", variable), body)
    action = make_action(machine, body, repeats=True, use=Use.DISCARD, looping=True)
    return Loop(machine, node, repeats, action)


def _make_return(machine: Machine, node: Node, repeats: bool, use: Use) -> Action:
    if not node.args or node.args[0] == NULL:
        return JumpStatement(machine, node, repeats, "return")
    value = replace(node.args[0], origin=node.origin)
    action = make_action(machine, value, repeats, Use.RETURN)
    if isinstance(action, SimpleStatement):
        action.must_return = use is not Use.RETURN
    return action


def _assign_then_give(assignment: Node, value: Node, place: Node) -> Node:
    """Braces that hold an assignment and then a value, in the place of another statement."""
    return replace(block(replace(assignment, origin=None), value), origin=place.origin)


def _value_of_assignment(assignment: Node) -> Node:
    """What a function gives if it ends with an assignment. Only a plain variable's is ported."""
    target = assignment.args[0]
    if target.args or assignment.tags[0] == "<<-":
        return r_call("no.value")
    return r_call("invisible", target)


def make_action(
    machine: Machine, node: Node, repeats: bool, use: Use, looping: bool = False
) -> Action:
    """The action for an R statement, whose value is put to this use.

    `repeats` says whether it is in a loop or a function, and `looping` whether it may `break`.
    """
    if node.kind == "block":
        return _make_block(machine, node, repeats, use, looping)
    if node.kind == "if":
        branches = [make_action(machine, branch, repeats, use, looping) for branch in node.args[1:]]
        return IfStatement(machine, node, repeats, *branches)
    if node.kind in ("for", "while", "repeat"):
        return _make_loop(machine, node, repeats)
    if node.kind == "jump":
        if not looping:
            return RefusedStatement(machine, node, repeats, f"`{node.value}` is outside a loop")
        return JumpStatement(machine, node, repeats, node.value)
    if node.function == "return":
        return _make_return(machine, node, repeats, use)
    if defines_function(node):
        return FunctionAssignment(machine, node, repeats)
    if is_assignment(node) and use is Use.RETURN:
        braces = _assign_then_give(node, _value_of_assignment(node), place=node)
        return _make_block(machine, braces, repeats, use, looping)
    statements = as_statements(node)
    if statements is not None:
        return make_action(machine, replace(statements, origin=node.origin), repeats, use, looping)
    if node.kind == "paren" and is_assignment(node.args[0]):  # R prints `(x <- 1)`.
        assignment = node.args[0]
        braces = _assign_then_give(assignment, assignment.args[0], place=node)
        return _make_block(machine, braces, repeats, use, looping=False)
    return SimpleStatement(machine, node, repeats, use)
