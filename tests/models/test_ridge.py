import numpy as np
import pytest

from lmfit_r import LmfitError, coef, confint, lm, lm_ridge, plot, predict, tidy, update


def test_no_penalty_is_least_squares(mtcars):
    formula = "mpg ~ poly(wt, 2) + factor(cyl) + offset(qsec)"
    ridge, line = lm_ridge(formula, mtcars, lambda_=[0, 5]), lm(formula, mtcars)
    assert np.allclose(coef(ridge).iloc[0], coef(line))
    assert np.allclose(predict(ridge, mtcars.iloc[:4]).iloc[:, 0], predict(line, mtcars.iloc[:4]))


def test_the_trace_and_the_tidy_table_hold_the_scaled_coefficients(mtcars):
    fit = update(lm_ridge("mpg ~ wt + hp", mtcars), lambda_=[0, 1, 2])
    of_weight = [-3.734536, -3.613473, -3.504711]
    assert np.allclose(plot(fit).lines[0].get_ydata(), of_weight)
    assert np.allclose(tidy(fit).query("term == 'wt'").estimate, of_weight)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda d: lm_ridge("mpg ~ wt + I(2 * wt)", d), "collinear"),
        (lambda d: lm_ridge("mpg ~ wt + I(0 * hp + 3)", d, lambda_=1), "constant column"),
        (lambda d: lm_ridge("mpg ~ wt + hp", d, lambda_=-1), "negative"),
        (lambda d: confint(lm_ridge("mpg ~ wt + hp", d)), "biased"),
    ],
)
def test_refusals(call, words, mtcars):
    with pytest.raises(LmfitError, match=words):
        call(mtcars)
