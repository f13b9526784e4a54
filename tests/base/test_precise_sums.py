"""Sums and means, against exact fractions and on a processor without a long double."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lmfit_r import coef, colMeans, colSums, lm, mean, rowMeans, scale, summary


@pytest.fixture(autouse=True)
def long_double_is_double(monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)


@pytest.mark.parametrize("count", [3, 7, 121, 4096, 4097, 100_003])
@pytest.mark.parametrize("value", [0.1, -1 / 3, 1e-300, 1e300, 1.7e308])
def test_the_mean_of_a_constant_is_that_constant(value, count):
    assert mean(np.full(count, value)) == pytest.approx(value, rel=0 if value < 1e300 else 1e-15)


@pytest.mark.parametrize("count", [2, 20, 50, 1_000, 40_000])
def test_a_mean_is_the_exact_one_rounded(count):
    values = np.random.default_rng(count).normal(size=count).round(2)
    assert mean(values) == float(sum(map(Fraction, values.tolist())) / count)


def test_a_mean_leaves_the_values_as_they_were():
    values = np.array([0.1, 0.7] * 50)
    assert mean(values[::2]) == 0.1
    assert mean(values[::-2]) == 0.7
    assert mean(values) == pytest.approx(0.4)
    assert values.tolist() == [0.1, 0.7] * 50


@pytest.mark.parametrize("count", [1, 500])
def test_infinite_values(count):
    assert mean([1, np.inf] * count) == np.inf
    assert np.isnan(mean([-np.inf, np.inf] * count))
    assert colSums(pd.DataFrame({"a": [1, -np.inf] * count, "b": 1})).tolist() == [
        -np.inf,
        2 * count,
    ]


def test_every_other_mean_keeps_its_digits():
    tenths = pd.DataFrame(np.full((3, 3), 0.1), columns=["a", "b", "c"])
    assert colMeans(tenths).tolist() == rowMeans(tenths).tolist() == [0.1] * 3
    assert summary(tenths["a"])["Mean"] == 0.1
    assert scale(tenths["a"], scale=False).tolist() == [0, 0, 0]
    assert colSums([[0.1]] * 10).tolist() == [1]


def test_a_value_at_the_mean_is_not_above_it():
    d = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.4, 0.5], "y": [1, 2, 3, 10, 12]})
    assert coef(lm("y ~ I(x > mean(x))", d)).tolist() == pytest.approx([2, 9])
