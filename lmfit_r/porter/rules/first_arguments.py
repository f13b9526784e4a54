"""Values that one of our functions would take otherwise than R's, each converted or refused."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lmfit_r.porter.code import CannotPort, Code
from lmfit_r.porter.r_values import are_names, is_logical_matrix, is_single, mode
from lmfit_r.porter.rules.conversions import as_array
from lmfit_r.results.cross_tables import CrossTable


def _for_factor(x: Code) -> Code:
    return as_array(x) if is_logical_matrix(x.value) else x


def _for_unique(x: Code) -> Code:
    """R compares a table's cells, though it compares a matrix's rows."""
    return as_array(x) if isinstance(x.value, CrossTable) else x


def _for_median(x: Code) -> Code:
    """Of an odd number of values R averages no two, and so keeps their type."""
    if mode(x.value) == "logical" and np.count_nonzero(pd.notna(x.value)) % 2 == 1:
        raise CannotPort("R's median of these logical values is TRUE or FALSE, not a number")
    return x


def _for_summary(x: Code) -> Code:
    """R counts TRUE and FALSE in each column, as we do only for a data frame."""
    if not is_logical_matrix(x.value):
        return x
    if not are_names(getattr(x.value, "columns", None)):
        raise CannotPort("`summary` of a logical matrix needs names for its columns")
    return Code(f"pd.DataFrame({x})")


def _for_flat_table(x: Code) -> Code:
    if is_logical_matrix(x.value):
        raise CannotPort("a table of logical values can't be ported")
    return x


def _for_proportions(x: Code) -> Code:
    """We would take a single value for a table of one cell, and print it under a label."""
    return as_array(x) if is_single(x.value) else x


# By the name of our function.
FIRST_ARGUMENTS: dict[str, Callable[[Code], Code]] = {
    "factor": _for_factor,
    "unique": _for_unique,
    "median": _for_median,
    "summary": _for_summary,
    "ftable": _for_flat_table,
    "prop_table": _for_proportions,
    "proportions": _for_proportions,
}
