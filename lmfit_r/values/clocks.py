"""Seconds since 1970 in UTC and on a zone's clock, as float arrays with NaN for NA."""

import datetime
from typing import TypeAlias

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array

DAY = 86_400
Zone: TypeAlias = datetime.tzinfo | None


def snap_seconds(seconds: Array) -> Array:
    """Seconds without the rounding error of a change of unit, so that equal times stay equal."""
    to_milliseconds = np.round(seconds, 3)
    is_rounding_error = np.abs(seconds - to_milliseconds) <= 4e-16 * np.abs(seconds)
    return np.where(is_rounding_error, to_milliseconds, seconds)


def seconds_of(stamps: pd.DatetimeIndex) -> Array:
    """Timestamps as seconds since 1970 in UTC."""
    ticks = np.timedelta64(1, "s") // np.timedelta64(1, stamps.unit)
    # In two parts, since a count of nanoseconds is past a float's whole numbers.
    counts = (stamps.tz_convert(None) if stamps.tz else stamps).to_numpy().view(np.int64)
    whole = counts // ticks
    seconds = whole + (counts - whole * ticks) / ticks
    seconds[stamps.isna()] = np.nan
    return seconds


def to_timestamps(seconds: Array, zone: Zone = None) -> pd.DatetimeIndex:
    """Seconds since 1970 in UTC as timestamps of a zone, to the microsecond."""
    known = np.abs(seconds) < 9e12  # Any more would overflow a count of microseconds.
    stamps = np.round(np.where(known, seconds, 0) * 1e6).astype(np.int64).view("M8[us]")
    stamps[~known] = np.datetime64("NaT", "us")
    index = pd.DatetimeIndex(stamps)
    return index if zone is None else index.tz_localize("UTC").tz_convert(zone)


def clock_of(instants: Array, zone: Zone) -> Array:
    """What a zone's clock shows at these instants."""
    if zone is None:
        return instants
    whole = np.floor(instants)
    return instants + (seconds_of(to_timestamps(whole, zone).tz_localize(None)) - whole)


def instants_of(clock: Array, zone: Zone) -> Array:
    """The instants at which a zone's clock shows these times.

    A time that occurs twice, as the clocks go back, is the first. One that is skipped is the end
    of the skipped hour.
    """
    if zone is None:
        return clock
    whole = np.floor(clock)
    take_first = np.ones(len(clock), bool)
    local = to_timestamps(whole).tz_localize(
        zone, ambiguous=take_first, nonexistent="shift_forward"
    )
    return clock + (seconds_of(local) - whole)


def format_clock(clock: Array) -> list[str]:
    """Clock times as R's `as.character` gives them: a midnight is a bare date."""
    texts = []
    for full in np.datetime_as_string(to_timestamps(clock).to_numpy(), unit="us").tolist():
        without_zeros = full.replace("T", " ").rstrip("0").rstrip(".")
        texts.append(without_zeros.removesuffix(" 00:00:00"))
    return texts
