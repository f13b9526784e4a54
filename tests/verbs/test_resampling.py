"""What R's recorded output can't show: counts, refusals, memory and figures."""

import operator
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    Boot,
    DataError,
    LimitError,
    LmfitError,
    LmfitWarning,
    ModelError,
    boot,
    boot_ci,
    coef,
    confint,
    cv_glm,
    data,
    glm,
    lm,
    plot,
    rnorm,
    runif,
    set_seed,
    simulate,
)
from lmfit_r.verbs.resampling import resamples, simulation


def test_lost_levels_are_counted(mtcars):
    set_seed(1)
    with pytest.warns(LmfitWarning, match="45 of 60 resamples lost"):
        assert Boot(lm("mpg ~ wt + factor(carb)", mtcars), R=60).failed == 45  # As in R.


def test_lost_rank_is_counted(mtcars):
    with pytest.warns(LmfitWarning) as caught:
        assert cv_glm(mtcars, lm("mpg ~ wt + I(0 + (carb == 8))", mtcars)).deficient == 1
    assert any("lost rank without 1 of the 32" in str(warning.message) for warning in caught)


def test_a_warning_comes_once_with_its_count(mtcars):
    with pytest.warns(LmfitWarning) as caught:
        cv_glm(mtcars, glm("am ~ wt + hp", "binomial", mtcars))
    messages = [str(warning.message) for warning in caught]
    assert len(set(messages)) == len(messages) and all("of the folds" in x for x in messages)


def test_other_data_are_refused(mtcars):
    fit = glm("mpg ~ wt", data=mtcars)
    for other in (mtcars.iloc[:9], mtcars.iloc[::-1], mtcars.assign(wt=1.0)):
        with pytest.raises(DataError, match="not the table"):
            cv_glm(other, fit)


def test_refusals(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    with pytest.raises(LmfitError, match="`K=`"):
        cv_glm(mtcars, fit, 10)
    with pytest.raises(LmfitError, match="`R=`"):
        Boot(fit, 999)
    with pytest.raises(DataError, match="beyond its breaks"):
        cv_glm(mtcars, lm("mpg ~ cut(wt, 3)", mtcars))
    with pytest.raises(LimitError):
        Boot(fit, R=10**9)
    with pytest.raises(LmfitError, match="from 1 to 2"):
        boot_ci(Boot(fit, R=99), index=0)
    with pytest.raises(ModelError, match="leverage of 1"):
        Boot(lm("mpg ~ factor(carb)", mtcars), method="residual")
    with pytest.raises(ModelError, match="quasipoisson"):
        simulate(glm("carb ~ wt", "quasipoisson", mtcars))


def test_a_subset_is_what_is_resampled(mtcars):
    set_seed(1)
    with pytest.warns(LmfitWarning, match="subset"):
        found = Boot(lm("mpg ~ wt", mtcars, subset="hp > 99"), lambda m: m.coef, R=5).t
    set_seed(1)
    np.testing.assert_allclose(found, Boot(lm("mpg ~ wt", mtcars[mtcars.hp > 99]), R=5).t)


def test_many_resamples_wait_on_disk(monkeypatch):
    x = np.arange(3000.0)
    set_seed(1)
    expected = boot(x, lambda d, i: d[i].mean(), R=2000).t
    monkeypatch.setattr(resamples, "_MOST_BYTES", 1000)
    monkeypatch.setattr(resamples, "_DRAWN_AT_ONCE", 50_000)
    set_seed(1)
    tracemalloc.start()
    found = boot(x, lambda d, i: d[i].mean(), R=2000).t
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found == expected).all() and peak < 4e6  # The positions take 12 MB.


@pytest.mark.filterwarnings("ignore:extreme order")
def test_bca_leaves_the_stream_alone_and_survives_pickling(mtcars):
    result = boot(mtcars, lambda d, i: d.mpg.iloc[i].mean(), R=99)
    set_seed(1)
    assert confint(pickle.loads(pickle.dumps(result))).equals(confint(result))
    assert float(runif(1)[0]) == pytest.approx(0.2655087)


def test_plot(mtcars):
    result = Boot(lm("mpg ~ wt", mtcars), R=99)
    bars, quantiles = plot(result, "wt")
    assert bars.get_xlabel() == quantiles.get_ylabel() == "wt"
    assert bars.lines[-1].get_xdata()[0] == result.t0["wt"]


def replicates(statistic, d=None, **more):
    set_seed(1)
    return np.asarray(boot(data("cars") if d is None else d, statistic, 3, **more).t)


# R's replicates of the slope and of the mean distance, after set.seed(1).
SLOPES, MEANS = [3.679966119, 4.286559169, 3.807646177], [52.2, 42.74, 45.74]


@pytest.mark.parametrize(
    "fit",
    [
        lambda d, i: lm("dist ~ speed", d, subset=i),
        lambda d, i: lm("dist ~ speed", d, subset="i"),
        lambda d, i: lm("dist[i] ~ speed[i]", d),
        lambda d, i: lm("dist ~ speed", d, subset=np.sort(i)),
        lambda d, i: lm("dist ~ speed", d.iloc[i], weights=np.ones_like(i) - np.zeros_like(i)),
        lambda d, i: lm("dist ~ speed", d, weights=np.bincount(i, minlength=50)),
    ],
)
def test_a_resample_is_the_same_rows_in_a_string_and_outside(fit):
    np.testing.assert_allclose(replicates(lambda d, i: coef(fit(d, i)))[:, 1], SLOPES)


def test_the_rows_out_of_the_bag():
    def slope(d, i):
        return 0 if len(set(i)) == 50 else coef(lm("dist ~ speed", d, subset="-i"))["speed"]

    np.testing.assert_allclose(replicates(slope)[:, 0], [3.247863248, 3.688604119, 3.948032665])


@pytest.mark.parametrize(
    "pick",
    [
        lambda d, i: d.dist[i],
        lambda d, i: d.loc[i].dist,
        lambda d, i: d.loc[i, "dist"],
        lambda d, i: d[i].dist,
        lambda d, i: d.iloc[i - 1].dist,
        lambda d, i: d.iloc[operator.isub(i, 1)].dist,
        lambda d, i: d.iloc[-i].dist,
    ],
)
def test_positions_never_pick_other_rows(pick):
    backwards = data("cars").set_axis(range(49, -1, -1))
    with pytest.raises(DataError, match="write"):
        replicates(lambda d, i: pick(d, i).mean(), backwards)


def test_labels_that_are_positions_may_be_used():
    plain = data("cars").reset_index(drop=True)
    found = replicates(lambda d, i: [d.dist[i].mean(), d.loc[i, "dist"].mean()], plain)
    np.testing.assert_allclose(found.T, [MEANS, MEANS])


def test_a_statistic_may_change_its_data():
    def moved(d, i):
        d["dist"] = d.dist.values[i]
        return d.dist.mean()

    def jittered(d, mle):
        d["dist"] += rnorm(50)
        return d

    cars = data("cars")
    np.testing.assert_allclose(replicates(moved, cars)[:, 0], MEANS)
    found = replicates(lambda d: d.dist.mean(), cars, sim="parametric", ran_gen=jittered)
    np.testing.assert_allclose(found[:, 0], [43.08044828, 43.09732645, 42.82751456])
    pd.testing.assert_frame_equal(cars, data("cars"))


def test_named_arguments_are_matched_first():
    def slope(formula, d, i):
        return coef(lm(formula, d.iloc[i]))["speed"]

    np.testing.assert_allclose(replicates(slope, formula="dist ~ speed")[:, 0], SLOPES)


def test_a_statistic_may_be_a_dict_or_fail():
    parts = {"a": 1, "b": pd.Series({"x": 1, "y": 2}), "c": [1, 2]}
    assert list(boot([1, 2], lambda d, i: parts, 3).t0.index) == ["a", "b.x", "b.y", "c1", "c2"]
    found = replicates(lambda d, i: None if i[0] == 3 else (1, i[:1] + 1))
    np.testing.assert_array_equal(found, [[np.nan, np.nan], [1, 39], [1, 1]])


def test_doubtful_statistics(mtcars):
    with pytest.raises(DataError, match="another order"):
        replicates(lambda d, i: d.iloc[i].groupby("cyl", sort=False).mpg.mean(), mtcars)
    with pytest.raises(LmfitError, match="`weights` is not provided"):
        replicates(lambda d, i, **more: 1, mtcars, weights=mtcars.wt)
    with pytest.warns(LmfitWarning, match="use its resample"):
        boot(mtcars, lambda d, i: d.mpg.mean(), 99)


@pytest.mark.parametrize("family", ["gaussian", "poisson", "Gamma"])
def test_simulating_in_parts_keeps_the_stream(mtcars, monkeypatch, family):
    fit = glm("carb ~ wt", family, mtcars)
    whole = simulate(fit, 7, seed=1)
    monkeypatch.setattr(simulation, "_DRAWN_AT_ONCE", 100)
    pd.testing.assert_frame_equal(simulate(fit, 7, seed=1), whole)


def test_the_influence_on_a_mean_is_the_deviation_and_takes_one_square_of_memory():
    x = np.random.default_rng(0).exponential(size=1000)
    result = boot(x, lambda d, i: d[i].mean(), R=1000)
    tracemalloc.start()
    influence = result._influence([0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(influence[:, 0], x - x.mean(), atol=1e-6)
    assert peak < 30e6  # The square is 8 MB.
