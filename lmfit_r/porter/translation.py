"""One statement as Python, with the means to run it again wherever it still holds."""

import ast
from dataclasses import dataclass, field
from types import CodeType
from typing import TYPE_CHECKING, Any

from lmfit_r.porter.code import CannotPort, Shape, runnable
from lmfit_r.porter.environment import Environment
from lmfit_r.porter.machine import Machine
from lmfit_r.porter.r_values import note_names
from lmfit_r.porter.watching import Facts, Watch

if TYPE_CHECKING:
    from lmfit_r.porter.steps import Step

# What the porter's run of a function gives where R has a value and the Python has none, as after
# a last statement that prints or draws.
NO_VALUE = type("NoValue", (), {})()


def check_has_value(value: Any) -> None:
    """Refuse a value that R has and the ported function does not return."""
    if value is NO_VALUE or (isinstance(value, list) and any(x is NO_VALUE for x in value[:3])):
        raise CannotPort("it uses the value of a function that ends by printing or drawing")


class _Wrapper(ast.NodeTransformer):
    """Passes each watched expression through `_see`. Places in the source stay, for the echo."""

    def __init__(self, watched: list[str]) -> None:
        self.numbers = {text: number for number, text in enumerate(watched)}
        self.found: set[int] = set()

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Lambda | ast.JoinedStr):
            return node
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        may_be_watched = isinstance(node, ast.expr) and not isinstance(
            node, ast.Name | ast.Constant
        )
        number = self.numbers.get(ast.unparse(node)) if may_be_watched and is_read else None
        if isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):
            node.generators[0].iter = self.visit(node.generators[0].iter)  # type: ignore[assignment]
        else:
            self.generic_visit(node)
        if number is None:
            return node
        self.found.add(number)
        see = ast.Call(ast.Name("_see", ast.Load()), [ast.Constant(number), node], [])  # type: ignore[list-item]
        return ast.fix_missing_locations(ast.copy_location(see, node))


def _used_whole(source: str) -> set[str]:
    """The variables that some code uses otherwise than by picking parts of them."""
    nodes = list(ast.walk(ast.parse(source)))
    picked_from = {id(node.value) for node in nodes if isinstance(node, ast.Subscript)}
    return {x.id for x in nodes if isinstance(x, ast.Name) and id(x) not in picked_from}


@dataclass
class Translation:
    """The lines of a statement, and the expression whose value it gives, if it gives one."""

    step: "Step"
    lines: list[str] = field(default_factory=list)
    result: str | None = None
    visible: bool | None = False  # None if that is up to a function of the script's.
    lacks_value: bool = False  # Whether R's statement has a value that the Python lacks.
    is_one_call: bool = False  # Whether its one line is an expression, and so can be a lambda.
    avoids_overflow: bool = False  # Such Python is preferred, as it also suits smaller numbers.
    makes_nan: bool = False  # R prints NaN apart from NA, and pandas can't tell them apart.
    assigned: dict[str, Shape] = field(default_factory=dict)
    outer: str | None = None  # The variable that it assigns with `<<-`.
    names: list[str] = field(default_factory=list)  # The variables that it reads.
    watched: dict[str, bool] = field(default_factory=dict)  # Each with whether it has an effect.
    named: dict[str, bool] = field(default_factory=dict)  # Which Series have names in R.
    stand_ins: dict[str, str] = field(default_factory=dict)  # Code that is run in place of other.
    known: Facts = field(default_factory=dict)
    _compiled: tuple[CodeType, CodeType | None] | None = None
    _texts: list[str] = field(default_factory=list)
    _variables: list[tuple[str, bool]] = field(default_factory=list)  # And if each is used whole.
    _seen_first: list[CodeType] = field(default_factory=list)
    _constants: list[int] = field(default_factory=list)

    @property
    def text(self) -> tuple[str | None, ...]:
        """All that is written of it. Translations that agree in this are the same Python."""
        return *self.lines, self.result

    def rewrite(self, lines: list[str]) -> None:
        """Change the lines, now that a later statement has shown what they should make."""
        self.lines = lines
        self._compiled = None

    def _compile(self, machine: Machine) -> tuple[CodeType, CodeType | None]:
        self._texts = list(dict.fromkeys([*self.watched, *self.named]))
        wrapper = _Wrapper(self._texts)

        def compile_source(source: str, mode: str) -> CodeType:
            source = runnable(source)
            for written, stand_in in self.stand_ins.items():
                source = source.replace(written, stand_in)
            return machine.compile(source, wrapper.visit(ast.parse(source, mode=mode)))  # type: ignore[arg-type]

        lines = compile_source("\n".join(self.lines), "exec")
        result = None if self.result is None else compile_source(self.result, "eval")
        # A rule may have looked at a variable, or at an expression that it then didn't write.
        unwritten = [
            text
            for number, (text, has_effect) in enumerate(self.watched.items())
            if number not in wrapper.found and not has_effect
        ]
        trees = {text: ast.parse(text, mode="eval") for text in unwritten}
        longer = [text for text in unwritten if not text.isidentifier()]
        whole = _used_whole("\n".join([*(runnable(x) for x in self.text if x), *longer]))
        self._variables = [
            (text, text in whole) for text, tree in trees.items() if isinstance(tree.body, ast.Name)
        ]
        self._constants = [int(text) for text in unwritten if text.isdecimal()]
        self._seen_first = [
            machine.compile(text, tree)
            for text, tree in trees.items()
            if not isinstance(tree.body, ast.Name | ast.Constant)
        ]
        return lines, result

    def _watch_first(self, machine: Machine, environment: Environment, watch: Watch) -> None:
        watch.compare_with(self._constants)
        for name in self.names:
            owner = environment.owner(name)
            watch.note(
                owner and (owner is environment, owner.parent is None, owner.shapes.get(name))
            )
        for name, is_used_whole in self._variables:
            watch.see(environment.variables.get(name), is_used_whole)
        for code in self._seen_first:
            try:
                watch.see(machine.run(code, environment))
            except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
                watch.note(type(error).__name__)

    def run(self, machine: Machine, environment: Environment, watch: Watch | None) -> Any:
        """Run the Python, and give its result. `watch` raises if the values are of new kinds."""
        if self._compiled is None:
            self._compiled = self._compile(machine)
        lines, result = self._compiled

        def see(number: int, value: Any) -> Any:
            text = self._texts[number]
            note_names(value, self.named.get(text))
            if watch and text in self.watched:
                watch.see(value)
            return value

        for name in self.names:
            (environment.owner(name) or environment).unread.pop(name, None)
        if watch:
            self._watch_first(machine, environment, watch)
        environment.variables["_see"] = see
        if self.makes_nan:
            machine.may_hold_nan = True
        if self.stand_ins:
            machine.can_run_again = False
        owner = None
        if self.outer:
            owner = (environment.parent or environment).owner(self.outer) or machine.top
            machine.remember(owner, self.outer)
        if self.lines:
            machine.run(lines, environment)
        for name, shape in self.assigned.items():
            self._record(machine, owner or environment, name, environment.variables[name], shape)
        value = None if result is None else machine.run(result, environment)
        if self.visible is not None:
            machine.visible = self.visible
        return NO_VALUE if self.lacks_value else value

    def _record(
        self, machine: Machine, owner: Environment, name: str, value: Any, shape: Shape
    ) -> None:
        check_has_value(value)
        note_names(value, self.named.get(name))
        if self.outer:
            machine.share(owner, name, value)
        else:
            owner.bind(name, value)
            owner.unread[name] = self.step
        if owner is machine.top:
            machine.made_by[name] = self.step
        if shape:
            owner.shapes[name] = shape
