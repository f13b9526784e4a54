"""Which table, and which weights, a later call uses."""

import numpy as np
import pytest

from lmfit_r import DataError, add1, boxcox, coef, coeftest, lm, nobs, step, update, vcovCL


def same(one, other):
    return np.allclose(coef(one), coef(other))


def test_a_rebound_table_with_a_new_column_is_used(mtcars):
    d = mtcars
    fit = lm("mpg ~ wt", d)
    d = d.assign(q=d.hp * 2, firm=d.carb)
    assert same(update(fit, ". ~ . + q"), lm("mpg ~ wt + q", d))
    assert [update(each, ". ~ . + q").rank for each in [fit]] == [3]
    assert list(add1(fit, "~ . + q").index) == ["<none>", "q"]
    assert step(fit, "~ wt + q", trace=0).rank == 3
    assert vcovCL(fit, "~firm").equals(vcovCL(fit, mtcars.carb))


@pytest.mark.parametrize(
    "change", [lambda d: d[d.wt > 2], lambda d: d.sort_values("wt"), lambda d: d.assign(wt=d.hp)]
)
def test_a_rebound_table_with_other_data_is_asked_about(change, mtcars):
    d = mtcars
    fit = lm("mpg ~ wt", d)
    d = change(d)
    for verb, argument in ((update, None), (add1, "~ . + hp"), (vcovCL, "~cyl")):
        with pytest.raises(DataError, match=r"data=d\).*data=fit.data"):
            verb(fit, argument)
    assert same(update(fit, data=d), lm("mpg ~ wt", d))
    original = update(fit, data=fit.data)
    assert same(update(original, ". ~ . + hp"), lm("mpg ~ wt + hp", mtcars))
    assert same(step(fit, trace=0), fit)


def test_another_function_s_variable_of_that_name_is_no_rival(mtcars):
    def fitted_to(d):
        return lm("mpg ~ wt", d)

    assert_rows(fitted_to(mtcars), mtcars.head(9))


def assert_rows(fit, d):
    assert nobs(update(fit)) == 32 != len(d)


@pytest.mark.parametrize("argument", ["weights", "offset", "subset"])
def test_stored_values_never_land_on_other_rows(argument, mtcars):
    d = mtcars.reset_index(drop=True).astype(float)
    given = {argument: d.hp > 100 if argument == "subset" else d.hp.to_numpy()}
    fit = lm("mpg ~ wt", d, **given)
    moved = d.sort_values("wt").reset_index(drop=True)
    for other in (moved, moved.assign(mpg=np.log(moved.mpg)), d.iloc[::-1]):
        with pytest.raises(DataError, match=f"{argument}="):
            update(fit, data=other)
    logged = d.assign(mpg=np.log(d.mpg))
    assert same(update(fit, data=logged), lm("mpg ~ wt", logged, **given))
    d.loc[3, "mpg"] = 30
    assert same(update(fit), lm("mpg ~ wt", d, **given))
    d[:] = moved
    with pytest.raises(DataError, match=f"{argument}="):
        update(fit)


def test_an_expression_follows_the_rows(mtcars):
    fit = lm("mpg ~ wt", mtcars, weights="hp", subset="cyl > 4")
    assert same(update(fit, data=mtcars.sort_values("wt")), fit)


def test_rebound_weights_are_taken_as_they_are_now(mtcars):
    w = mtcars.hp
    fit = lm("mpg ~ wt", mtcars, weights=w)
    w = mtcars.carb
    assert same(update(fit), lm("mpg ~ wt", mtcars, weights="carb"))


def test_a_cluster_variable_reaches_coeftest(mtcars):
    fit, firm = lm("mpg ~ wt", mtcars), np.arange(32) // 4
    assert np.allclose(coeftest(fit, vcov="~firm"), coeftest(fit, vcov=vcovCL(fit, firm)))


def test_a_table_of_the_same_name_elsewhere_lends_no_other_values(mtcars):
    d = mtcars
    fit = fitted_to_logs(d)
    with pytest.raises(DataError, match=r"`hp` differ.*data=fit\.data"):
        update(fit, ". ~ . + hp")
    with pytest.raises(DataError, match="`hp` differ"):
        update(fit, weights="hp")
    with pytest.raises(DataError, match="`hp` differ"):
        add1(fit, "~ . + hp")
    assert same(update(fit, ". ~ . + qsec"), lm("mpg ~ wt + qsec", d))
    assert same(update(fit, ". ~ . + hp", data=fit.data), lm("mpg ~ wt + log(hp)", d))


def fitted_to_logs(d):
    d = d.assign(hp=np.log(d.hp))
    return lm("mpg ~ wt", d)


def test_boxcox_of_a_fit_does_not_pass_over_other_data(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    assert boxcox(fit, plotit=False, data=mtcars).y.equals(boxcox(fit, plotit=False).y)
    with pytest.raises(DataError, match="update"):
        boxcox(fit, plotit=False, data=mtcars.assign(mpg=mtcars.mpg**2))
