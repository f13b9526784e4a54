"""R's global options."""

import dis
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from numbers import Integral
from types import FrameType
from typing import Any

from lmfit_r.base.errors import LmfitError

_RANGES = {"digits": (1, 22), "width": (10, 10_000), "scipen": (-9, 9999), "max_print": (1, 2**31)}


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


_Changes = tuple[tuple[str, Any], ...]
_shared = Settings()
# What the `with` blocks of this thread or task lay over the shared settings. None outside them.
_block: ContextVar[_Changes | None] = ContextVar("options", default=None)


@lru_cache(maxsize=32)
def _overlaid(base: Settings, changes: _Changes) -> Settings:
    return replace(base, **dict(changes))


def settings() -> Settings:
    """The options in force."""
    changes = _block.get()
    return _overlaid(_shared, changes) if changes else _shared


def _share(changes: dict[str, Any]) -> dict[str, Any]:
    """Change the options of every thread, and give the values that they had."""
    global _shared
    before, _shared = _shared, replace(_shared, **changes)
    return {name: getattr(before, name) for name in changes}


def _opens_block(frame: FrameType) -> bool:
    """Whether the call that a frame is making is the subject of a `with` statement."""
    following = (dis.opname[op] for op in frame.f_code.co_code[frame.f_lasti + 2 :: 2])
    names = list(islice((name for name in following if name != "CACHE"), 2))
    return names[:1] == ["BEFORE_WITH"] or names == ["COPY", "LOAD_SPECIAL"]  # The latter in 3.14.


class options:
    """Set R's options, for good or for the length of a `with` block.

    A plain call holds for every thread. A block holds for its own thread or async task alone, and
    its end also undoes the plain calls that were made within it.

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
        self._outer = _block.get()
        self._replaced: dict[str, Any] = {}
        if self._outer is not None:
            self.__enter__()
        # Were a block's options shared until `__enter__`, another thread could meet them.
        elif not _opens_block(sys._getframe(1)):
            self._replaced = _share(self._changes)

    def __enter__(self) -> "options":
        if self._replaced:
            _share(self._replaced)
            self._replaced = {}
        _block.set(tuple((dict(self._outer or ()) | self._changes).items()))
        return self

    def __exit__(self, *exception: object) -> None:
        _block.set(self._outer)

    def __getattr__(self, name: str) -> Any:
        return getattr(settings(), name)

    def __repr__(self) -> str:
        return repr(settings()).replace("Settings", "options", 1)
