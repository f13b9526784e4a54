"""What every result shares: R's text, the exports, and fields that can be abbreviated."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from lmfit_r.base.errors import listed, suggestion
from lmfit_r.base.options import Settings, settings
from lmfit_r.listings import exports
from lmfit_r.listings.layout import Listing, to_text
from lmfit_r.listings.vectors import Style, list_listing, number_listing

# What a notebook or the prompt shows unasked. `print` goes up to `max_print`.
_GLIMPSE = 1000


@lru_cache(maxsize=16)
def _style(options: Settings) -> Style:
    return Style(**vars(options))


def current_style() -> Style:
    """The style that the options ask for."""
    return _style(settings())


class Printed:
    """Something with a listing, from which its text and its exports are made."""

    def _listing(self, style: Style) -> Listing:
        raise NotImplementedError

    def _text(self, style: Style) -> str:
        return to_text(self._listing(style), style)

    def __str__(self) -> str:
        return self._text(current_style())

    def __repr__(self) -> str:
        style = current_style()
        return self._text(replace(style, max_print=min(style.max_print, _GLIMPSE)))

    def _whole(self) -> Listing:
        return self._listing(replace(current_style(), max_print=2**31))

    def to_markdown(self) -> str:
        """Markdown, with the digits of R's text."""
        return exports.to_markdown(self._whole())

    def to_html(self) -> str:
        """HTML, with the digits of R's text."""
        return exports.to_html(self._whole())

    def to_latex(self) -> str:
        """LaTeX for the booktabs package, with the digits of R's text."""
        return exports.to_latex(self._whole())


class Fields:
    """Lets a field be abbreviated, as R's `$` does: `fit.coef`, `summary(fit).adj_r`."""

    _fields: ClassVar[Sequence[str]] = ()

    if not TYPE_CHECKING:  # So that a checker catches a misspelt field.

        def __getattr__(self, name: str) -> Any:
            matches = [field for field in self._fields if field.startswith(name) and field != name]
            if len(matches) == 1 and name not in self._fields:
                return getattr(self, matches[0])
            hint = (
                f"; it could be {' or '.join(matches)}"
                if matches
                else suggestion(name, self._fields)
            )
            raise AttributeError(f"{type(self).__name__} has no field `{name}`{hint}")

    def __iter__(self) -> NoReturn:
        kind, fields = type(self).__name__, listed(self._fields)
        raise TypeError(f"one {kind} is not a list; write `[fit]`, or read a field: {fields}")

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise KeyError(
                f"a field is picked by its name, not by {name!r}: {listed(self._fields)}"
            )
        try:
            return getattr(self, name.replace(".", "_"))
        except AttributeError as error:
            raise KeyError(str(error)) from None


class Record(Printed, Fields):
    """R's named list: `result.se_fit` or `result["se.fit"]`."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts
        vars(self).update({name.replace(".", "_"): part for name, part in parts.items()})
        vars(self)["_fields"] = tuple(name.replace(".", "_") for name in parts)

    def _listing(self, style: Style) -> Listing:
        return list_listing(
            {
                name: part._listing(style)
                if isinstance(part, Printed)
                else number_listing(part, style)
                for name, part in self._parts.items()
            }
        )
