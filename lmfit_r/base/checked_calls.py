"""The checks that every public function's arguments get, by their annotations.

A flag is checked before the call, since Python would take `paired="FALSE"` as true. Other
arguments are examined only after a call has failed with one of Python's own errors, to name the
one that was of the wrong type. So a good call costs next to nothing, and none is refused.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Real
from types import FrameType, FunctionType, NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

import numpy as np
import pandas as pd

from lmfit_r.base.errors import ArgumentError, LmfitError, suggestion

Function = TypeVar("Function", bound=Callable[..., Any])

# What Python, numpy and pandas raise when they are handed a value that they can't use.
_PYTHON_ERRORS = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError)
_QUOTED_FLAGS = {"true", "false", "t", "f"}


class _Axes:
    """Stands for matplotlib's Axes in annotations, since matplotlib is imported only to draw."""


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """A function's signature, with the annotations that are written as strings made types."""
    try:
        return inspect.signature(function, eval_str=True, locals={"Axes": _Axes})
    except NameError:  # It names another type that only a type checker imports.
        return inspect.signature(function)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union such as `int | None`; of any other annotation, just itself."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return get_args(annotation) if is_union else (annotation,)


def _described(value: object) -> str:
    """A value for a message: itself if it is small, and otherwise its type."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | Real | list | tuple):
        text = repr(value)
        if len(text) <= 40 and "\n" not in text:
            return text
    kind = "function" if inspect.isroutine(value) else type(value).__name__
    return f"an {kind}" if kind[0] in "aeioAEIO" else f"a {kind}"


def _is_flag(value: object) -> bool:
    """Whether a value is True or False. As in R, 1 and 0 will do, and so will a vector of one."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return isinstance(value, Real) and value in (0, 1)


def _as_flag(parameter: inspect.Parameter, value: Any) -> Any:
    """A flag as a bool. Refuses what Python would take as true or false against the user's wish."""
    if isinstance(value, bool):
        return value
    kinds = _alternatives(parameter.annotation)
    if value is None and NoneType in kinds:
        return None
    if set(kinds) <= {bool, NoneType}:
        if _is_flag(value):
            return bool(value)
        wrong = True
    elif Sequence[bool] in kinds:
        flags = value if isinstance(value, list | tuple) else [value]
        wrong = any(isinstance(flag, str) for flag in flags)
    else:  # It takes other things too, which the function checks itself.
        wrong = str not in kinds and isinstance(value, str) and value.lower() in _QUOTED_FLAGS
    if wrong:
        hint = "; leave out the quotes" if isinstance(value, str) else ""
        raise ArgumentError(
            f"`{parameter.name}` must be True or False, not {_described(value)}{hint}"
        )
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and value == value  # NaN is no number.


def _is_sequence(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | Mapping | set)


# The kinds of argument that we can recognise, with a message's words for them and a test.
_KINDS: dict[Any, tuple[str, Callable[[Any], bool]]] = {
    NoneType: ("None", lambda value: value is None),
    bool: ("True or False", _is_flag),
    int: ("a whole number", lambda value: _is_number(value) and float(value).is_integer()),
    float: ("a number", _is_number),
    str: ("a string", lambda value: isinstance(value, str)),
    Callable: ("a function", callable),
    Mapping: ("a dict", lambda value: isinstance(value, Mapping)),
    Sequence[str]: (
        "a list of strings",
        lambda value: _is_sequence(value) and all(isinstance(item, str) for item in value),
    ),
    Sequence[float]: (
        "a list of numbers",
        lambda value: _is_sequence(value) and all(map(_is_number, value)),
    ),
    Sequence: ("a list", _is_sequence),
    _Axes: ("a matplotlib Axes", lambda value: hasattr(value, "get_xlim")),
}
_SEQUENCE_TYPES = (np.ndarray, pd.Series, pd.Index)


def _expectation(annotation: Any) -> tuple[str, Callable[[Any], bool]] | None:
    """The words for one type and its test, or None if we can't tell what it allows."""
    kind = get_origin(annotation) or annotation
    for known, expectation in _KINDS.items():
        if known == annotation:
            return expectation
    return _KINDS.get(kind)


def _wrong_type(parameter: inspect.Parameter, value: object) -> str | None:
    """What to say about a value that the parameter's annotation surely does not allow."""
    kinds = _alternatives(parameter.annotation)
    # Where arrays are allowed they stand beside `Sequence`, whose test covers them.
    kinds = tuple(kind for kind in kinds if (get_origin(kind) or kind) not in _SEQUENCE_TYPES)
    allowed = []
    for kind in kinds:
        expectation = _expectation(kind)
        if expectation is None:
            return None
        words, accepts = expectation
        if accepts(value):
            return None
        if kind is not NoneType:
            allowed.append(words)
    if not allowed:
        return None
    return f"`{parameter.name}` must be {' or '.join(allowed)}, not {_described(value)}"


def _unmatched(name: str, signature: inspect.Signature, keywords: Collection[str]) -> str | None:
    """What to say about a keyword that the function lacks, if there is one."""
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        return None
    for keyword in keywords:
        if keyword not in signature.parameters:
            return (
                f"`{name}` has no argument `{keyword}`{suggestion(keyword, signature.parameters)}"
            )
    return None


def _mistake(
    function: Callable[..., Any], args: Sequence[object], keywords: Mapping[str, object]
) -> str | None:
    """What was wrong with the arguments of a call that failed, or None if they seem right."""
    name, signature = function.__name__, _signature(function)
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as error:
        return _unmatched(name, signature, keywords) or f"in the call of `{name}`: {error}"
    for argument, value in given.items():
        parameter = signature.parameters[argument]
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if not is_variadic and (message := _wrong_type(parameter, value)):
            return message
    return None


def _flags_of(function: Callable[..., Any]) -> dict[str | int, inspect.Parameter]:
    """The parameters that can be True or False, by name and also by position."""
    flags: dict[str | int, inspect.Parameter] = {}
    for position, parameter in enumerate(_signature(function).parameters.values()):
        if bool in _alternatives(parameter.annotation) or isinstance(parameter.default, bool):
            flags[parameter.name] = parameter
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                flags[position] = parameter
    return flags


def checked(function: Function) -> Function:
    """The same function, with its flags checked and its wrong arguments named."""
    flags = _flags_of(function)
    first_flag = min((key for key in flags if isinstance(key, int)), default=sys.maxsize)

    @functools.wraps(function)
    def _checked_call(*args: Any, **keywords: Any) -> Any:
        if len(args) > first_flag:
            args = tuple(
                _as_flag(flags[position], value) if position in flags else value
                for position, value in enumerate(args)
            )
        for name in keywords:
            if name in flags:
                keywords[name] = _as_flag(flags[name], keywords[name])
        try:
            return function(*args, **keywords)
        except LmfitError:
            raise
        except _PYTHON_ERRORS as error:
            message = _mistake(function, args, keywords)
            if message is None:
                raise
            raise ArgumentError(message) from error

    return cast(Function, _checked_call)


def is_check(frame: FrameType) -> bool:
    """Whether a frame is that of the check, which stands between the user and a function."""
    return frame.f_code.co_name == "_checked_call"


def unchecked(thing: Any) -> Any:
    """The function that a checked one stands for. Anything else is returned as it is."""
    if isinstance(thing, FunctionType) and thing.__code__.co_name == "_checked_call":
        return vars(thing)["__wrapped__"]
    return thing


def check_public_functions(namespace: dict[str, Any]) -> None:
    """Replace each function in the package's namespace by its checked form."""
    replacements = {}
    for name, function in namespace.items():
        if inspect.isfunction(function) and not name.startswith("_"):
            if function not in replacements:  # Two names of one function stay one function.
                replacements[function] = checked(function)
                # A pickle finds a function by its module, and the checked one is only here.
                replacements[function].__module__ = namespace["__name__"]
            namespace[name] = replacements[function]


def check_public_methods(base: type, verbs: Collection[str]) -> None:
    """Check the methods of a class and its subclasses that are verbs or exports (`to_latex`)."""
    for name, method in list(vars(base).items()):
        is_public = name.removeprefix("get_") in verbs or name.startswith("to_")
        if is_public and inspect.isfunction(method) and unchecked(method) is method:
            setattr(base, name, checked(method))
    for subclass in base.__subclasses__():
        check_public_methods(subclass, verbs)
