"""Checks on the arguments of public functions."""

from collections.abc import Iterable, Sequence
from itertools import compress
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, DataError, LmfitError, listed, suggestion


def choose(argument: str, value: object, choices: Iterable[str]) -> str:
    """The choice that `value` names or abbreviates, as R's `match.arg` finds it."""
    choices = list(choices)
    if isinstance(value, str) and value:
        matches = [value] if value in choices else [c for c in choices if c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    allowed = ", ".join(f'"{choice}"' for choice in choices)
    raise LmfitError(f"`{argument}` must be one of {allowed}, not {value!r}")


def check_level(level: float, argument: str = "level") -> None:
    """Refuse a confidence level that is not a probability."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise LmfitError(f"`{argument}` must lie between 0 and 1, such as 0.95, not {level!r}")


def check_digits(digits: int, argument: str = "digits", least: int = 1) -> int:
    """Refuse a number of digits that can't be printed."""
    if digits not in range(least, 23):
        raise LmfitError(f"`{argument}` must be a whole number from {least} to 22, not {digits!r}")
    return int(digits)


def single_number(value: object, name: str) -> float:
    """An argument that must be one finite number."""
    if not isinstance(value, Real) or not isfinite(value):
        raise LmfitError(f"`{name}` must be a single number, not {value!r:.60}")
    return float(value)


def several(given: Any) -> list[Any]:
    """An argument that takes one name or several, as a list."""
    if given is None:
        return []
    if isinstance(given, str | Real):
        return [given]
    if not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise ArgumentError(f"a name or a list of names is needed, not a {type(given).__name__}")
    return list(given)


def float_array(given: Any, argument: str) -> Array:
    """An argument that must be a number, a vector or a matrix, as an array of floats."""
    try:
        return np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"`{argument}` must be a vector or a matrix of numbers") from None


def refuse_positions(given: Iterable[object], names: Sequence[str], noun: str) -> None:
    """Refuse numbers where things are picked by name, saying what each language would pick."""
    number = next((float(one) for one in given if isinstance(one, Real)), None)
    if number is None:
        return
    place, count = int(number) if number.is_integer() else len(names) + 1, len(names)
    readings = []
    if 1 <= abs(place) <= count:
        picked = f'"{names[abs(place) - 1]}"'
        readings.append(f"{picked if place > 0 else f'all but {picked}'} in R")
    if -count <= place < count:
        readings.append(f'"{names[place]}" in Python')
    meaning = (
        f": {place} is {', and '.join(readings)}"
        if readings
        else f". The names are {listed(names)}"
    )
    raise LmfitError(
        f"give the {noun} by name, not by number, since R counts from 1 and Python from 0{meaning}"
    )


def chosen_places(parm: Any, names: Sequence[str], noun: str = "coefficient") -> list[int]:
    """The positions of the names that `parm` picks: by name, mask or slice. None gives all."""
    if parm is None or isinstance(parm, slice):
        return list(range(len(names)))[parm or slice(None)]
    wanted = several(parm)
    if wanted and all(isinstance(one, bool | np.bool_) for one in wanted):
        own = list(parm.index if isinstance(parm, pd.Series) else names)
        if len(wanted) != len(own):
            raise LmfitError(f"the mask has {len(wanted):,} values for {len(own):,} {noun}s")
        if own == list(names):
            return np.flatnonzero(wanted).tolist()
        wanted = list(compress(own, wanted))
    refuse_positions(wanted, names, noun)
    for one in wanted:
        if one not in names:
            raise LmfitError(f"no {noun} {one!r}{suggestion(str(one), names)}")
    return [names.index(one) for one in wanted]
