"""Timestamps at midnight count in days or in seconds, but never quietly in both."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    DataError,
    add1,
    coef,
    glm,
    lm,
    model_frame,
    predict,
    runif,
    set_seed,
    step,
    summary,
    vcovHC,
)


def visits(zone=None):
    rng = np.random.default_rng(3)
    days, hours = np.arange(40), rng.integers(1, 2000, 40)
    start = pd.Timestamp("2024-03-01")
    return pd.DataFrame(
        {
            "day": pd.date_range(start, periods=40, tz=zone),
            "t": start.tz_localize(zone) + pd.to_timedelta(hours, "h"),
            "by_day": days + rng.normal(size=40),
            "by_both": days + hours / 24 + rng.normal(size=40),
        }
    )


@pytest.mark.parametrize(
    "terms",
    [
        'I(as.numeric(day) - as.numeric(as.POSIXct("2024-03-01")))',
        'pmax(unclass(day), as.integer(as.POSIXct("2024-03-09")))',
        't + I(as.numeric(day) - as.numeric(as.Date("2024-03-01")))',
    ],
)
def test_numbers_of_days_and_of_seconds_are_not_mixed(terms):
    with pytest.raises(DataError, match="mixes numbers of days with numbers of seconds"):
        lm(f"by_day ~ {terms}", visits())


@pytest.mark.parametrize(
    ("term", "unit"),
    [
        ('as.numeric(as.POSIXct(day)) - as.numeric(as.POSIXct("2024-03-01"))', 86400),
        ('as.numeric(as.Date(day, tz = "")) - as.numeric(as.Date("2024-03-01"))', 1),
        ('as.numeric(day) - as.numeric(as.Date("2024-03-01"))', 1),
        ("as.numeric(day) - as.numeric(min(day))", 1),
    ],
)
def test_a_unit_that_is_spelt_out(term, unit):
    fit = lm(f"by_day ~ I({term})", visits())
    np.testing.assert_allclose(model_frame(fit).iloc[:, 1], np.arange(40) * unit)


@pytest.mark.parametrize(
    ("start", "scope", "chosen"),
    [
        ("by_both ~ day", "~ . + t", "by_both ~ day + t"),
        ("by_both ~ t", "~ . + day", "by_both ~ t + day"),
        ("by_both ~ poly(day, 1)", "~ . + t", "by_both ~ poly(day, 1) + t"),
        ("by_day ~ 1", "~ day + t", "by_day ~ day"),
        ("by_day ~ day + t", None, "by_day ~ day"),
    ],
)
def test_step_gives_the_unit_of_a_new_fit(start, scope, chosen):
    d = visits()
    found, expected = (
        step(lm(start, d, subset="-3"), scope, trace=0, k=9),
        lm(chosen, d, subset="-3"),
    )
    assert list(coef(found).index) == list(coef(expected).index)
    np.testing.assert_allclose(coef(found), coef(expected), rtol=1e-6)
    np.testing.assert_allclose(predict(found, d[:3]), predict(expected, d[:3]), rtol=1e-6)


def test_candidates_are_not_scored_in_another_unit():
    d = visits("Europe/Paris")
    with pytest.raises(DataError, match="counts midnights in days"):
        add1(lm("by_both ~ pmax(as.numeric(day), 19800)", d), "~ . + t")
    fit = lm('by_both ~ as.Date(day, tz = "")', d)
    wider = lm('by_both ~ as.Date(day, tz = "") + t', d)
    assert add1(fit, "~ . + t").loc["t", "RSS"] == pytest.approx(wider.deviance)


def test_settling_the_unit_does_not_draw_random_numbers_again():
    set_seed(1)
    drawn = model_frame(lm("by_both ~ day + t + rnorm(40)", visits()))["rnorm(40)"]
    found = [drawn.iloc[0], drawn.iloc[-1], runif(1)]
    np.testing.assert_allclose(np.hstack(found), [-0.626453810742, 0.763175748458, 0.434659484774])


def in_partitions(table):
    return pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=3)


def test_partitions_refuse_the_same_mixtures():
    parts = in_partitions(visits("Europe/Paris"))
    with pytest.raises(DataError, match="mixes numbers of days with numbers of seconds"):
        lm('by_day ~ I(as.numeric(day) - as.numeric(as.POSIXct("2024-03-01")))', parts)
    with pytest.raises(DataError, match="counts midnights in days"):
        add1(lm("by_both ~ pmax(as.numeric(day), 19800)", parts), "~ . + t")
    with pytest.raises(DataError, match="rows in use depend on the unit"):
        add1(lm("by_both ~ day", parts, subset="as.numeric(day) > 19800"), "~ . + t")


@pytest.mark.parametrize("fit", [lm, glm])
@pytest.mark.parametrize(
    ("start", "scope"),
    [
        ("by_both ~ day", "~ . + t"),
        ("by_both ~ t", "~ . + day"),
        ("by_both ~ poly(day, 1)", "~ . + t"),
        ("by_both ~ I(day - mean(day))", "~ . + t"),
        ("by_day ~ day", "~ . + t"),
        ("by_day ~ 1", "~ day + t"),
        ("by_day ~ day + t", "~ ."),
    ],
)
def test_partitions_step_in_the_same_unit(start, scope, fit):
    def printed(rows):
        found = step(fit(start, data=rows, subset="by_day < 35"), scope, trace=0, k=9)
        return str(summary(found)), str(predict(found, visits()[:3])), str(vcovHC(found))

    assert printed(in_partitions(visits())) == printed(visits())
