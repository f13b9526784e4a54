"""The public names, and the parts of their docstrings."""

import inspect
import re
import textwrap
import typing
from typing import Any

import lmfit_r


def public_names() -> list[str]:
    """Every name that can be imported from the package, whether or not `import *` brings it."""
    return [
        name
        for name, thing in vars(lmfit_r).items()
        if callable(thing) and not name.startswith("_") and name != "load_ipython_extension"
    ]


def public_objects() -> dict[Any, list[str]]:
    """Each public object with all its names, of which the one it was defined under comes first."""
    names_of: dict[Any, list[str]] = {}
    for name in sorted(public_names(), key=lambda name: (name.lower(), name)):
        thing = getattr(lmfit_r, name)
        names = names_of.setdefault(thing, [])
        names.insert(0 if name == thing.__name__ else len(names), name)
    return names_of


def is_function(thing: Any) -> bool:
    """Whether users call it as a function, as they do the few classes that `import *` brings."""
    if not inspect.isclass(thing):
        return True
    return thing.__name__ in lmfit_r.__all__ and not issubclass(thing, Exception)


def overloads(function: Any) -> list[Any]:
    """The overloads of a generic that passes its arguments on to a method; otherwise none."""
    if "keywords" not in inspect.signature(function).parameters:
        return []
    return list(typing.get_overloads(inspect.unwrap(function)))


def parameters(function: Any) -> list[inspect.Parameter]:
    """The parameters of a function; of a generic, those of all its overloads."""
    found: dict[str, inspect.Parameter] = {}
    for variant in overloads(function) or [function]:
        for name, parameter in inspect.signature(variant).parameters.items():
            found.setdefault(name, parameter)
    return list(found.values())


def sections(thing: Any) -> dict[str, str]:
    """The opening text of a docstring under "", and each section under its name."""
    parts = re.split(r"(?m)^(Args|Returns|Example):\n", f"{inspect.getdoc(thing)}\n")
    texts = [textwrap.dedent(text).strip() for text in parts[::2]]
    return dict(zip(["", *parts[1::2]], texts))


def arguments(thing: Any) -> dict[str, str]:
    """The text on each argument. Several may share one entry: `x, y: ...`."""
    entries = re.findall(r"(?m)^([*\w, ]+): (.*(?:\n +.*)*)", sections(thing).get("Args", ""))
    return {names: " ".join(text.split()) for names, text in entries}
