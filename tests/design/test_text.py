"""Text that is not categories, as a fit meets it."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, LmfitWarning, binomial, coef, glm, lm, predict

DATES = pd.date_range("2024-01-01", periods=16).repeat(2).strftime("%Y-%m-%d")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([" ", *np.resize(["TRUE", "FALSE"], 31)], "' ' in row Mazda RX4.*replace"),
        ([".", *np.resize(["yes", "no"], 31)], "missing"),
        (["ND", *np.resize(list("1234567"), 31)], "'ND' in row Mazda RX4.*to_numeric"),
        ([f"CHF {100 + 7 * (i % 25)}" for i in range(32)], "to_numeric"),
        (DATES, "to_datetime"),
    ],
)
def test_spoilt_text_is_refused_unless_it_is_called_a_factor(values, words, mtcars):
    d = mtcars.assign(c=values)
    with pytest.raises(DataError, match=words):
        lm("mpg ~ c", d)
    assert lm("mpg ~ factor(c)", d).rank == d.c.nunique()


def test_only_the_rows_used_count(mtcars):
    d = mtcars.assign(c=[".", *np.resize(["yes", "no"], 31)])
    assert lm("mpg ~ c", d, subset="c != '.'").rank == 2
    assert lm("mpg ~ c", d.assign(mpg=[np.nan, *d.mpg.iloc[1:]])).rank == 2


def test_a_third_word_in_a_binomial_response(mtcars):
    d = mtcars.assign(c=["missing", *np.resize(["yes", "no"], 31)])
    with pytest.raises(DataError, match="'missing', 'no', 'yes'"):
        glm("c ~ wt", binomial, d)
    assert glm("c ~ wt", binomial, d, subset="c != 'missing'").nobs() == 31
    with pytest.warns(LmfitWarning):
        glm("factor(c) ~ wt", binomial, d)


@pytest.mark.parametrize("formula", ["mpg ~ wt", "wt ~ mpg"])
def test_a_total_row_left_out_by_subset(formula, mtcars):
    d = mtcars.astype({"wt": object})
    d.loc["Volvo 142E", "wt"] = "Total"
    clean = lm(formula, mtcars.head(31))
    for subset in (slice(0, 31), "wt != 'Total'"):
        fit = lm(formula, d, subset=subset)
        assert coef(fit).equals(coef(clean))
        assert predict(fit, mtcars).equals(predict(clean, mtcars))
    with pytest.raises(DataError, match="'Total' in row Volvo"):
        lm(formula, d)
