"""The source text behind running code, where it can be had and still says what is running."""

import ast
import linecache
import os
import time
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType

from lmfit_r.base.identity import IdentityKey

# A file that is older than this is the one that was compiled. File clocks tick coarsely.
_IMPORTED = time.time() - 0.02


def nested_code(code: CodeType) -> Iterator[tuple[CodeType, ...]]:
    """Each piece of code within `code`, followed by those that enclose it."""
    yield (code,)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from ((*path, code) for path in nested_code(constant))


@lru_cache(maxsize=8)
def compile_pieces(source: str) -> list[tuple[CodeType, ...]]:
    """Each piece of code in a file or cell, as `nested_code` gives them. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(nested_code(compile(source, "<source>", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return []


def lines_of(code: CodeType) -> list[str]:
    """The lines of the file or cell that `code` came from; none if it has since been edited."""
    name = code.co_filename
    linecache.checkcache(name)
    # From 3.13 the REPL files its input under the code, and has no public way to ask for it.
    typed = getattr(linecache, "_getlines_from_code", None) if name.startswith("<") else None
    lines: list[str] = typed(code) if typed else []
    if not lines:
        lines = linecache.getlines(name)
    entry: tuple[object, ...] = linecache.cache.get(name, ())
    from_disk = len(entry) > 1 and entry[1] is not None  # Cells have no time of change.
    if from_disk and os.path.exists(name) and os.path.getmtime(name) > _IMPORTED:
        return lines if any(path[0] == code for path in compile_pieces("".join(lines))) else []
    return lines


@lru_cache(maxsize=512)
def call_at(code: IdentityKey[CodeType], offset: int) -> ast.Call | None:
    """The call that an instruction makes, if the source can be had."""
    first, last, start, end = next(islice(code.thing.co_positions(), offset // 2, None))
    if first is None or last is None or start is None:
        return None
    lines = [line.encode() for line in lines_of(code.thing)[first - 1 : last]]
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
