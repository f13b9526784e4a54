"""The refusal of a formula whose function shares its name with one of the user's own.

R would call the user's function. A formula here never runs Python unless `env` hands it over, and
to call ours instead would quietly fit another model.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from lmfit_r.language.functions.maths import OF_EACH
from lmfit_r.language.parse import error_at
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node

# Whoever imports `log` or `mean` from one of these has not defined a meaning of their own for it.
_LIBRARIES_OF_TWINS = ("numpy", "math", "builtins", "statistics", "scipy.special", "pandas")


def _is_function(thing: Callable[..., Any]) -> bool:
    """Whether a callable is a function, and not a class or an object such as a colour map."""
    wrappers = (np.ufunc, np.vectorize, functools.partial)
    is_decorated = hasattr(thing, "__wrapped__") and not inspect.isclass(thing)
    return inspect.isroutine(thing) or isinstance(thing, wrappers) or is_decorated


def _is_twin(function: Callable[..., Any], name: str) -> bool:
    """Whether this is ours, or a library's function of that very name. `log = np.log10` is not."""
    is_ours = f"{getattr(function, '__module__', '')}.".startswith("lmfit_r.")
    if function is OF_EACH.get(name) or (is_ours and inspect.isfunction(function)):
        return True
    libraries = (sys.modules.get(library) for library in _LIBRARIES_OF_TWINS)
    return any(vars(library).get(name) is function for library in libraries if library)


def refuse_rival(node: Node, scope: Scope) -> None:
    """Refuse the call of one of R's functions if the user has another function of its name."""
    name = node.value
    function = scope.function_of_caller(name)
    if function is None or _is_twin(function, name) or not _is_function(function):
        return
    package = "splines" if name in ("bs", "ns") else "base"
    raise error_at(
        node,
        f"`{name}` is both one of R's functions and one of yours. For yours, rename it, or give "
        f'a model `env={{"{name}": {name}}}`; for R\'s, write `{package}::{name}(...)`',
    )
