"""Calls as the boot package records them."""

from typing import Any

from lmfit_r.core.caller import Caller
from lmfit_r.language.tree import Node, call


def echoed(function: str, given: dict[str, Any], caller: Caller) -> Node:
    """A call with the caller's words for each argument that is not None."""
    words = []
    for name, value in given.items():
        if value is not None:
            plain = isinstance(value, int | float | str)
            fallback = (
                f'"{value}"' if isinstance(value, str) else str(value) if plain else f"<{name}>"
            )
            spelt = name.replace("_", ".") if name in ("ran_gen", "boot_out") else name
            words.append((spelt, caller.words(name, value, fallback)))
    return call(function, words)
