"""The numbers are those of R's `coef`, `confint` and `confint.default`."""

import pytest

from lmfit_r import LmfitError, binomial, glm, lm, modelsummary

LIMITS = {"estimate": "{estimate} [{conf.low}, {conf.high}]", "statistic": None}


@pytest.mark.parametrize(
    ("method", "cell", "words"),
    [
        ("wald", "2.107 [0.836, 5.308]", "95% Wald"),
        ("profile", "2.107 [0.824, 5.303]", "95% profile-likelihood"),
    ],
)
def test_it_says_what_it_shows(birthwt, method, cell, words):
    fit = glm("low ~ age + factor(race)", binomial, birthwt)
    table = modelsummary(fit, exponentiate=True, ci_method=method, notes="Source: MASS.", **LIMITS)
    assert table.to_frame().loc["factor(race)2", "(1)"] == cell
    notes = table.to_html().partition("<tfoot>")[2]
    assert words in notes and "exponentiated: odds ratios" in notes and "Source: MASS." in notes
    assert "p &lt;" not in notes


def test_a_real_effect_is_not_rounded_away(birthwt):
    fit = glm("low ~ I(lwt * 453.6)", binomial, birthwt)
    table = modelsummary(fit, exponentiate=True, ci_method="profile", **LIMITS)
    assert table.to_frame().iloc[1, 0] == "0.999969 [0.999941, 0.999994]"
    assert modelsummary(fit, fmt=1, stars=False).to_frame().iloc[2, 0] == "-3.1e-05"


def test_p_values_digits_and_models_that_differ(mtcars):
    fits = {"A": lm("mpg ~ wt", mtcars), "B": glm("am ~ wt", binomial, mtcars)}
    table = modelsummary(fits, statistic=["p.value", "t = {statistic}"], exponentiate=[False, True])
    assert table.to_frame()["A"].tolist()[3:6] == ["-5.344***", "(<0.001)", "t = -9.559"]
    assert "odds ratios for B." in str(table) and "-5.34447" in table.to_markdown(digits=5)


@pytest.mark.parametrize("template", ["{estimate.__class__}", "{conf.lo}", "beta", 3])
def test_a_template_names_only_its_fields(mtcars, template):
    with pytest.raises(LmfitError, match="must be text that uses"):
        modelsummary(lm("mpg ~ wt", mtcars), estimate=template)


def test_no_empty_row_for_a_statistic_that_no_fit_has(birthwt):
    quasi, plain = (glm("ftv ~ age", family, birthwt) for family in ("quasipoisson", "poisson"))
    assert modelsummary(quasi).to_frame().index[-1] == "n"
    assert modelsummary(quasi, plain).to_frame().index[-1] == "AIC"
