"""`Error()` strata. The listings are in the conformance cases; the numbers here are R's."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    FormulaError,
    LmfitError,
    LmfitWarning,
    ModelError,
    aov,
    data,
    emmeans,
    glm,
    lm,
    model_tables,
    resid,
    summary,
    t_test,
    tidy,
)

NPK = data("npk")


def test_tidy_names_the_strata():
    rows = tidy(aov("yield ~ N * P + Error(block)", NPK))
    assert list(rows) == ["stratum", "term", "df", "sumsq", "meansq", "statistic", "p.value"]
    assert rows["stratum"].tolist() == ["block", *["Within"] * 4]
    assert rows["p.value"][1] == pytest.approx(0.00885459)


def test_a_stratum_is_picked_by_name():
    tables = summary(aov("yield ~ N * P + Error(block)", NPK))
    assert tables["Error: Within"].loc["Residuals", "Sum Sq"] == pytest.approx(314.105)
    with pytest.raises(KeyError, match="Error: block"):
        tables[1]


def test_more_subjects_than_a_model_may_have_columns():
    count = 6000
    y = np.random.default_rng(1).normal(size=(count, 2, 3))
    s, a, b = np.indices(y.shape).reshape(3, -1).astype(str)
    d = pd.DataFrame({"y": y.ravel(), "s": s, "a": a, "b": b}).astype(
        dict.fromkeys("sab", "category")
    )
    table = summary(aov("y ~ a * b + Error(s/(a * b))", d))["Error: s:a"]
    paired = t_test(y[:, 0].mean(axis=1), y[:, 1].mean(axis=1), paired=True)
    assert table["Df"].tolist() == [1, count - 1]
    assert table.loc["a", "Pr(>F)"] == pytest.approx(paired.p_value, rel=1e-9)


def test_a_singular_error_model_warns():
    with pytest.warns(LmfitWarning, match=r"Error\(\) model is singular"):
        aov("yield ~ N + Error(block:N)", NPK)


def test_numbered_subjects_warn():
    with pytest.warns(LmfitWarning, match=r"factor\(block\)"):
        aov("yield ~ N + Error(block)", NPK.assign(block=NPK["block"].astype(int)))


@pytest.mark.parametrize(
    ("fitter", "formula", "message"),
    [
        (lm, "yield ~ N + Error(block)", "formula of `aov`"),
        (glm, "yield ~ N + Error(block)", "formula of `aov`"),
        (aov, "yield ~ N * Error(block)", "are added"),
        (aov, "yield ~ Error(N) + Error(block)", "has one"),
        (lm, "yield ~ N + (1 | block)", "write lmer"),
    ],
)
def test_formulas_that_are_refused(fitter, formula, message):
    with pytest.raises(FormulaError, match=message):
        fitter(formula, data=NPK)


@pytest.mark.filterwarnings("ignore:.*strata are unbalanced")
def test_what_strata_refuse():
    with pytest.raises(ModelError, match="weights"):
        aov("yield ~ N + Error(block)", NPK, weights="yield")
    with pytest.raises(ModelError, match="one response"):
        aov("cbind(yield, log(yield)) ~ N + Error(block)", NPK)
    with pytest.raises(ModelError, match="`N` is in several"):
        model_tables(aov("yield ~ N + Error(block)", NPK.iloc[1:]))


@pytest.mark.parametrize("split", [{"N": {"a": 0}}, {"N": {"a": 2}}, {"n": {"a": 1}}, {"N": 1}])
def test_a_bad_split_is_refused(split):
    with pytest.raises(LmfitError, match="`split`"):
        summary(aov("yield ~ N", NPK), split=split)


def test_the_parts_of_an_interaction_add_up():
    split = {"N": {"L": 1, "rest": [2, 3]}, "V": {"a": 1, "b": 2}}
    table = summary(aov("Y ~ N * V + Error(B/V)", data("oats")), split=split)["Error: Within"]
    # R's squared effects of the two columns.
    assert table.loc["  N:V: rest.a", "Sum Sq"] == pytest.approx(35.041667 + 66.125)
    assert table["Df"].iloc[4:8].sum() == table.loc["N:V", "Df"]


@pytest.mark.parametrize("error", ["block/(N + P)", "block + N:P:K + K"])
@pytest.mark.filterwarnings("ignore:Error")
@pytest.mark.filterwarnings("ignore:.*strata are unbalanced")
def test_the_sparse_route_agrees_with_the_dense(error, monkeypatch):
    formula, rows = f"yield ~ N * P + Error({error})", NPK.iloc[2:]
    dense = tidy(aov(formula, rows))
    monkeypatch.setattr("lmfit_r.solver.projections.SMALL", 0)
    pd.testing.assert_frame_equal(tidy(aov(formula, rows)), dense, rtol=1e-9)


def test_means_of_unequal_groups_are_those_of_lme():
    oats = data("oats").query("B != 'I' or V != 'Victory'")
    means = emmeans(aov("Y ~ N * V + Error(interaction(B, V))", oats), "~ V | N")
    means = means.contrast({"Victory": [0, 0, 1]}).contrast({"mean": [0.25] * 4}, by=None)
    assert (means["estimate"][0], means["SE"][0]) == pytest.approx((88.55, 6.548154))


def test_means_at_a_covariate_are_those_of_lme_and_say_so():
    oats = data("oats").assign(n=lambda d: d.N.cat.codes + 1)
    means = emmeans(aov("Y ~ n * V + Error(B/V)", oats), "~ V", at={"n": 2.5})
    assert list(means["emmean"]) == pytest.approx([104.5, 109.79167, 97.625])
    assert list(means["SE"]) == pytest.approx([7.797475] * 3, rel=1e-4)  # As lme converged.
    assert "Unlike R's" in str(means)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("yield ~ N + Error(block)", 1, "needs balanced strata.*lmer"),
        ("yield ~ N + I(yield > 55) + Error(block)", 0, "needs balanced strata"),
        ("yield ~ N + block + Error(block)", 0, "`block` has no residuals"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*strata are unbalanced")
def test_means_that_strata_cannot_give_are_refused(formula, start, message):
    with pytest.raises(ModelError, match=message):
        emmeans(aov(formula, NPK.iloc[start:]), "~ N")


def test_a_refusal_says_what_to_do():
    fit = aov("yield ~ N + Error(block)", NPK)
    for part in (fit, fit["Within"]):
        with pytest.raises(ModelError, match="fit the strata as terms"):
            resid(part)


def test_numbered_subjects_get_a_warning_inside_an_interaction():
    with pytest.warns(LmfitWarning, match=r"write `factor\(id\)`"):
        aov("yield ~ N + Error(id:N)", NPK.assign(id=NPK.block.astype(int)))


def test_unbalanced_strata_show_the_mixed_model_to_fit():
    lost = NPK.iloc[1:]
    with pytest.warns(
        match=r'lmer\("yield ~ N \+ \(1 \| block\) \+ \(1 \| block:P\)", data=lost\)'
    ):
        aov("yield ~ N + Error(block/P)", lost)


def test_a_bar_between_parts_names_the_packages_for_it():
    with pytest.raises(FormulaError, match=r"pyfixest.*ivreg.*lmer"):
        lm("yield ~ N | block", NPK)


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (0, 1e-3), (0, 1e-12), (1, 1e-5)])
def test_the_units_of_a_covariate_leave_the_tests_alone(origin, unit):
    """The F values are R's for a unit of 1. In small units R leaves the covariate out."""
    plots = NPK.assign(z=origin + unit * np.sin(np.arange(1, 25)))
    rows = tidy(aov("yield ~ z + N + Error(block)", plots)).dropna(subset="statistic")
    assert rows["term"].tolist() == ["z", "z", "N"]
    assert rows["statistic"].tolist() == pytest.approx([2.41183, 0.08070, 8.78176], abs=1e-5)
