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

_NUMBER = (float, int, Real)  # Asking `Real` is slow, so the usual types come first.


def choose(argument: str, value: object, choices: Iterable[str]) -> str:
    """The choice that `value` names or abbreviates, as R's `match.arg` finds it."""
    choices = list(choices)
    if isinstance(value, str) and value:
        if value in choices:
            return value
        matches = [choice for choice in choices if choice.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    allowed = ", ".join(f'"{choice}"' for choice in choices)
    raise LmfitError(f"`{argument}` must be one of {allowed}, not {value!r}")


def check_level(level: float, argument: str = "level") -> None:
    """Refuse a confidence level that is not a probability."""
    if not isinstance(level, _NUMBER) or not 0 < level < 1:
        raise LmfitError(f"`{argument}` must lie between 0 and 1, such as 0.95, not {level!r}")


def check_digits(digits: int, argument: str = "digits", least: int = 1) -> int:
    """Refuse a number of digits that can't be printed."""
    if digits not in range(least, 23):
        raise LmfitError(f"`{argument}` must be a whole number from {least} to 22, not {digits!r}")
    return int(digits)


def single_number(value: object, name: str) -> float:
    """An argument that must be one finite number."""
    if not isinstance(value, _NUMBER) or not isfinite(value):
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
    if hasattr(type(given), "to_numpy") and hasattr(type(given), "loc"):
        given = given.to_numpy()  # numpy is slow to find the array in a pandas object for itself.
    if isinstance(given, np.ndarray) and given.dtype.kind in "mM":  # Their unit varies.
        raise DataError(f"`{argument}` must hold numbers, not dates or durations")
    try:
        if isinstance(given, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(given.astype(float), np.nan))
        return np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"`{argument}` must be a vector or a matrix of numbers") from None


def _meanings_of_position(position: int, names: Sequence[str]) -> list[str]:
    """What a position would pick in R, and in Python, for each in which it is in range."""
    meanings = []
    if 1 <= position <= len(names):
        meanings.append(f'"{names[position - 1]}" in R')
    elif 1 <= -position <= len(names):
        meanings.append(f'all but "{names[-position - 1]}" in R')
    if -len(names) <= position < len(names):
        meanings.append(f'"{names[position]}" in Python')
    return meanings


def refuse_positions(given: Iterable[object], names: Sequence[str], noun: str) -> None:
    """Refuse numbers where things are picked by name, saying what each language would pick."""
    number = next((float(item) for item in given if isinstance(item, Real)), None)
    if number is None:
        return
    message = f"give the {noun} by name, not by number, since R counts from 1 and Python from 0"
    meanings = _meanings_of_position(int(number), names) if number.is_integer() else []
    if meanings:
        raise LmfitError(f"{message}: {int(number)} is {', and '.join(meanings)}")
    raise LmfitError(f"{message}. The names are {listed(names)}")


def chosen_places(parm: Any, names: Sequence[str], noun: str = "coefficient") -> list[int]:
    """The positions of the names that `parm` picks: by name, mask or slice. None gives all."""
    if parm is None:
        return list(range(len(names)))
    if isinstance(parm, slice):
        return list(range(len(names))[parm])
    wanted = several(parm)
    is_mask = bool(wanted) and all(isinstance(item, bool | np.bool_) for item in wanted)
    if is_mask:
        labels = list(parm.index if isinstance(parm, pd.Series) else names)
        if len(wanted) != len(labels):
            raise LmfitError(f"the mask has {len(wanted):,} values for {len(labels):,} {noun}s")
        if labels == list(names):
            return np.flatnonzero(wanted).tolist()
        wanted = list(compress(labels, wanted))
    refuse_positions(wanted, names, noun)
    for name in wanted:
        if name not in names:
            raise LmfitError(f"no {noun} {name!r}{suggestion(str(name), names)}")
    return [names.index(name) for name in wanted]
