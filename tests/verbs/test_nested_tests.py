"""What `lrtest`, `waldtest` and their kin refuse. Their numbers are in the recorded cases."""

import numpy as np
import pytest

from lmfit_r import (
    LmfitError,
    LmfitWarning,
    NeweyWest,
    bgtest,
    binomial,
    data,
    deltaMethod,
    dispersiontest,
    dose_p,
    glm,
    gqtest,
    lm,
    logLik,
    lrtest,
    poisson,
    quasipoisson,
    resettest,
    vcovHC,
    waldtest,
)

MTCARS = data("mtcars")
FIT = lm("mpg ~ wt + hp", MTCARS)
WEIGHTED = lm("mpg ~ wt", MTCARS, weights="hp")
LOGISTIC = glm("am ~ wt", binomial, MTCARS)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lrtest(FIT, 1), "position|number|count"),
        (lambda: lrtest(FIT, "qsec"), "no term"),
        (lambda: lrtest(FIT, lm("mpg ~ wt", MTCARS.iloc[2:])), "different rows"),
        (lambda: lrtest(FIT, lm("log(mpg) ~ wt", MTCARS)), "different responses"),
        (lambda: lrtest(LOGISTIC, lm("am ~ 1", MTCARS)), "different kinds"),
        (lambda: lrtest(glm("carb ~ wt", quasipoisson, MTCARS)), "no likelihood"),
        (lambda: waldtest(FIT, FIT), "same coefficients"),
        (lambda: waldtest(FIT, "hp", "wt", vcov=vcovHC(FIT)), "more than two"),
        (lambda: NeweyWest(FIT, lag=-1), "whole number"),
        (lambda: NeweyWest(lm("mpg ~ factor(carb)", MTCARS)), "prewhite=False"),
        (lambda: bgtest(WEIGHTED), "unweighted"),
        (lambda: bgtest(FIT, order=29), "too few rows"),
        (lambda: gqtest(WEIGHTED), "unweighted"),
        (lambda: gqtest(FIT, point=2), "more rows than"),
        (lambda: gqtest(FIT, point=12.5), "share of the rows"),
        (lambda: gqtest(FIT, fraction=-1), "share of the rows"),
        (lambda: gqtest("mpg ~ factor(cyl)", order_by="~ cyl", data=MTCARS), "every coefficient"),
        (lambda: logLik(LOGISTIC, REML=True), "from `lm`"),
        (lambda: resettest(WEIGHTED), "unweighted"),
        (lambda: resettest(lm("mpg ~ factor(am)", MTCARS)), "add nothing"),
        (lambda: resettest(lm("mpg ~ 1", MTCARS)), "add nothing"),
        (lambda: dispersiontest(glm("carb ~ wt", poisson, MTCARS, weights="gear")), "unweighted"),
        (lambda: deltaMethod(FIT, "b1/b2"), "parameterNames"),
        (lambda: deltaMethod(FIT, "wt/hpp"), "hpp"),
        (lambda: deltaMethod(FIT, "a/b", parameterNames=["a", "b"]), "a different name for each"),
        (lambda: dose_p(LOGISTIC, p=50), "probabilities"),
        (lambda: dose_p(LOGISTIC, cf=[1, 2]), "position|number|count"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(LmfitError, match=words):
        call()


def test_reset_counts_only_the_powers_that_are_new():
    with pytest.warns(LmfitWarning, match="only 2 of the 4"):
        test = resettest(lm("mpg ~ wt + am", MTCARS), type="regressor")
    cubic = lm("mpg ~ wt + am + I(wt^2) + I(wt^3)", MTCARS)
    assert test.statistic == pytest.approx(waldtest(cubic, ". ~ wt + am")["F"].iloc[1])


def test_a_far_origin_changes_neither_reset_nor_the_errors_of_slopes():
    moved = lm("I(mpg + 1e6) ~ I(wt + 1e5) + hp", MTCARS)
    assert resettest(moved).statistic == pytest.approx(resettest(FIT).statistic, rel=1e-6)
    found, expected = NeweyWest(moved, lag=3), NeweyWest(FIT, lag=3)
    np.testing.assert_allclose(found.iloc[1:, 1:], expected.iloc[1:, 1:], rtol=1e-6)


def test_a_coefficient_hides_a_variable_of_its_name():
    wt = 100  # noqa: F841
    scale = 10  # noqa: F841
    found = deltaMethod(FIT, "scale * wt")["Estimate"].item()
    assert found == pytest.approx(10 * FIT.coef["wt"])


def test_a_column_with_an_unusual_name_can_be_tested_and_transformed():
    cars = data("cars").rename(columns={"speed": "speed (mph)"})
    fit = lm("dist ~ `speed (mph)`", cars)
    # R's, for the column under its usual name.
    assert waldtest(fit, "speed (mph)")["F"].iloc[1] == pytest.approx(89.567, abs=1e-3)
    assert lrtest(fit, "speed (mph)")["Chisq"].iloc[1] == pytest.approx(52.645, abs=1e-3)
    assert deltaMethod(fit, "2 * `speed (mph)`")["SE"].iloc[0] == pytest.approx(0.8310256)
