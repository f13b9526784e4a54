"""The variable that a name in a formula means, by R's rule: the one where the formula was written.

A string, unlike R's formula, carries no environment, and Python keeps an enclosing function's
variable only if the inner code mentions it. If the right one is gone or in doubt, we refuse.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from lmfit_r.base.errors import FormulaError
from lmfit_r.base.identity import IdentityKey
from lmfit_r.core.source import compile_pieces, lines_of, nested_code

ABSENT = object()
_CONTAINERS = (list, tuple, dict)
_LONGEST_SEARCHED = 1000  # Longer lists hold data, not formulas.
_BLANK = re.compile(r"\{[^{}]*\}|%[sdgf]")  # What `format` or `%` fills in.


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def _is_nested(code: CodeType) -> bool:
    """Whether code is a function within another, a lambda or a comprehension."""
    return "<" in code.co_qualname and _is_function(code)


def _is_run_of(outer: FrameType, inner: FrameType) -> bool:
    """Whether `outer` can be the run of the enclosing code that made `inner`'s function."""
    if not any(constant is inner.f_code for constant in outer.f_code.co_consts):
        return False
    theirs, ours = outer.f_locals, inner.f_locals
    return all(theirs.get(x, ours.get(x)) is ours.get(x) for x in inner.f_code.co_freevars)


def _enclosing_frames(frame: FrameType) -> Iterator[FrameType]:
    """A frame, and those of the code around it for as long as each is surely known."""
    yield frame
    while _is_nested(frame.f_code):
        runs = [outer for outer in _stack(frame.f_back) if _is_run_of(outer, frame)]
        at_once = frame.f_code.co_name in ("<listcomp>", "<dictcomp>", "<setcomp>")
        if not runs or (len(runs) > 1 and not at_once):
            return
        frame = runs[0]
        yield frame


def namespaces(frame: FrameType) -> Iterator[Mapping[str, object]]:
    """Locals, those of the enclosing functions that are running, then globals."""
    for each in _enclosing_frames(frame):
        yield each.f_locals
    yield frame.f_globals


@lru_cache(maxsize=128)
def _enclosing_in_source(same: IdentityKey[CodeType]) -> tuple[CodeType, ...] | None:
    code = same.thing
    key = code.co_qualname, code.co_firstlineno
    paths = compile_pieces("".join(lines_of(code)))
    found = [path[1:] for path in paths if (path[0].co_qualname, path[0].co_firstlineno) == key]
    return sum(found, ()) if found else None


def _enclosing_code(frame: FrameType) -> tuple[CodeType, ...] | None:
    """The code that encloses a frame's code, from the inside out. None if it can't be found."""
    code = frame.f_code
    if "<locals>" not in code.co_qualname and code.co_qualname.count("<") < 2:
        return ()
    first, *rest = code.co_qualname.partition(".<locals>")[0].split(".")
    outermost = frame.f_globals.get(first)
    for name in rest:
        outermost = inspect.getattr_static(outermost, name, None)
    root = getattr(inspect.unwrap(outermost), "__code__", None) if callable(outermost) else None
    roots = [outer.f_code for outer in _stack(frame.f_back)]
    if root:
        roots.insert(0, root)
    for root in roots:
        if root.co_filename == code.co_filename and root.co_name in (first, *rest, "<module>"):
            for path in nested_code(root):
                if path[0] is code:
                    return path[1:]
    return _enclosing_in_source(IdentityKey(code))


def _refusal(name: str, reason: str) -> FormulaError:
    return FormulaError(
        f'`{name}` {reason}; pass the one that you mean with `env={{"{name}": {name}}}`'
    )


def _check_hidden(name: str, finished: Iterable[CodeType]) -> None:
    """Refuse a name that belongs to a function whose variables we can no longer read."""
    for code in finished:
        if _is_function(code) and name in (*code.co_varnames, *code.co_cellvars):
            raise _refusal(name, f"is a variable of `{code.co_name}`, which is out of reach here")


def _local_value(frame: FrameType, name: str) -> object:
    """A variable of the function or of those around it."""
    for each in _enclosing_frames(frame):
        if each.f_locals is not each.f_globals and name in each.f_locals:
            return each.f_locals[name]
    if not _is_nested(each.f_code):
        return ABSENT
    around = _enclosing_code(each)
    if around is None and name in frame.f_globals:
        raise _refusal(name, "may be a global or a variable of the enclosing function")
    _check_hidden(name, around or ())
    return ABSENT


def _holds(things: Iterable[object], text: str, depth: int = 2) -> bool:
    """Whether this very string is among the things, or in a short list or dict among them."""
    for thing in things:
        if thing is text:
            return True
        if depth and isinstance(thing, _CONTAINERS) and len(thing) <= _LONGEST_SEARCHED:
            items = tuple(thing.values()) if isinstance(thing, dict) else thing
            if _holds(items, text, depth - 1):
                return True
    return False


def _was_given(frame: FrameType, text: str) -> bool:
    """Whether a function's arguments, or their attributes, hold this text."""
    given = inspect.getargvalues(frame)
    values = [given.locals.get(x) for x in (*given.args, given.varargs, given.keywords) if x]
    return _holds([*values, *(getattr(value, "__dict__", None) for value in values)], text)


def _is_installed(module: object, file: str) -> bool:
    """Whether the module of this name and file is an installed package's, and not the user's."""
    package = str(module).partition(".")[0]
    return "-packages" in file or package == "lmfit_r" or package in sys.stdlib_module_names


def _is_library(frame: FrameType) -> bool:
    """Whether a frame runs an installed package's code, and not the user's."""
    return _is_installed(frame.f_globals.get("__name__"), frame.f_code.co_filename)


def _users_functions(namespace: Mapping[str, object], depth: int = 2) -> Iterator[FunctionType]:
    """The user's functions in a namespace, and those of their classes and modules in it."""
    for thing in tuple(namespace.values()):
        if type(thing) is staticmethod or type(thing) is classmethod:
            thing = thing.__func__
        if type(thing) is FunctionType:
            if thing.__module__ == "lmfit_r":
                continue  # `import *` brings hundreds of these, so they are passed over quickly.
            is_local = thing.__globals__ is namespace
            if is_local or not _is_installed(thing.__module__, thing.__code__.co_filename):
                yield thing
        elif depth and type(thing) in (type, ModuleType):
            name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
            file = getattr(sys.modules.get(name), "__file__", None) or ""
            if not _is_installed(name, file):
                yield from _users_functions(vars(thing), depth - 1)


def _frames_passing(frame: FrameType, text: str) -> list[FrameType]:
    """The user's frames through which a text came down to `frame`, nearest first."""
    found: list[FrameType] = []
    if not _is_function(frame.f_code) or _holds(frame.f_code.co_consts, text):
        return found
    given = _was_given(frame, text)
    for outer in _stack(frame.f_back):
        if _is_library(outer):
            continue
        wrote = _holds(outer.f_code.co_consts, text)
        if given or wrote or _holds(tuple(outer.f_locals.values()), text):
            found.append(outer)
        if wrote or not _is_function(outer.f_code):
            break
        given = _was_given(outer, text)
    return found


def _has_written(constants: Iterable[object], name: str, text: str) -> bool:
    """Whether code with these constants has the text, or the part of it that mentions `name`."""
    for constant in constants:
        if isinstance(constant, tuple) and _has_written(constant, name, text):
            return True
        if isinstance(constant, str) and _mentions(constant, name):
            pieces = _BLANK.split(constant)
            if all(piece in text for piece in pieces) and _mentions(" ".join(pieces), name):
                return True
    return False


@lru_cache(maxsize=256)
def _mentions(text: str, name: str) -> bool:
    """Whether a text has this as a whole name of R's."""
    return re.search(rf"(?<![\w.$]){re.escape(name)}(?![\w.])", text) is not None


def _check_author(frame: FrameType, name: str, text: str) -> None:
    """Refuse a global if the text comes from a function, not on the stack, with its own `name`."""
    if any(_holds(each.f_code.co_consts, text) for each in _stack(frame)):
        return
    if _has_written(frame.f_code.co_consts, name, text):
        return
    for function in _users_functions(frame.f_globals):
        for path in nested_code(function.__code__):
            if _has_written(path[0].co_consts, name, text):
                _check_hidden(name, path)


def function_named(frame: FrameType, name: str, texts: Sequence[str]) -> Callable[..., Any] | None:
    """The function that has this name where a formula was written, or where it was passed on.

    As in R, values that are not functions are passed over.
    """
    passing = [each for text in texts if name in text for each in _frames_passing(frame, text)]
    for each in (*reversed(passing), frame):
        for namespace in namespaces(each):
            thing = namespace.get(name)
            if callable(thing):
                return thing
    return None


def _same_value(one: object, other: object) -> bool:
    plain = isinstance(one, int | float | str) and isinstance(other, int | float | str)
    return one is other or (plain and one == other)


def is_written_here(frame: FrameType, texts: Sequence[str]) -> bool:
    """Whether these formulas were all written in a frame's own code, which is inside no other."""
    code = frame.f_code
    return not _is_nested(code) and all(_holds(code.co_consts, text) for text in texts)


def find(frame: FrameType, name: str, texts: Sequence[str]) -> object:
    """What `name` means in a call from `frame` that was given these formulas, or ABSENT."""
    # The name may have a meaning in each function through which the formula was handed down.
    texts = [text for text in texts if _mentions(text, name)]
    frames = [frame, *(each for text in texts for each in _frames_passing(frame, text))]
    values = [_local_value(each, name) for each in frames]
    if all(value is ABSENT for value in values):
        for text in texts:
            _check_author(frames[-1], name, text)
    if values[-1] is ABSENT:
        values[-1] = frames[-1].f_globals.get(name, ABSENT)
    meanings = [
        (each.f_code, value)
        for each, value in zip(frames, values)
        if value is not ABSENT and not inspect.isroutine(value)
    ]
    if not meanings:
        return frame.f_globals.get(name, ABSENT)
    return _only_meaning(name, meanings)


def _only_meaning(name: str, meanings: Sequence[tuple[CodeType, object]]) -> object:
    """The value that a name has in all these pieces of code. If they differ, it is refused."""
    (nearest, value), *others = meanings
    for code, other in others:
        if not _same_value(other, value):
            there = f"in `{code.co_name}`" if _is_function(code) else "at the top level"
            conflict = f"is one thing in `{nearest.co_name}` and another {there}"
            raise _refusal(name, f"{conflict}, where the formula is from")
    return value
