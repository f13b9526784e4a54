"""The numbers are R's: `quantile(type = 2)`, `table` and the tests of its stats package."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import LmfitError, LmfitWarning, data, tbl_summary


def rows(table):
    frame = table.to_frame()
    return [[label, *cells] for label, cells in zip(frame.index, frame.to_numpy().tolist())]


def test_the_defaults(birthwt):
    table = tbl_summary(birthwt, "smoke", {"age": "Age"}, include=["age", "race", "ht", "low"])
    assert rows(table.add_p()) == [
        ["Age", "23 (20, 26)", "22 (19, 26)", "0.5"],
        ["race", "", "", "<0.001"],
        ["1", "44 (38%)", "52 (70%)", ""],
        ["2", "16 (14%)", "10 (14%)", ""],
        ["3", "55 (48%)", "12 (16%)", ""],
        ["ht", "7 (6.1%)", "5 (6.8%)", ">0.9"],
        ["low", "29 (25%)", "30 (41%)", "0.026"],
    ]
    assert str(table.add_p()).endswith(
        "Median (Q1, Q3); n (%)\n"
        "Wilcoxon rank sum test; Pearson's Chi-squared test; Fisher's exact test"
    )
    headers = table.add_overall().add_n().to_frame().columns.tolist()
    assert headers == ["N", "Overall, N = 189", "0, N = 115", "1, N = 74"]


@pytest.mark.parametrize(
    ("by", "name", "test", "expected"),
    [
        ("smoke", "age", None, 5.141433e-01),
        ("smoke", "lwt", "t.test", 5.611406e-01),
        ("smoke", "low", {"low": "chisq.test"}, 3.957697e-02),
        ("smoke", "race", "t.test", 1.865289e-05),
        ("race", "lwt", None, 9.300883e-04),
        ("race", "lwt", {"all_continuous()": "oneway_test"}, 1.580406e-03),
    ],
)
def test_p_values(birthwt, by, name, test, expected):
    table = tbl_summary(birthwt, by, include=name).add_p(test, pvalue_fun=repr)
    assert float(rows(table)[0][-1]) == pytest.approx(expected, rel=1e-6)


def test_means_decimals_and_percentages(birthwt, mtcars):
    table = tbl_summary(
        birthwt,
        "smoke",
        statistic="{mean} ({sd})",
        digits={"lwt": [1, 2]},
        value={"race": 2},
        percent="row",
        include=["lwt", "race"],
    )
    assert rows(table) == [
        ["lwt", "130.9 (28.43)", "128.1 (33.79)"],
        ["race", "16 (62%)", "10 (38%)"],
    ]
    assert "130.896" in table.to_html(digits=3)
    assert rows(tbl_summary(mtcars, include="mpg")) == [["mpg", "19.2 (15.4, 22.8)"]]


@pytest.mark.parametrize("form", ["plain", "nullable", "arrow", "polars"])
def test_missing_values(form):
    air = data("airquality")
    if form == "polars":
        air = pytest.importorskip("polars").DataFrame({"Ozone": air.Ozone.to_numpy(float)})
    elif form != "plain":
        air = air.convert_dtypes(dtype_backend="pyarrow" if form == "arrow" else "numpy_nullable")
    assert rows(tbl_summary(air, include="Ozone")) == [["Ozone", "32 (18, 64)"], ["Unknown", "37"]]
    assert len(rows(tbl_summary(air, include="Ozone", missing="no"))) == 1


def test_empty_groups_and_rows_without_one():
    groups = pd.Categorical(["a", "a", "b", None], ["a", "b", "c"])
    d = pd.DataFrame({"g": groups, "ill": [True, False, None, True], "one": "x", "none": np.nan})
    with pytest.warns(LmfitWarning, match="has no p-value"):
        table = tbl_summary(d, "g").add_p()
    assert rows(table)[:2] == [
        ["ill", "1 (50%)", "0 (NA%)", "0 (NA%)", ""],
        ["Unknown", "0", "1", "0", ""],
    ]
    assert "Left out: 1 row with no g." in str(table)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "smok"}, "smoke"),
        ({"label": {"agee": "Age"}}, "names no variable"),
        ({"statistic": "{mean.__class__}"}, "may use"),
        ({"statistic": {"race": "{mean}"}}, "is categorical"),
        ({"type": {"race": "dichotomous"}, "value": {"race": 9}}, "which level"),
        ({"missing": "sometimes"}, "must be one of"),
        ({"include": []}, "nothing to summarise"),
    ],
)
def test_refusals(birthwt, arguments, message):
    with pytest.raises(LmfitError, match=message):
        tbl_summary(birthwt, **arguments)


def test_ids_and_tests_without_groups_are_refused(birthwt):
    with pytest.raises(LmfitError, match="ID column"):
        tbl_summary({"id": [f"p{number}" for number in range(2000)]})
    with pytest.raises(LmfitError, match="needs groups"):
        tbl_summary(birthwt).add_p()


def test_dates_and_durations():
    steps = np.array([0, 3, 4, 9, 15, 20, 31, 40, 52, 60, 75, np.nan])
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(steps, "D")
    at = (day + pd.Timedelta("9h")).tz_localize("Asia/Tokyo")
    wait = pd.to_timedelta(steps, "min")
    table = pd.DataFrame({"day": day, "at": at, "wait": wait, "g": list("ab") * 6})
    assert rows(tbl_summary(table.drop(columns="g"), missing="no")) == [
        ["day", "2024-01-21 (2024-01-05, 2024-02-22)"],
        ["at", "2024-01-21 09:00:00 (2024-01-05 09:00:00, 2024-02-22 09:00:00)"],
        ["wait (minutes)", "20 (4, 52)"],
    ]
    means = rows(tbl_summary(table, statistic="{mean} ({sd})", missing="no"))
    assert means[:2] == [["day", "2024-01-29 (26 days)"], ["at", "2024-01-29 11:10:54 (26 days)"]]
    assert rows(tbl_summary(table, by="g", include="day").add_p())[0][-1] == ">0.9"
    by_day = tbl_summary(table.head(2), by="day", include="g").to_frame()
    assert list(by_day) == ["2024-01-01, N = 1", "2024-01-04, N = 1"]
    with pytest.raises(LmfitError, match="`day` is dates"):
        tbl_summary(table, statistic="{sum}")


def test_two_by_variables(birthwt):
    """The counts are those of R's `ftable`."""
    table = tbl_summary(birthwt, by=["smoke", "low"], include="ht", statistic="{n}")
    assert table.to_frame().loc["ht"].to_dict() == {
        ("0", "0, N = 86"): "3",
        ("0", "1, N = 29"): "4",
        ("1", "0, N = 44"): "2",
        ("1", "1, N = 30"): "3",
    }
    assert "by smoke, and within that by low" in str(table)
    assert "compares all 4 groups" in str(table.add_overall().add_p())


def test_new_headers_can_quote_each_group(birthwt):
    table = tbl_summary(birthwt, by="smoke", include="age")
    table = table.modify_header({"all_stat_cols()": "**{level}**: {n}/{N} ({p}%)"}).add_overall()
    assert list(table.to_frame()) == ["Overall, N = 189", "0: 115/189 (61%)", "1: 74/189 (39%)"]


def test_columns_that_are_named_by_numbers():
    years = pd.DataFrame({2019: np.arange(12.0), 7: ["a", "b"] * 6})
    table = tbl_summary(years, by=7, include=[2019], label={2019: "Baseline"}, digits={2019: 1})
    assert table.to_frame().loc["Baseline", "a, N = 6"] == "5.0 (2.0, 8.0)"
