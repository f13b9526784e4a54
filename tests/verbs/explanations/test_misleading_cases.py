"""Fits of which true numbers could give a false impression. Expected values are from R."""

import re

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    avg_predictions,
    binomial,
    data,
    equation,
    explain,
    glm,
    glm_nb,
    glmer,
    ivreg,
    lm,
    poisson,
    quasipoisson,
    rlm,
    vcovCL,
)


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


def test_overdispersion_comes_first():
    formula, quine = "Days ~ Eth + Sex + Age + Lrn", data("quine")
    counts = glm(formula, poisson, quine)
    # R's quasipoisson dispersion is 13.16691.
    assert re.match("The data are overdispersed.* 13.2 times.* about 3.6", explain(counts))
    assert "overdispersed" not in explain(counts, vcov="HC3")
    assert "overdispersed" not in explain(glm(formula, quasipoisson, quine))
    assert "overdispersed" not in explain(glm_nb(formula, quine))
    assert "random effect for each" in explain(glmer("Days ~ Eth + (1 | Age)", quine, poisson))
    herds = glm("cbind(incidence, size - incidence) ~ period", binomial, data("cbpp"))
    assert "quasibinomial" in explain(herds)


def test_frequency_weights_are_not_overdispersion():
    kicks = {"deaths": [0, 1, 2, 3, 4], "corps": [109, 65, 22, 3, 1]}
    assert "overdispersed" not in explain(glm("deaths ~ 1", poisson, kicks, weights="corps"))
    table = {"y": [0, 1, 0, 1], "x": [0, 0, 1, 1], "n": [80, 20, 60, 40]}
    assert "overdispersed" not in explain(glm("y ~ x", binomial, table, weights="n"))


def test_three_clusters_give_two_degrees_of_freedom(mtcars):
    text = explain(lm("mpg ~ wt", mtcars), vcov="~ cyl")
    low, high = -5.344472 + np.array([-1, 1]) * 4.302653 * 0.9222579**0.5
    assert f"CI {low:.4} to {high:.4}" in text
    assert "cyl (3 clusters), and t with 2 degrees of freedom. With so few" in text


def panel(firms=40):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"firm": np.repeat(np.arange(firms), 5), "x": rng.normal(size=5 * firms)})
    return rows.assign(y=rows.x * (1 + rows.firm % 2) + rng.normal(size=len(rows)))


def test_what_rests_on_one_cluster_has_no_interval():
    rows = panel()
    text = explain(lm("y ~ x + I(firm == 0)", rows.assign(state=rows.firm)), vcov="~ state")
    assert re.search(r"Having .*\(no interval: it rests on too few clusters", text)
    assert re.search("unit of x.* CI ", text)
    dummies = lm("y ~ factor(firm)", panel(4))
    for vcov in ("~ firm", vcovCL(dummies, "~ firm")):
        assert " CI " not in explain(dummies, vcov=vcov)


def test_identifiers_get_one_sentence():
    rows = panel()
    text = explain(lm("y ~ x + factor(firm)", rows), vcov="~ firm")
    assert text.startswith("The model allows for differences among the 40 levels of firm")
    assert "firm =" not in text and text.count(" CI ") == 1
    slopes = [np.polyfit(firm.x, firm.y, 1)[0] for _, firm in rows.groupby("firm")]
    average = explain(lm("y ~ x * factor(firm)", rows)).splitlines()[1]
    assert re.match(f"On average over the levels of firm, .* of {np.mean(slopes):.4} in", average)


def test_a_probability_is_standardised(birthwt):
    table = birthwt.assign(race=pd.Categorical(birthwt.race, ordered=True))
    fit = glm("low ~ race + ht + lwt", binomial, table)
    text = explain(fit, digits=8)
    found = re.findall(r"standardised probability of low = 1 is (\S+) .*CI (\S+) to (\S+)\)", text)
    means, lows, highs = np.array(found, float).T
    averages = avg_predictions(fit, variables="race")
    np.testing.assert_allclose(means, averages.estimate, 1e-6)
    logit_width = np.log(highs / (1 - highs) * (1 - lows) / lows)
    width = logit_width * means * (1 - means)
    np.testing.assert_allclose(width, averages.conf_high - averages.conf_low, 1e-5)
    assert "marginal" not in text and "race = 3 rather than 2" in text


@pytest.mark.parametrize(
    ("stored", "written", "column"),
    [
        ("wt + made", "wt + I(wt^2)", lambda d: d.wt**2 / 100),
        ("made + wt", "wt + I(wt^2)", lambda d: (d.wt - 3) ** 2),
        ("wt + made + hp", "wt + log(wt) + hp", lambda d: np.log(d.wt)),
        ("wt + am + made", "wt * am", lambda d: d.wt * d.am),
        ("wt + hp + made", "wt * hp", lambda d: (d.wt - 3) * (d.hp - 100)),
        ("vs + am + made", "vs * am", lambda d: d.vs * d.am),
    ],
)
def test_a_stored_term_is_told_as_if_the_formula_had_it(stored, written, column, mtcars):
    first, *rest = explain(lm(f"mpg ~ {stored}", mtcars.assign(made=column))).splitlines()
    assert first.startswith("In these data made is a function of")
    expected = explain(lm(f"mpg ~ {written}", mtcars)).splitlines()
    assert rest == [line for line in expected if not line.startswith("The intercept")]


def test_correlated_columns_and_fractional_designs_are_not_derived(mtcars):
    assert "function of" not in explain(lm("mpg ~ .", mtcars))
    a, b = np.tile([-1, 1], 8), np.tile([-1, -1, 1, 1], 4)
    design = {"a": a, "b": b, "c": a * b, "y": np.sin(np.arange(16))}
    assert "Having c = 1 rather than -1" in explain(lm("y ~ a + b + c", design))


def test_instruments_and_resistant_fits_say_what_they_estimate(mtcars):
    strong = explain(ivreg("mpg ~ wt | disp", mtcars))
    assert "associat" not in strong and "instruments for wt" in strong and "weak" not in strong
    # In R, lm(wt ~ qsec) has F = 0.9445.
    assert "weak (first-stage F = 0.945)" in explain(ivreg("mpg ~ wt | qsec", mtcars))
    assert "outlying rows less weight" in explain(rlm("mpg ~ wt", mtcars))


def test_a_matrix_from_vcovcl_is_known_to_be_clustered(mtcars):
    fit = lm("mpg ~ wt + factor(cyl)", mtcars)
    by_formula = explain(fit, vcov="~ cyl")
    assert "3 clusters" in by_formula
    for vcov in (vcovCL(fit, "~ cyl"), vcovCL(fit, mtcars.cyl), lambda fit: vcovCL(fit, "~ cyl")):
        assert explain(fit, vcov=vcov) == by_formula
    assert "3 clusters" in explain(fit, vcov=vcovCL(fit, mtcars.cyl.to_numpy()))
    assert "clusters" not in explain(fit, vcov=2 * vcovCL(fit, "~ cyl"))


@pytest.mark.parametrize("labels", [[False, True], ["automatic", "manual"], ["z", "a"]])
def test_a_stored_product_with_a_logical_or_a_factor_is_recognised(labels, mtcars):
    cars = mtcars.assign(gearbox=np.take(labels, mtcars.am.astype(int)), made=mtcars.wt * mtcars.am)
    first, *rest = explain(lm("mpg ~ wt + gearbox + made", cars)).splitlines()
    assert first.startswith("In these data made is a function of wt and gearbox")
    expected = explain(lm("mpg ~ wt * gearbox", cars)).splitlines()
    assert rest == [line for line in expected if not line.startswith("The intercept")]


def test_a_stored_offset_is_named(birthwt):
    fit = glm("ftv ~ smoke + offset(log_age)", poisson, birthwt.assign(log_age=np.log(birthwt.age)))
    assert "per unit of exp(log_age)" in explain(fit)
