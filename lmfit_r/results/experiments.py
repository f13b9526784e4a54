"""What `TukeyHSD` and `model_tables` return."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from lmfit_r.base.errors import suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.inference.experiments import CellTable
from lmfit_r.inference.model import Model
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.render.experiments import tables_listing, tukey_listing
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Printed


class Comparisons(Printed, Mapping[str, Table]):
    """Tukey's comparisons: a table for each term, as `result["a:b"]` or `result.a`."""

    def __init__(
        self, model: Model, tables: dict[str, Labelled], level: float, ordered: bool
    ) -> None:
        self._model, self._tables = model, tables
        self.conf_level, self.ordered = level, ordered

    def _listing(self, style: Style) -> Listing:
        return tukey_listing(self._model, self._tables, self.conf_level, self.ordered, style)

    def __getitem__(self, term: str) -> Table:
        return table(self._tables[term])

    def __getattr__(self, term: str) -> Table:
        known = vars(self).get("_tables", {})
        if term not in known:
            raise AttributeError(f"no term `{term}`{suggestion(term, known)}")
        return self[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


def _as_pandas(cells: CellTable, values: Any) -> pd.Series | pd.DataFrame:
    index = pd.MultiIndex.from_product(cells.levels, names=cells.factors)
    if len(cells.factors) == 1:
        return pd.Series(values, index.get_level_values(0), copy=True)
    if len(cells.factors) > 2:
        return pd.Series(values.ravel(), index, copy=True)
    rows, columns = (pd.Index(own, name=x) for x, own in zip(cells.factors, cells.levels))
    return pd.DataFrame(values, rows, columns, copy=True)


class ModelTables(Printed):
    """Means or effects by cell. `tables`, `n` and `se` are dicts by term."""

    def __init__(
        self,
        tables: dict[str, CellTable],
        grand: float | None,
        means: bool,
        se: dict[str, float] | None,
    ) -> None:
        self._tables, self._grand, self._means, self.se = tables, grand, means, se

    def _listing(self, style: Style) -> Listing:
        return tables_listing(self._tables, self._grand, self._means, self.se, style)

    @property
    def tables(self) -> dict[str, Any]:
        """The values for each term, after the grand mean if they are means."""
        first = {} if self._grand is None else {"Grand mean": self._grand}
        return first | {term: _as_pandas(own, own.values) for term, own in self._tables.items()}

    @property
    def n(self) -> dict[str, Any]:
        """The number of rows in each cell."""
        return {term: _as_pandas(own, own.counts) for term, own in self._tables.items()}
