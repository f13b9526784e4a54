"""Single numbers that print under a name, as R's do."""

from typing import Any, Self

from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, number_listing, vector_grid
from lmfit_r.results.drawn_numbers import NoSubscript
from lmfit_r.results.printable import Printed


class _Named(Printed):
    """A number that prints under its name. In arithmetic and in f-strings it is just a number."""

    name: str
    real: Any  # The plain number, from `float` or `int`.

    def called(self, name: str) -> Self:
        self.name = name
        return self

    def __format__(self, spec: str) -> str:
        return format(self.real, spec)

    def _displayed(self) -> None:
        """A number in a sentence of Quarto is no table."""

    def _listing(self, style: Style) -> Listing:
        if not self.name:
            return number_listing(self.real, style)
        return [Section((), vector_grid([self.name], [self.real], style.fewer(0)))]


class NamedNumber(_Named, float):
    """A float with a `name`, as a test's statistic."""


class NamedCount(_Named, int):
    """An int with a `name`, as a test's degrees of freedom."""


class NamedPosition(NoSubscript, NamedCount):
    """A position that counts from 1, under its name, as `which_max` gives it."""
