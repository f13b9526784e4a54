import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, LimitError, LmfitWarning, data, data_frame, lm, resid


def test_an_infinity_is_named_with_its_rows(mtcars):
    mtcars.loc[["Valiant", "Fiat 128"], "wt"] = np.inf
    with pytest.raises(DataError, match="`wt` is infinite in rows Valiant, Fiat 128"):
        lm("mpg ~ wt", mtcars)


def test_the_column_that_leaves_no_rows_is_named(mtcars):
    with pytest.raises(DataError, match="`empty` is missing in 32 of 32"):
        lm("mpg ~ wt + empty", mtcars.assign(empty=None))


@pytest.mark.parametrize("cell", ["n.a.", "1,200", "3,5", "12kg", "$4"])
@pytest.mark.parametrize("formula", ["mpg ~ x", "x ~ mpg", "mpg ~ log(x)"])
def test_numbers_gone_wrong_are_refused_with_their_cells(cell, formula, mtcars):
    mtcars["x"] = mtcars.wt.astype(object)
    mtcars.loc["Valiant", "x"] = cell
    with pytest.raises(DataError, match="looks like numbers") as caught:
        lm(formula, mtcars)
    assert repr(cell) in str(caught.value)
    assert lm("mpg ~ factor(x)", mtcars).rank == mtcars.x.nunique()


@pytest.mark.parametrize("levels", [["4", "6", "8", "10"], ["0", "1", "2", "3+"]])
def test_a_few_repeated_codes_are_a_factor(levels, mtcars):
    assert lm("mpg ~ g", mtcars.assign(g=levels * 8)).rank == 4


def test_near_twin_levels_stay_distinct_with_a_warning(mtcars):
    with pytest.warns(LmfitWarning, match="'yes' and 'Yes' and 'yes '") as caught:
        assert lm("mpg ~ g", mtcars.assign(g=["yes", "Yes", "yes ", "no"] * 8)).rank == 4
    assert caught[0].filename == __file__


@pytest.mark.parametrize("right", ["id", "factor(number)", "a:b"])
def test_too_many_columns_are_refused(right):
    number = np.arange(200_000)
    d = data_frame(y=number % 7, number=number, id=[f"P{n}" for n in number])
    d["a"], d["b"] = pd.Categorical(number % 100), pd.Categorical(number % 101)
    with pytest.raises(LimitError):
        lm(f"y ~ {right}", d)


def test_residuals_align_with_the_frame():
    d = data("airquality").sample(frac=1, random_state=0)
    fit = lm("Ozone ~ Wind", d)
    d["r"] = resid(fit)
    np.testing.assert_allclose(d.r, d.Ozone - fit.coef.iloc[0] - fit.coef.iloc[1] * d.Wind)


def test_what_is_remembered_between_fits_never_stands_in_for_other_data():
    d = pd.DataFrame({"y": [1.0, 2, 4, 8, 9, 3], "g": pd.Categorical(list("aabbcc"))})
    assert lm("y ~ g", d).coef.index.tolist() == ["(Intercept)", "gb", "gc"]
    d["g"] = d.g.cat.rename_categories(["z", "y", "x"])
    assert lm("y ~ g", d).coef.index.tolist() == ["(Intercept)", "gy", "gx"]
    assert lm("y ~ g", d.assign(g=d.g.cat.as_ordered())).coef.index[1] == "g.L"
    assert lm("y ~ g", d.assign(g=d.g.cat.codes)).coef.index[1] == "g"
    assert lm("y ~ .", d).rank == 3
    d["x"] = [3, 1, 4, 1, 5, 9]
    assert lm("y ~ .", d).rank == 4
