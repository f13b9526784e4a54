"""Tables that are made for a report, and have no listing in R's console to follow."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.listings.layout import Grid
from lmfit_r.results.printable import Printed, current_style

# A row's label, whether it is set in under its variable, and its cells.
Row = tuple[str, bool, Sequence[str]]


class ReportTable(Printed):
    """One table, which a notebook shows as a table."""

    _always_table = True

    def to_frame(self) -> pd.DataFrame:
        """The cells, as text."""
        grid = self._listing(current_style())[0].grid
        assert grid is not None
        cells = [[cell.strip() for cell in row] for row in zip(*grid.columns)]
        labels, headers = ([text.strip() for text in own] for own in (grid.rows, grid.headers))
        return pd.DataFrame(cells, labels, headers)


def characteristics(headers: Sequence[str], rows: Sequence[Row]) -> Grid:
    """Variables down the side, each with its levels under it."""
    return Grid(
        ["  " * inset + label for label, inset, _ in rows],
        [f"  {header}" for header in headers],
        [[f"  {cells[at]}" for _, _, cells in rows] for at in range(len(headers))],
        corner="Characteristic",
        rules=(0,),
        indented=[at for at, (_, inset, _) in enumerate(rows) if inset],
        centred=True,
    )


def check_names(argument: str, given: Collection[str], known: Collection[str]) -> None:
    """Refuse a variable that the table doesn't have."""
    for name in given:
        if name not in known:
            raise LmfitError(
                f"`{argument}` names no variable: `{name}`{suggestion(str(name), known)}"
            )


def by_variable(argument: str, given: object, known: Collection[str]) -> dict:
    """An argument that is a dict with variables for keys."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise LmfitError(f"`{argument}` must be a dict with variables for keys, not {given!r}")
    check_names(argument, given, known)
    return dict(given)
