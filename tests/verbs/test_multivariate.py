import numpy as np
import pytest

from lmfit_r import Anova, LmfitError, aov, data, data_frame, lm, mauchly_test, summary, tidy

SPLIT_PLOT = "Y ~ N * V + Error(B/(N * V))"


def test_the_univariate_tests_are_those_of_the_strata():
    fit = aov(SPLIT_PLOT, data("oats").sample(frac=1, random_state=2))
    found = tidy(summary(Anova(fit))).set_index("term")
    strata = tidy(fit).set_index("term").drop("Residuals")
    assert np.allclose(found.loc[strata.index, "p.value"], strata["p.value"])
    assert found.loc["N", "gg.p.value"] > found.loc["N", "p.value"]


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda d: Anova(aov(SPLIT_PLOT, d.iloc[1:])), "exactly one row in each cell.*lmer"),
        (lambda d: Anova(aov("Y ~ N + Error(B/N)", d)), "exactly one row in each cell"),
        (lambda d: mauchly_test(aov(SPLIT_PLOT, d)), "each have a test"),
        (lambda d: mauchly_test(lm("Y ~ N", d)), "several responses"),
        (lambda d: Anova(lm("Y ~ N", d), idesign="~ a"), "several responses"),
    ],
)
def test_refusals_of_a_long_table(call, words):
    with pytest.raises(LmfitError, match=words):
        call(data("oats"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"idesign": "~ a"}, "both"),
        ({"idesign": "~ a", "idata": data_frame(a=["p", "q"])}, "each of the 3 responses"),
        ({"idesign": "~ a", "idata": data_frame(a=[1, 2, 3])}, "must be a factor"),
        ({"vcov": "HC3"}, "not available"),
    ],
)
def test_refusals_of_a_design_within_subjects(options, words, mtcars):
    with pytest.raises(LmfitError, match=words):
        Anova(lm("cbind(mpg, qsec, drat) ~ wt", mtcars), **options)


def test_fewer_subjects_than_contrasts_still_have_univariate_tests():
    fit = lm("cbind(mpg, qsec, drat, wt) ~ 1", data("mtcars").iloc[2:5])
    tests = Anova(fit, idata={"measure": list("abcd")}, idesign="~ measure")
    assert list(summary(tests).univariate_tests["den Df"]) == [2, 6]
