import numpy as np
import pandas as pd
import pytest

from lmfit_r import LimitError, LmfitError, coef, lm, plot, regsubsets, summary, tidy, vcov


def test_the_best_model_is_picked_by_its_number_never_by_a_position(mtcars):
    search = regsubsets("mpg ~ .", mtcars)
    bic, fit = summary(search).bic, lm("mpg ~ wt + qsec + am", mtcars)
    assert np.allclose(coef(search, bic.idxmin()), coef(fit))
    assert np.allclose(vcov(search, 3), vcov(fit))
    for position in (np.argmin(bic), 0):
        with pytest.raises(LmfitError, match="from 1"):
            coef(search, position)


def test_a_table_of_columns_gives_what_a_formula_gives(mtcars):
    by_formula = tidy(regsubsets("mpg ~ wt + hp + am", mtcars, weights="gear"))
    by_columns = tidy(regsubsets(mtcars[["wt", "hp", "am"]], mtcars.mpg, mtcars.gear))
    pd.testing.assert_frame_equal(by_columns, by_formula)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("mpg ~ wt + hp - 1", {}, "intercept=False"),
        ("mpg ~ wt + I(2 * wt)", {}, "aliased"),
        ("mpg ~ wt + hp", {"force_in": 1}, "wt"),
        ("mpg ~ wt + hp", {"force_in": "wt", "force_out": "wt"}, "both"),
    ],
)
def test_refusals(mtcars, formula, arguments, message):
    with pytest.raises(LmfitError, match=message):
        regsubsets(formula, mtcars, **arguments)


def test_a_hopeless_search_is_refused():
    x = np.random.default_rng(0).normal(size=(200, 81))
    with pytest.raises(LimitError, match="forward"):
        regsubsets(x[:, 1:], x[:, 0])


def test_the_plot_has_the_best_model_at_the_top(mtcars):
    ax = plot(regsubsets("mpg ~ .", mtcars))
    names = np.array([label.get_text() for label in ax.get_xticklabels()])
    assert names[ax.images[0].get_array()[-1] > 0].tolist() == ["(Intercept)", "wt", "qsec", "am"]


def test_a_polars_table_of_columns(mtcars):
    columns = pytest.importorskip("polars").DataFrame({x: mtcars[x].values for x in ("wt", "hp")})
    expected = tidy(regsubsets("mpg ~ wt + hp", mtcars))
    pd.testing.assert_frame_equal(tidy(regsubsets(columns, mtcars.mpg.values)), expected)
