"""Mixed models on data as people have it. R's text is in conformance/mixed*.cases."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from tools.example_fits import STUDY

import lmfit_r as r
from lmfit_r import DataError, FormulaError, LimitError, LmfitWarning, ModelError

SLEEP = r.data("sleepstudy")
IDS = SLEEP.Subject.astype(int)
SLOPES = "Reaction ~ Days + (Days | Subject)"
R_CRITERION = 1743.62827196


@pytest.fixture(scope="module")
def fit():
    return r.lmer(SLOPES, SLEEP)


@pytest.mark.parametrize(
    "ids",
    [
        IDS,
        IDS.astype("Int64"),
        IDS.astype(str),
        IDS / 7,
        IDS + 2**60,
        pd.Timestamp("2020-01-01") + pd.to_timedelta(IDS, "D"),
        SLEEP.Subject.cat.add_categories("unused"),
    ],
    ids=["int", "nullable", "text", "float", "long", "date", "category"],
)
def test_any_kind_of_id_in_any_order_gives_the_same_fit(fit, ids):
    shuffled = SLEEP.assign(Subject=ids).sample(frac=1, random_state=1)
    other = r.lmer(SLOPES, shuffled)
    assert_allclose(r.deviance(other), R_CRITERION)
    assert_allclose(r.ranef(other).Subject, r.ranef(fit).Subject, atol=1e-5)
    assert_allclose(r.predict(other, shuffled.head(9)), r.fitted(fit).loc[shuffled.index[:9]])


@pytest.mark.parametrize(("scale", "origin"), [(1e-6, 0), (1e6, 0), (1, 2000)])
def test_the_units_of_a_slope_change_nothing(fit, scale, origin):
    other = r.lmer(SLOPES, SLEEP.assign(Days=SLEEP.Days * scale + origin))
    assert not r.isSingular(other)
    assert_allclose(r.fitted(other), r.fitted(fit), rtol=1e-7)
    assert_allclose(r.anova(other)["DenDF"], 17, rtol=1e-5)


def test_groups_may_differ_a_million_times_more_than_rows():
    y = IDS + 1e-6 * SLEEP.Days
    within = y.groupby(IDS).var().mean()  # In a balanced design REML gives the mean square.
    assert_allclose(r.sigma(r.lmer("y ~ (1 | Subject)", SLEEP.assign(y=y))), within**0.5, rtol=1e-5)


def test_rows_of_zero_weight_are_left_out():
    weighted = r.lmer(SLOPES, SLEEP, weights="1 * (Days > 0)")
    chosen = r.lmer(SLOPES, SLEEP, subset="Days > 0")
    assert_allclose(r.logLik(weighted), r.logLik(chosen))
    assert_allclose(r.coef(r.summary(weighted)), r.coef(r.summary(chosen)), rtol=1e-5)


def test_kenward_roger_is_exact_for_weighted_paired_data():
    weights = 1.0 + SLEEP.Days
    weighted = r.lmer("Reaction ~ Days + (1 | Subject)", SLEEP, weights=weights)
    within = r.lm("Reaction ~ Subject + Days", SLEEP, weights=weights)
    ours = r.coef(r.summary(weighted, ddf="Kenward-Roger")).loc["Days"]
    assert_allclose(ours["df"], r.df_residual(within))
    assert_allclose(ours["t value"], r.coef(r.summary(within)).loc["Days", "t value"], rtol=1e-6)


def test_excluded_rows_keep_their_places():
    gaps = SLEEP.assign(Subject=SLEEP.Subject.mask(SLEEP.index == 3))
    excluded = r.lmer(SLOPES, gaps, na_action="na.exclude")
    for values in (r.fitted(excluded), r.predict(excluded), r.simulate(excluded)["sim_1"]):
        assert values.index[values.isna()].tolist() == [3]


def test_new_rows_are_matched_by_label_and_new_levels_are_named(fit):
    new = {"Days": [1, None, 1], "Subject": [308, 308, None]}
    assert_allclose(r.predict(fit, new), [273.3299, np.nan, np.nan], rtol=1e-6)
    with pytest.raises(DataError, match=r"'7'.*allow_new_levels"):
        r.predict(fit, {"Days": [1], "Subject": [7]})
    with pytest.raises(DataError, match=r"no column `Subject`.*re_form"):
        r.predict(fit, {"Days": [1]})
    assert_allclose(r.predict(fit, {"Days": [1]}, re_form=np.nan), 261.8724, rtol=1e-6)
    with pytest.raises(ModelError, match="which the model lacks"):
        r.predict(fit, re_form="~ (1 | Days)")


def test_errors_of_crossed_predictions_come_from_the_joint_covariance():
    crossed = r.lmer("Y ~ V + (1 | B) + (1 | N)", r.data("oats").drop([3, 20, 47]))
    # From inverting the mixed-model equations in R, with lme4's own matrices.
    expected = [5.998457, 5.998457, 5.994910]
    assert_allclose(r.predict(crossed, se_fit=True).se_fit.iloc[:3], expected, rtol=1e-4)


def test_a_pickle_predicts_and_updates(fit):
    loaded = pickle.loads(pickle.dumps(fit))
    assert str(r.summary(loaded)) == str(r.summary(fit))
    assert_allclose(r.predict(loaded, SLEEP), r.fitted(fit))
    assert_allclose(r.deviance(r.update(loaded, REML=False)), 1751.939, rtol=1e-6)


def test_a_variance_at_zero_is_exactly_zero_and_is_said():
    with pytest.warns(LmfitWarning, match=r"singular.*`P`"):
        singular = r.lmer("yield ~ N + (1 | P)", r.data("npk"))
    assert r.VarCorr(singular)["P"].iloc[0, 0] == 0


def test_the_tables_hold_satterthwaites_limits_and_the_variances(fit):
    rows = r.tidy(fit, conf_int=True).set_index("term")
    half_width = r.qt(0.975, 17) * 1.545790
    assert_allclose(rows.loc["Days", "conf.high"], 10.467286 + half_width, rtol=1e-5)
    assert_allclose(rows.loc["sd__Days", "estimate"], 5.9221, rtol=1e-4)
    assert "7.2, 14" in str(r.tbl_regression(fit))
    cells = r.modelsummary(fit).to_frame().iloc[:, 0]
    assert (cells["SD (Days Subject)"], cells["Groups (Subject)"]) == ("5.922", "18")
    assert "(95% CI 7.206 to 13.73)" in r.explain(fit)
    assert "lmerModLmerTest" in r.summary(fit).to_markdown().splitlines()[0]


def test_a_linear_model_may_come_first_in_a_comparison(fit):
    table = r.anova(r.lm("Reaction ~ Days", SLEEP), fit)
    assert_allclose(table["Chisq"].iloc[1], 148.35, rtol=1e-4)


def test_restricted_likelihoods_need_the_same_fixed_effects(fit):
    with pytest.raises(ModelError, match="same fixed effects"):
        r.anova(fit, r.update(fit, ". ~ . - Days"), refit=False)


def test_the_plots_draw_every_row_and_every_group(fit):
    plt = pytest.importorskip("matplotlib.pyplot")
    assert_allclose(r.plot(fit).collections[0].get_offsets()[:, 1], r.resid(fit))
    intercepts, _ = r.plot(r.ranef(fit))
    assert_allclose(intercepts.lines[0].get_xdata(), np.sort(r.ranef(fit).Subject["(Intercept)"]))
    plt.close("all")


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
def test_separation_gives_no_small_p_value():
    with pytest.warns(LmfitWarning, match="separates"):
        separated = r.glmer("I(Days > 4) ~ Days + (1 | Subject)", SLEEP, r.binomial)
    assert r.coef(r.summary(separated)).loc["Days", "Pr(>|z|)"] > 0.5


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        ("Reaction ~ Days", FormulaError, "no random term"),
        ("Reaction ~ (0 | Subject)", FormulaError, "effects that vary"),
        ("Reaction ~ (factor(Days) | Subject)", ModelError, "180 random effects for 180 rows"),
        ("Reaction ~ (1 | Days > 10)", ModelError, "only one level"),
        ("Days ~ I(2 * Days) + (1 | Subject)", ModelError, "fixed effects fit the response"),
        ("as.numeric(Subject) ~ (1 | Subject)", ModelError, "no residual variance"),
    ],
)
def test_models_that_cannot_be_fitted_say_why(formula, error, message):
    with pytest.raises(error, match=message):
        r.lmer(formula, SLEEP)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "use `lmer`"),
        ({"family": r.quasipoisson}, "binomial and Poisson"),
        ({"family": r.poisson, "nAGQ": 9}, "Laplace"),
    ],
)
def test_glmer_refuses_what_it_lacks(arguments, message):
    with pytest.raises(ModelError, match=message):
        r.glmer("incidence ~ (1 | herd)", r.data("cbpp"), **arguments)


def test_too_many_cells_are_refused_before_they_are_made():
    rows = np.arange(100_000)
    wide = pd.DataFrame({"y": np.sin(rows), "f": rows % 2500, "g": rows % 7})
    with pytest.raises(LimitError, match="200,000,000"):
        r.lmer("y ~ factor(f) + (1 | g)", wide)


def test_every_correlation_is_possible_beside_a_variance_that_may_be_zero():
    y = [9, 7, 7, 4, 8, 10, 15, 13, 10, 11, 8, 10, 16, 17, 17, 19, 12, 14, 17, 14]
    rows = {"y": y, "x": np.tile([1, 2, 3, 4], 5), "g": np.repeat(np.arange(5), 4)}
    intercept, _, correlation, _ = r.confint(r.lmer("y ~ x + (x | g)", rows), "theta_").to_numpy()
    assert intercept[0] == 0
    assert correlation.tolist() == [-1, 1]


def test_a_fit_without_weights_has_weights_of_one_as_in_lme4(fit):
    assert r.weights(fit).tolist() == [1] * 180


def test_results_become_data_frames_as_in_r(fit):
    variances = r.data_frame(r.VarCorr(fit))
    assert_allclose(variances["vcov"], [612.1, 35.07, 9.604, 654.94], rtol=1e-3)
    assert list(r.data_frame(r.ranef(fit))) == ["grpvar", "term", "grp", "condval", "condsd"]
    assert_allclose(r.data_frame(r.emmeans(fit, "~ 1"))["emmean"], SLEEP.Reaction.mean())


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_reports_give_no_number_for_a_separated_fixed_effect(family):
    rows = STUDY.assign(success=STUDY["success"].where(STUDY["g"] != "b", 0))
    fit = r.glmer("success ~ x + g + (1 | subject)", rows, family)
    assert str(r.tbl_regression(fit)).count("NE‡") == 1
    assert str(r.modelsummary([fit])).count("NE‡") == 1
    assert str(r.explain(fit)).startswith("The data show separation")
