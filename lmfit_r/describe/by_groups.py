"""`by`: a function of each group's rows, printed group by group."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import product_in_r_order
from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import paired_values
from lmfit_r.describe.contingency_tables import check_table_size
from lmfit_r.describe.grouping import apply_to_groups, name_vectors
from lmfit_r.describe.showing import printed_text
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Printed
from lmfit_r.results.unlabelled import keep_unlabelled_data
from lmfit_r.values.frames import as_frame, is_frame
from lmfit_r.values.vectors import Factor, as_factor


class GroupResults(Printed, Mapping[str, Any]):
    """Each group's result, by its level. The levels of several factors are joined by dots."""

    def __init__(self, variables: list[str], results: dict[tuple[str, ...], Any]) -> None:
        self._variables = variables
        self._results = results  # A group without rows has None.
        self._by_name = {".".join(levels): result for levels, result in results.items()}

    def __getitem__(self, name: str) -> Any:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def _listing(self, style: Style) -> Listing:
        found = [result for result in self._results.values() if result is not None]
        empty_text = "[1] NA" if all(np.isscalar(result) for result in found) else "NULL"
        lines: list[str] = []
        for levels, result in self._results.items():
            if lines:
                lines.append("-" * int(0.75 * style.width) + " ")
            lines += [f"{name}: {level}" for name, level in zip(self._variables, levels)]
            lines += (empty_text if result is None else printed_text(result, style)).split("\n")
        return [Section(lines)]


def _name_groupings(indices: Any) -> dict[str, Any]:
    """The grouping vectors, under the names that head each group."""
    groupings = name_vectors(indices, "")
    if is_frame(indices) or len(groupings) > 1:
        return groupings
    (vector,) = groupings.values()
    return {str(getattr(vector, "name", None) or "INDICES"): vector}


def _rows_by_levels(factors: list[Factor]) -> dict[tuple[str, ...], Any]:
    """The positions of the rows in every combination of levels, the first varying fastest."""
    check_table_size(factors)
    codes = pd.DataFrame({place: factor.codes for place, factor in enumerate(factors)})
    found = {cell: rows.index.to_numpy() for cell, rows in codes.groupby(list(range(len(factors))))}
    groups = {}
    for cell in product_in_r_order([range(len(factor.levels)) for factor in factors]):
        levels = tuple(factor.levels[code] for factor, code in zip(factors, cell))
        groups[levels] = found.get(cell)
    return groups


def by(data: Any, INDICES: Any, FUN: Callable[..., Any], **keywords: Any) -> GroupResults:
    """Apply a function to each group of a data frame's rows, or of a vector's values.

    Args:
        data: A data frame or a vector.
        INDICES: A grouping vector, or several in a list, a dict or a frame.
        FUN: A function of a data frame, or of an array.
        keywords: More arguments for `FUN`.

    Returns:
        A mapping from each level to its result, which prints as R's does.

    Example:
        >>> d = data("ToothGrowth")
        >>> by(d["len"], d["supp"], mean)
        supp: OJ
        [1] 20.66333
        ------------------------------------------------------------
        supp: VC
        [1] 16.96333
    """
    groupings = _name_groupings(INDICES)
    if not groupings:
        raise DataError("`INDICES` holds no grouping vector")
    frame = keep_unlabelled_data(as_frame(data)) if is_frame(data) else None
    # A frame is paired with the groups through the positions of its rows.
    paired = data if frame is None else pd.Series(np.arange(len(frame)), frame.index)
    indices = {f"INDICES${name}": values for name, values in groupings.items()}
    values, *groups = paired_values({"data": paired, **indices})

    def result_of(rows: Any) -> Any:
        if frame is None:
            return apply_to_groups(values, [rows], FUN, keywords)[0]
        return FUN(frame.iloc[rows], **keywords)

    rows_by_levels = _rows_by_levels([as_factor(group) for group in groups])
    results = {
        levels: None if rows is None else result_of(rows) for levels, rows in rows_by_levels.items()
    }
    return GroupResults(list(groupings), results)
