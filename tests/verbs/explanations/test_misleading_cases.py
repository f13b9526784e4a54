"""Fits of which true numbers could give a false impression. Expected values are from R."""

import pytest

from lmfit_r import binomial, data, equation, explain, glm, lm, poisson


def test_a_log_link_on_zeros_and_ones_gives_risks(birthwt):
    text = explain(glm("low ~ smoke", poisson, birthwt), vcov="HC0")
    assert f"{(30 / 74) / (29 / 115):.4} times the probability of low = 1 (risk ratio" in text
    assert "rate ratio" in explain(glm("low ~ smoke + offset(log(age))", poisson, birthwt))


@pytest.mark.parametrize(
    ("response", "weights"),
    [("cbind(incidence, size - incidence)", None), ("incidence / size", "size")],
)
def test_a_grouped_outcome_is_named(response, weights):
    fit = glm(f"{response} ~ period", binomial, data("cbpp"), weights=weights)
    assert "times the odds of incidence (" in explain(fit)
    assert equation(fit).startswith("logit(P(incidence))")


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_centred_mean_is_zero(dtype, mtcars):
    centred = (mtcars - mtcars.mean()).astype(dtype)
    assert explain(lm("mpg ~ wt", centred)).startswith("Where wt = 0 (its mean), the estimated")
    assert "the estimated mean mpg is 0 (" in explain(lm("mpg ~ wt", mtcars - mtcars.mean()))
