"""The numbers here are those of R's listings in tests/conformance, or R's emmeans."""

import re

import numpy as np
import pandas as pd
import pytest

from lmfit_r import aov, binomial, coef, coefci, data, explain, glm, lm, poisson

pytestmark = pytest.mark.filterwarnings("ignore:glm.fit")


def test_an_interaction_is_told_at_typical_values(birthwt):
    text = explain(lm("bwt ~ factor(smoke) * age", birthwt))
    for words in (
        "Where age = 23.24 (its mean), having smoke = 1 rather than 0",
        "an extrapolation, since age runs from 14 to 45",
        "Where smoke = 0, each additional unit of age is associated with a difference of 27.73",
        "(95% CI 3.763 to 51.7)",
        "Where smoke = 1, each additional unit of age is associated with a difference of -18.84",
        "each additional unit of age changes by -46.57 (95% CI -86.91 to -6.232)",
        "6.909% of the total sum of squares",
    ):
        assert words in text
    assert "holding" not in text


def test_what_is_held_and_what_is_dropped():
    text = explain(lm("Ozone ~ Solar.R + Wind + Temp", data("airquality")))
    assert "-3.334 in mean Ozone" in text and "holding Solar.R and Temp fixed" in text
    assert "111 rows; 42 rows were dropped for missing values" in text


def test_odds_and_rate_ratios(birthwt):
    text = explain(glm("low ~ age + lwt + factor(race) + smoke", binomial, birthwt))
    assert "smoke = 1 rather than 0 is associated with 2.87 times the odds of low = 1" in text
    assert "(odds ratio; 95% Wald CI 1.363 to 6.045)" in text
    counts = glm("breaks ~ tension", "poisson", data("warpbreaks"))
    assert "0.7252 times the mean breaks (rate ratio" in explain(counts)


def test_no_effect_is_rounded_away(birthwt):
    fit = glm("low ~ milligrams", binomial, birthwt.assign(milligrams=birthwt.lwt * 453_592))
    ratio = np.exp(1e7 * coef(fit)["milligrams"])
    assert f"10,000,000 units of milligrams is associated with {ratio:.4} times" in explain(fit)
    x = np.arange(50.0)
    tight = lm("y ~ x", {"x": x, "y": 1000 * x + np.sin(x)})
    low, high = re.search(r"unit of x .* CI (\S+) to (\S+)\)", explain(tight)).groups()
    assert float(low) < float(high)
    assert [float(low), float(high)] == pytest.approx(coefci(tight, "x").to_numpy()[0], abs=0.005)


def test_times_take_natural_steps(mtcars):
    when = pd.Timestamp("2024-01-01 09:30") + pd.to_timedelta(mtcars.qsec, "D")
    assert "Each additional day of when" in explain(lm("mpg ~ when", mtcars.assign(when=when)))


def test_a_probit_is_not_a_probability(birthwt):
    text = explain(glm("low ~ smoke", binomial("probit"), birthwt))
    assert "in the probit of the probability of low = 1" in text
    assert f"from {29 / 115:.4} to {30 / 74:.4}" in text


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
@pytest.mark.parametrize("outcome", [0, 1])
def test_separation(link, outcome, birthwt):
    table = birthwt.assign(rare=(birthwt.low == outcome) & (birthwt.age == 25))
    text = explain(glm("low ~ rare + lwt", binomial(link), table))
    assert text.startswith("The data show separation")
    assert "rare = TRUE rather than FALSE has no trustworthy estimate" in text
    assert "10 units of lwt is associated" in text
    assert "separation" not in explain(glm("low ~ ht + lwt + ptl", binomial(link), table))


def test_counts_that_are_all_zero_and_a_fit_cut_short(birthwt):
    counts = {"y": [0, 0, 0, 2, 5, 1], "g": list("bbbaaa")}
    assert "rows that are all 0" in explain(glm("y ~ g", poisson, counts))
    assert explain(glm("low ~ lwt", binomial, birthwt, maxit=1)).startswith("The fit did not conv")


def test_no_intercept(birthwt):
    assert "deviance" not in explain(glm("low ~ 0 + lwt", binomial, birthwt))
    assert "about zero" in explain(lm("bwt ~ 0 + lwt", birthwt))


def test_other_contrasts_give_marginal_means():
    table = data("warpbreaks")
    text = explain(aov("breaks ~ wool * ordered(tension)", table, contrasts={"wool": "contr.sum"}))
    assert "Where wool = A, the marginal mean breaks is 31.04 (95% CI 26.8 to 35.27)" in text
    assert "Against tension = L, that is a difference of -10 in mean breaks" in text


def test_robust_intervals(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    low, high = coefci(fit, "wt", vcov="HC3").to_numpy()[0]
    text = explain(fit, vcov="HC3")
    assert f"CI {low:.4} to {high:.4}" in text and "HC3 standard errors" in text


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("I(hp / wt) + wt", "Where wt = 3.217 (its mean), each additional 10 units of hp"),
        ("wt + I(wt^2)", "Having wt = 3.2 rather than 2.4"),
        ("log10(hp)", "Each doubling of hp"),
        ("log(qsec)", "Each 10% increase in qsec"),
        ("wt + offset(wt)", "leaving aside its part in the offset"),
        ("C(factor(cyl), base = 2)", "cyl = 4 rather than 6"),
        ("factor(am, labels = c('auto', 'manual'))", "am = manual rather than auto"),
        ("I(wt > 3)", "(wt > 3) = TRUE rather than FALSE"),
        ("factor(cyl) * factor(gear)", "can't be estimated from these data"),
        ("wt + I(2 * wt)", "Each additional unit of wt is associated with a difference of -5.344"),
        ("interaction(cyl, gear)", "cyl = 8 rather than 4 can't be computed"),
        ("hp + I(hp == 110)", "is not a straight line"),
        ("rank(wt)", "only coefficients are given"),
        ("cumsum(am)", "only coefficients are given"),
        ("I(1:32)", "only coefficients are given"),
    ],
)
def test_awkward_terms(right, words, mtcars):
    assert words in explain(lm(f"mpg ~ {right}", mtcars))


@pytest.mark.parametrize("contrasts", ["contr.treatment", "contr.sum"])
def test_many_levels_get_few_sentences(contrasts):
    rng = np.random.default_rng(0)
    table = {"y": rng.normal(size=900), "g": [f"g{row % 300}" for row in range(900)]}
    text = explain(lm("y ~ g", table, contrasts={"g": contrasts}))
    assert "Further comparisons for g are left out" in text and text.count("\n") < 20


def test_exports_take_digits():
    text = explain(lm("dist ~ speed", data("cars")), level=0.9).to_markdown(digits=2)
    assert "a difference of 3.9 in mean dist (90% CI 3.2 to 4.6)" in text


def test_a_response_of_times_is_given_its_unit():
    table = pd.DataFrame({"stay": pd.to_timedelta([24, 48, 96, 120], "h"), "g": list("aabb")})
    unit, mean, *_ = explain(lm("stay ~ g", table)).splitlines()
    assert unit == "The response, stay, is counted in days." and "mean stay is 1.5 " in mean


def test_rows_without_weight_are_not_the_range_of_the_data():
    cars = data("cars")
    weighted = explain(lm("dist ~ speed", cars, weights="as.numeric(speed > 10)")).splitlines()
    assert weighted[:3] == explain(lm("dist ~ speed", cars[cars.speed > 10])).splitlines()[:3]
    assert weighted[1].endswith("speed runs from 11 to 25.")


def test_an_intercept_that_cannot_be_estimated_is_not_told():
    cars = data("cars").assign(record=1e11 + np.arange(50))
    assert "intercept" not in explain(lm("dist ~ speed + record", cars))
