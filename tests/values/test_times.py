"""Python's many types of time, each of which must give the fit of the plain numbers."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    DataError,
    LmfitError,
    add1,
    coef,
    cut,
    fitted,
    lm,
    model_frame,
    model_matrix,
    nobs,
    predict,
)
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.values.vectors import DAY

NEW_YORK = "America/New_York"


def noisy(t):
    return pd.DataFrame({"t": t, "y": np.arange(len(t)) + np.random.default_rng(0).random(len(t))})


def hourly(zone=NEW_YORK):
    """Across the night when New York's clocks go forward."""
    return noisy(pd.date_range("2024-03-09", periods=72, freq="h", tz=zone))


def half_days():
    d = noisy(pd.date_range("2024-01-01", periods=40, freq="12h"))
    return d.assign(s=d.t - pd.to_timedelta(np.arange(40) % 10, unit="D"), day=d.t.dt.normalize())


def column(expression, d, **env):
    return np.asarray(model_matrix(lm(f"y ~ 0 + I({expression})", d, env=env)))[:, 0]


def held_as(d, container):
    if container == "objects":
        return d.astype({"t": object})
    if container == "seconds":
        return d.assign(t=d.t.dt.as_unit("s"))
    arrow = pytest.importorskip("pyarrow").Table.from_pandas(d)
    if container == "polars":
        return pytest.importorskip("polars").from_arrow(arrow)
    return arrow if container == "arrow" else arrow.to_pandas(types_mapper=pd.ArrowDtype)


CONTAINERS = ["objects", "seconds", "polars", "arrow", "arrow dtypes"]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("zone", [None, "UTC", NEW_YORK, "Asia/Tokyo"])
@pytest.mark.parametrize("step", ["D", "7h"])
def test_every_container_keeps_the_unit_and_the_zone(container, zone, step):
    d = noisy(pd.date_range("2024-03-07", periods=9, freq=step, tz=zone))
    numbers = 19789 + np.arange(9) if step == "D" else np.array([t.timestamp() for t in d.t])
    d.loc[4, "t"] = pd.NaT
    table = held_as(d, container)
    assert column("t", table).tolist() == np.delete(numbers, 4).tolist()
    assert column('as.numeric(format(t, "%H"))+1', table).tolist() == [*d.t.dropna().dt.hour + 1]
    fit = lm("y ~ t", d)
    assert np.allclose(predict(fit, held_as(d.iloc[:1], container)), fitted(fit).iloc[0])


@pytest.mark.parametrize("container", CONTAINERS)
def test_durations_are_days_in_every_container(container):
    d = noisy(pd.to_timedelta([6, None, 36, 48], unit="h"))
    assert column("t", held_as(d, container)).tolist() == [0.25, 1.5, 2]


@pytest.mark.parametrize("container", CONTAINERS[2:])
def test_plain_dates_stay_days_beside_timestamps(container):
    d = half_days().assign(day=lambda d: d.day.dt.date)
    assert column("as.numeric(day) + 0 * as.numeric(t)", held_as(d, container))[0] == 19723


@pytest.mark.parametrize(
    "midnight",
    [
        pd.Timestamp("2024-03-10", tz=NEW_YORK),
        pd.Timestamp("2024-03-10 14:00", tz="Asia/Tokyo"),
        pd.Timestamp("2024-03-10 05:00", tz="UTC"),
        datetime.date(2024, 3, 10),
        "2024-03-10",
        "2024/3/10 00:00",
        "2024-03-10T06:00:00+01:00",
    ],
)
def test_a_local_midnight_however_it_is_written(midnight):
    d = hourly()
    days = d[d.t.dt.hour == 0]
    for fit in (lm("y ~ t", d), lm("y ~ t", days)):
        assert np.allclose(predict(fit, {"t": [midnight]}), fitted(fit).loc[24])
    assert nobs(lm("y ~ 1", d, subset="t < at", env={"at": midnight})) == 24


def test_a_time_without_a_zone_is_not_guessed():
    noon = pd.Timestamp("2024-03-10 12:00")
    with pytest.raises(DataError, match="tz_localize"):
        predict(lm("y ~ t", hourly()), {"t": [noon]})
    with pytest.raises(DataError, match="tz_localize"):
        predict(lm("y ~ t", hourly(None)), {"t": [noon.tz_localize(NEW_YORK)]})
    with pytest.raises(LmfitError, match="tz_localize"):
        lm("y ~ 1", hourly(), subset="t < noon", env={"noon": noon})


@pytest.mark.parametrize(
    "week", [pd.Timedelta(days=7), datetime.timedelta(7), np.timedelta64(168, "h")]
)
@pytest.mark.parametrize(("subset", "rows"), [("t > max(t) - week", 14), ("t - s > week", 8)])
def test_a_duration_keeps_its_unit(subset, rows, week):
    assert nobs(lm("y ~ 1", half_days(), subset=subset, env={"week": week})) == rows


@pytest.mark.parametrize(
    "start",
    [
        datetime.date(2024, 1, 3),
        datetime.datetime(2024, 1, 3),
        np.datetime64("2024-01-03"),
        np.array(np.datetime64("2024-01-03", "ns")),
        pd.Period("2024-01-03"),
    ],
)
def test_single_dates_from_the_caller(start):
    assert column("day - start", half_days(), start=start)[:3].tolist() == [-2, -2, -1]
    assert nobs(lm("y ~ 1", half_days(), subset="t < start", env={"start": start})) == 4


def test_time_since_the_first_day():
    frame = model_frame(lm("y ~ I(t - min(day))", half_days()))
    assert frame.iloc[:2, 1].tolist() == [0, 43200]


def test_timestamp_columns_share_a_unit_and_a_cut_off_follows_them():
    d, noon = half_days(), pd.Timestamp("2024-01-01 12:00")
    assert column("-as.numeric(day) + as.numeric(t)", d)[1] == 43200
    assert column("as.numeric(day) - as.numeric(noon)", d, noon=noon)[0] == -0.5


def test_the_unit_can_be_set_beforehand():
    scope = Scope(half_days(), {}, memory=Memory(time_unit=1))
    assert scope.variable("day").values[0] == 19723 * DAY


def test_a_difference_keeps_its_unit_for_new_data():
    d = half_days()
    fit = pickle.loads(pickle.dumps(lm("y ~ I(t - s) + day", d)))
    assert np.allclose(predict(fit, d.iloc[[2, 4]]), fitted(fit).iloc[[2, 4]])


def test_further_columns_beside_promoted_timestamps():
    d = half_days().assign(x=np.arange(40) % 3)
    found = add1(lm("y ~ day + I(t - s)", d), "~ . + x")["RSS"].iloc[1]
    assert np.isclose(found, ((d.y - fitted(lm("y ~ day + I(t - s) + x", d))) ** 2).sum())


def test_dates_and_durations_are_not_mixed():
    d = half_days()
    with pytest.raises(DataError, match="durations in the new data"):
        predict(lm("y ~ t", d), {"t": [pd.Timedelta(days=1)]})
    with pytest.raises(LmfitError, match="dates and durations"):
        lm("y ~ 1", d, subset="t > t - s")


def test_periods_count_from_their_first_day():
    d = noisy(pd.period_range("2024-01", periods=5, freq="M"))
    starts = d.assign(t=d.t.dt.to_timestamp())
    assert np.allclose(coef(lm("y ~ t", d.astype({"t": object}))), coef(lm("y ~ t", starts)))


def test_cut_takes_dates_outside_a_formula_too():
    months = cut(pd.to_datetime(["2024-01-31", "2024-03-01"]), "month")
    assert list(months) == ["2024-01-01", "2024-03-01"]


def test_a_ratio_of_durations_has_no_unit():
    assert column("(t - s) / hour", half_days(), hour=pd.Timedelta(hours=1))[1] == 24


@pytest.mark.parametrize("basis", ["bs", "ns"])
def test_knots_take_the_unit_of_their_variable(basis):
    fit = lm(f'y ~ {basis}(t, knots = as.Date("2024-01-09"))', half_days())
    plain = lm(f"y ~ {basis}(as.numeric(t), knots = 19731 * 86400)", half_days())
    assert np.allclose(coef(fit), coef(plain))


def test_formatted_parts_are_categories_though_they_look_like_numbers():
    assert lm('y ~ format(t, "%H")', hourly()).rank == 24
