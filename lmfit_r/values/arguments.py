"""The arguments of a public function, as the values that its twin in formulas takes."""

from collections.abc import Mapping

import numpy as np

from lmfit_r.base.errors import DataError
from lmfit_r.values.convert import to_value
from lmfit_r.values.matching import match_rows
from lmfit_r.values.vectors import Value


def given_value(thing: object, name: str) -> Value:
    """One argument. Plain numbers go round pandas, since simulations call in a loop."""
    if isinstance(thing, float) or (isinstance(thing, int) and abs(thing) < 1e300):
        return np.array([thing], float)
    if isinstance(thing, np.ndarray) and thing.ndim == 1 and thing.dtype.kind in "fiub":
        return np.asarray(np.ma.filled(thing.astype(float), np.nan))
    value = to_value(thing, name)
    if value is None:
        raise DataError(f"`{name}` must be a number or numbers, not {type(thing).__name__}")
    return value


def given_values(
    arguments: Mapping[str, object], optional: tuple[str, ...] = ()
) -> dict[str, Value]:
    """Several arguments, without those of `optional` that are None."""
    match_rows(arguments)
    return {
        name: given_value(thing, name)
        for name, thing in arguments.items()
        if thing is not None or name not in optional
    }
