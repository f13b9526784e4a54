"""What every result shares: R's text, the exports, and fields that can be abbreviated."""

import html
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import pandas as pd

from lmfit_r.base.arguments import check_digits
from lmfit_r.base.errors import ArgumentError, listed, suggestion
from lmfit_r.base.options import Settings, settings
from lmfit_r.base.version import Versioned
from lmfit_r.listings.characters import for_console
from lmfit_r.listings.exports import word
from lmfit_r.listings.exports.document import Document, make_document
from lmfit_r.listings.exports.html import to_html
from lmfit_r.listings.exports.latex import to_latex
from lmfit_r.listings.exports.markdown import to_markdown
from lmfit_r.listings.exports.quarto import to_quarto
from lmfit_r.listings.layout import Listing, to_text
from lmfit_r.listings.vectors import Style, list_listing, number_listing

# How many values a notebook or the prompt shows unasked. `print` goes up to `max_print`.
_MOST_SHOWN_UNASKED = 1000


@lru_cache(maxsize=16)
def _style(options: Settings) -> Style:
    return Style(**vars(options))


def current_style() -> Style:
    """The style that the options ask for."""
    return _style(settings())


def _style_for_repr(style: Style) -> Style:
    return replace(style, max_print=min(style.max_print, _MOST_SHOWN_UNASKED))


@dataclass(frozen=True)
class _Html:
    """HTML, as marimo takes it."""

    markup: str

    def _mime_(self) -> tuple[str, str]:
        return "text/html", self.markup


class Printed(Versioned):
    """Something with a listing, from which its text and its exports are made."""

    _always_table: ClassVar[bool] = False  # Whether a notebook shows a table unasked.

    def _listing(self, style: Style) -> Listing:
        raise NotImplementedError

    def _text(self, style: Style) -> str:
        return to_text(self._listing(style), style)

    def __str__(self) -> str:
        return for_console(self._text(current_style()))

    def __repr__(self) -> str:
        return for_console(self._text(_style_for_repr(current_style())))

    def _for_export(self, style: Style) -> Listing:
        """Overridden where R's text is not laid out as a table."""
        return self._listing(style)

    def _document(
        self, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> Document:
        digits = None if digits is None else check_digits(digits)
        style = replace(current_style(), max_print=2**31, given_digits=digits)
        return make_document(self._for_export(style), caption, label, digits)

    def to_markdown(
        self, *, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> str:
        """The result as Markdown, in a string.

        `caption` is its title, and `label` its name in cross-references. `digits` is the number of
        significant digits.
        """
        return to_markdown(self._document(caption, label, digits))

    def to_html(
        self, *, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> str:
        """The result as HTML, in a string.

        `caption` is its title, and `label` the table's id. `digits` is the number of significant
        digits.
        """
        return to_html(self._document(caption, label, digits))

    def to_latex(
        self, *, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> str:
        """The result as LaTeX, in a string. Your document needs the booktabs package.

        With a `caption` or a `label`, the table is a float. `digits` is the number of significant
        digits.
        """
        return to_latex(self._document(caption, label, digits))

    def to_docx(
        self,
        path: word.Destination,
        *,
        caption: str | None = None,
        label: str | None = None,
        digits: int | None = None,
    ) -> None:
        """Write the result to a Word file. This needs the `word` extra.

        `path` is the file's name, or an open python-docx `Document` to add the result to. `caption`
        is its title, and `label` becomes a bookmark. `digits` is the number of significant digits.
        """
        word.to_docx(self._document(caption, label, digits), path)

    def _displayed(self) -> Document | None:
        """The tables that a notebook shows, or None for R's text."""
        style = current_style()
        if style.display != "tables" and not self._always_table:
            return None
        shown = make_document(self._for_export(_style_for_repr(style)))
        return shown if shown.tables else None

    def _repr_html_(self) -> str | None:
        shown = self._displayed()
        if shown is not None:
            return to_html(shown)
        # Colab shows any DataFrame by this method alone, and would show None as the word.
        if "google.colab" in sys.modules and isinstance(self, pd.DataFrame | pd.Series):
            return self._text_as_html()
        return None

    def _text_as_html(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _repr_latex_(self) -> str | None:
        shown = self._displayed()
        return None if shown is None else to_latex(shown)

    def _repr_markdown_(self) -> str | None:
        """For Quarto alone, which sets this variable, and prefers Markdown to the others."""
        shown = self._displayed() if "QUARTO_FIG_FORMAT" in os.environ else None
        return None if shown is None else to_quarto(shown)

    def _display_(self) -> object:
        """marimo asks this first, and would otherwise show any DataFrame as its own table."""
        return _Html(self._repr_html_() or self._text_as_html())


class Fields:
    """Lets a field be abbreviated, as R's `$` does: `fit.coef`, `summary(fit).adj_r`."""

    _fields: ClassVar[Sequence[str]] = ()

    if not TYPE_CHECKING:  # So that a checker catches a misspelt field.

        def __getattr__(self, name: str) -> Any:
            matches = [field for field in self._fields if field.startswith(name) and field != name]
            if len(matches) == 1 and name not in self._fields:
                return getattr(self, matches[0])
            if matches:
                hint = f"; it could be {' or '.join(matches)}"
            else:
                hint = suggestion(name, self._fields)
            raise AttributeError(f"{type(self).__name__} has no field `{name}`{hint}")

    def __iter__(self) -> NoReturn:
        kind, fields = type(self).__name__, listed(self._fields)
        raise ArgumentError(f"one {kind} is not a list; write `[fit]`, or read a field: {fields}")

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
        listings = {}
        for name, part in self._parts.items():
            if isinstance(part, Printed):
                listings[name] = part._listing(style)
            else:
                listings[name] = number_listing(part, style)
        return list_listing(listings)
