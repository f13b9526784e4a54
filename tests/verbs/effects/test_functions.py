"""Average effects, against `predict` and the mathematics. R's text is in effects.cases."""

import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    ArgumentError,
    DataError,
    LmfitError,
    ModelError,
    avg_comparisons,
    avg_predictions,
    avg_slopes,
    coef,
    data,
    glm,
    lm,
    lmer,
    plot,
    predict,
    tidy,
    vcov,
)

BIRTHS = data("birthwt")


def test_the_slope_of_a_quadratic_and_its_error_are_the_analytic_ones():
    fit = lm("bwt ~ age + I(age^2)", BIRTHS)
    gradient = np.array([0, 1, 2 * BIRTHS["age"].mean()])
    found = tidy(avg_slopes(fit)).iloc[0]
    assert found["estimate"] == pytest.approx(gradient @ np.asarray(coef(fit)), rel=1e-8)
    assert found["std.error"] ** 2 == pytest.approx(gradient @ np.asarray(vcov(fit)) @ gradient)


@pytest.mark.parametrize("term", ["ns(age, 3)", "poly(age, 2)", "I(age - mean(age))", "log(age)"])
def test_a_term_keeps_what_it_learnt_in_the_fit(term):
    fit = glm(f"low ~ smoke * {term}", "binomial", BIRTHS)
    raised = predict(fit, BIRTHS.assign(age=BIRTHS["age"] + 1), type="response")
    expected = np.mean(raised) - np.mean(predict(fit, type="response"))
    assert avg_comparisons(fit, variables="age").estimate.item() == pytest.approx(expected)


@pytest.mark.parametrize("term", ["rank(age)", "cumsum(age)"])
def test_a_term_that_depends_on_the_other_rows_is_refused(term):
    with pytest.raises(ModelError, match="depends on the other rows"):
        avg_slopes(lm(f"bwt ~ {term}", BIRTHS))


def test_the_scores_of_a_factor_are_compared_level_with_level():
    fit = lm("bwt ~ as.numeric(factor(race))", BIRTHS)
    np.testing.assert_allclose(avg_slopes(fit).estimate, coef(fit).iloc[1] * np.array([1, 2]))


def test_a_mixed_model_keeps_each_row_s_random_effects_unless_told_not_to():
    rows = data("sleepstudy").iloc[7:]
    fit = lmer("Reaction ~ Days + (Days | Subject)", rows)
    for re_form in (None, "~0"):
        expected = np.mean(predict(fit, rows.assign(Days=9), re_form=re_form))
        found = avg_predictions(fit, variables={"Days": 9}, re_form=re_form)
        assert found.estimate.item() == pytest.approx(expected)


def test_a_step_has_no_slope():
    with pytest.raises(ModelError, match="moves in steps"):
        avg_slopes(lm("bwt ~ I(age > 25)", BIRTHS))


def test_new_rows_with_a_gap_are_left_out():
    fit = glm("ftv ~ smoke + age", "poisson", BIRTHS, offset="log(lwt)")
    new = BIRTHS.head(40).assign(age=lambda rows: rows["age"].mask(rows["lwt"] > 150))
    expected = predict(fit, new.assign(smoke=1), type="response").groupby(new["race"]).mean()
    found = avg_predictions(fit, new, {"smoke": 1}, by="race")
    np.testing.assert_allclose(found.estimate, expected)


def test_an_average_over_an_empty_cell_is_missing():
    fit = lm("breaks ~ wool * tension", data("warpbreaks").iloc[9:])
    found = tidy(avg_predictions(fit, variables="wool"))
    assert found["estimate"].isna().tolist() == [True, False]


def test_weights_may_be_a_column_a_vector_or_those_of_the_fit():
    fit = lm("bwt ~ age", BIRTHS, weights="lwt")
    for wts in (True, "lwt", BIRTHS["lwt"].to_numpy()):
        found = avg_predictions(fit, wts=wts).estimate.item()
        assert found == pytest.approx(np.average(BIRTHS["bwt"], weights=BIRTHS["lwt"]))


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"variables": "agee"}, ModelError, "age"),
        ({"variables": "log(lwt)"}, ModelError, "`lwt` itself"),
        ({"variables": {"race": [1, 7]}}, DataError, "no level '7'"),
        ({"variables": {"age": [1, 2, 3]}}, ArgumentError, "two different values"),
        ({"variables": {"lwt": -500}}, DataError, "can't be found for every row"),
        ({"comparison": "lnor"}, ModelError, "probabilities"),
        ({"by": "no_column"}, LmfitError, "no_column"),
        ({"wts": -BIRTHS["age"]}, DataError, "negative"),
    ],
)
def test_a_bad_request_is_explained(arguments, error, words):
    fit = lm("bwt ~ age + log(lwt) + factor(race)", BIRTHS)
    with pytest.raises(error, match=words):
        avg_comparisons(fit, **arguments)


def test_the_exports_have_a_reader_s_headings_and_the_plot_has_the_limits():
    result = avg_comparisons(lm("bwt ~ factor(race)", BIRTHS))
    header = next(line for line in result.to_markdown().splitlines() if "Estimate" in line)
    assert "Lower limit" in header and " S " not in header
    ends = [segment[:, 0] for segment in plot(result).collections[0].get_segments()]
    np.testing.assert_allclose(ends, tidy(result)[["conf.low", "conf.high"]])
    pd.testing.assert_frame_equal(tidy(pickle.loads(pickle.dumps(result))), tidy(result))


def exported(result):
    """The rows of a result's Markdown table, and its notes."""
    table, notes = result.to_markdown().split("\n\n")
    header, _, *body = table.splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in (header, *body)]
    return rows, [note.strip() for note in notes.splitlines()]


def test_an_export_gives_the_level_and_the_errors_but_no_test_that_a_risk_is_zero():
    fit = glm("low ~ smoke + age", "binomial", BIRTHS)
    rows, notes = exported(avg_predictions(fit, variables="smoke", conf_level=0.9, vcov="HC1"))
    assert rows[0] == ["smoke", "Estimate", "SE", "Lower limit", "Upper limit"]
    assert notes[1:] == ["Limits are of 90% confidence intervals.", "Standard errors: HC1."]


def test_an_exported_ratio_is_named_as_one_and_tested_only_against_one():
    fit = glm("low ~ smoke + age", "binomial", BIRTHS)
    rows, _ = exported(avg_comparisons(fit, variables="smoke", comparison="ratio"))
    assert "p-value" not in rows[0]
    rows, notes = exported(avg_comparisons(fit, None, "smoke", comparison="ratio", hypothesis=1))
    assert "p-value" in rows[0] and "Tests are against 1." in notes
    rows, _ = exported(avg_comparisons(fit, None, "smoke", comparison="lnratio", transform=np.exp))
    assert "p-value" in rows[0] and rows[1][:2] == ["smoke", "mean(1) / mean(0)"]


def test_an_exported_term_has_one_number_of_decimals_and_no_exponent():
    fit = glm("low ~ smoke + age + lwt + factor(race)", "binomial", BIRTHS)
    rows, notes = exported(avg_slopes(fit, variables=["age", "lwt"]))
    # R prints this upper limit as -8.24e-05.
    assert rows[2][2:] == ["-0.00242", "0.00119", "-2.03", "0.042", "-0.00475", "-0.00008"]
    assert notes[:2] == ["Average slope.", "Outcome: low."]


def test_an_export_keeps_the_digits_of_a_term_in_tiny_units():
    fit = lm("bwt ~ lwt + smoke", BIRTHS.assign(lwt=BIRTHS.lwt * 1e15))
    rows, _ = exported(avg_slopes(fit))
    # R has 4.237 for a pound, and -272.081 for smoking.
    assert [row[2] for row in rows[1:]] == ["4.24e-15", "-272"]


def test_a_log_ratio_that_is_transformed_back_is_called_a_ratio():
    fit = glm("low ~ smoke + age", "binomial", BIRTHS)
    ratio = avg_comparisons(fit, variables="smoke", comparison="lnratio", transform=np.exp)
    assert exported(ratio)[1][0] == "Ratio of averages."
    assert plot(ratio).get_xlabel().startswith("Ratio of averages, with 95%")


def test_the_plot_names_a_shared_contrast_once():
    axes = plot(avg_comparisons(lm("bwt ~ smoke + ht", BIRTHS), variables="smoke", by="ht"))
    assert [label.get_text() for label in axes.get_yticklabels()] == ["ht = 0", "ht = 1"]
    assert axes.get_title() == "smoke: 1 - 0"


def test_a_logical_goes_from_false_to_true_in_whatever_order_they_are_given():
    fit = lm("bwt ~ smokes", BIRTHS.assign(smokes=BIRTHS["smoke"] == 1))
    row = tidy(avg_comparisons(fit, variables={"smokes": [True, False]})).iloc[0]
    assert row["contrast"] == "TRUE - FALSE"
    assert row["estimate"] == pytest.approx(-283.7767, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "std_error"),
    [("HC", 2.219934), ("robust", 2.219934), ("stata", 2.174713), ("NeweyWest", 2.464692)],
)
def test_covariances_have_the_names_that_marginaleffects_gives_them(name, std_error):
    result = avg_predictions(lm("dist ~ speed", data("cars")), vcov=name)
    assert tidy(result)["std.error"].iloc[0] == pytest.approx(std_error, rel=1e-6)
