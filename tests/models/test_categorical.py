"""`polr` and `multinom` on awkward data. conformance/categorical.cases has R's numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from tools.example_fits import STUDY

import lmfit_r as r
from lmfit_r import DataError, FormulaError, LmfitError, LmfitWarning, ModelError, multinom, polr

pytestmark = pytest.mark.filterwarnings("error::lmfit_r.LmfitWarning", "error::RuntimeWarning")
both = pytest.mark.parametrize("model", [polr, multinom])
LAWS = {
    "logistic": stats.logistic,
    "probit": stats.norm,
    "loglog": stats.gumbel_r,
    "cloglog": stats.gumbel_l,
    "cauchit": stats.cauchy,
}


def numbers(fit):
    return r.tidy(fit)[["estimate", "std.error"]].to_numpy()


@pytest.mark.parametrize("method", LAWS)
def test_probabilities_follow_the_link_and_the_offset(method):
    fit = polr("grade ~ x + offset(z / 3)", STUDY, method=method)
    eta = STUDY["x"] * r.coef(fit)["x"] + STUDY["z"] / 3
    below = LAWS[method].cdf(fit.zeta.to_numpy() - eta.to_numpy()[:, None])
    expected = np.diff(below, prepend=0, append=1)
    np.testing.assert_allclose(r.predict(fit, STUDY, type="probs"), expected, atol=1e-12)
    np.testing.assert_allclose(fit.lp, eta, atol=1e-12)
    np.testing.assert_allclose(np.linalg.inv(fit.Hessian), r.vcov(fit))


def test_two_categories_are_a_logistic_regression():
    formula = "success ~ x + g + offset(z)"
    expected = r.glm(formula, r.binomial, STUDY, epsilon=1e-12)
    np.testing.assert_allclose(numbers(multinom(formula, STUDY)), numbers(expected), rtol=1e-5)


@both
def test_weights_count_cases(model):
    counts = STUDY["time"].to_numpy()
    weighted = model("grade ~ x + g", STUDY, weights="time")
    repeated = model("grade ~ x + g", STUDY.loc[STUDY.index.repeat(counts)])
    np.testing.assert_allclose(numbers(weighted), numbers(repeated), rtol=1e-5)
    assert r.BIC(weighted) == pytest.approx(r.BIC(repeated))


@both
def test_many_rows_give_the_fit_of_their_counts(model):
    repeated = model("grade ~ x * g", STUDY.loc[STUDY.index.repeat(300)])
    weighted = model("grade ~ x * g", STUDY.assign(w=300), weights="w")
    np.testing.assert_allclose(numbers(repeated), numbers(weighted), rtol=1e-5)


@both
def test_the_units_of_a_predictor_do_not_matter(model):
    plain = r.tidy(model("grade ~ x", STUDY))
    shifted = r.tidy(model("grade ~ x", STUDY.assign(x=1.7e9 + 1e6 * STUDY["x"])))
    is_slope = plain["term"] == "x"
    np.testing.assert_allclose(shifted["statistic"][is_slope], plain["statistic"][is_slope], 1e-6)


def test_text_and_numbers_are_not_put_in_order():
    with pytest.raises(DataError, match=r"has no order; write `ordered\(grade, levels"):
        polr("grade ~ x", STUDY.astype({"grade": str}))
    with pytest.raises(DataError, match=r"write `factor\(time\)`"):
        polr("time ~ x", STUDY)


@pytest.mark.parametrize("response", ["factor(words)", "ordered(words)", "category"])
def test_an_alphabetical_order_is_said(response):
    words = STUDY["grade"].astype(str)
    with pytest.warns(LmfitWarning, match="alphabetical order: high < low < middle"):
        polr(f"{response} ~ x", STUDY.assign(words=words, category=words.astype("category")))


def test_numbers_sorted_as_text_are_said():
    scores = STUDY["grade"].cat.rename_categories(["1", "5", "10"]).astype(str).astype("category")
    with pytest.warns(LmfitWarning, match="1 < 10 < 5"):
        polr("scores ~ x", STUDY.assign(scores=scores))


def test_an_order_that_was_given_passes():
    assert polr("ordered(g, levels = c('a', 'b', 'c')) ~ x", STUDY).lev == ["a", "b", "c"]
    assert polr("factor(time) ~ x", STUDY).lev == ["0", "1", "2", "3"]


@both
def test_an_empty_category_is_left_out(model):
    wider = STUDY.assign(grade=STUDY["grade"].cat.add_categories("top"))
    with pytest.warns(LmfitWarning, match="no rows in 'top'"):
        fit = model("grade ~ x", wider)
    np.testing.assert_allclose(numbers(fit), numbers(model("grade ~ x", STUDY)))


@both
def test_an_aliased_column_is_dropped(model):
    with pytest.warns(LmfitWarning, match="dropping twice"):
        fit = model("grade ~ x + twice + g", STUDY.assign(twice=2 * STUDY["x"]))
    plain = model("grade ~ x + g", STUDY)
    np.testing.assert_allclose(r.fitted(fit), r.fitted(plain))
    assert r.AIC(fit) == pytest.approx(r.AIC(plain))
    assert "Not estimable" in str(r.tbl_regression(fit))
    with pytest.warns(LmfitWarning, match="rank-deficient"):
        r.predict(fit, {"x": [1], "twice": [0], "g": ["a"]})


@both
def test_gaps_keep_their_rows(model):
    gappy = STUDY.assign(x=STUDY["x"].mask(STUDY["order"] == 2))
    fit = model("grade ~ x", gappy, na_action="na.exclude")
    for result in (r.predict(fit), r.predict(fit, gappy), r.fitted(fit)["low"]):
        assert result.index[result.isna()].tolist() == [2]


def test_predicted_numbers_equal_the_data_s():
    fit = multinom("gear ~ wt", r.data("mtcars"))
    assert set(r.predict(fit)) <= {3, 4, 5}
    assert r.predict(fit, {"wt": [5]}).tolist() == [3]


@pytest.mark.parametrize(
    ("model", "options"),
    [(multinom, {}), *((polr, {"method": name}) for name in LAWS if name != "cauchit")],
)
def test_separation_is_said(model, options):
    all_high = STUDY.assign(grade=STUDY["grade"].mask(STUDY["g"] == "c", "high"))
    with pytest.warns(LmfitWarning, match="separation.*gc"):
        fit = model("grade ~ x + g", all_high, **options)
    assert "separation" in str(r.summary(fit))
    assert "NE" in str(r.tbl_regression(fit))
    in_order = STUDY.assign(x=STUDY["grade"].cat.codes + STUDY["dose"] / 10)
    with pytest.warns(LmfitWarning, match="separat"):
        model("grade ~ x", in_order, **options)


@both
def test_one_far_row_is_not_separation(model):
    far = STUDY.assign(x=STUDY["x"].mask(STUDY.index == (STUDY["grade"] == "high").idxmax(), 1e4))
    assert model("grade ~ x", far).converged


@both
def test_stopping_short_is_said(model):
    with pytest.warns(LmfitWarning, match="didn't converge in 1 "):
        fit = model("grade ~ x + g", STUDY, maxit=1)
    assert fit.convergence == 1
    assert "did not converge" in str(fit)


def test_multiple_comparisons_are_z_tests():
    assert "z value" in str(r.summary(r.glht(polr("grade ~ g", STUDY), r.mcp(g="Tukey"))))


def test_a_start_changes_nothing():
    fit = polr("grade ~ x + z", STUDY, start=[3, 0, -4, 6])
    np.testing.assert_allclose(numbers(fit), numbers(polr("grade ~ x + z", STUDY)), rtol=1e-5)
    assert r.step(fit, trace=0, k=8).terms == ["x"]
    with pytest.raises(LmfitError, match="needs 3 numbers"):
        polr("grade ~ x", STUDY, start=[0])


def test_what_can_not_be_fitted_is_refused():
    with pytest.raises(DataError, match="3 or more levels"):
        polr("factor(success) ~ x", STUDY)
    with pytest.raises(FormulaError, match="intercepts"):
        polr("grade ~ x - 1", STUDY)
    with pytest.raises(FormulaError, match="two categories"):
        multinom("grade ~ x + offset(z)", STUDY)
    with pytest.raises(LmfitError, match="a measurement or an ID"):
        multinom("y ~ x", pd.DataFrame({"y": np.arange(4000.0), "x": np.arange(4000.0) % 7}))
    with pytest.raises(ModelError, match="different kinds"):
        r.anova(polr("grade ~ 1", STUDY), polr("grade ~ x", STUDY, method="probit"))


@both
def test_the_plot_draws_what_predict_gives(model):
    pytest.importorskip("matplotlib")
    fit = model("grade ~ x + g", STUDY)
    lines = r.plot(fit, at={"g": "b"}).get_lines()
    expected = r.predict(fit, {"x": lines[0].get_xdata(), "g": ["b"] * 200}, type="probs")
    np.testing.assert_allclose(np.transpose([line.get_ydata() for line in lines]), expected)
    assert [label.get_text() for label in r.plot(fit, "g").get_xticklabels()] == ["a", "b", "c"]


@both
@pytest.mark.parametrize("response", ["factor(gear)", "ordered(gear, levels = c(3, 4, 5))"])
def test_classes_that_were_numbers_equal_the_data_s_numbers(model, response):
    cars = r.data("mtcars")
    classes = r.predict(model(f"{response} ~ mpg", cars))
    assert list(classes.cat.categories) == [3, 4, 5]
    assert (classes == cars["gear"]).mean() > 0.5


@both
def test_probabilities_averaged_over_all_the_categories_show_no_difference(model):
    fit = model("grade ~ x + g", STUDY, weights="1 + time")
    with pytest.warns(LmfitWarning, match=r'always 1/3.*"~ grade \| g"'):
        means = r.emmeans(fit, "~ g", mode="prob")
    for method in ("pairwise", "eff"):
        assert r.tidy(r.contrast(means, method))["statistic"].isna().all()


def test_multinom_has_its_aic_as_a_field():
    fit = multinom("Species ~ Sepal.Length", r.data("iris"))
    assert fit["AIC"] == pytest.approx(190.07, abs=0.005)


@pytest.mark.parametrize(
    ("predictors", "in_r"),
    [("Infl", 3564.65158), ("Type", 3618.19428), ("Infl + Type + Cont", 3505.54950)],
)
def test_the_cauchit_deviance_is_r_s_and_not_the_exact_one(predictors, in_r):
    fit = polr(f"Sat ~ {predictors}", r.data("housing"), "Freq", method="cauchit")
    assert r.deviance(fit) == pytest.approx(in_r, abs=1e-4)
