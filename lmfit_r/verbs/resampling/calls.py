"""Calls as the boot package records them."""

from typing import Any

from lmfit_r.core.caller import Caller
from lmfit_r.language.tree import Node, call


def _fallback_text(name: str, value: object) -> str:
    """What to show for an argument when the caller's source can't be read."""
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, int | float):
        return str(value)
    return f"<{name}>"


def echo_call(function: str, given: dict[str, Any], caller: Caller) -> Node:
    """A call with the caller's words for each argument that is not None."""
    arguments = []
    for name, value in given.items():
        if value is None:
            continue
        name_in_r = name.replace("_", ".") if name in ("ran_gen", "boot_out") else name
        arguments.append((name_in_r, caller.words(name, value, _fallback_text(name, value))))
    return call(function, arguments)
