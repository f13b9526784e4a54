"""The numbers of a table of average effects, as a paper has them.

R rounds each column by itself, and so sets 8.54e-03 beside -0.01721 in one interval.
"""

from collections.abc import Mapping, Sequence
from math import floor, log10

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.listings.rounding import decimals_showing, format_fixed, format_p_fixed

_IN_UNITS_OF_ESTIMATE = ("estimate", "std.error", "conf.low", "conf.high")
_MOST_DECIMALS = 10  # Beyond them, an exponent is easier to read.


def _finite_sizes(numbers: Array) -> Array:
    """The absolute values of those numbers that are finite and not zero."""
    return np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])


def _shared_decimals(numbers: Mapping[str, Array], digits: int) -> int:
    """The decimals that give the largest estimate `digits` digits, and each error at least two."""
    sizes = _finite_sizes(numbers["estimate"])
    std_errors = numbers.get("std.error", np.array([]))
    if "std.error" not in numbers and "conf.low" in numbers:
        std_errors = (numbers["conf.high"] - numbers["conf.low"]) / 4  # Roughly.
    std_errors = _finite_sizes(std_errors)
    # An estimate that is far smaller than its error needs no more digits than the error has.
    largest = max(sizes.max(initial=0), std_errors.max(initial=0))
    if not largest:
        return 0
    decimals = max(0, digits - 1 - floor(log10(largest)))
    return max([decimals, *map(decimals_showing, std_errors.tolist())])


def _format_cell(name: str, value: float, decimals: int, digits: int) -> str:
    if name == "p.value":
        return format_p_fixed(value)
    if name == "statistic":
        return format_fixed(value, 2)
    if name in _IN_UNITS_OF_ESTIMATE and decimals <= _MOST_DECIMALS:
        return format_fixed(value, decimals)
    return format_number(value, digits)


def export_cells(
    numbers: Mapping[str, Array], terms: Sequence[str] | None, digits: int
) -> dict[str, list[str]]:
    """The cells of each column. The rows of one term have the same units, and so share decimals."""
    row_terms = np.array(terms or [""] * len(numbers["estimate"]))
    decimals = np.zeros(len(row_terms), dtype=int)
    for term in np.unique(row_terms):
        rows = row_terms == term
        of_term = {name: column[rows] for name, column in numbers.items()}
        decimals[rows] = _shared_decimals(of_term, digits)
    return {
        name: [
            _format_cell(name, value, places, digits)
            for value, places in zip(column.tolist(), decimals.tolist())
        ]
        for name, column in numbers.items()
        if name != "s.value"
    }
