import numpy as np
import pytest

from lmfit_r import LmfitError, coef, fitted, hatvalues, ivreg, predict, resid, summary, vcovHC


def test_an_exogenous_column_may_have_another_name_among_the_instruments(mtcars):
    same = ivreg("mpg ~ wt + am:vs | disp + hp + am:vs", mtcars)
    swapped = ivreg("mpg ~ wt + am:vs | disp + hp + I(vs * am)", mtcars)
    tests = [summary(fit, diagnostics=True).diagnostics.to_numpy() for fit in (same, swapped)]
    np.testing.assert_allclose(*tests)


def test_an_offset_is_taken_from_the_response(mtcars):
    fit = ivreg("mpg ~ wt + offset(qsec) | disp", mtcars)
    moved = ivreg("I(mpg - qsec) ~ wt | disp", mtcars)
    assert np.allclose(coef(summary(fit)), coef(summary(moved)))
    assert np.allclose(resid(fit), resid(moved))
    assert np.allclose(predict(fit, mtcars[["wt", "qsec"]]), fitted(fit))


def test_a_named_covariance_reaches_the_diagnostics(mtcars):
    fit = ivreg("mpg ~ wt | disp + hp", mtcars)
    by_name, by_function = (summary(fit, vcov, diagnostics=True) for vcov in ("HC3", vcovHC))
    assert str(by_name) == str(by_function) != str(summary(fit, diagnostics=True))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda d: ivreg("mpg ~ wt + hp | disp", d), "too few instruments for `wt`, `hp`"),
        (lambda d: ivreg("mpg ~ wt", d), "on both sides"),
        (lambda d: ivreg("mpg ~ am | wt | disp", d), "the one bar"),
        (lambda d: hatvalues(ivreg("mpg ~ wt | disp", d)), "not available"),
        (lambda d: summary(ivreg("mpg ~ wt | disp", d), np.eye(2), None, True), "ignore a matrix"),
    ],
)
def test_refusals(call, words, mtcars):
    with pytest.raises(LmfitError, match=words):
        call(mtcars)
