"""R's global options.

`options(digits=3)` holds for every thread, but `with options(digits=3):` only for its own. The call
can't know which of the two it is, so its changes are kept pending. Entering a block takes them for
that block, and otherwise they are shared as soon as anyone reads the options.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeAlias

from lmfit_r.base.checked_calls import checked
from lmfit_r.base.errors import LmfitError

_RANGES = {"digits": (1, 22), "width": (10, 10_000), "scipen": (-9, 9999), "max_print": (1, 2**31)}
# A `with` statement enters its block within microseconds of the call, so this is ample.
_SECONDS_TO_ENTER = 0.25


@dataclass(frozen=True)
class Settings:
    """The value of every option, R's defaults unless stated."""

    digits: int = 7
    width: int = 80
    scipen: int = 0
    show_signif_stars: bool = True
    max_print: int = 99_999
    contrasts: Sequence[str] = ("contr.treatment", "contr.poly")
    display: str = "text"

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not low <= int(value) <= high:
                raise LmfitError(f"`{name}` must be a whole number from {low} to {high:,}")
        if len(self.contrasts) != 2:
            raise LmfitError('`contrasts` takes two names, such as ("contr.sum", "contr.poly")')
        if self.display not in ("text", "tables"):
            raise LmfitError(f'`display` must be "text" or "tables", not {self.display!r}')


# Names and values of options, as pairs so that they can be the key of a cache.
_Changes: TypeAlias = tuple[tuple[str, Any], ...]

_shared = Settings()
# What the `with` blocks of this thread or task lay over the shared settings. None outside them.
_block_changes: ContextVar[_Changes | None] = ContextVar("options", default=None)
# The calls that are neither shared nor entered yet, oldest first.
_pending: list["options"] = []
# Guards `_shared` and `_pending`, and wakes the threads that wait for a pending call.
_condition = threading.Condition()


@lru_cache(maxsize=32)
def _with_changes(base: Settings, changes: _Changes) -> Settings:
    return replace(base, **dict(changes))


def settings() -> Settings:
    """The options in force."""
    if _pending:
        _share_pending_calls()
    changes = _block_changes.get()
    return _with_changes(_shared, changes) if changes else _shared


@contextmanager
def using_settings(wanted: Settings) -> Iterator[None]:
    """Put these options in force for a block, as a worker does with those of its client."""
    token = _block_changes.set(tuple(asdict(wanted).items()))
    try:
        yield
    finally:
        _block_changes.reset(token)


def _share(changes: dict[str, Any]) -> dict[str, Any]:
    """Change the options of every thread, and return the values that they had."""
    global _shared
    previous = {name: getattr(_shared, name) for name in changes}
    _shared = replace(_shared, **changes)
    return previous


def _share_pending_calls() -> None:
    """Share the changes of each pending call that turns out not to open a block."""
    with _condition:
        for call in list(_pending):
            # This thread has moved on from its own calls, but another may be about to enter one.
            if call._thread != threading.get_ident():
                _condition.wait_for(lambda call=call: call not in _pending, _SECONDS_TO_ENTER)  # type: ignore[misc]
            if call in _pending:
                call._replaced = _share(call._changes)
                _pending.remove(call)
                _condition.notify_all()


class options:
    """Change how results print, or how factors are coded by default.

    A plain call lasts until you change it, in every thread. To change an option for a few lines
    only, write `with options(digits=3):`. Such a block affects only its own thread or async task,
    and its end also undoes any plain calls that were made within it.

    Args:
        digits: The significant digits of printed numbers. The default is 7.
        width: The width of printed text. The default is 80.
        scipen: The penalty on scientific notation. The default is 0.
        show_signif_stars: Whether p-values get stars.
        max_print: The most numbers that one result prints.
        contrasts: The names of the default coding of unordered and of ordered factors.
        display: How a notebook or Quarto shows a result: as R's "text", or as "tables".

    Returns:
        A context manager, whose attributes are the options in force: `options().digits`.

    Example:
        >>> with options(digits=3):
        ...     print(coef(lm("mpg ~ wt", data("mtcars"))))
        (Intercept)          wt
              37.29       -5.34
    """

    @checked
    def __init__(
        self,
        *,
        digits: int | None = None,
        width: int | None = None,
        scipen: int | None = None,
        show_signif_stars: bool | None = None,
        max_print: int | None = None,
        contrasts: Sequence[str] | None = None,
        display: str | None = None,
    ) -> None:
        given: dict[str, Any] = {
            "digits": digits,
            "width": width,
            "scipen": scipen,
            "show_signif_stars": show_signif_stars,
            "max_print": max_print,
            "contrasts": None if contrasts is None else tuple(contrasts),
            "display": display,
        }
        self._changes = {name: value for name, value in given.items() if value is not None}
        replace(_shared, **self._changes)  # Refuses bad values.
        self._outer_changes = _block_changes.get()
        self._replaced: dict[str, Any] = {}
        self._thread = threading.get_ident()
        if self._outer_changes is not None:
            self.__enter__()  # The enclosing block will undo it.
        elif self._changes:
            with _condition:
                _pending.append(self)

    def __enter__(self) -> "options":
        with _condition:
            if self in _pending:
                _pending.remove(self)
                _condition.notify_all()
            # A call that was kept in a variable may have been shared in the meantime.
            _share(self._replaced)
            self._replaced = {}
        changes = dict(self._outer_changes or ()) | self._changes
        _block_changes.set(tuple(changes.items()))
        return self

    def __exit__(self, *exception: object) -> None:
        _block_changes.set(self._outer_changes)

    def __getattr__(self, name: str) -> Any:
        return getattr(settings(), name)

    def __repr__(self) -> str:
        """As in R, only a call that changes nothing shows the options."""
        if self._changes:
            return ""
        return repr(settings()).replace("Settings", "options", 1)

    def _ipython_display_(self) -> None:
        """A notebook would give even an empty text a line of output."""
        if not self._changes:
            print(repr(self))
