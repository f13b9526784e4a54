"""The code that called us: its variables, and the words of its call."""

import ast
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType, ModuleType
from typing import Any

from lmfit_r.base.errors import LmfitError
from lmfit_r.language.parse import parse
from lmfit_r.language.tree import Node

_LONGEST_ECHO = 400
_ABSENT = object()


@lru_cache(maxsize=512)
def _call_at(code: CodeType, filename: str, instruction: int) -> ast.Call | None:
    """The call that an instruction makes, if the source can be had."""
    first, last, start, end = next(islice(code.co_positions(), instruction // 2, None))
    if first is None or last is None or start is None:
        return None
    lines = [line.encode() for line in linecache.getlines(filename)[first - 1 : last]]
    if len(lines) != last - first + 1:
        return None
    lines[-1] = lines[-1][:end]
    # In brackets, since it may run over several lines.
    source = "(" + b"".join(lines)[start:].decode(errors="replace") + ")"
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return tree if isinstance(tree, ast.Call) else None


@lru_cache(maxsize=512)
def _as_r(argument: ast.expr) -> Node | None:
    """An argument's words, spaced as R would if they are also R. None if they are too many."""
    words = ast.unparse(argument)
    if len(words) > _LONGEST_ECHO:
        return None
    try:
        return parse(words)
    except LmfitError:
        return Node("verbatim", words)


@lru_cache(maxsize=64)
def _parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


class Caller(Mapping[str, Any]):
    """The variables visible where a public function was called. Made in that function's body."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._frame = sys._getframe(2)
        while self._frame.f_back and self.home[0].startswith("pandas."):  # `pipe` and `apply`.
            self._frame = self._frame.f_back
        self._function = function
        self._written: dict[str | int, ast.expr] | None = None

    def _namespaces(self) -> Iterator[Mapping[str, Any]]:
        """Locals, those of the enclosing functions that are running, then globals."""
        frame: FrameType | None = self._frame
        code = None
        while frame is not None and (
            code is None or "<" in code.co_qualname.removeprefix("<module>")
        ):
            if code is None or any(constant is code for constant in frame.f_code.co_consts):
                yield frame.f_locals
                code = frame.f_code
            frame = frame.f_back
        yield self._frame.f_globals

    def __getitem__(self, name: str) -> Any:
        if name in (own := self._frame.f_locals):
            return own[name]
        for namespace in self._namespaces():
            if name in namespace:
                return namespace[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter({name: None for namespace in self._namespaces() for name in namespace})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def home(self) -> tuple[str, str]:
        """The module and the function of the call."""
        return self._frame.f_globals.get("__name__", ""), self._frame.f_code.co_qualname

    def _resolve(self, expression: ast.expr) -> Any:
        """What a name, or a module's attribute, stands for. Nothing is evaluated."""
        if isinstance(expression, ast.Name):
            return self.get(expression.id, _ABSENT)
        if isinstance(expression, ast.Attribute):
            owner = self._resolve(expression.value)
            if isinstance(owner, ModuleType):
                return vars(owner).get(expression.attr, _ABSENT)
        return _ABSENT

    @property
    def written(self) -> dict[str | int, ast.expr]:
        """The arguments of the call by position and by name, if it is surely a call to us."""
        if self._written is None:
            self._written = {}
            code = self._frame.f_code
            found = _call_at(code, code.co_filename, self._frame.f_lasti)
            if found:
                self._written = self._arguments(found)
        return self._written

    def _arguments(self, call: ast.Call) -> dict[str | int, ast.expr]:
        positional = call.args
        if self._resolve(call.func) is not self._function:
            if getattr(call.func, "attr", None) != self._function.__name__:
                return {}
            positional = [call.func.value, *positional]  # type: ignore[attr-defined]
        if any(isinstance(argument, ast.Starred) for argument in positional):
            positional = []
        written: dict[str | int, ast.expr] = dict(enumerate(positional))
        written.update(zip(_parameters(self._function), positional))
        written.update({keyword.arg: keyword.value for keyword in call.keywords if keyword.arg})
        return written

    def words(self, argument: str | int, value: object, fallback: str) -> Node:
        """How the caller wrote an argument; else the one name it has there; else `fallback`."""
        written = self.written.get(argument)
        if isinstance(written, ast.Name):
            if self.get(written.id) is value:
                return Node("name", written.id)
        elif written is not None and (node := _as_r(written)):
            return node
        code = self._frame.f_code
        mentioned = {*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars}
        names = [x for x in mentioned if x[0].isalpha() and self.get(x, _ABSENT) is value]
        return Node("name", names[0]) if len(names) == 1 else Node("verbatim", fallback)
