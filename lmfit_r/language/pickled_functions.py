"""The user's functions in a pickle. One that is lost must never give way to ours of that name."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from lmfit_r.base.errors import FormulaError


@dataclass(frozen=True)
class _LostFunction:
    """What stands in for a function that a pickle couldn't hold. It refuses to be called."""

    name: str

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise FormulaError(
            f"your function `{self.name}` did not survive pickling; give it again with "
            f'`update(fit, env={{"{self.name}": ...}})`, or define it in an importable module'
        )


def pack_function(function: Callable[..., Any]) -> tuple[bytes | None, str | None]:
    """A function's pickle, if it can have one, and its module."""
    try:
        return pickle.dumps(function), getattr(function, "__module__", None)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None, None


def unpack_function(name: str, stored: bytes | None, module: str | None) -> Callable[..., Any]:
    """The function again, or else one that says that it is lost."""
    try:
        function = None if stored is None else pickle.loads(stored)
    except (AttributeError, ImportError):
        return _LostFunction(name)
    # A pickle holds only a name, and a script's `scale` may now be ours, by `import *`.
    if callable(function) and getattr(function, "__module__", None) == module:
        return function
    return _LostFunction(name)
