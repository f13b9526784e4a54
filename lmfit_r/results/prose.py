"""Results that are strings, whose numbers an export can write with other digits."""

from collections.abc import Callable
from typing import Any, Self

from lmfit_r.base.errors import LmfitError
from lmfit_r.listings.exports.document import Document
from lmfit_r.results.printable import Printed


class Prose(Printed, str):
    """Text with the exports of every result."""

    _remake_with_digits: Callable[[int], Any] | None = None  # It makes the result anew.

    def _with_digits(self, digits: int | None) -> Self:
        if digits is None:
            return self
        if self._remake_with_digits is None:
            raise LmfitError("a copy keeps only the text, so give `digits` as the result is made")
        return self._remake_with_digits(digits)

    def _document(
        self, caption: str | None = None, label: str | None = None, digits: int | None = None
    ) -> Document:
        return Printed._document(self._with_digits(digits), caption, label)

    def __getstate__(self) -> dict[str, Any]:
        """Without the fit, which holds the data."""
        return {**vars(self), "_remake_with_digits": None}
