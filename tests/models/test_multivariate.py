"""Several responses. The listings are in the conformance cases; the numbers here are R's."""

import numpy as np
import pytest

from lmfit_r import (
    FormulaError,
    Mlm,
    ModelError,
    anova,
    data,
    deviance,
    hatvalues,
    lm,
    manova,
    modelsummary,
    predict,
    resid,
    sigma,
    summary,
    tbl_regression,
    tidy,
    update,
)

CARS = data("mtcars")


def test_tidy():
    rows = tidy(lm("cbind(mpg, log(hp)) ~ wt + factor(am)", CARS), conf_int=True)
    assert rows["response"].tolist() == ["mpg"] * 3 + ["Y2"] * 3
    assert rows["conf.low"][4] == pytest.approx(0.27410367)
    tests = tidy(manova("cbind(mpg, hp) ~ wt + factor(am)", CARS))
    assert list(tests) == ["term", "df", "pillai", "statistic", "num.df", "den.df", "p.value"]
    assert tests["pillai"][1] == pytest.approx(0.2179741)


def test_the_tests_ignore_the_responses_units():
    table = summary(manova("cbind(mpg * 1e-9, hp * 1e9) ~ wt + factor(am)", CARS))
    assert table.loc["wt", "Pillai"] == pytest.approx(0.7534956)


def test_update_adds_a_response():
    assert isinstance(update(lm("mpg ~ wt", CARS), "cbind(., hp) ~ ."), Mlm)


def test_a_row_missing_in_one_response_is_left_out_of_all():
    air = data("airquality")
    errors = resid(lm("cbind(Ozone, Temp) ~ Wind", air, na_action="na.exclude"))
    np.testing.assert_array_equal(errors["Temp"].isna(), air["Ozone"].isna())


def test_refusals():
    fit = lm("cbind(mpg, hp) ~ wt", CARS)
    with pytest.raises(ModelError, match=r'responses\["mpg"\]'):
        predict(fit, CARS, interval="confidence")
    with pytest.raises(ModelError, match="different responses"):
        anova(fit, lm("cbind(mpg, qsec) ~ 1", CARS))
    with pytest.raises(ModelError, match="rank 1 < 2"):
        summary(manova("cbind(mpg, 2 * mpg) ~ wt", CARS))
    with pytest.raises(FormulaError, match="several responses"):
        manova("mpg ~ wt", CARS)


def test_a_refusal_points_to_the_single_fits(mtcars):
    with pytest.raises(ModelError, match=r"fit\.responses"):
        hatvalues(lm("cbind(mpg, hp) ~ wt", mtcars))


def test_sigma_and_deviance_have_a_value_for_each_response(mtcars):
    fit = lm("cbind(mpg, hp) ~ wt", mtcars)
    assert dict(sigma(fit)) == pytest.approx({"mpg": 3.045882, "hp": 52.436907})
    assert dict(deviance(fit)) == pytest.approx({"mpg": 278.3219, "hp": 82488.8755})


def test_the_report_tables_show_each_response(mtcars):
    fit = lm("cbind(mpg, hp) ~ wt", mtcars)
    columns = modelsummary(fit).to_frame()
    assert list(columns.loc["wt"]) == ["-5.344***", "46.160***"]
    assert list(columns) == ["mpg", "hp"]
    beside = modelsummary({"Both": fit, "One": lm("qsec ~ wt", mtcars)}).to_frame()
    assert list(beside) == ["Both: mpg", "Both: hp", "One"]
    stacked = tbl_regression(fit).to_frame()["Beta"]
    assert list(stacked.items()) == [("mpg", ""), ("wt", "-5.3"), ("hp", ""), ("wt", "46")]


def test_two_responses_of_one_name_are_both_reported(mtcars):
    fit = lm("cbind(a = mpg, a = hp) ~ wt", mtcars)
    assert list(sigma(fit)) == pytest.approx([3.045882, 52.436907])
    assert list(modelsummary(fit).to_frame()) == ["a", "a (2)"]
