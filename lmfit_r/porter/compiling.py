"""Compiling a translated statement, so that each run reports the values that its rules looked at.

If a rule looked at `x[keep]`, then `mean(x[keep])` is compiled as `mean(_see(0, x[keep]))`.
"""

import ast
from types import CodeType
from typing import TYPE_CHECKING, NamedTuple

from lmfit_r.porter.machine import Machine
from lmfit_r.porter.marks import runnable

if TYPE_CHECKING:
    from lmfit_r.porter.translation import Translation

SEE = "_see"  # The name of the function that is given each watched value, and returns it.


class CompiledStatement(NamedTuple):
    """A statement that is ready to run."""

    lines: CodeType
    result: CodeType | None
    expressions: list[str]  # The expression that each number given to `_see` stands for.
    # The rest is what the rules looked at, but is not passed through `_see`.
    variables: dict[str, bool]  # Each with whether it is used whole, or only picked from.
    constants: list[int]
    unwritten: list[CodeType]  # Longer expressions, which must be run for the purpose.


class _SeeInserter(ast.NodeTransformer):
    """Passes each watched expression through `_see`. Places in the source stay, for the echo."""

    def __init__(self, expressions: list[str]) -> None:
        self._numbers = {text: number for number, text in enumerate(expressions)}
        self.found: set[str] = set()

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Lambda | ast.JoinedStr):
            return node
        text = ast.unparse(node) if _may_be_watched(node) else None
        if isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):
            # Only what it loops over is worked out once, in the statement's own scope.
            node.generators[0].iter = self.visit(node.generators[0].iter)  # type: ignore[assignment]
        else:
            self.generic_visit(node)
        if text is None or text not in self._numbers:
            return node
        self.found.add(text)
        number = ast.Constant(self._numbers[text])
        call = ast.Call(ast.Name(SEE, ast.Load()), [number, node], [])  # type: ignore[list-item]
        return ast.fix_missing_locations(ast.copy_location(call, node))


def _may_be_watched(node: ast.AST) -> bool:
    """Whether a node is an expression that is read, and is more than a name or a constant."""
    if not isinstance(node, ast.expr) or isinstance(node, ast.Name | ast.Constant):
        return False
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _used_whole(source: str) -> set[str]:
    """The variables that some code uses otherwise than by picking parts of them."""
    nodes = list(ast.walk(ast.parse(source)))
    picked_from = {id(node.value) for node in nodes if isinstance(node, ast.Subscript)}
    return {node.id for node in nodes if isinstance(node, ast.Name) and id(node) not in picked_from}


def compile_statement(translation: "Translation", machine: Machine) -> CompiledStatement:
    """Compile a statement's lines and its result, with all that must be watched as they run."""
    expressions = list(dict.fromkeys([*translation.watched, *translation.named]))
    inserter = _SeeInserter(expressions)

    def compile_source(source: str, mode: str) -> CodeType:
        source = translation.with_stand_ins(runnable(source))
        tree = inserter.visit(ast.parse(source, mode=mode))
        return machine.compile(source, tree)  # type: ignore[arg-type]

    lines = compile_source("\n".join(translation.lines), "exec")
    result = None if translation.result is None else compile_source(translation.result, "eval")

    # A rule may have looked at a variable, or at an expression that it then didn't write.
    unseen = [
        text
        for text, has_effect in translation.watched.items()
        if text not in inserter.found and not has_effect
    ]
    all_code = [runnable(text) for text in translation.text if text]
    all_code += [text for text in unseen if not text.isidentifier()]
    used_whole = _used_whole("\n".join(all_code))
    variables, constants, unwritten = {}, [], []
    for text in unseen:
        tree = ast.parse(text, mode="eval")
        if isinstance(tree.body, ast.Name):
            variables[text] = text in used_whole
        elif text.isdecimal():
            constants.append(int(text))
        elif not isinstance(tree.body, ast.Constant):
            unwritten.append(machine.compile(text, tree))
    return CompiledStatement(lines, result, expressions, variables, constants, unwritten)
