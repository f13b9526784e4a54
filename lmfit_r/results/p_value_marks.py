"""Results that hold only p-values, and have no heading to tell an export so."""

from typing import TypeVar, cast

from lmfit_r.listings.layout import Listing, of_p_values
from lmfit_r.listings.vectors import Style
from lmfit_r.results.pandas_types import P_VALUES, Table, Vector
from lmfit_r.results.printed_arrays import RowArray

Result = TypeVar("Result", Vector, Table)


class PValueArray(RowArray):
    """p-values that came without labels."""

    def _for_export(self, style: Style) -> Listing:
        return of_p_values(super()._for_export(style))


def as_p_values(result: Result) -> Result:
    """Mark a new result as p-values, so that exports write `<0.001` where they would round to 0.

    Whatever is rounded or selected from it keeps the mark.
    """
    array: object = result  # For rows without labels, `vector` and `table` give an array.
    if isinstance(array, RowArray):
        return cast(Result, PValueArray.of(array, array._rows, array._columns))
    result.attrs[P_VALUES] = True
    return result
