"""The formula of a test, a table or a plot reads its rows as a model's does."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    DataError,
    FormulaError,
    chisq_test,
    data,
    kruskal_test,
    leveneTest,
    lm,
    oneway_test,
    pairwise_t_test,
    t_test,
    xtabs,
)


def cars():
    return data("mtcars").reset_index(drop=True)


@pytest.mark.parametrize("subset", [[1, 2, 3], range(1, 9), -np.arange(1, 4)])
def test_bare_numbers_are_refused(subset):
    with pytest.raises(DataError, match="bare numbers"):
        t_test("mpg ~ 1", cars(), subset=subset)
    with pytest.raises(DataError, match="bare numbers"):
        xtabs("~ am", cars(), subset=subset)


def test_labels_are_not_taken_for_row_numbers():
    d = cars()
    test = d.index[1:5]
    for subset in (test, slice(1, 5), "2:5"):
        assert t_test("mpg ~ 1", d, subset=subset).estimate == pytest.approx(20.975)
    with pytest.raises(FormulaError, match="if they are row labels"):
        t_test("mpg ~ 1", d, subset="-test")


def test_timestamps_share_a_unit():
    day = pd.date_range("2024-03-01", periods=6)
    d = pd.DataFrame({"y": range(6), "day": day, "t": day + pd.to_timedelta(range(1, 7), "h")})
    assert t_test("y ~ 1", d, subset="t < day + 4 * 3600").parameter == 2


@pytest.mark.parametrize("response", ["mpg", "log(mpg)"])
def test_a_total_row_that_is_left_out(response):
    messy = pd.concat([cars(), pd.DataFrame({"mpg": ["Total"], "cyl": 4})], ignore_index=True)
    found = kruskal_test(f"{response} ~ cyl", messy, subset="-33")
    assert found.statistic == kruskal_test("mpg ~ cyl", cars()).statistic


@pytest.mark.parametrize("mark", ["", ".", "NA"])
@pytest.mark.parametrize(
    "test",
    [
        lambda d: kruskal_test("mpg ~ manual", d),
        lambda d: oneway_test("mpg ~ manual", d),
        lambda d: leveneTest("mpg ~ manual", d),
        lambda d: pairwise_t_test(d.mpg, d.manual),
        lambda d: chisq_test(d.vs, d.manual),
    ],
)
def test_a_mark_for_missing_values_is_no_group(test, mark):
    d = cars()
    d["manual"] = np.where(d.index < 3, mark, np.where(d.am, "yes", "no"))
    with pytest.raises(DataError, match="mark missing values"):
        test(d)


def test_marks_that_are_left_out_or_meant():
    d = cars()
    d["manual"] = np.where(d.index < 3, "", np.where(d.am, "yes", "no"))
    assert kruskal_test("mpg ~ manual", d, subset='manual != ""').parameter == 1
    assert kruskal_test("mpg ~ factor(manual)", d).parameter == 2


def test_a_call_is_named_whole_when_its_rows_disagree():
    fit = lm("mpg ~ wt", cars())
    with pytest.raises(DataError, match=r"use `resid\(fit\).values`"):
        lm("resid(fit) ~ hp", cars().sort_values("hp"), env={"fit": fit})
