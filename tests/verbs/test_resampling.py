"""What R's recorded output can't show: counts, refusals, memory and figures."""

import pickle
import tracemalloc

import numpy as np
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
    confint,
    cv_glm,
    glm,
    lm,
    plot,
    runif,
    set_seed,
    simulate,
)
from lmfit_r.verbs.resampling import resamples


def test_lost_levels_are_counted(mtcars):
    set_seed(1)
    with pytest.warns(LmfitWarning, match="45 of 60 resamples lost"):
        assert Boot(lm("mpg ~ wt + factor(carb)", mtcars), R=60).failed == 45  # As in R.


def test_lost_rank_is_counted(mtcars):
    with pytest.warns(LmfitWarning) as caught:
        assert cv_glm(mtcars, lm("mpg ~ wt + I(0 + (carb == 8))", mtcars)).deficient == 1
    assert any("lost rank without 1 of the 32" in str(own.message) for own in caught)


def test_a_warning_comes_once_with_its_count(mtcars):
    with pytest.warns(LmfitWarning) as caught:
        cv_glm(mtcars, glm("am ~ wt + hp", "binomial", mtcars))
    messages = [str(own.message) for own in caught]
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
