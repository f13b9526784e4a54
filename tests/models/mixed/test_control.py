"""The `control` and `start` of mixed models. R's text is in conformance/mixed_verbs.cases."""

import pickle

import pytest
from numpy.testing import assert_allclose

import lmfit_r as r
from lmfit_r import LmfitError, LmfitWarning
from lmfit_r.models.mixed.start import starting_theta

pytestmark = pytest.mark.filterwarnings("error::lmfit_r.LmfitWarning")
SLEEP = r.data("sleepstudy")
SLOPES = "Reaction ~ Days + (Days | Subject)"
HERDS = "cbind(incidence, size - incidence) ~ period + (1 | herd)"


def test_r_s_theta_is_read_as_r_means_it():
    fit = r.lmer(SLOPES, SLEEP)
    theta = starting_theta([0.96674177, 0.01516906, 0.23090995], fit.structure)  # lme4's estimate.
    (root,) = fit.structure.term_roots(theta)
    assert_allclose(root @ root.T * r.sigma(fit) ** 2, r.VarCorr(fit)["Subject"], rtol=2e-3)


@pytest.mark.parametrize("start", [[0, 0, 0], [1e9, -1e9, 1e9], {"theta": [1, 0, 1]}])
def test_a_poor_start_does_no_harm(start):
    assert_allclose(r.deviance(r.lmer(SLOPES, SLEEP, start=start)), 1743.62827196)


@pytest.mark.parametrize("fixef", [[0, 0, 0, 0], [500, -900, 0, 0]])
def test_a_poor_start_of_the_fixed_effects_does_no_harm(fixef):
    fit = r.glmer(HERDS, r.data("cbpp"), r.binomial, start={"fixef": fixef})
    assert_allclose(float(r.logLik(fit)), -92.0266, atol=1e-4)


def test_tests_that_refit_other_terms_leave_the_start_behind():
    fit = r.lmer(SLOPES, SLEEP, start=[1, 0, 1], control={"optimizer": "bobyqa"})
    assert_allclose(r.ranova(fit)["LRT"].iloc[1], 42.837, atol=1e-3)


def test_the_control_survives_a_pickle_and_an_update():
    fit = r.lmer(SLOPES, SLEEP, control=r.lmerControl("bobyqa"))
    smaller = r.update(pickle.loads(pickle.dumps(fit)), ". ~ . - Days", data=SLEEP)
    assert 'Control: lmerControl(optimizer = "bobyqa")' in str(r.summary(smaller))


def test_the_warning_of_a_singular_fit_can_be_silenced():
    rows = {"y": [1, 3, 2, 3, 1, 2, 2, 1, 3], "g": list("aaabbbccc")}
    with pytest.warns(LmfitWarning, match="singular"):
        r.lmer("y ~ (1 | g)", rows)
    quiet = r.lmer("y ~ (1 | g)", rows, control=r.lmerControl(check_conv_singular="ignore"))
    assert r.isSingular(quiet)
    assert "boundary" not in str(r.summary(quiet))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": [1]}, "3 finite numbers"),
        ({"start": {"fixef": [1, 2]}}, "takes a dict with 'theta'"),
        ({"control": {"calc.derivs": "no"}}, "calc_derivs"),
        ({"control": "bobyqa"}, "lmerControl"),
        ({"control": {"autoscale": True}}, "takes only optimizer"),
        ({"control": {"optimizer": "bobyka"}}, "bobyqa"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(LmfitError, match=message):
        r.lmer(SLOPES, SLEEP, **arguments)
