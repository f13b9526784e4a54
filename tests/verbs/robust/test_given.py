"""`vcov=` in `summary`, `confint`, `tidy` and `anova`.

`coeftest` and `waldtest` are checked against R in the recorded cases, so they set the standard.
"""

import numpy as np
import pytest
from tools.example_fits import EXAMPLES, example

from lmfit_r import (
    LmfitError,
    LmfitWarning,
    ModelError,
    anova,
    binomial,
    coef,
    confint,
    data,
    glm,
    lm,
    summary,
    tidy,
    vcov,
    vcovCL,
    vcovHC,
    waldtest,
)

MTCARS = data("mtcars")
FIT = lm("mpg ~ wt + factor(cyl) + hp", MTCARS)


def quadrupled(fit):
    return 4 * vcov(fit)


def answer_or_none(verb, fit, **arguments):
    try:
        return verb(fit, **arguments)
    except ModelError as error:
        assert "is not available for this" in str(error)
        return None


@pytest.mark.parametrize("kind", EXAMPLES)
def test_every_kind_of_fit_uses_the_covariance_or_refuses(kind):
    fit = example(kind)
    if (result := answer_or_none(summary, fit, vcov=quadrupled)) is not None:
        expected = np.sqrt(np.diag(quadrupled(fit)))
        np.testing.assert_allclose(coef(result).iloc[:, 1], expected)
    if (rows := answer_or_none(tidy, fit, vcov=quadrupled)) is not None:
        np.testing.assert_allclose(rows["std.error"], np.sqrt(np.diag(quadrupled(fit))))
    if (limits := answer_or_none(confint, fit, vcov=quadrupled)) is not None:
        usual = confint(fit, vcov=vcov(fit))
        np.testing.assert_allclose(np.diff(limits), 2 * np.diff(usual))
        assert "Standard errors: quadrupled" in str(limits)
    if (tests := answer_or_none(anova, fit, vcov=quadrupled)) is not None:
        usual = anova(fit, vcov=vcov(fit))
        np.testing.assert_allclose(tests.iloc[:, 1], usual.iloc[:, 1] / 4)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("HC1", "HC1"),
        ("~ carb", "clustered by carb"),
        (vcovHC, "vcovHC"),
        (lambda fit: vcovHC(fit), "supplied"),
        (vcovHC(FIT), "supplied"),
    ],
)
def test_the_text_names_the_covariance(given, words):
    note = f"Standard errors: {words}"
    for result in (summary(FIT, vcov=given), confint(FIT, vcov=given), anova(FIT, vcov=given)):
        assert note in str(result)
        assert note in result.to_html()
    assert tidy(FIT, vcov=given).attrs["vcov"] == note


def test_the_usual_covariance_gives_the_usual_analysis_of_variance():
    fit = lm("mpg ~ wt + I(2 * wt) + factor(cyl) * hp", MTCARS, weights="qsec")
    found = anova(fit, vcov=vcov(fit))
    np.testing.assert_allclose(found, anova(fit)[list(found.columns)])


def test_the_overall_f_test_uses_the_covariance():
    found = summary(FIT, vcov="HC3").fstatistic["value"]
    assert found == pytest.approx(waldtest(FIT, vcov="HC3")["F"].iloc[1])


def test_the_last_term_and_a_comparison_agree_with_waldtest():
    expected = waldtest(FIT, "hp", vcov="~carb")["F"].iloc[1]
    smaller = lm("mpg ~ wt + factor(cyl)", MTCARS)
    assert anova(FIT, vcov="~carb").loc["hp", "F value"] == pytest.approx(expected)
    assert anova(smaller, FIT, vcov="~carb")["F"].iloc[1] == pytest.approx(expected)


def test_more_coefficients_than_clusters_get_no_joint_test():
    assert np.isnan(summary(FIT, vcov="~gear").fstatistic["value"])
    with pytest.warns(LmfitWarning, match="too few clusters"):
        assert np.isnan(anova(FIT, vcov="~am").loc["factor(cyl)", "F value"])
    with pytest.raises(ModelError, match="singular"):
        waldtest(FIT, vcov="~gear")


def test_a_glm_keeps_its_dispersion_and_gets_wald_limits():
    fit = glm("am ~ wt", binomial, MTCARS)
    assert summary(fit, vcov="~carb").dispersion == 1
    margin = 1.959963985 * np.sqrt(vcovCL(fit, "~carb").loc["wt", "wt"])
    limits = confint(fit, "wt", vcov="~carb").loc["wt"]
    np.testing.assert_allclose(limits, coef(fit)["wt"] + np.array([-margin, margin]))
    with pytest.raises(LmfitError, match="not both"):
        summary(fit, dispersion=2, vcov="HC1")
