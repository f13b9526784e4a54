"""R's global options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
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

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not low <= int(value) <= high:
                raise LmfitError(f"`{name}` must be a whole number from {low} to {high:,}")
        if len(self.contrasts) != 2:
            raise LmfitError('`contrasts` takes two names, such as ("contr.sum", "contr.poly")')


_current = Settings()


def settings() -> Settings:
    """The options in force."""
    return _current


class options:
    """Set R's options, for good or for the length of a `with` block.

    `digits`, `width`, `scipen`, `show_signif_stars` and `max_print` shape printed text.
    `contrasts` names the default coding of unordered and of ordered factors.
    The options in force can be read as attributes: `options().digits`.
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
    ) -> None:
        global _current
        given: dict[str, Any] = {
            "digits": digits,
            "width": width,
            "scipen": scipen,
            "show_signif_stars": show_signif_stars,
            "max_print": max_print,
            "contrasts": None if contrasts is None else tuple(contrasts),
        }
        self._previous = _current
        _current = replace(_current, **{k: v for k, v in given.items() if v is not None})

    def __enter__(self) -> "options":
        return self

    def __exit__(self, *exception: object) -> None:
        global _current
        _current = self._previous

    def __getattr__(self, name: str) -> Any:
        return getattr(_current, name)

    def __repr__(self) -> str:
        return repr(_current).replace("Settings", "options", 1)
