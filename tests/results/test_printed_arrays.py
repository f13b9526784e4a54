"""Per-row results of data without labels are arrays, with the text of the labelled results."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import lmfit_r as r
from lmfit_r import sample
from lmfit_r.results.printed_arrays import RowArray

VERBS = {
    "resid": r.resid,
    "fitted": r.fitted,
    "field": lambda fit: fit.residuals,
    "of the summary": lambda fit: r.summary(fit).residuals,
    "weights": r.weights,
    "partial": lambda fit: r.resid(fit, "partial"),
    "hatvalues": r.hatvalues,
    "rstudent": r.rstudent,
    "cooks_distance": r.cooks_distance,
    "dfbetas": r.dfbetas,
    "notable": lambda fit: r.summary(r.influence_measures(fit)),
    "model_matrix": r.model_matrix,
    "interval": lambda fit: r.predict(fit, interval="confidence"),
    "terms": lambda fit: r.predict(fit, type="terms"),
    "errors": lambda fit: r.predict(fit, se_fit=True).se_fit,
}


@pytest.fixture(scope="module")
def fits():
    d = r.data("airquality")
    return [r.lm("Ozone ~ Wind + Temp", frame, weights="Day") for frame in (d, pl.from_pandas(d))]


@pytest.mark.parametrize("verb", VERBS)
def test_an_array_with_the_same_text(verb, fits):
    labelled, bare = (VERBS[verb](fit) for fit in fits)
    assert isinstance(bare, np.ndarray)
    np.testing.assert_array_equal(bare, labelled)
    for same in (bare, copy.deepcopy(bare), pickle.loads(pickle.dumps(bare))):
        assert str(same) == str(labelled)
    assert verb == "weights" or bare.to_markdown() == labelled.to_markdown()


@pytest.mark.parametrize("labels", [range(50), range(1, 51), range(50, 0, -1), [7] * 50])
def test_results_from_arrays_land_on_their_rows(labels):
    d = r.data("cars").set_axis(labels)
    fit = r.lm("dist ~ speed", d)
    d["r"] = r.resid(r.lm("v ~ u", env={"u": d.speed.to_numpy(), "v": d.dist.to_numpy()}))
    new = {"speed": d.speed.to_numpy()}
    limits = r.predict(fit, new, interval="confidence")
    d[["fit", "lwr", "upr"]] = limits
    predictions = (r.predict(fit, new), limits["fit"], limits.fit, d.fit)
    for found in (d.r, *(d.dist - p for p in predictions), *(-(p - d.dist) for p in predictions)):
        assert found.index.equals(d.index)
        np.testing.assert_allclose(found, r.resid(fit))
    assert d.sort_values("r").r.describe()["max"] == r.resid(fit).max()
    assert d.groupby("speed").r.mean().shape == (19,)


def test_row_numbers_and_names_follow_a_selection(fits):
    limits = r.predict(fits[1], interval="confidence")
    assert limits.columns.tolist() == ["fit", "lwr", "upr"]
    assert str(np.round(limits[["lwr", "upr"]][3:5] * 0 + 1)) == "  lwr upr\n4   1   1\n6   1   1"
    assert str(limits.lwr[3:5] * 0).split() == ["4", "6", "0", "0"]
    assert str(limits[0] * 0).split() == ["fit", "lwr", "upr", "0", "0", "0"]
    assert str(np.sort(limits.fit)).lstrip().startswith("[1]")
    assert limits[limits.fit > 80].shape == ((limits.fit > 80).sum(), 3)
    assert isinstance(limits.to_pandas(), pd.DataFrame)
    with pytest.raises(AttributeError, match="to_pandas"):
        limits.describe()


def test_the_spread_is_numpy_s():
    r.set_seed(1)
    x = r.rnorm(20)
    plain = np.asarray(x)
    assert (x.std(), x.var(), x.var(ddof=1)) == (plain.std(), plain.var(), plain.var(ddof=1))
    assert stats.bayes_mvs(x)[2].statistic == stats.bayes_mvs(plain)[2].statistic


@pytest.mark.parametrize("rows", [2, 3])
def test_a_column_never_runs_along_the_rows(rows, mtcars):
    p = r.predict(r.lm("mpg ~ wt", mtcars), {"wt": [2, 3, 4][:rows]}, interval="confidence")
    limits = p[["lwr", "upr"]]
    for combine in (np.subtract, np.less, lambda matrix, column: column / matrix):
        with pytest.raises(r.DataError, match=r"v\[:, None\]"):
            combine(limits, p["fit"])
    assert (limits - p["fit"][:, None])[0].tolist() == pytest.approx([-1.772298, 1.772298])
    assert (limits - limits[0])[0].tolist() == [0, 0]


def test_a_vector_that_fits_a_square_table_both_ways(mtcars):
    covariance = r.vcov(r.lm("mpg ~ wt", mtcars))
    for vector in (covariance["wt"], r.rep(2, 2)):
        with pytest.raises(r.DataError, match="axis=0"):
            covariance / vector


def test_loops_see_the_values():
    x = r.rep(0, 3)
    for place, value in enumerate(r.seq(2, 6, by=2)):
        x[place] = value / 4
    assert list(x) == [x[0], x[np.int64(1)], x[-1]] == [0.5, 1, 1.5]


def test_arrays_go_back_into_a_formula(fits):
    env = {"e": r.resid(fits[1]), "m": r.predict(fits[1], type="terms")}
    assert r.coef(r.lm("e ~ m", env=env)).index.tolist() == ["(Intercept)", "mWind", "mTemp"]


def test_arrays_of_any_type_print_as_r_does():
    x = RowArray.of(np.array([1, 10]), None)
    assert str(x[x > 2]) == "[1] 10" and str(x > 2) == "[1] FALSE  TRUE"
    assert str(round(x / 3, 1)) == "[1] 0.3 3.3"
    assert str(RowArray.of(np.array(["a", "bb"]), None)) == '[1] "a"  "bb"'


def test_an_array_of_text_has_isna_and_equals():
    drawn = sample(["a", "b", "c"])
    assert drawn.isna().tolist() == [False, False, False]
    assert drawn.equals(drawn.tolist())
    assert not drawn.equals(drawn[::-1])


def test_a_shallow_copy_keeps_its_rows_and_columns():
    fit = r.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, subset="x > 1")
    limits = r.predict(fit, interval="confidence")
    assert str(copy.copy(limits)) == str(limits)
    assert copy.copy(limits)["lwr"].equals(limits["lwr"])
