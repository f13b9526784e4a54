"""The numbers are those of R's `coef`, `confint`, `confint.default` and `summary`."""

import pytest

from lmfit_r import LmfitError, binomial, data, glm, lm, tbl_regression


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
    assert [row[1] for row in table] == ["-3.9", "NA", "-0.03"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"label": {"agee": "Age"}}, "names no variable"),
        ({"include": "sex"}, "names no variable"),
        ({"show_single_row": "race"}, "one coefficient"),
        ({"vcov": "HC1", "ci_method": "profile"}, "no account of `vcov`"),
    ],
)
def test_refusals(low, arguments, message):
    with pytest.raises(LmfitError, match=message):
        tbl_regression(low, **arguments)


def test_a_failed_profile_names_its_cause_and_the_way_out():
    looms = data("warpbreaks")
    looms.loc[looms.wool == "B", "breaks"] = 0
    fit = glm("breaks ~ wool + tension", "poisson", looms)
    with pytest.raises(LmfitError, match=r"can't be profiled.*all alike.*ci_method"):
        tbl_regression(fit)
    assert rows(tbl_regression(fit, ci_method="wald", include="tension"))[2][:2] == ["M", "-0.62"]


def test_a_small_effect_keeps_the_sign_of_its_limits(birthwt):
    fit = lm("I(bwt / 3000) ~ age", birthwt)
    assert rows(tbl_regression(fit)) == [["age", "0.004", "-0.002, 0.011", "0.2"]]
