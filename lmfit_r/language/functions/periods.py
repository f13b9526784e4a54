"""Periods of the calendar, such as "month" or "2 weeks": where they start, and steps of them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.values import times
from lmfit_r.values.clocks import (
    DAY,
    instants_of,
    seconds_of,
    to_timestamps,
)
from lmfit_r.values.vectors import (
    Times,
    Value,
    strings,
)

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
SECONDS_IN = {name[:-1]: unit for name, unit in times.UNITS.items()} | {"DSTday": DAY}


def month_numbers(clock: Array) -> Array:
    """Months since January 1970."""
    stamps = to_timestamps(clock)
    return np.asarray((stamps.year - 1970) * 12 + stamps.month - 1, dtype=float)


def _month_starts(months: Array) -> Array:
    starts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[s]")
    return np.where(np.isnan(months), np.nan, seconds_of(pd.DatetimeIndex(starts)))


def read_period(spec: Value) -> tuple[int, str]:
    """The count and the name of a period, such as (2, "week") for "2 weeks"."""
    count, _, word = strings(spec)[0].rpartition(" ")
    known = [*SECONDS_IN, *MONTHS_IN]
    found = [name for name in known if f"{name}s".startswith(word)]
    if len(found) != 1 or not re.fullmatch(r"([1-9]\d{0,8})?", count):
        raise DataError(f'a period is written as "month" or "2 weeks", with {", ".join(known)}')
    return int(count or 1), found[0]


def period_starts(clock: Array, name: str, monday: bool = True) -> Array:
    """The start of the period in which each reading of the clock falls."""
    if name in MONTHS_IN:
        return _month_starts(month_numbers(clock) // MONTHS_IN[name] * MONTHS_IN[name])
    shift = 0
    if name == "week":  # Clocks count from the start of 1970, which was a Thursday.
        shift = (3 if monday else 4) * DAY
    return (clock + shift) // SECONDS_IN[name] * SECONDS_IN[name] - shift


def from_clock(clock: Array, kind: Times) -> Times:
    """Readings of the local clock as times with the unit and the zone of `kind`."""
    return replace(kind, values=clock / DAY if kind.unit == DAY else instants_of(clock, kind.zone))


def step_periods(start: Times, count: int, name: str, steps: int) -> Times:
    """`start` and the times whole periods later. A 31st runs over into the next month, as in R."""
    limits.check(steps, limits.GENERATED_VALUES, "the sequence is too long")
    counts, local = count * np.arange(steps), times.clock(start)
    if name in MONTHS_IN:
        month = month_numbers(local)
        later = _month_starts(month + counts * MONTHS_IN[name])
        return from_clock(later + (local - _month_starts(month)), start)
    if name == "DSTday":
        return from_clock(local + counts * DAY, start)
    return replace(start, values=start.values + counts * SECONDS_IN[name] / start.unit)


def steps_past(start: Times, end: float, count: int, name: str) -> int:
    """A number of steps that is sure to go past `end`."""
    shortest = 28 * DAY * MONTHS_IN[name] if name in MONTHS_IN else SECONDS_IN[name]
    return int((end - start.values[0]) * start.unit / (count * shortest)) + 3


def period_breaks(x: Times, spec: Value, monday: bool, right: bool) -> Array:
    """The starts of enough periods to cover the dates."""
    count, name = read_period(spec)
    low, high = np.fmin.reduce(x.values), np.fmax.reduce(x.values)
    if np.isnan(low):
        raise DataError("there are no dates to cut")
    first = times.clock(replace(x, values=np.array([low])))
    start = from_clock(period_starts(first, name, monday), x)
    steps = steps_past(start, high, count, name)
    limits.check(steps, limits.LEVELS, "there are too many periods")
    points = step_periods(start, count, name, steps).values
    return points[: np.searchsorted(points, high, side="left" if right else "right") + 1]
