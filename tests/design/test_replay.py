import numpy as np
import pytest

from lmfit_r import DataError, LmfitWarning, data, fitted, lm, predict


@pytest.mark.parametrize(
    "right",
    [
        "poly(wt, hp, degree = 2)",
        "bs(hp, 4) + ns(wt, 2)",
        "I(wt - mean(wt)) + I(scale(hp)^2)",
        "cut(hp, 3) + cut(wt, quantile(wt), include.lowest = TRUE)",
        'factor(am, labels = c("a", "m")) * relevel(factor(cyl), "8")',
        "C(factor(gear), sum) + as.numeric(factor(cyl)) + interaction(am, vs)",
        "I(hp > median(hp)) + offset(log(wt))",
    ],
)
def test_one_new_row_is_coded_as_it_was_in_the_fit(right, mtcars):
    fit = lm(f"mpg ~ {right}", mtcars)
    alone = [predict(fit, mtcars.iloc[[row]]).iloc[0] for row in range(0, 32, 3)]
    np.testing.assert_allclose(alone, fitted(fit).iloc[::3])


def test_an_absent_column_is_never_taken_from_the_caller(mtcars):
    fit, hp = lm("mpg ~ wt + hp", mtcars), [100.0]  # noqa: F841
    with pytest.raises(DataError, match="no column `hp`"):
        predict(fit, {"wt": [3.0]})


def test_unseen_levels_and_wrong_types_are_named():
    fit = lm("len ~ supp + factor(dose)", data("ToothGrowth"))
    with pytest.raises(DataError, match="`supp` has the new level 'oj'"):
        predict(fit, {"supp": "oj", "dose": 1})
    with pytest.raises(DataError, match=r"`factor\(dose\)` has the new level '3'"):
        predict(fit, {"supp": "OJ", "dose": 3})
    with pytest.raises(DataError, match="`supp` was a factor in the fit, but is numeric"):
        predict(fit, {"supp": 1, "dose": 1})


def test_missing_values_give_na_in_place():
    fit = lm("len ~ supp + dose", data("ToothGrowth"))
    found = predict(fit, {"supp": ["OJ", None, "VC"], "dose": [1, 1, None]})
    assert found.isna().tolist() == [False, True, True]
    assert predict(fit, {"supp": [None], "dose": [None]}, interval="conf").isna().all(axis=None)


def test_an_empty_cell_warns(mtcars):
    fit = lm("mpg ~ factor(cyl) * factor(gear)", mtcars)
    with pytest.warns(LmfitWarning, match="rank-deficient.*row 2$"):
        predict(fit, {"cyl": 8, "gear": [3, 4]})
