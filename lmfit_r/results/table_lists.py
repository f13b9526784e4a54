"""R's named list of tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from lmfit_r.base.errors import suggestion
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, list_listing
from lmfit_r.results.pandas_types import Table
from lmfit_r.results.printable import Printed


class TableList(Printed, Mapping[str, Table]):
    """Tables by name. Each is made when it is asked for, since there may be thousands."""

    def __init__(self, names: Sequence[str], make: Callable[[int], Table]) -> None:
        self._places = {name: place for place, name in enumerate(names)}
        self._make = make

    def __getitem__(self, name: str) -> Table:
        if name not in self._places:
            raise KeyError(f"no table is named {name!r}{suggestion(str(name), self._places)}")
        return self._make(self._places[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the tables themselves, and not the function that makes them."""
        tables = list(self.values())
        return TableList, (list(self), tables.__getitem__)

    def _listing(self, style: Style) -> Listing:
        return list_listing({name: table._listing(style) for name, table in self.items()})
