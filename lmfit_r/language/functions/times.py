"""Functions of dates and times, and the methods that other functions have for them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.language.functions import bases, factors, maths, vectors
from lmfit_r.values import times
from lmfit_r.values.clocks import (
    DAY,
    Zone,
    clock_of,
    format_clock,
    instants_of,
    seconds_of,
    to_timestamps,
)
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import (
    Factor,
    Times,
    Value,
    array_of,
    as_factor,
    as_text,
    flag,
    length,
    merge_levels,
    recycle,
    scalar,
    strings,
    type_name,
    whole,
)

_PLAIN = maths.TABLE | vectors.TABLE | bases.TABLE
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_STEPS = {name[:-1]: unit for name, unit in times.UNITS.items()} | {"DSTday": DAY}
# Spelt here, since Python's own follow the process's locale.
_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _word(value: Value | None) -> str | None:
    return None if value is None else strings(value)[0]


def _zone(tz: Value | None, default: Zone = None) -> Zone:
    return default if tz is None else times.zone_named(strings(tz)[0])


def _unit(units: Value) -> int:
    found = [unit for name, unit in times.UNITS.items() if name.startswith(strings(units)[0])]
    if len(found) != 1:
        raise DataError(f"`units` must be one of {', '.join(times.UNITS)}")
    return found[0]


def _dates(x: Value, function: str) -> Times:
    if not (isinstance(x, Times) and x.dates):
        found = type_name(x)
        raise DataError(f"`{function}()` takes dates or times here, not {found}; see `as.Date`")
    return x


def _since(x: Value, origin: Value | None, unit: int) -> Array:
    start = 0 if origin is None else times.seconds(_as_timestamps(origin)) / unit
    return flat_numbers(x) + start


def _as_date(
    x: Value, format: Value | None = None, origin: Value | None = None, tz: Value | None = None
) -> Times:
    if isinstance(x, Factor):
        local = times.parse_times(x, form=_word(format)).values
    elif not isinstance(x, Times):
        # The second argument is R's `origin` for numbers, and its `tz` for timestamps.
        return Times(_since(x, format if origin is None else origin, DAY), DAY, dates=True)
    else:
        tz = format if tz is None else tz
        own = _dates(x, "as.Date").unit == DAY and (tz is None or x.zone is None)
        # R takes the day in UTC, whatever the zone of the timestamps, unless `tz` is given.
        zone = None if tz is None or x.zone is None else _zone(tz) or x.zone
        local = times.clock(x) if own else clock_of(times.seconds(x), zone)
    return Times(np.floor(local / DAY), DAY, dates=True)


def _as_timestamps(
    x: Value, tz: Value | None = None, format: Value | None = None, origin: Value | None = None
) -> Times:
    if isinstance(x, Factor):
        return times.parse_times(x, _zone(tz), _word(format))
    if not isinstance(x, Times):
        return Times(_since(x, origin, 1), 1, True, _zone(tz))
    zone = _zone(tz, _dates(x, "as.POSIXct").zone) or x.zone
    if x.zone is None and x.native:
        return Times(instants_of(times.clock(x), zone), 1, True, zone)
    if x.zone is None and x.unit == DAY:  # A Date is its midnight in UTC, whatever `tz` is.
        zone = zone or times.zone_named("UTC")
    return Times(times.seconds(x), 1, True, zone)


def _difftime(
    time1: Value, time2: Value, tz: Value | None = None, units: Value | None = None, *, state: dict
) -> Value:
    ends = [time1, time2]
    if tz is not None or not any(isinstance(end, Times) for end in ends):
        ends = [_as_timestamps(end, tz) for end in ends]
    # To R's `difftime`, a Date is a midnight in UTC.
    zoned = any(isinstance(end, Times) and end.zone and end.unit == 1 for end in ends)
    for place, end in enumerate(ends):
        if isinstance(end, Factor):
            continue
        dates = _dates(end, "difftime")
        if dates.unit == DAY and not dates.native and zoned:
            ends[place] = _as_timestamps(dates)
    arrays, kind = times.in_common_unit(ends)
    gaps = np.subtract(*recycle(*arrays)) * kind.unit
    if units is None or _word(units) == "auto":
        return times.natural_difference(gaps, state)
    return Times(gaps / _unit(units), _unit(units), dates=False)


def _as_difftime(tim: Value, units: Value) -> Value:
    return tim if isinstance(tim, Times) else Times(flat_numbers(tim), _unit(units), dates=False)


def _field(stamps: pd.DatetimeIndex, code: str) -> list[str]:
    """One `%` code of R's `strftime`."""
    if code in "aA":
        return [_DAY_NAMES[day][: 3 if code == "a" else None] for day in stamps.day_of_week]
    if code in "bhB":
        return [_MONTH_NAMES[month - 1][: None if code == "B" else 3] for month in stamps.month]
    if code == "p":
        return ["AM" if hour < 12 else "PM" for hour in stamps.hour]
    if code in "CdDeFgGHIjklmMRSTuUVwWyYzZ%":
        return stamps.strftime(f"%{code}").tolist()
    raise DataError(f"the format code `%{code}` is not supported")


def _format(x: Value, format: Value | None = None, tz: Value | None = None) -> Factor:
    dates = _dates(x, "format")
    if tz is not None and dates.zone is not None:
        dates = _as_timestamps(dates, tz)
    form = _word(format)
    if not form:
        local = np.floor(times.clock(dates))
        form = "%F %T" if (dates.unit == 1 or dates.native) and np.any(local % DAY > 0) else "%F"
    counts = np.floor(times.seconds(dates))
    zone = dates.zone or times.zone_named("UTC")
    if not re.search("%[HIklMpRSTzZ]", form):  # Then each day need be spelt only once.
        counts, zone = np.floor(times.clock(dates) / DAY) * DAY, None
    codes, distinct = pd.factorize(counts)
    stamps = to_timestamps(distinct, zone)
    pieces = [
        _field(stamps, piece[1]) if place % 2 else [piece] * len(stamps)
        for place, piece in enumerate(re.split("(%.)", form))
    ]
    labels = ["".join(parts) for parts in zip(*pieces)]
    return merge_levels(Factor(codes, labels, text=True, formatted=True), labels)


def _named_part(name: str, code: str) -> Callable[..., Value]:
    def part(x: Value, abbreviate: Value | bool = False) -> Value:
        form = f"%{code.lower() if flag(abbreviate, 'abbreviate') else code}"
        return _format(_dates(x, name), Factor(np.zeros(1, np.intp), [form], text=True))

    return part


def _month_numbers(clock: Array) -> Array:
    """Months since January 1970."""
    stamps = to_timestamps(clock)
    return np.asarray((stamps.year - 1970) * 12 + stamps.month - 1, dtype=float)


def _month_starts(months: Array) -> Array:
    starts = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[s]")
    return np.where(np.isnan(months), np.nan, seconds_of(pd.DatetimeIndex(starts)))


def _quarters(x: Value) -> Value:
    found = as_text(as_factor(_month_numbers(times.clock(_dates(x, "quarters"))) % 12 // 3 + 1))
    return replace(found, levels=[f"Q{level}" for level in found.levels])


def _period(spec: Value) -> tuple[int, str]:
    """ "2 weeks" as (2, "week")."""
    count, _, word = strings(spec)[0].rpartition(" ")
    known = [*_STEPS, *_MONTHS]
    found = [name for name in known if f"{name}s".startswith(word)]
    if len(found) != 1 or not re.fullmatch(r"([1-9]\d{0,8})?", count):
        raise DataError(f'a period is written as "month" or "2 weeks", with {", ".join(known)}')
    return int(count or 1), found[0]


def _period_starts(clock: Array, name: str, monday: bool = True) -> Array:
    if name in _MONTHS:
        return _month_starts(_month_numbers(clock) // _MONTHS[name] * _MONTHS[name])
    shift = (3 if monday else 4) * DAY if name == "week" else 0  # 1970 began on a Thursday.
    return (clock + shift) // _STEPS[name] * _STEPS[name] - shift


def _from_clock(clock: Array, kind: Times) -> Times:
    return replace(kind, values=clock / DAY if kind.unit == DAY else instants_of(clock, kind.zone))


def _stepped(start: Times, count: int, name: str, steps: int) -> Times:
    """`start` and the times whole periods later. A 31st runs over into the next month, as in R."""
    limits.check(steps, limits.GENERATED_VALUES, "the sequence is too long")
    counts, local = count * np.arange(steps), times.clock(start)
    if name in _MONTHS:
        month = _month_numbers(local)
        later = _month_starts(month + counts * _MONTHS[name])
        return _from_clock(later + (local - _month_starts(month)), start)
    if name == "DSTday":
        return _from_clock(local + counts * DAY, start)
    return replace(start, values=start.values + counts * _STEPS[name] / start.unit)


def _steps_past(start: Times, end: float, count: int, name: str) -> int:
    """A number of steps that is sure to go past `end`."""
    shortest = 28 * DAY * _MONTHS[name] if name in _MONTHS else _STEPS[name]
    return int((end - start.values[0]) * start.unit / (count * shortest)) + 3


def _seq(
    from_: Value, to: Value | None = None, by: Value | None = None, length_out: Value | None = None
) -> Value:
    if to is None and by is None and length_out is None:
        return _PLAIN["seq"](from_)
    if not any(isinstance(end, Times) for end in (from_, to)):
        raise DataError("`seq()` in steps of a duration must start from a date or a duration")
    ends, kind = times.in_common_unit([from_] if to is None else [from_, to])
    if not isinstance(by, Factor):
        step = times.in_unit(by, kind.unit).values if isinstance(by, Times) else by
        last = None if to is None else ends[1]
        return replace(kind, values=array_of(_PLAIN["seq"](ends[0], last, step, length_out)))
    start, period = replace(kind, values=np.array([scalar(ends[0], "from")])), _period(by)
    if length_out is not None:
        return _stepped(start, *period, whole(length_out, "length.out", 0, limits.GENERATED_VALUES))
    end = scalar(ends[-1], "to")
    if to is None or end < start.values[0]:
        raise DataError("`seq()` needs an end that its steps can reach")
    found = _stepped(start, *period, _steps_past(start, end, *period)).values
    return replace(kind, values=found[found <= end])


def _period_breaks(x: Times, spec: Value, monday: bool, right: bool) -> Array:
    count, name = _period(spec)
    low, high = np.fmin.reduce(x.values), np.fmax.reduce(x.values)
    if np.isnan(low):
        raise DataError("there are no dates to cut")
    first = times.clock(replace(x, values=np.array([low])))
    start = _from_clock(_period_starts(first, name, monday), x)
    steps = _steps_past(start, high, count, name)
    limits.check(steps, limits.LEVELS, "there are too many periods")
    points = _stepped(start, count, name, steps).values
    return points[: np.searchsorted(points, high, side="left" if right else "right") + 1]


def cut_times(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool | None = None,
    dig_lab: Value | None = None,
    ordered_result: Value | bool = False,
    start_on_monday: Value | bool = True,
    *,
    state: dict,
) -> Value:
    """R's `cut` of dates, whose intervals are closed on the left and named by their starts."""
    dates = isinstance(x, Times) and x.dates
    closed = not dates if right is None else flag(right, "right")
    if isinstance(x, Times) and "points" not in state:
        if dates and isinstance(breaks, Factor) and length(breaks) == 1:
            monday = flag(start_on_monday, "start.on.monday")
            state["points"] = _period_breaks(x, breaks, monday, closed)
        elif isinstance(breaks, Times) or (dates and isinstance(breaks, Factor)):
            state["points"] = np.unique(times.as_fitted("breaks", breaks, x).values)
        elif dates and labels is None:
            raise DataError('cut dates at other dates, or by a period such as "month"')
    if isinstance(x, Times) and dates and labels is None:
        starts = format_clock(times.clock(replace(x, values=state["points"][:-1])))
        labels = Factor(np.arange(len(starts)), starts, text=True)
    options = (labels, include_lowest, closed, dig_lab, ordered_result)
    return factors.make_cut(flat_numbers(x), breaks, *options, state=state)


def _rounding(name: str) -> Callable[..., Value]:
    def rounded(x: Value, units: Value | None = None, digits: Value | None = None) -> Value:
        if not isinstance(x, Times):
            raise DataError(f"`{name}()` takes a number of digits, not a time")
        if not x.dates or (x.unit == DAY and not isinstance(units, Factor)):
            places = [value for value in (units, digits) if value is not None]
            return replace(x, values=array_of(_PLAIN[name](x.values, *places[:1])))
        period, local = "sec" if units is None else _period(units)[1], times.clock(x)
        if name == "round" and period in _MONTHS:
            raise DataError("`round()` goes up to days; for longer periods use `trunc()`")
        local = local + (_STEPS[period] / 2 if name == "round" else 0)
        starts = _period_starts(local, period)
        if x.unit == 1 and _STEPS.get(period, DAY) < DAY:  # The hour that comes twice stays two.
            return replace(x, values=x.values + (starts - times.clock(x)))
        return _from_clock(starts, x)

    return rounded


def _of_several(name: str) -> Callable[..., Value]:
    """A function whose arguments meet in one unit, which its result has too."""

    @wraps(_PLAIN[name])
    def method(*values: Value, **options: Any) -> Value:
        arrays, kind = times.in_common_unit(values)
        result = replace(kind, values=array_of(_PLAIN[name](*arrays, **options)))
        if name in ("pmin", "pmax") and isinstance(values[0], Times) and not kind.dates:
            return times.in_unit(result, values[0].unit)
        return result

    return method


def _of_one(name: str) -> Callable[..., Value]:
    """A function whose result is of the kind of its first argument."""

    @wraps(_PLAIN[name])
    def method(x: Value, **options: Any) -> Value:
        result = _PLAIN[name](flat_numbers(x), **options)
        return replace(x, values=array_of(result)) if isinstance(x, Times) else result

    return method


def _basis(name: str) -> Callable[..., Value]:
    """A basis whose knots or centre are put in the unit of its variable."""

    @wraps(_PLAIN[name])
    def method(x: Value, **options: Any) -> Value:
        for key, own in options.items():
            if isinstance(x, Times) and isinstance(own, Times):
                options[key] = times.as_fitted(key, own, x) if x.dates == own.dates else own
        return _PLAIN[name](x, **options)

    return method


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    """Plain numbers, as in R, but in the unit of the first branch that has one."""
    if isinstance(yes, Times) and isinstance(no, Times):
        no = times.as_fitted("no", no, yes) if yes.dates == no.dates else no
    return _PLAIN["ifelse"](test, yes, no)


def _diff(x: Value, lag: Value | None = None, *, state: dict) -> Value:
    apart, values = 1 if lag is None else whole(lag, "lag", 1, length(x)), flat_numbers(x)
    if not isinstance(x, Times):
        raise DataError("`lag` must be a number of rows")
    later, earlier = replace(x, values=values[apart:]), replace(x, values=values[:-apart])
    return times.add_times(later, earlier, -1, state)


def _as_numeric(x: Value, units: Value | None = None) -> Value:
    if units is None or not isinstance(x, Times) or x.dates or _word(units) == "auto":
        return flat_numbers(x)
    return times.in_unit(x, _unit(units)).values


TABLE: dict[str, Callable[..., Value]] = {
    "as.Date": _as_date,
    "as.POSIXct": _as_timestamps,
    "difftime": _difftime,
    "as.difftime": _as_difftime,
    "format": _format,
    "strftime": _format,
    "months": _named_part("months", "B"),
    "weekdays": _named_part("weekdays", "A"),
    "quarters": _quarters,
}
# These take the place of the functions of the same names when an argument is a time.
METHODS: dict[str, Callable[..., Value]] = {
    **{name: _of_several(name) for name in ("c", "min", "max", "range", "sum", "pmin", "pmax")},
    **{name: _of_one(name) for name in ("mean", "median", "quantile", "abs", "cumsum")},
    **{name: _of_one(name) for name in ("floor", "ceiling", "signif")},
    **{name: _basis(name) for name in ("bs", "ns", "scale")},
    "round": _rounding("round"),
    "trunc": _rounding("trunc"),
    "ifelse": _ifelse,
    "diff": _diff,
    "seq": _seq,
    "cut": cut_times,
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
}
