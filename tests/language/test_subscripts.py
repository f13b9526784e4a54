"""In a string, numbers pick rows only if they are surely R's."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    FormulaError,
    cooks_distance,
    data,
    lm,
    resid,
    sample,
    seq,
    set_seed,
    update,
    which,
    which_max,
)


@pytest.fixture
def cars():
    return data("cars").reset_index(drop=True)


def kept(cars, subset, **env):
    return resid(lm("dist ~ speed", cars, subset=subset, env=env)).index.tolist()


@pytest.mark.parametrize(
    "rows", [np.arange(1, 9), [3, 5, 8], range(2, 9), pd.Series([3, 5, 8]), seq(0, 8), seq(9) - 1]
)
@pytest.mark.parametrize(
    "subset",
    [
        "rows",
        "-rows",
        "-c(1, rows)",
        "rows[1:3]",
        "rows + 1",
        "sample(rows)",
        "1:50 %in% rows",
        "seq(50) %in% rows",
    ],
)
def test_python_s_integers_are_refused(cars, rows, subset):
    with pytest.raises(FormulaError, match=r"count from 0.*d\.index"):
        kept(cars, subset, rows=rows)


@pytest.mark.parametrize("formula", ["dist[-i] ~ speed[-i]", "d$dist[-i] ~ 1", "dist ~ d[, i]"])
def test_so_are_they_in_a_formula(cars, formula):
    with pytest.raises(FormulaError, match="count from 0"):
        lm(formula, cars, env={"i": 1, "d": cars})


def test_the_label_of_an_outlier(cars):
    fit = lm("dist ~ speed", cars)
    worst = cooks_distance(fit).idxmax()
    with pytest.raises(FormulaError, match=r"d\.index\.drop\(worst\)"):
        update(fit, subset="-worst")
    assert worst not in kept(cars, "-far", far=which_max(cooks_distance(fit)))
    assert worst not in kept(cars, "-far", far=which(cooks_distance(fit) > 0.3))


def test_r_s_numbers_are_accepted(cars):
    set_seed(1)
    assert kept(cars, "rows", rows=sample(10, 4)) == [8, 3, 6, 0]
    for rows in (seq(3, 7, by=2), np.sort(seq(7, 3, by=-2)), list(seq(3, 7, by=2))):
        assert kept(cars, "rows", rows=rows) == [2, 4, 6]
    assert [kept(cars, "-i", i=i)[0] for i in seq(2)] == [1, 0]


def test_a_count_means_the_same_in_both_languages(cars):
    assert kept(cars, "1:k", k=3) == [0, 1, 2]
    assert kept(cars, "(k + 1):n", k=47, n=50) == [47, 48, 49]
    assert kept(cars, "which(speed < k)", k=8) == kept(cars, "speed < k", k=8) == [0, 1, 2, 3]
    assert len(kept(cars, "sample(n, k)", k=5, n=50)) == 5


def test_a_python_function_may_give_a_mask_but_no_numbers(cars):
    assert kept(cars, "slow(speed)", slow=lambda speed: speed < 5) == [0, 1]
    with pytest.raises(FormulaError, match="count from 0"):
        kept(cars, "-largest(dist)", largest=np.argmax)
