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
from lmfit_r.language.functions import bases, cutting, maths, vectors
from lmfit_r.language.functions.periods import (
    MONTHS_IN,
    SECONDS_IN,
    from_clock,
    month_numbers,
    period_breaks,
    period_starts,
    read_period,
    step_periods,
    steps_past,
)
from lmfit_r.values import times
from lmfit_r.values.clocks import (
    DAY,
    Zone,
    clock_of,
    format_clock,
    instants_of,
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

_FOR_NUMBERS = maths.TABLE | vectors.TABLE | bases.TABLE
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


def _require_dates(x: Value, function: str) -> Times:
    if not (isinstance(x, Times) and x.dates):
        found = type_name(x)
        raise DataError(f"`{function}()` takes dates or times here, not {found}; see `as.Date`")
    return x


def _counted_from(x: Value, origin: Value | None, unit: int) -> Array:
    """Numbers that count from `origin`, as numbers that count from 1970."""
    start = 0 if origin is None else times.seconds(_as_timestamps(origin)) / unit
    return flat_numbers(x) + start


def _as_date(
    x: Value, format: Value | None = None, origin: Value | None = None, tz: Value | None = None
) -> Times:
    """R's `as.Date`. Its second argument is the origin of numbers, and the zone of timestamps."""
    if isinstance(x, Factor):
        clock = times.parse_times(x, form=_word(format)).values
    elif isinstance(x, Times):
        clock = _clock_for_date(_require_dates(x, "as.Date"), format if tz is None else tz)
    else:
        return Times(_counted_from(x, format if origin is None else origin, DAY), DAY, dates=True)
    return Times(np.floor(clock / DAY), DAY, dates=True)


def _clock_for_date(x: Times, tz: Value | None) -> Array:
    """R takes the day in UTC, whatever the zone of the timestamps, unless `tz` is given."""
    if tz is not None and x.zone is not None:
        return clock_of(times.seconds(x), _zone(tz) or x.zone)
    return times.clock(x) if x.unit == DAY else clock_of(times.seconds(x), None)


def _as_timestamps(
    x: Value, tz: Value | None = None, format: Value | None = None, origin: Value | None = None
) -> Times:
    if isinstance(x, Factor):
        return times.parse_times(x, _zone(tz), _word(format))
    if not isinstance(x, Times):
        return Times(_counted_from(x, origin, 1), 1, True, _zone(tz))
    zone = _zone(tz, _require_dates(x, "as.POSIXct").zone) or x.zone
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
        dates = _require_dates(end, "difftime")
        if dates.unit == DAY and not dates.native and zoned:
            ends[place] = _as_timestamps(dates)
    arrays, kind = times.in_common_unit(ends)
    gaps = np.subtract(*recycle(*arrays)) * kind.unit
    if units is None or _word(units) == "auto":
        return times.natural_difference(gaps, state)
    return Times(gaps / _unit(units), _unit(units), dates=False)


def _as_difftime(tim: Value, units: Value) -> Value:
    return tim if isinstance(tim, Times) else Times(flat_numbers(tim), _unit(units), dates=False)


def _format_code(stamps: pd.DatetimeIndex, code: str) -> list[str]:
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
    dates = _require_dates(x, "format")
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
    # The split puts the `%` codes at the odd places, and the text between them at the even ones.
    pieces = [
        _format_code(stamps, piece[1]) if place % 2 else [piece] * len(stamps)
        for place, piece in enumerate(re.split("(%.)", form))
    ]
    labels = ["".join(parts) for parts in zip(*pieces)]
    return merge_levels(Factor(codes, labels, text=True, formatted=True), labels)


def _named_part(name: str, code: str) -> Callable[..., Value]:
    def part(x: Value, abbreviate: Value | bool = False) -> Value:
        form = f"%{code.lower() if flag(abbreviate, 'abbreviate') else code}"
        return _format(_require_dates(x, name), Factor(np.zeros(1, np.intp), [form], text=True))

    return part


def _quarters(x: Value) -> Value:
    found = as_text(
        as_factor(month_numbers(times.clock(_require_dates(x, "quarters"))) % 12 // 3 + 1)
    )
    return replace(found, levels=[f"Q{level}" for level in found.levels])


def _seq(
    from_: Value, to: Value | None = None, by: Value | None = None, length_out: Value | None = None
) -> Value:
    if to is None and by is None and length_out is None:
        return _FOR_NUMBERS["seq"](from_)
    if not any(isinstance(end, Times) for end in (from_, to)):
        raise DataError("`seq()` in steps of a duration must start from a date or a duration")
    ends, kind = times.in_common_unit([from_] if to is None else [from_, to])
    if not isinstance(by, Factor):
        step = times.in_unit(by, kind.unit).values if isinstance(by, Times) else by
        last = None if to is None else ends[1]
        return replace(kind, values=array_of(_FOR_NUMBERS["seq"](ends[0], last, step, length_out)))
    start, period = replace(kind, values=np.array([scalar(ends[0], "from")])), read_period(by)
    if length_out is not None:
        return step_periods(
            start, *period, whole(length_out, "length.out", 0, limits.GENERATED_VALUES)
        )
    end = scalar(ends[-1], "to")
    if to is None or end < start.values[0]:
        raise DataError("`seq()` needs an end that its steps can reach")
    found = step_periods(start, *period, steps_past(start, end, *period)).values
    return replace(kind, values=found[found <= end])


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
            state["points"] = period_breaks(x, breaks, monday, closed)
        elif isinstance(breaks, Times) or (dates and isinstance(breaks, Factor)):
            state["points"] = np.unique(times.as_fitted("breaks", breaks, x).values)
        elif dates and labels is None:
            raise DataError('cut dates at other dates, or by a period such as "month"')
    if isinstance(x, Times) and dates and labels is None:
        starts = format_clock(times.clock(replace(x, values=state["points"][:-1])))
        labels = Factor(np.arange(len(starts)), starts, text=True)
    options = (labels, include_lowest, closed, dig_lab, ordered_result)
    return cutting.make_cut(flat_numbers(x), breaks, *options, state=state)


def _rounding(name: str) -> Callable[..., Value]:
    def rounded(x: Value, units: Value | None = None, digits: Value | None = None) -> Value:
        if not isinstance(x, Times):
            raise DataError(f"`{name}()` takes a number of digits, not a time")
        if not x.dates or (x.unit == DAY and not isinstance(units, Factor)):
            places = [value for value in (units, digits) if value is not None]
            return replace(x, values=array_of(_FOR_NUMBERS[name](x.values, *places[:1])))
        period = "sec" if units is None else read_period(units)[1]
        if name == "round" and period in MONTHS_IN:
            raise DataError("`round()` goes up to days; for longer periods use `trunc()`")
        local = times.clock(x)
        if name == "round":
            local = local + SECONDS_IN[period] / 2
        starts = period_starts(local, period)
        if (
            x.unit == 1 and SECONDS_IN.get(period, DAY) < DAY
        ):  # The hour that comes twice stays two.
            return replace(x, values=x.values + (starts - times.clock(x)))
        return from_clock(starts, x)

    return rounded


def _of_several(name: str) -> Callable[..., Value]:
    """A function whose arguments meet in one unit, which its result has too."""

    @wraps(_FOR_NUMBERS[name])
    def method(*values: Value, **options: Any) -> Value:
        arrays, kind = times.in_common_unit(values)
        result = replace(kind, values=array_of(_FOR_NUMBERS[name](*arrays, **options)))
        if name in ("pmin", "pmax") and isinstance(values[0], Times) and not kind.dates:
            return times.in_unit(result, values[0].unit)
        return result

    return method


def _of_one(name: str) -> Callable[..., Value]:
    """A function whose result is of the kind of its first argument."""

    @wraps(_FOR_NUMBERS[name])
    def method(x: Value, **options: Any) -> Value:
        result = _FOR_NUMBERS[name](flat_numbers(x), **options)
        return replace(x, values=array_of(result)) if isinstance(x, Times) else result

    return method


def _basis(name: str) -> Callable[..., Value]:
    """A basis whose knots or centre are put in the unit of its variable."""

    @wraps(_FOR_NUMBERS[name])
    def method(x: Value, **options: Any) -> Value:
        for key, option in options.items():
            if isinstance(x, Times) and isinstance(option, Times) and x.dates == option.dates:
                options[key] = times.as_fitted(key, option, x)
        return _FOR_NUMBERS[name](x, **options)

    return method


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    """Plain numbers, as in R, but in the unit of the first branch that has one."""
    if isinstance(yes, Times) and isinstance(no, Times) and yes.dates == no.dates:
        no = times.as_fitted("no", no, yes)
    return _FOR_NUMBERS["ifelse"](test, yes, no)


def _diff(x: Value, lag: Value | None = None, *, state: dict) -> Value:
    values = flat_numbers(x)
    apart = 1 if lag is None else whole(lag, "lag", 1, length(x))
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
