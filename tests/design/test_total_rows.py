"""A column of numbers with a word in a row that `subset` leaves out."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import LmfitError, add1, coef, data, lm, predict, update


def with_total():
    cars = data("mtcars")[["mpg", "wt", "hp"]]
    total = pd.DataFrame({"mpg": 643, "wt": "Total", "hp": 4694}, ["all"])
    return cars, pd.concat([cars, total])


@pytest.mark.parametrize("subset", ['wt != "Total"', "-33", "mpg < 99", '!(wt %in% "Total")'])
@pytest.mark.parametrize("formula", ["mpg ~ log(wt)", "mpg ~ wt + I(wt^2)", "sqrt(wt) ~ mpg"])
def test_arithmetic_gives_the_clean_fit(formula, subset):
    cars, messy = with_total()
    fit, clean = lm(formula, messy, subset=subset), lm(formula, cars)
    np.testing.assert_allclose(coef(fit), coef(clean))
    np.testing.assert_allclose(predict(fit, cars), predict(clean, cars))
    np.testing.assert_allclose(add1(fit, "~ . + hp"), add1(clean, "~ . + hp"))
    np.testing.assert_allclose(coef(update(fit, ". ~ . + hp")), coef(update(clean, ". ~ . + hp")))


@pytest.mark.parametrize("subset", [None, "-1"])
def test_a_word_in_a_row_that_is_used_is_refused(subset):
    with pytest.raises(LmfitError, match="Total"):
        lm("mpg ~ log(wt)", with_total()[1], subset=subset)
