"""R's list of results, each printed under a heading of its own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import pandas as pd

from lmfit_r.base.errors import listed
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed

Part = TypeVar("Part", bound=Printed)


def stack_tables(tables: Sequence[tuple[str, pd.DataFrame]], column: str) -> pd.DataFrame:
    """Tables one above another, with their names in a first column."""
    whole = pd.concat([table for _, table in tables], ignore_index=True)
    whole.insert(0, column, [name for name, table in tables for _ in range(len(table))])
    return whole


class NamedResults(Printed, Mapping[str, Part]):
    """A result for each stratum or response, by R's names: `summary(fit)["Error: Within"]`."""

    def __init__(
        self,
        parts: Sequence[tuple[str, Part]],
        heading: str,
        foot: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> None:
        """Each part prints between `heading`, where `{}` is its name, and `foot`."""
        self._parts = parts
        self._heading = heading
        self._foot = foot
        self._notes = notes

    def __getitem__(self, name: str) -> Part:
        for part_name, part in self._parts:
            if isinstance(name, str) and part_name == name.strip():
                return part
        raise KeyError(f"a part is picked by its name, not by {name!r}: {listed(map(repr, self))}")

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def _listing(self, style: Style) -> Listing:
        listing = []
        for name, part in self._parts:
            head = Section([line.format(name) for line in self._heading.split("\n")])
            listing += [head, *part._listing(style), Section(foot=self._foot)]
        return [*listing, Section(foot=self._notes)]
