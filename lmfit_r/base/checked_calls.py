"""The checks that every public function's arguments get, by their annotations.

A flag is checked before the call, since Python would take `paired="FALSE"` as true, and a count
such as `1e4` is made an int. Other arguments are examined only after a call has failed with one of
Python's own errors, to name the one at fault. So a good call costs next to nothing.
"""

import functools
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Real
from types import FrameType, FunctionType, NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

import numpy as np

from lmfit_r.base.errors import ArgumentError, LmfitError, shorten_traceback, suggestion

Function = TypeVar("Function", bound=Callable[..., Any])

# What Python, numpy and pandas raise when they are handed a value that they can't use.
_PYTHON_ERRORS = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError)
_LIBRARIES = ("numpy", "pandas", "scipy", "statistics")
_NOT_READ = -1
_QUOTED_FLAGS = {"true", "false", "t", "f"}


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """A function's signature, with the annotations that are written as strings made types."""
    try:  # matplotlib is imported only to draw, so its Axes must be spared here.
        return inspect.signature(function, eval_str=True, locals={"Axes": Any})
    except NameError:  # It names another type that only a type checker imports.
        return inspect.signature(function)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union such as `int | None`; of any other annotation, just itself."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return get_args(annotation) if is_union else (annotation,)


def _describe_value(value: object) -> str:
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


def as_flag(argument: str, value: Any) -> bool:
    """An argument that must be True or False. Python alone would take "FALSE" as true."""
    if not _is_flag(value):
        hint = "; leave out the quotes" if isinstance(value, str) else ""
        raise ArgumentError(
            f"`{argument}` must be True or False, not {_describe_value(value)}{hint}"
        )
    return bool(value)


def _checked_flag(parameter: inspect.Parameter, value: Any) -> Any:
    """The value of a parameter that takes True or False, and perhaps other things."""
    if isinstance(value, bool):
        return value
    kinds = set(_alternatives(parameter.annotation))
    if value is None and NoneType in kinds:
        return None
    if Sequence[bool] in kinds and _is_sequence(value) and np.ndim(value) == 1:
        return [as_flag(parameter.name, flag) for flag in value]
    is_quoted_flag = isinstance(value, str) and value.lower() in _QUOTED_FLAGS
    if kinds <= {bool, Sequence[bool], NoneType} or (is_quoted_flag and str not in kinds):
        return as_flag(parameter.name, value)
    return value  # The function checks its other kinds of value itself.


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and value == value  # NaN is no number.


def _is_sequence(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | Mapping | set)


def _is_whole(value: Any) -> bool:
    return _is_number(value) and float(value).is_integer()


# The kinds of argument that we can recognise, with a message's words for them and a test.
_KINDS: dict[Any, tuple[str, Callable[[Any], bool]]] = {
    NoneType: ("None", lambda value: value is None),
    bool: ("True or False", _is_flag),
    int: ("a whole number", _is_whole),
    float: ("a number", _is_number),
    str: ("a string", lambda value: isinstance(value, str)),
    os.PathLike: ("a path", lambda value: isinstance(value, os.PathLike)),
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
    Sequence[int]: (
        "a list of whole numbers",
        lambda value: _is_sequence(value) and all(map(_is_whole, value)),
    ),
    Sequence: ("a list", _is_sequence),
}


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
    kinds = tuple(kind for kind in kinds if not hasattr(get_origin(kind) or kind, "__array__"))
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
    return f"`{parameter.name}` must be {' or '.join(allowed)}, not {_describe_value(value)}"


def _unknown_keyword_message(
    name: str, signature: inspect.Signature, keywords: Collection[str]
) -> str | None:
    """What to say about a keyword that the function lacks, if there is one."""
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        return None
    for keyword in keywords:
        if keyword not in signature.parameters:
            return (
                f"`{name}` has no argument `{keyword}`{suggestion(keyword, signature.parameters)}"
            )
    return None


def _failed_inside(function: object, error: Exception) -> bool:
    """Whether an error came of handing our arguments to a function that was not made for them.

    An error in the body of the user's own function is left alone, for its traceback says more.
    """
    if not inspect.isroutine(function) and not hasattr(function, "__wrapped__"):
        return False
    function = inspect.unwrap(cast(Callable[..., Any], function))
    if isinstance(error, TypeError) and str(error).startswith(f"{function.__qualname__}() "):
        return True  # It takes another number of arguments.
    library = str(function.__module__).partition(".")[0]
    running = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return library in _LIBRARIES and getattr(function, "__code__", None) in running


def _diagnose_arguments(
    function: Callable[..., Any],
    args: Sequence[object],
    keywords: Mapping[str, object],
    error: Exception,
) -> str | None:
    """What was wrong with the arguments of a call that failed, or None if they seem right."""
    name, signature = function.__name__, _signature(function)
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as mismatch:
        return (
            _unknown_keyword_message(name, signature, keywords)
            or f"in the call of `{name}`: {mismatch}"
        )
    for argument, value in given.items():
        parameter = signature.parameters[argument]
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if message := _wrong_type(parameter, value):
            return message
        if isinstance(value, set | frozenset):
            return f"`{argument}` is a set, which has no order; give a list"
        if _failed_inside(value, error):
            return (
                f"`{argument}` can't take what `{name}` passes to it ({error}); "
                f"`help({name})` says what it is given"
            )
    return None


def _as_whole(value: Any) -> Any:
    """A whole number as an int. R has no need of the type, and its users write `1e4`."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _converters(function: Callable[..., Any]) -> dict[str | int, Callable[[Any], Any]]:
    """What is done before a call to each flag and whole number, by name and also by position."""
    converters: dict[str | int, Callable[[Any], Any]] = {}
    for position, parameter in enumerate(_signature(function).parameters.values()):
        kinds = set(_alternatives(parameter.annotation))
        if bool in kinds or isinstance(parameter.default, bool):
            converters[parameter.name] = functools.partial(_checked_flag, parameter)
        elif kinds - {NoneType} == {int}:
            converters[parameter.name] = _as_whole
        else:
            continue
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
            converters[position] = converters[parameter.name]
    return converters


def _first_position(converters: Mapping[str | int, object]) -> int:
    """The position of the first argument that has a converter. Most calls end before it."""
    return min((key for key in converters if isinstance(key, int)), default=sys.maxsize)


def _convert_by_position(
    converters: Mapping[str | int, Callable[[Any], Any]], args: tuple[Any, ...]
) -> tuple[Any, ...]:
    converted = [
        converters[position](value) if position in converters else value
        for position, value in enumerate(args)
    ]
    return tuple(converted)


def checked(function: Function) -> Function:
    """The same function, with its flags checked and its wrong arguments named."""
    # Reading every signature would add a tenth to the time of import, so each waits for a call.
    converters: dict[str | int, Callable[[Any], Any]] = {}
    first_converted = _NOT_READ

    @functools.wraps(function)
    def _checked_call(*args: Any, **keywords: Any) -> Any:
        nonlocal first_converted
        if len(args) > first_converted:  # It is so on the first call, whatever the arguments.
            if first_converted == _NOT_READ:
                converters.update(_converters(function))
                first_converted = _first_position(converters)
            args = _convert_by_position(converters, args)
        try:
            if not keywords:
                return function(*args)
            for name in keywords:
                if name in converters:
                    keywords[name] = converters[name](keywords[name])
            return function(*args, **keywords)
        except LmfitError as error:
            shorten_traceback(error)
            raise
        except _PYTHON_ERRORS as error:
            message = _diagnose_arguments(function, args, keywords, error)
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


def check_public_methods(base: type[Any], verbs: Collection[str]) -> None:
    """Check the methods of a class and its subclasses that are verbs or exports (`to_latex`)."""
    for name, method in list(vars(base).items()):
        is_public = name.removeprefix("get_") in verbs or name.startswith("to_")
        if is_public and inspect.isfunction(method) and unchecked(method) is method:
            setattr(base, name, checked(method))
    for subclass in base.__subclasses__():
        check_public_methods(subclass, verbs)
