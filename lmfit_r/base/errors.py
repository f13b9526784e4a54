"""One exception root, one warning root, and the wording that messages share."""

import difflib
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from types import FrameType, TracebackType

_OUR_FRAMES = ("lmfit_r.", "numpy.", "contextlib", "functools")  # With decorators' wrappers.
_LIBRARIES = ("lmfit_r", "IPython", "numpy", "pandas", "scipy", "formulaic", "dask", "distributed")
_HELD: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)


def _is_users(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package not in _LIBRARIES and package not in sys.stdlib_module_names


def shorten_traceback(error: BaseException) -> None:
    """Keep only the user's own lines in an error's traceback, unless Python runs with `-X dev`.

    The mistake is in the call, so the lines inside libraries would only bury the message.
    """
    if sys.flags.dev_mode:
        return
    kept = []
    entry = error.__traceback__
    while entry is not None:
        if _is_users(entry.tb_frame):
            kept.append(entry)
        entry = entry.tb_next
    shorter = None
    for entry in reversed(kept):
        shorter = TracebackType(shorter, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__traceback__ = shorter


def _user_lines(error: BaseException) -> list[str]:
    """Each line of the user's own code that led to an error, under the name of its cell or file."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    name_of_cell = getattr(getattr(shell, "compile", None), "format_code_name", None)
    lines = []
    frames = traceback.walk_tb(error.__traceback__)
    for (frame, _), place in zip(frames, traceback.extract_tb(error.__traceback__)):
        if not _is_users(frame) and not sys.flags.dev_mode:
            continue
        cell = name_of_cell(place.filename) if name_of_cell else None
        source = " ".join(cell) if cell else f"File {place.filename}"
        function = "" if place.name == "<module>" else f", in {place.name}"
        lines.append(f"{source}, line {place.lineno}{function}\n    {place.line}")
    return lines


class LmfitError(ValueError):
    """The root of every error that lmfit_r raises."""

    def _render_traceback_(self) -> list[str]:
        """What IPython and Jupyter show in place of the traceback: the user's lines, then why."""
        lines = _user_lines(self)
        if self.__cause__ is not None:  # Such as a failure in the user's own function.
            lines += _user_lines(self.__cause__)
        return [*lines, f"{type(self).__name__}: {self}", *getattr(self, "__notes__", ())]


class ArgumentError(LmfitError, TypeError):
    """An argument is unknown, missing or of the wrong type."""


class FormulaError(LmfitError):
    """A formula or an R expression can't be read or evaluated."""

    offset: int | None = None  # Where in the source the carets start, if there are any.


class DataError(LmfitError):
    """The data can't be used as they are."""


class ModelError(LmfitError):
    """A model can't be fitted, or can't answer what was asked of it."""


class LimitError(LmfitError):
    """The input is past one of the documented size limits."""


class MissingExtra(LmfitError, ImportError):
    """A library that only some features need is not installed."""


class LmfitWarning(UserWarning):
    """The root of every warning that lmfit_r gives."""


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """List this thread's warnings instead of giving them. `catch_warnings` affects all threads."""
    held: list[str] = []
    token = _HELD.set(held)
    try:
        yield held
    finally:
        _HELD.reset(token)


def warn(message: str) -> None:
    """Give a warning that points at the user's line, however deep it arose."""
    if (held := _HELD.get()) is not None:
        held.append(message)
        return
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_OUR_FRAMES):
        frame = frame.f_back
        level += 1
    warnings.warn(message, LmfitWarning, stacklevel=level)


def listed(items: Iterable[object], total: int | None = None, most: int = 5) -> str:
    """The first few items, and how many more there are."""
    if total is None:
        items = list(items)
        total = len(items)
    shown = ", ".join(str(item) for item in islice(items, most))
    return f"{shown} and {total - most:,} more" if total > most else shown


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message that suggests the nearest known name; empty if none is near."""
    folded = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(name.casefold()[:200], folded, n=1, cutoff=0.65)
    return f"; did you mean `{folded[nearest[0]]}`?" if nearest else ""


def pointing(message: str, source: str, start: int, end: int) -> FormulaError:
    """An error that shows a line of `source`, with carets under `source[start:end]`."""
    before = source[:start].rpartition("\n")[2]
    if len(before) > 50:
        before = "..." + before[-50:]
    culprit = source[start : min(end, start + 60)].partition("\n")[0]
    rest = source[start + len(culprit) :].partition("\n")[0]
    line = before + culprit + rest[:20] + ("..." if len(rest) > 20 else "")
    line = "".join(letter if letter.isprintable() else " " for letter in line)
    carets = " " * len(before) + "^" * (len(culprit) or 1)
    error = FormulaError(f"{message}\n    {line}\n    {carets}")
    error.offset = start
    return error
