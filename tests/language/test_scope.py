import os
import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, FormulaError, augment, coef, lm, mean, predict, step, summary


def test_an_enclosing_function_s_variables_are_found(mtcars):
    degree = 2  # noqa: F841
    assert [lm("mpg ~ poly(wt, degree)", d).rank for d in [mtcars]] == [3]


def test_own_functions_come_only_through_env(mtcars):
    def half(x, by=2):
        return x / by

    with pytest.raises(FormulaError, match="env="):
        lm("mpg ~ half(wt)", mtcars)
    fit = lm("mpg ~ half(wt, by = 4)", mtcars, env={"half": half})
    plain = lm("mpg ~ wt", mtcars)
    assert fit.coef.iloc[1] == pytest.approx(4 * plain.coef.iloc[1])
    np.testing.assert_allclose(predict(fit, {"wt": 3}), predict(plain, {"wt": 3}))
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)


@pytest.mark.parametrize(
    "right", ["os.getpid()", "os$getpid", "os::getpid()", "`__import__`('os')", "spy(wt)", "spy$x"]
)
def test_a_formula_reaches_no_python(right, mtcars):
    calls = []
    spy = calls.append  # noqa: F841
    with pytest.raises((FormulaError, DataError)):
        lm(f"mpg ~ {right}", mtcars, env={"os": os})
    assert not calls


@pytest.mark.parametrize("rows", [50, 60_000])
def test_a_fit_ignores_later_edits_and_makes_none(rows):
    rng = np.random.default_rng(0)
    d = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["y", "x", "v"])
    d["g"] = pd.Categorical(rng.choice(["a", "b"], rows))
    z, w, original = rng.normal(size=rows), rng.uniform(1, 2, rows), d.copy()
    fit, twin = (lm("y ~ x + v + g + z", table, weights=w) for table in (d, d.copy()))
    pd.testing.assert_frame_equal(d, original)
    expected = augment(twin)
    d.loc[:9, ["y", "x"]] = 99.0
    d["v"] *= 2
    d.loc[:20, "g"] = "a"
    z[:], w[:] = 0, 1
    for field in (fit.coefficients, fit.residuals, fit.fitted_values, fit.model):
        field.iloc[0] = field.iloc[1]
    pd.testing.assert_frame_equal(augment(fit), expected)
    np.testing.assert_array_equal(coef(step(fit, trace=0)), coef(step(twin, trace=0)))


def test_a_pickle_holds_nothing_else_of_the_caller_s(mtcars):
    ballast, k = np.zeros(10**6), 2  # noqa: F841
    fit = lm("mpg ~ poly(wt, k)", mtcars)
    stored = pickle.dumps(fit)
    assert len(stored) < 20_000
    loaded = pickle.loads(stored)
    assert str(summary(loaded)) == str(summary(fit))
    assert predict(loaded, {"wt": 3}).equals(predict(fit, {"wt": 3}))


def test_a_pickle_holds_no_unused_column(mtcars):
    mtcars["note"] = "private"
    assert b"private" not in pickle.dumps(lm("mpg ~ wt", mtcars))


def test_an_index_level_comes_before_the_caller_s_variable(mtcars):
    wt = np.arange(32)  # noqa: F841
    assert coef(lm("mpg ~ wt", mtcars.set_index("wt"))).equals(coef(lm("mpg ~ wt", mtcars)))


def test_the_second_argument_of_mean_is_not_na_rm(mtcars):
    with pytest.raises(DataError, match="is `trim`"):
        lm("mpg ~ I(hp - mean(hp, TRUE))", mtcars)
    with pytest.raises(DataError, match="is `trim`"):
        mean(mtcars.hp, True)
