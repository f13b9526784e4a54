import numpy as np
import pytest

from lmfit_r import (
    DataError,
    LmfitError,
    LmfitWarning,
    binomial,
    coef,
    data_frame,
    extractAIC,
    glm,
    logLik,
    poisson,
)


def test_every_form_of_a_binomial_response_and_family(mtcars):
    expected = coef(glm("am ~ wt", binomial, mtcars))
    d = mtcars.assign(flag=mtcars.am == 1, text=np.where(mtcars.am, "Manual", "auto"))
    for left in ("flag", "text", "factor(am)", "cbind(am, 1 - am)"):
        for family in ("binomial", binomial(), "binomial(link = logit)"):
            np.testing.assert_allclose(coef(glm(f"{left} ~ wt", family, d)), expected)


def test_a_response_out_of_range_names_its_rows(mtcars):
    with pytest.raises(DataError, match="between 0 and 1; see rows Ferrari Dino, Maserati Bora"):
        glm("I(carb/5) ~ wt", binomial, mtcars)
    with pytest.raises(DataError, match="not be negative; see row Toyota Corolla"):
        glm("I(33 - mpg) ~ wt", poisson, mtcars)


def test_separation_warns_as_in_r():
    d = data_frame(x=range(10), y=[0] * 5 + [1] * 5)
    with pytest.warns(LmfitWarning) as caught:
        assert not glm("y ~ x", binomial, d).converged
    assert "did not converge" in str(caught[0].message)
    assert "numerically 0 or 1" in str(caught[1].message)


def test_data_in_the_family_s_place(mtcars):
    with pytest.raises(LmfitError, match="data="):
        glm("am ~ wt", mtcars)


def test_a_large_fit_is_that_of_its_grouped_counts():
    rng = np.random.default_rng(0)
    d = data_frame(x=rng.integers(5, size=40_000), g=rng.choice(list("abcdefgh"), 40_000))
    d["y"] = rng.random(len(d)) < 1 / (1 + np.exp(1 - d.x / 2))
    counts = d.groupby(["x", "g"]).y.agg(hits="sum", n="size").reset_index()
    large = glm("y ~ x + g", binomial, d, epsilon=1e-13).summary().coef
    small = glm("cbind(hits, n - hits) ~ x + g", binomial, counts, epsilon=1e-13).summary().coef
    np.testing.assert_allclose(large.iloc[:, :2], small.iloc[:, :2], rtol=1e-6)


def test_the_data_may_come_second_when_the_family_is_named(mtcars):
    fit = glm("am ~ wt", mtcars, family=binomial)
    assert fit.coefficients["wt"] == pytest.approx(-4.02397, abs=1e-5)
    assert fit.call == "glm(formula = am ~ wt, family = binomial, data = mtcars)"


def test_a_quasi_fit_counts_its_dispersion_as_a_parameter(mtcars):
    fit = glm("mpg ~ wt + qsec + drat", "quasipoisson", mtcars)
    assert str(logLik(fit)) == "'log Lik.' NA (df=5)"
    assert extractAIC(fit).iloc[0] == 4
