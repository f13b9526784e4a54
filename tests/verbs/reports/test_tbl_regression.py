"""The numbers are those of R's `coef`, `confint`, `confint.default` and `summary`."""

import numpy as np
import pandas as pd
import pytest
from tools.example_fits import EXAMPLES, example

from lmfit_r import LmfitError, binomial, data, glm, lm, lmer, quasi, tbl_regression
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.several_responses import HasResponseFits


def rows(table):
    frame = table.to_frame()
    return [[label, *cells] for label, cells in zip(frame.index, frame.to_numpy().tolist())]


@pytest.fixture
def low(birthwt):
    return glm("low ~ age + factor(race)", binomial, birthwt)


def test_odds_ratios_by_level(low):
    table = tbl_regression(low, {"age": "Age", "race": "Race"}, exponentiate=True)
    assert list(table.to_frame()) == ["OR", "95% CI", "p-value"]
    assert rows(table) == [
        ["Age", "0.96", "0.90, 1.02", "0.2"],
        ["Race", "", "", ""],
        ["1", "—", "—", ""],
        ["2", "2.11", "0.82, 5.30", "0.11"],
        ["3", "1.77", "0.89, 3.54", "0.11"],
    ]
    assert "OR = Odds Ratio" in str(table) and "profile likelihood" in str(table)
    assert "0.824, 5.303" in table.to_latex(digits=3)
    wald = tbl_regression(low, exponentiate=True, include="race", ci_method="wald")
    assert rows(wald)[2] == ["2", "2.11", "0.84, 5.31", "0.11"] and "Wald's" in str(wald)
    assert list(tbl_regression(low, conf_int=False).to_frame()) == ["log(OR)", "p-value"]


def test_an_interaction_and_a_single_row():
    fit = lm("breaks ~ wool * tension", data("warpbreaks"))
    assert rows(tbl_regression(fit, {"wool": "Wool"}, show_single_row="wool", intercept=True)) == [
        ["(Intercept)", "45", "37, 52", "<0.001"],
        ["Wool", "-16", "-27, -6.0", "0.003"],
        ["tension", "", "", ""],
        ["L", "—", "—", ""],
        ["M", "-21", "-31, -10", "<0.001"],
        ["H", "-20", "-30, -9.6", "<0.001"],
        ["Wool * tension", "", "", ""],
        ["B * M", "21", "6.4, 36", "0.006"],
        ["B * H", "11", "-4.1, 25", "0.2"],
    ]


def test_a_real_effect_is_not_rounded_away(birthwt):
    fit = glm("low ~ I(lwt * 453.6)", binomial, birthwt)
    assert rows(tbl_regression(fit, exponentiate=True))[0][1:3] == [
        "0.999969",
        "0.999941, 0.999994",
    ]


def test_other_codings_say_what_they_are():
    d = data("warpbreaks")

    def table(coding):
        return tbl_regression(lm("breaks ~ tension", d, contrasts={"tension": coding}))

    assert rows(table("contr.SAS"))[3] == ["H", "—", "—", ""]
    assert "compared with the mean" in str(table("contr.sum"))
    assert rows(table("contr.poly"))[1][0] == "tension.L" and "not levels" in str(
        table("contr.poly")
    )
    assert "—" not in str(tbl_regression(lm("breaks ~ 0 + tension", d)))


def test_an_aliased_coefficient_is_no_reference(mtcars):
    table = rows(tbl_regression(lm("mpg ~ wt + I(2 * wt) + hp", mtcars), vcov="HC1"))
    assert [row[1] for row in table] == ["-3.9†", "NA", "-0.03"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"label": {"agee": "Age"}}, "names no variable"),
        ({"include": "sex"}, "names no variable: `sex`; the choices are .*`age`"),
        ({"show_single_row": "race"}, "one coefficient"),
        ({"vcov": "HC1", "ci_method": "profile"}, "no account of `vcov`"),
    ],
)
def test_refusals(low, arguments, message):
    with pytest.raises(LmfitError, match=message):
        tbl_regression(low, **arguments)


def test_a_separated_estimate_is_marked_and_the_others_are_kept():
    looms = data("warpbreaks")
    looms.loc[looms.wool == "B", "breaks"] = 0
    fit = glm("breaks ~ wool + tension", "poisson", looms)
    for method in ("profile", "wald"):
        table = tbl_regression(fit, ci_method=method)
        assert rows(table)[2] == ["B", "NE‡", "", ""] and "separation" in str(table)
        assert rows(table)[5][:2] == ["M", "-0.62"]
    assert "‡" not in str(tbl_regression(fit, include="tension"))


def test_a_small_effect_keeps_the_sign_of_its_limits(birthwt):
    fit = lm("I(bwt / 3000) ~ age", birthwt)
    assert rows(tbl_regression(fit)) == [["age", "0.004", "-0.002, 0.011", "0.2"]]


def test_what_the_design_can_t_estimate_is_marked():
    d = pd.DataFrame(
        {"id": np.repeat(np.arange(12), 3), "school": np.repeat([8, 9, 12, 16] * 3, 3)}
    )
    d["visit"] = np.tile([0, 1, 2], 12)
    d["y"] = d.school + np.cos(np.arange(36))
    fit = lm("y ~ school + visit + factor(id)", d)
    school, visit = rows(tbl_regression(fit, include=["school", "visit"]))
    assert school[1].endswith("†") and school[2:] == ["", ""] and all(visit)
    assert "Not estimable" in str(tbl_regression(fit, include="school"))
    assert "†" not in str(tbl_regression(fit, include="visit"))


@pytest.mark.parametrize(
    ("link", "variance", "header"),
    [
        ("log", "mu^2", "exp(Beta)"),
        ("log", "constant", "exp(Beta)"),
        ("log", "mu", "IRR"),
        ("logit", "mu(1-mu)", "OR"),
    ],
)
def test_a_quasi_family_is_named_by_its_variance(link, variance, header):
    fit = glm("I(dist / 200) ~ speed", quasi(link, variance), data("cars"))
    assert tbl_regression(fit, exponentiate=True).to_frame().columns[0] == header


def test_global_p_values_are_those_of_car_s_anova(birthwt):
    exact = {"pvalue_fun": "{:.6f}".format}
    logistic = glm("low ~ age + factor(race) + smoke", binomial, birthwt)
    table = tbl_regression(logistic, **exact).add_global_p()
    assert [row[-1] for row in rows(table)] == ["0.291536", "0.014890", "", "", "", "0.002335"]
    assert "type III likelihood-ratio" in str(table)
    linear = lm("bwt ~ age + factor(race)", birthwt)
    kept = rows(tbl_regression(linear, **exact).add_global_p("race", keep=True))
    assert kept[1][-1] == "0.015019" and kept[3][-1]
    assert rows(tbl_regression(linear, vcov="HC1", **exact).add_global_p())[1][-1] == "0.015303"


def test_counts_of_the_model_and_of_its_levels(low):
    assert [row[1] for row in rows(tbl_regression(low).add_n())] == ["189", "189", "", "", ""]
    by_level = tbl_regression(low).add_n("level")
    assert [row[1] for row in rows(by_level)] == ["189", "", "96", "26", "67"]


def test_new_headers(low):
    table = tbl_regression(low).modify_header({"95% CI": "Limits"}, label="**Risk**", p_value="P")
    assert table.to_markdown().split("\n")[0].replace(" ", "") == "|Risk|log(OR)|Limits|P|"
    with pytest.raises(LmfitError, match="its columns are label, estimate, conf"):
        table.modify_header(pvalue="P")


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_model_shows_each_estimate_under_its_own_name(name):
    fit = example(name)
    if not isinstance(fit, HasEstimates | HasResponseFits):
        with pytest.raises(LmfitError):
            tbl_regression(fit)
        return
    table = tbl_regression(fit, intercept=True, conf_int=False, estimate_fun=repr)
    shown = [(row[0], float(row[1])) for row in rows(table) if row[1] not in ("", "—")]
    name_of = {}
    for part in fit.responses.values() if isinstance(fit, HasResponseFits) else [fit]:
        name_of |= zip(part.estimates.values.tolist(), part.estimates.kept_names)
    assert len(shown) == len(name_of)
    assert all(name_of[value].endswith(label) for label, value in shown)


def test_a_mixed_model_has_the_limits_of_broom_mixed():
    fit = lmer("Reaction ~ Days + (Days | Subject)", data("sleepstudy"))
    table = tbl_regression(fit, estimate_fun="{:.2f}".format)
    assert rows(table) == [["Days", "10.47", "7.21, 13.73", "<0.001"]]


@pytest.mark.parametrize(("name", "profiled"), [("glm_nb", True), ("nls", True), ("ivreg", False)])
def test_only_a_profile_is_called_one(name, profiled):
    assert ("profile" in str(tbl_regression(example(name)))) == profiled


def test_two_groups_with_only_failures_have_no_odds_ratio_between_them():
    rows = pd.DataFrame({"g": list("aaabbbcccc"), "y": [0, 0, 0, 0, 0, 0, 0, 1, 0, 1]})
    text = str(tbl_regression(glm("y ~ g", binomial, rows)))
    assert text.count("NE‡") == 2
