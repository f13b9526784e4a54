import numpy as np
import pytest

from lmfit_r import LmfitError, data, fitted, loess, plot_fit, predict


def test_the_values_of_one_predictor_are_new_data():
    fit = loess("dist ~ speed", data("cars"))
    assert np.allclose(predict(fit, [10, 20]), [21.86532, 56.46132])


def test_the_band_is_drawn_about_the_smooth():
    fit = loess("dist ~ speed", data("cars"))
    x, y = plot_fit(fit).lines[0].get_data()
    assert np.allclose(y, predict(fit, x)) and y[0] == pytest.approx(fitted(fit).iloc[0])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("mpg ~ factor(cyl)", {}, "plain numbers"),
        ("mpg ~ wt + hp + disp + qsec + drat", {}, "1 to 4 predictors"),
        ("mpg ~ wt", {"span": 2}, "at most 1"),
        ("mpg ~ cyl", {"span": 0.1}, "larger `span`"),
        ("mpg ~ wt", {"weights": "gear", "family": "symmetric"}, "default `family`"),
        ("mpg ~ wt + hp", {"parametric": "cyl"}, "names among wt, hp"),
    ],
)
def test_refusals(formula, options, words, mtcars):
    with pytest.raises(LmfitError, match=words):
        loess(formula, mtcars, **options)
