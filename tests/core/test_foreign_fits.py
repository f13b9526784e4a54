"""Fits from other packages. The expected numbers are those of each package's own summary."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r

pytestmark = pytest.mark.filterwarnings("ignore")
FIELDS = ["estimate", "std.error", "p.value", "conf.low", "conf.high"]


@pytest.fixture
def births(birthwt):
    births = birthwt.reset_index(drop=True).astype(float).astype({"race": int})
    return births.assign(ward=np.arange(189) % 9, day=np.arange(189) // 9)


@pytest.fixture
def smf():
    return pytest.importorskip("statsmodels.formula.api")


def check(fit, *columns):
    """`tidy` has these estimates, errors, p-values and 90% limits, and every table can be made."""
    ours = r.tidy(fit, conf_int=True, conf_level=0.9)[FIELDS].to_numpy()
    np.testing.assert_allclose(ours, np.column_stack(columns)[: len(ours)], rtol=1e-6, atol=1e-14)
    assert f"{ours[-1, 1]:.4f}" in str(r.modelsummary(fit, fmt=4))
    assert f"{ours[-1, 0]:.4f}" in str(r.tbl_regression(fit, intercept=True, estimate_fun=four))


def four(value):
    return f"{value:.4f}"


@pytest.mark.parametrize(
    "make",
    [
        lambda smf, d: smf.ols("bwt ~ age * C(race)", d).fit(),
        lambda smf, d: smf.ols("bwt ~ age", d).fit(cov_type="HC1"),
        lambda smf, d: smf.ols("bwt ~ age", d).fit(
            cov_type="cluster", cov_kwds={"groups": d.ward}, use_t=True
        ),
        lambda smf, d: smf.logit("low ~ age + C(race)", d).fit(disp=0),
        lambda smf, d: smf.glm("ftv ~ age", d).fit(),
        lambda smf, d: smf.negativebinomial("ftv ~ age", d).fit(disp=0),
        lambda smf, d: smf.quantreg("bwt ~ age", d).fit(),
        lambda smf, d: smf.rlm("bwt ~ age", d).fit(),
        lambda smf, d: smf.gee("bwt ~ age", "ward", d).fit(),
        lambda smf, d: smf.mixedlm("bwt ~ age", d, groups=d.race).fit(),
        lambda smf, d: smf.phreg("bwt ~ age + smoke", d, status=d.low).fit(),
    ],
)
def test_statsmodels(make, smf, births):
    fit = make(smf, births)
    check(fit, fit.params, fit.bse, fit.pvalues, fit.conf_int(0.1))


def test_a_multinomial_model_has_a_part_for_each_outcome(smf, births):
    fit = smf.mnlogit("race ~ age + smoke", births).fit(disp=0)
    by_outcome = (np.ravel(part, "F") for part in (fit.params, fit.bse, fit.pvalues))
    check(fit, *by_outcome, fit.conf_int(0.1))
    frame = r.tbl_regression(fit, exponentiate=True).to_frame()
    assert list(frame.index) == ["2", "age", "smoke", "3", "age", "smoke"]

    def multinomial(formula, data):
        return smf.mnlogit(formula, data).fit(disp=0)

    crude = r.tbl_uvregression(births, "race", method=multinomial, include=["age", "smoke"])
    assert list(crude.to_frame().index) == list(frame.index)


def test_the_same_coefficient_shares_a_row_with_ours(smf, births):
    theirs = smf.logit("low ~ C(race) + age", births).fit(disp=0)
    ours = r.glm("low ~ age + factor(race)", r.binomial, births)
    frame = r.modelsummary(theirs, ours, exponentiate=True).to_frame()
    assert frame["(1)"].equals(frame["(2)"]) and "factor(race)2" in frame.index
    options = {"label": {"race": "Race"}, "exponentiate": True, "include": ["age", "race"]}
    expected = r.tbl_regression(ours, ci_method="wald", **options).to_frame()
    assert r.tbl_regression(theirs, **options).to_frame().equals(expected)
    ax = r.coefplot(theirs, ours, exponentiate=True)
    assert len(ax.get_yticklabels()) == 3 and ax.get_xlabel().startswith("Odds ratio")
    wald = float(theirs.wald_test("C(race)[T.2], C(race)[T.3]", scalar=True).pvalue)
    table = r.tbl_regression(theirs, pvalue_fun=four).add_global_p()
    assert table.to_frame()["p-value"].iloc[0] == four(wald)


def test_a_model_that_is_not_fitted_is_refused(smf, births):
    with pytest.raises(r.ModelError, match="not one fitted model"):
        r.modelsummary(smf.ols("bwt ~ age", births))


@pytest.mark.parametrize(
    ("kind", "options"),
    [("CoxPHFitter", {}), ("CoxPHFitter", {"robust": True}), ("WeibullAFTFitter", {})],
)
def test_lifelines(kind, options, births):
    fitter = getattr(pytest.importorskip("lifelines"), kind)(alpha=0.1)
    fit = fitter.fit(births[["bwt", "low", "age", "smoke"]], "bwt", "low", **options)
    check(fit, fit.summary[["coef", "se(coef)", "p", "coef lower 90%", "coef upper 90%"]])
    assert ("HR" in r.tbl_regression(fit, exponentiate=True).to_frame()) == (kind == "CoxPHFitter")


@pytest.mark.parametrize("vcov", ["iid", {"CRV1": "ward"}])
def test_pyfixest(vcov, births):
    fit = pytest.importorskip("pyfixest").feols("bwt ~ age + C(race)", births, vcov=vcov)
    check(fit, fit.coef(), fit.se(), fit.pvalue(), fit.confint(0.1))
    assert r.modelsummary(fit).to_frame().loc["n", "(1)"] == "189"


@pytest.mark.parametrize("debiased", [False, True])
def test_linearmodels(debiased, births):
    linearmodels = pytest.importorskip("linearmodels")
    panel = births.set_index(["ward", "day"])
    for model in (
        linearmodels.IV2SLS.from_formula("bwt ~ 1 + C(race) + [lwt ~ age]", births),
        linearmodels.PanelOLS.from_formula("bwt ~ age + lwt + EntityEffects", panel),
    ):
        fit = model.fit(debiased=debiased, cov_type="robust")
        check(fit, fit.params, fit.std_errors, fit.pvalues, fit.conf_int(0.9))


def test_python_s_spellings_share_rows_with_r_s(smf, births):
    births = births.assign(smokes=births.smoke == 1, kind=births.race.map({1: "a", 2: "b", 3: "c"}))
    births["last weight"] = births.lwt
    ours = r.lm("bwt ~ age * smokes + kind + log(lwt) + I(age^2) + `last weight`", births)
    theirs = smf.ols(
        "bwt ~ smokes * age + C(kind) + np.log(lwt) + I(age**2) + Q('last weight')", births
    ).fit()
    frame = r.modelsummary(ours, theirs).to_frame()
    assert frame["(1)"].equals(frame["(2)"])
    merged = r.tbl_merge([r.tbl_regression(ours), r.tbl_regression(theirs)]).to_frame()
    rows = merged.loc[["TRUE", "b", "log(lwt)", "I(age^2)", "last weight"]]
    assert len(rows) == 5 and rows["Table 1"].equals(rows["Table 2"])


def test_a_level_is_not_taken_for_a_column_whose_name_ends_in_a_number(smf, births):
    ours = r.lm("bwt ~ race2", births.assign(race2=births.race**2))
    frame = r.modelsummary(ours, smf.ols("bwt ~ C(race)", births).fit()).to_frame()
    assert frame.loc["race2", "(2)"] == ""


def test_a_zero_inflated_model_shows_its_count_coefficients(births):
    sm = pytest.importorskip("statsmodels.api")
    fit = sm.ZeroInflatedPoisson(births.ftv, sm.add_constant(births[["smoke"]])).fit(disp=0)
    frame = r.tbl_regression(fit, estimate_fun=four).to_frame()
    assert frame.loc["smoke", "Beta"] == four(fit.params["smoke"])


def test_the_tables_say_when_statsmodels_has_modelled_false(smf, births):
    families = pytest.importorskip("statsmodels.api").families
    births["small"] = births.low == 1
    fit = smf.glm("small ~ smoke", births, family=families.Binomial()).fit()
    assert fit.params["smoke"] < 0 < r.coef(r.glm("small ~ smoke", r.binomial, births))["smoke"]
    for table in (r.tbl_regression(fit), r.modelsummary(fit)):
        assert "the probability of small = False" in str(table)
    assert "small = False" in r.coefplot(fit).texts[0].get_text()


def test_a_poisson_model_of_zeros_and_ones_gives_risk_ratios(smf, births):
    risks = smf.poisson("low ~ smoke", births).fit(disp=0)
    rates = smf.poisson("low ~ smoke", births, exposure=births.age).fit(disp=0)
    assert "RR" in r.tbl_regression(risks, exponentiate=True).to_frame()
    assert "IRR" in r.tbl_regression(rates, exponentiate=True).to_frame()


def test_several_fits_from_pyfixest_in_one_object_are_refused(births):
    fits = pytest.importorskip("pyfixest").feols("bwt ~ csw(age, lwt)", births)
    with pytest.raises(r.ModelError, match=r"^this holds several fits"):
        r.modelsummary(fits)


def test_a_note_says_when_python_s_sorting_has_chosen_another_reference(smf, births):
    births["metal"] = births.race.map({1: "iron", 2: "tin", 3: "Zinc"})
    ours = r.lm("bwt ~ metal", births)
    fixest = pytest.importorskip("pyfixest").feols("bwt ~ metal", births)
    note = "The reference level of metal differs: iron in ours; Zinc in theirs."
    for theirs in (smf.ols("bwt ~ metal", births).fit(), fixest):
        fits = {"ours": ours, "theirs": theirs}
        assert note in str(r.modelsummary(fits))
        assert note in r.coefplot(fits).texts[0].get_text()


def test_the_intervals_of_pandas_cut_are_written_as_intervals(smf, births):
    births["band"] = pd.cut(births.age, [10, 20, 30, 50])
    frame = r.tbl_regression(smf.ols("bwt ~ band", births).fit()).to_frame()
    assert list(frame.index) == ["band", "(10, 20]", "(20, 30]", "(30, 50]"]
