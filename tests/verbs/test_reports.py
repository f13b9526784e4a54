"""The numbers here are those of R's listings in tests/conformance."""

import pytest

from lmfit_r import LmfitError, binomial, data, equation, explain, glm, lm, modelsummary


@pytest.fixture
def additive(birthwt):
    return lm("bwt ~ age + factor(smoke)", birthwt)


@pytest.fixture
def crossed(birthwt):
    return lm("bwt ~ factor(smoke) * age", birthwt)


def test_models_side_by_side(additive, crossed):
    labels = {"factor(smoke)1": "Smoker", "factor(smoke)1:age": "Smoker by age"}
    table = modelsummary({"A": additive, "B": crossed}, coef_map=labels, fmt=2).to_frame()
    assert table.index.tolist() == ["Smoker", "", "Smoker by age", "", "n", "R²", "Adj. R²"]
    assert table.A.tolist() == ["-278.36*", "(106.99)", "", "", "189", "0.043", "0.033"]
    assert table.B.tolist() == ["798.17", "(484.34)", "-46.57*", "(20.45)", "189", "0.069", "0.054"]
    with pytest.raises(LmfitError, match="did you mean `age`"):
        modelsummary(additive, coef_rename={"agee": "Age"})


def test_intervals_and_robust_errors(crossed, mtcars):
    table = modelsummary(crossed, statistic="conf.int", stars=False, coef_map=["age"], gof_map=[])
    assert table.to_frame()["(1)"].tolist() == ["27.731", "[3.763, 51.700]"]
    fit = lm("mpg ~ wt + hp", mtcars)
    table = modelsummary(fit, fit, fit, vcov=[None, "HC1", "~carb"], coef_map=["wt"]).to_frame()
    assert table.iloc[1].tolist() == ["(0.633)", "(0.651)", "(0.832)"]


def test_equations(additive, crossed):
    assert equation(additive) == "predicted bwt = 2791 + 11.29 * age - 278.4 * [smoke = 1]"
    assert equation(crossed, by="smoke").split("\n") == [
        "smoke = 0: predicted bwt = 2406 + 27.73 * age",
        "smoke = 1: predicted bwt = 3204 - 18.84 * age",
    ]
    assert (
        r"\widehat{\text{bwt}} &= 2791 + 11.29 \cdot \text{age}"
        in equation(additive)._repr_latex_()
    )


def test_group_equations_do_not_depend_on_the_contrasts(birthwt, crossed):
    summed = lm("bwt ~ factor(smoke) * age", birthwt, contrasts={"factor(smoke)": "contr.sum"})
    assert equation(summed, by="smoke") == equation(crossed, by="factor(smoke)")


def test_explaining_an_interaction(crossed):
    text = explain(crossed)
    for words in (
        "age = 0 (outside the data, which run from 14 to 45)",
        "Where smoke = 0, each additional unit of age is associated with a difference of 27.73",
        "(95% CI 3.763 to 51.7)",
        "Where smoke = 1, each additional unit of age is associated with a difference of -18.84",
        "the slope of age changes by -46.57 (95% CI -86.91 to -6.232)",
        "6.909% of the total sum of squares",
    ):
        assert words in text
    assert "holding" not in text


def test_what_is_held_and_what_is_dropped():
    text = explain(lm("Ozone ~ Solar.R + Wind + Temp", data("airquality")))
    assert "-3.334 in mean Ozone" in text and "holding Solar.R and Temp fixed" in text
    assert "111 rows; 42 rows were dropped for missing values" in text


@pytest.mark.parametrize(
    "right", ["ns(wt, 3)", "wt + I(wt^2)", "ordered(cyl)", "C(factor(cyl), sum)"]
)
def test_it_says_what_it_cannot_interpret(right, mtcars):
    text = explain(lm(f"mpg ~ {right}", mtcars))
    assert "not interpreted" in text and "is associated" not in text


def test_odds_and_rate_ratios(birthwt):
    fit = glm("low ~ age + lwt + factor(race) + smoke", binomial, birthwt)
    assert "2.87 times the odds of low = 1 (odds ratio; 95% Wald CI 1.363 to 6.045)" in explain(fit)
    assert equation(fit).startswith("logit(P(low = 1)) = 0.3325 - 0.02248 * age")
    counts = glm("breaks ~ tension", "poisson", data("warpbreaks"))
    assert "0.7252 times the mean breaks (rate ratio" in explain(counts)


def test_awkward_models_get_no_false_statement(mtcars):
    assert "not interpreted" in explain(lm("mpg ~ wt + offset(wt)", mtcars))
    assert "against the reference level 6" in explain(lm("mpg ~ C(factor(cyl), base = 2)", mtcars))
    empty_cell = equation(lm("mpg ~ factor(cyl) * factor(gear)", mtcars), by="cyl")
    assert "cyl = 8: predicted mpg = 15.05 + NA * [gear = 4]" in empty_cell
    assert "cyl^2" not in equation(lm("mpg ~ cyl + I(cyl^2) + wt", mtcars), by="cyl")
