"""A function of the user's own never loses silently to R's function of the same name."""

import functools
import math

import numpy as np
import pytest
from pytest import approx

import lmfit_r
from lmfit_r import FormulaError, coef, curve, elementwise, lm, t_test, update


def test_the_user_s_scale_is_refused_with_both_ways_out(mtcars):
    def scale(v):
        return (v - v.min()) / (v.max() - v.min())

    with pytest.raises(FormulaError, match=r'env=\{"scale": scale\}.*base::scale'):
        lm("mpg ~ scale(wt)", mtcars)
    assert coef(lm("mpg ~ scale(wt)", mtcars, env={"scale": scale})).iloc[1] == approx(-20.90222832)
    assert coef(lm("mpg ~ base::scale(wt)", mtcars)).iloc[1] == approx(-5.229338)


@pytest.mark.parametrize(
    "log",
    [np.log10, lambda x: x, functools.partial(np.power, 2), elementwise(np.log2), math.log2],
)
def test_rivals_of_every_kind(log, mtcars):
    with pytest.raises(FormulaError, match="one of yours"):
        lm("mpg ~ log(wt)", mtcars)


@pytest.mark.parametrize("log", [np.log, math.log, 10, "a file's name", dict])
def test_a_twin_or_a_plain_value_is_no_rival(log, mtcars):
    scale, asin = lmfit_r.scale, np.arcsin  # noqa: F841
    assert coef(lm("mpg ~ log(wt)", mtcars)).iloc[1] == approx(-17.0858877)
    assert lm("mpg ~ scale(wt) + asin(am)", mtcars).rank == 3


def test_wherever_an_expression_is_evaluated(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    log = np.log10  # noqa: F841
    for call in (
        lambda: update(fit, "~ . + log(hp)"),
        lambda: lm("mpg ~ wt", mtcars, subset="log(hp) > 2", env={"k": 1}),
        lambda: t_test("log(mpg) ~ am", data=mtcars),
        lambda: curve("log(x)", 1, 2),
    ):
        with pytest.raises(FormulaError, match="one of yours"):
            call()


def test_on_partitions(mtcars):
    dd = pytest.importorskip("dask.dataframe")
    log = np.log10  # noqa: F841
    with pytest.raises(FormulaError, match="one of yours"):
        lm("mpg ~ log(wt)", dd.from_pandas(mtcars, npartitions=2))


@pytest.mark.parametrize("imports", ["from lmfit_r import lm", "from lmfit_r import *"])
def test_behind_a_helper_of_another_module(imports, mtcars):
    helpers = {"__name__": "helpers"}
    exec(f"{imports}\ndef fit(formula, d): return lm(formula, d)", helpers)  # noqa: S102

    def scale(v):
        return v / v.max()

    with pytest.raises(FormulaError, match="one of yours"):
        helpers["fit"]("mpg ~ scale(wt)", mtcars)


def test_in_a_function_of_parameters(mtcars):
    log = np.log10  # noqa: F841
    with pytest.raises(FormulaError, match="one of yours"):
        lmfit_r.deltaMethod(lm("mpg ~ qsec", mtcars), "log(qsec)")
    with pytest.raises(FormulaError, match="one of yours"):
        lmfit_r.nls("mpg ~ a * log(b * wt)", mtcars, start={"a": -17, "b": 0.1})
