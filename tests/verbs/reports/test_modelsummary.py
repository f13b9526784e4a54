"""The numbers are those of R's `coef`, `confint` and `confint.default`."""

import pandas as pd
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
    assert modelsummary(fit, stars=False).to_frame().iloc[2, 0] == "-3.1e-05"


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


def test_fmt_is_exactly_the_decimals(birthwt):
    fit = glm("low ~ I(lwt * 453.6)", binomial, birthwt)
    cells = modelsummary(fit, fmt=5, stars=False).to_frame()["(1)"]
    assert cells.tolist()[2:4] == ["-0.00003", "(0.00001)"]


def test_several_covariances_of_one_model(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    frame = modelsummary(fit, vcov=["classical", "HC1", "~cyl"]).to_frame()
    assert frame.iloc[3].tolist() == ["(0.559)", "(0.654)", "(0.960)"]
    assert frame.loc["Std. errors"].tolist() == ["usual", "HC1", "clustered by cyl"]
    named = modelsummary(fit, vcov={"Usual": None, "Robust": "HC1"}).to_frame()
    assert named.iloc[3].to_dict() == {"Usual": "(0.559)", "Robust": "(0.654)"}
    by_model = modelsummary({"A": fit, "B": fit}, vcov={"B": "HC1", "A": None}).to_frame()
    assert by_model.iloc[3].to_dict() == {"A": "(0.559)", "B": "(0.654)"}


@pytest.mark.parametrize(
    "added",
    [
        {"Controls": ["No", "Yes"], "Clusters": [None, 3]},
        pd.DataFrame({"term": ["Controls", "Clusters"], "x": ["No", None], "y": ["Yes", 3.0]}),
        pd.DataFrame({"B": ["Yes", 3], "A": ["No", None]}, ["Controls", "Clusters"]),
    ],
)
def test_rows_of_one_s_own(mtcars, added):
    fits = {"A": lm("mpg ~ wt", mtcars), "B": lm("mpg ~ wt + hp", mtcars)}
    frame = modelsummary(fits, add_rows=added).to_frame().tail(2)
    assert frame.T.to_dict("list") == {"Controls": ["No", "Yes"], "Clusters": ["", "3"]}
    with pytest.raises(LmfitError, match="add_rows"):
        modelsummary(*fits.values(), *fits.values(), add_rows=added)


@pytest.mark.filterwarnings("ignore:glm.fit")
def test_flawed_coefficients_get_no_stars(mtcars):
    aliased = modelsummary(lm("mpg ~ wt + hp + I(2 * wt)", mtcars))
    assert aliased.to_frame()["(1)"].tolist()[2:6] == ["-3.878†", "", "-0.032**", "(0.009)"]
    separated = modelsummary(glm("am ~ wt + I(gear == 5)", binomial, mtcars), exponentiate=True)
    assert separated.to_frame().loc["I(gear == 5)TRUE", "(1)"] == "NE‡"
    assert "Not estimable" in aliased.to_latex() and "separation" in separated.to_html()
