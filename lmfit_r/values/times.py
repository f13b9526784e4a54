"""Dates, timestamps and durations: reading them, their units and zones, and their arithmetic."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeGuard
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, listed
from lmfit_r.values.clocks import (
    DAY,
    Zone,
    clock_of,
    instants_of,
    seconds_of,
    snap_seconds,
    to_timestamps,
)
from lmfit_r.values.vectors import Factor, Times, Value, drop_unused, numbers, recycle, type_name

UNITS = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}
UNIT_WORDS = dict(zip(UNITS.values(), ("second", "minute", "hour", "day", "week")))
_OFFSET = re.compile(r"\d:\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d(?::?\d\d)?)$")
_YEAR_FIRST = re.compile(r"^(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")


def zone_named(name: str) -> Zone:
    """The zone of a `tz` argument; "" is none."""
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise DataError(f"{name!r} is not a time zone; they are named as Europe/Paris is") from None


def _from_arrow(column: pd.Series) -> pd.Series:
    return column.array.__arrow_array__().to_pandas(date_as_object=False)


def read_durations(column: pd.Series) -> Times:
    """Python's durations, which have no unit of their own, in days."""
    arrow = isinstance(column.dtype, pd.ArrowDtype)
    spans = np.asarray(pd.TimedeltaIndex(_from_arrow(column) if arrow else column))
    return Times(spans / np.timedelta64(1, "s") / DAY, DAY, dates=False, native=True)


def _are_plain_dates(column: pd.Series) -> bool:
    """Whether a column's type holds whole days, as R's Date does, and never a time of day."""
    dtype = column.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return not re.fullmatch(r"\d*(h|min|[mun]?s)", column.array.freqstr)
    if isinstance(dtype, pd.ArrowDtype):
        return str(dtype).startswith("date")
    if not pd.api.types.is_object_dtype(dtype):
        return False
    kinds = set(map(type, column.dropna()))
    return not any(issubclass(kind, datetime.datetime | np.datetime64) for kind in kinds)


def _datetimes_to_timestamps(column: pd.Series) -> pd.Series:
    """Python's datetimes as timestamps in their zone, or in UTC if they have several."""
    tzinfos = {getattr(cell, "tzinfo", None) for cell in column.dropna()}
    # By name, since pytz has an object for a zone's summer and another for its winter.
    zones = {str(zone): zone for zone in tzinfos}
    if "None" in zones and len(zones) > 1:
        raise TypeError("some of its times have a time zone and some have none")
    zone = next(iter(zones.values())) if len(zones) == 1 else "UTC"
    return pd.to_datetime(column, utc=True).dt.tz_convert(zone)


def _to_timestamps(column: pd.Series, plain_dates: bool) -> pd.Series:
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype):
        return _from_arrow(column)
    if not pd.api.types.is_object_dtype(column.dtype):
        return column
    if not plain_dates:
        return _datetimes_to_timestamps(column)
    codes, days = pd.factorize(column)
    return pd.Series(np.array([*days, None], dtype="M8[D]")[codes])


def read_dates(column: pd.Series) -> Times:
    """Dates or timestamps of any dtype: in days if all are at midnight, or else in seconds."""
    plain_dates = _are_plain_dates(column)
    column = _to_timestamps(column, plain_dates)
    zone = getattr(column.dtype, "tz", None)
    instants = seconds_of(pd.DatetimeIndex(column))
    # A time of day nearly always shows in the first rows, which spares a pass over the rest.
    if _at_midnight(clock_of(instants[:100], zone)):
        local = clock_of(instants, zone)
        if _at_midnight(local):
            return Times(local / DAY, DAY, dates=True, zone=zone, native=not plain_dates)
    return Times(instants, 1, dates=True, zone=zone, native=True)


def _at_midnight(clock: Array) -> bool:
    days = clock / DAY
    return not np.any(days > np.floor(days))


def _padded_date(date: re.Match[str]) -> str:
    year, month, day = date.groups()
    return f"{year}-{month:0>2}-{day:0>2}"


def _seconds_of_text(texts: list[str], zone: Zone, form: str | None) -> Array:
    """The instants that some strings spell, with NaN for any that can't be read."""
    options: dict[str, Any]
    if form is None:
        texts = [_YEAR_FIRST.sub(_padded_date, text) for text in texts]
        has_offset = np.array([bool(_OFFSET.search(text)) for text in texts], dtype=bool)
        options = {"format": "ISO8601"}
    else:
        form = form.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%e", "%d")
        has_offset = np.full(len(texts), "%z" in form)
        options = {"format": form, "exact": False} if form else {"format": "ISO8601"}
    seconds = np.full(len(texts), np.nan)
    # The two kinds are read apart, since pandas 2 lends one string's offset to those after it.
    for rows in (has_offset, ~has_offset):
        part = np.array(texts, dtype=object)[rows]
        seconds[rows] = seconds_of(pd.to_datetime(part, utc=True, errors="coerce", **options))
    return np.where(has_offset, seconds, instants_of(seconds, zone))


def parse_times(text: Factor, zone: Zone = None, form: str | None = None) -> Times:
    """Text as timestamps, on the clock of `zone` unless it gives its own offset.

    Without `form` it must be year first. With one, what doesn't match is NA, as in R.
    """
    text = drop_unused(text)
    levels = [level.strip() for level in text.levels]
    seconds = _seconds_of_text(levels, zone, form)
    failed = np.isnan(seconds)
    unread = [level for level, bad in zip(levels, failed) if bad and level not in ("", "NA")]
    if unread and (form is None or failed.all()):
        wanted = form or '2024-01-31, or be read by `as.Date(x, format = "%d/%m/%Y")`'
        raise DataError(f"dates must be written as {wanted}; found {listed(map(repr, unread))}")
    return Times(np.append(seconds, np.nan)[text.codes], 1, dates=True, zone=zone)


def seconds(value: Times) -> Array:
    """A duration's length, or the time since 1970 in UTC."""
    if value.unit == 1:
        return value.values
    count = snap_seconds(value.values * value.unit)
    return instants_of(count, value.zone) if value.dates else count


def clock(value: Times) -> Array:
    """The seconds since 1970 that the local clock shows."""
    return (
        clock_of(value.values, value.zone) if value.unit == 1 else snap_seconds(value.values * DAY)
    )


def in_unit(value: Times, unit: int) -> Times:
    """The same times counted in another unit. Days are those of the local calendar."""
    if unit == value.unit:
        return value
    count = clock(value) if value.dates and unit == DAY else seconds(value)
    return replace(value, values=count / unit, unit=unit)


def _is_utc(zone: Zone) -> bool:
    return str(zone) in ("UTC", "GMT", "Etc/UTC", "tzutc()")


def _zone_clash(zone: Zone) -> DataError:
    return DataError(
        f"times in the zone {zone} meet times that have no zone. Say which they are in: "
        f'`.tz_localize("{zone}")` or `.tz_localize("UTC")` in pandas, or `tz =` in `as.POSIXct`'
    )


def _in_zone(value: Times, zone: Zone, unit: int) -> Times:
    """Dates or timestamps in another zone. A bare date is that zone's midnight."""
    if value.zone is None and zone is not None:
        if value.unit == 1 and not _is_utc(zone) and not _at_midnight(value.values):
            raise _zone_clash(zone)
        local = clock(value)
        counts = local / DAY if unit == DAY else instants_of(local, zone)
        return Times(counts, unit, dates=True, zone=zone)
    if zone is not None and str(zone) != str(value.zone):
        value = Times(seconds(value), 1, dates=True, zone=zone)
    return in_unit(value, unit)


def as_fitted(label: str, new: Times | Factor, fitted: Times) -> Times:
    """New times, or text that spells them, in the kind, unit and zone of the fitted ones."""
    if isinstance(new, Factor):
        new = parse_times(new, fitted.zone)
    if new.dates != fitted.dates:
        raise DataError(
            f"`{label}` was {type_name(fitted)} in the fit, but is {type_name(new)} in the new data"
        )
    if not new.dates:
        return replace(fitted, values=in_unit(new, fitted.unit).values)
    if fitted.zone is None and fitted.unit == 1 and not (new.zone is None or _is_utc(new.zone)):
        raise _zone_clash(new.zone)
    return replace(fitted, values=_in_zone(new, fitted.zone, fitted.unit).values)


def _common_template(times: Sequence[Times]) -> Times:
    """The first of some times, with a unit and a zone that suit them all."""
    first = times[0]
    if any(value.dates != first.dates for value in times):
        raise DataError("dates and durations can't be compared or combined")
    zones = {str(value.zone): value.zone for value in times if value.zone is not None}
    same_unit = len(zones) < 2 and all(value.unit == first.unit for value in times)
    return replace(
        first,
        unit=first.unit if same_unit else 1,
        zone=next(iter(zones.values()), None),
        native=first.dates and any(value.native for value in times),
    )


def _counted_like(value: Value, template: Times) -> Array:
    """A value's numbers in the unit and the zone of `template`."""
    if isinstance(value, Factor) and template.dates:
        value = parse_times(value, template.zone)
        if template.unit == DAY and not template.native:
            return np.floor(in_unit(value, DAY).values)  # Beside a Date, R drops the time of day.
    if not isinstance(value, Times):
        return numbers(value).ravel(order="F")
    if template.dates:
        return _in_zone(value, template.zone, template.unit).values
    return in_unit(value, template.unit).values


def in_common_unit(values: Sequence[Value]) -> tuple[list[Array], Times]:
    """The numbers of some values in one unit and zone, and a `Times` that has those.

    Text beside a date is a date on the same clock. Plain numbers count in the unit as it is.
    """
    template = _common_template([value for value in values if isinstance(value, Times)])
    return [_counted_like(value, template) for value in values], template


def timestamp_unit(inputs: Iterable[Value]) -> int | None:
    """The unit that a fit's timestamps share: days only if all are at midnight.

    A single timestamp, such as a cut-off, follows the columns. Over partitions, take the least.
    """
    stamps = list(filter(is_timestamps, inputs))
    if not stamps:
        return None
    columns = [value for value in stamps if len(value.values) > 1]
    return min(value.unit for value in columns or stamps)


def is_timestamps(value: object) -> TypeGuard[Times]:
    """Whether these are Python's timestamps, which may stand for R's `Date` or its `POSIXct`."""
    return isinstance(value, Times) and value.dates and value.native


def may_be_days(value: object) -> TypeGuard[Times]:
    """Whether these are timestamps at midnight, whose unit depends on the others in a fit."""
    return is_timestamps(value) and _at_midnight(clock(value))


def natural_difference(gaps: Array, state: dict) -> Times:
    """Seconds in R's automatic unit: the largest up to days that the shortest of them fills.

    The unit lasts in `state` from fitting to prediction. Over partitions, take the least.
    """
    if "unit" not in state:
        least = np.fmin.reduce(np.abs(gaps), initial=np.inf)
        filled_units = [unit for unit in (60, 3600, DAY) if unit <= least < np.inf]
        state["unit"] = max(filled_units, default=1)
    return Times(gaps / state["unit"], state["unit"], dates=False)


def _shift_dates(start: Times, by: Value, sign: int) -> Times:
    """Dates moved forwards or back by a duration, or by a number of their unit."""
    if isinstance(by, Times):
        step = in_unit(by, start.unit).values
        if start.unit == DAY and not start.native:
            step = np.round(step)  # R moves a Date by whole days.
        elif start.unit == DAY and start.zone and np.any(step % 1 > 0):
            # Hours pass in real time, even on a day when the clocks change.
            return in_unit(_shift_dates(in_unit(start, 1), by, sign), DAY)
    else:
        step = numbers(by).ravel(order="F")
    first, second = recycle(start.values, step)
    return replace(start, values=first + sign * second)


def _is_dates(value: Value) -> TypeGuard[Times]:
    return isinstance(value, Times) and value.dates


def add_times(left: Value, right: Value, sign: int, state: dict) -> Value:
    """`left + sign * right`, where either is a time."""
    if _is_dates(left) and not (_is_dates(right) or isinstance(right, Factor)):
        return _shift_dates(left, right, sign)
    if _is_dates(right) and sign > 0:
        if _is_dates(left):
            raise DataError("two dates can't be added; for their numbers, use `as.numeric`")
        return _shift_dates(right, left, sign)
    arrays, template = in_common_unit([left, right])
    first, second = recycle(*arrays)
    result = first + sign * second
    if not template.dates:
        return replace(template, values=result)
    if template.unit == DAY:
        return Times(result, DAY, dates=False)
    return natural_difference(result, state)


def to_pandas(value: Times) -> Array | pd.api.extensions.ExtensionArray:
    """Times for the user: timestamps, timedeltas, or for R's difftime plain numbers in its unit."""
    if value.dates:
        return to_timestamps(seconds(value), value.zone).array
    if value.native:
        return pd.to_timedelta(seconds(value), unit="s").array
    return value.values.copy()
