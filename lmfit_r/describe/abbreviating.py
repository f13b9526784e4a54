"""`abbreviate`: shorter names that are still distinct."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import abbreviation
from lmfit_r.base.errors import DataError
from lmfit_r.core.inputs import value_of
from lmfit_r.values.vectors import strings


def abbreviate(names_arg: Any, minlength: int = 4) -> pd.Series:
    """Shorten names as R does, by dropping vowels and then other letters from the right.

    Args:
        names_arg: The names.
        minlength: The length to shorten them to. Names that would then clash stay longer.

    Returns:
        The short names, labelled by the long ones.

    Example:
        >>> abbreviate(["Agriculture", "Education"], 6).tolist()
        ['Agrclt', 'Eductn']
    """
    if np.any(pd.isna(names_arg)):
        raise DataError("a missing name can't be abbreviated")
    names = list(strings(value_of(names_arg, "names_arg")))
    return pd.Series(abbreviation.abbreviate(names, minlength), names)
