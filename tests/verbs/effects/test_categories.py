"""Average effects of `polr` and `multinom`, against `predict`. R's text is in effects.cases."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from tools.example_fits import STUDY

import lmfit_r as r

both = pytest.mark.parametrize("model", [r.polr, r.multinom])


def probabilities(fit, **changes):
    return r.predict(fit, STUDY.assign(**changes), type="probs").to_numpy()


@both
def test_each_average_has_its_category_its_setting_and_its_group(model):
    fit = model("grade ~ x + g", STUDY)
    found = r.tidy(r.avg_predictions(fit, variables="g", by=["g", "success"]))
    assert len(found) == 3 * 3 * 2
    for row in found.itertuples():
        predicted = probabilities(fit, g=row.g)[STUDY["success"] == row.success]
        assert row.estimate == pytest.approx(predicted[:, fit.lev.index(row.group)].mean())


@both
def test_an_elasticity_is_of_each_category_s_own_probability(model):
    fit = model("grade ~ x + g", STUDY)
    x = STUDY["x"].to_numpy()
    rise = np.log(probabilities(fit, x=x + 1e-5) / probabilities(fit, x=x - 1e-5))
    found = r.avg_slopes(fit, variables="x", slope="eyex")
    assert_allclose(found.estimate, x @ rise / 2e-5 / len(x), rtol=1e-5)


def test_an_offset_is_kept():
    fit = r.polr("grade ~ x + offset(z)", STUDY)
    assert_allclose(r.avg_predictions(fit).estimate, probabilities(fit).mean(axis=0))


def test_two_categories_have_the_effects_of_a_logistic_regression():
    formula = "success ~ x + g"
    expected = r.avg_slopes(r.glm(formula, r.binomial, STUDY, epsilon=1e-12), slope="eydx")
    found = r.avg_slopes(r.multinom(formula, STUDY), slope="eydx")
    assert_allclose(found.estimate, expected.estimate, rtol=1e-5)
    assert_allclose(found.std_error, expected.std_error, rtol=1e-5)


@both
def test_a_variable_called_group_is_not_lost(model):
    fit = model("grade ~ x + group", STUDY.assign(group=STUDY["g"]))
    found = r.tidy(r.avg_predictions(fit, by="group"))
    assert list(found["group"].unique()) == fit.lev
    assert list(found["group."].unique()) == ["a", "b", "c"]


@both
def test_an_effect_that_is_aliased_is_na(model):
    with pytest.warns(r.LmfitWarning, match="rank-deficient"):
        fit = model("grade ~ x + twice + z", STUDY.assign(twice=2 * STUDY["x"]))
    found = r.tidy(r.avg_slopes(fit))
    assert set(found["term"][found["estimate"].isna()]) == {"x", "twice"}


def test_the_link_scale_is_refused():
    with pytest.raises(r.ArgumentError, match="probs"):
        r.avg_slopes(r.polr("grade ~ x", STUDY), type="link")
