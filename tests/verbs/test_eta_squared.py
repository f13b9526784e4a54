"""The expected values are from R's `anova`, and from inverting its noncentral `pf`."""

import sys

import pytest

from lmfit_r import Anova, aov, data, eta_squared, summary

FIT = aov("mpg ~ factor(am) * factor(cyl)", data("mtcars"))


def test_partial_with_one_sided_limits():
    rows = eta_squared(FIT)
    assert rows["Eta2_partial"].tolist() == pytest.approx([0.62891098, 0.65625753, 0.09616986])
    assert (rows["CI_low"][0], rows["CI_low"][2]) == pytest.approx((0.42245015, 0))
    assert (rows["CI_high"] == 1).all()


def test_two_sided_limits():
    row = eta_squared(FIT, alternative="two.sided").iloc[1]
    assert (row["CI_low"], row["CI_high"]) == pytest.approx((0.40117767, 0.78305010))


def test_of_the_total_without_counting_split_terms_twice():
    table = summary(FIT, intercept=True, split={"factor(cyl)": {"six": 1}})
    for source in (FIT, table):
        shares = eta_squared(source, partial=False)["Eta2"].tolist()
        assert shares == pytest.approx([0.35979894, 0.40531243, 0.02258921])


def test_of_marginal_tests():
    assert eta_squared(Anova(FIT))["Eta2_partial"][2] == pytest.approx(0.09616986)


def test_each_term_has_its_own_stratum_s_error():
    row = eta_squared(aov("yield ~ N * P + Error(block)", data("npk"))).iloc[0]
    assert row["Group"] == "Within"
    assert row["Eta2_partial"] == pytest.approx(189.281667 / (189.281667 + 314.105))


def test_the_limits_for_a_huge_effect_agree_with_the_noncentral_f(monkeypatch):
    fit = aov("I(mpg + 1000 * wt) ~ wt", data("mtcars"))
    exact = 1 - eta_squared(fit)["CI_low"][0]
    monkeypatch.setattr(sys.modules["lmfit_r.verbs.eta_squared"], "_LARGEST_NONCENTRALITY", 0)
    assert 1 - eta_squared(fit)["CI_low"][0] == pytest.approx(exact, rel=1e-4)
