"""The code that called us: its variables, and the words of its call."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any

from lmfit_r.base.checked_calls import is_check, unchecked
from lmfit_r.base.identity import IdentityKey
from lmfit_r.core.source import call_at
from lmfit_r.core.spelling import in_r, is_ours
from lmfit_r.core.visible import ABSENT, find, function_named, is_written_here, namespaces
from lmfit_r.design.request import Variables
from lmfit_r.language.scope import CallingCode
from lmfit_r.language.tree import Node

# Ours, decorators' wrappers, and the likes of `pipe` and `apply`.
_PASSED_OVER = ("lmfit_r", "pandas", "numpy", "functools", "contextlib")


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> list[str]:
    """The names of the arguments that can be given by position."""
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


@lru_cache(maxsize=256)
def _package_passed_over(module: str) -> str | None:
    """The package of a module whose code may stand between the user's and ours, if it is one."""
    package = module.partition(".")[0]
    return package if package in _PASSED_OVER else None


def _arguments_held(frame: FrameType) -> list[object]:
    """What a running function's parameters hold, with those in `*args` and `**keywords`."""
    code, variables = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount
    held = list(map(variables.get, code.co_varnames[:count]))
    for flag in (inspect.CO_VARARGS, inspect.CO_VARKEYWORDS):
        if code.co_flags & flag:
            more = variables.get(code.co_varnames[count]) or ()
            held += more.values() if isinstance(more, dict) else more
            count += 1
    return held


@lru_cache(maxsize=512)
def _match_arguments(
    call: ast.Call, called: Callable[..., Any], function: Callable[..., Any], is_method: bool
) -> Mapping[str | int, ast.expr]:
    """A call's arguments by position and by name. `called` is `function`, or else its generic."""
    positional = call.args
    if is_method and isinstance(call.func, ast.Attribute):
        positional = [call.func.value, *positional]
    if any(isinstance(argument, ast.Starred) for argument in positional):
        positional = []
    by_keyword = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    free_names = [name for name in _parameters(function) if name not in by_keyword]
    written: dict[str | int, ast.expr] = dict(enumerate(positional))
    if called is not function:
        written.update(zip(_parameters(called), positional))
    written.update(zip(free_names, positional))
    written.update(by_keyword.items())
    return written


class Caller(Mapping[str, Any], Variables, CallingCode):
    """The variables visible where the user called `function`. Made at any depth below that call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        frame = sys._getframe(1)
        depth = 0  # How many of our functions lie between the user's code and here.
        self._entry: CodeType | None = None  # The outermost of them: the one that the user called.
        while frame.f_back is not None:
            package = _package_passed_over(str(frame.f_globals.get("__name__")))
            if package is None:
                break
            if not is_check(frame):
                depth += 1
                if package == "lmfit_r":
                    self._entry = frame.f_code
            frame = frame.f_back
        self._frame = frame
        self._offset = frame.f_lasti
        self._depth = depth
        self._function = unchecked(getattr(function, "__func__", function))
        self._written: Mapping[str | int, ast.expr] | None = None
        self._found: dict[str, object] = {}
        self._texts: list[str] | None = None
        self._wrote_formulas: bool | None = None

    def _received(self) -> list[object]:
        """The arguments of the outermost of our functions: the one that the user called."""
        # Found anew each time: to keep that frame, which holds us, would keep its data alive.
        entry = None
        frame = sys._getframe(1)
        while frame is not self._frame:
            if frame.f_code is self._entry:
                entry = frame
            if frame.f_back is None:  # The user's call has returned.
                return []
            frame = frame.f_back
        return [] if entry is None else _arguments_held(entry)

    def _received_texts(self) -> list[str]:
        """The arguments that may be formulas."""
        if self._texts is None:
            self._texts = [each for each in self._received() if isinstance(each, str)]
        return self._texts

    def _find(self, name: str) -> object:
        """What a name in a formula means, or ABSENT."""
        frame = self._frame
        if self._wrote_formulas is None:
            self._wrote_formulas = is_written_here(frame, self._received_texts())
        if not self._wrote_formulas:
            return find(frame, name, self._received_texts())
        variables = frame.f_locals
        return variables[name] if name in variables else frame.f_globals.get(name, ABSENT)

    def __getitem__(self, name: str) -> Any:
        """A variable for a formula. Raises a FormulaError if it is in doubt which is meant."""
        if name not in self._found:
            self._found[name] = self._find(name)
        value = self._found[name]
        # `from lmfit_r import *` brings in `time`, `table` and other likely names of columns.
        if value is ABSENT or is_ours(value):
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        spaces = [dict(namespace) for namespace in namespaces(self._frame)]
        return iter({name: None for each in spaces for name in each if not is_ours(each[name])})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def call_site(self) -> tuple[str, str]:
        """The module and the function of the call."""
        return self._frame.f_globals.get("__name__", ""), self._frame.f_code.co_qualname

    def owned(self, name: str) -> tuple[object, str]:
        """A variable's value, or ABSENT, and the module or outermost function that has it."""
        module, function = self.call_site
        for namespace in namespaces(self._frame):
            if name in namespace:
                if namespace is self._frame.f_globals:
                    return namespace[name], module
                return namespace[name], f"{module}:{function.partition('.<locals>')[0]}"
        return ABSENT, ""

    def function_named(self, name: str) -> Callable[..., Any] | None:
        return function_named(self._frame, name, self._received_texts())

    def seen(self, name: str) -> object:
        """What Python code at the call would mean by a name, or ABSENT."""
        for namespace in (self._frame.f_locals, self._frame.f_globals, self._frame.f_builtins):
            if name in namespace:
                return namespace[name]
        return ABSENT

    def _resolve(self, expression: ast.expr) -> Any:
        """What a name, or a plain attribute of one, stands for. Nothing is evaluated."""
        if isinstance(expression, ast.Name):
            return self.seen(expression.id)
        if isinstance(expression, ast.Attribute):
            owner = self._resolve(expression.value)
            return getattr(owner, "__dict__", {}).get(expression.attr, ABSENT)
        return ABSENT

    @property
    def written(self) -> Mapping[str | int, ast.expr]:
        """The arguments of the call by position and by name, if it is surely a call to us."""
        if self._written is None:
            found = call_at(IdentityKey(self._frame.f_code), self._offset)
            self._written = self._arguments(found) if found else {}
        return self._written

    def _arguments(self, call: ast.Call) -> Mapping[str | int, ast.expr]:
        """A call's arguments by position and by name; none if it may be some other function's."""
        function = self._function
        called = unchecked(self._resolve(call.func))
        if called is function:
            return _match_arguments(call, function, function, False)
        if is_ours(called) and getattr(called, "__name__", None) == function.__name__:  # A generic.
            if inspect.ismethod(called):
                return {}
            return _match_arguments(call, called, function, False)
        is_method = (
            isinstance(call.func, ast.Attribute)
            and call.func.attr == function.__name__
            and not isinstance(self._resolve(call.func.value), ModuleType)
        )
        return _match_arguments(call, function, function, True) if is_method else {}

    def entries(self, argument: str) -> dict[object, Node]:
        """How the caller wrote the values of a dict, where that is also R."""
        written = self.written.get(argument)
        if not isinstance(written, ast.Dict):
            return {}
        entries: dict[object, Node] = {}
        for key, value in zip(written.keys, written.values):
            node = in_r(value, self._resolve)
            if isinstance(key, ast.Constant) and node and node.kind != "verbatim":
                entries[key.value] = node
        return entries

    def words(self, argument: str | int, value: object, fallback: str) -> Node:
        """How the caller wrote an argument; else the one name it has there; else `fallback`."""
        written = self.written.get(argument)
        if isinstance(written, ast.Name):
            if self.seen(written.id) is value:
                return Node("name", written.id)
        # Further down, the value may be one that we made, which the user's words don't describe.
        elif written and (self._depth == 1 or any(x is value for x in self._received())):
            node = in_r(written, self._resolve)
            if node:
                return node
        code = self._frame.f_code
        mentioned = {*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars}
        names = [x for x in mentioned if x[0].isalpha() and self.seen(x) is value]
        return Node("name", names[0]) if len(names) == 1 else Node("verbatim", fallback)
