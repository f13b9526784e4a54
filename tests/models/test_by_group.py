"""`lmList` gives each group the fit that `lm` would."""

import pickle

import numpy as np
import pytest

from lmfit_r import (
    DataError,
    LmfitError,
    LmfitWarning,
    coef,
    confint,
    data,
    fitted,
    lm,
    lmList,
    predict,
    tidy,
    update,
)


@pytest.mark.parametrize("right", ["wt", "poly(wt, 2)", "cut(wt, 2)", "wt + offset(qsec) - 1"])
def test_each_group_is_its_own_fit(mtcars, right):
    fits = pickle.loads(pickle.dumps(lmList(f"mpg ~ {right} | cyl", mtcars, pool=False)))
    rows = tidy(fits, conf_int=True)
    for name, group_fit in fits.items():
        part = mtcars[mtcars.cyl == int(name)]
        single = lm(f"mpg ~ {right}", part)
        np.testing.assert_allclose(coef(fits).loc[name].dropna(), coef(single))
        np.testing.assert_allclose(coef(update(group_fit, ". ~ 1")), coef(update(single, ". ~ 1")))
        np.testing.assert_allclose(confint(fits)[name], confint(single))
        np.testing.assert_allclose(fitted(fits)[part.index], fitted(single))
        np.testing.assert_allclose(predict(fits, mtcars)[part.index], fitted(single))
        expected = tidy(single, conf_int=True).iloc[:, 1:]
        np.testing.assert_allclose(rows[rows.group == name].iloc[:, 2:], expected)


def test_a_group_without_a_fit_is_named(mtcars):
    with pytest.warns(LmfitWarning, match=r"1 of 3 groups \(8\) have no fit"):
        fits = lmList("mpg ~ factor(vs) | cyl", mtcars)
    assert list(fits.failed) == ["8"] and set(tidy(fits).group) == {"4", "6", "8"}
    with pytest.raises(DataError, match="only the level"):
        fits["8"]


def test_refusals(mtcars):
    fits = lmList("mpg ~ wt | cyl", mtcars)
    with pytest.raises(LmfitError, match="by name"):
        fits[4]
    with pytest.raises(DataError, match="not fitted: '5'"):
        predict(fits, {"wt": [1], "cyl": [5]})
    with pytest.raises(LmfitError, match="after one bar"):
        lmList("mpg ~ wt", mtcars)
    with pytest.raises(DataError, match=r"na\.omit"):
        lmList("Ozone ~ Wind | Month", data("airquality"))


def test_the_fits_make_a_dict(mtcars):
    fits = lmList("mpg ~ wt | cyl", mtcars)
    assert list(dict(fits)) == ["4", "6", "8"]
    assert [fit.n for fit in fits.values()] == [11, 7, 14]


def test_editing_the_names_leaves_the_groups_alone():
    fits = lmList("mpg ~ wt | cyl", data("mtcars"))
    fits.names.reverse()
    fits.failed["4"] = "edited"
    assert coef(fits).index.tolist() == fits.keys() == ["4", "6", "8"]
